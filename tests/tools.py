"""Find the outside tools that some tests compare with. A test skips where its tool is missing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def llvm_prefix(release=22):
    return Path(os.environ.get(f"MLIR_{release}_PREFIX", f"/usr/lib/llvm-{release}"))


def llvm_tool(name, release=22):
    path = llvm_prefix(release) / "bin" / name
    if not path.exists():
        pytest.skip(f"{name} of LLVM {release} is missing: install it, or set MLIR_{release}_PREFIX")
    return str(path)


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def mlir_opt(text, *flags, release=22):
    """Run mlir-opt on text, and return the finished process."""
    command = [llvm_tool("mlir-opt", release), "--allow-unregistered-dialect", "--mlir-disable-threading", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60, check=False)
