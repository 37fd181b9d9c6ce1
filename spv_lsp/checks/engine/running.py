"""Run one rule: contain a crash, and keep only the problems that count where the op stands."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import ParamSpec

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.codes.syntax import INTERNAL_ERROR
from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.context import Context
from spv_lsp.text.crashes import apology

_log = logging.getLogger(__name__)
P = ParamSpec("P")


def run_guarded(name: str, check: Callable[P, Iterable[Problem]], *args: P.args, **kwargs: P.kwargs) -> list[Problem]:
    """A crash in one check must not silence the others."""
    try:
        return list(check(*args, **kwargs))
    except Exception as error:
        return crashed(name, error, args[0])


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
            yield kept
