"""What `check --fix` applies, what waits for `--unsafe-fixes`, and what neither touches."""

import json
from pathlib import Path

import pytest
from device_files import loaded, subgroups, vulkaninfo
from lsp_client import URI, Client, lsp_range
from marks import analyse
from validator import complaint

from spv_lsp.cli.main import main
from spv_lsp.fixes.buffer_layout import LayoutFixer
from spv_lsp.fixes.bulk import fix_all, fix_in_place
from spv_lsp.fixes.fixer import Fixer
from spv_lsp.text.source import apply_edits

INPUTS = Path(__file__).with_name("inputs")


def read(name):
    return (INPUTS / f"{name}.mlir").read_text()


def fixed(text, unsafe_too=False, **options):
    analysis = analyse(text, **options)
    fix_in_place(analysis, unsafe_too)
    return analysis.source.text


def menu(text, **options):
    analysis = analyse(text, **options)
    return [fix for fix, _ in Fixer(analysis).quick_fixes(analysis.diagnostics()[:1])]


def test_a_missing_stride_is_added_and_no_written_number_changes():
    text = read("stride-only")
    assert fixed(text) == fixed(text, unsafe_too=True) == text.replace("rtarray<f32>", "rtarray<f32, stride=4>")
    assert complaint(fixed(text), "vulkan1.1") == ""


UNSAFE = {
    "scalar-layout": ("changes 1 stride; the host must follow", {"stride=12": "stride=16"}),
    "ignored-buffer": (
        "moves 1 member; the host must follow",
        {"[4]), Block>, StorageBuffer>\n  spirv.func": "[16]), Block>, StorageBuffer>\n  spirv.func"},
    ),
    "other-instruction-set": ("undefined below zero", {"CL.pow": "GL.Pow", "CL.fmax": "GL.FMax"}),
    "stated-alignment": ("must then be a multiple of 8", {'"Aligned", 4': '"Aligned", 8'}),
    "memory-order": ("a weaker order", {"SequentiallyConsistent": "AcquireRelease"}),
    "memory-model": (
        "also changes the memory model to Vulkan",
        {"GLSL450": "Vulkan", "MatrixKHR]": "MatrixKHR, VulkanMemoryModel]"},
    ),
}


@pytest.mark.parametrize("name", UNSAFE)
def test_an_unsafe_fix_says_what_it_changes_and_waits_to_be_asked_for(name):
    text, (effect, changes) = read(name), UNSAFE[name]
    assert (fixed(text), fix_all(analyse(text))) == (text, [])
    first, *_, last = menu(text)
    assert (effect in first.title, first.preferred, first.safe) == (True, True, False)
    assert (last.title.startswith("Ignore"), last.preferred) == (True, False)
    wanted = text
    for old, new in changes.items():
        wanted = wanted.replace(old, new)
    assert fixed(text, unsafe_too=True) == wanted


def test_a_math_op_that_both_sets_define_exactly_is_swapped():
    text = read("other-instruction-set").replace("CL.pow %x, %y", "CL.floor %x")
    assert fixed(text) == text.replace("CL.floor", "GL.Floor")


def test_an_alignment_is_stated_where_there_was_none():
    text = read("stated-alignment")
    assert fixed(text.replace(' ["Aligned", 4]', "")) == text.replace('"Aligned", 4', '"Aligned", 8')


def test_a_module_that_shares_its_alias_gets_a_triple_of_its_own():
    text = read("shared-alias")
    wanted = text.replace("Vulkan requires #vce", "Vulkan requires #spirv.vce<v1.5, [Shader, VulkanMemoryModel], []>")
    assert fixed(text) == fixed(text, unsafe_too=True) == wanted
    assert analyse(wanted).diagnostics() == []


def test_an_alias_is_edited_if_all_its_modules_lack_the_same():
    text = read("shared-alias").replace("GLSL450", "Vulkan")
    assert fixed(text) == text.replace("[Shader]", "[Shader, VulkanMemoryModel]")


def test_a_target_does_not_grow_at_the_cost_of_a_module_that_requires_its_alias():
    target = "attributes {spirv.target_env = #spirv.target_env<#vce, #spirv.resource_limits<>>}"
    text = read("shared-alias").replace("Vulkan requires #vce", f"Vulkan {target}")
    assert fixed(text) == text
    assert "also changes the 'requires' of 1 module" in menu(text)[0].title


@pytest.mark.parametrize("target", [None, "vulkan1.3"])
def test_the_version_is_raised_where_vulkan_forbids_the_extension(target):
    text = read("extension-that-vulkan-lacks")
    assert fixed(text, target=target) == text.replace("v1.0", "v1.4")


EXPORT = 'linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Export>>'


def test_what_vulkan_forbids_is_not_added_unasked_once_vulkan_is_named():
    text = read("extension-that-vulkan-lacks").replace('"None"', f'"None" attributes {{{EXPORT}}}')
    assert "[Shader, Linkage]" in fixed(text)
    assert fixed(text, target="vulkan1.3") == text.replace("v1.0", "v1.4")


def test_a_kernel_gets_that_extension():
    text = read("extension-that-vulkan-lacks").replace("GLSL450", "OpenCL").replace("Shader", "Kernel")
    text = text.replace("GLCompute", "Kernel")
    assert fixed(text) == text.replace("[]", "[SPV_KHR_no_integer_wrap_decoration]")


SUBGROUP_SIZE = """spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @size built_in("SubgroupSize") : !spirv.ptr<i32, Input>
}"""


def test_of_several_capabilities_it_takes_the_one_that_the_devices_have(tmp_path):
    old = vulkaninfo("Old", "1.0.0", extensions=["VK_EXT_shader_subgroup_ballot"])
    assert "[Shader, GroupNonUniform]" in fixed(SUBGROUP_SIZE)
    assert "[Shader, SubgroupBallotKHR]" in fixed(SUBGROUP_SIZE, devices=loaded(tmp_path, old))


def test_it_is_unsafe_where_every_choice_loses_a_device(tmp_path):
    old = vulkaninfo("Old", "1.0.0", extensions=["VK_EXT_shader_subgroup_ballot"])
    devices = loaded(tmp_path, old, vulkaninfo("New", "1.1.0", properties=subgroups("BASIC")))
    assert fixed(SUBGROUP_SIZE, devices=devices) == SUBGROUP_SIZE
    assert "(1 device will no longer run it)" in menu(SUBGROUP_SIZE, devices=devices)[0].title


def test_with_no_device_configured_what_vulkan_guarantees_stands_in():
    text = """spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
      spirv.func @f(%x: f32) "None" {
        %narrow = spirv.FConvert %x : f32 to f16
        spirv.Return
      }
    }"""
    assert fixed(text) == text  # Vulkan 1.4 guarantees 16-bit storage, which would do, but not Float16
    assert menu(text)[0].title == "Add Float16 to 'requires' (some devices will no longer run it)"


def test_a_target_does_not_grow_unasked_where_that_ends_an_emulation():
    target = "#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>"
    text = f"""gpu.module @kernels [{target}] {{
      gpu.func @narrow(%x: i16) kernel attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<>}} {{
        %own = spirv.IAdd %x, %x : i16
        %emulated = arith.addi %x, %x : i16
        gpu.return
      }}
    }}"""
    analysis = analyse(text)
    (lacking,) = (found for found in analysis.diagnostics() if found.code == "missing-capability")
    assert "emulated types become native" in Fixer(analysis).fixes(lacking)[0].title
    assert fixed(text) == text
    assert "[Shader, Int16" in fixed(text.replace("arith.addi", "spirv.ISub"))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_one_save_gives_what_the_command_line_gives(newline):
    text = read("two-rounds").replace("@main, @a", "@main").rstrip().replace("\n", newline)
    wanted = text.replace("v1.3", "v1.4").replace('"GLCompute" @main', '"GLCompute" @main, @a')
    assert fixed(text) == wanted
    with Client() as client:
        client.open(text)
        context = {"diagnostics": [], "only": ["source.fixAll"]}
        (action,) = client.request(
            "textDocument/codeAction", client.document(range=lsp_range((0, 0), (0, 0)), context=context)
        )
        assert (client.apply(action["edit"]), client.texts[URI]) == ([], wanted)


def test_what_a_new_version_makes_right_is_not_touched():
    text = read("two-rounds")
    assert apply_edits(text, fix_all(analyse(text))) == text.replace("v1.3", "v1.4")


def test_a_crash_in_a_fix_costs_only_that_fix(monkeypatch, caplog, capsys):
    monkeypatch.setattr(LayoutFixer, "fixes", lambda *_: 1 / 0)
    assert main(["check", str(INPUTS / "stride-only.mlir")]) == 0
    assert "missing-layout" in capsys.readouterr().out
    assert "the fix of missing-layout failed" in caplog.text


def test_check_counts_both_kinds_and_applies_the_unsafe_ones_on_request(tmp_path, capsys):
    for name in ("stride-only", "scalar-layout"):
        (tmp_path / f"{name}.mlir").write_text(read(name))

    def summary(*flags):
        main(["check", *flags, str(tmp_path)])
        return capsys.readouterr().err.strip()

    assert summary() == "2 warnings in 2 files; 1 fixable with --fix; 1 fixable with --fix --unsafe-fixes"
    assert summary("--fix") == "1 warning in 2 files; 1 file fixed; 1 fixable with --fix --unsafe-fixes"
    assert summary("--fix", "--unsafe-fixes") == "No problems in 2 files; 1 file fixed"


@pytest.mark.parametrize(("flags", "wanted"), [([], [1, 0]), (["--unsafe-fixes"], [1, 1])])
def test_sarif_has_the_fixes_that_the_same_flags_would_apply(flags, wanted, capsys):
    main(["check", "--format=sarif", *flags, str(INPUTS / "stride-only.mlir"), str(INPUTS / "scalar-layout.mlir")])
    results = json.loads(capsys.readouterr().out)["runs"][0]["results"]
    assert [len(result.get("fixes", ())) for result in results] == wanted
