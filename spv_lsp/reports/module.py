"""The report on a module, as JSON and as text: its minimal triple, what the host must enable, and its devices."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from spv_lsp.analysis import Analysis
from spv_lsp.ir.nodes import Statement
from spv_lsp.reports.devices import device_reports, report_as_json, table_lines
from spv_lsp.reports.host import host_requirements_of
from spv_lsp.reports.minimal_triple import Cause, modules_of, requirements_of
from spv_lsp.requirements.host import HostRequirements
from spv_lsp.targets.requirement import spell
from spv_lsp.text.spelling import counted

Json = dict[str, Any]

_HOST_VERBS = {"extension": "enable the extension", "feature": "enable the feature", "property": "check for"}


def as_json(analysis: Analysis, only: Statement | None = None) -> Json:
    """Of all modules, or only of one. Lines and columns start at 1.

    A gpu.module has no triple until it is converted, so it is listed apart, and only for its devices.
    """
    reports = device_reports(analysis, only)
    modules = [one for one in modules_of(analysis) if only in (None, one)]
    gpu_modules = [one for one in reports if one.parsed.key == "gpu.module"]

    def described(module: Statement, own: Json) -> Json:
        symbol = module.parsed.symbol
        devices = report_as_json(reports[module]) if module in reports else {"runs_on": None, "devices": []}
        return {"name": symbol.name if symbol else None, "line": module.line + 1, **own, **devices}

    return {
        "modules": [described(module, _of_triple(analysis, module)) for module in modules],
        "gpu_modules": [described(module, {}) for module in gpu_modules],
    }


def _of_triple(analysis: Analysis, module: Statement) -> Json:
    found = requirements_of(analysis, module)
    triple, host = found.triple, host_requirements_of(analysis, found)

    def cause(one: Cause) -> Json:
        line, column = (one.position.line + 1, one.position.column + 1) if one.position else (None, None)
        return {"subject": one.subject, "line": line, "column": column}

    return {
        "triple": str(triple),
        "version": spell(triple.version),
        "capabilities": list(triple.capabilities),
        "extensions": list(triple.extensions),
        "complete": found.is_complete,
        "items": [
            {"kind": item.kind, "name": item.name, "causes": list(map(cause, item.causes)), "more": item.more}
            for item in found.items()
        ],
        "host": _of_host(host) if host else None,
    }


def _of_host(host: HostRequirements) -> Json:
    return {
        "api": host.api,
        "version": spell(host.version) if host.version else None,
        "items": [{"kind": item.kind, "name": item.name, "causes": list(item.causes)} for item in host.items],
    }


def as_lines(module: Json, path: str) -> Iterator[str]:
    """The report on one module of `as_json`. Names in it are the user's, and can hold any character."""
    kind = "module" if "triple" in module else "gpu.module"
    title = f"{path}:{module['line']}: {kind}" + (f" @{module['name']}" if module["name"] else "")
    yield f"{title} requires {module['triple']}" if "triple" in module else title
    if "triple" in module:
        yield from _triple_lines(module)
    if module.get("host"):
        yield from _host_lines(module["host"])
    if module["devices"]:
        yield from table_lines(module)


def _triple_lines(module: Json) -> Iterator[str]:
    if not module["complete"]:
        yield "  (and perhaps more: an error hides what some ops need)"
    for item in module["items"]:
        yield f"  {item['kind']} {item['name']}"
        for subject in dict.fromkeys(cause["subject"] for cause in item["causes"]):
            places = [str(cause["line"]) for cause in item["causes"] if cause["subject"] == subject and cause["line"]]
            where = f"line{'s' * (len(places) > 1)} {', '.join(places)}: " if places else ""
            yield f"    {where}{subject}"
        if item["more"]:
            yield f"    and {counted(item['more'], 'more use')}"


def _host_lines(host: Json) -> Iterator[str]:
    api = f"{host['api']} {host['version']} or newer" if host["version"] else host["api"]
    yield f"  the host needs {api}" + (", and must" if host["items"] else ", with nothing enabled")
    for item in host["items"]:
        if item["kind"] == "unavailable":
            yield f"    do without {item['name']}, which {host['api']} does not allow"
        else:
            verb = "check for" if host["api"] == "OpenCL" else _HOST_VERBS[item["kind"]]  # OpenCL enables nothing
            yield f"    {verb} {item['name']} ({', '.join(item['causes'])})"
