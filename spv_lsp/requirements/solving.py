"""Grow a triple until it meets a set of requirements, by as little as makes sense."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from spv_lsp.requirements.judging import mlir_version_of
from spv_lsp.requirements.of_spec import enumerant_requirements
from spv_lsp.requirements.platforms import ANYWHERE, Platforms
from spv_lsp.spec import vulkan
from spv_lsp.targets.requirement import LOWEST_VERSION, Requirement, at_least, capability, highest_version
from spv_lsp.targets.triple import Triple


def grown(
    base: Triple, requirements: Sequence[Requirement], liked: Collection[str] = (), platforms: Platforms = ANYWHERE
) -> Triple:
    """`base` with what the requirements call for, and with what each addition calls for in turn.

    A version is never lowered, and is not raised where the platforms take an extension as readily. Among alternatives
    that they take alike, `liked` ones win.
    """
    capabilities = [requirement for requirement in requirements if requirement.kind == "capability"]
    triple = _with_capabilities(base, capabilities, liked, platforms)
    added = triple.capabilities[len(base.capabilities) :]
    rest = [*requirements, *(one for name in added for one in listing_requirements(triple, "Capability", name))]
    while True:
        versions = (requirement.version for requirement in rest if requirement.kind == "min-version")
        triple = replace(triple, version=max([triple.version, *versions]), extensions=base.extensions)
        newer: list[Requirement] = []
        for requirement in _forced_first(requirement for requirement in rest if requirement.kind == "extension"):
            if triple.meets(requirement):
                continue
            best = _ranked(triple, requirement, (), liked, platforms)[0]
            if best.kind == "extension":
                triple = replace(triple, extensions=(*triple.extensions, *best.names))
                newer += listing_requirements(triple, "Extension", *best.names)
            else:
                newer.append(best)
        if all(map(triple.meets, newer)):
            return triple
        rest += newer  # the higher version may absorb some extensions


def ways_to_meet(
    triple: Triple, requirement: Requirement, others: Collection[Requirement], platforms: Platforms
) -> list[Triple]:
    """The most sensible first, given the other requirements that the triple has to meet."""
    if requirement.kind == "max-version":
        return [replace(triple, version=requirement.version)]
    ways = _ranked(triple, requirement, others, (), platforms) if requirement.names else [requirement]
    return [grown(triple, [way], platforms=platforms) for way in ways]


def listing_requirements(triple: Triple, enum: str, name: str) -> Iterator[Requirement]:
    """What it takes to list a capability or an extension, and for a target, to use it."""
    yield from enumerant_requirements(triple.dialect, enum, name)
    is_for_mlir = enum == "Capability" and not triple.is_requires
    if is_for_mlir and (version := mlir_version_of(triple.dialect, name)) > LOWEST_VERSION:
        yield at_least(version)


def _forced_first(requirements: Iterable[Requirement]) -> list[Requirement]:
    """What leaves no choice may settle the choice of another."""
    return sorted(requirements, key=lambda requirement: len(requirement.names))


def _with_capabilities(
    base: Triple, requirements: list[Requirement], liked: Collection[str], platforms: Platforms
) -> Triple:
    triple = base
    for requirement in _forced_first(requirements):
        if not triple.meets(requirement):
            best = _ranked(triple, requirement, requirements, liked, platforms)[0]
            triple = replace(triple, capabilities=(*triple.capabilities, *best.names))
    for name in triple.capabilities[len(base.capabilities) :]:
        without = triple.without(name)
        if all(map(without.meets, requirements)):
            triple = without
    return triple


def _ranked(
    triple: Triple,
    requirement: Requirement,
    others: Collection[Requirement],
    liked: Collection[str],
    platforms: Platforms,
) -> list[Requirement]:
    """The single capabilities, extensions or versions that each meet a requirement, the most sensible first."""
    if requirement.kind == "capability":
        return list(map(capability, _ranked_capabilities(triple, requirement, others, liked, platforms)))
    names = sorted(requirement.names, key=lambda name: (name not in liked, "_KHR_" not in name, "_EXT_" not in name))
    ways = [Requirement("extension", (name,)) for name in names]
    if requirement.core and requirement.core <= highest_version(triple.dialect):
        ways.append(at_least(requirement.core))
    return sorted(ways, key=platforms.refusals)


def _ranked_capabilities(
    triple: Triple,
    requirement: Requirement,
    others: Collection[Requirement],
    liked: Collection[str],
    platforms: Platforms,
) -> list[str]:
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
        taste = name not in liked, -also_met, is_vendor, prerequisites, len(closure - have)
        return crosses, is_foreign, platforms.refusals(capability(name)), taste

    return sorted(requirement.names, key=cost)
