"""The commands in the docs print what the docs show. In the output that is shown, `...` stands for any text."""

import math
import os
import re
import shlex
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from tools import llvm_tool, program

from spv_lsp.cli.main import main
from spv_lsp.generate.miscompilation.driver import LAVAPIPE, SUBGROUP_SIZE, Driver

ROOT = Path(__file__).parents[2]
WALK = ROOT / "docs/guide/README.md"


def sessions(page):
    """Each `$ command` in a page's code blocks, with the lines below it."""
    return re.findall(r"(?m)^\$ (.*)\n((?:(?!```|\$ ).*\n)*)", page.read_text("utf-8"))


def fits(shown, printed):
    pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
    return re.fullmatch(pattern, printed, re.DOTALL)


ON_EXAMPLES = [
    pytest.param(command, shown, id=f"{page.name}: {command}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]
    for command, shown in sessions(page)
    if page != WALK and "docs/examples/" in command
]


@pytest.mark.parametrize(("command", "shown"), ON_EXAMPLES)
def test_a_command_on_an_example_prints_what_is_shown(command, shown, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    main(shlex.split(command)[1:])
    printed = capsys.readouterr().out
    assert fits(f"...{shown}...", printed), printed


def test_the_walk_ends_in_a_kernel_that_runs(tmp_path):
    if not LAVAPIPE.is_installed:
        pytest.skip("lavapipe or PyPI's vulkan is missing")
    tools = [sys.executable, llvm_tool("mlir-opt"), program("spirv-val"), program("vulkaninfo")]
    search_path = os.pathsep.join([*map(os.path.dirname, tools), os.environ["PATH"]])
    environment = {**os.environ, "PATH": search_path, "VK_ICD_FILENAMES": os.pathsep.join(LAVAPIPE.manifests)}
    (tmp_path / "docs").symlink_to(ROOT / "docs")

    for command, shown in sessions(WALK):
        run = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert fits(shown, run.stdout), f"$ {command}\n{run.stdout}"
        assert run.returncode == int("error[" in shown), command

    scores = [thread % 5 for thread in range(64)]
    with Driver() as driver:
        _, shares = driver.run((tmp_path / "softmax.spv").read_bytes(), [struct.pack("64f", *scores), bytes(256)])
    weights = [math.exp(score) for score in scores]
    subgroups = [weights[start : start + SUBGROUP_SIZE] for start in range(0, 64, SUBGROUP_SIZE)]
    expected = [weight / sum(subgroup) for subgroup in subgroups for weight in subgroup]
    assert struct.unpack("64f", shares) == pytest.approx(expected, rel=1e-4)
