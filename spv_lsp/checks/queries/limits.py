"""Hold an amount, such as the bytes of shared memory, against the limits of an op's targets and devices."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from spv_lsp.checks.api.problem import Problem, Related, Stop
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries.device_shortfalls import some_devices, unknown
from spv_lsp.devices.device import Device, Limits
from spv_lsp.ir.nodes import Statement
from spv_lsp.requirements.devices import DeviceSet
from spv_lsp.semantics.context import Context
from spv_lsp.targets.target import Target
from spv_lsp.text.span import Span


class Limit(NamedTuple):
    of: Callable[[Limits], int | None]
    in_mlir: str | None
    in_vulkan: str
    in_opencl: str = ""
    is_minimum: bool = False

    def passed_by(self, amount: int, limits: Limits) -> int | None:
        """Its value, if the amount is beyond that."""
        bound = self.of(limits)
        return bound if bound is not None and (amount < bound if self.is_minimum else amount > bound) else None

    def name_in(self, api: str | None) -> str:
        return self.in_opencl if api == "OpenCL" else self.in_vulkan


def vulkan_limit(name: str) -> Limit:
    """One of `vulkan_limits.NAMES`."""
    return Limit(lambda limits: limits.by_name.get(name), None, name)


def _along(axis: int) -> Limit:
    def size(limits: Limits) -> int | None:
        return next(iter((limits.workgroup_size or ())[axis:]), None)

    return Limit(size, "max_compute_workgroup_size", "maxComputeWorkGroupSize", "CL_DEVICE_MAX_WORK_ITEM_SIZES")


WORKGROUP_COUNTS = tuple(vulkan_limit(f"maxComputeWorkGroupCount[{axis}]") for axis in range(3))
WORKGROUP_SIZES = (_along(0), _along(1), _along(2))
INVOCATIONS = Limit(
    lambda limits: limits.invocations,
    "max_compute_workgroup_invocations",
    "maxComputeWorkGroupInvocations",
    "CL_DEVICE_MAX_WORK_GROUP_SIZE",
)
SHARED_MEMORY = Limit(
    lambda limits: limits.shared_memory,
    "max_compute_shared_memory_size",
    "maxComputeSharedMemorySize",
    "CL_DEVICE_LOCAL_MEM_SIZE",
)
PUSH_CONSTANTS = vulkan_limit("maxPushConstantsSize")
DESCRIPTOR_SETS = vulkan_limit("maxBoundDescriptorSets")
_INTELS_SIZES = "CL_DEVICE_SUB_GROUP_SIZES_INTEL"
SUBGROUP_SIZES = (
    Limit(lambda limits: limits.max_subgroup_size, "max_subgroup_size", "maxSubgroupSize", _INTELS_SIZES),
    Limit(lambda limits: limits.min_subgroup_size, "min_subgroup_size", "minSubgroupSize", _INTELS_SIZES, True),
)
# That of a target which states no range.
ONLY_SUBGROUP_SIZE = Limit(
    lambda limits: None if limits.max_subgroup_size else limits.subgroup_size, "subgroup_size", "subgroupSize"
)


class Amount(NamedTuple):
    limit: Limit
    value: int
    words: str  # starts a message: "the workgroup size along x is 512"
    padded: int = 0  # what it comes to at most, if a driver may add padding


def is_stated(limit: Limit, op: Statement, context: Context) -> bool:
    """Ask this before working out an amount that is costly. A device that does not state it gets "unknown"."""
    targets = context.targets_for_limits(op)
    return bool(context.devices_for(op)) or any(limit.of(target.limits) is not None for target in targets)


def beyond_limits(op: Statement, context: Context, span: Span | None, *amounts: Amount) -> Iterator[Problem]:
    """A warning for each target, and one for all devices. Each is told only of the first amount that it refuses."""
    yield from beyond_targets(op, context, span, amounts)
    for among in context.devices_for(op).split():
        yield from beyond_devices(among, among.devices, span, amounts)


def beyond_targets(op: Statement, context: Context, span: Span | None, amounts: Sequence[Amount]) -> Iterator[Problem]:
    for target in context.targets_for_limits(op):
        for amount in amounts:
            if (bound := amount.limit.passed_by(amount.value, target.limits)) is not None:
                yield _beyond_target(amount, bound, target, span)
                break


def beyond_devices(
    among: DeviceSet, devices: Sequence[Device], span: Span | None, amounts: Sequence[Amount]
) -> Iterator[Problem]:
    """For some of the devices of one client API."""
    api = among.devices[0].api
    amounts = [amount for amount in amounts if amount.limit.name_in(api) and _doubt(amount, among.common)]
    if not amounts:  # the usual case, which then costs the same with a hundred devices as with one
        return
    for limit, value, words, _ in amounts:
        bounds = {device: bound for device in devices if (bound := limit.passed_by(value, device.limits)) is not None}
        if bounds:
            name, side = limit.name_in(api), "below" if limit.is_minimum else "beyond"
            message = f"{words}, {side} {name} on {some_devices(list(bounds), among, remarks=[*bounds.values()])}"
            stops = tuple(Stop(device, f"{name} of {value}", bound) for device, bound in bounds.items())
            yield replace(RESOURCE_LIMIT.at(span, message), stops=stops)
            devices = [device for device in devices if device not in bounds]
    doubts = (next(filter(None, (_doubt(amount, device) for amount in amounts)), None) for device in devices)
    if stops := tuple(filter(None, doubts)):
        yield unknown(RESOURCE_LIMIT, span, stops)


def _doubt(amount: Amount, device: Device) -> Stop | None:
    """Why a device may refuse an amount that is beyond none of its stated limits."""
    limit, value, _, padded = amount
    name, assured = limit.name_in(device.api), limit.of(device.assured)
    if assured is None or limit.passed_by(value, device.assured) is not None:
        return Stop(device, f"the file does not tell whether {name} allows {value}")
    if padded > assured:
        return Stop(
            device, f"the file does not tell how the driver pads {value} bytes, which can make {padded}", assured
        )
    return None


def _beyond_target(amount: Amount, bound: int, target: Target, span: Span | None) -> Problem:
    limit = amount.limit
    verb = "needs at least" if limit.is_minimum else "guarantees only" if target.preset else "allows at most"
    whose = target.name if target.owner or target.preset or target.device else "the target"
    message = f"{amount.words}, but {whose} {verb} {bound} ({limit.in_mlir or limit.name_in(target.api)})"
    related = (Related(target.owner, None, "the target is declared here"),) if target.owner else ()
    return RESOURCE_LIMIT.at(span, message, related=related)
