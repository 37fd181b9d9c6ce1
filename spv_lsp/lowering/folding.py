"""The ops that a conversion needs no pattern for, because it first tries to compute their result.

Some fold whatever their operands are, such as a cast to the same type: `folds_away` tells that from the types alone.
Others fold only on certain operands, such as a sum of two constants: `folds` looks at those.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.model.conversion_key import ConversionKey
from spv_lsp.model.types import VectorType

if TYPE_CHECKING:
    from spv_lsp.semantics.view import Op, Value

# These fold away where the result has the operand's type.
_IDENTITIES = frozenset(
    ["vector.shape_cast", "vector.broadcast", "vector.bitcast", "vector.extract", "vector.extract_strided_slice",
     "memref.cast", "memref.memory_space_cast", "memref.collapse_shape", "memref.expand_shape", "arith.bitcast"]
)  # fmt: skip
# Each cast, with the extension that --canonicalize merges it with.
MERGED_CASTS = {
    "arith.extui": "arith.extui", "arith.extsi": "arith.extui",
    "arith.index_cast": "arith.extsi", "arith.index_castui": "arith.extui",
}  # fmt: skip
_FOLD_ON_CONSTANTS = ("arith.", "math.", "index.", "affine.apply", "affine.min", "affine.max")
_ROUNDED_DIVISIONS = ("arith.ceildivsi", "arith.ceildivui", "arith.floordivsi")


def folds_away(key: ConversionKey) -> bool:
    source = key.operands[0] if key.operands else None
    if "constant" in key.words:
        return True
    if key.name == "memref.rank":
        return source is not None and is_memref(source) and source.shape is not None
    if key.name == "memref.subview":  # of the whole memref
        return key.results == key.operands
    if key.name == "vector.transpose":
        return isinstance(source, VectorType) and len(source.shape) < 2
    return (key.name in _IDENTITIES or "trivial" in key.words) and key.results == (source,)


def folds(op: Op) -> bool:
    """MLIR looks only at the ops that directly produce the operands, so `2 + 2` is no constant here."""
    if op.key == "vector.mask":  # around no op, and with no value to pass through
        return len(op.parsed.uses) == 1 and all(inner.key == "vector.yield" for inner in op.walk())
    if op.key == "memref.dim":
        return len(op.parsed.uses) == 2 and _is_known_size(op)
    if not op.key.startswith(_FOLD_ON_CONSTANTS):
        return False
    operands = op.operands()
    if op.key in _ROUNDED_DIVISIONS and len(operands) == 2 and operands[1] and operands[1].literal == 1:
        return True
    producers = [operand.producer if operand else None for operand in operands]
    is_constant = all(producer and producer.parsed.has("constant") for producer in producers)
    return is_constant and (bool(operands) or op.key.startswith("affine."))


def may_fold_to_an_operand(op: Op) -> bool:
    """For an op of the index dialect, such as adding 0 or multiplying by 1."""
    if not op.key.startswith("index."):
        return False
    operands, neutral = op.operands(), (0, 1) if op.key == "index.mul" else (0,)
    is_reflexive = op.key == "index.cmp" and len(set(operands)) == 1
    return is_reflexive or any(operand and operand.literal in neutral for operand in operands)


def undone_cast_of(op: Op) -> Value | None:
    """For an arith.trunci that takes back an extension, the value that was extended, to which it folds."""
    inner = _inner_cast(op) if op.key == "arith.trunci" else None
    is_undone = inner and inner.key in ("arith.extsi", "arith.extui") and inner.parsed.uses[0].type is op.parsed.result
    return inner.operands()[0] if inner and is_undone else None


def merged_cast_of(op: Op, is_canonicalized: bool) -> Op | None:
    """For a cast of an extension, that extension if the two become one cast, which then takes its operand."""
    inner = _inner_cast(op) if op.key in MERGED_CASTS else None
    is_folded = inner and inner.key == op.key and op.key.startswith("arith.ext")
    return inner if inner and (is_folded or (is_canonicalized and inner.key == MERGED_CASTS[op.key])) else None


def _inner_cast(cast: Op) -> Op | None:
    operand = cast.operands()[0]
    inner = operand.producer if operand else None
    return inner if inner and inner.parsed.is_verifiable and inner.parsed.spec else None


def _is_known_size(dimension: Op) -> bool:
    (source, index), memref = dimension.operands(), dimension.parsed.uses[0].type
    axis = index.literal if index else None
    if not isinstance(axis, int) or not is_memref(memref):
        return False
    is_fixed = memref.shape is not None and 0 <= axis < len(memref.shape) and memref.shape[axis] is not None
    producer = source.producer if source else None  # which is given the size as an operand
    return is_fixed or (producer is not None and producer.key.startswith("memref."))
