"""Put a refusal in words, by comparing it with the uses of the same op that do convert."""

from __future__ import annotations

from collections.abc import Callable

from spv_lsp.dialect.model import Dialect
from spv_lsp.targets.lowering.obstacles import Obstacle
from spv_lsp.targets.lowering.table import ANY_TYPES, Case, Entry, Outcome
from spv_lsp.targets.lowering.type_classes import Signature, TypeClass
from spv_lsp.targets.lowering.ways_round import way_round
from spv_lsp.text.spelling import listing

_WORDS = {"strided": "SPIR-V has no clusters with a stride", "cluster": "this release cannot convert clusters"}
_WIDENING_PASSES = {"arith": "--arith-emulate-unsupported-floats", "math": "--math-extend-to-supported-types"}
_USUAL_SCALARS = ("i1", "i8", "i16", "i32", "i64", "index", "f16", "f32", "f64")
_SHAPES = {"1x": "a vector of one {}", "Nx": "a vector of {}", "complex.": "complex<{}>", "mma.": "a matrix of {}"}


def refusal(op: str, entry: Entry, case: Case, outcome: Outcome, dialect: Dialect) -> Obstacle:
    good = [one for one, its in entry.outcomes.items() if its.failure is None]
    reason, culprit = _of_words(case, good) or (_of_target(entry, case, dialect) or _of_types(case, good), None)
    if outcome.failure == "invalid" and not _of_words(case, good):
        reason = f"it becomes an invalid {dialect.prefix}.{outcome.becomes[0]}, since {reason}"
    elif outcome.failure == "crashes":
        reason += ", and mlir-opt crashes on it"
    family = op.partition(".")[0]
    if family in _WIDENING_PASSES and _is_computed_in_bf16(case):
        return Obstacle(f"{reason}; run {_WIDENING_PASSES[family]} first", True)
    if entry.earlier_pass and outcome.failure == "refused":
        return Obstacle(f"{reason}; run {entry.earlier_pass} first", True, culprit)
    way = way_round(op, culprit)
    return Obstacle(f"{reason}; {way}" if way else reason, False, culprit)


def _is_computed_in_bf16(case: Case) -> bool:
    if case.types == ANY_TYPES:
        return False
    signature = Signature.parse(case.types)
    return signature.operands == signature.results and {one.scalar for one in signature.classes} == {"bf16"}


def _of_words(case: Case, good: list[Case]) -> tuple[str, str | None] | None:
    if any(one.words == case.words for one in good):
        return None
    accepted = frozenset().union(*(one.words for one in good))
    for word in sorted(case.words - accepted):
        return _WORDS.get(word, f"the conversion has no pattern for '{word}'"), word
    if case.words - {"uniform"}:
        return f"the conversion has no pattern for {listing(sorted(map(repr, case.words)), 'with')}", None
    return "the conversion has no pattern for a body", "body"


def _of_target(entry: Entry, case: Case, dialect: Dialect) -> str | None:
    other = case._replace(side="kernel" if case.side == "shader" else "shader", lacking=frozenset())
    there = entry.outcomes.get(other) or entry.outcomes.get(other._replace(types=ANY_TYPES))
    if there is None or there.failure:
        return None
    here = (outcome for one, outcome in entry.outcomes.items() if one.side == case.side and one.words == case.words)
    if any(outcome.failure is None for outcome in here):
        return None
    extended = [f"{dialect.prefix}.{name}" for name in there.becomes if name.startswith(("GL.", "CL."))]
    only = f"only in a {other.side}" + (f", to {extended[0]}" if extended else "")
    return f"it converts {only}, and the target is for {case.side}s"


def _of_types(case: Case, good: list[Case]) -> str:
    alike = [one for one in good if (one.side, one.words) == (case.side, case.words) and one.types != ANY_TYPES]
    if case.types == ANY_TYPES or not alike:
        return f"the conversion has no pattern for it in a {case.side}"
    ours, theirs = Signature.parse(case.types), {Signature.parse(one.types) for one in alike}

    def varied(change: Callable[[TypeClass], TypeClass]) -> bool:
        return Signature(*(frozenset(map(change, half)) for half in ours)) in theirs

    places = {one.storage_class for one in ours.classes if one.storage_class}
    known = sorted({one.storage_class for signature in theirs for one in signature.classes if one.storage_class})
    if strange := sorted(places.difference(known)):
        return f"in a {case.side} it converts only for memory in {listing(known)}, and not in {strange[0]}"
    if varied(lambda one: one._replace(shape="") if one.shape in ("1x", "Nx") else one):
        return "the conversion takes only scalars here"
    scalars = {one.scalar for one in ours.classes}
    if len(scalars) > 1:  # the i1 of a comparison or a selection is not the trouble
        scalars -= {"i1"} if TypeClass("i1") in ours.operands and len(ours.operands) > 1 else set()
    if len(scalars) == 1 or (len(ours.operands) == 1 and {one.scalar for one in ours.results} == {"i1"}):
        (scalar,) = scalars if len(scalars) == 1 else (one.scalar for one in ours.operands)

        def swap(other: str) -> Callable[[TypeClass], TypeClass]:
            return lambda one: one._replace(scalar=other) if one.scalar == scalar else one

        if others := [other for other in _USUAL_SCALARS if other != scalar and varied(swap(other))]:
            instead = f"{scalar} as this target stores it" if varied(swap(scalar)) else _noun(scalar)
            return f"in a {case.side} it converts for {listing(others)}, but not for {instead}"
    operands, results = (listing(sorted(map(_described, half)), "and") if half else "" for half in ours)
    between = f"from {operands} to {results}" if operands and results else f"for {operands or results}"
    return f"the conversion has no pattern {between}"


def _noun(scalar: str) -> str:
    return {"f8": "floats of 8 bits", "i4": "integers of 2 or 4 bits"}.get(scalar, scalar)


def _described(one: TypeClass) -> str:
    element = _SHAPES.get(one.shape, "a tensor of {}" if one.shape else "{}").format(_noun(one.scalar))
    return f"a memref of {element} in {one.storage_class}" if one.storage_class else element
