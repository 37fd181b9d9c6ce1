"""ARM's graphs: the interface of an entry point."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    Problem,
    Severity,
    Statement,
    context_rule,
    counted,
    defined_here,
    shortened,
    shown,
)
from spv_lsp.checks.queries import function_named, pointer_of
from spv_lsp.checks.queries.origins import symbols_in
from spv_lsp.model.types import same

INVALID_GRAPH = Code(
    "invalid-graph",
    Severity.WARNING,
    """A graph's entry point lists one variable for each input and then for each output. Each is in UniformConstant,
    and holds the graph's type at that position.""",
    spec=["SPV_ARM_graph"],
)


@context_rule("ARM.GraphEntryPoint", emits=[INVALID_GRAPH])
def invalid_graph_interface(op: Statement, context: Context) -> Iterator[Problem]:
    symbol, listed = function_named(op.parsed), symbols_in(op.parsed, "interface")
    graph = context.symbol(op, symbol.name) if symbol else None
    if not (symbol and graph and context.is_valid(graph.parsed) and (signature := graph.parsed.signature)):
        return
    name, types = f"@{shortened(symbol.name)}", signature.parts
    if graph.parsed.key != "ARM.Graph":
        message = f"{name} is a {shortened(graph.parsed.name)}, not a graph"
        yield INVALID_GRAPH.at(symbol.span, message, related=defined_here(graph))
        return
    if len(listed) != len(types):
        message = f"{name} needs {counted(len(types), 'variable')}, one for each input and output, not {len(listed)}"
        yield INVALID_GRAPH.at(symbol.span, message, related=defined_here(graph))
        return
    for item, wanted in zip(listed, types, strict=True):
        variable = context.symbol(op, item.name)
        pointer = pointer_of(variable.parsed) if variable and context.is_valid(variable.parsed) else None
        if variable and pointer and not (pointer.storage_class == "UniformConstant" and same(pointer.element, wanted)):
            message = (
                f"@{shortened(item.name)} must hold {shown(wanted)} in UniformConstant, but it is {shown(pointer)}"
            )
            yield INVALID_GRAPH.at(item.span, message, related=defined_here(variable))
