"""For each rule that we hold a module to: a module, and what a device must lack for the rule to stop it.

`rules.toml` files the rules of Vulkan and OpenCL under the names of these cases.
"""

from typing import NamedTuple

from device_files import clinfo, vulkaninfo
from devices.shaders import (
    BLOCK,
    Shader,
    arithmetic,
    descriptors,
    float_modes,
    image,
    kernel,
    listing,
    located,
    matrices,
    mesh,
    shared_atomic,
    storing,
    two_stages,
    using,
)

from spv_lsp.devices import vulkan_limits, vulkan_names
from spv_lsp.spec import vulkan

_F32 = "VK_COMPONENT_TYPE_FLOAT32_KHR"
_ALL_STAGES = ["VK_SHADER_STAGE_ALL"]
_COMPUTE = ["VK_SHADER_STAGE_COMPUTE_BIT"]
_HUGE = 1 << 30


def shape(size):
    return {**{f"{axis}Size": size for axis in "MNK"}, **{f"{part}Type": _F32 for part in ("A", "B", "C", "Result")}}


def vulkan_device(name, **changes):
    """One that has everything, but for some members. With the value None, the export is silent on a member."""
    names = vulkan.enabler_names() | {*vulkan_names.FEATURES}
    properties = {
        **dict.fromkeys(vulkan_names.PROPERTIES, True),
        **dict.fromkeys(vulkan_names.STAGE_MASKS, _ALL_STAGES),
        **dict.fromkeys(vulkan_names.INDEPENDENCES, vulkan_names.INDEPENDENT_WIDTHS),
        **{limit.partition("[")[0]: [_HUGE] * 3 if "[" in limit else _HUGE for limit in vulkan_limits.NAMES},
        **dict.fromkeys(["maxComputeWorkGroupInvocations", "maxComputeSharedMemorySize"], _HUGE),
        "maxComputeWorkGroupSize": [_HUGE] * 3,
        "subgroupSupportedOperations": 0xFFFF,
        "subgroupSize": 32,
        "minSubgroupSize": 32,
        "maxSubgroupSize": 64,
    }
    features = {name: True for name in names - properties.keys() if not name.startswith("VK_")}
    features["cooperativeMatrixFlexibleDimensions"] = False
    shapes, version = (
        changes.pop("shapes", [shape(16), {**shape(16), "scope": "WORKGROUP"}]),
        changes.pop("version", "1.3.0"),
    )
    extensions = {name for name in names if name.startswith("VK_") and name.rpartition("_")[2].islower()}
    for member, value in changes.items():
        if member.startswith("VK_"):
            extensions.discard(member)
        else:
            assert member in properties or member in features, member
            (properties if member in properties else features)[member] = value
    stated = {member: value for member, value in properties.items() if value is not None}
    structs = {"VkPhysicalDeviceVulkan13Properties": stated, "VkCooperativeMatrixPropertiesKHR": shapes}
    features = {"VkPhysicalDeviceVulkan13Features": features}
    return vulkaninfo(name, version, features=features, extensions=extensions, properties=structs)


def opencl_device(name, version="3.0", extensions=None, **changes):
    answers = {
        "ADDRESS_BITS": 64,
        "MAX_WORK_ITEM_SIZES": [256] * 3,
        "MAX_WORK_GROUP_SIZE": 256,
        "LOCAL_MEM_SIZE": _HUGE,
        "MAX_NUM_SUB_GROUPS": 8,
        "WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT": True,
        "ATOMIC_MEMORY_CAPABILITIES": {"raw": 127},
        "ATOMIC_FENCE_CAPABILITIES": {"raw": 127},
        "SINGLE_FP_ATOMIC_CAPABILITIES_EXT": {"raw": 0x20002},
    }
    answers = {query: value for query, value in (answers | changes).items() if value is not None}
    everything = """cl_khr_fp16 cl_ext_float_atomics cl_khr_subgroup_extended_types cl_khr_int64_base_atomics
        cl_khr_subgroup_non_uniform_arithmetic"""
    il = "SPIR-V_1.0 SPIR-V_1.3"
    return clinfo(name, version, everything if extensions is None else extensions, il, **answers)


class Case(NamedTuple):
    shader: Shader
    words: str  # of the lack, or of the unknown
    # What stops the shader. Without it, every device refuses the shader, or has the verdict below.
    lacking: dict | None = None
    verdict: str = "no"


def _limit(shader, name, value):
    return Case(shader, name, {name: value})


def _feature(shader, name):
    return Case(shader, name, {name: False})


_SUM = "%sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %one : i32 -> i32"
_SPIRV_1_5 = "#spirv.target_env<#spirv.vce<v1.5, [Shader, GroupNonUniformBallot], []>, #spirv.resource_limits<>>"
_FLOATS = "!spirv.array<{} x f32>"
_SHARED = f": !spirv.ptr<{_FLOATS.format(1024)}, Workgroup>"
_PAYLOAD = f": !spirv.ptr<{_FLOATS.format(1024)}, TaskPayloadWorkgroupEXT>"
_MESH_OUTPUT = located(1, "!spirv.array<4 x vector<4xf32>>", "Output")
_CAPTURED = "!spirv.struct<(vector<4xf32> [16, Location=0, XfbBuffer=0, XfbStride=32, Stream=1]), Block>"
_TRANSFORM_FEEDBACK = listing(
    "Geometry", f": !spirv.ptr<{_CAPTURED}, Output>", capabilities="TransformFeedback GeometryStreams", modes=('"Xfb"',)
)
_DISTANCES = listing(
    "Vertex",
    *(f'built_in("{name}Distance") : !spirv.ptr<{_FLOATS.format(4)}, Output>' for name in ("Clip", "Cull")),
    capabilities="ClipDistance CullDistance",
)
_ATTACHMENT = image("SubpassData", texels="Unknown")
_WRITE = f"""%at = spirv.mlir.addressof @v0 : !spirv.ptr<{image()}, UniformConstant>
    %image = spirv.Load "UniformConstant" %at : {image()}
    %xy = spirv.Constant dense<0> : vector<2xi32>
    %red = spirv.Constant 1.0 : f32
    spirv.ImageWrite %image, %xy, %red : {image()}, vector<2xi32>, f32"""
_MATRIX_LOAD = """%at = spirv.Undef : !spirv.ptr<f32, StorageBuffer>
    %three = spirv.Constant 3 : i32
    %matrix = spirv.KHR.CooperativeMatrixLoad %at, %three, <RowMajor>
        : !spirv.ptr<f32, StorageBuffer>, i32 -> !spirv.coopmatrix<16x16xf32, Subgroup, MatrixAcc>"""
_TASK = """spirv.GlobalVariable @given : !spirv.ptr<i32, TaskPayloadWorkgroupEXT>
    spirv.func @task() "None" {
      %one = spirv.Constant 1 : i32
      spirv.EXT.EmitMeshTasks %one, %one, %one : i32, i32, i32
    }
    spirv.EntryPoint "TaskEXT" @task, @given
    spirv.ExecutionMode @task "LocalSize", 1, 1, 1
"""
_CALL = "spirv.FunctionCall @again() : () -> ()"
_GLOBAL_INTEGER = "%at: !spirv.ptr<i32, CrossWorkgroup>"


def _atomic(scope, order="None"):
    return kernel(f"%old = spirv.AtomicIIncrement <{scope}> <{order}> {_GLOBAL_INTEGER}", arguments=_GLOBAL_INTEGER)


def _barrier(execution="Workgroup", memory="Workgroup", order="AcquireRelease"):
    return kernel(f"spirv.ControlBarrier <{execution}>, <{memory}>, <{order}|WorkgroupMemory>")


def _group_sum(scope, of="i32", **more):
    return kernel(f"%sum = spirv.GroupIAdd <{scope}> <Reduce> %x : {of}", arguments=f"%x: {of}", **more)


CASES = {
    # What a module declares.
    "capability": _feature(arithmetic("Float64", "f64"), "shaderFloat64"),
    "extension": Case(Shader(extensions="SPV_AMD_shader_ballot"), "SPV_AMD_shader_ballot", {"VK_AMD_shader_ballot": 0}),
    "capability outside Vulkan": Case(Shader("Vector16", "%x = spirv.Undef : vector<8xf32>"), "Vector16"),
    "device scope": _feature(
        matrices("spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory>")._replace(
            capabilities="VulkanMemoryModel VulkanMemoryModelDeviceScope", extensions=""
        ),
        "vulkanMemoryModelDeviceScope",
    ),
    "narrow storage": Case(
        using("PushConstant", "i8", capabilities="StoragePushConstant8", version="1.5", listed="@data"),
        "storagePushConstant8",
        {"storagePushConstant8": False},
    ),
    "narrow shared block": _feature(
        listing(
            "GLCompute",
            ": !spirv.ptr<!spirv.struct<(i8 [0]), Block>, Workgroup>",
            capabilities="Int8 WorkgroupMemoryExplicitLayoutKHR",
            extensions="SPV_KHR_workgroup_memory_explicit_layout",
        ),
        "workgroupMemoryExplicitLayout8BitAccess",
    ),
    "8-bit output": Case(listing("Vertex", located(0, "i8", "Output"), capabilities="Int8"), "cannot hold i8"),
    "wide bit operation": _feature(
        Shader("Int64", "%x = spirv.Constant 1 : i64\n%count = spirv.BitCount %x : i64"), "maintenance9"
    )._replace(words="32-bit integers"),
    # Workgroups and subgroups.
    "workgroup size": _limit(Shader(modes=('"LocalSize", 1, 1, 65',)), "maxComputeWorkGroupSize", [128, 128, 64]),
    "invocations": _limit(Shader(modes=('"LocalSize", 16, 16, 1',)), "maxComputeWorkGroupInvocations", 255),
    "size by constants": _feature(Shader(modes=('"LocalSizeId", 1, 1, 1',)), "maintenance4"),
    "shared memory": _limit(listing("GLCompute", _SHARED), "maxComputeSharedMemorySize", 4095),
    "subgroup types": _feature(
        Shader(
            "Int64 GroupNonUniformArithmetic",
            "%x = spirv.Constant 1 : i64\n" + _SUM.replace("%one", "%x").replace("32", "64"),
        ),
        "shaderSubgroupExtendedTypes",
    ),
    "subgroup stage": _limit(
        Shader("GroupNonUniformArithmetic", _SUM, stage="Vertex"), "subgroupSupportedStages", _COMPUTE
    ),
    "quad stage": _feature(
        Shader(
            "GroupNonUniformQuad", "%x = spirv.GroupNonUniformQuadSwap <Subgroup> %one %one : i32, i32", stage="Vertex"
        ),
        "subgroupQuadOperationsInAllStages",
    ),
    "broadcast from a variable": _feature(
        Shader(
            "GroupNonUniformBallot",
            "%id = spirv.IAdd %one, %one : i32\n%x = spirv.GroupNonUniformBroadcast <Subgroup> %one, %id : i32, i32",
            version="1.5",
            target=_SPIRV_1_5,
        ),
        "subgroupBroadcastDynamicId",
    ),
    "clustered rotation": _feature(
        Shader(
            "GroupNonUniformRotateKHR",
            "%x = spirv.GroupNonUniformRotateKHR <Subgroup> %one, %one, cluster_size(%one) : i32, i32, i32 -> i32",
            extensions="SPV_KHR_subgroup_rotate",
        ),
        "shaderSubgroupRotateClustered",
    ),
    "uniform control flow": _feature(
        Shader(extensions="SPV_KHR_subgroup_uniform_control_flow", modes=('"SubgroupUniformControlFlowKHR"',)),
        "shaderSubgroupUniformControlFlow",
    ),
    "subgroup size control": _feature(
        Shader(abi="workgroup_size = [64, 1, 1], subgroup_size = 64"), "subgroupSizeControl"
    ),
    "subgroup size by stage": _limit(
        Shader(abi="workgroup_size = [64, 1, 1], subgroup_size = 64"), "requiredSubgroupSizeStages", []
    ),
    "subgroup size range": _limit(Shader(abi="workgroup_size = [64, 1, 1], subgroup_size = 64"), "maxSubgroupSize", 32),
    "odd subgroup size": Case(Shader(abi="workgroup_size = [48, 1, 1], subgroup_size = 48"), "power of two"),
    "subgroups in a workgroup": _limit(
        Shader(abi="workgroup_size = [256, 1, 1], subgroup_size = 64"), "maxComputeWorkgroupSubgroups", 3
    ),
    # Atomics and floats.
    "64-bit atomics": _feature(shared_atomic("i64", "Int64 Int64Atomics"), "shaderSharedInt64Atomics"),
    "float atomics": _feature(shared_atomic("f32", "AtomicFloat32AddEXT"), "shaderSharedFloat32AtomicAdd"),
    "float control": _feature(float_modes("DenormPreserve 32"), "shaderDenormPreserveFloat32"),
    "independent 32 bits": _limit(
        float_modes("DenormPreserve 16", "DenormFlushToZero 32"),
        "denormBehaviorIndependence",
        "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE",
    ),
    "independent widths": _limit(
        float_modes("RoundingModeRTE 16", "RoundingModeRTZ 64"),
        "roundingModeIndependence",
        vulkan_names.INDEPENDENT_32_BITS,
    ),
    # Descriptors.
    "storage buffers": _limit(descriptors(6), "maxPerStageDescriptorStorageBuffers", 5),
    "storage buffers in all": _limit(descriptors(30), "maxDescriptorSetStorageBuffers", 29),
    "uniform buffers": _limit(descriptors(20, storage_class="Uniform"), "maxPerStageDescriptorUniformBuffers", 19),
    "storage images": _limit(descriptors(6, image(), "UniformConstant"), "maxPerStageDescriptorStorageImages", 5),
    "samplers": _limit(
        descriptors(20, f"!spirv.sampled_image<{image(use='NeedSampler')}>", "UniformConstant"),
        "maxPerStageDescriptorSamplers",
        19,
    ),
    "resources": _limit(descriptors(300), "maxPerStageResources", 299),
    "descriptor sets": _limit(using("StorageBuffer", "i32", "bind(8, 0)"), "maxBoundDescriptorSets", 8),
    "push constants": _limit(using("PushConstant", "!spirv.array<100 x i32, stride=4>"), "maxPushConstantsSize", 399),
    "uniform range": _limit(
        using("Uniform", "!spirv.array<5000 x i32, stride=16>", "bind(0, 0)"), "maxUniformBufferRange", 65536
    ),
    "storage range": _limit(
        using("StorageBuffer", "!spirv.array<40000000 x i32, stride=4>", "bind(0, 0)"), "maxStorageBufferRange", 1 << 27
    ),
    "indexed buffers": _feature(descriptors(2, index="%chosen"), "shaderStorageBufferArrayDynamicIndexing"),
    "indexed images": _feature(
        descriptors(2, image(), "UniformConstant", "%chosen"), "shaderStorageImageArrayDynamicIndexing"
    ),
    "indexed by the thread": _feature(descriptors(2, index="%thread"), "shaderStorageBufferArrayNonUniformIndexing"),
    "unsized uniform buffer": _feature(
        listing(
            "GLCompute", "bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=16> [0]), Block>, Uniform>"
        ),
        "shaderUniformBufferUnsizedArray",
    ),
    "vertex store": _feature(storing("Vertex"), "vertexPipelineStoresAndAtomics"),
    "fragment store": _feature(storing("Fragment"), "fragmentStoresAndAtomics"),
    "image without a format": Case(
        listing("GLCompute", f"bind(0, 0) : !spirv.ptr<{image(texels='Unknown')}, UniformConstant>"),
        "shaderStorageImageWriteWithoutFormat",
        {"version": "1.2.0", "shaderStorageImageWriteWithoutFormat": False, "VK_KHR_format_feature_flags2": 0},
    ),
    "short texel": Case(
        listing("GLCompute", f"bind(0, 0) : !spirv.ptr<{image()}, UniformConstant>", body=_WRITE), "4 channels"
    ),
    "attachment without an index": _feature(
        listing("Fragment", f"bind(0, 0) : !spirv.ptr<{_ATTACHMENT}, UniformConstant>", capabilities="InputAttachment"),
        "dynamicRenderingLocalRead",
    ),
    "attachments without an index": Case(
        listing(
            "Fragment",
            f"bind(0, 0) : !spirv.ptr<!spirv.array<2 x {_ATTACHMENT}>, UniformConstant>",
            capabilities="InputAttachment",
        ),
        "array of input attachments",
    ),
    # Cooperative matrices and tensors.
    "matrix shape": Case(matrices(), "16x16xf32", {"shapes": [shape(8)]}),
    "flexible matrix": Case(
        matrices(), "16x16xf32", {"shapes": [shape(8)], "cooperativeMatrixFlexibleDimensions": True}, "unknown"
    ),
    "matrix stage": _limit(matrices(stage="Vertex", modes=()), "cooperativeMatrixSupportedStages", _COMPUTE),
    "partial subgroup": Case(matrices(), "divides 32", {"subgroupSize": 64, "minSubgroupSize": 64}),
    "matrix stride": Case(matrices(_MATRIX_LOAD), "the stride is 12 bytes"),
    "workgroup matrix": Case(matrices(scope="Workgroup"), "scope Workgroup", verdict="unknown"),
    "tensor": Case(
        Shader("TensorsARM", "%x = spirv.Undef : !spirv.arm.tensor<2xi32>", extensions="SPV_ARM_tensors"),
        "which tensors",
        verdict="unknown",
    ),
    # Graphics.
    "geometry stage": _feature(Shader("Geometry", stage="Geometry"), "geometryShader"),
    "vertex inputs": _limit(listing("Vertex", located(20, "f32", "Input")), "maxVertexInputAttributes", 20),
    "vertex outputs": _limit(listing("Vertex", located(20, "f32", "Output")), "maxVertexOutputComponents", 80),
    "fragment outputs": _limit(listing("Fragment", located(4, "f32", "Output")), "maxFragmentOutputAttachments", 4),
    "fragment resources": _limit(
        listing(
            "Fragment",
            located(0, "f32", "Output"),
            f"bind(0, 0) : !spirv.ptr<!spirv.array<4 x {BLOCK}>, StorageBuffer>",
        ),
        "maxFragmentCombinedOutputResources",
        4,
    ),
    "clip distances": _limit(_DISTANCES, "maxClipDistances", 3),
    "cull distances": _limit(_DISTANCES, "maxCullDistances", 3),
    "all distances": _limit(_DISTANCES, "maxCombinedClipAndCullDistances", 7),
    "sample mask": _limit(
        listing("Fragment", 'built_in("SampleMask") : !spirv.ptr<!spirv.array<2 x i32>, Output>'),
        "maxSampleMaskWords",
        1,
    ),
    "patch size": _limit(
        Shader("Tessellation", stage="TessellationControl", modes=('"OutputVertices", 33',)),
        "maxTessellationPatchSize",
        32,
    ),
    "geometry vertices": _limit(
        Shader("Geometry", stage="Geometry", modes=('"OutputVertices", 257',)), "maxGeometryOutputVertices", 256
    ),
    "no vertices": Case(Shader("Geometry", stage="Geometry", modes=('"OutputVertices", 0',)), "at least 1"),
    "geometry invocations": _limit(
        Shader("Geometry", stage="Geometry", modes=('"Invocations", 33',)), "maxGeometryShaderInvocations", 32
    ),
    "early and late tests": _feature(
        Shader(
            extensions="SPV_AMD_shader_early_and_late_fragment_tests",
            stage="Fragment",
            modes=('"EarlyAndLateFragmentTestsAMD"',),
        ),
        "shaderEarlyAndLateFragmentTests",
    ),
    "point mode": _feature(
        Shader("Tessellation", stage="TessellationEvaluation", modes=('"PointMode"',)), "tessellationPointMode"
    ),
    "interpolation functions": Case(
        Shader("InterpolationFunction"), "InterpolationFunction", {"shaderSampleRateInterpolationFunctions": False}
    ),
    "streams": _limit(_TRANSFORM_FEEDBACK, "maxTransformFeedbackStreams", 1),
    "captured stride": _limit(_TRANSFORM_FEEDBACK, "maxTransformFeedbackBufferDataStride", 31),
    "captured buffer": _limit(_TRANSFORM_FEEDBACK, "maxTransformFeedbackBufferDataSize", 31),
    "captured stream": _limit(_TRANSFORM_FEEDBACK, "maxTransformFeedbackStreamDataSize", 31),
    "input without an output": Case(two_stages("f32", "f32", location=1), "reads location 1"),
    "input of another type": Case(two_stages("i32", "f32"), "reads location 0 as f32"),
    "longer output": _feature(two_stages("vector<4xf32>", "vector<2xf32>"), "maintenance4"),
    # Meshes.
    "mesh stage": _feature(mesh(), "meshShader"),
    "task stage": _feature(mesh(stage="TaskEXT"), "taskShader"),
    "mesh workgroup": _limit(mesh(modes=('"LocalSize", 1, 200, 1',)), "maxMeshWorkGroupSize", [128] * 3),
    "task workgroup": _limit(
        mesh(stage="TaskEXT", modes=('"LocalSize", 20, 20, 1',)), "maxTaskWorkGroupInvocations", 128
    ),
    "mesh vertices": _limit(mesh(), "maxMeshOutputVertices", 3),
    "mesh primitives": _limit(mesh(), "maxMeshOutputPrimitives", 3),
    "emitted workgroups": _limit(
        mesh(
            stage="TaskEXT",
            body="%x = spirv.Constant 9 : i32",
            end="spirv.EXT.EmitMeshTasks %x, %x, %x : i32, i32, i32",
        ),
        "maxMeshWorkGroupTotalCount",
        728,
    ),
    "mesh shared memory": _limit(mesh(_SHARED), "maxMeshSharedMemorySize", 4095),
    "task payload": _limit(mesh(_PAYLOAD, stage="TaskEXT"), "maxTaskPayloadSize", 4095),
    "payload and shared memory": _limit(mesh(_PAYLOAD, _SHARED), "maxMeshPayloadAndSharedMemorySize", 8191),
    "mesh outputs": _limit(mesh(_MESH_OUTPUT), "maxMeshOutputMemorySize", 63),
    "payload and outputs": _limit(mesh(_PAYLOAD, _MESH_OUTPUT), "maxMeshPayloadAndOutputMemorySize", 4159),
    "another payload": Case(
        mesh(_PAYLOAD)._replace(declarations=f"{_TASK}spirv.GlobalVariable @v0 {_PAYLOAD}"), "no payload"
    ),
    "mesh derivatives": _feature(
        mesh(modes=('"DerivativeGroupLinearNV"', '"LocalSize", 4, 1, 1'))._replace(
            capabilities="MeshShadingEXT ComputeDerivativeGroupLinearNV",
            extensions="SPV_EXT_mesh_shader SPV_NV_compute_shader_derivatives",
        ),
        "meshAndTaskShaderDerivatives",
    ),
    # OpenCL.
    "kernel capability": Case(kernel("%x = spirv.Constant 1.0 : f16", "Float16"), "cl_khr_fp16", {"extensions": ""}),
    "recursion": Case(
        kernel(_CALL, declarations=f'spirv.func @again() "None" {{\n{_CALL}\nspirv.Return\n}}'), "a recursive call"
    ),
    "address width": _limit(kernel(""), "ADDRESS_BITS", 32),
    "kernel workgroup": _limit(kernel("", modes=('"LocalSize", 16, 16, 1',)), "MAX_WORK_GROUP_SIZE", 255),
    "signed integer": Case(kernel("%x = spirv.Constant 1 : si32"), "have no sign"),
    "kernel argument": Case(kernel("", arguments="%x: i1"), "cannot set argument"),
    "kernel image": Case(
        kernel("", "ImageBasic", f"%x: {image(use='SamplerUnknown', texels='Unknown')}"), "an image needs"
    ),
    "kernel built-in": Case(
        kernel(
            "",
            declarations='spirv.GlobalVariable @id built_in("WorkDim") : !spirv.ptr<i64, Input>',
            capabilities="Int64",
        ),
        "WorkDim is i32",
    ),
    "collectives": _feature(_group_sum("Workgroup", capabilities="Groups"), "WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT"),
    "sub-groups": _limit(_group_sum("Subgroup", capabilities="Groups"), "MAX_NUM_SUB_GROUPS", 0),
    "sub-group barrier": _limit(_barrier("Subgroup"), "MAX_NUM_SUB_GROUPS", 0),
    "sub-group types": Case(
        _group_sum("Subgroup", "i8", capabilities="Groups Int8"), "cl_khr_subgroup_extended_types", {"extensions": ""}
    ),
    "group op on a vector": Case(_group_sum("Workgroup", "vector<2xi32>", capabilities="Groups"), "takes a scalar"),
    "non-uniform workgroup": Case(
        kernel(_SUM.replace("Subgroup", "Workgroup"), "GroupNonUniformArithmetic")._replace(version="1.3"),
        "runs in a Subgroup",
    ),
    "execution scope": Case(_barrier("Device"), "Workgroup or Subgroup"),
    "fence scope": _limit(_barrier(memory="Device"), "ATOMIC_FENCE_CAPABILITIES", {"raw": 19}),
    "fence order": _limit(_barrier(order="SequentiallyConsistent"), "ATOMIC_FENCE_CAPABILITIES", {"raw": 19}),
    "fence in OpenCL 1.2": Case(_barrier(), "ORDER_ACQ_REL", {"version": "1.2", "ATOMIC_FENCE_CAPABILITIES": None}),
    "atomic scope": _limit(_atomic("Device"), "ATOMIC_MEMORY_CAPABILITIES", {"raw": 17}),
    "atomic order": _limit(_atomic("Workgroup", "AcquireRelease"), "ATOMIC_MEMORY_CAPABILITIES", {"raw": 17}),
    "atomic in OpenCL 1.2": Case(
        _atomic("Workgroup"), "SCOPE_WORK_GROUP", {"version": "1.2", "ATOMIC_MEMORY_CAPABILITIES": None}
    ),
    "narrow atomic": Case(
        kernel(_atomic("Device").body.replace("i32", "i16"), "Int16", _GLOBAL_INTEGER.replace("i32", "i16")),
        "32 or 64 bits",
    ),
    "float atomic in global memory": _limit(
        kernel(
            "%x = spirv.Constant 1.0 : f32\n"
            "%old = spirv.EXT.AtomicFAdd <Device> <None> %at, %x : !spirv.ptr<f32, CrossWorkgroup>",
            "AtomicFloat32AddEXT",
            _GLOBAL_INTEGER.replace("i32", "f32"),
            extensions="SPV_EXT_shader_atomic_float_add",
        ),
        "SINGLE_FP_ATOMIC_CAPABILITIES_EXT",
        {"raw": 1 << 17},
    ),
}
