"""Blocks, symbols and aliases: each is defined, and only once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.rule import Stage, context_rule
from spv_lsp.ir.nodes import Statement, Table, order
from spv_lsp.ir.values import symbol_tables
from spv_lsp.model.attributes import Attribute, SymbolAttr, UnknownAttr
from spv_lsp.model.parsed_op import Role
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, shortened

_BLOCKS = """
    spirv.func @main(%flag: i1) "None" {{
      spirv.BranchConditional %flag, ^then, ^{}
    ^then:
      spirv.Return
    ^{}:
      spirv.Return
    }}"""
UNDEFINED_BLOCK = code(
    "undefined-block",
    """No block of this region has that label. A branch cannot leave its region: inside a `spirv.mlir.selection` or a
    `spirv.mlir.loop`, branch to the merge block.""",
    bad=_BLOCKS.format("esle", "else"),
    good=_BLOCKS.format("else", "else"),
)
REDEFINED_BLOCK = code(
    "redefined-block",
    "Each block of a region has a label of its own. Another region may use the same labels again.",
    bad=_BLOCKS.format("then", "then"),
    good=_BLOCKS.format("else", "else"),
)
_SYMBOLS = """
    spirv.SpecConstant @width = 8 : i32
    spirv.SpecConstant @{} = 8 : i32
    spirv.func @main() "None" {{
      %size = spirv.mlir.referenceof @{} : i32
      spirv.Return
    }}"""
UNDEFINED_SYMBOL = code(
    "undefined-symbol",
    """The nearest module defines no symbol of that name. The definition may come before or after the use, but not in
    a module further out.""",
    bad=_SYMBOLS.format("height", "heigth"),
    good=_SYMBOLS.format("height", "height"),
)
REDEFINED_SYMBOL = code(
    "redefined-symbol",
    "The functions, global variables and specialization constants of a module share one set of names.",
    bad=_SYMBOLS.format("width", "width"),
    good=_SYMBOLS.format("height", "height"),
)
UNDEFINED_ALIAS = code(
    "undefined-alias",
    """`!name` and `#name` stand for a type or an attribute that the top level of the file defines earlier. Only an
    alias that is the whole location of an op or an argument may be defined after its use. Each part of a file with
    `// -----` lines has its own aliases.""",
    bad="""
    %color = spirv.Undef : !rgba
    !rgba = vector<4xf32>""",
    good="""
    !rgba = vector<4xf32>
    %color = spirv.Undef : !rgba""",
)
REDEFINED_ALIAS = code(
    "redefined-alias",
    "An alias has one meaning in the whole file, or in one part of a file with `// -----` lines.",
    bad="""
    !color = vector<3xf32>
    !color = vector<4xf32>""",
    good="""
    !rgb = vector<3xf32>
    !rgba = vector<4xf32>""",
)

_FIRST = "the first definition is here"


def _nearest(tables: Iterable[Table], name: str, sigil: str = "") -> str | None:
    return next((sigil + found for table in tables if (found := closest(name, table.first))), None)


@context_rule(stage=Stage.PLACEMENT, when=lambda parsed: parsed.role is Role.LABEL, unverifiable_too=True)
def block_is_defined_once(label: Statement, context: Context) -> Iterator[Problem]:
    first = context.label(label, label.parsed.name)
    if first is not label:
        message = f"block {label.parsed.name} is already defined"
        yield Problem(REDEFINED_BLOCK, message, related=(Related(first, None, _FIRST),), from_parser=True)


@context_rule(stage=Stage.PLACEMENT, when=lambda parsed: parsed.spec and parsed.successors)
def successors_are_defined(op: Statement, context: Context) -> Iterator[Problem]:
    region = op.block.region
    for name, span, _ in op.parsed.successors:
        if not context.label(op, name):
            suggest = partial(_nearest, [region.labels], name)
            message = f"undefined block {shortened(name)}"
            yield Problem(
                UNDEFINED_BLOCK, message, span, suggest=suggest, duplicate_key=(region, name), from_parser=True
            )


@context_rule(stage=Stage.PLACEMENT, when=lambda parsed: parsed.spec and parsed.symbol)
def symbol_is_defined_once(op: Statement, context: Context) -> Iterator[Problem]:
    symbol, region = op.parsed.symbol, op.block.region
    if symbol and region.has_symbols and not region.opaque:
        first = context.symbol(op, symbol.name)
        if first and first is not op and first.parsed.symbol and first.parsed.spec:
            related = (Related(first, first.parsed.symbol.span, _FIRST),)
            yield Problem(
                REDEFINED_SYMBOL, f"@{shortened(symbol.name)} is already defined", symbol.span, related=related
            )


def undefined_symbol(op: Statement, symbol: SymbolAttr) -> Problem:
    """For the rule of an op that needs the symbol to exist. MLIR lets some ops name one that does not."""
    tables = list(symbol_tables(op.block.region))
    suggest = partial(_nearest, [table.symbols for table in tables], symbol.name, "@")
    message = f"undefined symbol @{shortened(symbol.name)}"
    return Problem(
        UNDEFINED_SYMBOL, message, symbol.span, suggest=suggest, duplicate_key=(tables[0], f"@{symbol.name}")
    )


@context_rule(stage=Stage.PLACEMENT, when=lambda parsed: parsed.role is Role.ALIAS, unverifiable_too=True)
def alias_is_defined_once(alias: Statement, context: Context) -> Iterator[Problem]:
    name = alias.word(alias.parsed.span)
    first = context.alias(alias, name)
    if alias.block.region.parent:
        yield Problem("syntax-error", "an alias can be defined only at the top level of the file", from_parser=True)
    elif first is not alias:
        message = f"alias {shortened(name)} is already defined"
        yield Problem(REDEFINED_ALIAS, message, related=(Related(first, None, _FIRST),), from_parser=True)


@context_rule(
    stage=Stage.PLACEMENT,
    when=lambda parsed: any(fault.code == UNDEFINED_ALIAS for fault in parsed.errors),
    unverifiable_too=True,
)
def aliases_are_defined(statement: Statement, context: Context) -> Iterator[Problem]:
    for fault in statement.parsed.errors:
        if fault.code == UNDEFINED_ALIAS:
            yield _undefined_alias(statement, fault.span, fault.message, context)


@context_rule(stage=Stage.PLACEMENT, when=lambda parsed: parsed.spec and parsed.marked("location"))
def locations_are_defined(op: Statement, context: Context) -> Iterator[Problem]:
    """Unlike other aliases, these may be defined further down."""
    for mark in op.parsed.marked("location"):
        name = op.word(mark.span)
        if not (alias := context.alias(op, name)):
            yield _undefined_alias(op, mark.span, f"undefined location alias '{shortened(name)}'", context)
        elif type(alias.parsed.value) not in (Attribute, UnknownAttr) and op.parsed.template.endswith(
            "loc(", 0, mark.span.start
        ):
            related = (Related(alias, None, "it is defined here"),)
            yield Problem(
                "syntax-error", f"{shortened(name)} is no location", mark.span, related=related, from_parser=True
            )


def _undefined_alias(statement: Statement, span: Span, message: str, context: Context) -> Problem:
    name, chunk = statement.word(span), statement.block.region.chunk
    later = context.alias(statement, name)
    if later and order(later) >= order(statement):
        message = f"alias {shortened(name)} is used before its definition"
        related = (Related(later, None, "it is defined here"),)
        return Problem(UNDEFINED_ALIAS, message, span, related=related, duplicate_key=(chunk, name), from_parser=True)
    suggest = partial(_nearest, [chunk.aliases], name)
    return Problem(UNDEFINED_ALIAS, message, span, suggest=suggest, duplicate_key=(chunk, name), from_parser=True)
