from itertools import pairwise

import pytest
from marks import analyse
from validator import complaint

from spv_lsp.devices.presets import NAMES, preset

VULKAN = [preset(name) for name in NAMES if name.startswith("vulkan")]


def test_spirv_version_of_each_preset():
    assert {name: preset(name).spirv_version for name in NAMES} == {
        "vulkan1.0": (1, 0),
        "vulkan1.1": (1, 3),
        "vulkan1.2": (1, 5),
        "vulkan1.3": (1, 6),
        "vulkan1.4": (1, 6),
        "opencl1.2": (1, 0),
        "opencl2.0": (1, 0),
        "opencl2.1": (1, 0),
        "opencl2.2": (1, 2),
        "opencl3.0": (1, 0),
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
        ("GroupNonUniformClustered", "vulkan1.4"),
        ("Float16", None),
        ("Int64", None),
        ("GroupNonUniformArithmetic", None),
        ("Kernel", None),
    ],
)
def test_first_version_of_vulkan_that_guarantees(name, since):
    assert next((one.name for one in VULKAN if name in one.capabilities | one.extensions), None) == since


def test_a_newer_vulkan_takes_nothing_away():
    for older, newer in pairwise(VULKAN):
        assert older.capabilities | older.extensions < newer.capabilities | newer.extensions


def test_compute_limits():
    assert [one.limits.invocations for one in VULKAN] == [128, 128, 128, 128, 256]
    assert [one.limits.workgroup_size for one in VULKAN[3:]] == [(128, 128, 64), (256, 256, 64)]


def test_opencl_3_makes_optional_what_2_requires():
    assert [name for name in NAMES if "GenericPointer" in preset(name).capabilities] == [
        "opencl2.0",
        "opencl2.1",
        "opencl2.2",
    ]


@pytest.mark.parametrize("name", ["opencl1.2", "opencl2.0", "opencl2.2"])
def test_spirv_val_takes_all_that_an_opencl_preset_has(name):
    device = preset(name)
    triple = f"v1.{device.spirv_version[1]}, [{', '.join(device.capabilities)}], []"
    assert complaint(f"spirv.module Physical64 OpenCL requires #spirv.vce<{triple}> {{}}", name) == ""


@pytest.mark.parametrize(
    ("name", "models", "scalar", "ending"),
    [
        # DotProductInput4x8Bit implies Int8, but a device has only what its own features say.
        ("vulkan1.3", "Logical GLSL450", "i8", "vulkan1.3 does not guarantee; it comes with the feature shaderInt8"),
        ("vulkan1.4", "Logical GLSL450", "i8", None),
        ("opencl3.0", "Physical64 OpenCL", "f64", "opencl3.0 does not guarantee; it comes with cl_khr_fp64"),
        ("opencl1.2", "Physical64 OpenCL", "i64", None),
    ],
)
def test_as_the_default_target(name, models, scalar, ending):
    text = f'spirv.module {models} {{\n spirv.func @f(%x: {scalar}) "None" {{\n spirv.Return\n }}\n}}'
    found = analyse(text, target=name).diagnostics()
    assert [one.message.partition(", which ")[2] for one in found] == ([ending] if ending else [])
