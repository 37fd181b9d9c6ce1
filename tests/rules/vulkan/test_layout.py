"""Buffer layouts: random ones against spirv-val, the features that relax them, and the fix."""

import random

import pytest
from device_files import loaded, vulkaninfo
from marks import analyse
from validator import complaints

from spv_lsp.fixes.bulk import fix_in_place
from spv_lsp.fixes.fixer import Fixer
from spv_lsp.fixes.type_flow import TypeFlow

_NUMBERS = ["f32", "i32", "f64", "vector<2xf32>", "vector<3xf32>", "vector<4xf32>", "vector<3xf64>"]


def module(*variables, body="// nothing", version="1.3", aliases="", api="api=Vulkan, "):
    """Each variable is a type and a storage class."""
    triple = f"#spirv.vce<v{version}, [Shader, Float64], [SPV_KHR_storage_buffer_storage_class]>"
    declarations = "\n".join(
        f"spirv.GlobalVariable @v{n} {f'bind(0, {n})' * (where in ('Uniform', 'StorageBuffer'))} : "
        f"!spirv.ptr<{of}, {where}>"
        for n, (of, where) in enumerate(variables)
    )
    return f"""{aliases}spirv.module Logical GLSL450 requires {triple}
        attributes {{spirv.target_env = #spirv.target_env<{triple}, {api}#spirv.resource_limits<>>}} {{
      {declarations}
      spirv.func @main() "None" {{
        {body}
        spirv.Return
      }}
      spirv.EntryPoint "Vertex" @main
    }}"""


def warnings(text, **options):
    return [found for found in analyse(text, **options).diagnostics() if found.severity != "hint"]


def fixed(text, unsafe_too=True):
    analysis = analyse(text)
    fix_in_place(analysis, unsafe_too)
    return analysis.source.text


def titles(text):
    analysis = analyse(text)
    fixer, of_layouts = Fixer(analysis), (found for found in analysis.diagnostics() if "layout" in found.code)
    return [fix.title for found in of_layouts for fix in fixer.fixes(found)]


def _member(rng, depth):
    """A type, and the decorations that its member needs."""
    kind = rng.choice(["number"] * 4 + ["matrix", "array", "struct"][: 3 if depth else 1])
    if kind == "matrix":
        notes = f", {rng.choice(['RowMajor', 'ColMajor'])}, MatrixStride={rng.choice([8, 16, 16, 32])}"
        return f"!spirv.matrix<{rng.randint(2, 4)} x vector<{rng.randint(2, 4)}xf32>>", notes
    if kind == "array":
        element, notes = _member(rng, depth - 1)
        return f"!spirv.array<{rng.randint(1, 3)} x {element}, stride={rng.choice([4, 8, 16, 24, 32, 64])}>", notes
    return _struct(rng, depth - 1) if kind == "struct" else rng.choice(_NUMBERS), ""


def _struct(rng, depth):
    members, offset = [], rng.choice([0, 0, 0, 4])
    for of, notes in (_member(rng, depth) for _ in range(rng.randint(1, 3))):
        members.append(f"{of} [{offset}{notes}]")
        offset += rng.choice([8, 12, 16, 32, 32, 64, 128])
    return f"!spirv.struct<({', '.join(members)})>"


def random_modules(seed, count):
    rng = random.Random(seed)
    classes, versions = ["Uniform", "StorageBuffer", "PushConstant"], ["1.0", "1.3", "1.3"]
    return [module((_struct(rng, 2), rng.choice(classes)), version=rng.choice(versions)) for _ in range(count)]


def test_random_layouts_are_judged_as_spirv_val_does_and_mended():
    texts = random_modules(0, 80)
    verdicts = dict(zip(texts, complaints(texts), strict=True))
    assert [text for text in texts if bool(warnings(text)) != bool(verdicts[text])] == []
    mended = [fixed(text) for text in texts if verdicts[text]]
    assert 20 < len(mended) < 70
    assert [said for said in complaints(mended) if said] == []


@pytest.mark.parametrize(
    ("of", "where", "feature"),
    [
        ("!spirv.struct<(!spirv.array<2 x f32, stride=4> [0])>", "Uniform", "uniformBufferStandardLayout"),
        ("!spirv.struct<(!spirv.array<2 x vector<3xf32>, stride=12> [0])>", "StorageBuffer", "scalarBlockLayout"),
    ],
)
def test_a_feature_allows_more_on_the_devices_that_have_it(tmp_path, of, where, feature):
    text = module((of, where), api="")
    old = vulkaninfo("Old", "1.1.0", features=["shaderFloat64"])
    new = vulkaninfo("New", "1.2.0", features=["shaderFloat64"])
    new["capabilities"]["device"]["features"]["VkPhysicalDeviceVulkan12Features"] = {feature: True}
    (found,) = [one for one in warnings(text, devices=loaded(tmp_path, old, new)) if one.code == "invalid-layout"]
    assert feature in found.message
    assert "Old" in found.message
    assert "New" not in found.message


def test_the_fix_edits_every_spelling_of_the_type():
    def text(inner, notes):
        outer = f"!spirv.struct<(f32{notes[0]}, {inner}{notes[1]}, !spirv.matrix<2 x vector<2xf32>>{notes[2]})>"
        body = f"""%p = spirv.mlir.addressof @v0 : !spirv.ptr<{outer}, Uniform>
            %all = spirv.Load "Uniform" %p : {outer}
            %part = spirv.CompositeExtract %all[1 : i32] : {outer}"""
        return module((outer, "Uniform"), body=body)

    before = text("!spirv.array<3 x f32>", ["", " [NonWritable]", ""])
    notes = [" [0]", " [16, NonWritable]", " [64, ColMajor, MatrixStride=16]"]
    assert fixed(before) == text("!spirv.array<3 x f32, stride=16>", notes)
    assert complaints([fixed(before)]) == [""]


def test_the_fix_goes_into_an_alias_and_keeps_the_offsets_that_are_right():
    def text(last):
        return module(("!s", "StorageBuffer"), aliases=f"!s = !spirv.struct<(f32 [0], f32 [64], f64 [{last}])>\n")

    assert fixed(text(68)) == text(72)


ARRAY = "!spirv.array<2 x f32, stride=4>"
WIDE_ARRAY = ARRAY.replace("=4", "=16")
BARE, STRIDED = "!spirv.struct<(!spirv.rtarray<f32> [0])>", "!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>"


def using(number, of, where, member):
    """Loads the first member of a variable, as %member0 for the first variable."""
    return f"""%v{number} = spirv.mlir.addressof @v{number} : !spirv.ptr<{of}, {where}>
        %p{number} = spirv.AccessChain %v{number}[%zero] : !spirv.ptr<{of}, {where}>, i32
            -> !spirv.ptr<{member}, {where}>
        %member{number} = spirv.Load "{where}" %p{number} : {member}\n"""


def two_variables(first_array, where, more=""):
    variables = [(f"!spirv.struct<({first_array} [0])>", "Uniform"), (f"!spirv.struct<({ARRAY} [0])>", where)]
    body = "%zero = spirv.Constant 0 : i32\n" + using(0, *variables[0], first_array) + using(1, *variables[1], ARRAY)
    return module(*variables, body=body + more)


@pytest.mark.parametrize("where", ["Private", "StorageBuffer"])
def test_other_memory_that_spells_the_same_type_is_left_alone(where):
    assert fixed(two_variables(ARRAY, where)) == two_variables(WIDE_ARRAY, where)
    assert complaints([two_variables(WIDE_ARRAY, where)]) == [""]


@pytest.mark.parametrize("where", ["Private", "StorageBuffer"])
def test_there_is_no_fix_where_the_type_is_copied_to_memory_that_is_right(where):
    text = two_variables(ARRAY, where, f'spirv.Store "{where}" %p1, %member0 : {ARRAY}')
    assert "invalid-layout" in [found.code for found in warnings(text)]
    assert titles(text) == []


def test_a_second_module_that_spells_the_same_type_is_left_alone():
    def text(array, api):
        return module((f"!spirv.struct<({array} [0])>", "Uniform"), api=api) + "\n"

    for api in ("", "api=OpenCL, "):
        assert fixed(text(ARRAY, "api=Vulkan, ") + text(ARRAY, api)) == text(WIDE_ARRAY, "api=Vulkan, ") + text(
            ARRAY, api
        )


def test_an_alias_is_not_changed_for_a_module_that_has_no_diagnostic():
    aliases = f"!s = !spirv.struct<({ARRAY} [0])>\n"
    text = module(("!s", "Uniform"), aliases=aliases) + "\n" + module(("!s", "StorageBuffer"))
    assert (len(warnings(text)), titles(text)) == (1, [])


@pytest.mark.parametrize("is_aliased", [False, True])
def test_two_buffers_that_lack_the_same_stride_both_get_it(is_aliased):
    def text(of):
        aliases, of = (f"!s = {of}\n", "!s") if is_aliased else ("", of)
        return module((of, "StorageBuffer"), (f"!spirv.struct<({of} [0])>", "StorageBuffer"), aliases=aliases)

    subject = "2 buffers" if is_aliased else "the buffer"
    assert titles(text(BARE)) == [f"Complete the layout of {subject} by the std430 rules"] * 2
    assert fixed(text(BARE), unsafe_too=False) == text(STRIDED)


def test_buffers_that_share_an_alias_and_have_no_fix_are_walked_together(monkeypatch):
    walks, joined_to = [], TypeFlow.joined_to
    monkeypatch.setattr(TypeFlow, "joined_to", lambda *arguments: walks.append(1) or joined_to(*arguments))
    text = module(*[("!s", "StorageBuffer")] * 50, ("!s", "Private"), aliases=f"!s = {BARE}\n")
    assert (titles(text), len(walks) < 5) == ([], True)


def test_the_type_is_followed_through_calls_blocks_and_results():
    def text(array):
        of = f"!spirv.struct<({array} [0])>"
        functions = f"""spirv.func @same(%a: {array}) -> {array} "None" {{
              spirv.Branch ^next(%a : {array})
            ^next(%b: {array}):
              spirv.ReturnValue %b : {array}
            }}
            spirv.func @unrelated(%a: {ARRAY}) "None" {{
              spirv.Return
            }}
            spirv.func @main"""
        body = "%zero = spirv.Constant 0 : i32\n" + using(0, of, "Uniform", array)
        body += f"%r = spirv.FunctionCall @same(%member0) : ({array}) -> {array}\n"
        body += f"%x = spirv.CompositeExtract %r[1 : i32] : {array}"
        return module((of, "Uniform"), body=body).replace("spirv.func @main", functions)

    assert fixed(text(ARRAY)) == text(WIDE_ARRAY)
    assert complaints([text(WIDE_ARRAY)]) == [""]


def test_a_missing_stride_that_would_push_a_written_offset_is_unsafe():
    text = module(("!spirv.struct<(!spirv.array<4 x f32> [0], f32 [16], f32 [20], f32 [24])>", "Uniform"))
    assert fixed(text, unsafe_too=False) == text
    assert titles(text) == ["Lay the buffer out by the std140 rules (moves 3 members; the host must follow)"]


@pytest.mark.parametrize(
    ("member", "where", "advice"),
    [
        ("!spirv.array<2 x f32>", "Uniform", "'stride=16'"),
        ("!spirv.array<2 x f32>", "StorageBuffer", "'stride=4'"),
        ("!spirv.array<2 x vector<3xf64>>", "StorageBuffer", "'stride=32'"),
        ("!spirv.matrix<2 x vector<2xf32>>", "Uniform", "MatrixStride=16]"),
        ("!spirv.matrix<2 x vector<2xf32>>", "StorageBuffer", "MatrixStride=8]"),
    ],
)
def test_the_stride_that_a_message_suggests_is_right_for_that_memory(member, where, advice):
    (found,) = warnings(module((f"!spirv.struct<({member} [0])>", where)))
    assert advice in found.message


def test_deep_types_that_share_their_parts_are_measured():
    aliases = "!t0 = !spirv.struct<(f32 [0], f32 [4])>\n"
    aliases += "".join(f"!t{n + 1} = !spirv.struct<(!t{n} [0], !t{n} [{8 << n}])>\n" for n in range(26))
    assert warnings(module(("!t26", "StorageBuffer"), aliases=aliases)) == []
