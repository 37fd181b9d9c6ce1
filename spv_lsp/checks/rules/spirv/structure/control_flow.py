"""A shader's control flow must be structured, and a selection or a loop must start as SPIR-V says."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from spv_lsp.checks.api import (
    Block,
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Span,
    Statement,
    context_rule,
    name_of,
    op_rule,
    where,
)
from spv_lsp.checks.queries import FINISHED, SHADER
from spv_lsp.checks.queries.control_flow import (
    CONSTRUCTS,
    WRITTEN,
    ControlFlow,
    control_flow_of,
    first_construct,
    name_of_block,
)

UNSTRUCTURED_BRANCH = Code(
    "unstructured-branch",
    Severity.WARNING,
    """In a shader, each fork in the control flow must say where its paths meet again. MLIR writes that down for the
    branch that ends the first block of a `spirv.mlir.selection`. Any other conditional branch may only leave its
    selection or loop, or continue the loop. Only a loop's continue block may branch back, and nothing inside that block
    may leave the function. A case of a switch may fall through only to the case that is listed next. Kernels are
    exempt.""",
    spec=["SPIR-V#StructuredControlFlow"],
)
INVALID_BRANCH = Code(
    "invalid-branch",
    Severity.WARNING,
    """MLIR lets a selection or a loop start with any terminator. In SPIR-V, a selection's header ends in a conditional
    branch or a switch, and a loop's header in a branch. No two cases of a switch have one value, and from SPIR-V 1.6 on
    a conditional branch has two different targets. A loop is not both unrolled and not unrolled. These rules hold for
    kernels too.""",
    spec=["SPIR-V#OpSelectionMerge", "SPIR-V#OpLoopMerge", "SPIR-V#OpBranchConditional", "SPIR-V#OpSwitch"],
)

_ADVICE = {
    "func": "is outside any selection or loop",
    "mlir.selection": "neither starts its selection nor leaves it",
    "mlir.loop": "neither leaves its loop nor continues it",
}
_EXITS = ("Return", "ReturnValue", "Kill", "Unreachable", "EXT.EmitMeshTasks")
_LEAD = "a shader's control flow must be structured, but"
_FROM_1_6 = where(lambda op, context: (found := context.requires(op)) and (found.version or (0, 0)) >= (1, 6))


def _has_region(op: ParsedOp) -> bool:
    return op.is_spirv and op.regions > 0


@context_rule(
    "func", *CONSTRUCTS, emits=[UNSTRUCTURED_BRANCH], when=_has_region, only_in=SHADER & WRITTEN, by_outline=True
)
def unstructured_branch(op: Statement, context: Context) -> list[Problem]:
    flow = control_flow_of(op, context)
    if flow is None:
        return []
    # A circle nearly always has a fork in it, which is the same slip.
    return [*_stray_back_edges(op.parsed, flow)] or [*_stray_forks(op.parsed, flow)] or [*_stray_cases(flow)]


def _edge(flow: ControlFlow, block: Block, target: Block) -> Span:
    return flow.branches[block].parsed.successors[flow.successors[block].index(target)].span


def _stray_back_edges(op: ParsedOp, flow: ControlFlow) -> Iterator[Problem]:
    for block, target in dict.fromkeys(flow.back_edges):
        loop = name_of("mlir.loop", op)
        message = f"{_LEAD} this branch goes back to {name_of_block(target)}; give the loop its own {loop}"
        yield UNSTRUCTURED_BRANCH.at(_edge(flow, block, target), message, at=flow.branches[block])
    if last := flow.continue_block:
        for target in dict.fromkeys(flow.successors[last]):
            if target not in (flow.header, flow.merge_block) and target in flow.written:
                ways = f"{name_of_block(flow.header)} or leave the loop"
                message = f"a loop's continue block may only branch back to {ways}, not go to {name_of_block(target)}"
                yield UNSTRUCTURED_BRANCH.at(_edge(flow, last, target), message, at=flow.branches[last])


def _stray_forks(op: ParsedOp, flow: ControlFlow) -> Iterator[Problem]:
    """A conditional branch needs no selection if it goes to an exit, or joins a path that an earlier fork has begun."""
    known = {flow.merge_block, flow.continue_block}
    for block in [*reversed(flow.postorder), *filter(None, [flow.continue_block])]:
        branch, targets = flow.branches[block], set(flow.successors[block])
        is_switch, is_first = branch.parsed.key == "Switch", block is flow.header and op.key != "func"
        if not is_switch and branch.parsed.key != "BranchConditional":
            continue
        if is_switch:
            is_stray = not is_first  # as the end of a loop's header, it is an invalid branch
        else:
            is_stray = len(targets - known) > 1 and not (is_first and op.key == "mlir.selection")
        if is_stray:
            fault = "does not start a selection" if is_switch else _ADVICE[op.key]
            message = f"{_LEAD} this branch {fault}; give it its own {name_of('mlir.selection', op)}"
            yield UNSTRUCTURED_BRANCH.at(None, message, at=branch)
        if flow.merge_block:
            known |= targets


def _stray_cases(flow: ControlFlow) -> Iterator[Problem]:
    if flow.branches[flow.header].parsed.key != "Switch" or flow.continue_block:
        return
    case_of = {case: case for case in flow.successors[flow.header]}
    falls_to: dict[Block, Block] = {}
    falls_from: dict[Block, Block] = {}
    for block in reversed(flow.postorder[:-1]):
        case = case_of[block]
        for target in flow.successors[block]:
            other = case_of.setdefault(target, case)
            if target is flow.merge_block or other is case:
                continue
            own, name = name_of_block(case), name_of_block(target)
            if other is not target:
                fault = f"the cases {own} and {name_of_block(other)} meet in {name}, before the merge block"
            elif falls_to.setdefault(case, target) is not target:
                fault = f"the case {own} falls through to both {name_of_block(falls_to[case])} and {name}"
            elif falls_from.setdefault(target, case) is not case:
                fault = f"both {name_of_block(falls_from[target])} and {own} fall through to the case {name}"
            else:
                continue
            yield UNSTRUCTURED_BRANCH.at(_edge(flow, block, target), f"{_LEAD} {fault}", at=flow.branches[block])
            return
    yield from _misordered_case(flow, falls_to)


def _misordered_case(flow: ControlFlow, falls_to: dict[Block, Block]) -> Iterator[Problem]:
    """The default has no place in the list, so a case that falls into it stands before the case that follows that."""
    switch, (default, *cases) = flow.branches[flow.header], flow.successors[flow.header]
    is_listed = default in cases
    for index, (case, following) in enumerate(zip(cases, [*cases[1:], None], strict=False), 1):
        target = falls_to.get(case)
        if target is default and not is_listed:
            target = falls_to.get(default)
        if target and following not in (case, target):
            own, name = name_of_block(case), name_of_block(target)
            message = f"the case {own} falls through to {name}, so a shader must list it directly before {name}"
            yield UNSTRUCTURED_BRANCH.at(switch.parsed.successors[index].span, message, at=switch)
            return


@context_rule(*_EXITS, emits=[UNSTRUCTURED_BRANCH], only_in=SHADER & WRITTEN)
def unstructured_branch_from_continue_block(op: Statement, context: Context) -> Iterator[Problem]:
    constructs = list(takewhile(lambda one: one.parsed.key in CONSTRUCTS, context.ancestors(op)))
    for inner, loop in pairwise(constructs):
        flow = control_flow_of(loop, context) if loop.parsed.key == "mlir.loop" else None
        if flow and inner.block is flow.continue_block:
            if (own := control_flow_of(constructs[0], context)) and op.block in own.written:
                message = (
                    f"a shader cannot have {op.parsed.name} inside {name_of_block(inner.block)}, a loop's continue "
                    "block; put that block's last branch into a new block of its own, and branch to that"
                )
                related = (Related(inner.block.start, None, "the continue block starts here"),)
                yield UNSTRUCTURED_BRANCH.at(None, message, related=related)
            return


@context_rule(
    "func", *CONSTRUCTS, emits=[INVALID_BRANCH], when=_has_region, only_in=FINISHED & WRITTEN, by_outline=True
)
def invalid_branch(op: Statement, context: Context) -> Iterator[Problem]:
    flow = control_flow_of(op, context)
    if flow is None:
        return
    if op.parsed.key == "mlir.selection":
        yield from _selection_header(op.parsed, flow, context)
    elif op.parsed.key == "mlir.loop":
        yield from _loop_header(op.parsed, flow, context)
    for block in flow.written:
        branch, targets = flow.branches[block], flow.successors[block]
        if branch.parsed.key != "BranchConditional" or len(set(targets)) != 1:
            continue
        is_loop_exit = flow.continue_block and targets[0] is flow.merge_block
        if is_loop_exit or not targets[0].arguments():  # a phi forbids it in every version, and has its own rule
            message = f"from SPIR-V 1.6 on the two targets must differ; write {name_of('Branch', op.parsed)}"
            span, spec = branch.parsed.successors[-1].span, "SPIR-V#OpBranchConditional"
            yield INVALID_BRANCH.at(span, message, at=branch, only_in=_FROM_1_6, spec=spec)


def _selection_header(op: ParsedOp, flow: ControlFlow, context: Context) -> Iterator[Problem]:
    last = flow.branches[flow.header]
    if last.parsed.key not in ("BranchConditional", "Switch"):
        wanted = f"{name_of('BranchConditional', op)} or a switch"
        message = f"a selection's first block must end in {wanted}, not {last.parsed.name}"
        yield INVALID_BRANCH.at(None, message, at=last)
    elif inner := first_construct(flow.header, context):
        message = f"the serializer cannot write a {inner.parsed.name} in a selection's first block; move it above that"
        yield INVALID_BRANCH.at(None, message, at=inner, related=(Related(last, None, "the block ends here"),))


def _loop_header(op: ParsedOp, flow: ControlFlow, context: Context) -> Iterator[Problem]:
    """The serializer cuts a header that holds a selection or a loop in two. Its first half then ends in a branch."""
    last = flow.branches[flow.header]
    if last.parsed.key in ("Branch", "BranchConditional"):
        return
    message = f"a loop's header must end in {name_of('Branch', op)} or {name_of('BranchConditional', op)}"
    problem = INVALID_BRANCH.at(None, f"{message}, not {last.parsed.name}", at=last, spec="SPIR-V#OpLoopMerge")
    if not first_construct(flow.header, context):
        yield problem
    elif last.parsed.key == "Switch":
        yield replace(problem, only_in=SHADER)


@op_rule("Switch", emits=[INVALID_BRANCH], only_in=FINISHED)
def invalid_branch_of_switch(op: ParsedOp) -> Iterator[Problem]:
    seen = set()
    for value, case in zip(op.integers("literals") or (), op.successors[1:], strict=False):
        if value in seen:
            yield INVALID_BRANCH.at(case.span, f"this switch has a case for {value} already", spec="SPIR-V#OpSwitch")
        seen.add(value)


@op_rule("mlir.loop", emits=[INVALID_BRANCH], only_in=FINISHED)
def invalid_branch_of_loop(op: ParsedOp) -> Iterator[Problem]:
    if {"Unroll", "DontUnroll"}.issubset(op.keywords("loop_control")):
        message = "a loop cannot have both Unroll and DontUnroll"
        yield INVALID_BRANCH.at(op.span_of("loop_control"), message, spec="SPIR-V#OpLoopMerge")
