"""`spv-lsp dialect import`: make a dialect file from the user's own MLIR."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from spv_lsp.cli.terminal import Exit, complain, printable
from spv_lsp.cli.writing import write_atomically


def register(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser("dialect", help="use the dialect of your own MLIR checkout or install")
    commands = parser.add_subparsers(dest="dialect_command", metavar="COMMAND", required=True)
    summary = "write a dialect file for trunk or a fork"
    importer = commands.add_parser("import", help=summary, description=f"{summary.capitalize()}.")
    importer.add_argument(
        "path", metavar="PATH", help="an llvm-project checkout, an install prefix, or a JSON dump from llvm-tblgen"
    )
    importer.add_argument(
        "-o", "--output", metavar="FILE", default="-", help="where to write (default: standard output)"
    )
    importer.add_argument(
        "--tblgen", metavar="EXE", help="the llvm-tblgen to run (default: the one that PATH comes with)"
    )
    importer.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from spv_lsp.dialect.codec import decode
    from spv_lsp.dialect.errors import DialectError
    from spv_lsp.generate.dialect.checkout import import_dialect

    try:
        content = import_dialect(args.path, args.tblgen)
    except DialectError as error:
        return _fail(str(error))
    if args.output == "-":
        sys.stdout.write(content)
        return 0
    output = Path(args.output)
    try:
        if output.exists() and output.samefile(args.path):
            return _fail(f"{output} is the input; choose another file to write")
        if output.exists() and not output.is_file():  # a pipe or a device
            output.write_bytes(content.encode())
        else:
            write_atomically(args.output, content.encode())  # a running server never reads half of it
    except OSError as error:
        return _fail(f"cannot write {output}: {error.strerror}")
    dialect = decode(content)
    sources = f"; also {', '.join(dialect.sources)}" if dialect.sources else ""
    summary = f"wrote {output}: {len(dialect.ops)} ops, closest to MLIR {dialect.release}{sources}"
    print(printable(summary), file=sys.stderr)
    return 0


def _fail(message: str) -> int:
    complain(message)
    return Exit.COULD_NOT_RUN
