"""What TableGen declares of an op's operands, results and attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from spv_lsp.checks.api import (
    ParsedOp,
    Problem,
    Severity,
    closest,
    did_you_mean,
    listing,
    op_rule,
    role,
    shown,
    type_span,
)
from spv_lsp.checks.codes.mlir import INVALID_ATTRIBUTE, MISSING_ATTRIBUTE, TYPE_NOT_ALLOWED
from spv_lsp.checks.queries.attributes import is_dialect_attribute, is_power_of_two
from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import AttributeSpec, EnumSpec
from spv_lsp.dialect.source_dialects import enum_named
from spv_lsp.model import attributes as attr
from spv_lsp.model.attributes import Attribute
from spv_lsp.model.constraints import allows, describe
from spv_lsp.model.types import BOOL, I32, I64, INDEX, FunctionType, IntegerType, Type, member_count, scalar_of

Test = Callable[[Attribute], bool]


def _integer(of: Type) -> Test:
    return lambda value: isinstance(value, attr.IntegerAttr) and value.type is of


def _instance(kind: type[Attribute]) -> Test:
    return lambda value: isinstance(value, kind)


def _array(element: Test) -> Test:
    return lambda value: isinstance(value, attr.ArrayAttr) and all(map(element, value.elements))


def _is_alignment(value: Attribute) -> bool:
    if not isinstance(value, attr.IntegerAttr) or value.type is not I32:
        return False
    return is_power_of_two(value.value) and value.value != 1 << 31  # which is negative as an i32


def _is_index_list(value: Attribute) -> bool:
    """One that may hold values too, as in `[%i, 4]`, is read as a dense array."""
    return isinstance(value, attr.DenseArrayAttr) or _array(_integer(I64))(value)


def _is_wide_alignment(value: Attribute) -> bool:
    return isinstance(value, attr.IntegerAttr) and value.type is I64 and is_power_of_two(value.value)


def _has_integer_elements(value: Attribute) -> bool:
    if isinstance(value, attr.DenseAttr):
        return isinstance(scalar_of(value.type), IntegerType)
    return isinstance(value, attr.DenseArrayAttr)


_KINDS: dict[str, tuple[str, Test]] = {
    "typed": ("a value with a type", lambda value: isinstance(value, attr.TypedAttr | attr.StringAttr)),
    "bool": ("true or false", _integer(BOOL)),
    "i32": ("an i32, such as 1 : i32", _integer(I32)),
    "alignment": ("an i32 that is a power of two", _is_alignment),
    "string": ("a string", _instance(attr.StringAttr)),
    "type": ("a type", _instance(attr.TypeAttr)),
    "function-type": (
        "a function type",
        lambda value: isinstance(value, attr.TypeAttr) and isinstance(value.type, FunctionType),
    ),
    "symbol": ("a plain symbol (@name)", lambda value: isinstance(value, attr.SymbolAttr) and not value.nested),
    "nested-symbol": ("a symbol (@name)", _instance(attr.SymbolAttr)),
    "symbol-array": ("a list of symbols", _array(_instance(attr.SymbolAttr))),
    "i32-array": ("a list of i32, such as [0 : i32]", _array(_integer(I32))),
    "dense-i32-array": ("a dense array, such as array<i32: 0>", _instance(attr.DenseArrayAttr)),
    "int-elements": ("a dense vector of integers", _has_integer_elements),
    "i64": ("an integer", _integer(I64)),
    "i64-alignment": ("an i64 that is a power of two", _is_wide_alignment),
    "index": ("an index, such as 16 : index", _integer(INDEX)),
    "array": ("a list in square brackets", _instance(attr.ArrayAttr)),
    "i64-array": ("a list of integers, such as [0, 1]", _is_index_list),
    "dense-i64-array": ("a dense array, such as array<i64: 0>", _instance(attr.DenseArrayAttr)),
    "dict-array": ("a list of dictionaries", _array(_instance(attr.DictionaryAttr))),
}


def _spelling_of(enum: EnumSpec) -> str:
    """How a dictionary holds an enum of a source dialect."""
    prefix = enum.name.partition(".")[0]
    if not enum.mnemonic:
        return f"the number of the {enum.noun}"
    return (
        f"written as #{prefix}<{enum.mnemonic} ...>" if enum.is_bare else f"written as #{prefix}.{enum.mnemonic}<...>"
    )


def _wanted(op: ParsedOp, spec: AttributeSpec, value: Attribute) -> str | None:
    """What the attribute should be, if it is not that."""
    prefix = op.dialect.prefix
    if op.is_source and type(value) is Attribute:  # another dialect's, or an alias of it, which we cannot look into
        return None
    if op.is_source and spec.kind == "enum":
        return None if isinstance(value, attr.EnumAttr) else _spelling_of(enum_named(op.dialect, spec.detail or ""))
    if spec.kind == "enum":
        enum = op.dialect.enums[spec.detail or ""]
        if isinstance(value, attr.EnumAttr) and value.enum.name == enum.name:
            return None
        if enum.mnemonic:
            return f"written as #{prefix}.{enum.mnemonic}<...>"
        return f"the number of a {enum.noun}, as an i32"
    if spec.kind == "dialect":
        return None if is_dialect_attribute(value, spec.detail or "") else f"written as #{prefix}.{spec.detail}<...>"
    if spec.kind in _KINDS and not _KINDS[spec.kind][1](value):
        return _KINDS[spec.kind][0]
    if spec.kind == "int-elements" and spec.constraint:
        lengths, count = spec.constraint[0].lengths, _count_of(value)
        if count is not None and count not in lengths:
            return f"a list of {listing(lengths)} integers"
    elif isinstance(value, (attr.TypeAttr, attr.TypedAttr)) and not allows(spec.constraint, value.type):
        return describe(spec.constraint)
    return _wanted_range(spec, value) if spec.bounds else None


def _count_of(value: Attribute) -> int | None:
    if isinstance(value, attr.DenseAttr):
        return member_count(value.type)
    return len(value.values) if isinstance(value, attr.DenseArrayAttr) else None


def _wanted_range(spec: AttributeSpec, value: Attribute) -> str | None:
    lowest, highest = spec.bounds
    numbers = value.values if isinstance(value, attr.DenseArrayAttr) else [getattr(value, "value", None)]
    known = [number for number in numbers if isinstance(number, int)]
    if all((lowest is None or lowest <= number) and (highest is None or number <= highest) for number in known):
        return None
    if lowest is None or highest is None:
        return f"at most {highest}" if lowest is None else f"at least {lowest}"
    return str(lowest) if lowest == highest else f"from {lowest} to {highest}"


def _is_dropped(op: ParsedOp, spec: AttributeSpec, value: Attribute) -> bool:
    """Whether a wrong value never reaches the verifier, since it does not even have the class that the op stores."""
    key = op.attribute_keys.get(spec.name)
    if not (spec.optional and key and op.spec and release_changes.DROPPED_ATTRIBUTES.has(op.dialect)):
        return False
    follows_properties = -1 < op.template.rfind("<{", 0, key.start) < op.template.rfind("}>", 0, key.start)
    if not (follows_properties if op.is_generic else not op.spec.format):
        return False
    if spec.kind in ("i32", "alignment", "i64", "i64-alignment", "index"):
        return not isinstance(value, attr.IntegerAttr)
    return not (spec.kind.endswith("array") and isinstance(value, attr.ArrayAttr))


def _is_implied(op: ParsedOp, spec: AttributeSpec) -> bool:
    """An op's own syntax supplies the required attributes that it does not show, unless they go in its dictionary."""
    text = op.spec.format if op.spec else None
    return not op.is_generic and (text is None or f"${spec.name}" in text or spec.name.endswith("_segments"))


@op_rule(
    emits=[INVALID_ATTRIBUTE, MISSING_ATTRIBUTE],
    among=lambda kind: kind.spec and kind.spec.attributes,
    when=lambda op: op.is_spirv or op.is_source,
)
def invalid_attribute_by_declaration(op: ParsedOp) -> Iterator[Problem]:
    specs = op.spec.attributes if op.spec else {}
    for name, spec in specs.items():
        value, written = op.attributes.get(name), spec.spelling or name
        if value is not None:
            if wanted := _wanted(op, spec, value):
                message = f"'{written}' of {op.name} must be {wanted}"
                if _is_dropped(op, spec, value):
                    yield INVALID_ATTRIBUTE.at(value.span, f"{message}; MLIR drops this one", severity=Severity.WARNING)
                else:
                    yield INVALID_ATTRIBUTE.at(value.span, message)
        elif not spec.optional and not _is_implied(op, spec):
            message = f"{op.name} needs the attribute '{written}'"
            if near := closest(written, op.attribute_keys.keys() - specs.keys()):
                message = f"{op.name} has no attribute '{near}'{did_you_mean(written)}"
                yield MISSING_ATTRIBUTE.at(op.attribute_keys[near], message, suggestion=written)
            else:
                yield MISSING_ATTRIBUTE.at(None, message)
            return


@op_rule(emits=[INVALID_ATTRIBUTE], when=lambda op: op.is_spirv and op.symbol and "sym_visibility" in op.attributes)
def invalid_attribute_of_visibility(op: ParsedOp) -> Iterator[Problem]:
    value = op.attributes["sym_visibility"]
    if not isinstance(value, attr.StringAttr) or value.value not in ("public", "private", "nested"):
        yield INVALID_ATTRIBUTE.at(value.span, 'the visibility of a symbol is "public", "private" or "nested"')


def _is_foreign(found: Type) -> bool:
    """Another dialect's type can declare itself a float or a container, so we cannot tell what it is allowed as."""
    kind = scalar_of(scalar_of(found)).kind
    return kind.startswith("!") and not kind.startswith("!gpu.")


@op_rule(
    emits=[TYPE_NOT_ALLOWED],
    among=lambda kind: kind.spec and kind.spec.arities,
    when=lambda op: op.is_spirv or op.is_source,
)
def type_not_allowed(op: ParsedOp) -> Iterator[Problem]:
    for value in op.spec.operands + op.spec.results if op.spec else ():
        for index, found in enumerate(op.types_of(value.name)):
            if not allows(value.constraint, found) and not (op.is_source and _is_foreign(found)):
                many = value.arity in ("variadic", "nested") and value.name in op.operands
                span = op.operands[value.name][index].span if many else type_span(op, value.name)
                subject = f"each of '{value.name}'" if many else role(op, value.name)
                message = f"{op.name} cannot take {shown(found)}: {subject} must be {describe(value.constraint)}"
                yield TYPE_NOT_ALLOWED.at(span, message)
                return  # the others mostly have the same type
