"""The type that belongs at a cursor, where the op's operands or its symbol decide it. These are long to type."""

from __future__ import annotations

from spv_lsp.dialect.formats.elements import Directive
from spv_lsp.dialect.model import OpSpec, ValueSpec
from spv_lsp.ide.completion.operands import type_of
from spv_lsp.ide.signature import active_part
from spv_lsp.ide.support.cursor import Site
from spv_lsp.ide.support.synopsis import synopsis
from spv_lsp.ir.values import find_symbol
from spv_lsp.model.derived_types import DERIVATIONS
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import UNKNOWN, Type, walk
from spv_lsp.releases.edits import constant_named
from spv_lsp.syntax.ops.older_directives import chain_result
from spv_lsp.syntax.templates import CURSOR
from spv_lsp.syntax.tokens import CLOSING

_IN_OPERAND_ORDER = ("AccessChain", "CompositeExtract", "CompositeInsert")
_OF_SYMBOL = {"mlir.addressof": "type", "mlir.referenceof": "default_value", "FunctionCall": "function_type"}


def decided_type(site: Site) -> Type:
    """UNKNOWN if it is the user's choice, or if the cursor is inside another type."""
    parsed, head = site.parsed, site.text.partition(CURSOR)[0].rstrip()
    if parsed is None or parsed.spec is None or parsed.is_generic or not head.endswith((":", ",", "->", " into")):
        return UNKNOWN
    if not site.expected("type") and parsed.key != "FunctionCall":  # whose type starts with a bracket
        return UNKNOWN
    if any(head.count(opener) != head.replace("->", "").count(closer) for opener, closer in CLOSING.items()):
        return UNKNOWN
    found = _decided(site, parsed, parsed.spec, is_first=head.endswith(":"))
    return UNKNOWN if UNKNOWN in walk(found) else found


def _decided(site: Site, parsed: ParsedOp, spec: OpSpec, is_first: bool) -> Type:
    if parsed.key in _OF_SYMBOL:
        names = [mark.subject.name for mark in parsed.marked("symbol")]
        symbol = find_symbol(site.block.region, names[0]) if names and is_first else None
        return symbol.parsed.type_attribute(_OF_SYMBOL[parsed.key]) if symbol else UNKNOWN
    part, given = active_part(site), [type_of(site, use) for use in parsed.uses]
    if part is None or not given or parsed.successors:
        return UNKNOWN
    if parsed.key in ("Load", "Store", "CopyMemory"):
        return DERIVATIONS["pointee-of"](given[0])
    if parsed.key in _IN_OPERAND_ORDER and (written := _types_written(parsed)) < len(given):
        return given[written]
    if parsed.key in ("AccessChain", "InBoundsAccessChain"):
        return chain_result(
            given[0], [constant_named(site.block.region, site.names[u.name_index]) for u in parsed.uses[1:]]
        )
    if not isinstance(part.element, Directive) or part.element.name != "type":
        return UNKNOWN
    alike = {name for one in spec.relations if one.kind == "same-type" and part.name in one.names for name in one.names}
    operands = _operands(parsed, spec)
    for index, (operand, found) in enumerate(zip(operands, given, strict=False)):
        if operand.name == part.name or operand.name in alike:
            return found if operand.arity == "one" or index == len(given) - 1 else UNKNOWN
        if operand.arity != "one":
            break
    return UNKNOWN


def _operands(parsed: ParsedOp, spec: OpSpec) -> list[ValueSpec]:
    """In the order of the text."""
    named = [part.name for part in synopsis(spec, parsed.dialect).parts]
    return sorted(spec.operands, key=lambda operand: named.index(operand.name) if operand.name in named else len(named))


def _types_written(parsed: ParsedOp) -> int:
    """Between the op's colon and the cursor, and not counting those inside others."""
    count, start = 0, parsed.template.find(CURSOR)
    colon = parsed.template.rfind(":", 0, start)
    for mark in reversed(parsed.marked("type")):
        if colon < mark.span.start < mark.span.end <= start:
            count, start = count + 1, mark.span.start
    return count
