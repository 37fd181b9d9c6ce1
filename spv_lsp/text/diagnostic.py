"""A finding, placed in a text."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from spv_lsp.text.source import Range, TextEdit


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFORMATION = "information"
    HINT = "hint"


@dataclass(frozen=True)
class Note:
    """Another place in the same text that explains a diagnostic."""

    range: Range
    message: str


@dataclass(frozen=True)
class Fix:
    """Edits that mend something, with the title under which an editor offers them."""

    title: str
    edits: tuple[TextEdit, ...]
    preferred: bool = False


@dataclass(frozen=True)
class Diagnostic:
    code: str
    severity: Severity
    message: str
    range: Range
    notes: tuple[Note, ...] = ()
    unnecessary: bool = False  # editors fade the range
    fixes: tuple[Fix, ...] = field(default=(), compare=False, repr=False)
