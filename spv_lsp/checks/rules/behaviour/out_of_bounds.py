"""An index that some thread takes past the end of a memref or an array."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, Context, Problem, Related, Severity, Statement, context_rule, listing, shortened
from spv_lsp.checks.queries.kernel_faults import (
    KERNELS,
    condition_of,
    faults_of,
    has_body,
    severity_of,
    thread_name,
    verb_of,
    way_to,
)
from spv_lsp.semantics.lockstep.faults import OutOfBounds

OUT_OF_BOUNDS = Code(
    "out-of-bounds",
    Severity.WARNING,
    """Some thread uses an index that lies outside a memref or an array of fixed size. No validator objects, and the
    device reads or overwrites other data, or drops the access. The message names the thread and the index. It is
    information where the access runs only if some value from outside lets it.""",
    spec=["SPIR-V#OpAccessChain"],
)


@context_rule(*KERNELS, emits=[OUT_OF_BOUNDS], when=has_body, unverifiable_too=True)
def out_of_bounds(kernel: Statement, context: Context) -> Iterator[Problem]:
    for fault in faults_of(kernel, context, OutOfBounds):
        index, access = fault.index, fault.touch.access.op.statement
        notes = () if index.op is access else (Related(access, None, "the pointer is used here"),)
        yield OUT_OF_BOUNDS.at(
            index.use.span,
            _message(fault),
            severity=severity_of(fault),
            at=index.op,
            related=notes + way_to(fault),
            duplicate_key=(index.op, index.use.name_index),  # of several kernels that call one function
        )


def _message(fault: OutOfBounds) -> str:
    (access, thread), index, number = fault.touch, fault.index, fault.number
    who = thread_name(fault, thread) if fault.workgroup.threads > 1 or any(fault.workgroup.position) else "this"
    where = "before the start" if number < 0 else "past the end"
    name = f"%{shortened(index.op.name(index.use))}"
    counters = [f"{shortened(counter)} is {value}" for counter, value in fault.counters if counter != name]
    when = f" when {listing(counters, 'and')}" if counters else ""
    last = (index.size or 0) - index.length
    allowed = f"{index.length} elements fit only from 0 to {last}" if index.length > 1 else f"must be 0 to {last}"
    return (
        f"{condition_of(fault)}{who} {verb_of(access.op)} {where} of {shortened(access.name)}: "
        f"{name} is {number}{when}, but {allowed}; guard the access or change the index"
    )
