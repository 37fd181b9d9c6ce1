"""Vulkan's rules on offsets and strides: which are right in a buffer, and where there may be none."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, Condition, ParsedOp, Problem, Severity, Span, op_rule, where
from spv_lsp.checks.queries import (
    SHADER,
    VULKAN,
    block_of,
    contents,
    image_in,
    once_for,
    span_of_member,
    span_of_type,
    under,
)
from spv_lsp.checks.queries.declarations import own_types
from spv_lsp.checks.queries.layout_faults import (
    BUFFER_SOURCES,
    Buffer,
    Fault,
    LayoutProblem,
    buffers_of,
    first_fault,
    layout_gap,
)
from spv_lsp.checks.queries.module_head import not_requiring, required_capabilities, requiring, requiring_version
from spv_lsp.checks.queries.stage_variables import LISTED
from spv_lsp.checks.queries.type_spans import stride_in
from spv_lsp.model.types import BOOL, ArrayType, PointerType, RuntimeArrayType, StructType, Type
from spv_lsp.targets.buffer_layout import (
    ALL_RULES,
    SCALAR,
    STD430,
    Rules,
    arrays_around,
    is_decorated,
    rules_in,
    standard_rules,
)

INVALID_LAYOUT = Code(
    "invalid-layout",
    Severity.WARNING,
    """In a Vulkan buffer each member is aligned, none overlaps another, and each stride is aligned and holds its
    element. Uniform follows the std140 rules, which align arrays, matrices and structs to 16 bytes; other buffers
    follow std430. From Vulkan 1.1 on, a vector may lie at any multiple of its component's size if it straddles no
    16-byte boundary. The features uniformBufferStandardLayout and scalarBlockLayout allow more, and count where a
    preset or a configured device has them.""",
    spec=["VUID-StandaloneSpirv-None-10684", "Vulkan#interfaces-resources-layout"],
)
LAYOUT_NOT_ALLOWED = Code(
    "layout-not-allowed",
    Severity.WARNING,
    """In Vulkan the driver lays out all memory that the host cannot see, so its types have no offsets, strides or
    Block. That holds for UniformConstant, for Workgroup without the capability WorkgroupMemoryExplicitLayoutKHR, and
    from SPIR-V 1.5 on for Private and Function.""",
    spec=["VUID-StandaloneSpirv-None-10684"],
)

_OWN_LAYOUT = "WorkgroupMemoryExplicitLayoutKHR"


def _may_have_an_address(op: ParsedOp) -> bool:
    return op.key != "GlobalVariable" and ("PhysicalStorageBuffer" in op.template or bool(op.aliases))


@op_rule("GlobalVariable", emits=[INVALID_LAYOUT], api="Vulkan")
def invalid_layout(op: ParsedOp) -> Iterator[Problem]:
    yield from _layout_problems(op)


@op_rule(*BUFFER_SOURCES, emits=[INVALID_LAYOUT], when=_may_have_an_address)
def invalid_layout_at_address(op: ParsedOp) -> Iterator[Problem]:
    yield from _layout_problems(op)


def _layout_problems(op: ParsedOp) -> Iterator[Problem]:
    for buffer in buffers_of(op):
        storage_class = buffer.storage_class
        strictest = standard_rules(storage_class)
        if not first_fault(buffer.type, strictest) or layout_gap(buffer) or BOOL in contents(buffer.type):
            continue
        # The target decides which rules hold, and is asked later: so find the fault under each.
        faults: dict[Fault | None, list[Rules]] = {}
        for rules in ALL_RULES:
            faults.setdefault(first_fault(buffer.type, rules), []).append(rules)
        for fault, rule_sets in faults.items():
            if fault:
                condition = _laid_out_by(rule_sets, storage_class)
                condition = condition if op.key == "GlobalVariable" else condition & once_for(fault)
                message = f"in {storage_class}, {fault.message}{_remedy(buffer, rule_sets)}"
                yield LayoutProblem.of(buffer, INVALID_LAYOUT.at(_span_of(op, fault), message, only_in=condition))


def _laid_out_by(rule_sets: list[Rules], storage_class: str) -> Condition:
    condition = under("Vulkan", lambda one: rules_in(one, storage_class) in rule_sets)
    if storage_class == "PhysicalStorageBuffer" and SCALAR in rule_sets:  # spirv-val checks these under any API
        return condition | SHADER
    return requiring(_OWN_LAYOUT) & condition if storage_class == "Workgroup" else condition


def _remedy(buffer: Buffer, rule_sets: list[Rules]) -> str:
    """The feature with which the layout would be right as it is."""
    if first_fault(buffer.type, SCALAR) or buffer.storage_class == "Workgroup":
        return ""
    is_std430 = all(rules.least_alignment > 1 for rules in rule_sets) and not first_fault(buffer.type, STD430)
    return f"; only a device with {'uniformBufferStandardLayout' if is_std430 else 'scalarBlockLayout'} allows that"


def _span_of(op: ParsedOp, fault: Fault) -> Span:
    if isinstance(fault.type, StructType):
        return span_of_member(op, fault.type, fault.member, fault.kind)
    span = span_of_type(op, fault.type)
    return stride_in(op, span) or span


_FROM_1_5 = requiring_version(lambda version: version >= (1, 5)) & VULKAN
# Under any API, spirv-val refuses a Block in Workgroup that an entry point lists, as one does from SPIR-V 1.4 on.
_WITH_STRAY_BLOCK = not_requiring(_OWN_LAYOUT) & requiring_version(lambda version: version >= (1, 4)) & SHADER
_FORBIDDING = {
    "UniformConstant": ("", VULKAN),
    "Workgroup": (
        f", or require {_OWN_LAYOUT}",
        where(lambda op, context: _OWN_LAYOUT not in (required_capabilities(op, context) or ())) & VULKAN,
    ),
    **dict.fromkeys(("Private", "Function"), (" (SPIR-V 1.4 was the last to allow it)", _FROM_1_5)),
}


def _explicit_layout(op: ParsedOp, part: Type) -> tuple[str, Span] | None:
    """What a type itself says of its layout, and where."""
    if isinstance(part, ArrayType | RuntimeArrayType) and part.stride:
        span = span_of_type(op, part)
        return "the stride", stride_in(op, span) or span
    if isinstance(part, StructType):
        for index, member in enumerate(part.members):
            if member.offset is not None or is_decorated(member, "Offset"):
                return "the offsets", span_of_member(op, part, index, "Offset")
            if is_decorated(member, "MatrixStride"):
                return "MatrixStride", span_of_member(op, part, index, "MatrixStride")
        if is_decorated(part, "Block"):
            return "Block", span_of_type(op, part)
    return None


def _is_laid_out_by_driver(pointer: PointerType) -> bool:
    """Plain data in UniformConstant is wrong with any layout, which another rule says."""
    is_image = image_in(arrays_around(pointer.element)[1]) is not None
    return pointer.storage_class in _FORBIDDING and (is_image or pointer.storage_class != "UniformConstant")


@op_rule("GlobalVariable", "Variable", "func", emits=[LAYOUT_NOT_ALLOWED])
def layout_not_allowed(op: ParsedOp) -> Iterator[Problem]:
    for pointer in dict.fromkeys(own_types(op)):
        if not isinstance(pointer, PointerType) or not _is_laid_out_by_driver(pointer):
            continue
        if found := next(filter(None, (_explicit_layout(op, part) for part in contents(pointer.element))), None):
            ending, condition = _FORBIDDING[pointer.storage_class]
            if pointer.storage_class == "Workgroup" and block_of(pointer):
                condition |= _WITH_STRAY_BLOCK & LISTED
            message = f"a type in {pointer.storage_class} cannot have an explicit layout; remove {found[0]}{ending}"
            yield LAYOUT_NOT_ALLOWED.at(found[1], message, only_in=condition & once_for(pointer))
