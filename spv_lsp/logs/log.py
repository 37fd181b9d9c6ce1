"""A text that holds dumps. What was read from a chunk is kept until an edit touches that chunk."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from spv_lsp.ir.nodes import Boundary, Region, Statement
from spv_lsp.logs.dumps import CompilerError, Dump, dump_in, errors_in, statements_of

if TYPE_CHECKING:
    from spv_lsp.logs.history import Step

T = TypeVar("T")


class Log:
    """Of one version of the text."""

    def __init__(
        self, chunks: Sequence[Region], lines: Sequence[str], earlier: Log | None, edited: Iterable[Statement]
    ) -> None:
        self._chunks, self._lines = chunks, lines
        kept = dict(earlier._contents) if earlier else {}  # noqa: SLF001
        for statement in edited:
            kept.pop(statement.block.region.chunk, None)
        self._contents: dict[Region, tuple[Dump | None, list[CompilerError]]] = {
            chunk: kept.get(chunk) or (dump_in(chunk), errors_in(chunk)) for chunk in chunks
        }
        self._latest_steps: dict[Region, Step] = earlier._latest_steps if earlier else {}  # noqa: SLF001
        self._copies: dict[Hashable, object] = {}
        self._earlier_copies: dict[Hashable, object] = earlier._copies if earlier else {}  # noqa: SLF001
        self.dumps: dict[Region, Dump] = {chunk: dump for chunk, (dump, _) in self._contents.items() if dump}
        self.errors = [error for _, errors in self._contents.values() for error in errors]

    def replaced(self, original: T, **changes: Hashable) -> T:
        """`dataclasses.replace`, but it gives the same object as before the edit, whose diagnostic is then kept."""
        key = original, *changes.items()
        if key not in self._copies:
            self._copies[key] = self._earlier_copies.get(key) or replace(cast(Any, original), **changes)
        return cast(T, self._copies[key])

    def errors_in(self, chunk: Region) -> list[CompilerError]:
        return self._contents[chunk][1]

    def failed_pass(self, error: CompilerError) -> Dump | None:
        """The dump that names the pass which gave an error: its own, or else the one printed before it ran.

        The error comes just before that dump. But with threads, MLIR holds errors back until all threads are done.
        """
        failed = [dump for dump in self.dumps.values() if dump.banner.failed]
        own = next((dump for dump in failed if dump.start.line > error.statement.line), None)
        if own is None and failed and not error.message.is_crash:
            return failed[0]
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

        self._latest_steps = history_of(self.dumps.values(), self._lines, self._latest_steps)
        return self._latest_steps


def _has_unmatched_brace(chunk: Region) -> bool:
    return any(isinstance(op, Boundary) and op.brace_error for op in statements_of(chunk))


def log_of(
    chunks: Sequence[Region], lines: Sequence[str], earlier: Log | None, edited: Iterable[Statement] | None
) -> Log | None:
    """None for a text without a banner. `edited` are the statements edited since `earlier`, or None for all."""
    if not any(chunk.is_dump for chunk in chunks):
        return None
    log = Log(chunks, lines, None if edited is None else earlier, edited or ())
    return log if log.dumps else None
