"""The stages in which a device has subgroup operations."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import Context, ParsedOp, Problem, Related, Statement, context_rule
from spv_lsp.checks.api.problem import Stop
from spv_lsp.checks.codes.target import MISSING_FEATURE
from spv_lsp.checks.queries.device_shortfalls import some_devices
from spv_lsp.devices.device import Device
from spv_lsp.semantics.call_graph import function_around, route_to, stages_of


def _is_subgroup_operation(op: ParsedOp) -> bool:
    return op.is_spirv and op.key.startswith("GroupNonUniform") and op.keyword("execution_scope") == "Subgroup"


def _lacked_property(device: Device, op: ParsedOp, model: str) -> str | None:
    stages, quad_stages = device.limits.subgroup_stages, device.limits.quad_stages
    if stages is not None and model not in stages:
        return "subgroupSupportedStages"
    if "Quad" in op.key and quad_stages is not None and model not in quad_stages:
        return "subgroupQuadOperationsInAllStages"
    return None


@context_rule(emits=[MISSING_FEATURE], when=_is_subgroup_operation)
def missing_feature_of_subgroup_stage(op: Statement, context: Context) -> Iterator[Problem]:
    function = function_around(op) if context.devices else None
    if function is None:
        return
    among = context.devices_for(op)
    for model, stage in {stage.model: stage for stage in stages_of(function, context)}.items():
        lacks = {device: name for device in among.devices if (name := _lacked_property(device, op.parsed, model))}
        if not lacks:
            continue
        names = " and ".join(dict.fromkeys(lacks.values()))
        wanted = f"subgroup operations in {model} shaders ({names})"
        entry = route_to(function, stage, context)[0]
        problem = MISSING_FEATURE.at(
            None,
            f"{op.parsed.name} needs {wanted}, which {some_devices(list(lacks), among, 'lack{s}')}",
            related=(Related(entry, entry.parsed.span_of("execution_model"), "this entry point reaches it"),),
            duplicate_key=(entry, names),
        )
        yield replace(problem, stops=tuple(Stop(device, wanted) for device in lacks))
