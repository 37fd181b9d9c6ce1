"""A finding, placed in a text."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from spv_lsp.text.source import Range, Source, TextEdit

if TYPE_CHECKING:
    from spv_lsp.checks.api.problem import Problem
    from spv_lsp.ir.nodes import Statement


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

    title: str  # that of an unsafe fix says what changes
    edits: tuple[TextEdit, ...]
    preferred: bool = False  # it is the likely mend. No other is applied in bulk.
    # It changes nothing that the program computes or that its host relies on, so `check --fix` may apply it unseen.
    safe: bool = False
    # It rests on a likeness of words, so only a person may apply it: not even `--unsafe-fixes` does.
    is_guess: bool = field(default=False, compare=False, repr=False)


class Origin(NamedTuple):
    """What a diagnostic was made from. Its fixes are made from this, when someone asks for them."""

    statement: Statement
    problem: Problem
    source: Source


@dataclass(frozen=True)
class Diagnostic:
    code: str
    severity: Severity
    message: str
    range: Range
    notes: tuple[Note, ...] = ()
    unnecessary: bool = False  # editors fade the range
    origin: Origin | None = field(default=None, compare=False, repr=False)
    slip: Slip | None = field(default=None, compare=False, repr=False)
    citation: Citation | None = field(default=None, compare=False, repr=False)

    @property
    def fixes(self) -> tuple[Fix, ...]:
        """Those that its rule gives. `fixes.Fixer` adds those that take a look at the whole text."""
        if self.origin is None:
            return ()
        statement, problem, source = self.origin
        return tuple(problem.fixes(statement, source)) if problem.fixes else ()
