"""The passes that LLVM's runner for Vulkan stands for, up to the serializer. They differ by release."""

from __future__ import annotations

from dataclasses import replace

from spv_lsp.pipeline.model import Pass, Pipeline
from spv_lsp.pipeline.parser import passes_of_text
from spv_lsp.pipeline.passes import ALL_TO_SPIRV, VULKAN_RUNNER


def expanded(pipeline: Pipeline, release: int) -> Pipeline:
    """With the runner's passes in place of its name."""
    passes: list[Pass] = []
    for written in pipeline.passes:
        if written.name == VULKAN_RUNNER:
            passes += [part._replace(part_of=VULKAN_RUNNER) for part in _passes(written, release)]
        else:
            passes.append(written)
    return replace(pipeline, passes=tuple(passes))


def _passes(runner: Pass, release: int) -> tuple[Pass, ...]:
    webgpu = ",spirv-webgpu-prepare" if runner.is_set("spirv-webgpu-prepare") else ""
    finish = f"spirv.module(spirv-lower-abi-attrs,spirv-update-vce{webgpu})"
    if release < 20:
        return passes_of_text(f"gpu-kernel-outlining,fold-memref-alias-ops,convert-gpu-to-spirv,{finish}")
    return passes_of_text(
        "gpu-kernel-outlining,fold-memref-alias-ops,"
        "spirv-attach-target{ver=v1.0 caps=Shader exts=SPV_KHR_storage_buffer_storage_class},"
        f"{ALL_TO_SPIRV[release == 20]}{{convert-gpu-modules=true nest-in-gpu-module=true}},"
        f"gpu.module({finish}),gpu-module-to-binary"
    )
