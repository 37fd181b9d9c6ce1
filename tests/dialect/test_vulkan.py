from itertools import pairwise

import pytest

from spv_lsp.dialect.vulkan import PRESETS, capability_enablers, describe, extension_enablers


def test_spirv_version_of_each_preset():
    assert {name: preset.version for name, preset in PRESETS.items()} == {
        "vulkan1.0": (1, 0),
        "vulkan1.1": (1, 3),
        "vulkan1.2": (1, 5),
        "vulkan1.3": (1, 6),
        "vulkan1.4": (1, 6),
    }


@pytest.mark.parametrize(
    ("name", "since"),
    [
        ("Shader", "vulkan1.0"),
        ("GroupNonUniform", "vulkan1.1"),
        ("MultiView", "vulkan1.1"),
        ("SPV_KHR_storage_buffer_storage_class", "vulkan1.1"),
        ("SPV_KHR_8bit_storage", "vulkan1.2"),
        ("VulkanMemoryModel", "vulkan1.3"),
        ("DotProduct", "vulkan1.3"),
        ("Int8", "vulkan1.4"),
        ("StorageBuffer16BitAccess", "vulkan1.4"),
        ("Float16", None),
        ("Int64", None),
        ("GroupNonUniformArithmetic", None),
        ("Kernel", None),
    ],
)
def test_first_version_that_guarantees(name, since):
    assert next((one.name for one in PRESETS.values() if name in one.capabilities + one.extensions), None) == since


def test_a_newer_version_takes_nothing_away():
    for older, newer in pairwise(PRESETS.values()):
        assert {*older.capabilities, *older.extensions} < {*newer.capabilities, *newer.extensions}


def test_compute_limits():
    assert [one.max_compute_workgroup_invocations for one in PRESETS.values()] == [128, 128, 128, 128, 256]
    assert PRESETS["vulkan1.3"].max_compute_workgroup_size == (128, 128, 64)
    assert PRESETS["vulkan1.4"].max_compute_workgroup_size == (256, 256, 64)


def test_what_enables_a_capability():
    assert describe(capability_enablers("Shader")) == ("Vulkan 1.0",)
    assert describe(capability_enablers("StorageUniform16")) == ("the feature uniformAndStorageBuffer16BitAccess",)
    assert describe(capability_enablers("GroupNonUniformBallot")) == (
        "VK_SUBGROUP_FEATURE_BALLOT_BIT in subgroupSupportedOperations",
    )
    assert capability_enablers("Int8")[0].requires == ("VK_VERSION_1_2", "VK_KHR_shader_float16_int8")
    assert capability_enablers("DotProductKHR") == capability_enablers("DotProduct") != ()
    assert capability_enablers("Kernel") == ()


def test_what_enables_an_extension():
    assert describe(extension_enablers("SPV_KHR_16bit_storage")) == ("Vulkan 1.1", "the extension VK_KHR_16bit_storage")
    assert extension_enablers("SPV_INTEL_subgroups") == ()
