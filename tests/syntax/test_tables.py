"""The shipped tables of the grammar."""

import json

from spv_lsp.syntax import tables

TEXT = 'a.b %, %#1 [^c] <{d = dense<1> : tensor<2x?xf32>}> (@e, "f") -> !g.h<#i.j<k>> // l'


def test_the_shipped_tables_are_those_of_the_grammar():
    shipped = json.loads(tables.TABLES.read_bytes())["origin"]
    assert shipped["grammar"] == tables.origin()["grammar"], "run: python -m spv_lsp.generate parser"


def test_they_parse_as_new_ones_do():
    assert tables.load_parser().parse(TEXT) == tables.build_parser().parse(TEXT)


def test_another_version_of_lark_builds_its_own(monkeypatch):
    monkeypatch.setattr("lark.__version__", "0.0")
    assert tables.load_parser().source_path != "<deserialized>"
