"""Trunk's enums. The parser lists an enum's keywords when it meets a wrong one, and Khronos says what each requires."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from spv_lsp.dialect.model import Availability, Dialect, EnumCase, EnumSpec
from spv_lsp.generate.dialect.enums import noun_of
from spv_lsp.generate.trunk.tool import Tool
from spv_lsp.spec import khronos

_FREE_NUMBERS = 1 << 30
_listed = re.compile(r"expected (?:\S*::(\w+) to be one of: (.*)|one of \[(.*)\] for)").search


def spirv_enums(tool: Tool, base: Dialect, words: list[str]) -> dict[str, EnumSpec]:
    mnemonics = [word.partition(".")[2] for word in words if re.fullmatch(r"spirv\.[a-z]\w*", word)]
    by_mnemonic = {enum.mnemonic: enum for enum in base.enums.values()}
    enums = {}
    for mnemonic, (name, keywords) in _keywords(tool, "spirv", mnemonics).items():
        known = by_mnemonic.get(mnemonic) or EnumSpec(name, noun_of(name), mnemonic, False, {})
        enums[known.name] = _with_keywords(known, keywords)
    spellings = {khronos.capability_name(name): name for name in enums["Capability"].cases}
    return {name: _respelt(enum, spellings) for name, enum in enums.items()}


def source_enums(tool: Tool, dialect: str, known: Mapping[str, EnumSpec]) -> dict[str, EnumSpec]:
    """An enum without a mnemonic is stored as a number, and cannot be asked about."""
    listed = _keywords(tool, dialect, [enum.mnemonic for enum in known.values() if enum.mnemonic])
    return {
        name: _with_keywords(enum, listed[enum.mnemonic][1]) if enum.mnemonic in listed else enum
        for name, enum in known.items()
    }


def _keywords(tool: Tool, dialect: str, mnemonics: list[str]) -> dict[str, tuple[str, list[str]]]:
    """The name and the keywords of each mnemonic that is an enum's."""
    complaints = tool.separate_verdicts([f"#a = #{dialect}.{mnemonic}<no_such_word>" for mnemonic in mnemonics])
    matches = zip(mnemonics, map(_listed, complaints), strict=True)
    return {mnemonic: (match[1], (match[2] or match[3]).split(", ")) for mnemonic, match in matches if match}


def _with_keywords(enum: EnumSpec, keywords: list[str]) -> EnumSpec:
    cases = {name: enum.cases.get(name) or _new_case(enum, name, place) for place, name in enumerate(keywords)}
    return replace(enum, cases=cases)


def _new_case(enum: EnumSpec, name: str, place: int) -> EnumCase:
    """The number of a keyword that Khronos's grammar lacks is never written in text, so any free one will do."""
    entry = khronos.enumerant(enum.name, name)
    if entry is None:
        return EnumCase(name, _FREE_NUMBERS + place)
    if enum.name == "Capability":
        return EnumCase(name, entry.value, replace(availability_of(entry), capabilities=()), entry.capabilities)
    return EnumCase(name, entry.value, availability_of(entry))


def availability_of(entry: khronos.Entry) -> Availability:
    """As MLIR takes it over from the grammar: an extension stands in for the version."""
    version = None if entry.extensions or entry.version == (1, 0) else entry.version
    return Availability(version, entry.last_version, entry.capabilities, entry.extensions)


def _respelt(enum: EnumSpec, spellings: Mapping[str, str]) -> EnumSpec:
    """With each capability as trunk spells it, and without those that it lacks."""

    def respelt(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(None, (spellings.get(khronos.capability_name(name)) for name in names)))

    cases = {
        name: replace(
            case,
            availability=replace(case.availability, capabilities=respelt(case.availability.capabilities)),
            implies=respelt(case.implies),
        )
        for name, case in enum.cases.items()
    }
    return replace(enum, cases=cases)
