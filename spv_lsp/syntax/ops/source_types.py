"""The types of source ops that neither their syntax nor TableGen's relations give: upstream infers them in C++."""

from __future__ import annotations

from collections.abc import Callable

from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import UNKNOWN, FunctionType, Type, VectorType, part_at_depth

Types = dict[str, list[Type]]  # by the names of operands and results

_MOST_ELEMENTS = 10_000


def infer_source_types(parsed: ParsedOp, types: Types) -> None:
    for relation in parsed.spec.relations if parsed.spec else ():
        if relation.kind == "elements-of":
            _elements(parsed, types, *relation.names)
    if parsed.key in _INFERENCES:
        _INFERENCES[parsed.key](parsed, types)


def _one(types: Types, name: str) -> Type:
    return next(iter(types.get(name, ())), UNKNOWN)


def _elements(parsed: ParsedOp, types: Types, whole: str, parts: str) -> None:
    vector = _one(types, whole)
    if isinstance(vector, VectorType) and parts in parsed.operands:  # the verifier compares their number
        types[parts] = [vector.element] * len(parsed.operands[parts])
    elif isinstance(vector, VectorType) and vector.length <= _MOST_ELEMENTS:
        types[parts] = [vector.element] * vector.length


def _extract(parsed: ParsedOp, types: Types) -> None:
    source, position = _one(types, "source"), parsed.integers("static_position")
    if isinstance(source, VectorType) and position is not None:
        types.setdefault("result", [part_at_depth(source, len(position))])


def _shuffle(parsed: ParsedOp, types: Types) -> None:
    first, mask = _one(types, "v1"), parsed.integers("mask")
    if isinstance(first, VectorType) and mask:
        types["vector"] = [VectorType((len(mask), *first.shape[1:]), first.element)]


def _call_indirect(parsed: ParsedOp, types: Types) -> None:
    if isinstance(callee := _one(types, "callee"), FunctionType):
        types["callee_operands"], types["results"] = list(callee.inputs), list(callee.results)


def _transfer_write(parsed: ParsedOp, types: Types) -> None:
    base = _one(types, "base")
    if base is not UNKNOWN:
        types["result"] = [base] if base.kind == "tensor" else []


_INFERENCES: dict[str, Callable[[ParsedOp, Types], None]] = {
    "func.call_indirect": _call_indirect,
    "memref.distinct_objects": lambda _, types: types.update(results=types.get("operands", [])),
    "vector.extract": _extract,
    "vector.shuffle": _shuffle,
    "vector.transfer_write": _transfer_write,
}
