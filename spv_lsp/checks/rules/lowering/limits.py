"""What a kernel will use once it is converted, against the limits that its targets and devices state."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import Context, Op, Problem, Statement, context_rule
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries.limits import SHARED_MEMORY, Amount, beyond_limits, is_stated
from spv_lsp.lowering.memrefs import element_bytes, element_count, is_memref
from spv_lsp.lowering.type_classes import storage_class_of
from spv_lsp.model.conversion_key import is_kernel


def _allocations(kernel: Statement, context: Context) -> Iterator[tuple[Statement, int]]:
    """Each memref.alloc in workgroup memory, with its size in bytes. Each becomes a variable, even after a dealloc."""
    for op in Op(kernel, context).walk():
        memref = op.parsed.result
        if op.key == "memref.alloc" and is_memref(memref) and storage_class_of(memref, "shader") == "Workgroup":
            yield op.statement, (element_count(memref) or 0) * (element_bytes(memref) or 0)


@context_rule("gpu.func", emits=[RESOURCE_LIMIT], when=is_kernel)
def resource_limit_of_allocations(op: Statement, context: Context) -> Iterator[Problem]:
    allocations = list(_allocations(op, context)) if is_stated(SHARED_MEMORY, op, context) else []
    if allocations:
        total, (largest, _) = sum(size for _, size in allocations), max(allocations, key=lambda one: one[1])
        amount = Amount(SHARED_MEMORY, total, f"the kernel allocates {total} bytes of workgroup memory")
        yield from (replace(problem, at=largest) for problem in beyond_limits(op, context, None, amount))
