"""What a function must be like to be an entry point, and what may call what."""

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
    op_rule,
    shortened,
)
from spv_lsp.checks.queries import FINISHED, function_named, module_body, reached_from, under
from spv_lsp.ir.nodes import order
from spv_lsp.semantics.call_graph import call_groups, calls_in, entry_points_of
from spv_lsp.semantics.module import awaits_lowering, is_imported, is_module

ENTRY_POINT_SIGNATURE = Code(
    "entry-point-signature",
    Severity.WARNING,
    """An entry point returns nothing, and only a kernel takes arguments. A shader gets its data through global
    variables, which `--spirv-lower-abi-attrs` makes from arguments.""",
    spec=["SPIR-V#OpEntryPoint"],
)
CALLED_ENTRY_POINT = Code(
    "called-entry-point",
    Severity.WARNING,
    "No function may call an entry point. Move its body into a function that both can call.",
    spec=["SPIR-V#_universal_validation_rules"],
)
RECURSIVE_CALL = Code(
    "recursive-call",
    Severity.WARNING,
    "In Vulkan and OpenCL, no function that an entry point reaches may call itself, directly or through others.",
    spec=["VUID-StandaloneSpirv-None-04634", "OpenCL#validation-rules"],
)
INVALID_LINKAGE = Code(
    "invalid-linkage",
    Severity.WARNING,
    """What is imported is defined in another module, so a function has no body here, and a variable no initializer.
    An entry point has no linkage: the client API finds it by its own name.""",
    spec=["SPIR-V#Linkage"],
)

_MOST_CALLS_SHOWN = 8


def _name(op: Statement) -> str:
    return f"@{shortened(op.parsed.symbol.name)}" if op.parsed.symbol else "the function"


@context_rule("EntryPoint", emits=[ENTRY_POINT_SIGNATURE, INVALID_LINKAGE])
def entry_point_signature(op: Statement, context: Context) -> Iterator[Problem]:
    symbol, model = function_named(op.parsed), op.parsed.keyword("execution_model")
    function = context.symbol(op, symbol.name) if symbol else None
    if not symbol or not function or not module_body(op) or awaits_lowering(function):
        return
    signature, subject = function.parsed.signature, f"the {model} entry point @{shortened(symbol.name)}"
    if signature and (signature.results or (signature.inputs and model != "Kernel")):
        fault = "return a value" if signature.results else "take arguments; pass them in global variables"
        related = Related(function, function.parsed.span_of("function_type"), "its signature is here")
        yield ENTRY_POINT_SIGNATURE.at(symbol.span, f"{subject} cannot {fault}", related=(related,))
    if span := function.parsed.attribute_keys.get("linkage_attributes"):
        related = Related(op, None, "the entry point is declared here")
        message = f"{subject} cannot have linkage; remove this attribute"
        yield INVALID_LINKAGE.at(span, message, at=function, related=(related,), duplicate_key=function)


@context_rule("module", emits=[CALLED_ENTRY_POINT, RECURSIVE_CALL], when=is_module)
def called_entry_point(module: Statement, context: Context) -> Iterator[Problem]:
    entries = {entry.function: entry.op for entry in entry_points_of(module, context)} if module.regions else {}
    for group in call_groups(module, context) if entries else ():
        calls = [(callee, call) for function in group for callee, call in calls_in(function, context).items()]
        called = [(callee, call) for callee, call in calls if callee in entries]
        for callee, call in called:
            message = f"{_name(callee)} is an entry point, so it cannot be called; move its body into a function"
            related = (Related(entries[callee], None, "the entry point is declared here"),)
            yield CALLED_ENTRY_POINT.at(call.parsed.span_of("callee"), message, at=call, related=related)
        members = set(group).difference(entries)
        circle = sorted((call for callee, call in calls if callee in members), key=order)
        if circle and not any(callee in group for callee, _ in called):
            yield from _recursion(circle)


def _recursion(calls: list[Statement]) -> Iterator[Problem]:
    first, *others = calls
    related = tuple(Related(call, None, "this call is part of the circle") for call in others[:_MOST_CALLS_SHOWN])
    for api, rule in zip(("Vulkan", "OpenCL"), RECURSIVE_CALL.spec, strict=True):
        message, condition = f"{api} forbids a recursive call such as this", under(api) & reached_from(lambda _: True)
        span = first.parsed.span_of("callee")
        yield RECURSIVE_CALL.at(span, message, spec=rule, at=first, related=related, only_in=condition)


@context_rule("func", emits=[INVALID_LINKAGE], when=lambda op: op.regions and is_imported(op), only_in=FINISHED)
def invalid_linkage(function: Statement, context: Context) -> Iterator[Problem]:
    if function.regions and context.blocks(function.regions[0]):
        message = f"{_name(function)} is imported, so it cannot have a body; remove that, or write Export"
        yield INVALID_LINKAGE.at(function.parsed.attribute_keys.get("linkage_attributes"), message)


@op_rule("GlobalVariable", emits=[INVALID_LINKAGE], when=is_imported, only_in=FINISHED)
def invalid_linkage_of_variable(op: ParsedOp) -> Iterator[Problem]:
    if "initializer" in op.attributes:
        yield INVALID_LINKAGE.at(op.span_of("initializer"), "an imported variable cannot have an initializer")
