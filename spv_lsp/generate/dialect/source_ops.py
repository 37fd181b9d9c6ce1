"""The source dialects (gpu, arith, vector and so on), from TableGen's records."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from spv_lsp.dialect import renames, source_dialects
from spv_lsp.dialect.model import AttributeKind, AttributeSpec, EnumCase, EnumSpec, OpSpec, SourceDialect
from spv_lsp.generate.dialect import traits
from spv_lsp.generate.dialect.enums import ENUM_CLASSES
from spv_lsp.generate.dialect.ops import documentation_of, format_of, value_of
from spv_lsp.generate.dialect.tablegen import Record, Records, dump_of, is_a

# Under mlir/Dialect. The same file cannot include them all, since they use some names twice.
_FILES = (
    "Arith/IR/ArithOps.td",
    "Arithmetic/IR/ArithmeticOps.td",  # in release 15
    "Complex/IR/ComplexOps.td",
    "ControlFlow/IR/ControlFlowOps.td",
    "Func/IR/FuncOps.td",
    "GPU/IR/GPUOps.td",
    "Index/IR/IndexOps.td",
    "Math/IR/MathOps.td",
    "MemRef/IR/MemRefOps.td",
    "SCF/IR/SCFOps.td",
    "UB/IR/UBOps.td",
    "Vector/IR/VectorOps.td",
)

# An attribute of any other kind may hold anything, as far as we check.
_ATTRIBUTE_KINDS: dict[str, AttributeKind] = {
    "ArrayAttr": "array",
    "BoolAttr": "bool",
    "DenseI32ArrayAttr": "dense-i32-array",
    "DenseI64ArrayAttr": "dense-i64-array",
    "FlatSymbolRefAttr": "symbol",
    "I32Attr": "i32",
    "I64ArrayAttr": "i64-array",
    "I64Attr": "i64",
    "IndexAttr": "index",
    "IndexListArrayAttr": "array",
    "StrAttr": "string",
    "SymbolRefAttr": "nested-symbol",
    "TypedAttrInterface": "typed",
    "UnitAttr": "unit",
}

_NOUNS = {
    "arith.AtomicRMWKind": "atomic operation",
    "arith.CmpFPredicate": "float comparison",
    "arith.CmpIPredicate": "integer comparison",
    "arith.FastMathFlags": "fast-math flag",
    "arith.IntegerOverflowFlags": "overflow flag",
    "gpu.AllReduceOperation": "reduction",
    "gpu.MMAElementwiseOp": "elementwise operation",
    "index.IndexCmpPredicate": "index comparison",
    "vector.CombiningKind": "reduction",
}


def source_records(tblgen: str, include: Path, strict: bool) -> Iterator[Records]:
    """The records of each source dialect that is under an include folder."""
    for file in _FILES:
        path = include / "mlir" / "Dialect" / file
        if path.is_file():
            dump = dump_of(tblgen, f'include "mlir/Dialect/{file}"\n', [include, path.parent])
            yield Records(dump, strict, is_spirv=False)


def sources_of(all_records: Iterable[Records]) -> dict[str, SourceDialect]:
    ops: dict[str, dict[str, OpSpec]] = {}
    enums: dict[str, EnumSpec] = {}
    for records in all_records:
        own = [op for op in records.instances("Op") if source_dialects.is_source_name(_name(records, op))]
        for op in own:
            dialect = op["opDialect"]
            by_class = {
                other["!name"].rpartition("_")[2]: _name(records, other)
                for other in own
                if other["opDialect"] == dialect
            }
            spec = _op(records, op, by_class, enums)
            ops.setdefault(records[dialect]["name"], {})[spec.name] = spec
    return {
        name: SourceDialect(ops[name], {key: enum for key, enum in enums.items() if key.startswith(f"{name}.")})
        for name in sorted(ops)
    }


def _name(records: Records, op: Record) -> str:
    return f"{records[op['opDialect']]['name']}.{op['opName']}"


def _op(records: Records, op: Record, names_by_class: Mapping[str, str], enums: dict[str, EnumSpec]) -> OpSpec:
    """The enums that the op uses are added to `enums`."""
    name = _name(records, op)
    arguments, results = list(records.arguments(op["arguments"])), list(records.arguments(op["results"]))
    newer_names = _renames(name, [own for own, _ in arguments + results])
    if len(results) == 1 and results[0][0] == "outs0":  # TableGen gives it no name
        newer_names["outs0"] = "results" if is_a(results[0][1], "Variadic") else "result"

    def renamed(own: str) -> str:
        return newer_names.get(own, own)

    operands = [(own, of) for own, of in arguments if is_a(of, "TypeConstraint")]
    attributes = [
        replace(_attribute(records, renamed(own), of, enums), spelling=own if own in newer_names else None)
        for own, of in arguments
        if not is_a(of, "TypeConstraint")
    ]
    successors = list(records.arguments(op["successors"]))
    op_traits = list(traits.flattened(records, op["traits"]))
    value_names = [own for own, _ in operands], [own for own, _ in results]
    relations = filter(None, (traits.relation_of(records, trait, *value_names) for trait in op_traits))
    parents = [names_by_class.get(parent.rpartition("::")[2]) for parent in traits.parent_classes(records, op_traits)]
    regions = list(records.arguments(op["regions"]))
    flags = {
        "variadic-regions": any(is_a(of, "VariadicRegion") for _, of in regions),
        "has-verifier": op["hasVerifier"],
    }
    return OpSpec(
        name=name,
        key=name,
        format=format_of(op, name, newer_names),
        operands=tuple(value_of(records, renamed(own), of) for own, of in operands),
        results=tuple(value_of(records, renamed(own), of) for own, of in results),
        attributes={attribute.name: attribute for attribute in attributes},
        successors=tuple(own for own, _ in successors),
        variadic_successors=any(is_a(of, "VariadicSuccessor") for _, of in successors),
        regions=len(regions),
        traits=frozenset(traits.trait_names(records, op_traits) | {flag for flag, is_set in flags.items() if is_set}),
        parents=() if None in parents else tuple(filter(None, parents)),
        relations=tuple(dict.fromkeys(replace(one, names=tuple(map(renamed, one.names))) for one in relations)),
        documentation=None if records.strict else documentation_of(op),
    )


def _renames(op_name: str, own_names: list[str]) -> dict[str, str]:
    """None apply in a release that has the new names, where an old one may mean something else: gather's indices."""
    newer_names = renames.SOURCE_ARGUMENTS.get(op_name, {})
    renamed = [newer_names.get(own, own) for own in own_names]
    return dict(newer_names) if len(set(renamed)) == len(renamed) else {}


def _attribute(records: Records, name: str, record: Record, enums: dict[str, EnumSpec]) -> AttributeSpec:
    optional = bool(record.get("isOptional") or record.get("defaultValue"))
    is_alignment = False
    while True:
        if enum := _enum(records, record):
            enums[enum.name] = enum
            return AttributeSpec(name, "enum", optional, enum.name)
        if kind := _ATTRIBUTE_KINDS.get(record["!name"]):
            return AttributeSpec(name, "i64-alignment" if is_alignment and kind == "i64" else kind, optional)
        if not record.get("baseAttr"):
            return AttributeSpec(name, "any", optional)
        is_alignment |= is_a(record, "IntValidAlignment")
        record = records[record["baseAttr"]]


def _enum(records: Records, attribute: Record) -> EnumSpec | None:
    if is_a(attribute, "EnumAttr"):
        enum, mnemonic, syntax = records[attribute["enum"]], attribute["mnemonic"], attribute["assemblyFormat"] or ""
    elif is_a(attribute, *ENUM_CLASSES):
        enum, mnemonic, syntax = attribute, None, "$value"
    elif attribute["!name"] == "Vector_CombiningKindAttr":  # release 15 ties it to its enum in C++ only
        enum, mnemonic, syntax = records.dump["CombiningKind"], "kind", "`<`$value`>`"
    else:
        return None
    dialect, syntax = enum["cppNamespace"].rpartition("::")[2], "".join(syntax.split())
    if dialect not in source_dialects.NAMES or syntax not in ("$value", "`<`$value`>`"):
        records.unknown(f"the syntax of the enum {enum['className']}")
        return None
    name = f"{dialect}.{enum['className']}"
    return EnumSpec(
        name,
        _NOUNS.get(name) or re.sub(r"(?<=[a-z])(?=[A-Z])", " ", enum["className"]).lower(),
        mnemonic,
        is_a(enum, "BitEnumAttr", "BitEnumBase"),
        {case["str"]: EnumCase(case["str"], case["value"]) for case in map(records.__getitem__, enum["enumerants"])},
        is_bare=syntax == "$value",
        separator=(enum.get("separator") or "|").strip(),
    )
