import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marks import at_cursor

from spv_lsp.analysis import Analysis
from spv_lsp.dialect.releases import load
from spv_lsp.ide.completion.menu import complete
from spv_lsp.ide.completion.names import MOST_NAMES
from spv_lsp.ide.hover.words import hover
from spv_lsp.ide.signature import signature_help
from spv_lsp.text.source import Position

ENUMS = load(22).enums
ARGUMENTS = "%i: i32, %f: f32, %b: i1, %p: !spirv.ptr<f32, Function>, %w: !spirv.ptr<i32, Workgroup>"


def items(text, **options):
    return complete(*at_cursor(text, **options)).items


def labels(text, **options):
    return [item.label for item in items(text, **options)]


def item(label, text, **options):
    return next(one for one in items(text, **options) if one.label == label)


def function(body):
    return f'spirv.func @main({ARGUMENTS}) -> f32 "None" {{\n  {body}\n}}'


def under(triple, body):
    target = f"#spirv.target_env<#spirv.vce<{triple}>, #spirv.resource_limits<>>"
    return f"module attributes {{spirv.target_env = {target}}} {{\n{body}\n}}"


@pytest.mark.parametrize(
    ("text", "enum"),
    [
        ("#t = #spirv.vce<$0", "Version"),
        ("#t = #spirv.vce<v1.0, [$0], []>", "Capability"),
        ("#t = #spirv.vce<v1.0,\n  [\n\n$0\n  ], []>", "Capability"),
        ("#t = #spirv.vce<v1.0, [], [SPV_$0", "Extension"),
        ("#t = #spirv.target_env<#spirv.vce<v1.0, [], []>, api=$0", "ClientAPI"),
        ("#t = #spirv.target_env<#spirv.vce<v1.0, [], []>, AMD:$0", "DeviceType"),
        ("spirv.module $0", "AddressingModel"),
        ("spirv.module Logical G$0 {\n}", "MemoryModel"),
        ('spirv.GlobalVariable @g built_in("$0', "BuiltIn"),
        ('spirv.GlobalVariable @g {built_in = "$0"}', "BuiltIn"),
        ('spirv.func @f() "$0" {\n}', "FunctionControl"),
        ('spirv.ExecutionMode @f "Lo$0', "ExecutionMode"),
        ("!t = !spirv.image<f32, Dim2D, $0", "ImageDepthInfo"),
        ("!t = !spirv.struct<(f32 [0, $0", "Decoration"),
        (function('%0 = spirv.Load "$0'), "StorageClass"),
        (function("%0 = spirv.Load $0"), "StorageClass"),
        (function('%0 = spirv.Load "Function" %p ["$0"] : f32'), "MemoryAccess"),
        (function("spirv.ControlBarrier <Workgroup>, <$0"), "Scope"),
        (function("spirv.ControlBarrier <Workgroup>,\n    $0"), "Scope"),
        (function("%0 = other.op %i : memref<4xf32, #spirv.storage_class<$0"), "StorageClass"),
        (function("%0 = arith.addi %i, %i : !spirv.ptr<f32, $0"), "StorageClass"),
        (function("%0 = spirv.Variable oops : !spirv.ptr<f32, $0>"), "StorageClass"),
        (function('"other.op"() ({\n  }) : () -> !spirv.ptr<f32, $0'), "StorageClass"),
        (function('"spirv.MemoryBarrier"() <{memory_scope = #spirv.scope<$0'), "Scope"),
    ],
)
def test_exactly_the_keywords_of_the_enum(text, enum):
    assert sorted(labels(text)) == sorted(ENUMS[enum].cases)


@pytest.mark.parametrize(
    ("text", "enum", "absent"),
    [
        ("#t = #spirv.vce<v1.0, [Shader, $0, Int8], []>", "Capability", {"Shader", "Int8"}),
        ("#t = #spirv.vce<v1.0, [Sha$0der], []>", "Capability", set()),
        ('spirv.func @f() "Pure|$0"', "FunctionControl", {"Pure", "None"}),
        (function("spirv.MemoryBarrier <Device>, <Acquire|$0"), "MemorySemantics", {"Acquire", "None"}),
    ],
)
def test_listed_keywords_are_left_out(text, enum, absent):
    assert set(ENUMS[enum].cases) - set(labels(text)) == absent


def test_a_keyword_brings_the_delimiters_that_are_missing():
    assert item("Device", function("spirv.MemoryBarrier $0")).text == "<Device>"
    assert item("Input", function("%0 = spirv.Load $0")).text == '"Input"'
    assert item("Device", function("spirv.MemoryBarrier <$0")).text == ""


def test_what_the_target_does_not_allow_sorts_last_and_says_why():
    found = items(under("v1.0, [Shader], []", function("spirv.MemoryBarrier <$0")))
    details = {one.label: one.detail for one in found}
    assert details["Device"] == ""
    assert details["QueueFamily"] == "needs SPIR-V 1.5, VulkanMemoryModel"
    assert list(details.values()) == sorted(details.values(), key=bool)
    assert item("spirv.CL.exp", under("v1.0, [Shader], []", function("spirv.$0"))).detail == "needs Kernel"


def test_requires_follows_the_specification():
    text = "spirv.module Logical GLSL450 requires #spirv.vce<{}, [Shader], []> {{\n  spirv.GlobalVariable @g : {}\n}}"
    assert item("StorageBuffer", text.format("v1.3", "!spirv.ptr<f32, $0")).detail == ""
    assert "SPV_KHR_storage_buffer" in item("StorageBuffer", text.format("v1.0", "!spirv.ptr<f32, $0")).detail


def test_a_triple_is_held_to_itself_and_to_the_target():
    first = items("#t = #spirv.vce<v1.0, [StorageBuffer8BitAccess], [$0")[0]
    assert (first.label, first.detail) == ("SPV_KHR_8bit_storage", "for StorageBuffer8BitAccess")
    assert item("GroupNonUniform", "#t = #spirv.vce<v1.0, [$0").detail == "needs SPIR-V 1.3"
    module = under("v1.0, [Shader], []", "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [$0], []> {\n}")
    assert set(labels(module)[:2]) == {"Shader", "Matrix"}


@pytest.mark.parametrize(
    "body",
    [
        "$0",
        "spirv.$0",
        "%0 = $0",
        "%0 = spirv.GL.$0",
        '%0 = "spirv.$0',
        "%0 = spirv.Not %i : i32\n  $0",
        '%0 = spirv.Load "Function" %p\n  sp$0',
        "other.op %i\n  sp$0",
        "spirv.Return\n^next:\n  $0",
        "spirv.mlir.loop {\n  }\n  $0",
        "%0 = spirv.Variable : !spirv.ptr<f32,\n  %1 = sp$0",
        '%0 = spirv.SpecConstantOperation wraps "$0',
    ],
)
def test_where_an_op_can_start(body):
    found = items(function(body))
    assert "spirv.IAdd" in [one.label for one in found]
    assert {one.kind for one in found} == {"op"}


def test_ops_that_fit_the_place_come_first():
    in_function, in_module = labels(function("$0")), labels("spirv.module Logical GLSL450 {\n  $0\n}")
    assert in_function.index("spirv.Store") < in_function.index("spirv.GlobalVariable")
    assert in_module.index("spirv.GlobalVariable") < in_module.index("spirv.AccessChain")
    assert "spirv.Store" not in labels(function("%0 = $0"))


def test_an_op_is_a_snippet_unless_only_its_name_is_changed():
    rest = "spirv.Not ${1:%operand} : ${2:operand-type}"
    assert item("spirv.Not", function("%0 = spirv.N$0")).snippet == rest
    assert item("spirv.Not", function("spirv.N$0")).snippet.startswith("${1:%result} = spirv.Not ${2:")
    assert item("spirv.Not", function("%0 = spirv.N$0 %i : i32")).snippet == ""


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (function("%0 = spirv.G$0L.Exp %f : f32"), "spirv.GL.Exp"),
        (function("%0 = spirv.Not %my-va$0lue : i32"), "%my-value"),
        ("!t = !spirv.p$0tr<f32, Input>", "!spirv.ptr"),
        ("!t = vector<4xf$0>", "f"),
        ("!t = (i32) ->f$0", "f"),
    ],
)
def test_the_word_that_is_replaced(text, word):
    analysis, position = at_cursor(text)
    menu = complete(analysis, position)
    assert menu.items
    assert analysis.source.lines[position.line][menu.word.start.column : menu.word.end.column] == word


def test_types_attributes_and_aliases():
    assert {"f32", "vector", "!spirv.ptr", "!above"} <= set(labels("!above = i32\n!t = $0\n!below = i32"))
    assert {"!below", "!t", "f32"}.isdisjoint(labels("!above = i32\n!t = !$0\n!below = i32"))
    assert labels("module attributes {spirv.target_env = #$0} {\n}")[0] == "#spirv.target_env"
    aliases = "#triple = #spirv.vce<v1.0, [], []>\n#one = 1\n"
    assert labels(aliases + "spirv.module Logical GLSL450 requires $0") == ["#spirv.vce", "#triple"]
    assert labels(function("spirv.MemoryBarrier #$0")) == ["#spirv.scope"]


def test_keys():
    keys = labels("#l = #spirv.resource_limits<subgroup_size = 4, $0>")
    assert "max_compute_workgroup_size" in keys
    assert "subgroup_size" not in keys
    assert "spirv.target_env" in labels("module attributes {\n  spirv.$0\n} {\n}")


def test_optional_words_of_a_format():
    assert labels("spirv.GlobalVariable @g $0") == ["initializer", "bind", "built_in"]


@pytest.mark.parametrize(
    "text",
    [
        "// spirv.$0",
        function("spirv.Return // %$0"),
        function("%$0"),
        "spirv.func @$0",
        "spirv.func @f(%$0",
        function("%0 = spirv.Constant 1.$0"),
        function('other.op {note = "a %$0"}'),
    ],
)
def test_nothing_to_offer(text):
    assert labels(text) == []


@pytest.mark.parametrize(
    ("body", "first"),
    [
        ("%0 = spirv.IAdd %$0", "%i"),
        ("%0 = spirv.FAdd $0", "%f"),
        ("%0 = spirv.Select %$0", "%b"),
        ("%0 = spirv.Bitcast %$0 : f32 to i32", "%f"),
        ('%0 = spirv.Load "Workgroup" %$0', "%w"),
        ('spirv.Store "Function" %p, %$0', "%f"),
        ("%l = spirv.Constant 1 : i64\n  %0 = spirv.IAdd %i, %$0", "%i"),
        ("spirv.ReturnValue %$0", "%f"),
        ("%0 = spirv.FunctionCall @main(%i, %f, %$0", "%b"),
        ("spirv.Branch ^next(%i, %$0\n^next(%x: i32, %y: f32):", "%f"),
        ("%near = spirv.Constant 1 : i32\n  %0 = spirv.IAdd %$0", "%near"),
        ("%near = spirv.Constant 1 : i32\n  other.op %$0", "%near"),
    ],
)
def test_values_of_the_expected_type_come_first(body, first):
    assert labels(function(body))[0] == first


def test_only_values_that_dominate():
    text = """
        spirv.func @other(%elsewhere: i32) "None"
        spirv.func @f(%c: i1) -> i32 "None" {
          %entry = spirv.Constant 0 : i32
          spirv.BranchConditional %c, ^left, ^right
        ^left:
          %left = spirv.Constant 1 : i32
          spirv.Branch ^join(%left : i32)
        ^right:
          spirv.Branch ^join(%entry : i32)
        ^last:
          spirv.mlir.selection {
            %inner = spirv.Constant 2 : i32
          }
          @@
        ^join(%phi: i32):
          spirv.Branch ^last
        }"""
    for op in ("spirv.ReturnValue %$0", "%own = spirv.Not %$0 : i32\n%later = spirv.Not %phi : i32"):
        assert sorted(labels(text.replace("@@", op))) == ["%c", "%entry", "%phi"]


def test_values_from_the_regions_around_and_of_several_results():
    found = labels(function("%r:2 = other.op\n  %own = spirv.mlir.selection -> i32 {\n    other.op %$0\n  }"))
    assert {"%r#0", "%r#1", "%i"} <= set(found)
    assert "%own" not in found


def test_a_long_list_is_cut_and_narrowed_by_the_prefix():
    constants = "\n  ".join(f"%v{number} = spirv.Constant {number} : i32" for number in range(2000))
    menu = complete(*at_cursor(function(f"{constants}\n  %0 = spirv.Not %$0")))
    assert menu.is_incomplete
    assert menu.items[0].label == "%v1999"
    assert "%i" in [one.label for one in menu.items]
    assert len(menu.items) <= 2 * MOST_NAMES
    assert set(labels(function(f"{constants}\n  %0 = spirv.Not %v70$0"))) == {"%v70", *(f"%v70{n}" for n in range(10))}


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ('spirv.EntryPoint "GLCompute" @$0', "@main"),
        ('spirv.EntryPoint "GLCompute" @main, @$0', "@global"),
        (function("%0 = spirv.mlir.referenceof @$0"), '@"a size"'),
        (function("%0 = spirv.mlir.addressof $0"), "@global"),
    ],
)
def test_symbols_of_the_right_kind_come_first(line, first):
    module = f"""spirv.module Logical GLSL450 {{
      spirv.SpecConstant @"a size" = 1 : i32
      spirv.GlobalVariable @global : !spirv.ptr<f32, Input>
      spirv.func @main() "None"
      {line}
    }}"""
    assert labels(module)[0] == first


def test_blocks_but_for_the_entry():
    found = items(function("^entry:\n  spirv.Branch ^$0\n^next(%x: i32):\n  spirv.Return\n^exit:"))
    assert [(one.label, one.detail) for one in found] == [("^next", "(i32)"), ("^exit", "")]


def test_release_15():
    assert "spv.IAdd" in labels('spv.func @f() "None" {\n  spv.$0\n}', release=15)
    assert "!spv.ptr" in labels("!t = !$0", release=15)
    assert "Workgroup" in labels('spv.func @f() "None" {\n  spv.ControlBarrier $0\n}', release=15)
    assert "Workgroup" in labels('spv.func @f() "None" {\n  %0 = spv.AtomicIAdd "$0\n}', release=15)


SAMPLE = under(
    "v1.0, [Shader], []",
    function('%0 = spirv.Load "Function" %p ["Aligned", 4] : f32\n  spirv.Branch ^b(%0 : f32)\n^b(%x: f32):'),
)


@settings(max_examples=150)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 60), st.text('%@^!#"<>{}()[]\n é\ue003', max_size=3))
def test_any_text_gets_answers_about_the_cursor(cut, removed, typed):
    before = SAMPLE[:cut] + typed
    analysis = Analysis(before + SAMPLE[cut + removed :])
    position = Position(before.count("\n"), len(before.rpartition("\n")[2]))
    word, found = complete(analysis, position).word, hover(analysis, position)
    assert word.start <= position <= word.end
    assert found is None or found.range.start <= position <= found.range.end
    signature = signature_help(analysis, position)
    assert signature is None or (signature.active or 0) < len(signature.parameters)


def test_the_visibility_of_a_symbol():
    assert labels('spirv.func @f() "None" attributes {sym_visibility = "$0') == ["private", "public", "nested"]


BUFFER = "!spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<vector<4xf16>>)>, StorageBuffer>"


def in_kernel(line, aliases=""):
    head = f"{aliases}\nspirv.GlobalVariable @g : {BUFFER}\nspirv.SpecConstant @n = 1 : i16\n"
    head += 'spirv.func @two(%a: i8, %b: i16) -> i64 "None"\n'
    values = f"%g = spirv.mlir.addressof @g : {BUFFER}\n  %one = spirv.Constant 1 : i64\n  "
    return head + function(values + line)


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("%x = spirv.IAdd %one, %one : $0", "i64"),
        ("%x = spirv.SLessThan %one, %one : $0", "i64"),
        ("%x = spirv.Select %b, %one, %one : $0", "i1"),
        ("%x = spirv.Select %b, %one, %one : i1, $0", "i64"),
        ('%x = spirv.Load "Workgroup" %w : $0', "i32"),
        ('spirv.Store "Workgroup" %w, %i : $0', "i32"),
        ("%x = spirv.AtomicIAdd <Device> <None> %w, %i : !$0", "!spirv.ptr<i32, Workgroup>"),
        ("%x = spirv.mlir.addressof @g : $0", BUFFER),
        ("%x = spirv.VectorInsertDynamic %f, %one[%i] : $0", "i64"),
        ("%x = spirv.CompositeInsert %f, %one[0 : i32] : f32 into $0", "i64"),
        ("%x = spirv.mlir.referenceof @n : $0", "i16"),
        ("%x = spirv.FunctionCall @two(%i, %i) : $0", "(i8, i16) -> i64"),
        ("%x = spirv.AccessChain %g[%one, %i] : $0", BUFFER),
        (f"%x = spirv.AccessChain %g[%one, %i] : {BUFFER}, $0", "i64"),
        (f"%x = spirv.AccessChain %g[%one, %i] : {BUFFER}, i64, $0", "i32"),
        (f"%x = spirv.AccessChain %g[%one, %i] : {BUFFER}, i64, i32 -> $0", "!spirv.ptr<vector<4xf16>, StorageBuffer>"),
    ],
)
def test_the_type_that_the_operands_decide_comes_first(line, first):
    best, second, *_ = [*items(in_kernel(line)), None]
    assert best.label == first
    assert second is None or best.rank < second.rank


def test_a_decided_type_is_offered_by_its_alias():
    assert labels(in_kernel("%x = spirv.mlir.addressof @g : $0", f"!buffer = {BUFFER}"))[0] == "!buffer"


@pytest.mark.parametrize(
    "line",
    [
        "%x = spirv.SConvert %one : i64 to $0",
        "%x = spirv.IAdd %nope, %one : $0",
        "%x = spirv.mlir.addressof @g : !spirv.ptr<!spirv.struct<(i32, $0",
        f"%x = spirv.AccessChain %g[%i] : {BUFFER}, i32 -> $0",
    ],
)
def test_no_type_is_preferred_where_none_is_decided(line):
    first, second, *_ = items(in_kernel(line))
    assert first.rank == second.rank


def test_a_dictionary_offers_decorations():
    offered = labels("spirv.GlobalVariable @g {aliased, $0} : !spirv.ptr<f32, Input>")
    assert {"non_writable", "location"} <= set(offered)
    assert not {"aliased", "spirv.target_env", "type"} & set(offered)
    assert "no_signed_wrap" in labels(function("%x = spirv.IAdd %i, %i {$0} : i32"))
    assert labels(function('%x = "spirv.GroupNonUniformElect"() <{$0}> : () -> i1')) == ["execution_scope"]


def test_a_constant_offers_values():
    assert labels("#ones = dense<1> : vector<2xi32>\n" + function("%x = spirv.Constant $0")) == [
        "true",
        "false",
        "dense",
        "#ones",
    ]
