"""Aliases inside locations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spv_lsp.checks.api import Context, ParsedOp, Problem, Related, Role, Span, Statement, context_rule, shortened
from spv_lsp.checks.codes.mlir import UNDEFINED_ALIAS
from spv_lsp.ir.nodes import order

_opens_a_part = re.compile(r'(?:[\[,]|\bat|(?:"|callsite)\s*\()\s*$').search
_LOOK_BACK = 40


def _resolved_at_once(parsed: ParsedOp) -> tuple[Span, ...]:
    """MLIR waits for a definition further down only if the alias is the whole location of an op or an argument."""
    spans = parsed.locations
    if not spans or parsed.role is Role.ALIAS:
        return spans
    inner = (span for span in spans if _opens_a_part(parsed.template, max(span.start - _LOOK_BACK, 0), span.start))
    return tuple(inner) if parsed.spec else ()


@context_rule(emits=[UNDEFINED_ALIAS], invalid_too=True, when=_resolved_at_once)
def undefined_alias_inside_location(statement: Statement, context: Context) -> Iterator[Problem]:
    for span in _resolved_at_once(statement.parsed):
        name = statement.word(span)
        definition = context.alias(statement, name)
        if definition and order(definition) >= order(statement):
            message = f"alias {shortened(name)} is used before its definition, which only an op's whole location may be"
            related = (Related(definition, None, "it is defined here"),)
            duplicate_key = (statement.block.region.chunk, name)
            yield UNDEFINED_ALIAS.at(span, message, related=related, duplicate_key=duplicate_key, from_parser=True)
