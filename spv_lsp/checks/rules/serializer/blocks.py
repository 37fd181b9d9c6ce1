"""Block arguments, which the serializer turns into phis, and the regions that it cannot write.

A phi names one value for each block that branches to its own.
"""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Block,
    Checkpoint,
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Role,
    Severity,
    Statement,
    context_rule,
    labels,
    name_of,
    shortened,
)
from spv_lsp.checks.codes.serializer import UNWRITABLE_OP
from spv_lsp.checks.queries import FINISHED, SHADER
from spv_lsp.checks.queries.control_flow import (
    CONSTRUCTS,
    WRITTEN,
    ControlFlow,
    control_flow_of,
    first_construct,
    name_of_block,
)
from spv_lsp.model.parsed_op import Successor
from spv_lsp.model.types import ImageType, SampledImageType

UNWRITABLE_BLOCK_ARGUMENT = Code(
    "unwritable-block-argument",
    Severity.WARNING,
    """A block argument becomes a phi, which takes one value from each block that branches there. So one branch cannot
    reach a block with arguments twice, and neither can a branch that is never reached, as the serializer drops it.
    The serializer also loses the result of a selection or a loop that is passed to a block which it has written
    already, such as a loop's header. It breaks the arguments of a loop's merge block, and those of a loop that stands
    in the header of another. A phi cannot hold a sampled image, nor in a shader any image.""",
    spec=["SPIR-V#OpPhi"],
)


@context_rule(
    "func",
    *CONSTRUCTS,
    emits=[UNWRITABLE_BLOCK_ARGUMENT, UNWRITABLE_OP],
    when=lambda op: op.is_spirv and op.regions,
    only_in=FINISHED & WRITTEN,
    by_outline=lambda op: op.key == "mlir.selection" and not op.bindings,
)
def unwritable_block_argument(op: Statement, context: Context) -> Iterator[Problem]:
    flow = control_flow_of(op, context)
    if flow is None:
        if op.parsed.key != "func" and op.regions and not context.blocks(op.regions[0]):
            message = f"the serializer crashes on an empty {op.parsed.name}; fill or remove it"
            yield UNWRITABLE_OP.at(None, message, checkpoint=Checkpoint.SERIALIZER)
        return
    loop_entry = loop_exit = None
    if flow.continue_block:
        loop_entry, loop_exit = next(iter(flow.branches)), flow.merge_block
        yield from _loop_in_header(op, flow, context)
        yield from _dropped_values(flow.continue_block, flow, context)
        yield from _merge_arguments(op, flow, context)
    if flow.merge_block and flow.branches[flow.merge_block].parsed.uses:
        lost = list(_dropped_values(flow.merge_block, flow, context))
        yield from lost if lost and context.is_used(op) else ()
    for block, branch in flow.branches.items():
        if block is loop_entry:
            continue
        seen = set()
        for target, edge in zip(flow.successors[block], branch.parsed.successors, strict=True):
            if block in flow.written and target not in flow.written:
                message = f"the serializer drops {name_of_block(target)}, as only the loop's continue block leads there"
                yield UNWRITABLE_OP.at(edge.span, message, at=branch)
            elif target in flow.written and target is not loop_exit and target.arguments():
                yield from _edge_problems(flow, block, target, edge, target in seen, context)
            seen.add(target)


def _loop_in_header(loop: Statement, flow: ControlFlow, context: Context) -> Iterator[Problem]:
    """The serializer cuts the outer header in two, and names the wrong half as the source of the first values."""
    outer = loop.region.owner
    if outer is None or outer.parsed.key != "mlir.loop" or not flow.header.arguments():
        return
    outer_flow = control_flow_of(outer, context)
    if outer_flow and outer_flow.header is loop.block and first_construct(loop.block, context) is loop:
        fault = f"the serializer breaks the arguments of {name_of_block(flow.header)}"
        message = f"{fault}, as this loop stands in the header of another; move it to a block after that header"
        yield UNWRITABLE_BLOCK_ARGUMENT.at(None, message, at=flow.header.label)


def _dropped_values(block: Block, flow: ControlFlow, context: Context) -> Iterator[Problem]:
    """The serializer writes a continue or merge block that is never reached, but not the dead blocks before it."""
    if len(flow.written) + bool(flow.continue_block) == len(flow.branches):  # a loop's first block is never written
        return
    for op, use in ((one, operand) for one in context.ops(block) for operand in one.parsed.uses):
        value = context.definition(op, use)
        if value and value.block in flow.branches and value.block not in flow.written:
            fault = f"%{shortened(op.name(use))} comes from {name_of_block(value.block)}, which is never reached"
            yield UNWRITABLE_OP.at(use.span, f"{fault}, so the serializer drops it; remove this use", at=op)
            return


def _merge_arguments(loop: Statement, flow: ControlFlow, context: Context) -> Iterator[Problem]:
    """They get no phi, which does no harm until the loop's result is used."""
    block = flow.merge_block
    if block is None or not block.arguments():
        return
    merge, own = flow.branches[block], {label.name(argument) for label, argument in block.arguments()}
    lost = next((use for use in merge.parsed.uses if merge.name(use) in own), None)
    if lost and context.is_used(loop):
        fault = f"the serializer writes no phi for %{shortened(merge.name(lost))}, an argument of a loop's merge block"
        message = f"{fault}; yield a value from the header, or use a {name_of('Variable', loop.parsed)}"
        yield UNWRITABLE_BLOCK_ARGUMENT.at(lost.span, message, at=merge)


def _edge_problems(
    flow: ControlFlow, block: Block, target: Block, edge: Successor, is_repeated: bool, context: Context
) -> Iterator[Problem]:
    branch, name = flow.branches[block], name_of_block(target)
    if block not in flow.written:
        fault = f"{name_of_block(block)} is never reached, so the serializer drops it"
        message = f"{fault}, and breaks the arguments of {name}; remove the block"
        yield UNWRITABLE_BLOCK_ARGUMENT.at(edge.span, message, at=branch, duplicate_key=branch)
    elif is_repeated:
        fault = f"this branch reaches {name} twice, but a phi takes one value from each block"
        message = f"{fault}; send one of the edges through a block of its own"
        yield UNWRITABLE_BLOCK_ARGUMENT.at(edge.span, message, at=branch, duplicate_key=(branch, target))
    elif flow.written[target] <= flow.written[block]:
        yield from _lost_results(flow, branch, target, edge, context)


def _lost_results(
    flow: ControlFlow, branch: Statement, target: Block, edge: Successor, context: Context
) -> Iterator[Problem]:
    for use in edge.operands or ():
        source = context.producer(branch, use)
        if source and source.parsed.key in CONSTRUCTS and flow.written.get(source.block, -1) >= flow.written[target]:
            name = f"%{shortened(branch.name(use))}"
            fault = f"the serializer loses {name}, the result of a {source.parsed.name}, on the way to"
            remedy = f"pass it through a {name_of('Variable', branch.parsed)}, or an op that copies it"
            related = (Related(source, None, f"{name} is defined here"),)
            message = f"{fault} {name_of_block(target)}; {remedy}"
            yield UNWRITABLE_BLOCK_ARGUMENT.at(use.span, message, at=branch, related=related)


def _holds_image(label: ParsedOp) -> bool:
    return label.role is Role.LABEL and any(
        isinstance(argument.types[0], ImageType | SampledImageType) for argument in label.bindings
    )


@context_rule(emits=[UNWRITABLE_BLOCK_ARGUMENT], among=labels, when=_holds_image, only_in=FINISHED)
def unwritable_block_argument_of_image(label: Statement, context: Context) -> Iterator[Problem]:
    if context.blocks(label.region)[0] is label.block:  # the generic form names a function's arguments so
        return
    for argument in label.parsed.bindings:
        if isinstance(argument.types[0], SampledImageType):
            yield UNWRITABLE_BLOCK_ARGUMENT.at(argument.span, "a sampled image cannot be a block argument")
        elif isinstance(argument.types[0], ImageType):
            message = "in a shader, an image cannot be a block argument; load it in the block that uses it"
            yield UNWRITABLE_BLOCK_ARGUMENT.at(argument.span, message, only_in=SHADER)
