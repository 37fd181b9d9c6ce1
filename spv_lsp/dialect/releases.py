"""The releases of MLIR whose dialect ships with the package."""

from functools import cache

from spv_lsp.dialect import codec, jsonlines
from spv_lsp.dialect.model import Dialect

RELEASES = (15, 16, 17, 19, 20, 21, 22)  # those with data of their own
NEWEST = RELEASES[-1]
SUPPORTED = tuple(range(RELEASES[0], NEWEST + 1))  # 18 has no data: it accepts what 17 or 19 accepts


def file_name(release: int) -> str:
    return f"mlir-{release}.jsonl"


@cache
def load(release: int) -> Dialect:
    if release not in RELEASES:
        raise ValueError(f"there is no data for MLIR {release}, only for {', '.join(map(str, RELEASES))}")
    return codec.decode(jsonlines.shipped(file_name(release)))
