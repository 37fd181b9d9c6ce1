"""Ops and storage classes that only some execution models may reach."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.checks.api import (
    Code,
    Condition,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Statement,
    context_rule,
    listing,
    op_rule,
    query,
)
from spv_lsp.checks.queries import (
    VULKAN,
    function_named,
    image_in,
    module_body,
    pointer_of,
    reached_from,
    storage_class_in,
)
from spv_lsp.checks.queries.module_head import before
from spv_lsp.semantics.call_graph import calls_in, entry_points_of, function_around, stages_of
from spv_lsp.semantics.global_uses import variables_in
from spv_lsp.semantics.module import mode_values
from spv_lsp.spec.execution_modes import LINEAR_GROUPS, MESH_MODELS, QUAD_GROUPS, TASK_MODELS


class _Users(NamedTuple):
    models: tuple[str, ...]
    vuid: str  # Vulkan's id for the rule, or ""
    only_in_vulkan: bool = False


_GRAPHICS = ("Vertex", "TessellationControl", "TessellationEvaluation", "Geometry", "Fragment")
_RAY_CASTING = ("RayGenerationKHR", "ClosestHitKHR", "MissKHR")
_HITS = ("AnyHitKHR", "ClosestHitKHR")
_MESHING = (*TASK_MODELS, *MESH_MODELS)
_STORAGE_CLASSES = {
    "Output": _Users((*_GRAPHICS, *_MESHING), "None-04644", only_in_vulkan=True),
    "Workgroup": _Users(("GLCompute", *_MESHING), "None-04645", only_in_vulkan=True),
    "RayPayloadKHR": _Users(_RAY_CASTING, "RayPayloadKHR-04698"),
    "IncomingRayPayloadKHR": _Users((*_HITS, "MissKHR"), "IncomingRayPayloadKHR-04699"),
    "HitAttributeKHR": _Users(("IntersectionKHR", *_HITS), "HitAttributeKHR-04701"),
    "CallableDataKHR": _Users((*_RAY_CASTING, "CallableKHR"), "CallableDataKHR-04704"),
    "IncomingCallableDataKHR": _Users(("CallableKHR",), "IncomingCallableDataKHR-04705"),
    "ShaderRecordBufferKHR": _Users(
        (*_RAY_CASTING, "IntersectionKHR", "AnyHitKHR", "CallableKHR"), "ShaderRecordBufferKHR-07119"
    ),
    "TaskPayloadWorkgroupEXT": _Users(("TaskEXT", "MeshEXT"), ""),
}
_VUID = "VUID-StandaloneSpirv-"
_READ_MESH = f"{_VUID}MeshEXT-07107"
_WRITTEN_HIT = f"{_VUID}HitAttributeKHR-04703"

OP_NOT_IN_STAGE = Code(
    "op-not-in-stage",
    Severity.WARNING,
    """Some ops work only under some execution models: `Kill` in a fragment shader, say, or `EmitVertex` in a geometry
    shader. Sampling with an implicit level of detail takes derivatives, which a compute, task or mesh shader has only
    with an execution mode that groups its invocations. What counts is each entry point that reaches the op, through
    any number of calls.""",
    spec=["SPIR-V#Execution_Model"],
)
STORAGE_CLASS_NOT_IN_STAGE = Code(
    "storage-class-not-in-stage",
    Severity.WARNING,
    """Some storage classes exist only under some execution models. In Vulkan, a compute shader has no Output, and a
    vertex or fragment shader no Workgroup. Each payload of ray tracing and mesh shading belongs to certain stages, and
    only an intersection shader writes the attributes of a hit. A mesh shader cannot read its Output.""",
    spec=[
        "SPIR-V#Storage_Class",
        *(_VUID + one.vuid for one in _STORAGE_CLASSES.values() if one.vuid),
        _WRITTEN_HIT,
        _READ_MESH,
    ],
)
MESH_OUTPUT_COUNT = Code(
    "mesh-output-count",
    Severity.WARNING,
    """A mesh shader sets no more vertices and primitives than its execution modes `OutputVertices` and
    `OutputPrimitivesEXT` allow. Only constant counts are checked.""",
    spec=["SPV_EXT_mesh_shader"],
)

_BOUNDING_MODES = {"vertex_count": "OutputVertices", "primitive_count": "OutputPrimitivesEXT"}
_OPS = {
    "Kill": "Fragment",
    "EmitVertex": "Geometry",
    "EndPrimitive": "Geometry",
    "EXT.EmitMeshTasks": "TaskEXT",
    "EXT.SetMeshOutputs": "MeshEXT",
}
_GROUPABLE = ("GLCompute", "TaskEXT", "MeshEXT")
_EARLY_BARRIERS = ("TessellationControl", "GLCompute", "Kernel", *_MESHING)


def _outside(*models: str) -> Condition:
    return reached_from(lambda stage: stage.model not in models)


def _shaders(models: tuple[str, ...], op: ParsedOp) -> str:
    return f"{listing((one for one in models if one in op.dialect.enums['ExecutionModel'].cases), 'and')} entry points"


@op_rule(*_OPS, emits=[OP_NOT_IN_STAGE])
def op_not_in_stage(op: ParsedOp) -> Iterator[Problem]:
    model = _OPS[op.key]
    yield OP_NOT_IN_STAGE.at(None, f"{op.name} is only for {model} entry points", only_in=_outside(model))


@op_rule("ImageSampleImplicitLod", "ImageSampleProjDrefImplicitLod", emits=[OP_NOT_IN_STAGE])
def op_not_in_stage_for_derivatives(op: ParsedOp) -> Iterator[Problem]:
    requirements = f"{op.name} takes derivatives, so it is for Fragment entry points"
    yield OP_NOT_IN_STAGE.at(None, requirements, only_in=_outside("Fragment", *_GROUPABLE))
    ungrouped = reached_from(lambda one: one.model in _GROUPABLE and not one.may_have(*QUAD_GROUPS, *LINEAR_GROUPS))
    message = f"{requirements} and those with the mode {QUAD_GROUPS[0]} or {LINEAR_GROUPS[0]}"
    yield OP_NOT_IN_STAGE.at(None, message, only_in=ungrouped)


@op_rule("ImageRead", emits=[OP_NOT_IN_STAGE], only_in=_outside("Fragment"))
def op_not_in_stage_for_subpass(op: ParsedOp) -> Iterator[Problem]:
    if (image := image_in(op.type_of("image"))) and image.dim == "SubpassData":
        yield OP_NOT_IN_STAGE.at(None, "only Fragment entry points can read an image of SubpassData")


@op_rule("ControlBarrier", emits=[OP_NOT_IN_STAGE], only_in=_outside(*_EARLY_BARRIERS) & before((1, 3)))
def op_not_in_stage_as_barrier(op: ParsedOp) -> Iterator[Problem]:
    yield OP_NOT_IN_STAGE.at(None, f"before SPIR-V 1.3, {op.name} is only for {_shaders(_EARLY_BARRIERS[:3], op)}")


@context_rule("func", emits=[STORAGE_CLASS_NOT_IN_STAGE], when=lambda op: op.is_spirv and op.regions)
def storage_class_not_in_stage(function: Statement, context: Context) -> Iterator[Problem]:
    for variable, user in variables_in(function, context).items():
        pointer = pointer_of(variable.parsed)
        users = _STORAGE_CLASSES.get(pointer.storage_class) if pointer else None
        if pointer and users and any(stage.model not in users.models for stage in stages_of(function, context)):
            name = f"{'in Vulkan, ' * users.only_in_vulkan}the storage class {pointer.storage_class}"
            yield STORAGE_CLASS_NOT_IN_STAGE.at(
                user.parsed.span_of("variable"),
                f"{name} is only for {_shaders(users.models, user.parsed)}",
                at=user,
                spec=_VUID + users.vuid if users.vuid else None,
                only_in=_outside(*users.models) & VULKAN if users.only_in_vulkan else _outside(*users.models),
                duplicate_key=variable,
            )


@op_rule("Store", emits=[STORAGE_CLASS_NOT_IN_STAGE], only_in=reached_from(lambda stage: stage.model in _HITS))
def storage_class_not_in_stage_for_store(op: ParsedOp) -> Iterator[Problem]:
    if storage_class_in(op.type_of("ptr")) == "HitAttributeKHR":
        message = "only IntersectionKHR entry points can write to HitAttributeKHR"
        yield STORAGE_CLASS_NOT_IN_STAGE.at(op.operands["ptr"][0].span, message, spec=_WRITTEN_HIT)


@op_rule("Load", emits=[STORAGE_CLASS_NOT_IN_STAGE], only_in=reached_from(lambda stage: stage.model == "MeshEXT"))
def storage_class_not_in_stage_for_load(op: ParsedOp) -> Iterator[Problem]:
    if storage_class_in(op.type_of("ptr")) == "Output":
        message = "a load from Output is not for mesh shaders"
        yield STORAGE_CLASS_NOT_IN_STAGE.at(op.operands["ptr"][0].span, message, spec=_READ_MESH)


@query
def _lowest_bounds(module: Statement, context: Context) -> dict[tuple[Statement, str], tuple[int, Statement]]:
    """For a function and a bounding mode, the lowest value among the entry points that reach it, with its op."""
    meshes = {entry.function for entry in entry_points_of(module, context) if entry.stage.model == "MeshEXT"}
    starts = []
    for op in context.members(module.regions[0], "ExecutionMode"):
        symbol, mode = function_named(op.parsed), op.parsed.keyword("execution_mode") or ""
        function = context.symbol(op, symbol.name) if symbol and mode in _BOUNDING_MODES.values() else None
        if function and function in meshes:
            starts += [(bound, function, mode, op) for value in mode_values(op.parsed) if (bound := op.integer(value))]
    bounds: dict[tuple[Statement, str], tuple[int, Statement]] = {}
    for bound, function, mode, op in sorted(starts, key=lambda start: start[0]):
        pending = [function]
        for reached in pending:  # which grows meanwhile
            if (reached, mode) not in bounds:
                bounds[reached, mode] = bound, op
                pending += calls_in(reached, context)
    return bounds


@context_rule("EXT.SetMeshOutputs", emits=[MESH_OUTPUT_COUNT])
def mesh_output_count(op: Statement, context: Context) -> Iterator[Problem]:
    function, body = function_around(op), module_body(op)
    if not (function and body and body.owner):
        return
    for name, mode in _BOUNDING_MODES.items():
        use = op.parsed.operands[name][0]
        count = (context.constant(op, use) or 0) % 2**32  # it is read as unsigned, so -1 is the largest
        found = _lowest_bounds(body.owner, context).get((function, mode)) if count else None
        if found and count > found[0]:
            related = (Related(found[1], found[1].parsed.span_of("values"), f"{mode} is set here"),)
            message = f"the {name.replace('_', ' ')} is {count}, but the entry point's {mode} allows only {found[0]}"
            yield MESH_OUTPUT_COUNT.at(use.span, message, related=related)
