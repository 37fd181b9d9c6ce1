"""After edits to targets, triples and ops, the diagnostics and the deductions are those of a fresh analysis."""

import random
import re

import pytest
from marks import analyse, no_crashes

from spv_lsp.fixes.bulk import fix_all
from spv_lsp.reports.module import as_json
from spv_lsp.text.source import Position, Range

TEXT = """\
#vce = #spirv.vce<v1.0, [Shader, Int8], []>
#env = #spirv.target_env<#vce, #spirv.resource_limits<>>
module attributes {gpu.container_module, spirv.target_env = #env} {
  spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int64, Float16], []> {
    spirv.GlobalVariable @v : !spirv.ptr<f64, Private>
    spirv.func @f(%a: i64) "None" attributes {spirv.target_env = #env} {
      %0 = spirv.Undef : f64
      %1 = spirv.Undef : i64
      %2 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %1 : i64 -> i64
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @f
  }
  spirv.module Logical GLSL450 requires #vce {
    spirv.GlobalVariable @w : !spirv.ptr<i8, Private>
  }
  gpu.module @k {
    gpu.func @g(%x: f32, %n: i32) kernel {
      %c = arith.constant 32 : i32
      %r, %ok = gpu.shuffle xor %x, %n, %c : f32
      %w = arith.extf %x : f32 to f64
      gpu.return
    }
  }
}
"""
SWAPS = [
    (r"v1\.\d", ["v1.0", "v1.3", "v1.6", "v1."]),
    (r"Shader|Int8|Int64|Float16|Kernel|Oops", ["Shader", "Kernel", "Int64", "Float64", "Oops"]),
    (r"\b[if](8|16|64)\b", ["i8", "i64", "f64", "f6"]),
    (r"spirv\.target_env =|other =", ["spirv.target_env =", "other ="]),
    (r"gpu\.container_module|plain", ["gpu.container_module", "plain"]),
    (r"(gpu|spirv|odd)\.module", ["gpu.module", "spirv.module", "odd.module"]),
    (r"\b(16|32) :", ["16 :", "32 :"]),
    (r"Logical|Physical64", ["Logical", "Physical64"]),
    (r"^ +[%s}].*", ["", "}", "%9 = spirv.Undef : f64"]),
]


def outcome(analysis):
    with no_crashes():
        modules = as_json(analysis)
        return analysis.diagnostics(), modules, fix_all(analysis)


@pytest.mark.parametrize("seed", range(12))
def test_edited_equals_fresh(seed):
    rng = random.Random(seed)
    analysis = analyse(TEXT, release=22)
    for _ in range(12):
        pattern, words = rng.choice(SWAPS)
        places = [(n, found) for n, line in enumerate(analysis.source.lines) for found in re.finditer(pattern, line)]
        if places:
            line, found = rng.choice(places)
            analysis.edit(Range(Position(line, found.start()), Position(line, found.end())), rng.choice(words))
            assert outcome(analysis) == outcome(analyse(analysis.source.text, release=22)), analysis.source.text
