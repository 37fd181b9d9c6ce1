"""Which entry points reach a function, and through which calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.graphs import strong_components
from spv_lsp.semantics.module import entry_points, function_named, module_body

# An entry point, and then the first calls on the way to a function. To keep them all would take quadratic time.
Route = tuple[Statement, ...]
_MOST_CALLS_KEPT = 8


class Stage(NamedTuple):
    """All that decides what an entry point may do. Thousands of entry points have only a few different stages."""

    model: str  # such as "Fragment"
    modes: frozenset[str] | None  # the names of its execution modes; None while a mode in the module has an error

    def may_have(self, *modes: str) -> bool:
        return self.modes is None or not self.modes.isdisjoint(modes)


class EntryPoint(NamedTuple):
    op: Statement
    function: Statement
    stage: Stage


@query
def calls_in(function: Statement, context: Context) -> dict[Statement, Statement]:
    """The functions that a function calls, each with the first op that does."""
    calls = {}
    for name, users in context.symbol_uses(function).items():
        call = next((op for op in users if op.parsed.key == "FunctionCall"), None)
        callee = context.symbol(function, name) if call else None
        if call and callee and callee.parsed.has("function"):
            calls[callee] = call
    return calls


@query
def call_groups(module: Statement, context: Context) -> list[tuple[Statement, ...]]:
    """A module's functions, callees before their callers. Those that call each other in a circle form one group."""
    functions = context.members(module.regions[0], "func")
    return strong_components({function: list(calls_in(function, context)) for function in functions})


def with_callees(module: Statement, context: Context, own_bits: Callable[[Statement], int]) -> dict[Statement, int]:
    """For each function, its own bits together with those of all that it calls, directly or in turn.

    An integer with a bit for each thing stands for a set. So thousands of entry points over one chain of calls cost
    one walk of that chain, and no set is copied from a callee to its callers.
    """
    by_function: dict[Statement, int] = {}
    for group in call_groups(module, context):
        bits = 0
        for function in group:
            bits |= own_bits(function)
            for callee in calls_in(function, context):
                bits |= by_function.get(callee, 0)
        by_function.update(dict.fromkeys(group, bits))
    return by_function


def chosen_by(bits: int, things: Sequence[Statement]) -> Iterator[Statement]:
    """The lowest bit stands for the first."""
    while bits:
        lowest = bits & -bits
        yield things[lowest.bit_length() - 1]
        bits ^= lowest


def _function_of(op: Statement, context: Context) -> Statement | None:
    """The function that an entry point or an execution mode names, unless something is wrong with that op."""
    symbol = function_named(op.parsed) if context.is_valid(op.parsed) else None
    found = context.symbol(op, symbol.name) if symbol else None
    return found if found and found.parsed.has("function") else None


@query
def entry_points_of(module: Statement, context: Context) -> list[EntryPoint]:
    """Those without an error, in the order of the text."""
    body = module.regions[0]
    modes: dict[Statement | None, set[str]] = {}
    for op in context.members(body, "ExecutionMode") + context.members(body, "ExecutionModeId"):
        modes.setdefault(_function_of(op, context), set()).update(op.parsed.keywords("execution_mode"))
    found = []
    for op in entry_points(module, context):
        function, model = _function_of(op, context), op.parsed.keyword("execution_model")
        if function and model:
            own = None if None in modes else frozenset(modes.get(function, ()))
            found.append(EntryPoint(op, function, Stage(model, own)))
    return found


@query
def _routes(module: Statement, context: Context) -> dict[Statement, dict[Stage, Route]]:
    """For each function and each stage that reaches it, a shortest way there."""
    routes: dict[Statement, dict[Stage, Route]] = {}
    pending: list[tuple[Statement, Stage, Route]]
    pending = [(entry.function, entry.stage, (entry.op,)) for entry in entry_points_of(module, context)]
    for function, stage, route in pending:  # which grows meanwhile
        if stage not in routes.setdefault(function, {}):
            routes[function][stage] = route
            calls = calls_in(function, context).items()
            pending += [(callee, stage, (*route, call)[: 1 + _MOST_CALLS_KEPT]) for callee, call in calls]
    return routes


def _routes_to(function: Statement, context: Context) -> dict[Stage, Route]:
    body = module_body(function)
    return _routes(body.owner, context).get(function, {}) if body and body.owner else {}


@query
def stages_of(function: Statement, context: Context) -> tuple[Stage, ...]:
    """Those of the entry points that reach a function. Ask this, as it changes far less often than the calls do."""
    return tuple(_routes_to(function, context))


def route_to(function: Statement, stage: Stage, context: Context) -> Route:
    """How one of its stages reaches a function."""
    return _routes_to(function, context)[stage]


def function_around(op: Statement) -> Statement | None:
    """The function that an op is, or lies in. That cannot change while the op is linked, so nothing is recorded."""
    scope = op.regions[0].scope if op.regions else op.region.scope
    return scope.owner if "function" in scope.traits else None
