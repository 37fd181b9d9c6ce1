"""What each converted op computed on a driver: the file `behaviour.jsonl`.

Some integers are held in 32 bits although they have another width: `index`, and `i8` or `i16` where the target lacks
them. Whether an op is right then depends on how its operands were extended. The `i8` -1 can be held as 0xFFFFFFFF or as
0x000000FF; `arith.addi` takes either, but `arith.sitofp` makes 255.0 of the second. So the table lists, for each op,
the extensions of its operands with which it is right, and the extension that its result then has.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import IntFlag
from functools import cache, lru_cache, reduce
from pathlib import Path
from typing import NamedTuple

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.releases import NEIGHBOURS, NEWEST
from spv_lsp.lowering.table import Case

DATA = Path(__file__).parent / "behaviour.jsonl"
ELEMENTS = 64  # of the memrefs that were run
MEMORY = -1  # in place of a result's number: what the op leaves in memory


class Extension(IntFlag):
    """How the wider of an integer's two forms, the source's and the converted one, follows from the narrower."""

    ANY = 0  # not at all
    SIGN = 1
    ZERO = 2
    BOTH = 3  # its top bit is clear, so the two agree


Extensions = tuple[Extension, ...]  # one for each operand that is held in another width


class Example(NamedTuple):
    operands: str
    expected: str
    computed: str


class Behaviour(NamedTuple):
    """Of one result of an op."""

    right: Mapping[Extensions, Extension]  # the least that its operands need, and what the result then has
    examples: Mapping[Extensions, Example]  # of wrong results
    array: str = ""  # what its memref becomes, if not ELEMENTS of the same type: "32 x f32"
    orders: tuple[str, ...] = ()  # of a barrier, the memory that it makes visible: "WorkgroupMemory"

    @property
    def is_always_right(self) -> bool:
        return any(not any(least) for least in self.right)

    def result_for(self, operands: Sequence[Extension]) -> Extension | None:
        """None if the result can be wrong."""
        result = None
        for least, extension in self.right.items():
            # An op that takes any number of operands was run with two, so there the worst one stands for all.
            given = operands if len(operands) == len(least) else [common(operands)] * len(least)
            if all(map(Extension.__contains__, given, least)):
                result = extension | (result or Extension.ANY)
        return result


def common(extensions: Iterable[Extension]) -> Extension:
    return reduce(Extension.__and__, extensions, Extension.BOTH)


def spell(extensions: Sequence[Extension]) -> str:
    return " ".join(str(extension.name).lower() for extension in extensions)


def _read(text: str) -> Extensions:
    return tuple(Extension[word.upper()] for word in text.split())


@cache
def _index() -> dict[str, str]:
    return jsonlines.index(DATA.read_text(encoding="utf-8"))["op"]


@lru_cache(maxsize=1024)
def behaviours_of(op: str, release: int) -> Mapping[Case, Mapping[int, Behaviour]]:
    """By case, and then by the number of the result. A release with no tools gets what its two neighbours agree on."""
    if release in NEIGHBOURS:
        older, newer = (behaviours_of(op, neighbour) for neighbour in NEIGHBOURS[release])
        return {case: results for case, results in newer.items() if older.get(case) == results}
    if op.startswith(("math.", "index.")):  # no tool has their passes for a newer release
        release = min(release, NEWEST)
    return decoded(_index()[op], release) if op in _index() else {}


def decoded(lines: str, release: int) -> Mapping[Case, Mapping[int, Behaviour]]:
    """Of the lines of one op."""
    _, *rows = jsonlines.rows(lines)
    cases: dict[Case, dict[int, Behaviour]] = {}
    for row in (row for row in rows if release in row["releases"]):
        right = {_read(operands): _read(result)[0] for operands, result in row.get("right", {}).items()}
        examples = {_read(operands): Example(*example) for operands, example in row.get("wrong", {}).items()}
        behaviour = Behaviour(right, examples, row.get("array", ""), tuple(row.get("orders", ())))
        for words in row["case"]:
            for types, *lacking in (text.split(" without ") for text in row["types"]):
                case = Case("shader", frozenset(words.split()), types, frozenset(lacking))
                cases.setdefault(case, {})[row.get("result", 0)] = behaviour
    return cases
