"""A finding, placed in a text."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from spv_lsp.text.source import Range, TextEdit


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFORMATION = "information"
    HINT = "hint"


class Slip(Enum):
    """Tells apart errors with one code, where other code must treat them differently. A message is only for people."""

    MISSING_TOKEN = auto()  # punctuation, a block or a value should stand where something else does
    FLOAT_FOR_INTEGER = auto()  # 1.0 : i32
    INTEGER_FOR_FLOAT = auto()  # 1 : f32
    UNMATCHED_BRACE = auto()
    REGIONS_TOO_DEEP = auto()


@dataclass(frozen=True)
class Citation:
    """A rule of a specification: its id or its heading, and where to read it."""

    label: str
    url: str


@dataclass(frozen=True)
class Note:
    """Another place in the same text that explains a diagnostic."""

    range: Range
    message: str
    # It shows the word at fault, in an error that MLIR reports on an earlier line.
    is_culprit: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True)
class Fix:
    """Edits that mend something, with the title under which an editor offers them."""

    title: str
    edits: tuple[TextEdit, ...]
    preferred: bool = False
    # It rests on a likeness of words, so only a person may apply it.
    is_guess: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True)
class Diagnostic:
    code: str
    severity: Severity
    message: str
    range: Range
    notes: tuple[Note, ...] = ()
    unnecessary: bool = False  # editors fade the range
    fixes: tuple[Fix, ...] = field(default=(), compare=False, repr=False)
    slip: Slip | None = field(default=None, compare=False, repr=False)
    citation: Citation | None = field(default=None, compare=False, repr=False)
