"""Variables, loads, stores, copies, atomics and barriers."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import context_rule, op_rule
from spv_lsp.checks.queries.origins import must_come_from, resolve, symbols_in
from spv_lsp.checks.queries.wording import must_be, name_of, role, shown, storage_class_span, type_span
from spv_lsp.checks.rules.mlir.declared import INVALID_ATTRIBUTE, TYPE_NOT_ALLOWED
from spv_lsp.checks.rules.mlir.functions import ALIASING_DECORATION, is_physical
from spv_lsp.checks.rules.mlir.relations import INCONSISTENT_TYPES
from spv_lsp.dialect import release_changes
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import UNKNOWN, ArrayType, PointerType, Type, VectorType, same
from spv_lsp.text.spelling import listing

WRONG_STORAGE_CLASS = code(
    "wrong-storage-class",
    """The op takes or makes pointers of certain storage classes only. `spirv.Variable` is for `Function` storage,
    and `spirv.GlobalVariable` for the rest; a cast to or from `Generic` has `Workgroup`, `CrossWorkgroup` or
    `Function` on its other side.""",
    bad="spirv.GlobalVariable @scratch : !spirv.ptr<f32, Function>",
    good="spirv.GlobalVariable @scratch : !spirv.ptr<f32, Private>",
)
_LOAD = """
    spirv.func @read(%p: !spirv.ptr<f32, Function>) "None" {{
      %x = spirv.Load "Function" %p {} : f32
      spirv.Return
    }}"""
INVALID_MEMORY_ACCESS = code(
    "invalid-memory-access",
    """An alignment and the memory operand `Aligned` go together: neither stands without the other. A cooperative
    matrix's load cannot make a pointer available, nor its store make one visible.""",
    bad=_LOAD.format("{alignment = 4 : i32}"),
    good=_LOAD.format('["Aligned", 4]'),
)
INVALID_MEMORY_SEMANTICS = code(
    "invalid-memory-semantics",
    """Memory semantics name at most one ordering: `Acquire`, `Release`, `AcquireRelease` or
    `SequentiallyConsistent`. To both acquire and release, write `AcquireRelease`.""",
    bad="spirv.MemoryBarrier <Device>, <Acquire|Release>",
    good="spirv.MemoryBarrier <Device>, <AcquireRelease>",
)

_ORDERINGS = ("Acquire", "Release", "AcquireRelease", "SequentiallyConsistent")
_UPDATES = ("And", "IAdd", "IDecrement", "IIncrement", "ISub", "Or", "SMax", "SMin", "UMax", "UMin", "Xor")


def pointee(found: Type) -> Type:
    return found.element if isinstance(found, PointerType) else UNKNOWN


def points_into(op: ParsedOp, name: str, *classes: str) -> Iterator[Problem]:
    found = op.type_of(name)
    if isinstance(found, PointerType) and found.storage_class not in classes:
        message = f"{role(op, name)} of {op.name} must point into {listing(classes)}, not {found.storage_class}"
        yield Problem(WRONG_STORAGE_CLASS, message, storage_class_span(op, type_span(op, name)))


def alignment_faults(op: ParsedOp, access: str, alignment: str) -> Iterator[Problem]:
    aligned = "Aligned" in op.keywords(access)
    if aligned and alignment not in op.attributes:
        yield Problem(INVALID_MEMORY_ACCESS, "an Aligned access needs an alignment", op.span_of(access))
    elif op.integer(alignment) and not aligned and (op.keywords(access) or access not in op.attributes):
        yield Problem(INVALID_MEMORY_ACCESS, "only an Aligned access can have an alignment", op.span_of(alignment))


@op_rule("Load", "Store", "CopyMemory")
def alignment_goes_with_aligned(op: ParsedOp) -> Iterator[Problem]:
    yield from alignment_faults(op, "memory_access", "alignment")
    if op.key == "CopyMemory":
        yield from alignment_faults(op, "source_memory_access", "source_alignment")


@op_rule("Load", "Store")
def value_is_the_pointee(op: ParsedOp) -> Iterator[Problem]:
    wanted = pointee(op.type_of("ptr"))
    if not same(wanted, op.type_of("value")):
        yield must_be(INCONSISTENT_TYPES, op, "value", wanted, "what the pointer points to")


@op_rule("INTEL.SubgroupBlockRead", "INTEL.SubgroupBlockWrite")
def block_is_made_of_the_pointee(op: ParsedOp) -> Iterator[Problem]:
    wanted, value = pointee(op.type_of("ptr")), op.type_of("value")
    if not same(wanted, value.element if isinstance(value, VectorType) else value):
        yield must_be(
            INCONSISTENT_TYPES, op, "value", f"{shown(wanted)}, which the pointer points to, or a vector of it"
        )


def same_pointee(op: ParsedOp, first: str, second: str) -> Iterator[Problem]:
    wanted, found = pointee(op.type_of(first)), pointee(op.type_of(second))
    if not same(wanted, found):
        message = f"{role(op, second)} must point to {shown(wanted)}, as {role(op, first)} does, not to {shown(found)}"
        yield Problem(INCONSISTENT_TYPES, message, type_span(op, second))


@op_rule("CopyMemory")
def copy_keeps_the_type(op: ParsedOp) -> Iterator[Problem]:
    return same_pointee(op, "target", "source")


@op_rule("ControlBarrier", "MemoryBarrier", "EXT.AtomicFAdd", *(f"Atomic{name}" for name in _UPDATES))
def one_ordering_at_most(op: ParsedOp) -> Iterator[Problem]:
    for name in ("semantics", "memory_semantics"):
        found = [ordering for ordering in _ORDERINGS if ordering in op.keywords(name)]
        if len(found) > 1:
            remedy = "; write AcquireRelease for both" if found == ["Acquire", "Release"] else ""
            message = f"memory semantics have one ordering at most, not {listing(found, 'and')}{remedy}"
            yield Problem(INVALID_MEMORY_SEMANTICS, message, op.span_of(name))


@op_rule("AtomicIIncrement", "AtomicIDecrement", when=lambda op: release_changes.UNDECLARED_ATOMICS.has(op.dialect))
def counter_is_an_integer(op: ParsedOp) -> Iterator[Problem]:
    if pointee(op.type_of("pointer")).kind != "int":
        yield must_be(TYPE_NOT_ALLOWED, op, "pointer", "a pointer to an integer")


@op_rule("EXT.EmitMeshTasks")
def payload_is_shared_with_the_mesh(op: ParsedOp) -> Iterator[Problem]:
    return points_into(op, "payload", "TaskPayloadWorkgroupEXT")


@op_rule("Variable")
def variable_is_local(op: ParsedOp) -> Iterator[Problem]:
    pointer, instead = op.type_of("pointer"), name_of("GlobalVariable", op)
    declared = op.keyword("storage_class")
    if isinstance(pointer, PointerType) and (wrong := {declared or "Function", pointer.storage_class} - {"Function"}):
        message = f"{op.name} is for Function storage; declare a variable in {min(wrong)} with {instead}"
        yield Problem(WRONG_STORAGE_CLASS, message, storage_class_span(op, type_span(op, "pointer")))
    elif name := next((name for name in ("descriptor_set", "binding", "built_in") if name in op.attributes), None):
        what = "be a built-in" if name == "built_in" else "be bound to a descriptor"
        yield Problem(INVALID_ATTRIBUTE, f"only a {instead} can {what}", op.span_of(name))


@op_rule("Variable", when=lambda op: release_changes.ALIASING.has(op.dialect))
def physical_pointer_says_if_it_aliases(op: ParsedOp) -> Iterator[Problem]:
    held = pointee(op.type_of("pointer"))
    if is_physical(held.element if isinstance(held, ArrayType) else held):
        found = [name for name in ("aliased_pointer", "restrict_pointer") if name in op.attributes]
        if len(found) != 1:
            message = "a variable that holds a physical pointer needs either {aliased_pointer} or {restrict_pointer}"
            yield Problem(ALIASING_DECORATION, message, op.span_of(found[-1] if found else "pointer"))


@context_rule("Variable", when=lambda op: op.uses)
def initializer_is_constant(op: Statement, context: Context) -> Iterator[Problem]:
    keys = ("Constant", "mlir.referenceof", "mlir.addressof")
    if problem := must_come_from(op, op.parsed.uses[0], keys, "an initializer", context):
        yield problem


@op_rule("GlobalVariable")
def global_is_not_local(op: ParsedOp) -> Iterator[Problem]:
    found = op.type_attribute("type")
    if not isinstance(found, PointerType):
        yield Problem(TYPE_NOT_ALLOWED, f"a variable has a pointer type, not {shown(found)}", op.span_of("type"))
    elif found.storage_class in ("Function", "Generic"):
        remedy = f"; use Private, or a {name_of('Variable', op)}" if found.storage_class == "Function" else ""
        message = f"a global variable cannot be in {found.storage_class} storage{remedy}"
        yield Problem(WRONG_STORAGE_CLASS, message, storage_class_span(op, op.span_of("type")))


@context_rule("GlobalVariable", when=lambda op: "initializer" in op.attributes)
def global_initializer_is_constant(op: Statement, context: Context) -> Iterator[Problem]:
    keys = ["SpecConstant"]
    keys += ["SpecConstantComposite"] * release_changes.GLOBAL_FROM_COMPOSITE.has(op.parsed.dialect)
    keys += ["GlobalVariable"] * release_changes.GLOBAL_FROM_GLOBAL.has(op.parsed.dialect)
    for symbol in symbols_in(op.parsed, "initializer"):
        if isinstance(found := resolve(op, symbol, keys, context), Problem):
            yield found
