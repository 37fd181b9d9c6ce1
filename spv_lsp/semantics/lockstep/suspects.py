"""Whether a kernel is worth a run. Most shaders have no barrier, no workgroup memory and no computed index."""

from __future__ import annotations

from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.semantics.accesses import access_of, base_of, has_nothing_fixed, indices_of, is_workgroup_memory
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


def is_suspect(op: ParsedOp) -> bool:
    """By its kind and its types alone. A pointer's indices count at the access chain, not at the load or the store."""
    verdict: bool | None = op.memo.get(is_suspect)
    if verdict is None:
        verdict = op.memo[is_suspect] = _is_suspect(op)
    return verdict


def _is_suspect(op: ParsedOp) -> bool:
    effect = effect_of(op)
    if effect not in (Effect.READ, Effect.WRITE, Effect.ATOMIC, Effect.INDEX):
        return effect in (Effect.BARRIER, Effect.GROUP, Effect.CALL)
    base = base_of(op)
    if base is None:
        return False
    has_indices = effect is Effect.INDEX or not op.is_spirv
    is_shared = effect is not Effect.INDEX and is_workgroup_memory(base.type)
    return is_shared or (has_indices and not has_nothing_fixed(base.type))


@query
def _callees_if_harmless(function: Statement, context: Context) -> list[Statement] | None:
    """None if one of its own ops can be at fault."""
    callees, owners = [], [function]
    for owner in owners:  # which grows meanwhile
        for block in [block for region in owner.regions for block in context.skeleton(region)]:
            for statement in context.effects(block):
                if statement.regions:
                    owners.append(statement)
                if not is_suspect(statement.parsed):
                    continue
                op, effect = Op(statement, context), effect_of(statement.parsed)
                if effect is Effect.CALL:
                    callees += [callee.statement] if (callee := op.symbol()) else []
                elif _can_be_at_fault(op, effect):
                    return None
    return callees


def _can_be_at_fault(op: Op, effect: Effect | None) -> bool:
    if effect is Effect.INDEX:
        return any(index.may_pass_an_end for index in indices_of(op))
    if op.parsed.is_spirv or effect in (Effect.BARRIER, Effect.GROUP):
        return True
    access = access_of(op.statement, op.context)
    return access is not None and (access.is_shared or any(index.may_pass_an_end for index in access.indices))
