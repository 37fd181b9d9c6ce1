"""A pass that fails leaves half-converted code, which MLIR prints without verifying it.

Under a banner such as `IR Dump After ConvertGPUToSPIRV Failed`, only two things are worth telling: what the target
lacks, which may be why the pass failed, and text that cannot be read.
"""

from __future__ import annotations

import re

from spv_lsp.checks.api.problem import Finding, Problem
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.ir.nodes import Statement
from spv_lsp.syntax.logs import dump_of

_ALWAYS_TOLD = PASS_CODES | {
    "needs-earlier-pass",
    "limit-exceeded",
    "internal-error",
    "older-release",
    "newer-release",
    "ahead-of-releases",
}
_has_placeholder = re.compile(
    r"<<[A-Z ]++>>"
).search  # what the printer writes for `<<UNKNOWN SSA VALUE>>` and the like


def without_failed_dumps(findings: list[Finding]) -> list[Finding]:
    chunks = {statement.block.region.chunk for statement, _ in findings}
    failed = {chunk for chunk in chunks if (dump := dump_of(chunk.all_blocks[0].start.text)) and dump.failed}
    if not failed:
        return findings
    return [one for one in findings if one[0].block.region.chunk not in failed or _is_worth_telling(*one)]


def _is_worth_telling(statement: Statement, problem: Problem) -> bool:
    is_unreadable = problem.from_parser and problem.code.startswith(("syntax-", "unknown-"))
    return problem.code in _ALWAYS_TOLD or (is_unreadable and not _has_placeholder(statement.parsed.template))
