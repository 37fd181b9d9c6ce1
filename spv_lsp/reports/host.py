"""What the host program must enable for one module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spv_lsp.checks.queries.device_uses import broadcast_uses, depends_on_stage, entry_uses, stage_uses
from spv_lsp.checks.queries.entry_interface import EntryInterface
from spv_lsp.checks.queries.layout_faults import Buffer, buffers_of, first_fault, layout_gap
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.lowering.device_uses import device_uses_under
from spv_lsp.reports.minimal_triple import Requirements
from spv_lsp.requirements.features import FeatureRequirement, FeatureUse
from spv_lsp.requirements.host import HostRequirements, host_requirements
from spv_lsp.requirements.solving import grown
from spv_lsp.semantics.context import Context
from spv_lsp.semantics.view import Op
from spv_lsp.targets.buffer_layout import SCALAR, STD430, standard_rules
from spv_lsp.targets.requirement import Requirement, RequirementUse, at_least, capability, extension
from spv_lsp.targets.target import api_of, requires_of
from spv_lsp.targets.triple import Triple

_RELAXED = FeatureRequirement("Vulkan", "VK_KHR_relaxed_block_layout", extension="VK_KHR_relaxed_block_layout")
_STD430 = FeatureRequirement("Vulkan", "uniformBufferStandardLayout", extension="VK_KHR_uniform_buffer_standard_layout")
_SCALAR = FeatureRequirement("Vulkan", "scalarBlockLayout", extension="VK_EXT_scalar_block_layout")
_FULL_SUBGROUPS = FeatureRequirement("Vulkan", "computeFullSubgroups", extension="VK_EXT_subgroup_size_control")


def host_requirements_of(
    minimal: Requirements, entries: Sequence[EntryInterface], context: Context
) -> HostRequirements | None:
    """For the minimal triple, with whatever the module's `requires` declares beyond it."""
    module = minimal.module
    api = api_of(module, minimal.target)
    if api not in ("Vulkan", "OpenCL"):
        return None
    uses_of = device_uses_under(module, minimal.target, api)
    uses = [use for op in minimal.samples for use in uses_of(op)]
    uses += [use for entry in entries for _, use in entry_uses(entry, context)]
    uses += _uses_in_context(module, context) if api == "Vulkan" else ()
    declared = _declared(minimal)
    triple = _spelt_out(declared, [use.requirement for use in uses if isinstance(use, RequirementUse)])
    features = [(use.requirement, use.subject) for use in uses if isinstance(use.requirement, FeatureRequirement)]
    if "CooperativeMatrixKHR" in triple.capabilities and triple.version < (1, 6):
        features.append((_FULL_SUBGROUPS, "cooperative matrices, whose pipeline must require full subgroups"))
    return host_requirements(api, triple, [*features, *_layout_features(module)])._replace(triple=declared)


def _declared(minimal: Requirements) -> Triple:
    written, least = requires_of(minimal.module), minimal.triple
    base = written.listed if written and written.is_whole else replace(least, capabilities=(), extensions=())
    own = [capability(name) for name in least.capabilities if name != "Linkage"]  # a pass may yet add an entry point
    return grown(base, [at_least(least.version), *own, *map(extension, least.extensions)])


def _spelt_out(declared: Triple, requirements: list[Requirement]) -> Triple:
    """Int64Atomics implies Int64 in SPIR-V, but the host must enable the feature of each."""
    triple = grown(declared, requirements)
    unlisted = (wanted.names for wanted in requirements if set(wanted.names).isdisjoint(triple.capabilities))
    implied = (next((name for name in names if name in triple.implied), None) for names in unlisted)
    return replace(triple, capabilities=(*triple.capabilities, *dict.fromkeys(filter(None, implied))))


def _uses_in_context(module: Statement, context: Context) -> Iterator[FeatureUse]:
    for op in Op(module, context).walk():
        if op.parsed.is_verifiable and depends_on_stage(op.parsed):
            yield from (use for use, _ in stage_uses(op.statement, context))
            yield from broadcast_uses(op.statement, context) if op.key == "GroupNonUniformBroadcast" else ()


def _layout_features(module: Statement) -> Iterator[tuple[FeatureRequirement, str]]:
    variables = (one for region in module.regions for one in region.members.get("GlobalVariable", ()))
    for op in (variable.parsed for variable in sorted(variables, key=order)):
        if op.is_verifiable and op.symbol:
            requirements = (requirement for buffer in buffers_of(op) for requirement in _least_for(buffer))
            yield from ((requirement, f"the layout of @{op.symbol.name}") for requirement in requirements)


def _least_for(buffer: Buffer) -> list[FeatureRequirement]:
    """The least that makes a buffer's layout valid. Nothing for a standard layout, or for one that nothing allows."""
    if buffer.storage_class == "Workgroup" or layout_gap(buffer):
        return []
    standard = standard_rules(buffer.storage_class)
    ways = [
        (standard, []),
        (standard._replace(is_relaxed=True), [_RELAXED]),
        (STD430, [_STD430]),
        (SCALAR, [_SCALAR]),
    ]
    return next((requirements for rules, requirements in ways if not first_fault(buffer.type, rules)), [])
