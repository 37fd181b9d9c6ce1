"""Access chains: their indices lead through the base pointer's type to the result's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spv_lsp.checks.api import (
    Context,
    ParsedOp,
    Problem,
    Related,
    Statement,
    Use,
    context_rule,
    counted,
    op_rule,
    result_span,
    shortened,
    shown,
)
from spv_lsp.checks.codes.mlir import INCONSISTENT_TYPES, NOT_CONSTANT
from spv_lsp.checks.codes.syntax import INVALID_INDEX
from spv_lsp.checks.queries.origins import must_come_from
from spv_lsp.checks.queries.types import ACCESS_CHAINS
from spv_lsp.model.types import UNKNOWN, PointerType, StructType, Type, member_type, same

_INDEX_RANGE = 1 << 32  # MLIR drops the upper half of a 64-bit index
_MOST_REMEMBERED = 64


def _descend(found: Type, indices: Sequence[Use]) -> tuple[Type, Sequence[Use]]:
    """Follow the indices whose values do not matter. Returns where that stops, and the indices that are left."""
    for position in range(len(indices)):
        member = None if isinstance(found, StructType) else member_type(found, 0)
        if member is None:
            return found, indices[position:]
        found = member
    return found, ()


def _start(op: ParsedOp) -> tuple[Type, Sequence[Use]]:
    base = op.type_of("base_ptr")
    return _descend(base.element if isinstance(base, PointerType) else UNKNOWN, op.operands.get("indices", ()))


def _meets_a_struct(op: ParsedOp) -> bool:
    found, left = _start(op)
    return bool(left) and isinstance(found, StructType)


def _arrival(op: ParsedOp, found: Type, left: Sequence[Use]) -> Iterator[Problem]:
    base = op.type_of("base_ptr")
    if left:
        yield INVALID_INDEX.at(left[0].span, f"one index too many: {shown(found)} has no members")
    elif isinstance(base, PointerType) and found is not UNKNOWN:
        wanted = PointerType(base.prefix, found, base.storage_class)
        if not same(wanted, op.result):
            message = f"these indices lead to {shown(wanted)}, but the result is {shown(op.result)}"
            span = result_span(op)
            is_written = op.template[span.start : span.end].startswith("!") and not op.is_generic
            yield INCONSISTENT_TYPES.at(span, message, suggestion=str(wanted) if is_written else None)


@op_rule(*ACCESS_CHAINS, emits=[INVALID_INDEX, INCONSISTENT_TYPES], when=lambda op: not _meets_a_struct(op))
def invalid_index_of_chain(op: ParsedOp) -> Iterator[Problem]:
    return _arrival(op, *_start(op))


def _spelling(op: Statement, name_index: int) -> tuple[ParsedOp, str] | None:
    """What an operand's definition looks like without its name, as far as the first colon: all of a constant."""
    name = op.names[name_index]
    region = op.block.region
    while (source := region.values.first.get(name)) is None:
        if region.isolated or region.parent is None:
            return None
        region = region.parent
    text = source.text
    return source.parsed, text[len(name) + 1 : text.find(":")]


@context_rule(*ACCESS_CHAINS, emits=[INVALID_INDEX, INCONSISTENT_TYPES, NOT_CONSTANT], when=_meets_a_struct)
def invalid_index_into_struct(op: Statement, context: Context) -> Iterable[Problem]:
    """Many of a dump's lines come here, so each parsed op remembers the constants that it has found right."""
    known = op.parsed.memo.get(invalid_index_into_struct)
    if known:
        name_offsets, right = known
        if (
            _spelling(op, name_offsets[0])
            if len(name_offsets) == 1
            else tuple([_spelling(op, name_index) for name_index in name_offsets])
        ) in right:
            return ()
    return _follow(op, context)


def _follow(op: Statement, context: Context) -> Iterator[Problem]:
    found, left = _start(op.parsed)
    name_offsets = []
    while left and isinstance(found, StructType):
        use = left[0]
        if problem := must_come_from(op, use, ("Constant",), "the index of a struct's member", context):
            yield problem
        index = None if problem else context.constant(op, use)
        if index is None:
            return
        member = member_type(found, index % _INDEX_RANGE)
        if member is None:
            name, members = f"%{shortened(op.name(use))}", counted(len(found.members), "member")
            source = context.producer(op, use)
            related = (Related(source, None, f"{name} is defined here"),)
            message = f"{name} is {index}, which is outside {shown(found)} with its {members}"
            yield INVALID_INDEX.at(use.span, message, related=related, duplicate_key=source)
            return
        name_offsets.append(use.name_index)
        found, left = _descend(member, left[1:])
    if problem := next(_arrival(op.parsed, found, left), None):
        sources = [context.producer(op, use) for use in op.parsed.uses if use.name_index in name_offsets]
        yield replace(problem, duplicate_key=(*sources, problem.message))
        return
    known_offsets, right = op.parsed.memo.setdefault(invalid_index_into_struct, (name_offsets, set()))
    spellings = tuple(_spelling(op, name_index) for name_index in name_offsets)
    if known_offsets == name_offsets and None not in spellings and len(right) < _MOST_REMEMBERED:
        right.add(spellings[0] if len(name_offsets) == 1 else spellings)
