"""The shared memory and the push constants that an entry point uses, against the limits of targets and devices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spv_lsp.checks.api import Context, ParsedOp, Problem, Related, Statement, context_rule, shortened
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries import pointer_of
from spv_lsp.checks.queries.limits import PUSH_CONSTANTS, SHARED_MEMORY, Amount, beyond_limits, is_stated
from spv_lsp.model.types import UNKNOWN, StructType, Type
from spv_lsp.semantics.call_graph import entry_points_of
from spv_lsp.semantics.global_uses import listed_variables, used_variables
from spv_lsp.targets.buffer_layout import SCALAR, is_decorated, size_of

_MOST_VARIABLES_SHOWN = 4


def _least_size(variable: Statement) -> int:
    """Drivers lay shared memory out as they like, so only the tightest rules give a size that is sure."""
    return size_of(_content(variable), SCALAR) or 0


def _content(variable: Statement) -> Type:
    pointer = pointer_of(variable.parsed)
    return pointer.element if pointer else UNKNOWN


def _lies_in(variable: ParsedOp, storage_class: str) -> bool:
    pointer = pointer_of(variable)
    return pointer is not None and pointer.storage_class == storage_class


def _is_block(variable: Statement) -> bool:
    content = _content(variable)
    return isinstance(content, StructType) and is_decorated(content, "Block")


def _name(op: Statement) -> str:
    return f"@{shortened(op.parsed.symbol.name if op.parsed.symbol else '')}"


def _shared_memory(function: Statement, variables: Sequence[Statement], context: Context) -> Iterator[Problem]:
    """It is shown at the largest variable. Blocks in shared memory all start at the same byte."""
    sizes = {one: _least_size(one) for one in variables}
    blocks = [size for one, size in sizes.items() if _is_block(one)]
    total = sum(sizes.values()) - sum(blocks) + max(blocks, default=0)
    largest, *others = sorted(sizes, key=lambda one: -sizes[one])[:_MOST_VARIABLES_SHOWN]
    notes = tuple(Related(one, None, f"{_name(one)} takes {sizes[one]} of those bytes") for one in others)
    amount = Amount(SHARED_MEMORY, total, f"the entry point {_name(function)} uses {total} bytes of shared memory")
    for problem in beyond_limits(function, context, largest.parsed.span_of("type"), amount):
        yield replace(problem, at=largest, related=(*notes, *problem.related))


@context_rule("module", emits=[RESOURCE_LIMIT], when=lambda op: op.is_spirv)
def resource_limit_of_shared_memory(op: Statement, context: Context) -> Iterator[Problem]:
    """To Vulkan, a variable that an entry point lists is in use, even if no op touches it."""
    if not op.regions or not is_stated(SHARED_MEMORY, op, context):
        return
    users: dict[tuple[Statement, ...], Statement] = {}
    for entry in entry_points_of(op, context):
        if f"{op.parsed.dialect.prefix}.entry_point_abi" not in entry.function.parsed.attributes:
            listed = (one for one in listed_variables(entry.op, context) if _lies_in(one.parsed, "Workgroup"))
            variables = dict.fromkeys([*used_variables(entry.function, context, "Workgroup"), *listed])
            users.setdefault(tuple(variables), entry.function)
    for shared, function in users.items():
        if shared:
            yield from _shared_memory(function, shared, context)


@context_rule("func", emits=[RESOURCE_LIMIT], when=lambda op: f"{op.dialect.prefix}.entry_point_abi" in op.attributes)
def resource_limit_of_shared_memory_by_abi(op: Statement, context: Context) -> Iterator[Problem]:
    """Such a function becomes an entry point in a later pass."""
    if is_stated(SHARED_MEMORY, op, context) and (variables := list(used_variables(op, context, "Workgroup"))):
        yield from _shared_memory(op, variables, context)


@context_rule("GlobalVariable", emits=[RESOURCE_LIMIT], when=lambda op: _lies_in(op, "PushConstant"))
def resource_limit_of_push_constants(op: Statement, context: Context) -> Iterator[Problem]:
    size = _least_size(op)
    amount = Amount(PUSH_CONSTANTS, size, f"the push constants {_name(op)} take {size} bytes")
    yield from beyond_limits(op, context, op.parsed.span_of("type"), amount)
