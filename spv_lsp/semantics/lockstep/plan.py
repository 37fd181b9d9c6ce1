"""What a run needs of a function, and no more: an edit of anything else does not have the kernel run again.

It starts from the ops that can be at fault, and follows their indices and the branches around them back to the
thread's id, to constants, or to something unknown. Arithmetic on floats, which is most of a kernel, is never looked at.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.model.types import INDEX, CooperativeMatrixType, PointerType
from spv_lsp.semantics.accesses import Access, access_of, is_global, is_whole
from spv_lsp.semantics.call_graph import function_around, stages_of
from spv_lsp.semantics.constants import integer_bits
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.effects import Effect, effect_of
from spv_lsp.semantics.flow import FlowGraph, Node, effects_in, flow_graph
from spv_lsp.semantics.integers import ARITHMETIC
from spv_lsp.semantics.lockstep.suspects import is_suspect
from spv_lsp.semantics.operations import BUILT_INS, Operation, operation_of
from spv_lsp.semantics.variables import history_of
from spv_lsp.semantics.view import Op, Value

COMPUTABLE = frozenset([*ARITHMETIC, *BUILT_INS.values(), "constant", "copy", "merge", "given"])  # names of terms
_RETURNS = ("ReturnValue", "func.return", "return", "gpu.return")


@dataclass(eq=False, repr=False, slots=True)
class Term:
    """An integer to compute. Its name is that of an `Operation`, or "given" if a call sets it, or "unknown"."""

    value: Value | None
    name: str = "unknown"
    operands: list[Term] = field(default_factory=list)
    detail: Any = None
    bits: int = 0
    is_index: bool = False
    users: list[Term] = field(default_factory=list)  # but for merges, which keep what they were given


class Step(NamedTuple):
    op: Op
    effect: Effect
    terms: tuple[Term, ...] = ()  # the indices of an access, or the operands of a call
    access: Access | None = None
    scope: str = ""  # of an op that all threads of the "Workgroup" or the "Subgroup" must run
    may_exchange: bool = False  # it touches a buffer through which threads may pass data across a gpu.barrier


@dataclass(eq=False, repr=False)
class Plan:
    graph: FlowGraph
    arguments: list[Value]
    steps: dict[Node, list[Step]] = field(default_factory=dict)
    selectors: dict[Node, Term] = field(default_factory=dict)  # of the branches that matter
    merges: dict[Node, list[Term]] = field(default_factory=dict)
    terms: dict[Value, Term] = field(default_factory=dict)
    returned: Term | None = None  # if the function returns an integer, and in one place only
    memo: dict[object, Any] = field(default_factory=dict)  # for what follows from the plan alone


@query
def plan_of(function: Statement, context: Context) -> Plan | None:
    graph = flow_graph(function, context)
    if graph is None:
        return None
    return _Planner(Plan(graph, Op(function, context).arguments()), effects_in(graph, context)).finished()


class _Planner:
    def __init__(self, plan: Plan, effects: dict[Node, list[Op]]) -> None:
        self._plan, self._graph, self._effects = plan, plan.graph, effects
        self._unexpanded: list[Term] = []
        self._nodes: set[Node] = set()
        self._arguments = set(plan.arguments)
        self._exchanged = _exchanged_buffers([op for ops in effects.values() for op in ops])

    def finished(self) -> Plan:
        plan = self._plan
        for node in self._graph.dominators:
            if steps := [step for op in self._effects[node] if (step := self._step(op))]:
                plan.steps[node] = steps
                self._need(node)
        returns = [edge.source.branch for edge in self._graph.exit.incoming]
        if len(returns) == 1 and (only := returns[0]) and only.key in _RETURNS and len(only.parsed.uses) == 1:
            plan.returned = self._term(only.operands()[0])
        while self._unexpanded:
            self._expand(self._unexpanded.pop())
        return plan

    def _step(self, op: Op) -> Step | None:
        effect = effect_of(op.parsed) or Effect.UNKNOWN  # such as an op with regions that the graph does not enter
        if effect is Effect.INDEX:  # it counts where its pointer is used
            return None
        if effect in (Effect.READ, Effect.WRITE, Effect.ATOMIC):
            may_matter = op.parsed.is_spirv or self._exchanged or is_suspect(op.parsed)
            access = access_of(op.statement, op.context) if may_matter else None
            may_exchange = access is not None and access.memory in self._exchanged
            is_watched = access is not None and (access.is_shared or may_exchange)
            if access is None or not (is_watched or any(index.may_pass_an_end for index in access.indices)):
                return Step(op, effect) if effect is Effect.ATOMIC else None
            indices = [index.value if index.size or is_watched else None for index in access.indices]
            return Step(op, effect, tuple(map(self._term, indices)), access, may_exchange=may_exchange)
        if not op.parsed.is_verifiable or effect is Effect.UNKNOWN:
            return Step(op, Effect.UNKNOWN)
        if effect is Effect.CALL:
            return Step(op, effect, tuple(self._term(_passed(operand, op)) for operand in op.operands()))
        scope = _scope_of(op)
        return Step(op, effect, scope=scope) if scope or effect is Effect.BARRIER else None

    def _need(self, node: Node) -> None:
        """Whether a node runs now matters, and so do the branches that decide that."""
        pending = [node]
        while pending:
            node = pending.pop()
            if node not in self._nodes:
                self._nodes.add(node)
                for edge in self._graph.controls.get(node, ()):
                    self._plan.selectors[edge.source] = self._term(edge.source.selector)
                    pending.append(edge.source)

    def _term(self, value: Value | None) -> Term:
        if value is None:
            return Term(None)
        term = self._plan.terms.get(value)
        if term is None:
            term = self._plan.terms[value] = term_for(value)
            if term.bits:
                self._unexpanded.append(term)
        return term

    def _expand(self, term: Term) -> None:
        operation = term.value and (operation_of(term.value) or self._from_a_call(term.value))
        if not operation or operation.name not in COMPUTABLE:
            return
        term.name, term.detail = operation.name, operation.detail
        term.operands = [self._term(operand) for operand in operation.operands]
        if term.name != "merge":
            for operand in term.operands:
                operand.users.append(term)
            return
        self._plan.merges.setdefault(term.detail, []).append(term)
        for edge in term.detail.incoming:
            self._need(edge.source)
            if len(edge.source.edges) > 1:
                self._plan.selectors[edge.source] = self._term(edge.source.selector)

    def _from_a_call(self, value: Value) -> Operation | None:
        """An argument, a call's result, or a load of an argument: GLSL passes each in a variable of its own."""
        producer = value.producer
        if value in self._arguments or (producer and effect_of(producer.parsed) is Effect.CALL):
            return Operation("given")
        pointer = producer.operands()[0] if producer and producer.key == "Load" and producer.parsed.uses else None
        if pointer and pointer in self._arguments and value.component is None:
            return Operation("copy", (pointer,)) if all(user.key == "Load" for user, _ in pointer.users()) else None
        return None


def term_for(value: Value) -> Term:
    """An unknown one. That of a pointer stands for the integer that it points to."""
    of = value.type
    bits = integer_bits(of.element if isinstance(of, PointerType) else of) or 0
    return Term(value, bits=bits, is_index=of is INDEX)


def _exchanged_buffers(ops: list[Op]) -> set[Hashable]:
    """In a function with a gpu.barrier, the arguments in global memory that are both written and read."""
    if not any(op.key == "gpu.barrier" for op in ops):
        return set()
    buffers: dict[Effect | None, set[Hashable]] = {Effect.READ: set(), Effect.WRITE: set(), Effect.ATOMIC: set()}
    for op in ops:
        access = access_of(op.statement, op.context) if (effect := effect_of(op.parsed)) in buffers else None
        if access and isinstance(access.memory, Value) and is_whole(access.memory) and is_global(access.memory.type):
            buffers[effect].add(access.memory)
    return buffers[Effect.READ] & (buffers[Effect.WRITE] | buffers[Effect.ATOMIC])


def _passed(operand: Value | None, call: Op) -> Value | None:
    """For a local variable that is passed once, what it holds. For any other pointer, nothing."""
    if operand is None or not isinstance(operand.type, PointerType):
        return operand
    variable = operand.producer
    is_own = variable and variable.key == "Variable" and call.operands().count(operand) == 1
    history = history_of(operand.statement, call.context) if is_own else None
    return history.before(call.statement) if history else None


def _scope_of(op: Op) -> str:
    """Among which threads an op needs all, if any."""
    parsed = op.parsed
    if op.key in ("gpu.all_reduce", "gpu.subgroup_reduce") and "uniform" not in parsed.attributes:
        return ""
    if not parsed.is_spirv:
        return "Subgroup" if op.key.startswith("gpu.subgroup") else "Workgroup"
    matrices = [of for of in (parsed.result, *(use.type for use in parsed.uses)) if type(of) is CooperativeMatrixType]
    scope = matrices[0].scope if matrices else parsed.keyword("execution_scope")
    if op.key == "ControlBarrier" and scope == "Subgroup" and not _is_for_opencl(op):
        return ""  # in a shader, it waits only for the threads that are active
    return scope if scope in ("Workgroup", "Subgroup") else ""


def _is_for_opencl(op: Op) -> bool:
    function = function_around(op.statement)
    return function is not None and any(stage.model == "Kernel" for stage in stages_of(function, op.context))
