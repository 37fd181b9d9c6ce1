"""All that the conversion of an op depends on, apart from its target."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.dialect import release_changes
from spv_lsp.model.parsed_op import ParsedOp, Role
from spv_lsp.model.types import Type, VectorType, walk

# The attributes that choose an op's pattern: `arith.cmpi slt`, `gpu.shuffle xor`, `vector.reduction <add>`.
_CHOOSING = ("predicate", "pred", "kind", "op", "mode", "opType", "roundingmode")


class ConversionKey(NamedTuple):
    """Ops with equal keys fare alike under every target."""

    name: str
    words: frozenset[str]
    operands: tuple[Type, ...]  # of a function: its arguments
    results: tuple[Type, ...]

    @property
    def types(self) -> tuple[Type, ...]:
        return self.operands + self.results


# A block's arguments are converted, and perhaps widened, with the ops that pass them. So a label asks for nothing.
LABEL = ConversionKey("^", frozenset(), (), ())


def conversion_key_of(op: ParsedOp) -> ConversionKey | None:
    """None for an op that is not on its way to SPIR-V, or whose types we could not read."""
    if op.bound_for_spirv and op.role is Role.LABEL:
        return LABEL if op.bindings and release_changes.STRICT_CONVERSIONS.has(op.dialect) else None
    if op.is_spirv or not op.spec or not op.is_verifiable:
        return None
    if not op.bound_for_spirv and op.key != "gpu.module":  # which itself stands among the host's code
        return None
    if conversion_key_of not in op.memo:
        is_followed = release_changes.STRICT_CONVERSIONS.has(op.dialect) and op.key != "builtin.module"
        operands = op.signature.inputs if op.signature else tuple(use.type for use in op.uses)
        results = op.signature.results if op.signature else tuple(op.results or ())
        op.memo[conversion_key_of] = ConversionKey(op.key, words_of(op), operands, results) if is_followed else None
    key: ConversionKey | None = op.memo[conversion_key_of]
    return key


def has_kernel_mark(function: ParsedOp) -> bool:
    """The keyword `kernel`, or the attribute that the generic form has for it."""
    return "kernel" in function.attributes or "gpu.kernel" in function.attributes


def is_kernel(op: ParsedOp) -> bool:
    """Whether this is a gpu.func that is marked as a kernel, and on its way to SPIR-V."""
    key = conversion_key_of(op)
    return key is not None and "kernel" in key.words


def scalable_vector_in(key: ConversionKey) -> VectorType | None:
    parts = (part for one in key.types for part in walk(one))
    return next((part for part in parts if isinstance(part, VectorType) and part.scalable), None)


def words_of(op: ParsedOp) -> frozenset[str]:
    """What tells the variants of an op apart in the tables."""
    words = {word for name in _CHOOSING for word in op.keywords(name)}
    if "uniform" in op.attributes:
        words.add("uniform")
    if (size := op.integer("cluster_size")) is not None:
        words.add("trivial" if size == 1 else "cluster" if op.integer("cluster_stride") in (None, 1) else "strided")
    if op.operands.get("dynamic_position"):
        words.add("dynamic")
    if op.key == "memref.reinterpret_cast" and op.integers("static_offsets") == (0,):
        words.add("unmoved")
    if _has_constant_result(op):
        words.add("constant")
    if op.key == "gpu.func" and has_kernel_mark(op):
        words.add("kernel")
    return frozenset(words)


def _has_constant_result(op: ParsedOp) -> bool:
    """A mask that is all set or all clear, or the poison that the position -1 stands for."""
    if op.key == "vector.constant_mask" and isinstance(op.result, VectorType):
        sizes = op.integers("mask_dim_sizes") or ()
        return release_changes.FOLDED_MASKS.has(op.dialect) and (0 in sizes or sizes == (op.result.shape or (1,)))
    return op.key == "vector.extract" and -1 in (op.integers("static_position") or ())
