"""What SPIR-V itself asks of buffers: that their layout is spelt out, and that none lies inside another."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Statement,
    context_rule,
    op_rule,
    query,
    result_span,
    shortened,
)
from spv_lsp.checks.queries import (
    FINISHED,
    SHADER,
    TYPE_SOURCES,
    block_of,
    contents,
    holding,
    module_body,
    once_for,
    own_parts,
    pointee,
    pointer_of,
    span_of_type,
    variable_name,
)
from spv_lsp.checks.queries.declarations import BLOCK_CLASSES
from spv_lsp.checks.queries.layout_faults import BUFFER_SOURCES, LayoutProblem, buffers_of, layout_gap
from spv_lsp.checks.queries.module_head import requiring
from spv_lsp.checks.queries.type_spans import stride_in
from spv_lsp.model.types import ArrayType, PointerType, RuntimeArrayType, StructType, Type
from spv_lsp.targets.buffer_layout import arrays_around, is_decorated

MISSING_LAYOUT = Code(
    "missing-layout",
    Severity.WARNING,
    """The host reads and writes a shader's buffers, so their layout must be spelt out: an offset for each member of a
    struct, a stride for each array, and a stride and an order for each matrix.""",
    spec=["SPIR-V#ShaderValidation"],
)
NESTED_BLOCK = Code(
    "nested-block",
    Severity.WARNING,
    """A Block is a whole buffer, so it cannot be a part of another, and an array of Blocks has no stride. The
    serializer makes a Block of every struct that a pointer into a buffer points to, and equal structs are one type. So
    an access chain must not stop at an inner struct, and an inner struct must differ from every buffer's, if only by
    its name.""",
    spec=["SPIR-V#_universal_validation_rules"],
)

_WITH_SHARED_BLOCKS = requiring("WorkgroupMemoryExplicitLayoutKHR") & SHADER


@op_rule(*BUFFER_SOURCES, emits=[MISSING_LAYOUT])
def missing_layout(op: ParsedOp) -> Iterator[Problem]:
    for buffer in buffers_of(op):
        if gap := layout_gap(buffer):
            storage_class = buffer.storage_class
            message = f"in {storage_class}, {shortened(str(gap[0]))} {gap[1]}"
            condition = _WITH_SHARED_BLOCKS if storage_class == "Workgroup" else SHADER
            condition = condition if op.key == "GlobalVariable" else condition & once_for(gap[0])
            yield LayoutProblem.of(buffer, MISSING_LAYOUT.at(span_of_type(op, gap[0]), message, only_in=condition))


def _is_block(found: Type) -> bool:
    return isinstance(found, StructType) and is_decorated(found, "Block")


def _inner_structs(block: StructType | None) -> list[StructType]:
    return [part for part in contents(block) if isinstance(part, StructType) and part is not block] if block else []


@op_rule(*TYPE_SOURCES, emits=[NESTED_BLOCK], only_in=SHADER, when=holding("struct"))
def nested_block(op: ParsedOp) -> Iterator[Problem]:
    for part in own_parts(op):
        if isinstance(part, ArrayType | RuntimeArrayType) and part.stride and _is_block(part.element):
            span = span_of_type(op, part)
            message = (
                "an array of Blocks has no stride, since each is a buffer of its own; remove the stride or 'Block'"
            )
            yield NESTED_BLOCK.at(stride_in(op, span) or span, message, only_in=once_for(part))
            return
        outer = part if isinstance(part, StructType) and _is_block(part) else block_of(part)
        if inner := next(filter(_is_block, _inner_structs(outer)), None):
            message = "this struct is a Block inside another Block; remove its 'Block'"
            yield NESTED_BLOCK.at(span_of_type(op, inner), message, only_in=once_for(inner))
            return


@op_rule("AccessChain", "InBoundsAccessChain", emits=[NESTED_BLOCK], only_in=FINISHED, when=holding("struct"))
def nested_block_by_access_chain(op: ParsedOp) -> Iterator[Problem]:
    struct, base = pointee(op.result), pointee(op.type_of("base_ptr"))
    is_made_block = isinstance(op.result, PointerType) and op.result.storage_class in BLOCK_CLASSES
    if is_made_block and isinstance(struct, StructType) and not _is_block(struct) and struct is not base:
        arrays, outer = arrays_around(base)
        if outer is not struct or (arrays and arrays[-1].stride):
            message = (
                "the serializer makes a Block of the struct that this points to, though it is only a part of a buffer; "
                "add indices until the chain reaches a member that is no struct"
            )
            yield NESTED_BLOCK.at(result_span(op), message, only_in=once_for(struct))


@query
def _buffers(module: Statement, context: Context) -> dict[Type, Statement]:
    """The structs that are Blocks only because a variable has them as its type, each with the first that does."""
    variables = reversed(context.members(module.regions[0], "GlobalVariable"))
    return {block: one for one in variables if (block := block_of(pointer_of(one.parsed))) and not _is_block(block)}


@context_rule(
    "GlobalVariable", emits=[NESTED_BLOCK], when=lambda op: _inner_structs(block_of(pointer_of(op))), only_in=FINISHED
)
def nested_block_of_another_variable(op: Statement, context: Context) -> Iterator[Problem]:
    body = module_body(op)
    buffers = _buffers(body.owner, context) if body and body.owner else {}
    for inner in _inner_structs(block_of(pointer_of(op.parsed))):
        if other := buffers.get(inner):
            name = variable_name(other.parsed)
            message = (
                f"this struct is also the type of {name}, which makes it a Block inside another Block; give one of "
                f"them a name, as in '!{op.parsed.dialect.prefix}.struct<Inner, (...)>'"
            )
            related = (Related(other, other.parsed.span_of("type"), f"{name} has it as its type"),)
            yield NESTED_BLOCK.at(span_of_type(op.parsed, inner), message, related=related)
            return
