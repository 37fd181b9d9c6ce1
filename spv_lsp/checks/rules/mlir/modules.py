"""What a `spirv.module` asks of its entry points and functions, and the uses of its global symbols."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.rule import context_rule
from spv_lsp.checks.queries.origins import resolve, symbols_in
from spv_lsp.checks.queries.wording import defined_here, result_span, shown
from spv_lsp.checks.rules.mlir.relations import INCONSISTENT_TYPES
from spv_lsp.dialect import release_changes
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import EnumAttr, RecordAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import Type, same
from spv_lsp.text.spelling import shortened

_ENTRIES = """
    spirv.module Logical GLSL450 {{
      spirv.func @main() "None" {{
        spirv.Return
      }}
      spirv.EntryPoint "Vertex" @main
      {}
    }}"""
DUPLICATE_ENTRY_POINT = code(
    "duplicate-entry-point",
    "A function is an entry point at most once for each execution model. List its whole interface in one of them.",
    bad=_ENTRIES.format('spirv.EntryPoint "Vertex" @main'),
    good=_ENTRIES.format("// one is enough"),
)
MISSING_BODY = code(
    "missing-body",
    "A function in a `spirv.module` has a body, unless its linkage says that it is imported from another module.",
    bad="""
    spirv.module Logical GLSL450 {
      spirv.func @noise(f32) -> f32 "None"
    }""",
    good="""
    spirv.module Logical GLSL450 {
      spirv.func @noise(f32) -> f32 "None" attributes {
        linkage_attributes = #spirv.linkage_attributes<linkage_name = "noise", linkage_type = <Import>>
      }
    }""",
)


def _is_in_spirv_module(op: Statement, context: Context) -> bool:
    """MLIR makes these checks from the module, so they lapse anywhere else."""
    key, _ = next(context.surroundings(op), ("", None))
    parent = context.parent(op) if key == "module" else None
    return parent is not None and parent.parsed.is_spirv


def _identity(entry: ParsedOp) -> tuple[str | None, list[str]]:
    return entry.keyword("execution_model"), [symbol.name for symbol in symbols_in(entry, "fn")]


@context_rule("EntryPoint")
def entry_point_names_its_parts(op: Statement, context: Context) -> Iterator[Problem]:
    if not _is_in_spirv_module(op, context):
        return
    for name, key in (("fn", "func"), ("interface", "GlobalVariable")):
        for symbol in symbols_in(op.parsed, name):
            if isinstance(found := resolve(op, symbol, (key,), context), Problem):
                yield found
    model, functions = own = _identity(op.parsed)
    others = context.members(op.block.region, "EntryPoint")
    alike = (entry for entry in others if functions and functions[0] in entry.parsed.references)
    first = next((entry for entry in alike if _identity(entry.parsed) == own), op)
    if first is not op and model and functions:
        message = f"@{shortened(functions[0])} is already a {model} entry point"
        related = (Related(first, None, "it is declared here"),)
        yield Problem(DUPLICATE_ENTRY_POINT, message, op.parsed.span_of("fn"), related=related)


def _is_imported(function: ParsedOp) -> bool:
    linkage = function.attributes.get("linkage_attributes")
    kind = linkage.entries.get("linkage_type") if isinstance(linkage, RecordAttr) else None
    return isinstance(kind, EnumAttr) and kind.names == ("Import",)


@context_rule("func", when=lambda op: not _is_imported(op))
def function_has_a_body(op: Statement, context: Context) -> Iterator[Problem]:
    has_body = op.regions and (op.parsed.bindings or context.blocks(op.regions[0]))
    if not has_body and _is_in_spirv_module(op, context):
        remedy = ", or the linkage type Import" if release_changes.IMPORTED_FUNCTIONS.has(op.parsed.dialect) else ""
        yield Problem(MISSING_BODY, f"a function in a module needs a body{remedy}", op.parsed.span_of("sym_name"))


def symbol_type(definition: ParsedOp) -> Type:
    """The type of a global variable or a specialization constant."""
    return definition.type_attribute("default_value" if definition.key == "SpecConstant" else "type")


_REFERENCES = {
    "mlir.addressof": ("variable", ("GlobalVariable",)),
    "mlir.referenceof": ("spec_const", ("SpecConstant", "SpecConstantComposite")),
}


@context_rule(*_REFERENCES)
def reference_has_its_symbols_type(op: Statement, context: Context) -> Iterator[Problem]:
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
            yield Problem(
                INCONSISTENT_TYPES,
                message,
                result_span(op.parsed),
                related=defined_here(found),
                duplicate_key=duplicate_key,
            )
