"""The ops whose place in the order of a function matters: accesses to memory, barriers, calls, and what we do not know.

All others only compute a value from their operands. Whoever walks a function leaves those out, so that an edit of one
does not have it walked again.
"""

from __future__ import annotations

from enum import Enum, auto
from functools import lru_cache

from spv_lsp.model.parsed_op import ParsedOp


class Effect(Enum):
    READ = auto()
    WRITE = auto()
    ATOMIC = auto()
    INDEX = auto()  # an access chain, whose indices can be wrong
    BARRIER = auto()
    GROUP = auto()  # all threads of a workgroup or of a subgroup must run it together
    CALL = auto()
    UNKNOWN = auto()  # it may be any of these


# The first that an op's key starts with counts.
_PREFIXES: tuple[tuple[tuple[str, ...], Effect | None], ...] = (
    (("Load", "memref.load", "vector.load"), Effect.READ),
    (("Store", "memref.store", "vector.store"), Effect.WRITE),
    (("Atomic", "EXT.Atomic", "memref.atomic_rmw"), Effect.ATOMIC),
    (("AccessChain", "InBoundsAccessChain"), Effect.INDEX),
    (("ControlBarrier", "gpu.barrier"), Effect.BARRIER),
    (("GroupNonUniform",), None),
    (("Group", "KHR.Group", "KHR.CooperativeMatrixL", "KHR.CooperativeMatrixStore", "KHR.CooperativeMatrixMulAdd",
      "gpu.all_reduce", "gpu.subgroup_reduce", "gpu.subgroup_mma_load", "gpu.subgroup_mma_store",
      "gpu.subgroup_mma_compute"), Effect.GROUP),
    (("FunctionCall", "func.call", "call"), Effect.CALL),
    (("INTEL.ControlBarrier",), Effect.UNKNOWN),
)  # fmt: skip
_WITHOUT_BARRIERS = ("affine.", "arith.", "index.", "math.", "memref.", "vector.", "builtin.", "tensor.")


def effect_of(op: ParsedOp) -> Effect | None:
    if op.spec:
        return _effect_by_key(op.key)
    # A SPIR-V op with a result and half a name is being typed. No barrier has a result.
    is_harmless = op.key.startswith(_WITHOUT_BARRIERS) or (op.is_spirv and op.bindings and not op.references)
    return None if is_harmless else Effect.UNKNOWN


@lru_cache(maxsize=1024)
def _effect_by_key(key: str) -> Effect | None:
    if key == "KHR.CooperativeMatrixLength":
        return None
    return next((effect for prefixes, effect in _PREFIXES if key.startswith(prefixes)), None)
