"""What code can ask of a target."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from spv_lsp.dialect.model import Availability, Dialect, Version
from spv_lsp.spec.absorbed_extensions import ABSORBED_IN
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import listing

LOWEST_VERSION: Version = (1, 0)
HIGHEST_VERSION: Version = (1, 6)


class Requirement(NamedTuple):
    """One clause of a requirement, which is an AND of these. Any one of `names` meets it."""

    kind: Literal["capability", "extension", "min-version", "max-version"]
    names: tuple[str, ...] = ()
    version: Version = LOWEST_VERSION
    core: Version | None = None  # for an extension: the version that meets the requirement as well


class RequirementUse(NamedTuple):
    """A requirement of one statement, with its cause."""

    requirement: Requirement
    subject: str  # starts a message: "f16 in a StorageBuffer"
    span: Span
    source: Literal["mlir", "khronos", "lowering"] = "mlir"  # whose rule it is
    given: tuple[str, ...] = ()  # it holds only where all these do: see `verdicts.circumstances`


def capability(*names: str) -> Requirement:
    return Requirement("capability", names)


def extension(*names: str) -> Requirement:
    """As MLIR sees it, where a version stands in for the extensions that it has absorbed."""
    return Requirement("extension", names, core=min(filter(None, map(ABSORBED_IN.get, names)), default=None))


def at_least(version: Version) -> Requirement:
    return Requirement("min-version", version=version)


def requirements_in(availability: Availability) -> Iterator[Requirement]:
    if availability.min_version and availability.min_version > LOWEST_VERSION:
        yield at_least(availability.min_version)
    if availability.max_version and availability.max_version < HIGHEST_VERSION:
        yield Requirement("max-version", version=availability.max_version)
    if availability.extensions:
        yield extension(*availability.extensions)
    if availability.capabilities:
        yield capability(*availability.capabilities)


def spell(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


def version_named(keyword: str) -> Version:
    """From "v1.3"."""
    major, minor = keyword.removeprefix("v").split(".")
    return int(major), int(minor)


def highest_version(dialect: Dialect) -> Version:
    """That a release can spell."""
    return max(map(version_named, dialect.enums["Version"].cases))


def describe(requirement: Requirement) -> str:
    """In words that can follow "needs": "the extension SPV_KHR_8bit_storage, or SPIR-V 1.5"."""
    kind, names, version, core = requirement
    if not names:
        return f"SPIR-V {spell(version)} or {'newer' if kind == 'min-version' else 'older'}"
    plural = "capabilities" if kind == "capability" else "extensions"
    named = f"{f'the {kind}' if len(names) == 1 else f'one of the {plural}'} {listing(names)}"
    return f"{named}, or SPIR-V {spell(core)}" if core else named
