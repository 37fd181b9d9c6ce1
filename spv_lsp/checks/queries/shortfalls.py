"""The wording of what a target or a `requires` triple lacks."""

from __future__ import annotations

from dataclasses import dataclass, replace

from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.codes.target import MISSING_CAPABILITY, MISSING_EXTENSION, VERSION_TOO_HIGH, VERSION_TOO_LOW
from spv_lsp.ir.nodes import Statement
from spv_lsp.targets.counterparts import counterpart
from spv_lsp.targets.requirements import Requirement, RequirementUse, describe, spell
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
    """A problem that a change to a triple mends. `ide.fixes` makes the edits, on request."""

    need: Requirement
    target: Target  # a `requires` without an owner is the triple in the problem's own statement
    related_needs: tuple[Requirement, ...] = ()  # the op's other unmet needs, which can favour one alternative
    # It takes Kernel in a shader, or Shader in a kernel. That silences MLIR, and no driver takes the result.
    crosses_sides: bool = False


def shortfall(
    need: Requirement, target: Target, subject: str, span: Span, severity: Severity = Severity.WARNING, ending: str = ""
) -> Shortfall:
    """The subject can be followed by "needs"."""
    code, message = CODES[need.kind], f"{subject} {_lack(need, target)}{ending}"
    crosses = crosses_sides(target.listed, need, api_of(target.owner, target))
    notes = declaration(target)
    return Shortfall(
        code.name, message, span, severity, notes, code.spec[0], need=need, target=target, crosses_sides=crosses
    )


def shortfall_of_op(op: Statement, use: RequirementUse, target: Target, severity: Severity, ending: str) -> Shortfall:
    """For a math op of the other side's instruction set, it offers the one of this side."""
    api = api_of(target_scope_of(op), target)
    crosses = crosses_sides(target.listed, use.need, api)
    other = counterpart(op.parsed) if crosses and op.word(use.span) == op.parsed.name else None
    advice = f"; a {'shader' if api == 'Vulkan' else 'kernel'} has {other} for this" if other else ""
    problem = shortfall(use.need, target, use.subject, use.span, severity, advice + ending)
    return replace(problem, crosses_sides=crosses, suggestion=other)


def _lack(need: Requirement, target: Target) -> str:
    name = target.name
    if not need.names:
        wanted = (
            f"needs {describe(need)}"
            if need.kind == "min-version"
            else f"exists only up to SPIR-V {spell(need.version)}"
        )
        return f"{wanted}, but {name} has {spell(target.version or need.version)}"
    if target.preset:
        return f"needs {describe(need)}, which {name} does not guarantee{_way_in(target.api, need)}"
    return f"needs {describe(need)}" + ("" if name in ("the target", "the triple") else f", which {name} lacks")


def _way_in(api: str | None, need: Requirement) -> str:
    from spv_lsp.devices import opencl_support
    from spv_lsp.dialect import vulkan

    enablers = vulkan.capability_enablers if need.kind == "capability" else vulkan.extension_enablers
    for name in need.names:
        if ways := opencl_support.enablers(name) if api == "OpenCL" else vulkan.describe(enablers(name)):
            return f"; {name if len(need.names) > 1 else 'it'} comes with {ways[0]}"
    return ""


def declaration(target: Target) -> tuple[Related, ...]:
    writer, triple = target.writer, target.written
    if writer is None or triple is None:
        return ()
    what = "'requires' is written here" if target.is_requires else "the target is declared here"
    return (Related(writer, Span(triple.version.span.start, triple.extension_list.end), what),)
