"""What the rules on miscompiled ops share: the targets under which an op converts, and what would mend it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.queries.lowering import for_target, possible_targets, route_to
from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.conversion import lowering_of, side_of
from spv_lsp.lowering.route import Route
from spv_lsp.lowering.type_classes import class_of, narrow_features
from spv_lsp.miscompilation.lookup import Features, Narrowing, behaviours_under, remedy_for, was_run
from spv_lsp.miscompilation.table import Behaviour
from spv_lsp.model.conversion_key import ConversionKey, conversion_key_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.semantics.flow import body_owner
from spv_lsp.semantics.view import Op
from spv_lsp.targets.requirement import Requirement
from spv_lsp.targets.target import Target
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Source
from spv_lsp.text.spelling import listing

FixMaker = Callable[[Statement, Source], Iterator[Fix]]


@dataclass(frozen=True)
class Remedies:
    """A problem's `fixes`. It makes the rewrite; `fixes/triples.py` adds the requirements to the target."""

    rewriting: FixMaker | None
    target: Target
    requirements: tuple[Requirement, ...]

    def __call__(self, statement: Statement, source: Source) -> Iterator[Fix]:
        return self.rewriting(statement, source) if self.rewriting else iter(())


class Converted(NamedTuple):
    """An op under a target for which it converts."""

    op: Op
    key: ConversionKey
    target: Target
    route: Route
    narrowing: Narrowing

    @property
    def behaviours(self) -> Mapping[int, Behaviour]:
        return behaviours_under(self.key, self.narrowing)

    @property
    def remedy(self) -> Features:
        return remedy_for(self.key, self.narrowing)

    def ways_round(self, *others: str) -> str:
        """Ends a message."""
        adding = [f"give the target {listing(sorted(self.remedy), 'and')}"] if self.remedy else []
        return ", or ".join([*adding, *filter(None, others)])

    def once(self, kind: object) -> object:
        """A `duplicate_key`, to show a kind of problem once for each function."""
        return body_owner(self.op.statement), kind

    def fixes(self, rewriting: FixMaker | None = None) -> FixMaker:
        return Remedies(rewriting, self.target, tuple(self._requirements_to_add()))

    def _requirements_to_add(self) -> list[Requirement]:
        """Once the target keeps 16 bits in buffers, the conversion refuses each such type that it cannot compute in."""
        wanted = dict(self.remedy)
        function = body_owner(self.op.statement)
        signature = function.parsed.signature if function else None
        for argument in signature.inputs if signature else ():
            known = class_of(argument, self.narrowing.side)
            own = list(narrow_features([known] if known else []).items())
            if len(own) == 2 and own[1][0] in self.remedy:
                wanted.update(own)
        return [requirement for requirements in wanted.values() for requirement in requirements]


def first_problem(op: Op, judge: Callable[[Converted], Problem | None]) -> Iterator[Problem]:
    """For the first of an op's targets under which it converts and has one."""
    key = conversion_key_of(op.parsed)
    if key is None:
        return
    for target in possible_targets(op.statement, op.context):
        route, side = route_to(op.statement, target), side_of(target)
        if side and _converts(op.parsed, target, route):
            problem = judge(Converted(op, key, target, route, Narrowing.of(target, side)))
            if problem:
                yield for_target(problem, target)
                return


def _converts(op: ParsedOp, target: Target, route: Route) -> bool:
    """Outside a kernel, a pass converts what it can and leaves the rest."""
    lowering = route.lowering(op, target)
    if not route.must_convert(op) and route.converter_of(op.key) and not route.rewriter_of(op.key):
        lowering = lowering_of(op, target)
    if lowering is None or lowering.refusal or not was_run(lowering):
        return False
    return all(target.meets(use.requirement) for use in lowering.uses if use.source == "lowering")
