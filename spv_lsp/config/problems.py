"""What is wrong with a setting, and where it is written."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from spv_lsp.text.source import Position, Range, Source

_place_of_error = re.compile(r"\(at line (\d+), column (\d+)\)$").search  # how tomllib ends its messages


@dataclass(frozen=True)
class SettingProblem:
    message: str
    key: tuple[str, ...] = ()  # such as ("severity", "unknown-op"); empty if no setting could be read
    origin: str = ""  # the file's name, or "editor settings"
    file: Path | None = None  # the spv-lsp.toml, if it is about one
    range: Range | None = None  # in that file

    def __str__(self) -> str:
        return f"{self.origin}: {self.message}" if self.origin else self.message


def range_of_key(source: Source, key: tuple[str, ...]) -> Range | None:
    """Where a TOML text spells a key, which tomllib does not tell. Each part is sought after the one before."""
    found, start = None, Position(0, 0)
    for part in key:
        # The key stands in `[severity]`, `severity.code = ...` or `severity = {code = ...}`, perhaps in quotes.
        search = re.compile(rf"""(?:^|[\[{{,.])\s*+["']?({re.escape(part)})["']?\s*+[=.\]]""").search
        for line in range(start.line, len(source.lines)):
            text = source.lines[line]
            match = search(text, start.column if line == start.line else 0)
            if match and not text.lstrip().startswith("#"):
                found = Range(Position(line, match.start(1)), start := Position(line, match.end(1)))
                break
    return found


def not_toml(file: Path, source: Source, error: Exception) -> SettingProblem:
    """It reaches from the place that tomllib names to the end of that line."""
    place = _place_of_error(str(error))
    start = source.clamp(Position(int(place[1]) - 1, int(place[2]) - 1)) if place else source.end
    line = source.line(start.line)
    message = f"not valid TOML, so none of it applies: {error}"
    # A no-break space or a curly quote, as in text copied from a web page, looks like the right character.
    if not (culprit := line[start.column : start.column + 1]).isascii() and (name := unicodedata.name(culprit, "")):
        message += f"; the character there is a {name.lower()}"
    return SettingProblem(message, (), str(file), file, Range(start, Position(start.line, len(line))))
