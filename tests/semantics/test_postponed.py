"""In a very large function, the diagnostics on behaviour follow in a second delivery."""

from itertools import count

from gpu_kernels import kernel
from lsp_client import Client
from marks import analyse, no_crashes

from spv_lsp.analysis import Analysis
from spv_lsp.checks.engine.postponed import LARGEST_AT_ONCE
from spv_lsp.text.source import Position, Range

FAULT = "%far = arith.constant 40 : index\n%v = memref.load %data[%far] : memref<32xf32>\n"
FIRST_LINE = 6  # of the body


def large(statements=LARGEST_AT_ONCE):
    filler = "".join(f"%w{number} = arith.addf %v, %v : f32\n" for number in range(statements))
    return kernel(FAULT + filler, "%data: memref<32xf32>")


def codes(analysis):
    return [one.code for one in analysis.diagnostics()]


def finished(text):
    analysis = Analysis(text, postpones=True)
    with no_crashes():
        analysis.finish(lambda: False)
    return analysis


def replace(analysis, line, old, new):
    column = analysis.source.line(line).index(old)
    analysis.edit(Range(Position(line, column), Position(line, column + len(old))), new)


def test_only_a_large_function_waits():
    assert codes(Analysis(large(100), postpones=True)) == ["out-of-bounds"]
    analysis = Analysis(large(), postpones=True)
    assert (codes(analysis), analysis.has_postponed) == ([], True)
    assert analysis.finish(lambda: False)
    assert (analysis.diagnostics(), analysis.has_postponed) == (analyse(large()).diagnostics(), False)


def test_an_edit_that_cannot_matter_keeps_the_warning():
    analysis = finished(large())
    replace(analysis, 100, "addf", "mulf")
    assert (codes(analysis), analysis.has_postponed) == (["out-of-bounds"], False)


def test_an_edit_that_can_matter_hides_it_until_the_pause():
    analysis = finished(large())
    for old, new, expected in ("40", "4", []), ("4", "41", ["out-of-bounds"]):
        replace(analysis, FIRST_LINE, old, new)
        assert (codes(analysis), analysis.has_postponed) == ([], True)
        assert analysis.finish(lambda: False) == bool(expected)
        assert codes(analysis) == expected


def test_the_work_gives_way_and_goes_on_later():
    analysis = Analysis(large(), postpones=True)
    for allowed in 0, 50, LARGEST_AT_ONCE + 7:
        steps = count()
        assert not analysis.finish(lambda steps=steps, allowed=allowed: next(steps) >= allowed)
        assert analysis.has_postponed
    with no_crashes():
        analysis.finish(lambda: False)
    assert codes(analysis) == ["out-of-bounds"]


def test_a_function_that_shrinks_is_judged_at_once():
    analysis = Analysis(large(), postpones=True)
    assert codes(analysis) == []
    analysis.edit(Range(Position(100, 0), Position(200, 0)), "")
    assert (codes(analysis), analysis.has_postponed) == (["out-of-bounds"], False)


def test_a_deleted_function_leaves_nothing():
    analysis = finished(large())
    analysis.edit(Range(Position(3, 0), Position(analysis.source.end.line - 2, 0)), "")
    assert (codes(analysis), analysis.has_postponed) == ([], False)


def test_the_server_pushes_twice_for_one_version():
    with Client() as client:
        assert client.open(large()) == []
        assert [one["code"] for one in client.diagnostics()] == ["out-of-bounds"]
        assert [one["code"] for one in client.edit((100, 0), (100, 0), " ")] == ["out-of-bounds"]
        assert client.edit((FIRST_LINE, 28), (FIRST_LINE, 28), "1") == []
        assert "%far is 140" in client.diagnostics()[0]["message"]


def test_a_client_that_pulls_is_told_to_pull_again():
    capabilities = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}
    with Client(capabilities) as client:
        client.send(client.opening(large()))
        client.wait("workspace/diagnostic/refresh")
        report = client.request("textDocument/diagnostic", client.document())
        assert [one["code"] for one in report["items"]] == ["out-of-bounds"]
