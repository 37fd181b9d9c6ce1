"""Where operands and symbols come from, for the rules that accept only certain definitions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.wording import defined_here, name_of
from spv_lsp.checks.codes.mlir import NOT_CONSTANT, UNDEFINED_SYMBOL, WRONG_SYMBOL_KIND
from spv_lsp.checks.codes.serializer import DANGLING_SYMBOL
from spv_lsp.ir.nodes import Statement, Table
from spv_lsp.ir.values import symbol_tables
from spv_lsp.model.attributes import ArrayAttr, SymbolAttr
from spv_lsp.model.parsed_op import Binding, ParsedOp, Role, Use
from spv_lsp.semantics.context import Context
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import closest, listing, shortened

CONSTANT_OPS = ("Constant", "mlir.referenceof", "SpecConstantOperation")
# The ops of builtin and func, which may leave out their dialect.
_IMPLIED = ("module", "unrealized_conversion_cast", "return", "call", "call_indirect", "constant")


def is_understood(op: ParsedOp) -> bool:
    """Whether it is certain which op this is. A misspelt one may have been meant as any."""
    return op.spec is not None or not (op.is_spirv or op.errors or is_a_bare_word(op))


def is_a_bare_word(op: ParsedOp) -> bool:
    """Whether its name has no dialect, as the `s` in a half-typed `%size = s`."""
    if op.role is not Role.OP or op.spec or op.is_generic or op.errors or not op.name:
        return False
    is_rest_of_a_loop = bool(op.bindings and op.regions)  # `affine.for`, and on the next line `%i = max ... {`
    return "." not in op.name and op.name not in _IMPLIED and not is_rest_of_a_loop


def is_untyped_constant(op: ParsedOp) -> bool:
    """Whether it is like `spirv.Constant 1`, which MLIR takes for an i64. It is mostly a line that is not finished."""
    is_constant = op.key in ("Constant", "arith.constant") and op.is_verifiable and not op.aliases
    return is_constant and str(op.result) in ("i64", "f64") and not op.marked("type")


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
    return NOT_CONSTANT.at(use.span, message, related=related)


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
    return WRONG_SYMBOL_KIND.at(symbol.span, message, related=defined_here(found), duplicate_key=(found, op.parsed.key))


def _is_defined_twice(definition: Statement, name: str) -> bool:
    return name in definition.block.region.symbols.later


def nearest_name(tables: Iterable[Table], name: str, sigil: str = "") -> Callable[[Statement], str | None]:
    """For a problem's `suggest`."""
    return lambda _: next((sigil + found for table in tables if (found := closest(name, table.first))), None)


def undefined_symbol(op: Statement, symbol: SymbolAttr) -> Problem:
    """For the rule of an op that needs the symbol to exist. MLIR lets some ops name one that does not."""
    tables = list(symbol_tables(op.block.region))
    suggest = nearest_name([table.symbols for table in tables], symbol.name, "@")
    message = f"undefined symbol @{shortened(symbol.name)}"
    return UNDEFINED_SYMBOL.at(symbol.span, message, suggest=suggest, duplicate_key=(tables[0], f"@{symbol.name}"))


def dangling(op: Statement, symbol: SymbolAttr, context: Context) -> Iterator[Problem]:
    """For a symbol that has no definition."""
    if context.symbols_are_known(op):
        yield replace(
            undefined_symbol(op, symbol),
            code=DANGLING_SYMBOL.name,
            spec=DANGLING_SYMBOL.spec[0],
            severity=Severity.WARNING,
        )
