"""What a run finds. A thread is its number in the workgroup, with x counting fastest."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from spv_lsp.semantics.accesses import Access, Index
from spv_lsp.semantics.view import Op, Value

Triple = tuple[int, int, int]


class Workgroup(NamedTuple):
    """The one that is run. Where a size is not known, only the first thread along that axis is sure to exist."""

    size: Triple
    position: Triple

    @property
    def threads(self) -> int:
        return self.size[0] * self.size[1] * self.size[2]

    def id_of(self, thread: int) -> Triple:
        x, y, _ = self.size
        return thread % x, thread // x % y, thread // (x * y)


class Doubt(NamedTuple):
    """A branch whose way hangs on data from outside."""

    branch: Op
    selector: Value | None
    is_loop: bool


class Split(NamedTuple):
    """Where two threads part."""

    branch: Op
    is_loop: bool
    value: Value | None  # one with a name that differs between them
    numbers: tuple[int, int] | None  # of that value, for the thread that arrives and for the one that does not


class Touch(NamedTuple):
    access: Access
    thread: int


@dataclass(frozen=True)
class Fault:
    workgroup: Workgroup
    calls: tuple[Op, ...]  # that lead to it from the kernel
    doubt: Doubt | None


@dataclass(frozen=True)
class OutOfBounds(Fault):
    touch: Touch
    index: Index
    number: int
    counters: tuple[tuple[str, int], ...]  # of the loops around it


@dataclass(frozen=True)
class Divergence(Fault):
    """Without `threads`, it is the doubtful branch itself that may part them."""

    op: Op
    scope: str  # "Workgroup" or "Subgroup"
    arrived: int  # how many
    threads: tuple[int, int] | None  # one that arrives, and one that does not
    split: Split | None


@dataclass(frozen=True)
class Race(Fault):
    earlier: Touch
    later: Touch
    element: tuple[int, ...]  # the indices of the later one
    is_simultaneous: bool  # both are one op, at one time
    # The ops that start between the two on every way to the later one, so that a barrier before any parts them.
    started_between: tuple[Op, ...]


@dataclass(frozen=True)
class Exchange(Fault):
    """Two threads meet at one place of a buffer, and only a gpu.barrier lies between."""

    earlier: Touch
    later: Touch
    element: tuple[int, ...]
    barrier: Op
