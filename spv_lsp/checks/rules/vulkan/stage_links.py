"""One stage's inputs against the outputs of the stage before it."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, Context, Problem, Related, Severity, Statement, context_rule, shown
from spv_lsp.checks.queries import VULKAN, content_of, variable_name
from spv_lsp.checks.queries.entry_interface import EntryInterface, interface_of_entry
from spv_lsp.checks.queries.stage_links import earlier_stage, links
from spv_lsp.model.types import FloatType, IntegerType, Type, same, scalar_of
from spv_lsp.semantics.module import entry_points, interface_of

UNMATCHED_INPUT = Code(
    "unmatched-input",
    Severity.WARNING,
    """Each input of a stage takes its value from the output of the stage before it that has the same location and
    component, and the same kind and width of number. A mesh shader's payload comes from the task shader. This is
    checked where a module has just one entry point for each of the two stages.""",
    spec=[
        "VUID-RuntimeSpirv-OpEntryPoint-08743",
        "VUID-RuntimeSpirv-OpEntryPoint-07754",
        "VUID-RuntimeSpirv-MeshEXT-10883",
    ],
)
_PAYLOAD = "TaskPayloadWorkgroupEXT"


@context_rule("EntryPoint", emits=[UNMATCHED_INPUT], when=interface_of, only_in=VULKAN)
def unmatched_input(op: Statement, context: Context) -> Iterator[Problem]:
    is_later_stage = op.parsed.keyword("execution_model") not in ("GLCompute", "Vertex", "Kernel")
    entry = interface_of_entry(op, context) if is_later_stage and len(entry_points(op, context)) > 1 else None
    if entry is None:
        return
    blamed = set()
    for slot, reader, writer, earlier in links(entry, context):
        if reader.variable in blamed or (writer and _are_alike(reader.type, writer.type)):
            continue
        blamed.add(reader.variable)
        variable, stage = reader.variable.parsed, f"the {earlier.model} shader @{earlier.name}"
        component = f", component {slot.component}" if slot.component else ""
        reads = f"{variable_name(variable)} reads location {slot.location}{component}"
        if writer is None:
            message = f"{reads}, but {stage} has no {'patch ' * slot.is_patch}output there"
            note = Related(earlier.op, earlier.span, "it lists its outputs here")
        else:
            message = f"{reads} as {shown(reader.type)}, but {stage} gives {shown(writer.type)}"
            note = Related(writer.variable, writer.variable.parsed.span_of("type"), "this is the output")
        span = variable.span_of("type") if writer else variable.symbol.span if variable.symbol else None
        rule = UNMATCHED_INPUT.spec[bool(writer)]
        yield UNMATCHED_INPUT.at(span, message, spec=rule, at=reader.variable, related=(note,))
    yield from _of_payload(entry, context)


def _are_alike(read: Type, written: Type) -> bool:
    """The signs of integers do not count. A struct is not looked into."""
    first, second = scalar_of(read), scalar_of(written)
    if isinstance(first, IntegerType | FloatType) and isinstance(second, IntegerType | FloatType):
        return (first.kind, first.width) == (second.kind, second.width)
    return True


def _of_payload(mesh: EntryInterface, context: Context) -> Iterator[Problem]:
    task = earlier_stage(mesh, context) if mesh.model == "MeshEXT" else None
    for variable in mesh.variables_in(_PAYLOAD) if task else ():
        content = content_of(variable.parsed)
        if task and not any(same(content, content_of(given.parsed)) for given in task.variables_in(_PAYLOAD)):
            yield UNMATCHED_INPUT.at(
                variable.parsed.span_of("type"),
                f"the task shader @{task.name} passes no payload of the type {shown(content)}",
                spec=UNMATCHED_INPUT.spec[2],
                at=variable,
                related=(Related(task.op, task.span, "it lists its variables here"),),
            )
