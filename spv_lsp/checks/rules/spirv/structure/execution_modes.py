"""An entry point's execution modes: their values, the models that they suit, and those that go together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import prod

from spv_lsp.checks.api import (
    Code,
    Context,
    Fix,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Statement,
    context_rule,
    counted,
    listing,
    name_of,
    op_rule,
    shortened,
)
from spv_lsp.checks.queries import VULKAN, built_in_of, function_named
from spv_lsp.checks.queries.conditions import ALL_OPS_KNOWN
from spv_lsp.checks.queries.line_edits import adding_below, removing
from spv_lsp.semantics.global_uses import used_variables
from spv_lsp.semantics.module import awaits_lowering, entry_points, is_module, mode_values
from spv_lsp.spec import execution_modes as tables
from spv_lsp.text.source import Source

_NO_VERTICES = "VUID-StandaloneSpirv-MeshEXT-07330"
_NO_PRIMITIVES = "VUID-StandaloneSpirv-MeshEXT-07331"
_QUADS = "VUID-StandaloneSpirv-DerivativeGroupQuadsKHR-10151"
_LINEAR = "VUID-StandaloneSpirv-DerivativeGroupLinearKHR-10152"
_DEPTH = "VUID-FragDepth-FragDepth-04216"
_NOT_IN_VULKAN = {
    "OriginLowerLeft": "VUID-StandaloneSpirv-OriginLowerLeft-04653",
    "PixelCenterInteger": "VUID-StandaloneSpirv-PixelCenterInteger-04654",
}

EXECUTION_MODE_OPERANDS = Code(
    "execution-mode-operands",
    Severity.WARNING,
    """Each execution mode takes a fixed number of values, and `LocalSize` takes three, none of them 0. MLIR accepts
    any, and writes a binary that cannot be read or run. It cannot write the modes that take ids, such as `LocalSizeId`.
    In Vulkan, a mesh has at least one vertex and one primitive, and derivatives need whole groups of four.""",
    spec=["SPIR-V#Execution_Mode", _NO_VERTICES, _NO_PRIMITIVES, _QUADS, _LINEAR],
)
MISPLACED_EXECUTION_MODE = Code(
    "misplaced-execution-mode",
    Severity.WARNING,
    """An execution mode applies to an entry point, and most apply only to some execution models. Vulkan has neither
    `OriginLowerLeft` nor `PixelCenterInteger`.""",
    spec=["SPIR-V#Execution_Mode", *_NOT_IN_VULKAN.values()],
)
MISSING_EXECUTION_MODE = Code(
    "missing-execution-mode",
    Severity.WARNING,
    """Vulkan needs the workgroup size of each compute, task and mesh entry point, which the mode `LocalSize` gives.
    Every fragment entry point needs a mode that says where its origin is, and in Vulkan `DepthReplacing` if it uses
    `FragDepth`. A geometry shader says what it takes and gives, and a mesh shader what it gives, and how much.""",
    spec=["SPIR-V#Execution_Mode", tables.SIZE_RULE, _DEPTH],
)
CONFLICTING_EXECUTION_MODES = Code(
    "conflicting-execution-modes",
    Severity.WARNING,
    """An entry point has each execution mode once, or a floating-point mode once for each width. Of modes that answer
    one question, such as `DepthGreater` and `DepthLess`, it has at most one.""",
    spec=["SPIR-V#Execution_Mode"],
)


def _mode(op: Statement) -> str:
    return op.parsed.keyword("execution_mode") or ""


def _values(op: Statement) -> list[int | None]:
    return [op.integer(value) for value in mode_values(op.parsed)]


@op_rule("ExecutionMode", emits=[EXECUTION_MODE_OPERANDS])
def execution_mode_operands(op: ParsedOp) -> Iterator[Problem]:
    from spv_lsp.spec import khronos

    mode, values = op.keyword("execution_mode") or "", mode_values(op)
    known = khronos.enumerant("ExecutionMode", mode)
    if known is None or any(parameter.arity != "one" for parameter in known.parameters):
        return
    wanted = len(known.parameters)
    span = op.span_of("values" if values else "execution_mode")
    if any(parameter.kind == "IdRef" for parameter in known.parameters):
        message = f"{mode} takes ids, which {op.name} cannot give; write {mode.removesuffix('Id')}"
        yield EXECUTION_MODE_OPERANDS.at(op.span_of("execution_mode"), message)
    elif len(values) != wanted:
        takes = counted(wanted, "value") if wanted else "no values"
        axes = " (x, y and z)" if wanted == 3 else ""
        message = f"the execution mode {mode} takes {takes}{axes}, not {len(values)}"
        yield EXECUTION_MODE_OPERANDS.at(span, message)
    elif mode == "LocalSize" and any(value.value == 0 for value in values):
        yield EXECUTION_MODE_OPERANDS.at(span, "a workgroup cannot be empty: give LocalSize 1 for an unused axis")


def _by_function(ops: list[Statement], context: Context) -> dict[Statement | None, list[Statement]]:
    """Under None are those with an error or a misspelt function, which may be meant for any."""
    found: dict[Statement | None, list[Statement]] = {}
    for op in ops:
        symbol = function_named(op.parsed) if context.is_valid(op.parsed) else None
        found.setdefault(context.symbol(op, symbol.name) if symbol else None, []).append(op)
    return found


@context_rule(
    "module",
    emits=[MISPLACED_EXECUTION_MODE, MISSING_EXECUTION_MODE, CONFLICTING_EXECUTION_MODES, EXECUTION_MODE_OPERANDS],
    when=is_module,
)
def misplaced_execution_mode(module: Statement, context: Context) -> Iterator[Problem]:
    """One rule for the module, since a rule for each entry point would have to look through all the modes."""
    entries = _by_function(entry_points(module, context) if module.regions else [], context)
    if not entries and not (module.regions and "vce_triple" in module.parsed.attributes):
        return
    body = module.regions[0]
    modes = _by_function(context.members(body, "ExecutionMode") + context.members(body, "ExecutionModeId"), context)
    for function in {**entries, **modes}:
        if function is None or awaits_lowering(function):
            continue
        own_entries, own_modes = entries.get(function, []), modes.get(function, [])
        suitable = []
        for mode in own_modes if own_entries or None not in entries else ():
            if problem := _misplaced(mode.parsed, function, own_entries):
                yield replace(problem, at=mode)
            else:
                suitable.append(mode)
        yield from _conflicts(suitable)
        yield from _against_vulkan(suitable, {entry.parsed.keyword("execution_model") for entry in own_entries})
        for entry in own_entries if None not in modes else ():
            yield from _missing(entry, function, set(map(_mode, own_modes)), context)


def _misplaced(op: ParsedOp, function: Statement, entries: list[Statement]) -> Problem | None:
    symbol, mode = function_named(op), op.keyword("execution_mode") or ""
    if symbol and not entries:
        message = f"@{shortened(symbol.name)} is not an entry point, so it cannot have an execution mode"
        return MISPLACED_EXECUTION_MODE.at(symbol.span, message, duplicate_key=function, only_in=ALL_OPS_KNOWN)
    for entry in entries:
        model = entry.parsed.keyword("execution_model")
        if mode in tables.MODELS and model not in tables.MODELS[mode]:
            models = [name for name in tables.MODELS[mode] if name in op.dialect.enums["ExecutionModel"].cases]
            message = f"the execution mode {mode} is only for {listing(models)} entry points, not for {model}"
            related = Related(entry, entry.parsed.span_of("execution_model"), "the entry point is here")
            return MISPLACED_EXECUTION_MODE.at(op.span_of("execution_mode"), message, related=(related,))
    return None


def _conflicts(modes: list[Statement]) -> Iterator[Problem]:
    firsts: dict[object, Statement] = {}
    for op in modes:
        mode, values = _mode(op), _values(op)
        first = firsts.setdefault((mode, *values) if mode in tables.PER_WIDTH else tables.QUESTIONS.get(mode, mode), op)
        if first is op:
            continue
        fixes = None
        if _mode(first) != mode:
            message = f"{mode} contradicts {_mode(first)}: an entry point has only one {tables.QUESTIONS[mode]}"
        else:
            message = f"this entry point has the execution mode {mode} already"
            fixes = _removing if _values(first) == values else None
        related = (Related(first, first.parsed.span_of("execution_mode"), f"{_mode(first)} is set here"),)
        span = op.parsed.span_of("execution_mode")
        yield CONFLICTING_EXECUTION_MODES.at(span, message, at=op, related=related, fixes=fixes)


def _removing(op: Statement, source: Source) -> tuple[Fix, ...]:
    return (Fix("Remove the repeated execution mode", (removing(op, source),), preferred=True, safe=True),)


def _against_vulkan(modes: list[Statement], models: set[str | None]) -> Iterator[Problem]:
    names = set(map(_mode, modes))
    for op in modes:
        mode, values, fault = _mode(op), [value for value in _values(op) if value is not None], None
        if mode in _NOT_IN_VULKAN and not (mode in tables.ORIGINS and names >= tables.ORIGINS):
            advice = "write OriginUpperLeft, and flip y" if mode in tables.ORIGINS else "subtract 0.5 in the shader"
            message, span = f"Vulkan does not have {mode}; {advice}", op.parsed.span_of("execution_mode")
            yield MISPLACED_EXECUTION_MODE.at(span, message, at=op, spec=_NOT_IN_VULKAN[mode], only_in=VULKAN)
        elif mode in ("OutputVertices", "OutputPrimitivesEXT") and values == [0] and "MeshEXT" in models:
            fault = f"a mesh shader's {mode} must be at least 1", _NO_VERTICES if "Vert" in mode else _NO_PRIMITIVES
        elif mode == "LocalSize" and len(values) == 3:
            if not names.isdisjoint(tables.QUAD_GROUPS) and (values[0] % 2 or values[1] % 2):
                fault = "derivatives in quads need a workgroup whose x and y are even", _QUADS
            elif not names.isdisjoint(tables.LINEAR_GROUPS) and prod(values) % 4:
                fault = f"linear derivatives need a multiple of 4 invocations, not {prod(values)}", _LINEAR
        if fault:
            span = op.parsed.span_of("values")
            yield EXECUTION_MODE_OPERANDS.at(span, f"in Vulkan, {fault[0]}", at=op, spec=fault[1], only_in=VULKAN)


def _uses_depth(function: Statement, context: Context) -> bool:
    names = (built_in_of(variable.parsed) for variable in used_variables(function, context, "Output"))
    return any(name and name.value == "FragDepth" for name in names)


def _missing(entry: Statement, function: Statement, given: set[str], context: Context) -> Iterator[Problem]:
    symbol, model = function_named(entry.parsed), entry.parsed.keyword("execution_model") or ""
    known = entry.parsed.dialect.enums["ExecutionMode"].cases
    required = tables.NEEDED.get(model, [])
    if model == "Fragment" and _uses_depth(function, context):
        required = [*required, tables.ModeChoice("to say that it sets FragDepth", ("DepthReplacing",), vuid=_DEPTH)]
    for choice in required:
        if symbol and given.isdisjoint(choice.modes):
            name, op = f"@{shortened(symbol.name)}", name_of("ExecutionMode", entry.parsed)
            choices = [mode for mode in choice.modes[: choice.offered] if mode in known]
            if len(choices) == 1:
                remedy = f'{op} {name} "{choices[0]}"{choice.placeholders}'
            else:
                remedy = f"the mode {listing(choices)}"
            lines = [f'{op} {entry.word(symbol.span)} "{mode}"{choice.values}' for mode in choices]
            yield MISSING_EXECUTION_MODE.at(
                symbol.span,
                f"the {model} entry point {name} needs {choice.what}; add {remedy}",
                at=entry,
                spec=choice.vuid,
                only_in=VULKAN & ALL_OPS_KNOWN if choice.vuid else ALL_OPS_KNOWN,
                fixes=partial(_adding, lines, len(lines) == 1 and not choice.values),
            )


def _adding(lines: list[str], is_certain: bool, entry: Statement, source: Source) -> Iterator[Fix]:
    for line in lines:
        edits = (adding_below(entry, line, source),)
        yield Fix(f"Add {shortened(line, 100)}", edits, preferred=is_certain, safe=is_certain)
