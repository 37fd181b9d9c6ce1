"""The attributes whose keys start with `spirv.`, on any dialect's op and on a function's arguments and results."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from spv_lsp.checks.api import (
    Code,
    ParsedOp,
    Problem,
    Role,
    Severity,
    Span,
    closest,
    did_you_mean,
    listing,
    op_rule,
    shortened,
    shown,
)
from spv_lsp.checks.codes.mlir import INVALID_ATTRIBUTE
from spv_lsp.checks.queries.attributes import dictionaries, is_dialect_attribute
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import (
    ArrayAttr,
    Attribute,
    EnumAttr,
    IntegerAttr,
    InterfaceVarAttr,
    UnitAttr,
    UnknownAttr,
)
from spv_lsp.model.types import INDEX, UNKNOWN, FloatType, IntegerType, Type

UNSUPPORTED_ATTRIBUTE = Code(
    "unsupported-attribute",
    Severity.ERROR,
    """The dialect owns every key that starts with `spirv.`, and knows only a few: `target_env` and `entry_point_abi`
    on an op, `interface_var_abi` and `decoration` on an argument. A key on an argument or a result must start with
    some dialect's name.""",
    spec=["SPIR-V dialect"],
)

# The keys whose value is no attribute of the same name.
_PLAIN_VALUES: dict[str, tuple[type[Attribute], str]] = {
    "alignment": (IntegerAttr, "an i32"),
    "func_param_attr": (ArrayAttr, "a list of #spirv.function_parameter_attribute<...>"),
}


def _is_written_as(value: Attribute, mnemonic: str) -> bool:
    if isinstance(value, EnumAttr):
        return value.enum.mnemonic == mnemonic
    return isinstance(value, UnknownAttr) or is_dialect_attribute(value, mnemonic)


def _entry_faults(
    op: ParsedOp, key: str, value: Attribute, spans: tuple[Span, Span], known: tuple[str, ...], place: str
) -> Iterator[Problem]:
    prefix = f"{op.dialect.prefix}."
    if not key.startswith(prefix):
        return
    name = key.removeprefix(prefix)
    if name not in known:
        near = closest(name, known)
        meant = near and prefix + near
        choices = f"; it takes {listing(prefix + other for other in known)}" if known else ""
        message = f"{place} cannot have the attribute '{shortened(key)}'{did_you_mean(meant) or choices}"
        yield UNSUPPORTED_ATTRIBUTE.at(spans[0], message, suggestion=meant if spans[0] != spans[1] else None)
    elif name in _PLAIN_VALUES:
        if not isinstance(value, _PLAIN_VALUES[name][0] | UnknownAttr):
            yield INVALID_ATTRIBUTE.at(spans[1], f"the value of '{key}' must be {_PLAIN_VALUES[name][1]}")
    elif not _is_written_as(value, name):
        yield INVALID_ATTRIBUTE.at(spans[1], f"the value of '{key}' must be written as #{key}<...>")


@op_rule(
    emits=[UNSUPPORTED_ATTRIBUTE, INVALID_ATTRIBUTE],
    when=lambda op: op.attribute_keys and op.role is Role.OP,
    unverifiable_too=True,
)
def unsupported_attribute_of_op(op: ParsedOp) -> Iterator[Problem]:
    known = ("target_env", "entry_point_abi")
    controls = ("loop_control", "selection_control") if release_changes.CONTROL_ATTRIBUTES.has(op.dialect) else ()
    for key, span in () if op.errors else op.attribute_keys.items():
        value = op.attributes[key]
        # In syntax that we do not know, `{spirv.FAdd}` may be data and not an attribute.
        if op.spec or op.is_generic or not isinstance(value, UnitAttr):
            yield from _entry_faults(op, key, value, (span, value.span), known + controls, "an op")


@op_rule(
    emits=[UNSUPPORTED_ATTRIBUTE, INVALID_ATTRIBUTE],
    among=lambda kind: kind.has("function"),
    when=lambda op: op.signature,
)
def unsupported_attribute_of_argument(op: ParsedOp) -> Iterator[Problem]:
    if not (signature := op.signature):
        return
    known = (
        ("interface_var_abi", "decoration")
        if release_changes.ARGUMENT_DECORATIONS.has(op.dialect)
        else ("interface_var_abi",)
    )
    further = ("alignment", "func_param_attr") if release_changes.PARAMETER_ATTRIBUTES.has(op.dialect) else ()
    places: Mapping[str, tuple[str, tuple[Type, ...], tuple[str, ...]]] = {
        "arg_attrs": ("an argument", signature.inputs, known + further),
        "res_attrs": ("a result", signature.results, known if op.key == "ARM.Graph" else further[1:]),
    }
    for name, (place, types, keys) in places.items():
        for index, dictionary, where in dictionaries(op, name):
            elsewhere = dictionary.alias or op.attributes[name].alias
            for key, value in dictionary.entries.items():
                spans = (where, where) if elsewhere else (dictionary.keys[key], value.span)
                if "." not in key:
                    message = f"an attribute of {place} needs a dialect's prefix, which '{shortened(key)}' lacks"
                    yield UNSUPPORTED_ATTRIBUTE.at(spans[0], message)
                yield from _entry_faults(op, key, value, spans, keys, place)
                found = types[index] if index < len(types) else UNKNOWN
                if further and key == "spirv.alignment" and found.kind != "ptr" and found is not UNKNOWN:
                    yield INVALID_ATTRIBUTE.at(spans[0], f"only a pointer has an alignment, not {shown(found)}")
                is_abi = keys and key == f"{op.dialect.prefix}.interface_var_abi"
                if is_abi and isinstance(value, InterfaceVarAttr) and value.storage_class and not _is_scalar(found):
                    message = f"only a scalar's ABI can name a storage class, and {shown(found)} is no scalar"
                    yield INVALID_ATTRIBUTE.at(spans[1], message)


def _is_scalar(found: Type) -> bool:
    return isinstance(found, IntegerType | FloatType) or found in (INDEX, UNKNOWN)
