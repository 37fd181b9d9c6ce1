"""Look up what an op computes once it is converted under a target."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, filterfalse
from typing import NamedTuple

from spv_lsp.dialect.model import Dialect
from spv_lsp.lowering.conversion import Lowering
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.table import Case
from spv_lsp.lowering.type_classes import (
    NARROW_CAPABILITIES,
    STORAGE_CLASSES,
    Side,
    Signature,
    TypeClass,
    can_spell,
    hidden_classes,
    narrow_features,
    scalar_class,
    signature_of,
)
from spv_lsp.miscompilation.table import Behaviour, behaviours_of
from spv_lsp.model.conversion_key import ConversionKey
from spv_lsp.model.types import INDEX, IntegerType, Type, scalar_of
from spv_lsp.targets.requirement import Requirement
from spv_lsp.targets.target import Target

Features = Mapping[str, tuple[Requirement, ...]]  # narrow features by name, each with what it takes

# These choose another pattern, but not other arithmetic, so they were not run.
_MODIFIERS = frozenset(["dynamic", "uniform", "cluster"])
_ARITHMETIC_REQUIREMENTS: dict[str | None, tuple[Requirement, ...]] = {
    scalar: requirements
    for scalar in ("i8", "i16", "f16", "bf16")
    for requirements in narrow_features([TypeClass(scalar)]).values()
}
_NARROW_REQUIREMENTS = frozenset(
    requirement
    for scalar in filter(None, _ARITHMETIC_REQUIREMENTS)
    for storage_class in STORAGE_CLASSES["shader"].values()
    for requirements in narrow_features([TypeClass(scalar, "", storage_class)]).values()
    for requirement in requirements
)


class Narrowing(NamedTuple):
    """All about a target that decides how wide its types become."""

    dialect: Dialect
    side: Side
    unmet: frozenset[Requirement]

    @staticmethod
    def of(target: Target, side: Side) -> Narrowing:
        return Narrowing(target.dialect, side, frozenset(filterfalse(target.meets, _NARROW_REQUIREMENTS)))

    def lacking(self, classes: list[TypeClass]) -> Features:
        """Those of their `narrow_features` that the target lacks."""
        return {name: wanted for name, wanted in narrow_features(classes).items() if not self.unmet.isdisjoint(wanted)}

    def widens(self, of: Type) -> bool:
        """Whether this is an integer, or a vector of them, that is held in 32 bits though it has fewer."""
        scalar = scalar_of(of)
        return isinstance(scalar, IntegerType) and (scalar_class(scalar) == "i4" or self.lacks(scalar))

    def lacks(self, of: Type) -> bool:
        """Whether the target cannot compute in a narrow type."""
        return not self.unmet.isdisjoint(_ARITHMETIC_REQUIREMENTS.get(scalar_class(scalar_of(of)), ()))

    def resizes(self, of: Type) -> bool:
        return scalar_of(of) is INDEX or self.widens(of)


@lru_cache(maxsize=4096)
def behaviours_under(key: ConversionKey, narrowing: Narrowing) -> Mapping[int, Behaviour]:
    """By the number of the result. None at all for a use that was not run."""
    case = _case_of(key, narrowing)
    known = behaviours_of(key.name, narrowing.dialect.release)
    return next((known[near] for near in _nearest(case) if near in known), {}) if case and known else {}


def was_run(lowering: Lowering) -> bool:
    """What an op becomes for OpenCL is what it becomes for Vulkan, unless it takes OpenCL's own instructions."""
    return not any(".CL." in name for name in lowering.ops)


@lru_cache(maxsize=4096)
def can_be_wrong(key: ConversionKey, dialect: Dialect) -> bool:
    """Under some target, and for another reason than the width of index. Most ops need not look at theirs to know."""
    poorest = Narrowing(dialect, "shader", _NARROW_REQUIREMENTS)
    for narrowing in (poorest, *(narrowing for _, narrowing in _with_more(key, poorest))):
        is_widened = any(map(narrowing.widens, key.operands))
        behaviours = behaviours_under(key, narrowing).values()
        if not all(behaviour.is_always_right if is_widened else behaviour.right for behaviour in behaviours):
            return True
    return False


@lru_cache(maxsize=4096)
def resized_operands(key: ConversionKey, narrowing: Narrowing) -> Sequence[int]:
    """The positions of the operands whose extensions a `Behaviour` goes by."""
    has_position = any(map(is_memref, key.operands)) or key.name.startswith(("vector.extract", "vector.insert"))
    return [
        position
        for position, operand in enumerate(key.operands)
        if narrowing.resizes(operand) and not is_memref(operand) and not (has_position and operand is INDEX)
    ]


@lru_cache(maxsize=1024)
def remedy_for(key: ConversionKey, narrowing: Narrowing) -> Features:
    """The fewest narrow features with which the op is right for all operands; none if no target can have them."""
    for gained, richer in _with_more(key, narrowing):
        behaviours = behaviours_under(key, richer).values()
        # No driver here computes in bf16, so that it is right with all of its features is taken on trust.
        is_known = bool(behaviours) or not richer.lacking(_classes_of(key, richer))
        if is_known and all(behaviour.is_always_right for behaviour in behaviours):
            return gained if all(can_spell(narrowing.dialect, name) for name in gained) else {}
    return {}


def _with_more(key: ConversionKey, narrowing: Narrowing) -> Iterator[tuple[Features, Narrowing]]:
    """Each choice of the narrow features that an op lacks, the smallest first, with the target that gains them."""
    lacking = narrowing.lacking(_classes_of(key, narrowing))
    for count in range(1, len(lacking) + 1):
        for names in combinations(sorted(lacking), count):
            met = {requirement for name in names for requirement in lacking[name]}
            yield {name: lacking[name] for name in names}, narrowing._replace(unmet=narrowing.unmet - met)


def _classes_of(key: ConversionKey, narrowing: Narrowing) -> list[TypeClass]:
    signature = signature_of(key.name, key.operands, key.results, narrowing.side)
    return [*signature.classes, *hidden_classes(key.name, signature.classes)] if signature else []


def _case_of(key: ConversionKey, narrowing: Narrowing) -> Case | None:
    signature = signature_of(key.name, key.operands, key.results, narrowing.side)
    lacking = frozenset(narrowing.lacking(_classes_of(key, narrowing)))
    return Case("shader", key.words - _MODIFIERS, str(signature), lacking) if signature else None


def _nearest(case: Case) -> Iterator[Case]:
    yield case
    # A vector of one element becomes a scalar, and some ops were run only on scalars, or only on longer vectors.
    # In memory a longer vector is not like its scalar, which is packed into words.
    signature = Signature.parse(case.types)
    is_in_memory = any(part.storage_class for part in signature.classes)
    for shapes in {"1x": ""}, {"1x": "Nx"}, {"1x": "", "Nx": "Nx" if is_in_memory else ""}:
        halves = (
            frozenset(part._replace(shape=shapes.get(part.shape, part.shape)) for part in half) for half in signature
        )
        yield case._replace(types=str(Signature(*halves)))
    # A type that is widened in its buffer, but not outside it, does not convert, so that is no way round.
    if case.lacking - NARROW_CAPABILITIES:
        yield case._replace(lacking=frozenset(narrow_features(signature.classes)))
