"""What a rule can give as its `only_in`. Conditions combine with `&` and `|`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from spv_lsp.checks.api.problem import Condition, Problem, Related, where
from spv_lsp.checks.queries.device_shortfalls import stopping
from spv_lsp.checks.queries.environments import target_environments
from spv_lsp.checks.queries.origins import is_understood
from spv_lsp.checks.queries.unnamed_api import presumed_environment
from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.call_graph import Stage, function_around, route_to, stages_of
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.module import entry_points, function_named, module_body
from spv_lsp.targets.environment import Environment
from spv_lsp.text.spelling import shortened


@query
def _execution_models(module: Statement, context: Context) -> frozenset[str | None]:
    entries = (entry.parsed for entry in entry_points(module, context))
    return frozenset(entry.keyword("execution_model") if context.is_valid(entry) else None for entry in entries)


def execution_models(op: Statement, context: Context) -> frozenset[str | None]:
    """Those of all entry points of the module around an op. None stands for one with an error."""
    body = module_body(op)
    return _execution_models(body.owner, context) if body and body.owner else frozenset()


@query
def _kind(module: Statement, context: Context) -> Literal["shader", "kernel"] | None:
    """None while it is unfinished. What makes a shader is the capability, which a shader's entry point needs anyway."""
    requires, models = context.requires(module), _execution_models(module, context)
    capabilities = (requires.capabilities if requires else None) or frozenset()
    if not models and "Linkage" not in capabilities:
        return None
    return "shader" if "Shader" in capabilities or models - {None, "Kernel"} else "kernel"


def _kind_around(op: Statement, context: Context) -> str | None:
    body = module_body(op)
    return _kind(body.owner, context) if body and body.owner else None


# A module is finished if it has an entry point, or is a library and says so by requiring Linkage. No pass is then still
# to add what spirv-val wants.
FINISHED = where(_kind_around)
# A finished module that is held to the rules for shaders, from which kernels are exempt.
SHADER = where(lambda op, context: _kind_around(op, context) == "shader")


@query
def _has_unknown_op(module: Statement, context: Context) -> bool:
    ops = (op for block in context.blocks(module.regions[0]) for op in context.ops(block))
    return not all(is_understood(op.parsed) for op in ops)


# For a problem that says an op is missing from a module: one that is misspelt or half typed may be meant as that op.
ALL_OPS_KNOWN = where(
    lambda op, context: (body := module_body(op)) and body.owner and not _has_unknown_op(body.owner, context)
)


def under(api: str, holds: Callable[[Environment], bool] = lambda _: True) -> Condition:
    """A finished module that is `meant_for` a client API."""
    return meant_for(api, holds) & FINISHED


def meant_for(api: str, holds: Callable[[Environment], bool] = lambda _: True) -> Condition:
    """Code for a client API, in a version and with features, of which something holds.

    Where only configured devices make a problem count, its message gains their names.
    """

    def is_affected(environment: Environment) -> bool:
        return environment.api == api and holds(environment)

    def apply(problem: Problem, op: Statement, context: Context) -> Problem | None:
        is_own = any(map(is_affected, target_environments(op, context)))
        among = context.devices_for(op)
        stopped = [device for one, devices in among.environments.items() if is_affected(one) for device in devices]
        if stopped:
            return stopping(problem, stopped, among, names_them=not is_own)
        if is_own:
            return problem
        presumed = presumed_environment(op, context)
        return replace(problem, presumed_api=api) if presumed and is_affected(presumed) else None

    return Condition(apply, api)


VULKAN = under("Vulkan")
OPENCL = under("OpenCL")


def reached_from(is_forbidden: Callable[[Stage], bool]) -> Condition:
    """The op is in a function that an entry point of such a stage reaches.

    The message gains ", but the Vertex entry point @main reaches it", and notes show the calls on the way.
    """

    def apply(problem: Problem, op: Statement, context: Context) -> Problem | None:
        function = function_around(op)
        stage = next(filter(is_forbidden, stages_of(function, context)), None) if function else None
        if function is None or stage is None:
            return None
        entry, *calls = route_to(function, stage, context)
        symbol = function_named(entry.parsed)
        name = f"the {stage.model} entry point @{shortened(symbol.name if symbol else '')}"
        notes = [Related(entry, entry.parsed.span_of("execution_model"), f"{name} is declared here")]
        notes += [Related(call, None, "it gets there through this call") for call in calls]
        return replace(problem, message=f"{problem.message}, but {name} reaches it", related=(*problem.related, *notes))

    return Condition(apply)
