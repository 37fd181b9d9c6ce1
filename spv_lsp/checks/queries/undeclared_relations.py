"""The relations between an op's types that TableGen declares today, and that older releases verify by hand."""

from __future__ import annotations

from functools import lru_cache

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Relation
from spv_lsp.model.parsed_op import ParsedOp

# By a part of the op's key.
_UNDECLARED = (
    (
        release_changes.UNDECLARED_ATOMICS,
        "Atomic",
        [Relation("pointee-of", ("pointer", name)) for name in ("value", "comparator")],
    ),
    (release_changes.UNDECLARED_ATOMICS, "Exchange", [Relation("pointee-of", ("pointer", "result"))]),
    (release_changes.UNDECLARED_FACTORS, "Dot", [Relation("same-type", ("vector1", "vector2"))]),
    (release_changes.UNDECLARED_FACTORS, "DotAccSat", [Relation("same-type", ("accumulator", "result"))]),
    (
        release_changes.UNDECLARED_GATHER,
        "ImageDrefGather",
        [
            Relation("image-is", ("sampled_image",), ("Dim", "Dim2D", "Cube", "Rect")),
            Relation("image-is", ("sampled_image",), ("ImageSamplingInfo", "SingleSampled")),
            Relation("matches-sampled-type", ("sampled_image", "result")),
        ],
    ),
    (release_changes.UNDECLARED_SCALING, "MatrixTimesScalar", [Relation("same-type", ("matrix", "result"))]),
)


def undeclared_relations(op: ParsedOp) -> list[Relation]:
    return _of_key(op.dialect.release, op.key)


@lru_cache(maxsize=1024)
def _of_key(release: int, key: str) -> list[Relation]:
    return [
        relation
        for releases, part, relations in _UNDECLARED
        if part in key and releases.includes(release)
        for relation in relations
    ]
