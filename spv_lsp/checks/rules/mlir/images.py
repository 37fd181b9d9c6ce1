"""Image ops and their image operands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spv_lsp.checks.api import ParsedOp, Problem, Use, counted, listing, must_be, op_rule, shown, type_span
from spv_lsp.checks.codes.mlir import INCONSISTENT_TYPES, INVALID_IMAGE_OPERANDS, SHAPE_MISMATCH, UNSUITABLE_IMAGE
from spv_lsp.checks.queries import components, image_in
from spv_lsp.dialect import release_changes
from spv_lsp.model.types import FloatType, ImageType, SampledImageType, VectorType, scalar_of

# For each image operand that MLIR knows, in the order of their values: how many it has, and the ops that take it.
_OPERANDS = {
    "Bias": (1, ("ImplicitLod",), "ops that sample with an implicit level of detail"),
    "Lod": (1, ("ExplicitLod",), "ops that sample with an explicit level of detail"),
    "Grad": (2, ("ExplicitLod",), "ops that sample with an explicit level of detail"),
}
_WITH_LEVELS = ("Dim1D", "Dim2D", "Dim3D", "Cube")
_SIZES = {"Dim1D": 1, "Buffer": 1, "Dim2D": 2, "Cube": 2, "Rect": 2, "Dim3D": 3}


@op_rule(
    emits=[INVALID_IMAGE_OPERANDS],
    among=lambda kind: kind.can_have("operand_arguments"),
    when=lambda op: "operand_arguments" in op.operands,
)
def invalid_image_operands(op: ParsedOp) -> Iterator[Problem]:
    values = op.operands["operand_arguments"]
    if "image_operands" not in op.attributes:
        if values:
            message = 'this value needs an image operand that says what it is, such as ["Lod"]'
            yield INVALID_IMAGE_OPERANDS.at(values[0].span, message)
    elif release_changes.IMAGE_OPERAND_VALUES.has(op.dialect) and (problem := next(_operand_faults(op, values), None)):
        yield problem


def _operand_faults(op: ParsedOp, values: Sequence[Use]) -> Iterator[Problem]:
    span, image = op.span_of("image_operands"), image_in(op.uses[0].type)
    present = [name for name in _OPERANDS if name in op.keywords("image_operands")]
    if "Lod" in present and "Grad" in present:
        yield INVALID_IMAGE_OPERANDS.at(span, "Lod and Grad both set the level of detail; keep one")
    for name in present:
        if not op.key.endswith(_OPERANDS[name][1]) and not (name == "Lod" and _fetches_a_level(op)):
            yield INVALID_IMAGE_OPERANDS.at(span, f"in MLIR, {name} is only for {_OPERANDS[name][2]}")
        if image and name != "Grad" and image.dim not in _WITH_LEVELS:
            yield INVALID_IMAGE_OPERANDS.at(span, f"{name} needs a {listing(_WITH_LEVELS)} image, not {image.dim}")
    count = sum(_OPERANDS[name][0] for name in present)
    if count != len(values):
        message = f"MLIR expects {counted(count, 'value')} after these image operands, not {len(values)}"
        yield INVALID_IMAGE_OPERANDS.at(values[count].span if count < len(values) else span, message)
    for use in values:  # an op that has come this far has just one of the operands
        if wanted := _wanted(op, present[0], use, image):
            message = f"the value of {present[0]} must be {wanted}, not {shown(use.type)}"
            yield INVALID_IMAGE_OPERANDS.at(use.span, message)


def _fetches_a_level(op: ParsedOp) -> bool:
    return op.key == "ImageFetch" and release_changes.FETCHED_LEVELS.has(op.dialect)


def _wanted(op: ParsedOp, operand: str, use: Use, image: ImageType | None) -> str | None:
    if _fetches_a_level(op):
        return None if use.type.kind == "int" else "an integer"
    coordinate, count = op.type_of("coordinate"), 1
    if operand == "Grad" and isinstance(coordinate, VectorType):
        count = coordinate.length - (image is not None and image.arrayed == "Arrayed")
    if count == 1:
        return None if isinstance(use.type, FloatType) else "a float"
    fits = isinstance(use.type, VectorType) and use.type.length == count and isinstance(scalar_of(use.type), FloatType)
    return None if fits else f"a vector of {count} floats, one for each coordinate but the array layer"


@op_rule("ImageDrefGather", emits=[SHAPE_MISMATCH], when=lambda op: release_changes.UNDECLARED_GATHER.has(op.dialect))
def shape_mismatch_of_gather(op: ParsedOp) -> Iterator[Problem]:
    if components(op.result) != 4:
        yield must_be(SHAPE_MISMATCH, op, "result", "a vector of 4")


@op_rule("ImageQuerySize", emits=[UNSUITABLE_IMAGE, SHAPE_MISMATCH])
def unsuitable_image_for_size(op: ParsedOp) -> Iterator[Problem]:
    if not (image := image_in(op.type_of("image"))):
        return
    if image.dim not in _SIZES:
        yield UNSUITABLE_IMAGE.at(type_span(op, "image"), f"a {image.dim} image has no size to query")
    elif image.dim in _WITH_LEVELS and (image.sampling, image.sampler_use) == ("SingleSampled", "NeedSampler"):
        message = f"{op.name} needs a {image.dim} image to be MultiSampled, or not to be NeedSampler"
        yield UNSUITABLE_IMAGE.at(type_span(op, "image"), message)
    elif (count := _SIZES[image.dim] + (image.arrayed == "Arrayed")) != components(op.result):
        wanted = "a scalar" if count == 1 else f"a vector of {count}"
        yield must_be(SHAPE_MISMATCH, op, "result", wanted, f"the image is {image.dim} and {image.arrayed}")


@op_rule("SampledImage", emits=[UNSUITABLE_IMAGE, INCONSISTENT_TYPES])
def unsuitable_image_for_sampler(op: ParsedOp) -> Iterator[Problem]:
    image = op.type_of("image")
    if isinstance(image, ImageType) and image_in(op.result) is not image:
        yield must_be(INCONSISTENT_TYPES, op, "result", SampledImageType(image.prefix, image))
    elif isinstance(image, ImageType) and image.sampler_use == "NoSampler":
        yield UNSUITABLE_IMAGE.at(type_span(op, "image"), f"{op.name} cannot take a NoSampler image")
