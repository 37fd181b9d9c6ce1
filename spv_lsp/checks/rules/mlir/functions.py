"""Functions and graphs: their signatures, their calls and their returns."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Context,
    ParsedOp,
    Problem,
    Related,
    Span,
    Statement,
    context_rule,
    counted,
    defined_here,
    op_rule,
    shortened,
    shown,
)
from spv_lsp.checks.codes.mlir import (
    ALIASING_DECORATION,
    ARGUMENT_MISMATCH,
    INVALID_ATTRIBUTE,
    RETURN_MISMATCH,
    TYPE_NOT_ALLOWED,
    UNDEFINED_SYMBOL,
    WRONG_SYMBOL_KIND,
)
from spv_lsp.checks.queries import is_physical
from spv_lsp.checks.queries.attributes import dictionaries
from spv_lsp.checks.queries.expectations import passed
from spv_lsp.checks.queries.origins import resolve, symbols_in, undefined_symbol
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import ArrayAttr, EnumAttr
from spv_lsp.model.types import ArrayType, PointerType, TensorArmType, Type, identical, same

_FUNCTIONS = ("func", "ARM.Graph", "func.func")
# Each op that returns, and the function whose signature MLIR holds it to.
_RETURNS = {
    "Return": "func",
    "ReturnValue": "func",
    "ARM.GraphOutputs": "ARM.Graph",
    "func.return": "func.func",
    "gpu.return": "gpu.func",
}


def _span(op: ParsedOp, name: str, position: int) -> Span:
    """Where the type of an argument or a result is written."""
    found = next((span for index, _, span in dictionaries(op, name) if index == position), None)
    results = op.type_spans.get("results") if name == "res_attrs" else None
    return found or results or op.span_of("function_type")


@op_rule("func", emits=[ALIASING_DECORATION, RETURN_MISMATCH])
def aliasing_decoration_of_argument(op: ParsedOp) -> Iterator[Problem]:
    signature = op.signature
    if signature and len(signature.results) > 1:
        message = f"{op.name} returns at most one value, not {len(signature.results)}; put them in a struct"
        yield RETURN_MISMATCH.at(op.type_spans.get("results") or op.span_of("function_type"), message)
    if not signature or not release_changes.ALIASING.has(op.dialect):
        return
    key = f"{op.dialect.prefix}.decoration"
    decorations = {index: found.entries.get(key) for index, found, _ in dictionaries(op, "arg_attrs")}
    for index, argument in enumerate(signature.inputs):
        decoration, wanted = decorations.get(index), _aliasing_choices(argument)
        if wanted and not (isinstance(decoration, EnumAttr) and decoration.names[0] in wanted):
            choices = " or ".join(f"{{{key} = #{key}<{choice}>}}" for choice in wanted)
            message = f"argument {index + 1} points into a physical storage buffer, so it needs {choices}"
            yield ALIASING_DECORATION.at(_span(op, "arg_attrs", index), message)


def _aliasing_choices(argument: Type) -> tuple[str, ...]:
    if not isinstance(argument, PointerType):
        return ()
    pointee = argument.element
    if isinstance(pointee, PointerType):
        return ("AliasedPointer", "RestrictPointer") if is_physical(pointee) else ()
    return (
        ("Aliased", "Restrict") if is_physical(pointee.element if isinstance(pointee, ArrayType) else argument) else ()
    )


@op_rule("ARM.Graph", emits=[TYPE_NOT_ALLOWED, RETURN_MISMATCH])
def type_not_allowed_in_graph(op: ParsedOp) -> Iterator[Problem]:
    if not (signature := op.signature):
        return
    if not signature.results:
        yield RETURN_MISMATCH.at(op.span_of("function_type"), f"{op.name} needs at least one result")
    for name, noun, types in (("arg_attrs", "argument", signature.inputs), ("res_attrs", "result", signature.results)):
        for index, found in enumerate(types):
            if not isinstance(found, TensorArmType):
                message = f"{noun} {index + 1} of {op.name} must be an ARM tensor, not {shown(found)}"
                yield TYPE_NOT_ALLOWED.at(_span(op, name, index), message)
                return


@op_rule(*_FUNCTIONS, emits=[INVALID_ATTRIBUTE], when=lambda op: op.is_generic)
def invalid_attribute_of_signature(op: ParsedOp) -> Iterator[Problem]:
    if signature := op.signature:
        for name, types in (("arg_attrs", signature.inputs), ("res_attrs", signature.results)):
            found = op.attributes.get(name)
            if isinstance(found, ArrayAttr) and len(found.elements) != len(types):
                message = f"'{name}' has {len(found.elements)} dictionaries, but the signature needs {len(types)}"
                yield INVALID_ATTRIBUTE.at(found.span, message)


@context_rule(*_FUNCTIONS, emits=[ARGUMENT_MISMATCH], when=lambda op: op.regions and not op.bindings)
def argument_mismatch_of_first_block(op: Statement, context: Context) -> Iterator[Problem]:
    """A signature that names its arguments has given them to the first block."""
    signature, blocks = op.parsed.signature, context.blocks(op.regions[0]) if op.regions else []
    label = blocks[0].label if blocks else None
    if not signature or not blocks or (label and not label.parsed.complete):
        return
    if op.parsed.key == "func" and not release_changes.ENTRY_BLOCK_ARGUMENTS.has(op.parsed.dialect):
        return
    found = [binding.types[0] for binding in label.parsed.bindings] if label else []
    if len(found) != len(signature.inputs) or not all(map(same, found, signature.inputs)):
        wanted, given = (shortened(", ".join(map(str, types)), 200) for types in (signature.inputs, found))
        message = f"the signature has the arguments ({wanted}), but the first block takes ({given})"
        related = (Related(label, None, "the block starts here"),) if label else ()
        yield ARGUMENT_MISMATCH.at(op.parsed.span_of("function_type"), message, related=related)


def _is_held_to(op: ParsedOp, function: ParsedOp) -> bool:
    is_any = op.key in ("Return", "ReturnValue") and release_changes.RETURNS_FROM_ANY_FUNCTION.has(op.dialect)
    return is_any or function.key == _RETURNS[op.key]


@context_rule(*_RETURNS, emits=[RETURN_MISMATCH], when=lambda op: op.key != "gpu.return" or op.is_source)
def return_mismatch(op: Statement, context: Context) -> Iterator[Problem]:
    function = context.function(op)
    if not function or not _is_held_to(op.parsed, function.parsed) or not context.is_valid(function.parsed):
        return
    if not (signature := function.parsed.signature):
        return
    uses, wanted = op.parsed.uses, signature.results
    if tuple([use.type for use in uses]) == wanted:
        return
    name = f"@{shortened(function.parsed.symbol.name)}" if function.parsed.symbol else "the function"
    span = function.parsed.type_spans.get("results") or function.parsed.span_of("function_type")
    related = (Related(function, span, "the signature is here"),)
    if len(uses) != len(wanted):
        declared = shortened(", ".join(map(str, wanted)), 200) or "nothing"
        message = f"{name} returns {declared}, but {op.parsed.name} gives {counted(len(uses), 'value')}"
        yield RETURN_MISMATCH.at(
            None, message, related=related, duplicate_key=(function, len(uses)), caused_by=function
        )
        return
    for use, result in zip(uses, wanted, strict=True):
        if not (identical if op.parsed.is_source else same)(use.type, result):
            message = f"{name} returns {shown(result)}, but this value has type {shown(use.type)}"
            yield RETURN_MISMATCH.at(use.span, message, related=related, duplicate_key=(function, use.type))
            return


@context_rule("func.call", emits=[UNDEFINED_SYMBOL])
def undefined_symbol_as_callee(op: Statement, context: Context) -> Iterator[Problem]:
    for symbol in symbols_in(op.parsed, "callee"):
        if not context.symbol(op, symbol.name) and context.symbols_are_known(op):
            yield undefined_symbol(op, symbol)


@context_rule("FunctionCall", emits=[ARGUMENT_MISMATCH, RETURN_MISMATCH, UNDEFINED_SYMBOL, WRONG_SYMBOL_KIND])
def argument_mismatch_of_call(op: Statement, context: Context) -> Iterator[Problem]:
    for symbol in symbols_in(op.parsed, "callee"):
        callee = resolve(op, symbol, ("func",), context)
        if isinstance(callee, Problem):
            yield callee
        elif callee and (signature := callee.parsed.signature):
            name, related, results = f"@{shortened(symbol.name)}", defined_here(callee), op.parsed.results or []
            if problem := next(passed(op.parsed.uses, signature.inputs, name, symbol.span, related), None):
                yield problem
            elif len(results) != len(signature.results) or not all(map(same, results, signature.results)):
                wanted, found = (shown(types[0]) if types else "nothing" for types in (signature.results, results))
                message = f"{name} returns {wanted}, but this call expects {found}"
                yield RETURN_MISMATCH.at(symbol.span, message, related=related)
