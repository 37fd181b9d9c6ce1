"""A syntax error says what was expected, underlines one word, and stays in its statement."""

from marks import check


def test_misspelt_names():
    check("""
        spirv.GlobalVariable @v : !spirv.ptr<f32, Privat>
        //                                        ^^^^^^ error unknown-storage-class: did you mean 'Private'?
        spirv.GlobalVarible @w : !spirv.ptr<f32, Private>
        // < error unknown-op: did you mean 'spirv.GlobalVariable'?
        spirv.GlobalVariable @x : !spirv.pointer<f32, Private>
        //                        ^^^^^^^^^^^^^^ error unknown-type: unknown type '!spirv.pointer'
        spirv.GlobalVariable @y : !spirv.ptr<vectr<2xf32>, Private>
        //                                   ^^^^^ error unknown-type: did you mean 'vector'?
        %0 = spriv.Undef : f32
        //   ^^^^^^^^^^^ error unknown-op: did you mean 'spirv.Undef'?
        #a = #spirv.vec<v1.0, [], []>
        //   ^^^^^^^^^^ error unknown-attribute: did you mean '#spirv.vce'?
    """)


def test_each_misspelling_in_a_target_is_reported():
    check("""
        #t = #spirv.target_env<#spirv.vce<v1.9, [Shadr], [SPV_KHR_8bit_storag]>,
        //                                ^^^^ error unknown-version
        //                                       ^^^^^ error unknown-capability: did you mean 'Shader'?
        //                                                ^^^^^^^^^^^^^^^^^^^ error unknown-extension: 8bit_storage'?
          api=Vulcan, Nvidia:DiscreetGPU:0x10, #spirv.resource_limits<subgroup_sise = 32>>
        //    ^^^^^^ error unknown-keyword: did you mean 'Vulkan'?
        //            ^^^^^^ error unknown-vendor: did you mean 'NVIDIA'?
        //                   ^^^^^^^^^^^ error unknown-device-type: did you mean 'DiscreteGPU'?
        //                                                            ^^^^^^^^^^^^^ error unknown-key: 'subgroup_size'?
    """)


def test_a_missing_descriptor_set_or_binding():
    check("""
        #a = #spirv.interface_var_abi<()>
        //                             ^ error missing-descriptor-set
        #b = #spirv.interface_var_abi<(1,)>
        //                               ^ error missing-binding
        spirv.GlobalVariable @v bind(0) : !spirv.ptr<f32, Uniform>
        //                            ^ error missing-binding
    """)


def test_broken_statements_leave_their_neighbours_alone():
    check("""
        func.func @f(%a: f32, %p: !spirv.ptr<f32, Function>) {
          %0 = spirv.FAdd %a, %a f32
          //                     ^^^ error syntax-error: expected ',' or ':', found 'f32'
          %1 = spirv.FAdd %0, %0 : vector<2xf32
          //                                ^^^ error syntax-error: expected '>'
          spirv.Store "Function %p, %1 : f32
          // < error syntax-error: no closing quote
          spirv.MemoryBarrier Device, <None>
          //                  ^^^^^^ error syntax-error: did you mean '<Device>'?
          %2 = spirv.FNegate %1 : f32 {
          // < error syntax-error
          %3 = spirv.FNegate %two : f32
          //                 ^^^^ error undefined-value
          return
        }
    """)


def test_a_half_typed_line_is_not_the_fault_of_the_op_above():
    check("""
        func.func @f(%a: f32) {
          %0 = spirv.FNegate %a : f32
          spi
        //^^^ error syntax-error: expected an op
          %1 = spirv.Not %0 : i32
          //             ^^ error type-mismatch
          return
        }
    """)


def test_a_missing_closing_brace_is_blamed_by_indentation():
    check("""
        spirv.module Logical GLSL450 {
          spirv.func @f() "None" {
          //                     ^ error syntax-error: no matching '}'
            spirv.Return
          spirv.func @g() "None" {
            spirv.Return
          }
        }
    """)


def test_a_missing_opening_brace():
    check("""
        spirv.module Logical GLSL450 {
          spirv.func @f(%a: f32) -> f32 "None"
          // < error syntax-error: expected '{'
            spirv.ReturnValue %a : f32
          }
        }
    """)


def test_a_header_cut_short_still_holds_its_body():
    check("""
        spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader,
        // < error syntax-error: expected a capability
          spirv.func @f() "Nne" {
          //               ^^^ error unknown-keyword: did you mean 'None'?
            spirv.Return
          }
        }
    """)


def test_a_surplus_brace():
    check("""
        func.func @f(%a: f32) {
            }
        //  ^ error syntax-error: no matching '{'
          %0 = spirv.FNegate %a : f32
          return
        }
    """)


def test_literals_must_fit_their_types():
    check("""
        %0 = spirv.Constant 300 : i8
        //                  ^^^ error invalid-literal: 300 does not fit in i8
        %1 = spirv.Constant 4294967296 : i32
        //                  ^^^^^^^^^^ error invalid-literal
        %2 = spirv.Constant 1 : f32
        //                  ^ error invalid-literal: write 1.0
        %3 = spirv.Constant dense<[1, 2]> : vector<3xi32>
        //                  ^^^^^^^^^^^^^ error invalid-literal: has 3 elements, but the value has 2
        %4 = spirv.Constant 0x7FC00000 : f32
        %5 = spirv.Constant 255 : i8
    """)


def test_an_unknown_op_in_generic_form_is_only_a_warning():
    check("""
        %0 = "spirv.Undeff"() : () -> f32
        //    ^^^^^^^^^^^^ warning unknown-op: did you mean 'spirv.Undef'?
    """)
