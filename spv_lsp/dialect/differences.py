"""The words that not every release has, or reads alike. This answers for all releases without loading any."""

from collections.abc import Mapping
from functools import cache

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.releases import NEIGHBOURS, RELEASES

FILE = "differences.jsonl"
ABSENT = "-"


@cache
def words() -> Mapping[str, Mapping[str, str]]:
    """By word and by its kind, one character for each release: ABSENT, or the number of its syntax there.

    A kind is "op" or "attribute" (named without the dialect's prefix), "key" (of an attribute), or an enum's name.
    """
    return {row.pop("word"): row for row in jsonlines.rows(jsonlines.shipped(FILE))}


def releases_with(kind: str, word: str) -> tuple[int, ...]:
    """The releases that have a word; none for a word that all have alike."""
    variants = words().get(word, {}).get(kind, "")
    return tuple(release for release, variant in zip(RELEASES, variants, strict=False) if variant != ABSENT)


def after(release: int) -> int:
    """The next release that has data."""
    return RELEASES[RELEASES.index(release) + 1]


def first_seen(release: int) -> str:
    """Who made a change that shows first in the data of a release: "MLIR 20", or "MLIR 18 or 19"."""
    unseen = [number for number, (_, newer) in NEIGHBOURS.items() if newer == release]
    return "MLIR " + " or ".join(map(str, [*unseen, release]))
