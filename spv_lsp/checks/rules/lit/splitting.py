"""A `// -----` that the test's RUN line does not split at."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from spv_lsp.checks.api import Severity, Span, shortened
from spv_lsp.checks.api.lit_test import CommentProblem, LitTest
from spv_lsp.checks.codes.lit import MISSING_SPLIT
from spv_lsp.ir.nodes import Region
from spv_lsp.lit.checkpoints import readers_of_test
from spv_lsp.lit.script import Command

_is_conversion = re.compile(r"--?convert-\w+-to-\w+").match
_is_conversion_of_top_op = re.compile(r"--?convert-(?!gpu)\w+-to-spirv").match


def missing_split(test: LitTest) -> Iterator[CommentProblem]:
    """One flag mends all, so only the first is told."""
    for command in readers_of_test(test.script) if len(test.chunks) > 1 else ():
        if command.must_fail or not command.is_known or command.has_flag("split-input-file"):
            continue
        failures = chain(_redefinitions(test), _second_ops(test, command), _stops(test, command))
        failure = next(failures, None)
        if effect := failure or next(_hidden_targets(test, command), None):
            chunk, reason = effect
            marker = chunk.all_blocks[0].start
            row = test.comments.rows_on(range(marker.line, marker.line + 1))[0]
            span = Span(marker.column, marker.column + len(marker.text))
            message = f"{command.program} does not split here, so {reason}; add --split-input-file to its RUN line"
            yield CommentProblem(MISSING_SPLIT, row, span, message, None if failure else Severity.INFORMATION)
            return


def _redefinitions(test: LitTest) -> Iterator[tuple[Region, str]]:
    defined: set[str] = set()
    for chunk in test.chunks:
        # An op that we do not know may have a name that is no symbol.
        symbols = [f"@{name}" for name, op in chunk.symbols.first.items() if op.parsed.spec]
        names = [*chunk.aliases.first, *symbols]
        if repeated := defined.intersection(names):
            yield chunk, f"{shortened(min(repeated))} is defined twice"
            return
        defined.update(names)


def _second_ops(test: LitTest, command: Command) -> Iterator[tuple[Region, str]]:
    if command.has_flag("no-implicit-module"):
        for chunk in [chunk for chunk in test.chunks if chunk.all_blocks[0].first][1:2]:
            yield chunk, "it finds a second op at the top, where --no-implicit-module allows one"


def _stops(test: LitTest, command: Command) -> Iterator[tuple[Region, str]]:
    """An error of the parser ends the reading, and after any error nothing is printed for FileCheck."""
    if not command.has_flag("verify-diagnostics"):
        return
    expecting = {test.chunk_at(row) for row, _ in test.expectations}
    errors = [(op.region.chunk, problem) for op, problem in test.findings if problem.is_error]
    unread = {chunk for chunk, problem in errors if problem.from_parser} & expecting
    is_checked = any(pipe[0] is command and "FileCheck" in pipe[-1].program for pipe in test.script.pipes)
    for chunk, following in zip(test.chunks, [*test.chunks[1:], test.chunks[-1]], strict=True):
        if chunk in unread and len(expecting) > 1:
            yield following, "the first error of the parser keeps the other chunks' errors from coming"
        elif chunk in expecting and len(expecting) > 1 and any(map(_is_conversion, command.arguments)):
            yield following, "the first op that does not convert keeps the other chunks' errors from coming"
        elif chunk in expecting and is_checked and _has_checks(test):
            yield following, "an error in one chunk leaves FileCheck with no output"


def _hidden_targets(test: LitTest, command: Command) -> Iterator[tuple[Region, str]]:
    """A chunk that is one module is the top op. Among others it is not, and a conversion reads the top op's target."""
    if any(map(_is_conversion_of_top_op, command.arguments)):
        for chunk, following in zip(test.chunks, [*test.chunks[1:], test.chunks[-1]], strict=True):
            body = chunk.all_blocks[0]
            op = body.first.parsed if body.first and body.first is body.last else None
            if op and op.key == "builtin.module" and f"{op.dialect.prefix}.target_env" in op.attributes:
                yield following, "the conversion does not see the target of a chunk's module"


def _has_checks(test: LitTest) -> bool:
    directives = chain.from_iterable(test.comments.check_file.directives)
    return any(directive.suffix != "-NOT" for _, directive in directives)
