"""How a code names the rule of a specification, and where that rule can be read.

VUID-StandaloneSpirv-Flat-04744   a rule of Vulkan, by its id
SPIR-V#OpLoad                     a document, and an anchor in it
SPIR-V                            a whole document
SPV_KHR_variable_pointers         an extension of SPIR-V
"""

from __future__ import annotations

from spv_lsp.dialect.source_dialects import is_source_name, source_dialect_url
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.text.diagnostic import Citation

_KHRONOS = "https://registry.khronos.org"
_DOCUMENTS = {
    "MLIR": "https://mlir.llvm.org/docs/LangRef/",
    "SPIR-V dialect": "https://mlir.llvm.org/docs/Dialects/SPIR-V/",
    "SPIR-V": f"{_KHRONOS}/SPIR-V/specs/unified1/SPIRV.html",
    "GLSL.std.450": f"{_KHRONOS}/SPIR-V/specs/unified1/GLSL.std.450.html",
    "OpenCL.std": f"{_KHRONOS}/SPIR-V/specs/unified1/OpenCL.ExtendedInstructionSet.100.html",
    "Vulkan": f"{_KHRONOS}/vulkan/specs/latest/html/vkspec.html",
    "OpenCL": f"{_KHRONOS}/OpenCL/specs/3.0-unified/html/OpenCL_Env.html",
}


def citation_for(op: ParsedOp, rule: str) -> Citation:
    """A code that stands for a rule of MLIR's SPIR-V dialect stands for that of arith on an op of arith."""
    if rule == "SPIR-V dialect" and op.is_source and is_source_name(op.key):
        return Citation(f"{op.key.partition('.')[0]} dialect", source_dialect_url(op.key))
    return citation(rule)


def citation(rule: str) -> Citation:
    if rule.startswith("VUID-"):
        return Citation(rule, f"{_DOCUMENTS['Vulkan']}#{rule}")
    if rule.startswith("SPV_"):
        return Citation(rule, f"https://github.khronos.org/SPIRV-Registry/extensions/{rule.split('_')[1]}/{rule}.html")
    document, mark, anchor = rule.partition("#")
    heading = anchor.strip("_").replace("_", " ")
    return Citation(f"{document}, {heading}" if heading else document, _DOCUMENTS[document] + mark + anchor)
