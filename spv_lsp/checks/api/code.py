"""Each diagnostic code's explanation, which is declared beside its rule."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from textwrap import dedent

from spv_lsp.text.diagnostic import Severity


@dataclass(frozen=True)
class Code:
    name: str
    severity: Severity  # the usual one
    reason: str
    bad: str  # a whole file that gets this code
    good: str  # the same, mended


_CODES: dict[str, Code] = {}


def code(name: str, reason: str, *, bad: str, good: str, severity: Severity = Severity.ERROR) -> str:
    """Explain a code, and return its name for the rule's use."""
    if name in _CODES:
        raise ValueError(f"{name} is explained twice")
    _CODES[name] = Code(
        name, severity, " ".join(reason.split()), *(dedent(text).strip() + "\n" for text in (bad, good))
    )
    return name


def all_codes() -> dict[str, Code]:
    import_module("spv_lsp.analysis")
    return dict(sorted(_CODES.items()))
