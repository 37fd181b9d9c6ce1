"""The smallest triple that a module needs, with the causes of each item."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.dialect.model import Version
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.ir.values import find_symbol
from spv_lsp.model.attributes import ArrayAttr, SymbolAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType
from spv_lsp.requirements.groups import RequirementGroup, first_uses, has_entry_point, sample
from spv_lsp.requirements.judging import circumstances, shapes_minimal_triple
from spv_lsp.requirements.of_ops import UNCLEAR, requirement_uses_of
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
from spv_lsp.targets.target import api_of, module_of, requires_of, target_of, target_scope_of
from spv_lsp.targets.triple import Triple
from spv_lsp.targets.triple_edits import requires_edits
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Position

_CAUSES_SHOWN = 5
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
    is_complete: bool  # False if an error hides what some op needs
    samples: list[ParsedOp]  # one op for each different set of needs
    _groups: dict[Requirement, list[RequirementGroup]]
    _others: dict[Requirement, Cause]

    def fix(self) -> Fix | None:
        """Write the triple as `requires`; None if it says just that already, or if the triple may be too small."""
        written = requires_of(self.module)
        if not self.is_complete or (written and _same(written.listed, self.triple)):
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
        """An item's causes are the needs that the rest of the triple leaves unmet."""
        requirements = {
            requirement
            for requirement in (*self._groups, *self._others)
            if self.triple.meets(requirement) and not rest.meets(requirement)
        }
        if kind == "version":  # the others could do with an extension
            requirements = {requirement for requirement in requirements if requirement.kind == "min-version"}
        groups = list(
            dict.fromkeys(group for requirement in requirements for group in self._groups.get(requirement, ()))
        )
        shown, more = first_uses(groups, _CAUSES_SHOWN)
        causes = []
        for op in shown:
            use = next(one for one in requirement_uses_of(op.parsed) if one.requirement in requirements)
            causes.append(Cause(use.subject.partition(",")[0], op.range(use.span).start))
        return Item(
            kind,
            name,
            causes + [cause for requirement, cause in self._others.items() if requirement in requirements],
            more,
        )


def _same(first: Triple, second: Triple) -> bool:
    def parts(triple: Triple) -> tuple[object, ...]:
        return triple.version, sorted(triple.capabilities), sorted(triple.extensions)

    return parts(first) == parts(second)


def modules_of(analysis: Analysis) -> list[Statement]:
    return sorted(analysis.checker.targets.target_scopes, key=order)


def target_scope_at(analysis: Analysis, position: Position) -> Statement | None:
    """The nearest op at a position that can declare a target, whether the position is in its head or its body."""
    document = analysis.document
    found = document.locate(position)
    return target_scope_of(found[0]) if found and found[0].live else document.block_at(position).region.target_scope


def module_at(analysis: Analysis, position: Position) -> Statement | None:
    return module_of(target_scope_at(analysis, position))


def requirements_of(analysis: Analysis, module: Statement, lowest: Version = LOWEST_VERSION) -> Requirements:
    everything = analysis.checker.targets.groups_in(module)
    groups = [group for group in everything if UNCLEAR not in group.requirements]
    target, written = target_of(module, analysis.default_target), requires_of(module)
    liked = {name for one in (target, written) if one for name in (*one.listed.implied, *one.listed.extensions)}
    others = dict(_module_requirements(module, groups))
    around = circumstances(module, target, None)
    groups.sort(key=lambda group: order(group.earliest(1)[0]))
    facts = set(around)
    empty, platforms = (
        Triple(module.parsed.dialect, is_requires=True, version=lowest),
        Platforms(api_of(module, target)),
    )
    while True:  # a capability can make further demands apply
        users: dict[Requirement, list[RequirementGroup]] = {}
        for group in groups:
            for requirement in dict.fromkeys(use.requirement for use in _binding(sample(group), facts)):
                users.setdefault(requirement, []).append(group)
        triple = grown(empty, [*users, *others], liked, platforms)
        if facts >= triple.implied:
            break
        facts |= triple.implied
    for enum, names in (("Capability", triple.capabilities), ("Extension", triple.extensions)):
        for name in names:
            for requirement in listing_requirements(triple, enum, name):
                others.setdefault(requirement, Cause(f"the {enum.lower()} {name}"))
    is_complete = len(groups) == len(everything)
    return Requirements(module, triple, is_complete, list(map(sample, groups)), users, others)


def _binding(parsed: ParsedOp, facts: set[str]) -> Iterator[RequirementUse]:
    return (use for use in requirement_uses_of(parsed) if shapes_minimal_triple(use) and facts.issuperset(use.given))


def _module_requirements(module: Statement, groups: list[RequirementGroup]) -> Iterator[tuple[Requirement, Cause]]:
    """Those that no statement has by itself."""
    if not has_entry_point(groups):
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
