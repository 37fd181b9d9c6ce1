"""What code asks of a Vulkan device where one op alone does not tell: its stage, an operand's origin, other modes.

Rules hold these against the devices, and the report on a module lists them for the host.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from spv_lsp.checks.queries.accesses import Access, access_to
from spv_lsp.checks.queries.entry_interface import EntryInterface, Resource
from spv_lsp.checks.queries.origins import CONSTANT_OPS
from spv_lsp.checks.queries.stage_links import longer_outputs
from spv_lsp.checks.queries.types import image_in, without_array
from spv_lsp.devices.device import flag_of
from spv_lsp.devices.vulkan_names import (
    INDEPENDENCES,
    INDEPENDENT_32_BITS,
    INDEPENDENT_WIDTHS,
    MATRIX_STAGES,
    MESH_DERIVATIVES,
    QUADS_IN_ALL_STAGES,
    SUBGROUP_STAGES,
    stage_in,
)
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import RuntimeArrayType
from spv_lsp.requirements.descriptors import descriptor_array_in, descriptor_type_of
from spv_lsp.requirements.features import FeatureRequirement, FeatureUse
from spv_lsp.requirements.of_features import MAINTENANCE_4
from spv_lsp.requirements.of_spec import any_capability
from spv_lsp.semantics.call_graph import Stage, function_around, stages_of
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.uniformity import Uniformity, uniformity_of
from spv_lsp.semantics.view import Op, Value
from spv_lsp.targets.requirement import RequirementUse, capability
from spv_lsp.text.spelling import shortened

PlacedUse = tuple[Statement, FeatureUse | RequirementUse]

_STORE_FEATURES = {
    "Fragment": "fragmentStoresAndAtomics",
    **dict.fromkeys(
        ("Vertex", "TessellationControl", "TessellationEvaluation", "Geometry"), "vertexPipelineStoresAndAtomics"
    ),
}
_WITHOUT_FORMAT = (("NonWritable", "Write", Access.WRITE), ("NonReadable", "Read", Access.READ))


@query
def descriptor_array_uses(op: Statement, context: Context) -> list[RequirementUse]:
    """For an op with `descriptor_array_in`. No validator asks for these capabilities, but a driver may."""
    parsed, pointer = op.parsed, descriptor_array_in(op.parsed)
    kind = descriptor_type_of(pointer) if pointer else None
    if pointer is None or kind is None:
        return []
    if parsed.key == "GlobalVariable":
        names = ["RuntimeDescriptorArray"] if isinstance(pointer.element, RuntimeArrayType) else []
        subject, span = f"a runtime array of {kind.noun}s", parsed.span_of("type")
    else:
        base, index, *_ = (*map(Op(op, context).value, parsed.uses[:2]), None)
        if not (base and base.producer and base.producer.key == "mlir.addressof" and index and _is_variable(index)):
            return []
        is_by_thread = uniformity_of(index) is Uniformity.BY_THREAD
        names = [f"{kind.in_capabilities}Array{how}Indexing" for how in ("Dynamic", "NonUniform")[: 1 + is_by_thread]]
        cause = "a value that depends on the thread" if is_by_thread else "a variable"
        subject, span = f"an array of {kind.noun}s that is indexed by {cause}", parsed.uses[1].span
    requirements = (wanted for name in names for wanted in any_capability(parsed.dialect, [name]))
    return [RequirementUse(wanted, subject, span, "khronos") for wanted in requirements]


def depends_on_stage(op: ParsedOp) -> bool:
    is_subgroup_operation = "Group" in op.key and op.keyword("execution_scope") == "Subgroup"
    return op.is_spirv and (is_subgroup_operation or op.result.kind == "coopmatrix")


def stage_uses(op: Statement, context: Context) -> Iterator[tuple[FeatureUse, Stage]]:
    """For an op that `depends_on_stage`. Every device has these ops in compute shaders, if it has them at all."""
    parsed, function = op.parsed, function_around(op)
    for stage in {stage.model: stage for stage in (stages_of(function, context) if function else ())}.values():
        if stage.model in ("GLCompute", "Kernel"):
            continue
        if parsed.result.kind == "coopmatrix":
            requirements = [FeatureRequirement("Vulkan", stage_in(MATRIX_STAGES, stage.model), "CooperativeMatrixKHR")]
        else:
            requirements = [FeatureRequirement("Vulkan", stage_in(SUBGROUP_STAGES, stage.model), "GroupNonUniform")]
        if "Quad" in parsed.key and stage.model != "Fragment":
            requirements.append(FeatureRequirement("Vulkan", QUADS_IN_ALL_STAGES, "GroupNonUniformQuad"))
        subject = f"{parsed.name} in a {stage.model} shader"
        yield from ((FeatureUse(requirement, subject, parsed.span), stage) for requirement in requirements)


def broadcast_uses(op: Statement, context: Context) -> Iterator[FeatureUse]:
    """For a spirv.GroupNonUniformBroadcast."""
    source = Op(op, context).operand("id")
    if source and _is_variable(source):
        requirement = FeatureRequirement("Vulkan", "subgroupBroadcastDynamicId", "GroupNonUniformBallot")
        yield FeatureUse(requirement, f"{op.parsed.name} from an id that is no constant", op.parsed.uses[1].span)


def entry_uses(entry: EntryInterface, context: Context) -> Iterator[PlacedUse]:
    for resource in entry.resources:
        if resource.type and resource.type.is_writable:
            yield from ((resource.declaration, use) for use in _of_storage(resource, entry, context))
    yield from _of_float_modes(entry)
    derivatives = entry.mode(*(f"DerivativeGroup{how}{of}" for how in ("Quads", "Linear") for of in ("NV", "KHR")))
    if derivatives and entry.model.startswith(("Mesh", "Task")):
        subject = f"a group of derivatives in a {entry.model} shader"
        yield derivatives.op, FeatureUse(FeatureRequirement("Vulkan", MESH_DERIVATIVES), subject, derivatives.span)
    if (uniform := entry.mode("SubgroupUniformControlFlowKHR")) and entry.model != "GLCompute":
        requirement = FeatureRequirement("Vulkan", stage_in(SUBGROUP_STAGES, entry.model))
        yield uniform.op, FeatureUse(requirement, f"uniform control flow in a {entry.model} shader", uniform.span)
    for variable, subject in longer_outputs(entry, context):
        yield variable, FeatureUse(MAINTENANCE_4, subject, variable.parsed.span_of("type"))


def _is_variable(value: Value) -> bool:
    """Vulkan goes by the instruction, and does not fold `2 + 2`. Half an op may yet become a constant."""
    producer = value.producer
    return producer is None or (producer.parsed.is_verifiable and producer.key not in CONSTANT_OPS)


def _of_storage(resource: Resource, entry: EntryInterface, context: Context) -> Iterator[FeatureUse | RequirementUse]:
    """Vulkan goes by the decorations here, and not by what the code does."""
    title = f"the {resource.type.noun if resource.type else ''} {shortened(resource.name)}"
    if entry.model in _STORE_FEATURES and "NonWritable" not in resource.decorations:
        requirement = FeatureRequirement("Vulkan", _STORE_FEATURES[entry.model])
        yield FeatureUse(requirement, f"in a {entry.model} shader, {title} without non_writable", resource.span)
    image = image_in(without_array(resource.pointer.element))
    for decoration, verb, access in _WITHOUT_FORMAT if image and image.format == "Unknown" else ():
        # An op that does so asks for the capability itself.
        if decoration not in resource.decorations and access not in access_to(resource, entry, context):
            subject = f"{title}, with no format and without non_{decoration[3:].lower()},"
            yield RequirementUse(capability(f"StorageImage{verb}WithoutFormat"), subject, resource.span, "khronos")


def _of_float_modes(entry: EntryInterface) -> Iterator[PlacedUse]:
    for independence, keywords in INDEPENDENCES.items():
        modes = [(keyword, mode) for keyword in keywords for mode in entry.modes.get(keyword, ()) if mode.numbers]
        for (keyword, mode), (other_keyword, other) in combinations(modes[:6], 2):
            width, other_width = mode.numbers[0], other.numbers[0]
            if keyword != other_keyword and width != other_width:
                level = INDEPENDENT_32_BITS if 32 in (width, other_width) else INDEPENDENT_WIDTHS
                requirement = FeatureRequirement("Vulkan", flag_of(independence, level), other_keyword)
                subject = f"{other_keyword} for f{other_width} beside {keyword} for f{width}"
                yield other.op, FeatureUse(requirement, subject, other.span)
