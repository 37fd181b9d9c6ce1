"""The shortest target under which a kernel converts as it would under a richer one."""

from __future__ import annotations

from collections.abc import Iterable

from spv_lsp.dialect.model import Dialect
from spv_lsp.lowering.conversion import side_of
from spv_lsp.lowering.route import Route
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.requirements.solving import grown
from spv_lsp.targets.requirement import capability
from spv_lsp.targets.target import Target, parse_target
from spv_lsp.targets.triple import Triple

# Under these, no narrow type is emulated.
_OPEN_TRIPLES = {
    "Vulkan": "[Shader, Int8, Int16, Float16, StorageBuffer8BitAccess, StorageBuffer16BitAccess], "
    "[SPV_KHR_8bit_storage, SPV_KHR_16bit_storage]",
    "OpenCL": "[Kernel, Addresses, Int64, Int8, Int16, Float16], []",
}
APIS = tuple(_OPEN_TRIPLES)


def open_target(api: str, dialect: Dialect) -> Target:
    """For a kernel of which we know only the client API."""
    triple = f"#spirv.vce<v1.3, {_OPEN_TRIPLES[api]}>"
    return parse_target(f"#spirv.target_env<{triple}, api={api}, #spirv.resource_limits<>>", dialect)


def default_of_mlir(dialect: Dialect) -> Target:
    """What a pass converts for if it finds no target."""
    return parse_target("#spirv.vce<v1.0, [Shader], []>", dialect)


def short_triple(ops: Iterable[ParsedOp], route: Route, model: Target, stays_within: bool) -> Triple:
    """What the ops require when they are converted for `model`. If it `stays_within` that, the rest is left out."""
    side = ["Kernel", "Addresses"] if side_of(model) == "kernel" else ["Shader"]
    if side_of(model) == "kernel" and model.meets(capability("Int64")):
        side.append("Int64")  # for addresses of 64 bits
    lowerings = filter(None, (route.lowering(op, model) for op in ops if op.key != "gpu.module"))
    required = dict.fromkeys([*map(capability, side), *(use.requirement for one in lowerings for use in one.uses)])
    kept = [requirement for requirement in required if not stays_within or model.meets(requirement)]
    liked = (*model.listed.implied, *model.listed.extensions)
    return grown(Triple(model.dialect, is_requires=False, capabilities=tuple(side)), kept, liked)
