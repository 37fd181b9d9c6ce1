"""The messages on a kernel's own faults, and valid kernels that come close to one."""

from dataclasses import replace

import pytest
from gpu_kernels import kernel
from marks import analyse, replace_first
from tools import mlir_opt

from spv_lsp.devices.device import Limits
from spv_lsp.devices.presets import preset
from spv_lsp.text.source import Position, Range, apply_edits

CODES = ("out-of-bounds", "divergent-barrier", "data-race", "launch-size", "resource-limit")
TILE, DATA = "memref<32xf32, $Workgroup>", "memref<32xf32>"
START = "".join(f"%c{number} = arith.constant {number} : index\n" for number in (1, 2, 16, 31, 32, 1000)) + (
    f"%tile = memref.alloc() : {TILE}\n%own = memref.load %data[%i] : {DATA}\n"
    "%next = arith.addi %i, %c1 : index\n%mirror = arith.subi %c31, %i : index\n"
    "%low = arith.cmpi ult, %i, %c16 : index\n%some = arith.cmpi ult, %i, %n : index\n"
    "%any = arith.cmpi ult, %zero, %n : index\n"
)
WRITE, READ = f"memref.store %own, %tile[%i] : {TILE}\n", f"%other = memref.load %tile[%mirror] : {TILE}\n"
BARRIER = "gpu.barrier\n"
HALVES = "%half = arith.divui %i, %c2 : index\n%j = arith.divui %i, %c2 : index\n"
FLOATS = "%f1 = arith.constant 1.0 : f32\n%f2 = arith.constant 2.0 : f32\n"


def text_of(body, **options):
    return kernel(START + body, f"%data: {DATA}, %n: index", **options)


def faults(text):
    return [one for one in analyse(text).diagnostics() if one.code in CODES]


def said(text):
    return [f"{one.severity} {one.message}" for one in faults(text)]


def load(index):
    return f"%loaded = memref.load %data[{index}] : {DATA}\n"


def when(condition, body):
    return f"scf.if {condition} {{\n{body}}}\n"


def stores(value, index):
    return f"memref.store {value}, %tile[{index}] : {TILE}\n"


def loop(upper, body, lower="%zero", step="%c1"):
    return f"scf.for %k = {lower} to {upper} step {step} {{\n{body}}}\n"


@pytest.mark.parametrize(
    ("body", "start"),
    [
        (
            "%j = arith.subi %i, %c1 : index\n" + load("%j"),
            "warning thread 0 reads before the start of %data: %j is -1",
        ),
        (
            loop("%c1000", "%j = arith.divui %k, %c31 : index\n" + load("%j")),
            "warning thread 0 reads past the end of %data: %j is 32 when %k is 998",
        ),
        (
            f"%v = vector.load %data[%i] : {DATA}, vector<4xf32>",
            "warning thread 29 reads past the end of %data: %i is 29, but 4 elements",
        ),
        (when("%any", load("%next")), "information if %any leads here, thread 31 reads past the end"),
        (
            "%j = affine.apply affine_map<(d0)[s0] -> ((d0 + 3) floordiv 2 * s0 - 1)>(%i)[%c2]\n" + load("%j"),
            "warning thread 31 reads past the end of %data: %j is 33",
        ),
        (
            f"%size = memref.dim %data, %zero : {DATA}\n" + load("%size"),
            "warning thread 0 reads past the end of %data: %size is 32",
        ),
        ("scf.index_switch %i\ncase 3 {\ngpu.barrier\nscf.yield\n}\ndefault {\n}\n", "warning only 1 of 32 threads"),
        (loop("%i", BARRIER), "warning only 31 of 32 threads reach this gpu.barrier"),
        (
            when("%low", "%sum = gpu.all_reduce add %own uniform {} : (f32) -> f32\n"),
            "warning only 16 of 32 threads reach this gpu.all_reduce",
        ),
        (
            "%one = arith.cmpi eq, %i, %zero : index\n"
            + when("%one", "%s = gpu.subgroup_reduce add %own uniform : (f32) -> f32\n"),
            "warning only 1 of 32 threads",
        ),
        (
            when("%some", BARRIER),
            "information gpu.barrier needs all threads of the workgroup, so %some must be the same",
        ),
        (
            loop("%n", BARRIER, lower="%i", step="%c32"),
            "information gpu.barrier needs all threads of the workgroup, so the loop must run equally often",
        ),
        (READ + WRITE, "warning thread 0 writes %tile[0], which thread 31 reads"),
        (loop("%c1000", WRITE + BARRIER + READ), "warning thread 0 writes %tile[0], which thread 31 reads"),
        (loop("%n", WRITE + BARRIER + READ), "information if the loop runs that far, thread 0 writes %tile[0]"),
        (WRITE + when("%some", READ), "information if %some leads here, thread 0 reads %tile[31]"),
        (f"memref.store %own, %tile[%zero] : {TILE}", "warning thread 0 and thread 1 both write %tile[0]"),
        (HALVES + load("%mirror") + stores("%loaded", "%half"), "warning thread 0 and thread 1 both write %tile[0]"),
        (
            HALVES + load("%j") + stores("%loaded", "%half") + f"%r = memref.load %tile[%c1] : {TILE}",
            "warning thread 0 reads %tile[1], which thread 2 writes",
        ),
        (
            FLOATS + stores("%f1", "%i") + stores("%f2", "%mirror"),
            "warning thread 0 writes %tile[31], which thread 31 writes",
        ),
    ],
)
def test_fault(body, start):
    (message,) = said(text_of(body))
    assert message.startswith(start)


@pytest.mark.parametrize(
    "body",
    [
        when("%low", load("%next")),
        when("%some", load("%next")),
        loop("%n", load("%k")),
        load("%n"),
        "%j = affine.min affine_map<(d0) -> (d0 + 1, 31)>(%i)\n" + load("%j"),
        "%j = arith.select %low, %next, %i : index\n" + load("%j"),
        when("%any", BARRIER),
        "%all = arith.cmpi ult, %i, %c32 : index\n" + when("%all", BARRIER),
        "%w = arith.divui %i, %c32 : index\n%c = arith.cmpi ult, %w, %n : index\n" + when("%c", BARRIER),
        when("%low", "%sum = gpu.all_reduce add %own {} : (f32) -> f32\n"),
        when("%low", "%sum = gpu.subgroup_reduce add %own uniform : (f32) -> f32\n"),  # a subgroup may have 16 threads
        WRITE + f"%same = memref.load %tile[%i] : {TILE}",
        loop("%c1000", WRITE + BARRIER + READ + BARRIER),
        WRITE + when("%any", BARRIER) + READ,
        WRITE + "other.barrier\n" + READ,
        WRITE + "gpu.barr\n" + READ,
        f"%nought = arith.constant 0.0 : f32\nmemref.store %nought, %tile[%zero] : {TILE}",
        HALVES + load("%j") + "%twice = arith.addf %loaded, %loaded : f32\n" + stores("%twice", "%half"),
        HALVES + load("%j") + stores("%loaded", "%half") + f"%r = memref.load %tile[%half] : {TILE}",
        FLOATS + stores("%f1", "%i") + stores("%f1", "%mirror"),
        "%me = arith.cmpi eq, %i, %n : index\n" + when("%me", f"memref.store %own, %tile[%zero] : {TILE}\n"),
    ],
)
def test_no_fault(body):
    assert said(text_of(body)) == []


def test_an_affine_map_is_followed_through_its_alias_and_its_edits():
    analysis = analyse(
        "#map = affine_map<(d0) -> (d0 mod 4)>\n" + text_of("%j = affine.apply #map(%next)\n" + load("%j"))
    )
    assert not any(one.code in CODES for one in analysis.diagnostics())
    analysis.edit(Range(Position(0, 35), Position(0, 35)), "0")
    assert [one.code for one in analysis.diagnostics() if one.code in CODES] == ["out-of-bounds"]


def test_a_stated_subgroup_size_counts():
    body = when("%low", "%sum = gpu.subgroup_reduce add %own uniform : (f32) -> f32\n")
    assert "needs all of the subgroup: thread 16 does not" in said(text_of(body, limits="subgroup_size = 32"))[0]


@pytest.mark.parametrize(("model", "count"), [("GLCompute", 0), ("Kernel", 1)])
def test_a_subgroup_barrier_needs_all_threads_only_in_opencl(model, count):
    text = f"""spirv.module Logical GLSL450 {{
      spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
      spirv.func @main() "None" {{
        %a = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
        %i = spirv.Load "Input" %a : i32
        %two = spirv.Constant 2 : i32
        %low = spirv.ULessThan %i, %two : i32
        spirv.BranchConditional %low, ^wait, ^end
      ^wait:
        spirv.ControlBarrier <Subgroup>, <Subgroup>, <AcquireRelease|WorkgroupMemory>
        spirv.Branch ^end
      ^end:
        spirv.Return
      }}
      spirv.EntryPoint "{model}" @main, @id
      spirv.ExecutionMode @main "LocalSize", 64, 1, 1
    }}"""
    assert [fault.code for fault in faults(text)] == ["divergent-barrier"] * count


def test_a_barrier_in_a_callee_shows_the_branch_and_the_call():
    helper = "func.func @wait() {\ngpu.barrier\nreturn\n}"
    (fault,) = faults(text_of(when("%low", "func.call @wait() : () -> ()\n"), beside=helper))
    assert [note.message for note in fault.notes] == [
        "the threads part here: %i is 0 for thread 0, and 16 for thread 16",
        "it is reached through this call",
    ]


@pytest.mark.parametrize(
    ("body", "mended"),
    [
        (WRITE + when("%low", READ), WRITE + BARRIER + when("%low", READ)),
        (loop("%c2", WRITE + BARRIER + READ), loop("%c2", BARRIER + WRITE + BARRIER + READ)),
        (when("%low", WRITE + f"%other = memref.load %tile[%next] : {TILE}\n"), None),
    ],
)
def test_the_fix_puts_the_barrier_where_all_threads_pass(body, mended):
    (race,) = faults(text_of(body))
    assert [apply_edits(text_of(body), list(fix.edits)) for fix in race.fixes] == ([text_of(mended)] if mended else [])
    assert not any(fix.safe for fix in race.fixes)


def test_the_fix_is_in_the_syntax_of_release_15():
    text = """spv.module Logical GLSL450 requires #spv.vce<v1.0, [Shader], []> {
      spv.GlobalVariable @id built_in("LocalInvocationIndex") : !spv.ptr<i32, Input>
      spv.GlobalVariable @tile : !spv.ptr<!spv.array<4 x i32>, Workgroup>
      spv.func @main() "None" {
        %a = spv.mlir.addressof @id : !spv.ptr<i32, Input>
        %t = spv.mlir.addressof @tile : !spv.ptr<!spv.array<4 x i32>, Workgroup>
        %i = spv.Load "Input" %a : i32
        %p = spv.AccessChain %t[%i] : !spv.ptr<!spv.array<4 x i32>, Workgroup>, i32
        spv.Store "Workgroup" %p, %i : i32
        %all = spv.Load "Workgroup" %t : !spv.array<4 x i32>
        spv.Return
      }
      spv.EntryPoint "GLCompute" @main, @id
      spv.ExecutionMode @main "LocalSize", 4, 1, 1
    }"""
    (race,) = faults(text)
    mended = apply_edits(text, list(race.fixes[0].edits))
    assert faults(mended) == []
    assert mlir_opt(mended, release=15).stderr == ""


def host(body, kernel_body="", attributes=""):
    tail = (
        f"kernel attributes {{{attributes}spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>}}"
    )
    sizes = "".join(f"%c{number} = arith.constant {number} : index\n" for number in (1, 2, 32, 64, 70000))
    text = kernel(kernel_body, f"%data: {DATA}", api="Vulkan", tail=tail)
    return text.removesuffix("}\n") + f"func.func @host(%data: {DATA}) {{\n{sizes}{body}\nreturn\n}}\n}}\n"


def launch(blocks="%c1", threads="%c32"):
    sizes = f"blocks in ({blocks}, %c1, %c1) threads in ({threads}, %c1, %c1)"
    return f"gpu.launch_func @kernels::@main {sizes} args(%data : {DATA})\n"


def launch_of(body, blocks="%c1", threads="%c32"):
    grid = f"blocks(%bx, %by, %bz) in (%gx = {blocks}, %gy = %c1, %gz = %c1)"
    block = f"threads(%tx, %ty, %tz) in (%sx = {threads}, %sy = %c1, %sz = %c1)"
    return f"gpu.launch {grid} {block} {{\n{body}gpu.terminator\n}}"


BY_GLOBAL_ID = "%g = gpu.global_id x\n" + load("%g")


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (host(launch(), BY_GLOBAL_ID), None),
        (host(launch("%c2"), BY_GLOBAL_ID), "warning thread 0 of workgroup 1 reads past the end of %data: %g is 32"),
        (
            host(launch(threads="%c64")),
            "warning this launch asks for 64 threads along x, but @main is compiled with a workgroup size of [32,",
        ),
        (host("%t = arith.muli %c32, %c1 : index\n" + launch(threads="%t")), None),
        (
            host(launch("%c2"), attributes="known_grid_size = array<i32: 1, 1, 1>, "),
            "warning this launch asks for 2 workgroups along x",
        ),
        (host(launch_of(load("%tx"))), None),
        (host(launch_of(load("%tx"), threads="%c64")), "warning thread 32 reads past the end of %data"),
        (host(launch_of(load("%sx"))), "warning thread 0 reads past the end of %data: %sx is 32"),
        (host(launch_of(load("%bx"), blocks="%c64")), "warning thread 0 of workgroup 63 reads past the end"),
        (host(launch_of("%low = arith.cmpi ult, %tx, %c2 : index\n" + when("%low", BARRIER))), "warning only 2 of 32"),
    ],
    ids=range(10),
)
def test_launches(text, start):
    assert [message[: len(start or "")] for message in said(text)] == ([start] if start else [])


def test_a_grid_beyond_what_vulkan_promises():
    promise = "known_grid_size = array<i32: 70000, 1, 1>, "
    for text in (
        host(launch("%c70000"), attributes=promise),
        host("", attributes=promise),
        host(launch_of("", "%c70000")),
    ):
        (message,) = said(text)
        assert message.startswith("information the grid has 70000 workgroups along x, but Vulkan guarantees only 65535")


@pytest.mark.parametrize(("allowed", "severities"), [(65535, ["warning"]), (2**31 - 1, [])])
def test_a_device_decides_how_large_a_grid_may_be(allowed, severities):
    device = replace(preset("vulkan1.3"), limits=Limits(by_name={"maxComputeWorkGroupCount[0]": allowed}))
    diagnostics = analyse(host(launch("%c70000")), devices=(device,)).diagnostics()
    assert [one.severity for one in diagnostics if "maxComputeWorkGroupCount" in one.message] == severities


def test_a_threads_id_as_the_only_index_is_held_against_the_workgroup_after_each_edit():
    analysis = analyse(kernel(load("%i"), f"%data: {DATA}"))
    line = next(number for number, text in enumerate(analysis.source.lines) if "[32, 1, 1]" in text)
    column = analysis.source.lines[line].index("[32, 1, 1]") + 1
    for size, codes in ("33", ["out-of-bounds"]), ("32", []):
        analysis.edit(Range(Position(line, column), Position(line, column + 2)), size)
        assert [diagnostic.code for diagnostic in analysis.diagnostics()] == codes


@pytest.mark.parametrize(
    ("op", "fits", "passes", "fault"),
    [
        ("remui", 16, 17, "thread 16 reads past the end"),
        ("andi", 15, 16, "thread 16 reads past the end"),
        ("minui", 15, 16, "thread 16 reads past the end"),
        ("divsi", 2, 1, "thread 16 reads past the end"),
        ("minsi", 0, -1, "thread 0 reads before the start"),
    ],
)
def test_an_index_whose_range_fits_is_judged_again_after_each_edit(op, fits, passes, fault):
    body = f"%k = arith.constant {fits} : index\n%j = arith.{op} %i, %k : index\n"
    analysis = analyse(kernel(body + "%x = memref.load %few[%j] : memref<16xf32>", "%few: memref<16xf32>"))
    for old, new, count in ((fits, fits, 0), (fits, passes, 1), (passes, fits, 0)):
        replace_first(analysis, f"%k = arith.constant {old}", f"%k = arith.constant {new}")
        assert [one.message[: len(fault)] for one in analysis.diagnostics() if one.code in CODES] == [fault] * count
