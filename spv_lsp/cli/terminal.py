"""Exit codes, and output that is safe on a terminal and in a CI log whatever a file or its name holds."""

from __future__ import annotations

import os
import re
import sys
import time
import unicodedata
from enum import IntEnum
from typing import TextIO

# Anywhere in a line, these start a command: "##[" in GitHub Actions, "##vso[" in Azure Pipelines, and "##teamcity[".
_COMMAND_BRACKET = r"\[(?:(?<=##\[)|(?<=##vso\[)|(?<=##teamcity\[))"
# Controls, line separators, the marks that reverse the text's direction, undecodable bytes, the bracket above, and
# the "::" at the start of a line that GitHub Actions also takes for a command.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    rf"|{_COMMAND_BRACKET}|(?<=^:):|(?<=^\s:):|(?<=\s\s:):"
)
_SECONDS_BETWEEN_COUNTS = 0.1


class Exit(IntEnum):
    OK = 0
    FINDINGS = 1
    COULD_NOT_RUN = 2
    INTERRUPTED = 130  # what a shell reports after SIGINT
    PIPE_CLOSED = 141  # and after SIGPIPE


def printable(text: str) -> str:
    """One line of text from outside, with whatever a terminal or a CI runner would act on spelt as an escape."""
    return _UNSAFE.sub(lambda match: _escape(ord(match[0])), text)


def printable_json(text: str) -> str:
    """The same values as in a text from `json.dumps`, spelt so that no string is a command to a CI runner."""
    return re.sub(_COMMAND_BRACKET, r"\\u005b", text)


def width(text: str) -> int:
    """The cells that printable text takes on a terminal."""
    return len(text) if text.isascii() else sum(map(_cells, text))


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "") not in ("", "0") or _is_capable(stream)


def complain(message: str, kind: str = "error") -> None:
    """One line on standard error."""
    print(f"spv-lsp: {kind}: {printable(message)}", file=sys.stderr)


class Counter:
    """'12/340 files' on standard error, if that is a terminal and the run is not over in a blink."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._enabled = _is_capable(sys.stderr)
        self._shown = False
        self._last = time.monotonic()

    def show(self, done: int) -> None:
        if self._total > 1:
            self._show(f"{done}/{self._total} files")

    def show_fraction(self, done: float) -> None:
        """Of one large file."""
        self._show(f"{done:.0%} of a large file")

    def _show(self, text: str) -> None:
        if self._enabled and time.monotonic() - self._last >= _SECONDS_BETWEEN_COUNTS:
            sys.stdout.flush()
            print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
            self._shown, self._last = True, time.monotonic()

    def clear(self) -> None:
        """Call before any other output."""
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._shown = False


def _is_capable(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _escape(code: int) -> str:
    if 0xDC80 <= code <= 0xDCFF:  # how Python carries a byte that is not UTF-8
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
