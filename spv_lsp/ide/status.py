"""Describe the target at a position, for an editor's status bar."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.checks.analysis import Analysis
from spv_lsp.checks.target_problems import declaration
from spv_lsp.ide.requirements import holder_at
from spv_lsp.targets.needs import spell
from spv_lsp.targets.target import Target, requires_of, target_of
from spv_lsp.text.source import Position, Range


class Status(NamedTuple):
    label: str
    detail: str
    range: Range | None  # None for a target from the settings


def status_at(analysis: Analysis, position: Position) -> Status | None:
    """Of the target, or where there is none, of the module's `requires`."""
    holder = holder_at(analysis, position)
    limit = target_of(holder, analysis.default_target) or requires_of(holder)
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


def _origin(limit: Target, where: Range | None) -> str:
    if where is None:
        return f"The preset {limit.preset}, from the settings" if limit.preset else "The target from the settings"
    what = "No target; the module's 'requires'" if limit.is_requires else "The target"
    return f"{what} at line {where.start.line + 1}"
