"""A shader's control flow must be structured."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import context_rule
from spv_lsp.checks.queries.conditions import SHADER
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.text.diagnostic import Severity

UNSTRUCTURED_BRANCH = Code(
    "unstructured-branch",
    Severity.WARNING,
    """In a shader, each fork in the control flow must say where its paths meet again. MLIR writes that down for the
    branch that ends the first block of a `spirv.mlir.selection`. Any other conditional branch may only leave its
    selection or loop, or continue the loop. Kernels are exempt.""",
    spec=["SPIR-V#StructuredControlFlow"],
)

# How many of a region's last blocks a branch may go to without a construct of its own: the merge and continue blocks.
_EXITS = {"func": 0, "mlir.selection": 1, "mlir.loop": 2}
_FORKS = ("BranchConditional", "Switch")
_ADVICE = {
    "func": "is outside any selection or loop",
    "mlir.selection": "neither starts its selection nor leaves it",
    "mlir.loop": "neither leaves its loop nor continues it",
}


@context_rule(*_EXITS, emits=[UNSTRUCTURED_BRANCH], when=lambda op: op.is_spirv and op.regions, only_in=SHADER)
def unstructured_branch(op: Statement, context: Context) -> Iterator[Problem]:
    blocks = context.blocks(op.regions[0]) if op.regions else []
    strays = _stray_forks(op.parsed.key, blocks) if len(blocks) > 1 else []
    for branch in strays:
        where = "does not start a selection" if branch.parsed.key == "Switch" else _ADVICE[op.parsed.key]
        wrapper = f"{op.parsed.dialect.prefix}.mlir.selection"
        message = f"a shader's control flow must be structured, but this branch {where}; give it its own {wrapper}"
        yield UNSTRUCTURED_BRANCH.at(None, message, at=branch)


def _stray_forks(key: str, blocks: list[Block]) -> list[Statement]:
    inner = blocks[key == "mlir.selection" : len(blocks) - bool(_EXITS[key])]
    forks = [last for block in inner if (last := block.last) and last.parsed.key in _FORKS]
    exits = (
        {block.label.parsed.name for block in blocks[len(blocks) - _EXITS[key] :] if block.label} if forks else set()
    )
    suspects = [
        fork
        for fork in forks
        if fork.parsed.key == "Switch" or (len(targets := _targets(fork)) > 1 and exits.isdisjoint(targets))
    ]
    if not suspects:
        return []
    reached = dict.fromkeys(last for last in _reachable(blocks) if last.parsed.key in _FORKS)
    # Inside a construct, spirv-val also lets a conditional branch join the path of another one.
    arrivals = Counter(name for fork in reached for name in _targets(fork) if exits)
    return [
        fork
        for fork in suspects
        if fork in reached and (fork.parsed.key == "Switch" or all(arrivals[name] < 2 for name in _targets(fork)))
    ]


def _targets(branch: Statement) -> set[str]:
    return {successor.name for successor in branch.parsed.successors}


def _reachable(blocks: list[Block]) -> list[Statement]:
    """The last op of each block that the entry leads to. None at all if a branch has an error."""
    unvisited = {block.label.parsed.name: block for block in reversed(blocks) if block.label}
    labels = set(unvisited)
    if blocks[0].label:
        del unvisited[blocks[0].label.parsed.name]
    found, pending = [], [blocks[0]]
    while pending:
        block = pending.pop()
        last = block.last
        if last is None or not last.parsed.complete or not labels.issuperset(_targets(last)):
            return []
        found.append(last)
        pending += [unvisited.pop(target.name) for target in last.parsed.successors if target.name in unvisited]
    return found
