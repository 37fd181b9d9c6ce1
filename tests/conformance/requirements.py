"""Suites for versions, capabilities and extensions."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from client import errors
from corpus import Chunk, as_spirv_module
from judges import Case, names_one_of, none_of, target_warnings
from oracle import mlir_opt, spirv_val


@dataclass
class Triple:
    version: str = "1.0"
    capabilities: list[str] = field(default_factory=list)
    extensions: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"#spirv.vce<v{self.version}, [{', '.join(self.capabilities)}], [{', '.join(self.extensions)}]>"

    def add(self, name: str) -> None:
        if name[0].isdigit():
            self.version = max(self.version, name)
        else:
            (self.extensions if name.startswith("SPV_") else self.capabilities).append(name)


def under_target(module: Chunk, triple: Triple) -> Chunk:
    environment = f"#spirv.target_env<{triple}, #spirv.resource_limits<>>"
    return Chunk(
        f"{module.origin} under {triple}",
        f"module attributes {{spirv.target_env = {environment}}} {{\n{module.text}}}\n",
    )


def grow_target(module: Chunk, triple: Triple, rng: random.Random, release: int) -> Iterator[tuple[Chunk, list[str]]]:
    """Add what --spirv-update-vce asks for, one step at a time. Yields each document with the names it lacks one of."""
    for _ in range(12):
        case = under_target(module, triple)
        verdict = mlir_opt(case.text, "--spirv-update-vce", release=release)
        missing = re.search(r"requires (?:at least one \w+ in \[(.*?)\]|min version v(\S+))", verdict.message)
        if not missing:
            if verdict.valid:
                yield case, []
            return
        names = (missing[1] or missing[2]).split(", ")
        yield case, names
        triple.add(rng.choice(names))


def targets(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    module, triple = as_spirv_module(chunk), Triple(rng.choice(["1.0", "1.0", "1.3", "1.5"]))
    for step, (case, names) in enumerate(grow_target(module, triple, rng, release) if module else []):
        if not names:
            yield case, none_of(errors)
        elif step or rng.random() < 0.1:  # the first step nearly always asks for Shader
            yield case, names_one_of(names, errors)


def validator(chunk: Chunk, rng: random.Random, _release: int) -> Iterator[Case]:
    module, triple = as_spirv_module(chunk), Triple(rng.choice(["1.0", "1.3", "1.5"]), ["Linkage"])
    for step in range(12 if module else 0):
        text = re.sub(r"^(spirv\.module(?: @\S+)? \w+ \w+)", rf"\1 requires {triple}", module.text)
        case, complaint = Chunk(f"{chunk.origin} requiring {triple}", text), spirv_val(text)
        if (
            complaint == ""
            and "at least one" not in mlir_opt(under_target(module, triple).text, "--spirv-update-vce").message
        ):
            yield case, none_of(target_warnings)  # only where both agree: spirv-val misses some capabilities
        complaint = (complaint or "").split("\n")[0]
        listed = re.search(
            r"one of (?:these|the following) \w+: ([\w ]+)|requires the (\w+)(?: or \w+)? capability", complaint
        )
        version = re.search(r"requires SPIR-V version (\d\.\d)", complaint)
        names = ((listed[1] or listed[2]).split() if listed else []) + ([version[1]] if version else [])
        names = [name.replace("BFloat16Conversion", "Bfloat16Conversion") for name in names]  # as MLIR spells it
        if not names:
            return
        if step or rng.random() < 0.1:
            yield case, names_one_of(names, target_warnings)
        triple.add(rng.choice(names))


_FLOATS, _INTEGERS = ["f16", "f32", "f64"], ["i8", "i16", "i32", "i64"]
_KERNEL_OPS = [
    *(
        (f"gpu.all_reduce {kind} %x {uniform}{{}} : (T) -> T", types)
        for uniform in ("", "uniform ")
        for kind, types in [
            ("add", _FLOATS + _INTEGERS),
            ("mul", _FLOATS + _INTEGERS),
            ("minsi", _INTEGERS),
            ("maximumf", _FLOATS),
        ]
    ),
    *(
        (f"gpu.subgroup_reduce {kind} %x {uniform}: (T) -> T", types)
        for uniform in ("", "uniform ")
        for kind, types in [
            ("add", _FLOATS + _INTEGERS),
            ("mul", _FLOATS + _INTEGERS),
            ("maxui", _INTEGERS),
            ("minnumf", _FLOATS),
        ]
    ),
    ("gpu.subgroup_reduce add %x cluster(size = 4) : (T) -> T", ["f32", "i32"]),
    *((f"gpu.shuffle {mode} %x, %n, %width : T", ["f32", "i32"]) for mode in ("xor", "idx", "up", "down")),
    ("gpu.rotate %x, 1, 32 : T", ["f32"]),
    ("arith.addf %x, %x : T", _FLOATS),
    ("arith.muli %x, %x : T", _INTEGERS),
]
_KERNEL_FEATURES = [
    "Groups",
    "GroupNonUniformArithmetic",
    "GroupNonUniformClustered",
    "GroupUniformArithmeticKHR",
    "GroupNonUniformShuffle",
    "GroupNonUniformShuffleRelative",
    "GroupNonUniformRotateKHR",
    "Float16",
    "Float64",
    "Int8",
    "Int16",
    "Int64",
    "SPV_KHR_uniform_group_instructions",
    "SPV_KHR_subgroup_rotate",
]


def _kernel(op: str, triple: Triple) -> Chunk:
    results = "%r, %valid" if re.match("gpu.(shuffle|rotate)", op) else "%r"
    abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>"
    body = f"""gpu.module @kernels {{
  gpu.func @main(%x: {op.split()[-1]}) kernel attributes {{{abi}}} {{
    %n = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    {results} = {op}
    gpu.return
  }}
}}
"""
    case = under_target(Chunk(op, body), triple)
    return Chunk(case.origin, case.text.replace("attributes {", "attributes {gpu.container_module, ", 1))


def lowering(_chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    def lowers(version: str, features: list[str]) -> tuple[Chunk, bool]:
        triple = Triple(version, [*base])
        for feature in features:
            triple.add(feature)
        case = _kernel(op, triple)
        return case, mlir_opt(case.text, "--convert-gpu-to-spirv", release=release).valid

    if rng.random() > 0.3:  # kernels are generated; the corpus only sets how many
        return
    template, types = rng.choice(_KERNEL_OPS)
    op, base = re.sub(r"\bT\b", rng.choice(types), template), rng.choice([["Shader"], ["Kernel", "Addresses"]])
    version, features = rng.choice(["1.0", "1.3", "1.3", "1.5"]), [f for f in _KERNEL_FEATURES if rng.random() < 0.5]
    case, lowered = lowers(version, features)
    if lowered:
        yield case, none_of(errors)
    elif lowers("1.5", _KERNEL_FEATURES)[1]:
        needed = [f for f in _KERNEL_FEATURES if f not in features]
        for spare in list(needed):
            if lowers("1.5", features + [f for f in needed if f != spare])[1]:
                needed.remove(spare)
        yield case, names_one_of(needed + ["1.3"] * (not lowers(version, features + needed)[1]), errors)
