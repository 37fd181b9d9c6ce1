"""Blocks and branches: each block ends in one terminator, which passes what its successors take."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from spv_lsp.checks.api import (
    Block,
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Statement,
    context_rule,
    counted,
    labels,
    name_of,
    op_rule,
    shortened,
    shown,
)
from spv_lsp.checks.codes.mlir import (
    ARGUMENT_MISMATCH,
    INCONSISTENT_TYPES,
    INVALID_ATTRIBUTE,
    INVALID_REGION,
    MISSING_TERMINATOR,
)
from spv_lsp.checks.codes.syntax import SYNTAX_ERROR
from spv_lsp.checks.queries.branches import branches_to
from spv_lsp.checks.queries.expectations import passed
from spv_lsp.model.attributes import ArrayAttr, DenseArrayAttr, DenseAttr, IntegerAttr
from spv_lsp.model.types import member_count, same, scalar_of

MISPLACED_TERMINATOR = Code(
    "misplaced-terminator",
    Severity.ERROR,
    """A branch or a return ends its block, so no op can follow it. Start a new block with a label, or move the ops
    that follow.""",
    spec=["MLIR"],
)

_MOST_SEARCHED = 200  # each edit of a broken block repeats the search


@context_rule(
    emits=[MISPLACED_TERMINATOR], invalid_too=True, among=lambda kind: kind.has("terminator"), by_outline=True
)
def misplaced_terminator(op: Statement, context: Context) -> Iterator[Problem]:
    # What follows may be the rest of a broken statement, such as a label without its colon.
    if not context.is_last(op) and not op.block.region.opaque and (last := op.block.last) and not last.parsed.errors:
        message = f"{op.parsed.name} ends its block, but more ops follow it"
        yield MISPLACED_TERMINATOR.at(None, message, duplicate_key=op.block)


def _has_own_rule(op: ParsedOp) -> bool:
    """How a block of these ops ends depends on their results; see `sources/control_flow.py`."""
    return op.has("implicit-terminator") or op.key == "scf.while"


def _unterminated(block: Block, context: Context) -> Iterator[Problem]:
    region, ops = block.region, context.ops(block)
    owner, last = region.owner, block.last
    if owner is None or region.opaque or "no-terminator" in region.traits or not owner.parsed.spec:
        return
    if _has_own_rule(owner.parsed):
        return
    if last is None:
        if block.label and block.label.parsed.complete:
            message = f"block {shortened(block.label.parsed.name)} is empty, but needs at least a terminator"
            related = (Related(block.label, None, "the block starts here"),)
            yield MISSING_TERMINATOR.at(None, message, related=related, at=owner)
    elif last.parsed.spec and last.parsed.complete and not last.parsed.errors and not last.parsed.has("terminator"):
        if any(op.parsed.has("terminator") for op in islice(ops, _MOST_SEARCHED)):
            return  # it is merely out of place, and has its own error
        branch = name_of("Branch", last.parsed) if owner.parsed.is_spirv else "scf.yield"
        example = "a return" if "function" in region.traits else branch
        message = f"the block ends with {last.parsed.name}, but needs a terminator such as {example}"
        yield MISSING_TERMINATOR.at(None, message, at=last)


@context_rule(
    emits=[MISSING_TERMINATOR],
    invalid_too=True,
    among=labels,
    unverifiable_too=True,
    by_outline=True,
)
def missing_terminator(label: Statement, context: Context) -> Iterator[Problem]:
    return _unterminated(label.block, context)


@context_rule(
    emits=[INVALID_REGION, MISSING_TERMINATOR, SYNTAX_ERROR],
    invalid_too=True,
    when=lambda op: op.spec and op.regions and op.complete,
    unverifiable_too=True,
    by_outline=True,
)
def invalid_region(op: Statement, context: Context) -> Iterator[Problem]:
    if not op.regions:
        return
    blocks = context.blocks(op.regions[0])
    label = blocks[0].label if blocks else None
    if op.parsed.has("single-block") and len(blocks) > 1:
        related = (Related(blocks[1].label, None, "a second block starts here"),)
        yield INVALID_REGION.at(None, f"{op.parsed.name} holds one block, not {len(blocks)}", related=related)
    elif not blocks and op.parsed.is_generic and op.parsed.has("symbol-table"):
        yield INVALID_REGION.at(None, f"{op.parsed.name} needs a block; in the generic form, an empty one has a label")
    elif label and op.parsed.has("no-region-arguments") and label.parsed.bindings:
        related = (Related(label, None, "they are declared here"),)
        yield INVALID_REGION.at(None, f"the block of {op.parsed.name} takes no arguments", related=related)
    elif label and any(binding.region == 0 for binding in op.parsed.bindings):
        message = "the first block takes its arguments from the signature, so it cannot have a label"
        yield SYNTAX_ERROR.at(None, message, at=label, from_parser=True)
    elif label and (branch := next(branches_to(label, blocks), None)):
        message = f"nothing may branch to {shortened(label.parsed.name)}, the first block of this {op.parsed.name}"
        yield INVALID_REGION.at(None, message, related=(Related(branch, None, "this op does"),))
    elif blocks and not label:
        yield from _unterminated(blocks[0], context)
    elif not blocks and any(binding.region == 0 for binding in op.parsed.bindings) and not _has_own_rule(op.parsed):
        yield MISSING_TERMINATOR.at(None, f"the body of {op.parsed.name} is empty, but needs at least a terminator")


@context_rule(emits=[ARGUMENT_MISMATCH], when=lambda op: op.spec and op.successors, by_outline=True)
def argument_mismatch_of_branch(op: Statement, context: Context) -> Iterator[Problem]:
    for name, span, uses in op.parsed.successors:
        label = context.label(op, name)
        if label is None or uses is None or not (uses or label.parsed.bindings):
            continue
        wanted = [binding.types[0] for binding in label.parsed.bindings]
        if [use.type for use in uses] != wanted and label.parsed.complete and name not in op.block.region.labels.later:
            related = (Related(label, None, f"{shortened(name)} is defined here"),)
            yield from passed(uses, wanted, shortened(name), span, related)


@context_rule("Unreachable", emits=[MISPLACED_TERMINATOR])
def misplaced_terminator_in_first_block(op: Statement, context: Context) -> Iterator[Problem]:
    if op.block.label is None or context.blocks(op.block.region)[0] is op.block:
        yield MISPLACED_TERMINATOR.at(None, f"{op.parsed.name} cannot end a first block, which is always reached")


@op_rule("BranchConditional", emits=[INVALID_ATTRIBUTE])
def invalid_attribute_of_branch_weights(op: ParsedOp) -> Iterator[Problem]:
    weights = op.attributes.get("branch_weights")
    if isinstance(weights, ArrayAttr):
        if len(weights.elements) != 2:
            message = f"a conditional branch has two weights, one for each block, not {len(weights.elements)}"
            yield INVALID_ATTRIBUTE.at(weights.span, message)
        elif all(isinstance(weight, IntegerAttr) and weight.value == 0 for weight in weights.elements):
            yield INVALID_ATTRIBUTE.at(weights.span, "at least one of the branch weights must be above zero")


@op_rule("Switch", emits=[INVALID_ATTRIBUTE, INCONSISTENT_TYPES], when=lambda op: op.is_generic)
def invalid_attribute_of_switch(op: ParsedOp) -> Iterator[Problem]:
    literals, selector, cases = op.attributes.get("literals"), op.type_of("selector"), len(op.successors) - 1
    if isinstance(literals, DenseArrayAttr):
        return
    count = member_count(literals.type) if isinstance(literals, DenseAttr) else 0
    if isinstance(literals, DenseAttr) and not same(scalar_of(literals.type), selector):
        message = f"the case values must be {shown(selector)}, as the selector is, not {scalar_of(literals.type)}"
        yield INCONSISTENT_TYPES.at(literals.span, message)
    elif count is not None and count != cases:
        message = f"{op.name} has {counted(cases, 'case')}, but {counted(count, 'value')} in 'literals'"
        yield INVALID_ATTRIBUTE.at(op.span_of("literals"), message)
