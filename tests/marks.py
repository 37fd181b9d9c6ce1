"""Tests that read like the files that they test.

A comment line with carets names the diagnostic expected on the line above it: its exact range, its severity, its
code, and a part of its message. `$0` marks a cursor.

    spirv.GlobalVariable @v : !spirv.ptr<f32, Privat>
    //                                        ^^^^^^ error unknown-storage-class: did you mean 'Private'?
"""

import logging
import re
from contextlib import contextmanager
from textwrap import dedent

from spv_lsp.analysis import Analysis
from spv_lsp.options import Options
from spv_lsp.text.source import Position, Range, Source

_MARK = re.compile(r"\s*// *(\^+|<) (error|warning|information|hint) ([\w-]+)(?:: (.*))?")


class _Raise(logging.Handler):
    def emit(self, record):
        raise SystemExit(f"a contained crash: {self.format(record)}")  # not an Exception, so nothing contains it


@contextmanager
def no_crashes():
    """Fail on a crash that the analysis would log and contain."""
    handler, logger = _Raise(logging.ERROR), logging.getLogger("spv_lsp")
    logger.addHandler(handler)
    try:
        yield
    except SystemExit as crash:
        raise AssertionError(str(crash)) from None
    finally:
        logger.removeHandler(handler)


def analyse(text, **options):
    analysis = Analysis(dedent(text), Options(**options))
    with no_crashes():
        analysis.diagnostics()
    return analysis


def replace_first(analysis, old, new):
    """Edit the first place where a text stands, and give the diagnostics that are then shown."""
    text = analysis.source.text
    start, end = (Source(text[: text.index(old) + length]).end for length in (0, len(old)))
    analysis.edit(Range(start, end), new)
    return analysis.diagnostics()


def codes(text, **options):
    return [diagnostic.code for diagnostic in analyse(text, **options).diagnostics()]


def at_cursor(text, **options):
    """The analysis of the text without its `$0`, and the position of that."""
    before, after = dedent(text).split("$0")
    analysis = Analysis(before + after, Options(**options))
    return analysis, Position(before.count("\n"), len(before.rpartition("\n")[2]))


def check(text, **options):
    """Assert that the text gets the marked diagnostics and no others. `<` for carets leaves the columns open."""
    analysis = analyse(text, **options)
    expected, line = [], 0
    for number, row in enumerate(dedent(text).split("\n")):
        if mark := _MARK.fullmatch(row):
            where = Range(Position(line, mark.start(1)), Position(line, mark.end(1)))
            expected.append((where if mark[1] != "<" else line, mark[2], mark[3], mark[4] or ""))
        else:
            line = number
    found = analysis.diagnostics()
    shown = "\n".join(f"{tuple(map(tuple, d.range))} {d.severity} {d.code}: {d.message}" for d in found)
    assert len(found) == len(expected), f"expected {len(expected)} diagnostics, got:\n{shown}"
    for where, severity, code, part in expected:
        assert any(
            where in (d.range, d.range.start.line) and (d.severity, d.code) == (severity, code) and part in d.message
            for d in found
        ), f"no {severity} {code} with {part!r} at {where}, got:\n{shown}"
    return analysis
