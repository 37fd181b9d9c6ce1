"""The types that an op brings into its module."""

from __future__ import annotations

from itertools import chain

from spv_lsp.model.parsed_op import ParsedOp, per_template
from spv_lsp.model.types import Type, walk

# The ops with which a composite type usually first appears. Most others only take the types of their operands.
DECLARING = (
    "GlobalVariable", "Variable", "func", "Constant", "Undef", "SpecConstantComposite", "CompositeConstruct", "Bitcast",
    "ConvertUToPtr", "ConvertFToU", "UConvert", "VectorShuffle", "GroupNonUniformBallot",
)  # fmt: skip


@per_template
def declared_types(op: ParsedOp) -> list[Type]:
    """Those of its results, its symbol and its arguments, with every type inside them, each once."""
    roots = [*(op.results or ()), *(argument.types[0] for argument in op.bindings if argument.types)]
    roots += [op.type_attribute(name) for name in ("type", "function_type") if name in op.attributes]
    return list(dict.fromkeys(chain.from_iterable(map(walk, dict.fromkeys(roots)))))
