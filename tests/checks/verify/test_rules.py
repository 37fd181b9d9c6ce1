"""Each rule of the verifier, on the cases in `cases/`, and those cases against the real mlir-opt.

A case starts with `=== code: part of the message`, or with `=== ok: what it shows` if it has no slip. Releases may
come before the code, as in `=== 15-19 code: ...`; without them it is for the newest. In the text,

    «bad→good»   is the range of the one error, and what mends it
    «word»       is that range, where the mend lies elsewhere
    ‹bad→good›   is such a mend
    with %x: f32 as a line of its own puts the lines after it into a function with these arguments
"""  # noqa: RUF002

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import pytest
from marks import analyse
from tools import mlir_opt

from spv_lsp.dialect.releases import NEWEST, RELEASES

HEAD = re.compile(r"(?:(\d+)-(\d+) )?([\w-]+): (.*)")
CHOICE = re.compile(r"[«\u2039]([^→»\u203a]*)(?:→([^»\u203a]*))?[»\u203a]")
ERROR = re.compile(r"^(?:within split at <stdin>:(\d+) offset |<stdin>):(\d+):\d+: error: (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    name: str
    release: int
    code: str
    message: str
    text: str

    @property
    def bad(self):
        return CHOICE.sub(r"\1", self.text)

    @property
    def good(self):
        return CHOICE.sub(lambda choice: choice[1] if choice[2] is None else choice[2], self.text)

    @property
    def range(self):
        before, _, rest = self.text.partition("«")
        lines = CHOICE.sub(r"\1", before).split("\n")
        line, column = len(lines) - 1, len(lines[-1])
        return (line, column), (line, column + len(re.split("[→»]", rest)[0]))


def read_cases():
    for path in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        for number, entry in enumerate(re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:], 1):
            head, _, text = entry.rstrip().partition("\n")
            first, last, code, message = HEAD.fullmatch(head).groups()
            text = re.sub(r"(?ms)^with\b ?(.*?)$(.*)", r'spirv.func @test(\1) "None" {\2\nspirv.Return\n}', text)
            for release in RELEASES:
                if int(first or NEWEST) <= release <= int(last or NEWEST):
                    spelt = text.replace("spirv.", "spv.") if release == 15 else text
                    yield Case(f"{path.stem}-{number}-{code}-{release}", release, code, message, spelt)


CASES = list(read_cases())


def errors(text, release):
    return [found for found in analyse(text, release=release).diagnostics() if found.severity == "error"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_one_slip_gives_one_error_at_its_word(case):
    assert errors(case.good, case.release) == []
    if case.code != "ok":
        found = errors(case.bad, case.release)
        assert [(error.code, error.range) for error in found] == [(case.code, case.range)], found
        assert case.message in found[0].message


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
def test_mlir_opt_accepts_the_mended_cases(release):
    cases = [case for case in CASES if case.release == release]
    verdicts = first_errors([case.good for case in cases], release)
    assert {case.name: verdict for case, verdict in zip(cases, verdicts, strict=True) if verdict} == {}


@pytest.mark.parametrize("release", RELEASES)
def test_mlir_opt_rejects_each_slip_on_the_same_line(release):
    cases = [case for case in CASES if case.release == release and case.code != "ok"]
    verdicts = zip(cases, first_errors([case.bad for case in cases], release), strict=True)
    assert cases
    assert {case.name: found for case, found in verdicts if not found or found[0] != case.range[0][0]} == {}
