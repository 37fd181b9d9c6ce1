"""Ops that make, view or index a memref."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from spv_lsp.checks.api import ParsedOp, Problem, counted, must_be, op_rule, shown, type_span
from spv_lsp.checks.codes.mlir import INCONSISTENT_TYPES, INVALID_ATTRIBUTE, INVALID_CAST, TYPE_NOT_ALLOWED
from spv_lsp.checks.codes.syntax import INVALID_INDEX, OPERAND_COUNT
from spv_lsp.checks.queries.attributes import is_power_of_two
from spv_lsp.checks.queries.source_ops import is_source
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import DYNAMIC
from spv_lsp.model.types import UNKNOWN_LAYOUT, Shape, ShapedType, Strided, VectorType, identical, same_memory_space

# By op: the operand that is a memref.
_INDEXED = {
    **dict.fromkeys(("memref.load", "memref.store", "memref.atomic_rmw"), "memref"),
    **dict.fromkeys(("vector.load", "vector.store", "vector.maskedload", "vector.maskedstore"), "base"),
}
_MATRIX_MEMORY = {"gpu.subgroup_mma_load_matrix": "srcMemref", "gpu.subgroup_mma_store_matrix": "dstMemref"}
_VECTOR_ACCESS = {"vector.load": "result", "vector.store": "valueToStore"}


def _indices(count: int) -> str:
    return f"{count} {'index' if count == 1 else 'indices'}"


@op_rule(*_INDEXED, emits=[INVALID_INDEX], when=is_source)
def invalid_index_count(op: ParsedOp) -> Iterator[Problem]:
    memref, given = op.type_of(_INDEXED[op.key]), op.operands["indices"]
    if isinstance(memref, ShapedType) and memref.shape is not None and len(given) != len(memref.shape):
        message = f"{shown(memref)} takes {_indices(len(memref.shape))}, one for each dimension, not {len(given)}"
        yield INVALID_INDEX.at((given or op.operands[_INDEXED[op.key]])[-1].span, message)


@op_rule("memref.alloc", "memref.alloca", emits=[OPERAND_COUNT], when=is_source)
def operand_count_of_allocation(op: ParsedOp) -> Iterator[Problem]:
    memref, sizes, symbols = op.result, op.operands["dynamicSizes"], op.operands["symbolOperands"]
    if not isinstance(memref, ShapedType) or memref.shape is None:
        return
    layout = memref.layout or Strided((), 0)
    if len(sizes) != memref.shape.count(None):
        message = f"{op.name} takes one size for each '?' in the shape: {memref.shape.count(None)}, not {len(sizes)}"
        yield OPERAND_COUNT.at(type_span(op, "memref"), message)
    elif layout.strides is not None and len(symbols) != (wanted := (*layout.strides, layout.offset).count(None)):
        message = (
            f"{op.name} takes one value in square brackets for each '?' in the layout: {wanted}, not {len(symbols)}"
        )
        yield OPERAND_COUNT.at(type_span(op, "memref"), message)


@op_rule("memref.assume_alignment", emits=[INVALID_ATTRIBUTE], when=is_source)
def invalid_attribute_of_assumed_alignment(op: ParsedOp) -> Iterator[Problem]:
    if not is_power_of_two(op.integer("alignment")):
        message = f"an alignment is a power of two, not {op.integer('alignment')}"
        yield INVALID_ATTRIBUTE.at(op.span_of("alignment"), message)


def _strides_of(memref: ShapedType) -> Strided:
    """The identity layout has strides too: those of a memref<2x?x4xf32> are ?, 4 and 1."""
    if memref.layout or memref.shape is None:
        return memref.layout or UNKNOWN_LAYOUT
    inner = (memref.shape[index + 1 :] for index in range(len(memref.shape)))
    return Strided(tuple(prod(size or 0 for size in sizes) or None for sizes in inner), 0)


def _conflict(first: Shape, second: Shape) -> bool:
    return any(None not in pair and pair[0] != pair[1] for pair in zip(first, second, strict=False))


def _changed_basics(source: ShapedType, result: ShapedType) -> str | None:
    if not identical(source.element, result.element):
        return f"the element type, here from {shown(source.element)} to {shown(result.element)}"
    return None if same_memory_space(source, result) else "the memory space; memref.memory_space_cast does that"


def _changed_by_cast(source: ShapedType, result: ShapedType) -> str | None:
    if source.shape is None or result.shape is None:
        return _changed_basics(source, result)
    if len(source.shape) != len(result.shape):
        return f"the rank, here from {len(source.shape)} to {len(result.shape)}"
    if _conflict(source.shape, result.shape):
        return "a size, other than to or from '?'"
    before, after = _strides_of(source), _strides_of(result)
    if before.strides is not None and after.strides is not None:
        # The stride of a dimension of size 1 is never used, and newer releases let it differ.
        used = [index for index, sizes in enumerate(zip(source.shape, result.shape, strict=True)) if 1 not in sizes]
        numbers = [(layout.offset, *((layout.strides or ())[index] for index in used)) for layout in (before, after)]
        if _conflict(*numbers):
            return "a stride or the offset, other than to or from '?'"
    return _changed_basics(source, result)


@op_rule("memref.cast", emits=[INVALID_CAST], when=is_source)
def invalid_cast_of_memref(op: ParsedOp) -> Iterator[Problem]:
    source, result = op.type_of("source"), op.result
    if isinstance(source, ShapedType) and isinstance(result, ShapedType):
        if source.shape is None and result.shape is None:
            yield INVALID_CAST.at(type_span(op, "dest"), f"{op.name} needs a ranked memref on one side at least")
        elif changed := _changed_by_cast(source, result):
            yield INVALID_CAST.at(type_span(op, "dest"), f"{op.name} cannot change {changed}")


@op_rule("memref.memory_space_cast", emits=[INVALID_CAST], when=is_source)
def invalid_cast_of_memory_space(op: ParsedOp) -> Iterator[Problem]:
    source, result = op.type_of("source"), op.result
    if isinstance(source, ShapedType) and isinstance(result, ShapedType):
        kept = {
            "element type": identical(source.element, result.element),
            "shape": source.shape == result.shape,
            "layout": source.layout == result.layout or UNKNOWN_LAYOUT in (source.layout, result.layout),
        }
        if changed := next((what for what, is_kept in kept.items() if not is_kept), None):
            yield INVALID_CAST.at(type_span(op, "dest"), f"{op.name} changes only the memory space, not the {changed}")


@op_rule("memref.reinterpret_cast", "memref.subview", emits=[INVALID_CAST, INVALID_INDEX], when=is_source)
def invalid_cast_of_view(op: ParsedOp) -> Iterator[Problem]:
    source, result, is_subview = op.type_of("source"), op.result, op.key == "memref.subview"
    if not isinstance(source, ShapedType) or not isinstance(result, ShapedType) or result.shape is None:
        return
    rank, layout = len(source.shape or () if is_subview else result.shape), _strides_of(result)
    lists = {"offset": (layout.offset,), "size": result.shape, "stride": layout.strides}
    for noun in lists:
        given, count = op.integers(f"static_{noun}s"), 1 if noun == "offset" and not is_subview else rank
        if given is not None and len(given) != count:
            message = f"{op.name} takes {counted(count, noun)} here, not {len(given)}"
            yield INVALID_INDEX.at(op.span_of(f"static_{noun}s"), message)
            return
    if changed := _changed_basics(source, result):
        yield INVALID_CAST.at(type_span(op, "result"), f"{op.name} cannot change {changed}")
        return
    has_layout = layout.strides is not None
    for noun, stated in () if is_subview else lists.items():
        for number, wanted in zip(op.integers(f"static_{noun}s") or (), stated or (), strict=False):
            is_free = number == DYNAMIC and not release_changes.DYNAMIC_VIEW_TYPES.has(op.dialect)
            is_vague = (
                wanted is None
                and number != DYNAMIC
                and has_layout
                and release_changes.STATIC_VIEW_TYPES.has(op.dialect)
            )
            if is_vague or (wanted is not None and number != wanted and not is_free):
                given_text = "a value, which needs '?'" if number == DYNAMIC else str(number)
                message = (
                    f"the result's type has the {noun} {'?' if is_vague else wanted}, but {op.name} gives {given_text}"
                )
                yield INVALID_CAST.at(op.span_of(f"static_{noun}s"), message)
                return


@op_rule(*_MATRIX_MEMORY, *_VECTOR_ACCESS, emits=[TYPE_NOT_ALLOWED], when=is_source)
def type_not_allowed_as_strided_memory(op: ParsedOp) -> Iterator[Problem]:
    name = _MATRIX_MEMORY.get(op.key, "base")
    memref = op.type_of(name)
    vector = op.type_of(_VECTOR_ACCESS[op.key]) if op.key in _VECTOR_ACCESS else None
    if isinstance(vector, VectorType) and vector.length == 1 and not vector.scalable:
        return
    if isinstance(memref, ShapedType) and memref.layout and memref.layout.strides and memref.layout.strides[-1] != 1:
        message = f"{op.name} needs a memref whose last stride is 1, not {memref.layout.strides[-1] or '?'}"
        yield TYPE_NOT_ALLOWED.at(type_span(op, name), message)


@op_rule(*_VECTOR_ACCESS, emits=[INCONSISTENT_TYPES], when=is_source)
def inconsistent_types_of_vector_access(op: ParsedOp) -> Iterator[Problem]:
    name = _VECTOR_ACCESS[op.key]
    memref, vector = op.type_of("base"), op.type_of(name)
    if not isinstance(memref, ShapedType) or not isinstance(vector, VectorType) or memref.shape is None:
        return
    if isinstance(memref.element, VectorType):
        if not identical(memref.element, vector):
            yield must_be(INCONSISTENT_TYPES, op, name, memref.element, "what the memref holds")
    elif not identical(memref.element, vector.element):
        yield must_be(INCONSISTENT_TYPES, op, name, f"a vector of {shown(memref.element)}", "what the memref holds")
    elif len(vector.shape) > len(memref.shape) and release_changes.VECTOR_ACCESS_RANKS.has(op.dialect):
        yield must_be(INCONSISTENT_TYPES, op, name, f"of rank {len(memref.shape)} at most", "the memref's rank")
