"""How much of the text that follows a word belongs to it, and so goes when an item replaces the word.

In `vec|tor<4xf32>`, the item `f32` replaces the brackets too, while the item `tensor` keeps them.
"""

from __future__ import annotations

import re

from spv_lsp.ide.completion.item import Item
from spv_lsp.ide.support.cursor import Site

_angles = re.compile(r'->|>=|"(?:[^"\\]|\\.)*"|[<>]').finditer
_string = re.compile(r'"(?:[^"\\]|\\.)*"').match


def fitted(item: Item, site: Site) -> Item | None:
    """The item as it fits before the text after the word; None if that would leave a part of the old text behind."""
    after = site.analysis.source.line(site.word.end.line)[site.word.end.column :]
    text, word = item.text or item.label, site.analysis.source.slice(*site.word)
    if item.label.startswith("@"):
        return item._replace(tail=_length(_string(after)) if word in ("", "@") else 0)
    if text.startswith('"'):
        return item._replace(tail=_length(_string(after)))
    if item.kind == "type" and after.startswith("("):  # a function's type
        return item._replace(tail=len(text)) if not word and after.startswith(text) else None
    # A format's own word, such as the `fastmath` of `fastmath<fast>`, stands before its brackets and does not own them.
    is_value = item.kind in ("type", "attribute") or text.startswith("<") or text in ("true", "false", "dense")
    if after.startswith("<") and is_value:
        if item.snippet.startswith(f"{item.label}<"):
            return item._replace(snippet="")
        tail = _bracketed(after)
        return item._replace(tail=tail) if tail else None
    return item


def has_tail(site: Site) -> bool:
    """Whether `fitted` could change any item. Mostly it cannot, and a menu has hundreds."""
    return site.after[:1] in ('"', "(", "<")


def _length(match: re.Match[str] | None) -> int:
    return match.end() if match else 0


def _bracketed(text: str) -> int:
    """The length of the `<...>` that a text starts with; 0 if it does not close on this line."""
    depth = 0
    for token in _angles(text):
        depth += {"<": 1, ">": -1}.get(token[0], 0)
        if not depth:
            return token.end()
    return 0
