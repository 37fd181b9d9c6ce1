"""Follow an op through the passes of its route, and find those that it still lacks.

`memref.subview` has no conversion. --fold-memref-alias-ops takes it and may leave an `affine.apply`, which has none
either, and which --lower-affine takes. A route with neither pass lacks both, and one with only the first lacks the
second.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spv_lsp.lowering.conversion import refusal_of_leftover
from spv_lsp.lowering.refused_types import Refusal
from spv_lsp.lowering.route import Route, left_by
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.pipeline.model import Pass
from spv_lsp.pipeline.passes import CONVERTED_DIALECTS, dialects_converted_by, in_working_order
from spv_lsp.targets.target import Target

# What a linalg op computes, in its name (`linalg.exp`), in an attribute (`#linalg.unary_fn<exp>`), or as the short form
# of its body (`{ math.exp }`).
_math_of_linalg = re.compile(
    r"(?:linalg\.|_(?:fn|kind)<)(exp|log|abs|ceil|floor|round|sqrt|rsqrt|tanh|erf|powf)\b|\{\s*math\.(\w+)"
).search


class Leftover(NamedTuple):
    """The op itself, or one that a pass makes of it."""

    name: str
    refusal: Refusal | None  # None if its own dialect's conversion takes it
    is_certain: bool = True  # False if only some uses of the op leave it
    left_by: Pass | None = None


class Gap(NamedTuple):
    leftover: Leftover  # the first that no pass of the route takes
    passes: tuple[Pass, ...]  # that close the gap, in order
    dead_end: Leftover | None  # one that no pass at all takes. There are then no passes.


def gap_of(
    op: ParsedOp,
    refusal: Refusal | None,
    route: Route,
    target: Target,
    has_plain_indices: bool,
    asks_sizes: bool = False,
) -> Gap | None:
    """None if the route takes the op all the way. With plain indices, no pass has to compute an index for it.

    One that `asks_sizes` becomes loops whose bounds only `memref.dim` can give.
    """
    follower = _Follower(op, route, target, has_plain_indices, asks_sizes)
    stuck = sorted(follower.stuck(Leftover(op.key, refusal), route.passes), key=lambda left: not left.is_certain)
    if not stuck:
        return None
    steps = [step for leftover in stuck for step in follower.way_on(leftover)]
    if dead_end := next((step for step in steps if isinstance(step, Leftover)), None):
        return Gap(stuck[0], (), dead_end)
    return Gap(stuck[0], in_working_order(step for step in steps if isinstance(step, Pass)), None)


class _Follower(NamedTuple):
    op: ParsedOp
    route: Route
    target: Target
    has_plain_indices: bool
    asks_sizes: bool

    def stuck(self, leftover: Leftover, passes: Sequence[Pass]) -> Iterator[Leftover]:
        """What is still unconverted after some passes."""
        dialect = leftover.name.partition(".")[0]
        for index, current in enumerate(passes):
            if (successors := self._after(current, leftover)) is not None:
                for successor in successors:
                    yield from self.stuck(successor, passes[index + 1 :])
                return
            if not leftover.refusal and dialect in dialects_converted_by(current, self.route.release):
                return
        yield leftover

    def way_on(self, leftover: Leftover) -> Iterator[Pass | Leftover]:
        """The passes to add before the conversion, and what is left that none takes."""
        dialect = leftover.name.partition(".")[0]
        if not leftover.refusal:
            exists = dialect in CONVERTED_DIALECTS and CONVERTED_DIALECTS[dialect].includes(self.route.release)
            # The pass of scf converts the accesses to the kernel's buffers too, and leaves a cast of each buffer.
            yield Pass(f"convert-{dialect}-to-spirv") if exists and dialect != "scf" else leftover
        elif remedy := leftover.refusal.earlier_pass:
            yield remedy
            for successor in self._after(remedy, leftover) or ():
                for remaining in self.stuck(successor, self.route.passes[-1:]):
                    yield from self.way_on(remaining)
        else:
            yield leftover

    def _after(self, rewriter: Pass, leftover: Leftover) -> Iterable[Leftover] | None:
        """None if the pass leaves it as it is."""
        remedy = leftover.refusal.earlier_pass if leftover.refusal else None
        if leftover.refusal and not remedy:
            return None
        names = left_by(rewriter, leftover.name)
        if names is None:
            has_new_types = remedy is not None and remedy.name == rewriter.name
            return [Leftover(leftover.name, None, leftover.is_certain, rewriter)] if has_new_types else None
        if leftover.name.startswith("linalg.") and (math := _math_of_linalg(self.op.template)):
            names = (*names, "math.absf" if math[1] == "abs" else f"math.{math[1] or math[2]}")
        if leftover.name.startswith("linalg.") and self.asks_sizes:
            names = (*names, "memref.dim")
        return [
            Leftover(
                name.lstrip("?"),
                refusal_of_leftover(name.lstrip("?"), self.op, self.target),
                leftover.is_certain and not name.startswith("?"),
                rewriter,
            )
            for name in names
            if not (self.has_plain_indices and name == "?affine.apply")
        ]
