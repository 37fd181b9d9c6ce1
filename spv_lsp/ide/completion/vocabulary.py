"""Complete the names of ops, types, attributes and keys."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice

from spv_lsp.dialect.formats.host_ops import OTHER_OPS
from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.dialect.source_dialects import enum_named
from spv_lsp.ide.completion import snippets
from spv_lsp.ide.completion.decided_types import decided_type
from spv_lsp.ide.completion.item import LIKELY, UNLIKELY, USUAL, Item, Requirements, judged, limits_of, requirements_by
from spv_lsp.ide.completion.source_ops import source_op_items
from spv_lsp.ide.support import glossary
from spv_lsp.ide.support.cursor import Site
from spv_lsp.ide.support.synopsis import synopsis
from spv_lsp.ir.nodes import Region, order
from spv_lsp.model.attributes import Attribute
from spv_lsp.model.types import UNKNOWN, Type
from spv_lsp.requirements.judging import all_type_requirements
from spv_lsp.requirements.of_spec import instruction_requirements
from spv_lsp.spec.summaries import summary
from spv_lsp.syntax.reader import Expectation
from spv_lsp.syntax.templates import CURSOR
from spv_lsp.syntax.values.spirv_attributes import attribute_names, mnemonic_of
from spv_lsp.syntax.values.spirv_types import type_syntaxes
from spv_lsp.syntax.values.types import COMMON_SCALARS, scalar_named
from spv_lsp.targets.requirement import requirements_in
from spv_lsp.text.spelling import shortened

_MOST_ALIASES = 2000  # a dump with debug information has one for each line
_LONGEST_TYPE = 1000
# The usual decorations, as the attributes that the serializer turns into them.
_OF_VARIABLES = (
    "aliased", "restrict", "non_writable", "non_readable", "coherent", "location = «0» : i32", "flat",
    "no_perspective", "invariant", "relaxed_precision",
)  # fmt: skip
_OF_RESULTS = ("relaxed_precision", "no_contraction", "no_signed_wrap", "no_unsigned_wrap")
_key_before = re.compile(r"([\w.]+)\s*=\s*$").search
_CONTAINERS = {
    "vector": "vector<«4»x«f32»>",
    "memref": "memref<«?»x«f32»>",
    "tensor": "tensor<«4»x«f32»>",
}


def op_items(site: Site) -> Iterator[Item]:
    dialect, region, limits = site.analysis.dialect, site.block.region, limits_of(site)
    is_generic = site.before.endswith('"')
    is_alone = not is_generic and _stands_alone(site)  # else only the name is being changed
    has_results = site.before.rstrip(' \t"').endswith(("=", "wraps"))
    place = _place(region)
    for spec, item, requirements in _ops(dialect):
        if has_results and not spec.results:
            continue
        if "wraps" in site.before and "usable-in-spec-constant" not in spec.traits:
            continue
        snippet = snippets.op_snippet(spec, dialect, not has_results) if is_alone else ""
        rank = USUAL if _fits(spec, region, place) else UNLIKELY
        yield judged(Item(spec.name, "op", rank, "", "", snippet, item.usage, item.summary), requirements, limits)
    if "wraps" not in site.before:
        yield from source_op_items(site, is_alone, has_results)
        for name, spec in OTHER_OPS.items():
            if spec.results or not has_results:
                snippet = snippets.op_snippet(spec, dialect, not has_results) if is_alone else ""
                yield Item(name, "op", UNLIKELY, snippet=snippet.replace(spec.name, name))  # `module` is short for one
    if is_alone and not has_results and place != "in-function":
        yield from _templates(dialect, region, place)


def _stands_alone(site: Site) -> bool:
    """Whether nothing of the op follows its name, on this line or on the next."""
    if site.after.strip()[:1] not in ("", "/", "}"):
        return False
    found = site.analysis.document.locate(site.word.start)
    if found is None or not (found[0].live and found[0].parsed.spec and found[0].parsed.complete):
        return True
    return bool(found[0].parsed.errors) or found[0].position(len(found[0].text)) <= site.word.end


def prepare(dialect: Dialect) -> None:
    """Do now what the first completion of an op's name would have to wait for."""
    _ops(dialect)


@lru_cache(maxsize=8)
def _ops(dialect: Dialect) -> list[tuple[OpSpec, Item, Requirements]]:
    return [
        (
            spec,
            Item(name, "op", usage=synopsis(spec, dialect).text, summary=summary(spec)),
            requirements_by(requirements_in(spec.availability), instruction_requirements(dialect, spec)),
        )
        for name, spec in dialect.ops.items()
    ]


def _place(region: Region) -> str:
    """The trait of the ops that belong in a region; empty outside any module or function."""
    owner = region.scope.owner
    if owner is None or region.scope.has_symbols:
        return "in-module" if owner and owner.parsed.is_spirv else ""
    return "in-function"


def _fits(spec: OpSpec, region: Region, place: str) -> bool:
    if spec.parents:
        return region.owner is not None and region.owner.parsed.key in spec.parents
    if spec.key == "module":
        return not place
    return (place == "in-function") != bool(spec.traits & {"in-module", "symbol"})


def _templates(dialect: Dialect, region: Region, place: str) -> Iterator[Item]:
    names = (f"main{number or ''}" for number in count())
    entry_point = snippets.entry_point_template(dialect, next(n for n in names if n not in region.symbols.first))
    if place:
        templates = {"compute entry point": entry_point}
    else:
        templates = {
            "module with requires": snippets.module_template(dialect),
            "compute module": snippets.module_template(dialect, entry_point),
            "target_env module": snippets.target_template(dialect),
        }
    for label, template in templates.items():
        text = snippets.filled(template).replace("\t", "  ")
        yield Item(label, "template", LIKELY, text=text, snippet=snippets.numbered(template), usage=text)


def type_items(site: Site) -> Iterator[Item]:
    dialect = site.analysis.dialect
    limits = limits_of(site) if site.parsed and site.parsed.is_spirv else []
    for name in COMMON_SCALARS:
        scalar = scalar_named(name)
        causes = (
            all_type_requirements(scalar, dialect) if scalar and "<" not in site.before else ()
        )  # storage may differ
        yield judged(Item(name, "type"), requirements_by((cause[0] for cause in causes), ()), limits)
    for name, template in _CONTAINERS.items():
        yield Item(name, "type", snippet=snippets.numbered(template))
    for mnemonic in type_syntaxes(dialect):
        yield Item(
            f"!{dialect.prefix}.{mnemonic}",
            "type",
            snippet=snippets.type_snippet(mnemonic, dialect),
            usage=glossary.type_usage(mnemonic, dialect),
            summary=glossary.TYPES.get(mnemonic, ""),
        )
    for name, value in _aliases(site, "!"):
        yield Item(name, "type", detail=shortened(str(value)))


def decided_type_items(site: Site) -> Iterator[Item]:
    """The one type that the op's operands leave, by its alias if it has one."""
    found = decided_type(site)
    if found is not UNKNOWN:
        text = str(found)
        aliases = (name for name, value in _aliases(site, "!") if value is found)
        if alias := next(aliases, None):
            yield Item(alias, "type", LIKELY, shortened(text))
        elif len(text) <= _LONGEST_TYPE:
            yield Item(text, "type", LIKELY)


def attribute_items(site: Site, only: str | None) -> Iterator[Item]:
    """`only` is the one attribute that the syntax takes here, if it takes just one."""
    dialect = site.analysis.dialect
    if not only and _is_constant_value(site):
        yield from (Item(word, "literal") for word in ("true", "false"))
        yield Item("dense", "literal", snippet=snippets.numbered("dense<«0»>"))
        yield from (Item(name, "attribute") for name, value in _aliases(site, "#") if not _held(value))
        return
    likely = only.partition(".")[2] if only else _mnemonic_for_key(site)
    for name in [only] if only else offered_attributes(dialect):
        mnemonic = name.partition(".")[2]
        yield Item(
            name,
            "attribute",
            LIKELY if mnemonic == likely else USUAL,
            snippet=snippets.numbered(snippets.attribute_template(mnemonic, dialect)),
            usage=glossary.attribute_usage(mnemonic, dialect),
            summary=glossary.attribute_summary(mnemonic, dialect),
        )
    for name, value in _aliases(site, "#"):
        held = _held(value)
        if not only or held == likely:
            detail = f"#{dialect.prefix}.{held}" if held else ""
            yield Item(name, "attribute", LIKELY if held and held == likely else USUAL, detail)


def _held(value: Type | Attribute | None) -> str | None:
    return mnemonic_of(value) if isinstance(value, Attribute) else None


def _is_constant_value(site: Site) -> bool:
    is_constant = site.parsed is not None and site.parsed.key in ("Constant", "SpecConstant")
    return is_constant and "{" not in site.text.partition(CURSOR)[0]


def offered_attributes(dialect: Dialect) -> list[str]:
    """In a release that stores most enums as integers, the other few have no `#spv.name<Keyword>` spelling."""
    names = attribute_names(dialect)
    if dialect.enums["Scope"].mnemonic:
        return names
    return [name for name in names if not glossary.enum_with_mnemonic(name.partition(".")[2], dialect)]


def _mnemonic_for_key(site: Site) -> str | None:
    key = _key_before(site.before)
    if key is None:
        return None
    attribute = site.parsed.spec.attributes.get(key[1]) if site.parsed and site.parsed.spec else None
    if attribute and attribute.kind == "enum":
        return enum_named(site.analysis.dialect, attribute.detail or "").mnemonic
    return attribute.detail if attribute else key[1].rpartition(".")[2]


def _aliases(site: Site, sigil: str) -> Iterator[tuple[str, Type | Attribute | None]]:
    """Those defined above the cursor, but for locations."""
    for name, definition in islice(site.block.region.chunk.aliases.first.items(), _MOST_ALIASES):
        is_above = order(definition) < site.word.start and definition is not site.statement
        if name.startswith(sigil) and is_above and not name.startswith("#loc"):
            yield name, definition.parsed.value


def key_items(site: Site, expectation: Expectation) -> Iterator[Item]:
    dialect, keys = site.analysis.dialect, list(expectation.subject)
    record = next((name for name, known in dialect.records.items() if [key.name for key in known] == keys), None)
    has_value = site.after.lstrip().startswith("=")
    parsed = site.parsed
    if record is None and parsed and parsed.is_spirv and parsed.spec and not parsed.spec.regions:
        # Those of targets and entry points stand on modules and functions.
        keys = [key for key in keys if "." not in key]
        if parsed.key == "GlobalVariable" and not parsed.is_generic:
            keys = []  # it has syntax for its own
        usual = _OF_VARIABLES if parsed.key == "GlobalVariable" else _OF_RESULTS if parsed.spec.results else ()
        for key in () if "<{" in site.before and "}>" not in site.before else usual:
            name, _, value = key.partition(" = ")
            if name not in expectation.listed:
                snippet = snippets.numbered(key) if value and not has_value else ""
                yield Item(name, "key", UNLIKELY if keys else USUAL, "decoration", snippet=snippet)
    for key in keys:
        if key not in expectation.listed:
            mnemonic = key.partition(".")[2]
            template = f"{key} = {snippets.attribute_template(mnemonic, dialect) if mnemonic else '«»'}"
            snippet = "" if has_value else snippets.numbered(template)
            yield Item(key, "key", snippet=snippet, summary=glossary.key_summary(key, record, dialect))
