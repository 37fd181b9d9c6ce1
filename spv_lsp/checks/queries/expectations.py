"""What MLIR's verifier expects of many different ops. Each function gives the problem, if there is one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.wording import role, shown, storage_class_span, type_span
from spv_lsp.checks.codes.mlir import (
    ARGUMENT_MISMATCH,
    INCONSISTENT_TYPES,
    INVALID_MEMORY_ACCESS,
    INVALID_SCOPE,
    SHAPE_MISMATCH,
    WRONG_STORAGE_CLASS,
)
from spv_lsp.checks.queries.types import pointee
from spv_lsp.model.parsed_op import ParsedOp, Use
from spv_lsp.model.types import PointerType, Type, same, scalar_of
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import counted, listing, shortened


def same_components(op: ParsedOp, name: str, wanted: Type, source: str) -> Iterator[Problem]:
    found = scalar_of(op.type_of(name))
    if not same(found, wanted):
        message = f"the components of {role(op, name)} must be {shown(wanted)}, as in {source}, not {shown(found)}"
        yield INCONSISTENT_TYPES.at(type_span(op, name), message)


def different_shapes(op: ParsedOp, first: str, second: str) -> Problem:
    message = (
        f"{role(op, second)} of {op.name} must have as many components as {role(op, first)}, "
        f"but it is {shown(op.type_of(second))} and that is {shown(op.type_of(first))}"
    )
    return SHAPE_MISMATCH.at(type_span(op, second), message)


def scope_is(op: ParsedOp, name: str, scopes: tuple[str, ...]) -> Iterator[Problem]:
    found = op.keyword(name)
    if found and found not in scopes:
        message = f"the {name.replace('_', ' ')} of {op.name} must be {listing(scopes)}, not {found}"
        yield INVALID_SCOPE.at(op.span_of(name), message)


def points_into(op: ParsedOp, name: str, *classes: str) -> Iterator[Problem]:
    found = op.type_of(name)
    if isinstance(found, PointerType) and found.storage_class not in classes:
        message = f"{role(op, name)} of {op.name} must point into {listing(classes)}, not {found.storage_class}"
        yield WRONG_STORAGE_CLASS.at(storage_class_span(op, type_span(op, name)), message)


def alignment_faults(op: ParsedOp, access: str, alignment: str) -> Iterator[Problem]:
    aligned = "Aligned" in op.keywords(access)
    if aligned and alignment not in op.attributes:
        yield INVALID_MEMORY_ACCESS.at(op.span_of(access), "an Aligned access needs an alignment")
    elif op.integer(alignment) and not aligned and (op.keywords(access) or access not in op.attributes):
        yield INVALID_MEMORY_ACCESS.at(op.span_of(alignment), "only an Aligned access can have an alignment")


def same_pointee(op: ParsedOp, first: str, second: str) -> Iterator[Problem]:
    wanted, found = pointee(op.type_of(first)), pointee(op.type_of(second))
    if not same(wanted, found):
        message = f"{role(op, second)} must point to {shown(wanted)}, as {role(op, first)} does, not to {shown(found)}"
        yield INCONSISTENT_TYPES.at(type_span(op, second), message)


def passed(
    uses: Sequence[Use], wanted: Sequence[Type], callee: str, span: Span, related: tuple[Related, ...]
) -> Iterator[Problem]:
    """Whether the values that an op passes are those that a block or a function takes."""
    if len(uses) != len(wanted):
        types = f" ({shortened(', '.join(map(str, wanted)), 200)})" if wanted else ""
        message = f"{callee} takes {counted(len(wanted), 'argument')}{types}, but gets {len(uses)}"
        yield ARGUMENT_MISMATCH.at(span, message, related=related)
        return
    for number, (use, argument) in enumerate(zip(uses, wanted, strict=True), 1):
        if not same(use.type, argument):
            message = f"argument {number} of {callee} has type {shown(argument)}, but gets {shown(use.type)}"
            yield ARGUMENT_MISMATCH.at(use.span, message, related=related)
            return
