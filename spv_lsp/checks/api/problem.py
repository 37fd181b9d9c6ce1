"""What a check finds, before it is placed in the text."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.text.diagnostic import Fix, Severity, Slip
from spv_lsp.text.span import Span


class Related(NamedTuple):
    """Another place that explains a problem. Its span defaults to the statement's op name."""

    statement: Statement | None  # None for the statement that has the problem
    span: Span | None
    message: str


@dataclass(frozen=True, slots=True)
class Problem:
    """Spans are offsets into a template, so a problem stays right when its statement moves. No message holds a line."""

    code: str
    message: str
    span: Span | None = None  # None for the op's name
    severity: Severity = Severity.ERROR
    related: tuple[Related, ...] = ()
    # Text that can replace the span, which the message already offers.
    suggestion: str | None = None
    # The same, found when the problem is shown and added to the message: it depends on every name in scope.
    suggest: Callable[[], str | None] | None = None
    fixes: Callable[[Statement], tuple[Fix, ...]] | None = None  # also called when the problem is shown
    # Of the problems with one such key, the first is shown and links to the rest.
    duplicate_key: Hashable | None = None
    # A statement whose own parse error or type mismatch would explain this problem, which is then not shown.
    caused_by: Statement | None = None
    # Whether MLIR's parser finds it, and so reports it at the word. The verifier reports on the op's first line.
    from_parser: bool = False
    slip: Slip | None = None
    unnecessary: bool = False
    # The statement to show it on, if not the one that was checked. The span is then in that one's template.
    at: Statement | None = None

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR
