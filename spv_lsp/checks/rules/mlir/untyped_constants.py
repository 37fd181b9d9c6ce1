"""A constant without a type is an i64 or an f64. If a use wants another type, the constant is what is unfinished."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, Problem, Related, Statement, context_rule, shortened, shown
from spv_lsp.checks.codes.mlir import TYPE_MISMATCH
from spv_lsp.checks.queries.origins import is_untyped_constant
from spv_lsp.model.types import same


@context_rule("Constant", "arith.constant", emits=[TYPE_MISMATCH], when=is_untyped_constant)
def type_mismatch_of_untyped_constant(op: Statement, context: Context) -> Iterator[Problem]:
    implied, span = op.parsed.result, op.parsed.span_of("value")
    for user, use in context.users(op):
        if not same(implied, use.type):
            name = f"%{shortened(user.name(use))}"
            yield TYPE_MISMATCH.at(
                span,
                f"{name} has no type, which makes it {implied}, but it is used as {shown(use.type)}; add its type",
                related=(Related(user, use.span, f"{name} is used here"),),
                suggestion=f"{op.word(span)} : {use.type}" if use.type.kind == implied.kind else None,
                from_parser=True,
            )
            return
