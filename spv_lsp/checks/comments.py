"""Comments that announce or silence a diagnostic."""

from __future__ import annotations

from spv_lsp.checks.problem import Problem
from spv_lsp.ir.nodes import Statement
from spv_lsp.text.source import Source


def honour_comments(findings: list[tuple[Statement, Problem]], source: Source) -> list[tuple[Statement, Problem]]:
    return findings
