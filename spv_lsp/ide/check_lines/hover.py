"""Hover in a directive: on its name, on a variable, and on the ops, types and keywords of its pattern."""

from __future__ import annotations

import re

from spv_lsp.analysis import Analysis
from spv_lsp.dialect.model import Dialect
from spv_lsp.ide.check_lines.site import CheckSite
from spv_lsp.ide.check_lines.variables import definitions_of, variable_at
from spv_lsp.ide.hover.keywords import keyword_hover
from spv_lsp.ide.hover.words import Hover, hover
from spv_lsp.ide.support.markup import Markup, paragraphs
from spv_lsp.model.attributes import Keyword
from spv_lsp.options import Options
from spv_lsp.text.source import Position
from spv_lsp.text.span import Span

MEANINGS = {
    "": "Matches after the last match.",
    "-NEXT": "Matches on the line after that of the last match.",
    "-SAME": "Matches on the line of the last match.",
    "-LABEL": "Cuts the output into parts, each of which is checked alone.",
    "-DAG": "Matches in any order with the -DAG directives next to it.",
    "-NOT": "Must not match between the matches before and after it.",
    "-EMPTY": "The line after that of the last match is empty.",
}
_MOST_MEANINGS = 3  # Workgroup is both a scope and a storage class
_words = re.compile(r"[%@^]?[!#]?[\w.]+").finditer


def check_hover(site: CheckSite, markdown: bool = True) -> Hover | None:
    markup, directive = Markup(markdown), site.directive
    if directive and directive.span.start <= site.column <= directive.span.end:
        meaning = MEANINGS.get(directive.suffix, "Matches that many times in a row.")
        return Hover(markup.prose(meaning), site.range(directive.span))
    if mention := variable_at(site):
        parts = []
        for row, _ in definitions_of(site, mention):
            parts.append(markup.block(site.comments.rows[row].strip()))
            parts.append(f"Defined on line {site.comments.numbers[row] + 1}")
        return Hover(paragraphs(*parts), site.range(mention.variable.span)) if parts else None
    words = _words(site.line) if site.is_in_plain_text else ()
    word = next((word for word in words if word.start() <= site.column <= word.end()), None)
    if word is None or word[0][0] in "%@^":
        return None
    if in_code := hover(site.as_code(), Position(0, site.column), markdown):
        text = in_code.text
    else:
        text = _of_word_alone(markup, word[0], site.line[word.start() :], site.analysis.dialect)
    return Hover(text, site.range(Span(*word.span()))) if text else None


def _of_word_alone(markup: Markup, word: str, from_word: str, dialect: Dialect) -> str:
    """A pattern is often a piece of an op, in which nothing around a word tells what it is."""
    lead = f"{word[0]}alone = " if word[0] in "!#" else ""
    alone = Analysis(lead + from_word, Options(dialect=dialect))
    if lead or word in dialect.ops:
        described = hover(alone, Position(0, len(lead)), markup.markdown)
        return described.text if described else ""
    statement = next(alone.document.statements())
    keywords = [Keyword(enum, word, Span(0, 0)) for enum in dialect.enums.values() if word in enum.cases]
    return paragraphs(*(keyword_hover(markup, statement, keyword, None) for keyword in keywords[:_MOST_MEANINGS]))
