"""Which of the configured devices run a module, and what each of the others lacks."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.checks.api.problem import text_order
from spv_lsp.devices.device import Device
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.requirements.devices import devices_under, is_bound_for_devices
from spv_lsp.targets.target import target_scope_of, targets_of
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.source import Position
from spv_lsp.text.spelling import counted

Json = dict[str, Any]
Verdict = Literal["yes", "no", "unknown"]

_WIDTH = 100
_INDENT = " " * len("    unknown  ")


class Lack(NamedTuple):
    what: str  # "Float64 (shaderFloat64)"; or of an unknown, what the file does not tell
    limit: int | None  # what the device has instead
    code: str  # of the diagnostic that says so, or would
    position: Position  # of the first use


_Lacks = dict[Device, dict[str, Lack]]  # for each device of the module's client API, by `what`


@dataclass
class DeviceReport:
    module: Statement
    lacks: _Lacks
    unknowns: _Lacks
    others: list[Device]  # those of the other client API
    problems: int = 0  # the module's errors and warnings that have nothing to do with a device

    def verdict(self, device: Device) -> Verdict | None:
        """None for a device of the other client API."""
        if device not in self.lacks:
            return None
        return "no" if self.lacks[device] else "unknown" if self.unknowns[device] else "yes"

    @property
    def summary(self) -> str:
        if not self.lacks:
            return "is for another client API than the devices"
        verdicts = Counter(map(self.verdict, self.lacks))
        parts = [f"runs on {verdicts['yes']} of {counted(len(self.lacks), 'device')}"]
        parts += [f"but for {counted(self.problems, 'other problem')}"] if verdicts["yes"] and self.problems else []
        parts += [f"unknown on {verdicts['unknown']}"] if verdicts["unknown"] else []
        return ", ".join(parts)


def module_around(target_scope: Statement | None) -> Statement | None:
    """The nearest spirv.module, or gpu.module that will become one."""
    while target_scope and not is_bound_for_devices(target_scope):
        target_scope = target_scope.region.target_scope
    return target_scope


def reported_modules(analysis: Analysis) -> list[Statement]:
    """Each spirv.module, and each gpu.module that will become one, in the order of the text. None without devices."""
    scopes = analysis.checker.usage.groups if analysis.devices else ()
    return sorted((scope for scope in scopes if scope and is_bound_for_devices(scope)), key=order)


def device_reports(analysis: Analysis, only: Statement | None = None) -> dict[Statement, DeviceReport]:
    """For all of `reported_modules`, or only for one."""
    devices, checker, default = analysis.devices, analysis.checker, analysis.default_target
    if not devices:
        return {}
    reports = {}
    for scope in (module for module in reported_modules(analysis) if only in (None, module)):
        held = devices_under(scope, targets_of(scope, default), devices).devices
        others = [device for device in devices.devices if device not in held]
        reports[scope] = DeviceReport(scope, {device: {} for device in held}, {device: {} for device in held}, others)
    for op, problem in sorted(checker.problems(), key=text_order):
        module = module_around(target_scope_of(op))
        if module is None or module not in reports:
            continue
        if problem.stops:
            lacks = reports[module].unknowns if problem.is_unknown else reports[module].lacks
            position = op.range(problem.span).start
            for device, what, limit in problem.stops:
                lacks.get(device, {}).setdefault(what, Lack(what, limit, problem.code, position))
        else:
            severity = analysis.options.severities.get(problem.code, problem.severity)
            reports[module].problems += severity in (Severity.ERROR, Severity.WARNING)
    return reports


def report_as_json(report: DeviceReport) -> Json:
    """Lines and columns start at 1."""

    def entry(lack: Lack) -> Json:
        return {
            "what": lack.what if lack.limit is None else f"{lack.what} (it has {lack.limit})",
            "requirement": lack.what,
            "limit": lack.limit,
            "code": lack.code,
            "line": lack.position.line + 1,
            "column": lack.position.column + 1,
        }

    def row(device: Device) -> Json:
        verdict = report.verdict(device)
        return {
            "name": device.name,
            "source": device.source,
            "api": device.api,
            "verdict": verdict,
            "runs": verdict and verdict == "yes",
            "lacks": [entry(lack) for lack in report.lacks.get(device, {}).values()],
            "unknown": [entry(lack) for lack in report.unknowns.get(device, {}).values()],
        }

    return {"runs_on": report.summary, "devices": [row(device) for device in (*report.lacks, *report.others)]}


def table_lines(module: Json) -> Iterator[str]:
    """The table of `report_as_json`: each lack with the devices that have it, then each unknown, then the rest."""
    yield f"  {module['runs_on']}"
    for verdict, key in (("no", "lacks"), ("unknown", "unknown")):
        groups: dict[tuple[int, str], list[str]] = {}
        for row in (row for row in module["devices"] if row["verdict"] == verdict):
            for lack in row[key]:
                name = row["name"] if lack["limit"] is None else f"{row['name']} (has {lack['limit']})"
                groups.setdefault((lack["line"], lack["requirement"]), []).append(name)
        for (line, requirement), names in sorted(groups.items()):
            yield from _wrapped(verdict, f"line {line}: {requirement}")
            yield from _listed("", names, indent=2)
    yield from _listed("yes", [row["name"] for row in module["devices"] if row["verdict"] == "yes"])
    for api in ("Vulkan", "OpenCL"):
        names = [row["name"] for row in module["devices"] if row["api"] == api and not row["verdict"]]
        yield from _listed("-", [f"for {api}: {names[0]}", *names[1:]]) if names else ()


def _listed(heading: str, names: list[str], indent: int = 0) -> Iterator[str]:
    """A line breaks between two names, and inside one only if it fills the line."""
    unbroken = ", ".join(name.replace(" ", "\0") for name in names)
    return (line.replace("\0", " ") for line in _wrapped(heading, unbroken, indent))


def _wrapped(heading: str, text: str, indent: int = 0) -> list[str]:
    first, later = f"    {heading}".ljust(len(_INDENT) + indent), _INDENT + " " * indent
    return textwrap.wrap(text, _WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)
