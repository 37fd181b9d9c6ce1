"""Blocks, symbols and aliases: each is defined, and only once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from spv_lsp.checks.context import Context
from spv_lsp.checks.problem import Problem, Related
from spv_lsp.checks.rules import Stage, context_rule
from spv_lsp.ir.nodes import Statement, Table, order
from spv_lsp.ir.values import symbol_tables
from spv_lsp.syntax.attributes import SymbolAttr
from spv_lsp.syntax.form import Role
from spv_lsp.syntax.items import Span
from spv_lsp.text.spelling import closest, shortened

_FIRST = "the first definition is here"


def _nearest(tables: Iterable[Table], name: str, sigil: str = "") -> str | None:
    return next((sigil + found for table in tables if (found := closest(name, table.first))), None)


@context_rule(stage=Stage.PLACEMENT, when=lambda form: form.role is Role.LABEL, unsound_too=True)
def block_is_defined_once(label: Statement, context: Context) -> Iterator[Problem]:
    first = context.label(label, label.form.name)
    if first is not label:
        message = f"block {label.form.name} is already defined"
        yield Problem("redefined-block", message, related=(Related(first, None, _FIRST),), from_parser=True)


@context_rule(stage=Stage.PLACEMENT, when=lambda form: form.spec and form.successors)
def successors_are_defined(op: Statement, context: Context) -> Iterator[Problem]:
    region = op.block.region
    for name, span, _ in op.form.successors:
        if not context.label(op, name):
            suggest = partial(_nearest, [region.labels], name)
            message = f"undefined block {shortened(name)}"
            yield Problem("undefined-block", message, span, suggest=suggest, echo=(region, name), from_parser=True)


@context_rule(stage=Stage.PLACEMENT, when=lambda form: form.spec and form.symbol)
def symbol_is_defined_once(op: Statement, context: Context) -> Iterator[Problem]:
    symbol, region = op.form.symbol, op.block.region
    if symbol and region.has_symbols and not region.opaque:
        first = context.symbol(op, symbol.name)
        if first and first is not op and first.form.symbol and first.form.spec:
            related = (Related(first, first.form.symbol.span, _FIRST),)
            yield Problem(
                "redefined-symbol", f"@{shortened(symbol.name)} is already defined", symbol.span, related=related
            )


def undefined_symbol(op: Statement, symbol: SymbolAttr) -> Problem:
    """For the rule of an op that needs the symbol to exist. MLIR lets some ops name one that does not."""
    tables = list(symbol_tables(op.block.region))
    suggest = partial(_nearest, [table.symbols for table in tables], symbol.name, "@")
    message = f"undefined symbol @{shortened(symbol.name)}"
    return Problem("undefined-symbol", message, symbol.span, suggest=suggest, echo=(tables[0], f"@{symbol.name}"))


@context_rule(stage=Stage.PLACEMENT, when=lambda form: form.role is Role.ALIAS, unsound_too=True)
def alias_is_defined_once(alias: Statement, context: Context) -> Iterator[Problem]:
    name = alias.word(alias.form.span)
    first = context.alias(alias, name)
    if alias.block.region.parent:
        yield Problem("syntax-error", "an alias can be defined only at the top level of the file", from_parser=True)
    elif first is not alias:
        message = f"alias {shortened(name)} is already defined"
        yield Problem("redefined-alias", message, related=(Related(first, None, _FIRST),), from_parser=True)


@context_rule(
    stage=Stage.PLACEMENT,
    when=lambda form: any(fault.code == "undefined-alias" for fault in form.faults),
    unsound_too=True,
)
def aliases_are_defined(statement: Statement, context: Context) -> Iterator[Problem]:
    for fault in statement.form.faults:
        if fault.code == "undefined-alias":
            yield _undefined_alias(statement, fault.span, fault.message, context)


@context_rule(stage=Stage.PLACEMENT, when=lambda form: form.spec and form.marked("location"))
def locations_are_defined(op: Statement, context: Context) -> Iterator[Problem]:
    """Unlike other aliases, these may be defined further down."""
    for mark in op.form.marked("location"):
        name = op.word(mark.span)
        if not context.alias(op, name):
            yield _undefined_alias(op, mark.span, f"undefined location alias '{shortened(name)}'", context)


def _undefined_alias(statement: Statement, span: Span, message: str, context: Context) -> Problem:
    name, chunk = statement.word(span), statement.block.region.chunk
    later = context.alias(statement, name)
    if later and order(later) >= order(statement):
        message = f"alias {shortened(name)} is used before its definition"
        related = (Related(later, None, "it is defined here"),)
        return Problem("undefined-alias", message, span, related=related, echo=(chunk, name), from_parser=True)
    suggest = partial(_nearest, [chunk.aliases], name)
    return Problem("undefined-alias", message, span, suggest=suggest, echo=(chunk, name), from_parser=True)
