"""Buffer layouts: random ones against spirv-val, the features that relax them, and the fix."""

import random

import pytest
from device_files import loaded, vulkaninfo
from marks import analyse
from validator import complaints

from spv_lsp.fixes.fixer import Fixer, fix_all
from spv_lsp.text.source import apply_edits

_NUMBERS = ["f32", "i32", "f64", "vector<2xf32>", "vector<3xf32>", "vector<4xf32>", "vector<3xf64>"]


def module(*variables, body="", version="1.3", aliases="", api="api=Vulkan, "):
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


def fixed(text):
    return apply_edits(text, sorted(fix_all(analyse(text)), key=lambda edit: edit.range))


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


@pytest.mark.parametrize("where", ["Private", "StorageBuffer", "Uniform"])
def test_there_is_no_fix_where_other_memory_has_the_same_type(where):
    array = "!spirv.array<2 x f32, stride=4>"
    text = module((f"!spirv.struct<({array} [0])>", "Uniform"), (f"!spirv.struct<({array} [16])>", where))
    assert warnings(text)
    assert [fix for found in warnings(text) for fix in Fixer(analyse(text)).fixes(found)] == []


def test_deep_types_that_share_their_parts_are_measured():
    aliases = "!t0 = !spirv.struct<(f32 [0], f32 [4])>\n"
    aliases += "".join(f"!t{n + 1} = !spirv.struct<(!t{n} [0], !t{n} [{8 << n}])>\n" for n in range(26))
    assert warnings(module(("!t26", "StorageBuffer"), aliases=aliases)) == []
