"""The storage class and the initializer of a global variable."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Severity,
    Statement,
    context_rule,
    defined_here,
    name_of,
    op_rule,
    shortened,
    shown,
    storage_class_span,
)
from spv_lsp.checks.queries import FINISHED, contents, pointer_of, signless, span_of_type, symbol_type
from spv_lsp.checks.queries.origins import symbols_in
from spv_lsp.model.types import CooperativeMatrixType, same

INVALID_VARIABLE = Code(
    "invalid-variable",
    Severity.WARNING,
    """No variable is in PhysicalStorageBuffer: that memory is reached only by its address. A cooperative matrix is
    spread over invocations, so a variable that holds one is in Function or Private.""",
    spec=["SPIR-V#OpVariable", "SPV_KHR_cooperative_matrix"],
)
INVALID_INITIALIZER = Code(
    "invalid-initializer",
    Severity.WARNING,
    """An initializer has the type that the variable holds. A variable in Input or TaskPayloadWorkgroupEXT has none.""",
    spec=["SPIR-V#OpVariable"],
)


@op_rule("GlobalVariable", emits=[INVALID_VARIABLE], only_in=FINISHED)
def invalid_variable(op: ParsedOp) -> Iterator[Problem]:
    if not (pointer := pointer_of(op)):
        return
    matrix = next((part for part in contents(pointer.element) if isinstance(part, CooperativeMatrixType)), None)
    if pointer.storage_class == "PhysicalStorageBuffer":
        message = (
            "a variable cannot be in PhysicalStorageBuffer; use StorageBuffer, or make a pointer from an address with "
            + name_of("ConvertUToPtr", op)
        )
        yield INVALID_VARIABLE.at(storage_class_span(op, op.span_of("type")), message)
    elif matrix and pointer.storage_class != "Private":
        message = f"a cooperative matrix can only be kept in Function or Private, not in {pointer.storage_class}"
        yield INVALID_VARIABLE.at(span_of_type(op, matrix), message, spec=INVALID_VARIABLE.spec[1])


@context_rule(
    "GlobalVariable", emits=[INVALID_INITIALIZER], when=lambda op: "initializer" in op.attributes, only_in=FINISHED
)
def invalid_initializer(op: Statement, context: Context) -> Iterator[Problem]:
    pointer = pointer_of(op.parsed)
    for symbol in symbols_in(op.parsed, "initializer"):
        source = context.symbol(op, symbol.name)
        if not (pointer and source and context.is_valid(source.parsed) and "SpecConstant" in source.parsed.key):
            return
        found = symbol_type(source.parsed)
        if pointer.storage_class in ("Input", "TaskPayloadWorkgroupEXT"):
            message = f"a variable in {pointer.storage_class} cannot have an initializer; remove it"
            yield INVALID_INITIALIZER.at(symbol.span, message)
        elif not same(signless(found), signless(pointer.element)):
            message = f"the variable holds {shown(pointer.element)}, but @{shortened(symbol.name)} is {shown(found)}"
            yield INVALID_INITIALIZER.at(symbol.span, message, related=defined_here(source))
