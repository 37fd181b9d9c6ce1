"""What each storage class can hold, and which can be written."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import Stage, context_rule
from spv_lsp.checks.codes.examples import shader
from spv_lsp.checks.queries.module import entry_points, for_vulkan, has_decoration, in_shader, pointer_of, warning
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp, Use
from spv_lsp.model.types import (
    BOOL,
    ArrayType,
    MatrixType,
    Member,
    PointerType,
    RuntimeArrayType,
    StructType,
    Type,
)
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_BUFFER = "spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(%s)>, StorageBuffer>"
_STORE = """
    %one = spirv.Constant 1.0 : f32
    %pointer = spirv.mlir.addressof @level : !spirv.ptr<f32, CLASS>
    spirv.Store "CLASS" %pointer, %one : f32
"""
_LEVEL = "spirv.GlobalVariable @level {location = 0 : i32} : !spirv.ptr<f32, CLASS>"
_VERTEX_SHADER = shader(_LEVEL, _STORE, 'spirv.EntryPoint "Vertex" @main, @level')

READ_ONLY_STORAGE = code(
    "read-only-storage",
    """Memory in Input, UniformConstant and PushConstant cannot be written. Nor, in Vulkan, can a buffer in Uniform:
    one that a shader writes belongs in StorageBuffer.""",
    bad=_VERTEX_SHADER.replace("CLASS", "Input"),
    good=_VERTEX_SHADER.replace("CLASS", "Output"),
    severity=Severity.WARNING,
)
MISSING_LAYOUT = code(
    "missing-layout",
    """The host reads and writes a shader's buffers, so their layout must be spelt out: an offset for each member of a
    struct, a stride for each array, and a stride and an order for each matrix.""",
    bad=shader(_BUFFER % "i32, !spirv.rtarray<f32>"),
    good=shader(_BUFFER % "i32 [0], !spirv.rtarray<f32, stride=4> [4]"),
    severity=Severity.WARNING,
)
BOOL_IN_INTERFACE = code(
    "bool-in-interface",
    """A bool has no defined size or bit pattern, so it cannot be in a buffer, nor in an input or output other than a
    built-in. Keep an integer there, and compare it with 0.""",
    bad=shader(_BUFFER % "i1 [0]"),
    good=shader(_BUFFER % "i32 [0]"),
    severity=Severity.WARNING,
)

BUFFER_CLASSES = ("StorageBuffer", "Uniform", "PushConstant")
_READ_ONLY = ("Input", "UniformConstant", "PushConstant")
_ATOMICS = """And CompareExchange CompareExchangeWeak Exchange IAdd IDecrement IIncrement ISub Or SMax SMin UMax UMin
    Xor"""
_WRITERS = ("Store", "EXT.AtomicFAdd", *(f"Atomic{name}" for name in _ATOMICS.split()))
_LONGEST_CHAIN = 16


def _written(op: ParsedOp) -> tuple[Use, str] | None:
    """The pointer that an op writes through, and its storage class, if that can be read-only."""
    for use in op.operands.get("ptr" if op.key == "Store" else "pointer", ()):
        found = use.type.storage_class if isinstance(use.type, PointerType) else ""
        if found in _READ_ONLY or (found == "Uniform" and op.key == "Store"):
            return use, found
    return None


@context_rule(*_WRITERS, stage=Stage.ADVICE, when=_written)
def storage_is_writable(op: Statement, context: Context) -> Iterator[Problem]:
    for pointer, storage_class in filter(None, [_written(op.parsed)]):
        if storage_class != "Uniform":
            if entry_points(op, context):
                message = f"{op.parsed.name} cannot write here: the storage class {storage_class} is read-only"
                yield warning(READ_ONLY_STORAGE, message, pointer.span)
        elif for_vulkan(op, context) and _is_in_uniform_block(op, pointer, context):
            message = "in Vulkan a buffer in Uniform is read-only; put it in StorageBuffer to store to it"
            yield warning(READ_ONLY_STORAGE, message, pointer.span)


def _is_in_uniform_block(op: Statement, pointer: Use, context: Context) -> bool:
    """Before there was StorageBuffer, a writable buffer was a struct in Uniform that is decorated BufferBlock."""
    for _ in range(_LONGEST_CHAIN):
        source = context.producer(op, pointer)
        if source is None or not source.parsed.is_verifiable or not isinstance(source.parsed.result, PointerType):
            return False
        if source.parsed.key == "mlir.addressof":
            buffer = without_array(source.parsed.result.element)
            return isinstance(buffer, StructType) and all(one.name != "BufferBlock" for one in buffer.decorations)
        if not source.parsed.key.endswith("AccessChain") or not source.parsed.uses:
            return False
        op, pointer = source, source.parsed.uses[0]
    return False


def without_array(of: Type) -> Type:
    """One binding can be an array of resources."""
    return of.element if isinstance(of, ArrayType | RuntimeArrayType) else of


def _contents(root: Type) -> Iterator[Type]:
    """A type and what lies inside it in memory, which leaves out what it points to."""
    pending, seen = [root], {root}
    while pending:
        found = pending.pop()
        yield found
        if not isinstance(found, PointerType):
            fresh = [part for part in dict.fromkeys(found.parts) if part not in seen]
            seen.update(fresh)
            pending += reversed(fresh)


def _span_of_type(op: ParsedOp, culprit: Type) -> Span:
    return next((mark.span for mark in op.marked("type") if mark.subject is culprit), op.span_of("type"))


def _exposes_bool(op: ParsedOp) -> bool:
    pointer = pointer_of(op)
    if pointer is None or pointer.storage_class not in (*BUFFER_CLASSES, "Input", "Output"):
        return False
    contents = list(_contents(pointer.element))
    members = (member for part in contents if isinstance(part, StructType) for member in part.members)
    is_built_in = has_decoration(op, "BuiltIn") or any("BuiltIn" in _decorations(member) for member in members)
    return BOOL in contents and not is_built_in


@context_rule("GlobalVariable", stage=Stage.ADVICE, when=_exposes_bool)
def bools_stay_inside(op: Statement, context: Context) -> Iterator[Problem]:
    pointer = pointer_of(op.parsed)
    if pointer and entry_points(op, context):
        message = f"a bool (i1) has no defined size, so it cannot be in {pointer.storage_class}; use an integer"
        yield warning(BOOL_IN_INTERFACE, message, _span_of_type(op.parsed, BOOL))


def _decorations(member: Member) -> set[str]:
    return {decoration.name for decoration in member.decorations}


def _layout_gap(op: ParsedOp) -> tuple[Type, str] | None:
    """The first type in a buffer whose layout is not given, and what it lacks."""
    pointer = pointer_of(op)
    if pointer is None or pointer.storage_class not in BUFFER_CLASSES:
        return None
    buffer = without_array(pointer.element)
    if not isinstance(buffer, StructType):
        return None
    if buffer is not pointer.element and not buffer.decorations:  # the serializer makes no Block of this one
        return None
    for part in _contents(buffer):
        if isinstance(part, ArrayType | RuntimeArrayType) and not part.stride:
            return part, "needs a stride, as in 'stride=4'"
        for member in part.members if isinstance(part, StructType) else ():
            given, inner = _decorations(member), member.type
            if member.offset is None and "Offset" not in given:
                return part, "needs an offset for each member, as in 'f32 [0]'"
            while isinstance(inner, ArrayType | RuntimeArrayType):
                inner = inner.element
            if isinstance(inner, MatrixType) and not ("MatrixStride" in given and given & {"RowMajor", "ColMajor"}):
                return inner, "needs a stride and an order after its offset, as in '[0, ColMajor, MatrixStride=16]'"
    return None


@context_rule("GlobalVariable", stage=Stage.ADVICE, when=_layout_gap)
def buffer_is_laid_out(op: Statement, context: Context) -> Iterator[Problem]:
    gap, pointer = _layout_gap(op.parsed), pointer_of(op.parsed)
    if gap and pointer and in_shader(op, context):
        message = f"in {pointer.storage_class}, {shortened(str(gap[0]))} {gap[1]}"
        yield warning(MISSING_LAYOUT, message, _span_of_type(op.parsed, gap[0]))
