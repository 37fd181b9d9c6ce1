"""What Vulkan asks of a module's resources and capabilities, beyond the rules of SPIR-V."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import Stage, context_rule
from spv_lsp.checks.codes.examples import shader
from spv_lsp.checks.queries.module import (
    entry_points,
    for_vulkan,
    has_decoration,
    module_body,
    pointer_of,
    vulkan_target,
    warning,
)
from spv_lsp.checks.rules.spirv.instructions.memory import BUFFER_CLASSES, without_array
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import StructType
from spv_lsp.targets.requirement_uses import requirement_uses_of
from spv_lsp.targets.requirements import RequirementUse
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import listing, shortened

_BUFFER = "spirv.GlobalVariable @data %s: !spirv.ptr<%s, StorageBuffer>"
_ARRAY = "!spirv.array<64 x f32, stride=4>"
_STRUCT = f"!spirv.struct<({_ARRAY} [0])>"

UNBOUND_RESOURCE = code(
    "unbound-resource",
    """Vulkan finds each buffer and image by its descriptor set and binding, so a variable in StorageBuffer, Uniform
    or UniformConstant needs both.""",
    bad=shader(_BUFFER % ("", _STRUCT), vulkan=True),
    good=shader(_BUFFER % ("bind(0, 1) ", _STRUCT), vulkan=True),
    severity=Severity.WARNING,
)
RESOURCE_TYPE = code(
    "resource-type",
    """In Vulkan, a variable in StorageBuffer or Uniform is a struct or an array of structs, one in PushConstant is a
    struct, and one in UniformConstant is an image or an array of images.""",
    bad=shader(_BUFFER % ("bind(0, 1) ", _ARRAY), vulkan=True),
    good=shader(_BUFFER % ("bind(0, 1) ", _STRUCT), vulkan=True),
    severity=Severity.WARNING,
)
CAPABILITY_NOT_IN_VULKAN = code(
    "capability-not-in-vulkan",
    """The module declares or needs a capability that no version, feature or extension of Vulkan enables. Most such
    capabilities are OpenCL's.""",
    bad=shader(capabilities="Shader, Linkage", vulkan=True),
    good=shader(vulkan=True),
    severity=Severity.WARNING,
)

_BOUND_CLASSES = ("StorageBuffer", "Uniform", "UniformConstant")


def _is_unbound(op: ParsedOp) -> bool:
    pointer = pointer_of(op)
    is_bound = has_decoration(op, "DescriptorSet") and has_decoration(op, "Binding")
    return pointer is not None and pointer.storage_class in _BOUND_CLASSES and not is_bound


@context_rule("GlobalVariable", stage=Stage.ADVICE, when=_is_unbound)
def resource_is_bound(op: Statement, context: Context) -> Iterator[Problem]:
    symbol = op.parsed.symbol
    if symbol and for_vulkan(op, context):
        message = f"Vulkan needs a descriptor set and a binding for @{shortened(symbol.name)}; add bind(set, binding)"
        yield warning(UNBOUND_RESOURCE, message, symbol.span)


def _wanted_type(op: ParsedOp) -> str | None:
    """What a variable would have to be, if it is not."""
    pointer = pointer_of(op)
    if pointer is None:
        return None
    resource = pointer.element if pointer.storage_class == "PushConstant" else without_array(pointer.element)
    if pointer.storage_class in BUFFER_CLASSES and not isinstance(resource, StructType):
        return "a struct"
    is_plain_data = resource.kind in ("int", "float", "vector", "matrix", "struct", "array", "rtarray")
    return "an image" if pointer.storage_class == "UniformConstant" and is_plain_data else None


@context_rule("GlobalVariable", stage=Stage.ADVICE, when=_wanted_type)
def resource_has_its_type(op: Statement, context: Context) -> Iterator[Problem]:
    pointer = pointer_of(op.parsed)
    if pointer and for_vulkan(op, context):
        message = f"in Vulkan a variable in {pointer.storage_class} must be {_wanted_type(op.parsed)}"
        yield warning(RESOURCE_TYPE, f"{message}, not {shortened(str(pointer.element))}", op.parsed.span_of("type"))


def _is_foreign(capability: str) -> bool:
    from spv_lsp.dialect import khronos, vulkan

    # A fork's own capability is in neither table.
    return khronos.knows_keyword("Capability", capability) and not vulkan.capability_enablers(capability)


@context_rule("module", stage=Stage.ADVICE, when=lambda parsed: parsed.is_spirv and "vce_triple" in parsed.attributes)
def declared_capabilities_are_vulkans(op: Statement, context: Context) -> Iterator[Problem]:
    requires = context.requires(op)
    if requires and for_vulkan(op, context):
        for keyword in requires.triple.capabilities:
            if _is_foreign(keyword.name):
                span = requires.triple.span if requires.triple.alias else keyword.span
                yield warning(CAPABILITY_NOT_IN_VULKAN, f"Vulkan does not allow the capability {keyword.name}", span)


def _foreign_demands(op: ParsedOp) -> list[RequirementUse]:
    needed = (demand for demand in requirement_uses_of(op) if demand.need.kind == "capability")
    return [demand for demand in needed if all(map(_is_foreign, demand.need.names))]


def _may_need_foreign(op: ParsedOp) -> bool:
    """Declarations and group ops show an OpenCL capability, and are few: each of these ops has to watch the target."""
    is_declaration = op.key in ("module", "func", "GlobalVariable", "EntryPoint", "ExecutionMode")
    return op.is_spirv and (is_declaration or "Group" in op.key) and bool(_foreign_demands(op))


@context_rule(stage=Stage.ADVICE, when=_may_need_foreign)
def needed_capabilities_are_vulkans(op: Statement, context: Context) -> Iterator[Problem]:
    """For a module without `requires`, whose triple --spirv-update-vce will take from what the target lists."""
    target = vulkan_target(op, context)
    if not target or context.requires(op) or not entry_points(op, context):
        return
    for demand in {demand.need: demand for demand in _foreign_demands(op.parsed)}.values():
        if target.meets(demand.need):  # or else the capability is reported as missing
            message = f"{demand.subject} needs the capability {listing(demand.need.names)}, which Vulkan does not allow"
            yield replace(
                warning(CAPABILITY_NOT_IN_VULKAN, message, demand.span), duplicate_key=(module_body(op), demand.need)
            )
