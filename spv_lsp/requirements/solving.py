"""Grow a triple until it meets a set of needs, by as little as makes sense."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from spv_lsp.requirements.judging import mlir_version_of
from spv_lsp.requirements.of_spec import enumerant_requirements
from spv_lsp.spec import vulkan
from spv_lsp.targets.requirement import LOWEST_VERSION, Requirement, at_least
from spv_lsp.targets.triple import Triple


def grown(base: Triple, requirements: Sequence[Requirement], liked: Collection[str] = ()) -> Triple:
    """`base` with what the needs call for, and with what each addition calls for in turn.

    A version is never lowered, and is not raised where an extension will do. Among alternatives, `liked` ones win.
    """
    triple = _with_capabilities(
        base, [requirement for requirement in requirements if requirement.kind == "capability"], liked
    )
    added = triple.capabilities[len(base.capabilities) :]
    rest = [
        *requirements,
        *(requirement for name in added for requirement in listing_requirements(triple, "Capability", name)),
    ]
    while True:
        version = max(
            [triple.version, *(requirement.version for requirement in rest if requirement.kind == "min-version")]
        )
        triple = replace(triple, version=version, extensions=base.extensions)
        for requirement in sorted(
            (requirement for requirement in rest if requirement.kind == "extension"),
            key=lambda requirement: len(requirement.names),
        ):
            if not triple.meets(requirement):
                triple = replace(triple, extensions=(*triple.extensions, ranked(triple, requirement, (), liked)[0]))
        added = triple.extensions[len(base.extensions) :]
        newer = [
            requirement
            for name in added
            for requirement in listing_requirements(triple, "Extension", name)
            if not triple.meets(requirement)
        ]
        if not newer:
            return triple
        rest += newer  # the higher version may absorb some extensions


def listing_requirements(triple: Triple, enum: str, name: str) -> Iterator[Requirement]:
    """What it takes to list a capability or an extension, and for a target, to use it."""
    yield from enumerant_requirements(triple.dialect, enum, name)
    is_for_mlir = enum == "Capability" and not triple.is_requires
    if is_for_mlir and (version := mlir_version_of(triple.dialect, name)) > LOWEST_VERSION:
        yield at_least(version)


def _with_capabilities(base: Triple, requirements: list[Requirement], liked: Collection[str]) -> Triple:
    triple = base
    for requirement in sorted(
        requirements, key=lambda requirement: len(requirement.names)
    ):  # what is forced may settle a choice
        if not triple.meets(requirement):
            triple = replace(
                triple, capabilities=(*triple.capabilities, ranked(triple, requirement, requirements, liked)[0])
            )
    for name in triple.capabilities[len(base.capabilities) :]:
        without = triple.without(name)
        if all(map(without.meets, requirements)):
            triple = without
    return triple


def ranked(
    triple: Triple, requirement: Requirement, others: Collection[Requirement] = (), liked: Collection[str] = ()
) -> list[str]:
    """The alternatives of a need, the most sensible first, given the other needs that the triple has to meet."""
    if requirement.kind == "extension":
        return sorted(requirement.names, key=lambda name: (name not in liked, "_KHR_" not in name, "_EXT_" not in name))
    unmet = [other for other in others if other.kind == "capability" and not triple.meets(other)]
    have = triple.implied.union(other.names[0] for other in unmet if len(other.names) == 1)

    def cost(name: str) -> tuple[object, ...]:
        closure = triple.closure(name)
        if "Kernel" in have and "Shader" not in have:
            is_foreign = "Shader" in closure
        else:
            is_foreign = "Kernel" not in have and name not in liked and not vulkan.capability_enablers(name)
        also_met = sum(not closure.isdisjoint(other.names) for other in unmet)
        is_vendor = name.endswith(("NV", "INTEL", "AMD", "ARM"))
        prerequisites = sum(not triple.meets(one) for one in listing_requirements(triple, "Capability", name))
        crosses = "Kernel" in closure and "Shader" in have and "Kernel" not in have
        return crosses, is_foreign, name not in liked, -also_met, is_vendor, prerequisites, len(closure - have)

    return sorted(requirement.names, key=cost)
