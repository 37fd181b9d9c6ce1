"""The dumps of a log, and the compiler's errors between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.ir.sequence import Page
from spv_lsp.model.parsed_op import Role
from spv_lsp.syntax.logs import Banner, ErrorMessage, banner_of, crash_among, errors_among
from spv_lsp.text.source import Range


class CompilerError(NamedTuple):
    statement: Statement  # the run of messages that it is one of
    message: ErrorMessage

    @property
    def range(self) -> Range:
        """Its first line."""
        return Range(self.statement.position(self.message.start), self.statement.position(self.message.end))


@dataclass(frozen=True, eq=False)
class Dump:
    """A chunk that starts with a banner. It lasts until an edit touches that chunk."""

    chunk: Region
    banner: Banner

    @property
    def start(self) -> Statement:
        return self.chunk.all_blocks[0].start

    @property
    def range(self) -> Range:
        """From the banner to the end of the IR under it. The messages after that are those of the next pass."""
        end = self.chunk.all_blocks[-1].end
        last = (end and Page.preceding(end)) or self.start.page.book[-1].statements[-1]
        while last is not self.start and last.parsed.role is Role.MESSAGES:
            last = Page.preceding(last) or self.start
        return Range(self.start.start, last.position(len(last.text)))

    @cached_property
    def functions(self) -> dict[str, Statement]:
        """By name."""
        named = ((function_name(op), op) for op in symbol_ops(self.chunk))
        return {name: op for name, op in named if name}


def dump_in(chunk: Region) -> Dump | None:
    banner = banner_of(chunk.all_blocks[0].start.text)
    return Dump(chunk, banner) if banner else None


def statements_of(chunk: Region) -> Iterator[Statement]:
    statement: Statement | None = chunk.all_blocks[0].start
    while statement and statement is not chunk.all_blocks[-1].end:
        yield statement
        statement = Page.following(statement)


def message_runs(chunk: Region) -> Iterator[Statement]:
    statement: Statement | None = chunk.all_blocks[0].start
    while statement and statement is not chunk.all_blocks[-1].end:
        if statement.parsed.role is Role.MESSAGES:
            yield statement
        statement = Page.following(statement.segments[-1])  # messages stand between top-level ops


def errors_in(chunk: Region) -> list[CompilerError]:
    """A crash counts as one."""
    errors = []
    for run in message_runs(chunk):
        messages = [*(errors_among(run.text) if "error:" in run.text else ()), crash_among(run.text)]
        errors += [CompilerError(run, message) for message in messages if message]
    return errors


def is_container(op: Statement) -> bool:
    """Whether passes can run on it, so that it can be a dump by itself: a module, or an op with a name and a body."""
    return op.parsed.symbol is not None or op.parsed.name.endswith(("module", "initializer"))


def containers_in(region: Region) -> list[Statement]:
    owners = {child.owner for child in region.children if child.owner and is_container(child.owner)}
    return sorted(owners, key=lambda op: op.start)


def symbol_ops(region: Region) -> Iterator[Statement]:
    """The containers at any depth."""
    pending = containers_in(region)[::-1]
    while pending:
        op = pending.pop()
        yield op
        if not function_name(op):
            pending += (inner for own in reversed(op.regions) for inner in reversed(containers_in(own)))


def ops_in(roots: Sequence[Statement]) -> Iterator[Statement]:
    """With all the ops inside them, in the order of the text."""
    pending = list(roots)[::-1]
    while pending:
        op = pending.pop()
        yield op
        pending += reversed([inner for region in op.regions for block in region.all_blocks for inner in block.ops()])


def function_name(op: Statement) -> str | None:
    """A function keeps its name from one dialect to the next, so the name says which code a dump shows."""
    symbol = op.parsed.symbol
    return symbol.name if symbol and op.parsed.name.endswith(("func", "Graph")) else None
