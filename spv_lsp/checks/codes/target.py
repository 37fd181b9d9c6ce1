"""The codes of what a target or a `requires` triple lacks, or has to spare."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

_SEVERITIES = """It is an error where MLIR enforces it under a target, and a warning where only spirv-val or a driver
    does, which includes all that a `requires` triple or a configured device lacks."""
MISSING_CAPABILITY = Code(
    "missing-capability",
    Severity.ERROR,
    f"""An op, a keyword, a decoration or a type needs a capability that the target, or the module's `requires`,
        neither lists nor implies. Any one of the capabilities named will do. {_SEVERITIES}""",
    spec=["SPIR-V#Capability"],
)
MISSING_EXTENSION = Code(
    "missing-extension",
    Severity.ERROR,
    f"""Code, or a capability in a triple, comes from an extension that is not listed, and that the version has
        not absorbed. {_SEVERITIES}""",
    spec=["SPIR-V#OpExtension"],
)
VERSION_TOO_LOW = Code(
    "version-too-low",
    Severity.ERROR,
    f"Code, or a capability or extension in a triple, came with a later version of SPIR-V. {_SEVERITIES}",
    spec=["SPIR-V#Unified"],
)
VERSION_TOO_HIGH = Code(
    "version-too-high",
    Severity.WARNING,
    "An op or a decoration was removed from SPIR-V before this version. Replace it, or lower the version.",
    spec=["SPIR-V#Unified"],
)
SHORTFALLS = (MISSING_CAPABILITY, MISSING_EXTENSION, VERSION_TOO_LOW, VERSION_TOO_HIGH)
MISSING_FEATURE = Code(
    "missing-feature",
    Severity.WARNING,
    """A configured device lacks a feature that no capability of SPIR-V stands for, so its driver will refuse the
    pipeline. Examples are subgroup operations on 16-bit types or in a vertex shader, 64-bit atomics in shared memory, a
    buffer that a vertex shader can write, a chosen subgroup size, and the orders and scopes of OpenCL's atomics.""",
    spec=["Vulkan#features"],
)
RESOURCE_LIMIT = Code(
    "resource-limit",
    Severity.WARNING,
    """A workgroup, a subgroup size, shared memory, push constants, the number or the size of descriptors, a cooperative
    matrix, or the inputs and outputs of a graphics stage are beyond what the target or a configured device offers, so a
    driver will refuse the pipeline. Of a target, only the limits that it states count: MLIR's defaults for the others
    say nothing about a device.""",
    spec=["Vulkan#limits"],
)
UNUSED_CAPABILITY = Code(
    "unused-capability",
    Severity.HINT,
    "Nothing in the module needs a capability in its `requires`, yet a driver without it refuses the module.",
    spec=["SPIR-V#Capability"],
)
UNUSED_EXTENSION = Code(
    "unused-extension",
    Severity.HINT,
    "Neither the module's code nor its capabilities need an extension that its `requires` lists.",
    spec=["SPIR-V#OpExtension"],
)
