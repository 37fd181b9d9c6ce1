"""A cursor over items that knows what it expected, for error messages and for completion."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal, NamedTuple, NoReturn, TypeVar

from spv_lsp.dialect.model import EnumSpec
from spv_lsp.model.attributes import EnumAttr, Keyword
from spv_lsp.model.marks import MarkKind, MarkNote
from spv_lsp.model.parsed_op import Aliases, ParsedOp, ParseError, Use
from spv_lsp.model.types import Type
from spv_lsp.syntax.templates import CURSOR, MASK
from spv_lsp.syntax.tokens import CLOSING, TokenTree
from spv_lsp.text.diagnostic import Slip
from spv_lsp.text.span import Span, new_span
from spv_lsp.text.spelling import closest, did_you_mean, listing, shortened

T = TypeVar("T")
SYNTAX_ERROR = "syntax-error"
_MOST_KEYWORDS_TO_LIST = 8
_LONGEST_INTEGER = 2000
_LONGEST_QUOTE = 40
_SIGILS = {"SYMBOL": "@", "BLOCK": "^"}
_CONFUSED = {"->": "to", "to": "->"}
_is_punctuation = re.compile(r"'\W+'").match
_is_closed_string = re.compile(r'"[^"\\]*+(?>(?:\\.[^"\\]*+)*)"').fullmatch


ExpectationKind = Literal[
    "op", "value", "block", "symbol", "type", "attribute", "keyword", "key", "literal", "element", "other"
]


class Expectation(NamedTuple):
    """Something that may stand at the cursor.

    The subject of a "keyword" is the EnumSpec, of a "key" the names that may follow, and of a "literal" its text.
    `listed` holds the keywords or keys that the same list has already. `wrap` is "<>" or '""' if the keyword's
    delimiters are still to be typed.

    Two kinds only tell where the cursor is. An "element" has as its subject a part of the op's format that starts
    before the cursor or at it, and the number of its commas up to there; the last one counts. An "other" shows that
    reading got as far as the cursor.
    """

    kind: ExpectationKind
    subject: Any = None
    listed: Collection[str] = ()
    wrap: str = ""


def _lacks_a_token(wanted: Sequence[str]) -> bool:
    """Whether MLIR's parser would miss a token here, and not refuse a word."""
    return any(_is_punctuation(one) for one in (*wanted[:1], *wanted[-1:])) or bool(
        wanted and wanted[0].startswith(("a block", "a value"))
    )


class Mismatch(Exception):
    def __init__(
        self,
        message: str,
        span: Span,
        code: str = SYNTAX_ERROR,
        suggestion: str | None = None,
        slip: Slip | None = None,
    ) -> None:
        self.error = ParseError(code, message + did_you_mean(suggestion), span, suggestion, slip)


# By their text: each with the offset at which it was first read, and the notes on what is inside it.
KnownTypes = dict[str, tuple[Type, int, list[MarkNote]]]


@dataclass(slots=True)
class Reading:
    """The state that all readers of one statement share."""

    parsed: ParsedOp
    aliases: Aliases
    name_offsets: dict[int, int]  # offset to index
    expectations: list[Expectation] = field(default_factory=list)
    known_types: KnownTypes = field(default_factory=dict)
    saw_unknown: bool = False
    open_structs: list[str] = field(default_factory=list)
    cursor: int = field(init=False)  # its offset in the template, or -1

    def __post_init__(self) -> None:
        self.cursor = self.parsed.template.find(CURSOR)


class Reader:
    __slots__ = ("_group", "_tried", "dialect", "index", "items", "parsed", "reading")

    def __init__(self, reading: Reading, items: Sequence[TokenTree], group: TokenTree | None = None) -> None:
        self.reading, self.items, self.index = reading, items, 0
        self.parsed, self.dialect = reading.parsed, reading.parsed.dialect
        self._group = group
        self._tried: list[tuple[int, str]] = []  # optional things that were not found, each with the index

    def _end(self) -> TokenTree:
        group = self._group
        if group is None:
            last = self.items[-1].end if self.items else 0
            return TokenTree("END", "", last, last)
        return TokenTree("END", self._closer if group.closed else "", group.end - group.closed, group.end)

    @property
    def _closer(self) -> str:
        return CLOSING.get(self._group.kind, ">") if self._group else ""

    def peek(self, ahead: int = 0) -> TokenTree:
        try:
            return self.items[self.index + ahead]
        except IndexError:
            return self._end()

    def at(self, kind: str) -> bool:
        """Whether the next item is of a kind."""
        return self.index < len(self.items) and self.items[self.index].kind == kind

    @property
    def done(self) -> bool:
        return self.index >= len(self.items)

    def next(self) -> TokenTree:
        index = self.index
        self.index += 1
        return self.items[index] if index < len(self.items) else self._end()

    def since(self, first: TokenTree) -> Span:
        """From an item to the last one taken."""
        end = self.items[self.index - 1 if self.index <= len(self.items) else -1].end
        return new_span((first.start, end if end > first.start else first.start))

    def text(self, span: Span) -> str:
        return self.parsed.template[span.start : span.end]

    def mark(self, kind: MarkKind, span: Span, subject: object) -> None:
        self.parsed.mark_notes.append((kind, span[0], span[1], subject))

    def offer(
        self, kind: ExpectationKind, subject: object = None, listed: Collection[str] = (), wrap: str = ""
    ) -> None:
        """Say what could come next, in case the cursor is there."""
        if self.reading.cursor >= 0 and self.at("CURSOR"):
            self.reading.expectations.append(Expectation(kind, subject, listed, wrap))

    def missed(self, what: str) -> None:
        """Note that something optional is not here, so that an error at this place can name it."""
        self._tried.append((self.index, what))

    def accept(self, text: str) -> bool:
        """Take a punctuation mark or a word, if it is next."""
        if self.index < len(self.items):
            item = self.items[self.index]
            if item.text == text and item.kind in ("PUNCTUATION", "WORD", "CROSS"):
                if item.kind == "WORD":
                    self.parsed.mark_notes.append(("literal", item.start, item.end, text))
                self.index += 1
                return True
            if item.kind == "CURSOR":
                self.offer("literal", text)
        self._tried.append((self.index, f"'{text}'"))
        return False

    def expect(self, text: str, then: str = "") -> None:
        """`then` names what must follow, for a text that ends too early."""
        if not self.accept(text):
            if then and self.done:
                self._tried = [(self.index, f"'{text}' and {then}")]
            self.fail()

    def take(self, kind: str, what: str) -> TokenTree:
        item = self.items[self.index] if self.index < len(self.items) else self._end()
        if item.kind != kind:
            self.fail(what, meant=_SIGILS[kind] + item.text if kind in _SIGILS and item.kind == "WORD" else None)
        self.index += 1
        return item

    def fail(self, what: str | None = None, code: str = SYNTAX_ERROR, meant: str | None = None) -> NoReturn:
        """Stop, and say what was expected here."""
        self.offer("other")
        tried = [missed for _, missed in takewhile(lambda one: one[0] == self.index, reversed(self._tried))]
        wanted = list(dict.fromkeys([*reversed(tried), *filter(None, [what])]))
        item, expected = self.peek(), f"expected {listing(wanted)}"
        if item.kind == "END" and not item.text:
            before = self.items[-1] if self.items else self._group
            span = before.span if before and before.children is None else Span(max(item.start - 1, 0), item.start)
            raise Mismatch(f"{expected} after {self._quoted(self._whole(before) or span)}", span, code)
        span = Span(item.start, item.start + 1) if item.kind == "REGION" else item.head
        words = [word.strip("'") for word in wanted if word.strip("'").isidentifier()]
        meant = meant or (closest(item.text, words) if item.kind == "WORD" else None)
        slip = Slip.MISSING_TOKEN if _lacks_a_token(wanted) else None
        if not meant and f"'{_CONFUSED.get(item.text)}'" in wanted:
            raise Mismatch(f"{expected}, found '{item.text}'", span, code, _CONFUSED[item.text], slip)
        raise Mismatch(f"{expected}, found {self._quoted(self._whole(item) or span)}", span, code, meant, slip)

    def _whole(self, item: TokenTree | None) -> Span | None:
        """A short group says more than its bracket."""
        is_short = item and item.children and item.closed and item.end - item.start <= _LONGEST_QUOTE
        return item.span if item and is_short and not {"%", MASK, "\ue001"} & set(self.text(item.span)) else None

    def _quoted(self, span: Span) -> str:
        text = self.text(span)
        if text.startswith("%"):
            return "a value"
        if text == "\x1b":
            return "a terminal's colour code"
        if MASK in text:
            return "a location" if text.startswith("#") else "a number"
        braces = text.translate({0xE001: "{", 0xE002: "}"})
        return shortened(braces, _LONGEST_QUOTE) if text.startswith('"') else f"'{shortened(braces, _LONGEST_QUOTE)}'"

    def report(self, fault: ParseError) -> None:
        """Note an error after which reading can go on."""
        self.parsed.errors.append(fault)

    def enter(self, bracket: str) -> Reader:
        """A reader of the group that comes next. The caller ends it with `finish`."""
        return self.inside(self.take(bracket, f"'{bracket}'"))

    def enter_optional(self, bracket: str) -> Reader | None:
        if self.at(bracket):
            return self.enter(bracket)
        self.missed(f"'{bracket}'")
        return None

    def inside(self, group: TokenTree) -> Reader:
        return Reader(self.reading, group.children or (), group)

    def finish(self) -> None:
        if self.index < len(self.items) or (self._group and not self._group.closed):
            self.fail(f"'{self._closer}'" if self._group else "the end of the statement")

    def separated(self) -> Iterator[int]:
        """Count the elements of a comma-separated list that fills this group, while the caller reads them."""
        count = 0
        while self.accept(",") if count else self.index < len(self.items):
            yield count
            count += 1
        self.finish()

    def contain_error(self, read: Callable[[], T], fallback: T) -> T:
        """Keep an error within brackets from ending the whole statement."""
        try:
            return read()
        except Mismatch as mismatch:
            self.report(mismatch.error)
            return fallback

    def attempt(self, read: Callable[[], T]) -> T | None:
        """Read syntax that only code bound for SPIR-V is held to. In host code an error leaves no trace, but None."""
        parsed = self.parsed
        index, marks, errors = self.index, len(parsed.mark_notes), len(parsed.errors)
        try:
            return read()
        except Mismatch:
            if parsed.bound_for_spirv:
                raise
            self.index = index
            del parsed.mark_notes[marks:], parsed.errors[errors:]
            return None

    def use(self) -> Use:
        if self.reading.cursor >= 0:
            self.offer("value")
        item = self.take("VALUE", "a value (%name)")
        number = 0 if item.text == "%" else int(item.text[2:12])
        use = Use(self.reading.name_offsets[item.start], new_span((item.start, item.start + 1)), number)
        self.parsed.uses.append(use)
        return use

    def uses(self) -> list[Use]:
        """A comma-separated list of operands, which may be empty."""
        if not self.at("VALUE"):
            self.offer("value")
            self.missed("a value (%name)")
            return []
        found = [self.use()]
        while self.accept(","):
            found.append(self.use())
        return found

    def integer(self, what: str = "an integer", code: str = SYNTAX_ERROR) -> int:
        signs = int(self.peek().text == "-")  # MLIR lets a space follow the sign
        item = self.peek(signs)
        value = integer_value("-" * signs + item.text) if item.kind == "NUMBER" else None
        if value is None:
            self.fail(what, code)
        self.index += 1 + signs
        return value

    def int32(self, what: str = "an integer", unsigned: bool = False) -> int:
        """An integer that MLIR reads into 32 bits."""
        first, value = self.peek(), self.integer(what)
        if not -(1 << 31) <= value < 1 << (31 + unsigned):
            span = self.since(first)
            raise Mismatch(f"{shortened(self.text(span), 30)} does not fit in 32 bits", span, "invalid-literal")
        return value

    def string(self, what: str = "a string") -> TokenTree:
        item = self.take("STRING", what)
        if not _is_closed_string(item.text):
            raise Mismatch("this string has no closing quote", item.span)
        return item

    def keyword(self, enum: EnumSpec, quotes: bool = False) -> Keyword:
        """One bare keyword; a quoted one too if `quotes`."""
        item = self.peek()
        if item.kind == "CURSOR":
            many = enum.is_bits or (self._group is not None and self._group.kind == "[")
            self.offer("keyword", enum, [i.text for i in self.items if many and i.kind == "WORD"])
        if quotes and item.kind == "STRING":
            return self.quoted_enum(enum).keywords[0]
        if item.kind == "STRING" and item.text.strip('"') in enum.cases:
            raise Mismatch(f"{with_article(enum.noun)} has no quotes here", item.span, suggestion=item.text.strip('"'))
        if item.kind != "WORD":
            self.fail(with_article(enum.noun))
        self.index += 1
        return self.judge(enum, item.text, item.span)

    def bare_enum(self, enum: EnumSpec, quotes: bool = False) -> EnumAttr:
        first, keywords = self.peek(), [self.keyword(enum, quotes)]
        while enum.is_bits and self.accept("|"):
            keywords.append(self.keyword(enum, quotes))
        return EnumAttr(self.since(first), enum, tuple(keywords))

    def quoted_enum(self, enum: EnumSpec) -> EnumAttr:
        item = self.peek()
        if item.kind == "STRING" and item.text[-1] == '"' and item.text[1:-1] in enum.cases:
            self.index += 1
            keyword = self.judge(enum, item.text[1:-1], new_span((item.start + 1, item.end - 1)))
            return EnumAttr(item.span, enum, (keyword,))
        self.offer("keyword", enum, wrap='""')
        if self.at("STRING") and CURSOR in self.peek().text:
            listed = re.findall(r"\w+", self.peek().text) if enum.is_bits else []
            self.reading.expectations.append(Expectation("keyword", enum, listed))
            self.fail("a keyword")
        bare = self.text(self.peek().span).strip("<>") if self.peek().kind in ("WORD", "<") else ""
        if bare in enum.cases and self.peek(1).text != "|":
            raise Mismatch(f"{with_article(enum.noun)} goes in quotes here", self.peek().span, suggestion=f'"{bare}"')
        example = "Function" if "Function" in enum.cases else next(iter(enum.cases))
        item = self.string(f'{with_article(enum.noun)} in quotes, such as "{example}"')
        keywords, offset = [], item.start + 1
        for part in item.text[1:-1].split("|") if enum.is_bits else [item.text[1:-1]]:
            name = part.strip() if enum.is_bits else part
            start = offset + part.index(name)
            keywords.append(self.judge(enum, name, Span(start, start + len(name)) if name else item.span))
            offset += len(part) + 1
        for keyword in keywords:
            if keyword.name == "None" and len(keywords) > 1:
                raise Mismatch(f"'None' cannot be combined with another {enum.noun}", keyword.span)
        return EnumAttr(item.span, enum, tuple(keywords))

    def judge(self, enum: EnumSpec, name: str, span: Span) -> Keyword:
        """Record a keyword, and report it if the enum has no such one."""
        keyword = Keyword(enum, name, span)
        self.parsed.mark_notes.append(("keyword", span[0], span[1], keyword))
        if name not in enum.cases:
            meant = closest(name, enum.cases)
            few = not meant and len(enum.cases) <= _MOST_KEYWORDS_TO_LIST
            ending = f"; expected {listing(enum.cases)}" if few else did_you_mean(meant)
            message = f"unknown {enum.noun} '{shortened(name)}'{ending}"
            self.report(ParseError(unknown_keyword_code(enum), message, span, meant if name else None))
        return keyword


_OWN_CODES = {
    "Version": "unknown-version",
    "Capability": "unknown-capability",
    "Extension": "unknown-extension",
    "StorageClass": "unknown-storage-class",
    "Vendor": "unknown-vendor",
    "DeviceType": "unknown-device-type",
}


def unknown_keyword_code(enum: EnumSpec) -> str:
    return _OWN_CODES.get(enum.name, "unknown-keyword")


def with_article(noun: str) -> str:
    if noun.endswith("semantics"):  # a plural
        return noun
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def integer_value(text: str) -> int | None:
    """The value of a NUMBER; None for a float, for masked digits, and for one too long to be any type's."""
    if len(text) > _LONGEST_INTEGER:
        return None
    try:
        return int(text, 16 if "x" in text else 10)
    except ValueError:
        return None
