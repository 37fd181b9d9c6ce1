"""A barrier, or a group op that needs all threads, that only some of them reach."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, Context, Problem, Related, Severity, Statement, context_rule, shortened
from spv_lsp.checks.queries.kernel_faults import (
    KERNELS,
    condition_of,
    faults_of,
    has_body,
    selector_name,
    severity_of,
    thread_name,
    way_to,
)
from spv_lsp.model.types import BOOL
from spv_lsp.semantics.lockstep.faults import Divergence, Split

DIVERGENT_BARRIER = Code(
    "divergent-barrier",
    Severity.WARNING,
    """A barrier, or a group op that needs all threads, is reached by only some of them. The result is undefined, and
    a GPU may hang. It is information where the branch depends both on the thread and on a value from outside.""",
    spec=["SPIR-V#OpControlBarrier"],
)


@context_rule(*KERNELS, emits=[DIVERGENT_BARRIER], when=has_body, unverifiable_too=True)
def divergent_barrier(kernel: Statement, context: Context) -> Iterator[Problem]:
    for fault in faults_of(kernel, context, Divergence):
        op = fault.op.statement
        notes = (_note(fault, fault.split, *fault.threads),) if fault.split and fault.threads else ()
        yield DIVERGENT_BARRIER.at(
            None, _message(fault), severity=severity_of(fault), at=op, related=notes + way_to(fault), duplicate_key=op
        )


def _message(fault: Divergence) -> str:
    name, group = fault.op.parsed.name, fault.scope.lower()
    if fault.threads is None and fault.doubt:
        if fault.doubt.is_loop:
            condition = "the loop must run equally often for all of them, though its end"
        else:
            condition = f"{selector_name(fault.doubt)} must be the same for all of them, though it"
        return f"{name} needs all threads of the {group}, so {condition} depends on the thread"
    absent = thread_name(fault, fault.threads[1]) if fault.threads else "another"
    is_loop = fault.split is not None and fault.split.is_loop
    way = "let the loop run equally often for all threads" if is_loop else "move it to where all threads pass"
    return (
        f"{condition_of(fault)}only {fault.arrived} of {fault.workgroup.threads} threads reach this {name}, which "
        f"needs all of the {group}: {absent} does not, so the GPU may hang; {way}"
    )


def _note(fault: Divergence, split: Split, present: int, absent: int) -> Related:
    first, second = (thread_name(fault, thread, with_workgroup=False) for thread in (present, absent))
    message = "the threads leave this loop at different times" if split.is_loop else "the threads part here"
    if split.value and split.numbers:
        shown = [str(bool(number)).lower() if split.value.type is BOOL else str(number) for number in split.numbers]
        message += f": {shortened(split.value.name or '')} is {shown[0]} for {first}, and {shown[1]} for {second}"
    return Related(split.branch.statement, None, message)
