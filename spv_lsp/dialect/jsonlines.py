"""The container of all generated data: one JSON object a line, so that diffs read well.

A row's first key says what it is, and holds its name. Rows of the kind "case" belong to the row before them.
Reading only indexes the text; a row is decoded when it is first asked for, which keeps start-up short.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from spv_lsp.dialect.model import Version

Row = dict[str, Any]
T = TypeVar("T")

DATA = Path(__file__).parent / "data"

_ENTRY = re.compile(r'(\{"(\w+)":"([^"]*)".*(?:\n\{"case".*)*)')


def dumps(rows: Iterable[Row]) -> str:
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def rows(text: str) -> list[Row]:
    found: list[Row] = json.loads("[" + text.strip().replace("\n", ",") + "]")
    return found


def sparse(**fields: Any) -> Row:
    """A row without its empty fields. The number 0 is not empty."""
    return {key: value for key, value in fields.items() if value or (value == 0 and value is not False)}


def version_of(pair: list[int] | None) -> Version | None:
    return None if pair is None else (pair[0], pair[1])


def shipped(name: str) -> str:
    return (DATA / name).read_text(encoding="utf-8")


def index(text: str) -> defaultdict[str, dict[str, str]]:
    """The text of each row with its cases, by kind and by name."""
    kinds: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for lines, kind, name in _ENTRY.findall(text):
        kinds[kind][name] = lines
    return kinds


class Table(Mapping[str, T], Generic[T]):
    """The rows of one kind. `build` is called once for each, with the row and then its cases as arguments."""

    def __init__(self, texts: Mapping[str, str], build: Callable[..., T]) -> None:
        self._texts = texts
        self._build = build
        self._built: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        # Specs compare by identity, so two threads must end up with the same one.
        return self._built.get(name) or self._built.setdefault(name, self._build(*rows(self._texts[name])))

    def __contains__(self, name: object) -> bool:
        return name in self._texts

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)
