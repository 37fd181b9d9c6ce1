"""What a user can choose about an analysis."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from spv_lsp.devices.device import Device
from spv_lsp.dialect.model import Dialect
from spv_lsp.pipeline.model import Pipeline
from spv_lsp.text.diagnostic import Severity


@dataclass(frozen=True)
class Options:
    release: int | None = None  # None: the release that fits the text
    dialect: Dialect | None = None  # an imported dialect, which wins over `release`
    target: str | None = None  # for code under no target: a triple, a target_env or a preset's name
    severities: Mapping[str, Severity | None] = field(default_factory=dict)  # by code; None turns one off
    devices: tuple[Device, ...] = ()
    pipeline: Pipeline | None = None  # for a text whose RUN lines run no pass
    follows_run_lines: bool = True  # False to learn what another pipeline would make of a lit test


def target_error(text: str) -> str | None:
    """Why a `target` setting cannot be used; None if it can."""
    from spv_lsp.devices.presets import NAMES

    if text in NAMES:  # a `check` that finds all in its cache then loads no parser
        return None
    from spv_lsp.dialect.releases import NEWEST, load
    from spv_lsp.targets.target import parse_target

    try:
        parse_target(text, load(NEWEST))
    except ValueError as error:
        return str(error)
    return None
