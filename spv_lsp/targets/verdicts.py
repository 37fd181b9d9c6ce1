"""Whether a target meets what an op, a keyword or a type requires."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nodes import Statement
from spv_lsp.syntax.types import Type
from spv_lsp.targets.demands import demands_of
from spv_lsp.targets.needs import Demand, Need, needs_of
from spv_lsp.targets.target import Target, holder_of, requires_of, target_of
from spv_lsp.targets.type_needs import Cause, type_needs


class Verdict(NamedTuple):
    """`needs.describe(demand.need)` puts the need in words. None: there is no such limit, or it is not held to this."""

    demand: Demand
    target_meets: bool | None
    requires_meets: bool | None


def op_verdicts(statement: Statement, default_target: Target | None) -> list[Verdict]:
    """Each need of this use of an op, once: MLIR's, the specification's and the lowering's."""
    holder = holder_of(statement)
    target, requires = target_of(holder, default_target), requires_of(holder)
    return [
        Verdict(demand, target and target.meets(demand.need), requires and requires.meets(demand.need))
        for demand in demands_of(statement.form)
    ]


def keyword_needs(dialect: Dialect, enum: str, name: str) -> list[Need]:
    """By MLIR and by the specification. For a capability: the version or extension that declaring it takes."""
    case = dialect.enums[enum].cases.get(name) if enum in dialect.enums else None
    return list(needs_of(case.availability)) if case else []


def all_type_needs(of: Type, dialect: Dialect) -> list[Cause]:
    """By MLIR and by the specification: each need with its subject, and the type or keyword that causes it."""
    return list(type_needs(of, dialect))


def allows(target: Target, needs: Iterable[Need]) -> bool:
    return all(map(target.meets, needs))
