"""What mlir-opt answered for each op, keyword, type and side: the files in data/, one for each dialect."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.releases import NEIGHBOURS, NEWEST, TRUNK
from spv_lsp.lowering.type_classes import SIDES, Side

DATA = Path(__file__).parent / "data"
TRUNK_DATA = DATA / "trunk"  # only the answers that differ from those of the newest release
DIALECTS = ("gpu", "arith", "math", "vector", "memref", "scf", "cf", "index", "complex", "ub", "func", "affine")
FIRST_RELEASE = 16  # the conversions of 15 narrow what the target lacks without a word, so nothing can be foretold
ANY_TYPES = "*"

Failure = Literal["refused", "invalid", "crashes"]


class Outcome(NamedTuple):
    becomes: tuple[str, ...] = ()  # SPIR-V ops, without the dialect's prefix; for "invalid", the one that is
    keywords: tuple[str, ...] = ()  # of those ops: "BuiltIn.WorkgroupId", "GroupOperation.Reduce", "Scope.Subgroup"
    failure: Failure | None = None


class Case(NamedTuple):
    """All that an op's outcome depends on, in one release."""

    side: Side
    words: frozenset[str]  # its kind, mode or predicate, and the like
    types: str  # a `Signature`, or ANY_TYPES
    lacking: frozenset[str] = frozenset()  # the `narrow_features` of those types that the target lacks


class Entry(NamedTuple):
    """An op in one release."""

    outcomes: Mapping[Case, Outcome]
    earlier_pass: str | None  # that rewrites the op where it is refused

    @property
    def ever_converts(self) -> bool:
        return any(outcome.failure is None for outcome in self.outcomes.values())


def spell_case(case: Case) -> str:
    return " without ".join([case.types, *sorted(case.lacking)])


@cache
def _index(dialect: str, folder: Path = DATA) -> dict[str, str]:
    path = folder / f"{dialect}.jsonl"
    return jsonlines.index(path.read_text(encoding="utf-8"))["op"] if dialect in DIALECTS and path.is_file() else {}


def asked_ops(dialect: str) -> Iterable[str]:
    return _index(dialect).keys() | _index(dialect, TRUNK_DATA).keys()


@lru_cache(maxsize=1024)
def entry_of(op: str, release: int) -> Entry | None:
    """None for an op that was not asked about. A release with no table gets what its two neighbours agree on."""
    if release in NEIGHBOURS:
        older, newer = (entry_of(op, neighbour) for neighbour in NEIGHBOURS[release])
        if not older or not newer or older.ever_converts != newer.ever_converts:
            return None
        agreed = {
            case: outcome
            for case, outcome in newer.outcomes.items()
            if outcome.failure is None or older.outcomes.get(case) == outcome
        }
        return Entry(agreed, newer.earlier_pass)
    if release != TRUNK:
        return _stored(op, release, DATA)
    before, changed = entry_of(op, NEWEST), _stored(op, TRUNK, TRUNK_DATA)
    if before and changed:
        return Entry({**before.outcomes, **changed.outcomes}, before.earlier_pass)
    return before or changed


def _stored(op: str, release: int, folder: Path) -> Entry | None:
    text = _index(op.partition(".")[0], folder).get(op)
    if text is None:
        return None
    head, *rows = jsonlines.rows(text)
    outcomes = {}
    for row in (row for row in rows if release in row["releases"]):
        outcome = Outcome(tuple(row.get("becomes", ())), tuple(row.get("keywords", ())), row.get("failure"))
        for words in row["case"]:
            for types, *lacking in (text.split(" without ") for text in row["types"]):
                for side in row.get("sides", SIDES):
                    outcomes[Case(side, frozenset(words.split()), types, frozenset(lacking))] = outcome
    earlier = next((name for name, releases in head.get("after", {}).items() if release in releases), None)
    return Entry(outcomes, earlier) if outcomes else None
