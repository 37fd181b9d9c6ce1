"""Shaders and kernels each have their own set of math ops: spirv.GL.Exp in one is spirv.CL.exp in the other."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spv_lsp.ir.nodes import Statement
from spv_lsp.model.constraints import allows
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Source, TextEdit

_ALIKE = """Acos Acosh Asin Asinh Atan Atan2 Atanh Ceil Cos Cosh Exp Exp2 FAbs FClamp Floor Fma FMax FMin Log Log2 Pow
    Sin Sinh Sqrt Tan Tanh Trunc"""
_RENAMED = {
    "InverseSqrt": "rsqrt",
    "RoundEven": "rint",
    "SAbs": "s_abs",
    "SClamp": "s_clamp",
    "SMax": "s_max",
    "SMin": "s_min",
    "UClamp": "u_clamp",
    "UMax": "u_max",
    "UMin": "u_min",
}
_PAIRS = [(f"GL.{gl}", f"CL.{cl}") for gl, cl in {**{gl: gl.lower() for gl in _ALIKE.split()}, **_RENAMED}.items()]
_OTHER = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_EXACT = {f"GL.{name}" for name in ("Ceil", "FAbs", "Floor", "RoundEven", "SAbs", "SMax", "SMin", "UMax", "UMin")}
# What changes with the op that comes in, where that is more than its precision.
_CAVEATS = {
    **dict.fromkeys(("GL.FMax", "GL.FMin"), "it is undefined for NaN"),
    **dict.fromkeys(("CL.fmax", "CL.fmin"), "it ignores a NaN"),
    **dict.fromkeys(("GL.Pow", "GL.Sqrt"), "it is undefined below zero"),
    **dict.fromkeys(("GL.Log", "GL.InverseSqrt"), "it is undefined at zero and below"),
    **dict.fromkeys(("GL.Acos", "GL.Asin", "GL.Atanh"), "it is undefined beyond -1 and 1"),
    "GL.Acosh": "it is undefined below 1",
    "GL.Fma": "it may round twice",
}
_without_names = re.compile(r"\$\w+").sub


def counterpart(op: ParsedOp) -> str | None:
    """The name of the other set's op, if it can stand in this one's place with nothing else changed."""
    other = op.dialect.ops.get(f"{op.dialect.prefix}.{_OTHER.get(op.key)}")
    if other is None or op.spec is None:
        return None
    if _without_names("$", other.format or "") != _without_names("$", op.spec.format or ""):
        return None
    return other.name if all(allows(value.constraint, op.result) for value in other.operands) else None


def counterpart_fixes(op: Statement, _: Source) -> Iterator[Fix]:
    """Safe only for the ops whose result both sets define exactly, and for every input."""
    name = counterpart(op.parsed)
    if name is None:
        return
    key = op.parsed.key
    is_exact = _EXACT & {key, _OTHER[key]}
    caveat = _CAVEATS.get(_OTHER[key], "its precision differs" if key.startswith("GL.") else "it is less precise")
    is_quoted = op.word(op.parsed.span).startswith('"')  # in the generic form
    edit = TextEdit(op.range(), f'"{name}"' if is_quoted else name)
    yield Fix(f"Use {name}" if is_exact else f"Use {name} ({caveat})", (edit,), preferred=True, safe=bool(is_exact))
