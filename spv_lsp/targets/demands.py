"""Everything that one statement asks of a target."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from spv_lsp.syntax.attributes import EnumAttr
from spv_lsp.syntax.form import Form
from spv_lsp.syntax.items import Span
from spv_lsp.syntax.types import IntegerType, Type, VectorType, scalar_of
from spv_lsp.syntax.types import walk as walk_type
from spv_lsp.targets.needs import Demand, Need, needs_of
from spv_lsp.targets.type_needs import type_needs


def demands_of(form: Form) -> tuple[Demand, ...]:
    """Each need once for each source, with its first cause. A statement with an error asks for nothing."""
    if demands_of not in form.memo:
        found: dict[object, Demand] = {}
        for demand in (d for source in _SOURCES for op in (form, form.wrapped) if op and op.sound for d in source(op)):
            found.setdefault((demand.need, demand.source), demand)
        form.memo[demands_of] = tuple(found.values())
    demands: tuple[Demand, ...] = form.memo[demands_of]
    return demands


def group_key(form: Form) -> frozenset[object]:
    """Statements with equal keys fare alike under every target. Empty for one that asks for nothing."""
    return frozenset((demand.need, demand.source) for demand in demands_of(form))


def _of_op(form: Form) -> Iterator[Demand]:
    if not form.spec or not form.is_spirv:
        return
    own = _CUSTOM.get(form.key) if form.has("custom-availability") else None
    for need in own(form) if own else needs_of(form.spec.availability):
        yield Demand(need, form.name, form.span)
    for name, spec in form.spec.attributes.items():
        attribute = form.attributes.get(name)
        if spec.counts and isinstance(attribute, EnumAttr):
            for keyword in attribute.keywords:
                span = attribute.span if attribute.alias else culprit_span(form, keyword.name, keyword.span)
                for need in needs_of(keyword.case.availability) if keyword.case else ():
                    yield Demand(need, f"the {attribute.enum.noun} {keyword.name}", span)


def value_types(form: Form) -> list[Type]:
    """The types whose needs count for an op."""
    signature = form.signature
    declared = signature.parts if signature else [form.type_attribute("type")] if form.key == "GlobalVariable" else []
    return list(dict.fromkeys([*(use.type for use in form.uses), *(form.results or ()), *declared]))


def _of_types(form: Form) -> Iterator[Demand]:
    for found in value_types(form) if form.is_spirv else ():
        for need, subject, culprit in type_needs(found, form.dialect):
            yield Demand(need, subject, culprit_span(form, culprit, form.span))


def culprit_span(form: Form, culprit: Type | str, fallback: Span) -> Span:
    """Where a type or keyword is written; else the innermost type that holds it, which is then an alias."""
    for mark in form.marks:
        if (mark.kind == "type" and mark.subject is culprit) or (
            mark.kind == "keyword" and mark.subject.name == culprit
        ):
            return mark.span
    for mark in form.marked("type"):
        if any(part is culprit or culprit in vars(part).values() for part in walk_type(mark.subject)):
            return mark.span
    return fallback


def _integer_dot_product(form: Form) -> Iterator[Need]:
    factor = form.type_of("vector1")
    yield Need("extension", ("SPV_KHR_integer_dot_product",))
    yield Need("capability", ("DotProduct",))
    if isinstance(factor, VectorType):
        bytes_only = isinstance(factor.element, IntegerType) and factor.element.width == 8
        yield Need("capability", ("DotProductInput4x8Bit" if bytes_only else "DotProductInputAll",))
    else:
        yield Need("capability", ("DotProductInput4x8BitPacked",))


def _float_dot_product(form: Form) -> Iterator[Need]:
    if scalar_of(form.result).kind == "bf16":
        yield Need("extension", ("SPV_KHR_bfloat16",))
        yield Need("capability", ("BFloat16DotProductKHR",))


def _select(form: Form) -> Iterator[Need]:
    """One condition for a whole composite came with 1.4."""
    composite = not isinstance(form.result, IntegerType) and form.result.parts and form.result.kind != "ptr"
    if composite and not isinstance(form.type_of("condition"), VectorType):
        yield Need("min-version", version=(1, 4))


_CUSTOM: dict[str, Callable[[Form], Iterable[Need]]] = {
    **{f"{sign}Dot{suffix}": _integer_dot_product for sign in ("S", "U", "SU") for suffix in ("", "AccSat")},
    "Dot": _float_dot_product,
    "Select": _select,
}
_SOURCES: tuple[Callable[[Form], Iterable[Demand]], ...] = (_of_op, _of_types)
