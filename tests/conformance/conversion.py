"""Suites for functions of other dialects on their way to SPIR-V, judged by the --convert-*-to-spirv passes."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator

from client import Client, Json, errors
from corpus import Chunk, mutate
from judges import Case, describe, error_near, language_errors, names_one_of, none_of
from oracle import mlir_opt
from requirements import Triple, under_target

_DIALECTS = ["math", "complex", "index", "vector", "memref", "scf", "cf", "arith", "ub"]
_SOURCE_OP = re.compile(rf"(?m)^ *(?:%[^=]+= )?(?:{'|'.join(_DIALECTS)}|affine)\.(?!yield)")
_SHADER, _KERNEL = ["Shader", "SPV_KHR_storage_buffer_storage_class"], ["Kernel", "Addresses", "Vector16"]
_FEATURES = [  # Int64Atomics implies Int64, so it comes first and is the first to be spared
    "Int64Atomics",
    "Float16",
    "Float64",
    "Int8",
    "Int16",
    "Int64",
    "StorageBuffer8BitAccess",
    "StorageBuffer16BitAccess",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_no_integer_wrap_decoration",
]
_RETYPES = {"f32": ["f32", "f16", "f64", "f64"], "i32": ["i32", "i8", "i16", "i64", "i64"]}
_TRUNK = 24
_IN_THE_PASS = re.compile("failed to legalize operation '(?:arith|memref|scf|vector|affine)")
_STUCK_CODES = {"not-convertible", "needs-earlier-pass"}


def _functions(chunk: Chunk, release: int) -> Iterator[Chunk]:
    printed = (
        mlir_opt(chunk.text, "--mlir-print-local-scope", release=release).output
        if _SOURCE_OP.search(chunk.text)
        else ""
    )
    for match in re.finditer(r"(?ms)^( +)func\.func (?:\w+ )?(@[^(\n]+)[^\n]*\{\n.*?^\1}\n", printed):
        if _SOURCE_OP.search(match[0]) and not re.search(
            r'target_env|(?:= |  )(?:spirv|gpu|tensor|test)\.|\bcall\b|"\w+(?:\.\w+)?"\(', match[0]
        ):
            yield Chunk(f"{chunk.origin} {match[2]}", match[0])


def _kernel(function: Chunk, features: list[str]) -> Chunk:
    triple = Triple("1.3")
    for feature in features:
        triple.add(feature)
    case = under_target(Chunk(function.origin, f"gpu.module @kernels {{\n{function.text}}}\n"), triple)
    return Chunk(function.origin, case.text.replace("attributes {", "attributes {gpu.container_module, ", 1))


def _stuck(kernel: Chunk, release: int) -> list[int] | None:
    """The zero-based lines of the ops that no pass converts; None if the passes fail for another reason."""
    if release >= _TRUNK:
        return _stuck_on_trunk(kernel, release)
    api = "opencl" if "[Kernel" in kernel.text else "vulkan"
    passes = [
        f"--map-memref-spirv-storage-class=client-api={api}",
        *(f"--convert-{name}-to-spirv" for name in _DIALECTS),
    ]
    verdict = mlir_opt(kernel.text, *passes, "--mlir-print-debuginfo", "--mlir-print-local-scope", release=release)
    if not verdict.valid:
        return [verdict.line] if "failed to legalize operation" in verdict.message else None
    left = [line for line in verdict.output.split("\n") if _SOURCE_OP.match(line)]
    places = [re.search(r'loc\("<stdin>":(\d+):\d+\)$', line) for line in left]
    return sorted(
        int(place[1]) - 1 if place else kernel.text.count("\n") for place in places
    )  # an op with a region has no place here


def _stuck_on_trunk(kernel: Chunk, release: int) -> list[int] | None:
    """iree-opt has these dialects' patterns only in --convert-gpu-to-spirv, which takes kernels and stops at one op."""
    abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>"
    head = rf"gpu.func \1 kernel attributes {{{abi}}} {{"
    text = re.sub(r"(?m)func\.func (?:\w+ )?(@[^(]+\(.*?\))(?: -> .*| attributes .*)? \{$", head, kernel.text)
    text = re.sub(r"(?m)^( *)(?:func\.)?return\b.*", r"\1gpu.return", text)
    verdict = mlir_opt(text, "--convert-gpu-to-spirv", release=release)
    if verdict.valid:
        return []
    return [verdict.line] if _IN_THE_PASS.search(verdict.message) else None


def conversion(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    def lowers(features: list[str]) -> bool:
        return _stuck(_kernel(function, side + features), release) == []

    for function in _functions(chunk, release):
        for old, new in _RETYPES.items():
            function = Chunk(function.origin, re.sub(rf"(?:(?<=\dx)|\b){old}\b", rng.choice(new), function.text))
        side, features = rng.choice([_SHADER, _KERNEL]), [f for f in _FEATURES if rng.random() < 0.5]
        if not lowers(_FEATURES):
            continue
        if lowers(features):
            yield _kernel(function, side + features), none_of(errors)
            continue
        needed = [f for f in _FEATURES if f not in features]
        for spare in list(needed):
            if lowers(features + [f for f in needed if f != spare]):
                needed.remove(spare)
        yield _kernel(function, side + features), names_one_of(needed, errors)


def legalization(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    for function in _functions(chunk, release):
        kernel = _kernel(function, rng.choice([_SHADER, _KERNEL]) + _FEATURES)
        stuck = _stuck(kernel, release)

        def judge(_client: Client, _uri: str, found: list[Json], stuck: list[int] | None = stuck) -> str:
            said = [
                d
                for d in found
                if d["range"]["start"]["line"] > 1 and (d.get("code") in _STUCK_CODES or d.get("severity", 1) == 1)
            ]
            if not stuck:  # the passes that these suites run may be named, since the server is not told of them
                said = [
                    d
                    for d in said
                    if d.get("code") != "needs-earlier-pass" or not re.search(r"convert-\w+-to-spirv", d["message"])
                ]
                return describe(said) and f"false alarm, {describe(said)}"
            return (
                ""
                if any(d["range"]["start"]["line"] <= stuck[0] for d in said)
                else f"missed, line {stuck[0] + 1} is not converted"
            )

        if stuck is not None:
            yield kernel, judge


def kernel_slips(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    for function in _functions(chunk, release):
        kernel = _kernel(function, _SHADER + _FEATURES)
        mutant = mutate(kernel, rng, _SOURCE_OP) if _stuck(kernel, release) == [] else None
        verdict = mutant and mlir_opt(mutant.text, release=release)
        if verdict and not verdict.crashed:
            yield mutant, none_of(language_errors) if verdict.valid else error_near(verdict)
