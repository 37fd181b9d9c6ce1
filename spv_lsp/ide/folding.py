"""What can be folded: dumps, regions and blocks and, in a text that is quick to scan, comments and long statements."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.ir.nodes import Block
from spv_lsp.model.parsed_op import Role
from spv_lsp.syntax.split import REGIONLESS

MOST_FOLDS = 5000
MOST_LINES_TO_SCAN = 5000


class Fold(NamedTuple):
    first: int  # the line that stays visible
    last: int
    is_comment: bool = False


def folds(analysis: Analysis, limit: int = MOST_FOLDS) -> list[Fold]:
    """At most one for each line, in order. If there are too many, the outermost are kept."""
    small = len(analysis.source.lines) <= MOST_LINES_TO_SCAN
    found: Iterator[Fold] = chain(_structure(analysis), _details(analysis) if small else ())
    if analysis.log and (error_lines := [error.range.start.line for error in analysis.log.errors]):
        found = map(partial(_ending_before, error_lines), found)
    by_line: dict[int, Fold] = {}
    for fold in islice((fold for fold in found if fold.last > fold.first), max(limit, 0)):
        by_line.setdefault(fold.first, fold)
    return sorted(by_line.values())


def _ending_before(lines: list[int], fold: Fold) -> Fold:
    """So that none of these lines can be hidden."""
    index = bisect_right(lines, fold.first)
    return fold._replace(last=min(fold.last, lines[index] - 1)) if index < len(lines) else fold


def _structure(analysis: Analysis) -> Iterator[Fold]:
    def last_line(block: Block) -> int:
        """The closing brace and the next label stay visible."""
        return block.end.line - 1 if block.end else len(analysis.source.lines) - 1

    for dump in analysis.log.dumps.values() if analysis.log else ():
        start, end = dump.range
        yield Fold(start.line, end.line)
    pending = deque(analysis.document.chunks)
    while pending:
        region = pending.popleft()
        for child in region.children:
            opener = child.all_blocks[0].start
            yield Fold(opener.line + opener.text.count("\n"), last_line(child.all_blocks[-1]))
        for block in region.all_blocks[1:]:
            yield Fold(block.start.line + block.start.text.count("\n"), last_line(block))
        pending += region.children


def _details(analysis: Analysis) -> Iterator[Fold]:
    statements = list(analysis.document.statements())
    for statement in statements:
        if breaks := statement.text.count("\n"):
            # The line with a region's brace starts a fold of its own, and folds may not overlap.
            yield Fold(statement.line, statement.line + breaks - (statement.kind not in REGIONLESS))
    for is_alias, run in groupby(statements, key=lambda each: each.parsed.role is Role.ALIAS and "\n" not in each.text):
        if is_alias:
            aliases = list(run)
            yield Fold(aliases[0].line, aliases[-1].line)
    line = 0
    for is_comment, rows in groupby(
        row.lstrip().startswith("//") and "-----" not in row for row in analysis.source.lines
    ):
        count = sum(1 for _ in rows)
        if is_comment:
            yield Fold(line, line + count - 1, is_comment=True)
        line += count
