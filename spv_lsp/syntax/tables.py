"""lark's tables for the grammar of statements. Building them takes a fifth of a start, so they are shipped.

After a change to the grammar, write them again with `python -m spv_lsp.generate parser`.
"""

from __future__ import annotations

import json
import zlib
from typing import TYPE_CHECKING, Any

from spv_lsp.dialect.grammars import FOLDER, grammar_text

if TYPE_CHECKING:
    from lark import Lark

TABLES = FOLDER / "statement.tables.json"


def grammar() -> str:
    return grammar_text("statement.lark")


def origin() -> dict[str, object]:
    """What tables follow from. Their format is lark's own, so another version of it builds them anew."""
    import lark

    return {"lark": lark.__version__, "grammar": zlib.crc32(grammar().encode())}


def build_parser(**options: Any) -> Lark:
    from lark import Lark  # only when there is something to parse: it is slow to import

    return Lark(grammar(), start="statement", parser="lalr", lexer="basic", **options)


def load_parser(**options: Any) -> Lark:
    from lark import Lark

    saved = json.loads(TABLES.read_bytes(), object_pairs_hook=_with_numbers_as_keys)
    if saved["origin"] != origin():
        return build_parser(**options)
    saved["data"]["options"].update(options)
    parser: Lark = Lark.load(saved)
    return parser


def _with_numbers_as_keys(pairs: list[tuple[str, Any]]) -> dict[str | int, Any]:
    return {int(key) if key.isdigit() else key: value for key, value in pairs}


def tables_data() -> str:
    from lark.grammar import Rule
    from lark.lexer import TerminalDef

    data, memo = build_parser().memo_serialize([TerminalDef, Rule])
    return json.dumps({"origin": origin(), "data": data, "memo": memo}, separators=(",", ":")) + "\n"
