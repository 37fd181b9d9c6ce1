from spv_lsp.spec.vulkan import capability_enablers, describe, extension_enablers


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
