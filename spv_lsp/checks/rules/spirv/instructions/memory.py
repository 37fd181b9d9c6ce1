"""What each storage class can hold, and which can be written."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import context_rule, op_rule
from spv_lsp.checks.queries.conditions import FINISHED, SHADER, VULKAN
from spv_lsp.checks.queries.module import has_decoration, pointer_of
from spv_lsp.checks.queries.types import BUFFER_CLASSES, without_array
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

READ_ONLY_STORAGE = Code(
    "read-only-storage",
    Severity.WARNING,
    """Memory in Input, UniformConstant and PushConstant cannot be written. Nor, in Vulkan, can a buffer in Uniform:
    one that a shader writes belongs in StorageBuffer.""",
    spec=["SPIR-V#Storage_Class", "VUID-StandaloneSpirv-Uniform-06925"],
)
MISSING_LAYOUT = Code(
    "missing-layout",
    Severity.WARNING,
    """The host reads and writes a shader's buffers, so their layout must be spelt out: an offset for each member of a
    struct, a stride for each array, and a stride and an order for each matrix.""",
    spec=["SPIR-V#ShaderValidation"],
)
BOOL_IN_INTERFACE = Code(
    "bool-in-interface",
    Severity.WARNING,
    """A bool has no defined size or bit pattern, so it cannot be in a buffer, nor in an input or output other than a
    built-in. Keep an integer there, and compare it with 0.""",
    spec=["SPIR-V#OpTypeBool"],
)

_READ_ONLY = ("Input", "UniformConstant", "PushConstant")
_ATOMICS = """And CompareExchange CompareExchangeWeak Exchange IAdd IDecrement IIncrement ISub Or SMax SMin UMax UMin
    Xor"""
_WRITERS = ("Store", "EXT.AtomicFAdd", *(f"Atomic{name}" for name in _ATOMICS.split()))
_LONGEST_CHAIN = 16


def _storage_class(pointer: Use) -> str:
    return pointer.type.storage_class if isinstance(pointer.type, PointerType) else ""


@op_rule(*_WRITERS, emits=[READ_ONLY_STORAGE], only_in=FINISHED)
def read_only_storage(op: ParsedOp) -> Iterator[Problem]:
    pointer = op.operands["ptr" if op.key == "Store" else "pointer"][0]
    if _storage_class(pointer) in _READ_ONLY:
        message = f"{op.name} cannot write here: the storage class {_storage_class(pointer)} is read-only"
        yield READ_ONLY_STORAGE.at(pointer.span, message)


@context_rule(
    "Store",
    emits=[READ_ONLY_STORAGE],
    when=lambda op: _storage_class(op.operands["ptr"][0]) == "Uniform",
    only_in=VULKAN,
)
def read_only_storage_in_uniform(op: Statement, context: Context) -> Iterator[Problem]:
    pointer = op.parsed.operands["ptr"][0]
    if _is_in_uniform_block(op, pointer, context):
        message = "in Vulkan a buffer in Uniform is read-only; put it in StorageBuffer to store to it"
        yield READ_ONLY_STORAGE.at(pointer.span, message, spec="VUID-StandaloneSpirv-Uniform-06925")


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


@op_rule("GlobalVariable", emits=[BOOL_IN_INTERFACE], only_in=FINISHED)
def bool_in_interface(op: ParsedOp) -> Iterator[Problem]:
    pointer = pointer_of(op)
    if pointer and _exposes_bool(op):
        message = f"a bool (i1) has no defined size, so it cannot be in {pointer.storage_class}; use an integer"
        yield BOOL_IN_INTERFACE.at(_span_of_type(op, BOOL), message)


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


@op_rule("GlobalVariable", emits=[MISSING_LAYOUT], only_in=SHADER)
def missing_layout(op: ParsedOp) -> Iterator[Problem]:
    gap, pointer = _layout_gap(op), pointer_of(op)
    if gap and pointer:
        message = f"in {pointer.storage_class}, {shortened(str(gap[0]))} {gap[1]}"
        yield MISSING_LAYOUT.at(_span_of_type(op, gap[0]), message)
