"""Which types fit the operand at a cursor, from what the op's text says so far."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from spv_lsp.dialect.formats.elements import Directive
from spv_lsp.dialect.model import OpSpec, ValueSpec
from spv_lsp.ide.signature import active_part
from spv_lsp.ide.support.cursor import Site
from spv_lsp.ide.support.synopsis import value_named
from spv_lsp.ir.values import find_symbol, find_value
from spv_lsp.model.constraints import allows
from spv_lsp.model.derived_types import DERIVATIONS
from spv_lsp.model.parsed_op import ParsedOp, Use
from spv_lsp.model.types import UNKNOWN, PointerType, Type, same
from spv_lsp.syntax.templates import CURSOR


def fitting_types(site: Site) -> Callable[[Type], bool]:
    """A test for the types to offer first. It passes none if nothing is known."""
    parsed, part = site.parsed, active_part(site)
    operand = value_named(parsed.spec, part.name) if parsed and parsed.spec and part else None
    exact = _written_type(site)
    if exact is UNKNOWN and parsed and parsed.spec and operand:
        exact = _implied_type(site, parsed, parsed.spec, operand)
    if exact is not UNKNOWN:
        return lambda found: found is not UNKNOWN and same(found, exact)
    if parsed is None or part is None or operand is None:
        return lambda _found: False
    if isinstance(part.element, Directive) and part.element.name == "pointer":
        classes = [mark.subject.name for mark in parsed.marked("keyword")][-1:]
        return lambda found: isinstance(found, PointerType) and found.storage_class in classes
    return lambda found: found is not UNKNOWN and allows(operand.constraint, found)


def _written_type(site: Site) -> Type:
    """Where the rest of the op is there already, it gives the type."""
    if site.parsed is None or site.parsed.spec is None:
        return UNKNOWN
    whole = site.read(site.text.replace(CURSOR, "%"))
    uses = whole.parsed.uses if whole.parsed else ()
    return next((use.type for use in uses if use.span.start == site.parsed.template.find(CURSOR)), UNKNOWN)


def _implied_type(site: Site, parsed: ParsedOp, spec: OpSpec, operand: ValueSpec) -> Type:
    earlier = [use for use in parsed.uses if use.span.start < parsed.template.find(CURSOR)]
    if passed := _passed_types(site, parsed, earlier):
        return passed[0]
    known = {value.name: type_of(site, use) for value, use in zip(spec.operands, earlier, strict=False)}
    if parsed.key == "Store" and earlier:
        return DERIVATIONS["pointee-of"](type_of(site, earlier[0]))
    for relation in spec.relations:
        source = next((known[name] for name in relation.names if name in known and name != operand.name), UNKNOWN)
        if relation.kind == "same-type" and operand.name in relation.names and source is not UNKNOWN:
            return source
        if relation.kind in DERIVATIONS and relation.names[1] == operand.name and source is not UNKNOWN:
            return DERIVATIONS[relation.kind](source)
    return UNKNOWN


def _passed_types(site: Site, parsed: ParsedOp, earlier: list[Use]) -> Sequence[Type]:
    """The types that a block, a callee or the function's caller still awaits."""
    region = site.block.region
    if parsed.successors:
        targets = [target for target in parsed.successors if target.span.start < parsed.template.find(CURSOR)]
        label = region.labels.first.get(targets[-1].name) if targets else None
        given = sum(use.span.start > targets[-1].span.start for use in earlier) if label else 0
        return [binding.types[0] for binding in label.parsed.bindings][given:] if label else ()
    if parsed.key in ("FunctionCall", "func.call") and parsed.references:
        callee = find_symbol(region, parsed.references[0])
        return callee.parsed.signature.inputs[len(earlier) :] if callee and callee.parsed.signature else ()
    function = region.scope.owner
    if parsed.key in ("ReturnValue", "func.return") and function and function.parsed.signature:
        return function.parsed.signature.results[len(earlier) :]
    return ()


def type_of(site: Site, use: Use) -> Type:
    value = find_value(site.block.region, site.names[use.name_index])
    return value.types[use.number] if value and use.number < len(value.types) else UNKNOWN
