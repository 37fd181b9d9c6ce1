"""Put a refusal in words, by comparing it with the uses of the same op that do convert.

If `math.sin` fails on f64 but converts on f16 and f32, the reason is the type, and the message names those two.
"""

from __future__ import annotations

from collections.abc import Callable, Set
from typing import NamedTuple

from spv_lsp.dialect.model import Dialect
from spv_lsp.lowering.advice import advice_for
from spv_lsp.lowering.refused_types import Refusal
from spv_lsp.lowering.table import ANY_TYPES, Case, Entry, Outcome
from spv_lsp.lowering.type_classes import Signature, TypeClass
from spv_lsp.pipeline.model import Pass
from spv_lsp.pipeline.passes import EMULATE_FLOATS, EXTEND_MATH, REWRITES, rewriter_for
from spv_lsp.text.spelling import listing

_WORDS = {"strided": "SPIR-V has no clusters with a stride", "cluster": "this release cannot convert clusters"}
_WIDENING_PASSES = {
    "arith": Pass(EMULATE_FLOATS, (("source-types", "bf16"), ("target-type", "f32"))),
    "math": Pass(EXTEND_MATH),
}
_USUAL_SCALARS = ("i1", "i8", "i16", "i32", "i64", "index", "f16", "f32", "f64")
_SHAPES = {"1x": "a vector of one {}", "Nx": "a vector of {}", "complex.": "complex<{}>", "mma.": "a matrix of {}"}
_MOST_PLACES_SHOWN = 3


class _Reason(NamedTuple):
    text: str
    topic: str  # chooses the advice: the keyword at fault, or "body", "side", "place", "shape", "scalar" and so on


def use_refusal(op: str, entry: Entry, case: Case, outcome: Outcome, dialect: Dialect) -> Refusal:
    good = {one: its for one, its in entry.outcomes.items() if its.failure is None and not one.lacking}
    text, topic = _of_words(case, good.keys()) or _of_side(case, good, dialect) or _of_types(case, good.keys())
    if outcome.failure == "invalid" and topic == "scalar":
        text += f", which {dialect.prefix}.{outcome.becomes[0]} does not take"
    elif outcome.failure == "crashes":
        text += " (mlir-opt crashes on it)"
    culprit, family = topic if topic in case.words else None, op.partition(".")[0]
    widening = _WIDENING_PASSES.get(family)
    if widening and REWRITES[widening.name].releases.has(dialect) and _is_computed_in_bf16(case):
        return Refusal(text, True, earlier_pass=widening)
    if entry.earlier_pass and outcome.failure == "refused" and (rewriter := rewriter_for(op, dialect.release)):
        return Refusal(text, True, culprit, earlier_pass=rewriter)
    way = advice_for(op, topic)
    return Refusal(f"{text}; {way}" if way else text, False, culprit)


def _is_computed_in_bf16(case: Case) -> bool:
    if case.types == ANY_TYPES:
        return False
    signature = Signature.parse(case.types)
    return signature.operands == signature.results and {one.scalar for one in signature.classes} == {"bf16"}


def _of_words(case: Case, good: Set[Case]) -> _Reason | None:
    if any(one.words == case.words for one in good):
        return None
    if strange := sorted(case.words.difference(*(one.words for one in good))):
        return _Reason(_WORDS.get(strange[0], f"the conversion has no pattern for '{strange[0]}'"), strange[0])
    if case.words - {"uniform"}:
        return _Reason(f"the conversion has no pattern for {listing(sorted(map(repr, case.words)), 'with')}", "types")
    return _Reason("the conversion has no pattern for a body", "body")


def _of_side(case: Case, good: dict[Case, Outcome], dialect: Dialect) -> _Reason | None:
    """Where nothing comes of the op on this side but what folds away."""
    working = [(one.side, its.becomes) for one, its in good.items() if one.words == case.words and its.becomes]
    if not working or any(side == case.side for side, _ in working):
        return None
    side, becomes = working[0]
    extended = [f", to {dialect.prefix}.{name}" for name in becomes if name.startswith(("GL.", "CL."))]
    return _Reason(f"it converts only in a {side}{''.join(extended[:1])}, and the target is for {case.side}s", "side")


def _of_types(case: Case, good: Set[Case]) -> _Reason:
    alike = (one for one in good if (one.side, one.words) == (case.side, case.words))
    theirs = {Signature.parse(one.types) for one in alike if one.types != ANY_TYPES}
    if case.types == ANY_TYPES or not theirs:
        return _Reason(f"the conversion has no pattern for it in a {case.side}", "side")
    ours = Signature.parse(case.types)
    if reason := _of_places(ours, theirs, case) or _of_shapes(ours, theirs) or _of_scalars(ours, theirs):
        return reason
    operands, results = (listing(sorted(map(_described, half)), "and") if half else "" for half in ours)
    between = f"from {operands} to {results}" if operands and results and operands != results else None
    return _Reason(f"the conversion has no pattern {between or f'for {operands or results}'}", "types")


def _of_places(ours: Signature, theirs: Set[Signature], case: Case) -> _Reason | None:
    known = sorted({one.storage_class for signature in theirs for one in signature.classes if one.storage_class})
    strange = sorted({one.storage_class for one in ours.classes if one.storage_class}.difference(known))
    if not strange:
        return None
    if not known or known[_MOST_PLACES_SHOWN:]:
        return _Reason(f"the conversion has no pattern for memory in {strange[0]}", "place")
    return _Reason(f"in a {case.side} it converts only for memory in {listing(known)}, not in {strange[0]}", "place")


def _changed(ours: Signature, change: Callable[[TypeClass], TypeClass]) -> Signature:
    return Signature(frozenset(map(change, ours.operands)), frozenset(map(change, ours.results)))


def _of_shapes(ours: Signature, theirs: Set[Signature]) -> _Reason | None:
    if _changed(ours, lambda one: one._replace(shape="Nx") if one.shape == "1x" else one) in theirs - {ours}:
        return _Reason("the conversion does not take a vector of one element here", "single")
    if _changed(ours, lambda one: one._replace(shape="") if one.shape in ("1x", "Nx") else one) in theirs - {ours}:
        return _Reason("the conversion takes only scalars here", "shape")
    return None


def _of_scalars(ours: Signature, theirs: Set[Signature]) -> _Reason | None:
    """Try another scalar in place of one of ours: everywhere, or else among the operands or the results alone."""
    for scalar in sorted({one.scalar for one in ours.classes}):
        swapped = {other: _swapped(ours, scalar, other) for other in _USUAL_SCALARS if other != scalar}
        for operands, results in (True, True), (True, False), (False, True):
            tried = {
                other: Signature(one.operands if operands else ours.operands, one.results if results else ours.results)
                for other, one in swapped.items()
            }
            if others := [other for other, signature in tried.items() if signature in theirs - {ours}]:
                return _Reason(f"it converts for {listing(others)}, but not for {_noun(scalar)}", "scalar")
    return None


def _swapped(ours: Signature, scalar: str, other: str) -> Signature:
    return _changed(ours, lambda one: one._replace(scalar=other) if one.scalar == scalar else one)


def _noun(scalar: str) -> str:
    return {"f8": "floats of 8 bits", "i4": "integers of 2 or 4 bits"}.get(scalar, scalar)


def _described(one: TypeClass) -> str:
    element = _SHAPES.get(one.shape, "a tensor of {}" if one.shape else "{}").format(_noun(one.scalar))
    return f"a memref that holds {element}" if one.storage_class else element
