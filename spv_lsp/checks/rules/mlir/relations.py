"""The relations that TableGen declares between an op's operands, results and attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from spv_lsp.checks.api import ParsedOp, Problem, counted, listing, must_be, op_rule, role, shown, type_span
from spv_lsp.checks.codes.mlir import (
    INCONSISTENT_TYPES,
    INVALID_IMAGE_OPERANDS,
    INVALID_SCOPE,
    SHAPE_MISMATCH,
    UNSUITABLE_IMAGE,
)
from spv_lsp.checks.queries import image_in
from spv_lsp.checks.queries.expectations import different_shapes, same_components, scope_is
from spv_lsp.checks.queries.undeclared_relations import undeclared_relations
from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Relation
from spv_lsp.model.attributes import IntegerAttr, TypedAttr
from spv_lsp.model.derived_types import DERIVATIONS
from spv_lsp.model.types import (
    BOOL,
    NONE,
    CooperativeMatrixType,
    ShapedType,
    Type,
    VectorType,
    same,
    scalar_of,
    shape_of,
)

_REASONS = {
    "pointee-of": "what {} points to",
    "element-of": "the component type of {}",
    "bool-like": "one bool for each component of {}",
    "bool-shaped": "one i1 for each element of {}",
    "doubled": "twice as long as {}",
    "halved": "half as long as {}",
    "image-of": "the image in {}",
    "sampled-type-of": "the sampled type of {}",
}
# By the enum's name: the field of an image type, and what a message calls it.
_IMAGE_FIELDS = {
    "Dim": ("dim", "dimensionality"),
    "ImageSamplingInfo": ("sampling", "sampling"),
    "ImageSamplerUseInfo": ("sampler_use", "sampler use"),
}


def _typed(op: ParsedOp, relation: Relation) -> list[tuple[str, Type]]:
    return [(name, found) for name in relation.names for found in op.types_of(name)]


def _have_open_shapes(first: Type, second: Type) -> bool:
    """MLIR takes a `?` or an unranked shape to fit any other. Nor do we know the shape of another dialect's type."""
    shapes = [one.shape for one in (first, second) if isinstance(one, ShapedType)]
    return any(shape is None or None in shape for shape in shapes) or "!" in (first.kind[:1], second.kind[:1])


def _same_type(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    values = _typed(op, relation)
    for name, found in values[1:]:
        if not same(found, values[0][1]) and not (op.is_source and found.kind == values[0][1].kind == "tensor"):
            yield must_be(INCONSISTENT_TYPES, op, name, values[0][1], f"the type of {role(op, values[0][0])}")


def _same_element_type(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    values = _typed(op, relation)
    for name, _ in values[1:]:
        yield from same_components(op, name, scalar_of(values[0][1]), role(op, values[0][0]))


def _shape(op: ParsedOp, found: Type) -> object:
    if isinstance(found, CooperativeMatrixType) and not release_changes.SHAPED_MATRICES.has(op.dialect):
        return None, ()
    return shape_of(found), found.scalable if isinstance(found, VectorType) else ()


def _same_shape(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    values = _typed(op, relation)
    for name, found in values[1:]:
        first, wanted = values[0]
        if _shape(op, found) == _shape(op, wanted):
            continue
        if not op.is_source:
            yield different_shapes(op, first, name)
        elif not _have_open_shapes(found, wanted):
            yield must_be(SHAPE_MISMATCH, op, name, f"of the same shape as {role(op, first)}", shown(wanted))


def _same_rank(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    (first, wanted), *others = ((name, shape_of(found)) for name, found in _typed(op, relation))
    for name, shape in others:
        if shape is not None and wanted is not None and len(shape) != len(wanted):
            yield must_be(SHAPE_MISMATCH, op, name, f"of rank {len(wanted)}", f"the rank of {role(op, first)}")


def _elements_of(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    whole, parts = relation.names
    vector, given = op.type_of(whole), op.types_of(parts)
    if isinstance(vector, VectorType) and len(given) != vector.length:
        message = f"{shown(vector)} has {counted(vector.length, 'element')}, but {op.name} lists {len(given)}"
        yield SHAPE_MISMATCH.at(type_span(op, whole), message)
    elif isinstance(vector, VectorType) and not all(same(found, vector.element) for found in given):
        message = f"each element of {shown(vector)} is {shown(vector.element)}"
        yield INCONSISTENT_TYPES.at(type_span(op, parts), message)


def _derived(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    source, name = relation.names
    wanted = DERIVATIONS[relation.kind](op.type_of(source))
    if op.types_of(source) and not same(wanted, op.type_of(name)):
        yield must_be(INCONSISTENT_TYPES, op, name, wanted, _REASONS[relation.kind].format(role(op, source)))


def _image_is(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    image, (enum, *keywords) = image_in(op.type_of(relation.names[0])), relation.values
    if image and enum in _IMAGE_FIELDS:
        field, noun = _IMAGE_FIELDS[enum]
        found, wanted = getattr(image, field), relation.kind == "image-is"
        if (found in keywords) != wanted:
            requirement = (
                f"needs an image whose {noun} is {listing(keywords)}, not" if wanted else f"cannot use the {noun}"
            )
            yield UNSUITABLE_IMAGE.at(type_span(op, relation.names[0]), f"{op.name} {requirement} {found}")


def _matches_sampled_type(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    image = image_in(op.type_of(relation.names[0]))
    if image and image.element is not NONE:
        yield from same_components(op, relation.names[1], image.element, "the image")


def _has_any_bit(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    name = relation.names[0]
    if not set(op.keywords(name)) & set(relation.values):
        message = f"{op.name} needs {listing(relation.values)} among its {name.replace('_', ' ')}"
        yield INVALID_IMAGE_OPERANDS.at(op.span_of(name), message)


def _element_types(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    """Blames the first name whose word fits no combination that those before it leave."""
    rows = [combination.split() for combination in relation.values]
    words = [_element_word(op, name) for name in relation.names]
    if any(word.startswith(("si", "ui")) for word in words):  # the combinations speak of signless integers only
        return
    for column, (name, word) in enumerate(zip(relation.names, words, strict=True)):
        if all(row[column] != word for row in rows):
            given = (f"{other} in '{earlier}'" for earlier, other in zip(relation.names[:column], words, strict=False))
            wanted = listing(dict.fromkeys(row[column] for row in rows))
            condition = f"with {listing(given, 'and')}, " if column else ""
            message = f"{condition}{role(op, name)} of {op.name} must have {wanted}, not {word}"
            yield INCONSISTENT_TYPES.at(op.span_of(name) if name in op.attributes else type_span(op, name), message)
            return
        rows = [row for row in rows if row[column] == word]


def _element_word(op: ParsedOp, name: str) -> str:
    value = op.attributes.get(name)
    if isinstance(value, IntegerAttr) and value.type is BOOL:
        return "true" if value.value else "false"
    return op.keyword(name) or str(scalar_of(value.type if isinstance(value, TypedAttr) else op.type_of(name)))


_CHECKS: dict[str, Callable[[ParsedOp, Relation], Iterator[Problem]]] = {
    "same-type": _same_type,
    "same-element-type": _same_element_type,
    "same-shape": _same_shape,
    "same-rank": _same_rank,
    "elements-of": _elements_of,
    **dict.fromkeys(_REASONS, _derived),
    "image-is": _image_is,
    "image-is-not": _image_is,
    "matches-sampled-type": _matches_sampled_type,
    "enum-is": lambda op, relation: scope_is(op, relation.names[0], relation.values),
    "element-types": _element_types,
    "enum-has-any": _has_any_bit,
}


@op_rule(
    emits=[INCONSISTENT_TYPES, INVALID_IMAGE_OPERANDS, INVALID_SCOPE, SHAPE_MISMATCH, UNSUITABLE_IMAGE],
    when=lambda op: (op.is_spirv or op.is_source) and op.spec,
)
def inconsistent_types_by_declaration(op: ParsedOp) -> Iterator[Problem]:
    for relation in (*op.spec.relations, *undeclared_relations(op)) if op.spec else ():
        if relation.kind in _CHECKS and (problem := next(_CHECKS[relation.kind](op, relation), None)):
            yield problem
            return
