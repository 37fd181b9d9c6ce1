"""The codes and the wording of what a target or a `requires` triple lacks."""

from __future__ import annotations

from dataclasses import dataclass

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.targets.requirements import Requirement, describe, spell
from spv_lsp.targets.target import Target
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span


def _under(triple: str, body: str, models: str = "Logical GLSL450") -> str:
    return f"""
        spirv.module {models} attributes {{
          spirv.target_env = #spirv.target_env<#spirv.vce<{triple}>, #spirv.resource_limits<>>
        }} {{
          {body}
        }}"""


def _function(arguments: str, op: str) -> str:
    return f"""spirv.func @f({arguments}) "None" {{
            {op}
            spirv.Return
          }}"""


_SEVERITIES = """It is an error where MLIR enforces it under a target, and a warning where only spirv-val or a driver
    does, which includes all that a `requires` triple lacks."""
_WIDE = "spirv.GlobalVariable @total : !spirv.ptr<f64, Private>"
_BUFFER = "spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>"
_ELECT = _function("", "%first = spirv.GroupNonUniformElect <Subgroup> : i1")
_WEAK = _function(
    "%p: !spirv.ptr<i32, Workgroup>, %v: i32",
    "%old = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %v, %v : !spirv.ptr<i32, Workgroup>",
)

CODES = {
    "capability": code(
        "missing-capability",
        f"""An op, a keyword, a decoration or a type needs a capability that the target, or the module's `requires`,
        neither lists nor implies. Any one of the capabilities named will do. {_SEVERITIES}""",
        bad=_under("v1.0, [Shader], []", _WIDE),
        good=_under("v1.0, [Shader, Float64], []", _WIDE),
    ),
    "extension": code(
        "missing-extension",
        f"""Code, or a capability in a triple, comes from an extension that is not listed, and that the version has
        not absorbed. {_SEVERITIES}""",
        bad=_under("v1.0, [Shader], []", _BUFFER),
        good=_under("v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]", _BUFFER),
    ),
    "min-version": code(
        "version-too-low",
        f"Code, or a capability or extension in a triple, came with a later version of SPIR-V. {_SEVERITIES}",
        bad=_under("v1.0, [Shader, GroupNonUniform], []", _ELECT),
        good=_under("v1.3, [Shader, GroupNonUniform], []", _ELECT),
    ),
    "max-version": code(
        "version-too-high",
        "An op or a decoration was removed from SPIR-V before this version. Replace it, or lower the version.",
        bad=_under("v1.4, [Kernel], []", _WEAK, "Logical OpenCL"),
        good=_under("v1.3, [Kernel], []", _WEAK, "Logical OpenCL"),
        severity=Severity.WARNING,
    ),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Shortfall(Problem):
    """A problem that a change to a triple mends. `ide.fixes` makes the edits, on request."""

    need: Requirement
    limit: Target  # with neither an owner nor an environment: the triple in the problem's own statement
    related_needs: tuple[Requirement, ...] = ()  # the op's other unmet needs, which can favour one alternative


def shortfall(
    need: Requirement, limit: Target, subject: str, span: Span, severity: Severity = Severity.WARNING, ending: str = ""
) -> Shortfall:
    """The subject can be followed by "needs"."""
    message = f"{subject} {_lack(need, limit)}{ending}"
    return Shortfall(CODES[need.kind], message, span, severity, declaration(limit), need=need, limit=limit)


def _lack(need: Requirement, limit: Target) -> str:
    if limit.is_requires:
        name = "'requires'" if limit.owner else "the triple"
    else:
        name = "the target" if limit.owner else limit.preset or "the default target"
    if not need.names:
        wanted = (
            f"needs {describe(need)}"
            if need.kind == "min-version"
            else f"exists only up to SPIR-V {spell(need.version)}"
        )
        return f"{wanted}, but {name} has {spell(limit.version or need.version)}"
    if limit.preset:
        return f"needs {describe(need)}, which {name} does not guarantee{_vulkan_way(need)}"
    return f"needs {describe(need)}" + ("" if name in ("the target", "the triple") else f", which {name} lacks")


def _vulkan_way(need: Requirement) -> str:
    from spv_lsp.dialect import vulkan

    enablers = vulkan.capability_enablers if need.kind == "capability" else vulkan.extension_enablers
    for name in need.names:
        if ways := vulkan.describe(enablers(name)):
            return f"; {name if len(need.names) > 1 else 'it'} comes with {ways[0]}"
    return ""


def declaration(limit: Target) -> tuple[Related, ...]:
    writer, triple = limit.writer, limit.triple
    if writer is None:
        return ()
    what = "'requires' is written here" if limit.is_requires else "the target is declared here"
    return (Related(writer, Span(triple.version.span.start, triple.extension_list.end), what),)
