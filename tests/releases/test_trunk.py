"""Trunk's data against the iree-opt that it was made from, and which texts are checked as trunk."""

import re
import subprocess
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from marks import analyse
from tools import llvm_tool, mlir_opt

from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.dialect import source_dialects
from spv_lsp.dialect.releases import NEWEST, TRUNK, load
from spv_lsp.fixes.migration import migrate
from spv_lsp.generate.trunk import changes
from spv_lsp.generate.trunk.attributes import values_of
from spv_lsp.generate.trunk.constraints import UNIVERSE
from spv_lsp.generate.trunk.enums import spirv_enums
from spv_lsp.generate.trunk.relations import Choices, valid_samples
from spv_lsp.generate.trunk.release import op_names
from spv_lsp.generate.trunk.tool import GRAPH, Sample, Tool
from spv_lsp.model.constraints import allows
from spv_lsp.model.types import TensorArmType, scalar_of, shape_of

SYNTAX = (Path(__file__).parent / "trunk_syntax.mlir").read_text()
STALE = "the data is stale: run python -m spv_lsp.generate mlir/24"


@pytest.fixture(scope="module")
def tool():
    llvm_tool("mlir-opt", TRUNK)
    return Tool(TRUNK)


def errors(text, **options):
    return [one for one in analyse(text, **options).diagnostics() if one.severity == "error"]


def test_every_op_and_keyword_is_known(tool):
    trunk, words = load(TRUNK), tool.words(["spirv", *source_dialects.NAMES])
    sources = (source_dialects.source_ops(trunk, name) for name in source_dialects.NAMES if name != "index")
    assert set(op_names(tool, words)) == {*trunk.ops, *(op for ops in sources for op in ops)}, STALE
    asked = spirv_enums(tool, load(NEWEST), words)
    assert {name: enum.cases for name, enum in asked.items()} == {n: e.cases for n, e in trunk.enums.items()}, STALE


def test_each_written_change_is_what_trunk_reads_and_prints():
    assert [name for name in changes.CHANGES if not re.search(rf"{re.escape(name)}\b", SYNTAX)] == []
    printed = [mlir_opt(SYNTAX, *flags, release=TRUNK) for flags in ([], ["--mlir-print-op-generic"])]
    assert [run.stderr for run in printed] == ["", ""]
    for text in (SYNTAX, *(run.stdout for run in printed)):
        assert [one.message for one in errors(text) if one.code not in PASS_CODES] == []


def choices_of(spec, dialect):
    values = spec.operands + spec.results
    allowed = [tuple(one for one in UNIVERSE if allows(value.constraint, one)) for value in values]
    outline = Sample(spec.name, (None,) * len(spec.operands), (None,) * len(spec.results))
    return Choices(outline, (), allowed, {name: values_of(one, dialect.enums) for name, one in spec.attributes.items()})


def with_a_slip(sample, choices, random):
    """Another value for one attribute, or another size or type for one value or for all that are alike."""
    if sample.attributes and random.random() < 0.3:
        name, text = random.choice(sample.attributes)
        if dense := re.fullmatch(r"dense<.*> : (.*<(\d+)xi32>)", text):
            return sample.with_attribute(name, f"dense<{random.choices([1, 1, 2, 3], k=int(dense[2]))}> : {dense[1]}")
        other = f"{random.randrange(3)} : i32" if name == "axis" else random.choice(choices.attributes[name])
        return sample.with_attribute(name, other)
    position = random.randrange(len(sample.types))
    old = sample.types[position]
    if isinstance(old, TensorArmType) and old.shape and random.random() < 0.7:
        axis, sizes = random.randrange(len(old.shape)), random.choices([1, 2, 3, 4], k=random.choice([1, 1, 1, 2]))
        new = replace(old, shape=(*old.shape[:axis], *sizes, *old.shape[axis + 1 :]))
    else:
        signless = [one for one in choices.types[position] if not str(scalar_of(one)).startswith(("si", "ui"))]
        new = random.choice([one for one in signless if shape_of(one) == shape_of(old)] or signless)
    if random.random() < 0.5:
        return sample.with_types([new if one is old else one for one in sample.types])
    return sample.with_type(position, new)


def in_own_syntax(sample, spec, name):
    """By the op's format, so that it is the format too that is held against iree-opt."""
    types = dict(zip((value.name for value in spec.operands + spec.results), map(str, sample.types), strict=True))
    words = {value.name: f"%v{number}" for number, value in enumerate(spec.operands)}
    for key, text in sample.attributes:
        if dense := re.fullmatch(r"dense<(.*)> : .*<(\d+)xi32>", text):
            text = dense[1] if "[" in dense[1] else str([int(dense[1])] * int(dense[2]))
        words[key] = re.sub(r"^#[\w.]+| : i32$", "", text)
    inputs = ", ".join(map(str, sample.operands))
    text = spec.format.replace("functional-type(operands, results)", f"({inputs}) -> {sample.types[-1]}")
    text = re.sub(r"type\(\$(\w+)\)", lambda match: types[match[1]], text)
    text = re.sub(r"custom<\w+>\(\$(\w+)\)|\$(\w+)", lambda match: words[match[1] or match[2]], text)
    values = ", ".join(words[value.name] for value in spec.operands)
    body = f'\n{values} = "any.source"() : () -> ({inputs})\n{spec.name} {re.sub("`|attr-dict", "", text)}\n'
    return GRAPH.replace("NAME", name).replace("BODY", body) + "\n"


def disagreements(tool, seed, slips):
    """Valid samples of each new op get slips, and those that stay valid get more."""
    trunk, random = load(TRUNK), Random(seed)
    specs = {name: spec for name, spec in trunk.ops.items() if spec.format and name not in load(NEWEST).ops}
    choices = {name: choices_of(spec, trunk) for name, spec in specs.items()}
    valid = defaultdict(list, {name: [one] for name, one in valid_samples(tool, choices, is_thorough=True).items()})
    assert valid.keys() == specs.keys()
    for _ in range(2):
        samples = [
            with_a_slip(random.choice(valid[name]), choices[name], random) for name in specs for _ in range(slips)
        ]
        texts = [in_own_syntax(one, specs[one.name], f"f{number}") for number, one in enumerate(samples)]
        complaints = tool.separate_verdicts([text.replace("\n", " ") for text in texts])
        blamed = {
            one.line // 4
            for one, problem in analyse("".join(texts), release=TRUNK).checker.problems()
            if problem.is_error
        }
        for number, (sample, complaint) in enumerate(zip(samples, complaints, strict=True)):
            if not complaint:
                valid[sample.name].append(sample)
            if bool(complaint) != (number in blamed):
                yield texts[number].splitlines()[2], complaint


def test_slips_in_the_new_ops_are_judged_as_trunk_judges_them(tool):
    assert list(disagreements(tool, seed=0, slips=3)) == []


def kernel(*statements):
    arguments = "%x: f32, %v: vector<4xf32>, %m: memref<8xf32>, %i: index"
    body = "".join(f"    {statement}\n" for statement in statements)
    abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>"
    return f"func.func @f({arguments}) attributes {{{abi}}} {{\n{body}    return\n}}\n"


OLD = "vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>"
NEW = "vector.extract_strided_slice %v offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>"
NEW_OP = "spirv.GL.NMax %x, %x : f32"
PLAIN = "spirv.GL.FMax %x, %x : f32"
IREES = '"any.op"() {layout = #hal.pipeline.layout<bindings = []>} : () -> ()'


@pytest.mark.parametrize(
    ("statements", "release", "is_remarked"),
    [
        ([PLAIN], 22, False),
        ([OLD], 22, False),
        ([NEW], 24, True),
        ([NEW_OP, PLAIN], 24, True),
        ([NEW_OP, OLD], 23, True),
        ([IREES, PLAIN], 24, False),
        ([IREES, NEW_OP, OLD], 23, False),
    ],
)
def test_the_release_under_auto(statements, release, is_remarked):
    analysis = analyse(kernel(*statements))
    assert analysis.release == release
    assert [one.code for one in analysis.diagnostics() if "release" in one.code] == ["newer-release"] * is_remarked
    assert [one for one in analysis.diagnostics() if "syntax" in one.code or "unknown" in one.code] == []


def test_a_pinned_release_names_the_one_that_added_the_op():
    (error,) = errors(kernel(NEW_OP), release=NEWEST)
    assert error.message == "MLIR 22 has no op 'spirv.GL.NMax'; MLIR 23 or 24 added it"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, NEW),
        (
            "memref.load %m[%i] {alignment = 4 : i64, a.b} : memref<8xf32>",
            "memref.load %m[%i] alignment(4) {a.b} : memref<8xf32>",
        ),
        ("memref.alloca() {alignment = 16} : memref<8xf32>", "memref.alloca() alignment = 16 : memref<8xf32>"),
        ("arith.negf %x {fastmath = #arith.fastmath<nnan>} : f32", "arith.negf %x fastmath<nnan> : f32"),
        ("arith.addf %x,%x  fastmath<fast> : f32", "arith.addf %x,%x  fastmath<fast> : f32"),
    ],
)
def test_moving_a_kernel_to_trunk(old, new):
    assert migrate(kernel(old), TRUNK).text == kernel(new)


SOFTMAX = """
func.func @main(%x: tensor<4x256xf32>) -> tensor<4x256xf32> {
  %empty = tensor.empty() : tensor<4x256xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<4x256xf32>) outs(%empty : tensor<4x256xf32>) -> tensor<4x256xf32>
  return %y : tensor<4x256xf32>
}
"""


def test_what_iree_prints_on_the_way_to_spirv_has_no_error():
    passes = (
        "iree-spirv-final-vector-lowering,iree-spirv-convert-gpu-target,iree-convert-to-spirv,spirv-lower-abi-attrs"
    )
    flags = ["--iree-hal-target-device=vulkan", "--iree-vulkan-target=rdna3", f"--mlir-print-ir-after={passes}"]
    command = [llvm_tool("iree-compile", TRUNK), "-", "-o", "/dev/null", "--mlir-disable-threading", *flags]
    log = subprocess.run(command, input=SOFTMAX, capture_output=True, text=True, check=True).stderr
    assert "spirv.GL.NMax" in log and "gpu.barrier memfence" in log
    diagnostics = analyse(log).diagnostics()
    assert [one.message for one in diagnostics if one.severity == "error" or "release" in one.code] == []


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("spirv.AtomicLoad <Device> <Release|WorkgroupMemory> %p : !p", "semantics-not-allowed"),
        ("spirv.AtomicStore <CrossDevice> <None> %p, %n : !p", "scope-not-allowed"),
        ("spirv.GroupNonUniformBroadcastFirst <Subgroup> %n : i32", "missing-capability"),
        ("spirv.AtomicLoad <Device> <Acquire|WorkgroupMemory> %p : !p", None),
    ],
)
def test_the_rules_of_spirv_and_vulkan_hold_for_the_new_ops(statement, code):
    text = f"""
        !p = !spirv.ptr<i32, Workgroup>
        spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {{
          spirv.GlobalVariable @shared : !p
          spirv.func @main() "None" {{
            %p = spirv.mlir.addressof @shared : !p
            %n = spirv.Constant 1 : i32
            {statement}
            spirv.Return
          }}
          spirv.EntryPoint "GLCompute" @main
          spirv.ExecutionMode @main "LocalSize", 1, 1, 1
        }}"""
    diagnostics = analyse(text, release=TRUNK, target="vulkan1.1").diagnostics()
    assert {one.code for one in diagnostics if one.severity in ("error", "warning")} == {code} - {None}
