"""Workgroup sizes, subgroup sizes and descriptor sets, against the limits of targets and devices."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import prod

from spv_lsp.checks.api import Context, Op, ParsedOp, Problem, Span, Statement, context_rule
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries.conditions import meant_for
from spv_lsp.checks.queries.entry_interface import abi_of, numbers_of_mode
from spv_lsp.checks.queries.limits import (
    DESCRIPTOR_SETS,
    INVOCATIONS,
    ONLY_SUBGROUP_SIZE,
    SUBGROUP_SIZES,
    WORKGROUP_SIZES,
    Amount,
    beyond_devices,
    beyond_limits,
    beyond_targets,
    is_stated,
    vulkan_limit,
)
from spv_lsp.devices.vulkan_limits import SUBGROUPS_IN_WORKGROUP
from spv_lsp.model.attributes import Attribute, DenseAttr, IntegerAttr, InterfaceVarAttr
from spv_lsp.requirements.of_features import subgroup_size_requirements
from spv_lsp.semantics.call_graph import stages_of
from spv_lsp.semantics.kernels import declared_workgroup_size, known_size_key, known_sizes
from spv_lsp.targets.limits import numbers_of

_WORKGROUP_MODES = ("LocalSize", "LocalSizeId")


@context_rule(emits=[RESOURCE_LIMIT], when=abi_of)
def resource_limit_of_abi(op: Statement, context: Context) -> Iterator[Problem]:
    abi = abi_of(op.parsed)
    if abi is None:
        return
    sizes: Sequence[int] = ()
    if written := abi.entries.get("workgroup_size") or abi.entries.get("local_size"):
        sizes = numbers_of(written) if abi.alias else _written_sizes(op, written)
        yield from beyond_limits(op, context, abi.span if abi.alias else written.span, *_workgroup(sizes))
    if written := abi.entries.get("subgroup_size"):
        for size in numbers_of(written):
            yield from _of_subgroup_size(op, context, abi.span if abi.alias else written.span, size, prod(sizes))


def _promises_a_size(kernel: ParsedOp) -> bool:
    return kernel.bound_for_spirv and bool(known_sizes(kernel, "block")) and not declared_workgroup_size(kernel)


@context_rule("gpu.func", emits=[RESOURCE_LIMIT], when=_promises_a_size)
def resource_limit_of_known_block(kernel: Statement, context: Context) -> Iterator[Problem]:
    """Whichever pass gives the kernel its workgroup size has to give it this one."""
    sizes = [size or 1 for size in known_sizes(kernel.parsed, "block") or ()]
    span = kernel.parsed.span_of(known_size_key(kernel.parsed, "block"))
    yield from beyond_limits(kernel, context, span, *_workgroup(sizes))


@context_rule(
    "ExecutionMode",
    "ExecutionModeId",
    emits=[RESOURCE_LIMIT],
    when=lambda op: op.keyword("execution_mode") in (*_WORKGROUP_MODES, "SubgroupSize"),
)
def resource_limit_of_mode(op: Statement, context: Context) -> Iterator[Problem]:
    sizes, span = numbers_of_mode(op, context), op.parsed.span_of("values")
    if op.parsed.keyword("execution_mode") not in _WORKGROUP_MODES:
        yield from (problem for size in sizes[:1] for problem in _of_subgroup_size(op, context, span, size, 1))
    elif is_stated(INVOCATIONS, op, context) or is_stated(WORKGROUP_SIZES[0], op, context):
        function = Op(op, context).symbol()
        is_function = function is not None and function.parsed.has("function")
        stages = stages_of(function.statement, context) if function and is_function else ()
        for model in dict.fromkeys(stage.model for stage in stages) or ["GLCompute"]:
            yield from beyond_limits(op, context, span, *_workgroup(sizes, model))


def _written_sizes(op: Statement, written: Attribute) -> Sequence[int]:
    if not isinstance(written, DenseAttr):
        return numbers_of(written)
    listed = re.match(r"dense<\[?([\d, ]+)\]?>", op.word(written.span))  # as release 15 has it
    sizes = [int(size) for size in re.findall(r"\d{1,10}", listed[1])] if listed else []
    return sizes * 3 if written.is_splat and len(sizes) == 1 else sizes


def _workgroup(sizes: Sequence[int], model: str = "GLCompute") -> Iterator[Amount]:
    along_axes, in_all = WORKGROUP_SIZES, INVOCATIONS
    if model.endswith("NV"):  # whose limits we do not read
        return
    if model in ("TaskEXT", "MeshEXT"):
        x, y, z = (vulkan_limit(f"max{model[:4]}WorkGroupSize[{axis}]") for axis in range(3))
        along_axes, in_all = (x, y, z), vulkan_limit(f"max{model[:4]}WorkGroupInvocations")
    for limit, axis, size in zip(along_axes, "xyz", sizes, strict=False):
        yield Amount(limit, size, f"the workgroup size along {axis} is {size}")
    if sizes:
        product, invocations = " x ".join(map(str, sizes[:3])), prod(sizes[:3])
        yield Amount(in_all, invocations, f"a workgroup size of {product} makes {invocations} invocations")


def _of_subgroup_size(op: Statement, context: Context, span: Span, size: int, invocations: int) -> Iterator[Problem]:
    """That a Vulkan device cannot choose the size at all is a matter of its features."""
    words = f"the subgroup size is {size}"
    amounts = [Amount(limit, size, words) for limit in SUBGROUP_SIZES]
    yield from beyond_targets(op, context, span, [*amounts, Amount(ONLY_SUBGROUP_SIZE, size, words)])
    if size <= 0 or size.bit_count() != 1:
        condition = meant_for("Vulkan") | meant_for("OpenCL")
        yield RESOURCE_LIMIT.at(span, f"{words}, but it must be a power of two", only_in=condition)
        return
    count = -(-invocations // size)
    words = f"{invocations} invocations make {count} subgroups of {size}"
    amounts.append(Amount(vulkan_limit(SUBGROUPS_IN_WORKGROUP), count, words))
    control = {requirement.feature for requirement in subgroup_size_requirements(size)}
    for among in context.devices_for(op).split():
        choosing = [device for device in among.devices if device.api == "OpenCL" or control <= device.features]
        yield from beyond_devices(among, choosing, span, amounts)


def _descriptor_sets(op: ParsedOp) -> list[tuple[int, Span]]:
    """Those of a global variable or of a function's arguments, but for set 0, which every device has."""
    if op.key == "GlobalVariable":
        written = (value for key, value in op.attributes.items() if key.replace("_", "").lower() == "descriptorset")
        found = [(value.value or 0, value.span) for value in written if isinstance(value, IntegerAttr)]
    else:
        marks = (mark for mark in op.marked("attribute") if isinstance(mark.subject, InterfaceVarAttr))
        found = [(mark.subject.descriptor_set, mark.span) for mark in marks]
    return [(number, span) for number, span in found if number > 0]


@context_rule("GlobalVariable", "func", "gpu.func", emits=[RESOURCE_LIMIT], when=_descriptor_sets)
def resource_limit_of_descriptor_set(op: Statement, context: Context) -> Iterator[Problem]:
    number, span = max(_descriptor_sets(op.parsed))
    words = f"descriptor set {number} takes a pipeline layout of {number + 1} sets"
    yield from beyond_limits(op, context, span, Amount(DESCRIPTOR_SETS, number + 1, words))
