"""The client APIs that an op is meant for: those of its targets or RUN lines, and of the configured devices."""

from __future__ import annotations

from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.context import Context, query
from spv_lsp.targets.environment import Environment, environment_of
from spv_lsp.targets.target import target_scope_of


@query
def _of_targets(target_scope: Statement, context: Context) -> tuple[Environment, ...]:
    requires = context.requires(target_scope)
    found = (environment_of(target, requires) for target in context.targets(target_scope))
    return tuple(dict.fromkeys(filter(None, found))) or tuple(filter(None, [context.test_environment]))


def target_environments(op: Statement, context: Context) -> tuple[Environment, ...]:
    """Most edits of a target leave these as they are, and so check no op again that has asked only this."""
    target_scope = target_scope_of(op)
    if target_scope:
        return _of_targets(target_scope, context)
    found = environment_of(context.default_target, None)
    return (found,) if found else ()


def environments(op: Statement, context: Context) -> tuple[Environment, ...]:
    """Each once. Prefer `conditions.under`, which also says which devices a problem stops."""
    own = target_environments(op, context)
    return tuple(dict.fromkeys([*own, *context.devices_for(op).environments])) if context.devices else own
