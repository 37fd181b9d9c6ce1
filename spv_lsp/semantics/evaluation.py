"""The values that are the same in every run: literals, and what is computed, extracted or loaded from them."""

from __future__ import annotations

from collections.abc import Callable
from math import prod

from spv_lsp.model.types import VectorType
from spv_lsp.semantics.constants import Constant, Scalar, integer_bits
from spv_lsp.semantics.dataflow import dataflow
from spv_lsp.semantics.integers import ARITHMETIC, computed
from spv_lsp.semantics.operations import operation_of
from spv_lsp.semantics.view import Value

_UNSEEN, _VARIES = "unseen", "varies"
_MOST_COMPONENTS = 64


def constant_of(value: Value | None) -> Constant | None:
    """A number, or a tuple for a vector. Integers are computed with; floats are only passed on."""
    if value is None:
        return None
    if (literal := value.literal) is not None:
        return literal
    if not isinstance(value.type, VectorType):
        fact = _scalar(value)
        return None if isinstance(fact, str) else fact
    count = prod(value.type.shape)
    facts = [_scalar(value.at(component)) for component in range(count)] if count <= _MOST_COMPONENTS else []
    components = tuple(fact for fact in facts if not isinstance(fact, str))
    return components if components and len(components) == count else None


def integer_of(value: Value | None) -> int | None:
    constant = constant_of(value)
    return constant if isinstance(constant, int) else None


_START: Scalar | str = _UNSEEN


@dataflow(start=_START, widen=lambda value, old, new: new if new == old else _VARIES)
def _scalar(value: Value, fact_of: Callable[[Value], Scalar | str]) -> Scalar | str:
    operation = operation_of(value)
    if operation is None:
        return _VARIES
    if operation.name == "constant":
        is_number = isinstance(operation.detail, int | float) and operation.detail == operation.detail  # not NaN
        return operation.detail if is_number else _VARIES
    facts = [fact_of(operand) if operand else _VARIES for operand in operation.operands]
    if operation.name in ("copy", "merge"):
        seen = {repr(fact): fact for fact in facts if fact != _UNSEEN}  # 0.0 is not -0.0
        return _VARIES if len(seen) > 1 else next(iter(seen.values()), _UNSEEN)
    if operation.name not in ARITHMETIC or _VARIES in facts:
        return _VARIES
    if _UNSEEN in facts:
        return _UNSEEN
    columns = [[fact] for fact in facts if isinstance(fact, int)]
    first, bits = operation.operands[0], integer_bits(value.type)
    operand_bits = integer_bits(first.type) if first else None
    if not bits or not operand_bits or len(columns) < len(facts):
        return _VARIES
    results = computed(operation.name, columns, operand_bits, bits)
    return int(results[0]) if results else _VARIES
