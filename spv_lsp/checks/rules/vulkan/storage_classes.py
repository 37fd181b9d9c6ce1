"""The storage classes that Vulkan has, and those that it allows for an initializer or for an op's pointer."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, ParsedOp, Problem, Severity, listing, op_rule, storage_class_span
from spv_lsp.checks.codes.environments import standalone
from spv_lsp.checks.queries import TYPE_SOURCES, VULKAN, once_for, own_parts, span_of_type, storage_class_of
from spv_lsp.model.types import PointerType

STORAGE_CLASS_NOT_IN_VULKAN = Code(
    "storage-class-not-in-vulkan",
    Severity.WARNING,
    """Vulkan lacks OpenCL's storage classes: its global memory is StorageBuffer, not CrossWorkgroup. It also limits the
    storage classes that may have an initializer, and those that a cooperative matrix is loaded from or stored to.""",
    spec=[*map(standalone, ["None-04643", "OpVariable-04651", "OpVariable-04734", "Pointer-08973"])],
)

# Each of the others that Vulkan lacks needs a capability that it lacks too, which has its own code.
_FOREIGN = "CrossWorkgroup"
_FOR_MATRICES = ("StorageBuffer", "PhysicalStorageBuffer", "Workgroup")


@op_rule(*TYPE_SOURCES, emits=[STORAGE_CLASS_NOT_IN_VULKAN], only_in=VULKAN & once_for(_FOREIGN))
def storage_class_not_in_vulkan(op: ParsedOp) -> Iterator[Problem]:
    for part in own_parts(op):
        if isinstance(part, PointerType) and part.storage_class == _FOREIGN:
            message = f"Vulkan has no storage class {_FOREIGN}; use StorageBuffer"
            yield STORAGE_CLASS_NOT_IN_VULKAN.at(storage_class_span(op, span_of_type(op, part)), message)
            return


@op_rule("GlobalVariable", emits=[STORAGE_CLASS_NOT_IN_VULKAN], only_in=VULKAN)
def storage_class_not_in_vulkan_for_initializer(op: ParsedOp) -> Iterator[Problem]:
    found = storage_class_of(op)
    if "initializer" in op.attributes and found not in ("Output", "Private", _FOREIGN):
        message = f"in Vulkan a variable in {found} cannot have this initializer; only one in Private or Output can"
        rule = standalone("OpVariable-04734" if found == "Workgroup" else "OpVariable-04651")
        yield STORAGE_CLASS_NOT_IN_VULKAN.at(op.span_of("initializer"), message, spec=rule)


@op_rule("KHR.CooperativeMatrixLoad", "KHR.CooperativeMatrixStore", emits=[STORAGE_CLASS_NOT_IN_VULKAN], only_in=VULKAN)
def storage_class_not_in_vulkan_for_matrix(op: ParsedOp) -> Iterator[Problem]:
    pointer = op.type_of("pointer")
    if isinstance(pointer, PointerType) and pointer.storage_class not in (*_FOR_MATRICES, _FOREIGN):
        message = f"in Vulkan {op.name} works on {listing(_FOR_MATRICES, 'and')}, but not on {pointer.storage_class}"
        yield STORAGE_CLASS_NOT_IN_VULKAN.at(op.operands["pointer"][0].span, message, spec=standalone("Pointer-08973"))
