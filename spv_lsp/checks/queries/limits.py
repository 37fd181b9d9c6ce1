"""Hold an amount, such as the bytes of shared memory, against the limits of an op's targets and devices."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from spv_lsp.checks.api.problem import Problem, Related, Stop
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries.device_shortfalls import some_devices
from spv_lsp.devices.device import Limits
from spv_lsp.ir.nodes import Statement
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


def _along(axis: int) -> Limit:
    def size(limits: Limits) -> int | None:
        return next(iter((limits.workgroup_size or ())[axis:]), None)

    return Limit(size, "max_compute_workgroup_size", "maxComputeWorkGroupSize", "CL_DEVICE_MAX_WORK_ITEM_SIZES")


def _count_along(axis: int) -> Limit:
    return Limit(
        lambda limits: next(iter((limits.workgroup_count or ())[axis:]), None), None, "maxComputeWorkGroupCount"
    )


WORKGROUP_COUNTS = (_count_along(0), _count_along(1), _count_along(2))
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
PUSH_CONSTANTS = Limit(lambda limits: limits.push_constants, None, "maxPushConstantsSize")
DESCRIPTOR_SETS = Limit(lambda limits: limits.descriptor_sets, None, "maxBoundDescriptorSets")
_INTELS_SIZES = "CL_DEVICE_SUB_GROUP_SIZES_INTEL"
SUBGROUP_SIZES = (
    Limit(lambda limits: limits.max_subgroup_size, "max_subgroup_size", "maxSubgroupSize", _INTELS_SIZES),
    Limit(lambda limits: None if limits.max_subgroup_size else limits.subgroup_size, "subgroup_size", "subgroupSize"),
    Limit(lambda limits: limits.min_subgroup_size, "min_subgroup_size", "minSubgroupSize", _INTELS_SIZES, True),
)


class Amount(NamedTuple):
    limit: Limit
    value: int
    words: str  # starts a message: "the workgroup size along x is 512"


def is_stated(limit: Limit, op: Statement, context: Context) -> bool:
    """Ask this before working out an amount that is costly."""
    stated = [target.limits for target in context.targets_for_limits(op)]
    stated += [device.limits for device in context.devices_for(op).devices]
    return any(limit.of(limits) is not None for limits in stated)


def beyond_limits(op: Statement, context: Context, span: Span | None, *amounts: Amount) -> Iterator[Problem]:
    """A warning for each target, and one for all devices. Each is told only of the first amount that it refuses."""
    for target in context.targets_for_limits(op):
        for amount in amounts:
            if (bound := amount.limit.passed_by(amount.value, target.limits)) is not None:
                yield _beyond_target(amount, bound, target, span)
                break
    for among in context.devices_for(op).split():
        left = among.devices
        for limit, value, words in amounts:
            bounds = {one: bound for one in left if (bound := limit.passed_by(value, one.limits)) is not None}
            if bounds:
                name, side = limit.name_in(left[0].api), "below" if limit.is_minimum else "beyond"
                message = f"{words}, {side} {name} on {some_devices(list(bounds), among, remarks=[*bounds.values()])}"
                stops = tuple(Stop(device, f"{name} of {value} (it has {bound})") for device, bound in bounds.items())
                yield replace(RESOURCE_LIMIT.at(span, message), stops=stops)
                left = tuple(device for device in left if device not in bounds)


def _beyond_target(amount: Amount, bound: int, target: Target, span: Span | None) -> Problem:
    limit = amount.limit
    verb = "needs at least" if limit.is_minimum else "guarantees only" if target.preset else "allows at most"
    whose = target.name if target.owner or target.preset else "the target"
    message = f"{amount.words}, but {whose} {verb} {bound} ({limit.in_mlir or limit.name_in(target.api)})"
    related = (Related(target.owner, None, "the target is declared here"),) if target.owner else ()
    return RESOURCE_LIMIT.at(span, message, related=related)
