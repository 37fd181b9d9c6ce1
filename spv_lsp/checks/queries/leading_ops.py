"""The first ops of a function, for the few rules that compare ops anywhere in a module with each other."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.context import Context

_MOST_OPS = 2000  # every edit in the function reads them again


def leading_ops(function: Statement, context: Context) -> Iterator[Statement]:
    """With those in its selections and loops."""
    return islice(_all_ops(function, context), _MOST_OPS)


def _all_ops(function: Statement, context: Context) -> Iterator[Statement]:
    regions = list(function.regions)
    for region in regions:  # which grows meanwhile
        for block in context.blocks(region):
            for op in context.ops(block):
                regions += op.regions
                yield op
