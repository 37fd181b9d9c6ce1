"""What --spirv-update-vce gets wrong, or refuses, in a kernel that was converted correctly.

The pass gives a module the least that its ops and types require. It overlooks the entry point's list of variables, and
the built-ins.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api import Finding, Fix, Severity, Statement, TargetScope, TextEdit, listing, target_rule
from spv_lsp.checks.codes.lowering import INVALID_AFTER_LOWERING
from spv_lsp.checks.codes.target import SHORTFALLS
from spv_lsp.checks.queries.lowering import kernel_holder, targets_to_convert_for
from spv_lsp.checks.queries.shortfalls import declaration, shortfall
from spv_lsp.lowering.conversion import side_of
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.route import Route, route_of
from spv_lsp.model.conversion_key import conversion_key_of, is_kernel
from spv_lsp.pipeline.passes import LIST_BUFFERS, UPDATE_VCE
from spv_lsp.requirements.solving import grown
from spv_lsp.targets.requirement import Requirement, RequirementUse, spell
from spv_lsp.targets.target import Target, attached_target
from spv_lsp.targets.triple import Triple
from spv_lsp.text.source import Source

_LISTS_ALL_VARIABLES = (1, 4)
_SUBGROUP_BUILT_INS = ("gpu.subgroup_id", "gpu.subgroup_size", "gpu.num_subgroups", "gpu.lane_id")


@target_rule(emits=[INVALID_AFTER_LOWERING])
def invalid_after_lowering_version(scope: TargetScope) -> Iterator[Finding]:
    route, target = _route_and_target(scope)
    if not target or _other_target_of_result(scope, target) is not None:
        return
    if not target.version or target.version < _LISTS_ALL_VARIABLES:
        return
    if not LIST_BUFFERS.has(target.dialect) or not (user := _first_variable_user(scope, target)):
        return
    deduced = _deduced(scope, route, target)
    if deduced and deduced.version < _LISTS_ALL_VARIABLES:
        message = (
            f"under SPIR-V {spell(target.version)} the entry point lists its buffers, but --{UPDATE_VCE} then chooses "
            f"{spell(deduced.version)}, which forbids that; give the target v1.3, or raise the result's version"
        )
        span = user.parsed.symbol.span if user.parsed.symbol else None
        fixes = partial(_lowering_version, target)
        yield user, INVALID_AFTER_LOWERING.at(span, message, related=declaration(target), fixes=fixes)


@target_rule(emits=[INVALID_AFTER_LOWERING])
def invalid_after_lowering_built_in(scope: TargetScope) -> Iterator[Finding]:
    readers = [group for group, op in scope.groups.items() if op.key in _SUBGROUP_BUILT_INS]
    if not readers:
        return
    route, target = _route_and_target(scope)
    if not target or not (deduced := _deduced(scope, route, target)):
        return
    for reader in (group.earliest(1)[0] for group in readers):
        lowering = route.lowering(reader.parsed, target)
        for requirement, subject, *_ in lowering.uses if lowering else ():
            if requirement.kind == "capability" and target.meets(requirement) and not deduced.meets(requirement):
                name = listing(name for name in requirement.names if name in (target.capabilities or ()))
                message = (
                    f"{subject} needs {name}, but --{UPDATE_VCE} overlooks built-ins and leaves that out; "
                    "add it to the result's 'requires', or use a subgroup op such as gpu.subgroup_reduce too"
                )
                yield reader, INVALID_AFTER_LOWERING.at(None, message, duplicate_key=(scope.op, name))


@target_rule(emits=SHORTFALLS)
def missing_capability_in_attached_target(scope: TargetScope) -> Iterator[Finding]:
    """Vulkan's runner converts a kernel for its spirv.target_env, and then holds the result against another target."""
    route, target = _route_and_target(scope)
    attached = next(iter(_other_target_of_result(scope, target) or ()), None) if target else None
    if not target or not attached:
        return
    first_users: dict[Requirement, tuple[Statement, RequirementUse]] = {}
    for op in sorted((group.earliest(1)[0] for group in scope.groups), key=lambda op: op.start):
        lowering = route.lowering(op.parsed, target)
        for use in lowering.uses if lowering else ():
            if use.source == "lowering" and target.meets(use.requirement) and not attached.meets(use.requirement):
                first_users.setdefault(use.requirement, (op, use))
    way = f"; --{UPDATE_VCE} goes by that, unless the target is listed too: gpu.module @name [#spirv.target_env<...>]"
    for op, use in first_users.values():
        yield op, shortfall(use.requirement, attached, use.subject, use.span, Severity.ERROR, way)


def _other_target_of_result(scope: TargetScope, target: Target) -> tuple[Target, ...] | None:
    return attached_target(scope.op, scope.default_target) if scope.op and not target.is_attached else None


def _route_and_target(scope: TargetScope) -> tuple[Route, Target | None]:
    """No target unless the pass runs, and decides what the serializer gets."""
    route = route_of(kernel_holder(scope), None)
    runs = not route.pipeline or any(later.name == UPDATE_VCE for later in route.after)
    if not (route.conversion and runs and route.keeps_result and scope.is_understood):
        return route, None
    target = next(iter(targets_to_convert_for(scope)), None)
    return route, target if target and target.is_whole and (target.owner or target.is_attached) else None


def _deduced(scope: TargetScope, route: Route, target: Target) -> Triple | None:
    """What the pass will write. None if an op does not convert, or if the kernel holds SPIR-V ops too."""
    lowerings = [route.lowering(op, target) for op in scope.groups.values()]
    refusals = [lowering.refusal for lowering in lowerings if lowering and lowering.refusal]
    if any(op.is_spirv for op in scope.groups.values()) or not all(refusal.earlier_pass for refusal in refusals):
        return None
    uses = [use for lowering in lowerings if lowering for use in lowering.uses]
    required = [use.requirement for use in uses if "built-in" not in use.subject and target.meets(use.requirement)]
    side = "Kernel" if side_of(target) == "kernel" else "Shader"
    return grown(Triple(target.dialect, False, capabilities=(side,)), required, target.listed.implied)


def _first_variable_user(scope: TargetScope, target: Target) -> Statement | None:
    """The first kernel, if the module gets a global variable that is no built-in."""
    is_shader = side_of(target) == "shader"
    keys = [key for key in map(conversion_key_of, scope.groups.values()) if key]
    has_buffer = is_shader and any(
        (key.name == "gpu.func" and key.operands) or (key.name != "gpu.func" and any(map(is_memref, key.operands)))
        for key in keys
    )
    if not has_buffer and not any(key.name == "memref.alloc" for key in keys):
        return None
    kernels = (group.earliest(1)[0] for group, op in scope.groups.items() if is_kernel(op))
    return min(kernels, key=lambda kernel: kernel.start, default=scope.op)


def _lowering_version(target: Target, _kernel: Statement, _: Source) -> Iterator[Fix]:
    if target.writer and target.written:
        edit = TextEdit(target.writer.range(target.written.version.span), "v1.3")
        yield Fix("Lower the target to SPIR-V 1.3, for all code under it", (edit,))
