"""The math ops come in two sets: GL for shaders, and CL for kernels."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, Context, Problem, Severity, Statement, context_rule, query
from spv_lsp.checks.queries import FINISHED, module_body
from spv_lsp.checks.queries.conditions import execution_models
from spv_lsp.requirements.instruction_sets import counterpart, counterpart_fixes

WRONG_INSTRUCTION_SET = Code(
    "wrong-instruction-set",
    Severity.WARNING,
    """The ops `spirv.GL.*` are for shaders, and `spirv.CL.*` for kernels. spirv-val accepts either set anywhere, but
    a driver knows only its own. Most ops have a counterpart in the other set, such as `spirv.GL.Exp` for
    `spirv.CL.exp`.""",
    spec=["Vulkan#spirvenv-module-validation", "OpenCL"],
)

_CAPABILITIES = {"GL": "Shader", "CL": "Kernel"}


@query
def _foreign_set(module: Statement, context: Context) -> str | None:
    """The set that a module cannot use, unless its target lacks that set's capability, which is an error already."""
    models, requires, target = execution_models(module, context), context.requires(module), context.target(module)
    sides = {"Kernel" if model == "Kernel" else "Shader" for model in models if model}
    sides = sides or {"Shader", "Kernel"} & ((requires.capabilities if requires else None) or set())
    foreign = "CL" if sides == {"Shader"} else "GL" if sides == {"Kernel"} else None
    is_error = foreign and target and _CAPABILITIES[foreign] not in (target.capabilities or ())
    return None if is_error else foreign


def _is_foreign(op: Statement, context: Context) -> bool:
    body = module_body(op)
    return bool(body and body.owner and _foreign_set(body.owner, context) == op.parsed.key[:2])


@context_rule(emits=[WRONG_INSTRUCTION_SET], among=lambda kind: kind.spec and kind.spec.extended, only_in=FINISHED)
def wrong_instruction_set(op: Statement, context: Context) -> Iterator[Problem]:
    if _is_foreign(op, context):
        other = counterpart(op.parsed)
        sides = (
            "kernels, and this module is a shader"
            if op.parsed.key[:2] == "CL"
            else "shaders, and this module is a kernel"
        )
        message = f"{op.parsed.name} is for {sides}{f'; use {other}' if other else ''}"
        yield WRONG_INSTRUCTION_SET.at(None, message, fixes=counterpart_fixes)
