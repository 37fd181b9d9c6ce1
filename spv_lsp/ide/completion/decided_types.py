"""The type that belongs at a cursor, where the op's operands or its symbol decide it. These are long to type."""

from __future__ import annotations

from spv_lsp.checks.release_fixes import constant_named
from spv_lsp.dialect.model import OpSpec, ValueSpec
from spv_lsp.ide.completion.operands import type_of
from spv_lsp.ide.cursor import Site
from spv_lsp.ide.signature import active_part
from spv_lsp.ide.synopsis import synopsis
from spv_lsp.ir.values import find_symbol
from spv_lsp.syntax.assembling import DERIVATIONS
from spv_lsp.syntax.form import Form
from spv_lsp.syntax.formats import Directive
from spv_lsp.syntax.items import CLOSING
from spv_lsp.syntax.older_directives import chain_result
from spv_lsp.syntax.shapes import CURSOR
from spv_lsp.syntax.types import UNKNOWN, Type, walk

_IN_OPERAND_ORDER = ("AccessChain", "CompositeExtract", "CompositeInsert")
_OF_SYMBOL = {"mlir.addressof": "type", "mlir.referenceof": "default_value", "FunctionCall": "function_type"}


def decided_type(site: Site) -> Type:
    """UNKNOWN if it is the user's choice, or if the cursor is inside another type."""
    form, head = site.form, site.text.partition(CURSOR)[0].rstrip()
    if form is None or form.spec is None or form.is_generic or not head.endswith((":", ",", "->", " into")):
        return UNKNOWN
    if not site.expected("type") and form.key != "FunctionCall":  # whose type starts with a bracket
        return UNKNOWN
    if any(head.count(opener) != head.replace("->", "").count(closer) for opener, closer in CLOSING.items()):
        return UNKNOWN
    found = _decided(site, form, form.spec, is_first=head.endswith(":"))
    return UNKNOWN if UNKNOWN in walk(found) else found


def _decided(site: Site, form: Form, spec: OpSpec, is_first: bool) -> Type:
    if form.key in _OF_SYMBOL:
        names = [mark.subject.name for mark in form.marked("symbol")]
        symbol = find_symbol(site.block.region, names[0]) if names and is_first else None
        return symbol.form.type_attribute(_OF_SYMBOL[form.key]) if symbol else UNKNOWN
    part, given = active_part(site), [type_of(site, use) for use in form.uses]
    if part is None or not given or form.successors:
        return UNKNOWN
    if form.key in ("Load", "Store", "CopyMemory"):
        return DERIVATIONS["pointee-of"](given[0])
    if form.key in _IN_OPERAND_ORDER and (written := _types_written(form)) < len(given):
        return given[written]
    if form.key == "AccessChain":
        return chain_result(given[0], [constant_named(site.block.region, site.names[u.hole]) for u in form.uses[1:]])
    if not isinstance(part.element, Directive) or part.element.name != "type":
        return UNKNOWN
    alike = {name for one in spec.relations if one.kind == "same-type" and part.name in one.names for name in one.names}
    operands = _operands(form, spec)
    for index, (operand, found) in enumerate(zip(operands, given, strict=False)):
        if operand.name == part.name or operand.name in alike:
            return found if operand.arity == "one" or index == len(given) - 1 else UNKNOWN
        if operand.arity != "one":
            break
    return UNKNOWN


def _operands(form: Form, spec: OpSpec) -> list[ValueSpec]:
    """In the order of the text."""
    named = [part.name for part in synopsis(spec, form.dialect).parts]
    return sorted(spec.operands, key=lambda operand: named.index(operand.name) if operand.name in named else len(named))


def _types_written(form: Form) -> int:
    """Between the op's colon and the cursor, and not counting those inside others."""
    count, start = 0, form.shape.find(CURSOR)
    colon = form.shape.rfind(":", 0, start)
    for mark in reversed(form.marked("type")):
        if colon < mark.span.start < mark.span.end <= start:
            count, start = count + 1, mark.span.start
    return count
