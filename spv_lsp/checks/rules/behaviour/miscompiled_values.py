"""Ops that compute something else once they are converted: always, or where an integer changes its width."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api import (
    Context,
    Op,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Statement,
    Value,
    context_rule,
    ops_to_convert,
    shortened,
)
from spv_lsp.checks.codes.miscompilation import MISCOMPILED
from spv_lsp.checks.queries.miscompilation import Converted, FixMaker, first_problem
from spv_lsp.checks.queries.rewrites import widening
from spv_lsp.lowering.folding import MERGING_CASTS, folds, merged_cast
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.miscompilation.advice import CORNERS, example_of, extension_for, way_round
from spv_lsp.miscompilation.high_bits import HighBits, high_bits_of
from spv_lsp.miscompilation.lookup import behaviours_under, can_be_wrong, resized_operands
from spv_lsp.miscompilation.table import Behaviour, Extension
from spv_lsp.miscompilation.uses import use_of
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.types import I32, INDEX, VectorType, scalar_of

_HELD_WITH = {Extension.SIGN: "copies of its sign", Extension.ZERO: "zeros", Extension.ANY: "arbitrary"}


def _may_compute_otherwise(op: ParsedOp) -> bool:
    key = conversion_key_of(op)
    if key is None or not key.operands or op.has("function") or any(map(is_memref, key.operands)):
        return False
    if op.key == "scf.for":
        return op.type_of("lowerBound") is not INDEX
    return op.key in MERGING_CASTS or can_be_wrong(key, op.dialect)


@context_rule(emits=[MISCOMPILED], among=ops_to_convert, when=_may_compute_otherwise)
def miscompiled(op: Statement, context: Context) -> Iterator[Problem]:
    key, view = conversion_key_of(op.parsed), Op(op, context)
    is_harmless_cast = key and key.name in MERGING_CASTS and not can_be_wrong(key, op.parsed.dialect)
    if not is_harmless_cast or merged_cast(view, is_canonicalized=True):
        yield from first_problem(view, _problem_of)


def _problem_of(converted: Converted) -> Problem | None:
    op = converted.op
    key, operands = use_of(op, converted.key, converted.route.folds)
    converted = converted._replace(key=key)
    resized = [operands[position] for position in resized_operands(key, converted.narrowing)]
    for number, behaviour in converted.behaviours.items():
        if behaviour.right:
            problem = _of_high_bits(converted, behaviour, resized)
        else:
            problem = _of_any_operands(converted, behaviour, number)
        if problem and not folds(op) and _is_used(converted, number):
            return problem
    return None


def _is_used(converted: Converted, number: int) -> bool:
    """A cast that merges with this one does not use its result."""
    users = (user for result in converted.op.results[number : number + 1] for user, _ in result.users())
    return converted.op.key == "scf.for" or any(not merged_cast(user, converted.route.folds) for user in users)


def _of_any_operands(converted: Converted, behaviour: Behaviour, number: int) -> Problem | None:
    """The op can go wrong however its operands are extended."""
    key = converted.key
    if corner := CORNERS.get(key.name):
        if (severity := corner.severity_for(converted.op)) is None:
            return None
        message = f"{key.name} {corner.effect}{example_of(behaviour)}; {converted.ways_round(corner.way_round)}"
        once = converted.once(key.name) if severity is Severity.INFORMATION else None
        return MISCOMPILED.at(None, message, severity=severity, duplicate_key=once, fixes=converted.fixes())
    narrow = [scalar_of(of) for of in key.types if converted.narrowing.widens(of) or converted.narrowing.lacks(of)]
    if not narrow:  # such as the leading zeros of an index, whose width is the target's to choose
        return None
    subject = f"the second result of {key.name}" if number else key.name
    message = f"{subject} goes by the 32 bits in which the target holds {narrow[0]}{example_of(behaviour)}"
    return MISCOMPILED.at(None, f"{message}; {converted.ways_round('compute in 32 bits')}", fixes=converted.fixes())


def _of_high_bits(converted: Converted, behaviour: Behaviour, operands: list[Value | None]) -> Problem | None:
    op, narrowing = converted.op, converted.narrowing
    if behaviour.is_always_right or not all(operand and narrowing.widens(operand.type) for operand in operands):
        return None
    bits = [high_bits_of(operand, narrowing, converted.route.folds, op) for operand in operands]
    if behaviour.result_for([each.sure for each in bits]) is not None:
        return None
    usual = [each.usual for each in bits]
    is_doubtful = behaviour.result_for(usual) is not None
    culprit, held = _culprit(behaviour, operands, bits, is_doubtful)
    name, narrow = shortened(culprit.name or ""), scalar_of(culprit.type)
    span = next((use.span for use in op.parsed.uses if op.value(use) == culprit), None)
    rewriting = _rewriting(converted)
    ways = converted.ways_round("extend it to i32 first" if rewriting else way_round(converted.key))
    start = f"{op.key} reads all 32 bits in which the target holds the {narrow} {name}"
    fixes = converted.fixes(rewriting)
    if not is_doubtful:
        message = f"{start}, and the upper bits are {_HELD_WITH[held.usual]}{example_of(behaviour, usual)}; {ways}"
        return MISCOMPILED.at(span, message, fixes=fixes)
    condition, note = _doubt(held.doubt, str(narrow))
    return MISCOMPILED.at(
        span,
        f"{start}, so it is right only if {condition}; else {ways}",
        severity=Severity.INFORMATION,
        related=(Related(held.doubt, None, note),) if held.doubt else (),
        duplicate_key=converted.once("high bits"),
        fixes=fixes,
    )


def _culprit(
    behaviour: Behaviour, operands: list[Value | None], bits: list[HighBits], is_doubtful: bool
) -> tuple[Value, HighBits]:
    """The operand that alone would mend the op if it were extended better, or else the first that could be."""
    extensions = [each.sure if is_doubtful else each.usual for each in bits]
    candidates = [position for position, extension in enumerate(extensions) if extension is not Extension.BOTH]

    def would_mend(position: int) -> bool:
        return behaviour.result_for([*extensions[:position], Extension.BOTH, *extensions[position + 1 :]]) is not None

    position = max(candidates, key=lambda at: (is_doubtful and bits[at].doubt is not None, would_mend(at)))
    culprit = operands[position]
    assert culprit
    return culprit, bits[position]


def _doubt(cause: Statement | None, narrow: str) -> tuple[str, str]:
    """What must hold, and the note at its cause."""
    if cause and cause.parsed.has("function"):
        return (
            f"the host passes the {narrow} extended to 32 bits, as the op reads it",
            "it is an argument of this kernel",
        )
    return f"the {cause.parsed.key if cause else 'arithmetic'} before it never wraps", "this may wrap"


def _rewriting(converted: Converted) -> FixMaker | None:
    op, key = converted.op.parsed, converted.key
    extension = extension_for(key)
    if extension is None or op.is_generic or len(op.bindings) != 1 or key != conversion_key_of(op):
        return None
    if converted.route.folds and not key.words.isdisjoint(("eq", "ne")):  # which takes the extensions out again
        return None
    narrow = key.operands[0]
    wide = VectorType(narrow.shape, I32) if isinstance(narrow, VectorType) else I32
    extending = key._replace(name=extension, words=frozenset(), operands=(narrow,), results=(wide,))
    behaviour = behaviours_under(extending, converted.narrowing).get(0)
    return partial(widening, extension) if behaviour and behaviour.is_always_right else None
