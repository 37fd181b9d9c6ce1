"""TableGen's assemblyFormat: the grammar, and the table that saves parsing it."""

import subprocess
import sys

import pytest
from lark import Lark

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.formats import parsed, parser
from spv_lsp.dialect.grammars import grammar_text
from spv_lsp.generate.dialect.formats import formats_data, shipped_formats


def tree(text):
    return parsed.row_of(text, parser.parse(text))["elements"]


def test_the_grammar_has_no_conflict():
    strict = Lark(grammar_text(parser.GRAMMAR), start="format", parser="lalr", lexer="basic", strict=True)
    assert len(strict.parse("$a `,` $b attr-dict").children) == 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$base`[`$indices `]` attr-dict", ["$base", ["[", ["$indices"]], ["attr-dict"]]),
        ("(`fastmath` `` $flags^)? ` ` `\\n`", [["?", ["fastmath", "$flags"], []]]),
        ("(`a` $x^) : (`b`)?", [["?", ["a", "$x"], ["b"]]]),
        ("attr-dict(`x` $x^)?", [["attr-dict"], ["?", ["x", "$x"], []]]),
        ("(`->` type ($r)^)?", [["?", ["->", ["type", "r"]], []]]),
        ("qualified(type($x)) qualified($y)", [["type", "x"], "$y"]),
        ("functional-type(operands, results)", [["functional-type", "operands", "results"]]),
        ('custom<Deep>(ref(qualified(type(ref($x)))), "f(1)", attr-dict)', [["Deep", "x"]]),
        ("oilist(`a` $x | `b` `(` $y `)`)", [["|", ["a", "$x"]], ["|", ["b", ["(", ["$y"]]]]]),
        ("$a `<` $b", ["$a", "<", "$b"]),
    ],
)
def test_formats_that_are_read(text, expected):
    assert tree(text) == expected


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("$a & $b", "'& $b'"),
        ("$a `, $b", "'`, $b'"),
        ("(`x` $x^)", "its end"),
        ("type($a", "its end"),
        ("$a) attr-dict", "') attr-dict'"),
    ],
)
def test_what_cannot_be_read_is_an_error(text, place):
    with pytest.raises(DialectError) as raised:
        parsed.parse_format(text)
    assert str(raised.value) == f"cannot read the assembly format {text!r} at {place}"


def test_the_table_is_fresh_and_loses_nothing():
    assert jsonlines.shipped(parsed.FILE) == formats_data(), "run python -m spv_lsp.generate formats"
    assert all(repr(parsed.parse_format(text)) == repr(parser.parse(text)) for text in shipped_formats())


def test_a_shipped_op_needs_no_format_parser():
    script = """
import sys, spv_lsp
spv_lsp.check('spirv.func @f(%a: i32) "None" {\\n  %b = spirv.IAdd %a, %a : i32\\n  spirv.Return\\n}')
print("spv_lsp.dialect.formats.parsed" in sys.modules, "spv_lsp.dialect.formats.parser" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", "False"]
