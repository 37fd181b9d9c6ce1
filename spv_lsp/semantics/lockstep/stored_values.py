"""Whether two threads that write one place store the same value, so that it does not matter which comes first.

    tile[min(id, 95)] = input[min(id, 95)]

Here all threads from 95 on write one element, and all load it from one place. A plan leaves out what is stored, so we
follow the value back only once two writes have met.
"""

from __future__ import annotations

from spv_lsp.semantics.effects import Effect, effect_of
from spv_lsp.semantics.evaluation import constant_of
from spv_lsp.semantics.lockstep.frames import Frame
from spv_lsp.semantics.lockstep.plan import COMPUTABLE, Term, term_for
from spv_lsp.semantics.operations import operation_of
from spv_lsp.semantics.uniformity import Uniformity, inputs_of, uniformity_of
from spv_lsp.semantics.view import Op, Value

_DEEPEST_TERM = 32


def store_one_constant(first: Op, second: Op) -> bool:
    constant = constant_of(_stored_by(first))
    return constant is not None and constant == constant_of(_stored_by(second))


def stores_alike(store: Op, frame: Frame, first: int, second: int) -> bool:
    """For two threads that run a store together. It holds unless something that goes into the value differs."""
    terms: dict[Value, Term] = {}
    pending = [_stored_by(store)]
    seen = set(pending)
    for value in pending:  # which grows meanwhile
        frame.work += 1
        if value is None or uniformity_of(value) is not Uniformity.BY_THREAD:
            continue
        lanes = frame.value(_term_beside_plan(value, frame, terms, _DEEPEST_TERM))
        if lanes.knows(first) and lanes.knows(second):
            if lanes.at(first) != lanes.at(second):
                return False
            continue
        inputs = inputs_of(value)
        if not inputs or (value.producer and effect_of(value.producer.parsed) is Effect.ATOMIC):
            return False
        pending += [source for source in inputs if source not in seen]
        seen.update(inputs)
    return True


def _stored_by(store: Op) -> Value | None:
    return store.operands()[1 if store.parsed.is_spirv else 0]


def _term_beside_plan(value: Value | None, frame: Frame, terms: dict[Value, Term], depth: int) -> Term:
    """It is right only now, since the plan's terms do not know of it. A merge that the plan lacks is unknown."""
    if value is None or not depth:
        return Term(None)
    if known := frame.plan.terms.get(value) or terms.get(value):
        return known
    term = terms[value] = term_for(value)
    operation = operation_of(value) if term.bits else None
    if operation and operation.name in COMPUTABLE and operation.name != "merge":
        term.name, term.detail = operation.name, operation.detail
        term.operands = [_term_beside_plan(operand, frame, terms, depth - 1) for operand in operation.operands]
    return term
