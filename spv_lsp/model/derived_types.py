"""Types that follow from other types. The parser fills them in, and rules hold the generic form against them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from spv_lsp.model.attributes import ArrayAttr, Attribute, IntegerAttr, UnknownAttr
from spv_lsp.model.types import (
    BOOL,
    UNKNOWN,
    PointerType,
    SampledImageType,
    Type,
    VectorType,
    element_of,
    member_count,
    member_type,
    with_element,
)
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import counted


class BadIndex(NamedTuple):
    message: str
    span: Span


def indexed_type(composite: Type, indices: Attribute) -> Type | BadIndex:
    """The type that literal indices reach."""
    if isinstance(indices, UnknownAttr):
        return UNKNOWN
    if not isinstance(indices, ArrayAttr) or not indices.elements:
        return BadIndex("expected a list of at least one index, such as [0 : i32]", indices.span)
    for index in indices.elements:
        span = indices.span if indices.alias else index.span
        if not isinstance(index, IntegerAttr) or index.value is None:
            return BadIndex("an index must be an integer", span)
        member, count = member_type(composite, index.value), member_count(composite)
        if count is not None and not 0 <= index.value < count:
            return BadIndex(f"index {index.value} is outside {composite}, which has {counted(count, 'member')}", span)
        if member is None:
            return BadIndex(f"{composite} has no members to index", span)
        composite = member
    return composite


def _doubled(of: Type) -> Type:
    if not isinstance(of, VectorType):
        return UNKNOWN
    return VectorType((*of.shape[:-1], 2 * of.shape[-1]) if of.shape else (2,), of.element, of.scalable)


def _halved(of: Type) -> Type:
    if not isinstance(of, VectorType) or not of.shape or of.shape[-1] % 2:
        return UNKNOWN
    return VectorType((*of.shape[:-1], of.shape[-1] // 2), of.element, of.scalable)


# How the second type of a relation follows from the first. UNKNOWN leaves the complaint to the first's constraint.
DERIVATIONS: dict[str, Callable[[Type], Type]] = {
    "pointee-of": lambda of: of.element if isinstance(of, PointerType) else UNKNOWN,
    "element-of": element_of,
    "bool-shaped": lambda of: with_element(of, BOOL),
    "doubled": _doubled,
    "halved": _halved,
    "bool-like": lambda of: VectorType((of.length,), BOOL) if isinstance(of, VectorType) else BOOL,
    "image-of": lambda of: of.element if isinstance(of, SampledImageType) else UNKNOWN,
    "sampled-type-of": lambda of: of.element.element if isinstance(of, SampledImageType) else UNKNOWN,
}
