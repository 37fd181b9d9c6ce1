"""Which output of one stage feeds an input of the next.

The host chooses the entry points of a pipeline. Only where a module has just one of each stage do we take them to
belong together.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.checks.queries.entry_interface import EntryInterface, interface_of_entry
from spv_lsp.checks.queries.locations import COMPONENTS, component_count, located_type, slots_of
from spv_lsp.checks.queries.stage_variables import is_built_in, is_patch
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.types import StructType, Type, VectorType
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.module import entry_points, module_body
from spv_lsp.targets.buffer_layout import arrays_around

# The stages that can come right before each, the nearest first.
_EARLIER = {
    "TessellationControl": ("Vertex",),
    "TessellationEvaluation": ("TessellationControl",),
    "Geometry": ("TessellationEvaluation", "Vertex"),
    "Fragment": ("Geometry", "TessellationEvaluation", "Vertex", "MeshEXT"),
    "MeshEXT": ("TaskEXT",),
}
_MOST_LOCATIONS = 256  # far more than any device has


class Slot(NamedTuple):
    location: int
    component: int
    is_patch: bool


class Occupant(NamedTuple):
    variable: Statement
    type: Type  # of the variable or of its member, without the arrays around it


def earlier_stage(entry: EntryInterface, context: Context) -> EntryInterface | None:
    body = module_body(entry.op) if entry.model in _EARLIER else None
    entries = _only_entries(body.owner, context) if body and body.owner else {}
    model = next((model for model in _EARLIER.get(entry.model, ()) if model in entries), None)
    is_ambiguous = None in entries or {"Vertex", "MeshEXT"} <= entries.keys()
    skips_tessellation = model == "Vertex" and "TessellationControl" in entries.keys() - {entry.model}
    earlier = (
        entries[model] if model and entries.get(entry.model) and not (is_ambiguous or skips_tessellation) else None
    )
    return interface_of_entry(earlier, context) if earlier else None


def occupants(entry: EntryInterface, storage_class: str, context: Context) -> dict[Slot, Occupant] | None:
    """Of its inputs or of its outputs. None while one of them is at fault, or has no location."""
    occupied: dict[Slot, Occupant] = {}
    for variable in entry.variables_in(storage_class):
        op = variable.parsed
        if is_built_in(op):
            continue
        slots, whole = slots_of(op, entry.model), located_type(op, entry.model)
        if not slots or not context.is_valid(op):
            return None
        for locations, components, member in slots:
            part = whole.members[member].type if member is not None and isinstance(whole, StructType) else whole
            inner = arrays_around(part)[1]
            if not 0 < (component_count(inner) or 0) <= COMPONENTS:  # which components it takes differs by location
                components = range(COMPONENTS if storage_class == "Output" else 1)
            places = ((location, component) for location in locations[:_MOST_LOCATIONS] for component in components)
            occupied |= {Slot(*place, is_patch(op)): Occupant(variable, inner) for place in places}
    return occupied


def links(entry: EntryInterface, context: Context) -> Iterator[tuple[Slot, Occupant, Occupant | None, EntryInterface]]:
    """Each component of an input, with the output that lies in it, and the stage that this would belong to."""
    earlier = earlier_stage(entry, context) if entry.model != "MeshEXT" else None
    outputs = occupants(earlier, "Output", context) if earlier else None
    if earlier and outputs is not None:
        for slot, reader in (occupants(entry, "Input", context) or {}).items():
            yield slot, reader, outputs.get(slot), earlier


def longer_outputs(entry: EntryInterface, context: Context) -> Iterator[tuple[Statement, str]]:
    """Each input that is a shorter vector than the output that feeds it, with those words."""
    shorter = {
        reader.variable: f"an input of {reader.type} from an output of {writer.type}"
        for _, reader, writer, _ in links(entry, context)
        if writer and isinstance(writer.type, VectorType) and isinstance(reader.type, VectorType)
        if writer.type.length > reader.type.length
    }
    return iter(shorter.items())


@query
def _only_entries(module: Statement, context: Context) -> dict[str | None, Statement | None]:
    """By execution model, or by None if that is misspelt. None stands for several."""
    entries: dict[str | None, Statement | None] = {}
    for op in entry_points(module, context):
        model = op.parsed.keyword("execution_model") if context.is_valid(op.parsed) else None
        entries[model] = None if model in entries else op
    return entries
