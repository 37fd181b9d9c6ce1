"""Find one of the user's programs, and run it within limits. No shell is involved."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

MOST_OUTPUT_BYTES = 64 << 20
_SECONDS_BETWEEN_LOOKS = 0.02


class CannotRun(Exception):
    """The message tells the user why."""


class Compiler(NamedTuple):
    program: str = "mlir-opt"
    tools: str | None = None  # a folder that is searched before PATH
    seconds: float = 60.0


class Finished(NamedTuple):
    code: int  # negative for a signal
    output: str
    messages: str


def folders_to_search(tools: str | None) -> str:
    """The folder with the user's tools, if they have named one, and then PATH."""
    if tools and not os.path.isdir(tools):
        raise CannotRun(f"{tools} is no folder, so it holds no tools")
    return os.pathsep.join([*([os.path.abspath(tools)] if tools else []), os.environ.get("PATH", os.defpath)])


def find_program(name: str, folders: str, advice: str = "") -> str:
    if path := shutil.which(name, path=folders):
        return os.path.abspath(path)
    raise CannotRun(f"the program {name} was not found{advice}")


def run(command: Sequence[str], text: str, seconds: float, cancelled: threading.Event) -> Finished:
    """Its streams are files, so that neither a program that does not read nor one that floods can hold us up."""
    name, deadline = os.path.basename(command[0]), time.monotonic() + seconds
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}  # a crash is then quick
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        given.write(text.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=given, stdout=output, stderr=messages, env=environment, start_new_session=True
            )
        except OSError as error:
            raise CannotRun(f"{name} did not start: {error.strerror}") from error
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_BETWEEN_LOOKS)
                if _size(output) + _size(messages) > MOST_OUTPUT_BYTES:
                    raise CannotRun(f"{name} was stopped, as it printed more than {MOST_OUTPUT_BYTES >> 20} MB")
                if process.returncode is not None:
                    return Finished(process.returncode, _text(output), _text(messages))
                if cancelled.is_set():
                    raise CannotRun(f"{name} was stopped, as you asked")
                if time.monotonic() > deadline:
                    raise CannotRun(f"{name} was stopped, as it took more than {seconds:g} seconds")
        finally:
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    """With its children: a tool from a Python package is a script that starts the real one."""
    if process.returncode is None and hasattr(os, "killpg"):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
