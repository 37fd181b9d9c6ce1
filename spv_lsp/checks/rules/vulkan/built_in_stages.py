"""Which stages may use each built-in variable, and how."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Severity,
    Statement,
    context_rule,
    defined_here,
    listing,
    query,
)
from spv_lsp.checks.queries import (
    INPUT_AND_OUTPUT,
    VULKAN,
    built_ins_of,
    content_of,
    function_named,
    module_body,
    once_for,
    reached_from,
    storage_class_of,
)
from spv_lsp.checks.queries.module_head import required_capabilities
from spv_lsp.checks.queries.stage_variables import ARRAYED, DeclaredBuiltIn
from spv_lsp.model.types import ArrayType, PointerType
from spv_lsp.semantics.call_graph import Stage, function_around, stages_of
from spv_lsp.semantics.global_uses import stages_using
from spv_lsp.semantics.module import mode_values
from spv_lsp.spec.vulkan_built_ins import BUILT_INS, PER_PRIMITIVE, PER_VERTEX, vuid

# Before the geometry stage these need ShaderViewportIndexLayerEXT or a capability of their own.
_EARLY = {"Layer": ("ShaderLayer", 4273), "ViewportIndex": ("ShaderViewportIndex", 4405)}
_PRIMITIVES = ("Geometry", "Tessellation", "MeshShadingEXT", "MeshShadingNV")
_RAYS = ("RayTracingKHR", "RayTracingNV")  # with none of all these, the capability is reported as missing
_PRIMITIVE_RULE = "VUID-PrimitiveId-Fragment-04333"
# The execution mode that each list of indices goes with; its rule, and that of the list's length.
_INDICES = {
    "PrimitivePointIndicesEXT": ("OutputPoints", 7042, 7046),
    "PrimitiveLineIndicesEXT": ("OutputLinesEXT", 7048, 7052),
    "PrimitiveTriangleIndicesEXT": ("OutputTrianglesEXT", 7054, 7058),
}
# The rule that asks for PerPrimitiveEXT, and that of the length of an array of structs that holds the built-in.
_PER_PRIMITIVE_RULES = {
    "CullPrimitiveEXT": (7038, 10590),
    "Layer": (7039, 10594),
    "PrimitiveId": (7040, 10597),
    "PrimitiveShadingRateKHR": (7059, 10600),
    "ViewportIndex": (7060, 10603),
}

BUILT_IN_STAGE = Code(
    "built-in-stage",
    Severity.WARNING,
    """Each built-in variable exists only in some stages of Vulkan's pipelines, and is an input in some and an output in
    others. FragCoord, for example, is an input of fragment shaders. A mesh shader has one element of each per-primitive
    built-in for each primitive that OutputPrimitivesEXT allows.""",
    spec=[
        "Vulkan#interfaces-builtin-variables",
        *(one.stage_rule for one in BUILT_INS.values() if one.stage_rule),
        *(access.rule for one in BUILT_INS.values() if len(one.accesses) > 1 for access in one.accesses),
        *(BUILT_INS[name].type_rule for name in PER_VERTEX + PER_PRIMITIVE),
        _PRIMITIVE_RULE,
        *(vuid(name, number) for name, (_, number) in _EARLY.items()),
        *(vuid(name, number) for name, (_, *numbers) in _INDICES.items() for number in numbers),
        *(vuid(name, number) for name, numbers in _PER_PRIMITIVE_RULES.items() for number in numbers),
    ],
)


def _models(names: list[str]) -> str:
    return listing([name for name in names if not name.endswith("NV")], "and")


def _lacks_all(capabilities: tuple[str, ...], op: Statement, context: Context) -> bool:
    required = required_capabilities(op, context)
    return required is not None and required.isdisjoint(capabilities)


def _objection(variable: Statement, declared: DeclaredBuiltIn, model: str, context: Context) -> tuple[str, str] | None:
    """Why a stage cannot use a built-in, and the rule that says so."""
    name, wanted, storage_class = declared.name, BUILT_INS.get(declared.name), storage_class_of(variable.parsed)
    if wanted is None or wanted.stage_rule is None or storage_class not in wanted.storage_classes:
        return None
    access = wanted.access_from(model)
    if access is None:
        models = _models([one for access in wanted.accesses for one in access.models])
        other = " (a Vertex shader has InstanceIndex)" if (name, model) == ("InstanceId", "Vertex") else ""
        return f"in Vulkan the built-in {name} is only for {models} shaders{other}", wanted.stage_rule
    if storage_class not in access.storage_classes:
        models = _models(
            [one for other in wanted.accesses if storage_class in other.storage_classes for one in other.models]
        )
        return f"in Vulkan the built-in {name} is in {storage_class} only for {models} shaders", access.rule
    found = declared.type
    is_array = name in PER_VERTEX + PER_PRIMITIVE and isinstance(found, ArrayType) and wanted.fits(found.element)
    if is_array and model not in ARRAYED[storage_class or ""]:
        subject = "vertex" if name in PER_VERTEX else "primitive"
        models = _models([one for one in ARRAYED[storage_class or ""] if wanted.access_from(one)])
        where = f"only for {models} shaders" if models and name in PER_VERTEX else "only as the output of a mesh shader"
        return f"in {storage_class}, {name} has an element for each {subject} {where}", wanted.type_rule
    if (
        (name, model) == ("PrimitiveId", "Fragment")
        and _lacks_all(_PRIMITIVES, variable, context)
        and not _lacks_all(_RAYS, variable, context)
    ):
        lacking = f"without the capability {listing(_PRIMITIVES[:3])}"
        return f"{lacking}, the built-in {name} is not for Fragment shaders", _PRIMITIVE_RULE
    if name in _EARLY and model in ("Vertex", "TessellationEvaluation"):
        capability, number = _EARLY[name]
        if _lacks_all((capability, "ShaderViewportIndexLayerEXT"), variable, context):
            lacking = f"without the capability {capability} or ShaderViewportIndexLayerEXT"
            return f"{lacking}, the built-in {name} is only for Geometry, MeshEXT and Fragment shaders", vuid(
                name, number
            )
    return None


def _is_input_or_output(op: ParsedOp) -> bool:
    return isinstance(op.result, PointerType) and op.result.storage_class in INPUT_AND_OUTPUT


@context_rule("mlir.addressof", emits=[BUILT_IN_STAGE], when=_is_input_or_output, api="Vulkan")
def built_in_stage(op: Statement, context: Context) -> Iterator[Problem]:
    function, names = function_around(op), op.parsed.references
    variable = context.symbol(op, names[0]) if function and names else None
    if function is None or variable is None or not context.is_valid(variable.parsed):
        return
    for declared in built_ins_of(variable.parsed):
        for stage in stages_of(function, context):
            if objection := _objection(variable, declared, stage.model, context):
                yield BUILT_IN_STAGE.at(
                    op.parsed.span_of("variable"),
                    objection[0],
                    spec=objection[1],
                    related=defined_here(variable),
                    only_in=reached_from(stage.__eq__) & VULKAN & once_for(variable),
                )
                return


@query
def _primitive_counts(module: Statement, context: Context) -> dict[str, int | None]:
    """By the name of the function."""
    found = {}
    for mode in context.members(module.regions[0], "ExecutionMode"):
        function, values = function_named(mode.parsed), mode_values(mode.parsed)
        if function and values and mode.parsed.keyword("execution_mode") == "OutputPrimitivesEXT":
            found[function.name] = mode.integer(values[0])
    return found


def _of_primitives(op: ParsedOp) -> list[DeclaredBuiltIn]:
    found = built_ins_of(op) if storage_class_of(op) == "Output" else []
    return [one for one in found if one.name in _INDICES or one.name in _PER_PRIMITIVE_RULES]


def _mesh_objection(op: ParsedOp, declared: DeclaredBuiltIn, stage: Stage, count: int | None) -> tuple[str, int] | None:
    name, array = declared.name, content_of(op)
    if name in _INDICES:
        mode, mode_rule, length_rule = _INDICES[name]
        others = (other for other, _, _ in _INDICES.values() if other != mode)
        if not stage.may_have(mode) and stage.may_have(*others):  # with none of them, a mode is missing
            return f"{name} is only for a mesh shader with the execution mode {mode}", mode_rule
    else:
        decoration_rule, length_rule = _PER_PRIMITIVE_RULES[name]
        if not declared.has(op, "PerPrimitiveEXT"):
            how = "" if declared.struct else ", which MLIR writes only for a member of a struct"
            return f"in a mesh shader {name} needs the decoration PerPrimitiveEXT{how}", decoration_rule
    if count and isinstance(array, ArrayType) and array.length != count:
        return f"{name} has {array.length} elements, but OutputPrimitivesEXT is {count}; make them equal", length_rule
    return None


@context_rule("GlobalVariable", emits=[BUILT_IN_STAGE], when=_of_primitives, only_in=VULKAN)
def built_in_stage_of_mesh(op: Statement, context: Context) -> Iterator[Problem]:
    body = module_body(op)
    for stage, entry in stages_using(op, context).items():
        symbol = function_named(entry.op.parsed)
        if stage.model == "MeshEXT" and symbol and body and body.owner:
            count = _primitive_counts(body.owner, context).get(symbol.name)
            for declared in _of_primitives(op.parsed):
                if objection := _mesh_objection(op.parsed, declared, stage, count):
                    message, rule = objection[0], vuid(declared.name, objection[1])
                    yield BUILT_IN_STAGE.at(declared.name_span(op.parsed), message, spec=rule)
                    return
