"""The features of a device that one op takes, as far as the op alone tells."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from spv_lsp.devices.device import address_width
from spv_lsp.devices.vulkan_names import FLOAT_MODES, SIZED_STAGES, stage_in
from spv_lsp.model.attributes import RecordAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import (
    CooperativeMatrixType,
    FloatType,
    ImageType,
    IntegerType,
    MmaMatrixType,
    PointerType,
    StructType,
    Type,
    scalar_of,
)
from spv_lsp.requirements import of_opencl_features
from spv_lsp.requirements.features import FeatureRequirement, FeatureUse, MatrixRequirement, UntoldRequirement, signless
from spv_lsp.targets.buffer_layout import arrays_around, is_decorated
from spv_lsp.targets.limits import numbers_of

_ATOMIC_PLACES = {
    "StorageBuffer": "Buffer",
    "PhysicalStorageBuffer": "Buffer",
    "Uniform": "Buffer",
    "Workgroup": "Shared",
    "Image": "Image",
}
_EXTENDED_TYPES = {("int", 8), ("int", 16), ("int", 64), ("float", 16)}
_EXTENDED = FeatureRequirement(
    "Vulkan", "shaderSubgroupExtendedTypes", extension="VK_KHR_shader_subgroup_extended_types"
)
MAINTENANCE_4 = FeatureRequirement("Vulkan", "maintenance4", extension="VK_KHR_maintenance4")
_EARLY_AND_LATE = FeatureRequirement(
    "Vulkan", "shaderEarlyAndLateFragmentTests", extension="VK_AMD_shader_early_and_late_fragment_tests"
)
_NV_MESHES = UntoldRequirement("the limits of VK_NV_mesh_shader are not read", "MeshShadingNV")
# By execution mode or execution model.
_OF_KEYWORDS: dict[str | None, FeatureRequirement | UntoldRequirement] = {
    "LocalSizeId": MAINTENANCE_4,
    "Isolines": FeatureRequirement("Vulkan", "tessellationIsolines", "Tessellation"),
    "PointMode": FeatureRequirement("Vulkan", "tessellationPointMode", "Tessellation"),
    "SubgroupUniformControlFlowKHR": FeatureRequirement(
        "Vulkan", "shaderSubgroupUniformControlFlow", extension="VK_KHR_shader_subgroup_uniform_control_flow"
    ),
    "EarlyAndLateFragmentTestsAMD": _EARLY_AND_LATE,
    **{
        f"StencilRef{change}{face}AMD": _EARLY_AND_LATE
        for change in ("Unchanged", "Greater", "Less")
        for face in ("Front", "Back")
    },
    "MeshEXT": FeatureRequirement("Vulkan", "meshShader", "MeshShadingEXT"),
    "TaskEXT": FeatureRequirement("Vulkan", "taskShader", "MeshShadingEXT"),
    "MeshNV": _NV_MESHES,
    "TaskNV": _NV_MESHES,
}
_WORKGROUP_MATRICES = (
    FeatureRequirement(
        "Vulkan", "cooperativeMatrixWorkgroupScope", "CooperativeMatrixKHR", "VK_NV_cooperative_matrix2"
    ),
    UntoldRequirement("the limits of matrices of the scope Workgroup are not read", "cooperativeMatrixWorkgroupScope"),
)
_NV_MATRICES = UntoldRequirement("the file does not tell the shapes of NV's matrices", "CooperativeMatrixNV")
_TENSORS = UntoldRequirement("the file does not tell which tensors it takes", "TensorsARM")
_UNSIZED_UNIFORMS = FeatureRequirement(
    "Vulkan", "shaderUniformBufferUnsizedArray", extension="VK_EXT_shader_uniform_buffer_unsized_array"
)
_LOCAL_READ = FeatureRequirement("Vulkan", "dynamicRenderingLocalRead", extension="VK_KHR_dynamic_rendering_local_read")
_ALL_SPECIAL_VALUES = {"NSZ", "NotInf", "NotNaN"}


def feature_uses_of(parsed: ParsedOp) -> tuple[FeatureUse, ...]:
    if not parsed.is_verifiable or not (parsed.is_spirv or parsed.bound_for_spirv):
        return ()
    uses = [*_of_attributes(parsed)] if parsed.attribute_keys else []
    if not parsed.is_spirv:
        return (*uses, *_of_source_matrices(parsed))
    key = parsed.key
    if type(parsed.result) is CooperativeMatrixType:
        uses += _of_matrices(parsed, parsed.result)
    elif "arm.tensor" in parsed.result.kinds or key.startswith("ARM.Graph"):
        uses.append(FeatureUse(_TENSORS, parsed.name, parsed.span))
    if "execution_scope" in parsed.attributes or "memory_scope" in parsed.attributes:
        data = parsed.uses[0].type if parsed.uses else parsed.result  # a later operand is an id or a size
        semantics = [word for name in parsed.attributes if name.endswith("semantics") for word in parsed.keywords(name)]
        scopes = parsed.keyword("execution_scope"), parsed.keyword("memory_scope")
        uses += synchronizing_uses(parsed, key, data, *scopes, semantics)
    elif key.startswith("ExecutionMode") or key == "EntryPoint":
        uses += _of_mode_or_model(parsed, "model" if key == "EntryPoint" else "mode")
    elif key == "GlobalVariable" and isinstance(pointer := parsed.type_attribute("type"), PointerType):
        uses += _of_variable(parsed, pointer)
    elif key == "module" and (model := parsed.keyword("addressing_model")) in ("Physical32", "Physical64"):
        requirement = FeatureRequirement("OpenCL", address_width(32 if model == "Physical32" else 64))
        uses.append(FeatureUse(requirement, f"the addressing model {model}", parsed.span_of("addressing_model")))
    return tuple(uses)


def synchronizing_uses(
    parsed: ParsedOp, key: str, data: Type, execution: str | None, memory: str | None, semantics: Iterable[str]
) -> Iterator[FeatureUse]:
    """Of a barrier, an atomic or a group op with this key, or an op that becomes one. `data` is what it works on."""
    causes = [*of_opencl_features.of_execution_scope(key, execution)]
    causes += of_opencl_features.of_memory_order(key, memory, semantics) if memory else ()
    yield from (FeatureUse(requirement, f"{parsed.name} with {cause}", parsed.span) for requirement, cause in causes)
    if key.startswith("Group"):
        yield from _of_group(parsed, key, data, execution)
    elif "Atomic" in key and isinstance(data, PointerType):
        subject = f"{parsed.name} on {data.element} in {data.storage_class}"
        yield from (FeatureUse(requirement, subject, parsed.span) for requirement in _of_atomic(key, data))


def subgroup_size_requirements(size: int) -> tuple[FeatureRequirement, FeatureRequirement]:
    """What it takes in Vulkan to ask for a subgroup size in a compute shader."""
    control = FeatureRequirement("Vulkan", "subgroupSizeControl", None, "VK_EXT_subgroup_size_control", size)
    return control, FeatureRequirement("Vulkan", stage_in(SIZED_STAGES, "GLCompute"), control.feature, None, size)


def _of_attributes(parsed: ParsedOp) -> Iterator[FeatureUse]:
    abi = parsed.attributes.get(f"{parsed.dialect.prefix}.entry_point_abi")
    if isinstance(abi, RecordAttr) and (written := abi.entries.get("subgroup_size")):
        span = abi.span if abi.alias else written.span
        for size in numbers_of(written):
            requirements = subgroup_size_requirements(size)
            yield from (FeatureUse(requirement, f"the subgroup size {size}", span) for requirement in requirements)
    flags = {*parsed.keywords("fp_fast_math_mode")}
    if flags and "Fast" not in flags and not flags >= _ALL_SPECIAL_VALUES:
        scalars = dict.fromkeys(scalar_of(of) for of in (parsed.result, *(use.type for use in parsed.uses)))
        for scalar in (scalar for scalar in scalars if scalar.kind == "float"):
            requirement = FeatureRequirement("Vulkan", f"shaderSignedZeroInfNanPreserveFloat{str(scalar)[1:]}")
            subject = f"a fast-math mode on {scalar} without all of NSZ, NotInf and NotNaN"
            yield FeatureUse(requirement, subject, parsed.span_of("fp_fast_math_mode"))


def _of_group(parsed: ParsedOp, key: str, data: Type, scope: str | None) -> Iterator[FeatureUse]:
    scalar = scalar_of(data)
    if isinstance(scalar, IntegerType | FloatType) and (scalar.kind, scalar.width) in _EXTENDED_TYPES:
        yield FeatureUse(_EXTENDED, f"{parsed.name} on {scalar}", parsed.span)
    is_narrow = isinstance(scalar, IntegerType) and 1 < scalar.width < 32
    if "NonUniform" not in key and scope == "Subgroup" and (is_narrow or data is not scalar):
        requirement = FeatureRequirement("OpenCL", "cl_khr_subgroup_extended_types", "Groups")
        yield FeatureUse(requirement, f"{parsed.name} on {data}", parsed.span)
    if parsed.key == "GroupNonUniformRotateKHR" and len(parsed.uses) == 3:
        requirement = FeatureRequirement("Vulkan", "shaderSubgroupRotateClustered", "GroupNonUniformRotateKHR")
        yield FeatureUse(requirement, f"{parsed.name} with a cluster size", parsed.span)


def _of_atomic(key: str, pointer: PointerType) -> Iterator[FeatureRequirement]:
    value, place = pointer.element, _ATOMIC_PLACES.get(pointer.storage_class)
    is_addition = key == "EXT.AtomicFAdd"
    if isinstance(value, FloatType) and is_addition:
        yield from of_opencl_features.of_float_addition(value.width, pointer.storage_class)
    if place and isinstance(value, IntegerType) and value.width == 64:
        yield FeatureRequirement("Vulkan", f"shader{place}Int64Atomics", "Int64Atomics")
    elif place and isinstance(value, FloatType) and value.kind == "float":
        feature = f"shader{place}Float{value.width}Atomic"
        if is_addition:
            yield FeatureRequirement("Vulkan", f"{feature}Add", f"AtomicFloat{value.width}AddEXT")
        else:
            extension = "VK_EXT_shader_atomic_float2" if value.width == 16 else "VK_EXT_shader_atomic_float"
            yield FeatureRequirement("Vulkan", f"{feature}s", extension=extension)
    elif place and value.kind == "vector":
        yield FeatureRequirement("Vulkan", "shaderFloat16VectorAtomics", extension="VK_NV_shader_atomic_float16_vector")


def _of_mode_or_model(parsed: ParsedOp, noun: str) -> Iterator[FeatureUse]:
    keyword, span = parsed.keyword(f"execution_{noun}"), parsed.span_of(f"execution_{noun}")
    subject = f"the execution {noun} {keyword}"
    if requirement := _OF_KEYWORDS.get(keyword):
        yield FeatureUse(requirement, subject, span)
    for width in numbers_of(parsed.attributes.get("values")) if keyword in FLOAT_MODES else ():
        if width in (16, 32, 64):
            requirement = FeatureRequirement("Vulkan", f"shader{keyword}Float{width}", keyword)
            yield FeatureUse(requirement, f"{subject} for f{width}", span)


def _of_variable(parsed: ParsedOp, pointer: PointerType) -> Iterator[FeatureUse]:
    content = arrays_around(pointer.element)[1]

    def use(requirement: FeatureRequirement | UntoldRequirement, subject: str) -> FeatureUse:
        return FeatureUse(requirement, subject, parsed.span_of("type"))

    if isinstance(content, ImageType) and content.dim == "SubpassData":
        if "input_attachment_index" not in parsed.attributes:
            yield use(_LOCAL_READ, "an input attachment without an input_attachment_index")
    elif content.kind == "arm.tensor":
        yield use(_TENSORS, "a tensor")
    elif isinstance(content, StructType) and pointer.storage_class == "Uniform":
        if "rtarray" in content.kinds and not is_decorated(content, "BufferBlock"):
            yield use(_UNSIZED_UNIFORMS, "a runtime array in a uniform buffer")
    elif isinstance(content, StructType) and pointer.storage_class == "Workgroup" and is_decorated(content, "Block"):
        for width in (8, 16):
            if not content.kinds.isdisjoint(f"{kind}{width}" for kind in ("i", "si", "ui", "f")):
                feature = f"workgroupMemoryExplicitLayout{width}BitAccess"
                requirement = FeatureRequirement("Vulkan", feature, "WorkgroupMemoryExplicitLayoutKHR")
                yield use(requirement, f"a Block in Workgroup with {width}-bit numbers")


def _of_matrices(parsed: ParsedOp, result: CooperativeMatrixType) -> Iterator[FeatureUse]:
    """Every matrix is the result of some op, so the operands of the others need no look."""
    subject = f"the cooperative matrix <{result.body()}>"
    if result.kind != "coopmatrix":
        yield FeatureUse(_NV_MATRICES, subject, parsed.span)
        return
    if result.scope == "Workgroup":
        yield from (FeatureUse(requirement, subject, parsed.span) for requirement in _WORKGROUP_MATRICES)
    shape = result.rows, result.columns
    factors = [use.type for use in parsed.uses if isinstance(use.type, CooperativeMatrixType)]
    if parsed.key == "KHR.CooperativeMatrixMulAdd" and len(factors) == 3:
        elements = [matrix.element for matrix in (*factors, result)]
        yield _product(parsed, result.scope, (*shape, factors[0].columns), elements)
    else:
        yield FeatureUse(_matrix(result.scope, shape, result.element, result.use or ""), subject, parsed.span)


def _of_source_matrices(parsed: ParsedOp) -> Iterator[FeatureUse]:
    result, factors = parsed.result, [use.type for use in parsed.uses if isinstance(use.type, MmaMatrixType)]
    if parsed.key == "gpu.subgroup_mma_compute" and len(factors) == 3:
        elements = [matrix.component for matrix in (*factors, factors[2])]
        yield _product(parsed, "Subgroup", (*factors[2].shape, factors[0].shape[1]), elements)
    elif isinstance(result, MmaMatrixType):
        requirement = _matrix("Subgroup", result.shape, result.component, f"Matrix{result.operand[0]}")
        yield FeatureUse(requirement, f"the cooperative matrix {result.body}", parsed.span)


def _product(parsed: ParsedOp, scope: str, sizes: tuple[int, int, int], elements: Iterable[Type]) -> FeatureUse:
    (m, n, k), (a, b, c, result) = sizes, (signless(str(element)) for element in elements)
    subject = f"the product of cooperative matrices {m}x{n}x{k} (MxNxK), {a} * {b} + {c},"
    return FeatureUse(MatrixRequirement(scope, m, n, k, a, b, c, result), subject, parsed.span)


def _matrix(scope: str, shape: tuple[int, int], element: Type, use: str) -> MatrixRequirement:
    (rows, columns), name = shape, signless(str(element))
    if use == "MatrixA":
        return MatrixRequirement(scope, m=rows, k=columns, a=name)
    if use == "MatrixB":
        return MatrixRequirement(scope, k=rows, n=columns, b=name)
    return MatrixRequirement(scope, m=rows, n=columns, accumulator=name)
