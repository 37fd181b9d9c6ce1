"""What the host program must enable for one module."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.analysis import Analysis
from spv_lsp.checks.queries.layout_faults import Buffer, buffers_of, first_fault, layout_gap
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.reports.minimal_triple import Requirements
from spv_lsp.requirements.host import HostRequirements, host_requirements
from spv_lsp.requirements.judging import device_circumstances, specified_under
from spv_lsp.requirements.of_features import FeatureRequirement, feature_uses_of
from spv_lsp.requirements.solving import grown
from spv_lsp.targets.buffer_layout import SCALAR, STD430, standard_rules
from spv_lsp.targets.target import api_of, requires_of, target_of

_RELAXED = FeatureRequirement("Vulkan", "VK_KHR_relaxed_block_layout", extension="VK_KHR_relaxed_block_layout")
_STD430 = FeatureRequirement("Vulkan", "uniformBufferStandardLayout", extension="VK_KHR_uniform_buffer_standard_layout")
_SCALAR = FeatureRequirement("Vulkan", "scalarBlockLayout", extension="VK_EXT_scalar_block_layout")


def host_requirements_of(analysis: Analysis, found: Requirements) -> HostRequirements | None:
    """For what the module will declare: its `requires`, mended, or else the minimal triple."""
    module, written = found.module, requires_of(found.module)
    api = api_of(module, target_of(module, analysis.default_target))
    if api not in ("Vulkan", "OpenCL"):
        return None
    facts = device_circumstances(module, api)
    base = written.listed if written and written.is_whole else found.triple
    triple = grown(base, [use.requirement for op in found.samples for use in specified_under(op, facts)])
    if "Linkage" in found.triple.capabilities and not (written and "Linkage" in written.listed.capabilities):
        triple = triple.without("Linkage")  # a later pass may yet add an entry point
    uses = (use for op in found.samples for use in feature_uses_of(op))
    features = [(use.requirement, use.subject) for use in uses if isinstance(use.requirement, FeatureRequirement)]
    return host_requirements(api, triple, [*features, *_layout_features(module)])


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
