"""Image types, the coordinates that go with them, and image operands."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Severity,
    Statement,
    context_rule,
    counted,
    must_be,
    op_rule,
    shown,
)
from spv_lsp.checks.queries import (
    FINISHED,
    TYPE_SOURCES,
    bits_of,
    components,
    holding,
    once_for,
    own_parts,
    span_of_word,
)
from spv_lsp.checks.queries.images import IMAGE_ACCESSES, image_of, type_fault
from spv_lsp.checks.queries.origins import is_understood
from spv_lsp.model.types import FloatType, ImageType, IntegerType, SampledImageType, scalar_of

INVALID_IMAGE_TYPE = Code(
    "invalid-image-type",
    Severity.WARNING,
    """An image's first parameter is the number type of one channel. A sampled image cannot be `NoSampler`. A
    `SubpassData` image is `NoSampler`, and its format is `Unknown`.""",
    spec=["SPIR-V#OpTypeImage", "SPIR-V#OpTypeSampledImage"],
)
INVALID_IMAGE_ACCESS = Code(
    "invalid-image-access",
    Severity.WARNING,
    """A coordinate has a 32-bit component for each dimension of the image, one more for an array's layer, and one
    more for a projection. Levels of detail and gradients are 32-bit too. Of the image operands that take a value,
    MLIR can write only `Bias`, `Lod` and `Grad`, so it cannot give the `Sample` that a multisampled image needs.""",
    spec=["SPIR-V#_image_instructions", "SPIR-V#Image_Operands"],
)

_DIMENSIONS = {"Dim1D": 1, "Buffer": 1, "Dim2D": 2, "Rect": 2, "SubpassData": 2, "Dim3D": 3, "Cube": 3}
# The image operands that take values, in the order of those values.
_VALUES = {"Bias": 1, "Lod": 1, "Grad": 2} | dict.fromkeys(
    ("ConstOffset", "Offset", "ConstOffsets", "Sample", "MinLod", "MakeTexelAvailable", "MakeTexelVisible", "Offsets"),
    1,
)
_OF_OPERANDS = INVALID_IMAGE_ACCESS.spec[1]


@op_rule(*TYPE_SOURCES, emits=[INVALID_IMAGE_TYPE], only_in=FINISHED, when=holding("image"))
def invalid_image_type(op: ParsedOp) -> Iterator[Problem]:
    for found in own_parts(op):
        if isinstance(found, ImageType | SampledImageType) and (fault := type_fault(found)):
            word, message = fault
            spec = INVALID_IMAGE_TYPE.spec[isinstance(found, SampledImageType)]
            yield INVALID_IMAGE_TYPE.at(span_of_word(op, found, word), message, spec=spec, only_in=once_for(found))


@op_rule(*IMAGE_ACCESSES, emits=[INVALID_IMAGE_ACCESS], only_in=FINISHED)
def invalid_image_access(op: ParsedOp) -> Iterator[Problem]:
    image = image_of(op)
    if image and (problem := next(_access_faults(op, image), None) or next(_operand_faults(op, image), None)):
        # A slip in an image's type shows on every access to it.
        yield replace(problem, only_in=once_for((image, op.type_of("coordinate"), op.keywords("image_operands"))))


def _access_faults(op: ParsedOp, image: ImageType) -> Iterator[Problem]:
    coordinate, is_projected, is_arrayed = op.type_of("coordinate"), "Proj" in op.key, image.arrayed == "Arrayed"
    if is_projected and (is_arrayed or image.dim == "Cube"):
        word = "Arrayed" if is_arrayed else image.dim
        message = f"{op.name} cannot project onto an image that is {word}"
        yield INVALID_IMAGE_ACCESS.at(span_of_word(op, image, word), message)
    if image.sampling == "MultiSampled" and "Sample" not in op.keywords("image_operands"):
        message = f"{op.name} on a MultiSampled image needs the image operand Sample, whose value MLIR cannot write"
        yield INVALID_IMAGE_ACCESS.at(span_of_word(op, image, image.sampling), message, spec=_OF_OPERANDS)
    if is_projected and not isinstance(scalar_of(coordinate), FloatType):
        yield must_be(INVALID_IMAGE_ACCESS, op, "coordinate", "made of f32")
    if bits_of(scalar_of(coordinate)) != 32:
        yield must_be(INVALID_IMAGE_ACCESS, op, "coordinate", "made of 32-bit numbers")
    # To read or write an array of cubes, one number picks both the cube and its face.
    has_layer = is_arrayed and not (image.dim == "Cube" and op.key in ("ImageRead", "ImageWrite"))
    count = _DIMENSIONS.get(image.dim, 1) + has_layer + is_projected
    if components(coordinate) < count:
        why = f"the image is {image.dim}{' and Arrayed' * has_layer}{', and the last one divides' * is_projected}"
        yield must_be(INVALID_IMAGE_ACCESS, op, "coordinate", f"a vector of at least {count}", why)


def _operand_faults(op: ParsedOp, image: ImageType) -> Iterator[Problem]:
    flags, values = op.keywords("image_operands"), op.operands.get("operand_arguments", [])
    names = [name for name, count in _VALUES.items() if name in flags for _ in range(count)]
    if len(names) > len(values):
        message = f"{names[len(values)]} needs a value, and MLIR can write values only for Bias, Lod and Grad"
        yield INVALID_IMAGE_ACCESS.at(op.span_of("image_operands"), message, spec=_OF_OPERANDS)
    for name, use in zip(names, values, strict=False):
        count = _DIMENSIONS.get(image.dim, 1) if name == "Grad" else 1
        if name in ("Bias", "Lod", "Grad") and (components(use.type), bits_of(scalar_of(use.type))) != (count, 32):
            message = f"the value of {name} must be {counted(count, '32-bit number')}, not {shown(use.type)}"
            yield INVALID_IMAGE_ACCESS.at(use.span, message, spec=_OF_OPERANDS)
    texel = scalar_of(op.result)
    for name in ("SignExtend", "ZeroExtend"):
        is_integer = isinstance(texel, IntegerType) and (name == "SignExtend" or texel.sign != "si")
        if name in flags and op.results and not is_integer:
            wanted = "integers" if name == "SignExtend" else "integers that are not signed"
            message = f"{name} is for texels of {wanted}, not of {shown(texel)}"
            yield INVALID_IMAGE_ACCESS.at(op.span_of("image_operands"), message, spec=_OF_OPERANDS)


def _reads_subpass(op: ParsedOp) -> bool:
    image = image_of(op)
    return image is not None and image.dim == "SubpassData" and not any(_access_faults(op, image))


@context_rule("ImageRead", emits=[INVALID_IMAGE_ACCESS], when=_reads_subpass, only_in=FINISHED)
def invalid_image_access_of_subpass(op: Statement, context: Context) -> Iterator[Problem]:
    use = op.parsed.operands["coordinate"][0]
    value = context.definition(op, use)
    if value is None or not is_understood(source := value.statement.parsed) or not source.is_verifiable:
        return
    literal = source.attributes.get("value") if value.is_result and source.key == "Constant" else None
    digits = "" if literal is None or literal.alias else value.statement.word(literal.span).partition(">")[0]
    if literal is None or components(use.type) != 2 or set(digits) & set("123456789"):
        message = "a SubpassData image is read at the fragment's own place; give the constant dense<0> : vector<2xi32>"
        yield INVALID_IMAGE_ACCESS.at(use.span, message)
