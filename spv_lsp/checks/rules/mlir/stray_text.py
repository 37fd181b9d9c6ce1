"""Text that is read as a statement, and cannot be one."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, Problem, Role, Span, Statement, context_rule, did_you_mean, name_of, shortened
from spv_lsp.checks.codes.syntax import SYNTAX_ERROR, UNKNOWN_OP
from spv_lsp.checks.queries.origins import is_a_bare_word


@context_rule(
    emits=[UNKNOWN_OP],
    invalid_too=True,
    among=lambda kind: kind.spec is None,
    when=is_a_bare_word,
    unverifiable_too=True,
)
def unknown_op_as_bare_word(op: Statement, context: Context) -> Iterator[Problem]:
    """An op that we do not know may imply its dialect in its regions, and a log may hold anything between its dumps."""
    around = next(context.surroundings(op), None)
    if "opaque" in around[1] if around else not context.symbols_are_known(op):
        return
    name, prefixed = op.parsed.name, name_of(op.parsed.name, op.parsed)
    meant = "func.func" if name == "func" else prefixed if prefixed in op.parsed.dialect.ops else None
    hint = did_you_mean(meant) or "; an op's name starts with its dialect, and a comment with //"
    yield UNKNOWN_OP.at(None, f"unknown op '{shortened(name)}'{hint}", suggestion=meant, from_parser=True)


@context_rule(
    emits=[SYNTAX_ERROR], invalid_too=True, among=lambda kind: kind.role is Role.MESSAGES, unverifiable_too=True
)
def syntax_error_as_message(op: Statement, context: Context) -> Iterator[Problem]:
    """In a log, messages stand between the dumps. Inside an op, one was pasted by mistake."""
    around = next(context.surroundings(op), None)
    if around and "opaque" not in around[1]:
        first_word = Span(0, len(op.parsed.template.split(maxsplit=1)[0]))
        yield SYNTAX_ERROR.at(first_word, "expected an op, found a compiler's message", from_parser=True)
