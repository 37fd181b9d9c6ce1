"""Our verdict on a real driver's export, against what that driver and Khronos's validation layer make of a pipeline."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from tools import llvm_tool, program

import spv_lsp
from spv_lsp.devices.files import load_devices

VULKAN_DATA = Path("/usr/share/vulkan")
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


class Shader(NamedTuple):
    capabilities: str = ""
    body: str = ""
    declarations: str = ""
    extensions: str = ""
    size: tuple = (1, 1, 1)
    modes: str = ""
    stage: str = "GLCompute"
    sets: int = 1
    push_constants: int = 0

    def text(self):
        local_size = f'spirv.ExecutionMode @main "LocalSize", {", ".join(map(str, self.size))}'
        triple = f"v1.3, [{', '.join(['Shader', *self.capabilities.split()])}], [{', '.join(self.extensions.split())}]"
        return f"""spirv.module Logical GLSL450 requires #spirv.vce<{triple}> {{
              {self.declarations}
              spirv.func @main() "None" {{
                %zero = spirv.Constant 0 : i32
                %one = spirv.Constant 1 : i32
                {self.body}
                spirv.Return
              }}
              spirv.EntryPoint "{self.stage}" @main
              {local_size if self.stage == "GLCompute" else ""}
              {self.modes}
            }}"""


def arithmetic(capability, scalar):
    one, add = ("1.0", "FAdd") if scalar[0] == "f" else ("1", "IAdd")
    return Shader(capability, f"%x = spirv.Constant {one} : {scalar}\n%y = spirv.{add} %x, %x : {scalar}")


def using(storage_class, member, binding="", access='%value = spirv.Load "{storage_class}" %at : {scalar}', **more):
    """A shader that accesses the first scalar of a variable."""
    scalar = member.rpartition(" x ")[2].partition(",")[0].rstrip(">")
    struct = f"!spirv.struct<({member})>" if storage_class == "Workgroup" else f"!spirv.struct<({member} [0]), Block>"
    pointer, indices = f"!spirv.ptr<{struct}, {storage_class}>", ["%zero"] * (1 if member == scalar else 2)
    body = f"""%data = spirv.mlir.addressof @data : {pointer}
        %at = spirv.AccessChain %data[{", ".join(indices)}] : {pointer}, {", ".join(["i32"] * len(indices))}
            -> !spirv.ptr<{scalar}, {storage_class}>
        {access.format(storage_class=storage_class, scalar=scalar)}"""
    return Shader(body=body, declarations=f"spirv.GlobalVariable @data {binding} : {pointer}", **more)


def float_atomic(scalar, capabilities):
    add = """%x = spirv.Constant 1.0 : {scalar}
        %old = spirv.EXT.AtomicFAdd <Workgroup> <None> %at, %x : !spirv.ptr<{scalar}, Workgroup>"""
    return using(
        "Workgroup", scalar, access=add, capabilities=capabilities, extensions="SPV_EXT_shader_atomic_float_add"
    )


def float_mode(mode, width=32):
    return Shader(mode, extensions="SPV_KHR_float_controls", modes=f'spirv.ExecutionMode @main "{mode}", {width}')


def shaders(limits):
    """For each feature or limit, a shader that lavapipe takes and one that it does not."""
    add = "%sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %one : i32 -> i32"
    clustered = (
        "%sum = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %one cluster_size(%one) : i32, i32 -> i32"
    )
    dot = "%dot = spirv.SDot %one, %one, <PackedVectorFormat4x8Bit> : i32 -> i32"
    rotate = "%next = spirv.GroupNonUniformRotateKHR <Subgroup> %one, %one : i32, i32 -> i32"
    invocations, (_, _, depth) = limits["maxComputeWorkGroupInvocations"], limits["maxComputeWorkGroupSize"]

    def shared(size):
        return using("Workgroup", f"!spirv.array<{size // 4} x i32>")

    def pushed(size):
        return using("PushConstant", f"!spirv.array<{size // 4} x i32, stride=4>", push_constants=size)

    def bound(sets):
        return using("StorageBuffer", "i32", f"bind({sets - 1}, 0)", sets=sets)

    def around(make, limit, step):
        return make(limits[limit]), make(limits[limit] + step)

    return {
        "invocations": (Shader(size=(invocations // 2, 2, 1)), Shader(size=(invocations // 2 + 1, 2, 1))),
        "workgroup size": (Shader(size=(1, 1, depth)), Shader(size=(1, 1, depth + 1))),
        "shared memory": around(shared, "maxComputeSharedMemorySize", 4),
        "push constants": around(pushed, "maxPushConstantsSize", 4),
        "descriptor sets": around(bound, "maxBoundDescriptorSets", 1),
        "subgroup operations by kind": (
            Shader("GroupNonUniformArithmetic", add),
            Shader("GroupNonUniformArithmetic GroupNonUniformClustered", clustered),
        ),
        "subgroup operations by stage": (
            Shader("GroupNonUniformArithmetic", add),
            Shader("GroupNonUniformArithmetic", add, stage="Vertex"),
        ),
        "16-bit storage": (
            using("StorageBuffer", "f16", "bind(0, 0)", capabilities="StorageBuffer16BitAccess"),
            Shader("StorageInputOutput16"),
        ),
        "float atomics": (
            float_atomic("f32", "AtomicFloat32AddEXT"),
            float_atomic("f64", "Float64 AtomicFloat64AddEXT"),
        ),
        "rounding": (float_mode("RoundingModeRTE"), float_mode("RoundingModeRTZ")),
        "special values": (float_mode("SignedZeroInfNanPreserve"), float_mode("DenormPreserve")),
        "dynamic indexing": (Shader("StorageBufferArrayDynamicIndexing"), Shader("SampledImageArrayDynamicIndexing")),
        "images": (Shader("ImageGatherExtended"), Shader("MinLod")),
        "instructions of an extension": (
            Shader("DotProduct DotProductInput4x8BitPacked", dot, extensions="SPV_KHR_integer_dot_product"),
            Shader("GroupNonUniformRotateKHR", rotate, extensions="SPV_KHR_subgroup_rotate"),
        ),
        "an extension alone": (
            Shader(extensions="SPV_KHR_shader_ballot"),
            Shader(extensions="SPV_AMD_shader_ballot"),
        ),
        "f16": (arithmetic("Float16", "f16"),),
        "f64": (arithmetic("Float64", "f64"),),
        "i8": (arithmetic("Int8", "i8"),),
        "i16": (arithmetic("Int16", "i16"),),
        "i64": (arithmetic("Int64", "i64"),),
        "a vertex shader": (Shader(stage="Vertex"),),
    }


def run(command, **more):
    finished = subprocess.run(command, capture_output=True, timeout=120, check=False, **more)
    assert finished.returncode == 0, finished.stderr.decode(errors="replace")
    return finished.stdout


@pytest.fixture(scope="module")
def lavapipe(tmp_path_factory):
    """Its export, and the environment in which it is the only driver."""
    drivers = sorted(VULKAN_DATA.glob("icd.d/lvp_icd*.json"))
    if not drivers or not any(VULKAN_DATA.glob("explicit_layer.d/*khronos_validation.json")):
        pytest.skip("lavapipe or the validation layer is missing")
    folder = tmp_path_factory.mktemp("lavapipe")
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    # The layer keeps a cache of the shaders that it has passed.
    environment |= {"VK_ICD_FILENAMES": str(drivers[0]), "XDG_CACHE_HOME": str(folder), "NODEVICE_SELECT": "1"}
    run([program("vulkaninfo"), "--json", "-o", folder / "lavapipe.json"], env=environment)
    return folder / "lavapipe.json", environment


def test_our_verdict_is_that_of_the_validation_layer(lavapipe, tmp_path):
    pytest.importorskip("vulkan")
    export, environment = lavapipe
    properties = json.loads(export.read_text())["capabilities"]["device"]["properties"]
    sides = shaders(properties["VkPhysicalDeviceProperties"]["limits"])
    cases = {(name, not side): shader for name, pair in sides.items() for side, shader in enumerate(pair)}
    jobs = []
    for number, shader in enumerate(cases.values()):
        path = tmp_path / f"{number}.spv"
        serialize = [llvm_tool("mlir-translate"), "--no-implicit-module", "--serialize-spirv", "-o", path]
        run(serialize, input=shader.text().encode())
        jobs.append(
            {"path": str(path), "stage": shader.stage, "sets": shader.sets, "push_constants": shader.push_constants}
        )
    judge = [sys.executable, Path(__file__).with_name("create_pipelines.py")]
    layer_errors = json.loads(run(judge, input=json.dumps(jobs).encode(), env=environment))

    for ((name, is_supported), shader), errors in zip(cases.items(), layer_errors, strict=True):
        assert (not errors) == is_supported, f"{name}: the layer says {errors}"
        assert [one.message for one in spv_lsp.check(shader.text()) if one.severity != "hint"] == [], name
        ours = [one.message for one in spv_lsp.check(shader.text(), devices=[export]) if one.severity != "hint"]
        assert bool(ours) == bool(errors), f"{name}: we say {ours}, and the layer {errors}"
        assert all("llvmpipe" in message for message in ours), name


def test_the_plain_report_of_vulkaninfo_is_named(lavapipe, tmp_path):
    (tmp_path / "gpu.txt").write_bytes(run([program("vulkaninfo")], env=lavapipe[1]))
    assert "is vulkaninfo's report for people" in load_devices([tmp_path / "gpu.txt"]).problems[0]


def test_the_export_of_pocl(tmp_path):
    if not POCL.exists():
        pytest.skip("PoCL is missing")
    environment = {**os.environ, "OCL_ICD_VENDORS": str(POCL), "POCL_CACHE_DIR": str(tmp_path)}
    export = tmp_path / "pocl.json"
    export.write_bytes(run([program("clinfo"), "--json"], env=environment))
    (stated,) = json.loads(export.read_text())["devices"][0]["online"]

    (device,), problems = load_devices([export])
    assert (device.name, device.api, problems) == (stated["CL_DEVICE_NAME"], "OpenCL", ())
    assert device.limits.shared_memory == stated["CL_DEVICE_LOCAL_MEM_SIZE"]
    assert device.limits.invocations == stated["CL_DEVICE_MAX_WORK_GROUP_SIZE"]
    assert ("Float16" in device.capabilities) == ("cl_khr_fp16" in stated["CL_DEVICE_EXTENSIONS"])
    assert {"Kernel", "Int64", "Float64"} <= device.capabilities
    found = spv_lsp.check("spirv.module Physical64 OpenCL {\n}", devices=[export])
    assert ["takes no SPIR-V" in one.message for one in found] == ([] if stated["CL_DEVICE_IL_VERSION"] else [True])
