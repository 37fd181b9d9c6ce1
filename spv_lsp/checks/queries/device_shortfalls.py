"""The wording of what devices lack. One problem speaks for all of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.problem import Problem, Stop
from spv_lsp.checks.codes.target import MISSING_FEATURE, RESOURCE_LIMIT, VERSION_TOO_LOW
from spv_lsp.checks.queries.shortfalls import CODES
from spv_lsp.devices.device import Device
from spv_lsp.requirements.devices import DeviceRequirement, DeviceSet
from spv_lsp.requirements.features import FeatureRequirement, MatrixRequirement, UntoldRequirement
from spv_lsp.targets.requirement import Requirement, describe, spell
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import listing, shortened

_MOST_NAMED = 10


def some_devices(stopped: Sequence[Device], among: DeviceSet, verb: str = "", remarks: Sequence[object] = ()) -> str:
    """As in "2 of 5 devices lack: A, B", or "the device A lacks". `verb` has "{s}" where the singular takes an s."""
    said = f" {verb}".rstrip().format(s="s" if len(stopped) == 1 else "")
    endings = [f" ({remark})" for remark in remarks] or [""] * len(stopped)
    if len(among) == 1:
        return f"the device {stopped[0].name}{said}{endings[0]}"
    names = [device.name + ending for device, ending in zip(stopped[:_MOST_NAMED], endings, strict=False)]
    more = f" and {len(stopped) - _MOST_NAMED} more" if len(stopped) > _MOST_NAMED else ""
    return f"{len(stopped)} of {len(among)} devices{said}: {', '.join(names)}{more}"


def device_shortfalls(
    requirement: DeviceRequirement, among: DeviceSet, subject: str, span: Span | None, ending: str = ""
) -> Iterator[Problem]:
    """One for the devices that lack a requirement, and one for those that may. The subject can be followed by "needs".

    `among` holds devices of one client API.
    """
    stopped, silent = among.lacking(requirement), among.silent_on(requirement)
    if not stopped and not silent:
        return
    remarks: list[str] = []
    if isinstance(requirement, MatrixRequirement | UntoldRequirement):
        code, lack, wanted = RESOURCE_LIMIT, subject.rstrip(","), "a shape and types that"
    elif isinstance(requirement, FeatureRequirement):
        code, lack, wanted = MISSING_FEATURE, requirement.feature, f"{requirement.feature}, which"
    else:
        code, (lack, wanted) = CODES[requirement.kind], _words(requirement, among.devices[0].api)
        wanted += ", which"
        if not requirement.names:
            remarks = [f"up to {spell(device.spirv_version or requirement.version)}" for device in stopped]
    if stopped:
        message = f"{subject} needs {wanted} {some_devices(stopped, among, 'lack{s}', remarks)}{ending}"
        problem = code.at(span, message, severity=Severity.WARNING)
        yield replace(problem, stops=tuple(Stop(device, lack) for device in stopped))
    if silent:
        doubt = f"the file does not tell whether it has {lack}"
        reason = requirement.reason if isinstance(requirement, UntoldRequirement) else doubt
        yield unknown(code, span, (Stop(device, reason) for device in silent))


def unknown(code: Code, span: Span | None, stops: Iterable[Stop]) -> Problem:
    """Makes the verdict of some devices unknown. `code` is the one that a no would have."""
    return replace(code.at(span, "", severity=Severity.HINT), stops=tuple(stops), is_unknown=True)


def _words(requirement: Requirement, api: str) -> tuple[str, str]:
    """A requirement for a table and for a message, with what the client API calls it: "Float64 (shaderFloat64)"."""
    from spv_lsp.requirements.host import names_in

    if not requirement.names:
        return f"SPIR-V {spell(requirement.version)}", describe(requirement)
    called = {name: names[0] for name in requirement.names if (names := names_in(api, name))}
    if not called:
        return listing(requirement.names), f"{describe(requirement)} (not in {api})"
    names = tuple(f"{name} ({words})" for name, words in called.items())  # the others are of no use here
    return listing(names), describe(requirement._replace(names=names))


def takes_no_spirv(stopped: Sequence[Device], among: DeviceSet) -> Problem:
    message = f"{some_devices(stopped, among, 'take{s} no SPIR-V (CL_DEVICE_IL_VERSION names none)')}"
    problem = VERSION_TOO_LOW.at(None, message, severity=Severity.WARNING)
    return replace(problem, stops=tuple(Stop(device, "SPIR-V (CL_DEVICE_IL_VERSION)") for device in stopped))


def stopping(problem: Problem, stopped: Sequence[Device], among: DeviceSet, names_them: bool) -> Problem:
    """For the problem of a rule of the client API, which may hold on some devices only."""
    if problem.stops:  # two conditions of one rule have asked
        return problem
    stops = tuple(Stop(device, f"{problem.code}: {shortened(problem.message, 80)}") for device in stopped)
    is_all = len(stopped) == len(among) > 1
    whose = f"all {len(among)} devices refuse this" if is_all else some_devices(stopped, among, "refuse{s} this")
    return replace(problem, message=f"{problem.message} ({whose})" if names_them else problem.message, stops=stops)
