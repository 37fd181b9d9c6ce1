"""Read and rewrite the user's files."""

from __future__ import annotations

import os
import select
import sys
from dataclasses import dataclass
from typing import BinaryIO

from spv_lsp.cli.signals import SECONDS_ASLEEP
from spv_lsp.cli.writing import ChangedMeanwhile, Stamp, stamp_of, write_atomically
from spv_lsp.text.decoding import MAX_BYTES, Encoding, NotText, decode

STDIN = "-"


class FileError(Exception):
    """A file cannot be used. Prints as one line that names it."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        return f"{shown_name(self.name)}: {self.reason}"


@dataclass(frozen=True)
class TextFile:
    name: str  # a path, or STDIN
    text: str
    encoding: Encoding
    stamp: Stamp | None  # to notice a change by someone else; None unless it is a regular file


def shown_name(name: str) -> str:
    return "<stdin>" if name == STDIN else name


def read_file(name: str) -> TextFile:
    """Raises FileError."""
    try:
        if name == STDIN:
            return _read(name, sys.stdin.buffer)
        with open(name, "rb") as stream:
            return _read(name, stream)
    except OSError as error:
        raise FileError(name, f"cannot read it: {reason_of(error)}") from None
    except NotText as error:
        raise FileError(name, f"this is {error}") from None


def write_file(file: TextFile, text: str) -> None:
    """Give a file new text in its own encoding: all at once or not at all, through symlinks, with its permissions.

    The new text of standard input goes to standard output. Raises FileError.
    """
    if file.name == STDIN:
        sys.stdout.flush()
        sys.stdout.buffer.write(file.encoding.encode(text))
        sys.stdout.buffer.flush()
    elif text != file.text:
        _replace(file, file.encoding.encode(text))


def reason_of(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def _read(name: str, stream: BinaryIO) -> TextFile:
    status = os.fstat(stream.fileno())
    too_large = FileError(name, f"larger than the limit of {MAX_BYTES >> 20} MB")
    if status.st_size > MAX_BYTES:
        raise too_large
    data = bytearray()
    while chunk := _next_chunk(stream.fileno()):  # a pipe does not tell its size
        data += chunk
        if len(data) > MAX_BYTES:
            raise too_large
    decoded = decode(data)
    return TextFile(name, decoded.text, decoded.encoding, stamp_of(status))


def _next_chunk(descriptor: int) -> bytes:
    while os.name == "posix" and not select.select([descriptor], [], [], SECONDS_ASLEEP)[0]:
        pass
    return os.read(descriptor, 1 << 20)


def _replace(file: TextFile, data: bytes) -> None:
    if file.stamp is None:
        raise FileError(file.name, "cannot write it: not a regular file")
    if not os.access(file.name, os.W_OK):
        raise FileError(file.name, "cannot write it: it is read-only")
    try:
        write_atomically(file.name, data, file.stamp)
    except ChangedMeanwhile:
        raise FileError(file.name, "left as it was: something else changed it meanwhile") from None
    except OSError as error:
        raise FileError(file.name, f"cannot write it: {reason_of(error)}") from None
