"""What is kept from edit to edit (diagnostics, lenses, the outline, formatting) equals what a fresh open gives."""

import random

import pytest
from device_files import saved, vulkaninfo
from lsp_client import CAPABILITIES, URI, Client

from spv_lsp.analysis import Analysis
from spv_lsp.checks.engine import listing
from spv_lsp.ide import outline as outlines
from spv_lsp.options import Options
from spv_lsp.text.source import Position, Range

MODULE = """module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @v : !spirv.ptr<f64, Private>  spirv.GlobalVariable @w : !spirv.ptr<i8, Private>
    spirv.func @f(%a: i64) "None" {
      %0 = spirv.IAdd %a, %a : i64
      %1 = spirv.FAdd %0,
          %0 : i64
      %2 = spirv.IAdd %missing, %missing : i32
      spirv.Branch ^next
    ^next:
      %3 = spirv.IAdd %0, %0 : i32
      spirv.Return
    }
  }
}
"""  # noqa: E501
TEXT = MODULE * 2 + "// -----\n" + MODULE
TYPED = [
    *("\n", "\n\n", " ", "x", "}", "{", "/*\U0001f600*/", "^b:\n", "Int64, ", "// -----\n", MODULE),
    *(
        "// spv-lsp: ignore[missing-capability]\n",
        "%9 = spirv.Constant 1.0 : f16\n",
        "spirv.SpecConstant @s = 1 : i16\n",
    ),
]
RELATING = ["// expected-error @+1 {{}}\n", "// -----// IR Dump After X Failed (x) //----- //\n"]


def random_edit(rng, lines, typed):
    line = rng.randrange(len(lines))
    column = rng.choice([0, 0, rng.randint(0, len(lines[line])), lines[line].find("Shader") % (len(lines[line]) + 1)])
    if rng.random() < 0.25:
        return (line, 0), (line + 1, 0), ""
    return (line, column), (line, column), rng.choice(typed)


def answers(client, uri, diagnostics):
    params = client.document(uri, options={"tabSize": 2, "insertSpaces": True})
    lenses, *others = (
        client.request(f"textDocument/{method}", params) for method in ("codeLens", "documentSymbol", "formatting")
    )
    for lens in lenses:
        assert lens["command"].get("arguments", [{"version": None}])[-1].pop("version") in (None, client.versions[uri])
    return repr([diagnostics, lenses, others]).replace(uri, URI)


@pytest.mark.parametrize("capabilities", [CAPABILITIES, {}], ids=["trees and notes", "lists and plain messages"])
def test_the_servers_answers(capabilities, tmp_path):
    rng, fresh = random.Random(len(capabilities)), "untitled:fresh.mlir"
    devices = [str(saved(tmp_path, vulkaninfo("GPU"))[0])] if capabilities else []
    with Client(capabilities, {"devices": devices}) as client:
        for step in range(60):
            if step % 10 == 0:
                answers(client, URI, client.open(TEXT))
            diagnostics = client.edit(*random_edit(rng, client.texts[URI].split("\n"), TYPED))
            assert answers(client, URI, diagnostics) == answers(client, fresh, client.open(client.texts[URI], fresh))


@pytest.mark.parametrize("seed", range(4))
def test_at_the_limits_and_among_comments_that_relate_findings(seed, monkeypatch):
    monkeypatch.setattr(listing, "MAX_DIAGNOSTICS", 9 + 5 * seed)
    monkeypatch.setattr(outlines, "MOST_ENTRIES", 8 + 4 * seed)
    rng, options = random.Random(seed), Options(severities={"type-not-allowed": None} if seed % 2 else {})
    analysis = Analysis(TEXT, options)
    for _ in range(25):
        start, end, text = random_edit(rng, analysis.source.text.split("\n"), TYPED + RELATING)
        analysis.edit(Range(Position(*start), Position(*end)), text)
        fresh = Analysis(analysis.source.text, options)
        assert analysis.diagnostics() == fresh.diagnostics()
        assert outlines.outline(analysis) == outlines.outline(fresh)


def test_an_edit_keeps_the_entries_and_memos_of_other_modules():
    analysis = Analysis(TEXT)
    last_module = analysis.document.segment_at(Position(TEXT.count("\n") - 14, 2))
    analysis.memos[last_module]["kept"] = True
    before = [entry for entry in analysis.entries() if entry.line > 15 and entry.diagnostic.code != "undefined-value"]
    analysis.edit(Range(Position(4, 0), Position(4, 0)), "%9 = spirv.Constant 1.0 : f16\n")
    assert before
    assert set(before) <= set(analysis.entries())
    assert analysis.memos[last_module] == {"kept": True}
