"""The types of values in host code. The checks leave its ops unread, but hover and inlay hints can still show them."""

from __future__ import annotations

from spv_lsp.ir.nodes import Statement
from spv_lsp.ir.parse_cache import visible_aliases
from spv_lsp.model.parsed_op import Binding, ParsedOp
from spv_lsp.model.types import Type
from spv_lsp.syntax.ops.other_dialects import is_source_op
from spv_lsp.syntax.statements import parse_template


def with_source_types(statement: Statement) -> ParsedOp:
    """The statement as it would be read in a kernel, if that finds nothing wrong with it."""
    parsed = statement.parsed
    if parsed.bound_for_spirv or parsed.spec or not is_source_op(parsed.name):
        return parsed
    if with_source_types not in parsed.memo:
        aliases = visible_aliases(statement, parsed.aliases)
        typed = parse_template(parsed.template, parsed.dialect, aliases, bound_for_spirv=True)
        parsed.memo[with_source_types] = typed if typed.spec and typed.complete and not typed.errors else None
    return parsed.memo[with_source_types] or parsed


def types_of_binding(statement: Statement, binding: Binding) -> tuple[Type, ...]:
    bindings = with_source_types(statement).bindings
    return next((one for one in bindings if one.name_index == binding.name_index), binding).types
