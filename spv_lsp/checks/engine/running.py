"""Run one rule: contain a crash, and keep only the problems that count where the op stands."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import ParamSpec

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import ContextCheck, Rule
from spv_lsp.checks.codes.syntax import INTERNAL_ERROR
from spv_lsp.checks.queries.unnamed_api import as_information
from spv_lsp.checks.rules import RULES
from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.context import Context
from spv_lsp.text.crashes import apology

_log = logging.getLogger(__name__)
P = ParamSpec("P")
_BEHAVIOUR_CODES = ("miscompiled", "out-of-bounds", "divergent-barrier", "data-race")
_ON_BEHAVIOUR = frozenset(rule for rule in RULES if all(code.name in _BEHAVIOUR_CODES for code in rule.emits))


def run_guarded(name: str, check: Callable[P, Iterable[Problem]], *args: P.args, **kwargs: P.kwargs) -> list[Problem]:
    """A crash in one check must not silence the others."""
    try:
        return list(check(*args, **kwargs))
    except Exception as error:
        return crashed(name, error, args[0])


def run_context_rules(
    checks: Iterable[tuple[Rule, ContextCheck]],
    op: Statement,
    context: Context,
    puts_off: Callable[[Rule, ContextCheck, Statement], bool] | None = None,
) -> list[Problem]:
    """Up to the first that finds an error."""
    problems: list[Problem] = []
    for rule, check in checks:
        if puts_off and rule in _ON_BEHAVIOUR and puts_off(rule, check, op):
            continue
        try:
            given = check(op, context)
            if not given or not (found := [*given]):
                continue
            hold_to_declaration(rule, found)
            found = list(that_count(op, rule, found, context))
        except Exception as error:
            found = crashed(rule.name, error, op)
        problems += found
        if any(problem.is_error for problem in found):
            break
    return problems


def statements_named_by(problems: Iterable[Problem]) -> list[Statement]:
    """They count as read, since a span is in the template that its statement has now."""
    named = []
    for problem in problems:
        if problem.at:
            named.append(problem.at)
        if problem.related:
            named += [note.statement for note in problem.related if note.statement]
    return named


def crashed(name: str, error: Exception, subject: object) -> list[Problem]:
    _log.error("%s failed on %.200r", name, getattr(subject, "template", subject), exc_info=error)
    return [INTERNAL_ERROR.at(None, apology(name, error), duplicate_key=name)]


def hold_to_declaration(rule: Rule, problems: Iterable[Problem]) -> None:
    """Log what a rule gives without having declared it. Tests fail on such a log."""
    for problem in problems:
        code = next((code for code in rule.emits if code.name == problem.code), None)
        if problem.code != INTERNAL_ERROR.name and (code is None or problem.spec not in (None, *code.spec)):
            _log.error("%s gave %s under %s, which it does not declare", rule.name, problem.code, problem.spec)


def that_count(op: Statement, rule: Rule, problems: Iterable[Problem], context: Context) -> Iterator[Problem]:
    for problem in problems:
        kept: Problem | None = problem
        for condition in (rule.only_in, problem.only_in) if problem.code != INTERNAL_ERROR.name else ():
            if kept and condition:
                kept = condition.apply(kept, problem.at or op, context)
        if kept:
            yield as_information(kept, op) if kept.presumed_api else kept
