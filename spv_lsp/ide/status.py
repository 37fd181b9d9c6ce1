"""Describe the target at a position, for an editor's status bar."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.checks.queries.shortfalls import declaration
from spv_lsp.devices.device import Device
from spv_lsp.ir.nodes import Statement
from spv_lsp.reports.devices import device_reports, module_around, reported_modules
from spv_lsp.reports.minimal_triple import target_scope_at
from spv_lsp.targets.requirement import spell
from spv_lsp.targets.target import Target, requires_of, target_of
from spv_lsp.text.source import Position, Range


class Status(NamedTuple):
    label: str
    detail: str
    range: Range | None  # None for a target from the settings


def status_at(analysis: Analysis, position: Position) -> Status | None:
    """Of the target, or where there is none, of the module's `requires`."""
    target_scope = _only_module_below(analysis, position) or target_scope_at(analysis, position)
    target = target_of(target_scope, analysis.default_target) or requires_of(target_scope)
    if target is None:
        return None
    where = next((writer.range(span) for writer, span, _ in declaration(target) if writer), None)
    version = f"SPIR-V {spell(target.version)}" if target.version else "SPIR-V"
    kind = next((name for name in ("Shader", "Kernel") if name in target.listed.implied), None)
    api = target.api
    lines = [
        f"{_origin(target, where)}: {version}{f' for {api}' if api else ''}",
        f"Capabilities: {', '.join(target.listed.capabilities) or 'none'}",
        f"Extensions: {', '.join(target.listed.extensions) or 'none'}",
    ]
    return Status(target.preset or " ".join(filter(None, [version, api or kind])), "\n".join(lines), where)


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


def _origin(target: Target, where: Range | None) -> str:
    if where is None:
        if target.device:
            return f"The device {target.device}, from #iree_gpu.target"
        return f"The preset {target.preset}, from the settings" if target.preset else "The target from the settings"
    what = "No target; the module's 'requires'" if target.is_requires else "The target"
    return f"{what} at line {where.start.line + 1}"


def describe_device(device: Device) -> str:
    """For a picker: "Vulkan 1.1, SPIR-V 1.3"."""
    spirv = f"SPIR-V {spell(device.spirv_version)}" if device.spirv_version else "no SPIR-V"
    return f"{device.api} {spell(device.api_version)}, {spirv}"


def runs_on_at(analysis: Analysis, position: Position) -> str | None:
    """As in "runs on 3 of 5 devices", for the module at a position, or for the only one."""
    modules = reported_modules(analysis)
    module = modules[0] if len(modules) == 1 else module_around(target_scope_at(analysis, position))
    return device_reports(analysis, module)[module].summary if module and module in modules else None
