"""Older syntax under a newer release: the messages, the quick fixes and `migrate`."""

import pytest
from lsp_client import Client
from marks import analyse, check, no_crashes
from older_syntax import CHANGES, in_function
from tools import mlir_opt

from spv_lsp.cli.main import main
from spv_lsp.fixes.migration import migrate, rewrite_fixes
from spv_lsp.text.source import apply_edits

each_change = pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
CHANGED_BY = {15: "MLIR 16", 17: "MLIR 18 or 19", 19: "MLIR 20", 20: "MLIR 21"}


def errors(text, release):
    return [found for found in analyse(text, release=release).diagnostics() if found.severity == "error"]


def migrated(text, to=22, release=None):
    with no_crashes():
        return migrate(text, to, release)


@each_change
def test_each_release_reads_its_own_spelling(change):
    assert errors(in_function(change.old, change.last), change.last) == []
    assert errors(in_function(change.new, 22), 22) == []


@each_change
def test_the_message_names_the_release_and_the_fix_mends_it(change):
    text = in_function(change.old, 22)
    first = errors(text, 22)[0]
    assert (first.code, first.range.start.line) == ("outdated-syntax", 3)
    assert first.message.startswith(CHANGED_BY[change.last])
    (fix,) = rewrite_fixes(analyse(text, release=22), first)
    assert apply_edits(text, list(fix.edits)) == in_function(change.new, 22)


@each_change
def test_migrate(change):
    assert migrated(in_function(change.old, change.last)) == (in_function(change.new, 22), change.last, [])


@each_change
def test_migrating_one_release_at_a_time_ends_in_the_same_text(change):
    text = in_function(change.old, change.last)
    for release in range(change.last, 23):
        text = migrated(text, release).text
        assert errors(text, release) == []
    assert text == in_function(change.new, 22)


@each_change
def test_mlir_22_agrees(change):
    assert mlir_opt(in_function(change.new, 22)).stderr == ""
    assert mlir_opt(in_function(change.old, 22).replace("spv.", "spirv.")).returncode == 1


@each_change
def test_mlir_15_agrees(change):
    text = in_function(change.old, 15)
    assert (mlir_opt(text, release=15).returncode == 0) == (errors(text, 15) == [])


def test_comments_strings_and_line_ends_stay():
    old = (
        "// spv.func is the old name\r\n"
        'spv.func @spv.f(%p: !spv.ptr<i32, Workgroup>, %v: i32) "None" attributes {note = "spv.x", spv.y} {\r\n'
        '\t%0   = spv.AtomicOr "Device" // the scope, "quoted"\r\n'
        '\t          "None"  %p,%v\r\n'
        "\t  : !spv.ptr<i32,Workgroup>\r\n"
        "\tspv.Return\r\n"
        "} loc(#loc12)\r\n"
        '#loc12 = loc("spv.c":1:2)'
    )
    assert migrated(old).text == (
        "// spv.func is the old name\r\n"
        'spirv.func @spv.f(%p: !spirv.ptr<i32, Workgroup>, %v: i32) "None" attributes {note = "spv.x", spirv.y} {\r\n'
        '\t%0   = spirv.AtomicOr <Device> // the scope, "quoted"\r\n'
        "\t          <None> %p,%v\r\n"
        "\t  : !spirv.ptr<i32,Workgroup>\r\n"
        "\tspirv.Return\r\n"
        "} loc(#loc12)\r\n"
        '#loc12 = loc("spv.c":1:2)'
    )


def test_a_half_converted_file_with_an_alias():
    frame = """!pair = {0}.ptr<{0}.struct<(i32, f32)>, Function>
        spirv.func @f(%p: !pair) "None" {{
          %c = spirv.Constant 1 : i32
          %0 = spirv.AccessChain %p[%c] : !pair, i32{1}
          spirv.Return
        }}"""
    result = migrated(frame.format("!spv", ""))
    assert (result.text, result.left) == (frame.format("!spirv", " -> !spirv.ptr<f32, Function>"), [])


def test_a_rule_that_is_new_is_listed_though_the_spelling_is_not():
    text = 'spirv.func @f(%p: !spirv.ptr<f32, PhysicalStorageBuffer>) "None" {\n  spirv.Return\n}\n'
    result = migrated(text)
    assert (errors(text, 17), result.text, len(result.left)) == ([], text, 1)


def test_a_strided_memref():
    old = "func.func private @f(memref<4x4xf32, offset: ?, strides: [8, 1]>, !spv.rtarray<f32>)"
    new = "func.func private @f(memref<4x4xf32, strided<[8, 1], offset: ?>>, !spirv.rtarray<f32>)"
    assert migrated(old).text == new
    assert mlir_opt(new).stderr == ""


def test_what_was_removed_has_no_fix():
    analysis = check(
        """
        !tile = !spirv.NV.coopmatrix<4x4xf16, Subgroup>
        //      ^^^^^^^^^^^^^^^^^^^^ error outdated-syntax: MLIR 18 or 19 removed the type '!spirv.NV.coopmatrix'
        #needs = #spirv.vce<v1.0, [MeshShadingNV], []>
        //                         ^^^^^^^^^^^^^ error outdated-syntax: MLIR 21 removed the capability 'MeshShadingNV'
        """,
        release=22,
    )
    assert [[*found.fixes, *rewrite_fixes(analysis, found)] for found in analysis.diagnostics()] == [[], []]


def test_the_server_offers_the_rewrite():
    with Client(options={"mlirVersion": 22}) as client:
        (found,) = client.open("!a = !spv.rtarray<f32>\n")
        params = client.document(range=found["range"], context={"diagnostics": [found]})
        first = client.request("textDocument/codeAction", params)[0]
        assert (first["title"], first["isPreferred"]) == ("Rewrite for MLIR 22", True)
        assert client.apply(first["edit"]) == []


def test_no_fix_guesses_the_member_of_a_struct():
    text = in_function(CHANGES["chain"].old.replace("%one", "%i"), 22)
    (error,) = errors(text, 22)
    assert (error.code, error.fixes, rewrite_fixes(analyse(text, release=22), error)) == ("outdated-syntax", (), [])


def test_newer_syntax_under_an_older_release():
    (error,) = errors(in_function(CHANGES["chain"].new, 19), 19)
    assert error.message.startswith("this is the syntax of MLIR 20, not 19")
    (error,) = errors(in_function("%0 = spirv.IsFinite %f : f32", 19), 19)
    assert error.message == "MLIR 19 has no op 'spirv.IsFinite'; MLIR 22 added it"


def test_the_command_rewrites_and_lists(tmp_path, capsys):
    path, old = tmp_path / "a.mlir", "!a = !spv.rtarray<f32>\n!b = !spv.coopmatrix<4x4xf16, Subgroup>\n"
    path.write_text(old)
    assert main(["migrate", "--to", "17", "--check", str(path)]) == 1
    assert "a.mlir: would change" in capsys.readouterr().err
    assert path.read_text() == old
    assert main(["migrate", "--to", "17", "--from", "15", str(tmp_path)]) == 0
    assert path.read_text() == "!a = !spirv.rtarray<f32>\n!b = !spirv.NV.coopmatrix<4x4xf16, Subgroup>\n"
    assert main(["migrate", "--to", "17", "--check", str(path)]) == 0
    assert main(["migrate", "--to", "22", str(path)]) == 1
    assert "a.mlir:2:6: not converted: MLIR 18 or 19 removed the type" in capsys.readouterr().err


def test_the_command_never_moves_back(tmp_path, capsys):
    path = tmp_path / "a.mlir"
    path.write_text("!a = !spirv.rtarray<f32>\n")
    assert main(["migrate", "--to", "15", "--from", "22", str(path)]) == 2
    assert "cannot migrate from MLIR 22 back to 15" in capsys.readouterr().err
    path.write_text(text := "!a = !spirv.rtarray<f32>\n!b = !spirv.rtarray<i32>\n")
    assert main(["migrate", "--to", "15", str(path)]) == 1
    reason, _summary = capsys.readouterr().err.splitlines()
    assert "a.mlir:1:6: not converted: this is written for a release after MLIR 15" in reason
    assert path.read_text() == text
    assert main(["migrate", "--to", "22", str(tmp_path / "missing.mlir")]) == 2
