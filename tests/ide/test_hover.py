from dataclasses import replace

import pytest
from marks import analyse, at_cursor

from spv_lsp.dialect.releases import load
from spv_lsp.ide.hover.words import hover
from spv_lsp.ide.support.markup import Markup

RELEASES = (15, 16, 17, 19, 20, 21, 22, 24)
BALLOT = "%0 = spirv.GroupNon$0UniformBallot <Subgroup> %b : vector<4xi32>"


def shown(text, markdown=True, **options):
    found = hover(*at_cursor(text, **options), markdown)
    return found and found.text


def function(body):
    return f'spirv.func @f(%b: i1, %i: i32, %h: f16) "None" {{\n  {body}\n  spirv.Return\n}}'


def under(triple, body):
    target = f"#spirv.target_env<#spirv.vce<{triple}>, #spirv.resource_limits<>>"
    return f"module attributes {{spirv.target_env = {target}}} {{\n{body}\n}}"


def test_an_op_shows_its_syntax_summary_needs_and_link():
    assert shown(under("v1.3, [Shader], []", function(BALLOT))).split("\n\n") == [
        "```mlir\n%result = spirv.GroupNonUniformBallot <execution_scope> %predicate : result-type\n```",
        "Collects each active invocation's predicate into a 128-bit mask, one bit per lane.",
        "**Needs** (1 not met by the target)\n- ✗ capability `GroupNonUniformBallot`\n- ✓ SPIR-V 1.3 to 1.6",
        "[OpGroupNonUniformBallot in the specification]"
        "(https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#OpGroupNonUniformBallot)",
    ]


def test_a_version_that_is_too_low_is_named():
    text = shown(under("v1.0, [GroupNonUniformBallot], []", function(BALLOT)))
    assert "- ✗ SPIR-V 1.3 to 1.6: the target has 1.0" in text


def test_without_a_target_nothing_is_judged():
    text = shown(function(BALLOT))
    assert "(no target is known here)\n- SPIR-V 1.3 to 1.6\n- capability `GroupNonUniformBallot`" in text


def test_the_configured_target_counts():
    assert "1.3 to 1.6: the target vulkan1.0 has 1.0" in shown(function(BALLOT), target="vulkan1.0")


def test_target_and_requires_are_told_apart():
    module = f"spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {{\n{function(BALLOT)}\n}}"
    assert "(1 not met by `requires`)" in shown(under("v1.3, [Shader, GroupNonUniformBallot], []", module))


def test_enum_operands_and_types_count_for_this_use():
    op = "%0 = spirv.$0GroupNonUniformFAdd <Subgroup> <ClusteredReduce> %h cluster_size(%i) : f16, i32 -> f16"
    text = shown(function(op))
    assert "`GroupNonUniformClustered`, for the group operation ClusteredReduce" in text
    assert "`Float16`, for f16" in text


def test_an_op_with_an_error_still_says_what_it_needs():
    text = shown(under("v1.3, [Shader], []", function('%0 = spirv.$0Load "StorageBuffer" %undefined')))
    assert "Reads the value behind a pointer." in text
    assert "✓ capability `Shader`, for the storage class StorageBuffer" in text


@pytest.mark.parametrize("capabilities", ["Shader", "Shader, Float16", "Kernel, Float16"])
def test_hover_and_diagnostics_agree(capabilities):
    text = under(f"v1.0, [{capabilities}], []", function("%0 = spirv.GL.$0Exp %h : f16"))
    analysis, position = at_cursor(text)
    errors = [found for found in analysis.diagnostics() if found.range.start.line == position.line]
    assert hover(analysis, position).text.count("✗") == len(errors) == (capabilities != "Shader, Float16")


def test_generic_and_wrapped_ops():
    assert "Adds two" in shown(function('%0 = "spirv.$0IAdd"(%i, %i) : (i32, i32) -> i32'))
    wrapped = '%0 = spirv.SpecConstantOperation wraps "spirv.$0IAdd"(%i, %i) : (i32, i32) -> i32'
    assert "Adds two" in shown(function(wrapped))


def test_an_op_before_lowering():
    kernel = """gpu.module @m {
      gpu.func @k(%v: f32, %i: i32) kernel {
        %r, %ok = gpu.$0shuffle xor %v, %i, %i : f32
        gpu.return
      }
    }"""
    text = shown(under("v1.3, [Shader], []", kernel))
    assert "`gpu.shuffle` becomes `spirv.GroupNonUniformShuffleXor`" in text
    assert "✗ capability `GroupNonUniformShuffle`" in text


@pytest.mark.parametrize(
    ("triple", "parts"),
    [
        ("v1.0, [$0Geometry], []", ["**Implies** `Shader` and `Matrix`", "the feature geometryShader"]),
        ("v1.0, [$0Kernel], []", ["**Vulkan** does not allow it"]),
        ("v1.0, [$0StorageBuffer8BitAccess], []", ["✗ extension `SPV_KHR_8bit_storage` (or SPIR-V 1.5)"]),
        ("v1.5, [$0StorageBuffer8BitAccess], []", ["(met by this triple)"]),
        ("v1.0, [], [$0SPV_KHR_8bit_storage]", ["since SPIR-V 1.5", "`StorageBuffer8BitAccess`", "VK_KHR_8bit"]),
        ("$0v1.3, [], []", ["guarantees it from 1.1"]),
    ],
)
def test_the_parts_of_a_triple(triple, parts):
    text = shown(under(triple, ""))
    assert [part for part in parts if part not in text] == []


def test_a_scalar_needs_what_its_storage_class_asks():
    text = shown("spirv.GlobalVariable @g : !spirv.ptr<$0f16, StorageBuffer>")
    assert "StorageBuffer16BitAccess" in text
    assert "Float16" not in text
    assert "`Shader`" not in text


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("!t = !spirv.$0rtarray<f32>", "capability `Shader`, for a runtime array"),
        ("!t = !spirv.$0ptr<f32, Oops>", "!spirv.ptr<pointee, storage-class>"),
        ("!t = !spirv.ptr<f32, $0PushConstant>", "Storage class `PushConstant`"),
        ("#l = #spirv.resource_limits<$0subgroup_size = 64>", "Default: 32."),
        ("#l = #spirv.$0resource_limits<>", "`max_compute_workgroup_size`"),
        ("!t = vector<8xf32>\nfunc.func private @f($0!t)", "!t = vector<8xf32>\n```"),
        (function("%0 = spirv.FNegate %$0h : f16"), "%h : f16\n```\n\nArgument of `@f`, line 1"),
        (function("%r$0 = spirv.IEqual %i, %i : i32"), "%r : i1"),
        (function("%c = spirv.Constant 42 : i32\n%0 = spirv.Not $0%c : i32"), "The constant `42 : i32`, line 2"),
        (function("spirv.FunctionCall @$0f() : () -> ()"), 'spirv.func @f(%b: i1, %i: i32, %h: f16) "None"\n'),
        (function("spirv.Branch ^$0next(%i : i32)\n^next(%x: i32):"), "^next(%x: i32):"),
    ],
)
def test_other_words(text, part):
    assert part in shown(text)


@pytest.mark.parametrize("text", ["// spirv.$0IAdd", "$0", "spirv.$0Nonsense", "!t = !spirv.ptr<f32, $0Oops>", "x.$0y"])
def test_nothing_to_say(text):
    assert shown(text) is None


def test_the_range_is_the_word():
    found = hover(*at_cursor(function("%long_name = spirv.Not$0 %i : i32")))
    assert found.range == ((1, 15), (1, 24))


def test_plain_text_has_no_markup():
    text = shown(under("v1.3, [Shader], []", function(BALLOT)), markdown=False)
    assert "- ✗ capability GroupNonUniformBallot\n" in text
    assert not set("`*[") & set(text)


def test_text_from_the_file_stays_text():
    header = 'spirv.func @"`![a](b)"(%a: i32) "None" attributes {note = "``` <b>"} {\n'
    assert shown(header + "%0 = spirv.Not %$0a : i32\n}").endswith("Argument of `` @`![a](b) ``, line 1")
    text = shown(header + 'spirv.FunctionCall @$0"`![a](b)"() : () -> ()\n}')
    assert text.startswith("````mlir\nspirv.func")
    assert text.endswith("}\n````")
    assert Markup(True).prose("*a* <b> [c](d) _e_ f_g\x1b") == r"\*a\* \<b> \[c](d) \_e_ f_g"


def test_an_imported_dialect_shows_its_documentation():
    dialect = load(22)
    manual = "Flips bits.\n\nUse `x` <img src=y> ![a](b)\n<!-- End -->\n```mlir\n%0 = spirv.Not %a : vector<2xi8>\n```"
    ops = {**dialect.ops, "spirv.Not": replace(dialect.ops["spirv.Not"], documentation=manual)}
    text = shown(function("%0 = spirv.$0Not %i : i32"), dialect=replace(dialect, ops=ops, imported=True))
    assert text.endswith("Use `x` \\<img src=y> !\\[a](b)\n\n```mlir\n%0 = spirv.Not %a : vector<2xi8>\n```")


@pytest.mark.parametrize("release", RELEASES)
def test_every_op_of_every_release(release):
    ops = load(release).ops
    analysis = analyse("\n".join(f"%0 = {name}" for name in ops), release=release)
    for statement, (name, spec) in zip(analysis.document.statements(), ops.items(), strict=True):
        text = hover(analysis, statement.position(6)).text
        facts = [name, "](https://", *spec.availability.capabilities, *spec.availability.extensions]
        assert [fact for fact in facts if fact not in text] == []


def test_an_attribute_that_is_a_decoration():
    text = shown(under("v1.3, [Shader], []", function("%0 = spirv.IAdd %i, %i {no_sig$0ned_wrap} : i32")), False)
    assert text.startswith("Decoration NoSignedWrap")
    assert "✗ extension SPV_KHR_no_integer_wrap_decoration" in text
    assert shown(function("%0 = spirv.IAdd %i, %i {mine = {fl$0at}} : i32")) is None
