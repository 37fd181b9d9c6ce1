"""Keep every statement's problems up to date, checking again only what a change can affect.

If `%a = spirv.Constant 1 : i32` becomes `: i64`, the IR reports that statement and the users of `%a` as stale.
`Dependencies` adds each statement whose rules have read something that changed. Those are checked, and no others.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter

from spv_lsp.checks.api.problem import Finding, Problem
from spv_lsp.checks.codes.syntax import LIMIT_EXCEEDED, SYNTAX_ERROR
from spv_lsp.checks.engine.outlines import Outlines
from spv_lsp.checks.engine.plan import Checks, Plan, plan_of
from spv_lsp.checks.engine.postponed import Postponed
from spv_lsp.checks.engine.running import run_context_rules, statements_named_by
from spv_lsp.checks.engine.struct_names import StructNames
from spv_lsp.checks.engine.target_scopes import TargetScopes
from spv_lsp.checks.engine.values import redefinitions, statements_within
from spv_lsp.checks.engine.visible_values import VisibleValues
from spv_lsp.ir import dominance
from spv_lsp.ir.document import SLICE
from spv_lsp.ir.index import Changes
from spv_lsp.ir.nodes import Block, Boundary, BraceError, Region, Statement, in_order
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.requirements.devices import DeviceSet
from spv_lsp.requirements.groups import RequirementGroups
from spv_lsp.semantics.context import Context
from spv_lsp.syntax.split import REGIONLESS
from spv_lsp.syntax.templates import REGION_OPEN
from spv_lsp.syntax.values.types import SPIRV_PREFIXES
from spv_lsp.targets.environment import Environment
from spv_lsp.targets.target import Target, api_of, apis_named_by, target_scope_of
from spv_lsp.text.diagnostic import Slip
from spv_lsp.text.span import Span

_PLANS_IN_A_SLICE = 16
_BRACE_SLIPS = {
    BraceError.UNCLOSED: Slip.UNMATCHED_BRACE,
    BraceError.UNOPENED: Slip.UNMATCHED_BRACE,
    BraceError.TOO_DEEP: Slip.REGIONS_TOO_DEEP,
}


class Checker:
    def __init__(
        self,
        default_target: Target | None,
        devices: DeviceSet,
        postpones: bool = False,
        test_environment: Environment | None = None,
    ) -> None:
        self.usage = RequirementGroups()
        self.found: dict[Statement, Sequence[Problem]] = {}
        self._findings: dict[Statement, list[Finding]] = {}  # the same, each with the statement that it is shown on
        self.targets = TargetScopes(self.usage, default_target, devices)
        self._struct_names = StructNames()
        # The client APIs that the settings name, and those that the text is ever likely for. No other's rules run.
        self._apis = frozenset(
            one.api for one in (default_target, test_environment, *devices.devices) if one and one.api
        )
        self._context = Context(default_target, devices, self._is_valid, test_environment)
        self.postponed = Postponed(Context(default_target, devices, self._is_valid, test_environment))
        self._puts_off = self.postponed.takes if postpones else None
        self._outlines = Outlines(self._context)
        self.dependencies = self._context.dependencies

    def problems(self, among: Iterable[Statement] | None = None) -> Iterator[Finding]:
        return chain.from_iterable(self.finding_lists(among))

    def finding_lists(self, among: Iterable[Statement] | None = None) -> list[list[Finding]]:
        """Each list stays the same object until its findings change."""
        own = map(self._findings.__getitem__, among) if among else self._findings.values()
        return [*own, *self.far_finding_lists(), *self.targets.finding_lists()]

    def far_finding_lists(self) -> list[list[Finding]]:
        """Those that can come or go while the memos of the ops around them stay."""
        return [*self.postponed.found.values(), self._struct_names.findings()]

    @staticmethod
    def problems_alone(parsed: ParsedOp) -> Sequence[Problem]:
        """Those that an op has wherever it stands, even if an error in its operands keeps them from being shown."""
        return plan_of(parsed).problems

    @contextmanager
    def asking(self) -> Iterator[Context]:
        """For a report: the rules' own context, with the answers that it has kept."""
        try:
            yield self._context
        finally:
            self.dependencies.discard_reads()

    def update(self, changes: Changes) -> Iterator[float]:
        for statement in changes.removed:
            self._forget(statement)
            self.usage.remove(statement)
        self._learn_apis(changes)
        pending = list(changes.stale) if changes.is_first else self._affected(changes)
        self._struct_names.update(changes, pending)
        if changes.is_first:
            yield from self._plan_ahead(changes.parsed_ops)
        visited: dict[Block, VisibleValues] = {}
        for first in range(0, len(pending), SLICE):
            if first:
                yield first / len(pending)
            self._check(some := pending[first : first + SLICE], visited)
            self.usage.add(some)
        self._context.subject = None
        self.postponed.end_update()
        if not changes.is_first:
            self.dependencies.drop_unread()
        edited = (key for key in changes.touched if type(key) is Boundary and key.live)
        self.targets.update([op for op in edited if target_scope_of(op) is op])

    def _plan_ahead(self, parsed_ops: list[ParsedOp]) -> Iterator[float]:
        """Running the rules of one op on all its templates in a row is quicker than taking turns, by an eighth."""
        for count, parsed in enumerate(sorted(parsed_ops, key=attrgetter("key")), 1):
            plan_of(parsed, self._apis)
            if not count % _PLANS_IN_A_SLICE:
                yield 0

    def _is_valid(self, parsed: ParsedOp) -> bool:
        """Whether an op is right in itself."""
        if not parsed.is_verifiable:
            return False
        problems = (parsed.plan or plan_of(parsed, self._apis)).problems
        return not (problems and any(problem.is_error for problem in problems))

    def _learn_apis(self, changes: Changes) -> None:
        """Once the text may be for a further client API, the statements that its rules are for become stale."""
        keys = filter(attrgetter("regions"), changes.stale) if changes.is_first else changes.touched
        ops = [op for op in keys if type(op) is Boundary]
        scopes = [op for op in ops if op.live and op.regions and op.regions[0].target_scope is op]
        named = [{*apis_named_by(op), *filter(None, [api_of(op, None)])} for op in scopes]  # with the likely one
        if new := frozenset().union(*named) - self._apis:
            self._apis |= new
            pages = () if changes.is_first else next(op for op in ops if op.live).page.book
            planned = (one for page in pages for one in page.statements if one.parsed.plan)
            changes.stale.update({one: None for one in planned if one.parsed.plan.skipped_apis & new})

    def _affected(self, changes: Changes) -> list[Statement]:
        """The statements to check again, in order. What was known of them is forgotten."""
        stale, touched = changes.stale, changes.touched
        for region in [key for key in touched if type(key) is Region and _is_alive(key)]:
            for block in dominance.refresh(region):
                stale.update(dict.fromkeys(statements_within(block)))
        stale.update(dict.fromkeys(self._outlines.release(touched)))
        touched = touched.union(changes.moved) if changes.moved else touched
        self.postponed.follow(touched)
        touched.update(self._context.further_keys(touched))
        stale.update(self.dependencies.affected_by(touched))
        self.postponed.release(chain(stale, changes.removed))
        for statement in stale:
            if statement in self.found or statement in self.dependencies.read_by:
                self._forget(statement)
        return in_order([statement for statement in stale if statement.live])

    def _forget(self, statement: Statement) -> None:
        self.found.pop(statement, None)
        self._findings.pop(statement, None)
        self.dependencies.forget(statement)

    def _check(self, statements: list[Statement], visited: dict[Block, VisibleValues]) -> None:
        """The hot loop of opening a file, so the common case takes no call that it can avoid."""
        block, context, reads, apis = None, self._context, self._context.reads, self._apis
        for statement in statements:
            if statement.block is not block:
                block = statement.block
                visible = visited.get(block) or VisibleValues(block, visited)
                types, own_names, outer_names = visible.types, visible.own_names, visible.outer_names
            parsed, names, is_plain = statement.parsed, statement.names, type(statement) is Statement
            plan: Plan = parsed.plan
            if plan is None or (apis and not apis.isdisjoint(plan.skipped_apis)):
                plan = plan_of(parsed, apis)
            rules = plan.rules
            if not is_plain and statement.regions:
                self._outlines.consider(statement)
            if rules and statement in self._outlines.spared:
                rules = plan.rules_if_spared
            problems: Sequence[Problem] = ()
            for name_index, wanted in plan.uses:
                if types.get(names[name_index], plan) is not wanted:
                    problems = visible.resolve(statement, context)
                    break
            if plan.result is not None and is_plain and (name := names[0]) and own_names.get(name) is statement:
                for outer in outer_names:
                    if name in outer:
                        problems = [*problems, *redefinitions(statement)]
                        break
                types[name] = plan.result
            elif parsed.bindings:
                problems = [*problems, *redefinitions(statement)]
            if problems or plan.problems or (type(statement) is Boundary and statement.brace_error):
                self._keep(statement, self._with_the_rest(statement, plan, rules, list(problems)))
            elif rules:
                context.subject = statement
                if problems := run_context_rules(rules, statement, context, self._puts_off):
                    self._keep(statement, problems)
            if reads:
                self.dependencies.record(statement)

    def _with_the_rest(self, statement: Statement, plan: Plan, rules: Checks, problems: list[Problem]) -> list[Problem]:
        """The problems of its values, with those of its template, its braces and its rules."""
        parsed = statement.parsed
        if plan.problems and (parsed.errors or not any(problem.from_parser for problem in problems)):
            problems = [*plan.problems, *problems]
        if isinstance(statement, Boundary) and statement.brace_error:
            return _brace_problems(statement, statement.brace_error, problems)
        if rules and not (parsed.is_verifiable and any(problem.from_parser for problem in problems)):
            self._context.subject = statement
            problems += run_context_rules(rules, statement, self._context, self._puts_off)
        return problems

    def _keep(self, statement: Statement, problems: Sequence[Problem]) -> None:
        if problems and not _is_foreign_data(statement):
            self.found[statement] = problems
            self._findings[statement] = [(problem.at or statement, problem) for problem in problems]
            self._context.reads += statements_named_by(problems)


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
