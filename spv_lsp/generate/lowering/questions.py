"""From a sample to the modules that mlir-opt is asked about, and from its answer to an outcome."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from spv_lsp.dialect import releases
from spv_lsp.dialect.model import Dialect
from spv_lsp.generate.lowering.asking import Answer
from spv_lsp.generate.lowering.samples import Sample
from spv_lsp.lowering.table import ANY_TYPES, Case, Outcome
from spv_lsp.lowering.type_classes import (
    SIDES,
    Side,
    can_spell,
    class_of,
    hidden_classes,
    narrow_features,
    signature_of,
)
from spv_lsp.model.types import FunctionType, Type, VectorType, walk
from spv_lsp.syntax.statements import parse_template
from spv_lsp.targets.requirement import requirements_in
from spv_lsp.targets.triple import Triple, mlir_closure

# All that any conversion asks for, but the narrow types. A target gets those that its release and its side have.
_CAPABILITIES = """Shader Kernel Addresses Int64 Float64 Vector16 GenericPointer PhysicalStorageBufferAddresses Groups
    GroupNonUniformArithmetic GroupNonUniformClustered GroupNonUniformShuffle GroupNonUniformShuffleRelative
    GroupNonUniformRotateKHR GroupUniformArithmeticKHR CooperativeMatrixKHR CooperativeMatrixNV AtomicFloat16AddEXT
    AtomicFloat32AddEXT AtomicFloat64AddEXT Image1D StorageImageExtendedFormats GroupNonUniformBallot NamedBarrier"""
_EXTENSIONS = """SPV_KHR_uniform_group_instructions SPV_KHR_subgroup_rotate SPV_KHR_cooperative_matrix
    SPV_NV_cooperative_matrix SPV_KHR_bfloat16 SPV_EXT_shader_atomic_float_add SPV_AMD_shader_ballot"""
_SCAFFOLDING = {"module", "func", "Return", "ReturnValue", "Constant", "mlir.merge", "mlir.addressof", "mlir.yield"}
_KEYWORDS = {
    "BuiltIn": r'built_in = "(\w+)"',
    "GroupOperation": r"group_operation = #spirv\.group_op\w*<(\w+)>",
    "MemorySemantics": r"semantics = #spirv\.memory_semantics<(\w+)>",  # only where it is a single bit
    "Scope": r"(?:execution|memory)_scope = #spirv\.scope<(\w+)>",
}
# These ops stand around every sample, so what they become cannot be told from the rest of the output.
_OWN_RESULTS = {"gpu.func": "func", "gpu.module": "module", "gpu.return": "Return", "func.func": "func",
                "func.return": "Return"}  # fmt: skip


class Question(NamedTuple):
    sample: Sample
    case: Case
    module: str


def passes_for(dialect: str) -> list[str]:
    """Patterns may leave arith ops behind, and the samples use arith.constant."""
    own = [] if dialect in ("arith", "affine") else [f"--convert-{dialect}-to-spirv"]
    return own if dialect == "gpu" else [*own, "--convert-arith-to-spirv"]


@cache
def types_of(signature: str) -> FunctionType:
    found = parse_template(f"!t = {signature}", releases.load(releases.NEWEST), {}).value
    assert isinstance(found, FunctionType), signature
    return found


@cache
def rich_triple(dialect: Dialect, side: Side, features: tuple[str, ...]) -> Triple:
    other = "Kernel" if side == "shader" else "Shader"
    known = (name for name in _CAPABILITIES.split() if can_spell(dialect, name))
    capabilities = (name for name in known if other not in mlir_closure(dialect, name))
    extensions = (name for name in _EXTENSIONS.split() if name in dialect.enums["Extension"].cases)
    return Triple(dialect, False, (1, 6), (*capabilities, *features), tuple(extensions))


def module_of(sample: Sample, spelling: str, triple: Triple, in_kernel: bool = False) -> str:
    """The text after the word `module`."""
    types = types_of(sample.signature)
    arguments = ", ".join(f"%{number}: {one}" for number, one in enumerate(types.inputs))
    # The result is returned, or a pass might drop the op as unused.
    result, end = (types.results[0], f"return %r#0 : {types.results[0]}") if types.results else ("", "return")
    function = f"func.func @sample({arguments}) -> ({result}) {{\n{spelling}\n{end}\n}}"
    if in_kernel or sample.op.startswith("gpu."):
        abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>"
        kernel = f"gpu.func @sample({arguments}) kernel attributes {{{abi}}} {{\n{spelling}\ngpu.return\n}}"
        function = f"gpu.module @kernels {{\n{kernel}\n}}"
    target = f"spirv.target_env = #spirv.target_env<{triple}, #spirv.resource_limits<>>"
    return f"attributes {{gpu.container_module, {target}}} {{\n{function}\n}}"


def questions(sample: Sample, dialect: Dialect, in_kernel: bool = False) -> Iterator[Question]:
    """One for each side, each spelling, and each choice of the narrow types that the target has."""
    types = types_of(sample.signature)
    for side in SIDES:
        if not _suits(types.parts, rich_triple(dialect, side, ()), side):
            continue
        signature = None if sample.any_types else signature_of(sample.op, types.inputs, types.results, side)
        assert signature or sample.any_types, sample
        classes = signature.classes if signature else frozenset()
        relevant = sorted(narrow_features([*classes, *hidden_classes(sample.op, classes)]))
        possible = [name for name in relevant if can_spell(dialect, name)]
        for had in (chosen for count in range(len(possible) + 1) for chosen in combinations(possible, count)):
            case = Case(side, sample.words, str(signature or ANY_TYPES), frozenset(relevant).difference(had))
            triple = rich_triple(dialect, side, had if signature else ("Int8",))
            yield from (Question(sample, case, module_of(sample, text, triple, in_kernel)) for text in sample.spellings)


def _suits(types: Iterable[Type], triple: Triple, side: Side) -> bool:
    """Whether a side has the storage classes and the vector lengths of a sample."""
    for found in (part for one in types for part in walk(one)):
        if isinstance(found, VectorType) and found.length > 4 and side == "shader":
            return False
        if (known := class_of(found, side)) and known.storage_class:
            case = triple.dialect.enums["StorageClass"].cases[known.storage_class]
            if not all(map(triple.meets, requirements_in(case.availability))):
                return False
    return True


def outcome_of(op: str, answer: Answer, in_kernel: bool = False) -> Outcome:
    if not answer.output:
        if invalid := re.match(r"'spirv\.([\w.]+)' op ", answer.error):
            return Outcome((invalid[1],), failure="invalid")
        return Outcome(failure="refused" if answer.error else "crashes")
    names = list(dict.fromkeys(re.findall(r'"(\w+\.[\w.]+)"\(', answer.output)))
    # The pass for kernels converts a copy, and fails unless it converts all.
    if op in names and not (in_kernel or op.startswith("gpu.")):
        return Outcome(failure="refused")
    if op in _OWN_RESULTS:
        return Outcome((_OWN_RESULTS[op],))
    made = [name.removeprefix("spirv.") for name in names if name.startswith("spirv.")]
    becomes = [name for name in made if name not in _SCAFFOLDING] or [name for name in made if name == "Constant"]
    found = (f"{enum}.{name}" for enum, pattern in _KEYWORDS.items() for name in re.findall(pattern, answer.output))
    return Outcome(tuple(becomes), tuple(dict.fromkeys(found)))
