"""The codes that several client APIs share, or that SPIR-V and a client API both give."""

from spv_lsp.checks.api.code import Code
from spv_lsp.spec.vulkan_built_ins import BUILT_INS, vuid
from spv_lsp.text.diagnostic import Severity


def standalone(rule: str) -> str:
    """The id of one of Vulkan's rules that hold on every device, from its ending: "Flat-04744"."""
    return f"VUID-StandaloneSpirv-{rule}"


BUILT_IN_TYPE = Code(
    "built-in-type",
    Severity.WARNING,
    """The client API fixes the type of each built-in variable, and whether it is an input. Vulkan's integers have 32
    bits, so code that was lowered with a 64-bit index type does not fit. OpenCL's sizes and ids are as wide as an
    address.""",
    spec=[
        "Vulkan#interfaces-builtin-variables",
        "OpenCL#_built_in_variables",
        vuid("WorkgroupSize", 4426),
        *(rule for one in BUILT_INS.values() for rule in (one.type_rule, *(access.rule for access in one.accesses))),
    ],
)
BUILT_IN_DECLARATION = Code(
    "built-in-declaration",
    Severity.WARNING,
    """A struct of built-ins is a Block with no other members, and lies in no other struct. An entry point has one such
    struct for its inputs and one for its outputs. In Vulkan it lists each built-in once; a built-in has no location;
    the tessellation levels are decorated Patch; and VertexId does not exist.""",
    spec=[
        "SPIR-V#_universal_validation_rules",
        *map(standalone, ["Location-04915", "BuiltIn-04668", "TessLevelInner-10880"]),
        *map(standalone, ["OpEntryPoint-09658", "OpEntryPoint-09659"]),
    ],
)
SCOPE_NOT_ALLOWED = Code(
    "scope-not-allowed",
    Severity.WARNING,
    """In Vulkan and OpenCL, invocations wait for each other only within a Workgroup or a Subgroup. Vulkan has no memory
    scope CrossDevice, runs non-uniform group ops in a Subgroup only, and has workgroups only in compute, task, mesh and
    tessellation control shaders. OpenCL has no atomics of the scope Invocation.""",
    spec=[
        *map(standalone, ["None-04636", "None-04637", "None-04638", "None-04640", "None-04642", "None-07321"]),
        *map(standalone, ["ExecutionModel-07320", "SubgroupVoteKHR-07951", "Scope-12243"]),
        "OpenCL#validation-rules",
    ],
)
CONFLICTING_VARIABLES = Code(
    "conflicting-variables",
    Severity.WARNING,
    """An entry point has at most one variable in TaskPayloadWorkgroupEXT and, in Vulkan, at most one in each of
    PushConstant, IncomingRayPayloadKHR, IncomingCallableDataKHR and HitAttributeKHR. Its variables in Workgroup are
    all Blocks or none is; several such Blocks share their memory, and say so with Aliased.""",
    spec=[
        *map(standalone, ["OpEntryPoint-06674", "OpVariable-06673", "IncomingRayPayloadKHR-04700"]),
        *map(standalone, ["HitAttributeKHR-04702", "IncomingCallableDataKHR-04706"]),
        "SPV_EXT_mesh_shader",
        "SPV_KHR_workgroup_memory_explicit_layout",
    ],
)
NOT_IN_OPENCL = Code(
    "not-in-opencl",
    Severity.WARNING,
    """OpenCL runs kernels, not shaders. Its addressing model is Physical32 or Physical64, its memory model is OpenCL,
    and its entry points are Kernels. It has neither the capability Shader nor any that builds on it, and so none of
    the storage classes of shaders. Its atomics are on 32 or 64 bits, and most of its group ops take no vectors.""",
    spec=["OpenCL#validation-rules", "OpenCL#required-capabilities"],
)
API_NOT_NAMED = Code(
    "api-not-named",
    Severity.INFORMATION,
    """The rules of Vulkan and OpenCL apply only where that client API is named: by `api=` in a target, by a preset such
    as `--target vulkan1.3`, or by a device. This module names none, but the rules of its likely API would find a fault
    in it. Name the API to see them all. A module gets this once, and a lit test never.""",
)
