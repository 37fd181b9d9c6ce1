"""What a `spirv.module` asks of its entry points and functions, and the uses of its global symbols."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Statement,
    context_rule,
    counted,
    defined_here,
    name_of,
    op_rule,
    query,
    result_span,
    shortened,
    shown,
)
from spv_lsp.checks.codes.mlir import INCONSISTENT_TYPES, INVALID_ATTRIBUTE, UNDEFINED_SYMBOL, WRONG_SYMBOL_KIND
from spv_lsp.checks.queries import symbol_type
from spv_lsp.checks.queries.origins import resolve, symbols_in, undefined_symbol
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import ArrayAttr
from spv_lsp.model.types import same
from spv_lsp.semantics.module import is_imported

DUPLICATE_ENTRY_POINT = Code(
    "duplicate-entry-point",
    Severity.ERROR,
    "A function is an entry point at most once for each execution model. List its whole interface in one of them.",
    spec=["SPIR-V dialect"],
)
MISSING_BODY = Code(
    "missing-body",
    Severity.ERROR,
    "A function in a `spirv.module` has a body, unless its linkage says that it is imported from another module.",
    spec=["SPIR-V dialect"],
)


def _is_in_spirv_module(op: Statement, context: Context) -> bool:
    """MLIR makes these checks from the module, so they lapse anywhere else."""
    key, _ = next(context.surroundings(op), ("", None))
    parent = context.parent(op) if key == "module" else None
    return parent is not None and parent.parsed.is_spirv


_Identity = tuple[str | None, tuple[str, ...]]


def _identity(entry: ParsedOp) -> _Identity:
    return entry.keyword("execution_model"), tuple(symbol.name for symbol in symbols_in(entry, "fn"))


@query
def _repeated_entry_points(module: Statement, context: Context) -> dict[Statement, Statement]:
    """Each with the first one that has its model and its function."""
    firsts: dict[_Identity, Statement] = {}
    entries = context.members(module.regions[0], "EntryPoint")
    return {op: first for op in entries if (first := firsts.setdefault(_identity(op.parsed), op)) is not op}


@context_rule("EntryPoint", emits=[DUPLICATE_ENTRY_POINT, UNDEFINED_SYMBOL, WRONG_SYMBOL_KIND])
def duplicate_entry_point(op: Statement, context: Context) -> Iterator[Problem]:
    if not _is_in_spirv_module(op, context):
        return
    for name, key in (("fn", "func"), ("interface", "GlobalVariable")):
        for symbol in symbols_in(op.parsed, name):
            if isinstance(found := resolve(op, symbol, (key,), context), Problem):
                yield found
    (model, functions), module = _identity(op.parsed), op.region.owner
    first = _repeated_entry_points(module, context).get(op) if module else None
    if first and model and functions:
        message = f"@{shortened(functions[0])} is already a {model} entry point"
        related = (Related(first, None, "it is declared here"),)
        yield DUPLICATE_ENTRY_POINT.at(op.parsed.span_of("fn"), message, related=related)


@context_rule("func", emits=[MISSING_BODY], when=lambda op: not is_imported(op))
def missing_body(op: Statement, context: Context) -> Iterator[Problem]:
    has_body = op.regions and (op.parsed.bindings or context.blocks(op.regions[0]))
    if not has_body and _is_in_spirv_module(op, context):
        remedy = ", or the linkage type Import" if release_changes.IMPORTED_FUNCTIONS.has(op.parsed.dialect) else ""
        yield MISSING_BODY.at(op.parsed.span_of("sym_name"), f"a function in a module needs a body{remedy}")


_REFERENCES = {
    "mlir.addressof": ("variable", ("GlobalVariable",)),
    "mlir.referenceof": ("spec_const", ("SpecConstant", "SpecConstantComposite")),
}


@context_rule(*_REFERENCES, emits=[INCONSISTENT_TYPES, UNDEFINED_SYMBOL, WRONG_SYMBOL_KIND])
def inconsistent_types_of_reference(op: Statement, context: Context) -> Iterator[Problem]:
    name, keys = _REFERENCES[op.parsed.key]
    for symbol in symbols_in(op.parsed, name):
        found = resolve(op, symbol, keys, context)
        if isinstance(found, Problem):
            yield found
        elif found and not same(wanted := symbol_type(found.parsed), op.parsed.result):
            message = (
                f"@{shortened(symbol.name)} has type {shown(wanted)}, but is used here as {shown(op.parsed.result)}"
            )
            duplicate_key = (found, op.parsed.result)
            yield INCONSISTENT_TYPES.at(
                result_span(op.parsed), message, related=defined_here(found), duplicate_key=duplicate_key
            )


@op_rule(
    "ExecutionMode",
    "ExecutionModeId",
    emits=[INVALID_ATTRIBUTE],
    when=lambda op: release_changes.CHECKED_MODE_VALUES.has(op.dialect),
)
def invalid_attribute_of_execution_mode(op: ParsedOp) -> Iterator[Problem]:
    from spv_lsp.spec import khronos

    mode, values = op.keyword("execution_mode") or "", op.attributes.get("values")
    known = khronos.enumerant("ExecutionMode", mode)
    if known is None:
        return
    takes_ids = any(parameter.kind == "IdRef" for parameter in known.parameters)
    count, wanted = len(values.elements) if isinstance(values, ArrayAttr) else 0, len(known.parameters)
    if takes_ids != (op.key == "ExecutionModeId"):
        other = name_of("ExecutionModeId" if takes_ids else "ExecutionMode", op)
        message = f"{mode} takes {'specialization constants' if takes_ids else 'no ids'}, so it needs {other}"
        yield INVALID_ATTRIBUTE.at(op.span_of("execution_mode"), message)
    elif count != wanted:
        message = f"the execution mode {mode} takes {counted(wanted, 'value')}, not {count}"
        yield INVALID_ATTRIBUTE.at(op.span_of("values" if count else "execution_mode"), message)


@context_rule("ExecutionModeId", emits=[UNDEFINED_SYMBOL])
def undefined_symbol_as_mode_value(op: Statement, context: Context) -> Iterator[Problem]:
    for symbol in symbols_in(op.parsed, "values"):
        if not context.symbol(op, symbol.name) and context.symbols_are_known(op):
            yield undefined_symbol(op, symbol)
