"""The types that Vulkan gives to built-in variables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import op_rule
from spv_lsp.checks.queries.conditions import VULKAN
from spv_lsp.checks.queries.module import built_in_of, pointer_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import ArrayType, IntegerType, Type, VectorType
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import shortened

BUILT_IN_TYPE = Code(
    "built-in-type",
    Severity.WARNING,
    """Vulkan fixes the type of each built-in variable, and whether it is an input. Its integers have 32 bits, so code
    that was lowered with a 64-bit index type does not fit.""",
    spec=["Vulkan#interfaces-builtin-variables"],
)


class _Shape(NamedTuple):
    """Integers may have any sign."""

    scalar: str
    lanes: int = 0
    length: int | None = 0  # of an array; None for any

    def __str__(self) -> str:
        if self.length == 0:
            return f"vector<{self.lanes}x{self.scalar}>" if self.lanes else self.scalar
        return f"an array of {f'{self.length} ' if self.length else ''}{self.scalar}"

    def fits(self, found: Type) -> bool:
        if self.length != 0:
            if not isinstance(found, ArrayType) or self.length not in (None, found.length):
                return False
            found = found.element
        if self.lanes:
            if not isinstance(found, VectorType) or found.length != self.lanes:
                return False
            found = found.element
        return self.scalar == (f"i{found.width}" if isinstance(found, IntegerType) else str(found))


def _by_name(table: dict[_Shape, str]) -> dict[str, _Shape]:
    return {name: shape for shape, names in table.items() for name in names.split()}


_INPUTS = _by_name({
    _Shape("i1"): "FrontFacing HelperInvocation FullyCoveredEXT",
    _Shape("i32"): """BaseInstance BaseVertex DeviceIndex DrawIndex FragInvocationCountEXT InstanceIndex InvocationId
        LocalInvocationIndex NumSubgroups PatchVertices SampleId ShadingRateKHR SubgroupId SubgroupLocalInvocationId
        SubgroupSize VertexIndex ViewIndex SMCountNV SMIDNV WarpIDNV WarpsPerSMNV CullMaskKHR HitKindKHR
        IncomingRayFlagsKHR InstanceCustomIndexKHR RayGeometryIndexKHR""",
    _Shape("i32", 2): "FragSizeEXT",
    _Shape("i32", 3): "GlobalInvocationId LocalInvocationId NumWorkgroups WorkgroupId LaunchIdKHR LaunchSizeKHR",
    _Shape("i32", 4): "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask",
    _Shape("f32"): "RayTminKHR RayTmaxKHR",
    _Shape("f32", 2): "PointCoord SamplePosition",
    _Shape("f32", 3): """TessCoord BaryCoordKHR BaryCoordNoPerspKHR ObjectRayDirectionKHR ObjectRayOriginKHR
        WorldRayDirectionKHR WorldRayOriginKHR""",
    _Shape("f32", 4): "FragCoord",
})  # fmt: skip
_OTHERS = _by_name({
    _Shape("i32"): "Layer PrimitiveId PrimitiveShadingRateKHR ViewportIndex",
    _Shape("i32", length=None): "SampleMask",
    _Shape("f32"): "FragDepth PointSize",
    _Shape("f32", 4): "Position",
    _Shape("f32", length=None): "ClipDistance CullDistance",
    _Shape("f32", length=2): "TessLevelInner",
    _Shape("f32", length=4): "TessLevelOuter",
})  # fmt: skip


def _misfit(op: ParsedOp) -> str | None:
    """What Vulkan has against a built-in variable."""
    name, pointer = built_in_of(op), pointer_of(op)
    if name is None or pointer is None:
        return None
    if name.value == "WorkgroupSize":
        return "Vulkan takes the built-in WorkgroupSize only as a constant; use the sizes that LocalSize gives"
    shape, found = _INPUTS.get(name.value) or _OTHERS.get(name.value), pointer.element
    # Some stages see several vertices or primitives at once, each with its own value.
    each = found.element if name.value in _OTHERS and isinstance(found, ArrayType) else found
    if shape and not shape.fits(found) and not shape.fits(each):
        return f"in Vulkan the built-in {name.value} is {shape}, not {shortened(str(found))}"
    if name.value in _INPUTS and pointer.storage_class != "Input":
        return f"in Vulkan the built-in {name.value} is in the storage class Input, not {pointer.storage_class}"
    return None


@op_rule("GlobalVariable", emits=[BUILT_IN_TYPE], only_in=VULKAN)
def built_in_type(op: ParsedOp) -> Iterator[Problem]:
    if message := _misfit(op):
        yield BUILT_IN_TYPE.at(op.span_of("type"), message)
