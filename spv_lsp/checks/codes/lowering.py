"""The codes of what goes wrong on the way from another dialect to SPIR-V."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

NOT_CONVERTIBLE = Code(
    "not-convertible",
    Severity.ERROR,
    """The conversion to SPIR-V fails on this op whatever capabilities the target has: SPIR-V lacks the type, a memory
    space has no storage class, the conversion has no pattern for this use, or a width does not fit the target's
    subgroup size. The message says which, and what to write instead.""",
    spec=["SPIR-V dialect"],
)
NEEDS_EARLIER_PASS = Code(
    "needs-earlier-pass",
    Severity.INFORMATION,
    """--convert-gpu-to-spirv does not take this op as it stands, so the build stops with "failed to legalize operation"
    unless another pass takes it first. The message names that pass and its place if mlir-opt has one. It is an error
    if your pipeline is known, from the file's RUN lines or the setting `pipeline`, and lacks the pass.""",
    spec=["SPIR-V dialect"],
)
INVALID_AFTER_LOWERING = Code(
    "invalid-after-lowering",
    Severity.WARNING,
    """The op converts, but the SPIR-V that it becomes is refused later: by --spirv-lower-abi-attrs, by spirv-val, or
    under the target's client API. A compiler that mends the SPIR-V after the conversion can turn this off.""",
    spec=[
        "SPIR-V#_universal_validation_rules",
        "SPIR-V#StructuredControlFlow",
        "SPIR-V dialect",
        "SPV_KHR_cooperative_matrix",
        "Vulkan#interfaces-resources-layout",
        "VUID-StandaloneSpirv-DescriptorSet-06491",
        "VUID-StandaloneSpirv-FPRoundingMode-04675",
        "VUID-StandaloneSpirv-Image-04965",
        "VUID-StandaloneSpirv-MemorySemantics-10870",
        "VUID-StandaloneSpirv-None-04642",
        "VUID-StandaloneSpirv-None-10685",
        "VUID-StandaloneSpirv-OpTypeImage-04656",
        "VUID-StandaloneSpirv-Uniform-06925",
        "OpenCL#_kernel_arguments",
    ],
)
