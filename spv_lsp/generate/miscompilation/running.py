"""Call converted functions on a driver, many in one shader.

A thread makes one call. It reads the function's number and the bits of its arguments from one buffer of words, and
writes the bits of the result to another.
"""

from __future__ import annotations

import shutil
import subprocess
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from spv_lsp.dialect.errors import DialectError
from spv_lsp.generate.dialect.sources import llvm_prefix
from spv_lsp.generate.miscompilation.converting import Function
from spv_lsp.generate.miscompilation.driver import Driver
from spv_lsp.generate.miscompilation.numbers import Shape, width_of

_SERIALIZER = 22  # for every release: what a serializer does wrong is judged elsewhere
_THREADS = 64
_WORDS = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>"
_CAPABILITIES = {"i8": "Int8, StorageBuffer8BitAccess", "i16": "Int16, StorageBuffer16BitAccess", "i64": "Int64",
                 "f16": "Float16, Int16, StorageBuffer16BitAccess", "f64": "Float64"}  # fmt: skip


class Run(NamedTuple):
    function: Function
    calls: Sequence[Sequence[int]]  # the bits of each element of each argument
    memory: bytes = b""


class Output(NamedTuple):
    results: list[int]  # the bits of each element of each call's result
    memory: bytes


def outputs_of(runs: Sequence[Run], driver: Driver) -> list[Output | None]:
    """None for a function that is not valid SPIR-V, or that this driver cannot run."""
    batches: dict[object, list[int]] = defaultdict(list)
    for number, run in enumerate(runs):
        function = run.function
        if "bf16" in str(function) or (_optional_capabilities([function]) and not driver.software.has_all_widths):
            continue
        if function.buffer:  # the same access in another storage class, or in another release, is run once
            batches[function, run.memory, *map(tuple, run.calls)].append(number)
        else:  # every thread calls every function of its batch, so one that loops or talks to others stays alone
            is_alone = "spirv.mlir.loop" in function.body or "spirv.Group" in function.body
            batches[function if is_alone else (function.parameters, function.result)].append(number)
    outputs: dict[int, Output | None] = {}
    for numbers in batches.values():
        batch = [runs[number] for number in numbers]
        made = _run_together(batch[:1], driver) * len(batch) if batch[0].memory else _run_together(batch, driver)
        outputs.update(zip(numbers, made, strict=True))
    return [outputs.get(number) for number in range(len(runs))]


def _run_together(runs: Sequence[Run], driver: Driver) -> list[Output | None]:
    functions = list(dict.fromkeys(run.function for run in runs))
    binary = _valid_binary(_module(functions))
    outputs = binary and _dispatch(binary, functions, runs, driver)
    if outputs:
        return list(outputs)
    if len(functions) == 1:
        return [None] * len(runs)
    by_run: dict[int, Output | None] = {}
    for half in functions[::2], functions[1::2]:
        numbers = [number for number, run in enumerate(runs) if run.function in half]
        by_run.update(zip(numbers, _run_together([runs[number] for number in numbers], driver), strict=True))
    return [by_run[number] for number in range(len(runs))]


def _valid_binary(module: str) -> bytes | None:
    translator, validator = llvm_prefix(_SERIALIZER) / "bin" / "mlir-translate", shutil.which("spirv-val")
    if not translator.is_file() or not validator:
        raise DialectError(f"spirv-val, or mlir-translate of MLIR {_SERIALIZER}, is missing: install it")
    command = [str(translator), "--no-implicit-module", "--serialize-spirv"]
    serialized = subprocess.run(command, input=module.encode(), capture_output=True)
    if (
        serialized.returncode
        or subprocess.run([validator, "-"], input=serialized.stdout, capture_output=True).returncode
    ):
        return None
    return serialized.stdout


def _dispatch(binary: bytes, functions: list[Function], runs: Sequence[Run], driver: Driver) -> list[Output] | None:
    """An element takes 64 bits in the buffers, whatever its type."""
    arguments, result = array("Q"), functions[0].result
    for run in runs:
        number = functions.index(run.function)
        for call in run.calls:
            arguments.extend((number, *call))
    threads, length = sum(len(run.calls) for run in runs), result.length if result else 0
    padding = -threads % _THREADS
    arguments.extend([0, *runs[0].calls[0]] * padding)
    buffers = [arguments.tobytes(), bytes(8 * (threads + padding) * max(length, 1)), runs[0].memory or bytes(4)]
    after = driver.run(binary, buffers, (threads + padding) // _THREADS)
    if after is None:
        return None
    results = iter(array("Q", after[1]))
    return [Output([next(results) for _ in range(len(run.calls) * length)], after[2]) for run in runs]


def _optional_capabilities(functions: Sequence[Function]) -> list[str]:
    text = " ".join(f"{function.parameters} {function.result} {function.body}" for function in functions)
    return [names for scalar, names in _CAPABILITIES.items() if scalar in text]


def _module(functions: Sequence[Function]) -> str:
    first = functions[0]
    groups = ["GroupNonUniformArithmetic, GroupNonUniformShuffle, GroupNonUniformShuffleRelative"]
    capabilities = ", ".join(["Shader", *groups, *_optional_capabilities(functions)])
    variables = [
        'spirv.GlobalVariable @thread built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>',
        f"spirv.GlobalVariable @arguments bind(0, 0) : {_WORDS}",
        f"spirv.GlobalVariable @results bind(0, 1) : {_WORDS}",
        f"spirv.GlobalVariable @memory bind(0, 2) : {first.buffer or _WORDS}",
    ]
    built_ins = {name: f"@__builtin__{name}__" for name in first.built_ins}
    for name, symbol in built_ins.items():
        variables.append(f'spirv.GlobalVariable {symbol} built_in("{name}") : !spirv.ptr<i32, Input>')
    return "\n".join(
        [
            f"spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [{capabilities}], []> {{",
            *variables,
            *(_definition(number, function) for number, function in enumerate(functions)),
            'spirv.func @main() "None" {',
            *_Caller().lines_for(functions),
            "spirv.Return\n}",
            ", ".join(
                ['spirv.EntryPoint "GLCompute" @main, @thread, @arguments, @results, @memory', *built_ins.values()]
            ),
            f'spirv.ExecutionMode @main "LocalSize", {_THREADS}, 1, 1\n}}',
        ]
    )


def _definition(number: int, function: Function) -> str:
    names = count(1 if function.buffer else 0)
    parameters = ", ".join(f"%{next(names)}: {shape}" for shape in function.parameters)
    start = f"%0 = spirv.mlir.addressof @memory : {function.buffer}" if function.buffer else ""
    end = f"spirv.ReturnValue {function.returned} : {function.result}" if function.result else "spirv.Return"
    head = f'spirv.func @f{number}({parameters}) -> ({function.result or ""}) "None" {{'
    return "\n".join([head, start, function.body, end, "}"])


class _Caller:
    """Writes the body of `main`."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def lines_for(self, functions: Sequence[Function]) -> list[str]:
        parameters, result = functions[0].parameters, functions[0].result
        elements = 1 + sum(shape.length for shape in parameters)
        thread = self._value("spirv.mlir.addressof @thread : !spirv.ptr<vector<3xi32>, Input>")
        thread = self._value(f'spirv.Load "Input" {thread} : vector<3xi32>')
        thread = self._value(f"spirv.CompositeExtract {thread}[0 : i32] : vector<3xi32>")
        slots = self._slots("@arguments", thread, elements)
        chosen = self._load("i32", next(slots))
        arguments = [
            self._composite(shape, [self._load(shape.scalar, next(slots)) for _ in range(shape.length)])
            for shape in parameters
        ]
        call = f"({', '.join(arguments)}) : ({', '.join(map(str, parameters))}) -> ({result or ''})"
        if result is None:
            return [*self._lines, f"spirv.FunctionCall @f0{call}"]
        value = self._value(f"spirv.FunctionCall @f0{call}")
        for number in range(1, len(functions)):
            is_chosen = self._value(f"spirv.IEqual {chosen}, {self._constant(number)} : i32")
            other = self._value(f"spirv.FunctionCall @f{number}{call}")
            value = self._value(f"spirv.Select {is_chosen}, {other}, {value} : i1, {result}")
        for at, slot in enumerate(self._slots("@results", thread, result.length)):
            element = (
                self._value(f"spirv.CompositeExtract {value}[{at} : i32] : {result}") if result.length > 1 else value
            )
            self._store(result.scalar, element, slot)
        return self._lines

    def _value(self, op: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {op}")
        return name

    def _constant(self, number: int) -> str:
        return self._value(f"spirv.Constant {number} : i32")

    def _composite(self, shape: Shape, elements: Sequence[str]) -> str:
        if shape.length == 1:
            return elements[0]
        types = ", ".join([shape.scalar] * shape.length)
        return self._value(f"spirv.CompositeConstruct {', '.join(elements)} : ({types}) -> {shape}")

    def _slots(self, buffer: str, thread: str, elements: int) -> Iterator[list[str]]:
        """For each of a thread's elements, the pointers to its two words."""
        base, zero = self._value(f"spirv.mlir.addressof {buffer} : {_WORDS}"), self._constant(0)
        start = self._value(f"spirv.IMul {thread}, {self._constant(2 * elements)} : i32")
        types = f"{_WORDS}, i32, i32 -> !spirv.ptr<i32, StorageBuffer>"
        for element in range(elements):
            places = [self._value(f"spirv.IAdd {start}, {self._constant(2 * element + half)} : i32") for half in (0, 1)]
            yield [self._value(f"spirv.AccessChain {base}[{zero}, {place}] : {types}") for place in places]

    def _load(self, scalar: str, slot: Sequence[str]) -> str:
        width = width_of(scalar)
        words = [self._value(f'spirv.Load "StorageBuffer" {pointer} : i32') for pointer in slot[: 1 + (width == 64)]]
        if width == 64:
            return self._cast(self._composite(Shape("i32", 2), words), "vector<2xi32>", scalar)
        if width == 1:
            return self._value(f"spirv.INotEqual {words[0]}, {self._constant(0)} : i32")
        return self._cast(self._cast(words[0], "i32", f"i{width}", "UConvert"), f"i{width}", scalar)

    def _store(self, scalar: str, value: str, slot: Sequence[str]) -> None:
        width = width_of(scalar)
        if width == 64:
            pair = self._cast(value, scalar, "vector<2xi32>")
            words = [self._value(f"spirv.CompositeExtract {pair}[{half} : i32] : vector<2xi32>") for half in (0, 1)]
        elif width == 1:
            words = [self._value(f"spirv.Select {value}, {self._constant(1)}, {self._constant(0)} : i1, i32")]
        else:
            words = [self._cast(self._cast(value, scalar, f"i{width}"), f"i{width}", "i32", "UConvert")]
        self._lines += [
            f'spirv.Store "StorageBuffer" {pointer}, {word} : i32' for pointer, word in zip(slot, words, strict=False)
        ]

    def _cast(self, value: str, source: str, result: str, op: str = "Bitcast") -> str:
        return value if source == result else self._value(f"spirv.{op} {value} : {source} to {result}")
