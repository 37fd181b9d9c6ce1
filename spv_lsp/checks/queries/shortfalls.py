"""The wording of what a target or a `requires` triple lacks."""

from __future__ import annotations

from dataclasses import dataclass

from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.codes.target import MISSING_CAPABILITY, MISSING_EXTENSION, VERSION_TOO_HIGH, VERSION_TOO_LOW
from spv_lsp.targets.requirements import Requirement, describe, spell
from spv_lsp.targets.target import Target
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span

CODES = {
    "capability": MISSING_CAPABILITY,
    "extension": MISSING_EXTENSION,
    "min-version": VERSION_TOO_LOW,
    "max-version": VERSION_TOO_HIGH,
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
    code, message = CODES[need.kind], f"{subject} {_lack(need, limit)}{ending}"
    return Shortfall(code.name, message, span, severity, declaration(limit), code.spec[0], need=need, limit=limit)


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
