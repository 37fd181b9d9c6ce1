"""Everything that one statement asks of a target."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Dialect, EnumSpec, OpSpec
from spv_lsp.model.attributes import EnumAttr
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.parsed_op import ParsedOp, Role, per_template
from spv_lsp.model.types import IntegerType, PointerType, Type, VectorType, scalar_of
from spv_lsp.model.types import walk as walk_type
from spv_lsp.requirements.descriptors import descriptor_array_in
from spv_lsp.requirements.of_features import feature_uses_of
from spv_lsp.requirements.of_spec import (
    any_capability,
    carried_requirements,
    entry_requirements,
    is_narrow,
    specified_type_requirements,
)
from spv_lsp.requirements.of_spec_uses import (
    SpecifiedCause,
    cooperative_matrix_causes,
    selects_whole_composite,
    specified_causes,
)
from spv_lsp.requirements.of_types import Cause, type_requirements
from spv_lsp.spec import khronos
from spv_lsp.targets.requirement import Requirement, RequirementUse, at_least, capability, extension, requirements_in
from spv_lsp.targets.triple import specified_closure
from spv_lsp.text.span import Span

# In a group's key, beside the requirements.
UNCLEAR = "an error hides what the op needs"
ENTRY_POINT = "the op declares an entry point"
DESCRIPTOR_ARRAY = "the op declares an array of descriptors, or may index one"

# These pass a value on, or change its width, and compute nothing with it.
_CARRYING = frozenset({"Load", "Store", "FConvert", "SConvert", "UConvert"})
# What `_specified` does not judge by the type alone.
_SPECIAL_KINDS = frozenset(
    {"coopmatrix", "f16", *(f"{sign}{width}" for sign in ("i", "si", "ui") for width in (8, 16))}
)
_CARRIED = ("int", "float", "vector", "matrix")


def requirement_uses_of(parsed: ParsedOp) -> tuple[RequirementUse, ...]:
    """MLIR's needs and then the specification's, each with its first cause. An op with an error asks for nothing.

    A capability of the specification's is left out where MLIR already asks for as much.
    """
    return _all_uses(parsed)[0]


def specified_uses_of(parsed: ParsedOp) -> tuple[RequirementUse, ...]:
    """The specification's needs alone, and all of them: what spirv-val and a driver go by."""
    return _all_uses(parsed)[1]


@per_template
def _all_uses(parsed: ParsedOp) -> tuple[tuple[RequirementUse, ...], tuple[RequirementUse, ...]]:
    ops, dialect = _ops_in(parsed), parsed.dialect
    own = _first_of_each(use for find in (_of_op, _of_types) for op in ops for use in _placed(op, find(op), "mlir"))
    of_khronos = [use for op in ops for use in _placed(op, _specified(op), "khronos")]
    of_khronos += _placed(parsed, _of_newer_op(parsed) or (), "khronos")
    specified = _first_of_each([*of_khronos, *_of_fork(own)])
    further = (use for use in specified if not any(entails(one.requirement, use.requirement, dialect) for one in own))
    return (*own, *further), specified


def _ops_in(parsed: ParsedOp) -> list[ParsedOp]:
    own = [parsed] if parsed.is_verifiable and (parsed.is_spirv or parsed.role is Role.LABEL) else []
    return own + _ops_in(parsed.wrapped) if parsed.wrapped else own


def _placed(
    parsed: ParsedOp, rules: Iterable[SpecifiedCause], source: Literal["mlir", "khronos"]
) -> Iterator[RequirementUse]:
    for requirement, subject, word, fallback, given in rules:
        span = word if isinstance(word, Span) else culprit_span(parsed, word, fallback or parsed.span)
        yield RequirementUse(requirement, subject, span, source, given)


def _first_of_each(uses: Iterable[RequirementUse]) -> tuple[RequirementUse, ...]:
    first: dict[object, RequirementUse] = {}
    for use in uses:
        first.setdefault((use.requirement, use.given), use)
    return tuple(first.values())


def _of_fork(uses: Iterable[RequirementUse]) -> Iterator[RequirementUse]:
    """Khronos's grammar knows nothing of a fork's own capabilities, so for those MLIR's word stands in."""
    for use in uses:
        if use.requirement.kind == "capability" and not any(
            khronos.knows_keyword("Capability", n) for n in use.requirement.names
        ):
            yield use._replace(source="khronos")


def entails(first: Requirement, second: Requirement, dialect: Dialect) -> bool:
    """Whether each capability that meets the first need meets the second too."""
    return first.kind == second.kind == "capability" and all(
        not specified_closure(dialect, name).isdisjoint(second.names) for name in first.names
    )


@per_template
def group_key(parsed: ParsedOp) -> frozenset[object]:
    """Statements with equal keys fare alike under every target. Empty for one that does not matter to any."""
    if parsed.errors and (causes := _of_newer_op(parsed)) is not None:
        return _shared(frozenset((cause.requirement, cause.given) for cause in causes))
    if parsed.errors or (parsed.is_spirv and not parsed.is_verifiable):
        return key_of_faulty(parsed)
    key: set[object] = {use.requirement for use in feature_uses_of(parsed)}
    for op in _ops_in(parsed):
        _add_requirements(op, key)
    if parsed.key.endswith("EntryPoint") or f"{parsed.dialect.prefix}.entry_point_abi" in parsed.attributes:
        key.add(ENTRY_POINT)
    if descriptor_array_in(parsed):
        key.add(DESCRIPTOR_ARRAY)
    if conversion_key := conversion_key_of(parsed):
        key.add(conversion_key)
    return _shared(frozenset(key))


def key_of_faulty(parsed: ParsedOp) -> frozenset[object]:
    return frozenset([UNCLEAR] if parsed.role is not Role.ALIAS else [])


def requirements_in_key(key: frozenset[object]) -> list[Requirement]:
    """All that the ops with this `group_key` require, under any circumstances."""
    return [part[0] for part in key if type(part) is tuple]


@lru_cache(maxsize=4096)
def requirements_of_uses(key: frozenset[object], dialect: Dialect) -> frozenset[Requirement]:
    """Those of `requirement_uses_of` an op with this `group_key`, without the work of placing them in its text."""
    own = [part[0] for part in key if type(part) is tuple and part[1] == "mlir"]
    further = (other for other in requirements_in_key(key) if not any(entails(one, other, dialect) for one in own))
    return frozenset([*own, *further])


def _of_newer_op(parsed: ParsedOp) -> list[SpecifiedCause] | None:
    """An op that the release lacks may be in Khronos's grammar, which then says what it requires.

    None for any other op, and for one whose keywords might require more, since we cannot read them.
    """
    if parsed.spec or not parsed.is_spirv or len(parsed.errors) != 1:
        return None
    entry = khronos.instruction_named(parsed.name)
    if entry is None or any(parameter.kind != "IdRef" for parameter in entry.parameters):
        return None
    own = [SpecifiedCause(one, parsed.name, parsed.span) for one in entry_requirements(parsed.dialect, entry)]
    if entry.capabilities and not any(cause.requirement.kind == "capability" for cause in own):
        return None  # the release cannot spell the capability
    written = (mark.subject for mark in parsed.marked("type"))
    return own + [cause for one in written for cause in _causes(specified_type_requirements, one, parsed.dialect)]


def _add_requirements(op: ParsedOp, key: set[object]) -> None:
    """The requirements in `_of_op`, `_of_types` and `_specified`. Those of each type are at hand as a set."""
    for rule in _of_op(op):
        key.add((rule.requirement, "mlir"))
    types, is_plain = value_types(op), True
    for found in types:
        key |= _type_key(type_requirements, found, op.dialect)
    for found in (types := _with_serialized(op, types)):
        is_plain = is_plain and _SPECIAL_KINDS.isdisjoint(found.kinds)
    for found in types if is_plain else ():
        key |= _type_key(specified_type_requirements, found, op.dialect)
    for rule in specified_causes(op) if is_plain else _specified(op):
        key.add((rule.requirement, rule.given))


@lru_cache(maxsize=4096)
def _type_key(source: Callable[[Type, Dialect], Iterable[Cause]], of: Type, dialect: Dialect) -> frozenset[object]:
    return frozenset([(cause[0], "mlir" if source is type_requirements else ()) for cause in source(of, dialect)])


@lru_cache(maxsize=4096)
def _shared(key: frozenset[object]) -> frozenset[object]:
    """The first of equal keys, since looking up a set compares all its members unless it is the same object."""
    return key


def _of_op(parsed: ParsedOp) -> list[SpecifiedCause]:
    if not parsed.spec:
        return []
    own = _CUSTOM.get(parsed.key) if "custom-availability" in parsed.spec.traits else None
    requirements, counting = _declared(parsed.spec)
    rules = [
        SpecifiedCause(requirement, parsed.name, parsed.span) for requirement in (own(parsed) if own else requirements)
    ]
    for name in counting:
        if isinstance(attribute := parsed.attributes.get(name), EnumAttr):
            for keyword in attribute.keywords:
                for requirement in _keyword_requirements(keyword.enum, keyword.name):
                    rules.append(
                        SpecifiedCause(
                            requirement, f"the {attribute.enum.noun} {keyword.name}", keyword.name, attribute.span
                        )
                    )
    return rules


@lru_cache(maxsize=1024)
def _declared(spec: OpSpec) -> tuple[tuple[Requirement, ...], tuple[str, ...]]:
    """An op's own requirements, and the attributes whose keywords add to them."""
    return tuple(requirements_in(spec.availability)), tuple(name for name, one in spec.attributes.items() if one.counts)


@lru_cache(maxsize=1024)
def _keyword_requirements(enum: EnumSpec, name: str) -> tuple[Requirement, ...]:
    return tuple(requirements_in(enum.cases[name].availability)) if name in enum.cases else ()


def value_types(parsed: ParsedOp) -> list[Type]:
    """The types whose needs MLIR counts for an op."""
    found = [use.type for use in parsed.uses] + (parsed.results or [])
    if parsed.key == "GlobalVariable":
        found.append(parsed.type_attribute("type"))
    elif (signature := parsed.signature) and release_changes.CHECKED_SIGNATURES.has(parsed.dialect):
        found += signature.parts
    return list(dict.fromkeys(found))


def _with_serialized(parsed: ParsedOp, found: list[Type]) -> list[Type]:
    """Add to a statement's `value_types` what else the binary declares for it."""
    for binding in parsed.bindings:
        found += binding.types
    if signature := parsed.signature:
        found += signature.parts
    elif "SpecConstant" in parsed.key:
        found += [parsed.type_attribute("type"), parsed.type_attribute("default_value")]
    elif parsed.key.endswith("CooperativeMatrixLength"):
        found.append(parsed.type_attribute("cooperative_matrix_type"))
    return found


@lru_cache(maxsize=4096)
def _causes(
    source: Callable[[Type, Dialect], Iterable[Cause]], of: Type, dialect: Dialect
) -> tuple[SpecifiedCause, ...]:
    first: dict[Requirement, Cause] = {}
    for cause in source(of, dialect):
        first.setdefault(cause[0], cause)
    return tuple([SpecifiedCause(*cause) for cause in first.values()])


def _of_types(parsed: ParsedOp) -> list[SpecifiedCause]:
    return [rule for found in value_types(parsed) for rule in _causes(type_requirements, found, parsed.dialect)]


def _specified(parsed: ParsedOp) -> list[SpecifiedCause]:
    of_types: list[SpecifiedCause] = []
    of_op = specified_causes(parsed)
    for found in dict.fromkeys(_with_serialized(parsed, value_types(parsed))):
        is_carried = parsed.key in _CARRYING and is_narrow(scalar_of(found)) and found.kind in _CARRIED
        rules = _carried(parsed, found) if is_carried else _causes(specified_type_requirements, found, parsed.dialect)
        for rule in rules:
            of_types.append(rule)
            if rule.requirement.names == ("CooperativeMatrixKHR",):
                of_op += cooperative_matrix_causes(parsed, found)
    return of_types + of_op


def _carried(parsed: ParsedOp, of: Type) -> Sequence[SpecifiedCause]:
    scalar = scalar_of(of)
    assert is_narrow(scalar)
    storage_class = next((use.type.storage_class for use in parsed.uses if isinstance(use.type, PointerType)), None)
    of_holders = [
        rule for rule in _causes(specified_type_requirements, of, parsed.dialect) if rule.culprit is not scalar
    ]
    return of_holders + [
        SpecifiedCause(*cause) for cause in carried_requirements(scalar, storage_class, parsed.dialect)
    ]


def culprit_span(parsed: ParsedOp, culprit: Type | str, fallback: Span) -> Span:
    """Where a type or keyword is written; else the innermost type that holds it, which is then an alias."""
    if culprit_span not in parsed.memo:
        written = (mark for mark in reversed(parsed.marks) if mark.kind in ("type", "keyword"))
        parsed.memo[culprit_span] = {m.subject if m.kind == "type" else m.subject.name: m.span for m in written}
    spans: dict[Type | str, Span] = parsed.memo[culprit_span]
    if culprit not in spans:
        for mark in parsed.marked("type"):
            if any(part is culprit or culprit in vars(part).values() for part in walk_type(mark.subject)):
                return spans.setdefault(culprit, mark.span)
    return spans.get(culprit, fallback)


def _integer_dot_product(parsed: ParsedOp) -> Iterator[Requirement]:
    factor = parsed.type_of("vector1")
    yield extension("SPV_KHR_integer_dot_product")
    yield from any_capability(parsed.dialect, ["DotProduct"])
    if isinstance(factor, VectorType):
        bytes_only = isinstance(factor.element, IntegerType) and factor.element.width == 8
        yield from any_capability(parsed.dialect, ["DotProductInput4x8Bit" if bytes_only else "DotProductInputAll"])
    else:
        yield from any_capability(parsed.dialect, ["DotProductInput4x8BitPacked"])


def _float_dot_product(parsed: ParsedOp) -> Iterator[Requirement]:
    if scalar_of(parsed.result).kind == "bf16":
        yield extension("SPV_KHR_bfloat16")
        yield capability("BFloat16DotProductKHR")


def _select(parsed: ParsedOp) -> Iterator[Requirement]:
    if selects_whole_composite(parsed):
        yield at_least((1, 4))


# For the ops whose availability upstream writes by hand.
_CUSTOM: dict[str, Callable[[ParsedOp], Iterable[Requirement]]] = {
    **{f"{sign}Dot{suffix}": _integer_dot_product for sign in ("S", "U", "SU") for suffix in ("", "AccSat")},
    "Dot": _float_dot_product,
    "Select": _select,
}
