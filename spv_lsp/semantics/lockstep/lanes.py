"""An integer for each thread of a workgroup, and sets of threads.

A set of threads is an integer with one byte for each, so that `&`, `|` and `bytes` do the work of loops.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress

from spv_lsp.semantics.constants import limits_of
from spv_lsp.semantics.integers import computed

Threads = int
EVERY_THREAD: Threads = -1
_INDEX_LIMITS = limits_of(32)
# With these, a negative `index` gives another result in 32 bits than in 64.
_DEPEND_ON_WIDTH = ("divu", "ceildivu", "remu", "shru", "extu")


class Lanes:
    """The numbers are `base[thread] * scale + offset`, so that adding or multiplying by one number takes no loop."""

    __slots__ = ("base", "high", "low", "offset", "scale", "unknown")

    def __init__(
        self, base: Sequence[int] | None, scale: int, offset: int, low: int, high: int, unknown: Threads = 0
    ) -> None:
        self.base, self.scale, self.offset = base, scale, offset  # no base if all threads have the same
        self.low, self.high = low, high
        self.unknown = unknown  # the threads whose number means nothing

    def at(self, thread: int) -> int:
        return self.offset if self.base is None else self.base[thread] * self.scale + self.offset

    def knows(self, thread: int) -> bool:
        return not includes(self.unknown, thread)

    def numbers(self, count: int) -> Sequence[int]:
        if self.base is None:
            return [self.offset] * count
        if self.scale != 1 or self.offset:
            scale, offset = self.scale, self.offset
            self.base, self.scale, self.offset = [number * scale + offset for number in self.base], 1, 0
        return self.base


UNKNOWN = Lanes(None, 0, 0, 0, 0, EVERY_THREAD)


def same(number: int, unknown: Threads = 0) -> Lanes:
    return Lanes(None, 0, number, number, number, unknown)


def each(numbers: Sequence[int], unknown: Threads = 0) -> Lanes:
    low, high = min(numbers), max(numbers)
    return same(low, unknown) if low == high else Lanes(numbers, 1, 0, low, high, unknown)


def threads_where(flags: Iterable[int]) -> Threads:
    return int.from_bytes(bytes(flags), "little")


def flags_of(threads: Threads, count: int) -> bytes:
    return threads.to_bytes(count, "little")


def members(threads: Threads, count: int) -> list[int]:
    return list(compress(range(count), flags_of(threads, count)))


def includes(threads: Threads, thread: int) -> bool:
    return bool(threads >> 8 * thread & 1)


def first_of(threads: Threads) -> int:
    return (threads & -threads).bit_length() // 8


def overwritten(old: Lanes, new: Lanes, threads: Threads, count: int) -> Lanes:
    """`new` for some threads, and `old` for the rest."""
    unknown = (old.unknown & ~threads) | (new.unknown & threads)
    if old is UNKNOWN or new is UNKNOWN:
        kept = new if old is UNKNOWN else old
        return Lanes(kept.base, kept.scale, kept.offset, kept.low, kept.high, unknown)
    choices = zip(flags_of(threads, count), new.numbers(count), old.numbers(count), strict=True)
    return each([one if is_new else other for is_new, one, other in choices], unknown)


def result_of(name: str, operands: Sequence[Lanes], operand_bits: int, bits: int, is_index: bool, count: int) -> Lanes:
    """`is_index` if the operands or the result are. We do not know its width, so what depends on that is unknown."""
    unknown = 0
    for operand in operands:
        unknown |= operand.unknown
    if unknown == EVERY_THREAD or (is_index and name in _DEPEND_ON_WIDTH and min(one.low for one in operands) < 0):
        return UNKNOWN
    least, greatest = _INDEX_LIMITS if is_index and bits > 32 else limits_of(bits)
    result = _linear(name, operands[0], operands[-1], unknown) if name in ("add", "sub", "mul") else None
    if result is None or result.low < least or result.high > greatest:
        width = count if any(operand.base for operand in operands) else 1
        numbers = computed(name, [operand.numbers(width) for operand in operands], operand_bits, bits)
        result = each(numbers, unknown) if numbers else UNKNOWN
    return result if least <= result.low and result.high <= greatest else UNKNOWN


def _linear(name: str, left: Lanes, right: Lanes, unknown: Threads) -> Lanes | None:
    if left.base and right.base:
        return None
    varying, number = (right, left.offset) if right.base else (left, right.offset)
    scale, offset = (number, 0) if name == "mul" else (1, number)
    if name == "sub":
        scale, offset = (-1, number) if right.base else (1, -number)
    low, high = varying.low * scale + offset, varying.high * scale + offset
    if low == high:
        return same(low, unknown)
    if scale < 0:
        low, high = high, low
    return Lanes(varying.base, varying.scale * scale, varying.offset * scale + offset, low, high, unknown)
