"""The cursor is at ‸."""

import re

import pytest
from tools import mlir_opt

from spv_lsp.analysis import Analysis
from spv_lsp.ide.rename import CannotRename, prepare_rename, rename
from spv_lsp.text.source import Position, apply_edits


def renamed(snippet, new_name):
    before, after = snippet.split("‸")
    position = Position(before.count("\n"), len(before.rpartition("\n")[2]))
    return apply_edits(before + after, rename(Analysis(before + after), position, new_name))


@pytest.mark.parametrize("new_name", ["sum", "%sum", " sum "])
def test_the_sigil_is_optional(new_name):
    text = "%‸0 = spirv.Undef : f32\r\nspirv.ReturnValue %0 : f32 // %0\r\n"
    assert renamed(text, new_name) == "%sum = spirv.Undef : f32\r\nspirv.ReturnValue %sum : f32 // %0\r\n"


def test_symbols_in_quotes_and_in_the_generic_form():
    text = '"test.def"() {sym_name = "f"} : () -> ()\ntest.use @‸f, @"f"'
    assert renamed(text, "g") == '"test.def"() {sym_name = "g"} : () -> ()\ntest.use @g, @g'
    assert renamed(text, '@"a b"') == '"test.def"() {sym_name = "a b"} : () -> ()\ntest.use @"a b", @"a b"'


def test_renaming_a_second_definition_mends_the_clash():
    assert renamed("!t = f32\n!‸t = i32\n!u = !t", "v") == "!t = f32\n!v = i32\n!u = !t"


def test_the_same_name_is_no_clash():
    assert renamed("#‸a = 1", "a") == "#a = 1"


def test_prepare_gives_the_name_with_its_sigil():
    analysis = Analysis("%r:2 = test.op\ntest.use %r#1 : f32")
    assert prepare_rename(analysis, Position(1, 13)) == ((1, 9), (1, 11))
    assert prepare_rename(analysis, Position(1, 3)) is None


@pytest.mark.parametrize(
    ("snippet", "new_name", "reason"),
    [
        ("%‸a = test.op", "", "is empty"),
        ("%‸a = test.op", "%", "is empty"),
        ("%‸a = test.op", "1a", "'1a' is not a legal value name"),
        ("%‸a = test.op", "a b", "not a legal value name"),
        ("%‸a = test.op", "é", "not a legal value name"),
        ("%‸a = test.op", "@b", "starts with '%', not with '@'"),
        ("module @‸a {}", "1", "not a legal symbol name"),
        ("module @‸a {}", "a-b", "use quotes"),
        ("!‸a = f32", "a.b", "not a legal type alias name"),
        ("test‸.op", "a", "no value, block, symbol or alias here"),
        ("%‸a = test.op\n%b = test.op", "b", "%b is already defined in this scope, on line 2"),
        ("module @‸a {}\nmodule @b {}", '"b"', "already defined in this scope, on line 2"),
        ("#b = 1\n#‸a = 1", "b", "#b is already defined in this scope, on line 1"),
        ("func.func @f() {\n^‸a:\n^b:\n}", "b", "^b is already defined in this scope, on line 3"),
        ("module @m {\nmodule @a {}\nmodule @b {}\n}\ntest.use @m::@‸a", "b", "@b is already defined"),
    ],
)
def test_refusals(snippet, new_name, reason):
    with pytest.raises(CannotRename, match=re.escape(reason)):
        renamed(snippet, new_name)


SCOPES = """\
%top = spirv.Undef : i1
func.func @f(%arg: i1, %n: index) {
  %early = spirv.LogicalNot %arg : i1
  %result = scf.if %early -> i1 {
    %then = spirv.LogicalNot %early : i1
    scf.yield %then : i1
  } else {
    %else = spirv.LogicalNot %arg : i1
    scf.yield %else : i1
  }
  scf.forall (%i) in (%n) {
    %twice = arith.addi %i, %n : index
  }
  %late = spirv.LogicalNot %result : i1
  return
}
%bottom = spirv.Undef : i1
"""


def test_a_value_is_refused_a_name_exactly_when_mlir_would_reject_it():
    names = sorted(set(re.findall(r"%\w+", SCOPES)))
    pairs = [(old, new) for old in names for new in names if old != new]
    texts = [re.sub(rf"{old}\b", new, SCOPES) for old, new in pairs]
    separator = "// -----\n"
    printed = mlir_opt(separator.join(texts), "--split-input-file").stdout.split(separator)
    expected = mlir_opt(SCOPES).stdout.strip()
    assert expected and 0 < sum(not output.strip() for output in printed) < len(pairs)
    for (old, new), text, output in zip(pairs, texts, printed, strict=True):
        try:
            result = renamed(SCOPES.replace(old, f"‸{old}", 1), new)
        except CannotRename:
            result = None
        assert result == (text if output.strip() == expected else None), (old, new)


@pytest.mark.parametrize("cursor", [0, 1])
def test_a_symbol_that_is_spelt_with_an_escape(cursor):
    marks = ["‸" * (cursor == place) for place in (0, 1)]
    text = 'func.func private @{}"\\61b"()\ntest.use @{}ab, "\\61b"'.format(*marks)
    assert renamed(text, "g") == 'func.func private @g()\ntest.use @g, "\\61b"'


def test_an_escape_does_not_hide_a_clash():
    with pytest.raises(CannotRename, match="already defined"):
        renamed("func.func private @ab()\nfunc.func private @‸g()", '@"\\61b"')
