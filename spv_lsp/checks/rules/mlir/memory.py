"""Variables, loads, stores, copies, atomics and barriers."""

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
    listing,
    must_be,
    name_of,
    op_rule,
    shown,
    storage_class_span,
    type_span,
)
from spv_lsp.checks.codes.mlir import (
    ALIASING_DECORATION,
    INCONSISTENT_TYPES,
    INVALID_ATTRIBUTE,
    INVALID_MEMORY_ACCESS,
    NOT_CONSTANT,
    TYPE_NOT_ALLOWED,
    UNDEFINED_SYMBOL,
    WRONG_STORAGE_CLASS,
    WRONG_SYMBOL_KIND,
)
from spv_lsp.checks.queries import is_physical, pointee
from spv_lsp.checks.queries.expectations import alignment_faults, points_into, same_components, same_pointee
from spv_lsp.checks.queries.origins import must_come_from, resolve, symbols_in
from spv_lsp.checks.queries.types import ATOMICS, BARRIERS, MEMORY_ORDERS, SEMANTICS_ATTRIBUTES
from spv_lsp.dialect import release_changes
from spv_lsp.model.types import ArrayType, PointerType, VectorType, same, scalar_of
from spv_lsp.semantics.module import is_imported

INVALID_MEMORY_SEMANTICS = Code(
    "invalid-memory-semantics",
    Severity.ERROR,
    """Memory semantics name at most one ordering: `Acquire`, `Release`, `AcquireRelease` or
    `SequentiallyConsistent`. To both acquire and release, write `AcquireRelease`.""",
    spec=["SPIR-V dialect"],
)

_BACKWARDS = {"Load": "MakePointerAvailable", "Store": "MakePointerVisible"}
# For the ops that take a pointer into some storage classes only: its name, and those.
_STORAGE_CLASSES = {
    "CL.sincos": ("cosval", "CrossWorkgroup", "Workgroup", "Function", "Generic"),
    "EXT.EmitMeshTasks": ("payload", "TaskPayloadWorkgroupEXT"),
    "LifetimeStart": ("pointer", "Function"),
    "LifetimeStop": ("pointer", "Function"),
}


@op_rule("Load", "Store", "CopyMemory", emits=[INVALID_MEMORY_ACCESS])
def invalid_memory_access(op: ParsedOp) -> Iterator[Problem]:
    yield from alignment_faults(op, "memory_access", "alignment")
    if op.key == "CopyMemory":
        yield from alignment_faults(op, "source_memory_access", "source_alignment")
    if release_changes.CHECKED_POINTER_VISIBILITY.has(op.dialect):
        yield from _visibility_faults(op)


def _visibility_faults(op: ParsedOp) -> Iterator[Problem]:
    for name in ("memory_access", "source_memory_access"):
        for bit in (bit for bit in op.keywords(name) if bit.startswith("MakePointer")):
            if bit == _BACKWARDS.get(op.key if name == "memory_access" else "Load"):
                yield INVALID_MEMORY_ACCESS.at(op.span_of(name), f"this access of {op.name} cannot have {bit}")
            elif "NonPrivatePointer" not in op.keywords(name):
                yield INVALID_MEMORY_ACCESS.at(op.span_of(name), f"{bit} needs NonPrivatePointer beside it")


@op_rule("Load", "Store", emits=[INCONSISTENT_TYPES])
def inconsistent_types_of_access(op: ParsedOp) -> Iterator[Problem]:
    wanted = pointee(op.type_of("ptr"))
    if not same(wanted, op.type_of("value")):
        yield must_be(INCONSISTENT_TYPES, op, "value", wanted, "what the pointer points to")


@op_rule("INTEL.SubgroupBlockRead", "INTEL.SubgroupBlockWrite", emits=[INCONSISTENT_TYPES])
def inconsistent_types_of_block_access(op: ParsedOp) -> Iterator[Problem]:
    wanted, value = pointee(op.type_of("ptr")), op.type_of("value")
    if not same(wanted, value.element if isinstance(value, VectorType) else value):
        yield must_be(
            INCONSISTENT_TYPES, op, "value", f"{shown(wanted)}, which the pointer points to, or a vector of it"
        )


@op_rule("CopyMemory", emits=[INCONSISTENT_TYPES])
def inconsistent_types_of_copy(op: ParsedOp) -> Iterator[Problem]:
    return same_pointee(op, "target", "source")


@op_rule(
    *BARRIERS,
    *ATOMICS,
    emits=[INVALID_MEMORY_SEMANTICS],
    when=lambda op: "Exchange" not in op.key or release_changes.CHECKED_EXCHANGES.has(op.dialect),
)
def invalid_memory_semantics(op: ParsedOp) -> Iterator[Problem]:
    for name in SEMANTICS_ATTRIBUTES:
        found = [ordering for ordering in MEMORY_ORDERS if ordering in op.keywords(name)]
        if len(found) > 1:
            remedy = "; write AcquireRelease for both" if found == ["Acquire", "Release"] else ""
            message = f"memory semantics have one ordering at most, not {listing(found, 'and')}{remedy}"
            yield INVALID_MEMORY_SEMANTICS.at(op.span_of(name), message)


@op_rule(
    "AtomicIIncrement",
    "AtomicIDecrement",
    emits=[TYPE_NOT_ALLOWED],
    when=lambda op: release_changes.UNDECLARED_ATOMICS.has(op.dialect),
)
def type_not_allowed_as_counter(op: ParsedOp) -> Iterator[Problem]:
    if pointee(op.type_of("pointer")).kind != "int":
        yield must_be(TYPE_NOT_ALLOWED, op, "pointer", "a pointer to an integer")


@op_rule(*_STORAGE_CLASSES, emits=[WRONG_STORAGE_CLASS])
def wrong_storage_class_of_pointer(op: ParsedOp) -> Iterator[Problem]:
    return points_into(op, *_STORAGE_CLASSES[op.key])


@op_rule("INTEL.MaskedGather", "INTEL.MaskedScatter", emits=[INCONSISTENT_TYPES])
def inconsistent_types_of_masked_access(op: ParsedOp) -> Iterator[Problem]:
    values = "fill_empty" if op.key == "INTEL.MaskedGather" else "input_vector"
    return same_components(op, values, pointee(scalar_of(op.type_of("ptr_vector"))), "the pointers")


@op_rule(
    "GlobalVariable",
    emits=[INVALID_ATTRIBUTE],
    when=lambda op: "initializer" in op.attributes and release_changes.CHECKED_IMPORTS.has(op.dialect),
)
def invalid_attribute_of_import(op: ParsedOp) -> Iterator[Problem]:
    if is_imported(op):
        yield INVALID_ATTRIBUTE.at(op.span_of("initializer"), "an imported variable cannot have an initializer")


@op_rule("Variable", emits=[WRONG_STORAGE_CLASS, INVALID_ATTRIBUTE])
def wrong_storage_class_of_variable(op: ParsedOp) -> Iterator[Problem]:
    pointer, instead = op.type_of("pointer"), name_of("GlobalVariable", op)
    declared = op.keyword("storage_class")
    if isinstance(pointer, PointerType) and (wrong := {declared or "Function", pointer.storage_class} - {"Function"}):
        message = f"{op.name} is for Function storage; declare a variable in {min(wrong)} with {instead}"
        yield WRONG_STORAGE_CLASS.at(storage_class_span(op, type_span(op, "pointer")), message)
    elif name := next((name for name in ("descriptor_set", "binding", "built_in") if name in op.attributes), None):
        what = "be a built-in" if name == "built_in" else "be bound to a descriptor"
        yield INVALID_ATTRIBUTE.at(op.span_of(name), f"only a {instead} can {what}")


@op_rule("Variable", emits=[ALIASING_DECORATION], when=lambda op: release_changes.ALIASING.has(op.dialect))
def aliasing_decoration_of_variable(op: ParsedOp) -> Iterator[Problem]:
    held = pointee(op.type_of("pointer"))
    if is_physical(held.element if isinstance(held, ArrayType) else held):
        found = [name for name in ("aliased_pointer", "restrict_pointer") if name in op.attributes]
        if len(found) != 1:
            message = "a variable that holds a physical pointer needs either {aliased_pointer} or {restrict_pointer}"
            yield ALIASING_DECORATION.at(op.span_of(found[-1] if found else "pointer"), message)


@context_rule("Variable", emits=[NOT_CONSTANT], when=lambda op: op.uses)
def not_constant_initializer(op: Statement, context: Context) -> Iterator[Problem]:
    keys = ("Constant", "mlir.referenceof", "mlir.addressof")
    if problem := must_come_from(op, op.parsed.uses[0], keys, "an initializer", context):
        yield problem


@op_rule("GlobalVariable", emits=[WRONG_STORAGE_CLASS, TYPE_NOT_ALLOWED])
def wrong_storage_class_of_global(op: ParsedOp) -> Iterator[Problem]:
    found = op.type_attribute("type")
    if not isinstance(found, PointerType):
        yield TYPE_NOT_ALLOWED.at(op.span_of("type"), f"a variable has a pointer type, not {shown(found)}")
    elif found.storage_class in ("Function", "Generic"):
        remedy = f"; use Private, or a {name_of('Variable', op)}" if found.storage_class == "Function" else ""
        message = f"a global variable cannot be in {found.storage_class} storage{remedy}"
        yield WRONG_STORAGE_CLASS.at(storage_class_span(op, op.span_of("type")), message)


@context_rule(
    "GlobalVariable", emits=[WRONG_SYMBOL_KIND, UNDEFINED_SYMBOL], when=lambda op: "initializer" in op.attributes
)
def wrong_symbol_kind_of_initializer(op: Statement, context: Context) -> Iterator[Problem]:
    keys = ["SpecConstant"]
    keys += ["SpecConstantComposite"] * release_changes.GLOBAL_FROM_COMPOSITE.has(op.parsed.dialect)
    keys += ["GlobalVariable"] * release_changes.GLOBAL_FROM_GLOBAL.has(op.parsed.dialect)
    for symbol in symbols_in(op.parsed, "initializer"):
        if isinstance(found := resolve(op, symbol, keys, context), Problem):
            yield found
