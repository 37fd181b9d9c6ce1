"""The pipeline that a lit test's RUN lines put it through."""

from __future__ import annotations

from functools import lru_cache

from spv_lsp.lit.script import Pipe, Script
from spv_lsp.pipeline.model import Pass, Pipeline
from spv_lsp.pipeline.parser import passes_of_flags
from spv_lsp.pipeline.passes import DIALECT_CONVERSIONS, UNREAD_FLAGS, VULKAN_RUNNER, converts_modules


@lru_cache(maxsize=16)
def pipeline_of_script(script: Script) -> Pipeline | None:
    """Of several, the first of those that go furthest towards SPIR-V. None if the test runs no pass."""
    passes = max(map(_passes_of, script.chains()), key=_reach, default=())
    return Pipeline(passes, is_from_run_lines=True) if passes else None


def _passes_of(chain: Pipe) -> tuple[Pass, ...]:
    passes: list[Pass] = []
    for command in chain:
        if command.program == "mlir-vulkan-runner":  # up to release 19, the runner had the passes built in
            passes.append(Pass(VULKAN_RUNNER))
        elif command.program.endswith("-opt") and command.program != "spirv-opt":
            try:
                passes += passes_of_flags(command.arguments)
            except ValueError:  # half typed, or put together by lit's substitutions
                passes.append(UNREAD_FLAGS)
    return tuple(passes)


def _reach(passes: tuple[Pass, ...]) -> tuple[bool, ...]:
    return (
        any(converts_modules(member) or member.name == VULKAN_RUNNER for member in passes),
        any(member.name in DIALECT_CONVERSIONS for member in passes),
        bool(passes),
    )
