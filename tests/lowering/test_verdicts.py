"""What is said about each kind of kernel that does not convert, and that mlir-opt agrees."""

import re

import pytest
from gpu_kernels import ABI, KERNEL, SHADER, converts, kernel
from marks import analyse, at_cursor, check

from spv_lsp.ide.hover.words import hover
from spv_lsp.text.source import Position, Range, TextEdit

RICH = "v1.6, [Shader, Float16, Float64, Int64, GroupNonUniformArithmetic, GroupNonUniformShuffle], []"
MATRICES = "v1.6, [Shader, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]"
TILE = '!gpu.mma_matrix<16x16xf32, "COp">'
LOAD_TILE = f"%t = gpu.subgroup_mma_load_matrix %m[%i, %i] {{leadDimension = 16 : index}} : memref<16x16xf32> -> {TILE}"
ROW = "memref<8xf32, strided<[1], offset: ?>>"
VIEW = f"%row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<4x8xf32> to {ROW}\n%v = memref.load %row[%i] : {ROW}"
MASKED = ": vector<4xi1> -> vector<4xf32>"
MASK_ARGUMENTS = "%m: memref<vector<4xf32>>"
MASK = """%v = memref.load %m[] : memref<vector<4xf32>>
%k = arith.cmpf olt, %v, %v : vector<4xf32>
%r = vector.mask %k"""


def said(text, **options):
    """Of the conversion alone. `converts` runs the passes of math and the like, so they need not be named."""
    shown = analyse(text, severities={"out-of-bounds": None, "miscompiled": None}, **options).diagnostics()
    beside_the_point = re.compile(r"not convert (?!func)|--spirv-update-vce").search
    return [(one.code, one.message) for one in shown if one.severity != "hint" and not beside_the_point(one.message)]


def atomic(kind, of="i32", place=""):
    memref = f"memref<4x{of}{place}>"
    return f"%r = memref.atomic_rmw {kind} %x, %m[%i] : ({of}, {memref}) -> {of}", f"%m: {memref}, %x: {of}"


def load(memref, indices="%i"):
    return f"%v = memref.load %m[{indices}] : {memref}", f"%m: {memref}"


REFUSED = [
    (
        "%r = math.sin %x : f64",
        "%x: f64",
        RICH,
        "for f16 or f32, but not for f64, which spirv.GL.Sin does not take",
    ),
    ("%r = math.erf %x : f32", "%x: f32", SHADER, "only in a kernel, to spirv.CL.erf"),
    ("%r = index.maxs %i, %zero", "", KERNEL, "use arith.maxsi"),
    ('gpu.printf "%d", %i : index', "", SHADER, "only in a kernel"),
    ("%c = gpu.cluster_id x", "", SHADER, "no clusters of workgroups"),
    ("%r = gpu.subgroup_reduce xor %x : (i32) -> i32", "%x: i32", RICH, "no pattern for 'xor'; combine the values"),
    ("%r = gpu.subgroup_reduce add %x cluster(size = 2, stride = 2) : (i32) -> i32", "%x: i32", RICH, "a stride"),
    ("%w = arith.constant 16 : i32\n%r:2 = gpu.shuffle xor %w, %w, %w : i32", "", RICH, "the constant 32"),
    (
        "%s = gpu.subgroup_size : index\n%w = arith.index_cast %s : index to i32\n"
        "%r:2 = gpu.shuffle xor %w, %w, %w : i32",
        "",
        RICH,
        "not the result of arith.index_cast",
    ),
    (
        f"{LOAD_TILE}\n%e = gpu.subgroup_mma_extract_thread_local %t[%i] : {TILE} -> f32",
        "%m: memref<16x16xf32>",
        MATRICES,
        "a constant",
    ),
    (*atomic("addf", "f32"), SHADER, "no pattern for 'addf'"),
    (*atomic("addi"), KERNEL, "only for memory in Workgroup, not in CrossWorkgroup"),
    (*load("memref<?x?xf32>", "%i, %i"), SHADER, "only the first size of its memref may be ?"),
    ("%w = arith.addi %n, %n : i32\n%r:2 = gpu.shuffle xor %n, %n, %w : i32", "%n: i32", RICH, "result of arith.addi"),
    ("", "%t: !gpu.async.token", SHADER, "has no SPIR-V type"),
    ("", "%m: memref<*xf32>", SHADER, "unknown rank"),
    ("", "%m: memref<4xf32, 2>", SHADER, "the memory space 2 has no storage class"),
    ("", "%m: memref<4xf32, #gpu.address_space<global>>", KERNEL, "write #spirv.storage_class<CrossWorkgroup>"),
    ("", f"%m: {ROW}", SHADER, "a dynamic offset or stride"),
    (
        "",
        "%a: memref<4xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}, %b: f32",
        SHADER,
        "all or none",
    ),
    ("%m = memref.alloc() : memref<4xf32>", "", SHADER, "only for memory in Workgroup, not in StorageBuffer"),
    ("%m = memref.alloca() : memref<4xf32, $Workgroup>", "", SHADER, "only for memory in Function"),
    ("%m = memref.alloc(%i) : memref<?xf32, $Workgroup>", "", SHADER, "a fixed size"),
    ("%v = vector.broadcast %x : f32 to vector<5xf32>", "%x: f32", SHADER, "SPIR-V has no vector<5xf32>"),
    (
        "%v = vector.broadcast %x : i32 to vector<4xi32>\n%r = vector.reduction <or>, %v : vector<4xi32> into i32",
        "%x: i32",
        SHADER,
        "'or'",
    ),
    ("%c = arith.constant 4294967296 : index", "", SHADER, "cannot hold this value"),
]


@pytest.mark.parametrize(("body", "arguments", "triple", "part"), REFUSED)
def test_what_is_refused_under_any_capabilities(body, arguments, triple, part):
    text = kernel(body, arguments, triple)
    ((code, message),) = said(text)
    assert code == "not-convertible" and part in message
    assert not converts(text)


@pytest.mark.parametrize(
    ("body", "arguments", "earlier_pass"),
    [
        (VIEW, "%m: memref<4x8xf32>", "--fold-memref-alias-ops"),
        ("%r = arith.ceildivsi %i, %n : index", "%n: index", "--arith-expand"),
        ("%two = arith.constant 2 : index\n%r = arith.floordivsi %i, %two : index", "", "--arith-expand"),
        ("%r = math.exp2 %x : f32", "%x: f32", "--math-expand-ops"),
        (
            "%a = affine.apply affine_map<(d) -> (d * 2)>(%i)\n%b = affine.min affine_map<(d) -> (d, 4)>(%a)",
            "",
            "--lower-affine",
        ),
        (
            "%d = memref.cast %m : memref<4xf32> to memref<?xf32>\nmemref.store %x, %d[%i] : memref<?xf32>",
            "%m: memref<4xf32>, %x: f32",
            "--canonicalize",
        ),
    ],
)
def test_the_pass_that_is_named_does_help(body, arguments, earlier_pass):
    text = kernel(body, arguments)
    ((code, message),) = said(text)
    assert code == "needs-earlier-pass" and f"run {earlier_pass}" in message
    assert not converts(text) and converts(text, earlier_pass)


@pytest.mark.parametrize(
    ("body", "arguments", "part"),
    [
        ("%v = vector.broadcast %x : f32 to vector<2x2xf32>", "%x: f32", "several dimensions"),
        (
            "%v = vector.transfer_read %m[%i], %x : memref<8xf32>, vector<4xf32>",
            "%m: memref<8xf32>, %x: f32",
            "memref.load",
        ),
        ("%n = memref.dim %m, %zero : memref<?x4xf32>", "%m: memref<?x4xf32>", "pass the size as an argument"),
        (f"{MASK}, %v {{ vector.yield %v : vector<4xf32> }} {MASKED}", MASK_ARGUMENTS, "arith.select"),
        (
            f"{MASK} {{ vector.reduction <add>, %v : vector<4xf32> into f32 }} : vector<4xi1> -> f32",
            MASK_ARGUMENTS,
            "arith.select",
        ),
        ("scf.index_switch %i\ndefault {\n}", "", "a chain of scf.if"),
    ],
)
def test_what_no_pass_of_mlir_opt_rewrites(body, arguments, part):
    text = kernel(body, arguments)
    ((code, message),) = said(text)
    assert code == "needs-earlier-pass" and part in message
    assert not converts(text)


@pytest.mark.parametrize(
    ("body", "arguments", "triple", "missing"),
    [
        (LOAD_TILE, "%m: memref<16x16xf32>", MATRICES.replace(", CooperativeMatrixKHR", ""), "CooperativeMatrixKHR"),
        ("%v = vector.broadcast %x : f32 to vector<8xf32>", "%x: f32", KERNEL, "Vector16"),
        (*load("memref<4xi8>"), KERNEL, "Int8"),
        (*load("memref<4xf16>"), "v1.3, [Shader, StorageBuffer16BitAccess], []", "Float16"),
        ('gpu.printf "%d", %i : index', "", KERNEL, "Int8"),
        ("", "", "v1.3, [Kernel], []", "Addresses"),
    ],
)
def test_the_capability_that_is_named_does_help(body, arguments, triple, missing):
    text = kernel(body, arguments, triple)
    ((code, message),) = said(text)
    assert code == "missing-capability" and missing in message
    mended = kernel(body, arguments, triple.replace("], [", f", {missing}], ["))
    assert said(mended) == []
    assert not converts(text) and converts(mended)


@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        ("%n = memref.dim %m, %zero : memref<4x?xf32>", "%m: memref<4x?xf32>"),
        ("%a = arith.constant 7 : i32\n%b = arith.constant 2 : i32\n%r = arith.ceildivsi %a, %b : i32", ""),
        ("%one = arith.constant 1 : index\n%r = arith.ceildivui %i, %one : index", ""),
        ("%r = affine.min affine_map<() -> (4, 8)>()", ""),
        (f"{MASK} {{ vector.yield %v : vector<4xf32> }} {MASKED}", MASK_ARGUMENTS),
        ("%r = gpu.subgroup_reduce xor %x cluster(size = 1) : (i32) -> i32", "%x: i32"),
        load("memref<?x4xf32>", "%i, %i"),
        load("memref<4xf32, strided<[2], offset: 3>>"),
        load("memref<4xf32, affine_map<(d) -> (d * 2)>>"),
        load("memref<4xi8>"),
        ("%all = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32>", "%m: memref<4xf32>"),
        ("%one = arith.constant dense<1.0> : vector<1x1xf32>", ""),
        ("%m = memref.alloc() : memref<4xf32, 3>", ""),
    ],
)
def test_what_folds_or_converts_gets_no_message(body, arguments):
    text = kernel(body, arguments)
    assert said(text) == []
    assert converts(text)


@pytest.mark.parametrize(("of", "expected"), [("f16", []), ("i8", []), ("i64", ["Int64", "Int64"])])
def test_a_blocks_arguments_are_judged_with_the_ops_that_pass_them(of, expected):
    body = f"""%go = arith.cmpi eq, %i, %zero : index
      %r = scf.while (%a = %x) : ({of}) -> {of} {{
        scf.condition(%go) %a : {of}
      }} do {{
      ^body(%b: {of}):
        scf.yield %b : {of}
      }}"""
    text = kernel(body, f"%x: {of}")
    assert [message.split()[-1] for _, message in said(text)] == expected
    assert converts(text) == (not expected)


def test_the_word_at_fault_is_underlined():
    body = """%r = gpu.all_reduce xor %n {} : (i32) -> i32
      //                  ^^^ error not-convertible: no pattern for 'xor'
      %w = arith.extsi %n : i32 to i128
      //                           ^^^^ error not-convertible: SPIR-V has no i128
      %s = arith.addi %w, %w : i128"""
    check(kernel(body, "%n: i32"))


def test_buffers_in_a_kernels_head():
    text = kernel(load("memref<4xf32, 3>")[0], tail=f"workgroup(%m: memref<4xf32, 3>) kernel {ABI}")
    ((code, message),) = said(text)
    assert code == "not-convertible" and "memref.alloc in" in message
    assert not converts(text)


@pytest.mark.parametrize(
    ("helper", "code"),
    [
        ("gpu.func @helper() {\ngpu.return\n}", "not-convertible"),
        ("func.func @helper() {\nreturn\n}", "needs-earlier-pass"),
    ],
)
def test_a_function_beside_a_kernel(helper, code):
    text = kernel("", beside=helper)
    assert [found for found, _ in said(text)] == [code]
    assert not converts(text)


def test_the_pass_that_is_named_for_a_helper_does_help():
    helper = "func.func private @same(%x: f32) -> f32 {\nreturn %x : f32\n}"
    text = kernel("%r = func.call @same(%x) : (f32) -> f32", "%x: f32", beside=helper)
    ((_, message),) = said(text)
    assert message.endswith("; run --convert-func-to-spirv on the gpu.module first")
    assert converts(text, "--convert-func-to-spirv") and not converts(text, "--inline")


ONE = "vector<1xf32>"


@pytest.mark.parametrize(
    ("body", "arguments", "way"),
    [
        ("%a = index.add %i, %i\n%b = index.mul %a, %i", "", "use the op of the arith dialect"),
        ("%d = arith.addf %x, %x : f16\n%r = math.exp %d : f16", "%x: f16", "give the target Float16"),
        ("cf.br ^next(%x : i8)\n^next(%y: i8):", "%x: i8", "give the target Int8"),
        *(
            (f"%v = memref.load %m[%i] : memref<4x{ONE}>\n{use}", f"%m: memref<4x{ONE}>", "use a scalar")
            for use in (f"%r = math.exp %v : {ONE}", f"cf.br ^next(%v : {ONE})\n^next(%y: {ONE}):")
        ),
        (
            "%c = memref.load %m[%i] : memref<4xcomplex<f32>>\n%r = complex.re %c : complex<f32>",
            "%m: memref<4xcomplex<f32>>",
            "keep the two parts in a vector",
        ),
    ],
)
def test_a_cast_that_is_left_between_two_passes(body, arguments, way):
    text = kernel(body, arguments)
    ((code, message),) = said(text)
    assert code == "needs-earlier-pass" and "leaves a cast" in message and way in message
    assert not converts(text)


@pytest.mark.parametrize(
    ("body", "arguments", "triple"),
    [
        ("%r = math.exp %x : f16", "%x: f16", "v1.3, [Shader, Float16, StorageBuffer16BitAccess], []"),
        ("%z = index.constant 0\n%r = index.add %i, %z", "", SHADER),
        ("%one = arith.constant 1 : index\n%r = index.mul %one, %i", "", SHADER),
        ("%r = index.cmp slt(%i, %i)", "", SHADER),
        ("%w = arith.extf %x : f16 to f32\n%r = math.exp %w : f32", "%x: f16", SHADER),
        ("%c = complex.create %x, %x : complex<f32>\n%r = complex.re %c : complex<f32>", "%x: f32", SHADER),
    ],
)
def test_no_cast_is_left_where_the_types_between_passes_stay(body, arguments, triple):
    text = kernel(body, arguments, triple)
    assert said(text) == []
    assert converts(text)


def applied(text, edit: TextEdit):
    lines = text.split("\n")
    line, column = edit.range.start
    lines[line] = lines[line][:column] + edit[1] + lines[line][column:]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("tail", "triple", "written", "preferred"),
    [
        ("kernel", SHADER, "<workgroup_size = [64, 1, 1]>", False),
        ("kernel attributes {known_block_size = array<i32: 8, 4, 1>}", SHADER, "<workgroup_size = [8, 4, 1]>, ", True),
        ("kernel", KERNEL, "#spirv.entry_point_abi<>", True),
    ],
)
def test_the_fix_for_a_kernel_without_an_abi(tail, triple, written, preferred):
    text = kernel("", triple=triple, tail=tail)
    (found,) = analyse(text).diagnostics()
    (fix,) = found.fixes
    mended = applied(text, *fix.edits)
    assert (found.code, fix.preferred) == ("needs-earlier-pass", preferred)
    assert written in mended and said(mended) == []
    assert not converts(text) and converts(mended)


def test_each_release_has_its_own_answer():
    text = kernel(
        "%w = arith.constant 32 : i32\n%r:2 = gpu.shuffle up %w, %w, %w : i32",
        triple="v1.3, [Shader, GroupNonUniformShuffleRelative], []",
    )
    assert [[code for code, _ in said(text, release=release)] for release in (19, 21)] == [["not-convertible"], []]


def test_host_code_gets_no_verdict():
    host = f"func.func @host(%m: memref<4x8xf32>, %i: index) {{\n{VIEW}\nreturn\n}}\n  gpu.module"
    assert said(kernel("").replace("  gpu.module", host)) == []


def test_a_further_target_gets_a_warning():
    targets = ", ".join(f"#spirv.target_env<#spirv.vce<{one}>, #spirv.resource_limits<>>" for one in (KERNEL, SHADER))
    text = kernel("%r = math.erf %x : f32", "%x: f32").replace("@kernels", f"@kernels [{targets}]")
    (found,) = analyse(text, severities={"needs-earlier-pass": None}).diagnostics()
    assert (found.severity, found.code) == (
        "warning",
        "not-convertible",
    ) and "for target 2 of the module" in found.message


def test_verdicts_follow_edits():
    body = f"""{VIEW}
      %w = arith.constant 16 : i32
      %r:2 = gpu.shuffle xor %w, %w, %w : i32
      %n = memref.dim %m, %zero : memref<4x8xf32>
      %tile = memref.alloc() : memref<64xf32, 3>
      %e = math.erf %v : f32"""
    helper = "func.func @helper() {\nreturn\n}"
    text = kernel(body, "%m: memref<4x8xf32>", RICH, "Vulkan", "max_compute_shared_memory_size = 128", beside=helper)
    analysis, lines = analyse(text), text.split("\n")
    whole = analysis.diagnostics()
    assert {"not-convertible", "needs-earlier-pass", "resource-limit"} <= {found.code for found in whole}
    for number, line in enumerate(lines):
        start = Position(number, 0)
        analysis.edit(Range(start, Position(number, len(line))), "")
        assert analysis.diagnostics() == analyse("\n".join([*lines[:number], "", *lines[number + 1 :]])).diagnostics()
        analysis.edit(Range(start, start), line)
        assert analysis.diagnostics() == whole


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("%r = math.$0exp %x : f32", ["`math.exp` becomes `spirv.GL.Exp` in `--convert-math-to-spirv`"]),
        (
            "%r = arith.$0truncf %x : f32 to f16",
            ["disappears", "f16 is held in an f32, since the target lacks Float16", "does not round"],
        ),
        ("%r = gpu.$0lane_id", ["the built-in `SubgroupLocalInvocationId`", "✗ capability"]),
        ("%r = math.$0erf %x : f32", ["✗ math.erf cannot be lowered"]),
        ("%r = math.$0exp2 %x : f32", ['run --math-expand-ops="ops=exp2" first']),
    ],
)
def test_hover_gives_the_verdict(line, parts):
    text = hover(*at_cursor(kernel(line, "%x: f32")), True).text
    assert [part for part in parts if part not in text] == []


def test_hover_in_host_code_names_the_usual_result():
    text = hover(*at_cursor("func.func @f(%x: f32) {\n%r = math.$0sqrt %x : f32\nreturn\n}"), True).text
    assert "usually becomes `spirv.GL.Sqrt`" in text
