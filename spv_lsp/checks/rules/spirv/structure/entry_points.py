"""Entry points and their execution modes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.rule import context_rule, op_rule
from spv_lsp.checks.queries.environments import environments
from spv_lsp.checks.queries.module import entry_points, function_named, mode_values, module_body
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import counted, listing, shortened

EXECUTION_MODE_OPERANDS = Code(
    "execution-mode-operands",
    Severity.WARNING,
    """Each execution mode takes a fixed number of values, and `LocalSize` takes three, none of them 0. MLIR accepts
    any, and writes a binary that cannot be read or run.""",
    spec=["SPIR-V#Execution_Mode"],
)
MISPLACED_EXECUTION_MODE = Code(
    "misplaced-execution-mode",
    Severity.WARNING,
    "An execution mode applies to an entry point, and most apply only to some execution models.",
    spec=["SPIR-V#Execution_Mode"],
)
MISSING_EXECUTION_MODE = Code(
    "missing-execution-mode",
    Severity.WARNING,
    """Vulkan needs the workgroup size of each compute entry point, which the mode `LocalSize` gives. Every fragment
    entry point needs a mode that says where its origin is.""",
    spec=["SPIR-V#Execution_Mode", "VUID-StandaloneSpirv-None-10685"],
)
ENTRY_POINT_SIGNATURE = Code(
    "entry-point-signature",
    Severity.WARNING,
    """An entry point returns nothing, and only a kernel takes arguments. A shader gets its data through global
    variables, which `--spirv-lower-abi-attrs` makes from arguments.""",
    spec=["SPIR-V#OpEntryPoint"],
)

_WORKGROUP_MODELS = ("GLCompute", "Kernel", "TaskEXT", "MeshEXT", "TaskNV", "MeshNV")
_FRAGMENT_MODES = """OriginUpperLeft OriginLowerLeft PixelCenterInteger EarlyFragmentTests DepthReplacing DepthGreater
    DepthLess DepthUnchanged"""
_MODELS = {
    "LocalSize": _WORKGROUP_MODELS,
    **dict.fromkeys(_FRAGMENT_MODES.split(), ("Fragment",)),
    **dict.fromkeys(("LocalSizeHint", "VecTypeHint", "ContractionOff"), ("Kernel",)),
}


@op_rule("ExecutionMode", emits=[EXECUTION_MODE_OPERANDS])
def execution_mode_operands(op: ParsedOp) -> Iterator[Problem]:
    from spv_lsp.dialect import khronos

    mode, values = op.keyword("execution_mode") or "", mode_values(op)
    known = khronos.enumerant("ExecutionMode", mode)
    if known is None or any(parameter.arity != "one" for parameter in known.parameters):
        return
    wanted = len(known.parameters)
    span = op.span_of("values" if values else "execution_mode")
    if len(values) != wanted:
        takes = counted(wanted, "value") if wanted else "no values"
        axes = " (x, y and z)" if wanted == 3 else ""
        message = f"the execution mode {mode} takes {takes}{axes}, not {len(values)}"
        yield EXECUTION_MODE_OPERANDS.at(span, message)
    elif mode == "LocalSize" and any(value.value == 0 for value in values):
        yield EXECUTION_MODE_OPERANDS.at(span, "a workgroup cannot be empty: give LocalSize 1 for an unused axis")


def _awaits_lowering(function: Statement) -> bool:
    """--spirv-lower-abi-attrs will still give it an entry point and a workgroup size, and take its arguments."""
    return (
        not function.parsed.is_verifiable
        or f"{function.parsed.dialect.prefix}.entry_point_abi" in function.parsed.attributes
    )


@context_rule("EntryPoint", emits=[ENTRY_POINT_SIGNATURE])
def entry_point_signature(op: Statement, context: Context) -> Iterator[Problem]:
    symbol, model = function_named(op.parsed), op.parsed.keyword("execution_model")
    function = context.symbol(op, symbol.name) if symbol else None
    if not symbol or not function or not module_body(op) or _awaits_lowering(function):
        return
    signature = function.parsed.signature
    if signature and (signature.results or (signature.inputs and model != "Kernel")):
        fault = "return a value" if signature.results else "take arguments; pass them in global variables"
        message = f"the {model} entry point @{shortened(symbol.name)} cannot {fault}"
        related = Related(function, function.parsed.span_of("function_type"), "its signature is here")
        yield ENTRY_POINT_SIGNATURE.at(symbol.span, message, related=(related,))


def _by_function(ops: list[Statement], context: Context) -> dict[Statement | None, list[Statement]]:
    """Under None are those with an error or a misspelt function, which may be meant for any."""
    found: dict[Statement | None, list[Statement]] = {}
    for op in ops:
        symbol = function_named(op.parsed) if context.is_valid(op.parsed) else None
        found.setdefault(context.symbol(op, symbol.name) if symbol else None, []).append(op)
    return found


@context_rule("module", emits=[MISPLACED_EXECUTION_MODE, MISSING_EXECUTION_MODE], when=lambda op: op.is_spirv)
def misplaced_execution_mode(module: Statement, context: Context) -> Iterator[Problem]:
    """One rule for the module, since a rule for each entry point would have to look through all the modes."""
    entries = _by_function(entry_points(module, context) if module.regions else [], context)
    if not entries:
        return
    body = module.regions[0]
    modes = _by_function(context.members(body, "ExecutionMode") + context.members(body, "ExecutionModeId"), context)
    is_vulkan = any(environment.api == "Vulkan" for environment in environments(module, context))
    for function in {**entries, **modes}:
        if function is None or _awaits_lowering(function):
            continue
        own_entries, own_modes = entries.get(function, []), modes.get(function, [])
        for mode in own_modes if own_entries or None not in entries else ():
            yield from (replace(problem, at=mode) for problem in _misplaced(mode.parsed, own_entries))
        given = {mode.parsed.keyword("execution_mode") for mode in own_modes}
        for entry in own_entries if None not in modes else ():
            yield from (replace(problem, at=entry) for problem in _missing(entry.parsed, given, is_vulkan))


def _misplaced(op: ParsedOp, entries: list[Statement]) -> Iterator[Problem]:
    symbol, mode = function_named(op), op.keyword("execution_mode") or ""
    if symbol and not entries:
        message = f"@{shortened(symbol.name)} is not an entry point, so it cannot have an execution mode"
        yield MISPLACED_EXECUTION_MODE.at(symbol.span, message)
    for entry in entries:
        model = entry.parsed.keyword("execution_model")
        if mode in _MODELS and model not in _MODELS[mode]:
            models = [name for name in _MODELS[mode] if name in op.dialect.enums["ExecutionModel"].cases]
            message = f"the execution mode {mode} is only for {listing(models)} entry points, not for {model}"
            related = Related(entry, entry.parsed.span_of("execution_model"), "the entry point is here")
            yield MISPLACED_EXECUTION_MODE.at(op.span_of("execution_mode"), message, related=(related,))


def _missing(entry: ParsedOp, given: set[str | None], is_vulkan: bool) -> Iterator[Problem]:
    symbol, model = function_named(entry), entry.keyword("execution_model")
    if model == "Fragment":
        wanted, what, example = {"OriginUpperLeft", "OriginLowerLeft"}, "an origin", '"OriginUpperLeft"'
    elif model == "GLCompute" and is_vulkan:
        wanted, what, example = {"LocalSize", "LocalSizeId"}, "a workgroup size in Vulkan", '"LocalSize", x, y, z'
    else:
        return
    if symbol and given.isdisjoint(wanted):
        name = f"@{shortened(symbol.name)}"
        remedy = f"add {entry.dialect.prefix}.ExecutionMode {name} {example}"
        yield MISSING_EXECUTION_MODE.at(symbol.span, f"the {model} entry point {name} needs {what}; {remedy}")
