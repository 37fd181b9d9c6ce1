"""Every code is explained, and its examples are true."""

import re
from pathlib import Path

import pytest
from marks import analyse
from tools import mlir_opt
from validator import complaints

import spv_lsp
from spv_lsp.checks.codes import PASS_CODES, lit
from spv_lsp.checks.engine.listing import MAX_DIAGNOSTICS
from spv_lsp.checks.rules import all_codes, instructions, opencl, serializer, structure, vulkan
from spv_lsp.cli.explain import page
from spv_lsp.cli.main import main

CODES = all_codes()
# No short text shows these. The last takes a device.
WITHOUT_EXAMPLES = {"limit-exceeded", "not-text", "internal-error", "universal-limit", "bad-setting", "missing-feature"}
WITHOUT_EXAMPLES |= {"unknown-pass", "incomplete-pipeline"}  # these take the setting `pipeline`
OF_OTHER_RELEASES = {"older-release", "newer-release", "ahead-of-releases"}  # no errors, though MLIR 22 rejects them
each_code = pytest.mark.parametrize(
    "code", [pytest.param(code, id=name) for name, code in CODES.items() if name not in WITHOUT_EXAMPLES]
)

_KEBAB = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def test_every_code_of_the_parser_is_explained():
    """Rules declare their codes. The parser lies below them, and names its own by a string."""
    written = {
        word
        for path in (Path(spv_lsp.__file__).parent / "syntax").rglob("*.py")
        for word in re.findall(
            r'"((?:unknown|invalid|missing|duplicate|undefined)-[a-z-]+|[a-z]+-count)"', path.read_text("utf-8")
        )
    }
    assert written >= {"unknown-vendor", "missing-binding", "operand-count"}
    assert written - CODES.keys() == set()


def test_explanations_are_well_formed():
    for name, code in CODES.items():
        assert _KEBAB.fullmatch(name)
        assert code.explanation.endswith("."), name
        assert (code.bad == code.good) == (name in WITHOUT_EXAMPLES), name


@each_code
def test_bad_example_gets_its_code(code):
    found = analyse(code.bad).diagnostics()
    assert (code.name, code.severity) in {(diagnostic.code, diagnostic.severity) for diagnostic in found}


@each_code
def test_good_example_is_clean(code):
    """Another code's hint is allowed: most examples are too small to use all that their triple lists.

    So is a word on the client API, which most examples leave out.
    """
    found = [d for d in analyse(code.good).diagnostics() if d.code != "api-not-named" or d.code == code.name]
    assert [(d.code, d.message) for d in found if d.severity != "hint" or d.code == code.name] == []


def _passes(code):
    if code.name not in PASS_CODES or code.severity != "error":
        return []
    conversions = {"gpu.func": "--convert-gpu-to-spirv", "arith.": "--convert-arith-to-spirv"}
    return [next((flag for word, flag in conversions.items() if word in code.bad), "--spirv-update-vce")]


@pytest.mark.parametrize(
    "code", [pytest.param(code, id=name) for name, code in CODES.items() if code.bad and code not in vars(lit).values()]
)
def test_mlir_opt_agrees(code):
    """The examples of the codes for lit tests are run as such, in tests/lit/test_faults.py."""
    good, bad = (mlir_opt(text, *_passes(code)) for text in (code.good, code.bad))
    assert (good.returncode, good.stderr) == (0, "")
    assert bad.returncode in (0, 1), bad.stderr  # it prints an error and exits with 0 for an unknown vendor
    assert ("error:" in bad.stderr) == (code.severity == "error" or code.name in OF_OTHER_RELEASES), bad.stderr
    if code.name == "older-release":
        assert mlir_opt(code.bad, release=15).returncode == 0
    if code.name in PASS_CODES:
        assert mlir_opt(code.bad).returncode == 0


def test_the_serializer_and_spirv_val_agree():
    rules = (rule for family in (serializer, structure, instructions, vulkan, opencl) for rule in family.RULES)
    codes = list({code for rule in rules for code in rule.emits if code.bad})
    bad, good = complaints([code.bad for code in codes]), complaints([code.good for code in codes])
    only_for_drivers = {"kernel-argument", "unmatched-input", "wrong-instruction-set"}
    assert {code.name for code, said in zip(codes, bad, strict=True) if not said} == only_for_drivers
    assert {code.name: said for code, said in zip(codes, good, strict=True) if said} == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("not-text", "ML\xefR\x01MLIR"),
        ("limit-exceeded", "!deep = " + "!spirv.array<1 x " * 5000),
        ("limit-exceeded", "spirv.Oops\n" * (MAX_DIAGNOSTICS + 1)),
    ],
    ids=["bytecode", "deep", "many"],
)
def test_codes_without_examples(name, text):
    assert analyse(text).diagnostics()[-1].code == name


def test_the_page_is_fresh():
    written = (Path(__file__).parents[2] / "docs" / "reference" / "diagnostics.md").read_text(encoding="utf-8")
    assert written == page(CODES.values()), "run: spv-lsp explain --markdown > docs/reference/diagnostics.md"


@pytest.mark.parametrize("spelling", ["unknown-op", "error[unknown-op]:", "[unknown-op]"])
def test_explain(spelling, capsys):
    assert main(["explain", spelling]) == 0
    heading, reason, bad, good, cited = re.split(r"\n\n(?:[\w ]+:\n\n)?", capsys.readouterr().out)
    assert "https://mlir.llvm.org/" in cited
    assert heading == "unknown-op (error)"
    assert " ".join(reason.split()) == CODES["unknown-op"].explanation
    assert "spirv.Iadd" in bad
    assert "spirv.IAdd" in good


def test_explain_links_to_the_rules_of_vulkan(capsys):
    assert main(["explain", "missing-flat"]) == 0
    assert "vkspec.html#VUID-StandaloneSpirv-Flat-04744" in capsys.readouterr().out


def test_explain_without_examples(capsys):
    assert main(["explain", "not-text"]) == 0
    assert "Bad" not in capsys.readouterr().out


def test_explain_lists_every_code(capsys):
    assert main(["explain"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert rows == [[name, code.severity] for name, code in CODES.items()]


def test_explain_in_markdown(capsys):
    assert main(["explain", "--markdown"]) == 0
    whole = capsys.readouterr().out
    assert main(["explain", "--markdown", "unknown-op"]) == 0
    section = capsys.readouterr().out
    assert whole == page(CODES.values())
    assert section.startswith("## unknown-op\n")
    assert section in whole


@pytest.mark.parametrize(
    ("wrong", "hint"),
    [
        ("unknown_op", "did you mean 'unknown-op'?"),
        ("zzz", "lists them all"),
        ("", "lists them all"),
        ("\x1b", "\\x1b"),
    ],
)
def test_explain_a_wrong_code(wrong, hint, capsys):
    assert main(["explain", wrong]) == 2
    output = capsys.readouterr()
    assert not output.out
    assert hint in output.err
