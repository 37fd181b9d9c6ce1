"""What is wrong with a known pipeline as a whole, for the kernels of a gpu.module or a gpu.launch."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Finding,
    Problem,
    Severity,
    TargetScope,
    closest,
    did_you_mean,
    shortened,
    target_rule,
)
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS
from spv_lsp.checks.queries.lowering import kernel_holder, targets_to_convert_for
from spv_lsp.checks.queries.missing_passes import needing
from spv_lsp.lowering.conversion import side_of
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.route import Place, Route, route_of
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.pipeline import passes
from spv_lsp.pipeline.model import Pass
from spv_lsp.targets.target import Target

UNKNOWN_PASS = Code(
    "unknown-pass",
    Severity.INFORMATION,
    """A pass that spv-lsp does not know runs before the conversion to SPIR-V. It may rewrite any op, so nothing is
    said of whether the kernel converts. If the pass leaves your kernels alone, leave it out of the setting
    `pipeline`.""",
    spec=["SPIR-V dialect"],
)
INCOMPLETE_PIPELINE = Code(
    "incomplete-pipeline",
    Severity.WARNING,
    """mlir-opt runs the passes of the setting `pipeline` without an error, but they leave no spirv.module that can be
    serialized: the kernel is never converted, or --spirv-lower-abi-attrs or --spirv-update-vce does not reach the
    result. A pass runs only on the ops at its own depth, and the spirv.module of an OpenCL kernel lies inside the
    gpu.module.""",
    spec=["SPIR-V dialect"],
)


@target_rule(emits=[UNKNOWN_PASS, INCOMPLETE_PIPELINE])
def incomplete_pipeline(scope: TargetScope) -> Iterator[Finding]:
    """A lit test may stop wherever it likes, so this is only for the setting."""
    holder = kernel_holder(scope)
    route = route_of(holder, None)
    if not holder or not route.pipeline or route.pipeline.is_from_run_lines:
        return
    if unknown := route.unknown_pass:
        meant = did_you_mean(closest(unknown.name, passes.KNOWN - {unknown.name}))
        message = f"the pipeline has the unknown pass '{shortened(unknown.name)}', so the conversion is not checked"
        yield holder, UNKNOWN_PASS.at(None, message + meant, duplicate_key=unknown.name)
    elif not route.conversion:
        yield holder, INCOMPLETE_PIPELINE.at(None, _never_converted(route))
    elif route.keeps_result:
        for target in targets_to_convert_for(scope)[:1]:
            yield from ((holder, problem) for problem in _unfinished(route, route.conversion, target))


def _never_converted(route: Route) -> str:
    assert route.pipeline
    conversion = passes.conversion_of_modules(route.pipeline)
    if route.place is Place.LAUNCH and conversion:
        return f"no pass makes a kernel of this gpu.launch; run --{passes.OUTLINING} before --{conversion.name}"
    outlining = f"--{passes.OUTLINING} and then " if route.place is Place.LAUNCH else ""
    return f"no pass of the pipeline converts this kernel to SPIR-V; run {outlining}--{passes.GPU_TO_SPIRV}"


def _unfinished(route: Route, conversion: Pass, target: Target) -> Iterator[Problem]:
    side = side_of(target)
    anchors = passes.place_of_result(conversion, side == "kernel", route.release)
    for name, lack in ((passes.LOWER_ABI, "entry point"), (passes.UPDATE_VCE, "triple")):
        written = [later for later in route.after if later.name == name]
        if side is None or any(_own_anchors(later) == anchors or "any" in later.anchors for later in written):
            continue
        nested = "".join(f"{anchor}(" for anchor in anchors) + name + ")" * len(anchors)
        where = "inside" if "gpu.module" in anchors else "beside"
        fact = f"--{name} does not reach the spirv.module {where} the gpu.module" if written else f"no --{name} follows"
        message = f"{fact}, so the result has no {lack}; run {nested} after --{conversion.name}"
        yield INCOMPLETE_PIPELINE.at(None, message, duplicate_key=message)
        return


def _own_anchors(nested: Pass) -> tuple[str, ...]:
    return tuple(anchor for anchor in nested.anchors if anchor != "builtin.module")


@target_rule(emits=[NEEDS_EARLIER_PASS])
def needs_earlier_pass_for_memory_spaces(scope: TargetScope) -> Iterator[Finding]:
    """Whichever pass comes first gives a memref without a storage class its own, for Vulkan or for OpenCL."""
    holder = kernel_holder(scope)
    targets = targets_to_convert_for(scope) if holder else ()
    side = side_of(targets[0]) if targets else None
    route = route_of(holder, None)
    if not holder or not side or not route.conversion:
        return
    api = "opencl" if side == "kernel" else "vulkan"
    mapping = Pass(passes.MAP_MEMORY_SPACES, (("client-api", api),))
    earlier = next((earlier for earlier in route.before if earlier.name == mapping.name), None)
    if earlier is None:
        is_right = api == "vulkan" or passes.CONVERT_WHOLE_KERNELS.includes(route.release)
        message = f"in MLIR {route.release}, the conversion maps memory for Vulkan; run {mapping.flag} first"
    else:  # the pass goes by a target that it can see, and else by its option
        seen = route.target_seen_by(earlier, holder)
        is_right = (side_of(seen) or side) == side if seen else earlier.option("client-api", "vulkan") == api
        message = f"--{mapping.name} maps this kernel's memory for the other client API; give it client-api={api}"
    if not is_right and _has_unmapped_memory(scope):
        yield holder, needing([mapping], None, message, route, is_certain=side == "kernel")


def _has_unmapped_memory(scope: TargetScope) -> bool:
    types = (type_ for key in map(conversion_key_of, scope.groups.values()) if key for type_ in key.types)
    return any(is_memref(type_) and (type_.memory_space or "0") == "0" and not type_.storage_class for type_ in types)
