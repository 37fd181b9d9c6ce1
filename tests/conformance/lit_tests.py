#!/usr/bin/env python3
"""Score a language server on whole lit tests, against the real lit, FileCheck and MLIR.

quiet   a test that passes gets no error or warning
slips   passing tests with one slip in their comments: each kind is caught, and all that is reported is confirmed
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from client import WARNING, Client, Json
from judges import describe
from lit_slips import FAILING, SILENT
from oracle import tool

# As LLVM configures MLIR's tests, without the runners.
_CONFIGURATION = """\
import lit.formats
config.name, config.suffixes, config.test_format = "suite", [".mlir"], lit.formats.ShTest(False)
config.environment.update(PATH={path!r}, FILECHECK_OPTS="--enable-var-scope", LLVM_DISABLE_SYMBOLIZATION="1")
config.available_features.add("spirv-tools")
"""
_USES_DIALECT = re.compile(r"spirv|spv\.|SPIR-V")
_SKIPPED = ("misspelt-directive", "unused-check-prefix")
Test = tuple[str, str]  # the path that it has in the corpus, and its text


def passing(tests: list[Test], release: int) -> list[bool]:
    """Run them all with lit. A test keeps its file's name, which its checks may hold."""
    if not tests:
        return []
    folders = [str(Path(tool("mlir-opt", release)).parent), str(Path(tool("FileCheck")).parent), os.environ["PATH"]]
    with tempfile.TemporaryDirectory() as suite:
        Path(suite, "lit.cfg.py").write_text(_CONFIGURATION.format(path=os.pathsep.join(folders)))
        for number, (name, text) in enumerate(tests):
            Path(suite, str(number)).mkdir()
            Path(suite, str(number), Path(name).name).write_text(text)
        report = Path(suite, "report.json")
        subprocess.run([tool("lit"), "-j2", "-o", report, suite], capture_output=True, check=False)
        results = json.loads(report.read_text())["tests"]
    passed = {int(result["name"].split(" :: ")[1].split("/")[0]) for result in results if result["code"] == "PASS"}
    return [number in passed for number in range(len(tests))]


def alarms(client: Client, text: str) -> list[Json]:
    diagnostics = client.open("file:///test.mlir", text)
    client.close("file:///test.mlir")
    return [diagnostic for diagnostic in diagnostics if diagnostic.get("severity", 1) <= WARNING]


def quiet(client: Client, tests: list[Test], release: int, _seed: int) -> None:
    noisy = [(name, text, reported) for name, text in tests if (reported := alarms(client, text))]
    print(f"quiet: {_score(len(tests) - len(noisy), len(tests))}")
    for name, text, reported in noisy:
        is_dead = all(_confirmed([(name, text, text, True, diagnostic) for diagnostic in reported], release))
        print(f"  {name}{' (FileCheck does skip these)' if is_dead else ''}: {describe(reported)}")


def slips(client: Client, tests: list[Test], release: int, seed: int) -> None:
    cases = [
        (slip, name, text, slipped)
        for name, text in tests
        if not alarms(client, text)
        for slip in (*FAILING, *SILENT)
        if (slipped := slip(text, random.Random(f"{seed}{slip.__name__}{text}"))) and slipped != text
    ]
    outcomes = passing([(name, slipped) for _, name, _, slipped in cases], release)
    counted, caught, missed, reports = Counter[str](), Counter[str](), [], []
    for (slip, name, text, slipped), passes in zip(cases, outcomes, strict=True):
        reported = alarms(client, slipped)
        reports += [(name, text, slipped, passes, diagnostic) for diagnostic in reported]
        if slip in SILENT or not passes:
            counted[slip.__name__] += 1
            caught[slip.__name__] += bool(reported)
            changed = [line.strip() for line in set(slipped.split("\n")) - set(text.split("\n"))]
            missed += [] if reported else [f"  missed {slip.__name__} in {name}: {min(changed, default='')[:100]}"]
    confirmations = _confirmed(reports, release)
    print(f"slips: {len(cases)}; reports confirmed: {_score(sum(confirmations), len(reports))}")
    for kind, count in counted.items():
        print(f"  {kind} caught: {_score(caught[kind], count)}")
    for (name, *_, diagnostic), is_confirmed in zip(reports, confirmations, strict=True):
        if not is_confirmed:
            print(f"  not confirmed in {name}: {describe([diagnostic])}")
    print(*missed, sep="\n")


def _confirmed(reports: list[tuple[str, str, str, bool, Json]], release: int) -> list[bool]:
    """Each has a name, a text that passes, the text that was reported on, whether that passes, and the diagnostic.

    FileCheck skips a line if the passing text still passes with that line at its end, made unreadable by a `{{`.
    A word can never match if the headers that list MLIR's ops and keywords do not have it.
    Any other report says that the test fails.
    """
    sources = Path(tool("mlir-opt")).parents[1].glob("include/mlir/Dialect/SPIRV/IR/SPIRV[OE]*s.h.inc")
    dialect = "".join(source.read_text() for source in sources)
    verdicts, probes = [], {}
    for number, (name, original, text, passes, diagnostic) in enumerate(reports):
        start, end = diagnostic["range"]["start"], diagnostic["range"]["end"]
        line = text.split("\n")[start["line"]]
        if diagnostic["code"] in _SKIPPED and diagnostic["severity"] == WARNING:
            probes[number] = name, f"{original}\n{line[line.index('//') :]} {{{{\n"
        is_unknown = (
            bool(dialect) and line[start["character"] : end["character"]].replace("spv.", "spirv.") not in dialect
        )
        verdicts.append(is_unknown if diagnostic["code"] == "misspelt-check-word" else not passes)
    for number, passes in zip(probes, passing(list(probes.values()), release), strict=True):
        verdicts[number] = passes
    return verdicts


def _score(right: int, count: int) -> str:
    return f"{right}/{count} ({right / max(count, 1):.1%})"


def main() -> None:
    suites = {"quiet": quiet, "slips": slips}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: both")
    parser.add_argument("--corpus", type=Path, required=True, help="a folder of tests, such as llvm-project/mlir/test")
    parser.add_argument("--server", default="spv-lsp", help="command that speaks LSP on stdio")
    parser.add_argument("--release", type=int, default=22, help="MLIR release of the tests, sent as mlirVersion")
    parser.add_argument("--auto", action="store_true", help="do not send mlirVersion")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, help="use only this many tests")
    args = parser.parse_args()
    paths = sorted(args.corpus.rglob("*.mlir"))
    tests = [(str(path.relative_to(args.corpus)), path.read_text()) for path in paths]
    tests = [(name, text) for name, text in tests if _USES_DIALECT.search(text)]
    tests = random.Random(args.seed).sample(tests, min(args.sample, len(tests))) if args.sample else tests
    passed = [test for test, passes in zip(tests, passing(tests, args.release), strict=True) if passes]
    print(f"{len(passed)} of {len(tests)} tests pass here")
    with Client(args.server, {} if args.auto else {"mlirVersion": args.release}) as client:
        for name in args.suites or suites:
            suites[name](client, passed, args.release, args.seed)


if __name__ == "__main__":
    main()
