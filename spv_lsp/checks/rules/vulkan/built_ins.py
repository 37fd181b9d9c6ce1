"""Built-in variables: their names, and the types that Vulkan gives them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import Stage, context_rule, op_rule
from spv_lsp.checks.codes.examples import shader
from spv_lsp.checks.queries.module import for_vulkan, pointer_of, warning
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import StringAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import ArrayType, IntegerType, Type, VectorType
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import closest, did_you_mean, shortened

_ID = 'spirv.GlobalVariable @id built_in("%s") : !spirv.ptr<vector<3x%s>, Input>'
UNKNOWN_BUILT_IN = code(
    "unknown-built-in",
    "MLIR's parser takes any string as the name of a built-in. The serializer fails on one that it does not know.",
    bad=shader(_ID % ("GlobalInvocationID", "i32")),
    good=shader(_ID % ("GlobalInvocationId", "i32")),
    severity=Severity.WARNING,
)
BUILT_IN_TYPE = code(
    "built-in-type",
    """Vulkan fixes the type of each built-in variable, and whether it is an input. Its integers have 32 bits, so code
    that was lowered with a 64-bit index type does not fit.""",
    bad=shader(_ID % ("GlobalInvocationId", "i64"), capabilities="Shader, Int64", vulkan=True),
    good=shader(_ID % ("GlobalInvocationId", "i32"), capabilities="Shader, Int64", vulkan=True),
    severity=Severity.WARNING,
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


def _built_in(op: ParsedOp) -> StringAttr | None:
    name = op.attributes.get("built_in")
    return name if isinstance(name, StringAttr) else None


@op_rule("GlobalVariable", "Variable", stage=Stage.ADVICE, when=_built_in)
def built_in_exists(op: ParsedOp) -> Iterator[Problem]:
    name, known = _built_in(op), op.dialect.enums["BuiltIn"].cases
    if name is None or name.value in known:
        return
    from spv_lsp.dialect import khronos

    message = f"unknown built-in '{shortened(name.value)}', which the serializer will reject"
    if khronos.knows_keyword("BuiltIn", name.value):
        message = f"the serializer of MLIR {op.dialect.release} does not know the built-in '{name.value}'"
        meant = khronos.spelling_in(op.dialect, "BuiltIn", name.value)
    else:
        meant = closest(name.value, known)
    span = name.span if name.alias else name.span._replace(start=name.span.start + 1, end=name.span.end - 1)
    suggestion = None if name.alias else meant
    yield Problem(UNKNOWN_BUILT_IN, message + did_you_mean(meant), span, Severity.WARNING, suggestion=suggestion)


def _misfit(op: ParsedOp) -> str | None:
    """What Vulkan has against a built-in variable."""
    name, pointer = _built_in(op), pointer_of(op)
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


@context_rule("GlobalVariable", stage=Stage.ADVICE, when=_misfit)
def built_in_has_its_type(op: Statement, context: Context) -> Iterator[Problem]:
    message = _misfit(op.parsed)
    if message and for_vulkan(op, context):
        yield warning(BUILT_IN_TYPE, message, op.parsed.span_of("type"))
