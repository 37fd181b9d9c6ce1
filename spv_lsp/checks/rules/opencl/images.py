"""Images under OpenCL."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, ParsedOp, Problem, Severity, op_rule
from spv_lsp.checks.queries import OPENCL, TYPE_SOURCES, holding, once_for, own_parts, span_of_type
from spv_lsp.checks.queries.images import type_fault
from spv_lsp.model.types import ImageType

IMAGE_NOT_IN_OPENCL = Code(
    "image-not-in-opencl",
    Severity.WARNING,
    """An image type of OpenCL has no channel type, and says whether the image is read or written. The dialect can
    write neither, so no image of it is valid in OpenCL. Pass the pixels in a buffer.""",
    spec=["OpenCL#_image_related_data_types"],
)


@op_rule(*TYPE_SOURCES, emits=[IMAGE_NOT_IN_OPENCL], only_in=OPENCL, when=holding("image"))
def image_not_in_opencl(op: ParsedOp) -> Iterator[Problem]:
    for found in own_parts(op):
        if isinstance(found, ImageType) and not type_fault(found):
            message = "in OpenCL an image needs an access qualifier, which the dialect cannot write; use a buffer"
            yield IMAGE_NOT_IN_OPENCL.at(span_of_type(op, found), message, only_in=once_for(found))
