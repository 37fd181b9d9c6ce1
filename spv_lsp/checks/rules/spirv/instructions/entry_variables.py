"""The variables that one entry point cannot have together, by the rules of SPIR-V and of Vulkan."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Condition,
    Context,
    ParsedOp,
    Problem,
    Related,
    Span,
    Statement,
    context_rule,
    defined_here,
    listing,
)
from spv_lsp.checks.codes.environments import BUILT_IN_DECLARATION, CONFLICTING_VARIABLES, standalone
from spv_lsp.checks.queries import (
    FINISHED,
    INPUT_AND_OUTPUT,
    VULKAN,
    block_of,
    built_ins_of,
    has_decoration,
    pointer_of,
    storage_class_of,
    variable_name,
)
from spv_lsp.checks.queries.module_head import before, requiring
from spv_lsp.semantics.global_uses import entry_points_by_use, listed_variables
from spv_lsp.semantics.module import interface_of

_AT_MOST_ONE: dict[str, tuple[str, Condition]] = {
    "PushConstant": (standalone("OpVariable-06673"), VULKAN),
    "IncomingRayPayloadKHR": (standalone("IncomingRayPayloadKHR-04700"), VULKAN),
    "HitAttributeKHR": (standalone("HitAttributeKHR-04702"), VULKAN),
    "IncomingCallableDataKHR": (standalone("IncomingCallableDataKHR-04706"), VULKAN),
    "TaskPayloadWorkgroupEXT": ("SPV_EXT_mesh_shader", FINISHED),
}
_MOST_NAMED = 3
_SHARED_BLOCKS = "WorkgroupMemoryExplicitLayoutKHR"


def _item(entry: ParsedOp, variable: Statement) -> Span | None:
    """Where an entry point lists a variable."""
    symbol = variable.parsed.symbol
    return next((item.span for item in interface_of(entry) if symbol and item.name == symbol.name), None)


def _too_many(storage_class: str, variables: list[Statement]) -> tuple[str, tuple[Related, ...]]:
    names = [variable_name(variable.parsed) for variable in variables[:_MOST_NAMED]]
    names += [f"{len(variables) - _MOST_NAMED} more"] * (len(variables) > _MOST_NAMED)
    message = f"an entry point has at most one variable in {storage_class}, but this one has {listing(names, 'and')}"
    related = tuple(note for variable in variables[:_MOST_NAMED] for note in defined_here(variable))
    return f"{message}; make them members of one struct", related


def _listed_in(entry: Statement, context: Context) -> dict[str | None, list[Statement]]:
    """By storage class."""
    found: dict[str | None, list[Statement]] = {}
    for variable in listed_variables(entry, context):
        found.setdefault(storage_class_of(variable.parsed), []).append(variable)
    return found


@context_rule("EntryPoint", emits=[CONFLICTING_VARIABLES], when=interface_of)
def conflicting_variables(op: Statement, context: Context) -> Iterator[Problem]:
    listed = _listed_in(op, context)
    for storage_class, (rule, condition) in _AT_MOST_ONE.items():
        if len(variables := listed.get(storage_class, [])) > 1:
            message, related = _too_many(storage_class, variables)
            span = _item(op.parsed, variables[1])
            yield CONFLICTING_VARIABLES.at(span, message, spec=rule, related=related, only_in=condition)
    if fault := _shared_block_fault(listed.get("Workgroup", [])):
        yield CONFLICTING_VARIABLES.at(
            _item(op.parsed, fault[0]),
            fault[1],
            spec="SPV_KHR_workgroup_memory_explicit_layout",
            related=defined_here(fault[0]),
            only_in=requiring(_SHARED_BLOCKS),
        )


def _shared_block_fault(variables: list[Statement]) -> tuple[Statement, str] | None:
    blocks = dict.fromkeys(variable for variable in variables if block_of(pointer_of(variable.parsed)))
    for variable in variables if blocks else ():
        name = variable_name(variable.parsed)
        if variable not in blocks:
            return variable, f"{name} is no Block, unlike another variable of this entry point in Workgroup"
        if len(blocks) > 1 and not has_decoration(variable.parsed, "Aliased"):
            return variable, f"{name} shares its memory with the other Blocks in Workgroup, so it needs 'aliased'"
    return None


@context_rule("module", emits=[CONFLICTING_VARIABLES], when=lambda op: op.is_spirv and op.regions, only_in=VULKAN)
def conflicting_variables_in_use(op: Statement, context: Context) -> Iterator[Problem]:
    """Before SPIR-V 1.4 an entry point does not list its push constants."""
    for variables, entries in entry_points_by_use(op, context, "PushConstant"):
        for entry in entries if len(variables) > 1 else ():
            if len(_listed_in(entry.op, context).get("PushConstant", ())) < 2:
                message, related = _too_many("PushConstant", variables)
                yield CONFLICTING_VARIABLES.at(entry.op.parsed.span_of("fn"), message, related=related, at=entry.op)


@context_rule("EntryPoint", emits=[BUILT_IN_DECLARATION], when=interface_of)
def built_in_declaration_twice(op: Statement, context: Context) -> Iterator[Problem]:
    owners: dict[tuple[str | None, str], Statement] = {}  # by storage class and built-in
    structs: dict[str | None, Statement] = {}
    for item in interface_of(op.parsed):
        variable = context.symbol(op, item.name)
        storage_class = storage_class_of(variable.parsed) if variable else None
        if variable is None or storage_class not in INPUT_AND_OUTPUT:
            continue
        for declared in built_ins_of(variable.parsed):
            if declared.struct and structs.setdefault(storage_class, variable) is not variable:
                message = f"an entry point has one struct of built-ins in {storage_class}, and this is its second"
                yield BUILT_IN_DECLARATION.at(item.span, message, related=defined_here(structs[storage_class]))
                break
            if declared.struct and item.span != _item(op.parsed, variable):
                # From SPIR-V 1.4 on, any variable that is listed twice is reported as such.
                message = f"{variable_name(variable.parsed)} is a struct of built-ins, so it may be listed only once"
                yield BUILT_IN_DECLARATION.at(item.span, message, only_in=before((1, 4)))
                break
            if first := owners.get((storage_class, declared.name)):
                # From SPIR-V 1.4 on, any variable that is listed twice is reported as such.
                is_repeated = first is variable and item.span != _item(op.parsed, variable)
                yield BUILT_IN_DECLARATION.at(
                    item.span,
                    f"this entry point already has the built-in {declared.name}, in {variable_name(first.parsed)}",
                    spec=standalone("OpEntryPoint-09658" if storage_class == "Input" else "OpEntryPoint-09659"),
                    related=defined_here(first),
                    only_in=VULKAN & before((1, 4)) if is_repeated else VULKAN,
                )
                break
            owners[storage_class, declared.name] = variable
