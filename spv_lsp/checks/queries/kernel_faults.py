"""The faults that a run of a kernel finds, and the words that their messages share."""

from __future__ import annotations

from typing import TypeVar

from spv_lsp.checks.api.problem import Related
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.effects import Effect, effect_of
from spv_lsp.semantics.kernels import launches_of
from spv_lsp.semantics.lockstep.faults import Doubt, Fault
from spv_lsp.semantics.lockstep.suspects import may_have_faults
from spv_lsp.semantics.view import Op
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import shortened

KERNELS = ("func", "func.func", "gpu.func", "gpu.launch")  # the keys of the ops that can be one

_Fault = TypeVar("_Fault", bound=Fault)


def has_body(op: ParsedOp) -> bool:
    """For the `when` of a rule on `KERNELS`. Host code is not ours to judge."""
    return op.regions > 0 and (op.is_spirv or op.key != "func.func" or "entry_point_abi" in op.template)


def faults_of(kernel: Statement, context: Context, kind: type[_Fault]) -> list[_Fault]:
    """All of one kind that are certain, and the first doubtful one."""
    faults = [fault for fault in _faults(kernel, context) if isinstance(fault, kind)]
    return [fault for fault in faults if not fault.doubt] + [fault for fault in faults if fault.doubt][:1]


@query
def _faults(kernel: Statement, context: Context) -> tuple[Fault, ...]:
    if not kernel.regions or not launches_of(kernel, context) or not may_have_faults(kernel, context):
        return ()
    from spv_lsp.semantics.lockstep.run import faults_in  # most files do not pay for it

    return faults_in(kernel, context)


def severity_of(fault: Fault) -> Severity:
    return Severity.INFORMATION if fault.doubt else Severity.WARNING


def thread_name(fault: Fault, thread: int, with_workgroup: bool = True) -> str:
    """`thread 63`, or `thread (3, 15) of workgroup (7, 7)`."""
    size, position = fault.workgroup
    name = f"thread {_coordinates(fault.workgroup.id_of(thread), size[1] > 1, size[2] > 1)}"
    is_last = with_workgroup and any(position)
    return f"{name} of workgroup {_coordinates(position, position[1] > 0, position[2] > 0)}" if is_last else name


def _coordinates(numbers: tuple[int, int, int], has_y: bool, has_z: bool) -> str:
    return str(numbers if has_z else numbers[:2] if has_y else numbers[0])


def verb_of(access: Op) -> str:
    return {Effect.READ: "reads", Effect.WRITE: "writes"}.get(effect_of(access.parsed) or Effect.ATOMIC, "updates")


def condition_of(fault: Fault) -> str:
    """What starts the message of a doubtful fault."""
    if fault.doubt is None:
        return ""
    if fault.doubt.is_loop:
        return "if the loop runs that far, "
    return f"if {selector_name(fault.doubt)} leads here, "


def selector_name(doubt: Doubt) -> str:
    return shortened(doubt.selector.name) if doubt.selector and doubt.selector.name else "the branch"


def way_to(fault: Fault) -> tuple[Related, ...]:
    """The notes for the branch that it hangs on, and for the calls that lead to it."""
    notes = [Related(call.statement, None, "it is reached through this call") for call in reversed(fault.calls)]
    if fault.doubt:
        what = "how often this loop runs" if fault.doubt.is_loop else "the way taken here"
        notes.insert(0, Related(fault.doubt.branch.statement, None, f"{what} depends on a value from outside"))
    return tuple(notes)
