"""Loads, stores, copies, atomics and access chains: their memory operands, and what they can reach."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api import (
    Code,
    Context,
    Fix,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Span,
    Statement,
    TextEdit,
    Use,
    context_rule,
    listing,
    name_of,
    op_rule,
    result_span,
    shortened,
    shown,
)
from spv_lsp.checks.queries import ATOMICS, FINISHED, SHADER, contents, holding, is_physical, pointee, storage_class_in
from spv_lsp.checks.queries.module_head import LOGICAL
from spv_lsp.checks.queries.types import READ_ONLY_CLASSES
from spv_lsp.model.attributes import EnumAttr
from spv_lsp.model.parsed_op import per_template
from spv_lsp.model.types import FloatType, IntegerType, RuntimeArrayType, Type
from spv_lsp.text.source import Source

MISSING_ALIGNMENT = Code(
    "missing-alignment",
    Severity.WARNING,
    """The driver cannot know how an address in PhysicalStorageBuffer is aligned, so each access through one says it
    with `Aligned`. The number is at least the size of the largest scalar that is read or written.""",
    spec=["VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708", "VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314"],
)
UNSHARED_MEMORY = Code(
    "unshared-memory",
    Severity.WARNING,
    """Atomics and `NonPrivatePointer` order the accesses of several invocations, so they are only for memory that
    invocations share. In Private, Output and a shader's Function storage, use a plain load and store.""",
    spec=["SPIR-V#_universal_validation_rules", "SPIR-V#Memory_Operands"],
)
RUNTIME_ARRAY_LOAD = Code(
    "runtime-array-load",
    Severity.WARNING,
    """A runtime array has no known size, so neither it nor a struct that holds it can be loaded whole. Reach one
    element with `AccessChain`, and load that.""",
    spec=["SPIR-V#OpLoad"],
)
NEGATIVE_INDEX = Code(
    "negative-index",
    Severity.WARNING,
    "An index into a logical pointer is never negative. It does not count from the end.",
    spec=["SPIR-V#OpAccessChain"],
)

# For each op, the names of its memory operands and of their alignments.
_OPERANDS = {
    "Load": {"memory_access": "alignment"},
    "Store": {"memory_access": "alignment"},
    "CopyMemory": {"memory_access": "alignment", "source_memory_access": "source_alignment"},
    "KHR.CooperativeMatrixLoad": {"memory_operand": "alignment"},
    "KHR.CooperativeMatrixStore": {"memory_operand": "alignment"},
}
_SHARED = ("StorageBuffer", "Workgroup", "Uniform", "PhysicalStorageBuffer", "CrossWorkgroup", "Generic", "Image")
_FOR_ATOMICS = (*_SHARED, "AtomicCounter", "TaskPayloadWorkgroupEXT")


def _pointers(op: ParsedOp) -> list[Use]:
    return op.uses[: 2 if op.key == "CopyMemory" else 1]


def _largest_scalar(of: Type) -> int:
    """In bytes."""
    sizes = (
        part.width // 8 if isinstance(part, IntegerType | FloatType) else 8 if is_physical(part) else 1
        for part in contents(of)
    )
    return max(1, *sizes)


def _is_left_out(op: ParsedOp, name: str) -> bool:
    """A copy's only memory operand holds for both of its pointers, wherever it is written."""
    return name == "memory_access" and op.attributes.keys().isdisjoint(_OPERANDS[op.key])


def _aligning(size: int, op: Statement, _: Source) -> tuple[Fix, ...]:
    """An access that states no alignment assumes its scalars' already. To raise a stated one is a new promise."""
    parsed, edits, is_raised = op.parsed, [], False
    is_matrix = parsed.key.startswith("KHR.")
    for name, alignment in _OPERANDS[parsed.key].items():
        access, number = parsed.attributes.get(name), parsed.integer(alignment)
        if number is not None and number < size:
            edits.append(TextEdit(op.range(parsed.span_of(alignment)), str(size)))
            is_raised = True
        elif isinstance(access, EnumAttr) and "Aligned" not in access.names:
            flags = "|".join([*(flag for flag in access.names if flag != "None"), "Aligned"])
            text = f"<{flags}>, {size}" if is_matrix else f'"{flags}", {size}'
            edits.append(TextEdit(op.range(access.span), text))
        elif _is_left_out(parsed, name):
            end = parsed.uses[-1].span
            edits.append(TextEdit(op.range(Span(end.end, end.end)), f' ["Aligned", {size}]'))
    title = f"State an alignment of {size}"
    if is_raised:
        title = f"Raise the alignment to {size} (the address must then be a multiple of {size})"
    return (Fix(title, tuple(edits), preferred=True, safe=not is_raised),)


@op_rule(*_OPERANDS, emits=[MISSING_ALIGNMENT], only_in=FINISHED)
def missing_alignment(op: ParsedOp) -> Iterator[Problem]:
    pointer = next((use for use in _pointers(op) if is_physical(use.type)), None)
    if pointer is None:
        return
    size = _largest_scalar(op.result if op.key.endswith("MatrixLoad") else pointee(pointer.type))
    fixes = None if op.is_generic else partial(_aligning, size)
    for name, alignment in _OPERANDS[op.key].items():
        number = op.integer(alignment)
        if "Aligned" not in op.keywords(name) and (name in op.attributes or _is_left_out(op, name)):
            message = f"{op.name} through a PhysicalStorageBuffer pointer must state its alignment; add Aligned, {size}"
            span = op.span_of(name) if name in op.attributes else pointer.span
            yield MISSING_ALIGNMENT.at(span, message, fixes=fixes)
            return
        if number is not None and number < size:
            message = f"the alignment must be at least {size}, the size of the largest scalar here, not {number}"
            yield MISSING_ALIGNMENT.at(op.span_of(alignment), message, fixes=fixes, spec=MISSING_ALIGNMENT.spec[1])
            return


@op_rule(*_OPERANDS, emits=[UNSHARED_MEMORY], only_in=FINISHED)
def unshared_memory_of_access(op: ParsedOp) -> Iterator[Problem]:
    name = next((name for name in _OPERANDS[op.key] if "NonPrivatePointer" in op.keywords(name)), None)
    unshared = [found for use in _pointers(op) if (found := storage_class_in(use.type)) and found not in _SHARED]
    if name and unshared:
        message = f"NonPrivatePointer is for memory in {listing(_SHARED)}, not in {unshared[0]}; remove it"
        yield UNSHARED_MEMORY.at(op.span_of(name), message, spec=UNSHARED_MEMORY.spec[1])


@op_rule(*ATOMICS, emits=[UNSHARED_MEMORY], only_in=FINISHED)
def unshared_memory_of_atomic(op: ParsedOp) -> Iterator[Problem]:
    pointer = op.operands["pointer"][0]
    found = storage_class_in(pointer.type)
    if found and found not in (*_FOR_ATOMICS, *READ_ONLY_CLASSES):
        message = f"{op.name} needs memory that invocations share, such as Workgroup or StorageBuffer, not {found}"
        yield UNSHARED_MEMORY.at(pointer.span, message, only_in=SHADER if found == "Function" else None)


@op_rule("Load", emits=[RUNTIME_ARRAY_LOAD], only_in=FINISHED, when=holding("rtarray"))
def runtime_array_load(op: ParsedOp) -> Iterator[Problem]:
    if array := next((part for part in contents(op.result) if isinstance(part, RuntimeArrayType)), None):
        message = f"{shown(array)} has no known size, so it cannot be loaded; reach an element with "
        yield RUNTIME_ARRAY_LOAD.at(result_span(op), message + name_of("AccessChain", op))


@per_template
def _signed_indices(op: ParsedOp) -> list[Use]:
    """The serializer writes a signless -1 as a large unsigned number, which spirv-val lets pass."""
    indices = () if is_physical(op.result) else op.operands["indices"]
    return [use for use in indices if isinstance(use.type, IntegerType) and use.type.sign == "si"]


@context_rule(
    "AccessChain",
    "InBoundsAccessChain",
    "PtrAccessChain",
    emits=[NEGATIVE_INDEX],
    when=_signed_indices,
    only_in=LOGICAL & FINISHED,
)
def negative_index(op: Statement, context: Context) -> Iterator[Problem]:
    for use in _signed_indices(op.parsed):
        if (value := context.constant(op, use) or 0) < 0:
            name, source = f"%{shortened(op.name(use))}", context.producer(op, use)
            message = f"an index cannot be negative, but {name} is {value}"
            related = (Related(source, None, f"{name} is defined here"),)
            yield NEGATIVE_INDEX.at(use.span, message, related=related, duplicate_key=source)
