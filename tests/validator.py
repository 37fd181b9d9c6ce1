"""Serialize a spirv.module with MLIR, and ask the real spirv-val about it."""

import subprocess

from tools import llvm_tool, program


def complaint(text, environment=None):
    """Why the serializer or spirv-val rejects a text that is one spirv.module; "" if neither does."""
    command = [llvm_tool("mlir-translate"), "--no-implicit-module", "--serialize-spirv"]
    binary = subprocess.run(command, input=text.encode(), capture_output=True, timeout=60, check=False)
    if binary.returncode:
        return f"mlir-translate: {binary.stderr.decode(errors='replace')}"
    command = [program("spirv-val"), *(["--target-env", environment] if environment else []), "-"]
    verdict = subprocess.run(command, input=binary.stdout, capture_output=True, timeout=60, check=False)
    return f"spirv-val: {(verdict.stdout + verdict.stderr).decode(errors='replace')}" if verdict.returncode else ""
