import pytest
from marks import analyse, check

from spv_lsp.options import target_error
from spv_lsp.text.source import Position, Range


def env(triple, more=""):
    return f"spirv.target_env = #spirv.target_env<#spirv.vce<{triple}>, {more}#spirv.resource_limits<>>"


def codes(text, **options):
    return [(str(one.severity), one.code) for one in analyse(text, **options).diagnostics()]


def test_a_type_is_underlined_and_the_target_is_linked():
    analysis = check(f"""
        spirv.module Logical GLSL450 attributes {{{env("v1.3, [Shader, Float16], []")}}} {{
          spirv.GlobalVariable @v bind(0, 0) : !spirv.ptr<!spirv.struct<(f16 [0])>, StorageBuffer>
          //                                                             ^^^ error missing-capability: f16 in a StorageBuffer needs the capability StorageBuffer16BitAccess
        }}
    """)  # noqa: E501
    (note,) = analysis.diagnostics()[0].notes
    assert analysis.source.slice(*note.range) == "v1.3, [Shader, Float16], []"


def test_every_alternative_is_named():
    check(f"""
        spirv.module Logical GLSL450 attributes {{{env("v1.0, [Shader], []")}}} {{
          spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
          // < error missing-extension: SPV_KHR_storage_buffer_storage_class or SPV_KHR_variable_pointers, or SPIR-V 1.3
          spirv.GlobalVariable @n built_in("NumSubgroups") : !spirv.ptr<i32, Input>
          //                                ^^^^^^^^^^^^ warning missing-capability: Kernel or GroupNonUniform
        }}
    """)


def test_only_the_first_uses_are_reported():
    body = "".join(f"spirv.GlobalVariable @v{n} : !spirv.ptr<f64, Private>\n" for n in range(10))
    found = analyse(
        f"spirv.module Logical GLSL450 attributes {{{env('v1.0, [Shader], []')}}} {{\n{body}}}"
    ).diagnostics()
    assert [one.range.start.line for one in found] == [1, 2, 3]
    assert found[-1].message.endswith("(and 7 more uses)")


def test_requires_follows_khronos_for_versions_and_either_for_capabilities():
    text = """
        spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage, DotProduct, DotProductInputAll], [SPV_KHR_integer_dot_product]> {
          spirv.func @f(%v: vector<2xi16>) "None" {
            //                       ^^^ warning missing-capability: Int16, which 'requires' lacks
            spirv.Return
          }
          spirv.func @g() "None" {
            %v = spirv.Undef : vector<2xi16>
            // < warning missing-capability: Int16
            %r = spirv.SDot %v, %v : vector<2xi16> -> i32
            // < warning missing-capability: Int16
            spirv.Return
          }
        }
    """  # noqa: E501
    check(text)
    assert codes(text.replace("[Shader,", "[Shader, Int16,")) == []


def test_a_parameter_in_generic_form_is_no_variable_pointer():
    check("""
        spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
          "spirv.func"() <{function_control = #spirv.function_control<None>, sym_name = "f",
                           function_type = (!spirv.ptr<f32, Workgroup>) -> ()}> ({
          ^bb0(%p: !spirv.ptr<f32, Workgroup>):
            spirv.Return
          }) : () -> ()
        }
    """)


def test_a_capability_needs_its_extension_or_version():
    check("""
        #unused = #spirv.vce<v1.0, [GroupNonUniformVote, StoragePushConstant8], [SPV_EXT_mesh_shader]>
        //                          ^^^^^^^^^^^^^^^^^^^ warning version-too-low: needs SPIR-V 1.3 or newer
        //                                               ^^^^^^^^^^^^^^^^^^^^ warning missing-extension: SPV_KHR_8bit
        //                                                                       ^^^^^^^^^^^^^^^^^^^ warning version-too-low
        #fine = #spirv.vce<v1.5, [GroupNonUniformVote, StoragePushConstant8], [SPV_EXT_mesh_shader]>
    """)  # noqa: E501


def test_requires_may_not_exceed_the_target():
    check(f"""
        module attributes {{{env("v1.3, [Shader], []")}}} {{
          spirv.module Logical GLSL450 requires
              #spirv.vce<v1.4, [Shader, Linkage], [SPV_KHR_storage_buffer_storage_class]> {{
          //             ^^^^ warning version-too-low: 'requires' exceeds the target
          //                            ^^^^^^^ warning missing-capability: 'requires' exceeds the target
            spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
          }}
        }}
    """)


def test_an_op_past_its_last_version_is_a_warning_since_mlir_accepts_it():
    check(f"""
        spirv.module Logical OpenCL attributes {{{env("v1.4, [Kernel], []")}}} {{
          spirv.func @f(%p: !spirv.ptr<i32, Workgroup>, %v: i32) "None" {{
            %r = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %v, %v : !spirv.ptr<i32, Workgroup>
            //   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning version-too-high: exists only up to SPIR-V 1.3
            spirv.Return
          }}
        }}
    """)


def test_the_vulkan_memory_model_goes_with_its_capability():
    check("""
        spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, VulkanMemoryModel], []> {
        //                   ^^^^^^^ warning memory-model-mismatch: must be Vulkan
          spirv.func @f(%m: !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>) "None" {
          // < warning missing-capability: CooperativeMatrixKHR
            spirv.Return
          }
        }
    """)


UNUSED = """
    spirv.module Logical GLSL450 requires #spirv.vce<v1.0,
        [Shader, Matrix, Linkage, Int64, ClipDistance], [SPV_KHR_multiview]> {
    //                            ^^^^^ hint unused-capability: Int64
    //                                                   ^^^^^^^^^^^^^^^^^ hint unused-extension
      spirv.GlobalVariable @v : !spirv.ptr<f32, Private>
    }
"""


def test_unused_items_are_faded():
    assert all(one.unnecessary for one in check(UNUSED).diagnostics())


def test_an_error_in_the_module_silences_the_hints():
    assert [severity for severity, _ in codes(UNUSED.replace("f32", "i64x"))] == ["error"]


def test_a_misspelt_capability_silences_what_it_might_provide():
    text = f"""spirv.module Logical GLSL450 attributes {{{env("v1.0, [Shader, Flot64], []")}}} {{
        spirv.GlobalVariable @v : !spirv.ptr<f64, Private>
    }}"""
    assert codes(text) == [("error", "unknown-capability")]


def test_editing_an_aliased_triple_rechecks_its_users():
    analysis = analyse("""\
        #t = #spirv.vce<v1.0, [Shader, Linkage], []>
        spirv.module Logical GLSL450 requires #t {
          spirv.GlobalVariable @v : !spirv.ptr<f64, Private>
        }
    """)
    assert [one.code for one in analysis.diagnostics()] == ["missing-capability"]
    analysis.edit(Range(Position(0, 23), Position(0, 23)), "Float64, ")
    assert analysis.diagnostics() == []


WIDE = "spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @v : !spirv.ptr<i16, Private>\n}"


def test_a_preset_names_the_vulkan_feature():
    assert codes(WIDE) == codes(WIDE, target="vulkan1.4") == []
    (found,) = analyse(WIDE, target="vulkan1.1").diagnostics()
    assert found.message.endswith("Int16, which vulkan1.1 does not guarantee; it comes with the feature shaderInt16")


@pytest.mark.parametrize("release", [15, 16, 17, 19, 20, 21, 22])
@pytest.mark.parametrize("preset", ["vulkan1.0", "vulkan1.3", "vulkan1.4"])
def test_presets_exist_in_every_release(release, preset):
    target = analyse("", release=release, target=preset).default_target
    assert (target.preset, target.api) == (preset, "Vulkan")
    assert "Shader" in target.capabilities
    assert target.limits.shared_memory == 16384


@pytest.mark.parametrize(("release", "kept"), [(17, "CooperativeMatrixNV"), (22, "BFloat16TypeKHR")])
def test_a_setting_may_name_what_a_release_lacks(release, kept):
    setting = "#spirv.vce<v1.6, [Shader, CooperativeMatrixNV, BFloat16TypeKHR], [SPV_KHR_bfloat16]>"
    assert target_error(setting) is None
    assert analyse("", release=release, target=setting).default_target.listed.capabilities == ("Shader", kept)


def test_a_bad_target_setting_says_why():
    assert target_error("vulkan1.2") is target_error("#spirv.vce<v1.0, [Shader], []>") is None
    assert "did you mean 'vulkan1.2'" in target_error("vulcan1.2")
    assert "Shadr" in target_error("#spirv.vce<v1.0, [Shadr], []>")


def kernel(op, triple="v1.3, [Shader], []", targets=""):
    return f"""
        module attributes {{gpu.container_module, {env(triple)}}} {{
          func.func @host(%a: f64) {{
            %b = arith.addf %a, %a : f64
            return
          }}
          gpu.module @kernels {targets} {{
            gpu.func @main(%x: f32, %n: i32) kernel attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<>}} {{
              {op}
              gpu.return
            }}
          }}
        }}"""


def test_a_gpu_op_names_the_op_that_it_becomes_and_host_code_is_left_alone():
    ops = """%c = arith.constant 32 : i32
              %r, %ok = gpu.shuffle xor %x, %n, %c : f32
              //        ^^^^^^^^^^^ error missing-capability: becomes spirv.GroupNonUniformShuffleXor, which needs"""
    check(kernel(ops))


def test_generic_syntax_is_followed_too():
    op = '%r = "gpu.subgroup_reduce"(%x) <{op = #gpu<all_reduce_op add>, uniform}> : (f32) -> f32'
    found = analyse(kernel(op, "v1.3, [Kernel, Addresses], []")).diagnostics()
    assert [one.message for one in found] == [
        "gpu.subgroup_reduce becomes spirv.GroupFAdd, which needs the capability Groups"
    ]


def test_an_attributes_type_is_not_an_operands():
    assert codes(kernel("%r = arith.cmpi eq, %n, %n {note = 1 : i64, of = f64} : i32")) == []


def test_a_kernel_for_another_backend_is_left_alone():
    op = "%r = arith.extf %x : f32 to f64"
    assert codes(kernel(op)) == [("error", "missing-capability")]
    assert codes(kernel(op, targets="[#nvvm.target]")) == []


def test_the_default_target_does_not_make_plain_functions_device_code():
    assert codes("func.func @f(%a: f64) {\n %b = arith.addf %a, %a : f64\n return\n}", target="vulkan1.1") == []
