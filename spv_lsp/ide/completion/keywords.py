"""Complete the keywords of an enum."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from spv_lsp.dialect.model import Dialect, EnumSpec
from spv_lsp.ide.completion.item import LIKELY, Item, Requirements, judged, limits_of, requirements_by
from spv_lsp.ide.support.cursor import Site
from spv_lsp.requirements.judging import keyword_requirements
from spv_lsp.requirements.of_spec import enumerant_requirements
from spv_lsp.syntax.reader import Expectation
from spv_lsp.syntax.templates import CURSOR
from spv_lsp.targets.requirement import Requirement, version_named
from spv_lsp.targets.target import Target, parse_target, target_of
from spv_lsp.targets.triple import mlir_closure

_words = re.compile(r"[\w.]+").findall
_TRIPLE_PARTS = ("Version", "Capability", "Extension")


def keyword_items(site: Site, expectation: Expectation) -> Iterator[Item]:
    enum: EnumSpec = expectation.subject
    listed = set(expectation.listed) & enum.cases.keys()
    if listed and enum.is_bits:
        listed.add("None")  # it combines with nothing
    opener, closer = expectation.wrap[:1], expectation.wrap[1:]
    items = [
        Item(name, "keyword", text=f"{opener}{name}{closer}" if opener else "")
        for name in enum.cases
        if name not in listed
    ]
    if enum.name in _TRIPLE_PARTS:
        return _in_triple(site, enum, items)
    limits, requirements = limits_of(site), _needs(site.analysis.dialect, enum.name)
    return (judged(item, requirements[item.label], limits) for item in items)


@lru_cache(maxsize=128)
def _needs(dialect: Dialect, enum: str) -> dict[str, Requirements]:
    cases = dialect.enums[enum].cases
    return {
        name: requirements_by(keyword_requirements(dialect, enum, name), enumerant_requirements(dialect, enum, name))
        for name in cases
    }


def _in_triple(site: Site, enum: EnumSpec, items: list[Item]) -> Iterator[Item]:
    """A triple is held to its own version and extensions and, after `requires`, to the target around it."""
    dialect = site.analysis.dialect
    head, _, tail = site.text.partition(CURSOR)
    lead, _, inside = head.rpartition(".vce<")
    words = _words(f"{inside} {tail.partition('>')[0]}")
    declared = [word for word in words if word in dialect.enums["Capability"].cases]
    own = _triple_of(words, dialect)
    is_required = "requires" in lead[-20:]
    outer = target_of(site.block.region.target_scope, site.analysis.default_target) if is_required else None
    requirements = _needs(dialect, "Capability")
    wanted = {
        name: capability
        for capability in declared
        for requirement in requirements[capability].of_requires
        if own and requirement.kind == "extension" and not own.meets(requirement)
        for name in requirement.names
    }
    implied = {name: capability for capability in declared for name in mlir_closure(dialect, capability)}
    for item in items:
        name = item.label
        if name in wanted:
            item = item._replace(rank=LIKELY, detail=f"for {wanted[name]}")
        elif name in implied:
            item = item._replace(detail=f"implied by {implied[name]}")
        elif enum.name == "Capability" and own:
            item = judged(item, requirements[name], [own])
        if outer and not outer.meets(_as_requirement(enum, name)):
            item = judged(item, requirements_by([_as_requirement(enum, name)], ()), [outer])
            item = item._replace(detail=f"{item.detail} in the target")
        yield item


def _triple_of(words: list[str], dialect: Dialect) -> Target | None:
    """The version and extensions among the words of a half-typed triple."""
    if not words or words[0] not in dialect.enums["Version"].cases:
        return None
    extensions = ", ".join(word for word in words if word in dialect.enums["Extension"].cases)
    return Target.of_triple(dialect, parse_target(f"#spirv.vce<{words[0]}, [], [{extensions}]>", dialect).triple)


def _as_requirement(enum: EnumSpec, name: str) -> Requirement:
    if enum.name == "Version":
        return Requirement("min-version", version=version_named(name))
    return Requirement("capability" if enum.name == "Capability" else "extension", (name,))
