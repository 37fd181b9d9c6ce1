"""A shortcut for checking operands while statements are visited in the order of the text."""

from __future__ import annotations

from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.engine.values import use_problem
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.ir.values import find_value
from spv_lsp.model.types import Type


class VisibleValues:
    """The values that are known to be usable, with their types, at the point that the visit has reached in a block."""

    __slots__ = ("block", "outer", "outer_names", "own_names", "types")

    def __init__(self, block: Block, visited: dict[Block, VisibleValues]) -> None:
        region = block.region
        self.block = block
        self.types: dict[str, Type] = {}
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
        for use in op.parsed.uses:
            name, known = op.names[use.name_index], self
            while name not in known.types and name not in known.own_names and known.outer:
                known = known.outer
            if use.number or (known.types.get(name) is not use.type and not self._is_just_above(op, name, use.type)):
                problem = use_problem(op, use, find_value(self.block.region, name), context)
                if problem:
                    problems.setdefault(problem.code if problem.code == "type-mismatch" else name, problem)
                if problem or use.number:
                    continue
            self.types[name] = use.type
            if name in known.own_names:  # it dominates the op through which the visit left that block
                known.types[name] = use.type
        return list(problems.values())

    def _is_just_above(self, op: Statement, name: str, wanted: Type) -> bool:
        """Whether an earlier op of this block has that one result. After an edit, the visit may have skipped it."""
        source = self.own_names.get(name)
        if not name or type(source) is not Statement or source.block is not self.block or source.names[0] != name:
            return False
        is_earlier = source.slot < op.slot if source.page is op.page else source.page.index < op.page.index
        return is_earlier and source.parsed.plan is not None and source.parsed.plan.result is wanted
