"""The `spv-lsp` command."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from spv_lsp import __version__
from spv_lsp.cli.files import reason_of
from spv_lsp.cli.flags import add_settings_flags, flag_settings
from spv_lsp.cli.terminal import Exit, complain, printable

# Modules of this package. Each has `register(subparsers)`, which sets `run`, a function from arguments to exit code.
COMMANDS = [
    "check",
    "requirements",
    "pipeline",
    "lower",
    "target",
    "format",
    "migrate",
    "test",
    "explain",
    "dialect",
]


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        argv = sys.argv[1:]
        _start_quickly()
    _prepare_streams()
    try:
        arguments = _parser(argv).parse_args(argv)
        code = int(arguments.run(arguments))
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return Exit.PIPE_CLOSED
    except OSError as error:
        _discard_output()
        complain(str(error) if error.filename else f"cannot go on: {reason_of(error)}; the output is incomplete")
        return Exit.COULD_NOT_RUN


def _start_quickly() -> None:
    """Only for a process of our own."""
    atexit.register(gc.freeze)  # or Python would walk every object once more as it ends
    gc.disable()  # it would take a quarter of the imports' time. Commands that run long collect by hand.
    # If this package happens to be installed, lark spends a quarter of a second checking its own grammar with it.
    sys.modules.setdefault("interegular", None)  # type: ignore[arg-type]


def _prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # started with it closed; in this order, the null device gets the same descriptor
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115 (open for good)
        elif name != "stdin" and isinstance(stream, io.TextIOWrapper):
            if isinstance(stream.buffer, io.RawIOBase):
                # Under PYTHONUNBUFFERED, what a full disk does not take is dropped in silence. A buffer raises.
                stream = open(stream.fileno(), "w", buffering=1, encoding=stream.encoding, closefd=False)  # noqa: SIM115
                setattr(sys, name, stream)
            # Only a terminal shows text as the locale says. Files and programs expect UTF-8.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message quotes arguments, and a shell's `*` makes one of any file's name."""
        super().error(printable(message))


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="spv-lsp",
        description="Check the text of MLIR's SPIR-V dialect. Without a command, be a language server on stdio.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"spv-lsp {__version__}")
    parser.add_argument("--stdio", action="store_true", help="speak LSP on standard input and output (the default)")
    # The protocol lets an editor add this. The server learns the same number from `initialize`.
    parser.add_argument("--clientProcessId", metavar="PID", type=int, help=argparse.SUPPRESS)
    add_settings_flags(parser)
    parser.set_defaults(run=_serve)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in _commands_for(argv):
        import_module(f"{__package__}.{name}").register(subparsers)
    for subparser in subparsers.choices.values():
        subparser.allow_abbrev = False  # a later flag would make a working abbreviation ambiguous
    return parser


def _commands_for(argv: Sequence[str]) -> Sequence[str]:
    """Each takes time to import."""
    if argv and argv[0] in COMMANDS:
        return argv[:1]
    return () if all(word == "--stdio" or word.startswith("--clientProcessId=") for word in argv) else COMMANDS


def _serve(arguments: argparse.Namespace) -> int:
    from spv_lsp.server.stdio import serve  # no other command needs it

    if sys.stdin.isatty():
        print("spv-lsp: waiting for an editor on standard input; see 'spv-lsp --help' to check files", file=sys.stderr)
    serve(flag_settings(arguments))


def _discard_output() -> None:
    """Or Python would try to flush it once more on exit, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
