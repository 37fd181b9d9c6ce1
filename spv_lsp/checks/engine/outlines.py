"""Check the blocks of a selection or a loop once for all that are laid out alike.

An *outline* is the templates of such a construct, of its labels and of its terminators, and which of those stand alone
in their blocks. A dump has thousands of `if`s with one outline. If the rules that are marked `by_outline` found nothing
in the first, the others are spared them.

Only a small construct in a function has an outline, and only if no block takes arguments, and none up to its
header holds a region.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from spv_lsp.checks.engine.plan import plan_of
from spv_lsp.ir.nodes import Block, Boundary, Region, Statement
from spv_lsp.semantics.context import Context

_MOST_BLOCKS = 16  # any edit in the construct checks all its members again
_MOST_OUTLINES = 2000


class Outlines:
    def __init__(self, context: Context) -> None:
        self.spared: set[Statement] = set()
        self._context = context
        self._members: dict[Statement | None, list[Statement]] = {}  # of each construct that is spared
        self._is_right: dict[tuple[object, ...], bool] = {}

    def release(self, touched: Iterable[Hashable]) -> list[Statement]:
        """Stop sparing the constructs that an update has touched, and return their members."""
        released: list[Statement] = []
        for key in touched if self._members else ():
            region = key.region if type(key) is Block else key
            owner = region.owner if type(region) is Region else key
            if type(owner) is Boundary:
                released += self._members.pop(owner, ())
        self.spared.difference_update(released)
        return released

    def consider(self, construct: Statement) -> None:
        """For an op with regions, before it is checked."""
        region, *others = construct.regions
        blocks = region.all_blocks
        if others or region.isolated or "function" not in region.scope.traits or len(blocks) > _MOST_BLOCKS:
            return
        to_header = blocks[: 2 if construct.parsed.key == "mlir.loop" else 1]
        if construct in self.spared or any(one.owner and one.owner.block in to_header for one in region.children[:1]):
            return
        members: list[Statement] = []
        outline: list[object] = []
        for block in blocks:
            if (last := block.last) is None:
                return
            members += block.start, last
            outline += block.start.parsed, last.parsed, last is block.first
        if (is_right := self._is_right.get(key := tuple(outline))) is None:
            if len(self._is_right) > _MOST_OUTLINES:
                self._is_right.clear()
            is_right = self._is_right[key] = _is_plain(members) and self._passes(members)
        if is_right:
            self._members[construct] = members
            self.spared.update(members)

    def _passes(self, members: list[Statement]) -> bool:
        context = self._context
        try:
            for member in members:
                context.subject, plan = member, plan_of(member.parsed)
                if any(list(check(member, context)) for _, check in set(plan.rules) - set(plan.rules_if_spared)):
                    return False
        except Exception:  # the rule will crash again when it runs for the statement, and is reported then
            return False
        finally:
            context.dependencies.discard_reads()
        return True


def _is_plain(members: list[Statement]) -> bool:
    construct, labels, lasts = members[0].parsed, members[2::2], members[1::2]
    return (
        construct.is_spirv
        and construct.is_verifiable
        and not any(label.parsed.bindings for label in labels)
        and all(last.parsed.has("terminator") and not last.parsed.regions for last in lasts)
    )
