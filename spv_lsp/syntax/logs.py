"""Recognise what a compiler prints around IR: the banners of dumps, and its own messages.

    // -----// IR Dump After Canonicalizer (canonicalize) //----- //      a banner
    module {
    }
    k.mlir:2:3: error: failed to legalize operation 'demo.op'             a message,
      demo.op %x : f32                                                    its source line,
      ^                                                                   its caret
    k.mlir:2:3: note: see current operation: "demo.op"(%0) : (f32) -> ()  and its note

A run of messages becomes one statement, which holds no IR.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_COLOUR = r"(?>(?:\x1b\[[0-9;]*+m)*)"  # in a log that was saved with --color
_LEVEL = rf"{_COLOUR}(?:fatal )?(?:error|warning|note|remark):(?:\s|$)"
# `src/k.mlir`, `C:\k.mlir` or `<stdin>`, but nothing that shows the line to be an op, or an op and a comment.
_FILE = r'(?>(?:[^"%{}\r\n:/\x1b]|/(?!/)|:(?![0-9\s])){0,1000})'
# Under --split-input-file, older releases put `within split at k.mlir:9 offset ` before the line and the column.
_PLACE = rf"{_FILE}(?::[0-9]++ offset )?:[0-9]++(?::[0-9]++)?"
_TOOL = r"[\w./\\-]{1,300}-(?:opt|translate|compile)(?:-[0-9]++|\.exe)?"
_BUG_REPORT = r"(?i:please) (?:submit a bug report|report issues) |Stack dump\b"
_LAST_WORDS = rf"LLVM ERROR: |UNREACHABLE executed|{_TOOL}: .*?Assertion "
_MESSAGES = (
    rf"{_COLOUR}(?:{_PLACE}: |loc\(.{{1,2000}}?\): )?{_LEVEL}",  # k.mlir:2:3: error: ...
    r"===-{20,}+===",  # the heading of a report, as from --mlir-timing
    r"Pass Manager with [0-9]++ passes:",  # from --dump-pass-pipeline; `builtin.module(` follows
    rf"{_LAST_WORDS}|{_BUG_REPORT}",  # a crash
    rf"{_TOOL}: |\$ {_TOOL}\s",  # `mlir-opt: Unknown argument`, or the command, copied with its prompt
    r'\[\s*+\{"(?:wall|user)": ',  # --mlir-timing as JSON
    r"ExecutionContext registered |\[thread [^\]\n]{0,200}\] (?:begins|completed) ",  # --log-actions-to
)
starts_message = re.compile("|".join(_MESSAGES)).match
_crash = re.compile(rf"^(?:(?P<last_words>{_LAST_WORDS})|{_BUG_REPORT}).*", re.MULTILINE).search
_is_caret = re.compile(rf"{_COLOUR}[ \t~]*+\^[ \t~]*+{_COLOUR}\s*+$").match
_link = re.compile(rf"[ \t]*+{_COLOUR}(?!<)(({_FILE}):([0-9]{{1,9}})(?::([0-9]{{1,9}}))?): {_LEVEL}").match
# `// -----// IR Dump After CSE Failed (cse) ('func.func' operation: @f) //----- //`, or from release 23 on
# `// -----// IR Dump After CSEPass Failed: cse{options} ('func.func' operation: @f) //----- //`
_banner = re.compile(r"// -----// IR Dump ((?:Before|After) .*?)( Failed)?(?:: (.*?)| (\(.*\)))?(?: //-----|\Z)").search
_LONGEST_BANNER = 1000  # a pass's options can be longer, and are then cut
_head = re.compile(rf"(?P<level>error|warning|note|remark): {_COLOUR}").search
_without_colour = re.compile(r"\x1b\[[0-9;]*+m").sub
_op_in_message = re.compile(r"operation '([\w.$]+)'|^'([\w.$]+)' op ").search
_op_in_quote = re.compile(r'"([\w.$]+)"\(').search
_flag = re.compile(r"\(?([\w-]+)").match
_QUOTE = "see current operation:"


class Banner(NamedTuple):
    """What a banner says of the IR under it."""

    title: str  # "After CSE"
    detail: str  # the pass's flag and perhaps the op: "(cse) ('func.func' operation: @f)"
    failed: bool  # the pass gave up half-way, so the IR need not be valid

    @property
    def pass_name(self) -> str:
        """Without C++'s namespaces."""
        return self.title.partition(" ")[2].rpartition("::")[2]

    @property
    def when(self) -> str:
        """To end a sentence with: "after CSE"."""
        return f"{self.title.partition(' ')[0].lower()} {self.pass_name}"

    @property
    def flag(self) -> str:
        """Without dashes in front. Old releases print none."""
        flag = _flag(self.detail)
        return flag[1] if flag else ""


class ErrorMessage(NamedTuple):
    start: int  # of its first line, in the run of messages
    end: int
    text: str  # after `error: `
    op: str = ""  # the name of the op that it is about
    quoted: str = ""  # the first line of that op, in generic form
    is_crash: bool = False  # `text` is then the assertion that failed, if there is one


class Place(NamedTuple):
    """A `file:line:column` at the start of a message. The numbers start at 1."""

    start: int  # columns in the line
    end: int
    file: str
    line: int
    column: int


def starts_dump(marker: str) -> bool:
    """Whether a `// -----` line is meant as a banner."""
    return "IR Dump" in marker


def banner_of(marker: str) -> Banner | None:
    """None for a `// -----` line that is no banner."""
    banner = _banner(marker[:_LONGEST_BANNER])
    return Banner(banner[1], banner[3] or banner[4] or "", bool(banner[2])) if banner else None


def starts_message_at(lines: Sequence[str], line: int, column: int) -> bool:
    """A report in JSON starts with a bracket alone, so there the next line decides."""
    text = lines[line]
    return bool(starts_message("".join(lines[line : line + 2]) if text[:1] == "[" else text, column))


def errors_among(messages: str) -> Iterator[ErrorMessage]:
    """Each error in a run of messages, with what the notes after it say."""
    error, end = None, -1
    for row in messages.split("\n"):
        start, end = end + 1, end + 1 + len(row)
        head = _head(row) if starts_message(row.lstrip()) else None
        said = _without_colour("", row[head.end() :]).strip() if head else ""
        if head and head["level"] != "note":
            yield from filter(None, [error])
            error = _error(start, end, said) if head["level"] == "error" else None
        elif error and said.startswith(_QUOTE) and not error.quoted:
            quoted = said.removeprefix(_QUOTE).strip()
            name = _op_in_quote(quoted)
            error = error._replace(op=error.op or (name[1] if name else ""), quoted=quoted)
    yield from filter(None, [error])


def crash_among(messages: str) -> ErrorMessage | None:
    crash = _crash(messages)
    if crash is None:
        return None
    line = crash[0].rstrip()
    return ErrorMessage(crash.start(), crash.start() + len(line), line if crash["last_words"] else "", is_crash=True)


def _error(start: int, end: int, said: str) -> ErrorMessage:
    """Trunk quotes the op in the message itself."""
    named = _op_in_message(said)
    if named and named[1]:
        ending, _, quoted = said[named.end() :].partition(": ")
        if _op_in_quote(quoted):
            return ErrorMessage(start, end, said[: named.end()] + ending, named[1], quoted)
    return ErrorMessage(start, end, said, named[1] or named[2] if named else "")


def place_of(line: str) -> Place | None:
    """None if a line is no message, or has no file to name, as with `<stdin>:2:3` and `<unknown>:0`."""
    link = _link(line)
    return Place(*link.span(1), link[2], int(link[3]), int(link[4] or 1)) if link and link[2] else None


def last_message_line(lines: Sequence[str], first: int, starts_ir: Callable[[str], bool]) -> int:
    """Where a run of messages ends: before a banner, or before a line of IR that no message quotes."""
    last, quoting = first, _quotes_an_op(lines[first])
    for number in range(first + 1, len(lines)):
        text = lines[number]
        code = text.strip()
        if code.removeprefix("\x1b[0m").startswith("// -----"):
            break
        if not code or code.startswith("//"):
            continue
        if starts_message(code):
            quoting = _quotes_an_op(code)
        elif any(map(_is_caret, lines[number : number + 2])):  # a source line, or the caret under it
            pass
        elif quoting:  # until the line that closes the op, which is not indented
            quoting = code.endswith(("{", "(")) or text.startswith((" ", "\t", "^"))
        elif starts_ir(code):
            break
        last = number
    return last


def _quotes_an_op(message: str) -> bool:
    """An op with a region starts on the line after `note: see current operation:`, or on the message's own.

    A pipeline of passes is laid out in the same way.
    """
    return message.rstrip().endswith(("operation:", "({", " passes:"))
