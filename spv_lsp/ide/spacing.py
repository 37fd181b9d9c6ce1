"""How one statement is laid out: the spaces between its tokens, and the indentation of its further lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from spv_lsp.dialect.formats.host_ops import OTHER_OPS
from spv_lsp.model.parsed_op import ParsedOp, Role
from spv_lsp.syntax.frames import items_of
from spv_lsp.syntax.tokens import TokenTree, walk
from spv_lsp.syntax.values.types import SPIRV_PREFIXES

INDENT = 2
CONTINUATION = 4


class Space(NamedTuple):
    """A stretch of the template, within one line, and what it should be."""

    start: int
    end: int
    text: str


class Break(NamedTuple):
    """The gap before a token that starts a line. The line is indented by `extra` more than `anchor`."""

    start: int
    end: int
    anchor: int | None  # the token that starts an earlier line; None for the statement's own indentation
    extra: int | None  # None to stay as far from the anchor as it is
    aligned: int | None = None  # a token under which the line stays, if its author put it there
    closes: bool = False


class _Style(Enum):
    FULL = "every gap"
    COMMAS = "only the gaps around commas"
    LINES = "only the indentation of lines"


class _Inside(NamedTuple):
    """What surrounds a list of items."""

    style: _Style
    bracket: str = ""
    owner: str = ""  # the nearest type or attribute: "vector", "!array", "#target_env"


_BUILTIN = frozenset({"vector", "tensor", "memref", "complex", "tuple", "array", "strided", "dense_resource"})
_BUILTIN_WITH_OWN_SYNTAX = frozenset({"affine_map", "affine_set", "dense", "sparse", "loc"})
_SPACED_DIMENSIONS = ("!array", "!matrix")
_SPACE_BEFORE_PARENTHESIS = ("SpecConstantComposite", "EXT.SpecConstantCompositeReplicate")
_INDEXING = ("AccessChain", "CompositeExtract", "CompositeInsert", "Dynamic")  # how the keys of such ops end
_ODDLY_SPACED = ("gpu.launch", "gpu.launch_func")  # mlir-opt prints `launch_func  @k blocks in (` but `args(`
_LOOSE = ("-", "+", "*", "?", "...")
_dense_commas = re.compile(r"[ \t]*+,[ \t]*+").sub
_dense_padding = re.compile(r"(?<=[\[<])[ \t]++|(?<![ \t])[ \t]++(?=[\]>]|$)").sub


def layout(parsed: ParsedOp) -> tuple[Space | Break, ...] | None:
    """What may have to change, in the order of the text. None for a broken statement."""
    if layout not in parsed.memo:
        parsed.memo[layout] = _layout(parsed)
    steps: tuple[Space | Break, ...] | None = parsed.memo[layout]
    return steps


def _layout(parsed: ParsedOp) -> tuple[Space | Break, ...] | None:
    if not parsed.complete or parsed.errors:
        return None
    items = items_of(parsed.template)
    if any(_is_unbalanced(item) for item in walk(items)):
        return None
    steps = tuple(_Walk(parsed).statement(items))
    spaces = [step for step in steps if isinstance(step, Space)]
    respaced = items_of(_respaced(parsed.template, spaces)) if spaces else None
    if respaced is not None and _tokens(respaced) != _tokens(items):  # `0 x f32` would become a number
        return tuple(step for step in steps if isinstance(step, Break))
    return steps


def _is_unbalanced(item: TokenTree) -> bool:
    """An angle bracket may be an operator."""
    return item.text in (")", "]", "}") if item.kind == "JUNK" else not item.closed and item.kind != "<"


def _respaced(template: str, spaces: list[Space]) -> str:
    ends = [0, *(space.end for space in spaces)]
    kept = (template[end : space.start] + space.text for end, space in zip(ends, spaces, strict=False))
    return "".join(kept) + template[ends[-1] :]


def _tokens(items: Sequence[TokenTree]) -> list[str]:
    return ["".join(item.text.split()) if item.kind == "DENSE" else item.text for item in walk(items)]


class _Walk:
    def __init__(self, parsed: ParsedOp) -> None:
        self.parsed, self.template = parsed, parsed.template
        self.declared = {binding.span.start for binding in parsed.bindings}
        # The other ops of source dialects are read only in kernels, and should look the same in host code.
        self.is_known = bool(parsed.spec) and (parsed.is_spirv or parsed.name in OTHER_OPS)
        self.is_known &= parsed.name not in _ODDLY_SPACED
        self.is_known |= parsed.role in (Role.LABEL, Role.ALIAS)
        self.is_known |= parsed.is_generic and parsed.results is not None

    def statement(self, items: Sequence[TokenTree]) -> Iterator[Space | Break]:
        return self._siblings(items, None, _Inside(_Style.FULL if self.is_known else _Style.LINES), None)

    def _siblings(
        self, items: Sequence[TokenTree], group: TokenTree | None, inside: _Inside, anchor: int | None
    ) -> Iterator[Space | Break]:
        """`anchor` starts the line that the group opens on, unless that line starts within an earlier group."""
        start = 0 if group is None else group.start + len(group.text) + (group.kind != inside.bracket)
        line, before = anchor, None
        hangs = bool(items) and "\n" in self.template[start : items[0].start]
        hangs |= self.template.startswith("-#", start)  # a resource section
        for item in items:
            gap = self.template[start : item.start]
            if "\n" in gap:
                aligned = items[0].start if group and not hangs else None
                yield Break(start, item.start, anchor, self._extra(item, inside, hangs), aligned)
                line = item.start
            elif before or group:
                yield from self._space(start, item.start, self._between(before, item, inside))
            if item.kind == "DENSE":
                yield from self._dense(item, inside, line)
            elif item.kind == "REGION":
                line = anchor = None
            elif item.children is not None and (inner := self._enter(before, item, inside)):
                yield from self._siblings(item.children, item, inner, line)
            start, before = item.end, item
        if group and group.closed:
            if "\n" in self.template[start : group.end]:
                yield Break(start, group.end - 1, anchor, 0, closes=True)
            else:
                yield from self._space(start, group.end - 1, "" if inside.style is _Style.FULL else None)

    def _space(self, start: int, end: int, wanted: str | None) -> Iterator[Space]:
        gap = self.template[start:end]
        if wanted is not None and gap != wanted and not gap.strip(" \t"):
            yield Space(start, end, wanted)

    def _extra(self, item: TokenTree, inside: _Inside, hangs: bool) -> int | None:
        if self.template.startswith("#-}", item.start):
            return 0
        if inside.bracket:
            return INDENT if hangs and inside.bracket != "(" else CONTINUATION
        if self.parsed.regions and (item.kind == "REGION" or item.text in ("case", "default", "else", "do")):
            return 0
        return CONTINUATION if self.is_known else None

    def _enter(self, before: TokenTree | None, group: TokenTree, inside: _Inside) -> _Inside | None:
        """None for the body of another dialect's type or attribute, whose white space may be part of its value."""
        if group.kind in ("TYPE", "ATTRIBUTE"):
            prefix, _, mnemonic = group.text[1:].partition(".")
            return _Inside(inside.style, "<", group.text[0] + mnemonic) if prefix in SPIRV_PREFIXES else None
        word = before.text if before and before.kind == "WORD" and before.start != self.parsed.span.start else ""
        if inside.style is not _Style.FULL:
            return inside._replace(bracket=group.kind)
        if word in _BUILTIN_WITH_OWN_SYNTAX and group.kind == ("(" if word == "loc" else "<"):
            return _Inside(_Style.COMMAS, group.kind, word)
        if group.kind == "<" and word:
            return _Inside(_Style.FULL if word in _BUILTIN else _Style.LINES, "<", word)
        return _Inside(_Style.FULL, group.kind, "" if group.kind == "{" else inside.owner)

    def _dense(self, item: TokenTree, inside: _Inside, anchor: int | None) -> Iterator[Space | Break]:
        """One token, which can be megabytes long. Its rows keep their layout, as they often show a matrix."""
        is_plain = inside.style is _Style.FULL and not any(mark in item.text for mark in '"(/\n')
        if is_plain and (wanted := _dense_padding("", _dense_commas(", ", item.text))) != item.text:
            yield Space(item.start, item.end, wanted)
        for gap in re.finditer(r"\n\s*+", item.text) if "\n" in item.text else ():
            yield Break(item.start + gap.start(), item.start + gap.end(), anchor, None)

    def _between(self, before: TokenTree | None, item: TokenTree, inside: _Inside) -> str | None:
        """The gap between two neighbours on a line, as mlir-opt prints it. None leaves it as it is."""
        is_head = not inside.bracket and item.start <= self.parsed.span.start
        if before is None:
            return "" if inside.style is _Style.FULL else None
        left, right = before.text, item.text
        if inside.style is _Style.LINES and not is_head:
            return None
        if right == "," or left == ",":
            return "" if right == "," else " "
        if inside.style is _Style.COMMAS:
            return None
        if ":" in (left, right):
            return "" if is_head else self._around_colon(before, item, inside)
        if left in ("::", "|") or right in ("::", "|"):
            return ""
        if "x" in (left, right) and inside.owner and inside.bracket == "<":
            return " " if inside.owner in _SPACED_DIMENSIONS else ""
        if "=" in (left, right):
            return "" if inside.owner.startswith("!") or inside.owner == "#target_env" else " "
        if left in _LOOSE or right in _LOOSE or "JUNK" in (before.kind, item.kind):
            return None
        if item.kind in ("(", "[", "<") and (before.kind != "WORD" or before.start != self.parsed.span.start):
            return self._before_bracket(before, item, inside)
        return " "

    def _around_colon(self, before: TokenTree, item: TokenTree, inside: _Inside) -> str:
        if inside.owner == "#target_env":  # Intel:IntegratedGPU
            return ""
        is_case = inside.bracket == "[" and self.parsed.key == "Switch" and not self.parsed.is_generic
        is_label = self.parsed.role is Role.LABEL and not inside.bracket
        clings = is_case or is_label or before.start in self.declared or inside.owner in ("array", "strided")
        return "" if item.text == ":" and clings else " "

    def _before_bracket(self, before: TokenTree, group: TokenTree, inside: _Inside) -> str | None:
        key = self.parsed.key
        if group.kind == "<":
            if before.kind == "WORD" or before.kind == "[":
                return "" if before.text in _BUILTIN else None
            return " "
        if group.kind == "(":
            if before.kind == "SYMBOL":
                return " " if key in _SPACE_BEFORE_PARENTHESIS else ""
            return "" if before.kind in ("WORD", "BLOCK", "STRING") else " "
        if before.text == "distinct" or (self.parsed.is_generic and before.kind == "(" and not inside.bracket):
            return ""
        return "" if before.kind == "VALUE" and key.endswith(_INDEXING) else " "
