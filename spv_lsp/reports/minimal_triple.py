"""The smallest triple that a module needs, with the causes of each item."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.checks.queries.device_uses import descriptor_array_uses
from spv_lsp.dialect.model import Version
from spv_lsp.ir.nodes import Statement, in_order, order
from spv_lsp.ir.values import find_symbol
from spv_lsp.lowering.device_uses import narrowed
from spv_lsp.lowering.route import route_of
from spv_lsp.lowering.short_target import open_target
from spv_lsp.model.attributes import ArrayAttr, SymbolAttr
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType
from spv_lsp.requirements.devices import devices_under, is_bound_for_devices
from spv_lsp.requirements.groups import RequirementGroup, first_uses, has_entry_point, sample
from spv_lsp.requirements.judging import circumstances, shapes_minimal_triple
from spv_lsp.requirements.of_ops import DESCRIPTOR_ARRAY, UNCLEAR, requirement_uses_of
from spv_lsp.requirements.platforms import Platforms
from spv_lsp.requirements.solving import grown, listing_requirements
from spv_lsp.requirements.unused import is_unobservable
from spv_lsp.targets.requirement import (
    LOWEST_VERSION,
    Requirement,
    RequirementUse,
    at_least,
    capability,
    extension,
    spell,
)
from spv_lsp.targets.target import Target, api_of, module_of, requires_of, target_of, target_scope_of
from spv_lsp.targets.triple import Triple
from spv_lsp.targets.triple_edits import requires_edits
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Position

_CAUSES_SHOWN = 5
_Uses = Callable[[ParsedOp], Iterable[RequirementUse]]
Kind = Literal["version", "capability", "extension"]


class Cause(NamedTuple):
    subject: str  # "f16 in a StorageBuffer"
    position: Position | None = None  # None where the cause is another item, or the module as a whole


class Item(NamedTuple):
    kind: Kind
    name: str
    causes: list[Cause]
    more: int  # further statements that need it


@dataclass(frozen=True)
class Requirements:
    module: Statement
    triple: Triple
    target: Target | None  # for a gpu.module, the one that it is converted for
    gap: str | None  # why the triple may be too small
    samples: list[ParsedOp]  # one op for each different set of requirements
    _groups: dict[Requirement, list[RequirementGroup]]
    _others: dict[Requirement, Cause]
    _uses_of: _Uses

    @property
    def is_complete(self) -> bool:
        return self.gap is None

    def fix(self) -> Fix | None:
        """Write the triple as `requires`; None if it says just that already, or if the triple may be too small."""
        written = requires_of(self.module)
        if not (self.is_complete and self.module.parsed.is_spirv) or (written and _same(written.listed, self.triple)):
            return None
        edits = requires_edits(self.module, self.triple)
        return Fix("Write the minimal triple as 'requires'", edits) if edits else None

    def items(self) -> list[Item]:
        triple, found = self.triple, []
        if triple.version > LOWEST_VERSION:
            older = replace(triple, version=(triple.version[0], triple.version[1] - 1))
            found.append(self._item("version", spell(triple.version), older))
        found += [self._item("capability", name, triple.without(name)) for name in triple.capabilities]
        return found + [self._item("extension", name, triple.without(name)) for name in triple.extensions]

    def _item(self, kind: Kind, name: str, rest: Triple) -> Item:
        """An item's causes are the requirements that the rest of the triple leaves unmet."""
        requirements = {
            requirement
            for requirement in (*self._groups, *self._others)
            if self.triple.meets(requirement) and not rest.meets(requirement)
        }
        if kind == "version":  # the others could do with an extension
            requirements = {requirement for requirement in requirements if requirement.kind == "min-version"}
        implied = self._only_implied(name, requirements) if kind == "capability" else {}
        requirements -= implied.keys()
        groups = list(
            dict.fromkeys(group for requirement in requirements for group in self._groups.get(requirement, ()))
        )
        shown, more = first_uses(groups, _CAUSES_SHOWN)
        causes = []
        for op in shown:
            use = next(one for one in self._uses_of(op.parsed) if one.requirement in requirements)
            causes.append(Cause(use.subject.partition(",")[0], op.range(use.span).start))
        causes += [cause for requirement, cause in self._others.items() if requirement in requirements]
        causes += [Cause(f"it implies {other}, which the module needs too") for other in sorted({*implied.values()})]
        return Item(kind, name, causes, more)

    def _only_implied(self, name: str, requirements: set[Requirement]) -> dict[Requirement, str]:
        """Those that a capability meets through another, such as Shader, whose many uses would bury its own."""
        closure = self.triple.closure(name)
        others = [requirement for requirement in requirements if name not in requirement.names]
        if len(others) == len(requirements):
            return {}
        return {other: met for other in others if (met := min(closure.intersection(other.names), default=None))}


def _same(first: Triple, second: Triple) -> bool:
    def parts(triple: Triple) -> tuple[object, ...]:
        return triple.version, sorted(triple.capabilities), sorted(triple.extensions)

    return parts(first) == parts(second)


def modules_of(analysis: Analysis) -> list[Statement]:
    return sorted(analysis.checker.targets.target_scopes, key=order)


def gpu_modules_of(analysis: Analysis) -> list[Statement]:
    """Those that will become a spirv.module."""
    scopes = (scope for scope in analysis.checker.usage.groups if scope and scope.parsed.key == "gpu.module")
    return sorted(filter(is_bound_for_devices, scopes), key=order)


def target_scope_at(analysis: Analysis, position: Position) -> Statement | None:
    """The nearest op at a position that can declare a target, whether the position is in its head or its body."""
    document = analysis.document
    found = document.locate(position)
    return target_scope_of(found[0]) if found and found[0].live else document.block_at(position).region.target_scope


def module_at(analysis: Analysis, position: Position) -> Statement | None:
    return module_of(target_scope_at(analysis, position))


def requirements_of(analysis: Analysis, module: Statement, lowest: Version = LOWEST_VERSION) -> Requirements:
    """Of a spirv.module, or of the one that a gpu.module will become."""
    target, written = target_of(module, analysis.default_target), requires_of(module)
    is_assumed = False
    uses_of: _Uses
    if module.parsed.is_spirv:
        everything, uses_of = analysis.checker.targets.groups_in(module), _uses_of_spirv
    else:
        target = target or _target_of_devices(analysis, module)
        is_assumed, target = target is None, target or open_target("Vulkan", module.parsed.dialect)
        everything, uses_of = (
            list(analysis.checker.usage.groups.get(module, {}).values()),
            _uses_lowered(module, target),
        )
    groups = [group for group in everything if UNCLEAR not in group.requirements]
    liked = {name for one in (target, written) if one for name in (*one.listed.implied, *one.listed.extensions)}
    others = dict([*_module_requirements(module, groups), *_descriptor_array_requirements(analysis, groups)])
    around = circumstances(module, target, None)
    groups.sort(key=lambda group: order(group.earliest(1)[0]))
    facts = set(around)
    empty = Triple(module.parsed.dialect, is_requires=True, version=lowest)
    platforms = Platforms(api_of(module, target))
    while True:  # a capability can make further requirements apply
        users: dict[Requirement, list[RequirementGroup]] = {}
        for group in groups:
            uses = (use for use in uses_of(sample(group)) if facts.issuperset(use.given))
            for requirement in dict.fromkeys(use.requirement for use in uses):
                users.setdefault(requirement, []).append(group)
        triple = grown(empty, [*users, *others], liked, platforms)
        if facts >= triple.implied:
            break
        facts |= triple.implied
    for enum, names in (("Capability", triple.capabilities), ("Extension", triple.extensions)):
        for name in names:
            for requirement in listing_requirements(triple, enum, name):
                others.setdefault(requirement, Cause(f"the {enum.lower()} {name}"))
    samples = list(map(sample, groups))
    gap = (
        "an error hides what some ops need"
        if len(groups) < len(everything)
        else _gap(module, None if is_assumed else target, samples)
    )
    return Requirements(module, triple, target, gap, samples, users, others, uses_of)


def _uses_of_spirv(op: ParsedOp) -> Iterable[RequirementUse]:
    return filter(shapes_minimal_triple, requirement_uses_of(op))


def _uses_lowered(module: Statement, target: Target | None) -> _Uses:
    route = route_of(module, target)

    def uses(op: ParsedOp) -> Iterable[RequirementUse]:
        lowering = route.lowering(op, target) if target else None
        return narrowed(lowering.uses) if lowering else _uses_of_spirv(op)

    return uses


def _target_of_devices(analysis: Analysis, module: Statement) -> Target | None:
    by_api = devices_under(module, (), analysis.devices).split()
    return by_api[0].as_target(module.parsed.dialect) if by_api else None


def _gap(module: Statement, target: Target | None, samples: list[ParsedOp]) -> str | None:
    """Why we cannot tell all that the lowering of a gpu.module gives."""
    if module.parsed.is_spirv:
        return None
    if target is None:
        return "with no target, this takes Vulkan with all narrow types; add a spirv.target_env"
    route = route_of(module, target)
    if route.conversion is None:
        return f"we do not know what {route.unknown_pass.name} does" if route.unknown_pass else "no pass converts it"
    for op in (op for op in samples if conversion_key_of(op)):
        lowering = route.lowering(op, target)
        if lowering is None or lowering.refusal:
            return f"{op.name} does not convert as it stands"
    return None


def _descriptor_array_requirements(
    analysis: Analysis, groups: list[RequirementGroup]
) -> list[tuple[Requirement, Cause]]:
    """Each with its earliest cause."""
    ops = [op for group in groups if DESCRIPTOR_ARRAY in group.requirements for op in group.members]
    with analysis.checker.asking() as context:
        uses = {use.requirement: (op, use) for op in in_order(ops)[::-1] for use in descriptor_array_uses(op, context)}
    return [(use.requirement, Cause(use.subject, op.range(use.span).start)) for op, use in uses.values()]


def _module_requirements(module: Statement, groups: list[RequirementGroup]) -> Iterator[tuple[Requirement, Cause]]:
    """Those that no statement has by itself."""
    if module.parsed.is_spirv and not has_entry_point(groups):
        yield capability("Linkage"), Cause("a module without an entry point")
    for region in module.regions:
        for entry in sorted(region.members.get("EntryPoint", ()), key=order, reverse=True):
            yield from _interface_requirements(entry)
    if written := requires_of(module):
        for keyword in (*written.triple.capabilities, *written.triple.extensions):
            if keyword.case and is_unobservable(keyword.name):
                requirement = (capability if keyword.enum.name == "Capability" else extension)(keyword.name)
                yield requirement, Cause("kept from 'requires', since no op shows whether it is used")


def _interface_requirements(entry: Statement) -> Iterator[tuple[Requirement, Cause]]:
    """Before 1.4, an entry point lists only Input and Output variables."""
    interface = entry.parsed.attributes.get("interface")
    for symbol in interface.elements if isinstance(interface, ArrayAttr) else ():
        variable = find_symbol(entry.region, symbol.name) if isinstance(symbol, SymbolAttr) else None
        pointer = variable.parsed.type_attribute("type") if variable else None
        if isinstance(pointer, PointerType) and pointer.storage_class not in ("Input", "Output"):
            subject = f"an entry point that lists a variable in {pointer.storage_class}"
            yield at_least((1, 4)), Cause(subject, entry.range().start)
