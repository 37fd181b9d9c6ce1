"""`spv-lsp test`: run a lit test, or one chunk of it. The editors' lenses run this."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spv_lsp.cli.files import FileError, read_file
from spv_lsp.cli.flags import Subparsers, not_empty
from spv_lsp.cli.terminal import Exit, complain, printable
from spv_lsp.compiler.process import CannotRun, find_program, folders_to_search
from spv_lsp.lit.running import chunk_alone, is_plain, own_substitutions, plain_name, shell_script
from spv_lsp.lit.script import Script
from spv_lsp.lit.script_lines import ScriptLines
from spv_lsp.text.source import Source
from spv_lsp.text.spelling import listing

_NOT_FOUND = 127  # how bash exits for a missing program
# Up to release 21, mlir-opt counts the lines of an error from the start of its chunk.
_place_in_chunk = re.compile(r"within split at (.+):(\d+) offset :(\d+):")


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "test",
        help="run a lit test, or one chunk of it",
        description="Run the RUN lines of a file. They can do whatever a script can, so run only what you trust. "
        "Exits 0 if the test passes, 1 if it fails, 2 if it could not run.",
    )
    parser.add_argument("file", metavar="FILE", type=not_empty, help="a test with RUN lines")
    parser.add_argument("--chunk", metavar="LINE", type=int, help="run only the chunk that holds this line")
    parser.add_argument("--tools", metavar="FOLDER", type=not_empty, help="look for programs here, and then on PATH")
    parser.add_argument("--lit", metavar="PROGRAM", type=not_empty, help="your project's llvm-lit, to run the test")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    for name in ("SIGTERM", "SIGHUP"):  # as when an editor's terminal is closed; the copy must still be removed
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        has_passed = _run_test(arguments)
    except (FileError, CannotRun) as reason:
        complain(str(reason))
        return Exit.COULD_NOT_RUN
    subject = arguments.file if arguments.chunk is None else f"the chunk at {arguments.file}:{arguments.chunk}"
    print(printable(f"{'PASS' if has_passed else 'FAIL'}: {subject}"))
    return Exit.OK if has_passed else Exit.FINDINGS


def _run_test(arguments: argparse.Namespace) -> bool:
    path, file = Path(arguments.file).absolute(), read_file(arguments.file)
    source = Source(file.text)
    if not ScriptLines(source).script.steps:
        raise CannotRun(f"{arguments.file} has no RUN line")
    text = file.text if arguments.chunk is None else chunk_alone(source, _chunk_at(file.text, arguments.chunk))
    data, search_path = file.encoding.encode(text), folders_to_search(arguments.tools)
    if arguments.lit:
        with _copy_for_lit(path, data, is_whole=arguments.chunk is None) as copy:
            lit = find_program(arguments.lit, search_path)
            return _show_output([lit, "-v", str(copy)], copy, arguments.file, search_path) == 0
    return _run_without_lit(ScriptLines(Source(text)).script, arguments.file, data, search_path)


def _run_without_lit(script: Script, name: str, data: bytes, search_path: str) -> bool:
    path = Path(name).absolute()
    with tempfile.TemporaryDirectory(prefix="spv-lsp-") as scratch:
        copy, folder = Path(scratch, plain_name(path.name)), path.parent
        copy.write_bytes(data)
        if not is_plain(folder.as_posix()):
            folder = Path(scratch, "folder-of-test")
            folder.symlink_to(path.parent)
        command = [find_program("bash", search_path), "-c", shell_script(script, copy, folder, search_path)]
        code = _show_output(command, copy, name, search_path)
    if code and (names := sorted(set(own_substitutions(script)))):
        complain(f"only your project's llvm-lit knows {listing(names, 'and')}; name it with --lit or litPath", "note")
    if code == _NOT_FOUND or (code and any(not shutil.which(tool, path=search_path) for tool in _tools_of(script))):
        raise CannotRun("a program of the test is not on PATH; name its folder with --tools or the setting toolsPath")
    return bool(code) == script.is_expected_to_fail


def _tools_of(script: Script) -> list[str]:
    """In a pipe, the code of a later program's failure hides that an earlier one is missing."""
    return [command.name.text for command in script.commands if command.name.text.startswith("mlir-")]


def _chunk_at(text: str, line: int) -> range:
    """Its lines, counted from 0 and without its marker. `line` counts from 1."""
    from spv_lsp.analysis import Analysis

    analysis = Analysis(text)
    count = len(analysis.source.lines)
    if not 1 <= line <= count:
        raise CannotRun(f"there is no line {line}, as the file has {count}")
    markers = [chunk.all_blocks[0].start.line for chunk in analysis.document.chunks]
    first = max(marker for marker in markers if marker < line)
    return range(first + 1, min((marker for marker in markers if marker > first), default=count))


@contextmanager
def _copy_for_lit(path: Path, data: bytes, is_whole: bool) -> Iterator[Path]:
    """lit finds its configuration from the test's folder, so a copy must lie beside the test."""
    if not is_plain(path.parent.resolve().as_posix()):
        raise CannotRun(f"lit would hand the name of the folder {path.parent} to its shell unquoted; rename it")
    if is_whole and is_plain(path.resolve().as_posix()):
        yield path
        return
    descriptor, name = tempfile.mkstemp(f"-{plain_name(path.name)}", "spv-lsp-", path.parent.resolve())
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
        yield Path(name)
    finally:
        os.unlink(name)


def _show_output(command: list[str], copy: Path, shown_name: str, search_path: str) -> int:
    """Run a command and print what it says, with the test's own name for the copy's. Returns its exit code."""
    with subprocess.Popen(
        command,
        cwd=copy.parent,
        env={**os.environ, "PATH": search_path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or ():
                placed = _place_in_chunk.sub(lambda at: f"{at[1]}:{int(at[2]) + int(at[3]) - 1}:", line.rstrip("\n"))
                print(printable(placed.replace(f"{copy}:", f"{shown_name}:").expandtabs()), flush=True)
        except BaseException:
            process.terminate()
            raise
    return process.returncode
