"""Whether a target meets what an op, a keyword or a type requires."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Dialect, Version
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import Type
from spv_lsp.targets.lowering.outcomes import ConversionCertainty, certainty_of, lowering_of
from spv_lsp.targets.requirement_uses import entails, requirement_uses_of, specified_uses_of
from spv_lsp.targets.requirements import LOWEST_VERSION, Requirement, RequirementUse, at_least, needs_of
from spv_lsp.targets.specification import enumerant_needs, specified_type_needs
from spv_lsp.targets.specified_ops import LOGICAL, VULKAN
from spv_lsp.targets.target import Target, module_of, requires_of, target_of, target_scope_of
from spv_lsp.targets.triple import mlir_closure
from spv_lsp.targets.type_needs import Cause, type_needs


class Verdict(NamedTuple):
    """`describe(demand.need)` puts the need in words. None: there is no such target, or it is not held to this."""

    demand: RequirementUse
    target_meets: bool | None
    requires_meets: bool | None


def circumstances(target_scope: Statement | None, target: Target | None, judge: Target | None) -> frozenset[str]:
    """What a demand's `given` can name: the capabilities of `judge`, the addressing model, the client API."""
    found = set(judge.capabilities or ()) if judge else set()
    module = module_of(target_scope)
    if module and module.parsed.keyword("addressing_model") in ("Logical", "PhysicalStorageBuffer64"):
        found.add(LOGICAL)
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


def shapes_minimal_triple(demand: RequirementUse) -> bool:
    """Its versions and extensions follow the specification, and its capabilities follow MLIR as well."""
    return demand.source == "khronos" or (demand.source == "mlir" and demand.need.kind == "capability")


def is_error(demand: RequirementUse, target: Target) -> bool:
    """Whether MLIR's own tools enforce it. None looks at `requires`, and only a conversion at an op's last version."""
    if target.is_advisory or demand.source == "khronos":
        return False
    return demand.source == "lowering" or demand.need.kind != "max-version"


def specified_under(parsed: ParsedOp, facts: frozenset[str]) -> Iterator[RequirementUse]:
    """The demands of a SPIR-V op on whatever no tool of MLIR's reads: `requires`, a further target, a device."""
    return (demand for demand in specified_uses_of(parsed) if facts.issuperset(demand.given))


def held_against(parsed: ParsedOp, target: Target, facts: frozenset[str]) -> Iterator[RequirementUse]:
    """The demands of a SPIR-V op that a target or a `requires` triple must meet."""
    if target.is_advisory:
        yield from specified_under(parsed, facts)
        return
    for demand in requirement_uses_of(parsed):
        if facts.issuperset(demand.given):
            yield demand
            if demand.source == "mlir" and demand.need.kind == "capability":
                yield from _version_of_choice(demand, target)


def _version_of_choice(demand: RequirementUse, target: Target) -> Iterator[RequirementUse]:
    """MLIR settles on the first alternative that the target has, and then wants the version of that."""
    chosen = next((name for name in demand.need.names if name in (target.capabilities or ())), None)
    if chosen and (version := mlir_version_of(target.dialect, chosen)) > LOWEST_VERSION:
        yield demand._replace(need=at_least(version), subject=f"{demand.subject} uses the capability {chosen}, which")


def mlir_version_of(dialect: Dialect, capability: str) -> Version:
    """The version that `--spirv-update-vce` wants of a target once code uses this capability."""
    if not release_changes.CHECKED_CAPABILITY_VERSIONS.has(dialect):
        return LOWEST_VERSION
    cases = dialect.enums["Capability"].cases
    versions = (cases[name].availability.min_version for name in mlir_closure(dialect, capability) if name in cases)
    return max(filter(None, versions), default=LOWEST_VERSION)


def op_verdicts(statement: Statement, default_target: Target | None) -> list[Verdict]:
    """Each need of this use of an op, once: MLIR's, the specification's and the lowering's."""
    parsed, target_scope = statement.parsed, target_scope_of(statement)
    target, requires = target_of(target_scope, default_target), requires_of(target_scope)
    lowering = lowering_of(parsed, target)
    if lowering:
        judge = target if target and certainty_of(target_scope, target) is not ConversionCertainty.HOST else None
        return [Verdict(demand, judge.meets(demand.need) if judge else None, None) for demand in lowering.demands]
    facts = circumstances(target_scope, target, requires)
    of_requires = list(held_against(parsed, requires, facts)) if requires else []
    of_target = list(held_against(parsed, target, circumstances(target_scope, target, target))) if target else []
    first: dict[Requirement, RequirementUse] = {}
    lacked = [demand for demand in of_requires if requires and not requires.meets(demand.need)]
    for demand in (*(one for one in requirement_uses_of(parsed) if facts.issuperset(one.given)), *of_target, *lacked):
        first.setdefault(demand.need, demand)
    return [
        Verdict(demand, _meets(target, of_target, need), _meets(requires, of_requires, need))
        for need, demand in first.items()
    ]


def _meets(target: Target | None, held: list[RequirementUse], need: Requirement) -> bool | None:
    return target.meets(need) if target and any(demand.need == need for demand in held) else None


def _adds_to(need: Requirement, others: Iterable[Requirement], dialect: Dialect) -> bool:
    return not any(other == need or entails(other, need, dialect) or _same_extension(other, need) for other in others)


def _same_extension(first: Requirement, second: Requirement) -> bool:
    return first.kind == second.kind == "extension" and set(first.names) <= set(second.names)


def keyword_needs(dialect: Dialect, enum: str, name: str) -> list[Requirement]:
    """By MLIR and by the specification. For a capability or an extension: what listing it takes."""
    specified = enumerant_needs(dialect, enum, name)
    case = dialect.enums[enum].cases.get(name) if enum in dialect.enums else None
    if enum == "Capability":
        version = mlir_version_of(dialect, name)
        return list(dict.fromkeys([*specified, *([at_least(version)] if version > LOWEST_VERSION else [])]))
    # MLIR records what built-ins and decorations need, but never applies it.
    own = list(needs_of(case.availability)) if case and enum not in ("BuiltIn", "Decoration") else []
    return [*own, *(need for need in specified if _adds_to(need, own, dialect))]


def all_type_needs(of: Type, dialect: Dialect) -> list[Cause]:
    """By MLIR and by the specification: each need with its subject, and the type or keyword that causes it."""
    found: dict[Requirement, Cause] = {}
    for cause in type_needs(of, dialect):
        found.setdefault(cause[0], cause)
    for cause in specified_type_needs(of, dialect):
        if _adds_to(cause[0], found, dialect):
            found[cause[0]] = cause
    return list(found.values())


def allows(target: Target, needs: Iterable[Requirement]) -> bool:
    return all(map(target.meets, needs))
