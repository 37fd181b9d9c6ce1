"""The explanations of codes that have no rule to stand beside: the parser's, and those about a whole file."""

from __future__ import annotations

from spv_lsp.checks.api.code import code
from spv_lsp.text.diagnostic import Severity

_FUNCTION = 'spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {\n  @@\n  spirv.Return\n}'
_VARIABLE = "spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @v @@\n}"
_REQUIRES = "spirv.module Logical GLSL450 requires #spirv.vce<@@> {\n}"
_TARGET = "module attributes {\n  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, @@>\n} {\n}"
_BUFFER = ": !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>"


def _slip(name: str, reason: str, frame: str, bad: str, good: str) -> None:
    """Both examples are the frame, with another text in place of its `@@`."""
    code(name, reason, bad=frame.replace("@@", bad), good=frame.replace("@@", good))


_slip(
    "syntax-error",
    """The text does not follow the op's syntax, or a bracket has no partner. The message says what could stand there.
    Many ops have changed their syntax between releases of MLIR, so check which release the file is read as.""",
    _FUNCTION,
    "%sum = spirv.IAdd %a %a : i32",
    "%sum = spirv.IAdd %a, %a : i32",
)
_slip(
    "unknown-op",
    "This release of the dialect has no such op. In generic form, which MLIR accepts until it serializes the op, it "
    "is a warning. Ops of other dialects are never reported.",
    _FUNCTION,
    "%sum = spirv.Iadd %a, %a : i32",
    "%sum = spirv.IAdd %a, %a : i32",
)
_slip(
    "unknown-type",
    "The name is neither a builtin type nor one of this release of the dialect.",
    _VARIABLE,
    ": !spirv.pointer<f32, Private>",
    ": !spirv.ptr<f32, Private>",
)
_slip(
    "unknown-attribute",
    "This release of the dialect has no such attribute.",
    "spirv.module Logical GLSL450 requires @@<v1.0, [Shader], []> {\n}",
    "#spirv.vec",
    "#spirv.vce",
)
_slip(
    "unknown-key",
    "An attribute that is written as `<key = value, ...>` takes only the keys that its release defines.",
    _TARGET,
    "#spirv.resource_limits<subgroupsize = 64>",
    "#spirv.resource_limits<subgroup_size = 64>",
)
_slip(
    "unknown-keyword",
    """The word is not one of those that can stand here, such as a scope, a memory model or an execution mode. Keywords
    are case-sensitive, and MLIR lacks some that the specification has.""",
    "spirv.module Logical @@ {\n}",
    "GLSL460",
    "GLSL450",
)
_slip(
    "unknown-version",
    "A triple starts with a version of SPIR-V that MLIR knows, written with a `v`.",
    _REQUIRES,
    "v1.9, [Shader], []",
    "v1.5, [Shader], []",
)
_slip(
    "unknown-capability",
    """This release of MLIR has no capability with that name. Until it is mended, the triple counts as allowing every
    capability, so that one slip gives one diagnostic.""",
    _REQUIRES,
    "v1.0, [Shaders], []",
    "v1.0, [Shader], []",
)
_slip(
    "unknown-extension",
    "This release of MLIR has no extension with that name. A triple lists SPIR-V's extensions, not Vulkan's.",
    "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], [@@]> {\n"
    "  spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>\n}",
    "VK_KHR_storage_buffer_storage_class",
    "SPV_KHR_storage_buffer_storage_class",
)
_slip(
    "unknown-storage-class",
    "This release of MLIR has no storage class with that name.",
    _VARIABLE,
    ": !spirv.ptr<f32, WorkGroup>",
    ": !spirv.ptr<f32, Workgroup>",
)
_slip(
    "unknown-vendor",
    "A target may name its vendor, from a fixed list. Write `Unknown` for any other, or leave it out.",
    _TARGET,
    "Nvidia, #spirv.resource_limits<>",
    "NVIDIA, #spirv.resource_limits<>",
)
_slip(
    "unknown-device-type",
    "A target may name the type of its device after the vendor, from a fixed list.",
    _TARGET,
    "AMD:GPU, #spirv.resource_limits<>",
    "AMD:DiscreteGPU, #spirv.resource_limits<>",
)
_slip(
    "duplicate-attribute",
    "An op or a dictionary gives the same attribute twice.",
    _VARIABLE,
    "{location = 0 : i32, location = 1 : i32} : !spirv.ptr<f32, Input>",
    "{location = 1 : i32} : !spirv.ptr<f32, Input>",
)
_slip(
    "invalid-type",
    """The type is well spelt, but cannot exist, or is not of the kind that the op's syntax needs. SPIR-V's types hold
    only SPIR-V's types, for example, and an array cannot be empty.""",
    _VARIABLE,
    ": !spirv.ptr<!spirv.array<0 x f32>, Private>",
    ": !spirv.ptr<!spirv.array<8 x f32>, Private>",
)
_slip(
    "invalid-literal",
    """A number does not fit its type, or the elements of a `dense` literal do not fit its shape. A float needs a
    decimal point.""",
    _FUNCTION,
    "%one = spirv.Constant 1 : f32",
    "%one = spirv.Constant 1.0 : f32",
)
_slip(
    "invalid-index",
    """An index selects no member: it is out of range, or there are more indices than the type has levels. An index
    into a struct must be a constant, since it decides the type of the result.""",
    _FUNCTION,
    "%w = spirv.CompositeExtract %v[4 : i32] : vector<4xf32>",
    "%w = spirv.CompositeExtract %v[3 : i32] : vector<4xf32>",
)
_slip(
    "operand-count",
    "The op has more or fewer operands than it takes, or than it lists types for.",
    _FUNCTION,
    "%pair = spirv.CompositeConstruct %a, %a : (i32) -> vector<2xi32>",
    "%pair = spirv.CompositeConstruct %a, %a : (i32, i32) -> vector<2xi32>",
)
_slip(
    "result-count",
    "The names before `=` must match the op's results in number, and `%name#N` must be one of those results.",
    _FUNCTION,
    "%sum, %carry = spirv.IAddCarry %a, %a : !spirv.struct<(i32, i32)>",
    "%both = spirv.IAddCarry %a, %a : !spirv.struct<(i32, i32)>",
)
_slip(
    "missing-descriptor-set",
    "`bind` and `#spirv.interface_var_abi` take two numbers, of which the first is the descriptor set.",
    _VARIABLE,
    f"bind(, 1) {_BUFFER}",
    f"bind(0, 1) {_BUFFER}",
)
_slip(
    "missing-binding",
    "`bind` and `#spirv.interface_var_abi` take two numbers, of which the second is the binding.",
    _VARIABLE,
    f"bind(0) {_BUFFER}",
    f"bind(0, 1) {_BUFFER}",
)

# No short text causes these, so they have no examples.
code(
    "limit-exceeded",
    """The file is too large or too deeply nested to be checked in full, or has more diagnostics than are shown. The
    message names the limit. Split the file, or mend the first diagnostics to see the rest.""",
    bad="",
    good="",
)
code(
    "not-text",
    """The file is MLIR bytecode, a SPIR-V binary or other binary data. `mlir-opt FILE` turns bytecode into text, and
    `mlir-translate --deserialize-spirv FILE` does so for SPIR-V.""",
    bad="",
    good="",
)
code(
    "internal-error",
    """spv-lsp failed on this text, which is its own fault and says nothing about the file. Its log has the details
    for a bug report. The next edit makes it try again.""",
    bad="",
    good="",
    severity=Severity.WARNING,
)
