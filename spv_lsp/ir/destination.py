"""Which regions hold code that is bound for SPIR-V. Only there are gpu, arith and the other source dialects checked.

    module attributes {gpu.container_module, spirv.target_env = ...} {
      gpu.module @kernels { ... }                   // bound: it has a SPIR-V target around it
      gpu.module @cuda [#nvvm.target] { ... }       // not: it names another target
      func.func @main() { ... }                     // not: this is the host's code, but for the body of a gpu.launch
    }

The words of an op's text decide, and not their values, so a slip inside a target changes nothing in its regions.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from spv_lsp.model.attributes import ArrayAttr, TargetEnvAttr, UnknownAttr
from spv_lsp.model.parsed_op import ParsedOp

_declares_target = re.compile(r"\b(?:spirv|spv)\.target_env\b").search
_declares_entry_point = re.compile(r"\b(?:spirv|spv)\.entry_point_abi\b").search


class Destination(NamedTuple):
    bound_for_spirv: bool = False
    has_target: bool = False  # one is declared around the region, or is set as the default
    is_host: bool = False  # in a gpu.container_module, and outside its kernels
    is_final: bool = False  # in a spirv.module, or in a gpu.module for another target: nothing inside is converted


_FINAL = Destination(is_final=True)
_KERNEL = Destination(bound_for_spirv=True, has_target=True)


def destination_inside(op: ParsedOp, around: Destination) -> Destination:
    if around.is_final or (op.is_spirv and op.key == "module"):
        return _FINAL
    text = op.template
    declares_target = "target_env" in text and bool(_declares_target(text))
    has_target = around.has_target or declares_target
    if op.key == "gpu.module":
        listed = op.attributes.get("targets")
        if isinstance(listed, ArrayAttr) and listed.elements:
            return _KERNEL if any(isinstance(one, TargetEnvAttr | UnknownAttr) for one in listed.elements) else _FINAL
        return Destination(has_target, has_target)
    if op.key == "gpu.launch":
        return Destination(has_target, has_target)
    if "gpu.container_module" in text:
        return Destination(has_target=has_target, is_host=True)
    is_entry_point = "entry_point_abi" in text and bool(_declares_entry_point(text))
    is_bound = around.bound_for_spirv or is_entry_point or (declares_target and not around.is_host)
    return Destination(is_bound, has_target, around.is_host)
