"""Keep every statement's problems up to date, checking again only what a change can affect.

If `%a = spirv.Constant 1 : i32` becomes `: i64`, the IR reports that statement and the users of `%a` as stale.
`Dependencies` adds each statement whose rules have read something that changed. Those are checked, and no others.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.codes.syntax import LIMIT_EXCEEDED, SYNTAX_ERROR
from spv_lsp.checks.engine.plan import Plan, is_valid, plan_of
from spv_lsp.checks.engine.requirement_groups import RequirementGroups
from spv_lsp.checks.engine.running import crashed, hold_to_declaration, that_count
from spv_lsp.checks.engine.struct_names import StructNames
from spv_lsp.checks.engine.target_check import TargetCheck
from spv_lsp.checks.engine.values import redefinitions, statements_within
from spv_lsp.checks.engine.visible_values import VisibleValues
from spv_lsp.ir import dominance
from spv_lsp.ir.document import SLICE
from spv_lsp.ir.index import Changes
from spv_lsp.ir.nodes import Block, Boundary, BraceError, Region, Statement, order
from spv_lsp.syntax.split import REGIONLESS
from spv_lsp.syntax.templates import REGION_OPEN
from spv_lsp.syntax.values.types import SPIRV_PREFIXES
from spv_lsp.targets.device_verdicts import DeviceSet
from spv_lsp.targets.target import Target, target_scope_of
from spv_lsp.text.diagnostic import Slip
from spv_lsp.text.span import Span

_BRACE_SLIPS = {
    BraceError.UNCLOSED: Slip.UNMATCHED_BRACE,
    BraceError.UNOPENED: Slip.UNMATCHED_BRACE,
    BraceError.TOO_DEEP: Slip.REGIONS_TOO_DEEP,
}


class Checker:
    def __init__(self, default_target: Target | None, devices: DeviceSet) -> None:
        self.usage = RequirementGroups()
        self.found: dict[Statement, list[Problem]] = {}
        self.targets = TargetCheck(self.usage, default_target, devices)
        self._struct_names = StructNames()
        self._context = Context(default_target, devices, is_valid)
        self._dependencies = self._context.dependencies

    def problems(self, among: Iterable[Statement] | None = None) -> Iterator[tuple[Statement, Problem]]:
        own = ((problem.at or op, problem) for op in among or self.found for problem in self.found[op])
        return chain(own, self._struct_names.problems(), self.targets.problems())

    def update(self, changes: Changes) -> Iterator[float]:
        for statement in changes.removed:
            self._forget(statement)
            self.usage.remove(statement)
        stale = changes.stale
        target_scopes: list[Statement] = []
        changes.touched.update(self._context.changed_limits(changes.touched))
        for key in changes.touched:
            if isinstance(key, Region):
                for block in dominance.refresh(key) if _is_alive(key) else ():
                    stale.update(dict.fromkeys(statements_within(block)))
            elif isinstance(key, Boundary) and key.live and target_scope_of(key) is key:
                target_scopes.append(key)
        stale.update(self._dependencies.affected_by(changes.touched))
        pending = sorted([statement for statement in stale if statement.live], key=order)
        self._struct_names.update(changes.removed, pending)
        visited: dict[Block, VisibleValues] = {}
        visible = None
        for first in range(0, len(pending), SLICE):
            if first:
                yield first / len(pending)
            for statement in pending[first : first + SLICE]:
                if visible is None or visible.block is not statement.block:
                    visible = visited.get(statement.block) or VisibleValues(statement.block, visited)
                self._check(statement, visible)
        self._context.subject = None
        self._dependencies.drop_unread()
        self.targets.update(target_scopes)

    def _forget(self, statement: Statement) -> None:
        self.found.pop(statement, None)
        self._dependencies.forget(statement)

    def _check(self, statement: Statement, visible: VisibleValues) -> None:
        """The hot loop of opening a file, so the common case takes no call that it can avoid."""
        parsed, names, context, types = statement.parsed, statement.names, self._context, visible.types
        plan: Plan = parsed.plan or plan_of(parsed)
        if statement in self._dependencies.read_by or statement in self.found:
            self._forget(statement)
        is_plain = type(statement) is Statement
        if plan.needs and statement.group is None:
            self.usage.add(
                statement, visible.block.region.target_scope if is_plain else target_scope_of(statement), plan.needs
            )
        problems: list[Problem] = []
        for name_index, wanted in plan.uses:
            if types.get(names[name_index], plan) is not wanted:
                problems = visible.resolve(statement, context)
                break
        if plan.result is not None and is_plain and names[0] and visible.own_names.get(names[0]) is statement:
            for outer in visible.outer_names:
                if names[0] in outer:
                    problems += redefinitions(statement)
                    break
            types[names[0]] = plan.result
        elif parsed.bindings:
            problems += redefinitions(statement)
        if plan.problems and (parsed.errors or not any(problem.from_parser for problem in problems)):
            problems = [*plan.problems, *problems]
        if not is_plain and isinstance(statement, Boundary) and statement.brace_error:
            problems = _brace_problems(statement, statement.brace_error, problems)
        elif plan.rules and not (
            problems and parsed.is_verifiable and any(problem.from_parser for problem in problems)
        ):
            context.subject = statement
            for rule, check in plan.rules:
                try:
                    found = list(check(statement, context))
                    if not found:
                        continue
                    hold_to_declaration(rule, found)
                    found = list(that_count(statement, rule, found, context))
                except Exception as error:
                    found = crashed(rule.name, error, statement)
                if found:
                    problems += found
                    if any(problem.is_error for problem in found):
                        break
        if problems and not _is_foreign_data(statement):
            self.found[statement] = problems
            # A note's span is in the template that the other statement has now.
            context.reads += [note.statement for problem in problems for note in problem.related if note.statement]
        if context.reads:
            self._dependencies.record(statement)


def _is_foreign_data(statement: Statement) -> bool:
    """What we take for a region of an unknown op may hold any syntax at all."""
    if not statement.block.region.opaque or statement.parsed.spec:
        return False
    is_key = statement.text.startswith("#")  # `objects({`, and on the next line `#target = [...]`
    is_unread = statement.kind in REGIONLESS and not statement.parsed.complete
    return (is_key or is_unread) and not any(f"{prefix}." in statement.text for prefix in SPIRV_PREFIXES)


def _is_alive(region: Region) -> bool:
    return region.owner is not None and region.owner.live and region in region.owner.regions


def _brace_problems(boundary: Boundary, error: BraceError, others: list[Problem]) -> list[Problem]:
    """A statement that lost its brace through an error of its own needs no second message."""
    template = boundary.parsed.template
    if error is BraceError.NO_BRACE and others:
        return others
    start = (
        0
        if error is BraceError.UNOPENED
        else template.rfind(REGION_OPEN)
        if REGION_OPEN in template
        else len(template) - 1
    )
    code = LIMIT_EXCEEDED if error is BraceError.TOO_DEEP else SYNTAX_ERROR
    return [code.at(Span(start, start + 1), error.value, from_parser=True, slip=_BRACE_SLIPS.get(error))]
