"""Workgroup sizes, subgroup sizes and descriptor sets, against the limits of targets and devices."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import prod

from spv_lsp.checks.api import Context, ParsedOp, Problem, Span, Statement, context_rule
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries.limits import (
    DESCRIPTOR_SETS,
    INVOCATIONS,
    SUBGROUP_SIZES,
    WORKGROUP_SIZES,
    Amount,
    beyond_limits,
)
from spv_lsp.model.attributes import DenseAttr, IntegerAttr, InterfaceVarAttr, RecordAttr
from spv_lsp.targets.limits import numbers_of


def _workgroup(sizes: Sequence[int]) -> Iterator[Amount]:
    for limit, axis, size in zip(WORKGROUP_SIZES, "xyz", sizes, strict=False):
        yield Amount(limit, size, f"the workgroup size along {axis} is {size}")
    if sizes:
        product, invocations = " x ".join(map(str, sizes[:3])), prod(sizes[:3])
        yield Amount(INVOCATIONS, invocations, f"a workgroup size of {product} makes {invocations} invocations")


def _subgroup(sizes: Sequence[int]) -> Iterator[Amount]:
    return (Amount(limit, size, f"the subgroup size is {size}") for size in sizes[:1] for limit in SUBGROUP_SIZES)


def _abi(op: ParsedOp) -> RecordAttr | None:
    found = op.attribute_keys and op.attributes.get(f"{op.dialect.prefix}.entry_point_abi")
    return found if isinstance(found, RecordAttr) else None


@context_rule(emits=[RESOURCE_LIMIT], when=_abi)
def resource_limit_of_abi(op: Statement, context: Context) -> Iterator[Problem]:
    abi = _abi(op.parsed)
    if abi is None:
        return
    for key, value in abi.entries.items():
        sizes, span = numbers_of(value), abi.span if abi.alias else value.span
        if isinstance(value, DenseAttr) and not abi.alias:  # as release 15 has it
            written = re.match(r"dense<\[?([\d, ]+)\]?>", op.word(value.span))
            sizes = [int(size) for size in re.findall(r"\d{1,10}", written[1])] if written else ()
            sizes = [*sizes] * 3 if value.is_splat and len(sizes) == 1 else sizes
        if key in ("workgroup_size", "local_size"):
            yield from beyond_limits(op, context, span, *_workgroup(sizes))
        elif key == "subgroup_size":
            yield from beyond_limits(op, context, span, *_subgroup(sizes))


@context_rule(
    "ExecutionMode",
    emits=[RESOURCE_LIMIT],
    when=lambda op: op.keyword("execution_mode") in ("LocalSize", "SubgroupSize"),
)
def resource_limit_of_mode(op: Statement, context: Context) -> Iterator[Problem]:
    amounts = _workgroup if op.parsed.keyword("execution_mode") == "LocalSize" else _subgroup
    sizes = numbers_of(op.parsed.attributes.get("values"))
    yield from beyond_limits(op, context, op.parsed.span_of("values"), *amounts(sizes))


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
