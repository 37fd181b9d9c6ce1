"""The decorations that Vulkan allows only in some storage classes and stages, and the one that it requires: Flat."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, Context, ParsedOp, Problem, Severity, Statement, context_rule, listing, op_rule
from spv_lsp.checks.codes.environments import standalone
from spv_lsp.checks.queries import (
    INPUT_AND_OUTPUT,
    RESOURCE_CLASSES,
    VULKAN,
    content_of,
    decoration_key,
    decoration_span,
    has_decoration,
    lacks_decoration,
    span_of_member,
    storage_class_of,
    variable_name,
    variable_pointer,
)
from spv_lsp.checks.queries.declarations import wanted_resource
from spv_lsp.checks.queries.stage_variables import adding_decoration, listed_here, models_listing
from spv_lsp.model.attributes import EnumAttr
from spv_lsp.model.types import BOOL, F64, IntegerType, StructType, VectorType
from spv_lsp.targets.buffer_layout import arrays_around, is_decorated

DECORATION_NOT_IN_VULKAN = Code(
    "decoration-not-in-vulkan",
    Severity.WARNING,
    """Vulkan allows some decorations only in some places. Location, Flat, NoPerspective and Invariant are for inputs
    and outputs, and a binding is for buffers and images. Nothing is interpolated on its way into a vertex shader or
    out of a fragment shader. A conversion rounds to the nearest even number or towards zero.""",
    spec=[
        *map(standalone, ["Flat-04670", "Flat-06201", "Flat-06202", "Location-06672", "Invariant-04677"]),
        *map(standalone, ["DescriptorSet-06491", "FPRoundingMode-04675"]),
        "Vulkan#interfaces-fragmentoutput",
    ],
)
MISSING_FLAT = Code(
    "missing-flat",
    Severity.WARNING,
    """Integers and 64-bit floats cannot be interpolated, so Vulkan needs the decoration Flat on a fragment shader's
    input of such a type, even on a built-in.""",
    spec=[standalone("Flat-04744")],
)

_INTERPOLATIONS = ("Flat", "NoPerspective")  # the serializer writes neither Sample nor Centroid
_OF_RAYS = ("RayPayloadKHR", "IncomingRayPayloadKHR", "HitAttributeKHR", "CallableDataKHR", "IncomingCallableDataKHR")
# The storage classes that messages name, any further ones, and the rule.
_ALLOWED_IN: dict[str, tuple[tuple[str, ...], tuple[str, ...], str]] = {
    "Location": (INPUT_AND_OUTPUT, (*_OF_RAYS, "ShaderRecordBufferKHR"), standalone("Location-06672")),
    **dict.fromkeys(_INTERPOLATIONS, (INPUT_AND_OUTPUT, (), standalone("Flat-04670"))),
    "Invariant": (INPUT_AND_OUTPUT, (), standalone("Invariant-04677")),
    "Index": (("Output",), (), "Vulkan#interfaces-fragmentoutput"),
    **dict.fromkeys(("DescriptorSet", "Binding"), (RESOURCE_CLASSES, (), standalone("DescriptorSet-06491"))),
}
_NOT_INTERPOLATED = {"Input": ("Vertex", "Flat-06202"), "Output": ("Fragment", "Flat-06201")}


@op_rule("GlobalVariable", "Variable", emits=[DECORATION_NOT_IN_VULKAN], only_in=VULKAN)
def decoration_not_in_vulkan(op: ParsedOp) -> Iterator[Problem]:
    pointer = variable_pointer(op)
    if pointer is None or pointer.storage_class == "CrossWorkgroup" or wanted_resource(pointer):
        return  # the storage class itself is wrong
    found = pointer.storage_class
    for name, (classes, further, rule) in _ALLOWED_IN.items():
        if found not in classes + further and (key := decoration_key(op, name)):
            subject = "a binding" if classes is RESOURCE_CLASSES else name
            message = f"in Vulkan {subject} is only for a variable in {listing(classes)}, not in {found}"
            yield DECORATION_NOT_IN_VULKAN.at(decoration_span(op, key), message, spec=rule)
            return
    struct = arrays_around(pointer.element)[1]
    if isinstance(struct, StructType) and found not in INPUT_AND_OUTPUT:
        for index in [index for index, one in enumerate(struct.members) if is_decorated(one, "Invariant")][:1]:
            message = f"in Vulkan Invariant is only for a variable in Input or Output, not in {found}"
            span = span_of_member(op, struct, index, "Invariant")
            yield DECORATION_NOT_IN_VULKAN.at(span, message, spec=standalone("Invariant-04677"))


def _interpolation(op: ParsedOp) -> str | None:
    return next((name for name in _INTERPOLATIONS if has_decoration(op, name)), None)


@context_rule("GlobalVariable", emits=[DECORATION_NOT_IN_VULKAN], when=_interpolation, only_in=VULKAN)
def decoration_not_in_vulkan_for_stage(op: Statement, context: Context) -> Iterator[Problem]:
    storage_class, name = storage_class_of(op.parsed) or "", _interpolation(op.parsed) or ""
    model, rule = _NOT_INTERPOLATED.get(storage_class, ("", ""))
    if entry := models_listing(op, context).get(model):
        yield DECORATION_NOT_IN_VULKAN.at(
            decoration_span(op.parsed, decoration_key(op.parsed, name) or ""),
            f"a {model} shader's {storage_class.lower()} is never interpolated, so Vulkan allows no {name} on it",
            spec=standalone(rule),
            related=listed_here(entry),
        )


@op_rule("FConvert", emits=[DECORATION_NOT_IN_VULKAN], only_in=VULKAN)
def decoration_not_in_vulkan_for_rounding(op: ParsedOp) -> Iterator[Problem]:
    mode = op.attributes.get(decoration_key(op, "FPRoundingMode") or "")
    if isinstance(mode, EnumAttr) and mode.names in (("RTP",), ("RTN",)):
        message = f"Vulkan has no rounding mode {mode.names[0]}; use RTE or RTZ"
        span = mode.span if mode.alias else mode.keywords[0].span
        yield DECORATION_NOT_IN_VULKAN.at(span, message, spec=standalone("FPRoundingMode-04675"))


def _cannot_be_interpolated(op: ParsedOp) -> bool:
    found = content_of(op)
    scalar = found.element if isinstance(found, VectorType) else found
    is_exact = scalar is F64 or (isinstance(scalar, IntegerType) and scalar is not BOOL)
    return is_exact and storage_class_of(op) == "Input" and lacks_decoration(op, "Flat")


@context_rule("GlobalVariable", emits=[MISSING_FLAT], when=_cannot_be_interpolated, only_in=VULKAN)
def missing_flat(op: Statement, context: Context) -> Iterator[Problem]:
    listing_models, variable = models_listing(op, context), op.parsed
    if (entry := listing_models.get("Fragment")) and variable.symbol:
        name = variable_name(variable)
        message = f"{content_of(variable)} cannot be interpolated, so the fragment input {name} needs 'flat'"
        # A vertex shader that lists the same variable must not have it flat.
        is_mendable = "Vertex" not in listing_models and _interpolation(variable) is None
        fixes = adding_decoration("flat") if is_mendable else None
        yield MISSING_FLAT.at(variable.symbol.span, message, related=listed_here(entry), fixes=fixes)
