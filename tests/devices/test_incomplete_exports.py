"""What real exports leave out or get wrong, and how published profiles differ from them."""

import pytest
from device_files import block, clinfo, loaded, subgroups, vulkaninfo
from marks import analyse, at_cursor

from spv_lsp.dialect.releases import load
from spv_lsp.ide.hover.words import hover
from spv_lsp.requirements.devices import offers
from spv_lsp.targets.of_devices import target_env_text

REDUCTION = """\
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []> {
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 32>} {
    %x = spirv.Constant 1 : i32
    %sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
    spirv.Return
  }
}
"""


def published(label="Phones of next year", **contents):
    profile = {"api-version": "1.1.0", "label": label, "capabilities": ["least"]}
    return {"capabilities": {"least": block(**contents)}, "profiles": {"VP_PHONES": profile}}


def device_codes(devices):
    without = analyse(REDUCTION).diagnostics()
    return [one.code for one in analyse(REDUCTION, devices=devices).diagnostics() if one not in without]


@pytest.mark.parametrize(
    ("export", "codes"),
    [
        (vulkaninfo("silent"), []),
        (vulkaninfo("not filled in", properties=subgroups(stages=())), []),
        (published("Phone driver 1.2 on Android"), []),
        (vulkaninfo("lists others", properties=subgroups("BASIC")), ["missing-capability"]),
        (vulkaninfo("before subgroups", "1.0.3"), ["version-too-low", "missing-capability"]),
        (published("What a driver must offer"), ["missing-feature", "missing-capability"]),
    ],
)
def test_subgroup_operations_are_unknown_only_in_an_export_that_lists_none(tmp_path, export, codes):
    assert device_codes(loaded(tmp_path, export)) == codes


def test_an_extensions_subgroup_operation_needs_the_extension_even_so(tmp_path):
    devices = loaded(tmp_path, vulkaninfo("A"), vulkaninfo("B", extensions=["VK_NV_shader_subgroup_partitioned"]))
    assert [offers(device, "GroupNonUniformPartitionedNV") for device in devices] == [False, None]


def test_what_is_unknown_is_not_promised(tmp_path):
    devices = loaded(tmp_path, vulkaninfo("A"), vulkaninfo("B", properties=subgroups("BASIC", "ARITHMETIC")))
    assert ["GroupNonUniformArithmetic" in target_env_text(one, load(22)) for one in devices] == [False, True]
    shown = hover(*at_cursor(REDUCTION.replace("Arithmetic", "Arith$0metic"), devices=devices)).text
    assert shown.endswith("**On** 1 of 2 devices\n- ✓ `B`\n- ? `A` (the export does not say)")


def test_the_subgroup_size_of_a_published_profile_is_only_a_minimum(tmp_path):
    properties = subgroups("BASIC", "ARITHMETIC", subgroupSize=4)
    profile, device = loaded(tmp_path, published(properties=properties), vulkaninfo("A", properties=properties))
    assert (profile.limits.subgroup_size, device.limits.subgroup_size) == (None, 4)
    assert "subgroup_size = 4" in target_env_text(profile, load(22))


@pytest.mark.parametrize(("driver", "preserves"), [("filled in", False), ("", True)])
def test_a_core_struct_overrules_the_properties_of_an_extension(tmp_path, driver, preserves):
    properties = {
        "VkPhysicalDeviceVulkan12Properties": {"driverName": driver, "shaderDenormPreserveFloat32": False},
        "VkPhysicalDeviceFloatControlsPropertiesKHR": {"shaderDenormPreserveFloat32": True},
    }
    (device,) = loaded(tmp_path, vulkaninfo("A", "1.2.0", properties=properties))
    assert ("shaderDenormPreserveFloat32" in device.features) is preserves


def test_float_atomics_in_opencl_go_by_the_query_for_each_width(tmp_path):
    answers = {"SINGLE_FP_ATOMIC_CAPABILITIES_EXT": {"raw": 1 << 17}, "DOUBLE_FP_ATOMIC_CAPABILITIES_EXT": {"raw": 4}}
    able, other = loaded(tmp_path, clinfo("A", extensions="cl_ext_float_atomics", **answers), clinfo("B"))
    names = [f"AtomicFloat{width}{operation}EXT" for width in (16, 32, 64) for operation in ("Add", "MinMax")]
    assert [offers(able, name) for name in names] == [None, None, True, False, False, True]
    assert {offers(other, name) for name in names} == {False}


def test_intels_subgroups_bring_the_group_instructions(tmp_path):
    devices = loaded(tmp_path, clinfo("A", "1.2", "cl_intel_spirv_subgroups"), clinfo("B", "1.2"))
    assert [offers(device, "Groups") for device in devices] == [True, False]
