"""Signature help: an op's syntax, with the part that the cursor is in."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.dialect.formats.elements import Directive
from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.dialect.source_dialects import enum_named
from spv_lsp.ide.support.cursor import Site, site_at
from spv_lsp.ide.support.synopsis import Part, synopsis, value_named
from spv_lsp.model.constraints import describe
from spv_lsp.spec.summaries import summary
from spv_lsp.syntax.reader import with_article
from spv_lsp.text.source import Position
from spv_lsp.text.spelling import listing

_MOST_KEYWORDS = 10


class Parameter(NamedTuple):
    start: int  # in the label
    end: int
    description: str


class Signature(NamedTuple):
    label: str
    summary: str
    parameters: list[Parameter]
    active: int | None


def signature_help(analysis: Analysis, position: Position) -> Signature | None:
    """None outside an op, on its name, and for an op in generic form or with no known format."""
    site = site_at(analysis, position)
    parsed = site.parsed if site else None
    if not site or not parsed or not parsed.spec or parsed.is_generic or not (parsed.is_spirv or parsed.is_source):
        return None
    text, parts = synopsis(parsed.spec, parsed.dialect)
    if not parts:
        return None
    active = active_part(site)
    parameters = [Parameter(part.start, part.end, _description(part, parsed.spec, parsed.dialect)) for part in parts]
    return Signature(text, summary(parsed.spec), parameters, parts.index(active) if active else None)


def active_part(site: Site) -> Part | None:
    """The part of the op's synopsis that the cursor is in, or that it follows."""
    parsed = site.parsed
    if parsed is None or parsed.spec is None:
        return None
    parts = synopsis(parsed.spec, parsed.dialect).parts
    for expectation in reversed(site.expected("element")):
        element, commas = expectation.subject
        own = [part for part in parts if part.element is element]
        if isinstance(element, Directive) and element.name == "pointer":
            commas = not site.expected("keyword")
        if own:
            return own[min(commas, len(own) - 1)]
    return None


def _description(part: Part, spec: OpSpec, dialect: Dialect) -> str:
    if value := value_named(spec, part.name):
        is_pointee = isinstance(part.element, Directive) and "pointee" in part.element.name
        return "the type that is pointed to" if is_pointee else describe(value.constraint)
    attribute = spec.attributes.get(part.name)
    name = "StorageClass" if part.name == "storage_class" else attribute.detail if attribute else None
    enum = enum_named(dialect, name) if name and "." in name else dialect.enums.get(name or "")
    if enum is None:
        return ""
    return with_article(enum.noun) + (f": {listing(enum.cases)}" if len(enum.cases) <= _MOST_KEYWORDS else "")
