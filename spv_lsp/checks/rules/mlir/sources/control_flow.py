"""What the regions of scf ops hand back, what func.call passes, and the head of a gpu.func.

MLIR reports a wrong `scf.yield` on the op around it, so the problem stands there and links to the yield.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spv_lsp.checks.api import (
    Block,
    Context,
    ParsedOp,
    Problem,
    Related,
    Statement,
    context_rule,
    defined_here,
    op_rule,
    shortened,
    shown,
)
from spv_lsp.checks.codes.mlir import (
    ARGUMENT_MISMATCH,
    INVALID_REGION,
    MISSING_TERMINATOR,
    RETURN_MISMATCH,
    TYPE_NOT_ALLOWED,
)
from spv_lsp.checks.queries.source_ops import is_source
from spv_lsp.model.attributes import SymbolAttr
from spv_lsp.model.types import Type, identical

_LONGEST_LIST = 200


def _listed(types: Sequence[Type]) -> str:
    return shortened(", ".join(map(str, types)), _LONGEST_LIST) or "nothing"


def _differ(first: Sequence[Type], second: Sequence[Type]) -> bool:
    return len(first) != len(second) or not all(map(identical, first, second))


def _handed_back(op: Statement, block: Block, terminator: str, wanted: Sequence[Type], why: str) -> Iterator[Problem]:
    """Hold the end of a block to the types that its op awaits. `why` names them: "scf.if has the results"."""
    last = block.last
    if last and not (last.parsed.is_source and last.parsed.is_verifiable):  # it may be, or hide, any terminator
        return
    if last and last.parsed.key == terminator:
        given = [use.type for use in last.parsed.uses[terminator == "scf.condition" :]]
        if _differ(given, wanted):
            message = f"{why} {_listed(wanted)}, but its {terminator} gives {_listed(given)}"
            here = Related(last, None, f"the {terminator} is here")
            yield RETURN_MISMATCH.at(None, message, related=(here,), caused_by=last)
    elif wanted or not op.parsed.has("implicit-terminator"):
        related = (Related(last, None, "the region ends with this op"),) if last else ()
        message = f"a region of {op.parsed.name} must end with {terminator}"
        yield MISSING_TERMINATOR.at(None, message + (f" of {_listed(wanted)}" if wanted else ""), related=related)


@context_rule(
    "scf.for",
    "scf.if",
    "scf.execute_region",
    emits=[INVALID_REGION, MISSING_TERMINATOR, RETURN_MISMATCH],
    when=is_source,
)
def return_mismatch_of_yield(op: Statement, context: Context) -> Iterator[Problem]:
    name, results = op.parsed.name, op.parsed.results or []
    regions = [context.blocks(region) for region in op.regions]
    if results and name == "scf.if" and not (len(regions) == 2 and regions[1]) and op.regions:
        yield INVALID_REGION.at(None, f"an {name} with results needs an 'else' region that yields them too")
        return
    for region, blocks in zip(op.regions, regions, strict=True):
        for block in blocks or region.all_blocks:
            is_exit = name != "scf.execute_region" or (block.last and block.last.parsed.key == "scf.yield")
            if is_exit and (found := next(_handed_back(op, block, "scf.yield", results, f"{name} gives"), None)):
                yield found
                return


@context_rule("scf.while", emits=[ARGUMENT_MISMATCH, MISSING_TERMINATOR, RETURN_MISMATCH], when=is_source)
def argument_mismatch_of_while(op: Statement, context: Context) -> Iterator[Problem]:
    """The operands go round through the first region, and the results through the second."""
    regions = [context.blocks(region) for region in op.regions]
    if len(regions) == 2 and not all(regions):
        message = f"{op.parsed.name} needs a first region that ends with scf.condition, and a second with scf.yield"
        yield MISSING_TERMINATOR.at(None, message)
    if [len(blocks) for blocks in regions] != [1, 1]:
        return
    name, carried, results = op.parsed.name, op.parsed.types_of("inits"), op.parsed.results or []
    for (block,), which, wanted in zip(regions, ("first", "second"), (carried, results), strict=True):
        taken = [binding.types[0] for _, binding in block.arguments()]
        if _differ(taken, wanted) and not (block.label and block.label.parsed.errors):
            message = f"the {which} region of {name} is passed {_listed(wanted)}, but takes {_listed(taken)}"
            related = (Related(block.label, None, "its arguments are here"),) if block.label else ()
            yield ARGUMENT_MISMATCH.at(None, message, related=related)
            return
    yield from _handed_back(op, regions[0][0], "scf.condition", results, f"{name} gives")
    yield from _handed_back(op, regions[1][0], "scf.yield", carried, f"{name} carries")


@context_rule("func.call", emits=[ARGUMENT_MISMATCH, RETURN_MISMATCH], when=is_source)
def argument_mismatch_of_source_call(op: Statement, context: Context) -> Iterator[Problem]:
    symbol = op.parsed.attributes.get("callee")
    callee = context.symbol(op, symbol.name) if isinstance(symbol, SymbolAttr) else None
    if not (symbol and callee and callee.parsed.symbol and callee.parsed.key == "func.func"):
        return
    if not (signature := callee.parsed.signature) or not context.is_valid(callee.parsed):
        return
    name, related = f"@{shortened(callee.parsed.symbol.name)}", defined_here(callee)
    given, results = [use.type for use in op.parsed.uses], op.parsed.results or []
    if _differ(given, signature.inputs):
        message = f"{name} takes {_listed(signature.inputs)}, but gets {_listed(given)}"
        yield ARGUMENT_MISMATCH.at(symbol.span, message, related=related)
    elif _differ(results, signature.results):
        message = f"{name} returns {_listed(signature.results)}, but this call expects {_listed(results)}"
        yield RETURN_MISMATCH.at(symbol.span, message, related=related)


@op_rule("gpu.func", emits=[RETURN_MISMATCH, TYPE_NOT_ALLOWED], when=lambda op: op.bound_for_spirv)
def return_mismatch_of_kernel(op: ParsedOp) -> Iterator[Problem]:
    if not (signature := op.signature):
        return
    if signature.results and "kernel" in op.attributes:
        yield RETURN_MISMATCH.at(
            op.type_spans.get("results"), "a kernel returns nothing; store its results in a memref"
        )
        return
    for buffer in op.bindings[len(signature.inputs) :]:
        if buffer.types[0].kind != "memref":
            message = f"a 'workgroup' or 'private' buffer is a memref, not {shown(buffer.types[0])}"
            yield TYPE_NOT_ALLOWED.at(buffer.span, message)
