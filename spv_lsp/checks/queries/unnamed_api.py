"""Silence must not pass for a verdict: where no client API is named, say so if the likely one would find something.

The API is never guessed, so its rules give no warning then. They still run, on the presumption that a shader is for
Vulkan and a kernel for OpenCL, and all that they find in a module becomes one information.
"""

from __future__ import annotations

from dataclasses import replace

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.codes.environments import API_NOT_NAMED
from spv_lsp.ir.nodes import Statement
from spv_lsp.lit.checkpoints import Checkpoint
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.module import entry_points, module_body
from spv_lsp.targets.environment import Environment, lowest_environment
from spv_lsp.targets.target import api_of


def presumed_environment(op: Statement, context: Context) -> Environment | None:
    """None if anything names an API, and for a module that nothing can run yet, such as a library."""
    body = module_body(op)
    is_named = context.devices or context.test_environment
    return _presumed(body.owner, context) if body and body.owner and not is_named else None


@query
def _presumed(module: Statement, context: Context) -> Environment | None:
    targets, requires, api = context.targets(module), context.requires(module), api_of(module, None)
    if api is None or any(target.api for target in targets) or not entry_points(module, context):
        return None
    if not context.is_valid(module.parsed) or _has_broken_target(module, context):  # which may be meant to name it
        return None
    stating = requires or next(iter(targets), None)
    return lowest_environment(api, stating.version if stating else None)


def _has_broken_target(module: Statement, context: Context) -> bool:
    around = (module, *context.ancestors(module))
    return any("target_env" in op.parsed.template and not op.parsed.is_verifiable for op in around if op.parsed.spec)


def as_information(problem: Problem, op: Statement) -> Problem:
    """For a problem that counts only under the presumed API."""
    api = problem.presumed_api
    message = f"{api}'s rules are off, since no client API is named; they would say: {problem.message}"
    information = API_NOT_NAMED.at(problem.span, message, at=problem.at, duplicate_key=module_body(problem.at or op))
    return replace(information, checkpoint=Checkpoint.NONE)  # a lit test says by its RUN lines what it is for
