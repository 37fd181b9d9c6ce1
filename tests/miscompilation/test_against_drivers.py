"""The table, the warnings and their fixes, held against what a driver computes."""

import json
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from gpu_kernels import kernel
from marks import analyse
from tools import llvm_tool, mlir_opt, program
from validator import _serialize, complaint

from spv_lsp.dialect import jsonlines
from spv_lsp.fixes.bulk import fix_in_place
from spv_lsp.generate.miscompilation.driver import LAVAPIPE, SWIFTSHADER, Driver
from spv_lsp.generate.miscompilation.probes import probes
from spv_lsp.generate.miscompilation.tables import table_of
from spv_lsp.miscompilation.table import behaviours_of, decoded

pytestmark = pytest.mark.skipif(
    not (LAVAPIPE.is_installed and SWIFTSHADER.is_installed), reason="lavapipe or SwiftShader is missing"
)

THREADS = range(32)
BYTES = [8 * thread + 3 for thread in THREADS]
PIPELINE = "builtin.module(convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce))"
LOAD = "%byte = memref.load %in[%i] : memref<32xi8>\n"


@pytest.fixture(scope="module")
def driver():
    with Driver() as running:
        yield running


def signed(byte):
    return byte - 256 * (byte > 127)


def module_of(text):
    lowered = mlir_opt(text, f"--pass-pipeline={PIPELINE}", "--mlir-print-local-scope")
    assert lowered.returncode == 0, lowered.stderr
    module = re.search(r"(?ms)^( +)spirv.module.*?^\1}", lowered.stdout)[0]
    assert complaint(module, "vulkan1.2") == ""
    return module


def computed(driver, text, content):
    _, result = driver.run(_serialize(module_of(text)).stdout, [content, bytes(4 * 32)])
    return list(struct.unpack("<32f", result))


def mended(text):
    analysis = analyse(text)
    assert "miscompiled" in {diagnostic.code for diagnostic in analysis.diagnostics()}
    fix_in_place(analysis, unsafe_too=True)
    assert [diagnostic.message for diagnostic in analysis.diagnostics() if str(diagnostic.severity) != "hint"] == []
    return analysis.source.text


@pytest.mark.parametrize(
    ("element", "body", "content", "expected"),
    [
        ("i8", LOAD + "%r = arith.uitofp %byte : i8 to f32", bytes(BYTES), BYTES),
        (
            "i8",
            LOAD + "%0 = arith.addi %byte, %byte : i8\n%r = arith.sitofp %0 : i8 to f32",
            bytes(BYTES),
            [signed(2 * byte % 256) for byte in BYTES],
        ),
        (
            "i8",
            LOAD + "%n = arith.constant 2 : i8\n%x = arith.shrui %byte, %n : i8\n%r = arith.sitofp %x : i8 to f32",
            bytes(BYTES),
            [byte >> 2 for byte in BYTES],
        ),
        (
            "i8",
            LOAD + "%x = arith.extui %byte : i8 to i64\n%r = arith.sitofp %x : i64 to f32",
            bytes(BYTES),
            BYTES,
        ),
        (
            "f16",
            "%half = memref.load %in[%i] : memref<32xf16>\n%r = arith.extf %half : f16 to f32",
            struct.pack("<32e", *BYTES),
            BYTES,
        ),
        (
            "f32",
            """%one = arith.constant 1 : index
            %first = memref.load %in[%i] : memref<32xf32>
            %both:2 = scf.for %k = %zero to %i step %one iter_args(%a = %first, %b = %first) -> (f32, f32) {
              %more = arith.addf %a, %b : f32
              scf.yield %more, %b : f32, f32
            }
            %r = arith.addf %both#0, %both#1 : f32""",
            struct.pack("<32f", *BYTES),
            [byte * (thread + 2) for thread, byte in enumerate(BYTES)],
        ),
    ],
)
def test_a_reported_kernel_is_wrong_and_its_fix_mends_it(driver, element, body, content, expected):
    arguments = f"%in: memref<32x{element}>, %out: memref<32xf32>"
    text = kernel(
        f"{body}\nmemref.store %r, %out[%i] : memref<32xf32>", arguments, "v1.3, [Shader, Int64], []", "Vulkan"
    )
    assert computed(driver, text, content) != expected
    assert computed(driver, mended(text), content) == expected


def test_the_mended_barrier_orders_buffers():
    body = """%value = memref.load %data[%zero] : memref<32xf32>
    memref.store %value, %data[%i] : memref<32xf32>
    gpu.barrier
    %first = memref.load %data[%zero] : memref<32xf32>"""
    text = kernel(body, "%data: memref<32xf32>", api="Vulkan")
    assert "UniformMemory" not in module_of(text)
    assert "UniformMemory" in module_of(mended(text))


def test_the_table_is_fresh():
    """The whole takes minutes, so this runs one probe in seventy, and those of loops."""
    program("spirv-val"), llvm_tool("mlir-opt", 17), llvm_tool("mlir-opt", 22)
    chosen = [probe for number, probe in enumerate(probes()) if number % 70 == 0 or "idle" in probe.sample.words]
    fresh = jsonlines.index(table_of(chosen, [17, 22]))["op"]
    assert len(fresh) > 15
    for op, lines in fresh.items():
        for release in 17, 22:
            for case, results in decoded(lines, release).items():
                assert results.items() <= behaviours_of(op, release)[case].items(), (op, release, case)


def test_random_kernels_through_whole_pipelines():
    program("spirv-val"), llvm_tool("mlir-opt")
    judge = Path(__file__).parents[1] / "conformance" / "execution.py"
    command = [
        sys.executable,
        judge,
        "--count",
        "6",
        "--seed",
        "1",
        "--json",
        "--server",
        f'"{sys.executable}" -m spv_lsp',
    ]
    scores = json.loads(subprocess.run(command, capture_output=True, text=True, timeout=600, check=True).stdout)
    assert scores["wrong"][0] == scores["wrong"][1] > 0
    assert scores["right"][0] == scores["right"][1] > 0
