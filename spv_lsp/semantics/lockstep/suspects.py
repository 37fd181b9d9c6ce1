"""Whether a kernel is worth a run. Most shaders have no barrier, no workgroup memory and no computed index."""

from __future__ import annotations

from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.accesses import indices_of, is_workgroup_memory
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.effects import Effect, effect_of
from spv_lsp.semantics.view import Op

DEEPEST_CALL = 8


def may_have_faults(kernel: Statement, context: Context) -> bool:
    depths = {kernel: 0}
    pending = [kernel]
    for function in pending:  # which grows meanwhile
        callees = _callees_if_harmless(function, context)
        if callees is None:
            return True
        for callee in callees if depths[function] < DEEPEST_CALL else ():
            if callee not in depths:
                depths[callee] = depths[function] + 1
                pending.append(callee)
    return False


@query
def _callees_if_harmless(function: Statement, context: Context) -> list[Statement] | None:
    """None if one of its own ops can be at fault."""
    callees, owners = [], [function]
    for owner in owners:  # which grows meanwhile
        for block in [block for region in owner.regions for block in context.skeleton(region)]:
            for statement in context.effects(block):
                effect = effect_of(statement.parsed)
                if statement.regions:
                    owners.append(statement)
                if effect is Effect.CALL and (callee := Op(statement, context).symbol()):
                    callees.append(callee.statement)
                elif effect and _can_be_at_fault(statement, effect, context):
                    return None
    return callees


def _can_be_at_fault(op: Statement, effect: Effect, context: Context) -> bool:
    parsed = op.parsed
    if effect is Effect.INDEX:
        return any(index.may_pass_an_end for index in indices_of(Op(op, context)))
    if effect in (Effect.READ, Effect.WRITE, Effect.ATOMIC) and parsed.is_spirv:
        return bool(parsed.uses) and is_workgroup_memory(parsed.uses[0].type)
    return effect not in (Effect.CALL, Effect.UNKNOWN)
