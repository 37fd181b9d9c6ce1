"""Constants whose value the verifier accepts, and the serializer cannot turn into one of their type."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Statement,
    context_rule,
    counted,
    inside,
    op_rule,
    query,
    shown,
)
from spv_lsp.checks.queries import FINISHED, module_body
from spv_lsp.checks.queries.declared_types import declared_types
from spv_lsp.checks.queries.leading_ops import leading_ops
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import ArrayAttr, Attribute, DenseAttr, TypedAttr
from spv_lsp.model.types import ArrayType, IntegerType, Type, shape_of, walk
from spv_lsp.semantics.constants import literal_of

UNWRITABLE_CONSTANT = Code(
    "unwritable-constant",
    Severity.WARNING,
    """The serializer writes a constant in the shape of its value, so that must be the shape of its type; the verifier
    only counts the scalars of a dense value, and not the elements of a list. The serializer knows no sparse values, and
    no resources. One instruction holds at most 65,532 elements. And it writes equal values only once, even for two
    types of array. Up to MLIR 16, it extends the sign of an 8-bit or 16-bit integer even if the type has none.""",
    spec=["SPIR-V#OpConstantComposite"],
)

_MOST_ELEMENTS = 65_532  # an instruction has up to 65,535 words, of which three come before the elements


def _lengths(found: Type) -> list[int]:
    lengths = []
    while isinstance(found, ArrayType):
        lengths.append(found.length)
        found = found.element
    return lengths


def _fault(value: Attribute, wanted: Type) -> str | None:
    lengths = _lengths(wanted)
    if isinstance(value, TypedAttr) and shape_of(value.type) and not isinstance(value, DenseAttr):
        return "the serializer can write only dense values and lists; write this one as dense<...>"
    if lengths and lengths[0] > _MOST_ELEMENTS:
        return f"one constant holds at most {_MOST_ELEMENTS:,} elements, not {lengths[0]:,}; make it an array of arrays"
    if lengths and isinstance(value, ArrayAttr) and len(value.elements) != lengths[0]:
        return f"{shown(wanted)} needs {counted(lengths[0], 'element')}, but this list has {len(value.elements)}"
    if lengths and isinstance(value, DenseAttr) and list(shape_of(value.type) or ()) != lengths:
        shape = "x".join(map(str, lengths))
        return f"the serializer needs this value in the shape {shape} of its array, not as {shown(value.type)}"
    return None


@op_rule("Constant", emits=[UNWRITABLE_CONSTANT], only_in=FINISHED)
def unwritable_constant(op: ParsedOp) -> Iterator[Problem]:
    whole = op.attributes.get("value")
    pending = [(whole, op.result)] if whole else []
    while whole and pending:
        value, wanted = pending.pop()
        if fault := _fault(value, wanted):
            yield UNWRITABLE_CONSTANT.at(inside(whole, value), fault)
            return
        if isinstance(value, ArrayAttr) and isinstance(wanted, ArrayType) and not (value.alias and value is not whole):
            pending += [(element, wanted.element) for element in reversed(value.elements)]


def _value_of(constant: Statement) -> str:
    return "".join(constant.word(constant.parsed.span_of("value")).split())


@query
def _arrays_in(function: Statement, context: Context) -> dict[tuple[str, Type], Statement]:
    found: dict[tuple[str, Type], Statement] = {}
    for op in leading_ops(function, context):
        if op.parsed.key == "Constant" and isinstance(op.parsed.result, ArrayType) and context.is_valid(op.parsed):
            found.setdefault((_value_of(op), op.parsed.result), op)
    return found


@query
def _arrays_by_value(module: Statement, context: Context) -> dict[str, dict[Type, Statement]]:
    """Those values that several types of array have."""
    found: dict[str, dict[Type, Statement]] = {}
    for function in context.members(module.regions[0], "func"):
        for (value, of), op in _arrays_in(function, context).items():
            found.setdefault(value, {}).setdefault(of, op)
    return {value: arrays for value, arrays in found.items() if len(arrays) > 1}


def _has_stride(op: ParsedOp) -> bool:
    """Two types of array that fit one value can differ only in that."""
    return isinstance(op.result, ArrayType) and any(getattr(part, "stride", 0) for part in declared_types(op))


@context_rule("Constant", emits=[UNWRITABLE_CONSTANT], when=_has_stride, only_in=FINISHED)
def unwritable_constant_of_two_types(op: Statement, context: Context) -> Iterator[Problem]:
    body, value = module_body(op), _value_of(op)
    arrays = _arrays_by_value(body.owner, context).get(value, {}) if body and body.owner else {}
    if other := next((one for of, one in arrays.items() if of is not op.parsed.result), None):
        fault = f"this value is also a constant of {shown(other.parsed.result)}"
        message = f"{fault}, and the serializer gives both the type that it meets first; use one type for them"
        related = (Related(other, None, "the other constant is here"),)
        yield UNWRITABLE_CONSTANT.at(op.parsed.span_of("value"), message, related=related, duplicate_key=(body, value))


def _value_with_extended_sign(op: ParsedOp) -> str | None:
    """The name of the op's value, if that holds integers whose sign this release's serializer extends wrongly."""
    if not release_changes.SIGN_EXTENDED_CONSTANTS.has(op.dialect):
        return None
    name = "value" if op.key == "Constant" else "default_value"
    types = walk(op.result if op.key == "Constant" else op.type_attribute(name))
    is_narrow = any(isinstance(part, IntegerType) and str(part) in ("i8", "ui8", "i16", "ui16") for part in types)
    return name if is_narrow else None


@context_rule("Constant", "SpecConstant", emits=[UNWRITABLE_CONSTANT], when=_value_with_extended_sign, only_in=FINISHED)
def unwritable_constant_with_sign(op: Statement, _: Context) -> Iterator[Problem]:
    name = _value_with_extended_sign(op.parsed) or ""
    value = literal_of(op, op.parsed.attributes.get(name))
    if value is not None and min(value if isinstance(value, tuple) else (value,)) < 0:
        message = (
            f"the serializer of MLIR {op.parsed.dialect.release} extends this value's top bit to 32 bits, which makes "
            "the binary invalid; convert it from an i32 instead, or use MLIR 17"
        )
        yield UNWRITABLE_CONSTANT.at(op.parsed.span_of(name), message)
