"""Everything that one statement asks of a target."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from spv_lsp.dialect.model import Dialect
from spv_lsp.syntax.attributes import EnumAttr
from spv_lsp.syntax.form import Form, Role
from spv_lsp.syntax.items import Span
from spv_lsp.syntax.types import IntegerType, Type, VectorType, scalar_of
from spv_lsp.syntax.types import walk as walk_type
from spv_lsp.targets.conversions import recipe_of
from spv_lsp.targets.history import does
from spv_lsp.targets.needs import Demand, Need, at_least, capability, extension, needs_of
from spv_lsp.targets.specification import any_capability, specified_type_needs
from spv_lsp.targets.specified_ops import cooperative_matrix_rules, selects_whole_composite, specified_rules
from spv_lsp.targets.triple import specified_closure
from spv_lsp.targets.type_needs import Cause, type_needs

# In a group's key, beside the demands.
UNCLEAR = "an error hides what the op needs"
ENTRY_POINT = "the op declares an entry point"


def demands_of(form: Form) -> tuple[Demand, ...]:
    """MLIR's needs and then the specification's, each with its first cause. An op with an error asks for nothing.

    A capability of the specification's is left out where MLIR already asks for as much.
    """
    if demands_of not in form.memo:
        found: dict[object, Demand] = {}
        ops = [op for op in (form, form.wrapped) if op and op.sound and (op.is_spirv or op.role is Role.LABEL)]
        for demand in (demand for source in (_of_op, _of_types) for op in ops for demand in source(op)):
            found.setdefault(demand.need, demand)
        asked = [demand.need for demand in found.values()]
        for demand in (demand for op in ops for demand in _specified(op)):
            if not any(entails(need, demand.need, form.dialect) for need in asked):
                found.setdefault((demand.need, demand.given), demand)
        form.memo[demands_of] = tuple(found.values())
    demands: tuple[Demand, ...] = form.memo[demands_of]
    return demands


def entails(first: Need, second: Need, dialect: Dialect) -> bool:
    """Whether each capability that meets the first need meets the second too."""
    return first.kind == second.kind == "capability" and all(
        not specified_closure(dialect, name).isdisjoint(second.names) for name in first.names
    )


def group_key(form: Form, failed: bool = False) -> frozenset[object]:
    """Statements with equal keys fare alike under every target. Empty for one that does not matter to any."""
    if failed or form.faults or (form.is_spirv and not form.sound):
        return frozenset([UNCLEAR] if form.role is not Role.ALIAS else [])
    key: list[object] = [(demand.need, demand.source, demand.given) for demand in demands_of(form)]
    if form.key.endswith("EntryPoint") or f"{form.dialect.prefix}.entry_point_abi" in form.attributes:
        key.append(ENTRY_POINT)
    if recipe := recipe_of(form):
        key.append(recipe)
    return frozenset(key)


def _of_op(form: Form) -> Iterator[Demand]:
    if not form.spec:
        return
    own = _CUSTOM.get(form.key) if form.has("custom-availability") else None
    for need in own(form) if own else needs_of(form.spec.availability):
        yield Demand(need, form.name, form.span)
    for name, spec in form.spec.attributes.items():
        attribute = form.attributes.get(name)
        if spec.counts and isinstance(attribute, EnumAttr):
            for keyword in attribute.keywords:
                for need in needs_of(keyword.case.availability) if keyword.case else ():
                    span = culprit_span(form, keyword.name, attribute.span)
                    yield Demand(need, f"the {attribute.enum.noun} {keyword.name}", span)


def value_types(form: Form) -> list[Type]:
    """The types whose needs MLIR counts for an op."""
    declared: Iterable[Type] = ()
    if form.key == "GlobalVariable":
        declared = [form.type_attribute("type")]
    elif form.signature and does(form.dialect, "checks signatures"):
        declared = form.signature.parts
    return list(dict.fromkeys([*(use.type for use in form.uses), *(form.results or ()), *declared]))


def _serialized_types(form: Form) -> list[Type]:
    """All that the binary declares for a statement."""
    found = [*value_types(form), *(one for binding in form.bindings for one in binding.types)]
    if form.signature:
        found += form.signature.parts
    elif "SpecConstant" in form.key:
        found += [form.type_attribute("type"), form.type_attribute("default_value")]
    elif form.key.endswith("CooperativeMatrixLength"):
        found.append(form.type_attribute("cooperative_matrix_type"))
    return list(dict.fromkeys(found))


@lru_cache(maxsize=4096)
def _causes(source: Callable[[Type, Dialect], Iterable[Cause]], of: Type, dialect: Dialect) -> tuple[Cause, ...]:
    first: dict[Need, Cause] = {}
    for cause in source(of, dialect):
        first.setdefault(cause[0], cause)
    return tuple(first.values())


def _of_types(form: Form) -> Iterator[Demand]:
    for found in value_types(form):
        for need, subject, culprit in _causes(type_needs, found, form.dialect):
            yield Demand(need, subject, culprit_span(form, culprit, form.span))


def _specified(form: Form) -> Iterator[Demand]:
    rules = list(specified_rules(form))
    for found in _serialized_types(form):
        for need, subject, culprit in _causes(specified_type_needs, found, form.dialect):
            yield Demand(need, subject, culprit_span(form, culprit, form.span), "khronos")
            if need.names == ("CooperativeMatrixKHR",):
                rules += cooperative_matrix_rules(form, found)
    for need, subject, word, fallback, given in rules:
        span = word if isinstance(word, Span) else culprit_span(form, word, fallback or form.span)
        yield Demand(need, subject, span, "khronos", given)


def culprit_span(form: Form, culprit: Type | str, fallback: Span) -> Span:
    """Where a type or keyword is written; else the innermost type that holds it, which is then an alias."""
    if culprit_span not in form.memo:
        written = (mark for mark in reversed(form.marks) if mark.kind in ("type", "keyword"))
        form.memo[culprit_span] = {m.subject if m.kind == "type" else m.subject.name: m.span for m in written}
    spans: dict[Type | str, Span] = form.memo[culprit_span]
    if culprit not in spans:
        for mark in form.marked("type"):
            if any(part is culprit or culprit in vars(part).values() for part in walk_type(mark.subject)):
                return spans.setdefault(culprit, mark.span)
    return spans.get(culprit, fallback)


def _integer_dot_product(form: Form) -> Iterator[Need]:
    factor = form.type_of("vector1")
    yield extension("SPV_KHR_integer_dot_product")
    yield from any_capability(form.dialect, ["DotProduct"])
    if isinstance(factor, VectorType):
        bytes_only = isinstance(factor.element, IntegerType) and factor.element.width == 8
        yield from any_capability(form.dialect, ["DotProductInput4x8Bit" if bytes_only else "DotProductInputAll"])
    else:
        yield from any_capability(form.dialect, ["DotProductInput4x8BitPacked"])


def _float_dot_product(form: Form) -> Iterator[Need]:
    if scalar_of(form.result).kind == "bf16":
        yield extension("SPV_KHR_bfloat16")
        yield capability("BFloat16DotProductKHR")


def _select(form: Form) -> Iterator[Need]:
    if selects_whole_composite(form):
        yield at_least((1, 4))


# For the ops whose availability upstream writes by hand.
_CUSTOM: dict[str, Callable[[Form], Iterable[Need]]] = {
    **{f"{sign}Dot{suffix}": _integer_dot_product for sign in ("S", "U", "SU") for suffix in ("", "AccSat")},
    "Dot": _float_dot_product,
    "Select": _select,
}
