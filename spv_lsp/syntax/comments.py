"""The comments that announce a diagnostic to MLIR, or that silence one of ours."""

from __future__ import annotations

import re

from spv_lsp.syntax.templates import before_comment
from spv_lsp.text.source import Source

REACH = 100  # a comment counts up to this many lines from its statement

_expectation = re.compile(r"expected-(error|note|remark|warning)(?:-re)? *(?:@([+-]\d{1,9}|above|below))? *\{\{").search
_ignore = re.compile(r"//+ *spv-lsp: *ignore *\[([^\][]*)\]").search


def designator(line: str) -> re.Match[str] | None:
    """The start of an `expected-...` comment. MLIR takes it for one only if its pattern ends the line."""
    return _expectation(line) if "expected-" in line and line.rstrip().endswith("}}") else None


def announced_line(source: Source, number: int) -> int | None:
    """The line that an `expected-error` on this one points at."""
    comment = designator(source.lines[number])
    if not comment or comment[1] != "error":
        return None
    if comment[2] in ("above", "below"):
        step = 1 if comment[2] == "below" else -1
        candidates = range(number + step, number + step * (REACH + 1), step)
        return next((line for line in candidates if not designator(source.line(line))), None)
    offset = int(comment[2] or 0)
    return number + offset if abs(offset) <= REACH else None


def ignore_comment(line: str) -> re.Match[str] | None:
    code = before_comment(line)
    return _ignore(line, code.end() if code else 0)


def ignored_codes(line: str) -> list[str]:
    comment = ignore_comment(line) if "spv-lsp:" in line else None
    return comment[1].replace(",", " ").split() if comment else []


def has_code(line: str) -> bool:
    return line.lstrip(" \t\r\n\ufeff")[:2] not in ("", "//")


def next_code(source: Source, number: int) -> int:
    """This line if it has code, else the next that has."""
    return next((line for line in range(number, number + REACH + 1) if has_code(source.line(line))), number)


def previous_code(source: Source, number: int) -> int:
    """The last line before this one that has code."""
    return next((line for line in range(number - 1, number - REACH, -1) if has_code(source.line(line))), number)
