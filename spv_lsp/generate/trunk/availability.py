"""What trunk says that an op requires: a guess from Khronos's grammar or the last release, corrected by asking.

Every conversion to SPIR-V refuses an op that its target does not allow, even if there is nothing to convert.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import Availability, Dialect, OpSpec
from spv_lsp.generate.trunk.tool import FUNCTION, Sample, Tool
from spv_lsp.requirements.of_types import type_requirements
from spv_lsp.targets.requirement import HIGHEST_VERSION, Requirement, requirements_in
from spv_lsp.targets.triple import Triple

_VERSIONS = [(1, minor) for minor in range(HIGHEST_VERSION[1] + 1)]


def corrected(tool: Tool, dialect: Dialect, ops: Sequence[tuple[OpSpec, Sample]]) -> list[Availability]:
    """Each guess is held against the smallest target that meets it, and against that target without each part."""
    floors = [_meeting(Triple(dialect, False), _other_requirements(dialect, spec, sample)) for spec, sample in ops]
    trials = [list(_trials(floor, spec.availability)) for (spec, _), floor in zip(ops, floors, strict=True)]
    legal = _legal(tool, [(sample, triple) for (_, sample), own in zip(ops, trials, strict=True) for triple in own])
    answers = []
    for (spec, sample), floor, triples in zip(ops, floors, trials, strict=True):
        guess = list(requirements_in(spec.availability))
        is_right = all(((sample, triple) in legal) == all(map(triple.meets, guess)) for triple in triples)
        answers.append(spec.availability if is_right else _searched(tool, sample, floor, spec.availability))
    return answers


def _trials(floor: Triple, guess: Availability) -> Iterator[Triple]:
    lesser = (replace(guess, min_version=None), replace(guess, capabilities=()), replace(guess, extensions=()))
    return (_meeting(floor, requirements_in(one)) for one in (guess, *lesser))


def _other_requirements(dialect: Dialect, spec: OpSpec, sample: Sample) -> Iterator[Requirement]:
    """Those of the sample's types and keywords."""
    yield from (requirement for one in sample.types for requirement, _, _ in type_requirements(one, dialect))
    for name, text in sample.attributes:
        if spec.attributes[name].kind == "enum":
            case = dialect.enums[spec.attributes[name].detail or ""].cases[text[text.index("<") + 1 : -1]]
            yield from requirements_in(case.availability)


def _meeting(triple: Triple, requirements: Iterator[Requirement]) -> Triple:
    for requirement in requirements:
        if triple.meets(requirement):
            continue
        if requirement.kind == "capability":
            triple = replace(triple, capabilities=(*triple.capabilities, requirement.names[0]))
        elif requirement.kind == "extension":
            triple = replace(triple, extensions=(*triple.extensions, requirement.names[0]))
        else:
            triple = replace(triple, version=requirement.version)
    return triple


def _legal(tool: Tool, asked: Sequence[tuple[Sample, Triple]]) -> set[tuple[Sample, Triple]]:
    asked = list(dict.fromkeys(asked))
    lines = [
        f"module attributes {{spirv.target_env = #spirv.target_env<{triple}, #spirv.resource_limits<>>}} "
        f"{{ {sample.text(FUNCTION)} }}"
        for sample, triple in asked
    ]
    complaints = tool.separate_verdicts(lines, "--convert-cf-to-spirv")
    return {pair for pair, complaint in zip(asked, complaints, strict=True) if not complaint}


def _searched(tool: Tool, sample: Sample, floor: Triple, guess: Availability) -> Availability:
    """Tries each version, capability and extension, under a target that has all of the other two sorts."""
    capabilities, extensions = (tuple(floor.dialect.enums[name].cases) for name in ("Capability", "Extension"))
    rich = replace(floor, capabilities=capabilities, extensions=extensions)
    by_version = {version: replace(rich, version=version) for version in _VERSIONS}
    legal = _legal(tool, [(sample, triple) for triple in by_version.values()])
    versions = [version for version, triple in by_version.items() if (sample, triple) in legal]
    if not versions:
        raise DialectError(f"no target allows {sample.text()}")
    rich = by_version[versions[0]]

    with_capabilities = {
        name: replace(rich, capabilities=(*floor.capabilities, *filter(None, [name]))) for name in ("", *capabilities)
    }
    with_extensions = {
        name: replace(rich, extensions=(*floor.extensions, *filter(None, [name]))) for name in ("", *extensions)
    }
    return Availability(
        versions[0],
        versions[-1],
        _alternatives(tool, sample, with_capabilities, Availability(capabilities=guess.capabilities)),
        _alternatives(tool, sample, with_extensions, Availability(extensions=guess.extensions)),
    )


def _alternatives(tool: Tool, sample: Sample, triples: Mapping[str, Triple], guess: Availability) -> tuple[str, ...]:
    """The names of which one is required. `triples` has the target with each, and under "" that with none.

    If the types require as much as the guess, asking cannot tell, and the guess stays.
    """
    bare = triples[""]
    if _legal(tool, [(sample, bare)]):
        return guess.capabilities + guess.extensions if all(map(bare.meets, requirements_in(guess))) else ()
    legal = _legal(tool, [(sample, triple) for triple in triples.values()])
    sufficient = [name for name, triple in triples.items() if (sample, triple) in legal]
    if not sufficient:
        raise DialectError(f"no single capability or extension is enough for {sample.text(FUNCTION)}")
    return tuple(name for name in sufficient if bare.closure(name).isdisjoint(set(sufficient) - {name}))
