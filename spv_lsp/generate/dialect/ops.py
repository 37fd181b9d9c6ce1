"""A release's dialect, from TableGen's records."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spv_lsp.dialect import renames
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.formats.parser import parse
from spv_lsp.dialect.model import AttributeKind, AttributeSpec, Dialect, OpSpec, ValueSpec
from spv_lsp.generate.dialect import traits
from spv_lsp.generate.dialect.constraints import ANY, Constraint, constraint_of
from spv_lsp.generate.dialect.enums import ENUM_CLASSES, availability_of, enums_of, keyed_attributes_of
from spv_lsp.generate.dialect.tablegen import Record, Records, is_a, plain

_ARITIES: dict[str, Any] = {"VariadicOfVariadic": "nested", "Variadic": "variadic", "Optional": "optional"}

_ATTRIBUTE_KINDS: dict[str, AttributeKind] = {
    "AnyAttr": "any",
    "AnyIntElementsAttr": "int-elements",
    "BoolAttr": "bool",
    "DenseI32ArrayAttr": "dense-i32-array",
    "DictArrayAttr": "dict-array",
    "FlatSymbolRefAttr": "symbol",
    "I32ArrayAttr": "i32-array",
    "I32Attr": "i32",
    "IntValidAlignment": "alignment",
    "StrAttr": "string",
    "SymbolNameAttr": "string",
    "SymbolRefArrayAttr": "symbol-array",
    "SymbolRefAttr": "nested-symbol",
    "TypeAttr": "type",
    "TypedAttrInterface": "typed",
}


def dialect_of(records: Records, release: int) -> Dialect:
    """With records that are not strict, the dialect is the user's own, and keeps its documentation."""
    op_records = [op for op in records.instances("Op") if is_a(op, "SPIRV_Op", "SPV_Op")]
    if not op_records:
        raise DialectError("the TableGen records hold no op of the SPIR-V dialect")
    prefix = records[op_records[0]["opDialect"]]["name"]
    keys = {op["!name"].partition("_")[2]: _key(op) for op in op_records}
    ops = [_op(records, op, prefix, keys) for op in op_records]
    enums = enums_of(records)
    keyed = keyed_attributes_of(records, enums)
    return Dialect(release, prefix, {op.name: op for op in ops}, enums, keyed, imported=not records.strict)


def _key(op: Record) -> str:
    name: str = op["opName"]
    return renames.OP_KEYS.get(name, name)


def _op(records: Records, op: Record, prefix: str, keys_by_class: Mapping[str, str]) -> OpSpec:
    key = _key(op)
    newer_names = renames.ARGUMENTS.get(key, {})

    def renamed(name: str) -> str:
        return newer_names.get(name, name)

    arguments = list(records.arguments(op["arguments"]))
    operands = tuple(value_of(records, renamed(name), of) for name, of in arguments if is_a(of, "TypeConstraint"))
    results = tuple(value_of(records, renamed(name), of) for name, of in records.arguments(op["results"]))
    attributes = {
        renamed(name): replace(_attribute(records, renamed(name), of), spelling=name if name in newer_names else None)
        for name, of in arguments
        if not is_a(of, "TypeConstraint")
    }
    successors = list(records.arguments(op["successors"]))
    op_traits = list(traits.flattened(records, op["traits"]))
    value_names = [value.name for value in operands], [value.name for value in results]
    relations = filter(None, (traits.relation_of(records, trait, *value_names) for trait in op_traits))
    flags = {"custom-availability": not op.get("autogenAvailability", 1), "has-verifier": op["hasVerifier"]}
    parents = [keys_by_class.get(name) for name in traits.parent_classes(records, op_traits)]
    if None in parents:
        records.unknown(f"a parent of {key}")
        parents = []
    return OpSpec(
        name=f"{prefix}.{op['opName']}",
        key=key,
        format=format_of(op, f"{prefix}.{op['opName']}", newer_names),
        operands=operands,
        results=results,
        attributes=attributes,
        successors=tuple(name for name, _ in successors),
        variadic_successors=any(is_a(of, "VariadicSuccessor") for _, of in successors),
        regions=len(op["regions"]["args"]),
        traits=frozenset(traits.trait_names(records, op_traits) | {flag for flag, is_set in flags.items() if is_set}),
        parents=tuple(filter(None, parents)),
        relations=tuple(dict.fromkeys(replace(one, names=tuple(map(renamed, one.names))) for one in relations)),
        availability=availability_of(records, op),
        instruction=op["spirvOpName"] if op["hasOpcode"] else renames.INSTRUCTIONS.get(key),
        extended=(op["extendedInstSetName"], op["extendedInstOpcode"]) if "extendedInstOpcode" in op else None,
        documentation=None if records.strict else documentation_of(op),
    )


def format_of(op: Record, name: str, newer_names: Mapping[str, str]) -> str | None:
    """The op's assemblyFormat on one line, with the newest names. One that the grammar cannot read is an error."""
    text = " ".join((op["assemblyFormat"] or "").split())
    try:
        parse(text)
    except DialectError as error:
        raise DialectError(f"{name}: {error}") from error
    return re.sub(r"\$(\w+)", lambda match: f"${newer_names.get(match[1], match[1])}", text) or None


def documentation_of(op: Record) -> str | None:
    """The summary as the first paragraph, then the description, which is Markdown."""
    paragraphs = " ".join((op["summary"] or "").split()), textwrap.dedent(op["description"] or "").strip()
    return "\n\n".join(filter(None, paragraphs)) or None


def value_of(records: Records, name: str, record: Record) -> ValueSpec:
    arity: Any = next((arity for tablegen_class, arity in _ARITIES.items() if is_a(record, tablegen_class)), "one")
    base = record if arity == "one" else records[record["baseType"]]
    constraint = constraint_of(records, records[base["predicate"]])
    return ValueSpec(name, constraint, arity, _fixed_type(records, plain(base.get("builderCall") or "")))


def _fixed_type(records: Records, builder: str) -> str | None:
    if match := re.fullmatch(r"\$_builder\.get(?:IntegerType\((\d+)\)|([IF]\d+|BF16|Index)Type\(\))", builder):
        return f"i{match[1]}" if match[1] else match[2].lower()
    if builder and not builder.endswith("Type::get($_builder.getContext())"):  # a token or handle of gpu's host ops
        records.unknown(f"the type builder {builder}")
    return None


def _attribute(records: Records, name: str, outer: Record) -> AttributeSpec:
    optional = bool(outer.get("isOptional") or outer.get("defaultValue"))
    record = outer
    while True:
        if is_a(record, "EnumAttr", *ENUM_CLASSES):
            enum = records[record["enum"]] if is_a(record, "EnumAttr") else record
            # MLIR's generator does not look inside a wrapper such as OptionalAttr.
            return AttributeSpec(name, "enum", optional, enum["className"], counts=record is outer)
        kind = _ATTRIBUTE_KINDS.get(record["!superclasses"][-1] if record["!anonymous"] else record["!name"])
        if kind:
            return AttributeSpec(name, kind, optional)
        if is_a(record, "TypeAttrOf"):
            if name == "function_type":
                return AttributeSpec(name, "function-type", optional)
            return AttributeSpec(name, "type", optional, constraint=_held_type(records, record))
        if is_a(record, "AttrDef"):
            return AttributeSpec(name, "dialect", optional, record["mnemonic"])
        if record["!name"].endswith("_VerCapExtAttr"):
            return AttributeSpec(name, "dialect", optional, "vce")
        if not record.get("baseAttr"):
            records.unknown(f"the attribute {record['!name']} ({name})")
            return AttributeSpec(name, "any", optional)
        record = records[record["baseAttr"]]


def _held_type(records: Records, attribute: Record) -> Constraint:
    """A TypeAttrOf applies its type's predicate to the value that it holds; older releases leave that out."""
    for child in records[attribute["predicate"]].get("children", ()):
        if is_a(records[child], "SubstLeaves"):
            constraint = constraint_of(records, records[records[child]["children"][0]])
            return () if constraint == ANY else constraint
    return ()
