"""Which of the configured devices run a module, and what each of the others lacks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.devices.device import Device
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.requirements.devices import devices_under, is_bound_for_devices
from spv_lsp.targets.target import target_scope_of, targets_of
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.source import Position
from spv_lsp.text.spelling import counted

Json = dict[str, Any]


class Lack(NamedTuple):
    what: str  # "Float64 (shaderFloat64)"
    code: str  # of the diagnostic that says so
    position: Position  # of the first use


class DeviceReport(NamedTuple):
    module: Statement
    lacks: dict[Device, dict[str, Lack]]  # for each device of the module's client API, by `what`
    others: list[Device]  # those of the other client API
    problems: int  # the module's errors and warnings that have nothing to do with a device

    @property
    def summary(self) -> str:
        if not self.lacks:
            return "is for another client API than the devices"
        running = sum(not lacks for lacks in self.lacks.values())
        proviso = f", but for {counted(self.problems, 'other problem')}" if running and self.problems else ""
        return f"runs on {running} of {counted(len(self.lacks), 'device')}{proviso}"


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
    scopes = [module for module in reported_modules(analysis) if only in (None, module)]
    held = {scope: devices_under(scope, targets_of(scope, default), devices).devices for scope in scopes}
    lacks: dict[Statement, dict[Device, dict[str, Lack]]] = {one: {device: {} for device in held[one]} for one in held}
    problems = dict.fromkeys(held, 0)
    for op, problem in sorted(checker.problems(), key=lambda finding: order(finding[0])):
        module = module_around(target_scope_of(op))
        if module is None or module not in held:
            continue
        if problem.stops:
            position = op.range(problem.span).start
            for device, what in problem.stops:
                lacks[module].get(device, {}).setdefault(what, Lack(what, problem.code, position))
        else:
            severity = analysis.options.severities.get(problem.code, problem.severity)
            problems[module] += severity in (Severity.ERROR, Severity.WARNING)
    return {
        module: DeviceReport(module, own, [one for one in devices.devices if one not in own], problems[module])
        for module, own in lacks.items()
    }


def report_as_json(report: DeviceReport) -> Json:
    """Lines and columns start at 1."""

    def row(device: Device) -> Json:
        lacks = [
            {"what": what, "code": code, "line": position.line + 1, "column": position.column + 1}
            for what, code, position in report.lacks.get(device, {}).values()
        ]
        runs = not lacks if device in report.lacks else None
        return {"name": device.name, "source": device.source, "api": device.api, "runs": runs, "lacks": lacks}

    return {"runs_on": report.summary, "devices": [row(device) for device in (*report.lacks, *report.others)]}


def table_lines(module: Json) -> Iterator[str]:
    """The table of `report_as_json`."""
    width = max(len(name) for name in ["device", *(row["name"] for row in module["devices"])])
    yield f"  {module['runs_on']}"
    yield f"    {'device':<{width}}  runs  lacks"
    for row in module["devices"]:
        lacks = [f"line {lack['line']}: {lack['what']}" for lack in row["lacks"]]
        runs = {True: "yes", False: "no", None: "-"}[row["runs"]]
        first, *rest = lacks or ["" if row["runs"] else f"(it is for {row['api']})"]
        yield f"    {row['name']:<{width}}  {runs:<4}  {first}".rstrip()
        yield from (f"    {'':<{width}}        {lack}" for lack in rest)
