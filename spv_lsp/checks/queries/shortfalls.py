"""The wording of what a target or a `requires` triple lacks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.codes.target import MISSING_CAPABILITY, MISSING_EXTENSION, VERSION_TOO_HIGH, VERSION_TOO_LOW
from spv_lsp.ir.nodes import Statement
from spv_lsp.requirements.instruction_sets import counterpart, counterpart_fixes
from spv_lsp.targets.requirement import Requirement, RequirementUse, describe, spell
from spv_lsp.targets.target import Target, api_of, target_scope_of
from spv_lsp.targets.triple import crosses_sides
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span

CODES = {
    "capability": MISSING_CAPABILITY,
    "extension": MISSING_EXTENSION,
    "min-version": VERSION_TOO_LOW,
    "max-version": VERSION_TOO_HIGH,
}


@dataclass(eq=False, slots=True, kw_only=True)
class Shortfall(Problem):
    """A problem that a change to a triple mends. `fixes/triples.py` makes the edits, on request."""

    requirement: Requirement
    target: Target  # a `requires` without an owner is the triple in the problem's own statement
    related_requirements: tuple[Requirement, ...] = ()  # the op's other unmet ones, which can favour one alternative
    # It takes Kernel in a shader, or Shader in a kernel. That silences MLIR, and no driver takes the result.
    crosses_sides: bool = False


def shortfall(
    requirement: Requirement,
    target: Target,
    subject: str,
    span: Span,
    severity: Severity = Severity.WARNING,
    ending: str = "",
) -> Shortfall:
    """The subject can be followed by "needs"."""
    code, message = CODES[requirement.kind], f"{subject} {_lack(requirement, target)}{ending}"
    crosses = crosses_sides(target.listed, requirement, api_of(target.owner, target))
    notes = declaration(target)
    return Shortfall(
        code.name,
        message,
        span,
        severity,
        notes,
        code.spec[0],
        requirement=requirement,
        target=target,
        crosses_sides=crosses,
    )


def shortfall_of_op(op: Statement, use: RequirementUse, target: Target, severity: Severity, ending: str) -> Shortfall:
    """For a math op of the other side's instruction set, it offers the one of this side."""
    api = api_of(target_scope_of(op), target)
    crosses = crosses_sides(target.listed, use.requirement, api)
    other = counterpart(op.parsed) if crosses and op.word(use.span) == op.parsed.name else None
    advice = f"; a {'shader' if api == 'Vulkan' else 'kernel'} has {other} for this" if other else ""
    problem = shortfall(use.requirement, target, use.subject, use.span, severity, advice + ending)
    return replace(problem, crosses_sides=crosses, fixes=counterpart_fixes if other else None)


def _lack(requirement: Requirement, target: Target) -> str:
    name = target.name
    if not requirement.names:
        wanted = (
            f"needs {describe(requirement)}"
            if requirement.kind == "min-version"
            else f"exists only up to SPIR-V {spell(requirement.version)}"
        )
        return f"{wanted}, but {name} has {spell(target.version or requirement.version)}"
    if target.preset:
        return f"needs {describe(requirement)}, which {name} does not guarantee{_way_in(target.api, requirement)}"
    return f"needs {describe(requirement)}" + ("" if name in ("the target", "the triple") else f", which {name} lacks")


@lru_cache(maxsize=1024)
def _way_in(api: str | None, requirement: Requirement) -> str:
    from spv_lsp.devices import opencl_support
    from spv_lsp.spec import vulkan

    enablers = vulkan.capability_enablers if requirement.kind == "capability" else vulkan.extension_enablers
    for name in requirement.names:
        if ways := opencl_support.enablers(name) if api == "OpenCL" else vulkan.describe(enablers(name)):
            return f"; {name if len(requirement.names) > 1 else 'it'} comes with {ways[0]}"
    return ""


def declaration(target: Target) -> tuple[Related, ...]:
    writer, triple = target.writer, target.written
    if writer is None or triple is None:
        return ()
    what = "'requires' is written here" if target.is_requires else "the target is declared here"
    return (Related(writer, Span(triple.version.span.start, triple.extension_list.end), what),)
