"""Devices through the command line, the Python API and the server."""

import json
import re

import pytest
from device_files import clinfo, loaded, saved, subgroups, vulkaninfo
from lsp_client import URI, Client, lsp_range
from marks import analyse, at_cursor
from tools import mlir_opt

import spv_lsp
from spv_lsp.cli.main import main
from spv_lsp.devices.presets import NAMES
from spv_lsp.dialect.releases import RELEASES
from spv_lsp.fixes.device_target import device_target_fixes
from spv_lsp.ide.hover.words import hover
from spv_lsp.reports.module import as_json
from spv_lsp.text.source import Position, apply_edits

DOUBLES = """\
spirv.module @doubles Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Float64], []> {
  spirv.func @main() "None" {
    %x = spirv.Constant 1.0 : f64
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 512, 1, 1
}
"""
LAPTOP = vulkaninfo(
    "Laptop",
    "1.3.0",
    features=["shaderFloat64", "shaderInt16"],
    maxComputeWorkGroupInvocations=1024,
    maxComputeWorkGroupSize=[1024, 1024, 64],
)
PHONE = vulkaninfo("Phone", features=["shaderInt16"], maxComputeWorkGroupInvocations=256)


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "gpus").mkdir()
    saved(tmp_path / "gpus", LAPTOP, PHONE, clinfo("Card"))
    (tmp_path / "a.mlir").write_text(DOUBLES)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_table(project, capsys):
    assert main(["requirements", "a.mlir", "--device", "gpus"]) == 0
    assert capsys.readouterr().out.endswith(
        """\
  the host needs Vulkan 1.0 or newer, and must
    enable the feature shaderFloat64 (Float64)
  entry point @main: GLCompute, workgroup size 512 x 1 x 1
  runs on 1 of 2 devices
    no       line 3: Float64 (shaderFloat64)
               Phone
    no       line 7: maxComputeWorkGroupInvocations of 512
               Phone (has 256)
    yes      Laptop
    -        for OpenCL: Card
"""
    )


def test_the_table_as_json(project, capsys):
    main(["requirements", "a.mlir", "--format", "json", "--device", "gpus/device001.json", "--device", "gpus"])
    (module,) = json.loads(capsys.readouterr().out)["modules"]
    assert [(row["name"], row["runs"]) for row in module["devices"]] == [
        ("Phone", False),
        ("Laptop", True),
        ("Card", None),
    ]
    assert [row["verdict"] for row in module["devices"]] == ["no", "yes", None]
    capability, limit = module["devices"][0]["lacks"]
    assert {
        "what": "Float64 (shaderFloat64)",
        "code": "missing-capability",
        "line": 3,
        "column": 31,
    }.items() < capability.items()
    assert (limit["what"], limit["limit"]) == ("maxComputeWorkGroupInvocations of 512 (it has 256)", 256)
    assert module["host"]["items"] == [{"kind": "feature", "name": "shaderFloat64", "causes": ["Float64"]}]


def test_other_problems_qualify_the_count(tmp_path):
    analysis = analyse(DOUBLES.replace("spirv.Return", "spirv.Retrun"), devices=loaded(tmp_path, LAPTOP))
    assert as_json(analysis)["modules"][0]["runs_on"] == "runs on 1 of 1 device, but for 1 other problem"


def test_a_gpu_module_gets_a_table_too(tmp_path):
    text = "gpu.module @k {\n func.func @f(%x: f64) {\n %y = arith.addf %x, %x : f64\n return\n }\n}"
    (module,) = as_json(analyse(text, devices=loaded(tmp_path, LAPTOP, PHONE)))["gpu_modules"]
    assert (module["name"], module["runs_on"]) == ("k", "runs on 1 of 2 devices")


def test_names_stay_text(project, capsys):
    (project / "a.mlir").write_text(DOUBLES.replace("@doubles", r'@"m\1B[31m\0A::error::x"'))
    main(["requirements", "a.mlir", "--device", str(*saved(project, vulkaninfo("::error::\x1b[31m\nred")))])
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and not re.search(r"(?m)^\s*::", printed)
    assert r"module @m\x1b[31m\x0a::error::x requires" in printed


def module_of(models, body, requires=""):
    stage = "Kernel" if "OpenCL" in models else "GLCompute"
    function = f'spirv.func @main() "None" {{\n{body}\nspirv.Return\n}}'
    return f'spirv.module {models} {requires} {{\n{function}\nspirv.EntryPoint "{stage}" @main\n}}'


HALF = "%x = spirv.Constant 1.0 : f16"
HALF_SUM = f"{HALF}\n%y = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %x : f16 -> f16"


@pytest.mark.parametrize(
    ("text", "version", "names"),
    [
        (module_of("Logical GLSL450", ""), "1.0", ""),
        (module_of("Logical GLSL450", HALF), "1.0", "VK_KHR_shader_float16_int8 shaderFloat16"),
        (module_of("Logical GLSL450", HALF, "requires #spirv.vce<v1.5, [Shader], []>"), "1.2", "shaderFloat16"),
        (module_of("Logical GLSL450", "", "requires #spirv.vce<v1.0, [Shader, Int64], []>"), "1.0", "shaderInt64"),
        (
            module_of("Logical GLSL450", HALF_SUM),
            "1.1",
            "VK_KHR_shader_float16_int8 VK_KHR_shader_subgroup_extended_types shaderFloat16 "
            "shaderSubgroupExtendedTypes VK_SUBGROUP_FEATURE_ARITHMETIC_BIT",
        ),
    ],
)
def test_what_a_vulkan_host_must_enable(text, version, names):
    host = as_json(analyse(text))["modules"][0]["host"]
    assert (host["api"], host["version"]) == ("Vulkan", version)
    assert [item["name"] for item in host["items"]] == names.split()


@pytest.mark.parametrize(
    ("storage_class", "members", "names"),
    [
        ("StorageBuffer", "f32 [0], vector<3xf32> [16]", []),
        ("StorageBuffer", "f32 [0], vector<3xf32> [4]", ["VK_KHR_relaxed_block_layout"]),
        (
            "Uniform",
            "!spirv.array<4 x f32, stride=4> [0]",
            ["VK_KHR_uniform_buffer_standard_layout", "uniformBufferStandardLayout"],
        ),
        (
            "PushConstant",
            "!spirv.array<4 x vector<3xf32>, stride=12> [0]",
            ["VK_EXT_scalar_block_layout", "scalarBlockLayout"],
        ),
    ],
)
def test_the_layout_features_that_a_host_must_enable(storage_class, members, names):
    variable = f"spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<({members}), Block>, {storage_class}>"
    host = as_json(analyse(f"spirv.module Logical GLSL450 {{\n{variable}\n}}"))["modules"][0]["host"]
    assert [item["name"] for item in host["items"] if item["causes"] == ["the layout of @b"]] == names


def test_what_an_opencl_host_must_check():
    host = as_json(analyse(module_of("Physical64 OpenCL", HALF)))["modules"][0]["host"]
    assert [item["name"] for item in host["items"]] == [
        "cl_khr_fp16",
        "SPIR-V_1.0 in CL_DEVICE_IL_VERSION",
        "CL_DEVICE_ADDRESS_BITS = 64",
    ]


def test_the_setting_and_the_flag(project, capsys):
    (project / "spv-lsp.toml").write_text('devices = ["gpus", "gone.json"]')
    assert main(["check", "a.mlir"]) == 0
    printed = capsys.readouterr()
    assert "1 of 2 devices lacks: Phone" in printed.out
    assert re.search(r"devices: \S+gone.json does not exist", printed.err)
    assert main(["check", "a.mlir", "--device", "gpus/device000.json", "--verbose"]) == 0
    printed = "".join(capsys.readouterr())
    assert "; devices Laptop;" in printed and "warning" not in printed


def test_a_setting_names_no_network_path(project, capsys):
    (project / "spv-lsp.toml").write_text("devices = ['//host/share/gpu.json']")
    main(["check", "a.mlir"])
    assert "is a network path" in capsys.readouterr().err


def test_a_flag_that_gives_no_device_stops_the_run(project, capsys):
    (project / "info.txt").write_text("==========\nVULKANINFO\n==========\n")
    with pytest.raises(SystemExit, match="2"):
        main(["check", "a.mlir", "--device", "info.txt"])
    assert "run 'vulkaninfo --json -o FILE'" in capsys.readouterr().err


def test_the_python_api(project):
    found = spv_lsp.check(DOUBLES, devices=["gpus/device000.json", project / "gpus/device001.json"])
    assert [(one.severity, one.code) for one in found] == [
        ("warning", "missing-capability"),
        ("warning", "resource-limit"),
    ]
    assert spv_lsp.check(DOUBLES, devices="gpus") == found
    with pytest.raises(ValueError, match=r"gone\.json does not exist"):
        spv_lsp.check(DOUBLES, devices=["gone.json"])


def target(capsys, *arguments):
    assert main(["target", *map(str, arguments)]) == 0
    return capsys.readouterr().out.strip()


def test_the_target_of_several_devices_is_what_they_share(project, capsys):
    printed = target(capsys, "gpus/device000.json", "gpus/device001.json")
    assert printed.startswith("#spirv.target_env<#spirv.vce<v1.3, [")
    assert printed.endswith(
        "api=Vulkan, #spirv.resource_limits<max_compute_shared_memory_size = 16384, max_compute_workgroup_invocations "
        "= 256, max_compute_workgroup_size = [128 : i32, 128 : i32, 64 : i32], subgroup_size = 1>>"
    )
    assert "Int16" in printed and "Float64" not in printed
    assert main(["target", "gpus"]) == 2
    assert "Laptop is for Vulkan and Card for OpenCL" in capsys.readouterr().err


def test_a_printed_target_implies_nothing_that_the_device_lacks(project, capsys):
    printed = target(capsys, "gpus/device000.json")
    text = f"""spirv.module Logical GLSL450 attributes {{spirv.target_env = {printed}}} {{
      spirv.GlobalVariable @v : !spirv.ptr<%s, Private>
    }}"""
    assert mlir_opt(text % "i16", "--spirv-update-vce").stderr == ""
    assert "Int8" in mlir_opt(text % "i8", "--spirv-update-vce").stderr


@pytest.mark.parametrize("release", RELEASES)
def test_mlir_opt_takes_the_printed_target(tmp_path, capsys, release):
    byte, word = "VK_COMPONENT_TYPE_SINT8_KHR", "VK_COMPONENT_TYPE_SINT32_KHR"
    shape = {"MSize": 16, "NSize": 16, "KSize": 32, "AType": byte, "BType": byte, "CType": word, "ResultType": word}
    properties = {
        **subgroups("BALLOT", subgroupSize=32),
        "VkPhysicalDeviceVulkan13Properties": {"minSubgroupSize": 8, "maxSubgroupSize": 64},
        "VkCooperativeMatrixPropertiesKHR": [shape, {**shape, "AType": "VK_COMPONENT_TYPE_FLOAT8_E4M3_EXT"}],
    }
    rich = vulkaninfo("A", "1.4.0", properties=properties, maxComputeWorkGroupSize=[2**32 - 1, 1024, 64])
    rich["capabilities"]["device"]["properties"]["VkPhysicalDeviceProperties"] |= {
        "vendorID": 0x10DE,
        "deviceType": "VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU",
    }
    sources = [*saved(tmp_path, rich, clinfo("B", extensions="cl_khr_fp16", LOCAL_MEM_SIZE=2**32)), *NAMES]
    printed = [target(capsys, source, "--mlir-version", release) for source in sources]
    text = "\n".join(f"module attributes {{{one[1:].partition('<')[0]} = {one}}} {{}}" for one in printed)
    assert "NVIDIA:DiscreteGPU" in printed[0]
    assert mlir_opt(text, release=release).stderr == ""
    assert [one.message for one in analyse(text, release=release).diagnostics()] == []


@pytest.mark.parametrize(
    "text",
    [
        "spirv.module Logical GLSL450 {\n}",
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []>{\n}",
        "module attributes {gpu.container_module} {\n}",
        "module @named attributes {} {\n}",
        "gpu.module @kernels {\n}",
        "module attributes {\n  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [], []>,\n"
        "    #spirv.resource_limits<>>} {\n}",
    ],
)
def test_the_action_writes_the_target(tmp_path, text):
    devices = loaded(tmp_path, LAPTOP, PHONE)

    def fixes(text):
        analysis = analyse(text, devices=devices)
        return list(device_target_fixes(analysis, analysis.document.locate(Position(0, 1))[0]))

    (fix,) = fixes(text)
    written = apply_edits(text, fix.edits)
    assert fix.title == "Write what the 2 Vulkan devices have in common as the target"
    assert "max_compute_workgroup_invocations = 256" in mlir_opt(written).stdout
    assert fixes(written) == []


@pytest.mark.parametrize(("size", "is_warned"), [(16, False), (64, True)])
def test_a_target_for_subgroups_of_different_sizes(tmp_path, capsys, size, is_warned):
    exports = (vulkaninfo("A", properties=subgroups("BASIC", subgroupSize=one)) for one in (16, size))
    assert main(["target", *map(str, saved(tmp_path, *exports))]) == 0
    printed = capsys.readouterr()
    assert "subgroup_size = 16" in printed.out
    assert ("subgroups of 16 and 64 invocations; the target says 16" in printed.err) == is_warned


def test_hover_on_a_capability(tmp_path):
    devices = loaded(tmp_path, LAPTOP, vulkaninfo("[a](b)"), clinfo("Card"))
    shown = hover(*at_cursor(DOUBLES.replace("Float64", "Flo$0at64"), devices=devices)).text
    assert shown.endswith("**On** 1 of 2 devices\n- ✓ `Laptop`\n- ✗ `[a](b)`")


def test_a_devices_file_makes_no_link_in_a_message(tmp_path):
    (path,) = saved(tmp_path, vulkaninfo("A", "[a](b)"))
    with Client(options={"devices": [str(path)]}) as client:
        client.open(DOUBLES)
        assert 'has "[a] (b)" for' in client.wait("window/showMessage")["message"]


def test_in_an_editor(tmp_path):
    laptop, phone = saved(tmp_path, LAPTOP, PHONE)
    with Client(options={"devices": [str(tmp_path)]}) as client:
        assert [one["code"] for one in client.open(DOUBLES)] == ["missing-capability", "resource-limit"]
        lens = client.request("textDocument/codeLens", client.document())[-1]["command"]
        assert lens["title"] == client.request("spv-lsp/status", client.at(2, 0))["runsOn"] == "runs on 1 of 2 devices"
        table = client.request("workspace/executeCommand", {key: lens[key] for key in ("command", "arguments")})["text"]
        assert "no       line 3: Float64 (shaderFloat64)\n             Phone" in table
        assert client.wait("window/showMessage")["message"] == table

        choices = client.request("spv-lsp/targets", {})
        assert choices["devices"][0] == {"name": "Laptop", "detail": "Vulkan 1.3, SPIR-V 1.6", "source": str(laptop)}
        assert [one["name"] for one in choices["presets"]] == list(NAMES)
        params = client.document(range=lsp_range((0, 3), (0, 3)), context={"diagnostics": [], "only": ["refactor"]})
        assert "devices have in common" in client.request("textDocument/codeAction", params)[-1]["title"]

        phone.write_text(json.dumps(vulkaninfo("Phone", features=["shaderFloat64"])))
        client.wait(
            "textDocument/publishDiagnostics", lambda params: params == {**params, "uri": URI, "diagnostics": []}
        )
