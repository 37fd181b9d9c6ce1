"""The messages on ops that convert and compute something else, and right kernels that come close to one."""

import re

import pytest
from gpu_kernels import KERNEL, SHADER, kernel
from marks import analyse, at_cursor

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.releases import RELEASES
from spv_lsp.fixes.fixer import Fixer
from spv_lsp.ide.hover.words import hover
from spv_lsp.miscompilation.advice import CORNERS
from spv_lsp.miscompilation.table import DATA, behaviours_of
from spv_lsp.pipeline.parser import parse_pipeline
from spv_lsp.text.source import Position, Range, apply_edits

WIDE = "v1.3, [Shader, Int64], []"
BUFFERS = "%bytes: memref<32xi8>, %words: memref<32xi32>, %floats: memref<32xf32>, %n: index"
START = """%byte = memref.load %bytes[%i] : memref<32xi8>
%word = memref.load %words[%i] : memref<32xi32>
%float = memref.load %floats[%i] : memref<32xf32>
%one = arith.constant 1 : index
%seven = arith.constant 7 : i8
"""
KEEP = "\nmemref.store %r, %floats[%i] : memref<32xf32>"
SIGNED = "\n%r = arith.sitofp %x : i8 to f32" + KEEP
UNSIGNED = "\n%r = arith.uitofp %x : i8 to f32" + KEEP
TO_I64 = "\n%r = arith.sitofp %x : i64 to f32" + KEEP
FROM_INDEX = "\n%y = arith.index_cast %x : index to i32\n%r = arith.sitofp %y : i32 to f32" + KEEP
CANONICALIZED = "canonicalize,convert-gpu-to-spirv"
WIDE_INDEX = "convert-gpu-to-spirv{use-64bit-index=true}"


def text_of(body, arguments="", triple=WIDE):
    return kernel(START + body, f"{BUFFERS}, {arguments}" if arguments else BUFFERS, triple)


def findings(text, pipeline=None, **options):
    analysis = analyse(text, **options, **({"pipeline": parse_pipeline(pipeline)} if pipeline else {}))
    diagnostics = analysis.diagnostics()
    assert [diagnostic.message for diagnostic in diagnostics if str(diagnostic.severity) == "error"] == []
    return [diagnostic for diagnostic in diagnostics if diagnostic.code == "miscompiled"]


def said(text, **options):
    return [f"{finding.severity} {finding.message}" for finding in findings(text, **options)]


def loop(lower="%zero", upper="%n", result="%r"):
    return f"""{result} = scf.for %k = {lower} to {upper} step %one iter_args(%sum = %float) -> (f32) {{
      %more = arith.addf %sum, %float : f32
      scf.yield %more : f32
    }}"""


def exchange(index, barrier="gpu.barrier"):
    return f"""%last = arith.constant 31 : index
    %mirror = arith.subi %last, %i : index
    %same = arith.subi %last, %mirror : index
    memref.store %word, %words[%i] : memref<32xi32>
    {barrier}
    %other = memref.load %words[{index}] : memref<32xi32>"""


WRONG = [
    ("%x = arith.ori %byte, %seven : i8" + UNSIGNED, "warning", "copies of its sign: for 255 it gives 4294967296"),
    ("%x = arith.trunci %word : i32 to i8" + SIGNED, "warning", "are zeros: for -1 it gives 255 instead of -1"),
    ("%x = arith.addi %byte, %byte : i8" + SIGNED, "information", "only if the arith.addi before it never wraps"),
    ("%x = arith.extui %byte : i8 to i64" + TO_I64, "warning", "for 255 it gives 4294967295 instead of 255"),
    # The conversion folds the two into one.
    ("%w = arith.extui %byte : i8 to i32\n%x = arith.extui %w : i32 to i64" + TO_I64, "warning", "the i8 %byte"),
    ("%w = arith.extui %byte : i8 to i32\n%x = arith.trunci %w : i32 to i8" + UNSIGNED, "warning", "of its sign"),
    (
        "%w = arith.extsi %word : i32 to i64\n%y = arith.muli %w, %w : i64\n%x = arith.trunci %y : i64 to i8" + SIGNED,
        "information",
        "only if the arith.trunci before it never wraps",
    ),
    ("%x = arith.shrui %byte, %seven : i8" + UNSIGNED, "warning", "arith.shrui reads all 32 bits"),
    (
        """%cut = arith.trunci %word : i32 to i8
        %less = arith.cmpi slt, %byte, %cut : i8
        %r = arith.uitofp %less : i1 to f32"""
        + KEEP,
        "warning",
        "the i8 %cut, and the upper bits are zeros",
    ),
    (
        """%x = scf.for %k = %zero to %one step %one iter_args(%sum = %byte) -> (i8) {
          %more = arith.muli %sum, %byte : i8
          scf.yield %more : i8
        }"""
        + SIGNED,
        "information",
        "arith.muli before it never wraps",
    ),
    (
        """%pair = vector.from_elements %byte, %byte, %seven : vector<3xi8>
        %x = vector.extract %pair[%n] : i8 from vector<3xi8>"""
        + UNSIGNED,
        "warning",
        "copies of its sign",
    ),
    ("%low, %x = arith.mulsi_extended %byte, %byte : i8" + SIGNED, "warning", "second result of arith.mulsi_extended"),
    (
        "%half = arith.truncf %float : f32 to f16\n%r = arith.extf %half : f16 to f32" + KEEP,
        "information",
        "does not round",
    ),
    ("%x = memref.atomic_rmw addi %seven, %bytes[%i] : (i8, memref<32xi8>) -> i8", "warning", "whole word"),
    ("%x = index.floordivs %n, %i" + FROM_INDEX, "warning", "for 0 and 2 it gives -1 instead of 0"),
    ("%r = math.expm1 %float : f32" + KEEP, "information", "becomes exp(x) - 1"),
    ("%r = math.powf %float, %float : f32" + KEEP, "information", "for 0 and 0 it gives 0 instead of 1"),
    (
        "%big = arith.constant 3000000000 : index\n%x = arith.minsi %big, %i : index" + FROM_INDEX,
        "warning",
        "-1294967296",
    ),
    (
        """%size = arith.constant 100000 : index
        %area = arith.muli %size, %size : index
        %end = arith.addi %area, %i : index
        %x = arith.divui %end, %size : index"""
        + FROM_INDEX,
        "warning",
        "10000000000 becomes 1410065408 for the arith.divui",
    ),
    (loop() + KEEP, "information", "%n must be above %zero"),
    (loop(upper="%i") + KEEP, "warning", "does not run for thread 0"),
    (loop("%i", "%one") + KEEP, "warning", "does not run for thread 1"),
    (loop("%one", "%one") + KEEP, "warning", "never runs"),
    (exchange("%mirror"), "warning", "thread 0 may miss what thread 31 wrote to %words[31]"),
]
RIGHT = [
    "%x = arith.ori %byte, %seven : i8" + SIGNED,
    "%x = arith.andi %byte, %seven : i8" + UNSIGNED,
    "%x = arith.trunci %word : i32 to i8" + UNSIGNED,
    "%w = arith.index_cast %i : index to i32\n%x = arith.trunci %w : i32 to i8" + SIGNED,
    "%x = arith.addi %byte, %byte overflow<nsw> : i8" + SIGNED,
    "%small = arith.remsi %byte, %seven : i8\n%x = arith.addi %small, %seven : i8" + SIGNED,
    "%sum = arith.addi %byte, %byte : i8\n%w = arith.extsi %sum : i8 to i32\n%r = arith.sitofp %w : i32 to f32" + KEEP,
    "%w = arith.extsi %byte : i8 to i32\n%x = arith.trunci %w : i32 to i8" + SIGNED,
    "%w = arith.extui %byte : i8 to i64\n%x = arith.trunci %w : i64 to i8" + SIGNED,
    "%x = arith.index_cast %i : index to i8" + SIGNED,
    "%unused = arith.uitofp %byte : i8 to f32",
    "%x = arith.constant -1 : i8" + UNSIGNED,
    "%x, %high = arith.mulsi_extended %byte, %byte : i8\nmemref.store %x, %bytes[%i] : memref<32xi8>",
    "%w = arith.remsi %word, %word : i32\n%r = arith.sitofp %w : i32 to f32" + KEEP,
    "%two = arith.constant 2.0 : f32\n%r = math.powf %float, %two : f32" + KEEP,
    "%mask = arith.constant 4294967295 : index\n%x = arith.andi %mask, %n : index" + FROM_INDEX,
    "%big = arith.constant 3000000000 : index\n%x = arith.divui %big, %n : index" + FROM_INDEX,
    loop(),
    "%end = arith.constant 32 : index\n" + loop("%i", "%end") + KEEP,
    "%end = arith.addi %n, %one : index\n" + loop("%n", "%end") + KEEP,
    "%some = arith.cmpi sgt, %n, %i : index\nscf.if %some {\n" + loop("%i") + KEEP + "\n}",
    loop(result="%s") + "\n%none = arith.cmpi sge, %zero, %n : index\n%r = arith.select %none, %float, %s : f32" + KEEP,
    exchange("%same"),
    exchange("%mirror", "spirv.MemoryBarrier <Workgroup>, <AcquireRelease|UniformMemory>\ngpu.barrier"),
]


@pytest.mark.parametrize(("body", "severity", "part"), WRONG)
def test_it_is_reported(body, severity, part):
    [message] = said(text_of(body))
    assert message.startswith(severity)
    assert part in message


@pytest.mark.parametrize("body", RIGHT)
def test_it_is_right(body):
    assert said(text_of(body)) == []


def load(memref, index="%i"):
    return text_of(f"%v = memref.load %m[{index}] : {memref}", f"%m: {memref}")


@pytest.mark.parametrize(
    ("text", "part"),
    [
        (load("memref<32xf16>"), "f16 is read as f32, so each access takes the bytes of 2 elements"),
        (load("memref<32xbf16>"), "give the target BFloat16TypeKHR and StorageBuffer16BitAccess"),
        (load("memref<32xvector<2xi8>>"), "is read as vector<2xi32>"),
        (load("memref<32xf16, $Workgroup>"), "an array of only 16"),
        (load("memref<64xf16, $Workgroup>"), None),
        (load("memref<3xi8>", "%n"), "pad the buffer to 4 elements"),
        (load("memref<33xi16>"), None),
        (load("memref<3xi8, $Workgroup>", "%n"), None),
        (load("memref<?xi8>"), "information the target packs i8 into words"),
        (load("memref<32xindex>"), "must lay this buffer out as i32"),
        (load("memref<32xindex, $Workgroup>"), None),
        (text_of("", "%scale: f16"), "must pass %scale as f32"),
        (text_of(SIGNED, "%x: i8"), "only if the host passes the i8 extended"),
    ],
)
def test_what_the_host_must_know(text, part):
    assert [part in message for message in said(text)] == ([True] if part else [])


def test_16_bit_storage_without_the_extension_for_bf16_converts_and_is_wrong():
    text = load("memref<32xbf16>").replace("Int64", "StorageBuffer16BitAccess")
    [message] = said(text)
    assert "bf16 is read as f32" in message


def test_what_hangs_on_outside_data_is_said_once_for_each_function():
    [finding] = findings(text_of(f"{loop(result='%s')}\n{loop()}\n%t = arith.addf %r, %s : f32"))
    assert len(finding.notes) == 1


def test_it_follows_the_release():
    text = text_of(loop(upper="%i") + KEEP)
    assert [len(said(text, release=release)) for release in (17, 18, 22, 23, 24)] == [1, 1, 1, 0, 0]
    text = text_of("%w = arith.extui %byte : i8 to i32\nmemref.store %w, %words[%i] : memref<32xi32>")
    assert [len(said(text, release=release)) for release in (17, 19)] == [1, 0]


def test_it_follows_the_pipeline():
    text = text_of("%big = arith.constant 3000000000 : index\n%x = arith.minsi %big, %i : index" + FROM_INDEX)
    assert said(text, pipeline=WIDE_INDEX) == []
    text = text_of("%w = arith.extui %byte : i8 to i32\n%x = arith.extsi %w : i32 to i64" + TO_I64)
    assert [len(said(text, pipeline=pipeline)) for pipeline in (None, CANONICALIZED)] == [0, 1]
    assert said(text_of(loop(upper="%i") + KEEP), pipeline="some-pass-of-a-fork,convert-gpu-to-spirv") == []


def test_a_plain_function_is_judged_by_the_passes_that_convert_it():
    text = """module attributes {spirv.target_env = #spirv.target_env<
        #spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
      func.func @first(%m: memref<8xf16, #spirv.storage_class<StorageBuffer>>, %i: index) -> f16 {
        %v = memref.load %m[%i] : memref<8xf16, #spirv.storage_class<StorageBuffer>>
        return %v : f16
      }
    }"""
    assert [len(said(text, pipeline=pipeline)) for pipeline in (None, "convert-memref-to-spirv")] == [0, 1]


def test_a_kernel_for_opencl_is_judged_where_it_becomes_the_same_ops():
    body = "%x = arith.trunci %word : i32 to i8\n%y = arith.sitofp %x : i8 to f32\n%r = math.expm1 %y : f32" + KEEP
    [message] = said(kernel(body, "%word: i32, %floats: memref<32xf32>", KERNEL))
    assert "arith.sitofp" in message


def test_adding_16_bit_storage_keeps_the_other_buffers_convertible():
    text = text_of(
        "%h = memref.load %m[%i] : memref<32xf16>\n%s = memref.load %k[%i] : memref<32xi16>",
        "%m: memref<32xf16>, %k: memref<32xi16>",
        SHADER,
    )
    analysis = analyse(text)
    [finding] = [diagnostic for diagnostic in analysis.diagnostics() if diagnostic.code == "miscompiled"]
    [fix] = Fixer(analysis).fixes(finding)
    assert fix.title.startswith("Add Float16, StorageBuffer16BitAccess and Int16 to the target (emulated types become")
    assert not fix.safe
    assert said(apply_edits(text, fix.edits)) == []


def test_the_fix_says_when_other_modules_require_the_same_alias():
    text = text_of("%h = memref.load %m[%i] : memref<32xf16>", "%m: memref<32xf16>", SHADER)
    triple = re.search(r"#spirv\.vce<.*?>", text)[0]
    text = f"#vce = {triple}\nspirv.module Logical GLSL450 requires #vce {{}}\n{text.replace(triple, '#vce')}"
    analysis = analyse(text)
    [finding] = [diagnostic for diagnostic in analysis.diagnostics() if diagnostic.code == "miscompiled"]
    [fix] = Fixer(analysis).fixes(finding)
    assert "also changes the 'requires' of 1 module" in fix.title


@pytest.mark.parametrize("body", [WRONG[number][0] for number in (4, 9, 18, 20, 23)])
def test_after_any_edit_it_says_what_a_fresh_open_says(body):
    text = text_of(body)
    analysis, lines = analyse(text), text.split("\n")
    whole = analysis.diagnostics()
    for number, line in enumerate(lines):
        for kept in 0, len(line) - 2:
            start = Position(number, max(kept, 0))
            analysis.edit(Range(start, Position(number, len(line))), "")
            edited = "\n".join([*lines[:number], line[: start.column], *lines[number + 1 :]])
            assert analysis.diagnostics() == analyse(edited).diagnostics()
            analysis.edit(Range(start, start), line[start.column :])
            assert analysis.diagnostics() == whole


@pytest.mark.parametrize(
    ("line", "part", "is_emulated"),
    [
        ("%r = arith.$0addi %byte, %byte : i8", "i8 is emulated with i32", True),
        ("%r = arith.$0uitofp %byte : i8 to f32", "right only if they are zero-extended", False),
        ("%r = arith.$0cmpi eq, %byte, %byte : i8", "sign-extended or zero-extended", False),
        ("%r = memref.$0load %m[%i] : memref<32xf16>", "✗ It computes something else, since the target lacks", False),
        ("%r = arith.$0remsi %word, %word : i32", "for -2147483648 and 3 it gives 2 instead of -2", False),
    ],
)
def test_hover_calls_an_emulation_one_only_if_it_is_right(line, part, is_emulated):
    text = hover(*at_cursor(text_of(line, "%m: memref<32xf16>")), True).text
    assert part in text
    assert ("emulated" in text) == is_emulated


def test_each_op_that_is_wrong_though_the_target_lacks_nothing_has_its_words():
    """But for those on index, whose width is the target's to choose, and the loop, which has its own rule."""
    unexplained = {
        op
        for op in jsonlines.index(DATA.read_text())["op"]
        for release in RELEASES
        for case, results in behaviours_of(op, release).items()
        if not case.lacking and not re.search(r"index|i4", case.types)
        if any(not behaviour.right and not behaviour.orders for behaviour in results.values())
    }
    assert unexplained == {"arith.remsi", "math.expm1", "math.log1p", "math.powf"}
    assert unexplained <= CORNERS.keys()
