"""From an op in a function to the use that the table is filed under."""

from __future__ import annotations

from spv_lsp.lowering.folding import merged_cast
from spv_lsp.model.conversion_key import ConversionKey
from spv_lsp.model.types import I32, INDEX
from spv_lsp.semantics.view import Op, Value

# A loop was run with its two bounds, to count its rounds in an i32.
IDLE_LOOP = ConversionKey("scf.for", frozenset({"idle"}), (INDEX, INDEX), (I32,))


def use_of(op: Op, key: ConversionKey, is_canonicalized: bool) -> tuple[ConversionKey, list[Value | None]]:
    """With its operands. It differs from the op's own for a loop, and for a cast that merges with the one before it."""
    if op.key == "scf.for":
        words = frozenset({"unsigned"} if "unsignedCmp" in op.parsed.attributes else ())
        bounds = op.parsed.type_of("lowerBound")
        return ConversionKey(op.key, words, (bounds, bounds), (I32,)), [
            op.operand("lowerBound"),
            op.operand("upperBound"),
        ]
    if merged := merged_cast(op, is_canonicalized):
        name, operand = merged
        return key._replace(name=name, operands=(operand.type,)), [operand]
    return key, op.operands()
