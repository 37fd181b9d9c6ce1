"""Describe the target at a position, for an editor's status bar."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.checks.queries.shortfalls import declaration
from spv_lsp.ide.requirements import target_scope_at
from spv_lsp.ir.nodes import Statement
from spv_lsp.targets.requirements import spell
from spv_lsp.targets.target import Target, requires_of, target_of
from spv_lsp.text.source import Position, Range


class Status(NamedTuple):
    label: str
    detail: str
    range: Range | None  # None for a target from the settings


def status_at(analysis: Analysis, position: Position) -> Status | None:
    """Of the target, or where there is none, of the module's `requires`."""
    target_scope = _only_module_below(analysis, position) or target_scope_at(analysis, position)
    limit = target_of(target_scope, analysis.default_target) or requires_of(target_scope)
    if limit is None:
        return None
    where = next((writer.range(span) for writer, span, _ in declaration(limit) if writer), None)
    version = f"SPIR-V {spell(limit.version)}" if limit.version else "SPIR-V"
    kind = next((name for name in ("Shader", "Kernel") if name in limit.listed.implied), None)
    api = limit.environment.api if limit.environment and limit.environment.api != "Unknown" else None
    lines = [
        f"{_origin(limit, where)}: {version}{f' for {api}' if api else ''}",
        f"Capabilities: {', '.join(limit.listed.capabilities) or 'none'}",
        f"Extensions: {', '.join(limit.listed.extensions) or 'none'}",
    ]
    return Status(limit.preset or " ".join(filter(None, [version, api or kind])), "\n".join(lines), where)


def _only_module_below(analysis: Analysis, position: Position) -> Statement | None:
    """Among aliases and comments, or in a plain wrapper, the one module there is stands for the file."""
    found = analysis.document.locate(position)
    op = found[0] if found and found[0].is_op else None
    regions = op.regions if op else [analysis.document.block_at(position).region]
    if len(regions) != 1 or not regions[0].has_symbols or _declares(regions[0].target_scope):
        return None
    region = regions[0]
    while len(modules := [child for child in region.children if child.has_symbols]) == 1:
        region = modules[0]
        if _declares(region.target_scope):
            return region.target_scope
    return None


def _declares(target_scope: Statement | None) -> bool:
    return bool(target_of(target_scope, None) or requires_of(target_scope))


def _origin(limit: Target, where: Range | None) -> str:
    if where is None:
        return f"The preset {limit.preset}, from the settings" if limit.preset else "The target from the settings"
    what = "No target; the module's 'requires'" if limit.is_requires else "The target"
    return f"{what} at line {where.start.line + 1}"
