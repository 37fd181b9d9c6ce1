"""Give a template the tree that lark made for another with the same frame.

A *frame* is a template in which each word, number, string and symbol is a blank, and so is each `<...>` with the name
before it. These two have the frame `% = _ _ % : _`, so lark parses that once, and both fill its tree with their words:

    % = spirv.Load "Input" % : i32
    % = spirv.Load "Function" % : vector<4xf32>

What stands in a `<...>` is parsed only if a reader asks for it, and in the same way. Most are types that are known.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate

from spv_lsp.syntax.templates import MASK
from spv_lsp.syntax.tokens import TokenTree, moved, parse

_DEEPEST_BLANK = 12
_LONGEST_TEMPLATE = 10_000
_LONGEST_FRAME = 700  # too short for the grammar's long lists, and for the limit on nesting

_DIALECT_NAME = r"[!#]\w++\.[\w.]++"
_PLAIN = r"[A-Za-z0-9_ ,=:.?*()\[\]]*+"
# Nested angle brackets without a value, an alias, a symbol, a string, a brace or the cursor in them.
_angles = "(?!)"
for _ in range(_DEEPEST_BLANK):
    _angles = rf"<{_PLAIN}(?>(?:(?>{_DIALECT_NAME}|){_angles}{_PLAIN})*)>"
_ALONE = r"(?<![\w$.#!@^%+\ue000-])"  # not the rest of a longer token
_NO_CROSS = r"(?! ?x)"  # after a digit, an x is a token of its own
_NUMBER = r"(?!-?0x)-?[0-9\ue000]++(?>(?:\.[0-9\ue000]*+(?>(?:[eE][-+]?[0-9\ue000]++)?))?)"
_WORD = r"[A-Za-wyz_][\w$.]*+"
_split_at_blanks = re.compile(
    r'(?=[\w\ue000"@^!#<-])'  # a quick way past spaces and punctuation
    rf"({_ALONE}{_NUMBER}(?:(?<=[0-9])|{_NO_CROSS})"
    rf"|(?:{_ALONE}(?>dense<[^<>%{{}}:\ue003]*+>|(?!dense<){_WORD}(?>{_angles}|)|(?>{_DIALECT_NAME}|){_angles})"
    rf'|@?"[^"\\\n]*+"|@[A-Za-z_][\w$.]*+|\^[\w$.-]++){_NO_CROSS})',
    re.ASCII,
).split

# The kind of a blank, by its first character. Any other starts a word.
_KINDS = {'"': "STRING", "@": "SYMBOL", "^": "BLOCK"} | dict.fromkeys("-0123456789" + MASK, "NUMBER")
_BRACKETED_KINDS = {"<": "<", "!": "TYPE", "#": "ATTRIBUTE"}
_inner_pair = re.compile(r"<>|\(\)|\[\]").subn
_NOT_BRACKETS = bytes(code for code in range(128) if chr(code) not in "<>()[]")

# A token of a frame: its kind; its text, or None for a blank; where it starts and ends, each as the number of a part
# and an offset from there; its children; whether it is closed.
_Token = tuple[str, str | None, int, int, int, int, "list[_Token] | None", bool]


class Folded(TokenTree):
    """Brackets whose content is parsed when it is first asked for. Its text alone says what it means."""

    __slots__ = ("_children", "_whole")

    def __init__(self, kind: str, whole: str, start: int) -> None:
        self.kind, self.text = kind, whole[: whole.index("<")] or "<"
        self.start, self.end, self.closed = start, start + len(whole), True
        self._whole = whole
        self._children: Sequence[TokenTree] | None = None

    @property
    def children(self) -> Sequence[TokenTree]:  # type: ignore[override]
        if self._children is None:
            skipped = self._whole.index("<") + 1
            self._children = items_of(self._whole[skipped:-1], self.start + skipped)
        return self._children


def items_of(template: str, offset: int = 0) -> Sequence[TokenTree]:
    """The same items as `tokens.parse` gives, for a text that starts at an offset."""
    if len(template) <= _LONGEST_TEMPLATE:
        parts = _split_at_blanks(template)
        frame = tuple(parts[::2])
        is_short = len(template) <= _LONGEST_FRAME // 2 or len('""'.join(frame)) <= _LONGEST_FRAME
        if is_short and (tokens := _tokens_of(frame)):
            with suppress(_Unbalanced):
                return _filled(tokens, parts, list(accumulate(map(len, parts), initial=offset)))
    return moved(parse(template), offset)


class _Unbalanced(Exception):
    """The `>` at the end of a blank does not close it, as in `<(f32>`."""


def _bracketed(blank: str, start: int) -> tuple[TokenTree, ...]:
    if blank.startswith("dense<"):
        return (TokenTree("DENSE", blank, start, start + len(blank)),)
    if not _nests(blank.encode("ascii", "ignore").translate(None, _NOT_BRACKETS)):
        raise _Unbalanced
    if kind := _BRACKETED_KINDS.get(blank[0]):
        return (Folded(kind, blank, start),)
    cut = blank.index("<")
    return TokenTree("WORD", blank[:cut], start, start + cut), Folded("<", blank[cut:], start + cut)


@lru_cache(maxsize=512)
def _nests(brackets: bytes) -> bool:
    left, pairs = brackets.decode(), 1
    for _ in range(4 * _DEEPEST_BLANK):
        if not pairs:
            break
        left, pairs = _inner_pair("", left)
    return not left


@lru_cache(maxsize=1024)
def _tokens_of(between: tuple[str, ...]) -> list[_Token] | None:
    """Of the frame with these texts around its blanks. None unless each blank is one token; one in a comment is not."""
    frame = [between[0]]
    for text in between[1:]:
        frame += "1" if text.startswith(("x", " x")) else '""', text  # only a number is a blank before an x
    starts = list(accumulate(map(len, frame), initial=0))
    blanks = {(starts[part], starts[part + 1]): part for part in range(1, len(frame), 2)}
    places = {
        at: (part, at - starts[part])
        for part in range(0, len(frame), 2)
        for at in range(starts[part], starts[part + 1] + 1)
    }

    def token_of(item: TokenTree) -> _Token:
        if part := blanks.pop((item.start, item.end), 0):
            return item.kind, None, part, 0, part + 1, 0, None, True
        children = None if item.children is None else [token_of(child) for child in item.children]
        start, end = places.get(item.start, (0, 0)), places.get(item.end, (0, 0))
        return item.kind, item.text, *start, *end, children, item.closed

    tokens = [token_of(item) for item in parse("".join(frame))]
    return None if blanks else tokens


def _filled(tokens: list[_Token], parts: list[str], starts: list[int]) -> list[TokenTree]:
    items: list[TokenTree] = []
    for kind, text, first, into_first, last, into_last, children, closed in tokens:
        if text is not None:
            inside = None if children is None else _filled(children, parts, starts)
            items.append(TokenTree(kind, text, starts[first] + into_first, starts[last] + into_last, inside, closed))
        elif (blank := parts[first])[-1] == ">":
            items += _bracketed(blank, starts[first])
        else:
            items.append(TokenTree(_KINDS.get(blank[0], "WORD"), blank, starts[first], starts[last]))
    return items
