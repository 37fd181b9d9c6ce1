"""Hover on the keyword of an enum, such as a storage class, a capability or an extension."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.source_dialects import source_dialect_url
from spv_lsp.ide.hover.checklist import Entry, Limits, as_diagnosed, checklist, limits_of
from spv_lsp.ide.support.markup import Markup, paragraphs
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import Keyword, TripleAttr
from spv_lsp.requirements.judging import keyword_requirements
from spv_lsp.requirements.of_spec import enumerant_requirements
from spv_lsp.spec import khronos
from spv_lsp.spec.summaries import enum_url, extension_url
from spv_lsp.targets.requirement import spell, version_named
from spv_lsp.targets.target import Target
from spv_lsp.targets.triple import mlir_closure

_words = re.compile(r"(?<=[a-z])(?=[A-Z])").sub
_MOST_NAMES = 4
_LISTED = ("Capability", "Extension")


def keyword_hover(markup: Markup, statement: Statement, keyword: Keyword, default: Target | None) -> str:
    if keyword.case is None:
        return ""
    dialect, enum, name = statement.parsed.dialect, keyword.enum, keyword.name
    if enum.name not in dialect.enums:
        return _of_source_dialect(markup, keyword)
    entry = khronos.enumerant(enum.name, name)
    operands = (
        [parameter.name or _words(" ", parameter.kind).lower() for parameter in entry.parameters] if entry else []
    )
    if enum.name in _LISTED:
        requirements = _in_triple(markup, statement, keyword)
    else:
        found = as_diagnosed(
            ((requirement, "") for requirement in keyword_requirements(dialect, enum.name, name)), statement, default
        )
        requirements = checklist(markup, found, limits_of(statement, default))
    is_free = not requirements and entry is not None and enum.name not in _LISTED
    facts = _FACTS[enum.name](markup, dialect, name) if enum.name in _FACTS else ()
    url = extension_url(name) if enum.name == "Extension" else enum_url(enum.name)
    return paragraphs(
        f"{enum.noun[0].upper()}{enum.noun[1:]} {markup.code(name)}",
        markup.prose(f"Operands: {', '.join(operands)}.") if operands else None,
        "It needs no capability or extension." if is_free else requirements,
        *facts,
        markup.link("MLIR's manual" if "mlir.llvm.org" in url else "Specification", url),
    )


def _of_source_dialect(markup: Markup, keyword: Keyword) -> str:
    enum = keyword.enum
    others = [name for name in enum.cases if name != keyword.name]
    return paragraphs(
        f"{enum.noun[0].upper()}{enum.noun[1:]} {markup.code(keyword.name)}",
        f"{markup.strong('Others')} {markup.names(others, 'and')}" if others else None,
        markup.link("MLIR's manual", source_dialect_url(enum.name)),
    )


def _in_triple(markup: Markup, statement: Statement, keyword: Keyword) -> str:
    """A capability or extension is held to the triple that lists it."""
    parsed = statement.parsed
    triples = (mark.subject for mark in parsed.marked("attribute") if isinstance(mark.subject, TripleAttr))
    triple = next((one for one in triples if keyword in (*one.capabilities, *one.extensions)), None)
    own = Target.of_triple(parsed.dialect, triple) if triple else None
    requirements = enumerant_requirements(parsed.dialect, keyword.enum.name, keyword.name)
    entries = [Entry(requirement, "", None, own.meets(requirement) if own else None) for requirement in requirements]
    return checklist(markup, entries, Limits(None, own, "this triple"))


def _some(markup: Markup, names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return markup.names(names, "and")
    return f"{', '.join(map(markup.code, names[: _MOST_NAMES - 1]))} and {len(names) - _MOST_NAMES + 1} more"


def _of_capability(markup: Markup, dialect: Dialect, name: str) -> Iterator[str]:
    from spv_lsp.spec import vulkan

    implied = sorted(mlir_closure(dialect, name) - {name}, key=lambda one: (-len(mlir_closure(dialect, one)), one))
    if implied:
        yield f"{markup.strong('Implies')} {markup.names(implied, 'and')}"
    if ops := _ops_by_requirement(dialect).get(name):
        yield f"{markup.strong('Enables')} {_some(markup, ops)}"
    if khronos.knows_keyword("Capability", name):
        yield _in_vulkan(markup, vulkan.describe(vulkan.capability_enablers(name)))


def _of_extension(markup: Markup, dialect: Dialect, name: str) -> Iterator[str]:
    from spv_lsp.spec import vulkan

    if version := khronos.absorbed_in(name):
        yield f"{markup.strong('Core')} since SPIR-V {spell(version)}"
    cases = dialect.enums["Capability"].cases
    defined = [one for one in cases if (entry := khronos.enumerant("Capability", one)) and name in entry.extensions]
    if enabled := [*defined, *_ops_by_requirement(dialect).get(name, ())]:
        yield f"{markup.strong('Enables')} {_some(markup, enabled)}"
    if khronos.knows_keyword("Extension", name):
        yield _in_vulkan(markup, vulkan.describe(vulkan.extension_enablers(name)))


def _of_version(markup: Markup, _dialect: Dialect, name: str) -> Iterator[str]:
    from spv_lsp.spec import vulkan

    versions = [one.version for one in vulkan.VERSIONS.values() if one.spirv_version >= version_named(name)]
    if versions:
        yield f"{markup.strong('Vulkan')} guarantees it from {spell(min(versions))}"


def _in_vulkan(markup: Markup, ways: Sequence[str]) -> str:
    if not ways:
        return f"{markup.strong('Vulkan')} does not allow it"
    words = ", or ".join(ways).replace("Vulkan ", "version ")
    return f"{markup.strong('Vulkan')} enables it with {markup.prose(words)}"


@lru_cache(maxsize=4)
def _ops_by_requirement(dialect: Dialect) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for spec in dialect.ops.values():
        for name in spec.availability.capabilities + spec.availability.extensions:
            found.setdefault(name, []).append(spec.name)
    return found


_FACTS = {"Capability": _of_capability, "Extension": _of_extension, "Version": _of_version}
