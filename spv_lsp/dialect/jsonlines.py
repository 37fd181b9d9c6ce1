"""The container of all generated data: one JSON object a line, so that diffs read well."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]

DATA = Path(__file__).parent / "data"


def dumps(rows: Iterable[Row]) -> str:
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def shipped(name: str) -> list[Row]:
    """The rows of a file in the package. One call of the decoder is several times faster than one a line."""
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    rows: list[Row] = json.loads(f"[{','.join(lines)}]")
    return rows


def sparse(**fields: Any) -> Row:
    """A row without its empty fields. The number 0 is not empty."""
    return {key: value for key, value in fields.items() if value or (value == 0 and value is not False)}
