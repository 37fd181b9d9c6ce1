"""How a check is declared. Importing a module of checks registers them; `families.py` lists the modules."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Generic, TypeVar

from spv_lsp.checks.api.problem import Problem
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp

if TYPE_CHECKING:
    from spv_lsp.checks.api.context import Context

OpCheck = Callable[[ParsedOp], Iterable[Problem]]
ContextCheck = Callable[[Statement, "Context"], Iterable[Problem]]
Check = TypeVar("Check")


class Stage(IntEnum):
    """Rules run in this order, and the first that finds an error ends an op's checks."""

    PLACEMENT = 0  # where the op stands; runs even if its own text has an error that only a verifier finds
    DECLARED = 1  # what TableGen declares; later stages can rely on it
    VERIFIER = 2
    ADVICE = 3  # warnings about code that MLIR accepts


@dataclass(frozen=True)
class Rule(Generic[Check]):
    check: Check
    stage: Stage
    when: Callable[[ParsedOp], object] | None
    unverifiable_too: bool


@dataclass
class Registry(Generic[Check]):
    _by_key: dict[str | None, list[Rule[Check]]] = field(default_factory=dict)

    def __call__(
        self,
        *keys: str,
        stage: Stage = Stage.VERIFIER,
        when: Callable[[ParsedOp], object] | None = None,
        unverifiable_too: bool = False,
    ) -> Callable[[Check], Check]:
        """Register a check for the ops with these keys, or with no keys for every statement.

        `when` narrows that down once for each parsed op, so that other statements cost nothing. A check sees only sound
        parsed ops unless it asks for the others too.
        """

        def register(check: Check) -> Check:
            for key in keys or (None,):
                self._by_key.setdefault(key, []).append(Rule(check, stage, when, unverifiable_too))
            return check

        return register

    def keys(self) -> list[str]:
        return [key for key in self._by_key if key]

    def applying_to(self, parsed: ParsedOp) -> list[Rule[Check]]:
        rules = self._by_key.get(None, []) + (
            self._by_key.get(parsed.key, []) if parsed.spec or not parsed.is_spirv else []
        )
        fit = (
            rule
            for rule in rules
            if (parsed.is_verifiable or rule.unverifiable_too) and (not rule.when or rule.when(parsed))
        )
        return sorted(fit, key=lambda rule: rule.stage)


# A check of one op by itself. It runs once for each template, so prefer it.
op_rule: Registry[OpCheck] = Registry()
# A check that looks at other statements, through a Context. It runs for each statement, and again only when
# something that it looked at changes.
context_rule: Registry[ContextCheck] = Registry()
