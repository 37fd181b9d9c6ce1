"""gpu.barrier promises to order all memory, but what it becomes orders only workgroup memory."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api import Context, Op, Problem, Related, Statement, context_rule, shortened
from spv_lsp.checks.codes.miscompilation import MISCOMPILED
from spv_lsp.checks.queries.kernel_faults import (
    condition_of,
    faults_of,
    has_body,
    severity_of,
    thread_name,
    verb_of,
    way_to,
)
from spv_lsp.checks.queries.miscompilation import Converted, first_problem
from spv_lsp.checks.queries.rewrites import ordering_buffers
from spv_lsp.semantics.lockstep.faults import Exchange

# For each side, the bit of a barrier's semantics that orders global memory.
_GLOBAL_MEMORY = {"shader": "UniformMemory", "kernel": "CrossWorkgroupMemory"}


@context_rule("func.func", "gpu.func", emits=[MISCOMPILED], when=has_body, unverifiable_too=True)
def miscompiled_barrier(kernel: Statement, context: Context) -> Iterator[Problem]:
    exchanges = faults_of(kernel, context, Exchange)
    if exchanges and not any(op.key == "MemoryBarrier" for op in Op(kernel, context).walk()):
        for exchange in exchanges:
            yield from first_problem(exchange.barrier, partial(_problem_of, exchange))


def _problem_of(exchange: Exchange, converted: Converted) -> Problem | None:
    wanted = _GLOBAL_MEMORY[converted.narrowing.side]
    if all(wanted in behaviour.orders for behaviour in converted.behaviours.values()):
        return None
    earlier, later = exchange.earlier, exchange.later
    element = shortened(later.access.name) + (str(list(exchange.element)) if exchange.element else "")
    writer, other = (thread_name(exchange, touch.thread, with_workgroup=False) for touch in (earlier, later))
    message = (
        f"{condition_of(exchange)}{other} may miss what {writer} wrote to {element}, since gpu.barrier becomes a "
        f"barrier for workgroup memory only; write a spirv.ControlBarrier with {wanted}, or use workgroup memory"
    )
    notes = (
        Related(touch.access.op.statement, None, f"{name} {verb_of(touch.access.op)} it here")
        for touch, name in ((earlier, writer), (later, other))
    )
    return MISCOMPILED.at(
        None,
        message,
        severity=severity_of(exchange),
        at=exchange.barrier.statement,
        related=(*notes, *way_to(exchange)),
        duplicate_key=exchange.barrier.statement,
        fixes=partial(ordering_buffers, wanted),
    )
