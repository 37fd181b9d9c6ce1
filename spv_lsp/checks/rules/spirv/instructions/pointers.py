"""What can be done with a logical pointer, which has no address. A missing capability is `specified_ops.py`'s."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from spv_lsp.checks.api import (
    Code,
    Context,
    Op,
    ParsedOp,
    Problem,
    Related,
    Role,
    Severity,
    Span,
    Statement,
    Value,
    context_rule,
    dataflow,
    labels,
    name_of,
    op_rule,
    shortened,
    shown,
)
from spv_lsp.checks.queries import (
    FINISHED,
    SHADER,
    contents,
    is_physical,
    once_for,
    pointee,
    span_of_type,
    variable_pointer,
    without_array,
)
from spv_lsp.checks.queries.branches import branches_to
from spv_lsp.checks.queries.module_head import LOGICAL, not_requiring, requiring, with_model
from spv_lsp.checks.queries.types import ACCESS_CHAINS
from spv_lsp.ir.nodes import order
from spv_lsp.model.types import UNKNOWN, MatrixType, PointerType, StructType, Type, member_type
from spv_lsp.semantics.operations import operation_of

LOGICAL_POINTER = Code(
    "logical-pointer",
    Severity.WARNING,
    """Under the addressing models Logical and PhysicalStorageBuffer64, a pointer outside PhysicalStorageBuffer has no
    address: the driver must see which variable it names. So it cannot be cast, kept in a variable, selected or
    returned, and a call takes only a pointer to a whole variable. The variable-pointers capabilities lift most of
    that for StorageBuffer and Workgroup.""",
    spec=["SPIR-V#_universal_validation_rules", "SPV_KHR_variable_pointers"],
)
POINTER_STRIDE = Code(
    "pointer-stride",
    Severity.WARNING,
    """In a shader, `PtrAccessChain` steps through a buffer by the stride of its pointer's type, and the dialect has no
    way to give a pointer type a stride. Point to an array with a stride, and index that with `AccessChain`.""",
    spec=["SPIR-V#OpPtrAccessChain"],
)

# The storage classes in which a pointer can be chosen at run time, with the capability that allows it.
_VARIABLE = {"StorageBuffer": "VariablePointersStorageBuffer", "Workgroup": "VariablePointers"}
_PASSABLE = ("UniformConstant", "Function", "Private", "Workgroup", "AtomicCounter", "StorageBuffer")
_ACTIONS = {
    "Select": "be selected",
    "Load": "be loaded from memory",
    "PtrAccessChain": "be stepped to a neighbouring element",
    "func": "be returned",
}

_LAID_OUT_WORKGROUP = requiring("WorkgroupMemoryExplicitLayoutKHR")
# Without either capability, the lack of it is what gets reported.
_WITHIN_ONE_BUFFER = not_requiring("VariablePointers") & requiring("VariablePointersStorageBuffer")


def _logical(found: Type) -> str | None:
    """The storage class of a logical pointer; None for any other type."""
    return found.storage_class if isinstance(found, PointerType) and not is_physical(found) else None


def _is_fixed(found: Type) -> bool:
    """Whether it is a pointer that no capability lets a shader choose at run time."""
    return _logical(found) not in (None, *_VARIABLE)


def _cannot(found: Type, action: str, span: Span) -> Problem:
    message = (
        f"with logical addressing a pointer into {_logical(found)} cannot {action}; only one into StorageBuffer or "
        "Workgroup can, with the capability VariablePointers"
    )
    return LOGICAL_POINTER.at(span, message, only_in=once_for(found))


@op_rule("Variable", "GlobalVariable", emits=[LOGICAL_POINTER], only_in=LOGICAL & FINISHED)
def logical_pointer_in_variable(op: ParsedOp) -> Iterator[Problem]:
    variable = variable_pointer(op)
    held = [part for part in contents(variable.element if variable else UNKNOWN) if _logical(part)]
    if fixed := next(filter(_is_fixed, held), None):
        yield _cannot(fixed, "be kept in a variable", span_of_type(op, fixed))
    elif held and variable and variable.storage_class not in ("Function", "Private"):
        message = (
            f"a variable that holds a logical pointer must be in Function or Private, not {variable.storage_class}"
        )
        yield LOGICAL_POINTER.at(span_of_type(op, held[0]), message)


@op_rule(*_ACTIONS, emits=[LOGICAL_POINTER], only_in=LOGICAL & FINISHED)
def logical_pointer_as_result(op: ParsedOp) -> Iterator[Problem]:
    for found in op.signature.results if op.signature else [op.result]:
        if _is_fixed(found):
            written = [mark.span for mark in op.marked("type") if mark.subject is found]
            yield _cannot(found, _ACTIONS[op.key], written[-1] if written else op.span)
        elif _logical(found) and (what := _unreachable_pointee(pointee(found))):
            yield LOGICAL_POINTER.at(span_of_type(op, found), f"a pointer to {what} cannot {_ACTIONS[op.key]}")


def _unreachable_pointee(target: Type) -> str | None:
    """What a pointer that is chosen at run time may not point to."""
    element = without_array(target)
    if element is not target and _is_block(element):
        return "an array of Block structs"
    return "a matrix, or to what holds one," if any(isinstance(part, MatrixType) for part in contents(target)) else None


def _is_block(found: Type) -> bool:
    return isinstance(found, StructType) and any(one.name in ("Block", "BufferBlock") for one in found.decorations)


@op_rule(
    "Bitcast",
    "InBoundsPtrAccessChain",
    "CompositeConstruct",
    "CompositeExtract",
    "CompositeInsert",
    emits=[LOGICAL_POINTER],
    only_in=LOGICAL & FINISHED,
)
def logical_pointer_as_operand(op: ParsedOp) -> Iterator[Problem]:
    if use := next((use for use in op.uses if _logical(use.type)), None):
        message = f"with logical addressing {op.name} cannot take a pointer into {_logical(use.type)}"
        yield LOGICAL_POINTER.at(use.span, message)
    elif _logical(op.result):
        message = f"with logical addressing {op.name} cannot give a pointer into {_logical(op.result)}"
        yield LOGICAL_POINTER.at(span_of_type(op, op.result), message)


def _pointer_arguments(op: ParsedOp) -> list[int]:
    """The positions of a label's arguments that are logical pointers."""
    bindings = op.bindings if op.role is Role.LABEL else ()
    return [index for index, binding in enumerate(bindings) if _logical(binding.types[0])]


@context_rule(emits=[LOGICAL_POINTER], among=labels, when=_pointer_arguments, only_in=LOGICAL & FINISHED)
def logical_pointer_as_block_argument(label: Statement, context: Context) -> Iterator[Problem]:
    for index in _pointer_arguments(label.parsed):
        binding = label.parsed.bindings[index]
        found = binding.types[0]
        if not any(branches_to(label, context.blocks(label.region))):  # as for the parameters of a function
            continue
        if _is_fixed(found):
            yield _cannot(found, "be the argument of a block", binding.span)
        elif what := _unreachable_pointee(pointee(found)):
            yield LOGICAL_POINTER.at(binding.span, f"a pointer to {what} cannot be the argument of a block")
        else:
            needed = _VARIABLE[_logical(found) or ""]
            message = f"a pointer into {_logical(found)} as the argument of a block needs the capability {needed}"
            yield LOGICAL_POINTER.at(binding.span, message, only_in=not_requiring(needed) & once_for(found))
            yield from _faults_of_choice(binding.span, Value(label, binding, context))


@context_rule(
    "Select", emits=[LOGICAL_POINTER], when=lambda op: _logical(op.result) in _VARIABLE, only_in=LOGICAL & FINISHED
)
def logical_pointer_in_selection(op: Statement, context: Context) -> Iterator[Problem]:
    if not _unreachable_pointee(pointee(op.parsed.result)) and (chosen := Op(op, context).result):
        yield from _faults_of_choice(op.parsed.span, chosen)


class _Derivation(NamedTuple):
    """Where a pointer comes from, back through access chains, selections and block arguments."""

    addresses: frozenset[Statement] = frozenset()  # the first `mlir.addressof` of each variable; two are enough
    into_matrix: Statement | None = None  # the first access chain that goes into a matrix


@dataflow(start=_Derivation())
def _derivation(pointer: Value, derivation_of: Callable[[Value], _Derivation]) -> _Derivation:
    op, operation = pointer.producer, None if pointer.producer else operation_of(pointer)
    bases, own = list(operation.operands if operation else ()), _Derivation()
    if op and op.parsed.is_verifiable:
        bases = op.operands()[:1] if op.key in ACCESS_CHAINS else op.operands()[1:] if op.key == "Select" else []
        if op.key == "mlir.addressof":
            own = _Derivation(frozenset([op.statement]))
        elif op.key in ACCESS_CHAINS and _enters_matrix(op.statement, op.context):
            own = _Derivation(into_matrix=op.statement)
    parts = [own, *(derivation_of(base) for base in bases if base)]
    addresses: dict[tuple[str, ...], Statement] = {}
    for address in sorted((address for part in parts for address in part.addresses), key=order):
        addresses.setdefault(address.parsed.references, address)
    chains = [part.into_matrix for part in parts if part.into_matrix]
    return _Derivation(frozenset(list(addresses.values())[:2]), min(chains, key=order, default=None))


def _enters_matrix(chain: Statement, context: Context) -> bool:
    inner: Type | None = pointee(chain.parsed.type_of("base_ptr"))
    for index in chain.parsed.operands["indices"]:
        if inner is None or isinstance(inner, MatrixType):
            break
        inner = member_type(inner, context.constant(chain, index) or 0)
    return isinstance(inner, MatrixType)


def _faults_of_choice(span: Span, pointer: Value) -> Iterator[Problem]:
    addresses, chain = _derivation(pointer)
    if chain:
        message = "a pointer that is chosen at run time cannot point into a matrix; load the values, and choose one"
        yield LOGICAL_POINTER.at(span, message, related=(Related(chain, None, "this goes into a matrix"),))
    elif len(addresses) > 1 and _logical(pointer.type) == "StorageBuffer":
        first, second = (shortened(address.parsed.references[0]) for address in sorted(addresses, key=order))
        message = f"choosing between pointers into @{first} and @{second} needs the capability VariablePointers"
        yield LOGICAL_POINTER.at(span, message, only_in=_WITHIN_ONE_BUFFER)


@context_rule(
    "FunctionCall",
    emits=[LOGICAL_POINTER],
    when=lambda op: any(_logical(use.type) for use in op.uses),
    only_in=LOGICAL & FINISHED,
)
def logical_pointer_as_argument(op: Statement, context: Context) -> Iterator[Problem]:
    for use in op.parsed.uses:
        storage_class = _logical(use.type)
        if storage_class and storage_class not in _PASSABLE:
            message = (
                f"with logical addressing a call cannot take a pointer into {storage_class}; pass the loaded value"
            )
            yield LOGICAL_POINTER.at(use.span, message)
        elif storage_class not in (None, "UniformConstant", "StorageBuffer"):
            source = context.producer(op, use)
            if source and source.parsed.key in ("AccessChain", "InBoundsAccessChain", "Undef"):
                name = f"%{shortened(op.name(use))}"
                message = (
                    f"with logical addressing a call takes only a pointer to a whole variable, but {name} comes from "
                    f"{source.parsed.name}; copy the value to a {name_of('Variable', op.parsed)}, and pass that"
                )
                related = (Related(source, None, f"{name} is defined here"),)
                unless = not_requiring("VariablePointers") if storage_class == "Workgroup" else None
                yield LOGICAL_POINTER.at(use.span, message, related=related, only_in=unless)


@context_rule(
    "Undef",
    emits=[LOGICAL_POINTER],
    when=lambda op: _logical(op.result),
    only_in=with_model("addressing_model", "Logical") & FINISHED,
)
def logical_pointer_undefined(op: Statement, context: Context) -> Iterator[Problem]:
    for user, use in context.users(op):
        if user.parsed.key in ("Load", "Store") and use is user.parsed.uses[0]:
            message = (
                f"with logical addressing {user.parsed.name} needs a pointer into a variable, not {op.parsed.name}"
            )
            yield LOGICAL_POINTER.at(use.span, message, at=user, duplicate_key=op)


@context_rule("EXT.EmitMeshTasks", emits=[LOGICAL_POINTER], only_in=FINISHED)
def logical_pointer_as_payload(op: Statement, context: Context) -> Iterator[Problem]:
    for use in op.parsed.operands.get("payload", ()):
        source = context.producer(op, use)
        if source and source.parsed.key in ("AccessChain", "InBoundsAccessChain", "Undef"):
            message = f"the payload is a whole global variable; get it with {name_of('mlir.addressof', op.parsed)}"
            yield LOGICAL_POINTER.at(use.span, message)


@op_rule("PtrAccessChain", emits=[POINTER_STRIDE], only_in=SHADER)
def pointer_stride(op: ParsedOp) -> Iterator[Problem]:
    base = op.type_of("base_ptr")
    if is_physical(base) or _logical(base) in _VARIABLE:
        message = (
            f"{op.name} needs a stride on {shown(base)}, which the dialect cannot write; "
            f"index an array with {name_of('AccessChain', op)}"
        )
        once = once_for(base)
        is_shared = _logical(base) == "Workgroup"
        yield POINTER_STRIDE.at(None, message, only_in=_LAID_OUT_WORKGROUP & once if is_shared else once)
