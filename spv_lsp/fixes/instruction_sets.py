"""Change the math ops that a target cannot have into those of its own side: spirv.CL.exp into spirv.GL.Exp."""

from __future__ import annotations

from collections.abc import Iterable

from spv_lsp.analysis import Analysis
from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.queries.shortfalls import Shortfall
from spv_lsp.ir.nodes import Statement
from spv_lsp.requirements.instruction_sets import counterpart_fixes
from spv_lsp.targets.target import target_scope_of
from spv_lsp.text.diagnostic import Fix


def _set_and_scope(op: Statement) -> tuple[str, Statement | None] | None:
    is_math = op.parsed.spec and op.parsed.spec.extended and op.parsed.is_verifiable
    return (op.parsed.key.partition(".")[0], target_scope_of(op)) if is_math else None


def foreign_op_fixes(analysis: Analysis, shown: Iterable[Finding]) -> list[Fix]:
    """Only the first few uses of a missing capability have a diagnostic, so this looks for the others too."""
    foreign = {
        place: problem
        for op, problem in shown
        if isinstance(problem, Shortfall) and problem.crosses_sides and problem.span == op.parsed.span
        if (place := _set_and_scope(op))
    }
    ops = analysis.document.statements() if foreign else ()
    uses: list[Finding] = [(op, foreign[place]) for op in ops if (place := _set_and_scope(op)) in foreign]
    kept = (op for op, problem in analysis.unsilenced(uses) if isinstance(problem, Shortfall))
    return [fix for op in kept for fix in counterpart_fixes(op, analysis.source)]
