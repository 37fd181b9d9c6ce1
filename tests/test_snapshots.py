"""Whole diagnostics are pinned, so that no message, range or fix changes by accident.

After a change that is meant, write the files again with `UPDATE_SNAPSHOTS=1 python -m pytest tests/test_snapshots.py`,
and read their diff.
"""

import os
from pathlib import Path

import pytest
from conformance.snapshot import written
from marks import analyse
from rules.case_files import CASES, FILES

from spv_lsp.checks.rules import all_codes

TESTS = Path(__file__).parent
# By snapshot: the title, the text and the release of each entry.
SNAPSHOTS = {
    "examples": [(name, code.bad, None) for name, code in all_codes().items()],
    "files": [(path.name, path.read_text("utf-8"), None) for path in sorted(TESTS.glob("conformance/cases/*.mlir"))],
    **{file: [(case.name, case.bad, case.release) for case in CASES if case.file == file] for file in FILES},
}


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_diagnostics_are_as_pinned(name):
    path = TESTS / "snapshots" / f"{name}.txt"
    now = "".join(
        written(title, analyse(text, release=release).diagnostics()) for title, text, release in SNAPSHOTS[name]
    )
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.parent.mkdir(exist_ok=True)
        path.write_text(now, encoding="utf-8")
    assert now.splitlines() == path.read_text(encoding="utf-8").splitlines()
