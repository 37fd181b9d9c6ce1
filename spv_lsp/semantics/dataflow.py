"""The one data-flow solver. A question about values is a function that answers for one, given its inputs' answers.

    @dataflow(start=False)
    def comes_from_a_load(value: Value, answer_for: Callable[[Value], bool]) -> bool:
        op = value.producer
        return op is not None and (op.key == "Load" or any(answer_for(one) for one in op.operands() if one))

    comes_from_a_load(index)

The solver works backwards from the value that is asked about, to any depth and without recursion. In a loop, answers
begin as `start`, and are worked out again until none changes. So the function must take `start` from `answer_for`, and
its answer may only grow when those of its inputs do. Where answers could grow for long, as ranges do, give `widen`.

Each answer is kept until something that it read is edited, and so is shared by all rules that ask.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from spv_lsp.semantics.dependencies import NOTHING, Solution
from spv_lsp.semantics.view import Value

Fact = TypeVar("Fact")
Transfer = Callable[[Value, Callable[[Value], Fact]], Fact]
Widen = Callable[[Value, Fact, Fact], Fact]

_ROUNDS_BEFORE_WIDENING = 3


def dataflow(start: Fact, widen: Widen[Fact] | None = None) -> Callable[[Transfer[Fact]], Callable[[Value], Fact]]:
    """`widen` gets a value whose answer keeps changing, its old answer and its new, and gives one that covers both."""

    def question(transfer: Transfer[Fact]) -> Callable[[Value], Fact]:
        def solve(key: tuple[object, Value]) -> None:
            value = key[1]
            value.context.dependencies.keep(_Solver(transfer, start, widen, value).solutions(), solve)

        def ask(value: Value) -> Fact:
            dependencies, key = value.context.dependencies, (transfer, value)
            if key not in dependencies:
                solve(key)
            fact: Fact = dependencies.known(key)
            return fact

        ask.__doc__ = transfer.__doc__
        return ask

    return question


class _Solver(Generic[Fact]):
    def __init__(self, transfer: Transfer[Fact], start: Fact, widen: Widen[Fact] | None, root: Value) -> None:
        self._transfer, self._start, self._widen = transfer, start, widen
        self._context, self._dependencies = root.context, root.context.dependencies
        self._facts: dict[Value, Fact] = {root: start}
        self._pending = [root]  # a stack, so that inputs are done before what needs them
        self._inputs: dict[Value, None] = {}  # those that the running transfer has asked about
        self._dependants: dict[Value, dict[Value, None]] = {}
        self._changes: dict[Value, int] = {}
        self._reads: dict[Value, tuple[list[Hashable], list[Hashable]]] = {}

    def solutions(self) -> list[Solution]:
        # The context does not record the operands of the statement that is being checked, but a kept answer must.
        checked, self._context.subject = self._context.subject, None
        try:
            while self._pending:
                self._visit(self._pending[-1])
        finally:
            self._context.subject = checked
        return [
            Solution((self._transfer, value), value.statement, self._facts[value], *reads)
            for value, reads in self._reads.items()
        ]

    def _answer_for(self, value: Value) -> Fact:
        if value in self._facts:
            self._inputs[value] = None
            return self._facts[value]
        kept: Fact = self._dependencies.known((self._transfer, value))
        if kept is not NOTHING:
            return kept
        self._inputs[value] = None
        return self._start

    def _visit(self, value: Value) -> None:
        reads, self._inputs = self._context.reads, {}
        first_read = len(reads)
        fact = self._transfer(value, self._answer_for)
        own_reads = reads[first_read:]
        del reads[first_read:]
        if unseen := [one for one in self._inputs if one not in self._facts]:
            self._facts.update(dict.fromkeys(unseen, self._start))
            self._pending += unseen
            return
        self._pending.pop()
        # An answer is the end of a history, so it depends on what any round has read.
        all_reads, inputs = self._reads.setdefault(value, ([], []))
        all_reads += own_reads
        for one in self._inputs:
            dependants = self._dependants.setdefault(one, {})
            if value not in dependants:
                dependants[value] = None
                inputs.append((self._transfer, one))
        old, changes = self._facts[value], self._changes.get(value, 0)
        if self._widen and changes >= _ROUNDS_BEFORE_WIDENING:
            fact = self._widen(value, old, fact)
        if fact != old:
            self._facts[value], self._changes[value] = fact, changes + 1
            self._pending += self._dependants.get(value, ())
