"""Judge a lit test as far as its RUN lines go, and no further.

Each problem belongs to the stage that would find it, which follows from the folder of its rule. A test is told only of
the stages that it must pass. A code that is not placed here belongs to the device, so a new one is quiet in tests that
run nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from spv_lsp.checks.api.problem import Finding, Problem
from spv_lsp.checks.codes import CODES, PASS_CODES
from spv_lsp.checks.queries.shortfalls import Shortfall
from spv_lsp.checks.rules import mlir, opencl, serializer, vulkan
from spv_lsp.checks.rules.spirv import instructions, structure
from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.lit.script import Script
from spv_lsp.lit.stages import Stage, readers_of_test, stages_to_pass

# These say how the text was read, whatever the test does with it.
_ALWAYS_TOLD = {"internal-error", "limit-exceeded", *(code.name for code in CODES if code.severity == "information")}
# The codes whose stage is not that of their rules' folder.
_EXCEPTIONS = {
    "not-convertible": Stage.CONVERSION,
    "needs-earlier-pass": Stage.CONVERSION,
    "missing-target": Stage.CONVERSION,
    "invalid-after-lowering": Stage.VALIDATOR,
    "memory-model-mismatch": Stage.VALIDATOR,
    # The serializer mostly writes these without a word, and wrongly.
    "unwritable-block-argument": Stage.VALIDATOR,
    "unwritable-constant": Stage.VALIDATOR,
    "unwritable-op": Stage.VALIDATOR,
    "unwritable-type": Stage.VALIDATOR,
    # spirv-val misses these.
    "kernel-argument": Stage.DEVICE,
    "wrong-instruction-set": Stage.DEVICE,
}
_STORAGE_OF_16_BITS = ("StorageBuffer16BitAccess", "StorageUniform16", "StoragePushConstant16", "StorageInputOutput16")
_STORAGE_OF_8_BITS = ("StorageBuffer8BitAccess", "UniformAndStorageBuffer8BitAccess", "StoragePushConstant8")
# The specification asks for these capabilities, but spirv-val does not if the module has one of those beside them.
_SPARED_BY = {
    **dict.fromkeys(_STORAGE_OF_16_BITS, ("Float16", "Int16")),
    **dict.fromkeys(_STORAGE_OF_8_BITS, ("Int8",)),
    "SampledCubeArray": ("Shader",),
}


def within_reach(findings: Iterable[Finding], script: Script, chunks: Sequence[Region]) -> list[Finding]:
    stages = stages_to_pass(script)
    reached = [finding for finding in findings if finding[1].code in _ALWAYS_TOLD or stage_of(*finding) & stages]
    readers = readers_of_test(script)
    if len(chunks) > 1 and readers and not any(command.has_flag("split-input-file") for command in readers):
        defined = {name for chunk in chunks for name in (*chunk.aliases.first, *map("@{}".format, chunk.symbols.first))}
        return [finding for finding in reached if not _is_undefined_among(defined, finding[1])]
    return reached


def stage_of(op: Statement, problem: Problem) -> Stage:
    if problem.stops:
        return Stage.DEVICE
    if problem.stage is not None:
        return problem.stage
    if isinstance(problem, Shortfall):
        return _stage_of_shortfall(op, problem)
    if problem.is_error and problem.code not in PASS_CODES:
        return Stage.VERIFIER
    return _stages_by_code().get(problem.code, Stage.DEVICE)


def _stage_of_shortfall(op: Statement, problem: Shortfall) -> Stage:
    target = problem.target
    if not (target.is_requires or target.is_attached) and (target.owner is None or target.is_advisory):
        return Stage.DEVICE  # no tool reads a target from our settings, or a gpu.module's further ones
    if problem.is_error:
        return Stage.TARGET if op.parsed.is_spirv else Stage.CONVERSION
    sparing = {name for capability in problem.requirement.names for name in _SPARED_BY.get(capability, ())}
    return Stage.DEVICE if sparing & set(target.capabilities or ()) else Stage.VALIDATOR


@cache
def _stages_by_code() -> dict[str, Stage]:
    """A code that several folders give belongs to the last of their stages, as a false alarm costs more than a miss."""
    folders = (
        (Stage.VERIFIER, mlir.RULES),
        (Stage.SERIALIZER, serializer.RULES),
        (Stage.VALIDATOR, [*structure.RULES, *instructions.RULES]),
        (Stage.CLIENT_API, [*vulkan.RULES, *opencl.RULES]),
    )
    stages = {code.name: stage for stage, rules in folders for rule in rules for code in rule.emits}
    return {code.name: Stage.VERIFIER for code in CODES} | stages | _EXCEPTIONS


def _is_undefined_among(defined: set[str], problem: Problem) -> bool:
    """A test that does not split is one text, in which a chunk sees the names of the others."""
    key = problem.duplicate_key
    return problem.code in ("undefined-alias", "undefined-symbol") and isinstance(key, tuple) and key[-1] in defined
