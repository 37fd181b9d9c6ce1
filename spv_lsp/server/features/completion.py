"""textDocument/completion."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from lsprotocol import types as lsp

from spv_lsp.ide.check_lines.site import check_site
from spv_lsp.ide.support.markup import Markup, paragraphs
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server
from spv_lsp.text.source import Position, Range

if TYPE_CHECKING:
    from spv_lsp.ide.completion.item import ItemKind

_ITEM = "textDocument.completion.completionItem"
_escaped = re.compile(r"(?=[$\\}])").sub
_Kind = lsp.CompletionItemKind
_KINDS: dict[ItemKind, lsp.CompletionItemKind] = {
    "op": _Kind.Function,
    "keyword": _Kind.EnumMember,
    "type": _Kind.Class,
    "attribute": _Kind.Struct,
    "key": _Kind.Property,
    "literal": _Kind.Keyword,
    "value": _Kind.Variable,
    "function": _Kind.Function,
    "variable": _Kind.Variable,
    "constant": _Kind.Constant,
    "module": _Kind.Module,
    "block": _Kind.Reference,
    "template": _Kind.Snippet,
}


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=list('.%@^!#<"|[')))
@on_document
def answer_completion(document: Document, params: lsp.CompletionParams) -> Json:
    from spv_lsp.ide.check_lines.completion import check_completion  # slow to import
    from spv_lsp.ide.completion.menu import complete

    client, position = document.client, document.position(params.position)
    site = check_site(document.analysis, position)
    menu = check_completion(site) if site else complete(document.analysis, position)
    ranges = _ranges(document, menu.word, position)
    shares_range = client.supports("textDocument.completion.completionList.itemDefaults", "editRange")
    has_snippets, has_details = (client.supports(f"{_ITEM}.{what}Support") for what in ("snippet", "labelDetails"))
    markup = Markup(client.supports(f"{_ITEM}.documentationFormat", "markdown"))
    items = []
    for index, item in enumerate(menu.items):
        # Without a filterText, Neovim 0.11 takes the list for filtered already.
        entry: Json = {
            "label": item.label,
            "kind": _KINDS[item.kind],
            "sortText": f"{index:04}",
            "filterText": item.label,
        }
        text = item.text or item.label
        if has_snippets and (item.snippet or " " in text):  # Neovim 0.11 cuts plain text at its first space
            text, entry["insertTextFormat"] = item.snippet or _escaped(r"\\", text), lsp.InsertTextFormat.Snippet
        if item.tail:
            end = Position(position.line, menu.word.end.column + item.tail)
            entry["textEdit"] = {**_ranges(document, Range(menu.word.start, end), position), "newText": text}
        elif not shares_range:
            entry["textEdit"] = {**ranges, "newText": text}
        elif text != item.label:
            entry["textEditText"] = text
        if item.detail and has_details:
            entry["labelDetails"] = {"description": item.detail}
        elif item.detail:
            entry["detail"] = item.detail
        if item.usage or item.summary:
            entry["documentation"] = _documentation(item.usage, item.summary, markup)
        items.append(entry)
    defaults = {"itemDefaults": {"editRange": ranges.get("range", ranges)}} if shares_range else {}
    return {"isIncomplete": menu.is_incomplete, **defaults, "items": items}


def _ranges(document: Document, replaced: Range, cursor: Position) -> Json:
    """Editors disagree about what a word is, so each item says what it replaces."""
    if document.client.supports(f"{_ITEM}.insertReplaceSupport"):
        return {"insert": document.lsp_range(Range(replaced.start, cursor)), "replace": document.lsp_range(replaced)}
    return {"range": document.lsp_range(replaced)}


@lru_cache(maxsize=1024)
def _documentation(usage: str, summary: str, markup: Markup) -> Json | str:
    text = paragraphs(usage and markup.block(usage), markup.prose(summary))
    return {"kind": "markdown", "value": text} if markup.markdown else text
