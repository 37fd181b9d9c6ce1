"""Where gpu, arith and the other source dialects are checked, and how their data is found."""

import re
import subprocess
import sys

import pytest
from marks import analyse, check, codes, no_crashes

from spv_lsp.analysis import Analysis
from spv_lsp.dialect import releases, source_dialects
from spv_lsp.dialect.formats.elements import Directive, flattened
from spv_lsp.dialect.formats.parsed import parse_format
from spv_lsp.lowering.table import entry_of
from spv_lsp.syntax.ops.handwritten import format_of
from spv_lsp.syntax.ops.matching import DIRECTIVES
from spv_lsp.syntax.ops.other_dialects import spec_of
from spv_lsp.text.source import Position, Range

TARGET = "#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>"
DECLARED = f"spirv.target_env = {TARGET}"
SLIP = "func.func @f(%x: f32) {\n  %y = math.sqtr %x : f32\n  return\n}"


def inside(*heads):
    return "".join(f"{head} {{\n" for head in heads) + SLIP + "\n}" * len(heads)


@pytest.mark.parametrize(
    ("heads", "is_checked"),
    [
        ([], False),
        (["gpu.module @k"], False),
        ([f"module attributes {{{DECLARED}}}"], True),
        ([f"module attributes {{{DECLARED}}}", "module"], True),
        ([f"gpu.module @k [#nvvm.target, {TARGET}]"], True),
        ([f"module attributes {{gpu.container_module, {DECLARED}}}"], False),
        ([f"module attributes {{gpu.container_module, {DECLARED}}}", "gpu.module @k"], True),
        ([f"module attributes {{{DECLARED}}}", "gpu.module @k [#nvvm.target]"], False),
    ],
)
def test_only_code_that_is_bound_for_spirv_is_checked(heads, is_checked):
    assert codes(inside(*heads)) == ["unknown-op"] * is_checked


def test_a_default_target_reaches_kernels_but_not_the_host():
    assert codes(inside("gpu.module @k"), target="vulkan1.1") == ["unknown-op"]
    assert codes(inside("module"), target="vulkan1.1") == []


@pytest.mark.parametrize("release", releases.SUPPORTED)
def test_host_code_of_any_release_or_fork_raises_no_alarm(release):
    text = """
        func.func @host(%v: vector<4xf32>, %m: memref<4xf32, strided<[1] offset 2>>, %i: index) {
          %old = vector.extract %v[0] : vector<4xf32>
          %new = vector.extract %v[9] : f32 from vector<4xf32>
          %own = memref.load volatile %m[%i, %i] : memref<4xf32, 3>
          %made = arith.made_up %own : !gpu.mma_matrix<16xbf16, "Acc">
          %sum = arith.addi %own, %own : i32
          scf.for %j = %i to %i by %i {
            scf.yield %j : index
          }
          return
        }
    """
    assert codes(text, release=release) == []


@pytest.mark.parametrize(
    ("heads", "old", "new"),
    [
        (["module attributes {a}", "module"], "{a}", f"{{{DECLARED}}}"),
        (["module attributes {gpu.container_module}", "gpu.module @k"], "_module}", f"_module, {DECLARED}}}"),
        ([f"module attributes {{{DECLARED}}}", "gpu.module @k [#nvvm.target]"], " [#nvvm.target]", " "),
        (["#target = #nvvm.target\ngpu.module @k [#target]"], "#nvvm.target", TARGET),
    ],
)
def test_an_edit_that_changes_the_destination_reads_the_code_again(heads, old, new):
    above, _, _ = inside(*heads).partition(old)
    analysis, line, column = analyse(inside(*heads)), above.count("\n"), len(above.rpartition("\n")[2])
    for before, after, expected in ((old, new, ["unknown-op"]), (new, old, [])):
        analysis.edit(Range(Position(line, column), Position(line, column + len(before))), after)
        with no_crashes():
            assert [found.code for found in analysis.diagnostics()] == expected
            assert analysis.diagnostics() == Analysis("".join(analysis.source.lines)).diagnostics()


def test_a_kernel_in_an_older_syntax_chooses_its_release():
    text = f"""
        module attributes {{{DECLARED}}} {{
          func.func @f(%v: vector<4xf32>) {{
            %x = vector.extract %v[0] : vector<4xf32>
            //   ^^^^^^^^^^^^^^ information older-release: checking this file as MLIR 17
            return
          }}
        }}
    """
    check(text)
    (pinned,) = analyse(text, release=22).diagnostics()
    assert (pinned.code, pinned.message[:33]) == ("outdated-syntax", "MLIR 18 or 19 changed this syntax")


def test_a_loop_without_its_brace_is_one_error():
    check(f"""
        func.func @f(%i: index, %x: f32) attributes {{{DECLARED}}} {{
          %y = scf.for %j = %i to %i step %i iter_args(%sum = %x) -> f32
          // < error syntax-error: expected ':' or '{{'
            scf.yield %sum : f32
          }}
          return
        }}
    """)


def test_an_error_links_to_the_manual_of_its_own_dialect():
    (found,) = analyse(inside(f"module attributes {{{DECLARED}}}")).diagnostics()
    assert (found.citation.label, found.citation.url) == (
        "math dialect",
        "https://mlir.llvm.org/docs/Dialects/MathOps/",
    )


def test_release_18_takes_the_syntax_of_both_neighbours():
    body = "%a = vector.extract %v[0] : vector<4xf32>\n%b = vector.extract %v[0] : f32 from vector<4xf32>"
    text = f"module attributes {{{DECLARED}}} {{\nfunc.func @f(%v: vector<4xf32>) {{\n{body}\nreturn\n}}\n}}"
    assert codes(text, release=18) == []
    assert codes(text.replace("[0] : f32", "[4] : f32"), release=18) == ["invalid-index"]


def test_a_dialect_is_loaded_only_when_a_kernel_uses_it():
    kernel = "func.func @f(%x: f32) {\n%y = math.sqrt %x : f32\nreturn\n}"
    module = 'spirv.module Logical GLSL450 {\nspirv.func @f() "None" {\nspirv.Return\n}\n}'
    script = f"""
import sys, spv_lsp
sys.addaudithook(lambda event, args: event == "open" and print(args[0]))
for text in {[module, kernel]!r}:
    spv_lsp.check(text)
    spv_lsp.check({f"module attributes {{{DECLARED}}} {{"!r} + "\\n" + text + "\\n}}")
    print("next")
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    loaded = [set(re.findall(r"mlir-22.(\w+)\.jsonl", part)) for part in output.split("next\n")]
    assert loaded[0] == set()
    assert {"math", "func"} <= loaded[1] <= {"math", "func", "arith"}  # math's flags are an enum of arith


@pytest.mark.parametrize("release", releases.RELEASES)
def test_every_followed_op_has_its_directives_and_enums(release):
    dialect = releases.load(release)
    names = [op for name in source_dialects.NAMES for op in source_dialects.source_ops(dialect, name)]
    followed = list(filter(None, (spec_of(name, dialect, bound_for_spirv=True) for name in names)))
    assert len(followed) > 170
    for spec in followed:
        elements = flattened(parse_format(format_of(spec, dialect)))
        assert {one.name for one in elements if isinstance(one, Directive)} <= DIRECTIVES.keys(), spec.name
        enums = (one.detail for one in spec.attributes.values() if one.kind == "enum")
        assert all(source_dialects.enum_named(dialect, name).cases for name in enums)


@pytest.mark.parametrize("release", [16, 22])
def test_every_op_that_converts_is_held_to_its_syntax(release):
    dialect = releases.load(release)
    names = [op for name in source_dialects.NAMES for op in source_dialects.source_ops(dialect, name)]
    converting = [name for name in names if (entry := entry_of(name, release)) and entry.ever_converts]
    specs = {name: spec_of(name, dialect, bound_for_spirv=True) for name in converting}
    assert len(converting) > 100
    assert [name for name, spec in specs.items() if spec is None or "lenient" in spec.traits] == []
