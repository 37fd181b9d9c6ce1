"""Keep the user's comments where a fix replaces or removes text that is wrapped over several lines."""

from __future__ import annotations

import re
from dataclasses import replace

from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Source, TextEdit

_strings_and_comments = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\r\n]*').findall


def keeping_comments(fix: Fix, source: Source) -> Fix:
    """The comments go before the new text."""
    written = {one for edit in fix.edits for one in _strings_and_comments(edit.text)}  # a fix may move a comment

    def kept(edit: TextEdit) -> TextEdit:
        start, end = edit.range
        found = _strings_and_comments(source.slice(start, end)) if start.line < end.line else ()
        line = source.line(end.line if start.column else start.line)
        indentation = line[: len(line) - len(line.lstrip(" \t"))]
        before, after = ("", indentation) if start.column else (indentation, "")
        lost = (one for one in found if one.startswith("//") and one not in written)
        return TextEdit(edit.range, "".join(before + one + source.newline + after for one in lost) + edit.text)

    return replace(fix, edits=tuple(map(kept, fix.edits)))
