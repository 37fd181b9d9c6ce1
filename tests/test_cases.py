"""Small files after public bug reports. The first line of each says what must be reported."""

import subprocess
import sys
from pathlib import Path

JUDGE = Path(__file__).parent / "conformance" / "cases.py"


def test_every_case_over_stdio():
    count = len(list((JUDGE.parent / "cases").glob("*.mlir")))
    command = [sys.executable, JUDGE, "--server", f'"{sys.executable}" -m spv_lsp']
    run = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert run.stdout.strip() == f"{count}/{count} cases"
