"""How far a test's RUN lines take its code."""

from __future__ import annotations

import re
from enum import Flag, auto

from spv_lsp.lit.script import Command, Script, Word, flag_name


class Checkpoint(Flag):
    """Something on the way from text to a device that can find fault with code."""

    NONE = 0
    VERIFIER = auto()  # with the parser
    CONVERSION = auto()  # of other dialects to SPIR-V
    TARGET = auto()  # a pass that holds SPIR-V ops against their target
    SERIALIZER = auto()
    VALIDATOR = auto()  # spirv-val
    CLIENT_API = auto()  # spirv-val, under Vulkan's or OpenCL's rules
    DEVICE = auto()
    ALL = VERIFIER | CONVERSION | TARGET | SERIALIZER | VALIDATOR | CLIENT_API | DEVICE


# What an argument of mlir-opt or mlir-translate runs. The name may also stand inside a --pass-pipeline.
_CHECKPOINTS_OF_ARGUMENTS = (
    (re.compile(r"-to-spirv\b|-(?:vulkan|cpu)-runner-pipeline"), Checkpoint.CONVERSION),
    (re.compile(r"spirv-update-vce|-(?:vulkan|cpu)-runner-pipeline"), Checkpoint.TARGET),
    (
        re.compile(r"(?<!de)serialize-spirv|test-spirv-roundtrip|gpu-module-to-binary|vulkan-runner-pipeline"),
        Checkpoint.SERIALIZER,
    ),
)
# The flags of mlir-opt that add nothing to parsing, verifying and printing.
_IDLE_FLAGS = (
    "o", "split-input-file", "verify-diagnostics", "verify-each", "allow-unregistered-dialect", "mlir-disable-threading"
)  # fmt: skip


def checkpoints_to_pass(script: Script) -> Checkpoint:
    """Those at which a fault in the code makes the test fail. Under `not`, a fault is what the test is for."""
    if not script.names_the_test:
        return Checkpoint.ALL
    if script.is_expected_to_fail:
        return Checkpoint.NONE
    passing = failing = Checkpoint.NONE
    for chain in script.chains():
        for command in chain:
            if command.must_fail:
                failing |= _checkpoints_of(command)
            else:
                passing |= _checkpoints_of(command)
    if Checkpoint.SERIALIZER in passing:  # its files reach spirv-val in many ways, such as through a folder
        for command in script.commands:
            if command.program == "spirv-val" and not command.must_fail:
                passing |= Checkpoint.VALIDATOR | (
                    Checkpoint.CLIENT_API if _names_client_api(command) else Checkpoint.NONE
                )
    return passing if Checkpoint.VERIFIER in failing else passing | Checkpoint.VERIFIER


def readers_of_test(script: Script) -> list[Command]:
    """The commands that parse the test's own text as MLIR."""
    return [command for command in script.commands if command.reads_the_test and _is_mlir_tool(command)]


def only_verifies(command: Command) -> bool:
    """Whether it is upstream's mlir-opt with no pass."""
    flags = filter(None, map(flag_name, command.arguments))
    is_idle = all(flag in _IDLE_FLAGS or flag.startswith("mlir-print-") for flag in flags)
    return command.program == "mlir-opt" and is_idle and command.is_known


def _is_mlir_tool(command: Command) -> bool:
    return command.program.endswith(("-opt", "-translate", "-runner"))


def _checkpoints_of(command: Command) -> Checkpoint:
    if not _is_mlir_tool(command):
        return Checkpoint.NONE
    if command.program == "mlir-vulkan-runner" or any(map(_is_gpu_runtime, command.values("shared-libs"))):
        return Checkpoint.ALL
    checkpoints = Checkpoint.VERIFIER
    for pattern, checkpoint in _CHECKPOINTS_OF_ARGUMENTS:
        if any(map(pattern.search, command.arguments)):
            checkpoints |= checkpoint
    return checkpoints


def _is_gpu_runtime(libraries: Word) -> bool:
    return any(name in libraries.text for name in ("vulkan", "sycl", "levelzero"))


def _names_client_api(validator: Command) -> bool:
    return any(value.text.startswith(("vulkan", "opencl")) for value in validator.values("target-env"))
