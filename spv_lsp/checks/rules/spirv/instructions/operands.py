"""Types of operands and results that MLIR's verifier lets through, and SPIR-V does not."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Severity,
    Statement,
    context_rule,
    must_be,
    name_of,
    op_rule,
    role,
    shown,
    type_span,
)
from spv_lsp.checks.queries import FINISHED, SHADER, bits_of, components, pointee, signless
from spv_lsp.checks.queries.module_head import before
from spv_lsp.checks.queries.origins import CONSTANT_OPS, must_come_from
from spv_lsp.model.types import (
    BOOL,
    ArrayType,
    CooperativeMatrixType,
    IntegerType,
    PointerType,
    StructType,
    TensorArmType,
    Type,
    VectorType,
    scalar_of,
)

SIGNED_OPERAND = Code(
    "signed-operand",
    Severity.WARNING,
    """Most ops take integers of any signedness, but those for unsigned numbers, such as `UDiv` and `ConvertFToU`, take
    no signed ones. Write `i32` or `ui32` there, not `si32`.""",
    spec=["SPIR-V#_instructions"],
)
UNSUITABLE_OPERAND = Code(
    "unsuitable-operand",
    Severity.WARNING,
    """For some ops, MLIR's verifier accepts more types than SPIR-V does. For example, all operands of `GL.FClamp` have
    the type of its result, `GL.Cross` is for vectors of 3, and bf16 is only stored, converted and used in `Dot` and
    in cooperative matrices.""",
    spec=["SPIR-V#_instructions", "GLSL.std.450", "OpenCL.std", "SPV_KHR_bfloat16", "SPV_KHR_cooperative_matrix"],
)
INVALID_GROUP_OPERATION = Code(
    "invalid-group-operation",
    Severity.WARNING,
    """A partitioned group operation needs a ballot of four integers, which the dialect has no operand for.""",
    spec=["SPV_NV_shader_subgroup_partitioned"],
)

_REDUCTIONS = [
    f"GroupNonUniform{name}"
    for names in (
        "BitwiseAnd BitwiseOr BitwiseXor LogicalAnd LogicalOr LogicalXor",
        "FAdd FMax FMin FMul IAdd IMul SMax SMin UMax UMin",
    )
    for name in names.split()
]
_SHUFFLES = [f"GroupNonUniform{name}" for name in ("Shuffle", "ShuffleUp", "ShuffleDown", "ShuffleXor")]
_CONVERSIONS = ("ConvertFToS", "ConvertFToU", "ConvertSToF", "ConvertUToF", "FConvert", "SConvert", "UConvert")

# For each op, the operands and results that must not be signed.
_UNSIGNED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_REDUCTIONS, ("cluster_size",)),
    **dict.fromkeys(
        ("UDiv", "UMod", "UConvert", "ConvertFToU", "UMulExtended", "IAddCarry", "ISubBorrow"), ("result",)
    ),
    **dict.fromkeys(("GroupNonUniformUMax", "GroupNonUniformUMin"), ("result", "cluster_size")),
    **dict.fromkeys(("UDot", "UDotAccSat"), ("result", "vector1")),
    **dict.fromkeys(("SUDot", "SUDotAccSat"), ("vector2",)),
    "GroupNonUniformBroadcast": ("id",),
    "GroupNonUniformQuadSwap": ("direction",),
    "GroupNonUniformRotateKHR": ("delta", "cluster_size"),
}
_WITHOUT_BFLOAT = (
    *_SHUFFLES,
    *("GroupNonUniformBroadcast", "GroupNonUniformQuadSwap", "GroupNonUniformRotateKHR", "GroupNonUniformAllEqual"),
    *("MatrixTimesMatrix", "MatrixTimesScalar", "MatrixTimesVector", "VectorTimesMatrix", "VectorTimesScalar"),
    *("FAdd", "FSub", "FMul", "FDiv", "FNegate"),
)


def _component(found: Type) -> Type:
    return scalar_of(found.members[0].type if isinstance(found, StructType) and found.members else found)


@op_rule(*_UNSIGNED, emits=[SIGNED_OPERAND], only_in=SHADER)  # a kernel has no signed type at all
def signed_operand(op: ParsedOp) -> Iterator[Problem]:
    for name in filter(op.can_have, _UNSIGNED[op.key]):
        found = _component(op.type_of(name))
        is_packed = name.startswith("vector") and found is op.type_of(name)  # four bytes in one integer
        if isinstance(found, IntegerType) and found.sign == "si" and not is_packed:
            message = f"{role(op, name)} of {op.name} cannot be signed; use i{found.width} in place of {found}"
            yield SIGNED_OPERAND.at(type_span(op, name), message)
            return


@op_rule(
    "GL.FClamp",
    "GL.Fma",
    "GL.NClamp",
    "GL.SClamp",
    "GL.SmoothStep",
    "GL.UClamp",
    emits=[UNSUITABLE_OPERAND],
    only_in=FINISHED,
)
def unsuitable_operand_of_clamp(op: ParsedOp) -> Iterator[Problem]:
    def form(found: Type) -> object:
        """Integers may differ in signedness."""
        return (components(found), bits_of(found)) if isinstance(scalar_of(found), IntegerType) else found

    if name := next((name for name in op.operands if form(op.type_of(name)) != form(op.result)), None):
        yield _unsuitable(op, name, op.result, "the type of the result", "GLSL.std.450")


def _unsuitable(op: ParsedOp, name: str, wanted: str | Type, why: str = "", spec: str | None = None) -> Problem:
    problem = must_be(UNSUITABLE_OPERAND, op, name, wanted, why)
    return UNSUITABLE_OPERAND.at(problem.span, problem.message, spec=spec)


@op_rule("GL.Cross", emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_cross(op: ParsedOp) -> Iterator[Problem]:
    if components(op.result) != 3:
        yield _unsuitable(op, "result", "a vector of 3", spec="GLSL.std.450")


@op_rule("CL.ldexp", "CL.pown", "CL.rootn", emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_exponent(op: ParsedOp) -> Iterator[Problem]:
    _, exponent = op.operands
    if bits_of(scalar_of(op.type_of(exponent))) != 32:
        yield _unsuitable(op, exponent, "i32, or a vector of it", spec="OpenCL.std")


@op_rule("CL.printf", emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_printf(op: ParsedOp) -> Iterator[Problem]:
    text = op.type_of("format")
    character = held.element if isinstance(held := pointee(text), ArrayType) else held
    is_text = isinstance(character, IntegerType) and character.width == 8
    if bits_of(op.result) != 32:
        yield _unsuitable(op, "result", "i32", spec="OpenCL.std")
    elif isinstance(text, PointerType) and not (is_text and text.storage_class == "UniformConstant"):
        yield _unsuitable(op, "format", "a pointer to i8 in UniformConstant", spec="OpenCL.std")


@op_rule("CompositeConstruct", emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_vector(op: ParsedOp) -> Iterator[Problem]:
    if isinstance(op.result, VectorType) and len(op.uses) == 1:
        message = "a vector is built from at least two parts; this one is whole already, so use it as it is"
        yield UNSUITABLE_OPERAND.at(op.uses[0].span, message)


@op_rule("CompositeExtract", "CompositeInsert", emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_tensor(op: ParsedOp) -> Iterator[Problem]:
    if isinstance(op.type_of("composite"), TensorArmType):
        yield UNSUITABLE_OPERAND.at(type_span(op, "composite"), f"{op.name} cannot index into a tensor")


@context_rule(
    "GroupNonUniformQuadSwap",
    "GroupNonUniformBroadcast",
    emits=[UNSUITABLE_OPERAND],
    when=lambda op: len(op.uses) > 1,
    only_in=FINISHED,
)
def unsuitable_operand_at_run_time(op: Statement, context: Context) -> Iterator[Problem]:
    """MLIR holds a broadcast's id against the target's version, but the binary gets that of `requires`."""
    is_swap = op.parsed.key == "GroupNonUniformQuadSwap"
    what = "the direction" if is_swap else "before v1.5, the id"
    if problem := must_come_from(op, op.parsed.uses[1], CONSTANT_OPS, what, context):
        only_in = None if is_swap else before((1, 5))
        yield UNSUITABLE_OPERAND.at(problem.span, problem.message, related=problem.related, only_in=only_in)


@op_rule(*_CONVERSIONS, "Bitcast", emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_conversion(op: ParsedOp) -> Iterator[Problem]:
    source, result = op.type_of("operand"), op.result
    if isinstance(source, CooperativeMatrixType) and isinstance(result, CooperativeMatrixType):
        for noun, old, new in (("use", source.use, result.use), ("scope", source.scope, result.scope)):
            if old != new:
                message = f"{op.name} cannot change the {noun} of a cooperative matrix from {old} to {new}"
                yield UNSUITABLE_OPERAND.at(type_span(op, "result"), message, spec="SPV_KHR_cooperative_matrix")
                return


@op_rule("KHR.CooperativeMatrixLoad", "KHR.CooperativeMatrixStore", emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_matrix_access(op: ParsedOp) -> Iterator[Problem]:
    if scalar_of(pointee(op.type_of("pointer"))) is BOOL:
        yield _unsuitable(op, "pointer", "a pointer to numbers", spec="SPV_KHR_cooperative_matrix")


@op_rule(*_WITHOUT_BFLOAT, emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_bfloat(op: ParsedOp) -> Iterator[Problem]:
    use = op.uses[0]
    if scalar_of(use.type).kind == "bf16":
        message = f"{op.name} cannot work on {shown(use.type)}; convert it to f32 with {name_of('FConvert', op)}"
        yield UNSUITABLE_OPERAND.at(use.span, message, spec="SPV_KHR_bfloat16")


@op_rule("GroupBroadcast", "GroupNonUniformBroadcast", *_SHUFFLES, emits=[UNSUITABLE_OPERAND], only_in=FINISHED)
def unsuitable_operand_of_broadcast(op: ParsedOp) -> Iterator[Problem]:
    if op.result.kind not in ("int", "float", "bf16", "vector"):
        yield _unsuitable(op, "value", "a scalar or a vector")


@op_rule(*_REDUCTIONS, emits=[UNSUITABLE_OPERAND, INVALID_GROUP_OPERATION], only_in=FINISHED)
def unsuitable_operand_of_reduction(op: ParsedOp) -> Iterator[Problem]:
    operation = op.keyword("group_operation") or ""
    if signless(op.type_of("value")) is not signless(op.result):
        yield _unsuitable(op, "result", op.type_of("value"), "the type of the value")
    elif operation.startswith("Partitioned"):
        message = f"{operation} needs a ballot, which the dialect cannot write; use Reduce, a scan or ClusteredReduce"
        yield INVALID_GROUP_OPERATION.at(op.span_of("group_operation"), message)
