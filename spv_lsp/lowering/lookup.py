"""Look an op up in its table, and decide what becomes of it under a target."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from spv_lsp.dialect.model import Dialect
from spv_lsp.lowering.advice import BY_DIALECT, IMPOSSIBLE, PARTS, REWRITTEN, REWRITTEN_BY_NO_PASS
from spv_lsp.lowering.folding import folds_away
from spv_lsp.lowering.refused_types import Refusal, scalable, type_refusal
from spv_lsp.lowering.refused_uses import use_refusal
from spv_lsp.lowering.requirements import (
    PHYSICAL_BUFFERS,
    UnplacedUse,
    hidden_requirements,
    narrow_requirements,
    result_requirements,
    special_requirements,
    type_requirements,
    written_features,
)
from spv_lsp.lowering.table import ANY_TYPES, DIALECTS, Case, Entry, Outcome, asked_ops, entry_of
from spv_lsp.lowering.type_classes import (
    SIDES,
    Side,
    Signature,
    TypeClass,
    can_spell,
    class_of,
    hidden_classes,
    narrow_features,
    scalar_in,
    signature_of,
)
from spv_lsp.model.conversion_key import LABEL, ConversionKey, scalable_vector_in
from spv_lsp.pipeline.passes import rewriter_for
from spv_lsp.targets.requirement import Requirement, capability
from spv_lsp.text.spelling import shortened


class Conversion(NamedTuple):
    outcome: Outcome = Outcome()
    requirements: tuple[UnplacedUse, ...] = ()
    refusal: Refusal | None = None
    emulated: frozenset[str] = frozenset()  # the narrow features that the target lacks and the op does without


def features_of(key: ConversionKey, side: Side) -> dict[str, tuple[Requirement, ...]]:
    """What the op can do without, but is converted differently if the target has it."""
    if key.name == "gpu.module":
        return {PHYSICAL_BUFFERS: (capability(PHYSICAL_BUFFERS),)}
    classes = [known for one in key.types if (known := class_of(one, side))]
    return narrow_features([*classes, *hidden_classes(key.name, classes)])


@lru_cache(maxsize=1024)
def refusal_by_name(op: str, dialect: Dialect) -> Refusal | None:
    """For an op that no conversion takes, whatever its types and its target."""
    family, entry = op.partition(".")[0], entry_of(op, dialect.release)
    if op in PARTS or (entry and entry.ever_converts) or (family in DIALECTS and not entry and op in asked_ops(family)):
        return None
    if op in IMPOSSIBLE:
        return Refusal(IMPOSSIBLE[op])
    rewriter = rewriter_for(op, dialect.release) if not entry or entry.earlier_pass else None
    if rewriter and op not in REWRITTEN_BY_NO_PASS and not op.endswith((".yield", ".index")):
        return Refusal("", True, is_by_name=True, earlier_pass=rewriter)
    if op == "tensor.extract" or op.endswith((".yield", ".index")):  # --convert-tensor-to-spirv takes the first
        return None
    is_known = entry or family not in DIALECTS or family == "affine"
    way = REWRITTEN.get(op) or (BY_DIALECT.get(family) if is_known else None)
    if family not in (*DIALECTS, "builtin", dialect.prefix, op):
        way = way or f"--convert-gpu-to-spirv has no pattern for the {shortened(family)} dialect, so use ops of arith"
    return Refusal(way, True, is_by_name=True) if way else None


@lru_cache(maxsize=4096)
def conversion_of(
    key: ConversionKey, dialect: Dialect, side: Side, kept: frozenset[str], any_vector: bool = False
) -> Conversion | None:
    """`kept` holds those of the op's `features_of` that the target has. None if we do not know the op."""
    if key is LABEL or folds_away(key) or _is_idle_on_tensors(key, dialect, side, kept):
        return Conversion()
    if refusal := refusal_by_name(key.name, dialect):
        return Conversion(refusal=refusal)
    entry = entry_of(key.name, dialect.release)
    if entry is None or not entry.ever_converts:
        return None
    if key.name in (
        "func.func",
        "func.return",
    ):  # a function may be inlined, so its types are judged where it is called
        return Conversion(typical_outcome(entry, side))
    if refusal := type_refusal(key, side, any_vector):
        return Conversion(refusal=refusal)

    signature, features = signature_of(key.name, key.operands, key.results, side), features_of(key, side)
    case = Case(side, key.words, str(signature or ANY_TYPES), frozenset(features) - kept)
    outcome = _outcome(entry, case)
    added: frozenset[str] | None = frozenset()
    if outcome.failure:
        remedies = _subsets([name for name in sorted(case.lacking) if can_spell(dialect, name)])
        added = next((names for names in remedies if not _outcome(entry, _with(case, names)).failure), None)
    if added is None:
        return Conversion(refusal=use_refusal(key.name, entry, case, outcome, dialect))
    outcome = _outcome(entry, _with(case, added))
    if (vector := scalable_vector_in(key)) and _takes_fixed_lengths(outcome, dialect):
        return Conversion(refusal=scalable(vector))
    requirements = (
        *result_requirements(key, outcome, dialect),
        *type_requirements(key, outcome, side, dialect),
        *narrow_requirements(key, side, kept, added),
        *special_requirements(key, side, kept, dialect),
        *hidden_requirements(key, outcome, side, kept | added),
    )
    return Conversion(outcome, requirements, None, (case.lacking - added).intersection(written_features(key, side)))


def _is_idle_on_tensors(key: ConversionKey, dialect: Dialect, side: Side, kept: frozenset[str]) -> bool:
    """Whether this is a cast that disappears, as from index to i32. Then it does not matter what holds the elements."""
    if len(key.operands) != 1 or {one.kind for one in key.types} != {"tensor"}:
        return False
    operands, results = (tuple(map(scalar_in, types)) for types in (key.operands, key.results))
    conversion = conversion_of(key._replace(operands=operands, results=results), dialect, side, kept)
    return conversion is not None and not conversion.refusal and not conversion.outcome.becomes


def _takes_fixed_lengths(outcome: Outcome, dialect: Dialect) -> bool:
    """The conversions overlook that a vector is scalable, but the verifiers of some SPIR-V ops do not."""
    specs = filter(None, (dialect.ops.get(f"{dialect.prefix}.{name}") for name in outcome.becomes))
    values = (value for spec in specs for value in (*spec.operands, *spec.results))
    return any(pattern.fixed_length for value in values for pattern in value.constraint)


def _with(case: Case, features: frozenset[str]) -> Case:
    return case._replace(lacking=case.lacking - features)


def _subsets(names: list[str]) -> Iterator[frozenset[str]]:
    """The smallest first."""
    return (frozenset(chosen) for count in range(len(names) + 1) for chosen in combinations(names, count))


def _outcome(entry: Entry, case: Case) -> Outcome:
    """Where this very case was not asked about, the nearest that was stands in for it."""
    # Long vectors were asked about only for kernels, and a storage class only on the side that has it.
    stand_ins = [(text, frozenset[str]()) for text in (ANY_TYPES, *_plainest(case.types))]
    for types, lacking in (case.types, case.lacking), *stand_ins:
        for side in case.side, *SIDES:
            found = entry.outcomes.get(Case(side, case.words, types, lacking))
            if found and (side == case.side or not _is_one_sided(found)):
                return found
    alike = [outcome for one, outcome in entry.outcomes.items() if (one.side, one.words) == (case.side, case.words)]
    return next((one for one in alike if not one.failure), None) or next(iter(alike), typical_outcome(entry, case.side))


def _plainest(types: str) -> list[str]:
    """An op that only makes or passes memrefs was asked about each storage class with f32 alone."""
    signature = Signature.parse(types) if types != ANY_TYPES else None
    if signature is None or not all(one.storage_class for one in signature.classes):
        return []
    return [str(Signature(*(frozenset(TypeClass("f32", "", one.storage_class) for one in half) for half in signature)))]


def _is_one_sided(outcome: Outcome) -> bool:
    return any(name.startswith(("GL.", "CL.")) for name in outcome.becomes)


def typical_outcome(entry: Entry, side: Side) -> Outcome:
    good = [(case.side != side, outcome) for case, outcome in entry.outcomes.items() if not outcome.failure]
    return min(good, key=lambda pair: pair[0])[1]


@lru_cache(maxsize=4096)
def can_be_refused(key: ConversionKey, dialect: Dialect) -> bool:
    """Whether the op is refused under any target at all."""
    for side in SIDES:
        for kept in _subsets(sorted(features_of(key, side))):
            if (conversion := conversion_of(key, dialect, side, kept)) and conversion.refusal:
                return True
    return False
