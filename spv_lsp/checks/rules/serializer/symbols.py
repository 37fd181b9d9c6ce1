"""The serializer wants a symbol to be defined before an op names it."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.rule import context_rule
from spv_lsp.checks.codes.serializer import DANGLING_SYMBOL
from spv_lsp.checks.queries.module import function_named, module_body
from spv_lsp.checks.queries.origins import dangling
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.text.spelling import shortened


@context_rule("EntryPoint", "ExecutionMode", emits=[DANGLING_SYMBOL])
def dangling_symbol(op: Statement, context: Context) -> Iterator[Problem]:
    symbol = function_named(op.parsed)
    if symbol is None or not module_body(op):
        return
    function = context.symbol(op, symbol.name)
    if function is None:
        yield from dangling(op, symbol, context)
    elif order(function) > order(op):
        message = f"the serializer needs @{shortened(symbol.name)} to be defined before this; move this op below it"
        yield DANGLING_SYMBOL.at(symbol.span, message, related=(Related(function, None, "it is defined here"),))
