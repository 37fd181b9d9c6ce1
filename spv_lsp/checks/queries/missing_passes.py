"""Say which passes an op lacks, and where they belong."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS
from spv_lsp.lowering.route import Route
from spv_lsp.pipeline.model import Pass
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import listing, shortened

if TYPE_CHECKING:
    from spv_lsp.lowering.missing_passes import Gap


@dataclass(eq=False, slots=True, kw_only=True)
class PassProblem(Problem):
    """A problem that further passes mend. `spv-lsp pipeline` puts those of all such problems together."""

    passes: tuple[Pass, ...]


def needing(
    passes: Sequence[Pass],
    span: Span | None,
    message: str,
    route: Route,
    *,
    is_certain: bool = True,
    duplicate_key: Hashable | None = None,
) -> PassProblem:
    """An error if the pipeline is known to fail. Without `passes`, no pass of mlir-opt helps."""
    severity = Severity.ERROR if route.pipeline and is_certain else Severity.INFORMATION
    code = NEEDS_EARLIER_PASS
    return PassProblem(
        code.name, message, span, severity, spec=code.spec[0], duplicate_key=duplicate_key, passes=tuple(passes)
    )


def describe_gap(op: str, gap: Gap, route: Route) -> str:
    if dead_end := gap.dead_end:
        reason = dead_end.refusal.message(dead_end.name) if dead_end.refusal else _has_no_pass(dead_end.name, route)
        return f"{dead_end.left_by.flag} makes {dead_end.name} of {op}, and {reason}" if dead_end.left_by else reason
    leftover = gap.leftover
    if rewriter := leftover.left_by:
        verb = "makes" if leftover.is_certain else "may make"
        # No pass can be put between two of a runner's, so the first of the two has to be repeated.
        passes = (rewriter, *gap.passes) if rewriter.part_of else gap.passes
        fact = f"{rewriter.flag} {verb} {leftover.name} of {op}, which no later pass converts"
        return f"{fact}; {how_to_add(passes, route)}"
    if leftover.refusal:
        return leftover.refusal.message(op, how_to_add(gap.passes, route))
    subject = "no pass of the pipeline converts" if route.pipeline else "--convert-gpu-to-spirv does not convert"
    return f"{subject} {op}; {how_to_add(gap.passes, route)}"


def how_to_add(passes: Sequence[Pass], route: Route) -> str:
    flags = listing([added.flag for added in passes], "and then")
    if not route.conversion or not route.pipeline:
        return f"run {flags} on the gpu.module first" if route.conversion else f"run {flags} first"
    advice = f"run {flags} on the gpu.module, before --{route.conversion.part_of or route.conversion.name}"
    written = next((other for other in route.pipeline.passes if other.name == passes[0].name), None)
    if written is None or written.part_of or written in route.before:
        return advice
    if written.anchors and written.anchors[0] != "gpu.module":
        return f"{advice} (it now runs only on {shortened(written.anchors[0])})"
    return f"{advice} (it now runs too {'late' if written in route.after else 'early'})"


def _has_no_pass(op: str, route: Route) -> str:
    if op.startswith("scf."):
        cause = f"--convert-gpu-to-spirv of MLIR {route.release} does not convert {op}"
        return f"{cause}, and refuses the casts that --convert-scf-to-spirv leaves; use MLIR 18 or newer"
    return f"MLIR {route.release} has no pass that converts {op} to SPIR-V"
