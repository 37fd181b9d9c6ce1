"""Write the same text as Markdown or as plain text.

Whatever comes from a user's file goes through `code`, `block` or `preformatted`, where nothing is markup.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from spv_lsp.text.spelling import listing

_LONGEST_CODE = 200
_LONGEST_BLOCK = 1500
_backticks = re.compile(r"`+").findall
_unprintable = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]").sub
_active_in_prose = re.compile(r"[\\`*<\[]|(?<!\w)_|&(?=[\w#]+;)").sub
_fence = re.compile(r"(?:```|~~~)[\w+]*\s*").fullmatch
_active_in_documentation = re.compile(r"(?<![`\\])`[^`<]+`(?!`)|(\\(?=[<\[])|[`<]|(?<=!)\[)").sub


@dataclass(frozen=True)
class Markup:
    markdown: bool

    def code(self, text: str) -> str:
        text = " ".join(_cut(text, _LONGEST_CODE).split())
        if not self.markdown or not text:
            return text
        ticks, pad = _ticks(text, 1), " " * ("`" in text)
        return f"{ticks}{pad}{text}{pad}{ticks}"

    def block(self, text: str) -> str:
        return self.preformatted(_cut(text, _LONGEST_BLOCK), "mlir")

    def preformatted(self, text: str, language: str = "text") -> str:
        text = _unprintable(" ", text)
        return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}" if self.markdown else text

    def prose(self, text: str) -> str:
        text = " ".join(_cut(text, _LONGEST_BLOCK).split())
        return _active_in_prose(r"\\\g<0>", text) if self.markdown else text

    def names(self, names: Iterable[str], conjunction: str = "or") -> str:
        return listing(map(self.code, names), conjunction)

    def strong(self, text: str) -> str:
        return f"**{text}**" if self.markdown else text

    def link(self, title: str, url: str) -> str:
        url = re.sub(r"[^\w:/#.-]", "", url)  # a part of it can come from an imported dialect
        return f"[{title}]({url})" if self.markdown else f"{title}: {url}"

    def documentation(self, text: str) -> str:
        """Markdown from an imported dialect. It keeps its layout, but can hold no HTML and load no image."""
        parts: list[str] = []
        example: list[str] | None = None  # the lines of the code block that is open
        for line in _unprintable(" ", re.sub(r"<!--[^<>]*-->", "", text)).strip().split("\n"):
            if _fence(line.strip()):
                parts += [] if example is None else [self.block("\n".join(example))]
                example = [] if example is None else None
            elif example is not None:
                example.append(line)
            elif self.markdown:
                parts.append(_active_in_documentation(lambda found: "\\" * bool(found[1]) + found[0], line))
            else:
                parts.append(line)
        return "\n".join(parts + ([self.block("\n".join(example))] if example else []))


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def _cut(text: str, limit: int) -> str:
    return _unprintable(" ", text if len(text) <= limit else f"{text[:limit]}...")


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, max(map(len, _backticks(text)), default=0) + 1)
