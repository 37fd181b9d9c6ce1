"""Find the spec that an op is read by.

In code that is bound for SPIR-V, an op of a source dialect has its generated spec, and is held to it. Anywhere else
only the few `OTHER_OPS` are known, so that other people's host code raises no alarm.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from spv_lsp.dialect import source_dialects
from spv_lsp.dialect.formats.host_ops import OTHER_OPS
from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.syntax.ops.handwritten import format_of, handwritten_source_format
from spv_lsp.text.spelling import closest

_IMPLIED = {"return": "func.return", "call": "func.call", "call_indirect": "func.call_indirect"}
_REGION_OPS = ("func", "module", "mlir.loop", "mlir.selection", "ARM.Graph")
_SHORTEST_TO_MISSPELL = 5  # "math" and "gpu" are a letter away from the names of real dialects


def spec_of(name: str, dialect: Dialect, bound_for_spirv: bool = False) -> OpSpec | None:
    if bound_for_spirv and is_source_op(name):
        spec = source_spec(name, dialect)
        return spec and _as_read(spec, dialect)
    return dialect.ops.get(name) or OTHER_OPS.get(name)


def misspelt_region_op(name: str, dialect: Dialect) -> OpSpec | None:
    """The op that an unknown one with a region is read as, so that a slip in `spirv.func` changes nothing inside it."""
    prefix, _, key = name.partition(".")
    if prefix != dialect.prefix or name in dialect.ops:
        return None
    meant = closest(key, _REGION_OPS)
    return dialect.ops.get(f"{prefix}.{meant}") if meant else None


def is_source_op(name: str) -> bool:
    """Functions and modules are read alike everywhere, since their text decides where their contents are bound."""
    if name in OTHER_OPS and OTHER_OPS[name].regions:
        return False
    return name in _IMPLIED or source_dialects.is_source_name(name)


def source_spec(name: str, dialect: Dialect) -> OpSpec | None:
    """The generated spec, even of an op whose syntax we do not follow."""
    return source_dialects.source_op(dialect, _IMPLIED.get(name, name))


@lru_cache(maxsize=512)
def _lenient(spec: OpSpec) -> OpSpec:
    return replace(spec, traits=spec.traits | {"lenient"})


def _as_read(spec: OpSpec, dialect: Dialect) -> OpSpec | None:
    if format_of(spec, dialect) is None:
        return None
    handwritten = handwritten_source_format(spec, dialect)
    is_lenient = (handwritten and handwritten.is_lenient) or source_dialects.is_borrowed(dialect, spec.name)
    return _lenient(spec) if is_lenient else spec


def is_unknown_source_op(name: str, dialect: Dialect) -> bool:
    """Whether an op is certainly missing from its source dialect, or has that dialect's name misspelt."""
    if not source_dialects.is_source_name(name):
        return _with_mended_dialect(name, dialect) is not None
    ops = source_dialects.source_ops(dialect, name.partition(".")[0])
    return bool(ops) and name not in ops and not source_dialects.is_borrowed(dialect, name)


def meant_source_op(name: str, dialect: Dialect) -> str | None:
    """arith.addf for arith.adf and for arit.addf; math.sqrt for arith.sqrt."""
    prefix, _, rest = name.partition(".")
    if prefix not in source_dialects.NAMES:
        return _with_mended_dialect(name, dialect)
    own = [op.partition(".")[2] for op in source_dialects.source_ops(dialect, prefix)]
    elsewhere = (f"{other}.{rest}" for other in source_dialects.NAMES if other != "complex")
    if near := closest(rest, own):
        return f"{prefix}.{near}"
    return next((other for other in elsewhere if source_dialects.source_op(dialect, other)), None)


def _with_mended_dialect(name: str, dialect: Dialect) -> str | None:
    prefix, _, rest = name.partition(".")
    alike = [
        known
        for known in source_dialects.NAMES
        if len(known) >= _SHORTEST_TO_MISSPELL and known[0] == prefix[:1] and abs(len(known) - len(prefix)) <= 1
    ]
    near = closest(prefix, alike) if alike else None
    return f"{near}.{rest}" if near and source_dialects.source_op(dialect, f"{near}.{rest}") else None
