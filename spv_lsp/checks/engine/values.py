"""Values: each is defined once, before its uses, with the type that they give it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.codes.mlir import (
    ISOLATED_VALUE,
    REDEFINED_VALUE,
    TYPE_MISMATCH,
    UNDEFINED_VALUE,
    USE_BEFORE_DEFINITION,
)
from spv_lsp.checks.codes.syntax import RESULT_COUNT, SYNTAX_ERROR
from spv_lsp.checks.queries.origins import is_untyped_constant
from spv_lsp.ir.dominance import flow_of
from spv_lsp.ir.nodes import Block, Region, Statement, order
from spv_lsp.ir.values import Value, defined_in, find_value, visible_regions
from spv_lsp.model.parsed_op import Binding, Role, Use
from spv_lsp.model.types import identical, same
from spv_lsp.semantics.context import Context
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, counted, shortened


def use_problem(op: Statement, use: Use, value: Value | None, context: Context) -> Problem | None:
    name, region = op.name(use), op.block.region
    if not name:
        return SYNTAX_ERROR.at(use.span, "expected a name after '%'", from_parser=True)
    if value is None:
        return _undefined(op, use, context)
    types = value.types
    if use.number >= len(types) and isinstance(value.site, Binding) and value.statement.parsed.complete:
        message = f"%{shortened(name)} stands for {counted(len(types), 'result')}, so it has no #{use.number}"
        span = use.span._replace(end=use.span.end + len(f"#{use.number}"))
        return RESULT_COUNT.at(span, message, related=_defined_here(name, value), from_parser=True)
    actual = types[min(use.number, len(types) - 1)]
    if actual is not use.type and not (identical if op.parsed.bound_for_spirv else same)(actual, use.type):
        if value.is_result and is_untyped_constant(value.statement.parsed):  # it is told at the constant
            return None
        has, wanted = shortened(str(actual), 200), shortened(str(use.type), 200)
        return TYPE_MISMATCH.at(
            use.span,
            f"%{shortened(name)} has type {has}, but is used here as {wanted}",
            related=_defined_here(name, value),
            duplicate_key=(region.scope, name, value.statement, use.type),
            caused_by=value.statement,
            from_parser=True,
        )
    if value.region.ordered and (reason := _dominance_fault(op, value)):
        message, related = f"%{shortened(name)} {reason}", _defined_here(name, value)
        return USE_BEFORE_DEFINITION.at(use.span, message, related=related, duplicate_key=(value.statement, name))
    return None


def _defined_here(name: str, value: Value) -> tuple[Related]:
    return (Related(value.statement, value.span, f"%{shortened(name)} is defined here"),)


def _undefined(op: Statement, use: Use, context: Context) -> Problem | None:
    name, scope = op.name(use), op.block.region.scope
    if owner := scope.owner:
        if owner.parsed.errors and name in owner.names:  # an argument behind a slip in the signature
            context.reads.append(owner)
            return None
        # Thousands of uses can lose their value at once, so they share one search.
        _, outside = context.dependencies.ask((_outside, scope, name), owner, partial(_outside, scope, name, context))
        if outside:
            hider, statement, span = outside
            message = f"%{shortened(name)} is defined outside this {hider}, which cannot see it"
            related = (Related(statement, span, "it is defined here"),)
            return ISOLATED_VALUE.at(use.span, message, related=related, duplicate_key=(scope, name))
    suggest = partial(_nearest_name, name)
    message = f"undefined value %{shortened(name)}"
    return UNDEFINED_VALUE.at(use.span, message, suggest=suggest, duplicate_key=(scope, name), from_parser=True)


def _outside(scope: Region, name: str, context: Context) -> tuple[Statement | None, tuple[str, Statement, Span] | None]:
    """The scope's op, so that its edits count; and the op that hides a definition further out, with that definition."""
    outer = scope
    while outer.parent and outer.owner:
        context.reads.append(outer.owner)
        context.watch_value(outer.parent.scope, name)
        if found := find_value(outer.parent, name):
            return scope.owner, (outer.owner.parsed.name, found.statement, found.span)
        outer = outer.parent.scope
    return scope.owner, None


def _nearest_name(name: str, op: Statement) -> str | None:
    if name.isdigit():  # every number is near another
        return None
    own = {op.name(binding) for binding in op.parsed.bindings}
    near = (closest(name, region.values.first) for region in visible_regions(op.block.region))
    return next((f"%{found}" for found in near if found and found not in own), None)


def _dominance_fault(op: Statement, value: Value) -> str | None:
    user = op
    while user.block.region is not value.region and user.block.region.owner:
        user = user.block.region.owner
    home = value.block
    if home is user.block:
        in_order = not value.is_result or order(value.statement) < order(user)
        return None if in_order or flow_of(value.region).allows(home, home) else "is used before its definition"
    if home is value.region.all_blocks[0] or flow_of(value.region).allows(home, user.block):
        return None
    return "is not defined on every path that reaches this use"


def redefinitions(op: Statement) -> Iterator[Problem]:
    if op.parsed.role is Role.OP and not (op.parsed.spec and op.parsed.complete):
        return
    seen: set[tuple[int | None, str]] = set()
    for binding in op.parsed.bindings:
        name = op.name(binding)
        if not name:
            yield SYNTAX_ERROR.at(binding.span, "expected a name after '%'", from_parser=True)
        if binding.region is not None and binding.region >= len(op.regions):
            continue
        region = op.block.region if binding.region is None else op.regions[binding.region]
        earlier = _earlier_definition(op, region, name, repeated=(binding.region, name) in seen)
        seen.add((binding.region, name))
        if earlier:
            related = (Related(earlier.statement, earlier.span, "the first definition is here"),)
            message = f"%{shortened(name)} is already defined"
            yield REDEFINED_VALUE.at(binding.span, message, related=related, from_parser=True)


def _earlier_definition(op: Statement, region: Region, name: str, repeated: bool) -> Value | None:
    own = defined_in(region, name)
    if own and (repeated or own.statement is not op):
        return own
    inner = region
    while inner.parent and inner.owner and not inner.opaque:
        outer = defined_in(inner.parent, name)
        if outer and order(outer.statement) < order(inner.owner):  # an op's results are named after its regions
            return outer
        inner = inner.parent
    return None


def statements_within(block: Block) -> Iterator[Statement]:
    """Every statement in a block, at any depth."""
    statement = block.start.page.following(block.start)
    while statement and statement is not block.end:
        yield statement
        statement = statement.page.following(statement)
