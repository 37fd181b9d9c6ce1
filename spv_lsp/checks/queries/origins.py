"""Where operands and symbols come from, for the rules that accept only certain definitions."""

from __future__ import annotations

from collections.abc import Collection

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.queries.wording import defined_here, name_of
from spv_lsp.checks.rules.mlir.names import undefined_symbol
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, SymbolAttr
from spv_lsp.model.parsed_op import Binding, ParsedOp, Use
from spv_lsp.text.spelling import listing, shortened

_FIELD = """
    spirv.func @field(%s: !spirv.ptr<!spirv.struct<(f32, f32)>, Function>, %i: i32) "None" {{
      %one = spirv.Constant 1 : i32
      %p = spirv.AccessChain %s[{}] : !spirv.ptr<!spirv.struct<(f32, f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
      spirv.Return
    }}"""
NOT_CONSTANT = code(
    "not-constant",
    """The operand must be known when the module is compiled, as the index of a struct's member, a cluster size and an
    initializer must. MLIR looks only at the op that defines it: it folds nothing, and `arith.constant` does not
    count.""",
    bad=_FIELD.format("%i"),
    good=_FIELD.format("%one"),
)
_SIZE = """
    spirv.SpecConstant @size = 64 : i32
    spirv.func @main() "None" {{
      %size = {}
      spirv.Return
    }}"""
WRONG_SYMBOL_KIND = code(
    "wrong-symbol-kind",
    """The symbol exists, but it is not the kind of thing that this op refers to. `mlir.addressof` takes a global
    variable, `mlir.referenceof` a specialization constant, and a call or an entry point a `spirv.func`.""",
    bad=_SIZE.format("spirv.mlir.addressof @size : !spirv.ptr<i32, Private>"),
    good=_SIZE.format("spirv.mlir.referenceof @size : i32"),
)


def is_understood(op: ParsedOp) -> bool:
    """Whether it is certain which op this is. A misspelt one may have been meant as any."""
    return op.spec is not None or not (op.is_spirv or op.errors)


def must_come_from(op: Statement, use: Use, keys: Collection[str], what: str, context: Context) -> Problem | None:
    value = context.definition(op, use)
    if value is None or not isinstance(value.site, Binding):
        return None
    source = value.statement.parsed
    if value.is_result and (source.key in keys or not is_understood(source)):
        return None
    name = f"%{shortened(op.name(use))}"
    found = f"comes from {shortened(source.name)}" if value.is_result else "is an argument"
    message = f"{what} must come from {listing(name_of(key, op.parsed) for key in keys)}, but {name} {found}"
    related = (Related(value.statement, value.span, f"{name} is defined here"),)
    return Problem(NOT_CONSTANT, message, use.span, related=related)


def symbols_in(op: ParsedOp, name: str) -> list[SymbolAttr]:
    """The symbols in an attribute that is one, or a list of them. Their spans are always in the op."""
    value = op.attributes.get(name)
    if not isinstance(value, ArrayAttr):
        return [value] if isinstance(value, SymbolAttr) else []
    symbols = [element for element in value.elements if isinstance(element, SymbolAttr)]
    return [SymbolAttr(value.span, symbol.name, symbol.nested) for symbol in symbols] if value.alias else symbols


def resolve(op: Statement, symbol: SymbolAttr, keys: Collection[str], context: Context) -> Statement | Problem | None:
    """The definition of a symbol that must be one of these ops; None if it cannot be known or has its own error."""
    if symbol.nested:
        return None
    found = context.symbol(op, symbol.name)
    if found is None:
        return undefined_symbol(op, symbol) if context.symbols_are_known(op) else None
    if found.parsed.key in keys:
        return found if context.is_valid(found.parsed) else None
    if not is_understood(found.parsed) or _is_defined_twice(found, symbol.name):
        return None
    wanted = listing(name_of(key, op.parsed) for key in keys)
    message = (
        f"@{shortened(symbol.name)} is a {shortened(found.parsed.name)}, but {op.parsed.name} needs a {wanted} here"
    )
    return Problem(
        WRONG_SYMBOL_KIND, message, symbol.span, related=defined_here(found), duplicate_key=(found, op.parsed.key)
    )


def _is_defined_twice(definition: Statement, name: str) -> bool:
    return name in definition.block.region.symbols.later
