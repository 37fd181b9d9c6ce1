"""The relations that TableGen declares between an op's operands, results and attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import Stage, op_rule
from spv_lsp.checks.queries.relations import undeclared_relations
from spv_lsp.checks.queries.wording import must_be, role, shown, type_span
from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Relation
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import (
    NONE,
    CooperativeMatrixType,
    ImageType,
    SampledImageType,
    Type,
    VectorType,
    same,
    scalar_of,
    shape_of,
)
from spv_lsp.syntax.ops.infer_types import DERIVATIONS
from spv_lsp.text.spelling import listing

INCONSISTENT_TYPES = code(
    "inconsistent-types",
    """Each of the op's types is allowed, but they do not go together: one follows from another, as a loaded value's
    type follows from the pointer's. The message names the type that follows.""",
    bad="""
    spirv.func @norm(%v: vector<3xf32>) "None" {
      %length = spirv.GL.Length %v : vector<3xf32> -> f16
      spirv.Return
    }""",
    good="""
    spirv.func @norm(%v: vector<3xf32>) "None" {
      %length = spirv.GL.Length %v : vector<3xf32> -> f32
      spirv.Return
    }""",
)
SHAPE_MISMATCH = code(
    "shape-mismatch",
    """The numbers of components, rows or columns of the op's operands and result do not fit together. SPIR-V never
    broadcasts a scalar or drops a component by itself.""",
    bad="""
    spirv.func @round(%v: vector<3xf32>) "None" {
      %whole = spirv.ConvertFToS %v : vector<3xf32> to vector<4xi32>
      spirv.Return
    }""",
    good="""
    spirv.func @round(%v: vector<3xf32>) "None" {
      %whole = spirv.ConvertFToS %v : vector<3xf32> to vector<3xi32>
      spirv.Return
    }""",
)
INVALID_SCOPE = code(
    "invalid-scope",
    """An op that works across invocations is defined for certain execution scopes only: `Subgroup`, and for most
    of them `Workgroup`.""",
    bad="%first = spirv.GroupNonUniformElect <Device> : i1",
    good="%first = spirv.GroupNonUniformElect <Subgroup> : i1",
)
_FETCH = """
    !texture = !spirv.image<f32, {}, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
    spirv.func @texel(%image: !texture, %at: vector<3xi32>) "None" {{
      %texel = spirv.ImageFetch %image, %at : !texture, vector<3xi32> -> vector<4xf32>
      spirv.Return
    }}"""
UNSUITABLE_IMAGE = code(
    "unsuitable-image",
    """An image's type says how it can be used: its dimensionality, whether it is multisampled, and whether it is for
    a sampler or for storage. This op cannot work on an image of this type.""",
    bad=_FETCH.format("Cube"),
    good=_FETCH.format("Dim3D"),
)
_SAMPLE = """
    !texture = !spirv.sampled_image<!spirv.image<f32, Dim1D, NoDepth, NonArrayed, SingleSampled, NeedSampler, R8>>
    spirv.func @sample(%image: !texture, %x: f32) "None" {{
      %texel = spirv.ImageSampleImplicitLod %image, %x ["{}"], %x : !texture, f32, f32 -> vector<4xf32>
      spirv.Return
    }}"""
INVALID_IMAGE_OPERANDS = code(
    "invalid-image-operands",
    """The image operands in brackets must suit the op and the image, and each is followed by its own values: one for
    `Bias` or `Lod`, two for `Grad`.""",
    bad=_SAMPLE.format("Lod"),
    good=_SAMPLE.format("Bias"),
)

_REASONS = {
    "pointee-of": "what {} points to",
    "element-of": "the component type of {}",
    "bool-like": "one bool for each component of {}",
    "image-of": "the image in {}",
    "sampled-type-of": "the sampled type of {}",
}
# By the enum's name: the field of an image type, and what a message calls it.
_IMAGE_FIELDS = {
    "Dim": ("dim", "dimensionality"),
    "ImageSamplingInfo": ("sampling", "sampling"),
    "ImageSamplerUseInfo": ("sampler_use", "sampler use"),
}


def image_in(found: Type) -> ImageType | None:
    image = found.element if isinstance(found, SampledImageType) else found
    return image if isinstance(image, ImageType) else None


def _typed(op: ParsedOp, relation: Relation) -> list[tuple[str, Type]]:
    return [(name, found) for name in relation.names for found in op.types_of(name)]


def _same_type(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    values = _typed(op, relation)
    for name, found in values[1:]:
        if not same(found, values[0][1]):
            yield must_be(INCONSISTENT_TYPES, op, name, values[0][1], f"the type of {role(op, values[0][0])}")


def same_components(op: ParsedOp, name: str, wanted: Type, source: str) -> Iterator[Problem]:
    found = scalar_of(op.type_of(name))
    if not same(found, wanted):
        message = f"the components of {role(op, name)} must be {shown(wanted)}, as in {source}, not {shown(found)}"
        yield Problem(INCONSISTENT_TYPES, message, type_span(op, name))


def _same_element_type(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    values = _typed(op, relation)
    for name, _ in values[1:]:
        yield from same_components(op, name, scalar_of(values[0][1]), role(op, values[0][0]))


def different_shapes(op: ParsedOp, first: str, second: str) -> Problem:
    message = (
        f"{role(op, second)} of {op.name} must have as many components as {role(op, first)}, "
        f"but it is {shown(op.type_of(second))} and that is {shown(op.type_of(first))}"
    )
    return Problem(SHAPE_MISMATCH, message, type_span(op, second))


def _shape(op: ParsedOp, found: Type) -> object:
    if isinstance(found, CooperativeMatrixType) and not release_changes.SHAPED_MATRICES.has(op.dialect):
        return None, ()
    return shape_of(found), found.scalable if isinstance(found, VectorType) else ()


def _same_shape(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    values = _typed(op, relation)
    for name, found in values[1:]:
        if _shape(op, found) != _shape(op, values[0][1]):
            yield different_shapes(op, values[0][0], name)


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
            need = f"needs an image whose {noun} is {listing(keywords)}, not" if wanted else f"cannot use the {noun}"
            yield Problem(UNSUITABLE_IMAGE, f"{op.name} {need} {found}", type_span(op, relation.names[0]))


def _matches_sampled_type(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    image = image_in(op.type_of(relation.names[0]))
    if image and image.element is not NONE:
        yield from same_components(op, relation.names[1], image.element, "the image")


def scope_is(op: ParsedOp, name: str, scopes: tuple[str, ...]) -> Iterator[Problem]:
    found = op.keyword(name)
    if found and found not in scopes:
        message = f"the {name.replace('_', ' ')} of {op.name} must be {listing(scopes)}, not {found}"
        yield Problem(INVALID_SCOPE, message, op.span_of(name))


def _has_any_bit(op: ParsedOp, relation: Relation) -> Iterator[Problem]:
    name = relation.names[0]
    if not set(op.keywords(name)) & set(relation.values):
        message = f"{op.name} needs {listing(relation.values)} among its {name.replace('_', ' ')}"
        yield Problem(INVALID_IMAGE_OPERANDS, message, op.span_of(name))


_CHECKS: dict[str, Callable[[ParsedOp, Relation], Iterator[Problem]]] = {
    "same-type": _same_type,
    "same-element-type": _same_element_type,
    "same-shape": _same_shape,
    **dict.fromkeys(_REASONS, _derived),
    "image-is": _image_is,
    "image-is-not": _image_is,
    "matches-sampled-type": _matches_sampled_type,
    "enum-is": lambda op, relation: scope_is(op, relation.names[0], relation.values),
    "enum-has-any": _has_any_bit,
}


@op_rule(stage=Stage.DECLARED, when=lambda op: op.is_spirv and op.spec)
def relations_hold(op: ParsedOp) -> Iterator[Problem]:
    for relation in (*op.spec.relations, *undeclared_relations(op)) if op.spec else ():
        if relation.kind in _CHECKS and (problem := next(_CHECKS[relation.kind](op, relation), None)):
            yield problem
            return
