"""Modules held against devices."""

import pytest
from device_files import clinfo, loaded, subgroups, vulkaninfo
from marks import analyse, check

from spv_lsp.analysis import Analysis
from spv_lsp.dialect.releases import load
from spv_lsp.options import Options
from spv_lsp.reports.module import as_json
from spv_lsp.targets.of_devices import target_env_text
from spv_lsp.text.source import Position, Range

VULKAN_12 = "VkPhysicalDeviceVulkan12Features"


def shader(body="", declarations="", head="", model="GLCompute", modes='"LocalSize", 1, 1, 1'):
    mode = f"spirv.ExecutionMode @main {modes}" if modes else ""
    return f"""spirv.module Logical GLSL450 {head} {{
      {declarations}
      spirv.func @main() "None" {{
        {body}
        spirv.Return
      }}
      spirv.EntryPoint "{model}" @main
      {mode}
    }}"""


def messages(text, devices, **options):
    found = analyse(text, devices=devices, **options).diagnostics()
    return [f"{one.severity} {one.code}: {one.message}" for one in found if _is_about_devices(one)]


def _is_about_devices(diagnostic):
    return diagnostic.severity != "hint" and diagnostic.code != "missing-target"


@pytest.fixture
def five(tmp_path):
    able = [vulkaninfo(name, features=["shaderFloat64"]) for name in "ABC"]
    return loaded(tmp_path, vulkaninfo("Mali-G78"), *able, vulkaninfo("Adreno 650"), clinfo("for kernels"))


DOUBLE = "%x = spirv.Constant 1.0 : f64"
LACK_DOUBLE = (
    "warning missing-capability: f64 needs the capability Float64 (shaderFloat64), "
    "which 2 of 5 devices lack: Mali-G78, Adreno 650"
)


def test_one_diagnostic_speaks_for_all_devices(five):
    assert messages(shader(DOUBLE), five) == [LACK_DOUBLE]
    assert messages(shader(), five) == []


def test_devices_count_beside_the_target(five):
    def head(capabilities):
        target = f"#spirv.target_env<#spirv.vce<v1.3, [{capabilities}], []>, #spirv.resource_limits<>>"
        return f"attributes {{spirv.target_env = {target}}}"

    assert messages(shader(DOUBLE, head=head("Shader, Float64")), five) == [LACK_DOUBLE]
    assert messages(shader(DOUBLE, head=head("Shader")), five) == [
        "error missing-capability: f64 needs the capability Float64",
        LACK_DOUBLE,
    ]


def test_a_long_list_of_devices_is_cut(tmp_path):
    (message,) = messages(shader(DOUBLE), loaded(tmp_path, *(vulkaninfo(f"D{number}") for number in range(12))))
    assert message.endswith("12 of 12 devices lack: D0, D1, D2, D3, D4, D5, D6, D7, D8, D9 and 2 more")


def test_what_a_module_declares_counts_though_nothing_uses_it(tmp_path):
    check(
        """
        spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, MinLod], [SPV_KHR_8bit_storage]> {
        //                                               ^^^^ warning version-too-low: the device Old lacks (up to 1.4)
        //                                                              ^^^^^^ warning missing-capability: MinLod (shaderResourceMinLod)
        //                                                              ^^^^^^ hint unused-capability
        //                                                                        ^^^^^^^^^^^^^^^^^^^^ warning missing-extension: (VK_KHR_8bit_storage)
        //                                                                        ^^^^^^^^^^^^^^^^^^^^ hint unused-extension
        }
        """,  # noqa: E501
        devices=loaded(tmp_path, vulkaninfo("Old", extensions=["VK_KHR_spirv_1_4"])),
    )


def test_a_used_capability_is_reported_at_its_use_alone(five):
    assert messages(shader(DOUBLE, head="requires #spirv.vce<v1.0, [Shader, Float64], []>"), five) == [LACK_DOUBLE]


def test_a_capability_and_its_extension_are_one_lack(five):
    built_in = 'spirv.GlobalVariable @warps built_in("WarpsPerSMNV") : !spirv.ptr<i32, Input>'
    head = "requires #spirv.vce<v1.0, [Shader, ShaderSMBuiltinsNV], [SPV_NV_shader_sm_builtins]>"
    (message,) = messages(shader("", built_in, head), five)
    assert "ShaderSMBuiltinsNV (shaderSMBuiltins), which 5 of 5 devices lack" in message


def test_no_capability_comes_by_implication(tmp_path):
    devices = loaded(tmp_path, vulkaninfo("A", "1.3.0"))
    assert "DotProductInput4x8Bit" in devices[0].capabilities
    (message,) = messages(shader("%x = spirv.Constant 1 : i8"), devices)
    assert "Int8 (shaderInt8), which the device A lacks" in message


def test_a_byte_that_is_only_loaded_and_widened_needs_no_int8(tmp_path):
    pointer = "!spirv.ptr<!spirv.struct<(i8 [0]), Block>, StorageBuffer>"
    body = f"""%zero = spirv.Constant 0 : i32
        %bytes = spirv.mlir.addressof @bytes : {pointer}
        %at = spirv.AccessChain %bytes[%zero] : {pointer}, i32 -> !spirv.ptr<i8, StorageBuffer>
        %byte = spirv.Load "StorageBuffer" %at : i8
        %wide = spirv.UConvert %byte : i8 to i32"""
    declaration = f"spirv.GlobalVariable @bytes bind(0, 0) : {pointer}"
    devices = loaded(tmp_path, vulkaninfo("A", extensions=["VK_KHR_8bit_storage"]))
    assert messages(shader(body, declaration), devices) == []
    (message,) = messages(shader(f"{body}\n%sum = spirv.IAdd %byte, %byte : i8", declaration), devices)
    assert "i8 needs the capability Int8 (shaderInt8)" in message


def reduction(scalar="i32"):
    return f"""%x = spirv.Constant 1 : {scalar}
        %sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : {scalar} -> {scalar}"""


def test_subgroup_operations_by_kind(tmp_path):
    devices = loaded(tmp_path, vulkaninfo("A", properties=subgroups("BASIC", "BALLOT", "CLUSTERED")))
    assert messages(shader(reduction()), devices) == [
        "warning missing-capability: spirv.GroupNonUniformIAdd needs the capability GroupNonUniformArithmetic "
        "(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT), which the device A lacks"
    ]


def test_subgroup_operations_by_type(tmp_path):
    contents = {"features": ["shaderInt64"], "properties": subgroups("ARITHMETIC")}
    devices = loaded(tmp_path, vulkaninfo("Old", **contents), vulkaninfo("New", "1.2.0", **contents))
    assert messages(shader(reduction()), devices) == []
    assert messages(shader(reduction("i64")), devices) == [
        "warning missing-feature: spirv.GroupNonUniformIAdd on i64 needs shaderSubgroupExtendedTypes, "
        "which 1 of 2 devices lacks: Old"
    ]


def test_subgroup_operations_by_the_stage_that_reaches_them(tmp_path):
    devices = loaded(
        tmp_path,
        vulkaninfo("Compute only", properties=subgroups("ARITHMETIC")),
        vulkaninfo("Both", properties=subgroups("ARITHMETIC", stages=["COMPUTE", "VERTEX"])),
        vulkaninfo("Not stated", properties=subgroups("ARITHMETIC", stages=[])),
    )
    helper = f'spirv.func @helper() "None" {{\n{reduction()}\nspirv.Return\n}}'
    assert messages(shader("", helper, model="Vertex", modes=""), devices) == []
    assert messages(shader("spirv.FunctionCall @helper() : () -> ()", helper, model="Vertex", modes=""), devices) == [
        "warning missing-feature: spirv.GroupNonUniformIAdd in a Vertex shader needs "
        "VK_SHADER_STAGE_VERTEX_BIT in subgroupSupportedStages, which 1 of 3 devices lacks: Compute only"
    ]


def test_atomics_by_storage_class(tmp_path):
    pointer = "!spirv.ptr<i64, Workgroup>"
    body = f"""%at = spirv.mlir.addressof @count : {pointer}
        %old = spirv.AtomicIIncrement <Workgroup> <None> %at : {pointer}"""
    exports = (
        vulkaninfo(name, features={VULKAN_12: dict.fromkeys(["shaderInt64", *features], True)})
        for name, features in {"A": ["shaderSharedInt64Atomics"], "B": ["shaderBufferInt64Atomics"], "C": []}.items()
    )
    found = messages(shader(body, f"spirv.GlobalVariable @count : {pointer}"), loaded(tmp_path, *exports))
    assert [message.partition(" needs ")[2] for message in found] == [
        "shaderSharedInt64Atomics, which 1 of 3 devices lacks: B",
        "the capability Int64Atomics (shaderBufferInt64Atomics), which 1 of 3 devices lacks: C",
    ]


def shared(*sizes, used=1):
    types = [f"!spirv.ptr<!spirv.array<{size} x i32>, Workgroup>" for size in sizes]
    declarations = "\n".join(f"spirv.GlobalVariable @v{n} : {pointer}" for n, pointer in enumerate(types))
    uses = (
        f"%v{n} = spirv.mlir.addressof @v{n} : {pointer}\n"
        f'%all{n} = spirv.Load "Workgroup" %v{n} : !spirv.array<{sizes[n]} x i32>'
        for n, pointer in enumerate(types[:used])
    )
    return shader("\n".join(uses), declarations)


def pushed(offset):
    pointer = f"!spirv.ptr<!spirv.struct<(i32 [{offset}]), Block>, PushConstant>"
    return shader("", f"spirv.GlobalVariable @p : {pointer}")


def bound(number):
    pointer = "!spirv.ptr<!spirv.struct<(i32 [0]), Block>, StorageBuffer>"
    return shader("", f"spirv.GlobalVariable @b bind({number}, 0) : {pointer}")


@pytest.mark.parametrize(
    ("limit", "value", "within", "beyond", "words"),
    [
        (
            "maxComputeWorkGroupInvocations",
            256,
            shader(modes='"LocalSize", 16, 16, 1'),
            shader(modes='"LocalSize", 257, 1, 1'),
            "a workgroup size of 257 x 1 x 1 makes 257 invocations",
        ),
        (
            "maxComputeWorkGroupSize",
            [128, 128, 64],
            shader(modes='"LocalSize", 1, 1, 64'),
            shader(modes='"LocalSize", 1, 1, 65'),
            "the workgroup size along z is 65",
        ),
        (
            "maxComputeSharedMemorySize",
            16384,
            shared(4096, 1),
            shared(4096, 1, used=2),
            "the entry point @main uses 16388 bytes of shared memory",
        ),
        ("maxPushConstantsSize", 128, pushed(124), pushed(128), "the push constants @p take 132 bytes"),
        ("maxBoundDescriptorSets", 4, bound(3), bound(4), "descriptor set 4 takes a pipeline layout of 5 sets"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("max") else "",
)
def test_at_a_limit_and_one_past_it(tmp_path, limit, value, within, beyond, words):
    devices = loaded(tmp_path, vulkaninfo("Small", **{limit: value}), vulkaninfo("Not stated"))
    most = value[-1] if isinstance(value, list) else value
    assert messages(within, devices) == []
    assert messages(beyond, devices) == [
        f"warning resource-limit: {words}, beyond {limit} on 1 of 2 devices: Small ({most})"
    ]


def test_shared_memory_against_a_target():
    limits = "#spirv.resource_limits<max_compute_shared_memory_size = 16384>"
    target = f"#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, {limits}>"
    (found,) = analyse(shared(1, 4096, used=2), target=target).diagnostics()
    assert found.message.endswith("but the target allows at most 16384 (max_compute_shared_memory_size)")
    assert (found.range.start.line, [note.message for note in found.notes]) == (2, ["@v0 takes 4 of those bytes"])


def test_shared_memory_that_an_entry_point_only_lists(tmp_path):
    text = shared(4096, 1, used=0).replace('"GLCompute" @main', '"GLCompute" @main, @v0, @v1')
    (message,) = messages(text, loaded(tmp_path, vulkaninfo("A", "1.2.0", maxComputeSharedMemorySize=16384)))
    assert "uses 16388 bytes" in message


def test_shared_memory_of_a_function_that_will_be_an_entry_point(tmp_path):
    check(
        """
        !tile = !spirv.ptr<!spirv.array<65 x f32>, Workgroup>
        spirv.module Logical GLSL450 {
          spirv.GlobalVariable @tile : !tile
          //                           ^^^^^ warning resource-limit: the entry point @f uses 260 bytes
          spirv.func @f() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
            %tile = spirv.mlir.addressof @tile : !tile
            %all = spirv.Load "Workgroup" %tile : !spirv.array<65 x f32>
            spirv.Return
          }
        }
        """,
        devices=loaded(tmp_path, vulkaninfo("A", maxComputeSharedMemorySize=256)),
    )


def test_cooperative_matrix_shapes(tmp_path):
    def export(name, *accumulators):
        half = "VK_COMPONENT_TYPE_FLOAT16_KHR"
        shapes = [
            {"MSize": 16, "NSize": 8, "KSize": 16, "AType": half, "BType": half, "CType": one, "ResultType": one}
            for one in (f"VK_COMPONENT_TYPE_FLOAT{width}_KHR" for width in accumulators)
        ]
        return vulkaninfo(
            name,
            "1.3.0",
            features={VULKAN_12: {"shaderFloat16": True}},
            extensions=["VK_KHR_cooperative_matrix"],
            properties={"VkCooperativeMatrixPropertiesKHR": shapes},
        )

    a, b, c = (
        f"!spirv.coopmatrix<{one}>"
        for one in ("16x16xf16, Subgroup, MatrixA", "16x8xf16, Subgroup, MatrixB", "16x8xf32, Subgroup, MatrixAcc")
    )
    text = f"""spirv.module Logical Vulkan {{
      spirv.func @f(%a: {a}, %b: {b}) "None" {{
        %c = spirv.Undef : {c}
        %d = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : {a}, {b} -> {c}
        spirv.Return
      }}
    }}"""
    devices = loaded(tmp_path, export("Both", 16, 32), export("Half", 16), export("Not stated"))
    ending = "needs a shape and types that 1 of 3 devices lacks: Half"
    assert messages(text, devices) == [
        f"warning resource-limit: the cooperative matrix <16x8xf32, Subgroup, MatrixAcc> {ending}",
        f"warning resource-limit: the product of cooperative matrices 16x8x16 (MxNxK), f16 * f16 + f32, {ending}",
    ]
    for device, count in zip(devices, (0, 2, 0), strict=True):  # the same, with the device written as a target
        assert len(messages(text, (), target=target_env_text(device, load(22)))) == count


def test_a_device_brings_the_rules_of_its_client_api(five):
    unbound = shader("", "spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, StorageBuffer>")
    assert [message.split(":")[0] for message in messages(unbound, ())] == ["information api-not-named"]
    assert messages(unbound, five[-1:]) == []
    (message,) = messages(unbound, five)
    assert message.startswith("warning unbound-resource") and message.endswith("(all 5 devices refuse this)")
    assert as_json(analyse(unbound, devices=five))["modules"][0]["runs_on"] == "runs on 0 of 5 devices"


def test_a_device_brings_its_layout_features(tmp_path):
    packed = "!spirv.struct<(!spirv.array<4 x vector<3xf32>, stride=12> [0]), Block>"
    text = shader("", f"spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<{packed}, StorageBuffer>")
    devices = loaded(tmp_path, vulkaninfo("Strict"), vulkaninfo("Scalar", extensions=["VK_EXT_scalar_block_layout"]))
    assert messages(text, devices[1:]) == []
    (message,) = messages(text, devices)
    assert message.endswith("(1 of 2 devices refuses this: Strict)")


def test_kernels_are_held_against_opencl_devices_alone(tmp_path):
    check(
        """
        spirv.module Physical32 OpenCL {
        //           ^^^^^^^^^^ warning missing-feature: CL_DEVICE_ADDRESS_BITS = 32, which 1 of 2 devices lacks: Wide
        // < warning version-too-low: 1 of 2 devices takes no SPIR-V (CL_DEVICE_IL_VERSION names none): Text only
          spirv.func @main(%x: f16) "None" {
          //                   ^^^ warning missing-capability: Float16 (cl_khr_fp16), which 1 of 2 devices lacks: Text
            spirv.Return
          }
          spirv.EntryPoint "Kernel" @main
          spirv.ExecutionMode @main "LocalSize", 32, 16, 1
          //                                     ^^^^^^^^^ warning resource-limit: CL_DEVICE_MAX_WORK_GROUP_SIZE on 1 of
        }
        """,
        devices=loaded(
            tmp_path,
            clinfo("Wide", extensions="cl_khr_fp16", ADDRESS_BITS=64, MAX_WORK_GROUP_SIZE=256),
            clinfo("Text only", il=""),
            vulkaninfo("for shaders"),
        ),
    )


GPU_MODULE = """gpu.module @kernels %s {
  gpu.func @main(%%x: f32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %%wide = arith.extf %%x : f32 to f64
    gpu.return
  }
}"""  # noqa: E501


def test_code_before_its_lowering(five):
    (message,) = messages(GPU_MODULE % "", five[:5])
    assert message.endswith("the capability Float64 (shaderFloat64), which 2 of 5 devices lack: Mali-G78, Adreno 650")
    assert messages(GPU_MODULE % "[#nvvm.target]", five) == []
    assert messages("func.func @host(%x: f64) {\n %y = arith.addf %x, %x : f64\n return\n}", five) == []


def test_subgroup_operations_by_type_before_their_lowering(tmp_path):
    contents = {"features": ["shaderInt64"], "properties": subgroups("ARITHMETIC")}
    devices = loaded(tmp_path, vulkaninfo("Old", **contents), vulkaninfo("New", "1.2.0", **contents))
    text = (GPU_MODULE % "").replace("arith.extf %x : f32 to f64", "gpu.subgroup_reduce add %x : (f32) -> f32")
    assert messages(text, devices) == []
    (message,) = messages(text.replace("f32", "i64"), devices)
    assert message.endswith("reduce on i64 needs shaderSubgroupExtendedTypes, which 1 of 2 devices lacks: Old")


@pytest.mark.parametrize("word", ["f64", "GLSL450", "4096", "Workgroup"])
def test_an_edit_gives_what_a_fresh_open_does(tmp_path, word):
    text = shared(4096, 1, used=2).replace("spirv.Return", f"{DOUBLE}\nspirv.Return")
    options = Options(devices=loaded(tmp_path, vulkaninfo("A", maxComputeSharedMemorySize=16384), clinfo("B", il="")))
    analysis = Analysis(text, options)
    before = analysis.diagnostics()
    other = {"f64": "f32", "GLSL450": "OpenCL", "4096": "1024", "Workgroup": "Private"}[word]
    for line, row in enumerate(text.split("\n")):
        if word in row:
            start = Position(line, row.index(word))
            analysis.edit(Range(start, Position(line, start.column + len(word))), other)
    assert before != analysis.diagnostics() == Analysis(text.replace(word, other), options).diagnostics()


def test_an_edit_asks_no_device_again(five, monkeypatch):
    analysis = analyse(shader(DOUBLE), devices=five)
    monkeypatch.setattr("spv_lsp.requirements.devices.meets", lambda *_: pytest.fail("a device was asked"))
    analysis.edit(Range(Position(3, 0), Position(3, 0)), "%y = spirv.Constant 2.0 : f64\n")
    assert [one.code for one in analysis.diagnostics()] == ["missing-capability"] * 2
