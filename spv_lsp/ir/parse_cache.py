"""Find each statement's parsed op, reading a template only the first time that it is seen."""

from __future__ import annotations

import logging

from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nodes import Region, Statement, order
from spv_lsp.model.attributes import Attribute
from spv_lsp.model.parsed_op import ParsedOp, ParseError, Role
from spv_lsp.model.types import Type
from spv_lsp.syntax import template_copies
from spv_lsp.syntax.known_texts import Known, KnownTexts
from spv_lsp.syntax.reader import KnownTypes
from spv_lsp.syntax.split import DEDENTED, HEADLESS, LABEL, OPEN, PLAIN
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.templates import joined, masked, split_at_names, without_names
from spv_lsp.text.crashes import apology
from spv_lsp.text.span import Span

_log = logging.getLogger(__name__)
_SPARE_TEMPLATES = 500
_SHARED_TEMPLATES = 5000
_SPARE_CHARACTERS = 1_000_000


class ParseCache:
    def __init__(self, dialect: Dialect, bound_for_spirv: bool = False, spare: int = _SPARE_TEMPLATES) -> None:
        self.dialect, self.bound_for_spirv, self._spare = dialect, bound_for_spirv, spare
        self._plain: dict[str, ParsedOp] = {}
        self._with_aliases: dict[tuple[object, ...], ParsedOp] = {}
        self._originals: dict[tuple[object, ...], ParsedOp] = {}  # by what their copies have in common
        self._alike: dict[tuple[object, ...], ParsedOp] = {}  # by what all have in common that can share their plan
        self._types: KnownTypes = {}
        self.texts = KnownTexts(self._of_text)
        self._nothing = ParsedOp(dialect, "", Role.OTHER, complete=True)
        self._read_count = self._read_size = 0

    def bind(self, statement: Statement) -> ParsedOp:
        """Set the statement's `names` and `parsed`."""
        kind, text = statement.kind, statement.text
        if kind is OPEN:
            text = joined([segment.text for segment in statement.segments])
        elif kind is not PLAIN and kind not in (LABEL, HEADLESS, DEDENTED):
            statement.names, statement.parsed = (), self._nothing
            return self._nothing
        parsed, statement.names = self.texts[text]
        statement.parsed = parsed
        return self.bind_aliases(statement) if parsed.aliases else parsed

    def bind_aliases(self, statement: Statement) -> ParsedOp:
        """Go on from a parsed op of `texts`, which knows no alias's value."""
        plain = statement.parsed
        statement.parsed = self._read_with(plain, visible_aliases(statement, plain.aliases))
        return statement.parsed

    def trim(self) -> None:
        """Forget the templates that typing passes through. Statements keep the parsed ops that they have."""
        self.texts = KnownTexts(self._of_text)
        if self._read_count > self._spare or self._read_size > _SPARE_CHARACTERS:
            self._plain.clear()
            self._with_aliases.clear()
            self._originals.clear()
            self._alike.clear()
            self._types.clear()
            self._read_count = self._read_size = 0

    def _of_text(self, text: str) -> Known:
        parts = split_at_names(text)
        template, names = "%".join(parts[::2]), tuple(parts[1::2])
        parsed = self._plain.get(template) or self._read(masked(template))
        if len(parsed.name_offsets) != len(names):  # a % in a string or a comment
            template, names = without_names(text)
            parsed = self._read(masked(template))
        return parsed, names

    def _read(self, template: str) -> ParsedOp:
        if template not in self._plain:
            self._plain[template] = self._guarded(template, {})
        return self._plain[template]

    def _read_with(self, plain: ParsedOp, aliases: dict[str, Type | Attribute]) -> ParsedOp:
        key = (plain.template, *aliases.items())
        if aliases and key not in self._with_aliases:
            self._with_aliases[key] = self._guarded(plain.template, aliases)
        return self._with_aliases.get(key, plain)

    def _guarded(self, template: str, aliases: dict[str, Type | Attribute]) -> ParsedOp:
        self._read_count += 1
        self._read_size += len(template)
        try:
            return self._copy_or_parse(template, aliases)
        except Exception as error:
            _log.exception("could not read %.200r", template)
            failure = ParseError("internal-error", apology("the parser", error), Span(0, 1))
            return ParsedOp(self.dialect, template, errors=[failure])

    def _copy_or_parse(self, template: str, aliases: dict[str, Type | Attribute]) -> ParsedOp:
        common = template_copies.nameless(template)
        key = (common, template_copies.name_lengths(template), *aliases.items()) if common else ()
        if (original := self._originals.get(key)) and template_copies.can_be_copied(original):
            return template_copies.template_copy(original, template)
        parsed = parse_template(template, self.dialect, aliases, self.bound_for_spirv, self._types)
        if common:
            self._originals.setdefault(key, parsed)
        likeness = common or template
        if parsed.is_spirv and not aliases:  # another dialect's plan holds its types, and an alias can hide a name
            likeness = template_copies.without_struct_names(likeness)
        if parsed.is_verifiable and likeness is not template:
            first = self._alike.setdefault((likeness, *aliases.items()), parsed)
            parsed.alike = first if first is not parsed and template_copies.can_be_copied(first) else None
        return parsed


class SharedTemplates:
    """Lets texts with equal options share their templates, as the chunks of one text do.

    The shaders of one folder spell most statements alike, so most are then parsed and checked only once.
    """

    def __init__(self) -> None:
        self._by_dialect: dict[Dialect, tuple[ParseCache, ParseCache]] = {}

    def parse_caches(self, dialect: Dialect) -> tuple[ParseCache, ParseCache]:
        if dialect not in self._by_dialect:
            self._by_dialect[dialect] = parse_caches_for(dialect, _SHARED_TEMPLATES)
        return self._by_dialect[dialect]


def parse_caches_for(dialect: Dialect, spare: int = _SPARE_TEMPLATES) -> tuple[ParseCache, ParseCache]:
    """For host code and for code that is bound for SPIR-V, since one template means more in the second."""
    return ParseCache(dialect, spare=spare), ParseCache(dialect, bound_for_spirv=True, spare=spare)


def visible_aliases(statement: Statement, names: tuple[str, ...]) -> dict[str, Type | Attribute]:
    """The values of those aliases that are defined above a statement."""
    chunk: Region = statement.block.region.chunk
    found = {}
    for name in names:
        definition = chunk.aliases.first.get(name)
        if definition and definition.parsed.value is not None and order(definition) < order(statement):
            found[name] = definition.parsed.value
    return found
