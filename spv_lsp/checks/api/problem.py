"""What a rule finds, before it is placed in the text. A rule makes one with `Code.at`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from spv_lsp.devices.device import Device
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.lit.checkpoints import Checkpoint
from spv_lsp.text.diagnostic import Fix, Severity, Slip
from spv_lsp.text.source import Source, TextEdit
from spv_lsp.text.span import Span

if TYPE_CHECKING:
    from spv_lsp.semantics.context import Context

# Called only when someone asks for a problem's fixes, with the statement that the problem is shown on.
FixMaker = Callable[[Statement, Source], Iterable[Fix]]


class Related(NamedTuple):
    """Another place that explains a problem. Its span defaults to the statement's op name."""

    statement: Statement | None  # None for the statement that has the problem
    span: Span | None
    message: str


class Stop(NamedTuple):
    """A configured device that a problem keeps a module from running on, or may."""

    device: Device
    lack: str  # in a few words, for a table: "Float64 (shaderFloat64)"
    limit: int | None = None  # what the device has instead


@dataclass(eq=False, slots=True)  # never changed, but a frozen one takes four times as long to make
class Problem:
    """Spans are offsets into a template, so a problem stays right when its statement moves. No message holds a line."""

    code: str
    message: str
    span: Span | None = None  # None for the op's name
    severity: Severity = Severity.ERROR
    related: tuple[Related, ...] = ()
    spec: str | None = None  # the rule of a specification that it breaks; see citations.py
    # Finds what was meant, when the problem is shown: it depends on every name in scope. The message then offers it.
    suggest: Callable[[Statement], str | None] | None = None
    fixes: FixMaker | None = None
    # Of the problems with one code and one such key, the first is shown and links to the rest.
    duplicate_key: Hashable | None = None
    # A statement whose own parse error or type mismatch would explain this problem, which is then not shown.
    caused_by: Statement | None = None
    # Whether MLIR's parser finds it, and so reports it at the word. The verifier reports on the op's first line.
    from_parser: bool = False
    slip: Slip | None = None
    unnecessary: bool = False  # editors fade it
    # The statement to show it on, if not the one that was checked. The span is then in that one's template.
    at: Statement | None = None
    # Where it counts, in addition to the `only_in` of its rule.
    only_in: Condition | None = None
    # It counts only under this client API, which is likely but not named; see queries/unnamed_api.py.
    presumed_api: str | None = None
    # What finds it, where that is not what finds the other problems of its code; see engine/reach.py.
    checkpoint: Checkpoint | None = None
    stops: tuple[Stop, ...] = ()  # empty if it has nothing to do with the configured devices
    # The files of those devices do not tell whether it is one. It is then no diagnostic, and shows only in their table.
    is_unknown: bool = False

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR


Finding = tuple[Statement, Problem]


def suggesting(span: Span | None, text: str | None) -> FixMaker | None:
    """The fix of a "did you mean": it puts the text in the span's place."""
    if text is None:
        return None

    def fixes(statement: Statement, _: Source) -> Iterable[Fix]:
        yield Fix(f"Change to '{text}'", (TextEdit(statement.range(span), text),), preferred=True, is_guess=True)

    return fixes


@dataclass(frozen=True)
class Condition:
    """Where a problem counts: under Vulkan, say, or in a function that a vertex shader calls.

    The engine asks only once a rule has found something, so ops that are right never depend on the answer. `apply`
    gives None where the problem does not count, and else the problem, to which it may add why it counts here.
    """

    apply: Callable[[Problem, Statement, Context], Problem | None]
    api: str | None = None  # if it can hold only under this one. Its rules wait until a module may be for that.

    def __and__(self, other: Condition) -> Condition:
        def both(problem: Problem, op: Statement, context: Context) -> Problem | None:
            kept = self.apply(problem, op, context)
            return kept and other.apply(kept, op, context)

        return Condition(both, self.api or other.api)

    def __or__(self, other: Condition) -> Condition:
        def either(problem: Problem, op: Statement, context: Context) -> Problem | None:
            kept = self.apply(problem, op, context)
            return kept if kept and not kept.presumed_api else other.apply(problem, op, context) or kept

        return Condition(either, self.api if self.api == other.api else None)


def where(holds: Callable[[Statement, Context], object]) -> Condition:
    """The condition that a question about an op's surroundings is answered with yes."""
    return Condition(lambda problem, op, context: problem if holds(op, context) else None)


def text_order(finding: Finding) -> tuple[object, ...]:
    return order(finding[0]), finding[1].span or (0, 0), finding[1].message
