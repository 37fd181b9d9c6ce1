"""The execution and memory scopes that Vulkan has, and the stages that have each."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Condition, ParsedOp, Problem, op_rule
from spv_lsp.checks.codes.environments import SCOPE_NOT_ALLOWED, standalone
from spv_lsp.checks.queries import (
    ATOMICS,
    TYPE_SOURCES,
    VULKAN,
    keyword_span,
    once_for,
    own_parts,
    reached_from,
    span_of_type,
    under,
)
from spv_lsp.checks.queries.module_head import not_requiring, with_model
from spv_lsp.checks.queries.types import BARRIERS
from spv_lsp.model.types import CooperativeMatrixType

_WITH_WORKGROUPS = ("GLCompute", "TaskEXT", "MeshEXT", "TaskNV", "MeshNV", "TessellationControl")
_WORKGROUPS = "only compute, task, mesh and tessellation control shaders have the {} scope Workgroup"
_WITH_SHADER_CALLS = ("RayGenerationKHR", "IntersectionKHR", "AnyHitKHR", "ClosestHitKHR", "MissKHR", "CallableKHR")

# The stage comes first: a barrier in a compute shader then does not depend on the target.
# A Kernel is no stage of Vulkan's at all, which has its own code.
_WITHOUT_WORKGROUPS = reached_from(lambda stage: stage.model not in (*_WITH_WORKGROUPS, "Kernel")) & VULKAN
_WITHOUT_SHADER_CALLS = reached_from(lambda stage: stage.model not in _WITH_SHADER_CALLS) & VULKAN
_IN_OLD_TESSELLATION = (
    reached_from(lambda stage: stage.model == "TessellationControl") & with_model("memory_model", "GLSL450") & VULKAN
)
_WITHOUT_SUBGROUPS = not_requiring("SubgroupVoteKHR", "SubgroupBallotKHR", "GroupNonUniform") & under(
    "Vulkan", lambda one: one.version == (1, 0)
)


def _problem(op: ParsedOp, name: str, message: str, rule: str, condition: Condition = VULKAN) -> Problem:
    return SCOPE_NOT_ALLOWED.at(keyword_span(op, name), message, spec=standalone(rule), only_in=condition)


@op_rule("ControlBarrier", emits=[SCOPE_NOT_ALLOWED])
def scope_not_allowed_for_execution(op: ParsedOp) -> Iterator[Problem]:
    scope = op.keyword("execution_scope")
    if scope == "Workgroup":
        message = f"in Vulkan {_WORKGROUPS.format('execution')}"
        yield _problem(op, "execution_scope", message, "None-04637", _WITHOUT_WORKGROUPS)
    elif scope != "Subgroup":
        message = f"in Vulkan the execution scope is Workgroup or Subgroup, not {scope}"
        yield _problem(op, "execution_scope", message, "None-04636")


@op_rule(emits=[SCOPE_NOT_ALLOWED], among=lambda kind: kind.is_spirv and kind.key.startswith("GroupNonUniform"))
def scope_not_allowed_for_group(op: ParsedOp) -> Iterator[Problem]:
    if (scope := op.keyword("execution_scope")) not in ("Subgroup", None):
        yield _problem(op, "execution_scope", f"in Vulkan {op.name} runs in a Subgroup, not a {scope}", "None-04642")


@op_rule(*BARRIERS, *ATOMICS, emits=[SCOPE_NOT_ALLOWED])
def scope_not_allowed_for_memory(op: ParsedOp) -> Iterator[Problem]:
    scope = op.keyword("memory_scope")
    if scope == "CrossDevice":
        yield _problem(op, "memory_scope", "Vulkan has no memory scope CrossDevice; use Device", "None-04638")
    elif scope == "ShaderCallKHR":
        message = "in Vulkan only ray tracing shaders have the memory scope ShaderCallKHR"
        yield _problem(op, "memory_scope", message, "None-04640", _WITHOUT_SHADER_CALLS)
    elif scope == "Subgroup":
        message = "in Vulkan 1.0 the memory scope Subgroup needs the capability SubgroupBallotKHR or SubgroupVoteKHR"
        yield _problem(op, "memory_scope", message, "SubgroupVoteKHR-07951", _WITHOUT_SUBGROUPS)
    elif scope == "Workgroup":
        message = "in the memory model GLSL450 the memory scope Workgroup is not for tessellation control shaders"
        yield _problem(op, "memory_scope", message, "ExecutionModel-07320", _IN_OLD_TESSELLATION)
        if op.keyword("execution_scope") != "Workgroup":  # which the same stages lack
            message = f"in Vulkan {_WORKGROUPS.format('memory')}"
            yield _problem(op, "memory_scope", message, "None-07321", _WITHOUT_WORKGROUPS)


@op_rule(*TYPE_SOURCES, "Constant", "KHR.CooperativeMatrixLoad", emits=[SCOPE_NOT_ALLOWED], only_in=VULKAN)
def scope_not_allowed_for_matrix(op: ParsedOp) -> Iterator[Problem]:
    for part in own_parts(op):
        if isinstance(part, CooperativeMatrixType) and part.use and part.scope not in ("Workgroup", "Subgroup"):
            message = f"in Vulkan a cooperative matrix has the scope Subgroup or Workgroup, not {part.scope}"
            rule, condition = standalone("Scope-12243"), once_for(part.scope)
            yield SCOPE_NOT_ALLOWED.at(span_of_type(op, part), message, spec=rule, only_in=condition)
            return
