"""Blocks, symbols and aliases: each is defined, and only once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    Problem,
    Related,
    Role,
    Severity,
    Span,
    Statement,
    context_rule,
    labels,
    shortened,
)
from spv_lsp.checks.codes.mlir import UNDEFINED_ALIAS
from spv_lsp.checks.codes.syntax import SYNTAX_ERROR
from spv_lsp.checks.queries.origins import nearest_name
from spv_lsp.ir.nodes import order

UNDEFINED_BLOCK = Code(
    "undefined-block",
    Severity.ERROR,
    """No block of this region has that label. A branch cannot leave its region: inside a `spirv.mlir.selection` or a
    `spirv.mlir.loop`, branch to the merge block.""",
    spec=["MLIR"],
)
REDEFINED_BLOCK = Code(
    "redefined-block",
    Severity.ERROR,
    "Each block of a region has a label of its own. Another region may use the same labels again.",
    spec=["MLIR"],
)
REDEFINED_SYMBOL = Code(
    "redefined-symbol",
    Severity.ERROR,
    "The functions, global variables and specialization constants of a module share one set of names.",
    spec=["MLIR"],
)
REDEFINED_ALIAS = Code(
    "redefined-alias",
    Severity.ERROR,
    "An alias has one meaning in the whole file, or in one part of a file with `// -----` lines.",
    spec=["MLIR"],
)

_FIRST = "the first definition is here"


@context_rule(
    emits=[REDEFINED_BLOCK],
    invalid_too=True,
    among=labels,
    unverifiable_too=True,
    by_outline=True,
)
def redefined_block(label: Statement, context: Context) -> Iterator[Problem]:
    if first := context.earlier_definition(label, label.block.region.labels, label.parsed.name):
        message = f"block {label.parsed.name} is already defined"
        yield REDEFINED_BLOCK.at(None, message, related=(Related(first, None, _FIRST),), from_parser=True)


@context_rule(emits=[UNDEFINED_BLOCK], invalid_too=True, when=lambda op: op.spec and op.successors, by_outline=True)
def undefined_block(op: Statement, context: Context) -> Iterator[Problem]:
    region = op.block.region
    for name, span, _ in op.parsed.successors:
        if not context.label(op, name):
            suggest = nearest_name([region.labels], name)
            message = f"undefined block {shortened(name)}"
            yield UNDEFINED_BLOCK.at(span, message, suggest=suggest, duplicate_key=(region, name), from_parser=True)


@context_rule(emits=[REDEFINED_SYMBOL], invalid_too=True, when=lambda op: op.spec and op.symbol)
def redefined_symbol(op: Statement, context: Context) -> Iterator[Problem]:
    """Not at the top of a dump, nor is an alias: after `2>&1`, the final IR follows the last dump with no banner."""
    symbol, region = op.parsed.symbol, op.block.region
    if symbol and region.has_symbols and not region.opaque:
        first = context.earlier_definition(op, region.symbols, symbol.name)
        if first and first.parsed.symbol and first.parsed.spec and not region.is_dump:
            related = (Related(first, first.parsed.symbol.span, _FIRST),)
            yield REDEFINED_SYMBOL.at(symbol.span, f"@{shortened(symbol.name)} is already defined", related=related)


@context_rule(
    emits=[REDEFINED_ALIAS, SYNTAX_ERROR],
    invalid_too=True,
    among=lambda kind: kind.role is Role.ALIAS,
    unverifiable_too=True,
)
def redefined_alias(alias: Statement, context: Context) -> Iterable[Problem]:
    """No generator, since half the lines of a dump with locations come here."""
    region = alias.block.region
    if region.parent:
        return [SYNTAX_ERROR.at(None, "an alias can be defined only at the top level of the file", from_parser=True)]
    if not region.aliases.later:
        return ()
    name = alias.word(alias.parsed.span)
    if not (first := context.earlier_definition(alias, region.aliases, name)) or region.is_dump:
        return ()
    message = f"alias {shortened(name)} is already defined"
    return [REDEFINED_ALIAS.at(None, message, related=(Related(first, None, _FIRST),), from_parser=True)]


@context_rule(
    emits=[UNDEFINED_ALIAS],
    invalid_too=True,
    when=lambda op: op.errors and any(fault.code == UNDEFINED_ALIAS.name for fault in op.errors),
    unverifiable_too=True,
)
def undefined_alias(statement: Statement, context: Context) -> Iterator[Problem]:
    for fault in statement.parsed.errors:
        if fault.code == UNDEFINED_ALIAS.name:
            yield _undefined_alias(statement, fault.span, fault.message, context)


@context_rule(emits=[UNDEFINED_ALIAS, SYNTAX_ERROR], invalid_too=True, when=lambda op: op.locations and op.spec)
def undefined_alias_of_location(op: Statement, context: Context) -> Iterable[Problem]:
    """Unlike other aliases, these may be defined further down."""
    problems = []
    for span in op.parsed.locations:
        if context.is_location(op.block.region.chunk, name := op.word(span)):
            continue
        if not (alias := context.alias(op, name)):
            problems.append(_undefined_alias(op, span, f"undefined location alias '{shortened(name)}'", context))
        elif op.parsed.template.endswith("loc(", 0, span.start):
            message, related = f"{shortened(name)} is no location", (Related(alias, None, "it is defined here"),)
            problems.append(SYNTAX_ERROR.at(span, message, related=related, from_parser=True))
    return problems


def _undefined_alias(statement: Statement, span: Span, message: str, context: Context) -> Problem:
    name, chunk = statement.word(span), statement.block.region.chunk
    later = context.alias(statement, name)
    if later and order(later) >= order(statement):
        message = f"alias {shortened(name)} is used before its definition"
        related = (Related(later, None, "it is defined here"),)
        return UNDEFINED_ALIAS.at(span, message, related=related, duplicate_key=(chunk, name), from_parser=True)
    suggest = nearest_name([chunk.aliases], name)
    return UNDEFINED_ALIAS.at(span, message, suggest=suggest, duplicate_key=(chunk, name), from_parser=True)
