"""Put off the rules on behaviour in a very large function, so that an edit there gets its other diagnostics at once.

These rules may read the whole function, which takes a second at 100,000 statements. Here they have a context of their
own. An edit only marks those that it affects as due, and hides what they had found. They run in the next pause, and
give way as soon as the editor wants something.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from operator import attrgetter

from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.api.rule import ContextCheck, Rule
from spv_lsp.checks.engine.running import run_context_rules, statements_named_by
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.semantics.context import Context

LARGEST_AT_ONCE = 2000  # statements in a function
_STEPS_OF_A_GLANCE = 5000

_Checks = list[tuple[Rule, ContextCheck]]


class _Interrupted(BaseException):
    """No `Exception`, which would count as a crash of the rule."""


class Postponed:
    def __init__(self, context: Context) -> None:
        self.found: dict[Statement, list[Finding]] = {}
        self.due: dict[Statement, None] = {}
        self._context = context
        self._checks: dict[Statement, _Checks] = {}
        self._released: dict[Statement, _Checks] = {}
        self._sizes: dict[Statement, int] = {}  # of functions, until they are edited
        self._functions: set[Statement] = set()  # that may have something due

    def takes(self, rule: Rule, check: ContextCheck, op: Statement) -> bool:
        function = _function_of(op)
        if function is None or self._size_of(function) <= LARGEST_AT_ONCE:
            return False
        self._checks.setdefault(op, []).append((rule, check))
        self._released.setdefault(op, [])
        self._functions.add(function)
        return True

    def follow(self, touched: set[Hashable]) -> None:
        """At the start of an update."""
        for region in {key.region for key in touched if type(key) is Block} if self._sizes else ():
            for owner in (region.owner, *region.owner.ancestors()) if region.owner else ():
                self._sizes.pop(owner, None)
        for function in self._sizes.keys() & touched:
            del self._sizes[function]
        context = self._context
        if context.dependencies.read_by:
            for op in context.dependencies.drop_affected(touched.union(context.further_keys(touched))):
                self._make_due(op)

    def release(self, checked_again: Iterable[Statement]) -> None:
        """The checker will offer the rules of these statements to `takes` once more."""
        if self._checks:
            self._released.update({op: self._checks.pop(op) for op in checked_again if op in self._checks})

    def end_update(self) -> None:
        for op, checks in self._released.items():
            if self._checks.get(op) != checks:
                self._make_due(op)
        self._released.clear()
        self._functions = {function for function in self._functions if function.live}
        if shrunk := {function for function in self._functions if self._size_of(function) <= LARGEST_AT_ONCE}:
            self._run([op for op in self.due if _function_of(op) in shrunk])

    def finish(self, must_stop: Callable[[], object]) -> None:
        """Run what is due. If that is stopped, the next call goes on from the last fact that was completed."""
        with self._until(must_stop):
            self._run(list(self.due))

    def glance(self) -> AbstractContextManager[Context]:
        """A context for a hover, whose facts are kept without slowing an edit. Long work ends the `with` block."""
        if not self.due:
            self._context.dependencies.drop_unread()
        steps = count()
        return self._until(lambda: next(steps) > _STEPS_OF_A_GLANCE)

    @contextmanager
    def _until(self, must_stop: Callable[[], object]) -> Iterator[Context]:
        def stop_if_asked() -> None:
            if must_stop():
                raise _Interrupted

        self._context.checkpoint = stop_if_asked
        try:
            with suppress(_Interrupted):
                yield self._context
        finally:
            self._context.checkpoint = None
            self._context.reads.clear()

    def _run(self, ops: list[Statement]) -> None:
        context = self._context
        for op in ops:
            if problems := run_context_rules(self._checks[op], op, context):
                self.found[op] = [(problem.at or op, problem) for problem in problems]
            context.reads += [op, *statements_named_by(problems)]
            context.dependencies.record(op)
            context.dependencies.file()  # or the next edit would pay for that
            del self.due[op]
        context.dependencies.drop_unread()

    def _make_due(self, op: Statement) -> None:
        self.found.pop(op, None)
        self._context.dependencies.forget(op)
        if op.live and op in self._checks:
            self.due[op] = None
        else:
            self.due.pop(op, None)
            self._checks.pop(op, None)

    def _size_of(self, function: Statement) -> int:
        if function not in self._sizes:
            last = function.segments[-1]
            pages = function.page.book[function.page.index : last.page.index]
            in_pages = sum(map(len, map(attrgetter("statements"), pages)))
            self._sizes[function] = in_pages + last.slot - function.slot - 1
        return self._sizes[function]


def _function_of(op: Statement) -> Statement | None:
    scope = (op.regions[0] if op.regions else op.region).scope
    return scope.owner if "function" in scope.traits else None
