"""Run the realistic kernels through their derived pipelines and on a driver, and compare with their meaning."""

import math
import random
import re
import struct

import pytest
from lowered import derived, said
from pipeline.test_kernels import INVALID_UNDER_VULKAN, KERNELS, NEVER_CONVERT, text_of
from tools import mlir_opt
from validator import _serialize

from spv_lsp.generate.miscompilation.driver import LAVAPIPE, SUBGROUP_SIZE, Driver

pytestmark = pytest.mark.skipif(not LAVAPIPE.is_installed, reason="lavapipe is missing")

FORMATS = {"f16": "e", "f32": "f", "f64": "d", "i8": "b", "i32": "i"}
WORKGROUPS = {"saxpy": 64, "naive_matmul": 64, "copy_with_index_ops": 64, "launch_of_an_addition": 8}
FOR_ONE_THREAD = {"linalg_convolution"}  # it adds to its whole output
NOT_RUN = {
    "butterfly_reduction",  # reaches past the driver's subgroup
    "launch_as_made_from_linalg",  # has a grid of two dimensions
    "gelu_by_erf",
    *NEVER_CONVERT.split(),
    *INVALID_UNDER_VULKAN.split(),
}


def rows(numbers, length):
    return [numbers[start : start + length] for start in range(0, len(numbers), length)]


def columns(numbers, length):
    return [numbers[start::length] for start in range(length)]


def dot(left, right):
    return sum(x * y for x, y in zip(left, right, strict=True))


def added(left, right):
    return [x + y for x, y in zip(left, right, strict=True)]


def product(left, right, depth):
    return [dot(row, column) for row in rows(left, depth) for column in columns(right, len(right) // depth)]


def shares(weights, length):
    return [weight / sum(row) for row in rows(weights, length) for weight in row]


# From a kernel's arguments to what its last buffer holds afterwards.
MEANINGS = {
    "saxpy": lambda a, x, y: added([a[0] * v for v in x], y),
    "saxpy_with_fma": lambda x, y: added([2.5 * v for v in x], y),
    "naive_matmul": lambda a, b, _: product(a, b, 64),
    "tiled_matmul": lambda a, b, _: product(a, b, 64),
    "matmul_of_linalg_tiles": lambda a, b, c: added(product(a, b, 16), c),
    "linalg_fill_and_matvec": lambda a, x, _: product(a, x, 16),
    "linalg_convolution": lambda x, taps, out: [old + dot(x[i : i + 3], taps) for i, old in enumerate(out)],
    "linalg_generic_exp": lambda x, _: [math.exp(v) for v in x],
    "tree_reduction": lambda x, _: [sum(x)] * 64,
    "subgroup_reduction": lambda x, _: [sum(row) for row in rows(x, SUBGROUP_SIZE) for _ in row],
    "dot_of_vectors": lambda x, y, _: list(map(dot, rows(x, 4), rows(y, 4))),
    "softmax": lambda x, _: shares([math.exp(v) for v in x], 8),
    "softmax_in_base_two": lambda x, _: shares([2**v for v in x], SUBGROUP_SIZE),
    "softmax_of_halves": lambda x, _: [math.exp(v) for v in x],
    "rms_norm": lambda x, _: [(dot(row, row) + 1e-5) ** -0.5 for row in rows(x, 8)],
    "activation_in_a_helper": lambda x: [v / (1 + math.exp(-v)) for v in x],
    "distance_in_doubles": lambda x: [abs(v) for v in x],
    "quantized_matvec": lambda weights, x, _: product(weights, x, 8),
    "dequantize_nibbles": lambda words, _: [word >> shift & 15 for word in words for shift in range(0, 32, 4)],
    "requantize_by_tosa": lambda sums: [(v * 1288490189 + 2**31) >> 32 for v in sums],
    "number_of_tiles": lambda sizes: [-(-v // 16) for v in sizes],
    "transpose_of_a_flat_buffer": lambda x, _: [v for column in columns(x, 8) for v in column],
    "flattened_copy": lambda x, _: x,
    "copy_with_index_ops": lambda x, _: x,
    "complex_sum": lambda x, y: [(complex(*parts) ** 2).real for parts in zip(x, y, strict=True)],
    "stencil_with_own_memory": lambda x, _: [v for row in rows(x, 8) for v in reversed(row)],
    "launch_of_an_addition": added,
    "launch_with_a_shuffle": lambda x: [x[thread ^ 1] for thread in range(64)],
}
WRITES_ITS_FIRST = {"complex_sum"}
MISCOMPILED = {"softmax_of_halves"}  # the target has no 16-bit storage


@pytest.fixture(scope="module")
def driver():
    with Driver() as running:
        yield running


def random_arguments(signature):
    """The format for `struct` of each, and its numbers."""
    chooser = random.Random(signature)
    for sizes, scalar in re.findall(r": (?:memref<)?([\dx]*(?:vector<\d+x)?)([fi]\d+)", signature):
        count = math.prod(map(int, re.findall(r"\d+", sizes)))
        bound = {"i8": 2**7, "i32": 2**30}.get(scalar)
        numbers = [chooser.randrange(-bound, bound) if bound else chooser.randrange(-32, 32) / 8 for _ in range(count)]
        yield f"<{count}{FORMATS[scalar]}", numbers


def binary_of(text, pipeline):
    lowered = mlir_opt(text, f"--pass-pipeline={pipeline}", "--mlir-print-local-scope").stdout
    module = re.search(r"(?ms)^( +)spirv.module.*?^\1}", lowered)[0]
    entry = re.search(r'spirv.EntryPoint "GLCompute" (@\w+)', module)[1]
    return _serialize(re.sub(rf"{entry}\b", "@main", module)).stdout


@pytest.mark.parametrize("kernel", [kernel for kernel in KERNELS if kernel[0] not in NOT_RUN], ids=lambda k: k[0])
def test_a_kernel_is_quiet_just_if_it_computes_its_meaning(driver, kernel):
    name, signature, _ = kernel
    text = text_of(*kernel, "Vulkan")
    text = text.replace("[64, 1, 1]", "[1, 1, 1]") if name in FOR_ONE_THREAD else text
    pipeline = derived(text, release=22)
    formats, arguments = zip(*random_arguments(signature), strict=True)
    contents = [struct.pack(format_, *numbers) for format_, numbers in zip(formats, arguments, strict=True)]
    buffers = driver.run(binary_of(text, pipeline), contents, WORKGROUPS.get(name, 1))
    written = 0 if name in WRITES_ITS_FIRST else -1
    computed, meant = list(struct.unpack(formats[written], buffers[written])), MEANINGS[name](*arguments)
    is_exact = formats[written].endswith("i")
    is_right = computed == (meant if is_exact else pytest.approx(meant, rel=1e-3, abs=1e-5))
    alarms = [line for line in said(text, str(pipeline), release=22) if not line.startswith("information")]
    assert is_right == (name not in MISCOMPILED), (computed[:4], meant[:4])
    assert {line.partition(":")[0] for line in alarms} == (set() if is_right else {"warning[miscompiled]"})
