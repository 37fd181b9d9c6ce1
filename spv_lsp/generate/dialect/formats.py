"""Parse every format that ships, for `formats/parsed.py`."""

from spv_lsp.dialect import jsonlines, releases, source_dialects
from spv_lsp.dialect.formats.host_ops import OTHER_OPS
from spv_lsp.dialect.formats.older import OLDER_FORMATS
from spv_lsp.dialect.formats.parsed import row_of
from spv_lsp.dialect.formats.parser import parse
from spv_lsp.dialect.formats.source import SOURCE_FORMATS
from spv_lsp.dialect.formats.spirv import FORMATS, with_visibility


def shipped_formats() -> set[str]:
    texts = {*FORMATS.values(), *(op.format for op in OTHER_OPS.values())}
    texts |= {with_visibility(text) for text in texts if text}
    texts.update(one.format for table in (OLDER_FORMATS, SOURCE_FORMATS) for one in table)
    for dialect in map(releases.read, releases.RELEASES):
        tables = [dialect.ops, *(source_dialects.source_ops(dialect, name) for name in source_dialects.NAMES)]
        texts.update(op.format for ops in tables for op in ops.values())
    return set(filter(None, texts))


def formats_data() -> str:
    return jsonlines.dumps(row_of(text, parse(text)) for text in sorted(shipped_formats()))
