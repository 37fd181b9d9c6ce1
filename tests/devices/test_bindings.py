"""What the report tells the host to bind."""

from pathlib import Path

import pytest
from devices.shaders import BLOCK, Shader, descriptors, image, kernel, listing
from marks import analyse
from tools import mlir_opt

from spv_lsp.reports.module import as_json, as_lines

BUFFER = f"!spirv.ptr<{BLOCK}, StorageBuffer>"
ELEMENT = "!spirv.ptr<i32, StorageBuffer>"
ADDRESS = f"""%data = spirv.mlir.addressof @v0 : {BUFFER}
    %at = spirv.AccessChain %data[%zero] : {BUFFER}, i32 -> {ELEMENT}
"""
WRITER = f"""spirv.func @write(%to: {ELEMENT}, %x: i32) "None" {{
      spirv.Store "StorageBuffer" %to, %x : i32
      spirv.Return
    }}
"""


def report(text, **options):
    (module,) = (module for modules in as_json(analyse(text, **options)).values() for module in modules)
    return module


def test_the_text():
    lines = list(as_lines(report(Path(__file__).with_name("bound_shader.mlir").read_text()), "a.mlir"))
    assert lines[-6:] == [
        "  entry point @main: GLCompute, workgroup size 4 x 1 x 1",
        "    set 0, binding 1  @output   storage buffer, stride 8, written",
        "    set 0, binding 3  @inputs   2 storage buffers, stride 8, read",
        "    set 2, binding 0  @uniform  uniform buffer, 8 bytes, read",
        "    push constants    @pushed   4 bytes from offset 16",
        "    constant id 7     @factor   specialization constant, i64, by default 1",
    ]


@pytest.mark.parametrize(
    ("body", "access"),
    [
        ("", "none"),
        (f"%old = spirv.AtomicIIncrement <Device> <None> %at : {ELEMENT}", "read-write"),
        (f"spirv.FunctionCall @write(%at, %one) : ({ELEMENT}, i32) -> ()", "write"),
        (
            "%own = spirv.Variable : !spirv.ptr<i32, Function>\n"
            'spirv.CopyMemory "Function" %own, "StorageBuffer" %at : i32',
            "read",
        ),
        (f"spirv.Branch ^next(%at : {ELEMENT})\n^next(%passed: {ELEMENT}):", "unknown"),
    ],
)
def test_whether_a_buffer_is_read_or_written(body, access):
    shader = listing("GLCompute", f"bind(0, 0) : {BUFFER}", body=ADDRESS + body)
    (entry,) = report(shader._replace(declarations=WRITER + shader.declarations).text())["entry_points"]
    assert [binding["access"] for binding in entry["bindings"]] == [access]


@pytest.mark.parametrize(
    ("resource", "name"),
    [
        (image(), "STORAGE_IMAGE"),
        (image(use="NeedSampler"), "SAMPLED_IMAGE"),
        (image("Buffer"), "STORAGE_TEXEL_BUFFER"),
        (image("Buffer", "NeedSampler"), "UNIFORM_TEXEL_BUFFER"),
        (image("SubpassData", texels="Unknown"), "INPUT_ATTACHMENT"),
        (f"!spirv.sampled_image<{image(use='NeedSampler')}>", "COMBINED_IMAGE_SAMPLER"),
    ],
)
def test_the_type_of_a_descriptor(resource, name):
    (binding,) = report(descriptors(0, resource, "UniformConstant").text())["entry_points"][0]["bindings"]
    assert (binding["descriptor_type"], binding["count"], binding["size"]) == (f"VK_DESCRIPTOR_TYPE_{name}", None, None)


def test_the_arguments_of_an_opencl_kernel():
    shader = kernel(
        'spirv.Store "CrossWorkgroup" %to, %x : i32', arguments="%to: !spirv.ptr<i32, CrossWorkgroup>, %x: i32"
    )
    arguments = report(shader.text())["entry_points"][0]["arguments"]
    assert [(argument["name"], argument["access"]) for argument in arguments] == [("%to", "write"), ("%x", "read")]


@pytest.mark.parametrize(
    ("index", "added"), [("%zero", []), ("%chosen", ["Dynamic"]), ("%thread", ["Dynamic", "NonUniform"])]
)
def test_an_indexed_array_of_buffers_in_the_minimal_triple(index, added):
    module = report(descriptors(2, index=index).text())
    names = [f"StorageBufferArray{how}Indexing" for how in added]
    assert [name for name in module["capabilities"] if "Indexing" in name] == names
    assert [item["name"] for item in module["host"]["items"] if item["kind"] == "feature"] == [
        f"shader{name}" for name in names
    ]


def test_the_host_agrees_with_the_triple_above_it():
    too_old = listing("GLCompute", f"bind(0, 0) : {BUFFER}", version="1.0")
    module = report(too_old.text())
    assert (module["version"], module["host"]["version"]) == ("1.4", "1.2")
    lines = list(as_lines(report(Shader(version="1.6").text()), "a.mlir"))
    start = lines.index("  with its 'requires' as written, that is #spirv.vce<v1.6, [Shader], []>")
    assert lines[start + 1] == "  the host needs Vulkan 1.3 or newer, with nothing enabled"


def test_the_host_enables_a_capability_that_is_only_implied():
    text = Shader("Int64Atomics", "%x = spirv.Constant 1 : i64").text()
    assert "shaderInt64" in [item["name"] for item in report(text)["host"]["items"]]


KERNEL = """#triple = #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic, Int64, Float64%s], [SPV_KHR_8bit_storage]>
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#triple, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @k(%s) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 4, 1]>} {
      %%i = gpu.thread_id x
      %%x = memref.load %%a[%%i] : memref<?xf32>
      %%sum = gpu.subgroup_reduce add %%x : (f32) -> f32
      memref.store %%sum, %%b[%%i, %%i] : memref<8x8xf32>
      gpu.return
    }
  }
}"""
NARROW = "%c: memref<7xf16>, %d: memref<?xi8>, %e: i8, %f: memref<5xi1>, %g: index, %h: memref<3xi16>"
WIDE = (
    "%c: memref<4xvector<4xf32>, 4>, %d: memref<?xvector<2xi64>>, %e: f64, %f: memref<4xi32, strided<[2], offset: 3>>"
)


@pytest.mark.parametrize(
    ("capabilities", "arguments"),
    [
        ("", NARROW),
        (", Int8, Int16, Float16, StorageBuffer8BitAccess, StorageBuffer16BitAccess", NARROW),
        (", StorageBuffer8BitAccess", NARROW),
        ("", WIDE),
    ],
)
def test_a_gpu_module_is_reported_as_its_lowering_gives_it(capabilities, arguments):
    text = KERNEL % (capabilities, f"%a: memref<?xf32>, %b: memref<8x8xf32>, {arguments}")
    lowered = mlir_opt(text, "--convert-gpu-to-spirv", "--spirv-lower-abi-attrs")
    assert lowered.stderr == ""
    # No op uses the further arguments, so their variables count only once the entry point lists them.
    names = [f"@k_arg_{number}" for number in range(2 + arguments.count("%"))]
    listed = lowered.stdout.replace('"GLCompute" @k', ", ".join(['"GLCompute" @k', *names]))
    before, (after,), (listing_all,) = (
        report(text),
        *(as_json(analyse(one))["modules"] for one in (lowered.stdout, listed)),
    )

    def interface(module):
        (entry,) = module["entry_points"]
        return entry["workgroup_size"], [{**binding, "name": None, "line": None} for binding in entry["bindings"]]

    assert interface(before) == interface(listing_all)
    assert before["version"] == after["version"]
    assert {*before["capabilities"], *before["extensions"]} == {*after["capabilities"], *after["extensions"]}


def test_a_gpu_module_without_a_target_says_so():
    module = report("gpu.module @kernels {\n}")
    assert (module["kind"], module["complete"]) == ("gpu.module", False)
    assert "add a spirv.target_env" in module["incomplete_because"]


def test_a_workgroup_size_from_specialization_constants():
    constants = "spirv.SpecConstant @x spec_id(3) = 64 : i32\nspirv.SpecConstant @one = 1 : i32"
    text = Shader(declarations=constants).text()
    text = text.replace(
        'ExecutionMode @main "LocalSize", 1, 1, 1', 'ExecutionModeId @main "LocalSizeId" @x, @one, @one'
    )
    (entry,) = report(text, release=24)["entry_points"]
    assert entry["workgroup_size"] == [64, 1, 1]
    assert [(constant["id"], constant["default"]) for constant in entry["specialization_constants"]] == [(3, "64")]


@pytest.mark.parametrize(("flags", "is_asked"), [("NSZ", True), ("NSZ|NotInf|NotNaN", False)])
def test_a_fast_math_mode_that_keeps_special_values(flags, is_asked):
    body = f"""%x = spirv.Constant 1.0 : f32
        %y = spirv.FAdd %x, %x {{fp_fast_math_mode = #spirv.fastmath_mode<{flags}>}} : f32"""
    names = [item["name"] for item in report(Shader(body=body).text())["host"]["items"]]
    assert ("shaderSignedZeroInfNanPreserveFloat32" in names) == is_asked
