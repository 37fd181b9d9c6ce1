"""Serialize spirv.modules with MLIR, and ask the real spirv-val about them."""

import os
import re
import subprocess

from tools import llvm_tool, program

_MARKER = "<<<next module>>>"
_VULKAN = {"1.0": "1.0", "1.1": "1.1", "1.2": "1.1", "1.3": "1.1", "1.4": "1.1spv1.4", "1.5": "1.2", "1.6": "1.3"}


def _serialize(text, *flags, release=22):
    as_written = ["--no-implicit-module"] if release > 15 else []
    command = [llvm_tool("mlir-translate", release), *as_written, "--serialize-spirv", *flags]
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}  # a crash is then quick
    return subprocess.run(command, input=text.encode(), capture_output=True, timeout=120, check=False, env=environment)


def _validate(binary, environment):
    command = [program("spirv-val"), *(["--target-env", environment] if environment else []), "-"]
    verdict = subprocess.run(command, input=binary, capture_output=True, timeout=60, check=False)
    return f"spirv-val: {(verdict.stdout + verdict.stderr).decode(errors='replace')}" if verdict.returncode else ""


def complaint(text, environment=None, release=22):
    """Why the serializer or spirv-val rejects a text that is one spirv.module; "" if neither does."""
    run = _serialize(text, release=release)
    if run.returncode:
        return f"mlir-translate{' crashed' * (run.returncode != 1)}: {run.stderr.decode(errors='replace')}"
    return _validate(run.stdout, environment)


def environment_of(text):
    """spirv-val's name for the client API of a module's target, or else for its version of SPIR-V."""
    version = re.search(r"#spirv\.vce<v(\d\.\d)", text)
    if version and "api=Vulkan" in text:
        return f"vulkan{_VULKAN[version[1]]}"
    return "opencl2.2" if "api=OpenCL" in text else version and f"spv{version[1]}"


def complaints(texts):
    """`complaint` for each text, under its own environment. The serializer starts slowly, so it gets many at once."""
    if len(texts) <= 2:
        return [complaint(text, environment_of(text)) for text in texts]
    run = _serialize("\n// -----\n".join(texts), "--split-input-file", f"--output-split-marker={_MARKER}")
    binaries = run.stdout.split(f"{_MARKER}\n".encode())
    if run.returncode not in (0, 1) or len(binaries) != len(texts):  # one of them made it crash
        return complaints(texts[: len(texts) // 2]) + complaints(texts[len(texts) // 2 :])
    return [
        _validate(binary, environment_of(text)) if binary else complaint(text, environment_of(text))
        for text, binary in zip(texts, binaries, strict=True)
    ]
