"""Choose the values that a converted function is called with, and hold what it gives against the op's meaning."""

from __future__ import annotations

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, cycle, islice, product
from typing import NamedTuple

from spv_lsp.generate.lowering.questions import types_of
from spv_lsp.generate.miscompilation.converting import Function
from spv_lsp.generate.miscompilation.driver import SUBGROUP_SIZE
from spv_lsp.generate.miscompilation.numbers import (
    Element,
    Integer,
    Number,
    Shape,
    edge_values,
    extension_of,
    is_resized,
    number_of,
    rounded,
    width_of,
)
from spv_lsp.generate.miscompilation.probes import Probe, Reach
from spv_lsp.generate.miscompilation.running import Output, Run
from spv_lsp.miscompilation.table import ELEMENTS, MEMORY, Behaviour, Example, Extension, Extensions

_WEAKEST_FIRST = (Extension.ANY, Extension.SIGN, Extension.ZERO, Extension.BOTH)
_MOST_COMBINATIONS = 500
_RANDOM_POINTS = 80
# These exist to be exact near zero, so there they get none of the absolute error that Vulkan allows.
_EXACT_NEAR_ZERO = ("math.expm1", "math.log1p")


class Point(NamedTuple):
    """One application of the op."""

    extensions: Extensions
    operands: Sequence[Sequence[Element]]
    expected: Sequence[Number | None]  # None where any result will do


class _Fault(NamedTuple):
    point: Point
    at: int  # the element of the result
    computed: Number


class Trial:
    """One probe, as one release converts it under one target."""

    def __init__(self, probe: Probe, function: Function) -> None:
        self._probe, self._function = probe, function
        types = types_of(probe.sample.signature)
        self._shapes = [Shape.of(str(type_)) for type_ in types.inputs]
        self._holders = [shape.scalar for shape in function.parameters]
        if function.buffer:  # the memref's element takes the place of the memref and its index
            del self._shapes[1]
            self._holders[0] = self._shapes[0].scalar
        self._result = self._shapes[0] if probe.result == MEMORY else Shape.of(str(types.results[probe.result]))
        self._points = list(self._memory_points() if function.buffer else self._value_points())

    @property
    def run(self) -> Run:
        if self._function.buffer:
            calls = [[at, *_bits_in(point.operands[1:])] for at, point in enumerate(self._points)]
            return Run(self._function, calls, self._memory())
        if self._probe.reach is Reach.SUBGROUP:
            threads = (thread for point in self._points for thread in zip(*point.operands, strict=True))
            return Run(self._function, [_bits_in([thread]) for thread in threads])
        return Run(self._function, [_bits_in(point.operands) for point in self._points])

    def behaviour(self, output: Output) -> Behaviour:
        scalar, is_stored = self._result.scalar, self._probe.result == MEMORY
        holder = scalar if is_stored or not self._function.result else self._function.result.scalar
        computed = iter(self._stored(output.memory) if is_stored else output.results)
        results: dict[Extensions, Extension] = {}
        faults: dict[Extensions, list[_Fault]] = defaultdict(list)
        is_widened = is_resized(scalar, holder) and scalar != "index"
        for point in self._points:
            results.setdefault(point.extensions, Extension.BOTH if is_widened else Extension.ANY)
            for at, expected in enumerate(point.expected):
                bits = next(computed, 0)
                if expected is None:
                    continue
                if not self._agrees(expected, bits, holder):
                    faults[point.extensions].append(_Fault(point, at, number_of(bits, holder)))
                elif is_widened:
                    results[point.extensions] &= extension_of(bits, scalar, holder)
        examples = {extensions: self._example(*min(wrong, key=self._size)) for extensions, wrong in faults.items()}
        summary = _summary(results, examples, self._array())
        # What a wrong access gives hangs on the elements beside it, so it makes no example.
        return summary._replace(examples={}) if self._function.buffer else summary

    def _choices(self) -> Iterator[tuple[Extensions, list[Sequence[Element]]]]:
        """Each way to extend the operands, with the values that each operand can then take."""
        pairs = [(shape.scalar, holder) for shape, holder in zip(self._shapes, self._holders, strict=True)]
        for extensions in product(_WEAKEST_FIRST, repeat=sum(is_resized(*pair) for pair in pairs)):
            left = iter(extensions)
            yield extensions, [edge_values(*pair, next(left) if is_resized(*pair) else Extension.ANY) for pair in pairs]

    def _value_points(self) -> Iterator[Point]:
        for extensions, pools in self._choices():
            if self._probe.reach is Reach.ELEMENT:
                yield from self._elementwise_points(extensions, pools, self._result.length)
                continue
            draw = random.Random(0).choices
            lengths = [SUBGROUP_SIZE if self._probe.reach is Reach.SUBGROUP else shape.length for shape in self._shapes]
            for number in range(_RANDOM_POINTS):
                # With few different values, the least and the greatest of a vector take each edge too.
                few = [draw(pool, k=1 + number % 4) for pool in pools]
                operands = [draw(pool, k=length) for pool, length in zip(few, lengths, strict=True)]
                with suppress(ArithmeticError, ValueError):
                    meant = self._probe.meaning(*([element.number for element in operand] for operand in operands))
                    yield Point(
                        extensions, operands, [None if number is None else self._fitted(number) for number in meant]
                    )

    def _elementwise_points(
        self, extensions: Extensions, pools: list[Sequence[Element]], length: int
    ) -> Iterator[Point]:
        combinations = list(product(*pools))
        if len(combinations) > _MOST_COMBINATIONS:
            combinations = random.Random(0).sample(combinations, _MOST_COMBINATIONS)
        defined = []
        for operands in combinations:
            with suppress(ArithmeticError, ValueError):
                defined.append((operands, self._fitted(self._probe.meaning(*(element.number for element in operands)))))
        for start in range(0, len(defined), length):
            elements, expected = zip(*(defined[at % len(defined)] for at in range(start, start + length)), strict=True)
            yield Point(extensions, list(zip(*elements, strict=True)), expected)

    def _memory_points(self) -> Iterator[Point]:
        """One for each element of the memref. Those of one extension lie together, so they spoil no others."""
        choices = list(self._choices())
        for extensions, pools in choices:
            points = list(self._elementwise_points(extensions, pools, self._result.length))
            random.Random(0).shuffle(points)
            yield from islice(cycle(points), ELEMENTS // len(choices))

    def _fitted(self, number: float) -> Number:
        fitted = rounded(number, self._result.scalar)
        if not math.isfinite(fitted):
            raise OverflowError
        return fitted

    @property
    def _stored_width(self) -> int:
        scalar = self._shapes[0].scalar
        return 8 if scalar == "i1" else width_of(scalar)

    def _memory(self) -> bytes:
        """As a host lays the memref out, with room after it for an array that has grown."""
        elements = [element.bits for point in self._points for element in point.operands[0]]
        return sum(bits << at * self._stored_width for at, bits in enumerate(elements)).to_bytes(
            8 * len(elements), "little"
        )

    def _stored(self, memory: bytes) -> list[int]:
        bits, width = int.from_bytes(memory, "little"), self._stored_width
        return [bits >> at * width & (1 << width) - 1 for at in range(ELEMENTS * self._result.length)]

    def _array(self) -> str:
        is_changed = self._function.buffer and self._function.array != f"{ELEMENTS} x {self._shapes[0]}"
        return self._function.array if is_changed else ""

    def _agrees(self, expected: Number, bits: int, holder: str) -> bool:
        if isinstance(expected, Integer):
            return (expected - bits) % (1 << min(expected.width, width_of(holder))) == 0
        op, computed = self._probe.sample.op, number_of(bits, holder)
        if op in ("math.round", "math.roundeven", "math.floor", "math.ceil", "memref.load", "memref.store"):
            return computed == expected
        tolerance = 2e-2 if "f16" in self._probe.sample.signature else 1e-3
        is_exact = op in _EXACT_NEAR_ZERO or not op.startswith("math.")
        return math.isclose(computed, expected, rel_tol=tolerance, abs_tol=2**-40 if is_exact else tolerance)

    def _shown_operands(self, point: Point, at: int) -> Sequence[Sequence[Element]]:
        return [[operand[at]] if self._probe.reach is Reach.ELEMENT else operand for operand in point.operands]

    def _size(self, fault: _Fault) -> float:
        """The smallest numbers make the plainest example."""
        return sum(abs(element.number) for element in chain(*self._shown_operands(fault.point, fault.at)))

    def _example(self, point: Point, at: int, computed: Number) -> Example:
        """Integers are shown as unsigned where the op reads them so."""
        sample = self._probe.sample
        is_unsigned = any(name.endswith(("ui", "u", "unsigned", "ui_extended")) or name.startswith(("u", "arith.ui"))
                          for name in (sample.op, *sample.words))  # fmt: skip

        def spell(number: Number | None) -> str:
            if isinstance(number, Integer):
                return (
                    str(bool(number)).lower()
                    if number.width == 1
                    else str(number.unsigned if is_unsigned and number.width < 64 else number)
                )
            return f"{number:.10g}"

        operands = self._shown_operands(point, at)
        texts = [", ".join(spell(element.number) for element in operand) for operand in operands]
        texts = [f"[{text}]" if len(operand) > 1 else text for text, operand in zip(texts, operands, strict=True)]
        if isinstance(computed, Integer):
            computed = Integer(computed, min(computed.width, width_of(self._result.scalar)))
        return Example(" and ".join(texts), spell(point.expected[at]), spell(computed))


def _bits_in(operands: Sequence[Sequence[Element]]) -> list[int]:
    return [element.bits for element in chain(*operands)]


def _summary(results: dict[Extensions, Extension], examples: dict[Extensions, Example], array: str) -> Behaviour:
    """Keeps only what does not follow from a weaker choice of extensions."""
    behaviour = Behaviour({}, {}, array)
    for extensions, result in results.items():
        # What is wrong for operands that are extended better is wrong for these too, though no point showed it.
        is_wrong = any(all(map(Extension.__contains__, better, extensions)) for better in examples)
        if not is_wrong and behaviour.result_for(extensions) != result | (behaviour.result_for(extensions) or 0):
            behaviour = behaviour._replace(right={**behaviour.right, extensions: result})
    # The noise in the high bits of an operand with no extension is ours, so it makes no example.
    shown = {
        extensions: example
        for extensions, example in examples.items()
        if all(extensions) and Extension.BOTH not in extensions
    }
    return behaviour._replace(examples=shown)
