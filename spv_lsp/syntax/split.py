"""Split lines into statements, from any statement's start.

A segment's extent depends only on its own text and on the first two lines of code after it, which is what lets an edit
split again locally. A line that clearly starts an op ends the segment before it even inside open brackets, so a
broken statement never swallows its neighbour.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum


class Kind(Enum):
    PLAIN = "an op without regions, an alias or a resource section"
    DEDENTED = "a plain piece that is indented as if a region had ended before it"
    OPEN = "an op up to the brace that opens its first region"
    HEADLESS = "an op that usually has a region and is followed by indented lines, but has no brace"
    REOPEN = "from a closing brace to the next opening one: `} else {`"
    CLOSE = "from the last closing brace to the end of the op"
    LABEL = "a block's label"
    SPLIT = "a `// -----` line"


# For the hot loops: in Python 3.11, looking up an enum's member costs as much as a call.
PLAIN, DEDENTED, OPEN, HEADLESS, REOPEN, CLOSE, LABEL, SPLIT = Kind
REGIONLESS = (PLAIN, DEDENTED)

Segment = tuple[Kind, int, int, str]  # kind, line, column, text with LF line ends

_NAME = r"%[\w$.-]++(?>(?:\s*:\s*\d++)?)"
_RESULTS = rf"{_NAME}(?>(?:\s*,\s*{_NAME}){{0,64}})"
_DOTTED = r"[A-Za-z_][\w$]*+\.[A-Za-z_][\w$.]*+"
_GENERIC = rf'"{_DOTTED}"\s*\('
_UNDOTTED = r"(?:module|return|call|call_indirect|yield|unrealized_conversion_cast)(?![\w$.]|\s*[=,])"
_SPIRV_OP = r"spi?r?v\.(?:[A-Z]|mlir\.|func\b|module\b)[\w.]*+"
_REGION_OP = r"(?:\w++\.)?module|(?:spi?r?v|func|gpu)\.func|spi?r?v\.(?:ARM\.Graph|mlir\.loop|mlir\.selection)"
_LABEL = r"\^[\w$.-]++\s*(?::|\(.*\)\s*:\s*(?://|$))"
_MARKER = r"// -----(?!---)"  # a longer row of dashes is a ruler
_SPACE = r"[\s\ufeff]*+"

# Five kinds of whole line make up nearly all of a compiler's dump, and need no scan. The first is one op with no
# comment and at most flat dictionaries; each character at which a second op could show is looked at.
_PLAIN_TEXT = r'[^{}/=.^"!#@]*+'
_simple = re.compile(
    rf" *+[ \t]*+((?>(?:%[\w$.-]++ = )?)(?!(?:{_REGION_OP}|spi?r?v\.SpecConstantOperation)\b)"
    rf"(?:{_DOTTED}(?! *[=,<])|{_GENERIC}){_PLAIN_TEXT}"
    r'(?>(?:(?:[!#@][\w$.]*+|"[^"\\\n]*+"(?!\()|=(?<! =)|\.(?<=\d\.)|\^[\w$.-]++(?!:|\([^()]*+\):)'
    rf"|\{{[\w.]++ = [^{{}}/]*+\}}){_PLAIN_TEXT})*))$",
    re.ASCII,
).match
_other_line = re.compile(
    r'[ \t]*+(?:(\^[\w$.-]++(?:\([^(){}"/]*+\))?:)\s*+(?://|$)|(\})\s*+$'
    r"|((?>(?:%[\w$.-]++ = )?)spirv\.mlir\.(?:loop|selection)(?: control\(\w++\))?(?: -> [if]\d++)? \{)\s*+$"
    r'|(#loc\d*+ = loc\((?>(?:"[^"\\\r\n]*+"|[\w :,#()\[\]]++)*)(?<=\)))\s*+$)'
).match
_OTHER_KINDS = {1: LABEL, 2: CLOSE, 3: OPEN, 4: PLAIN}  # by the group that matched
_starts_op = re.compile(
    rf"{_RESULTS}\s*(?:=\s*)?(?:{_DOTTED}|{_GENERIC}|{_UNDOTTED})|{_LABEL}|[#!][\w$.-]++\s*=|\{{-#|{_MARKER}"
).match
_starts_bare_op = re.compile(rf"{_DOTTED}(?!\s*[=,<}}])|{_SPIRV_OP} <|{_GENERIC}|{_UNDOTTED}").match
_starts_definition = re.compile(r"(?:module|(?:builtin|spi?r?v|func|gpu)\.(?:module|func))(?![\w$.])").match
_may_start_op = re.compile(rf"{_RESULTS}\s*=(?!\s*[%\d])|\^|{_DOTTED}(?!\s*=)").match
_lone_op = re.compile(rf"(?:{_SPIRV_OP}|\w+\.(?:return|yield|terminator))\s*\}}|\^").match
_starts_entry = re.compile(r'(?:[\w$.]++|"[^"]*+")\s*(?:[=,}]|//|$)').match
_only_results = re.compile(rf"(?:{_RESULTS}|[#!][\w$.-]++)\s*+(,?)\s*+(?://|$)").match
_rest_of_head = re.compile(r"(?:\s*+|(?:\)(?!\s*:)|, *+%|\s*+attributes).{0,2000}\S\s*)\{\s*+$").match
_doubled_brace = re.compile(r"\{\{\s*+$").match
_dangles = re.compile(r"(?:[,=:|]|->|\b(?:to|unwind|br|Branch))$").search
_head = re.compile(rf'(?:{_RESULTS}\s*=?\s*)?("?)([\w$.]*)\1').match
_is_region_op = re.compile(_REGION_OP).fullmatch
_is_marker = re.compile(_MARKER).match
_indentation = re.compile(_SPACE).match
_label_end = re.compile(r"(?:\^[\w$.-]*+)?\s*:").match
_tokens = re.compile(
    r'(?P<skip>"(?>(?:[^"\\\r\n]++|\\.)*)"(?!\()|->|dense<[^<>%{}:/]*+>)|(?P<comment>//)|(?P<bracket>[(){}\[\]<>])'
    rf"|(?<=[\s}}])(?P<op>{_RESULTS}\s*=\s*(?:{_DOTTED}|{_GENERIC})"
    r"|\^[\w$.-]++(?:\([^()]*+\))?:"
    rf"|(?<=\}})\s*+(?:{_DOTTED}|module\b)"
    rf"|(?=\"{_DOTTED}\"\()\"[^\"]*+\"|(?:{_SPIRV_OP}|func\.func|(?:\w+\.)?return)(?![\w$.]|\s*=))"
    rf"|(?<=\s)(?:(?P<op_if_flat>{_DOTTED}|{_RESULTS}\s*=\s*$)|(?P<alias>[#!][\w$.-]++\s*=))"
    r'|(?P<string>"(?>(?:[^"\\\r\n]++|\\.)*)"?)'
).finditer
_OPENER = {")": "(", "]": "[", "}": "{"}
_CONTEXT = 200  # characters before a token that decide what it means


def op_name(text: str) -> str:
    """The name of the op that a statement starts with; empty if there is none."""
    head = _head(text)
    return head[2] if head else ""


def split(lines: Sequence[str], line: int, column: int, is_flat: Callable[[str], bool]) -> Iterator[Segment]:
    """The segments from a position on. `is_flat` tells the ops that are known to have no region."""
    count = len(lines)
    while line < count:
        if not column or _skip_space(lines[line], 0) >= column:
            kind, match = _whole_line(lines[line], _simple(lines[line]))
            while match and line + 1 < count:
                text = lines[line + 1]
                following = _simple(text)
                next_kind = PLAIN
                if not following or "return" in text:
                    next_kind, following = _whole_line(text, following)
                    if not following and kind is not LABEL and kind is not OPEN:
                        break
                group = match.lastindex or 1
                yield kind, line, match.start(group), match[group].rstrip()
                line, column, kind, match = line + 1, 0, next_kind, following
        text = lines[line]
        column = _skip_space(text, column)
        if _is_marker(text, column) and _skip_space(text, 0) == column:
            yield SPLIT, line, column, text[column:].rstrip()
        elif column < len(text) and not text.startswith("//", column):
            kind, last, end = _Scan(lines, line, column, is_flat).run()
            rows = [row.rstrip("\r\n") for row in lines[line:last]] + [lines[last][:end]]
            yield kind, line, column, "\n".join(rows)[column:]
            line, column = last, end
            continue
        line, column = line + 1, 0


def with_dedents(segments: Iterable[Segment], kind_before: Kind, column_before: int) -> Iterator[Segment]:
    """Mark where a missing brace can belong. The segment before the first has the given kind and column."""
    least = _least_column(kind_before, column_before)
    for segment in segments:
        kind, line, column, text = segment
        yield (DEDENTED, line, column, text) if column < least and kind is PLAIN else segment
        least = column if kind is PLAIN else _least_column(kind, column)


def _least_column(kind: Kind, column: int) -> int:
    """Where the op after a segment starts at the least. Top-level ops often leave their bodies unindented."""
    return column + (kind in (LABEL, REOPEN) or (kind is OPEN and column > 0))


def _whole_line(text: str, simple: re.Match[str] | None) -> tuple[Kind, re.Match[str] | None]:
    """The segment that a line is, provided that the next line starts another. `simple` is what `_simple` made of it."""
    if simple:
        return PLAIN, None if "return" in text[simple.start(1) :].partition(" ")[2] else simple
    match = _other_line(text)
    return _OTHER_KINDS[match.lastindex or 1] if match else PLAIN, match


def _skip_space(text: str, column: int) -> int:
    space = _indentation(text, column)
    return space.end() if space else column


def _next_code(lines: Sequence[str], line: int, column: int) -> tuple[int, int] | None:
    """The first position at or after the given one that is neither space nor an ordinary comment."""
    for number in range(line, len(lines)):
        text = lines[number]
        found = _skip_space(text, column)
        if found < len(text) and (not text.startswith("//", found) or (not column and _is_marker(text, found))):
            return number, found
        column = 0
    return None


def _op_follows(lines: Sequence[str], line: int) -> bool:
    following = _next_code(lines, line + 1, 0)
    return bool(following and _starts_bare_op(lines[following[0]], following[1]))


def _wraps_results(lines: Sequence[str], line: int, column: int) -> bool:
    """Whether a line holds only names of results or of an alias, and the next has their `=`."""
    names = _only_results(lines[line], column)
    following = _next_code(lines, line + 1, 0) if names else None
    if not names or not following:
        return False
    text, at = lines[following[0]], following[1]
    return text[at] == "%" and bool(_may_start_op(text, at)) if names[1] else text[at] == "="


class _Scan:
    """Find the end of one segment."""

    def __init__(self, lines: Sequence[str], line: int, column: int, is_flat: Callable[[str], bool]) -> None:
        self.lines, self.start = lines, (line, column)
        text = lines[line]
        self.kind = {"}": CLOSE, "^": LABEL}.get(text[column], PLAIN)
        head = _head(text, column) if self.kind is PLAIN else None
        name = head[2] if head and not head[1] else ""
        self.flat, self.wants_region = is_flat(name), bool(_is_region_op(name))
        is_alias = text[column] in "#!"
        # The tokens that start another segment on the same line.
        self.enders = ("op", "op_if_flat") if self.flat else ("op", "alias") if is_alias else ("op",)
        self.only_results = text[column] == "%" and not (head and head[2])  # so far; its op may follow
        self.names_payload = name in ("linalg.map", "linalg.reduce")  # `{ spirv.FAdd }` is no region there
        self.body = head.end() if head and not is_alias else column + 1
        self.brackets: list[str] = []
        self.end = line, max(self.body, column + 1)  # just after the last code seen
        self.earlier = ""  # the end of the code on earlier lines

    def run(self) -> tuple[Kind, int, int]:
        line, column = self.start
        if self.lines[line].startswith("{-#", column):
            return self._resources()
        if column and _doubled_brace(self.lines[line], column - 1):  # the second opens nothing
            return PLAIN, line, column + 1
        if self.kind is LABEL and (colon := _label_end(self.lines[line], column)):
            return self.kind, line, colon.end()
        column = self.body
        while not self._ends_on(line, column):
            self.earlier = self._before(*self.end)
            following = _next_code(self.lines, line + 1, 0)
            if not following:
                break
            line, column = following
            is_second_line = self.end[0] == self.start[0]
            if self._starts_segment(line, column) and not (is_second_line and _wraps_results(self.lines, *self.start)):
                if self.wants_region and column > _skip_space(self.lines[self.start[0]], 0):
                    self.kind = HEADLESS
                break
        return self.kind, *self.end

    def _resources(self) -> tuple[Kind, int, int]:
        line = self.start[0]
        column = self.start[1] + 3
        while (close := self.lines[line].find("#-}", column)) < 0:
            following = _next_code(self.lines, line + 1, 0)
            if not following or _starts_op(self.lines[following[0]], following[1]):
                return PLAIN, line, len(self.lines[line].rstrip())
            line, column = following
        return PLAIN, line, close + 3

    def _ends_on(self, line: int, column: int) -> bool:
        """Take in one line, and say whether the segment ends within it."""
        text, brackets = self.lines[line], self.brackets
        stop, ends = len(text), False
        for token in _tokens(text, column):
            at = token.start()
            if token.lastgroup == "comment":
                stop = at
                break
            if token.lastgroup in self.enders or (token[0][0] == "%" and _op_follows(self.lines, line)):
                if not brackets and (at > column or line == self.start[0]) and not self._continues(line, at):
                    stop, ends = at, True
                    break
            elif token.lastgroup == "bracket":
                bracket = token[0]
                if bracket == "}" and not self._closes_dictionary(line, at) and not self._strays(line, at):
                    stop, ends = at, True
                    break
                if bracket == "{" and self._opens_region(line, at):
                    self.kind = REOPEN if self.kind is CLOSE else OPEN
                    stop, ends = at + 1, True
                    break
                self._nest(bracket)
                if self.kind is LABEL and not brackets and (colon := _label_end(text, at + 1)):
                    stop, ends = colon.end(), True
                    break
        code = len(text[column:stop].rstrip())
        if code:
            self.end = line, column + code
        return ends

    def _nest(self, bracket: str) -> None:
        brackets = self.brackets
        if bracket in "([{<":
            brackets.append(bracket)
        elif bracket == ">":
            if brackets and brackets[-1] == "<":
                brackets.pop()
        elif _OPENER[bracket] in brackets[-_CONTEXT:]:
            while brackets.pop() != _OPENER[bracket]:
                pass

    def _before(self, line: int, column: int) -> str:
        return self.lines[line][max(0, column - _CONTEXT) : column].rstrip() or self.earlier

    def _continues(self, line: int, column: int) -> bool:
        return self._before(line, column).endswith(("=", ",", "wraps", "operation"))

    def _closes_dictionary(self, line: int, column: int) -> bool:
        if "{" not in self.brackets[-_CONTEXT:]:
            return False
        # A brace just typed at the end of a region's last op must not take the region's own closing brace.
        dedented = line > self.start[0] and column < self.start[1]
        return not (self.flat and dedented and self._before(line, column).endswith("{"))

    def _strays(self, line: int, column: int) -> bool:
        """Whether a closing brace stands in the middle of a head whose region is yet to open."""
        text = self.lines[line]
        if not self.wants_region or _skip_space(text, 0) == column:
            return False
        return bool(self.brackets or _rest_of_head(text, column + 1))

    def _opens_region(self, line: int, column: int) -> bool:
        before = self._before(line, column)
        if self.flat or self.kind is LABEL or before.endswith(("attributes", "<")):
            return False
        if self.wants_region and not self.brackets:
            return True
        next_line, at = _next_code(self.lines, line, column + 1) or (line, column + 1)
        text = self.lines[next_line]
        if _starts_op(text, at) or (_lone_op(text, at) and not self.names_payload):
            return True
        if _starts_bare_op(text, at):
            return not self.brackets or before.endswith("(") or not _starts_entry(text, at)
        if _starts_entry(text, at) or before.endswith("="):
            return False
        if self.brackets:
            return self.brackets == ["("] and before.endswith("(")
        return next_line > line or (self.kind is CLOSE and before.endswith(","))

    def _starts_segment(self, line: int, column: int) -> bool:
        text = self.lines[line]
        if _starts_op(text, column):
            return True
        if self.earlier.endswith("wraps") or (self.earlier.endswith("=") and self.only_results):
            return bool(_starts_definition(text, column))
        if _starts_bare_op(text, column):
            is_key = self.brackets[-1:] == ["{"] and self.earlier.endswith(("{", ",")) and _starts_entry(text, column)
            return not is_key or (self.flat and text.startswith(("spirv.", "spv."), column))
        if self.brackets or _dangles(self.earlier):
            return False
        return bool(_may_start_op(text, column)) or _wraps_results(self.lines, line, column)
