"""Trunk's data: that of the last release, with all that asking `iree-opt` shows to be different."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from spv_lsp.dialect import codec, releases, source_dialects
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import Dialect, SourceDialect
from spv_lsp.generate.trunk import changes
from spv_lsp.generate.trunk.enums import source_enums, spirv_enums
from spv_lsp.generate.trunk.ops import spirv_ops
from spv_lsp.generate.trunk.tool import Tool


def trunk_files() -> dict[str, str]:
    """By their names in `dialect/data/`."""
    tool, base = Tool(releases.TRUNK), releases.read(releases.NEWEST)
    words = tool.words([base.prefix, *source_dialects.NAMES])
    names = op_names(tool, words)
    records = {name: record for name, record in base.records.items() if f"spirv.{name}" in words}
    dialect = Dialect(releases.TRUNK, base.prefix, {}, spirv_enums(tool, base, words), records)
    ops = spirv_ops(tool, base, dialect, [name for name in names if name.startswith("spirv.")])
    files = {releases.file_name(releases.TRUNK): codec.encode(replace(dialect, ops=ops))}
    for name in source_dialects.NAMES:
        source = _source_dialect(tool, base, name, [op for op in names if op.startswith(f"{name}.")])
        files[source_dialects.file_name(releases.TRUNK, name)] = codec.encode_source(source)
    return files


def op_names(tool: Tool, words: Sequence[str]) -> list[str]:
    complaints = tool.separate_verdicts([f"{word} ?" for word in words])
    unknown = ("is unknown", "not found for custom op")
    return [
        word for word, complaint in zip(words, complaints, strict=True) if not any(map(complaint.__contains__, unknown))
    ]


def _source_dialect(tool: Tool, base: Dialect, name: str, op_names: Sequence[str]) -> SourceDialect:
    """A dialect that IREE does not register, such as `index`, stays as it was."""
    before = source_dialects.source_dialect(base, name)
    if not op_names:
        return before
    if unknown := [op for op in op_names if op not in before.ops and op not in changes.CHANGES]:
        raise DialectError(f"trunk has new ops, which changes.py must describe: {', '.join(unknown)}")
    ops = {op: changes.applied(op, partial(source_dialects.source_op, base)) for op in op_names}
    new_enums = {enum.name: enum for enum in changes.NEW_ENUMS if enum.name.startswith(f"{name}.")}
    return SourceDialect(ops, source_enums(tool, name, {**before.enums, **new_enums}))
