"""What the rules for gpu, arith and the other source dialects share."""

from __future__ import annotations

from spv_lsp.dialect import release_changes
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import INDEX, FloatType, IntegerType, Type

_INDEX_BITS = 64  # in MLIR's default data layout


def is_source(op: ParsedOp) -> bool:
    """The `when` of each such rule. An op with the same name in host code is not verified."""
    return op.is_source and op.spec is not None


def width_of(scalar: Type) -> int | None:
    if isinstance(scalar, IntegerType | FloatType):
        return None if str(scalar) == "tf32" else scalar.width  # it has 32 bits in some releases, and 19 in others
    return _INDEX_BITS if scalar is INDEX else None


def is_poison_index(op: ParsedOp, index: int) -> bool:
    """An index of -1 selects no element, and gives poison."""
    return index == -1 and release_changes.POISON_INDICES.has(op.dialect)
