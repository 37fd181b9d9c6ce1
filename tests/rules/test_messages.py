"""Where the warnings stand, what they say, their fixes, and that they follow edits."""

import pytest
from marks import analyse, check

from spv_lsp.analysis import Analysis
from spv_lsp.checks.rules import all_codes
from spv_lsp.text.source import Position, Range, apply_edits

SHADER = """
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @a : !spirv.ptr<f32, Input>
  spirv.GlobalVariable @"b c" : !spirv.ptr<f32, Output>
  spirv.GlobalVariable @own : !spirv.ptr<f32, Private>
  spirv.func @copy() "None" {
    %a = spirv.mlir.addressof @a : !spirv.ptr<f32, Input>
    %b = spirv.mlir.addressof @"b c" : !spirv.ptr<f32, Output>
    %own = spirv.mlir.addressof @own : !spirv.ptr<f32, Private>
    spirv.CopyMemory "Private" %own, "Input" %a : f32
    spirv.CopyMemory "Output" %b, "Private" %own : f32
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.FunctionCall @copy() : () -> ()
    spirv.Return
  }
  ENTRY
}
"""
GENERIC = '"spirv.EntryPoint"() <{execution_model = #spirv.execution_model<Vertex>, fn = @main, interface = [%s]}>'
GENERIC += " : () -> ()"


def target(limits="", api=""):
    return f"#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, {api}#spirv.resource_limits<{limits}>>"


def warnings(text, **options):
    return [found for found in analyse(text, **options).diagnostics() if found.severity in ("error", "warning")]


def fixed(text, **options):
    (found,) = warnings(text, **options)
    return apply_edits(text, list(found.fixes[0].edits))


def test_misspelt_names():
    check("""
        spirv.module Logical GLSL450 {
          spirv.GlobalVariable @a built_in("WorkGroupID") : !spirv.ptr<vector<3xi32>, Input>
          //                                ^^^^^^^^^^^ warning unknown-built-in: did you mean 'WorkgroupId'?
          spirv.GlobalVariable @b built_in("SubgroupEqMaskKHR") : !spirv.ptr<vector<4xi32>, Input>
          //                                ^^^^^^^^^^^^^^^^^ warning unknown-built-in: did you mean 'SubgroupEqMask'?
          spirv.GlobalVariable @c {locaton = 1 : i32, my.note} : !spirv.ptr<f32, Input>
          //                       ^^^^^^^ warning unknown-decoration: did you mean 'location'?
          spirv.func @f(%x: f32) "None" attributes {relaxed_precison, operation} {
          //                                        ^^^^^^^^^^^^^^^^ warning unknown-decoration: will drop it
            %y = spirv.FAdd %x, %x {fp_fast_math_mode = #spirv.fastmath_mode<NotNaN>, name = "y", size = 1} : f32
            spirv.Return
          }
          spirv.ExecutionMode @f "LocalSize", 8, 8
          //                                  ^^^^ warning execution-mode-operands: takes 3 values (x, y and z), not 2
          spirv.ExecutionMode @ff "ContractionOff"
          //                  ^^^ warning dangling-symbol: undefined symbol @ff
        }
    """)


def test_a_misspelt_built_in_is_mended():
    code = all_codes()["unknown-built-in"]
    assert fixed(code.bad) == code.good


def test_the_type_at_fault_is_underlined():
    check("""
        spirv.module Logical GLSL450 {
          spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<(f32 [0], i1 [4])>, Uniform>
          //                                                           ^^ warning bool-in-interface: in Uniform
          //< information api-not-named
          spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32> [0])>, StorageBuffer>
          //                                                  ^^^^^^^^^^^^^^^^^^^ warning missing-layout: a stride
          spirv.func @main() "None" {
            %c = spirv.Constant true
            spirv.BranchConditional %c, ^a, ^b
          //< warning unstructured-branch: outside any selection or loop
          ^a:
            spirv.Return
          ^b:
            spirv.Return
          }
          spirv.EntryPoint "Vertex" @main
        }
    """)


@pytest.mark.parametrize(
    "name",
    ["unstructured-branch", "read-only-storage", "missing-layout", "bool-in-interface", "unbound-resource",
     "resource-type", "built-in-type"],
)  # fmt: skip
def test_a_module_is_held_to_it_only_while_it_has_an_entry_point(name):
    text = all_codes()[name].bad
    analysis = analyse(text)
    start, end = Position(text[: text.index("  spirv.EntryPoint")].count("\n"), 0), Position(text.count("\n") - 1, 0)
    ending = analysis.source.slice(start, end)
    analysis.edit(Range(start, end), "")
    assert name not in {found.code for found in analysis.diagnostics()}
    analysis.edit(Range(start, start), ending)
    assert name in {found.code for found in analysis.diagnostics()}


def test_every_deletion_of_a_line_is_followed():
    """And putting it back: the result is always that of a fresh analysis."""
    examples = [code.bad for code in all_codes().values() if code.severity == "warning"]
    for text in [*examples, SHADER.replace("ENTRY", 'spirv.EntryPoint "Vertex" @main')]:
        analysis = analyse(text)
        before = analysis.diagnostics()
        for number, line in enumerate(text.splitlines(keepends=True)):
            start = Position(number, 0)
            analysis.edit(Range(start, Position(number + 1, 0)), "")
            assert analysis.diagnostics() == Analysis(analysis.source.text).diagnostics(), analysis.source.text
            analysis.edit(Range(start, start), line)
            assert analysis.diagnostics() == before, line


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('spirv.EntryPoint "Vertex" @main // note', 'spirv.EntryPoint "Vertex" @main, @a, @"b c" // note'),
        ('spirv.EntryPoint "Vertex" @main, @"b c"', 'spirv.EntryPoint "Vertex" @main, @"b c", @a'),
        ('spirv.EntryPoint "Vertex" @main, @own, @a, @"b c"', 'spirv.EntryPoint "Vertex" @main, @a, @"b c"'),
        (GENERIC % "", GENERIC % '@a, @"b c"'),
        (GENERIC % "@a", GENERIC % '@a, @"b c"'),
        (GENERIC % '@own, @a, @"b c"', GENERIC % '@a, @"b c"'),
        (GENERIC % '@a, @"b c", @own', GENERIC % '@a, @"b c"'),
    ],
)
def test_interface_fixes(before, after):
    assert fixed(SHADER.replace("ENTRY", before), target=target()) == SHADER.replace("ENTRY", after)


def test_omitted_variables_link_to_their_uses():
    (found,) = warnings(SHADER.replace("ENTRY", 'spirv.EntryPoint "Vertex" @main'))
    assert 'omits @a and @"b c"' in found.message
    assert [note.range.start.line for note in found.notes] == [6, 7]


@pytest.mark.parametrize("listed", ["", ", @own"])
def test_the_version_is_open_without_requires(listed):
    text = SHADER.replace("ENTRY", f'spirv.EntryPoint "Vertex" @main, @a, @"b c"{listed}')
    assert warnings(text, target="#spirv.vce<v1.5, [Shader], []>") == []


def test_a_misspelt_variable_is_not_also_missing():
    (found,) = warnings(SHADER.replace("ENTRY", 'spirv.EntryPoint "Vertex" @main, @a, @"b d"'))
    assert "missing" not in found.code


ABI = 'spirv.func @f() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<%s>} {\nspirv.Return\n}'
MODE = 'spirv.module Logical GLSL450 {\nspirv.func @f() "None" {\nspirv.Return\n}\nspirv.ExecutionMode @f %s\n}'
GPU = "gpu.module @m {\ngpu.func @f() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<%s>} {\n"
GPU += "gpu.return\n}\n}"
SIZE, INVOCATIONS = "max_compute_workgroup_size = [256, 256, 64]", "max_compute_workgroup_invocations = 256"
RANGE = "subgroup_size = 32, min_subgroup_size = 16, max_subgroup_size = 64"


@pytest.mark.parametrize(
    ("text", "limits", "message"),
    [
        (ABI % "workgroup_size = [1, 1, 65]", SIZE, "along z is 65, but the target allows at most 64"),
        (ABI % "workgroup_size = [256, 256, 64]", SIZE, None),
        (ABI % "workgroup_size = [512, 1, 1]", f"{INVOCATIONS}, {SIZE}", "along x is 512"),
        (GPU % "workgroup_size = [16, 16, 2]", INVOCATIONS, "16 x 16 x 2 makes 512 invocations"),
        (GPU % "workgroup_size = [16, 16, 1]", INVOCATIONS, None),
        (GPU % "workgroup_size = [1024, 1, 1], subgroup_size = 64", "", None),
        (MODE % '"LocalSize", 32, 32, 1', INVOCATIONS, "1024 invocations, but the target allows at most 256"),
        (ABI % "subgroup_size = 64", RANGE, None),
        (ABI % "subgroup_size = 128", RANGE, "at most 64 (max_subgroup_size)"),
        (ABI % "subgroup_size = 8", RANGE, "at least 16 (min_subgroup_size)"),
        (ABI % "subgroup_size = 64", "subgroup_size = 32", "at most 32 (subgroup_size)"),
        (MODE % '"SubgroupSize", 128', RANGE, "the subgroup size is 128"),
    ],
)
def test_resource_limits(text, limits, message):
    found = [one.message for one in warnings(text, target=target(limits)) if one.code == "resource-limit"]
    assert [message in one for one in found] == ([True] if message else [])


@pytest.mark.parametrize("size", ["[32, 32, 1]", "8"])
def test_resource_limits_in_release_15(size):
    text = (ABI % f"local_size = dense<{size}> : vector<3xi32>").replace("spirv.", "spv.")
    assert [found.code for found in warnings(text, release=15, target=target(INVOCATIONS))] == ["resource-limit"]


def test_a_preset_is_vulkan_and_has_limits():
    text = all_codes()["unbound-resource"].bad
    text = "spirv.module Logical GLSL450 {" + text.partition("\n} {")[2].replace("64, 1, 1", "64, 64, 1")
    assert [found.code for found in warnings(text, target="vulkan1.1")] == ["unbound-resource", "resource-limit"]


def test_a_needed_capability_that_vulkan_lacks():
    text = """
        spirv.module Logical GLSL450 {
          spirv.func @main() "None" {
            %one = spirv.Constant 1 : i32
            %a = spirv.GroupIAdd <Workgroup> <Reduce> %one : i32
            %b = spirv.GroupSMin <Workgroup> <Reduce> %one : i32
            spirv.Return
          }
          spirv.EntryPoint "Vertex" @main
        }
    """
    offered = target(api="api=Vulkan, ").replace("Shader", "Shader, Groups, GroupNonUniformArithmetic")
    (found,) = warnings(text, target=offered)
    assert (found.code, found.range.start.line) == ("capability-not-in-vulkan", 4)
    assert "Groups" in found.message
    assert warnings(text.replace("Group", "GroupNonUniform").replace(": i32\n", ": i32 -> i32\n").replace(
        "1 : i32 -> i32", "1 : i32").replace("<Workgroup>", "<Subgroup>"), target=offered) == []  # fmt: skip
