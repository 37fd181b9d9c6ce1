"""What an op does, in one line, and where the specification says more."""

from functools import cache

from spv_lsp.dialect.model import OpSpec
from spv_lsp.dialect.source_dialects import is_source_name
from spv_lsp.spec import khronos
from spv_lsp.spec.files import shipped

_KHRONOS = "https://registry.khronos.org/SPIR-V/specs/unified1"
_CORE = f"{_KHRONOS}/SPIRV.html"
_MLIR = "https://mlir.llvm.org/docs/Dialects/SPIR-V/"

# Extensions that never entered Khronos's registry.
_UNREGISTERED = {
    "SPV_INTEL_joint_matrix": (
        "https://github.com/intel/llvm/blob/sycl/sycl/doc/design/spirv-extensions/SPV_INTEL_joint_matrix.asciidoc"
    ),
}

_ENUM_ANCHORS = {
    "AddressingModel": "Addressing_Model",
    "BuiltIn": "BuiltIn",
    "Capability": "Capability",
    "Decoration": "Decoration",
    "Dim": "Dim",
    "ExecutionMode": "Execution_Mode",
    "ExecutionModel": "Execution_Model",
    "Extension": "OpExtension",
    "FPEncoding": "OpTypeFloat",
    "FPFastMathMode": "FP_Fast_Math_Mode",
    "FPRoundingMode": "FP_Rounding_Mode",
    "FunctionControl": "Function_Control",
    "GroupOperation": "Group_Operation",
    "ImageArrayedInfo": "OpTypeImage",
    "ImageDepthInfo": "OpTypeImage",
    "ImageFormat": "Image_Format",
    "ImageOperands": "Image_Operands",
    "ImageSamplerUseInfo": "OpTypeImage",
    "ImageSamplingInfo": "OpTypeImage",
    "LinkageType": "Linkage_Type",
    "LoopControl": "Loop_Control",
    "MemoryAccess": "Memory_Operands",
    "MemoryModel": "Memory_Model",
    "MemorySemantics": "Memory_Semantics_-id-",
    "Opcode": "_instructions",
    "PackedVectorFormat": "Packed_Vector_Format",
    "Scope": "Scope_-id-",
    "SelectionControl": "Selection_Control",
    "StorageClass": "Storage_Class",
}

_ENUM_EXTENSIONS = {
    "CooperativeMatrixLayoutKHR": "SPV_KHR_cooperative_matrix",
    "CooperativeMatrixOperandsKHR": "SPV_KHR_cooperative_matrix",
    "CooperativeMatrixUseKHR": "SPV_KHR_cooperative_matrix",
    "LoadCacheControl": "SPV_INTEL_cache_controls",
    "MatrixLayout": "SPV_INTEL_joint_matrix",
    "StoreCacheControl": "SPV_INTEL_cache_controls",
}


@cache
def _summaries(file: str) -> dict[str, str]:
    pairs = (line.partition(": ") for line in shipped(file).splitlines())
    return {key: text for key, _, text in pairs}


def summary(op: OpSpec) -> str:
    """An op that only an imported dialect has gets the first line of its own documentation, if it has any."""
    file = "source_summaries.txt" if is_source_name(op.name) else "summaries.txt"
    return _summaries(file).get(op.key) or (op.documentation or "").partition("\n")[0]


def specification_url(op: OpSpec) -> str:
    if op.extended and op.extended[0] == "GLSL.std.450":
        return f"{_KHRONOS}/GLSL.std.450.html"
    if op.extended and op.extended[0] == "OpenCL.std":
        return f"{_KHRONOS}/OpenCL.ExtendedInstructionSet.100.html#{op.key.removeprefix('CL.')}"
    if op.extended and op.extended[0].startswith("TOSA"):
        return f"https://github.khronos.org/SPIRV-Registry/extended/{op.extended[0]}.html"
    entry = khronos.instruction_of(op)
    if entry and entry.version:
        return f"{_CORE}#{entry.name}"
    if extensions := (entry and _defining_extensions(entry)) or op.availability.extensions:
        return extension_url(extensions[0])
    # MLIR's page names a section after the op and its C++ class: spirv.mlir.loop (spirv::LoopOp).
    cpp_class = op.key.removeprefix("mlir.").replace(".", "")
    return _MLIR + f"#spirv{op.key.replace('.', '')}-spirv{cpp_class}op".lower()


def _defining_extensions(entry: khronos.Entry) -> tuple[str, ...]:
    """Newer instructions list no extension, and leave that to their capability."""
    capabilities = filter(None, (khronos.enumerant("Capability", name) for name in entry.capabilities))
    return entry.extensions or tuple(name for capability in capabilities for name in capability.extensions)


def extension_url(extension: str) -> str:
    vendor = extension.removeprefix("SPV_").partition("_")[0]
    folder = "NV" if vendor == "NVX" else "AMD" if vendor == "AMDX" else vendor
    return _UNREGISTERED.get(
        extension, f"https://github.khronos.org/SPIRV-Registry/extensions/{folder}/{extension}.html"
    )


def enum_url(enum_name: str) -> str:
    """Enums of MLIR's own, such as Vendor, lead to its section on target environments."""
    if enum_name in _ENUM_EXTENSIONS:
        return extension_url(_ENUM_EXTENSIONS[enum_name])
    if enum_name in _ENUM_ANCHORS:
        return f"{_CORE}#{_ENUM_ANCHORS[enum_name]}"
    return _CORE if khronos.enumerants(enum_name) else f"{_MLIR}#target-environment"
