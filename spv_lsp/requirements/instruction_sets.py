"""Shaders and kernels each have their own set of math ops: spirv.GL.Exp in one is spirv.CL.exp in the other."""

from __future__ import annotations

import re

from spv_lsp.ir.nodes import Statement
from spv_lsp.model.constraints import allows
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.text.source import TextEdit

_ALIKE = "Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Exp FAbs Floor Fma FMax FMin Log Pow Sin Sinh Sqrt Tan Tanh"
_RENAMED = {
    "InverseSqrt": "rsqrt",
    "RoundEven": "rint",
    "SAbs": "s_abs",
    "SMax": "s_max",
    "SMin": "s_min",
    "UMax": "u_max",
    "UMin": "u_min",
}
_PAIRS = [(f"GL.{gl}", f"CL.{cl}") for gl, cl in {**{gl: gl.lower() for gl in _ALIKE.split()}, **_RENAMED}.items()]
_OTHER = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_without_names = re.compile(r"\$\w+").sub


def counterpart(op: ParsedOp) -> str | None:
    """The name of the other set's op, if it can stand in this one's place with nothing else changed."""
    other = op.dialect.ops.get(f"{op.dialect.prefix}.{_OTHER.get(op.key)}")
    if other is None or op.spec is None:
        return None
    if _without_names("$", other.format or "") != _without_names("$", op.spec.format or ""):
        return None
    return other.name if all(allows(value.constraint, op.result) for value in other.operands) else None


def renaming(op: Statement, name: str) -> TextEdit:
    """The generic form has an op's name in quotes."""
    return TextEdit(op.range(), f'"{name}"' if op.word(op.parsed.span).startswith('"') else name)
