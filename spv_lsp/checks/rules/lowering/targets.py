"""Passes that do not find the target that their kernel was written for, and so convert it for MLIR's default.

That default is `#spirv.vce<v1.0, [Shader], []>`, which has no buffers. A preset or a device is known only to us.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from spv_lsp.checks.api import Code, Finding, Fix, ParsedOp, Severity, Statement, TargetScope, target_rule
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS
from spv_lsp.checks.queries.lowering import kernel_holder, targets_to_convert_for
from spv_lsp.checks.queries.missing_passes import PassProblem, needing
from spv_lsp.lowering.conversion import lowering_of
from spv_lsp.lowering.route import Route, route_of
from spv_lsp.lowering.short_target import APIS, default_of_mlir, open_target, short_triple
from spv_lsp.model.attributes import RecordAttr
from spv_lsp.pipeline.model import Pass
from spv_lsp.pipeline.passes import DIALECT_CONVERSIONS, LOWER_ABI, READ_LISTED_TARGETS, reads_listed_targets
from spv_lsp.targets.attached import attaching
from spv_lsp.targets.target import Target, api_of, attribute_target
from spv_lsp.targets.triple_edits import target_env_edit
from spv_lsp.text.source import Source

MISSING_TARGET = Code(
    "missing-target",
    Severity.INFORMATION,
    """The conversion finds no target for this kernel, so it takes MLIR's default, which has no buffers, and
    --spirv-lower-abi-attrs then refuses the result. The settings `target` and `devices` are known only to spv-lsp. It
    is an error if your pipeline is known. The fix writes a target with just what the kernel requires.""",
    spec=["SPIR-V dialect"],
)


@target_rule(emits=[MISSING_TARGET])
def missing_target(scope: TargetScope) -> Iterator[Finding]:
    holder = kernel_holder(scope)
    route = route_of(holder, None)
    if not holder or not route.conversion or attribute_target(holder) != ():
        return
    dialect, ops = holder.parsed.dialect, list(scope.groups.values())
    models = targets_to_convert_for(scope)
    is_listed = bool(models) and ("targets" in holder.parsed.attributes or models[0].is_attached)
    if is_listed and reads_listed_targets(route.conversion, route.release):
        return
    if route.pipeline and route.pipeline.is_from_run_lines and not _fails_without_target(ops, route):
        return
    if is_listed:
        cause = f"--{route.conversion.name} of MLIR {dialect.release} does not read the module's list of targets"
    elif scope.op is not holder:
        cause = f"--{route.conversion.name} does not see a target on a gpu.func"
    else:
        cause = "MLIR finds no target for this kernel" + (f" (it does not know {_whose(models[0])})" if models else "")
    unless = "" if route.pipeline else ", unless a pass of yours does"
    message = f"{cause}, so it converts for a default that has no buffers; give the module a spirv.target_env{unless}"
    is_decided = len(models) == 1 or is_listed
    models = models[:1] if is_listed else models or tuple(open_target(api, dialect) for api in _likely_apis(ops))
    passes: tuple[Pass, ...] = ()
    if READ_LISTED_TARGETS.has(dialect) and len(models) == 1:
        passes = (attaching(short_triple(ops, route, models[0], is_decided), api_of(None, models[0])),)
    severity = Severity.ERROR if route.pipeline else Severity.INFORMATION
    fixes = partial(_writing_target, ops, route, models, is_decided)
    spec = MISSING_TARGET.spec[0]
    yield holder, PassProblem(MISSING_TARGET.name, message, None, severity, spec=spec, fixes=fixes, passes=passes)


def _whose(model: Target) -> str:
    return f"the preset {model.preset}" if model.preset else "spv-lsp's settings"


def _likely_apis(ops: Sequence[ParsedOp]) -> Sequence[str]:
    """Vulkan needs a workgroup size, and OpenCL takes it at the launch."""
    abis = [op.attributes.get("spirv.entry_point_abi") for op in ops]
    has_size = any(isinstance(abi, RecordAttr) and "workgroup_size" in abi.entries for abi in abis)
    return APIS[:1] if has_size else APIS


def _fails_without_target(ops: Sequence[ParsedOp], route: Route) -> bool:
    if any(later.name == LOWER_ABI for later in route.after):
        return True
    default = default_of_mlir(ops[0].dialect)
    return not all(_converts_for(op, default) for op in ops)


def _converts_for(op: ParsedOp, target: Target) -> bool:
    lowering = lowering_of(op, target)
    return not lowering or all(target.meets(use.requirement) for use in lowering.uses if use.source == "lowering")


def _writing_target(
    ops: Sequence[ParsedOp], route: Route, models: Sequence[Target], is_decided: bool, holder: Statement, _: Source
) -> Iterator[Fix]:
    """A gpu.launch cannot carry a target, so the module around it does."""
    module = next((op for op in (holder, *holder.ancestors()) if op.parsed.key.endswith("module")), None)
    for model in models if module else ():
        triple, api = short_triple(ops, route, model, is_decided), api_of(None, model)
        size = f"subgroup_size = {model.limits.subgroup_size}" if model.limits.subgroup_size else ""
        named = f"api={api}, " if api else ""
        text = f"#spirv.target_env<{triple}, {named}#spirv.resource_limits<{size}>>"
        if edit := target_env_edit(module or holder, text):
            title = f"Write the {f'{api} ' if api else ''}target that the kernel requires"
            yield Fix(title, (edit,), preferred=len(models) == 1)


@target_rule(emits=[NEEDS_EARLIER_PASS])
def needs_earlier_pass_with_target(scope: TargetScope) -> Iterator[Finding]:
    """A dialect's own conversion looks for the attribute spirv.target_env, on the op that it runs on and above."""
    holder = kernel_holder(scope)
    route = route_of(holder, None)
    early = [earlier for earlier in route.before if earlier.name in DIALECT_CONVERSIONS]
    if not holder or not route.conversion or not (early or "targets" in holder.parsed.attributes):
        return
    target = next(iter(targets_to_convert_for(scope)), None)
    if not target or not (target.owner or target.is_attached):
        return
    for group, op in scope.groups.items():
        converter = route.converter_of(op.key)
        if converter is None and not route.pipeline and op.key.startswith("math."):
            converter = Pass("convert-math-to-spirv", anchors=("gpu.module",))
        if converter is None or converter is route.conversion:
            continue
        seen = route.target_seen_by(converter, holder) or default_of_mlir(op.dialect)
        if seen.listed != target.listed and _fares_worse(op, seen, target):
            is_on_module = target.owner is holder and "targets" not in holder.parsed.attributes
            way = f"nest it, as in gpu.module({converter.name})" if is_on_module else "write it as spirv.target_env"
            message = f"--{converter.name} does not see the kernel's target, which {op.key} needs; {way}"
            yield group.earliest(1)[0], needing((), None, message, route, duplicate_key=(holder, converter.name))


def _fares_worse(op: ParsedOp, seen: Target, target: Target) -> bool:
    """Whether the op converts for its target, but not, or not to the same, for the one that a pass sees."""
    wanted, given = lowering_of(op, target), lowering_of(op, seen)
    if not wanted or not given or wanted.refusal or not _converts_for(op, target):
        return False
    sets = [{name.split(".")[1] for name in one.ops} & {"GL", "CL"} for one in (wanted, given)]
    return bool(given.refusal or given.emulated - wanted.emulated or sets[0] != sets[1]) or not _converts_for(op, seen)
