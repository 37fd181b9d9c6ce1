"""The image of an op, and whether SPIR-V has an image type at all."""

from __future__ import annotations

from spv_lsp.checks.api.wording import shown
from spv_lsp.checks.queries.types import image_in
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import BOOL, ImageType, SampledImageType, Type

IMAGE_ACCESSES = (
    "ImageDrefGather",
    "ImageFetch",
    "ImageRead",
    "ImageWrite",
    "ImageSampleExplicitLod",
    "ImageSampleImplicitLod",
    "ImageSampleProjDrefImplicitLod",
)


def type_fault(found: ImageType | SampledImageType) -> tuple[str | Type, str] | None:
    """The part of a type that SPIR-V forbids, and why."""
    if isinstance(found, SampledImageType):
        is_storage = found.element.sampler_use == "NoSampler"
        return ("NoSampler", "a sampled image cannot be NoSampler; write NeedSampler") if is_storage else None
    if found.element is BOOL or found.element.kind not in ("int", "float", "bf16", "none"):
        return (
            found.element,
            f"an image is made of integers or floats, one for each channel, not {shown(found.element)}",
        )
    if found.dim == "SubpassData" and found.sampler_use != "NoSampler":
        return found.sampler_use, f"a SubpassData image must be NoSampler, not {found.sampler_use}"
    if found.dim == "SubpassData" and found.format != "Unknown":
        return found.format, f"a SubpassData image has the format of its attachment; write Unknown, not {found.format}"
    return None


def image_of(op: ParsedOp) -> ImageType | None:
    """The image that an op accesses, unless its type is at fault, which is reported where it is declared."""
    image = image_in(op.uses[0].type)
    return image if image and not type_fault(image) else None
