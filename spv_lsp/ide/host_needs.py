"""What the host program must enable for one module."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.analysis import Analysis
from spv_lsp.checks.queries.layout import SCALAR, STD430, standard_rules
from spv_lsp.checks.queries.layout_faults import Buffer, buffers_of, first_fault, layout_gap
from spv_lsp.ide.requirements import Requirements
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.targets.feature_uses import FeatureNeed, feature_uses_of
from spv_lsp.targets.host import HostNeeds, host_needs
from spv_lsp.targets.solving import grown
from spv_lsp.targets.target import api_of, requires_of, target_of
from spv_lsp.targets.verdicts import device_circumstances, specified_under

_RELAXED = FeatureNeed("Vulkan", "VK_KHR_relaxed_block_layout", extension="VK_KHR_relaxed_block_layout")
_STD430 = FeatureNeed("Vulkan", "uniformBufferStandardLayout", extension="VK_KHR_uniform_buffer_standard_layout")
_SCALAR = FeatureNeed("Vulkan", "scalarBlockLayout", extension="VK_EXT_scalar_block_layout")


def host_needs_of(analysis: Analysis, found: Requirements) -> HostNeeds | None:
    """For what the module will declare: its `requires`, mended, or else the minimal triple."""
    module, written = found.module, requires_of(found.module)
    api = api_of(module, target_of(module, analysis.default_target))
    if api not in ("Vulkan", "OpenCL"):
        return None
    facts = device_circumstances(module, api)
    base = written.listed if written and written.is_whole else found.triple
    triple = grown(base, [use.need for op in found.samples for use in specified_under(op, facts)])
    if "Linkage" in found.triple.capabilities and not (written and "Linkage" in written.listed.capabilities):
        triple = triple.without("Linkage")  # a later pass may yet add an entry point
    uses = (use for op in found.samples for use in feature_uses_of(op))
    features = [(use.need, use.subject) for use in uses if isinstance(use.need, FeatureNeed)]
    return host_needs(api, triple, [*features, *_layout_features(module)])


def _layout_features(module: Statement) -> Iterator[tuple[FeatureNeed, str]]:
    variables = (one for region in module.regions for one in region.members.get("GlobalVariable", ()))
    for op in (variable.parsed for variable in sorted(variables, key=order)):
        if op.is_verifiable and op.symbol:
            needs = (need for buffer in buffers_of(op) for need in _least_for(buffer))
            yield from ((need, f"the layout of @{op.symbol.name}") for need in needs)


def _least_for(buffer: Buffer) -> list[FeatureNeed]:
    """The least that makes a buffer's layout valid. Nothing for a standard layout, or for one that nothing allows."""
    if buffer.storage_class == "Workgroup" or layout_gap(buffer.type):
        return []
    standard = standard_rules(buffer.storage_class)
    ways = [
        (standard, []),
        (standard._replace(is_relaxed=True), [_RELAXED]),
        (STD430, [_STD430]),
        (SCALAR, [_SCALAR]),
    ]
    return next((needs for rules, needs in ways if not first_fault(buffer.type, rules)), [])
