"""What the SPIR-V specification requires, from Khronos's grammar.

Enums go by MLIR's names. A lookup takes any spelling of a keyword: that of any release of MLIR, or Khronos's.
Results use the spelling of the newest release that has the keyword, and Khronos's where none has.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.jsonlines import Row, Table, version_of
from spv_lsp.dialect.model import Dialect, OpSpec, Version
from spv_lsp.spec.files import shipped

FILE = "khronos.jsonl"

_EXTENDED_SETS = {"GL": "GLSL.std.450", "CL": "OpenCL.std", "Tosa": "TOSA.001000.1"}


@dataclass(frozen=True)
class Parameter:
    kind: str  # an enum's name, or "LiteralInteger", "LiteralString", "IdRef", "IdScope", ...
    arity: Literal["one", "optional", "variadic"] = "one"
    name: str | None = None  # "x size"; only an enumerant's parameters have one


@dataclass(frozen=True)
class Entry:
    """An instruction or an enumerant.

    It needs one of `capabilities`; for a capability, those are the ones that it implies directly. Below `version`,
    or always if that is None, it needs one of `extensions`, or where it lists none, whatever its capability needs.
    """

    name: str
    khronos_name: str
    value: int  # the opcode, or the enumerant's number
    version: Version | None  # the first version that has it in core; None if only an extension provides it
    last_version: Version | None
    capabilities: tuple[str, ...]
    extensions: tuple[str, ...]
    parameters: tuple[Parameter, ...]  # an instruction's leave out its result and result type
    aliases: tuple[str, ...]  # every other spelling


def _entry(row: Row) -> Entry:
    get = row.get
    name = get("case") or row["instruction"]
    return Entry(
        name=name,
        khronos_name=get("khronos") or name,
        value=row["value"],
        version=version_of(get("core")),
        last_version=version_of(get("last")),
        capabilities=tuple(get("capabilities", ())),
        extensions=tuple(get("extensions", ())),
        parameters=tuple(Parameter(**parameter) for parameter in get("parameters", ())),
        aliases=tuple(get("aliases", ())),
    )


def _by_spelling(_head: Row, *cases: Row) -> dict[str, Entry]:
    return {name: entry for entry in map(_entry, cases) for name in (entry.name, *entry.aliases)}


@dataclass(frozen=True)
class _Grammar:
    instructions: Mapping[str, Entry]
    aliases: Mapping[str, str]
    enums: Mapping[str, dict[str, Entry]]
    sets: Mapping[str, dict[str, Entry]]
    extensions: Mapping[str, Version | None]


@cache
def _grammar() -> _Grammar:
    rows = jsonlines.index(shipped(FILE))
    return _Grammar(
        instructions=Table(rows["instruction"], _entry),
        aliases=Table(rows["alias"], lambda row: row["of"]),
        enums=Table(rows["enum"], _by_spelling),
        sets=Table(rows["set"], _by_spelling),
        extensions=Table(rows["extension"], lambda row: version_of(row.get("core"))),
    )


def instruction(name: str) -> Entry | None:
    """A core instruction: "OpIAdd"."""
    grammar = _grammar()
    return grammar.instructions.get(grammar.aliases.get(name, name))


@cache
def extended_instruction(instruction_set: str, number: int) -> Entry | None:
    return next((entry for entry in _grammar().sets.get(instruction_set, {}).values() if entry.value == number), None)


def instruction_of(op: OpSpec) -> Entry | None:
    """The core or extended instruction that an op stands for. None for MLIR's own ops."""
    if op.extended:
        return extended_instruction(*op.extended)
    return instruction(op.instruction) if op.instruction else None


def instruction_named(op_name: str) -> Entry | None:
    """The instruction that MLIR's naming scheme would call so: "spirv.KHR.ReadClock" is OpReadClockKHR."""
    group, _, name = op_name.removeprefix("spirv.").removeprefix("spv.").rpartition(".")
    if group == "Tosa":  # Khronos writes AVG_POOL2D for AvgPool2D
        entries = _grammar().sets[_EXTENDED_SETS[group]].values()
        return next((entry for entry in entries if entry.name.replace("_", "") == name.upper()), None)
    if group in _EXTENDED_SETS:
        return _grammar().sets[_EXTENDED_SETS[group]].get(name)
    return instruction(f"Op{name}{group}")


def instruction_set_of(op_name: str) -> str | None:
    """The extended instruction set that a name belongs to: "GLSL.std.450" for "spirv.GL.Exp"."""
    return _EXTENDED_SETS.get(op_name.partition(".")[2].rpartition(".")[0])


def enumerant(enum: str, keyword: str) -> Entry | None:
    return _grammar().enums.get(enum, {}).get(keyword)


def capability_name(spelling: str) -> str:
    """The one name for all spellings of a capability. A name that the grammar lacks stays as it is."""
    entry = enumerant("Capability", spelling)
    return entry.name if entry else spelling


def enumerants(enum: str) -> tuple[Entry, ...]:
    return tuple(entry for name, entry in _grammar().enums.get(enum, {}).items() if name == entry.name)


def knows_keyword(enum: str, keyword: str) -> bool:
    return keyword in _grammar().extensions if enum == "Extension" else enumerant(enum, keyword) is not None


def spelling_in(dialect: Dialect, enum: str, keyword: str) -> str | None:
    """How one release spells a keyword, or None if it lacks it: 15 has DotProductKHR for DotProduct."""
    spec = dialect.enums.get(enum)
    entry = enumerant(enum, keyword)
    spellings = (keyword, entry.name, *entry.aliases) if entry else (keyword,)
    return next((name for name in spellings if spec and name in spec.cases), None)


@cache
def implied_capabilities(capability: str) -> frozenset[str]:
    """Those that declaring this capability declares too, directly or in turn."""
    entry = enumerant("Capability", capability)
    direct = entry.capabilities if entry else ()
    return frozenset(direct).union(*map(implied_capabilities, direct))


def absorbed_in(extension: str) -> Version | None:
    """The version from which all that the grammar credits to an extension is in core."""
    return _grammar().extensions.get(extension)
