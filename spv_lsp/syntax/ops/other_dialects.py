"""Find the spec that an op is read by."""

from __future__ import annotations

from spv_lsp.dialect.formats.host_ops import OTHER_OPS
from spv_lsp.dialect.model import Dialect, OpSpec


def spec_of(name: str, dialect: Dialect) -> OpSpec | None:
    return dialect.ops.get(name) or OTHER_OPS.get(name)
