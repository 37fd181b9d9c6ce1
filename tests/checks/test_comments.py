"""expected-error and ignore comments, and the fixes that write them."""

from textwrap import dedent

import pytest
from marks import analyse, codes
from tools import mlir_opt

from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.checks.rules import all_codes
from spv_lsp.fixes.silencing import comment_fixes
from spv_lsp.syntax.comments import REACH
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.source import Position, Range, apply_edits

UNDEFINED = "%b = spirv.IAdd %nope, %a : i32"  # found by the parser, at the end of the text
MISSPELT = "%c = spirv.Iadd %a, %a : i32"  # by the parser, at once
MISTYPED = "%d = spirv.FAdd %a, %a : i32"  # by the verifier
ANNOUNCE = "// expected-error @+1 {{}}"


def function(*lines, name="f"):
    return "\n  ".join([f'spirv.func @{name}(%a: i32) "None" {{', *lines, "spirv.Return"]) + "\n}\n"


def lit_passes(text, *flags):
    return mlir_opt(text, "--split-input-file", "--verify-diagnostics", *flags).returncode == 0


PASSING = {
    "same line": function(f"{MISTYPED} // expected-error {{{{operand}}}}"),
    "+1": function(ANNOUNCE, MISTYPED),
    "+3": function("// expected-error@+3{{}}  ", "", "// more", MISTYPED),
    "-2": function(MISTYPED, "", "//expected-error   @-2   {{}}"),
    "below": function("// expected-error @below {{}}", MISTYPED),
    "above": function(MISTYPED, "// expected-error@above {{}}"),
    "regex": function("// expected-error-re @+1 {{operand #{{[0-9]}}}}", MISTYPED),
    "crlf": function(ANNOUNCE, MISTYPED).replace("\n", "\r\n"),
    "stacked below": function(
        "// expected-error @below {{}}", "// expected-note @below {{}}", "%x = spirv.Constant 1 : f32"
    ),
    "stacked above": function(
        "%x = spirv.Constant 1 : f32", "// expected-note @above {{}}", "// expected-error @above {{}}"
    ),
    "later line of a statement": function("%b = spirv.IAdd %a,", ANNOUNCE, "  %nope : i32"),
    "first line of a statement": function(ANNOUNCE, "%d = spirv.FAdd %a,", "  %a : i32"),
    "token after the statement": function("// expected-error @+2 {{}}", "%x = spirv.Constant 1.0 : i32"),
    "echoes": function(ANNOUNCE, UNDEFINED, UNDEFINED.replace("%b", "%e")),
    "another error on that line": function(ANNOUNCE, f"{UNDEFINED[:-3]}!other.type<", MISSPELT),
    "parser stops": function(ANNOUNCE, MISSPELT, MISSPELT) + function(MISSPELT, name="g"),
    "verifier never starts": function(MISTYPED, name="g") + function(UNDEFINED, ANNOUNCE, MISSPELT),
    "verifier stops": function(ANNOUNCE, MISTYPED, MISTYPED.replace("%d", "%e")),
    "each function": function(ANNOUNCE, MISTYPED) + "// -----\n" + function(ANNOUNCE, MISTYPED),
}
FAILING = {
    "another line": (function(ANNOUNCE, "%x = spirv.Constant 1 : i32", MISTYPED), "type-not-allowed"),
    "a note": (function("// expected-note @+1 {{}}", MISSPELT), "unknown-op"),
    "no pattern": (function("// expected-error @+1", MISSPELT), "unknown-op"),
    "text after the pattern": (function(f"{ANNOUNCE} why", MISSPELT), "unknown-op"),
    "below is a blank line": (function("// expected-error @below {{}}", "", MISSPELT), "unknown-op"),
    "earlier parse error": (function(MISSPELT, ANNOUNCE, "%e = spirv.IAdd %a %a : i32"), "unknown-op"),
    "parser comes first": (function(ANNOUNCE, MISTYPED, MISSPELT), "unknown-op"),
    "another function": (function(ANNOUNCE, MISTYPED) + function(MISTYPED, name="g"), "type-not-allowed"),
    "another chunk": (function(ANNOUNCE, MISSPELT) + "// -----\n" + function(MISSPELT), "unknown-op"),
    "inside the region": (f"{ANNOUNCE}\n" + function(MISSPELT), "unknown-op"),
}


@pytest.mark.parametrize("text", PASSING.values(), ids=PASSING)
def test_a_passing_test_is_quiet(text):
    assert codes(text.replace("expected-", "")) != []
    assert codes(text) == []
    assert lit_passes(text)


@pytest.mark.parametrize(("text", "code"), FAILING.values(), ids=FAILING)
def test_what_fails_a_test_is_shown(text, code):
    assert codes(text) == [code]
    assert not lit_passes(text)


def test_an_announced_error_of_a_pass():
    text = all_codes()["missing-capability"].bad.replace("  spirv.Global", f"  {ANNOUNCE}\n  spirv.Global")
    assert codes(text) == []
    assert lit_passes(text, "--spirv-update-vce")


def test_a_chunk_that_is_meant_to_fail_gets_no_warnings():
    warned = all_codes()["unknown-built-in"].bad
    assert codes(warned + function(ANNOUNCE, MISTYPED)) == []
    assert codes(f"{warned}// -----\n{function(ANNOUNCE, MISTYPED)}") == ["unknown-built-in"]


@pytest.mark.parametrize("padding", [0, 2000], ids=["whole text searched", "near findings"])
@pytest.mark.parametrize(("distance", "shown"), [(REACH, []), (REACH + 1, ["unknown-op"])])
def test_reach(distance, shown, padding):
    text = function(f"// expected-error @+{distance} {{{{}}}}", *[""] * (distance - 1), MISSPELT)
    assert codes("\n" * padding + text) == shown


def test_comments_follow_edits():
    analysis = analyse(function(MISSPELT))
    start = Position(1, 0)
    analysis.edit(Range(start, start), f"{ANNOUNCE}\n")
    assert analysis.diagnostics() == []
    analysis.edit(Range(start, start._replace(column=6)), "//")
    assert [found.code for found in analysis.diagnostics()] == ["unknown-op"]


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        ([f"{MISSPELT} // spv-lsp: ignore[unknown-op]"], []),
        ([f"{MISSPELT} //spv-lsp:ignore[ syntax-error , unknown-op ] our fork has it"], []),
        ([f"{MISSPELT} // why // spv-lsp: ignore[unknown-op]"], []),
        (["// spv-lsp: ignore[unknown-op]", "", "// why", MISSPELT], []),
        (["// spv-lsp: ignore[unknown-op]", "// spv-lsp: ignore[syntax-error]", MISSPELT], []),
        (["// spv-lsp: ignore[undefined-value]", "%b = spirv.IAdd %a,", "%nope : i32"], []),
        (["// spv-lsp: ignore[undefined-value]", UNDEFINED, UNDEFINED.replace("%b", "%e")], []),
        ([UNDEFINED, "// spv-lsp: ignore[undefined-value]", UNDEFINED.replace("%b", "%e")], ["undefined-value"]),
        (["// spv-lsp: ignore[unknown-op]", MISSPELT, "spirv.Oops"], ["unknown-op"]),
        (["// spv-lsp: ignore[unknown-op]", MISSPELT, MISTYPED], ["type-not-allowed"]),
        (["%x = spirv.Constant 1 : i32 // spv-lsp: ignore[unknown-op]", MISSPELT], ["unknown-op"]),
        ([f"{MISSPELT} // spv-lsp: ignore[syntax-error]"], ["unknown-op"]),
        ([f"{MISSPELT} // spv-lsp: ignore[]"], ["unknown-op"]),
        (['spirv.Oops {note = "// spv-lsp: ignore[unknown-op]"}'], ["unknown-op"]),
    ],
)
def test_ignore(lines, shown):
    assert codes(function(*lines)) == shown


def test_ignore_does_not_reach_into_a_region():
    assert codes("// spv-lsp: ignore[unknown-op]\n" + function(MISSPELT)) == ["unknown-op"]


def fixes_of(text, code=None, **options):
    """The text after each fix of the first diagnostic, or of the first with a code."""
    analysis = analyse(text, **options)
    found = next(one for one in analysis.diagnostics() if code in (None, one.code))
    return [apply_edits(text, list(fix.edits)) for fix in comment_fixes(found, analysis)]


@pytest.mark.parametrize("code", [pytest.param(c, id=name) for name, c in all_codes().items() if c.bad.strip()])
def test_fixes_of_each_code(code):
    *announced, ignored = fixes_of(code.bad, code.name)
    assert codes(ignored).count(code.name) == codes(code.bad).count(code.name) - 1
    is_the_verifiers = code.name not in PASS_CODES and "RUN:" not in code.bad and "IR Dump" not in code.bad
    assert len(announced) == (code.severity == "error" and is_the_verifiers)
    for text in announced:
        assert codes(text) == []
        assert lit_passes(text), text


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param(["%b = spirv.IAdd %a, %a", "  i32"], id="on the line before"),
        pytest.param(["%b = sprv.IAdd %a, %a : i32"], id="with a note"),
        pytest.param(["%b = spirv.Constant 0.5 : i32  // half"], id="on the line after"),
        pytest.param(["%b = spirv.Constant 0.5 : vector<2xf32>"], id="after a type with brackets"),
        pytest.param(["%b = spirv.Constant 0.5 : i32", "%c = spirv.FNegate %b : f32"], id="on a line that it upsets"),
        pytest.param(["%b = spirv.Constant dense<0.5> : vector<2xi32>"], id="but on its own line in a dense"),
        pytest.param(["%b = spirv.IsNan %a : i64"], id="a type that is refused first has no note"),
        pytest.param(["%b = spirv.IsNan %a : f32"], id="a type that is allowed has one"),
        pytest.param(["%b = spirv.FAdd %a, %a : i64"], id="as has one that only the verifier refuses"),
        pytest.param(["%b = spirv.FNegate %c : f32", "%c = spirv.Not %a : i32"], id="at a later definition"),
    ],
)
def test_an_error_is_announced_as_mlir_reports_it(lines):
    announced, _ = fixes_of(function(*lines))
    assert codes(announced) == []
    assert lit_passes(announced)


@pytest.mark.parametrize("text", [function() + "}\n", function().replace("}", "")])
def test_an_unmatched_brace_is_not_announced(text):
    (ignored,) = fixes_of(text)
    assert "ignore[syntax-error]" in ignored


def test_an_undefined_value_is_not_announced_if_a_later_function_has_its_name():
    other = function("%nope = spirv.Not %a : i32", name="g")
    assert len(fixes_of(function(UNDEFINED) + other)) == 1
    announced, _ = fixes_of(other + function(UNDEFINED))
    assert lit_passes(announced)


def test_a_missing_token_is_announced_among_alternatives_too():
    announced, _ = fixes_of("spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @g\n    !spirv.ptr<f32, Input>\n}")
    assert codes(announced) == []
    assert lit_passes(announced)


def test_a_warning_that_a_setting_raised_is_not_announced():
    text = all_codes()["unknown-built-in"].bad
    assert len(fixes_of(text, severities={"unknown-built-in": Severity.ERROR})) == 1


def test_no_fix_for_a_text_that_is_refused():
    assert fixes_of("ML\xefR") == []


def test_fixes_keep_indentation_and_line_ends():
    text = function(MISSPELT).replace("\n", "\r\n").replace("  ", "\t")
    assert fixes_of(text) == [
        text.replace("\t%c", f"\t{comment}\r\n\t%c")
        for comment in ("// expected-error @below {{}}", "// spv-lsp: ignore[unknown-op]")
    ]


@pytest.mark.parametrize("layout", ["{line} {comment}", "{comment}\n  // why\n  {line}"])
def test_an_ignore_comment_is_extended(layout):
    def ignoring(listed):
        return function(layout.format(line=MISSPELT, comment=f"// spv-lsp: ignore[{listed}]"))

    assert fixes_of(ignoring("syntax-error"))[-1] == ignoring("syntax-error, unknown-op")


def test_other_comments_keep_pointing_at_their_lines():
    text = dedent("""\
        // expected-remark @+3 {{a}}
        // expected-remark @below {{b}}
        spirv.Oops
        "some.op"() : () -> ()
        // expected-remark @-1 {{c}}
        // expected-remark @-3 {{d}}
        """)
    announced, ignored = fixes_of(text)
    assert announced == text.replace("@+3", "@+4").replace("spirv.Oops", "// expected-error @below {{}}\nspirv.Oops")
    assert ignored == f"// spv-lsp: ignore[unknown-op]\n{text}"
    spanning = "// expected-remark @+2 {{}}\n\n\nspirv.Oops\n// expected-remark @-3 {{}}\n"
    assert fixes_of(spanning)[-1].count("@+2") == fixes_of(spanning)[-1].count("@-4") == 1
