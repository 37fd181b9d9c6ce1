"""The uses of ops that are run, each with what it must compute."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial, reduce
from math import inf
from typing import Any

from spv_lsp.generate.lowering import scalar_samples
from spv_lsp.generate.lowering.questions import types_of
from spv_lsp.generate.lowering.samples import Sample, memory, samples
from spv_lsp.generate.miscompilation.driver import SUBGROUP_SIZE
from spv_lsp.generate.miscompilation.meanings import Meaning, combination, elementwise_meanings
from spv_lsp.generate.miscompilation.numbers import Shape, bits_of, number_of, width_of
from spv_lsp.miscompilation.table import ELEMENTS, MEMORY

_INTEGERS = ("i1", "i4", "i8", "i16", "i32", "i64", "index")
_FLOATS = ("f16", "bf16", "f32", "f64")
_SCALARS = (*_INTEGERS, *_FLOATS)
_VECTOR = ("vector<4x$E>",)
_REDUCTIONS = (
    ("add mul minsi minui maxsi maxui and or xor", _INTEGERS),
    ("add mul minimumf maximumf minnumf maxnumf minf maxf", _FLOATS),
)


class Reach(Enum):
    """What a probe's meaning is given, and what it returns."""

    ELEMENT = auto()  # one number for each operand
    OPERAND = auto()  # a list of numbers for each operand, also for a scalar
    SUBGROUP = auto()  # for each operand, a list of what the threads of a subgroup hold


@dataclass(frozen=True)
class Probe:
    """A memref stands for its element at the index that follows it."""

    sample: Sample
    meaning: Meaning
    reach: Reach = Reach.ELEMENT
    result: int = 0  # the one that is judged, or MEMORY


def probes() -> Iterator[Probe]:
    for family in (_elementwise, _constants, _vectors, _memory, _loops, _subgroups):
        yield from family()


def _each(uses: Iterable[Sample], meaning: Meaning, reach: Reach = Reach.ELEMENT) -> Iterator[Probe]:
    return (Probe(sample, meaning, reach) for sample in uses)


def _result_of(sample: Sample) -> Shape:
    return Shape.of(str(types_of(sample.signature).results[0]))


def _elementwise() -> Iterator[Probe]:
    for sample in (*scalar_samples.arith(), *scalar_samples.math(), *scalar_samples.index()):
        # A vector of one element becomes a scalar, and nothing computes with a float of 8 bits.
        if any(part in sample.signature for part in ("vector<1x", "tensor", "f8")):
            continue
        result = _result_of(sample).scalar
        if sample.op == "arith.bitcast":
            source = Shape.of(sample.signature).scalar
            yield Probe(sample, partial(_reinterpreted, source, result), Reach.OPERAND)
        elif sample.op == "arith.select":
            yield Probe(sample, _selected, Reach.OPERAND)
        for number, meaning in enumerate(elementwise_meanings(sample.op, "".join(sample.words), result)):
            yield Probe(sample, meaning, result=number)


def _selected(conditions: list[Any], chosen: list[Any], otherwise: list[Any]) -> list[Any]:
    return [(chosen if conditions[at % len(conditions)] else otherwise)[at] for at in range(len(chosen))]


def _reinterpreted(source: str, result: str, numbers: list[Any]) -> list[Any]:
    bits = sum(bits_of(number, source) << at * width_of(source) for at, number in enumerate(numbers))
    width = width_of(result)
    parts = [bits >> shift & (1 << width) - 1 for shift in range(0, len(numbers) * width_of(source), width)]
    made = [number_of(part, result) for part in parts]
    # A driver need not keep a subnormal, an infinity or a NaN.
    return [number if result[0] == "i" or number == 0 or 2**-14 <= abs(number) < inf else None for number in made]


def _constants() -> Iterator[Probe]:
    for value, elements in ((-3, _INTEGERS[1:]), (-2.5, _FLOATS)):
        scalars = samples("arith.constant", "() -> ($E)", f"%r = $op {value} : $E", E=elements)
        vectors = samples("arith.constant", "() -> ($V)", f"%r = $op dense<{value}> : $V", E=elements, V=_VECTOR)
        yield from _each((*scalars, *vectors), partial(lambda number: number, value))


def _vectors() -> Iterator[Probe]:
    def moving(op: str, signature: str, meaning: Meaning, *spellings: str) -> Iterator[Probe]:
        uses = samples(f"vector.{op}", signature, *spellings, E=_SCALARS, V=_VECTOR, H=["vector<2x$E>"])
        return _each(uses, meaning, Reach.OPERAND)

    def put(part: list[Any], whole: list[Any]) -> list[Any]:
        return [whole[0], *part, *whole[1 + len(part) :]]

    taken = "%r = $op %0 {offsets = [1], sizes = [2], strides = [1]} : $V to $H"
    yield from moving(
        "extract", "($V) -> ($E)", lambda whole: whole[2:3], "%r = $op %0[2] : $E from $V", "%r = $op %0[2] : $V"
    )
    yield from moving("extract_strided_slice", "($V) -> ($H)", lambda whole: whole[1:3], taken)
    yield from moving("insert", "($E, $V) -> ($V)", put, "%r = $op %0, %1[1] : $E into $V")
    placed = "%r = $op %0, %1 {offsets = [1], strides = [1]} : $H into $V"
    yield from moving("insert_strided_slice", "($H, $V) -> ($V)", put, placed)
    yield from moving("broadcast", "($E) -> ($V)", lambda scalar: scalar * 4, "%r = $op %0 : $E to $V")
    yield from moving("splat", "($E) -> ($V)", lambda scalar: scalar * 4, "%r = $op %0 : $V")
    yield from moving("from_elements", "($E, $E) -> ($H)", list.__add__, "%r = $op %0, %1 : $H")
    yield from moving("to_elements", "($H) -> ($E, $E)", lambda pair: pair[:1], "%r:2 = $op %0 : $H")
    shuffled = "%r = $op %0, %1 [5, 2] : $V, $H"
    yield from moving("shuffle", "($V, $H) -> ($H)", lambda first, second: [second[1], first[2]], shuffled)
    woven = "%r = $op %0, %1 : $H -> $V"
    yield from moving("interleave", "($H, $H) -> ($V)", lambda even, odd: [even[0], odd[0], even[1], odd[1]], woven)
    yield from moving("deinterleave", "($V) -> ($H, $H)", lambda whole: whole[::2], "%r:2 = $op %0 : $V -> $H")

    fused = samples("vector.fma", "($V, $V, $V) -> ($V)", "%r = $op %0, %1, %2 : $V", E=_FLOATS, V=_VECTOR)
    yield from _each(fused, elementwise_meanings("vector.fma", "", "")[0])
    for kinds, elements in _REDUCTIONS:
        for signature, operands in (("($V) -> ($E)", "%0"), ("($V, $E) -> ($E)", "%0, %1")):
            text = f"%r = $op <$K>, {operands} : $V into $E"
            for sample in samples(
                "vector.reduction", signature, text, words="$K", K=kinds.split(), E=elements, V=_VECTOR
            ):
                yield Probe(sample, partial(_reduced, _combination_of(sample), 1), Reach.OPERAND)
    yield from _vector_bitcasts()


def _vector_bitcasts() -> Iterator[Probe]:
    scalars = ("i8", "i16", "i32", "i64", *_FLOATS)
    for source, result in ((source, result) for source in scalars for result in scalars if source != result):
        widest = max(width_of(source), width_of(result))
        for bits in (widest, 2 * widest):
            types = [[f"vector<{bits // width_of(scalar)}x{scalar}>"] for scalar in (source, result)]
            if bits <= 4 * min(width_of(source), width_of(result)):
                uses = samples("vector.bitcast", "($A) -> ($B)", "%r = $op %0 : $A to $B", A=types[0], B=types[1])
                yield from _each(uses, partial(_reinterpreted, source, result), Reach.OPERAND)


def _combination_of(sample: Sample) -> Meaning:
    return combination("".join(sample.words), _result_of(sample).scalar)


def _reduced(combine: Meaning, copies: int, *operands: list[Any]) -> list[Any]:
    return [reduce(combine, [number for operand in operands for number in operand])] * copies


def _memory() -> Iterator[Probe]:
    of_host = memory("StorageBuffer", "Uniform", "PushConstant", "PhysicalStorageBuffer", "CrossWorkgroup")
    places = (*of_host, *memory("Workgroup", "Function", "Private"))
    buffers = [f"memref<{ELEMENTS}x$T, $S>"]
    choices: dict[str, Any] = {"S": places, "E": _SCALARS, "T": ["$E", *_VECTOR], "M": buffers}
    yield from _each(samples("memref.load", "($M, index) -> ($T)", "%r = $op %0[%1] : $M", **choices), lambda old: old)
    for sample in samples("memref.store", "($M, index, $T) -> ()", "$op %2, %0[%1] : $M", **choices):
        yield Probe(sample, lambda _, new: new, result=MEMORY)
    atomic = "($M, index, $T) -> ($T)", "%r = $op $K %2, %0[%1] : ($T, $M) -> $T"
    kinds = ["addi", "maxs", "maxu", "mins", "minu", "ori", "andi", "xori", "assign"]
    places = memory("StorageBuffer", "Workgroup")
    for sample in samples("memref.atomic_rmw", *atomic, words="$K", K=kinds, S=places, T=_INTEGERS[2:5], M=buffers):
        yield Probe(sample, lambda old, _: old)
        yield Probe(sample, _combination_of(sample), result=MEMORY)


def _loops() -> Iterator[Probe]:
    """A loop is filed under the type of its bounds, and under whether its body runs."""
    text = """%step = arith.constant 1 : $T
        %seed = arith.constant 5 : i32
        %r = $op $U %at = %0 to %1 step %step iter_args(%count = %seed) -> (i32) $ENDING {
          %more = arith.addi %count, %seed : i32
          scf.yield %more : i32
        }"""
    for bounds in _INTEGERS[2:]:
        ending = "" if bounds == "index" else f": {bounds}"
        choices = {"T": [bounds], "U": ["", "unsigned"], "ENDING": [ending]}
        for sample in samples("scf.for", "($T, $T) -> (i32)", text, words="$U", **choices):  # type: ignore[arg-type]
            is_unsigned = bool(sample.words)
            yield Probe(sample, partial(_counted, is_unsigned))
            if bounds == "index" and not is_unsigned:
                idle = replace(sample, words=frozenset({"idle"}))
                yield Probe(idle, _uncounted)


def _uncounted(lower: Any, upper: Any) -> int:
    if not -100 <= upper <= lower <= 100:  # larger bounds are cut, and the loop might then run for long
        raise ValueError
    return 5


def _counted(is_unsigned: bool, lower: Any, upper: Any) -> int:
    distance: int = upper.unsigned - lower.unsigned if is_unsigned else upper - lower
    if not 0 < distance < 300:
        raise ValueError
    return 5 + 5 * distance


def _subgroups() -> Iterator[Probe]:
    numbers = ("i8", "i16", "i32", "f16", "f32")
    for kinds, elements in _REDUCTIONS:
        chosen = [element for element in elements if element in numbers]
        reduction = "($T) -> ($T)", "%r = $op $K %0 : ($T) -> $T"
        for sample in samples("gpu.subgroup_reduce", *reduction, words="$K", K=kinds.split(), T=chosen):
            yield Probe(sample, partial(_reduced, _combination_of(sample), SUBGROUP_SIZE), Reach.SUBGROUP)
    text = f"%n = arith.constant 1 : i32\n%w = arith.constant {SUBGROUP_SIZE} : i32\n%r:2 = $op $K %0, %n, %w : $T"
    threads = range(SUBGROUP_SIZE)
    sources = {"xor": [at ^ 1 for at in threads], "idx": [1 for _ in threads],
               "up": [at - 1 for at in threads], "down": [at + 1 for at in threads]}  # fmt: skip
    for sample in samples("gpu.shuffle", "($T) -> ($T, i1)", text, words="$K", K=list(sources), T=numbers):
        source = sources["".join(sample.words)]
        yield Probe(sample, partial(_shuffled, source), Reach.SUBGROUP)
        yield Probe(sample, partial(lambda source, _: [at in threads for at in source], source), Reach.SUBGROUP, 1)


def _shuffled(sources: list[int], numbers: list[Any]) -> list[Any]:
    """None for a thread whose source lies outside the subgroup."""
    return [numbers[at] if 0 <= at < len(numbers) else None for at in sources]
