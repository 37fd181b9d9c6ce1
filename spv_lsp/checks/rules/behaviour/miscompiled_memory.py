"""Memory whose elements lie elsewhere, or are wider, once it is converted."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.checks.api import (
    Context,
    Op,
    ParsedOp,
    Problem,
    Severity,
    Statement,
    context_rule,
    counted,
    listing,
    shortened,
)
from spv_lsp.checks.codes.miscompilation import MISCOMPILED
from spv_lsp.checks.queries.miscompilation import Converted, first_problem
from spv_lsp.lowering.conversion import span_of
from spv_lsp.lowering.memrefs import element_count, is_memref
from spv_lsp.lowering.type_classes import scalar_class, scalar_in, storage_class_of
from spv_lsp.miscompilation.table import ELEMENTS, Behaviour
from spv_lsp.model.conversion_key import conversion_key_of, is_kernel
from spv_lsp.model.types import INDEX, FloatType, ShapedType
from spv_lsp.semantics.ranges import range_of

_UNCHANGED = ("i32", "f32", "i64", "f64")
_UNSEEN_BY_HOST = ("Workgroup", "Function", "Private")


class _Array(NamedTuple):
    """What a memref becomes."""

    memref: ShapedType
    element: str
    sharing: int  # how many of the memref's elements take the room of one of these
    is_of_host: bool

    @property
    def length(self) -> int | None:
        count = element_count(self.memref)
        return count and -(-count // self.sharing)


def _may_change(op: ParsedOp) -> bool:
    return conversion_key_of(op) is not None and scalar_class(scalar_in(op.type_of("memref"))) not in _UNCHANGED


@context_rule("memref.load", "memref.store", "memref.atomic_rmw", emits=[MISCOMPILED], when=_may_change)
def miscompiled_access(op: Statement, context: Context) -> Iterator[Problem]:
    return first_problem(Op(op, context), _problem_of_access)


def _problem_of_access(converted: Converted) -> Problem | None:
    memref, behaviours = converted.op.parsed.type_of("memref"), list(converted.behaviours.values())
    changed = next((behaviour for behaviour in behaviours if behaviour.array), None)
    if changed is None or not is_memref(memref):
        return None
    array = _array_of(memref, changed, converted)
    if all(behaviour.right for behaviour in behaviours):
        return _past_the_end(converted, array) if array.is_of_host and array.sharing > 1 else None
    if scalar_in(memref) is INDEX:
        return _of_indexes(converted, array) if array.is_of_host and converted.route.index_bits == 32 else None
    if converted.key.name == "memref.atomic_rmw":
        effect = f"the target packs the {memref.element} into words, and this op updates the whole word with its index"
        return _problem(converted, array, effect, "keep i32 in the memref")
    return _widened(converted, array)


def _array_of(memref: ShapedType, behaviour: Behaviour, converted: Converted) -> _Array:
    length, _, element = behaviour.array.partition(" x ")
    is_of_host = storage_class_of(memref, converted.narrowing.side) not in _UNSEEN_BY_HOST
    return _Array(memref, element, max(ELEMENTS // int(length), 1), is_of_host)


def _widened(converted: Converted, array: _Array) -> Problem | None:
    """The array keeps its size in bytes, and the access keeps its index."""
    narrow, wide = array.memref.element, array.element.replace("4x", f"{getattr(array.memref.element, 'length', 4)}x")
    count, verb = element_count(array.memref), "read" if converted.key.name == "memref.load" else "written"
    if array.is_of_host:
        effect = (
            f"this buffer of {narrow} is {verb} as {wide}, so each access takes the bytes of {array.sharing} elements"
        )
        return _problem(converted, array, effect, f"keep {wide} in the buffer")
    if array.length is None or not _may_reach(converted.op, array, array.length):
        return None
    effect = f"these {count} of {narrow} become an array of only {array.length} of {wide}, so the rest lie past its end"
    return _problem(converted, array, effect, f"keep {wide} in the memref")


def _past_the_end(converted: Converted, array: _Array) -> Problem | None:
    count, element = element_count(array.memref), array.memref.element
    start = f"the target packs {element} into words of 4 bytes, and {converted.key.name} takes a whole word"
    if count is None:
        effect = f"{start}, so the size of the buffer must be a multiple of 4 bytes"
        return _problem(converted, array, effect, "", Severity.INFORMATION)
    spare = count % array.sharing
    if not spare or not _may_reach(converted.op, array, count - spare):
        return None
    padded = count - spare + array.sharing
    effect = f"{start}, which ends past this buffer of {counted(count, 'element')}: a device may read 0 or drop a write"
    return _problem(converted, array, effect, f"pad the buffer to {padded} elements")


def _of_indexes(converted: Converted, array: _Array) -> Problem:
    effect = "the conversion cuts index to 32 bits, so the host must lay this buffer out as i32, not as i64"
    return _problem(converted, array, effect, "write the width that is meant", Severity.INFORMATION)


def _may_reach(access: Op, array: _Array, first: int) -> bool:
    """Whether an access may be to an element from `first` on."""
    indices = access.operands("indices")
    interval = range_of(indices[0], access) if len(indices) == 1 and array.memref.layout is None else None
    return interval is None or interval.high >= first


def _problem(
    converted: Converted, array: _Array, effect: str, way: str, severity: Severity = Severity.WARNING
) -> Problem:
    subject = array.memref if severity is Severity.WARNING else scalar_in(array.memref) is INDEX
    return MISCOMPILED.at(
        span_of(converted.op.parsed, array.memref),
        "; ".join(filter(None, [effect, converted.ways_round(way)])),
        severity=severity,
        duplicate_key=converted.once((subject, converted.key.name == "memref.atomic_rmw")),
        fixes=converted.fixes(),
    )


def _takes_halves(op: ParsedOp) -> bool:
    key = conversion_key_of(op) if is_kernel(op) else None
    return key is not None and any(isinstance(of, FloatType) and of.width == 16 for of in key.operands)


@context_rule("gpu.func", emits=[MISCOMPILED], when=_takes_halves)
def miscompiled_argument(kernel: Statement, context: Context) -> Iterator[Problem]:
    return first_problem(Op(kernel, context), _problem_of_arguments)


def _problem_of_arguments(converted: Converted) -> Problem | None:
    floats = [argument for argument in converted.op.arguments() if isinstance(argument.type, FloatType)]
    widened = [argument for argument in floats if converted.narrowing.lacks(argument.type)]
    if not widened:
        return None
    names = listing((shortened(argument.name or "") for argument in widened[:3]), "and")
    message = f"the target has no {widened[0].type}, so the host must pass {names} as f32; say so in the signature"
    return MISCOMPILED.at(span_of(converted.op.parsed, widened[0].type), message, severity=Severity.INFORMATION)
