"""Split lines into statements, from any statement's start.

A segment's extent depends only on its own text and on the first two lines of code after it, which is what lets an edit
split again locally. A line that clearly starts an op ends the segment before it even inside open brackets, so a
broken statement never swallows its neighbour.

    %sum = scf.if %c -> i32 {     OPEN
      scf.yield %a                PLAIN, with the next line
          : i32
    } else {                      REOPEN
      scf.yield %b : i32          PLAIN
    } loc(#loc3)                  CLOSE

MLIR has no statement separator, and the syntax of most dialects is unknown here, so the expressions below look for
what the start of an op looks like. They repeat possessively (`*+`, `(?>...)`), so that no line takes long to match.
"""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from spv_lsp.syntax.logs import last_message_line, starts_message_at
from spv_lsp.syntax.templates import ONE_FOR_EACH_DIGIT


class Kind(Enum):
    PLAIN = "an op without regions, an alias, a resource section or a compiler's messages"
    DEDENTED = "a plain segment that is indented as if a region had ended before it"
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

# Parts of the expressions below.
# The name of a result, or of several: `%sum`, `%pair:2`.
_NAME = r"%[\w$.-]++(?>(?:\s*:\s*\d++)?)"
# What stands before an op's `=`: `%low, %high`.
_RESULTS = rf"{_NAME}(?>(?:\s*,\s*{_NAME}){{0,64}})"
# A name with its dialect: `spirv.IAdd`, `hal.executable.export`.
_DOTTED = r"[A-Za-z_][\w$]*+\.[A-Za-z_][\w$.]*+"
# The start of an op in generic form: `"spirv.IAdd"(`.
_GENERIC = rf'"{_DOTTED}"\s*\('
# The ops that are written without a dialect, `return %a`, but not a dictionary's key, `module = 1`.
_UNDOTTED = r"(?:module|return|call|call_indirect|yield|unrealized_conversion_cast)(?![\w$.]|\s*[=,])"
# An op of ours, `spirv.GL.Exp`, as opposed to an attribute's name, `spirv.target_env`.
_SPIRV_OP = r"spi?r?v\.(?:[A-Z]|mlir\.|func\b|module\b)[\w.]*+"
# The ops whose `{` always opens a region: `gpu.module`, `spirv.func`, `spirv.mlir.loop`.
_REGION_OP = r"(?:\w++\.)?module|(?:spi?r?v|func|gpu)\.func|spi?r?v\.(?:ARM\.Graph|mlir\.loop|mlir\.selection)"
_SCF_OP = r"scf\.(?:for|if|while)"  # these have a region too, but a fork may put a dictionary before it
# A block's label: `^bb1:`, `^bb2(%i: i32):`. Without the colon it is the target of a branch.
_LABEL = r"\^[\w$.-]++\s*(?::|\(.*\)\s*:\s*(?://|$))"
# `// -----`, also with more after it, as in the banner of a dump, or after the end of a message's colour.
_MARKER = r"(?:\x1b\[0m)?// -----(?!---)"  # a longer row of dashes is a ruler
# Indentation, or the byte order mark that `cat a.mlir b.mlir` leaves in the middle of a text.
_SPACE = r"[\s\ufeff]*+"

# Five kinds of whole line make up nearly all of a compiler's dump, and need no scan. No digit's value matters to them.
# Text in which no second op, comment or region can start: ` %a, %b : vector<2xf32>`.
_PLAIN_TEXT = r'[^{}/=.^"!#@]*+'
# The first kind is one op without a region or a comment: `%0 = spirv.Load "Input" %p {a = 1} : f32`. Between
# stretches of plain text it may hold a type, attribute or symbol, a string, an `=` with no space before it, a decimal
# point, the target of a branch, or a dictionary without inner braces. `k.mlir:2:3` starts a message, not an op.
_simple = re.compile(
    rf" *+[ \t]*+((?>(?:%[\w$.-]++ = )?)(?!(?:{_REGION_OP}|{_SCF_OP}|spi?r?v\.SpecConstantOperation)\b)"
    rf"(?:{_DOTTED}(?! *[=,<]|:\d)|{_SPIRV_OP}(?= <)|{_GENERIC}){_PLAIN_TEXT}"
    r'(?>(?:(?:[!#@][\w$.]*+|"[^"\\\n]*+"(?!\()|=(?<! =)|\.(?<=\d\.)|\^[\w$.-]++(?!:|\([^()]*+\):)'
    rf"|\{{(?:[\w.]++ = |(?!{_UNDOTTED})\w++(?=[,}}]))[^{{}}/]*+\}}){_PLAIN_TEXT})*))$",
    re.ASCII,
).match
# The other four, one group each: `^bb1(%i: i32):`, a lone `}`, `spirv.mlir.loop {`, and `#loc3 = loc("k.py":1:2)`.
_other_line = re.compile(
    r'[ \t]*+(?:(\^[\w$.-]++(?:\([^(){}"/]*+\))?:)\s*+(?://|$)|(\})\s*+$'
    r"|((?>(?:%[\w$.-]++ = )?)spirv\.mlir\.(?:loop|selection)(?: control\(\w++\))?(?: -> [if]\d++)? \{)\s*+$"
    r'|(#loc\d*+ = loc\((?>(?:"[^"\\\r\n]*+"|[\w :,#()\[\]]++)*)(?<=\)))\s*+$)'
).match
_OTHER_KINDS = {1: LABEL, 2: CLOSE, 3: OPEN, 4: PLAIN}  # by the group that matched
# A line that certainly starts a statement, whatever is still open before it: `%0 = arith.addi` (even without the `=`),
# a label, an alias's `#map =`, the `{-#` of a resource section, or a marker.
_starts_op = re.compile(
    rf"{_RESULTS}\s*(?:=\s*)?(?:{_DOTTED}|{_GENERIC}|{_UNDOTTED})|{_LABEL}|[#!][\w$.-]++\s*=|\{{-#|{_MARKER}"
).match
# An op without results, `gpu.return` or `spirv.MemoryBarrier <Device>`, but not a key: `gpu.kernel,`, `a.b = 1`.
_starts_bare_op = re.compile(rf"{_DOTTED}(?!\s*[=,<}}])|{_SPIRV_OP} <|{_GENERIC}|{_UNDOTTED}").match
# `func.func @f`: after an unfinished `%0 =` it starts a statement, where any other op would finish that one.
_starts_definition = re.compile(r"(?:module|(?:builtin|spi?r?v|func|gpu)\.(?:module|func))(?![\w$.])").match
# A line that starts a statement if the one before looks complete: `%0 = addi`, `^bb`, `gpu.retur`. A loop's
# `%i = %lb` and `%i = 0` do not.
_may_start_op = re.compile(rf"{_RESULTS}\s*=(?!\s*[%\d])|\^|{_DOTTED}(?!\s*=)").match
# All that a region on one line holds, which would pass for a dictionary's key: the `scf.yield }` of `{ scf.yield }`.
_lone_op = re.compile(rf"(?:{_SPIRV_OP}|\w+\.(?:return|yield|terminator))\s*\}}|\^").match
# A dictionary's entry: `binding = 0`, `"any key",`, `kernel}`.
_starts_entry = re.compile(r'(?:[\w$.]++|"[^"]*+")\s*(?:[=,}]|//|$)').match
# A line that ends before its `=`: `%low, %high`, `%low,` (the group is that comma), or `#map`.
_only_results = re.compile(rf"(?:{_RESULTS}|[#!][\w$.-]++)\s*+(,?)\s*+(?://|$)").match
_value_names = re.compile(r"%[\w$.-]++").findall  # `%a` and `%b` in `gpu.return %a, %b`
# What shows a `}` to be a slip inside an op's head: in `spirv.func @f(%a: i32}) "None" {`, the `) "None" {`.
_rest_of_head = re.compile(r"(?:\s*+|(?:\)(?!\s*:)|, *+%|\s*+attributes).{0,2000}\S\s*)\{\s*+$").match
# A region's brace that was typed twice: `{{`.
_doubled_brace = re.compile(r"\{\{\s*+$").match
# A generic op of any name, even one without a dialect: `"start"()`, `"use"(%a)`.
_starts_any_generic = re.compile(r'"[^"\s]++"\s*\(\s*[%)]').match
# A line of bare words, `hello world` or `TODO: finish`, unless the first can join two parts of an op: `to index`.
_is_prose = re.compile(
    r"(?!(?:to|into|from|as|at|by|in|with|step|else|do)\b)[A-Za-z]++(?P<more>(?>(?:[,:]? ++[A-Za-z']++)*))[.!?]?\s*+$"
).match
# How most ops end: `memref.store %a, %m[] : memref<f32>`.
_ends_in_type = re.compile(r" : .*[\w>)]$").search
# An op's results and then, as group 2, its name: `spirv.IAdd` in `%0 = spirv.IAdd`. Group 1 is a generic op's quote.
_head = re.compile(rf'(?:{_RESULTS}\s*=?\s*)?("?)([\w$.]*)\1').match
_is_region_op = re.compile(_REGION_OP).fullmatch  # given a name: `spirv.func`
_is_scf_op = re.compile(_SCF_OP).fullmatch  # given a name: `scf.for`
is_marker = re.compile(_MARKER).match  # `// -----`
_indentation = re.compile(_SPACE).match  # the spaces before `  spirv.Return`
# A label up to its colon, `^bb1:`, or the colon alone after a label's arguments.
_label_end = re.compile(r"(?:\^[\w$.-]*+)?\s*:").match
# All that matters within a line, by the name of its group:
#   skip        text whose brackets do not count: `"a { b"`, `->`, `dense<[1, 2]>`
#   comment     `//`
#   bracket     any of `(){}[]<>`
#   op          a second statement on the line: `%1 = a.b`, `^bb1:`, `} a.b`, `"a.b"(`, `spirv.Return`, `return`
#   op_if_flat  the same after an op that cannot have a region, where any `a.b` counts, and a last `%1 =`
#   alias       `#b =`, which counts only after another alias
#   string      any other string: the `"name"` of `loc("name"(...))`, or one without its closing quote
_tokens = re.compile(
    r'(?P<skip>"(?>(?:[^"\\\r\n]++|\\.)*)"(?!\()|->|dense<[^<>%{}:/]*+>)|(?P<comment>//)|(?P<bracket>[(){}\[\]<>])'
    rf"|(?<=[\s}}])(?P<op>{_RESULTS}\s*=\s*(?:{_DOTTED}|{_GENERIC})"
    r"|\^[\w$.-]++(?:\([^()]*+\))?:"
    rf"|(?<=\}})\s*+(?:{_DOTTED}|module\b)"
    rf"|(?=\"{_DOTTED}\"\()\"[^\"]*+\"|(?:{_SPIRV_OP}|func\.func|(?:\w+\.)?return)(?![\w$.]|\s*=))"
    rf"|(?<=\s)(?:(?P<op_if_flat>{_DOTTED}|{_RESULTS}\s*=\s*$)|(?P<alias>[#!][\w$.-]++\s*=))"
    r'|(?P<string>"(?>(?:[^"\\\r\n]++|\\.)*)"?)'
).finditer
_NAME_CHARACTERS = "%@^#!$._-" + string.ascii_letters + string.digits
_OPENER = {")": "(", "]": "[", "}": "{"}
_MOST_LINES_KEPT = 6000
_CONTEXT = 200  # characters before a token that decide what it means


def op_name(text: str) -> str:
    """The name of the op that a statement starts with; empty if there is none."""
    head = _head(text)
    return head[2] if head else ""


def split(
    lines: Sequence[str], line: int, column: int, is_flat: Callable[[str], bool], before: tuple[Kind, int] = (SPLIT, 0)
) -> Iterator[Segment]:
    """The segments from a position on. `is_flat` tells the ops that are known to have no region.

    `before` has the kind and the column of the segment before them, which decide whether the first is DEDENTED.
    """
    count, wholes, least = len(lines), _WholeLines(), _least_column(*before)
    # A log repeats its lines, and the two after them, in dump after dump.
    scanned: dict[tuple[object, ...], _Piece] = {}
    while line < count:
        if not column or _skip_space(lines[line], 0) >= column:
            whole = wholes[lines[line]]
            while whole and line + 1 < count:
                kind, start, text = whole
                whole = wholes[lines[line + 1]]
                if not whole and kind is not LABEL and kind is not OPEN:
                    break
                yield DEDENTED if start < least and kind is PLAIN else kind, line, start, text
                line, column, least = line + 1, 0, start if kind is PLAIN else _least_column(kind, start)
        key = (column, *lines[line : line + 3])
        if (piece := scanned.get(key)) is None:
            piece = _piece_at(lines, line, column, is_flat)
            if not piece.height and _is_code(lines, line + 1) and _is_code(lines, line + 2):
                scanned[key] = piece
        if segment := piece.segment:
            kind, start, text = segment
            yield DEDENTED if start < least and kind is PLAIN else kind, line, start, text
            least = _least_column(kind, start)
        line, column = (line + piece.height + 1, 0) if piece.end is None else (line + piece.height, piece.end)


class _Piece(NamedTuple):
    """What starts at some position."""

    segment: tuple[Kind, int, str] | None  # the kind, the column and the text; None for space and comments
    height: int = 0  # how many line ends it holds
    end: int | None = None  # the column after it, unless nothing else can be on its last line


def _piece_at(lines: Sequence[str], line: int, column: int, is_flat: Callable[[str], bool]) -> _Piece:
    text = lines[line]
    start = _skip_space(text, column)
    if is_marker(text, start) and _skip_space(text, 0) == start:
        return _Piece((SPLIT, start, text[start:].rstrip()))
    if starts_message_at(lines, line, start):
        rows = [row.rstrip("\r\n") for row in lines[line : last_message_line(lines, line, _starts_ir) + 1]]
        return _Piece((PLAIN, start, "\n".join(rows)[start:].rstrip()), len(rows) - 1)
    if start == len(text) or text.startswith("//", start):
        return _Piece(None)
    kind, last, end = _Scan(lines, line, start, is_flat).run()
    rows = [row.rstrip("\r\n") for row in lines[line:last]] + [lines[last][:end]]
    return _Piece(
        (kind, start, "\n".join(rows)[start:]), last - line, None if end == len(lines[last].rstrip()) else end
    )


def _is_code(lines: Sequence[str], line: int) -> bool:
    return line < len(lines) and (start := _skip_space(lines[line], 0)) < len(lines[line]) and lines[line][start] != "/"


def _least_column(kind: Kind, column: int) -> int:
    """Where the op after a segment starts at the least. Top-level ops often leave their bodies unindented."""
    return column + (kind in (LABEL, REOPEN) or (kind is OPEN and column > 0))


class _WholeLines(dict[str, tuple[Kind, int, str] | None]):
    """The kind, column and text of the segment that a line is, provided that the next line starts another."""

    def __init__(self) -> None:
        self._cuts: dict[bytes, tuple[Kind, int, int] | None] = {}

    def __missing__(self, line: str) -> tuple[Kind, int, str] | None:
        if len(self) > _MOST_LINES_KEPT:
            self.clear()
        digitless = line.encode("utf-8", "surrogatepass").translate(ONE_FOR_EACH_DIGIT)
        cut = self._cuts.get(digitless) or self._cuts.setdefault(digitless, _cut(line))
        whole = cut and (cut[0], cut[1], line[cut[1] : cut[2]])
        if "loc(" not in line:  # with a location, no two lines of a dump are equal
            self[line] = whole
        return whole


def _cut(line: str) -> tuple[Kind, int, int] | None:
    """The kind, the start and the end of the segment, for a line that is one."""
    if simple := _simple(line):
        return None if "return" in simple[1].partition(" ")[2] else (PLAIN, simple.start(1), len(line.rstrip()))
    if match := _other_line(line):
        group = match.lastindex or 1
        return _OTHER_KINDS[group], match.start(group), match.end(group)
    start, end = _skip_space(line, 0), len(line.rstrip())
    if line.endswith(" {", 0, end) and _starts_definition(line, start) and _starts_bare_op(line, start):
        scan = _Scan([line], 0, start, lambda _: False)
        if scan.run() == (OPEN, 0, end) and scan.wants_region and not scan.brackets:
            return OPEN, start, end
    return None


def _skip_space(text: str, column: int) -> int:
    space = _indentation(text, column)
    return space.end() if space else column


def _next_code(lines: Sequence[str], line: int, column: int) -> tuple[int, int] | None:
    """The first position at or after the given one that is neither space nor an ordinary comment."""
    for number in range(line, len(lines)):
        text = lines[number]
        found = _skip_space(text, column)
        if found < len(text) and (not text.startswith("//", found) or (not column and is_marker(text, found))):
            return number, found
        column = 0
    return None


def _starts_ir(code: str) -> bool:
    return bool(code.startswith("}") or _starts_op(code) or _starts_bare_op(code))


def _last_word(code: str) -> str:
    """With its sigil, so that `module @attributes` does not end in the keyword."""
    return code[len(code.rstrip(_NAME_CHARACTERS)) :]


def _dangles(code: str) -> bool:
    """Whether an op cannot end here: `%a,`, `: i32 to`, `cf.br`."""
    word = _last_word(code)
    is_keyword = word[:1].isalpha() and word.rpartition(".")[2] in ("to", "unwind", "br", "Branch")
    return is_keyword or code.endswith((",", "=", ":", "|", "->"))


def _is_last_line(lines: Sequence[str], line: int) -> bool:
    """Of its statement."""
    following = _next_code(lines, line + 1, 0)
    return not following or _starts_ir(lines[following[0]][following[1] :])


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
        self.may_lack_brace = self.wants_region or bool(_is_scf_op(name))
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
                if self.may_lack_brace and column > _skip_space(self.lines[self.start[0]], 0):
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
        before = self._before(line, column)
        return before.endswith(("=", ",")) or _last_word(before) in ("wraps", "operation")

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
        if self.flat or self.kind is LABEL or before.endswith("<") or _last_word(before) == "attributes":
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
            return not self._is_alias_as_key(line, column)
        if starts_message_at(self.lines, line, column) and not (self.brackets and column):
            return True  # but `error: i32` can be a field
        if _last_word(self.earlier) == "wraps" or (self.earlier.endswith("=") and self.only_results):
            return bool(_starts_definition(text, column)) or self._uses_own_result(line, column)
        if _starts_bare_op(text, column):
            is_key = self.brackets[-1:] == ["{"] and self.earlier.endswith(("{", ",")) and _starts_entry(text, column)
            return not is_key or (self.flat and text.startswith(("spirv.", "spv."), column))
        if self.brackets or _dangles(self.earlier):
            return False
        if _may_start_op(text, column) or _starts_any_generic(text, column):
            return True
        if _wraps_results(self.lines, line, column) or self._is_bare_result(line, column):
            return True
        return self._is_stray_prose(line, column)

    def _is_bare_result(self, line: int, column: int) -> bool:
        """Whether a line is `%sum` and no more as yet. Right after an op's name, that would be its operand."""
        text = self.lines[line]
        if text[column] != "%" or column > self.start[1] or not _only_results(text, column):
            return False
        is_after_name = self.kind is PLAIN and self.end == (self.start[0], self.body)
        return not is_after_name and _is_last_line(self.lines, line)

    def _uses_own_result(self, line: int, column: int) -> bool:
        """After an unfinished `%sum =`, a line such as `spirv.Store %p, %sum` is no part of that statement."""
        if not self.only_results or column > self.start[1]:
            return False
        results = _value_names(self.lines[self.start[0]][self.start[1] :].partition("=")[0])
        return not set(results).isdisjoint(_value_names(self.lines[line].partition("//")[0]))

    def _is_alias_as_key(self, line: int, column: int) -> bool:
        """`#target = [...]` defines nothing inside another dialect's `#hal.executable.objects<{`."""
        if self.lines[line][column] not in "#!" or not self.earlier.endswith(("{", "[", "<", "(", ",")):
            return False
        is_indented = column > _skip_space(self.lines[self.start[0]], 0)
        return self.brackets[-2:] == ["<", "{"] or (bool(self.brackets) and is_indented)

    def _is_stray_prose(self, line: int, column: int) -> bool:
        """Whether a line of bare words is no part of another dialect's op. An op that we know rejects it itself."""
        prose = _is_prose(self.lines[line], column)
        if not prose or self.flat or self.wants_region or column != _skip_space(self.lines[self.start[0]], 0):
            return False
        return _is_last_line(self.lines, line) and bool(prose["more"] or _ends_in_type(self.earlier))
