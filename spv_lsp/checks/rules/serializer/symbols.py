"""The serializer reads a module from top to bottom, and wants a symbol to be defined before an op names it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api import (
    Code,
    Context,
    Fix,
    Problem,
    Related,
    Severity,
    Statement,
    context_rule,
    defined_here,
    query,
    shortened,
)
from spv_lsp.checks.codes.serializer import DANGLING_SYMBOL
from spv_lsp.checks.queries import function_named, module_body
from spv_lsp.checks.queries.line_edits import moving
from spv_lsp.checks.queries.origins import dangling, symbols_in
from spv_lsp.ir.nodes import order
from spv_lsp.model.attributes import SymbolAttr
from spv_lsp.text.source import Source

LATE_DECLARATION = Code(
    "late-declaration",
    Severity.WARNING,
    """MLIR lets a module declare its symbols in any order, but the serializer reads it from top to bottom. It fails on
    a global variable or a specialization constant that is declared below its first use. Only a function may be called
    before it is defined.""",
    spec=["SPIR-V#_logical_layout_of_a_module"],
)

_FUNCTIONS = ("func", "ARM.Graph")
_DECLARATIONS = ("GlobalVariable", "SpecConstant", "SpecConstantComposite", "EXT.SpecConstantCompositeReplicate")
# The attribute in which an op names declarations.
_NAMING = {
    "mlir.addressof": "variable",
    "mlir.referenceof": "spec_const",
    "GlobalVariable": "initializer",
    "SpecConstantComposite": "constituents",
    "EXT.SpecConstantCompositeReplicate": "constituent",
    "EntryPoint": "interface",
    "ExecutionModeId": "values",
    "ARM.GraphEntryPoint": "interface",
}


def _move(title: str, op: Statement, anchor: Statement, _shown_on: Statement, source: Source) -> tuple[Fix, ...]:
    return (Fix(title, moving(op, anchor, source), preferred=True, safe=True),)


@context_rule("EntryPoint", "ExecutionMode", "ExecutionModeId", emits=[DANGLING_SYMBOL])
def dangling_symbol(op: Statement, context: Context) -> Iterator[Problem]:
    symbol = function_named(op.parsed)
    if symbol is None or not module_body(op):
        return
    function, name = context.symbol(op, symbol.name), f"@{shortened(symbol.name)}"
    if function is None:
        yield from dangling(op, symbol, context)
    elif order(function) > order(op):
        message = f"the serializer needs {name} to be defined before this; move this op below it"
        related = (Related(function, None, "it is defined here"),)
        fixes = partial(_move, f"Move this op below {name}", op, function) if function.parsed.complete else None
        yield DANGLING_SYMBOL.at(symbol.span, message, related=related, fixes=fixes)


def _late(holder: Statement, user: Statement, symbol: SymbolAttr, context: Context) -> Iterator[Problem]:
    """The holder is the module's own op: the user itself, or the function around it."""
    found = context.symbol(holder, symbol.name)
    if found and found.parsed.key in _DECLARATIONS and order(found) > order(holder) and context.is_valid(found.parsed):
        name = f"@{shortened(symbol.name)}"
        yield LATE_DECLARATION.at(
            symbol.span,
            f"the serializer needs {name} to be declared above its first use; move the declaration up",
            at=user,
            related=defined_here(found),
            duplicate_key=found,
            fixes=partial(_move, f"Move the declaration of {name} up", found, holder),
        )


@context_rule(
    *(key for key in _NAMING if not key.startswith("mlir.")),
    emits=[LATE_DECLARATION],
    when=lambda op: symbols_in(op, _NAMING[op.key]),
)
def late_declaration(op: Statement, context: Context) -> Iterator[Problem]:
    for symbol in symbols_in(op.parsed, _NAMING[op.parsed.key]) if module_body(op) is op.region else ():
        yield from _late(op, op, symbol, context)


@query
def _functions_too_early(module: Statement, context: Context) -> set[Statement]:
    """Those above some declaration. Most modules have none."""
    body = module.regions[0]
    last = max([order(op) for key in _DECLARATIONS for op in context.members(body, key)[-1:]], default=order(module))
    return {op for key in _FUNCTIONS for op in context.members(body, key) if order(op) < last}


@query
def _first_users(function: Statement, context: Context) -> list[Statement]:
    """For each declaration that a function names, the first op that does."""
    users = context.symbol_uses(function).values()
    firsts = (next((op for op in ops if op.parsed.key in _NAMING and op.parsed.is_verifiable), None) for ops in users)
    return list(filter(None, firsts))


@context_rule(*_FUNCTIONS, emits=[LATE_DECLARATION], when=lambda op: op.is_spirv and op.regions)
def late_declaration_for_function(function: Statement, context: Context) -> Iterator[Problem]:
    body = module_body(function)
    if body is not function.region or not body.owner or function not in _functions_too_early(body.owner, context):
        return
    for user in _first_users(function, context):
        for symbol in symbols_in(user.parsed, _NAMING[user.parsed.key]):
            yield from _late(function, user, symbol, context)


@context_rule("ARM.GraphEntryPoint", emits=[DANGLING_SYMBOL])
def dangling_symbol_of_graph(op: Statement, context: Context) -> Iterator[Problem]:
    """Unlike a function, a graph may be defined below its entry point."""
    for symbol in symbols_in(op.parsed, "fn") + symbols_in(op.parsed, "interface") if module_body(op) else ():
        if context.symbol(op, symbol.name) is None:
            yield from dangling(op, symbol, context)
