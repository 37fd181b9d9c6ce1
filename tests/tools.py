"""Find the outside tools that some tests compare with. A test skips where its tool is missing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

MLIR_OPT_FLAGS = ("--allow-unregistered-dialect", "--mlir-disable-threading")
_CAPS = ("timeout", "--signal=KILL", "60", "prlimit", f"--as={4 << 30}", "--core=0")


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
    return run_capped([llvm_tool("mlir-opt", release), *MLIR_OPT_FLAGS, *flags], text)


def run_capped(command, text):
    """With a cap on time and memory, since some slips send LLVM's tools into a spin."""
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}  # a crash is then quick
    return subprocess.run(
        [*_CAPS, *command], input=text, capture_output=True, text=True, errors="replace", env=environment, check=False
    )
