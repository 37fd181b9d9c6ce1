"""One version of a text that holds dumps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from spv_lsp.ir.nodes import Boundary, Region
from spv_lsp.logs.dumps import CompilerError, Dump, dump_in, errors_in, statements_of

if TYPE_CHECKING:
    from spv_lsp.logs.history import Step


class Log:
    def __init__(self, chunks: Sequence[Region], lines: Sequence[str]) -> None:
        self._chunks, self._lines = chunks, lines
        self.dumps: dict[Region, Dump] = {chunk: dump for chunk in chunks if (dump := dump_in(chunk))}

    @cached_property
    def errors(self) -> list[CompilerError]:
        return [error for chunk in self._chunks for error in errors_in(chunk)]

    def failed_pass(self, error: CompilerError) -> Dump | None:
        """The dump that names the pass which gave an error: its own, or else the one printed before it ran."""
        line = error.statement.line
        own = next((dump for dump in self.dumps.values() if dump.banner.failed and dump.start.line > line), None)
        latest = self.dumps.get(error.statement.block.region.chunk)
        return own or (latest if latest and latest.banner.title.startswith("Before") else None)

    @cached_property
    def cut_chunks(self) -> list[Region]:
        """Those that lack their start or their end: after `tail` or `head`, or if the compiler was killed.

        The printer closes each dump in the first column. A text with one dump is more likely being edited by hand.
        """
        first, last = self._chunks[0], self._chunks[-1]
        last_line = next(line for line in reversed(self._lines) if line.strip())
        is_cut = {first: first not in self.dumps, last: len(self.dumps) > 1 and not last_line.startswith("}")}
        return [chunk for chunk in is_cut if is_cut[chunk] and _has_unmatched_brace(chunk)]

    @cached_property
    def steps(self) -> dict[Region, Step]:
        """By chunk. A dump that holds no module or function has none."""
        from spv_lsp.logs.history import history_of  # `check` does without it

        return {step.dump.chunk: step for step in history_of(list(self.dumps.values()), self._lines)}


def _has_unmatched_brace(chunk: Region) -> bool:
    return any(isinstance(op, Boundary) and op.brace_error for op in statements_of(chunk))


def log_of(chunks: Sequence[Region], lines: Sequence[str]) -> Log | None:
    """None for a text without a banner."""
    may_have_banner = any("IR Dump" in chunk.all_blocks[0].start.text for chunk in chunks)
    return log if may_have_banner and (log := Log(chunks, lines)).dumps else None
