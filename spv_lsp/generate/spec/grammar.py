"""The rows of khronos.jsonl, from Khronos's machine-readable grammar of SPIR-V."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from spv_lsp.dialect import releases
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.jsonlines import Row, dumps, sparse

_CORE = "spirv.core.grammar.json"
_EXTENDED_SETS = {
    "GLSL.std.450": "extinst.glsl.std.450.grammar.json",
    "OpenCL.std": "extinst.opencl.std.100.grammar.json",
    "TOSA.001000.1": "extinst.tosa.001000.1.grammar.json",
}
_MLIR_ENUMS = {
    name: f"{name}KHR" for name in ("CooperativeMatrixLayout", "CooperativeMatrixOperands", "CooperativeMatrixUse")
}
_ARITIES = {"?": "optional", "*": "variadic"}


def khronos_data() -> str:
    return dumps(_rows(grammar_folder()))


def grammar_folder() -> Path:
    if not (folder := os.environ.get("SPIRV_HEADERS")):
        raise DialectError("set SPIRV_HEADERS to the folder that holds spirv.core.grammar.json")
    return Path(folder)


@cache
def operand_names(instruction_set: str | None) -> dict[int, list[str]]:
    """By opcode, those of the operands that are values. The shipped data has no use for them."""
    grammar = _read(grammar_folder() / (_EXTENDED_SETS[instruction_set] if instruction_set else _CORE))
    return {
        entry["opcode"]: [one.get("name", "") for one in entry.get("operands", ()) if one["kind"] == "IdRef"]
        for entry in grammar["instructions"]
    }


def _rows(folder: Path) -> Iterator[Row]:
    core = _read(folder / _CORE)
    kinds = {kind["kind"]: kind["enumerants"] for kind in core["operand_kinds"] if "enumerants" in kind}
    capabilities = {
        name: _names("Capability", entry)[0] for entry in kinds["Capability"] for name in _names("Capability", entry)
    }
    spirv = [core["major_version"], core["minor_version"]]
    yield {"format": "spv-lsp-khronos", "version": 1, "spirv": spirv, "revision": core["revision"]}
    for kind, enumerants in sorted(kinds.items()):
        enum = _MLIR_ENUMS.get(kind, kind)
        yield {"enum": enum}
        for entry in enumerants:
            name, *aliases = _names(enum, entry)
            official = entry["enumerant"] != name and entry["enumerant"]
            parameters = [_parameter(one) | sparse(name=one.get("name")) for one in entry.get("parameters", ())]
            row = sparse(case=name, value=_value(entry), khronos=official, aliases=aliases, parameters=parameters)
            yield row | _needs(entry, capabilities)
    for entry in core["instructions"]:
        yield _instruction({"instruction": entry["opname"]}, entry, capabilities)
        yield from ({"alias": alias, "of": entry["opname"]} for alias in entry.get("aliases", ()))
    for name, file in _EXTENDED_SETS.items():
        yield {"set": name}
        yield from (
            _instruction({"case": one["opname"]}, one, capabilities) for one in _read(folder / file)["instructions"]
        )
    yield from _extension_rows([*core["instructions"], *(entry for entries in kinds.values() for entry in entries)])


def _read(path: Path) -> Row:
    try:
        grammar: Row = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise DialectError(f"cannot read {path}: {error}") from error
    return grammar


def _value(enumerant: Row) -> int:
    return int(str(enumerant["value"]), 0)


def _names(enum: str, enumerant: Row) -> list[str]:
    """Every spelling, joined by number: MLIR's from the newest release down, then Khronos's."""
    value = _value(enumerant)
    specs = (releases.load(release).enums.get(enum) for release in reversed(releases.RELEASES))
    in_mlir = [case.name for spec in specs if spec for case in spec.cases.values() if case.value == value]
    return list(dict.fromkeys([*in_mlir, enumerant["enumerant"], *enumerant.get("aliases", ())]))


def _version(text: str) -> list[int] | None:
    return None if text == "None" else [int(part) for part in text.split(".")]


def _needs(entry: Row, capabilities: Mapping[str, str]) -> Row:
    return sparse(
        core=_version(entry.get("version", "1.0")),
        last=_version(entry.get("lastVersion", "None")),
        capabilities=list(dict.fromkeys(capabilities[name] for name in entry.get("capabilities", ()))),
        extensions=entry.get("extensions"),
    )


def _parameter(operand: Row) -> Row:
    return sparse(
        kind=_MLIR_ENUMS.get(operand["kind"], operand["kind"]), arity=_ARITIES.get(operand.get("quantifier", ""))
    )


def _instruction(head: Row, entry: Row, capabilities: Mapping[str, str]) -> Row:
    parameters = [_parameter(one) for one in entry.get("operands", ()) if not one["kind"].startswith("IdResult")]
    row = sparse(value=entry["opcode"], aliases=entry.get("aliases"), parameters=parameters)
    return head | row | _needs(entry, capabilities)


def _extension_rows(entries: list[Row]) -> Iterator[Row]:
    versions: defaultdict[str, list[list[int] | None]] = defaultdict(list)
    for entry in entries:
        for extension in entry.get("extensions", ()):
            versions[extension].append(_version(entry.get("version", "1.0")))
    for extension, found in sorted(versions.items()):
        yield sparse(extension=extension, core=all(found) and max(filter(None, found)))
