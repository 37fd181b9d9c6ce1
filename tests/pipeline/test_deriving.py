"""`spv-lsp pipeline`, and that every pass which a message names leads to a module that converts."""
# ruff: noqa: E501

import pytest
from gpu_kernels import KERNEL, SHADER, kernel
from lowered import FINISH, derived, faults, said

import spv_lsp
from spv_lsp.cli.main import main
from spv_lsp.pipeline.model import Pipeline
from spv_lsp.reports.pipeline import NoPipeline

ARGUMENTS = "%m: memref<32xf32>, %n: memref<32xi32>"
LOADS = "%x = memref.load %m[%i] : memref<32xf32>\n%k = memref.load %n[%i] : memref<32xi32>\n"
PAIR = "%z = complex.create %x, %x : complex<f32>\n"
# Each needs a pass before the conversion, and gives %f as an f32, %w as an i32, or %j as an index.
USES = [
    "%f = math.exp %x : f32",
    "%f = math.exp2 %x : f32",
    "%f = math.fpowi %x, %k : f32, i32",
    "%h = arith.truncf %x : f32 to f16\n%e = math.sqrt %h : f16\n%f = arith.extf %e : f16 to f32",
    "%w = math.ipowi %k, %k : i32",
    "%w = arith.ceildivui %k, %k : i32",
    "%f = ub.poison : f32",
    "%j = index.mul %i, %i",
    "%j = affine.apply affine_map<(d) -> (d floordiv 2)>(%i)",
    "%q, %j = affine.delinearize_index %i into (4, 8) : index, index",
    "%f = affine.load %m[3] : memref<32xf32>",
    "affine.parallel (%p) = (0) to (4) {\nmemref.store %x, %m[%p] : memref<32xf32>\n}",
    "scf.forall (%p) in (4) {\nmemref.store %x, %m[%p] : memref<32xf32>\n}",
    "%f = scf.execute_region -> f32 {\nscf.yield %x : f32\n}",
    "%d = memref.cast %m : memref<32xf32> to memref<?xf32>\n%f = memref.load %d[%zero] : memref<?xf32>",
    "linalg.fill ins(%x : f32) outs(%m : memref<32xf32>)",
    "cf.br ^next\n^next:",
    *(f"{PAIR}%y = complex.{op} %z : complex<f32>\n%f = complex.im %y : complex<f32>" for op in ("exp", "neg", "log")),
    f"{PAIR}%f = complex.abs %z : complex<f32>",
]
STORES = {
    "%f =": "memref.store %f, %m[%i] : memref<32xf32>",
    "%w =": "memref.store %w, %n[%i] : memref<32xi32>",
    "%j =": "memref.store %x, %m[%j] : memref<32xf32>",
}


def using(lines, triple=SHADER):
    store = next((store for result, store in STORES.items() if result in lines), "")
    return kernel(f"{LOADS}{lines}\n{store}", ARGUMENTS, triple)


@pytest.mark.parametrize(
    ("release", "triple", "least"), [(22, SHADER, 19), (22, KERNEL, 20), (19, SHADER, 13), (17, SHADER, 8)]
)
def test_a_derived_pipeline_works_and_gets_no_message(release, triple, least):
    """The older releases lack some of the ops and some of the passes."""
    pipelines = {lines: derived(using(lines, triple), release=release) for lines in USES}
    working = {lines: pipeline for lines, pipeline in pipelines.items() if not isinstance(pipeline, NoPipeline)}
    if release < 22:  # these cannot be told from a later release's syntax, or need a test pass, which few builds have
        working = {lines: pipeline for lines, pipeline in working.items() if "delinearize" not in lines}
    trials = [(using(lines, triple), pipeline) for lines, pipeline in working.items()]
    outcomes = dict(zip(working, faults(trials, "spv1.3", release), strict=True))
    assert {lines: fault for lines, fault in outcomes.items() if fault} == {}
    remarks = [line for text, pipeline in trials for line in said(text, str(pipeline), release=release)]
    assert [line for line in remarks if "needs-earlier-pass" in line] == []
    assert len(working) >= least


def test_no_pass_can_be_left_out():
    text = using(
        "%a = affine.apply affine_map<(d) -> (d mod 8)>(%i)\n%y = memref.load %m[%a] : memref<32xf32>\n%f = math.exp2 %y : f32"
    )
    passes = derived(text).passes
    shorter = [Pipeline(passes[:index] + passes[index + 1 :]) for index in range(len(passes))]
    assert [bool(fault) for fault in faults([(text, one) for one in (Pipeline(passes), *shorter)])] == [False] + [
        True
    ] * 6


def test_modules_at_other_depths_and_for_both_apis():
    text = using(USES[0]) + using(USES[1], KERNEL)
    assert faults([(text, derived(text))], "spv1.3") == [""]


def test_a_kernel_without_a_target_gets_one_attached():
    text = "module attributes {gpu.container_module} {" + using(USES[0]).partition("\n")[2]
    assert "spirv-attach-target" in str(derived(text)) and faults([(text, derived(text))]) == [""]
    assert "give the module a spirv.target_env" in derived(text, release=21).reason
    assert "does not see the kernel's target" in derived(text, target="opencl3.0").reason


def test_aliases_in_a_kernel_hide_nothing():
    body = """linalg.generic #trait outs(%m : memref<32xf32, #buffer>) {
        ^bb0(%old: f32):
          %new = math.exp %old : f32
          linalg.yield %new : f32
        }"""
    aliases = """#buffer = #spirv.storage_class<StorageBuffer>
        #trait = {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]}
        """
    text = aliases + kernel(body, "%m: memref<32xf32, #buffer>")
    assert "(convert-linalg-to-loops,convert-math-to-spirv)" in str(derived(text))
    assert faults([(text, derived(text))]) == [""]


def test_a_target_on_the_kernel_itself_is_not_seen():
    head, _, rest = using(USES[0]).partition("\n")
    target = head[head.index("spirv.target_env") : head.rindex("}")]
    text = "module {" + rest.replace("attributes {", f"attributes {{{target}, ")
    assert "does not see a target on a gpu.func" in said(text)[0]
    assert faults([(text, f"builtin.module(gpu.module(convert-math-to-spirv),convert-gpu-to-spirv,{FINISH})")]) != [""]


def test_an_argument_that_stops_a_later_pass():
    text = kernel("", "%v: vector<4xf32>")
    assert "takes only scalars and memrefs" in derived(text).reason
    assert faults([(text, derived(kernel("")))]) != [""]


def test_the_hosts_arithmetic_stands_in_no_ones_way():
    host = "func.func @host(%x: f64) {\n%y = arith.addf %x, %x : f64\nreturn\n}\n  gpu.module"
    text = kernel("").replace("gpu.container_module, ", "").replace("  gpu.module", host)
    assert faults([(text, derived(text))]) == [""]


def test_a_module_that_is_spirv_already():
    target = "spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Linkage], []>, #spirv.resource_limits<>>"
    body = '{\nspirv.func @f() "None" {\nspirv.Return\n}\n}'
    assert str(derived(f"spirv.module Logical GLSL450 attributes {{{target}}} {body}")) == (
        "builtin.module(spirv.module(spirv-update-vce))"
    )
    assert "needs a spirv.target_env" in derived(f"spirv.module Logical GLSL450 {body}").reason


def test_the_command(tmp_path, capsys):
    path = tmp_path / "kernel.mlir"
    path.write_text(f"// RUN: mlir-opt %s --canonicalize\n{using(USES[0])}")
    assert main(["pipeline", str(path)]) == 0
    expected = f"builtin.module(gpu.module(convert-math-to-spirv),convert-gpu-to-spirv,{FINISH})\n"
    assert capsys.readouterr() == (expected, "")
    path.write_text(using(USES[0], "v1.5, [Shader], []"))
    assert main(["pipeline", str(path)]) == 0 and "has 1 warning" in capsys.readouterr().err
    path.write_text(using("%f = math.erf %x : f32"))
    assert main(["pipeline", str(path)]) == 1
    output = capsys.readouterr()
    assert not output.out and "kernel.mlir:9:6: math.erf stands in the way" in output.err
    assert main(["pipeline", str(tmp_path / "absent.mlir")]) == 2


def test_the_setting_in_a_file_a_flag_and_the_api(tmp_path, capsys):
    text, flags = using(USES[0]), ["--convert-gpu-to-spirv", "--spirv-lower-abi-attrs", "--spirv-update-vce"]
    (tmp_path / "kernel.mlir").write_text(text)
    (tmp_path / "spv-lsp.toml").write_text(f"pipeline = {flags}")
    assert main(["check", str(tmp_path)]) == 1 and "--convert-math-to-spirv" in capsys.readouterr().out
    assert main(["check", "--pipeline", " ".join(["--convert-math-to-spirv", *flags]), str(tmp_path)]) == 0
    assert [found.severity for found in spv_lsp.check(text, pipeline=flags)] == ["error"]
    with pytest.raises(ValueError, match="not closed"):
        spv_lsp.check(text, pipeline="builtin.module(cse")
