"""How a rule is declared. It runs once it stands in the list of its family, in `checks/rules/`.

An op rule sees one op alone. It runs once for each template, however many statements share that, so prefer it:

    @op_rule("GlobalVariable", only_in=VULKAN, emits=[UNBOUND_RESOURCE])
    def unbound_resource(op: ParsedOp) -> Iterator[Problem]: ...

A context rule also looks at other statements, through a `Context`. It runs for each statement, and again only when
something that it looked at changes:

    @context_rule("FunctionCall", emits=[ARGUMENT_MISMATCH])
    def argument_mismatch_of_call(op: Statement, context: Context) -> Iterator[Problem]: ...

A target rule sees all the ops under one target at once, in groups with equal requirements. So an edit of the target
costs one question for each group, however many ops there are:

    @target_rule(emits=SHORTFALLS)
    def missing_capability(scope: TargetScope) -> Iterator[Finding]: ...
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict, Unpack

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.op_kind import OpKind
from spv_lsp.checks.api.problem import Condition, Finding, Problem
from spv_lsp.checks.api.target_scope import TargetScope
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.semantics.context import Context

OpCheck = Callable[[ParsedOp], Iterable[Problem]]
ContextCheck = Callable[[Statement, Context], Iterable[Problem]]
TargetCheck = Callable[[TargetScope], Iterable[Finding]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    name: str
    # The ops that it is for, such as "IAdd", "mlir.loop" or "gpu.shuffle". With none, it is for every statement.
    keys: tuple[str, ...]
    emits: Sequence[Code]  # every code that it can give
    # For a rule that names no op: the kinds of statement that it is for. This is asked once for each kind.
    among: Callable[[OpKind], object] | None = None
    # Narrows the ops down, once for each template, so that other statements cost nothing.
    when: Callable[[ParsedOp], object] | None = None
    only_in: Condition | None = None  # where its problems count; see `queries/conditions.py`
    # The client API under which alone its problems can count, if they carry their own conditions. The rule then waits
    # until that API is named, or likely for some module, as it does if `only_in` says so.
    api: str | None = None
    unverifiable_too: bool = False  # it also sees ops with a syntax error, or with an unknown type or attribute
    invalid_too: bool = False  # a context rule that runs even if an op rule has found an error
    # For a context rule on a construct, a label or a terminator: whether, for this template, the construct's outline
    # alone decides. It then runs once for each outline; see `engine/outlines.py`.
    by_outline: Callable[[ParsedOp], object] | bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class OpRule(Rule):
    check: OpCheck


@dataclass(frozen=True, eq=False, kw_only=True)
class ContextRule(Rule):
    check: ContextCheck


@dataclass(frozen=True, eq=False, kw_only=True)
class TargetRule(Rule):
    check: TargetCheck
    whole_module: bool  # it runs for each spirv.module, with the ops of the target scopes inside that too


class _Declaration(TypedDict):
    emits: Sequence[Code]
    among: NotRequired[Callable[[OpKind], object]]
    when: NotRequired[Callable[[ParsedOp], object]]
    only_in: NotRequired[Condition]
    api: NotRequired[str]
    unverifiable_too: NotRequired[bool]
    invalid_too: NotRequired[bool]
    by_outline: NotRequired[Callable[[ParsedOp], object] | bool]


def op_rule(*keys: str, **declared: Unpack[_Declaration]) -> Callable[[OpCheck], OpRule]:
    return lambda check: OpRule(name=check.__name__, keys=keys, check=check, **declared)


def context_rule(*keys: str, **declared: Unpack[_Declaration]) -> Callable[[ContextCheck], ContextRule]:
    return lambda check: ContextRule(name=check.__name__, keys=keys, check=check, **declared)


def target_rule(*, emits: Sequence[Code], whole_module: bool = False) -> Callable[[TargetCheck], TargetRule]:
    return lambda check: TargetRule(name=check.__name__, keys=(), emits=emits, check=check, whole_module=whole_module)
