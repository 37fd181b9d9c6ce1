"""Entry points and their execution modes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.advice.examples import shader
from spv_lsp.checks.advice.modules import entry_points, function_named, mode_values, module_body, vulkan_target, warning
from spv_lsp.checks.codes import code
from spv_lsp.checks.context import Context
from spv_lsp.checks.names import undefined_symbol
from spv_lsp.checks.problem import Problem, Related
from spv_lsp.checks.rules import Stage, context_rule, form_rule
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.syntax.attributes import SymbolAttr
from spv_lsp.syntax.form import Form
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import counted, listing, shortened

_COMPUTE = 'spirv.EntryPoint "GLCompute" @main\n'
_VERTEX = 'spirv.EntryPoint "Vertex" @main\n'
_SIZE = 'spirv.ExecutionMode @main "LocalSize", 64, 1, 1'

EXECUTION_MODE_OPERANDS = code(
    "execution-mode-operands",
    """Each execution mode takes a fixed number of values, and `LocalSize` takes three, none of them 0. MLIR accepts
    any, and writes a binary that cannot be read or run.""",
    bad=shader(ending=_COMPUTE + _SIZE.removesuffix(", 1, 1")),
    good=shader(),
    severity=Severity.WARNING,
)
DANGLING_SYMBOL = code(
    "dangling-symbol",
    """An execution mode or an entry point names a symbol that does not exist, or a function that is defined only
    further down. MLIR's verifier lets that pass here, but its serializer fails.""",
    bad=shader(ending=_COMPUTE + _SIZE.replace("main", "mian")),
    good=shader(),
    severity=Severity.WARNING,
)
MISPLACED_EXECUTION_MODE = code(
    "misplaced-execution-mode",
    "An execution mode applies to an entry point, and most apply only to some execution models.",
    bad=shader(ending=_VERTEX + _SIZE),
    good=shader(),
    severity=Severity.WARNING,
)
MISSING_EXECUTION_MODE = code(
    "missing-execution-mode",
    """Vulkan needs the workgroup size of each compute entry point, which the mode `LocalSize` gives. Every fragment
    entry point needs a mode that says where its origin is.""",
    bad=shader(ending=_COMPUTE, vulkan=True),
    good=shader(vulkan=True),
    severity=Severity.WARNING,
)
ENTRY_POINT_SIGNATURE = code(
    "entry-point-signature",
    """An entry point returns nothing, and only a kernel takes arguments. A shader gets its data through global
    variables, which `--spirv-lower-abi-attrs` makes from arguments.""",
    bad=shader().replace("@main()", "@main(%count: i32)"),
    good=shader(),
    severity=Severity.WARNING,
)

_WORKGROUP_MODELS = ("GLCompute", "Kernel", "TaskEXT", "MeshEXT", "TaskNV", "MeshNV")
_FRAGMENT_MODES = """OriginUpperLeft OriginLowerLeft PixelCenterInteger EarlyFragmentTests DepthReplacing DepthGreater
    DepthLess DepthUnchanged"""
_MODELS = {
    "LocalSize": _WORKGROUP_MODELS,
    **dict.fromkeys(_FRAGMENT_MODES.split(), ("Fragment",)),
    **dict.fromkeys(("LocalSizeHint", "VecTypeHint", "ContractionOff"), ("Kernel",)),
}


@form_rule("ExecutionMode", stage=Stage.ADVICE)
def mode_has_its_operands(op: Form) -> Iterator[Problem]:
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
        yield warning(EXECUTION_MODE_OPERANDS, message, span)
    elif mode == "LocalSize" and any(value.value == 0 for value in values):
        yield warning(EXECUTION_MODE_OPERANDS, "a workgroup cannot be empty: give LocalSize 1 for an unused axis", span)


def dangling(op: Statement, symbol: SymbolAttr, context: Context) -> Iterator[Problem]:
    """For a symbol that has no definition."""
    if context.symbols_are_known(op):
        yield replace(undefined_symbol(op, symbol), code=DANGLING_SYMBOL, severity=Severity.WARNING)


@context_rule("EntryPoint", "ExecutionMode", stage=Stage.ADVICE)
def function_comes_first(op: Statement, context: Context) -> Iterator[Problem]:
    symbol = function_named(op.form)
    if symbol is None or not module_body(op):
        return
    function = context.symbol(op, symbol.name)
    if function is None:
        yield from dangling(op, symbol, context)
    elif order(function) > order(op):
        message = f"the serializer needs @{shortened(symbol.name)} to be defined before this; move this op below it"
        yield warning(DANGLING_SYMBOL, message, symbol.span, Related(function, None, "it is defined here"))


def _naming(name: str, ops: list[Statement]) -> list[Statement] | None:
    """Those of some entry points or modes that are a function's. None if one has an error, and so may be."""
    if not all(op.form.sound for op in ops):
        return None
    return [op for op in ops if (symbol := function_named(op.form)) and symbol.name == name]


def _all_resolve(ops: list[Statement], context: Context) -> bool:
    """A misspelt function has its own diagnostic, and may be the one in question."""
    return all(context.symbol(op, symbol.name) for op in ops if (symbol := function_named(op.form)))


def _awaits_lowering(function: Statement) -> bool:
    """--spirv-lower-abi-attrs will still give it an entry point and a workgroup size, and take its arguments."""
    return not function.form.sound or f"{function.form.dialect.prefix}.entry_point_abi" in function.form.attributes


@context_rule("ExecutionMode", stage=Stage.ADVICE)
def mode_suits_its_entry_point(op: Statement, context: Context) -> Iterator[Problem]:
    symbol, mode = function_named(op.form), op.form.keyword("execution_mode") or ""
    function = context.symbol(op, symbol.name) if symbol else None
    entries = entry_points(op, context)
    if not symbol or not function or not entries or _awaits_lowering(function):
        return
    own = _naming(symbol.name, entries)
    if own == [] and _all_resolve(entries, context):
        message = f"@{shortened(symbol.name)} is not an entry point, so it cannot have an execution mode"
        yield warning(MISPLACED_EXECUTION_MODE, message, symbol.span)
    for entry in own or ():
        model = entry.form.keyword("execution_model")
        if mode in _MODELS and model not in _MODELS[mode]:
            models = [name for name in _MODELS[mode] if name in op.form.dialect.enums["ExecutionModel"].cases]
            message = f"the execution mode {mode} is only for {listing(models)} entry points, not for {model}"
            related = Related(entry, entry.form.span_of("execution_model"), "the entry point is here")
            yield warning(MISPLACED_EXECUTION_MODE, message, op.form.span_of("execution_mode"), related)


@context_rule("EntryPoint", stage=Stage.ADVICE)
def entry_point_is_complete(op: Statement, context: Context) -> Iterator[Problem]:
    symbol, body, model = function_named(op.form), module_body(op), op.form.keyword("execution_model")
    function = context.symbol(op, symbol.name) if symbol else None
    if not symbol or not body or not function or _awaits_lowering(function):
        return
    name, signature = f"@{shortened(symbol.name)}", function.form.signature
    if signature and (signature.results or (signature.inputs and model != "Kernel")):
        fault = "return a value" if signature.results else "take arguments; pass them in global variables"
        related = Related(function, function.form.span_of("function_type"), "its signature is here")
        yield warning(ENTRY_POINT_SIGNATURE, f"the {model} entry point {name} cannot {fault}", symbol.span, related)

    if model == "Fragment":
        wanted, what, example = {"OriginUpperLeft", "OriginLowerLeft"}, "an origin", '"OriginUpperLeft"'
    elif model == "GLCompute" and vulkan_target(op, context):
        wanted, what, example = {"LocalSize", "LocalSizeId"}, "a workgroup size in Vulkan", '"LocalSize", x, y, z'
    else:
        return
    modes = context.members(body, "ExecutionMode") + context.members(body, "ExecutionModeId")
    own = _naming(symbol.name, modes)
    if own is None or any(mode.form.keyword("execution_mode") in wanted for mode in own):
        return
    if _all_resolve(modes, context):
        remedy = f"add {op.form.dialect.prefix}.ExecutionMode {name} {example}"
        yield warning(MISSING_EXECUTION_MODE, f"the {model} entry point {name} needs {what}; {remedy}", symbol.span)
