"""What each storage class can hold, and which can be written."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, Context, ParsedOp, Problem, Severity, Statement, Use, context_rule, op_rule
from spv_lsp.checks.queries import (
    ATOMICS,
    FINISHED,
    VULKAN,
    contents,
    has_decoration,
    holding,
    pointer_of,
    span_of_type,
    storage_class_in,
    without_array,
)
from spv_lsp.checks.queries.types import BUFFER_CLASSES, READ_ONLY_CLASSES
from spv_lsp.model.types import BOOL, PointerType, StructType
from spv_lsp.targets.buffer_layout import is_decorated

READ_ONLY_STORAGE = Code(
    "read-only-storage",
    Severity.WARNING,
    """Memory in Input, UniformConstant, PushConstant and ShaderRecordBufferKHR cannot be written. Nor, in Vulkan, can a
    buffer in Uniform: one that a shader writes belongs in StorageBuffer.""",
    spec=["SPIR-V#Storage_Class", "VUID-StandaloneSpirv-Uniform-06925"],
)
BOOL_IN_INTERFACE = Code(
    "bool-in-interface",
    Severity.WARNING,
    """A bool has no defined size or bit pattern, so it cannot be in a buffer, nor in an input or output other than a
    built-in. Keep an integer there, and compare it with 0.""",
    spec=["SPIR-V#OpTypeBool"],
)

# Storage classes that the host or another stage sees. Those of ray tracing and task payloads may hold a bool.
_EXTERNAL = (*BUFFER_CLASSES, "Input", "Output", "Image", "AtomicCounter", "ShaderRecordBufferKHR")
_LONGEST_CHAIN = 16


@op_rule("Store", *ATOMICS, emits=[READ_ONLY_STORAGE], when=lambda op: op.key != "AtomicLoad", only_in=FINISHED)
def read_only_storage(op: ParsedOp) -> Iterator[Problem]:
    pointer = op.operands["ptr" if op.key == "Store" else "pointer"][0]
    if (found := storage_class_in(pointer.type)) in READ_ONLY_CLASSES:
        message = f"{op.name} cannot write here: the storage class {found} is read-only"
        yield READ_ONLY_STORAGE.at(pointer.span, message)


@context_rule(
    "Store",
    emits=[READ_ONLY_STORAGE],
    when=lambda op: storage_class_in(op.type_of("ptr")) == "Uniform",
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
            return isinstance(buffer, StructType) and not is_decorated(buffer, "BufferBlock")
        if not source.parsed.key.endswith("AccessChain") or not source.parsed.uses:
            return False
        op, pointer = source, source.parsed.uses[0]
    return False


def _exposes_bool(op: ParsedOp) -> bool:
    pointer = pointer_of(op)
    if pointer is None or pointer.storage_class not in _EXTERNAL:
        return False
    parts = list(contents(pointer.element))
    members = (member for part in parts if isinstance(part, StructType) for member in part.members)
    is_built_in = has_decoration(op, "BuiltIn") or any(is_decorated(member, "BuiltIn") for member in members)
    return BOOL in parts and not is_built_in


@op_rule("GlobalVariable", emits=[BOOL_IN_INTERFACE], only_in=FINISHED, when=holding("i1"))
def bool_in_interface(op: ParsedOp) -> Iterator[Problem]:
    pointer = pointer_of(op)
    if pointer and _exposes_bool(op):
        message = f"a bool (i1) has no defined size, so it cannot be in {pointer.storage_class}; use an integer"
        yield BOOL_IN_INTERFACE.at(span_of_type(op, BOOL), message)
