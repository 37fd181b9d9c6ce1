"""Enums, availability and `<key = value>` attributes, from TableGen's records."""

import re
from collections.abc import Mapping
from typing import Any

from spv_lsp.dialect.model import Availability, EnumCase, EnumSpec, ParameterSpec, Version
from spv_lsp.generate.dialect.tablegen import Record, Records, is_a, plain

ENUM_CLASSES = ("EnumInfo", "EnumAttrInfo")

# Where the words of the name do not make the noun.
_NOUNS = {
    "BuiltIn": "built-in",
    "ClientAPI": "client API",
    "CooperativeMatrixLayoutKHR": "cooperative matrix layout",
    "CooperativeMatrixOperandsKHR": "cooperative matrix operand",
    "CooperativeMatrixUseKHR": "cooperative matrix use",
    "Dim": "image dimension",
    "FPEncoding": "floating-point encoding",
    "FPFastMathMode": "fast-math mode",
    "FPRoundingMode": "rounding mode",
    "ImageArrayedInfo": "image arraying",
    "ImageDepthInfo": "image depth",
    "ImageOperands": "image operand",
    "ImageSamplerUseInfo": "image sampler use",
    "ImageSamplingInfo": "image sampling",
    "TosaExtAccType": "accumulator type",
    "TosaExtNaNPropagationModeType": "NaN mode",
    "TosaExtResizeModeType": "resize mode",
    "TosaExtRoundingModeType": "rescale rounding",
}

_PARAMETER_KINDS: dict[str, Any] = {
    "ArrayAttr": "array",
    "DenseI32ArrayAttr": "int-list",
    "DenseIntElementsAttr": "attribute",
    "StringAttr": "string",
    "Type": "type",
    "bool": "bool",
    "int": "int",
    "std::optional<int>": "int",
    "std::string": "string",
    "uint32_t": "int",
    "unsigned": "int",
}


def availability_of(records: Records, owner: Record) -> Availability:
    """Reads the C++ that the records hold, because that is what MLIR compiles."""
    found: dict[str, Record] = {}
    for reference in owner.get("availability") or ():
        record = records[reference]
        kind = record["!superclasses"][-1]
        if kind in found or kind not in ("MinVersion", "MaxVersion", "Capability", "Extension"):
            records.unknown(f"the availability {kind} of {owner['!name']}")
        found.setdefault(kind, record)

    def version(kind: str) -> Version | None:
        match = re.search(r"V_(\d+)_(\d+)", found[kind]["instance"]) if kind in found else None
        return (int(match[1]), int(match[2])) if match else None

    def names(kind: str) -> tuple[str, ...]:
        return tuple(re.findall(rf"::{kind}::(\w+)", found[kind]["instancePreparation"])) if kind in found else ()

    return Availability(version("MinVersion"), version("MaxVersion"), names("Capability"), names("Extension"))


def enums_of(records: Records) -> dict[str, EnumSpec]:
    mnemonics = {attribute["enum"]["def"]: attribute["mnemonic"] for attribute in records.instances("EnumAttr")}
    enums = {}
    for record in (record for name in ENUM_CLASSES for record in records.instances(name)):
        if "spirv" not in record["cppNamespace"]:
            continue
        name = record["className"]
        cases = {case.name: case for case in (_case(records, records[case]) for case in record["enumerants"])}
        is_bits = is_a(record, "BitEnumAttr", "BitEnumBase")
        enums[name] = EnumSpec(name, noun_of(name), mnemonics.get(record["!name"]), is_bits, cases)
    return enums


def noun_of(name: str) -> str:
    return _NOUNS.get(name) or re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _case(records: Records, record: Record) -> EnumCase:
    implies = tuple(records[implied]["str"] for implied in record.get("implies") or ())
    return EnumCase(record["str"], record["value"], availability_of(records, record), implies)


def keyed_attributes_of(records: Records, enums: Mapping[str, EnumSpec]) -> dict[str, tuple[ParameterSpec, ...]]:
    return {
        record["mnemonic"]: tuple(_parameter(records, enums, name, of) for of, name in record["parameters"]["args"])
        for record in records.instances("AttrDef")
        if "struct(params)" in (record["assemblyFormat"] or "")
        and records[record["dialect"]]["name"] in ("spirv", "spv")
    }


def _parameter(records: Records, enums: Mapping[str, EnumSpec], name: str, of: str | Record) -> ParameterSpec:
    record: Record = {"cppType": of} if isinstance(of, str) else records[of]
    cpp_type, default = plain(record["cppType"]), record.get("defaultValue") or ""
    optional = bool(default or record.get("isOptional"))
    if cpp_type in enums:
        return ParameterSpec(name, "enum", optional, cpp_type)
    if cpp_type.removesuffix("Attr") in enums:
        return ParameterSpec(name, "enum-attribute", optional, cpp_type.removesuffix("Attr"))
    if cpp_type not in _PARAMETER_KINDS:
        records.unknown(f"the type {cpp_type} of the parameter {name}")
    numbers = re.search(r"\{([\d, ]+)\}", default)
    value = int(default) if default.isdigit() else tuple(map(int, numbers[1].split(","))) if numbers else None
    return ParameterSpec(name, _PARAMETER_KINDS.get(cpp_type, "attribute"), optional, default=value)
