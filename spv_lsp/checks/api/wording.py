"""What the rules share: how a message shows a type, and where it points."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import Attribute
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import Type
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_LONGEST_TYPE = 200


def shown(found: Type) -> str:
    return shortened(str(found), _LONGEST_TYPE)


def name_of(key: str, op: ParsedOp) -> str:
    """How this op's release spells another op. None of those that messages name was ever renamed."""
    return f"{op.dialect.prefix}.{key}"


def role(op: ParsedOp, name: str) -> str:
    """How a message calls an operand, result or attribute that the spec names."""
    if op.spec and any(result.name == name for result in op.spec.results):
        return "the result"
    return f"operand '{name}'" if name in op.operands else f"'{name}'"


def type_span(op: ParsedOp, name: str) -> Span:
    """Where the type of an operand or result is written, even if the op writes it once for several."""
    if name not in op.type_spans:
        found = op.type_of(name)
        written = [mark.span for mark in op.marks if mark.kind == "type" and mark.subject is found]
        if len(written) == 1:
            return written[0]
    return op.span_of(name)


def result_span(op: ParsedOp) -> Span:
    return type_span(op, op.spec.results[0].name) if op.spec and op.spec.results else op.span


def inside(holder: Attribute, part: Attribute) -> Span:
    """The span of a part of an attribute, unless that is written in an alias's definition."""
    return holder.span if holder.alias else part.span


def must_be(code: Code, op: ParsedOp, name: str, wanted: str | Type, why: str = "") -> Problem:
    """The type of an operand or result is not the one wanted."""
    text = wanted if isinstance(wanted, str) else shown(wanted)
    message = f"{role(op, name)} of {op.name} must be {text}{f' ({why})' if why else ''}, not {shown(op.type_of(name))}"
    return code.at(type_span(op, name), message)


def defined_here(definition: Statement) -> tuple[Related, ...]:
    symbol = definition.parsed.symbol
    if symbol is None:
        return (Related(definition, None, "it is defined here"),)
    return (Related(definition, symbol.span, f"@{shortened(symbol.name)} is defined here"),)


def storage_class_span(op: ParsedOp, pointer: Span) -> Span:
    """The storage class in the text of a pointer type; all of that text if it is an alias."""
    words = (mark for mark in reversed(op.marks) if mark.kind == "keyword" and mark.subject.enum.name == "StorageClass")
    return next((mark.span for mark in words if pointer.start <= mark.span.start < pointer.end), pointer)
