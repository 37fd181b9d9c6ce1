"""The settings and their validation. The keys are the same in spv-lsp.toml, in an editor and in flags."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from spv_lsp.config.exclusion import Exclusion, parse_exclusion
from spv_lsp.config.problems import SettingProblem
from spv_lsp.devices.device import Device
from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.releases import SUPPORTED
from spv_lsp.options import Options, target_error
from spv_lsp.pipeline.model import Pipeline
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.paths import is_network_path
from spv_lsp.text.spelling import closest, did_you_mean, listing, shortened

KEYS = ("mlirVersion", "target", "pipeline", "devices", "dialect", "severity")
PROJECT_KEYS = ("exclude",)  # only in spv-lsp.toml: an editor checks whatever file is opened
LEVELS: Mapping[str, Severity | None] = {**{severity.value: severity for severity in Severity}, "off": None}
# VS Code leaves this variable to each extension. A relative path starts at that folder anyway.
_at_workspace_folder = re.compile(r"^\$\{workspaceFolder\}(?=[/\\]|$)")

MlirVersion = int | Literal["auto"]


@dataclass(frozen=True)
class Settings:
    """What one source of settings says. None is 'nothing', which lets a weaker source speak."""

    mlir_version: MlirVersion | None = None
    target: str | None = None
    dialect: Path | None = None
    severities: Mapping[str, Severity | None] = field(default_factory=dict)
    exclude: Exclusion | None = None
    problems: tuple[SettingProblem, ...] = ()  # one for each setting that was left out
    devices: tuple[Path, ...] | None = None  # files, FILE#NAME and folders; empty for 'none at all'
    pipeline: Pipeline | None = None

    def over(self, weaker: Settings) -> Settings:
        """These settings, with the gaps filled from `weaker`."""
        pinned = isinstance(self.mlir_version, int)  # a dialect file beats a release, so a pin must displace it
        return Settings(
            self.mlir_version or weaker.mlir_version,
            self.target or weaker.target,
            self.dialect or (None if pinned else weaker.dialect),
            {**weaker.severities, **self.severities},
            self.exclude or weaker.exclude,
            self.problems + weaker.problems,
            weaker.devices if self.devices is None else self.devices,
            self.pipeline or weaker.pipeline,
        )

    def options(self, dialect: Dialect | None = None, devices: tuple[Device, ...] = ()) -> Options:
        """The options of an analysis, given the contents of the dialect file and of the devices' files."""
        release = self.mlir_version if isinstance(self.mlir_version, int) else None
        return Options(release, dialect, self.target, self.severities, devices, self.pipeline)


def parse_settings(table: object, origin: str, folder: Path | None, is_project_file: bool = False) -> Settings:
    """Keep what is valid in `table`, and describe the rest. Relative paths start at `folder`."""
    if not isinstance(table, Mapping):
        return Settings(problems=(SettingProblem(f"expected a table of settings, not {_shown(table)}", (), origin),))
    problems: list[SettingProblem] = []
    mlir_version, target, dialect, exclude, devices, pipeline = None, None, None, None, None, None
    severities: dict[str, Severity | None] = {}
    for key, value in table.items():
        if value is None or value == "":  # how an editor spells 'unset'
            continue
        try:
            if key == "mlirVersion":
                mlir_version = parse_mlir_version(value)
            elif key == "target":
                target = parse_target(value)
            elif key == "pipeline":
                pipeline = None if value in ([], {}) else parse_pipeline(value)
            elif key == "devices":
                devices = parse_devices(value, folder)
            elif key == "dialect":
                dialect = parse_path(value, folder)
            elif key == "severity":
                severities, errors = _parse_severities(value)
                problems += [SettingProblem(message, (key, code), origin) for code, message in errors.items()]
            elif key == "exclude":
                if not (is_project_file and folder):
                    raise ValueError("this setting belongs in spv-lsp.toml")
                exclude = parse_exclusion(value, folder)
            else:
                keys = (*KEYS, *PROJECT_KEYS) if is_project_file else KEYS
                hint = did_you_mean(closest(key, keys)) or f"; the settings are {listing(keys, 'and')}"
                problems.append(SettingProblem(f"unknown setting '{shortened(key)}'{hint}", (key,), origin))
        except ValueError as error:
            problems.append(SettingProblem(f"{key}: {error}", (key,), origin))
    return Settings(mlir_version, target, dialect, severities, exclude, tuple(problems), devices, pipeline)


def parse_mlir_version(value: object) -> MlirVersion:
    if value == "auto":
        return "auto"
    for release in SUPPORTED:
        if value in (release, str(release)):
            return release
    raise ValueError(f"{_shown(value)} is not a supported MLIR release; use {listing([*sorted(SUPPORTED), 'auto'])}")


def parse_target(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected a triple, a target_env or a preset's name as a string, not {_shown(value)}")
    if error := target_error(value.strip()):
        raise ValueError(error)
    return value.strip()


def parse_pipeline(value: object) -> Pipeline:
    from spv_lsp.pipeline import parser  # most runs name no pipeline

    if isinstance(value, str) or (isinstance(value, list | tuple) and all(isinstance(flag, str) for flag in value)):
        return parser.parse_pipeline(value)
    raise ValueError(f"expected a string or a list of mlir-opt's flags, not {_shown(value)}")


def parse_path(value: object, folder: Path | None, trusted: bool = False) -> Path:
    """Only a `trusted` value, one that the user typed as a flag, may name another host."""
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(f"expected a path, not {_shown(value)}")
    if is_network_path(value) and not trusted:
        raise ValueError(f"{_shown(value)} is a network path, which settings may not name; use a local copy")
    path = Path(os.path.expanduser(_at_workspace_folder.sub(".", value)))
    if folder is None and not path.is_absolute():
        raise ValueError(f"{_shown(value)} is relative, and no workspace folder is open; give an absolute path")
    return folder / path if folder else path


def parse_devices(value: object, folder: Path | None) -> tuple[Path, ...]:
    if value == {}:  # Lua has one spelling for an empty table and an empty list
        return ()
    if not isinstance(value, list | str):
        raise ValueError(f"expected a list of files or folders, not {_shown(value)}")
    return tuple(parse_path(one, folder) for one in ([value] if isinstance(value, str) else value) if one != "")


def parse_severity(code: str, level: object) -> Severity | None:
    if code not in _codes_with_examples():  # which is known without the rules, the slowest part of a cached `check`
        from spv_lsp.checks.rules import all_codes

        if code not in all_codes():
            raise ValueError(f"unknown diagnostic code {_shown(code)}{did_you_mean(closest(code, all_codes()))}")
    if not isinstance(level, str) or level not in LEVELS:
        hint = did_you_mean(closest(level, LEVELS)) if isinstance(level, str) else ""
        raise ValueError(f"{_shown(level)} is not a severity{hint or f'; use {listing(LEVELS)}'}")
    return LEVELS[level]


@cache
def _codes_with_examples() -> frozenset[str]:
    return frozenset(path.stem for path in (Path(__file__).parents[1] / "checks" / "examples").glob("*.mlir"))


def _parse_severities(table: object) -> tuple[dict[str, Severity | None], dict[str, str]]:
    """The valid entries, and a message for each of the other codes."""
    if not isinstance(table, Mapping):
        if table == []:  # Lua has one spelling for an empty table and an empty list
            return {}, {}
        raise ValueError(f"expected a table from diagnostic codes to severities, not {_shown(table)}")
    severities, errors = {}, {}
    for code, level in table.items():
        try:
            if code in (*KEYS, *PROJECT_KEYS):  # as after adding a line to the end of spv-lsp.toml
                raise ValueError("this is a setting, not a diagnostic code; move it above [severity]")
            if level is not None and level != "":
                severities[code] = parse_severity(code, level)
        except ValueError as error:
            errors[code] = f"severity.{shortened(code)}: {error}"
    return severities, errors


def _shown(value: object) -> str:
    try:
        return f"'{shortened(value)}'" if isinstance(value, str) else shortened(json.dumps(value, default=str))
    except RecursionError:  # tomllib sets no bound on a dotted key: `target.a.a.a = 1`
        return "a deeply nested table"
