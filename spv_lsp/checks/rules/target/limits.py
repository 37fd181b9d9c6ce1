"""Workgroup and subgroup sizes, against the resource limits of the target."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import prod

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.rule import context_rule
from spv_lsp.checks.queries.module import mode_values
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, Attribute, DenseArrayAttr, DenseAttr, IntegerAttr, RecordAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.targets.target import Target
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span

RESOURCE_LIMIT = Code(
    "resource-limit",
    Severity.WARNING,
    """A workgroup's size along an axis, its number of invocations, or a subgroup size is beyond what the target
    offers, so a driver will refuse the pipeline. Only the limits that the target or its preset states count: MLIR's
    defaults for the others say nothing about a device.""",
    spec=["Vulkan#limits"],
)


def _abi(op: ParsedOp) -> RecordAttr | None:
    found = op.attributes.get(f"{op.dialect.prefix}.entry_point_abi")
    return found if isinstance(found, RecordAttr) else None


def _numbers(attribute: Attribute | None) -> Sequence[int]:
    """None at all unless every one is known."""
    if isinstance(attribute, DenseArrayAttr):
        return attribute.values
    elements = attribute.elements if isinstance(attribute, ArrayAttr) else (attribute,)
    known = [one.value for one in elements if isinstance(one, IntegerAttr) and one.value is not None]
    return known if len(known) == len(elements) else ()


@context_rule(emits=[RESOURCE_LIMIT], when=_abi)
def resource_limit_of_abi(op: Statement, context: Context) -> Iterator[Problem]:
    abi, target = _abi(op.parsed), context.target_for_limits(op)
    if not abi or not target:
        return
    for key, value in abi.entries.items():
        sizes, span = _numbers(value), abi.span if abi.alias else value.span
        if isinstance(value, DenseAttr) and not abi.alias:  # as release 15 has it
            written = re.match(r"dense<\[?([\d, ]+)\]?>", op.word(value.span))
            sizes = [int(size) for size in re.findall(r"\d{1,10}", written[1])] if written else ()
            sizes = [*sizes] * 3 if value.is_splat and len(sizes) == 1 else sizes
        if key in ("workgroup_size", "local_size"):
            yield from _workgroup(sizes, span, target)
        elif key == "subgroup_size":
            yield from _subgroup(sizes, span, target)


@context_rule(
    "ExecutionMode",
    emits=[RESOURCE_LIMIT],
    when=lambda op: op.keyword("execution_mode") in ("LocalSize", "SubgroupSize"),
)
def resource_limit_of_mode(op: Statement, context: Context) -> Iterator[Problem]:
    target = context.target_for_limits(op)
    if target and mode_values(op.parsed):
        check = _workgroup if op.parsed.keyword("execution_mode") == "LocalSize" else _subgroup
        yield from check(_numbers(op.parsed.attributes["values"]), op.parsed.span_of("values"), target)


def _limit(target: Target, key: str) -> Sequence[int]:
    limits = target.environment.limits if target.environment else None
    return _numbers(limits.entries.get(key)) if limits else ()


def _beyond(message: str, key: str, span: Span, target: Target) -> Problem:
    owner = target.owner
    related = [Related(owner, None, "the target is declared here")] if owner else []
    return RESOURCE_LIMIT.at(span, f"{message} ({key})", related=tuple(related))


def _workgroup(sizes: Sequence[int], span: Span, target: Target) -> Iterator[Problem]:
    whose, key = target.preset or "the target", "max_compute_workgroup_size"
    verb = "guarantees only" if target.preset else "allows at most"
    for axis, size, most in zip("xyz", sizes, _limit(target, key), strict=False):
        if size > most:
            yield _beyond(f"the workgroup size along {axis} is {size}, but {whose} {verb} {most}", key, span, target)
            return
    key = "max_compute_workgroup_invocations"
    for most in _limit(target, key)[:1]:
        if sizes and prod(sizes[:3]) > most:
            workgroup = f"a workgroup size of {' x '.join(map(str, sizes[:3]))} makes {prod(sizes[:3])} invocations"
            yield _beyond(f"{workgroup}, but {whose} {verb} {most}", key, span, target)


def _subgroup(sizes: Sequence[int], span: Span, target: Target) -> Iterator[Problem]:
    upper = "max_subgroup_size" if _limit(target, "max_subgroup_size") else "subgroup_size"
    for size in sizes[:1]:
        for most in _limit(target, upper)[:1]:
            if size > most:
                yield _beyond(f"the subgroup size is {size}, but the target allows at most {most}", upper, span, target)
        for least in _limit(target, "min_subgroup_size")[:1]:
            if size < least:
                message = f"the subgroup size is {size}, but the target needs at least {least}"
                yield _beyond(message, "min_subgroup_size", span, target)
