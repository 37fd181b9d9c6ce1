"""Work out the passes that take a text to a spirv.module which is ready to serialize.

The checks already know: without a pipeline, each op that needs a further pass gets a problem that holds it. So those
passes are put together, in an order that works. If one of them changes what the other ops go through, as a target
does that the pipeline attaches, the text is checked again under the result.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.checks.codes.lowering import INVALID_AFTER_LOWERING
from spv_lsp.checks.queries.lowering import holder_of_kernels
from spv_lsp.checks.queries.missing_passes import PassProblem
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.lowering.conversion import side_of
from spv_lsp.lowering.route import Place, route_of
from spv_lsp.lowering.table import FIRST_RELEASE
from spv_lsp.pipeline import passes as known
from spv_lsp.pipeline.model import Pass, Pipeline
from spv_lsp.reports.minimal_triple import modules_of
from spv_lsp.requirements.groups import sample
from spv_lsp.targets.requirement import capability
from spv_lsp.targets.target import attribute_target, requires_of, target_of, target_scope_of
from spv_lsp.text.source import Position

_ON_THE_TOP_MODULE = (known.SINKING, known.OUTLINING, known.ATTACH_TARGET)
_CONVERSIONS = (known.GPU_TO_SPIRV, *known.ALL_TO_SPIRV)
_CALL_FOR_ANOTHER_LOOK = (known.ATTACH_TARGET, *_CONVERSIONS)
_ONCE_FOR_ALL_KERNELS = (known.ATTACH_TARGET, known.ENTRY_POINT_ABI)


class NoPipeline(NamedTuple):
    reason: str
    op: str | None = None  # that stands in the way
    position: Position | None = None
    attempt: Pipeline | None = None  # with the passes that the other ops need, so that it fails only at that op


class _Proposal(NamedTuple):
    """A pipeline under which the text has to be checked again."""

    pipeline: Pipeline | None
    chosen: frozenset[Pass]


def pipeline_to_spirv(analysis: Analysis) -> Pipeline | NoPipeline:
    """The known pipeline without the passes that serialize the SPIR-V or lower the host, or else the derived one."""
    pipeline = analysis.pipeline
    if pipeline is None or known.UNREAD_FLAGS in pipeline.passes:
        return derive_pipeline(analysis)
    if not pipeline.reaches_spirv and not _has_unknown_pass(pipeline):
        return derive_pipeline(analysis)
    last = max((index for index, member in enumerate(pipeline.passes) if member.name.endswith("-to-spirv")), default=-1)
    later = (member for member in pipeline.passes[last + 1 :] if not known.is_for_the_host(member))
    return replace(pipeline, passes=(*pipeline.passes[: last + 1], *later))


def derive_pipeline(analysis: Analysis) -> Pipeline | NoPipeline:
    """Whatever pipeline the text or the settings have."""
    proposal = _Proposal(None, frozenset()) if analysis.pipeline else _propose(analysis, frozenset())
    while isinstance(proposal, _Proposal):  # each round adds a pass
        options = replace(analysis.options, release=analysis.release, follows_run_lines=False)
        with closing(Analysis("".join(analysis.source.lines), replace(options, pipeline=proposal.pipeline))) as again:
            proposal = _propose(again, proposal.chosen)
    return proposal


def quick_derivation(analysis: Analysis) -> Pipeline | NoPipeline | None:
    """The same, or None if that takes another analysis of the text."""
    proposal = None if analysis.pipeline else _propose(analysis, frozenset())
    return None if isinstance(proposal, _Proposal) else proposal


def kernel_holders(analysis: Analysis) -> list[Statement]:
    """Each gpu.module and gpu.launch with code that is bound for SPIR-V, and that is not yet converted."""
    scopes = analysis.checker.usage.groups.items()
    holders = {holder_of_kernels(scope, map(sample, groups.values())) for scope, groups in scopes}
    return sorted((holder for holder in holders if holder and not _is_converted(holder)), key=order)


def _propose(analysis: Analysis, chosen: frozenset[Pass]) -> Pipeline | NoPipeline | _Proposal:
    """`analysis` is under the pipeline that the `chosen` passes make, or under none."""
    added: dict[Pass, Finding] = {}
    refused: list[Finding] = []
    for finding in sorted(filter(_bears_on_pipeline, analysis.checker.problems()), key=lambda found: order(found[0])):
        passes = set(finding[1].passes) - chosen if isinstance(finding[1], PassProblem) else set()
        if not passes:
            refused.append(finding)
        added = dict.fromkeys(passes, finding) | added
    holders, wanted = kernel_holders(analysis), chosen.union(added)
    if refused:
        op, problem = refused[0]
        attempt = _assembled(wanted, holders, analysis) if holders else None
        return _stopped_by(op, problem.message)._replace(attempt=attempt)
    if not holders:
        return _of_spirv_modules(analysis)
    if analysis.release < FIRST_RELEASE:
        return NoPipeline(f"the conversions of MLIR {analysis.release} are not followed")
    for name in _ONCE_FOR_ALL_KERNELS:
        if len(rivals := [member for member in wanted if member.name == name]) > 1:
            op = max((added[rival][0] for rival in rivals if rival in added), key=order)
            return _stopped_by(op, f"--{name} treats all kernels alike, and these differ; give each its own attributes")
    pipeline = _assembled(wanted, holders, analysis)
    is_settled = not added or not any(member.name in _CALL_FOR_ANOTHER_LOOK for member in wanted)
    return pipeline if is_settled else _Proposal(pipeline, wanted)


def _bears_on_pipeline(finding: Finding) -> bool:
    op, problem = finding
    if problem.code == INVALID_AFTER_LOWERING.name:  # of these, only some arguments stop a pass
        return op.parsed.key == "gpu.func" and problem.spec == "SPIR-V dialect"
    if not problem.is_error and not isinstance(problem, PassProblem):
        return False
    is_for_host = not op.parsed.is_spirv and route_of(target_scope_of(op), None).place is Place.HOST
    return not (is_for_host and problem.code in PASS_CODES)


def _assembled(chosen: frozenset[Pass], holders: Sequence[Statement], analysis: Analysis) -> Pipeline:
    conversions = sorted((member for member in chosen if member.name in _CONVERSIONS), key=lambda member: member.name)
    conversion = conversions[-1] if conversions else _usual_conversion(holders, analysis)
    included = known.dialects_converted_by(conversion, analysis.release)
    on_top = [member for name in _ON_THE_TOP_MODULE for member in chosen if member.name == name]
    on_kernels = known.in_working_order(
        member
        for member in chosen
        if member not in (*on_top, *conversions) and known.DIALECT_CONVERSIONS.get(member.name) not in included
    )
    # One holder stands for all that lie in its region and are for its side.
    samples = {(holder.block.region, _is_for_opencl(holder, analysis)): holder for holder in holders}.values()
    depths = dict.fromkeys(map(_modules_around, samples))
    places = dict.fromkeys(_place_of_result(holder, conversion, analysis) for holder in samples)
    return Pipeline(
        (
            *(member._replace(anchors=depth) for depth in depths for member in on_top),
            *(member._replace(anchors=(*depth, "gpu.module")) for depth in depths for member in on_kernels),
            conversion,
            *(Pass(name, anchors=place) for place in places for name in (known.LOWER_ABI, known.UPDATE_VCE)),
        )
    )


def _usual_conversion(holders: Sequence[Statement], analysis: Analysis) -> Pass:
    """With an index of 32 bits a kernel gets addresses of 32 bits, which few OpenCL devices take."""
    targets = (target_of(holder, analysis.default_target) for holder in holders)
    is_wide = all(target and side_of(target) == "kernel" and target.meets(capability("Int64")) for target in targets)
    return known.WITH_WIDE_INDEX if is_wide and analysis.release > FIRST_RELEASE else Pass(known.GPU_TO_SPIRV)


def _place_of_result(holder: Statement, conversion: Pass, analysis: Analysis) -> tuple[str, ...]:
    inside = known.place_of_result(conversion, _is_for_opencl(holder, analysis), analysis.release)
    return (*_modules_around(holder), *inside)


def _is_for_opencl(holder: Statement, analysis: Analysis) -> bool:
    return side_of(target_of(holder, analysis.default_target)) == "kernel"


def _modules_around(op: Statement) -> tuple[str, ...]:
    """As anchors. mlir-opt puts a module of its own around the text, unless that is just one module."""
    around = [outer for outer in op.ancestors() if outer.parsed.key in ("builtin.module", "gpu.module")][::-1]
    top = op.region.chunk.all_blocks[0]
    is_top_written = bool(around) and around[0].parsed.key == "builtin.module" and top.first is top.last
    return tuple(outer.parsed.key for outer in around[is_top_written:])


def _is_converted(holder: Statement) -> bool:
    """The conversion keeps a gpu.module, and puts its result beside or inside it."""
    name = f"__spv__{holder.parsed.symbol.name}" if holder.parsed.symbol else ""
    return any(name in region.symbols.first for region in (holder.region, *holder.regions))


def _of_spirv_modules(analysis: Analysis) -> Pipeline | NoPipeline:
    """For a text that has been converted, or was written as SPIR-V."""
    wanted: dict[Pass, None] = {}
    modules = modules_of(analysis)
    for module in modules:
        ops = map(sample, analysis.checker.targets.groups_in(module))
        names = [known.LOWER_ABI] * any("spirv.entry_point_abi" in op.attributes for op in ops)
        names += [known.UPDATE_VCE] * (requires_of(module) is None)
        if names and not attribute_target(module):
            return _stopped_by(module, f"--{names[0]} needs a spirv.target_env on the module or around it")
        wanted |= dict.fromkeys(Pass(name, anchors=(*_modules_around(module), "spirv.module")) for name in names)
    if not modules:
        return NoPipeline(
            "there is no spirv.module, and no kernel in a gpu.module or a gpu.launch under a SPIR-V target"
        )
    return Pipeline(tuple(sorted(wanted, key=lambda member: (member.anchors, member.name))))


def _has_unknown_pass(pipeline: Pipeline) -> bool:
    return any(member.name not in known.KNOWN for member in pipeline.passes)


def _stopped_by(op: Statement, reason: str) -> NoPipeline:
    return NoPipeline(reason, op.parsed.name or None, op.range().start)
