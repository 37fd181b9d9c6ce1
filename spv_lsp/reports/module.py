"""The report on a module, as JSON and as text: its minimal triple, what the host must enable, and its devices."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from spv_lsp.analysis import Analysis
from spv_lsp.checks.queries.entry_interface import entries_in
from spv_lsp.ir.nodes import Statement
from spv_lsp.reports.bindings import entry_as_json, entry_lines
from spv_lsp.reports.devices import device_reports, report_as_json, table_lines
from spv_lsp.reports.host import host_requirements_of
from spv_lsp.reports.minimal_triple import Cause, gpu_modules_of, modules_of, requirements_of
from spv_lsp.requirements.host import HostRequirements
from spv_lsp.targets.requirement import spell
from spv_lsp.text.spelling import counted

Json = dict[str, Any]

_HOST_VERBS = {"extension": "enable the extension", "feature": "enable the feature", "property": "check for"}
_CAUSES_SHOWN = 2


def as_json(analysis: Analysis, only: Statement | None = None) -> Json:
    """Of all modules, or only of one. Lines and columns start at 1. A gpu.module is described as it will be lowered."""
    reports = device_reports(analysis, only)

    def described(module: Statement) -> Json:
        symbol = module.parsed.symbol
        devices = report_as_json(reports[module]) if module in reports else {"runs_on": None, "devices": []}
        return {
            "name": symbol.name if symbol else None,
            "line": module.line + 1,
            **_of_code(analysis, module),
            **devices,
        }

    return {
        "modules": [described(module) for module in modules_of(analysis) if only in (None, module)],
        "gpu_modules": [described(module) for module in gpu_modules_of(analysis) if only in (None, module)],
    }


def _of_code(analysis: Analysis, module: Statement) -> Json:
    minimal = requirements_of(analysis, module)
    with analysis.checker.asking() as context:
        entries = entries_in(module, context)
        triple, host = minimal.triple, host_requirements_of(minimal, entries, context)
        entry_points = [entry_as_json(entry, context) for entry in entries]

    def cause(one: Cause) -> Json:
        line, column = (one.position.line + 1, one.position.column + 1) if one.position else (None, None)
        return {"subject": one.subject, "line": line, "column": column}

    return {
        "kind": "spirv.module" if module.parsed.is_spirv else "gpu.module",
        "triple": str(triple),
        "version": spell(triple.version),
        "capabilities": list(triple.capabilities),
        "extensions": list(triple.extensions),
        "complete": minimal.is_complete,
        "incomplete_because": minimal.gap,
        "items": [
            {"kind": item.kind, "name": item.name, "causes": list(map(cause, item.causes)), "more": item.more}
            for item in minimal.items()
        ],
        "host": _of_host(host) if host else None,
        "entry_points": entry_points,
    }


def _of_host(host: HostRequirements) -> Json:
    return {
        "api": host.api,
        "triple": str(host.triple),
        "version": spell(host.version) if host.version else None,
        "items": [{"kind": item.kind, "name": item.name, "causes": list(item.causes)} for item in host.items],
    }


def as_lines(module: Json, path: str) -> Iterator[str]:
    """The report on one module of `as_json`. Names in it are the user's, and can hold any character."""
    kind = module["kind"].removeprefix("spirv.")
    title = f"{path}:{module['line']}: {kind}" + (f" @{module['name']}" if module["name"] else "")
    yield f"{title} requires {module['triple']}"
    yield from _triple_lines(module)
    if module["host"]:
        yield from _host_lines(module["host"], module["triple"])
    for entry in module["entry_points"]:
        yield from entry_lines(entry)
    if module["devices"]:
        yield from table_lines(module)


def _triple_lines(module: Json) -> Iterator[str]:
    if not module["complete"]:
        yield f"  (and perhaps more: {module['incomplete_because']})"
    for item in module["items"]:
        yield f"  {item['kind']} {item['name']}"
        for subject in dict.fromkeys(cause["subject"] for cause in item["causes"]):
            places = [str(cause["line"]) for cause in item["causes"] if cause["subject"] == subject and cause["line"]]
            where = f"line{'s' * (len(places) > 1)} {', '.join(places)}: " if places else ""
            yield f"    {where}{subject}"
        if item["more"]:
            yield f"    and {counted(item['more'], 'more use')}"


def _host_lines(host: Json, minimal_triple: str) -> Iterator[str]:
    if not _items_of(host["triple"]) <= _items_of(minimal_triple):
        yield f"  with its 'requires' as written, that is {host['triple']}"
    api = f"{host['api']} {host['version']} or newer" if host["version"] else host["api"]
    yield f"  the host needs {api}" + (", and must" if host["items"] else ", with nothing enabled")
    for item in host["items"]:
        if item["kind"] == "unavailable":
            yield f"    do without {item['name']}, which {host['api']} does not allow"
        else:
            verb = "check for" if host["api"] == "OpenCL" else _HOST_VERBS[item["kind"]]  # OpenCL enables nothing
            more = ["..."] * (len(item["causes"]) > _CAUSES_SHOWN)
            yield f"    {verb} {item['name']} ({'; '.join([*item['causes'][:_CAUSES_SHOWN], *more])})"


def _items_of(triple: str) -> set[str]:
    return set(re.findall(r"[\w.]+", triple))
