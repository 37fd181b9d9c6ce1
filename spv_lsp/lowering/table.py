"""What mlir-opt answered for each op, keyword, type and side: the files in data/, one for each dialect."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.releases import NEIGHBOURS, NEWEST
from spv_lsp.lowering.type_classes import SIDES, Side

DATA = Path(__file__).parent / "data"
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
def _index(dialect: str) -> dict[str, str]:
    return jsonlines.index((DATA / f"{dialect}.jsonl").read_text(encoding="utf-8"))["op"]


def asked_ops(dialect: str) -> Iterable[str]:
    return _index(dialect)


@lru_cache(maxsize=1024)
def entry_of(op: str, release: int) -> Entry | None:
    """None for an op that was not asked about. A release with no table gets what its two neighbours agree on."""
    release = min(release, NEWEST)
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
    dialect = op.partition(".")[0]
    if dialect not in DIALECTS or op not in _index(dialect):
        return None
    head, *rows = jsonlines.rows(_index(dialect)[op])
    outcomes = {}
    for row in (row for row in rows if release in row["releases"]):
        outcome = Outcome(tuple(row.get("becomes", ())), tuple(row.get("keywords", ())), row.get("failure"))
        for words in row["case"]:
            for types, *lacking in (text.split(" without ") for text in row["types"]):
                for side in row.get("sides", SIDES):
                    outcomes[Case(side, frozenset(words.split()), types, frozenset(lacking))] = outcome
    earlier = next((name for name, releases in head.get("after", {}).items() if release in releases), None)
    return Entry(outcomes, earlier) if outcomes else None
