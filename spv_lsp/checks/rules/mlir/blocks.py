"""Blocks and branches: each block ends in one terminator, which passes what its successors take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.rule import Stage, context_rule, op_rule
from spv_lsp.checks.queries.wording import name_of, shown
from spv_lsp.checks.rules.mlir.declared import INVALID_ATTRIBUTE
from spv_lsp.checks.rules.mlir.relations import INCONSISTENT_TYPES
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.model.attributes import ArrayAttr, DenseArrayAttr, DenseAttr, IntegerAttr
from spv_lsp.model.parsed_op import ParsedOp, Role, Use
from spv_lsp.model.types import Type, member_count, same, scalar_of
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import counted, shortened

MISSING_TERMINATOR = code(
    "missing-terminator",
    """Control never falls out of a block. Its last op says where to go next: a branch, a return, `mlir.merge`,
    `Kill` or `Unreachable`.""",
    bad="""
    spirv.func @main() "None" {
      %zero = spirv.Constant 0 : i32
    }""",
    good="""
    spirv.func @main() "None" {
      %zero = spirv.Constant 0 : i32
      spirv.Return
    }""",
)
MISPLACED_TERMINATOR = code(
    "misplaced-terminator",
    """A branch or a return ends its block, so no op can follow it. Start a new block with a label, or move the ops
    that follow.""",
    bad="""
    spirv.func @main() "None" {
      spirv.Branch ^end
      %zero = spirv.Constant 0 : i32
    ^end:
      spirv.Return
    }""",
    good="""
    spirv.func @main() "None" {
      %zero = spirv.Constant 0 : i32
      spirv.Branch ^end
    ^end:
      spirv.Return
    }""",
)
INVALID_REGION = code(
    "invalid-region",
    """The blocks of a region do not have the layout that its op asks for. Nothing branches to a region's first
    block. A module has one block. A selection has a header block first and a merge block last; a loop has an entry
    block, a header block, and at the end a continue block and a merge block.""",
    bad="""
    spirv.func @spin() "None" {
    ^again:
      spirv.Branch ^again
    }""",
    good="""
    spirv.func @spin() "None" {
      spirv.Branch ^again
    ^again:
      spirv.Branch ^again
    }""",
)
_PASS = """
    spirv.func @pass(%x: f32) -> f32 "None" {{
      spirv.Branch ^end{}
    ^end(%y: f32):
      spirv.ReturnValue %y : f32
    }}"""
ARGUMENT_MISMATCH = code(
    "argument-mismatch",
    """A branch passes one value for each argument of its block, and a call one for each argument of its function,
    with exactly that argument's type. A function's first block takes the arguments of its signature.""",
    bad=_PASS.format(""),
    good=_PASS.format("(%x : f32)"),
)

_MOST_SEARCHED = 200  # each edit of a broken block repeats the search


def passed(
    uses: Sequence[Use], wanted: Sequence[Type], callee: str, span: Span, related: tuple[Related, ...]
) -> Iterator[Problem]:
    """Whether the values that an op passes are those that a block or a function takes."""
    if len(uses) != len(wanted):
        types = f" ({shortened(', '.join(map(str, wanted)), 200)})" if wanted else ""
        message = f"{callee} takes {counted(len(wanted), 'argument')}{types}, but gets {len(uses)}"
        yield Problem(ARGUMENT_MISMATCH, message, span, related=related)
        return
    for number, (use, argument) in enumerate(zip(uses, wanted, strict=True), 1):
        if not same(use.type, argument):
            message = f"argument {number} of {callee} has type {shown(argument)}, but gets {shown(use.type)}"
            yield Problem(ARGUMENT_MISMATCH, message, use.span, related=related)
            return


@context_rule(stage=Stage.PLACEMENT, when=lambda op: op.has("terminator"))
def terminator_is_last(op: Statement, context: Context) -> Iterator[Problem]:
    # What follows may be the rest of a broken statement, such as a label without its colon.
    if not context.is_last(op) and not op.block.region.opaque and (last := op.block.last) and not last.parsed.errors:
        message = f"{op.parsed.name} ends its block, but more ops follow it"
        yield Problem(MISPLACED_TERMINATOR, message, duplicate_key=op.block)


def _unterminated(block: Block, context: Context) -> Iterator[Problem]:
    region, ops = block.region, context.ops(block)
    owner, last = region.owner, block.last
    if owner is None or region.opaque or "no-terminator" in region.traits or not owner.parsed.spec:
        return
    if last is None:
        if block.label and block.label.parsed.complete:
            message = f"block {shortened(block.label.parsed.name)} is empty, but needs at least a terminator"
            related = (Related(block.label, None, "the block starts here"),)
            yield Problem(MISSING_TERMINATOR, message, related=related, at=owner)
    elif last.parsed.spec and last.parsed.complete and not last.parsed.errors and not last.parsed.has("terminator"):
        if any(op.parsed.has("terminator") for op in islice(ops, _MOST_SEARCHED)):
            return  # it is merely out of place, and has its own error
        example = name_of("Branch", last.parsed) if "function" not in region.traits else "a return"
        message = f"the block ends with {last.parsed.name}, but needs a terminator such as {example}"
        yield Problem(MISSING_TERMINATOR, message, at=last)


@context_rule(stage=Stage.PLACEMENT, when=lambda parsed: parsed.role is Role.LABEL, unverifiable_too=True)
def block_has_a_terminator(label: Statement, context: Context) -> Iterator[Problem]:
    return _unterminated(label.block, context)


@context_rule(stage=Stage.PLACEMENT, when=lambda op: op.spec and op.regions and op.complete, unverifiable_too=True)
def region_is_well_formed(op: Statement, context: Context) -> Iterator[Problem]:
    if not op.regions:
        return
    blocks = context.blocks(op.regions[0])
    label = blocks[0].label if blocks else None
    if op.parsed.has("single-block") and len(blocks) > 1:
        related = (Related(blocks[1].label, None, "a second block starts here"),)
        yield Problem(INVALID_REGION, f"{op.parsed.name} holds one block, not {len(blocks)}", related=related)
    elif not blocks and op.parsed.is_generic and op.parsed.has("symbol-table"):
        yield Problem(INVALID_REGION, f"{op.parsed.name} needs a block; in the generic form, an empty one has a label")
    elif label and op.parsed.has("no-region-arguments") and label.parsed.bindings:
        related = (Related(label, None, "they are declared here"),)
        yield Problem(INVALID_REGION, f"the block of {op.parsed.name} takes no arguments", related=related)
    elif label and any(binding.region == 0 for binding in op.parsed.bindings):
        message = "the first block takes its arguments from the signature, so it cannot have a label"
        yield Problem("syntax-error", message, at=label, from_parser=True)
    elif label and (branch := next(branches_to(label, blocks), None)):
        message = f"nothing may branch to {shortened(label.parsed.name)}, the first block of this {op.parsed.name}"
        yield Problem(INVALID_REGION, message, related=(Related(branch, None, "this op does"),))
    elif blocks and not label:
        yield from _unterminated(blocks[0], context)
    elif not blocks and any(binding.region == 0 for binding in op.parsed.bindings):
        yield Problem(MISSING_TERMINATOR, f"the body of {op.parsed.name} is empty, but needs at least a terminator")


def branches_to(label: Statement | None, blocks: Sequence[Block]) -> Iterator[Statement]:
    """The terminators of these blocks that have a label among their successors."""
    for block in blocks if label else ():
        last = block.last
        if label and last and any(successor.name == label.parsed.name for successor in last.parsed.successors):
            yield last


@context_rule(when=lambda op: op.spec and op.successors)
def successors_get_their_arguments(op: Statement, context: Context) -> Iterator[Problem]:
    for name, span, uses in op.parsed.successors:
        label = context.label(op, name)
        if label is None or uses is None or not (uses or label.parsed.bindings):
            continue
        wanted = [binding.types[0] for binding in label.parsed.bindings]
        if [use.type for use in uses] != wanted and label.parsed.complete and name not in op.block.region.labels.later:
            related = (Related(label, None, f"{shortened(name)} is defined here"),)
            yield from passed(uses, wanted, shortened(name), span, related)


@context_rule("Unreachable")
def first_block_is_reachable(op: Statement, context: Context) -> Iterator[Problem]:
    if op.block.label is None or context.blocks(op.block.region)[0] is op.block:
        yield Problem(MISPLACED_TERMINATOR, f"{op.parsed.name} cannot end a first block, which is always reached")


@op_rule("BranchConditional")
def branch_weights(op: ParsedOp) -> Iterator[Problem]:
    weights = op.attributes.get("branch_weights")
    if isinstance(weights, ArrayAttr):
        if len(weights.elements) != 2:
            message = f"a conditional branch has two weights, one for each block, not {len(weights.elements)}"
            yield Problem(INVALID_ATTRIBUTE, message, weights.span)
        elif all(isinstance(weight, IntegerAttr) and weight.value == 0 for weight in weights.elements):
            yield Problem(INVALID_ATTRIBUTE, "at least one of the branch weights must be above zero", weights.span)


@op_rule("Switch", when=lambda op: op.is_generic)
def switch_has_a_value_for_each_case(op: ParsedOp) -> Iterator[Problem]:
    literals, selector, cases = op.attributes.get("literals"), op.type_of("selector"), len(op.successors) - 1
    if isinstance(literals, DenseArrayAttr):
        return
    count = member_count(literals.type) if isinstance(literals, DenseAttr) else 0
    if isinstance(literals, DenseAttr) and not same(scalar_of(literals.type), selector):
        message = f"the case values must be {shown(selector)}, as the selector is, not {scalar_of(literals.type)}"
        yield Problem(INCONSISTENT_TYPES, message, literals.span)
    elif count is not None and count != cases:
        message = f"{op.name} has {counted(cases, 'case')}, but {counted(count, 'value')} in 'literals'"
        yield Problem(INVALID_ATTRIBUTE, message, op.span_of("literals"))
