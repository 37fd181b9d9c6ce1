"""The inputs, outputs and execution modes of graphics stages, against the limits of presets and devices."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import prod

from spv_lsp.checks.api import Context, Op, ParsedOp, Problem, Span, Statement, context_rule, integer_of
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries import INPUT_AND_OUTPUT, VULKAN, built_ins_of, content_of, is_built_in, variable_name
from spv_lsp.checks.queries.entry_interface import EntryInterface, interface_of_entry
from spv_lsp.checks.queries.limits import DESCRIPTOR_SETS, Amount, beyond_limits, is_stated, vulkan_limit
from spv_lsp.checks.queries.locations import COMPONENTS, decoration_value, slots_of
from spv_lsp.checks.queries.stage_variables import is_patch, members_of
from spv_lsp.model.types import Type
from spv_lsp.targets.buffer_layout import SCALAR, arrays_around, decoration_number, size_of, written_offset

_PlacedAmount = tuple[Statement, Span, Amount]

# For inputs and for outputs. A limit on components counts four for each location.
_LOCATION_LIMITS = {
    "Vertex": ("maxVertexInputAttributes", "maxVertexOutputComponents"),
    "TessellationControl": (
        "maxTessellationControlPerVertexInputComponents",
        "maxTessellationControlPerVertexOutputComponents",
    ),
    "TessellationEvaluation": ("maxTessellationEvaluationInputComponents", "maxTessellationEvaluationOutputComponents"),
    "Geometry": ("maxGeometryInputComponents", "maxGeometryOutputComponents"),
    "Fragment": ("maxFragmentInputComponents", "maxFragmentOutputAttachments"),
    "MeshEXT": (None, "maxMeshOutputComponents"),
}
_MODE_LIMITS = {
    ("TessellationControl", "OutputVertices"): "maxTessellationPatchSize",
    ("TessellationEvaluation", "OutputVertices"): "maxTessellationPatchSize",
    ("Geometry", "OutputVertices"): "maxGeometryOutputVertices",
    ("Geometry", "Invocations"): "maxGeometryShaderInvocations",
    ("MeshEXT", "OutputVertices"): "maxMeshOutputVertices",
    ("MeshEXT", "OutputPrimitivesEXT"): "maxMeshOutputPrimitives",
}
_BUILT_IN_LIMITS = {
    "ClipDistance": "maxClipDistances",
    "CullDistance": "maxCullDistances",
    "SampleMask": "maxSampleMaskWords",
}


def _is_for_graphics(entry: ParsedOp) -> bool:
    return entry.keyword("execution_model") in _LOCATION_LIMITS


@context_rule("EntryPoint", emits=[RESOURCE_LIMIT], when=_is_for_graphics)
def resource_limit_of_graphics_stage(op: Statement, context: Context) -> Iterator[Problem]:
    entry = interface_of_entry(op, context) if is_stated(DESCRIPTOR_SETS, op, context) else None
    for find in (_locations, _modes, _built_in_arrays, _transform_feedback):
        for place, span, amount in find(entry) if entry else ():
            for problem in beyond_limits(op, context, span, amount):
                yield replace(problem, at=place, duplicate_key=(place, problem.message))


@context_rule("EntryPoint", emits=[RESOURCE_LIMIT], when=_is_for_graphics, only_in=VULKAN)
def resource_limit_of_zero(op: Statement, context: Context) -> Iterator[Problem]:
    is_counted = op.parsed.keyword("execution_model") not in ("Vertex", "Fragment", "MeshEXT")
    entry = interface_of_entry(op, context) if is_counted else None
    for keyword in ("OutputVertices", "Invocations"):
        if entry and (mode := entry.mode(keyword)) and mode.numbers == (0,):
            yield RESOURCE_LIMIT.at(mode.span, f"in Vulkan {keyword} is at least 1", at=mode.op)


@context_rule("EXT.EmitMeshTasks", emits=[RESOURCE_LIMIT])
def resource_limit_of_mesh_tasks(op: Statement, context: Context) -> Iterator[Problem]:
    if not is_stated(DESCRIPTOR_SETS, op, context):
        return
    counts = [integer_of(Op(op, context).operand(f"group_count_{axis}")) for axis in "xyz"]
    known = {axis: count % (1 << 32) for axis, count in enumerate(counts) if count is not None}
    amounts = [
        Amount(
            vulkan_limit(f"maxMeshWorkGroupCount[{axis}]"), count, f"{count} workgroups are emitted along {'xyz'[axis]}"
        )
        for axis, count in known.items()
    ]
    if len(known) == 3:
        total = prod(known.values())
        amounts.append(Amount(vulkan_limit("maxMeshWorkGroupTotalCount"), total, f"{total} workgroups are emitted"))
    yield from beyond_limits(op, context, None, *amounts)


def _locations(entry: EntryInterface) -> Iterator[_PlacedAmount]:
    """Of the input and of the output that reach the farthest."""
    for storage_class, limit in zip(INPUT_AND_OUTPUT, _LOCATION_LIMITS[entry.model], strict=True):
        ends = {
            variable: max((slots.locations.stop for slots in slots_of(variable.parsed, entry.model)), default=0)
            for variable in entry.variables_in(storage_class)
            if not is_built_in(variable.parsed) and not is_patch(variable.parsed)
        }
        if limit and any(ends.values()):
            variable, end = max(ends.items(), key=lambda pair: pair[1])
            count, unit = (end * COMPONENTS, "components") if limit.endswith("Components") else (end, "locations")
            words = f"{variable_name(variable.parsed)} ends at location {end - 1}, which takes {count} {unit}"
            yield variable, variable.parsed.span_of("location"), Amount(vulkan_limit(limit), count, words)


def _modes(entry: EntryInterface) -> Iterator[_PlacedAmount]:
    for (model, keyword), limit in _MODE_LIMITS.items():
        if model == entry.model and (mode := entry.mode(keyword)) and mode.numbers:
            yield mode.op, mode.span, Amount(vulkan_limit(limit), mode.numbers[0], f"{keyword} is {mode.numbers[0]}")


def _built_in_arrays(entry: EntryInterface) -> Iterator[_PlacedAmount]:
    for storage_class in INPUT_AND_OUTPUT:
        distances = {}
        for variable in entry.variables_in(storage_class):
            for built_in in (
                declared for declared in built_ins_of(variable.parsed) if declared.name in _BUILT_IN_LIMITS
            ):
                length, span = _innermost_length(built_in.type), built_in.type_span(variable.parsed)
                words = f"{built_in.name} has {length} elements"
                yield variable, span, Amount(vulkan_limit(_BUILT_IN_LIMITS[built_in.name]), length, words)
                distances[built_in.name] = length
        if {"ClipDistance", "CullDistance"} <= distances.keys():
            total = distances["ClipDistance"] + distances["CullDistance"]
            words = f"ClipDistance and CullDistance have {total} elements together"
            yield entry.op, entry.span, Amount(vulkan_limit("maxCombinedClipAndCullDistances"), total, words)


def _innermost_length(of: Type) -> int:
    """An outer array has an element for each vertex."""
    return next((getattr(array, "length", 0) for array in reversed(arrays_around(of)[0])), 0)


def _transform_feedback(entry: EntryInterface) -> Iterator[_PlacedAmount]:
    ends: dict[tuple[int, int], int] = {}  # by stream and buffer
    strides = [0]
    for variable in entry.variables_in("Output"):
        op = variable.parsed
        own = {name: decoration_value(op, name) for name in ("Stream", "XfbBuffer", "XfbStride")}
        parts = [(own, decoration_value(op, "Offset"), content_of(op))]
        for member in members_of(op):
            written = {name: number for name in own if (number := decoration_number(member, name)) is not None}
            parts.append((own | written, written_offset(member), member.type))
        for numbers, offset, content in parts:
            is_captured = offset is not None and numbers["XfbBuffer"] is not None
            end = (offset or 0) + (size_of(content, SCALAR) or 0) if is_captured else 0
            place = numbers["Stream"] or 0, numbers["XfbBuffer"] or 0
            ends[place] = max(ends.get(place, 0), end)
            strides.append(numbers["XfbStride"] or 0)
    streams = {stream: sum(end for (other, _), end in ends.items() if other == stream) for stream, _ in ends}
    for limit, value, words in (
        ("Streams", max(streams, default=0) and max(streams) + 1, "uses {} streams"),
        ("BufferDataStride", max(strides), "has an XfbStride of {}"),
        ("BufferDataSize", max(ends.values(), default=0), "captures {} bytes of a vertex in one buffer"),
        ("StreamDataSize", max(streams.values(), default=0), "captures {} bytes of a vertex in one stream"),
    ):
        if value:
            amount = Amount(vulkan_limit(f"maxTransformFeedback{limit}"), value, f"{entry.title} {words.format(value)}")
            yield entry.op, entry.span, amount
