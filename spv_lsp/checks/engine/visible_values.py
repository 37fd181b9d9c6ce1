"""A shortcut for checking operands while statements are visited in the order of the text."""

from __future__ import annotations

from collections.abc import Hashable

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.engine.values import use_problem
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.ir.values import find_value
from spv_lsp.model.parsed_op import Use
from spv_lsp.model.types import Type
from spv_lsp.semantics.context import Context


class VisibleValues:
    """The values that are known to be usable, with their types, at the point that the visit has reached in a block."""

    __slots__ = ("_undefined", "block", "outer", "outer_names", "own_names", "types")

    def __init__(self, block: Block, visited: dict[Block, VisibleValues]) -> None:
        region = block.region
        self.block = block
        self.types: dict[str, Type] = {}
        self._undefined: dict[tuple[Use, str], tuple[Problem, list[Hashable]]] = {}  # with what was read to find it
        self.own_names = region.values.first
        self.outer_names = []  # a name may not be defined again even in a region that cannot use it
        around = region
        while around.parent and not around.opaque:
            around = around.parent
            if around.values.first:
                self.outer_names.append(around.values.first)
        sees_out = region.owner and not region.isolated and not region.opaque
        self.outer = visited.get(region.owner.block) if region.owner and sees_out else None
        visited[block] = self

    def resolve(self, op: Statement, context: Context) -> list[Problem]:
        """Check an op's operands. One of the wrong type says enough: the type that the op states is the likely slip."""
        problems: dict[str, Problem] = {}
        names, types = op.names, self.types
        for use in op.parsed.uses:
            name, known = names[use.name_index], self
            if not use.number and types.get(name) is use.type:
                continue
            if self._undefined and (shared := self._undefined.get((use, name))):
                problem, reads = shared
                context.reads += reads
                problems.setdefault(name, problem)
                continue
            while name not in known.types and name not in known.own_names and known.outer:
                known = known.outer
            if use.number or (known.types.get(name) is not use.type and not _plainly_reaches(op, name, use.type)):
                if found := self._search(op, use, name, context):
                    problems.setdefault(found.code if found.code == "type-mismatch" else name, found)
                if found or use.number:
                    continue
            types[name] = use.type
            if name in known.own_names:  # it dominates the op through which the visit left that block
                known.types[name] = use.type
        return list(problems.values())

    def _search(self, op: Statement, use: Use, name: str, context: Context) -> Problem | None:
        """The long way. Thousands of ops can lose their value at once, so those of one template share the problem."""
        start, value = len(context.reads), find_value(self.block.region, name)
        problem = use_problem(op, use, value, context)
        if problem and value is None:
            self._undefined[use, name] = problem, context.reads[start:]
        return problem


def _plainly_reaches(op: Statement, name: str, wanted: Type) -> bool:
    """Whether an op in an entry block, or earlier in the same block, has that one result. The visit may skip it."""
    region = op.block.region
    while (source := region.values.first.get(name)) is None:
        if region.isolated or region.opaque or region.owner is None:
            return False
        op = region.owner
        region = op.block.region
    if not name or type(source) is not Statement or source.names[0] != name:
        return False
    if source.parsed.plan is None or source.parsed.plan.result is not wanted:
        return False
    if source.block is not op.block:
        return source.block is region.all_blocks[0]
    return source.slot < op.slot if source.page is op.page else source.page.index < op.page.index
