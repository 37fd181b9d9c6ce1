"""The client APIs that an op is meant for."""

from __future__ import annotations

from spv_lsp.checks.api.context import Context, query
from spv_lsp.ir.nodes import Statement
from spv_lsp.targets.environment import Environment, environment_of
from spv_lsp.targets.target import target_scope_of


@query
def _environments(target_scope: Statement, context: Context) -> tuple[Environment, ...]:
    found = environment_of(context.target(target_scope), context.requires(target_scope))
    return (found,) if found else ()


def environments(op: Statement, context: Context) -> tuple[Environment, ...]:
    """Most edits of a target leave these as they are, and so check no op again that has asked only this."""
    target_scope = target_scope_of(op)
    if target_scope:
        return _environments(target_scope, context)
    found = environment_of(context.default_target, None)
    return (found,) if found else ()
