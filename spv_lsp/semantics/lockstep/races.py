"""Who has touched a buffer of workgroup memory since the last barrier."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from spv_lsp.semantics.accesses import Access
from spv_lsp.semantics.lockstep.faults import Doubt
from spv_lsp.semantics.view import Op

_SEVERAL = -1  # in the place of a thread


class Kind(Enum):
    READ = auto()
    WRITE = auto()
    ATOMIC = auto()
    AGREED_WRITE = auto()  # the threads that write one place store one value, as when each clears a flag


# For each kind, the earlier ones that it must not meet.
_CONFLICTS = {
    Kind.READ: (Kind.WRITE, Kind.ATOMIC, Kind.AGREED_WRITE),
    Kind.WRITE: tuple(Kind),
    Kind.ATOMIC: (Kind.READ, Kind.WRITE, Kind.AGREED_WRITE),
    Kind.AGREED_WRITE: (Kind.READ, Kind.WRITE, Kind.ATOMIC),
}


class Visit(NamedTuple):
    """One execution of an access. The two lists go together, and a thread is there once for each scalar."""

    access: Access
    kind: Kind
    addresses: list[int]
    threads: list[int]
    time: int
    doubt: Doubt | None


class Conflict(NamedTuple):
    earlier: Visit
    earlier_thread: int
    later_thread: int


@dataclass
class Visits:
    """Most reads meet no write before the next barrier, so they are only filed by address once one comes."""

    log: list[Visit] = field(default_factory=list)
    barrier: tuple[Op, int] | None = None  # for a buffer: the last gpu.barrier, which did not order it, and its time
    _unfiled: dict[Kind, list[Visit]] = field(default_factory=dict)
    _owners: dict[Kind, dict[int, int]] = field(default_factory=dict)
    _agreed: set[tuple[int, int]] = field(default_factory=set)  # each address with a thread that has written it so

    def add(self, visit: Visit) -> None:
        self.log.append(visit)
        if visit.kind is Kind.AGREED_WRITE:
            self._agreed.update(zip(visit.addresses, visit.threads, strict=True))
        self._unfiled.setdefault(visit.kind, []).append(visit)

    def copy(self) -> Visits:
        copy = Visits(barrier=self.barrier)
        for visit in self.log:
            copy.add(visit)
        return copy

    def conflict_with(self, later: Visit) -> Conflict | None:
        """A certain one, if there is any."""
        if later.kind is Kind.READ and self._agreed:  # a thread may read back what it has written itself
            pairs = [pair for pair in zip(later.addresses, later.threads, strict=True) if pair not in self._agreed]
            later = later._replace(addresses=[pair[0] for pair in pairs], threads=[pair[1] for pair in pairs])
        for kind in _CONFLICTS[later.kind]:
            owners = self._owners_of(kind)
            if owners and list(map(owners.get, later.addresses, later.threads)) != later.threads:
                break
        else:
            return None
        candidates = [visit for visit in reversed(self.log) if visit.kind in _CONFLICTS[later.kind]]
        candidates.sort(key=lambda visit: visit.doubt is not None)
        return next(filter(None, (meeting(visit, later) for visit in candidates)))

    def _owners_of(self, kind: Kind) -> dict[int, int]:
        owners = self._owners.setdefault(kind, {})
        for visit in self._unfiled.pop(kind, ()):
            for address, thread in zip(visit.addresses, visit.threads, strict=True):
                if owners.setdefault(address, thread) != thread:
                    owners[address] = _SEVERAL
        return owners


def meeting(earlier: Visit, later: Visit) -> Conflict | None:
    """Two different threads that touch one address."""
    touched: dict[int, list[int]] = {}
    for address, thread in zip(earlier.addresses, earlier.threads, strict=True):
        touched.setdefault(address, []).append(thread)
    for address, thread in zip(later.addresses, later.threads, strict=True):
        for other in touched.get(address, ())[:2]:
            if other != thread:
                return Conflict(earlier, other, thread)
    return None
