"""The storage classes that Vulkan has."""

from collections.abc import Iterator

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import op_rule
from spv_lsp.checks.queries.conditions import VULKAN
from spv_lsp.checks.queries.module import pointer_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.text.diagnostic import Severity

STORAGE_CLASS_NOT_IN_VULKAN = Code(
    "storage-class-not-in-vulkan",
    Severity.WARNING,
    "CrossWorkgroup is OpenCL's global memory. Vulkan has StorageBuffer in its place.",
    spec=["VUID-StandaloneSpirv-None-04643"],
)


@op_rule("GlobalVariable", emits=[STORAGE_CLASS_NOT_IN_VULKAN], only_in=VULKAN)
def storage_class_not_in_vulkan(op: ParsedOp) -> Iterator[Problem]:
    pointer = pointer_of(op)
    if op.symbol and pointer and pointer.storage_class == "CrossWorkgroup":
        message = "Vulkan has no storage class CrossWorkgroup; use StorageBuffer"
        yield STORAGE_CLASS_NOT_IN_VULKAN.at(op.symbol.span, message)
