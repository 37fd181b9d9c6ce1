"""The source dialects: those that MLIR converts to SPIR-V. Each is loaded when one of its ops is first asked for.

    source_op(load(22), "arith.addf").operands  # lhs and rhs

The names of their ops and enums start with the dialect's name: "gpu.shuffle", "gpu.ShuffleMode".
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from spv_lsp.dialect import codec, jsonlines
from spv_lsp.dialect.model import Dialect, EnumSpec, OpSpec, SourceDialect
from spv_lsp.dialect.releases import NEIGHBOURS

# Each with its page in MLIR's manual.
_PAGES = {
    "arith": "ArithOps", "cf": "ControlFlowDialect", "complex": "ComplexOps", "func": "Func", "gpu": "GPU",
    "index": "IndexOps", "math": "MathOps", "memref": "MemRef", "scf": "SCFDialect", "ub": "UBOps", "vector": "Vector",
}  # fmt: skip
NAMES = tuple(_PAGES)


def file_name(release: int, name: str) -> str:
    return f"mlir-{release}/{name}.jsonl"


def is_source_name(op_name: str) -> bool:
    """Whether a name starts like that of a source dialect's op. This loads nothing."""
    prefix, dot, _ = op_name.partition(".")
    return bool(dot) and prefix in NAMES


def source_dialect_url(name: str) -> str:
    """The manual of the source dialect that an op or an enum belongs to."""
    return f"https://mlir.llvm.org/docs/Dialects/{_PAGES[name.partition('.')[0]]}/"


def source_ops(dialect: Dialect, name: str) -> Mapping[str, OpSpec]:
    """The ops of one source dialect, by full name. Empty if the release does not have that dialect."""
    return source_dialect(dialect, name).ops


def source_op(dialect: Dialect, op_name: str) -> OpSpec | None:
    return source_ops(dialect, op_name.partition(".")[0]).get(op_name) if is_source_name(op_name) else None


def shipped_op(release: int, op_name: str) -> OpSpec | None:
    """The op as a release has it, whatever a fork has made of it."""
    return _shipped(release, op_name.partition(".")[0]).ops.get(op_name) if is_source_name(op_name) else None


def enum_named(dialect: Dialect, name: str) -> EnumSpec:
    """An enum of SPIR-V ("Scope") or of a source dialect ("gpu.Dimension")."""
    prefix, dot, _ = name.partition(".")
    return source_dialect(dialect, prefix).enums[name] if dot else dialect.enums[name]


def is_borrowed(dialect: Dialect, op_name: str) -> bool:
    """Whether the op's dialect is missing from a dialect file, so that the nearest release's data stands in for it."""
    return dialect.imported and op_name.partition(".")[0] not in dialect.sources


def source_dialect(dialect: Dialect, name: str) -> SourceDialect:
    return dialect.sources.get(name) or _shipped(dialect.release, name)


@cache
def _shipped(release: int, name: str) -> SourceDialect:
    if release in NEIGHBOURS:
        older, newer = (_shipped(neighbour, name) for neighbour in NEIGHBOURS[release])
        return SourceDialect({**older.ops, **newer.ops}, {**older.enums, **newer.enums})
    if not (jsonlines.DATA / file_name(release, name)).is_file():
        return SourceDialect({}, {})
    return codec.decode_sources(jsonlines.index(jsonlines.shipped(file_name(release, name))))[name]
