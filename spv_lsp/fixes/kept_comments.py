"""Keep the user's comments where a fix replaces or removes text that is wrapped over several lines."""

from __future__ import annotations

import re
from dataclasses import replace

from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Source, TextEdit

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\r\n]*')


def keeping_comments(fix: Fix, source: Source) -> Fix:
    """The comments go before the new text."""
    written = {one for edit in fix.edits for one in _STRING_OR_COMMENT.findall(edit.text)}  # a fix may move a comment

    def kept(edit: TextEdit) -> TextEdit:
        start, end = edit.range
        found = _STRING_OR_COMMENT.findall(source.slice(start, end)) if start.line < end.line else ()
        line = source.line(end.line if start.column else start.line)
        indentation = line[: len(line) - len(line.lstrip(" \t"))]
        before, after = ("", indentation) if start.column else (indentation, "")
        lost = (one for one in found if one.startswith("//") and one not in written)
        comments = "".join(before + comment + source.newline + after for comment in lost)
        is_after_a_word = comments and source.line(start.line)[: start.column][-1:].strip()
        return TextEdit(edit.range, (" " if is_after_a_word else "") + comments + edit.text)

    return replace(fix, edits=tuple(map(kept, fix.edits)))


def without_comments(text: str) -> str:
    """On one line, for a fix that rewrites a stretch of text. `keeping_comments` then puts them in front of it."""
    bare = _STRING_OR_COMMENT.sub(lambda found: "" if found[0].startswith("//") else found[0], text)
    return " ".join(line.strip() for line in bare.split("\n") if line.strip())
