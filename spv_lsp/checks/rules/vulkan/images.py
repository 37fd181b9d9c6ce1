"""The images that Vulkan has, and how it lets a shader use them."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, ParsedOp, Problem, Severity, op_rule, result_span, shown
from spv_lsp.checks.queries import (
    TYPE_SOURCES,
    VULKAN,
    components,
    content_of,
    contents,
    holding,
    lacks_decoration,
    once_for,
    own_parts,
    span_of_word,
)
from spv_lsp.checks.queries.images import IMAGE_ACCESSES, image_of, type_fault
from spv_lsp.model.types import ArrayType, FloatType, ImageType, IntegerType, Type

_CHANNEL = "VUID-StandaloneSpirv-OpTypeImage-04656"
_SAMPLED = "VUID-StandaloneSpirv-OpTypeImage-04657"
_SUBPASS = "VUID-StandaloneSpirv-OpTypeImage-06214"
_FORMAT = "VUID-StandaloneSpirv-Image-04965"
_DEPTH = "VUID-StandaloneSpirv-OpImage-04777"
_READ = "VUID-StandaloneSpirv-Result-04780"
_TEXEL = "VUID-RuntimeSpirv-OpImageWrite-07112"
_ATTACHMENTS = "VUID-RuntimeSpirv-OpTypeImage-09644"
_STORE = "VUID-StandaloneSpirv-OpTypeImage-06924"

IMAGE_NOT_IN_VULKAN = Code(
    "image-not-in-vulkan",
    Severity.WARNING,
    """In Vulkan an image is made of f32, or of integers of 32 or 64 bits, and its format agrees with that: `R32f` is
    for `f32`, `R32i` for `si32`, and `R32ui` for `i32`. It is `NeedSampler` or `NoSampler`. A read gives four
    channels, a write gives all that the format has, a 3D image has no depth to compare with, and an image cannot be
    stored to a variable. An array of input attachments needs an index.""",
    spec=[_CHANNEL, _SAMPLED, _SUBPASS, _FORMAT, _DEPTH, _READ, _STORE, _TEXEL, _ATTACHMENTS],
)


def _channel_of(image_format: str) -> Type:
    """The type in which a shader sees a format's channels. Narrow ones are widened to 32 bits."""
    if not image_format.endswith("i"):
        return FloatType("f32", 32)
    return IntegerType(64 if "64" in image_format else 32, "i" if image_format.endswith("ui") else "si")


def _channel_count(image_format: str) -> int:
    """0 for Unknown."""
    return {"R11fG11fB10f": 3, "Rgb10A2": 4, "Rgb10a2ui": 4, "Unknown": 0}.get(
        image_format, len(image_format) - len(image_format.lstrip("Rgba"))
    )


def _fault(image: ImageType) -> tuple[str | Type, str, str] | None:
    """The word at fault, the message, and the rule."""
    channel = image.element
    size = channel.kind, getattr(channel, "width", 0)
    if size not in (("float", 32), ("int", 32), ("int", 64)):
        return channel, f"an image is made of f32, or of integers of 32 or 64 bits, not of {shown(channel)}", _CHANNEL
    if image.sampler_use == "SamplerUnknown":
        return image.sampler_use, "an image must be NeedSampler, or NoSampler if it is a storage image", _SAMPLED
    if image.dim == "SubpassData" and image.arrayed == "Arrayed":
        return image.arrayed, "a SubpassData image must be NonArrayed", _SUBPASS
    wanted = _channel_of(image.format)
    if image.format != "Unknown" and size != (wanted.kind, getattr(wanted, "width", 0)):
        return image.format, f"the format {image.format} is for an image of {wanted}, not of {shown(channel)}", _FORMAT
    return None


@op_rule(*TYPE_SOURCES, emits=[IMAGE_NOT_IN_VULKAN], only_in=VULKAN, when=holding("image"))
def image_not_in_vulkan(op: ParsedOp) -> Iterator[Problem]:
    for found in own_parts(op):
        if isinstance(found, ImageType) and not type_fault(found) and (fault := _fault(found)):
            word, message, rule = fault
            span = span_of_word(op, found, word)
            yield IMAGE_NOT_IN_VULKAN.at(span, f"in Vulkan {message}", spec=rule, only_in=once_for(found))


@op_rule(*IMAGE_ACCESSES, emits=[IMAGE_NOT_IN_VULKAN], only_in=VULKAN)
def image_not_in_vulkan_for_access(op: ParsedOp) -> Iterator[Problem]:
    image = image_of(op)
    if image is None or _fault(image):
        return
    if "Dref" in op.key and image.dim == "Dim3D":
        message = f"in Vulkan {op.name} cannot compare depths in a Dim3D image"
        yield IMAGE_NOT_IN_VULKAN.at(span_of_word(op, image, image.dim), message, spec=_DEPTH)
    elif op.key == "ImageRead" and components(op.result) != 4:
        message = f"in Vulkan {op.name} gives a vector of 4, whatever the format, not {shown(op.result)}"
        yield IMAGE_NOT_IN_VULKAN.at(result_span(op), message, spec=_READ)
    elif op.key == "ImageWrite" and components(texel := op.type_of("texel")) < _channel_count(image.format):
        channels = _channel_count(image.format)
        message = f"in Vulkan a write to {image.format} gives all its {channels} channels, not {shown(texel)}"
        yield IMAGE_NOT_IN_VULKAN.at(op.span_of("texel"), message, spec=_TEXEL)
    elif isinstance(image.element, IntegerType) and image.format != "Unknown":
        flags, wanted = op.keywords("image_operands"), _channel_of(image.format)
        flag = next((flag for flag in ("SignExtend", "ZeroExtend") if flag in flags), None)
        is_signed = flag == "SignExtend" if flag else image.element.sign == "si"
        if is_signed == image.format.endswith("ui"):
            signs = ("unsigned", "signed")
            remedy = f"remove {flag}" if flag else f"make the image of {wanted}"
            message = (
                f"the format {image.format} is {signs[not is_signed]}, but {flag or image.element} makes this access "
                f"{signs[is_signed]}; {remedy}"
            )
            span = op.span_of("image_operands") if flag else span_of_word(op, image, image.format)
            yield IMAGE_NOT_IN_VULKAN.at(span, message, spec=_FORMAT, only_in=once_for((image, flag)))


@op_rule("Store", emits=[IMAGE_NOT_IN_VULKAN], only_in=VULKAN)
def image_not_in_vulkan_for_store(op: ParsedOp) -> Iterator[Problem]:
    value = op.operands["value"][0]
    if any(isinstance(part, ImageType) for part in contents(value.type)):
        message = "in Vulkan an image cannot be stored; load it from its global variable wherever it is needed"
        yield IMAGE_NOT_IN_VULKAN.at(value.span, message, spec=_STORE)


@op_rule("GlobalVariable", emits=[IMAGE_NOT_IN_VULKAN], only_in=VULKAN, when=holding("image"))
def image_not_in_vulkan_as_attachments(op: ParsedOp) -> Iterator[Problem]:
    array = content_of(op)
    image = array.element if isinstance(array, ArrayType) else None
    if isinstance(image, ImageType) and image.dim == "SubpassData" and lacks_decoration(op, "InputAttachmentIndex"):
        message = "in Vulkan an array of input attachments needs an input_attachment_index"
        yield IMAGE_NOT_IN_VULKAN.at(op.span_of("type"), message, spec=_ATTACHMENTS)
