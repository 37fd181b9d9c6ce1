import json

import pytest

from spv_lsp.cli.formats import Page, concise, full, github, json_record
from spv_lsp.cli.terminal import printable
from spv_lsp.text.diagnostic import Diagnostic, Note, Severity
from spv_lsp.text.source import Position, Range, Source


def shown(style, line, name="k.mlir", message="no such word", colour=False):
    start = line.index("BAD")
    note = Note(Range(Position(0, 0), Position(0, 5)), "it is declared here")
    found = Diagnostic("bad-word", Severity.ERROR, message, Range(Position(1, start), Position(1, start + 3)), (note,))
    return style(Page(name, Source(f"first\r\n{line}\r\n"), colour), found)


def test_full():
    assert shown(full, "a BAD b").splitlines() == [
        "error[bad-word]: no such word",
        "  --> k.mlir:2:3",
        " 2 | a BAD b",
        "   |   ^^^",
        "  note: it is declared at k.mlir:1:1",
    ]


def test_concise():
    assert shown(concise, "a BAD") == "k.mlir:2:3: error[bad-word]: no such word"
    assert "\x1b[1;31merror[bad-word]\x1b[0m" in shown(concise, "a BAD", colour=True)


def test_json():
    assert json.loads(shown(json_record, "a BAD")) == {
        "path": "k.mlir",
        "start": {"line": 2, "column": 3},
        "end": {"line": 2, "column": 6},
        "severity": "error",
        "code": "bad-word",
        "message": "no such word",
        "notes": [
            {"start": {"line": 1, "column": 1}, "end": {"line": 1, "column": 6}, "message": "it is declared here"}
        ],
    }


def test_github_keeps_the_files_text_out_of_the_command():
    assert shown(github, "BAD", name="a,b::c.mlir", message="100%0A\n::notice::x") == (
        "::error file=a%2Cb%3A%3Ac.mlir,line=2,endLine=2,col=1,endColumn=4,title=spv-lsp (bad-word)"
        "::a,b::c.mlir:2:1: 100%250A\\x0a::notice::x%0Anote: it is declared at a,b::c.mlir:1:1"
    )


@pytest.mark.parametrize(
    ("before", "text", "cells"),
    [
        ("\t", "    ", 4),
        ("漢\U0001f600", "漢\U0001f600", 4),
        ("e\u0301", "e\u0301", 1),
        ("\x1b[2J", "\\x1b[2J", 7),
        ("\udce9", "\\xe9", 4),
    ],
    ids=ascii,
)
def test_carets_stand_under_the_word(before, text, cells):
    assert shown(full, f"{before}BAD").splitlines()[2:4] == [f" 2 | {text}BAD", f"   | {' ' * cells}^^^"]


def test_a_huge_line_is_excerpted():
    line, carets = shown(full, "1, " * 500_000 + "BAD" + ", 1" * 500_000).splitlines()[2:4]
    assert (line[:8], line[-3:], len(line)) == (" 2 | ...", "...", 171)
    assert carets.index("^^^") == line.index("BAD")


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("\x9b1m\u202e\r", "\\x9b1m\\u202e\\x0d"),
        ("::notice::x", ":\\x3anotice::x"),
        ("   ::notice::x", "   :\\x3anotice::x"),
        ("a ##[group]", "a ##\\x5bgroup]"),
        ("a ##vso[task.complete] ##teamcity[x]", "a ##vso\\x5btask.complete] ##teamcity\\x5bx]"),
        ("@a::@b #x[0] é", "@a::@b #x[0] é"),
    ],
    ids=ascii,
)
def test_printable(text, safe):
    assert printable(text) == safe
