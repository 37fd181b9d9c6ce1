#!/usr/bin/env python3
"""Fuzz the analysis with atheris: no text may crash a check, and an edit must equal a fresh open.

pip install atheris
tests/conformance/fuzz.py -max_total_time=600 -max_len=1500 -timeout=20 SCRATCH_FOLDER tests/conformance/cases
"""

import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))

with atheris.instrument_imports(include=["spv_lsp"]):
    from marks import no_crashes

    from spv_lsp.analysis import Analysis
    from spv_lsp.text.source import Position, Range


def one_input(data: bytes) -> None:
    text = data.decode(errors="replace")
    with no_crashes():
        fresh = Analysis(text)
        cut = sum(data) % (len(text) + 1)
        edited = Analysis(text[:cut] + text[cut + 7 :])
        edited.diagnostics()
        edited.edit(Range(Position(0, 0), edited.source.end), text)
        assert edited.diagnostics() == fresh.diagnostics()
        for found in fresh.diagnostics():
            assert fresh.source.clamp(found.range.start) == found.range.start <= found.range.end


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
