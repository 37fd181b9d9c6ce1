"""Texts that stress one feature in one way, at any size. Each comes with an edit that a user might make in it."""

from __future__ import annotations

from typing import NamedTuple

TARGET = "spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>"
ABI = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>"
REQUIRES = "requires #spirv.vce<v1.3, [Shader], []>"
TILE = "memref<64xf32, #spirv.storage_class<Workgroup>>"


class Workload(NamedTuple):
    text: str
    word: str  # the edit replaces its middle occurrence
    replacement: str
    command: str = "check"
    pipeline: str | None = None


def kernels(lines: int) -> Workload:
    """Many kernels, which need a pass that no pipeline names yet."""
    body = "".join(
        f"      %a{n} = memref.load %m[%i] : memref<?xf32>\n"
        f"      %b{n} = math.exp %a{n} : f32\n"
        f"      %c{n} = arith.addf %a{n}, %b{n} : f32\n"
        f"      memref.store %c{n}, %m[%i] : memref<?xf32>\n"
        for n in range(9)
    )
    return Workload(_gpu_modules([body] * max(lines // 42, 1), "memref<?xf32>"), "addf", "mulf", "pipeline")


def pipeline(lines: int) -> Workload:
    """The same under a pipeline."""
    passes = "gpu.module(convert-math-to-spirv),test-vulkan-runner-pipeline"
    return kernels(lines)._replace(command="check", pipeline=passes)


def tiles(lines: int) -> Workload:
    """Many kernels that exchange data through workgroup memory."""
    return Workload(_gpu_modules([_exchanges(4)] * max(lines // 42, 1), "memref<64xf32>"), "arith.xori", "arith.andi")


def long_kernel(lines: int) -> Workload:
    """One such kernel, at most as long as one whose behaviour is checked at each edit."""
    return Workload(_gpu_modules([_exchanges(lines // 90)], "memref<64xf32>"), "arith.xori", "arith.andi")


def narrow_chain(lines: int) -> Workload:
    """One chain of arithmetic on an i8 that the target emulates."""
    body = "      %v0 = memref.load %m[%i] : memref<?xi8>\n" + "".join(
        f"      %l{n} = memref.load %m[%i] : memref<?xi8>\n"
        f"      %s{n} = arith.addi %v{n}, %l{n} : i8\n"
        f"      %v{n + 1} = arith.maxsi %s{n}, %l{n} : i8\n"
        for n in range(lines // 33)
    )
    return Workload(_gpu_modules([body], "memref<?xi8>"), "arith.addi", "arith.subi")


def deep_loops(lines: int) -> Workload:
    """Loops inside each other, each of which passes a sum on."""
    depth = max(lines // 200, 1)
    body = "".join(f"      %c{n} = arith.constant {n} : index\n" for n in (0, 1, 4))
    body += "      %x0 = memref.load %m[%i] : memref<64xf32>\n"
    for n in range(depth):
        body += f"      %r{n} = scf.for %k{n} = %c0 to %c4 step %c1 iter_args(%x{n + 1} = %x{n}) -> f32 {{\n"
    body += f"      %r{depth} = memref.load %m[%k{depth - 1}] : memref<64xf32>\n"
    for n in reversed(range(depth)):
        body += f"      %s{n} = arith.addf %r{n + 1}, %x{n + 1} : f32\n      scf.yield %s{n} : f32\n      }}\n"
    body += "      memref.store %r0, %m[%i] : memref<64xf32>\n"
    return Workload(_gpu_modules([body], "memref<64xf32>"), "addf", "mulf")


def many_loops(lines: int) -> Workload:
    """Loops after each other, whose bound comes from outside."""
    body = "".join(f"      %c{n} = arith.constant {n} : index\n" for n in (0, 1))
    body += "      %end = memref.dim %m, %c0 : memref<?xf32>\n      %r0 = memref.load %m[%i] : memref<?xf32>\n"
    body += "".join(
        f"      %r{n + 1} = scf.for %k = %c0 to %end step %c1 iter_args(%x = %r{n}) -> f32 {{\n"
        "        %l = memref.load %m[%k] : memref<?xf32>\n        %s = arith.addf %x, %l : f32\n"
        "        scf.yield %s : f32\n      }\n"
        for n in range(max(lines // 55, 1))
    )
    return Workload(_gpu_modules([body], "memref<?xf32>"), "addf", "mulf")


def entry_points(lines: int, shares_calls: bool = False) -> Workload:
    """One module with many entry points, each with a buffer of its own, for the host's report."""
    buffer = "!spirv.ptr<!spirv.struct<(!spirv.array<64 x f32, stride=4> [0]), Block>, StorageBuffer>"
    count = max(lines // 24, 1)
    parts = [f"  spirv.GlobalVariable @b{n} bind(0, {n}) : {buffer}\n" for n in range(count)]
    call = "    spirv.FunctionCall @f{}() : () -> ()\n" if shares_calls else ""
    parts += [
        f'  spirv.func @f{n}() "None" {{\n{call.format(n - 1) if n else ""}    spirv.Return\n  }}\n'
        for n in range(count * shares_calls)
    ]
    parts += [
        f'  spirv.func @k{n}() "None" {{\n{call.format(count - 1)}'
        f"    %b = spirv.mlir.addressof @b{n} : {buffer}\n"
        "    %zero = spirv.Constant 0 : i32\n"
        f"    %p = spirv.AccessChain %b[%zero, %zero] : {buffer}, i32, i32 -> !spirv.ptr<f32, StorageBuffer>\n"
        '    %x = spirv.Load "StorageBuffer" %p : f32\n'
        "    %y = spirv.FAdd %x, %x : f32\n"
        '    spirv.Store "StorageBuffer" %p, %y : f32\n'
        "    spirv.Return\n  }\n"
        for n in range(count)
    ]
    for n in range(count):
        parts.append(f'  spirv.EntryPoint "GLCompute" @k{n}\n  spirv.ExecutionMode @k{n} "LocalSize", 64, 1, 1\n')
    return Workload(f"spirv.module Logical GLSL450 {REQUIRES} {{\n{''.join(parts)}}}\n", "FAdd", "FMul", "requirements")


def shared_calls(lines: int) -> Workload:
    """The same, where all entry points call one long chain of functions."""
    return entry_points(lines, shares_calls=True)


def dumps(lines: int) -> Workload:
    """A log in which each pass changes one line of a function."""
    text = "".join(_dump(f"Pass{n}", _function("main", n, "f32")) for n in range(max(lines // 24, 1)))
    return Workload(text, "FAdd", "FMul")


def faulty_dumps(lines: int) -> Workload:
    """A log of many modules, each with a fault that the next pass removes."""
    modules = (
        f"spirv.module @m{n} Logical GLSL450 {REQUIRES} {{\n{_function(f'f{n}', 0, of)}}}\n"
        for of in ("f64", "f32")
        for n in range(max(lines // 52, 1))
    )
    return Workload("".join(_dump("Pass", module) for module in modules), "FAdd", "FMul")


def executables(lines: int) -> Workload:
    """A log of many executables whose inner modules have one name, as IREE's variants do."""
    variants = [
        [f"module @variant {{\n{_function(f'f{n}', change, 'f32')}}}\n" for n in range(max(lines // 78, 1))]
        for change in range(3)
    ]
    whole = "".join(f"module @executable{n} {{\n{variant}}}\n" for n, variant in enumerate(variants[0]))
    later = "".join(_dump("Pass", variant) for variant in variants[1] + variants[2])
    return Workload(_dump("Outline", f"module {{\n{whole}}}\n") + later, "FAdd", "FMul")


def lit_test(lines: int) -> Workload:
    """A test of many chunks. The edit is in a CHECK line."""
    chunks = (
        f"// CHECK-LABEL: @f{n}\nfunc.func @f{n}(%a: i32) {{\n"
        "  // CHECK: %[[SUM:.*]] = spirv.IAdd %[[A:.*]], %[[A]] : i32\n  %x = spirv.IAdd %a, %a : i32\n"
        "  // CHECK-NEXT: spirv.IMul %[[SUM]], %[[SUM]]\n  %y = spirv.IMul %x, %x : i32\n  return\n}\n"
        for n in range(max(lines // 10, 1))
    )
    run = "// RUN: mlir-opt %s -split-input-file -verify-diagnostics | FileCheck %s\n"
    return Workload(run + "\n// -----\n".join(chunks), "NEXT: spirv.IMul", "NEXT: spirv.ISub")


WORKLOADS = (
    kernels, pipeline, tiles, long_kernel, narrow_chain, deep_loops, many_loops, entry_points, shared_calls, dumps,
    faulty_dumps, executables, lit_test,
)  # fmt: skip


def _gpu_modules(bodies: list[str], buffer: str) -> str:
    modules = (
        f"  gpu.module @m{n} {{\n    gpu.func @k(%m: {buffer}) kernel attributes {{{ABI}}} {{\n"
        f"      %i = gpu.thread_id x\n{body}      gpu.return\n    }}\n  }}\n"
        for n, body in enumerate(bodies)
    )
    return f"module attributes {{gpu.container_module, {TARGET}}} {{\n{''.join(modules)}}}\n"


def _exchanges(count: int) -> str:
    start = f"      %tile = memref.alloc() : {TILE}\n      %v0 = memref.load %m[%i] : memref<64xf32>\n"
    rounds = (
        f"      memref.store %v{n}, %tile[%i] : {TILE}\n"
        "      gpu.barrier\n"
        f"      %c{n} = arith.constant {n % 63 + 1} : index\n"
        f"      %j{n} = arith.xori %i, %c{n} : index\n"
        f"      %l{n} = memref.load %tile[%j{n}] : {TILE}\n"
        f"      %p{n} = arith.mulf %l{n}, %l{n} : f32\n"
        f"      %v{n + 1} = arith.addf %v{n}, %p{n} : f32\n"
        "      gpu.barrier\n"
        for n in range(max(count, 1))
    )
    return start + "".join(rounds)


def _dump(name: str, code: str) -> str:
    return f"// -----// IR Dump After {name} ({name.lower()}) //----- //\n{code}\n"


def _function(name: str, changed_line: int, of: str) -> str:
    sums = "".join(
        f"  %{n + 1} = spirv.{'FSub' if n == changed_line % 18 else 'FAdd'} %{n}, %0 : {of}\n" for n in range(18)
    )
    return f'spirv.func @{name}() "None" {{\n  %0 = spirv.Constant 1.0 : {of}\n{sums}  spirv.Return\n}}\n'
