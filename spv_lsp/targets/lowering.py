"""What the conversion to SPIR-V makes of a gpu, arith or memref op."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.syntax.form import Form
from spv_lsp.targets.needs import Demand
from spv_lsp.targets.target import Target


class Lowering(NamedTuple):
    ops: tuple[str, ...]  # full names: "spirv.GroupNonUniformShuffleXor"; empty if there is an obstacle
    demands: tuple[Demand, ...] = ()
    obstacle: str | None = None  # why no capability would let it convert, as a whole message
    remark: str | None = None  # "i8 is emulated with i32, since the target lacks Int8"


def lowering_of(form: Form, target: Target | None) -> Lowering | None:
    """None for an op whose conversion we do not know."""
    return None
