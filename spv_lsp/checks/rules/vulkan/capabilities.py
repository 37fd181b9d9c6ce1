"""The capabilities that Vulkan does not have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from spv_lsp.checks.api import (
    Code,
    Context,
    OpKind,
    ParsedOp,
    Problem,
    Severity,
    Statement,
    context_rule,
    listing,
    op_rule,
)
from spv_lsp.checks.queries import VULKAN, module_body
from spv_lsp.model.attributes import TripleAttr
from spv_lsp.requirements.of_ops import group_key, requirement_uses_of, requirements_in_key
from spv_lsp.targets.requirement import Requirement, RequirementUse

CAPABILITY_NOT_IN_VULKAN = Code(
    "capability-not-in-vulkan",
    Severity.WARNING,
    """The module declares or needs a capability that no version, feature or extension of Vulkan enables. Most such
    capabilities are OpenCL's.""",
    spec=["VUID-VkShaderModuleCreateInfo-pCode-08739"],
)


def _is_foreign(capability: str) -> bool:
    from spv_lsp.spec import khronos, vulkan

    # A fork's own capability is in neither table.
    return khronos.knows_keyword("Capability", capability) and not vulkan.capability_enablers(capability)


@op_rule("module", emits=[CAPABILITY_NOT_IN_VULKAN], when=lambda op: op.is_spirv, only_in=VULKAN)
def capability_not_in_vulkan(op: ParsedOp) -> Iterator[Problem]:
    triple = op.attributes.get("vce_triple")
    if isinstance(triple, TripleAttr):
        for keyword in triple.capabilities:
            if _is_foreign(keyword.name):
                span = triple.span if triple.alias else keyword.span
                yield CAPABILITY_NOT_IN_VULKAN.at(span, f"Vulkan does not allow the capability {keyword.name}")


def _needs_foreign(requirement: Requirement) -> bool:
    return requirement.kind == "capability" and all(map(_is_foreign, requirement.names))


def _foreign_uses(op: ParsedOp) -> list[RequirementUse]:
    return [use for use in requirement_uses_of(op) if _needs_foreign(use.requirement)]


def _may_require_foreign(kind: OpKind) -> bool:
    """Declarations and group ops are those that show an OpenCL capability."""
    is_declaration = kind.key in ("module", "func", "GlobalVariable", "EntryPoint", "ExecutionMode")
    return kind.is_spirv and (is_declaration or "Group" in kind.key)


@lru_cache(maxsize=1024)
def _holds_foreign(key: frozenset[object]) -> bool:
    return any(map(_needs_foreign, requirements_in_key(key)))


@context_rule(
    emits=[CAPABILITY_NOT_IN_VULKAN],
    among=_may_require_foreign,
    when=lambda op: _holds_foreign(group_key(op)),
    only_in=VULKAN,
)
def capability_not_in_vulkan_for_op(op: Statement, context: Context) -> Iterator[Problem]:
    """For a module without `requires`, whose triple --spirv-update-vce will take from what the target lists."""
    body = module_body(op)
    if not (body and body.owner and context.target(body.owner)) or context.requires(body.owner):
        return
    for use in {use.requirement: use for use in _foreign_uses(op.parsed)}.values():
        target = context.target(op)
        if target and target.meets(use.requirement):  # or else the capability is reported as missing
            message = (
                f"{use.subject} needs the capability {listing(use.requirement.names)}, which Vulkan does not allow"
            )
            yield replace(
                CAPABILITY_NOT_IN_VULKAN.at(use.span, message), duplicate_key=(module_body(op), use.requirement)
            )
