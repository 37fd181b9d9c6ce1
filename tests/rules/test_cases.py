"""Every rule, on the cases that `case_files.py` reads, and those cases against the real tools."""

import os
import re
from bisect import bisect_right
from itertools import accumulate
from random import Random

import pytest
from marks import analyse, no_crashes
from rules.case_files import CASES, FILES
from tools import mlir_opt
from validator import complaints

from spv_lsp.analysis import Analysis
from spv_lsp.dialect.releases import RELEASES
from spv_lsp.options import Options
from spv_lsp.text.source import Position, Range, apply_edits

ERROR = re.compile(r"^(?:within split at <stdin>:(\d+) offset |<stdin>):(\d+):\d+: error: (.*)", re.MULTILINE)
OF_TARGETS = ("missing-capability", "missing-extension", "version-too-low")  # a target and `requires` each give one
WORD = re.compile(r"[%@^]?[\w.]+")
WORDS_TRIED = int(os.environ.get("SPV_LSP_WORDS_TRIED", "5"))
WORD_FAMILIES = [
    ["i1", "i8", "i32", "i64", "f16", "f32", "f64", "index"],
    ["Function", "Private", "Workgroup", "Input", "Output", "Uniform", "StorageBuffer", "PushConstant"],
    ["GLCompute", "Vertex", "Fragment", "Kernel", "Shader"],
    ["Logical", "Physical64"],
    ["Vulkan", "OpenCL", "GLSL450"],
    ["v1.0", "v1.3", "v1.4", "v1.6"],
]
NEWEST_OF_EACH = {(case.file, case.message, case.bad.replace("spv.", "spirv.")): case for case in CASES}.values()


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


def alarms(text, case):
    """The texts for MLIR's rules are mere fragments, so only errors count there."""
    severities = ("error",) if case.is_mlirs else ("error", "warning")
    return [found for found in analyse(text, release=case.release).diagnostics() if found.severity in severities]


def fixed(case):
    """The text after its diagnostic's preferred fix; None if there is none."""
    fixes = [fix for found in alarms(case.bad, case) for fix in found.fixes if fix.preferred]
    return apply_edits(case.bad, list(fixes[0].edits)) if fixes else None


@each(CASES)
def test_one_slip_gives_one_diagnostic_at_its_word(case):
    if case.good:
        assert alarms(case.good, case) == []
    if case.code != "ok":
        found = alarms(case.bad, case)
        places = [(one.code, one.range) for one in found]
        assert (list(set(places)) if case.code in OF_TARGETS else places) == [(case.code, case.range)], found
        assert case.message in found[0].message
        if not case.is_mlirs and (mended := fixed(case)):
            assert alarms(mended, case) == []


@each(NEWEST_OF_EACH)
def test_nothing_goes_stale(case):
    """Each line is deleted and restored, and each time the result is that of a fresh open."""
    lines, options = f"{case.bad}\n".splitlines(keepends=True), Options(release=case.release)
    with no_crashes():
        analysis = Analysis("".join(lines), options)
        whole = analysis.diagnostics()
        for number, line in enumerate(lines):
            start = Position(number, 0)
            analysis.edit(Range(start, Position(number + 1, 0)), "")
            fresh = Analysis("".join(lines[:number] + lines[number + 1 :]), options)
            assert analysis.diagnostics() == fresh.diagnostics(), f"without {line}"
            analysis.edit(Range(start, start), line)
            assert analysis.diagnostics() == whole, f"after restoring {line}"


@each(NEWEST_OF_EACH)
def test_nothing_goes_stale_when_one_word_changes(case):
    """Such an edit leaves the statements around it in place, so it shows a read that was not recorded."""
    lines, options = case.bad.split("\n"), Options(release=case.release)
    words = [(number, word) for number, line in enumerate(lines) for word in WORD.finditer(line)]
    random = Random(case.name)
    with no_crashes():
        analysis = Analysis(case.bad, options)
        whole = analysis.diagnostics()
        for number, word in random.sample(words, min(len(words), WORDS_TRIED)):
            other = random.choice(alternatives_to(word[0], [candidate[0] for _, candidate in words]))
            start = Position(number, word.start())
            analysis.edit(Range(start, Position(number, word.end())), other)
            fresh = Analysis(analysis.source.text, options)
            assert analysis.diagnostics() == fresh.diagnostics(), f"{other} for {word[0]} in {lines[number]}"
            analysis.edit(Range(start, Position(number, word.start() + len(other))), word[0])
            assert analysis.diagnostics() == whole, f"after restoring {word[0]} in {lines[number]}"


def alternatives_to(word, neighbours):
    """Words that are likely to leave the statement readable."""
    if word.isdigit():
        return [str(int(word) + 1), "0"]
    family = next((family for family in WORD_FAMILIES if word in family), None)
    alike = family or [other for other in neighbours if other[0] == word[0]]
    return [other for other in alike if other != word] or [f"{word}x"]


def first_errors(texts, release):
    """The line and the message of mlir-opt's first error in each text, from one run."""
    run = mlir_opt("\n// -----\n".join(texts), "--split-input-file", release=release)
    assert run.returncode in (0, 1), run.stderr[-2000:]
    starts = list(accumulate((text.count("\n") + 2 for text in texts), initial=1))
    found = [None] * len(texts)
    for error in ERROR.finditer(run.stderr):
        line = int(error[2]) + int(error[1] or 1) - 1
        index = bisect_right(starts, line) - 1
        found[index] = found[index] or (line - starts[index], error[3])
    return found


@pytest.mark.parametrize("release", RELEASES)
def test_mlir_opt_accepts_all_but_the_errors(release):
    cases = [case for case in CASES if case.release == release]
    texts = [(case, text) for case in cases for text in (case.good, not case.is_mlirs and case.bad) if text]
    verdicts = zip(texts, first_errors([text for _, text in texts], release), strict=True)
    assert {case.name: verdict for (case, _), verdict in verdicts if verdict} == {}


@pytest.mark.parametrize("release", RELEASES)
def test_mlir_opt_rejects_each_error_on_the_same_line(release):
    cases = [case for case in CASES if case.release == release and case.is_mlirs and case.code != "ok"]
    verdicts = zip(cases, first_errors([case.bad for case in cases], release), strict=True)
    assert cases
    assert {case.name: found for case, found in verdicts if not found or found[0] != case.range[0][0]} == {}


@pytest.mark.parametrize("file", [file for file in FILES if not file.startswith("mlir/")])
def test_the_serializer_and_spirv_val_agree(file):
    """They object to each slip for the same reason, and neither to its mend nor to the result of its fix."""
    expected = {}  # by text: the case, and a part of the complaint
    for case in (case for case in CASES if case.file == file):
        expected |= {text: (case, "") for text in (case.good, fixed(case)) if text}
        if case.code != "ok":
            assert case.tools, f"{case.name} lacks its line `tools: ...`"
            expected[case.bad] = case, "" if case.tools == "nothing" else case.tools
    verdicts = zip(expected.values(), complaints(list(expected)), strict=True)
    wrong = [
        (case.name, said) for (case, part), said in verdicts if (part not in " ".join(said.split()) if part else said)
    ]
    assert wrong == []
