"""A gpu.launch_func against its kernel. It stands in the host's code, so only a kernel for SPIR-V makes it count."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, Op, ParsedOp, Problem, Statement, context_rule, defined_here, shortened
from spv_lsp.checks.codes.mlir import ARGUMENT_MISMATCH, UNDEFINED_SYMBOL, WRONG_SYMBOL_KIND
from spv_lsp.checks.queries.expectations import passed
from spv_lsp.model.attributes import SymbolAttr
from spv_lsp.model.conversion_key import has_kernel_mark
from spv_lsp.semantics.kernels import kernel_of


@context_rule(
    "gpu.launch_func", emits=[ARGUMENT_MISMATCH, UNDEFINED_SYMBOL, WRONG_SYMBOL_KIND], when=lambda op: op.spec
)
def argument_mismatch_of_launch(op: Statement, context: Context) -> Iterator[Problem]:
    symbol = op.parsed.attributes.get("kernel")
    if not isinstance(symbol, SymbolAttr) or len(symbol.nested) != 1:
        return
    name, kernel = f"@{shortened(symbol.nested[0])}", kernel_of(Op(op, context))
    if kernel is None:
        yield from _undefined(op, symbol, context)
        return
    parsed, related = kernel.parsed, defined_here(kernel.statement)
    is_ours = parsed.bound_for_spirv or "spirv.entry_point_abi" in parsed.attributes
    if parsed.key != "gpu.func" or not is_ours or not parsed.signature or not context.is_valid(parsed):
        return
    if not has_kernel_mark(parsed):
        yield WRONG_SYMBOL_KIND.at(symbol.span, f"{name} is no kernel; mark it 'kernel'", related=related)
    else:
        uses = op.parsed.operands.get("kernelOperands", [])
        yield from passed(uses, parsed.signature.inputs, f"the kernel {name}", symbol.span, related)


def _undefined(op: Statement, symbol: SymbolAttr, context: Context) -> Iterator[Problem]:
    module = context.symbol(op, symbol.name)
    if module is None:
        host = next((outer for outer in context.ancestors(op) if outer.parsed.key == "builtin.module"), None)
        if host and context.targets(op) and _named_members(host, context):
            yield UNDEFINED_SYMBOL.at(symbol.span, f"there is no gpu.module @{shortened(symbol.name)}")
    elif module.parsed.key == "gpu.module" and any(one.bound_for_spirv for one in _named_members(module, context)):
        message = f"@{shortened(symbol.name)} has no kernel @{shortened(symbol.nested[0])}"
        yield UNDEFINED_SYMBOL.at(symbol.span, message, related=defined_here(module))


def _named_members(module: Statement, context: Context) -> list[ParsedOp]:
    """None at all if one has no name that we know, since that may be the one: a gpu.binary, for example."""
    blocks = [block for region in module.regions for block in context.blocks(region)]
    members = [member.parsed for block in blocks for member in context.ops(block)]
    return members if all(member.symbol for member in members) else []
