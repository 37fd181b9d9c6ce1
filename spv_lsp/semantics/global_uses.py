"""The global variables that each function uses, itself or through the functions that it calls.

A set of variables is an integer with one bit for each.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.call_graph import EntryPoint, Stage, calls_in, chosen_by, entry_points_of, with_callees
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.module import interface_of, module_body, pointer_of

_MOST_CALLS_FOLLOWED = 8


class _Uses(NamedTuple):
    variables: list[Statement]  # in the order of the text; the first has the lowest bit
    positions: dict[Statement, int]
    by_storage_class: dict[str, int]
    by_function: dict[Statement, int]


@query
def _is_used(address: Statement, context: Context) -> bool:
    """An address that no op uses leaves nothing in the binary. As a query, this hides most edits of its users."""
    return context.is_used(address)


@query
def variables_in(function: Statement, context: Context) -> dict[Statement, Statement]:
    """The global variables that a function's own ops use, each with the first op that takes its address."""
    found = {}
    for name, users in context.symbol_uses(function).items():
        user = next((op for op in users if op.parsed.key == "mlir.addressof" and _is_used(op, context)), None)
        variable = context.symbol(function, name) if user else None
        if user and variable and pointer_of(variable.parsed) and variable.region is function.region:
            found[variable] = user
    return found


@query
def _uses(module: Statement, context: Context) -> _Uses:
    variables = context.members(module.regions[0], "GlobalVariable")
    uses = _Uses(variables, {variable: position for position, variable in enumerate(variables)}, {}, {})
    for variable, position in uses.positions.items():
        if pointer := pointer_of(variable.parsed):
            others = uses.by_storage_class.get(pointer.storage_class, 0)
            uses.by_storage_class[pointer.storage_class] = others | 1 << position

    def own_bits(function: Statement) -> int:
        return sum(1 << uses.positions[variable] for variable in variables_in(function, context))

    return uses._replace(by_function=with_callees(module, context, own_bits))


def _uses_around(op: Statement, context: Context) -> _Uses:
    body = module_body(op)
    return _uses(body.owner, context) if body and body.owner else _Uses([], {}, {}, {})


def used_variables(function: Statement, context: Context, *storage_classes: str) -> Iterator[Statement]:
    """Those that an entry point's function uses, in the order of the text; with storage classes, only those in them."""
    uses = _uses_around(function, context)
    wanted = sum(uses.by_storage_class.get(name, 0) for name in storage_classes) if storage_classes else -1
    return chosen_by(uses.by_function.get(function, 0) & wanted, uses.variables)


def entry_points_by_use(
    module: Statement, context: Context, storage_class: str
) -> Iterator[tuple[list[Statement], list[EntryPoint]]]:
    """Each different set of variables that entry points use in a storage class, with the entry points that use it."""
    uses, sharers = _uses(module, context), dict[int, list[EntryPoint]]()
    for entry in entry_points_of(module, context):
        if bits := uses.by_function.get(entry.function, 0) & uses.by_storage_class.get(storage_class, 0):
            sharers.setdefault(bits, []).append(entry)
    return ((list(chosen_by(bits, uses.variables)), entries) for bits, entries in sharers.items())


def listed_variables(entry: Statement, context: Context) -> list[Statement]:
    """The global variables in an entry point's interface, each once."""
    found = (context.symbol(entry, symbol.name) for symbol in interface_of(entry.parsed))
    return list(dict.fromkeys(variable for variable in found if variable and pointer_of(variable.parsed)))


@query
def _users(module: Statement, context: Context) -> dict[Statement, dict[Stage, EntryPoint]]:
    uses, seen = _uses(module, context), dict[Stage, int]()
    users: dict[Statement, dict[Stage, EntryPoint]] = {}
    for entry in entry_points_of(module, context):
        bits, known = uses.by_function.get(entry.function, 0), seen.get(entry.stage, 0)
        seen[entry.stage] = known | bits
        for variable in chosen_by(bits & ~known, uses.variables):
            users.setdefault(variable, {})[entry.stage] = entry
    return users


@query
def stages_using(variable: Statement, context: Context) -> dict[Stage, EntryPoint]:
    """The stages whose code uses a global variable, each with its first entry point that does."""
    body = module_body(variable)
    return _users(body.owner, context).get(variable, {}) if body and body.owner else {}


def use_of(variable: Statement, function: Statement, context: Context) -> Statement:
    """The op that makes a variable one of a function's `used_variables`; if that is far down, a call on the way."""
    uses, call = _uses_around(function, context), function
    bit = 1 << uses.positions[variable]
    for _ in range(_MOST_CALLS_FOLLOWED):
        if user := variables_in(function, context).get(variable):
            return user
        calls = calls_in(function, context).items()
        function, call = next((callee, op) for callee, op in calls if uses.by_function.get(callee, 0) & bit)
    return call
