"""One version of a text that holds dumps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from spv_lsp.ir.nodes import Region
from spv_lsp.logs.dumps import CompilerError, Dump, dump_in, errors_in

if TYPE_CHECKING:
    from spv_lsp.logs.history import Step


class Log:
    def __init__(self, chunks: Sequence[Region], lines: Sequence[str]) -> None:
        self._chunks, self._lines = chunks, lines
        self.dumps: dict[Region, Dump] = {chunk: dump for chunk in chunks if (dump := dump_in(chunk))}

    @cached_property
    def errors(self) -> list[CompilerError]:
        return [error for chunk in self._chunks for error in errors_in(chunk)]

    @cached_property
    def steps(self) -> dict[Region, Step]:
        """By chunk. A dump that holds no module or function has none."""
        from spv_lsp.logs.history import history_of  # `check` does without it

        return {step.dump.chunk: step for step in history_of(list(self.dumps.values()), self._lines)}


def log_of(chunks: Sequence[Region], lines: Sequence[str]) -> Log | None:
    """None for a text without a banner."""
    may_have_banner = any("IR Dump" in chunk.all_blocks[0].start.text for chunk in chunks)
    return log if may_have_banner and (log := Log(chunks, lines)).dumps else None
