"""Judge a lit test as far as its RUN lines go, and no further.

Each problem belongs to the checkpoint that would find it, which follows from the folder of its rule. A test is told
only of the checkpoints that it must pass. A code that is not placed here belongs to the device, so a new one is quiet
in tests that run nothing.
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
from spv_lsp.lit.checkpoints import Checkpoint, checkpoints_to_pass, readers_of_test
from spv_lsp.lit.script import Script

# These say how the text was read, whatever the test does with it.
_ALWAYS_TOLD = {"internal-error", "limit-exceeded", *(code.name for code in CODES if code.severity == "information")}
# The codes whose checkpoint is not that of their rules' folder.
_EXCEPTIONS = {
    "not-convertible": Checkpoint.CONVERSION,
    "needs-earlier-pass": Checkpoint.CONVERSION,
    "missing-target": Checkpoint.CONVERSION,
    "invalid-after-lowering": Checkpoint.VALIDATOR,
    "memory-model-mismatch": Checkpoint.VALIDATOR,
    # The serializer mostly writes these without a word, and wrongly.
    "unwritable-block-argument": Checkpoint.VALIDATOR,
    "unwritable-constant": Checkpoint.VALIDATOR,
    "unwritable-op": Checkpoint.VALIDATOR,
    "unwritable-type": Checkpoint.VALIDATOR,
    # spirv-val misses these.
    "kernel-argument": Checkpoint.DEVICE,
    "wrong-instruction-set": Checkpoint.DEVICE,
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
    checkpoints = checkpoints_to_pass(script)
    reached = [
        finding for finding in findings if finding[1].code in _ALWAYS_TOLD or checkpoint_of(*finding) & checkpoints
    ]
    readers = readers_of_test(script)
    if len(chunks) > 1 and readers and not any(command.has_flag("split-input-file") for command in readers):
        defined = {name for chunk in chunks for name in (*chunk.aliases.first, *map("@{}".format, chunk.symbols.first))}
        return [finding for finding in reached if not _is_undefined_among(defined, finding[1])]
    return reached


def checkpoint_of(op: Statement, problem: Problem) -> Checkpoint:
    if problem.stops:
        return Checkpoint.DEVICE
    if problem.checkpoint is not None:
        return problem.checkpoint
    if isinstance(problem, Shortfall):
        return _checkpoint_of_shortfall(op, problem)
    if problem.is_error and problem.code not in PASS_CODES:
        return Checkpoint.VERIFIER
    return _checkpoints_by_code().get(problem.code, Checkpoint.DEVICE)


def _checkpoint_of_shortfall(op: Statement, problem: Shortfall) -> Checkpoint:
    target = problem.target
    if not (target.is_requires or target.is_attached) and (target.owner is None or target.is_advisory):
        return Checkpoint.DEVICE  # no tool reads a target from our settings, or a gpu.module's further ones
    if problem.is_error:
        return Checkpoint.TARGET if op.parsed.is_spirv else Checkpoint.CONVERSION
    sparing = {name for capability in problem.requirement.names for name in _SPARED_BY.get(capability, ())}
    return Checkpoint.DEVICE if sparing & set(target.capabilities or ()) else Checkpoint.VALIDATOR


@cache
def _checkpoints_by_code() -> dict[str, Checkpoint]:
    """A code that several folders give belongs to the last checkpoint, as a false alarm costs more than a miss."""
    folders = (
        (Checkpoint.VERIFIER, mlir.RULES),
        (Checkpoint.SERIALIZER, serializer.RULES),
        (Checkpoint.VALIDATOR, [*structure.RULES, *instructions.RULES]),
        (Checkpoint.CLIENT_API, [*vulkan.RULES, *opencl.RULES]),
    )
    checkpoints = {code.name: checkpoint for checkpoint, rules in folders for rule in rules for code in rule.emits}
    return {code.name: Checkpoint.VERIFIER for code in CODES} | checkpoints | _EXCEPTIONS


def _is_undefined_among(defined: set[str], problem: Problem) -> bool:
    """A test that does not split is one text, in which a chunk sees the names of the others."""
    key = problem.duplicate_key
    return problem.code in ("undefined-alias", "undefined-symbol") and isinstance(key, tuple) and key[-1] in defined
