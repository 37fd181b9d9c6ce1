"""Find, read and rewrite the user's files."""

from __future__ import annotations

import os
import select
import signal
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

from spv_lsp.cli.signals import SECONDS_ASLEEP, deferred
from spv_lsp.text.decoding import MAX_BYTES, Encoding, NotText, decode

STDIN = "-"
SUFFIX = ".mlir"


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
    stamp: tuple[int, int] | None  # to notice a change by someone else; None unless it is a regular file


def shown_name(name: str) -> str:
    return "<stdin>" if name == STDIN else name


def find_files(paths: Iterable[str]) -> tuple[list[str], list[FileError]]:
    """The paths in their order, each folder replaced by its .mlir files in the order of their names, each file once."""
    found: dict[str, str] = {}
    errors: list[FileError] = []
    for path in paths:
        names = [path]
        if path != STDIN and os.path.isdir(path):
            known_errors = len(errors)
            names = sorted(_walk(path, errors), key=lambda name: name.split(os.sep))
            if not names and len(errors) == known_errors:
                errors.append(FileError(path, f"this folder has no {SUFFIX} files"))
        for name in names:
            found.setdefault(name if name == STDIN else os.path.realpath(name), name)
    return list(found.values()), errors


def read_file(name: str) -> TextFile:
    """Raises FileError."""
    try:
        if name == STDIN:
            return _read(name, sys.stdin.buffer)
        with open(name, "rb") as stream:
            return _read(name, stream)
    except OSError as error:
        raise FileError(name, f"cannot read it: {_reason(error)}") from None
    except NotText as error:
        raise FileError(name, f"this is {error}") from None


def write_file(file: TextFile, text: str) -> None:
    """Give a file new text in its own encoding: all at once or not at all, through symlinks, with its permissions.

    The new text of standard input goes to standard output. Raises FileError.
    """
    try:
        data = file.encoding.encode(text)
    except UnicodeEncodeError as error:
        reason = f"{file.encoding.codec} cannot hold {error.object[error.start]!r}"
        raise FileError(file.name, f"left as it was: {reason}") from None
    if file.name == STDIN:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
    elif text != file.text:
        try:
            with deferred(signal.SIGTERM):  # or the temporary file would stay behind
                _replace(file, data)
        except OSError as error:
            raise FileError(file.name, f"cannot write it: {_reason(error)}") from None


def _walk(top: str, errors: list[FileError]) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        errors.append(FileError(error.filename, f"cannot read it: {_reason(error)}"))

    for folder, folders, names in os.walk(top, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in names:
            path = os.path.join(folder, name)
            special = os.path.exists(path) and not os.path.isfile(path)  # reading a named pipe would hang
            if name.lower().endswith(SUFFIX) and not name.startswith(".") and not special:
                yield path.removeprefix(os.curdir + os.sep)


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
    return TextFile(name, decoded.text, decoded.encoding, _stamp(status))


def _next_chunk(descriptor: int) -> bytes:
    while os.name == "posix" and not select.select([descriptor], [], [], SECONDS_ASLEEP)[0]:
        pass
    return os.read(descriptor, 1 << 20)


def _replace(file: TextFile, data: bytes) -> None:
    path = os.path.realpath(file.name)
    if file.stamp is None:
        raise FileError(file.name, "cannot write it: not a regular file")
    if not os.access(path, os.W_OK):
        raise FileError(file.name, "cannot write it: it is read-only")
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".spv-lsp-")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        status = os.stat(path)
        if _stamp(status) != file.stamp:
            raise FileError(file.name, "left as it was: something else changed it meanwhile")
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def _stamp(status: os.stat_result) -> tuple[int, int] | None:
    return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None


def _reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
