"""The releases of MLIR whose dialect ships with the package."""

from collections import deque
from dataclasses import replace
from weakref import WeakValueDictionary

from spv_lsp.dialect import codec, jsonlines
from spv_lsp.dialect.model import Dialect

RELEASES = (15, 16, 17, 19, 20, 21, 22, 24)  # those with data of their own
NEWEST = 22  # of those that LLVM has released and we have the sources of. It is the default.
TRUNK = 24  # as IREE's wheel has it
TRUNK_ORIGIN = "IREE 3.14.0, 15 November 2026"
SUPPORTED = tuple(range(RELEASES[0], TRUNK + 1))
NEIGHBOURS = {18: (17, 19), 23: (22, 24)}  # a release with no data accepts what either of these accepts

_loaded: WeakValueDictionary[int, Dialect] = WeakValueDictionary()
_last_used: deque[Dialect] = deque(maxlen=1)


def file_name(release: int) -> str:
    return f"mlir-{release}.jsonl"


def prefix_of(release: int) -> str:
    return "spv" if release == 15 else "spirv"


def load(release: int) -> Dialect:
    """A release to work with. It stays loaded while anything holds it, and after that until another one is loaded."""
    dialect = borrow(release)
    _last_used.append(dialect)
    return dialect


def borrow(release: int) -> Dialect:
    """A release to compare with. It stays loaded only while anything holds it."""
    return _loaded.get(release) or _loaded.setdefault(release, read(release))


def read(release: int) -> Dialect:
    if release in NEIGHBOURS:
        return _between(release, *map(read, NEIGHBOURS[release]))
    if release not in RELEASES:
        raise ValueError(f"there is no data for MLIR {release}, only for {', '.join(map(str, SUPPORTED))}")
    return codec.decode(jsonlines.shipped(file_name(release)))


def _between(release: int, older: Dialect, newer: Dialect) -> Dialect:
    """All the words of two releases, with the newer one's syntax first."""
    enums = {**older.enums, **newer.enums}
    for name in older.enums.keys() & newer.enums.keys():
        enums[name] = replace(enums[name], cases={**older.enums[name].cases, **newer.enums[name].cases})
    records = {**older.records, **newer.records}
    readings = tuple(replace(dialect, enums=enums, records=records, is_reading=True) for dialect in (newer, older))
    return Dialect(release, newer.prefix, {**older.ops, **newer.ops}, enums, records, readings=readings)
