"""The ops that a conversion needs no pattern for, because it first tries to compute their result.

Some fold whatever their operands are, such as a cast to the same type: `folds_away` tells that from the types alone.
Others fold only on certain operands, such as a sum of two constants: `folds` looks at those.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.type_classes import scalar_in
from spv_lsp.model.conversion_key import ConversionKey
from spv_lsp.model.types import VectorType

if TYPE_CHECKING:
    from spv_lsp.semantics.view import Op, Value

# These fold away where the result has the operand's type.
_IDENTITIES = frozenset(
    ["vector.shape_cast", "vector.broadcast", "vector.bitcast", "vector.extract", "vector.extract_strided_slice",
     "memref.cast", "memref.memory_space_cast", "memref.collapse_shape", "memref.expand_shape", "arith.bitcast"]
)  # fmt: skip
_TRUNCATION, _BY_SIGN, _BY_ZEROS = "arith.trunci", "arith.extsi", "arith.extui"
# For a cast and the extension before it, the one cast that --canonicalize makes of them.
_CANONICAL_CASTS = {
    (_BY_SIGN, _BY_ZEROS): _BY_ZEROS,
    ("arith.index_cast", _BY_SIGN): "arith.index_cast",
    ("arith.index_castui", _BY_ZEROS): "arith.index_castui",
}
MERGING_CASTS = frozenset([_TRUNCATION, _BY_SIGN, _BY_ZEROS, "arith.index_cast", "arith.index_castui"])
_LONGEST_CHAIN = 8  # of casts; also ends a circle, which only a faulty text has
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


def merged_cast(op: Op, is_canonicalized: bool) -> tuple[str, Value] | None:
    """The name and the operand of the one cast that a chain of them becomes. None if the op stays as it is.

    Where the chain ends in the type that it starts from, no cast is left, and the operand takes the result's place.
    """
    merged, name = None, op.key
    operand = op.operands()[0] if name in MERGING_CASTS and op.parsed.uses else None
    for _ in range(_LONGEST_CHAIN):
        inner = operand.producer if operand and operand.type is not op.parsed.result else None
        if inner is None or inner.key not in (_TRUNCATION, _BY_SIGN, _BY_ZEROS) or not inner.parsed.is_verifiable:
            break
        operand = inner.operands()[0]
        name = _name_of_merged(name, inner, op, is_canonicalized)
        if not name or operand is None:
            break
        merged = name, operand
    return merged


def _name_of_merged(outer: str, inner: Op, last: Op, is_canonicalized: bool) -> str:
    """Empty if the two do not merge."""
    if outer == inner.key:
        return outer
    if outer != _TRUNCATION:
        return _CANONICAL_CASTS.get((outer, inner.key), "") if is_canonicalized else ""
    source, result = (getattr(scalar_in(of), "width", 0) for of in (inner.parsed.uses[0].type, last.parsed.result))
    return outer if source >= result else inner.key if is_canonicalized else ""


def _is_known_size(dimension: Op) -> bool:
    (source, index), memref = dimension.operands(), dimension.parsed.uses[0].type
    axis = index.literal if index else None
    if not isinstance(axis, int) or not is_memref(memref):
        return False
    is_fixed = memref.shape is not None and 0 <= axis < len(memref.shape) and memref.shape[axis] is not None
    producer = source.producer if source else None  # which is given the size as an operand
    return is_fixed or (producer is not None and producer.key.startswith("memref."))
