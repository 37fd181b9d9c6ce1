"""The features of a device that code takes because of its stage, or of where an operand comes from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import Context, Problem, Related, Statement, context_rule
from spv_lsp.checks.codes.target import MISSING_CAPABILITY, MISSING_FEATURE
from spv_lsp.checks.queries.device_shortfalls import device_shortfalls
from spv_lsp.checks.queries.device_uses import (
    broadcast_uses,
    depends_on_stage,
    descriptor_array_uses,
    entry_uses,
    stage_uses,
)
from spv_lsp.checks.queries.entry_interface import interface_of_entry
from spv_lsp.checks.queries.shortfalls import shortfall
from spv_lsp.requirements.descriptors import descriptor_array_in
from spv_lsp.requirements.features import FeatureUse
from spv_lsp.semantics.call_graph import function_around, route_to
from spv_lsp.semantics.module import module_body
from spv_lsp.targets.requirement import RequirementUse


@context_rule(emits=[MISSING_FEATURE], when=depends_on_stage)
def missing_feature_of_stage(op: Statement, context: Context) -> Iterator[Problem]:
    function = function_around(op) if context.devices else None
    for use, stage in stage_uses(op, context) if function else ():
        for problem in _on_devices(op, use, context):
            entry = route_to(function or op, stage, context)[0]
            note = Related(entry, entry.parsed.span_of("execution_model"), "this entry point reaches it")
            yield replace(problem, related=(note,))


@context_rule("GroupNonUniformBroadcast", emits=[MISSING_FEATURE])
def missing_feature_of_broadcast(op: Statement, context: Context) -> Iterator[Problem]:
    for use in broadcast_uses(op, context) if context.devices else ():
        yield from _on_devices(op, use, context)


@context_rule("EntryPoint", emits=[MISSING_FEATURE, MISSING_CAPABILITY])
def missing_feature_of_entry_point(op: Statement, context: Context) -> Iterator[Problem]:
    entry = interface_of_entry(op, context) if context.devices else None
    for place, use in entry_uses(entry, context) if entry else ():
        yield from (replace(problem, at=place) for problem in _on_devices(op, use, context))


@context_rule(
    "GlobalVariable", "AccessChain", "InBoundsAccessChain", emits=[MISSING_CAPABILITY], when=descriptor_array_in
)
def missing_capability_of_descriptor_array(op: Statement, context: Context) -> Iterator[Problem]:
    """Compilers leave these capabilities out of a triple, and drivers go by the feature. So only devices count."""
    preset = context.default_target if context.default_target and context.default_target.preset else None
    for use in descriptor_array_uses(op, context) if context.devices or preset else ():
        yield from _on_devices(op, use, context) if context.devices else ()
        if preset and preset.api == "Vulkan" and context.target(op) is preset and not preset.meets(use.requirement):
            problem = shortfall(use.requirement, preset, use.subject, use.span)
            yield replace(problem, duplicate_key=(module_body(op), use.requirement, preset))


def _on_devices(op: Statement, use: FeatureUse | RequirementUse, context: Context) -> Iterator[Problem]:
    """Each lack is shown once in a module."""
    for problem in device_shortfalls(use.requirement, context.devices_for(op).for_api("Vulkan"), use.subject, use.span):
        yield replace(problem, duplicate_key=(module_body(op), use.requirement))
