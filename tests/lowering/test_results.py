"""Kernels that convert, but to SPIR-V that is refused later."""

import pytest
from gpu_kernels import KERNEL, complaint_after_lowering, converts, kernel
from marks import analyse

RICH = "v1.3, [Shader, GroupNonUniformArithmetic], []"
MATRICES = "v1.6, [Shader, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]"
FIRST = "%first = arith.cmpi eq, %i, %zero : index\n"
FOURS = "memref<32xvector<4xf32>, $Uniform>"
LEAD = "{leadDimension = 16 : index}"


def matrix(use, shape="16x16"):
    return f'!gpu.mma_matrix<{shape}xf32, "{use}">'


def warnings(text, **options):
    return [(one.code, one.message) for one in analyse(text, **options).diagnostics() if one.severity == "warning"]


@pytest.mark.parametrize(
    ("body", "arguments", "ours", "theirs"),
    [
        ("%r = gpu.all_reduce add %x {} : (f32) -> f32", "%x: f32", "only over a subgroup", "04642"),
        (
            "%r = memref.atomic_rmw addi %x, %m[%i] : (i32, memref<32xi32>) -> i32",
            "%m: memref<32xi32>, %x: i32",
            "AcquireRelease",
            "10870",
        ),
        ("memref.store %x, %m[%i] : memref<32xi8>", "%m: memref<32xi8>, %x: i8", "the storage capability", "10870"),
        (
            f"%v = memref.load %m[%i] : {FOURS}\nmemref.store %v, %m[%zero] : {FOURS}",
            f"%m: {FOURS}",
            "read-only",
            "06925",
        ),
        (
            "%v = vector.load %m[%i] : memref<64xf32>, vector<4xf32>",
            "%m: memref<64xf32>",
            "casts a pointer",
            "logical pointer",
        ),
        (
            FIRST + "%m = arith.select %first, %a, %b : memref<4xf32>",
            "%a: memref<4xf32>, %b: memref<4xf32>",
            "variable pointers",
            "VariablePointers",
        ),
        (FIRST + "cf.cond_br %first, ^a, ^b\n^a:\ncf.br ^b\n^b:", "", "use scf.if or scf.while", "must be structured"),
        (
            f"%t = gpu.subgroup_mma_constant_matrix %x : {matrix('COp')}\n"
            f"gpu.subgroup_mma_store_matrix %t, %m[%i, %i] {LEAD} : {matrix('COp')}, memref<16x16xf32>",
            "%x: f32, %m: memref<16x16xf32>",
            "the memory model Vulkan",
            "VulkanMemoryModel",
        ),
        ("", "%x: i1", "cannot hold an i1", "OpTypeBool"),
        ("", "%x: vector<4xf32>", "only scalars and memrefs", "failed to legalize operation 'spirv.func'"),
        ("", "%m: memref<4xf32, $Function>", "Function memory", "cannot be 'Function'"),
        ("", "%m: memref<4xf32, 3>", "make it with memref.alloc", "06491"),
        ("", "%m: memref<4xf32, $Uniform>", "a multiple of 16 bytes", "alignment to 16"),
        ("", "%m: memref<4xvector<3xf32>>", "12 bytes apart", "stride 12"),
    ],
)
def test_we_warn_where_spirv_val_will_object(body, arguments, ours, theirs):
    text = kernel(body, arguments, MATRICES if "mma" in body else RICH, api="Vulkan")
    ((code, message),) = warnings(text)
    assert code == "invalid-after-lowering" and ours in message
    assert theirs in complaint_after_lowering(text)


def reading_an_image(texel, api, capabilities="Int8, Int16, Int64, Float16, Float64, StorageImageExtendedFormats"):
    image = f"memref<32x32x{texel}, $Image>"
    return kernel(f"%v = memref.load %m[%i, %i] : {image}", f"%m: {image}", f"v1.3, [Shader, {capabilities}], []", api)


@pytest.mark.parametrize(
    ("texel", "ours", "theirs"),
    [
        ("i32", "the signed format R32i; use si32 or ui32", "04965"),
        ("i64", "a format of 32 bits", "64-bit int"),
        *((texel, "does not allow; use si32", "04656") for texel in ("i8", "si16")),
        *((texel, "does not allow; use f32", "04656") for texel in ("f16", "f64")),
    ],
)
def test_images_that_vulkan_refuses(texel, ours, theirs):
    text = reading_an_image(texel, "Vulkan")
    (found,) = analyse(text).diagnostics()
    assert found.code == "invalid-after-lowering" and ours in found.message
    assert theirs in complaint_after_lowering(text)


@pytest.mark.parametrize("texel", ["f32", "si32", "ui32"])
def test_images_that_vulkan_takes(texel):
    text = reading_an_image(texel, "Vulkan")
    assert analyse(text).diagnostics() == []
    assert complaint_after_lowering(text) == ""


@pytest.mark.parametrize(
    ("texel", "own", "lacks"), [("i8", "Int8", 0), ("i16", "Int16", 1), ("i64", "Int64", 0), ("f64", "Float64", 0)]
)
def test_only_an_image_of_16_bits_gets_a_format_that_needs_a_capability(texel, own, lacks):
    text = reading_an_image(texel, "", own)
    errors = [one.code for one in analyse(text).diagnostics() if one.severity == "error"]
    assert errors == ["missing-capability"] * lacks
    assert converts(text) != bool(lacks)


def rounding(mode, wide, narrow, user=""):
    body = f"""%x = memref.load %m[%i] : memref<32x{wide}>
      %v = arith.truncf %x {mode} : {wide} to {narrow}
      {user}
      memref.store %v, %out[%i] : memref<32x{narrow}>"""
    triple = "v1.3, [Shader, Float16, Float64, StorageBuffer16BitAccess], []"
    return kernel(body, f"%m: memref<32x{wide}>, %out: memref<32x{narrow}>", triple, "Vulkan")


@pytest.mark.parametrize(
    ("text", "ours", "theirs"),
    [
        (rounding("upward", "f32", "f16"), "cannot round upward", "04675"),
        (rounding("toward_zero", "f64", "f32"), "only for an f16", "StorageBuffer16BitAccess"),
        (rounding("toward_zero", "f32", "f16", "%w = arith.addf %v, %v : f16"), "stored straight", "OpStore"),
    ],
    ids=["direction", "type", "user"],
)
def test_rounding_modes_that_a_shader_cannot_have(text, ours, theirs):
    ((code, message),) = warnings(text)
    assert code == "invalid-after-lowering" and ours in message
    assert theirs in complaint_after_lowering(text)


@pytest.mark.parametrize(
    "parts",
    [
        ("to_nearest_even", "f32", "f16"),
        ("toward_zero", "f32", "f16", "%w = arith.extf %v : f16 to f32"),
        ("", "f64", "f32", "%w = arith.addf %v, %v : f32"),
    ],
)
def test_rounding_that_it_can_have(parts):
    assert analyse(rounding(*parts)).diagnostics() == []
    assert complaint_after_lowering(rounding(*parts)) == ""


def test_a_kernel_rounds_as_it_likes():
    body = "%v = arith.truncf %x upward : f32 to f16\n%w = arith.addf %v, %v : f16"
    assert warnings(kernel(body, "%x: f32", "v1.3, [Kernel, Addresses, Float16], []", "OpenCL")) == []


def test_a_sound_kernel_is_left_alone():
    body = f"""{FIRST}
      %tile = memref.alloc() : memref<32xf32, $Workgroup>
      %v = memref.load %m[%i] : memref<?xf32>
      %scale = memref.load %scales[%zero] : {FOURS}
      %root = math.sqrt %v : f32
      %sum = gpu.subgroup_reduce add %root : (f32) -> f32
      memref.store %sum, %tile[%i] : memref<32xf32, $Workgroup>
      gpu.barrier
      scf.if %first {{
        memref.store %sum, %m[%zero] : memref<?xf32>
      }}"""
    text = kernel(body, f"%m: memref<?xf32>, %scales: {FOURS}", RICH, "Vulkan", "max_compute_shared_memory_size = 128")
    assert [found.code for found in analyse(text).diagnostics()] == ["needs-earlier-pass"]  # for math.sqrt
    assert complaint_after_lowering(text) == ""


def test_the_client_api_is_never_guessed():
    assert warnings(kernel("%r = gpu.all_reduce add %x {} : (f32) -> f32", "%x: f32", RICH)) == []


def test_vulkan_needs_a_workgroup_size():
    text = kernel("", api="Vulkan", tail="kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>}")
    assert [code for code, _ in warnings(text)] == ["invalid-after-lowering"]
    assert "10685" in complaint_after_lowering(text)


@pytest.mark.parametrize(("argument", "part"), [("i1", "an i1"), ("memref<4xf32, $Function>", "not to Function")])
def test_what_opencl_cannot_pass(argument, part):
    ((code, message),) = warnings(kernel("", f"%x: {argument}", KERNEL, api="OpenCL"))
    assert code == "invalid-after-lowering" and part in message


def test_a_wide_atomic_converts_without_its_capability():
    body = "%r = memref.atomic_rmw addi %x, %m[%i] : (i64, memref<32xi64>) -> i64"
    text = kernel(body, "%m: memref<32xi64>, %x: i64", "v1.3, [Shader, Int64], []")
    assert warnings(text) == [("missing-capability", "memref.atomic_rmw on i64 needs the capability Int64Atomics")]
    assert converts(text)


def test_allocations_add_up():
    body = f"""%a = memref.alloc() : memref<32x32xf32, $Workgroup>
      {FIRST}scf.if %first {{
        %b = memref.alloc() : memref<512xvector<4xf32>, 3>
      }}"""
    (found,) = analyse(kernel(body, limits="max_compute_shared_memory_size = 12287")).diagnostics()
    assert (found.code, found.range.start.line) == ("resource-limit", 9) and "12288 bytes" in found.message
    assert warnings(kernel(body, limits="max_compute_shared_memory_size = 12288")) == warnings(kernel(body)) == []


@pytest.mark.parametrize(("k", "expected"), [(16, []), (8, ["resource-limit"] * 3)])  # both factors, and the product
def test_the_shape_of_a_matrix_product(k, expected):
    a, b, c = matrix("AOp", f"16x{k}"), matrix("BOp", f"{k}x16"), matrix("COp")
    made = [f"%{name} = gpu.subgroup_mma_constant_matrix %x : {of}" for name, of in zip("abc", (a, b, c), strict=True)]
    body = "\n".join([*made, f"%d = gpu.subgroup_mma_compute %a, %b, %c : {a}, {b} -> {c}"])
    types = "a_type = f32, b_type = f32, c_type = f32, result_type = f32"
    offer = f"m_size = 16, n_size = 16, k_size = 16, {types}, acc_sat = false, scope = <Subgroup>"
    limits = f"cooperative_matrix_properties_khr = [#spirv.coop_matrix_props_khr<{offer}>]"
    assert [code for code, _ in warnings(kernel(body, "%x: f32", MATRICES, limits=limits))] == expected
