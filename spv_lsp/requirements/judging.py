"""Whether a target meets what an op, a keyword or a type requires."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Dialect, Version
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import Type
from spv_lsp.requirements.of_ops import entails, requirement_uses_of, specified_uses_of
from spv_lsp.requirements.of_spec import enumerant_requirements, specified_type_requirements
from spv_lsp.requirements.of_spec_uses import LOGICAL, VULKAN
from spv_lsp.requirements.of_types import Cause, type_requirements
from spv_lsp.targets.requirement import LOWEST_VERSION, Requirement, RequirementUse, at_least, requirements_in
from spv_lsp.targets.target import Target, module_of, requires_of
from spv_lsp.targets.triple import mlir_closure

_OWN_VERSION = "a module that says its version"


def circumstances(target_scope: Statement | None, target: Target | None, judge: Target | None) -> frozenset[str]:
    """What a requirement's `given` can name: the capabilities of `judge`, the addressing model, the client API."""
    found = set(judge.capabilities or ()) if judge else set()
    module = module_of(target_scope)
    if module and module.parsed.keyword("addressing_model") in ("Logical", "PhysicalStorageBuffer64"):
        found.add(LOGICAL)
    if module and "vce_triple" in module.parsed.attributes:
        found.add(_OWN_VERSION)
    if target and target.api == "Vulkan":
        found.add(VULKAN)
    return frozenset(found)


def device_circumstances(target_scope: Statement | None, api: str) -> frozenset[str]:
    """The same for a device, where the capabilities that count are those that the module will declare."""
    module = module_of(target_scope)
    implied = {VULKAN, "Shader"} if api == "Vulkan" else set()
    if module and module.parsed.keyword("memory_model") == "Vulkan":
        implied.add("VulkanMemoryModel")
    return circumstances(target_scope, None, requires_of(target_scope)) | implied


def shapes_minimal_triple(use: RequirementUse) -> bool:
    """Its versions and extensions follow the specification, and its capabilities follow MLIR as well."""
    return use.source == "khronos" or (use.source == "mlir" and use.requirement.kind == "capability")


def is_error(use: RequirementUse, target: Target) -> bool:
    """Whether MLIR's own tools enforce it. None looks at `requires`, and only a conversion at an op's last version."""
    if target.is_advisory or use.source == "khronos":
        return False
    return use.source == "lowering" or use.requirement.kind != "max-version"


def specified_under(parsed: ParsedOp, facts: frozenset[str]) -> Iterator[RequirementUse]:
    """The requirements of a SPIR-V op on whatever no tool of MLIR's reads: `requires`, a further target, a device."""
    return (use for use in specified_uses_of(parsed) if facts.issuperset(use.given))


def held_against(parsed: ParsedOp, target: Target, facts: frozenset[str]) -> Iterator[RequirementUse]:
    """The requirements of a SPIR-V op that a target or a `requires` triple must meet."""
    if target.is_advisory:
        yield from specified_under(parsed, facts)
        return
    for use in requirement_uses_of(parsed):
        # A preset stands for devices, which take every older version too. The module's own is that of its `requires`.
        is_moot = use.requirement.kind == "max-version" and (target.preset or _OWN_VERSION in facts)
        if facts.issuperset(use.given) and not is_moot:
            yield use
            if use.source == "mlir" and use.requirement.kind == "capability":
                yield from _version_of_choice(use, target)


def _version_of_choice(use: RequirementUse, target: Target) -> Iterator[RequirementUse]:
    """MLIR settles on the first alternative that the target has, and then wants the version of that."""
    chosen = next((name for name in use.requirement.names if name in (target.capabilities or ())), None)
    if chosen and (version := mlir_version_of(target.dialect, chosen)) > LOWEST_VERSION:
        yield use._replace(requirement=at_least(version), subject=f"{use.subject} uses the capability {chosen}, which")


def mlir_version_of(dialect: Dialect, capability: str) -> Version:
    """The version that `--spirv-update-vce` wants of a target once code uses this capability."""
    if not release_changes.CHECKED_CAPABILITY_VERSIONS.has(dialect):
        return LOWEST_VERSION
    cases = dialect.enums["Capability"].cases
    versions = (cases[name].availability.min_version for name in mlir_closure(dialect, capability) if name in cases)
    return max(filter(None, versions), default=LOWEST_VERSION)


def _adds_to(requirement: Requirement, others: Iterable[Requirement], dialect: Dialect) -> bool:
    return not any(
        other == requirement or entails(other, requirement, dialect) or _same_extension(other, requirement)
        for other in others
    )


def _same_extension(first: Requirement, second: Requirement) -> bool:
    return first.kind == second.kind == "extension" and set(first.names) <= set(second.names)


def keyword_requirements(dialect: Dialect, enum: str, name: str) -> list[Requirement]:
    """By MLIR and by the specification. For a capability or an extension: what listing it takes."""
    specified = enumerant_requirements(dialect, enum, name)
    case = dialect.enums[enum].cases.get(name) if enum in dialect.enums else None
    if enum == "Capability":
        version = mlir_version_of(dialect, name)
        return list(dict.fromkeys([*specified, *([at_least(version)] if version > LOWEST_VERSION else [])]))
    # MLIR records what built-ins and decorations need, but never applies it.
    own = list(requirements_in(case.availability)) if case and enum not in ("BuiltIn", "Decoration") else []
    return [*own, *(requirement for requirement in specified if _adds_to(requirement, own, dialect))]


def all_type_requirements(of: Type, dialect: Dialect) -> list[Cause]:
    """By MLIR and by the specification: each requirement with its subject, and the type or keyword that causes it."""
    found: dict[Requirement, Cause] = {}
    for cause in type_requirements(of, dialect):
        found.setdefault(cause[0], cause)
    for cause in specified_type_requirements(of, dialect):
        if _adds_to(cause[0], found, dialect):
            found[cause[0]] = cause
    return list(found.values())


def allows(target: Target, requirements: Iterable[Requirement]) -> bool:
    return all(map(target.meets, requirements))
