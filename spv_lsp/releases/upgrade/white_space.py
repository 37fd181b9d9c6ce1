"""Give rewritten text the line breaks, comments and spacing of the text that it replaces."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

_tokens = re.compile(
    r'((?>(?:\s++|//.*+)*))("(?>(?:[^"\\\n]|\\.)*)"|(?<=\s)<[\w|]++>|->|[\w.$#!@^\ue000]++|\S)'
).findall
_MOST_TOKENS_TO_ALIGN_EXACTLY = 500  # beyond that, it takes quadratic time


def on_one_line(text: str) -> str:
    return "".join((" " if gap else "") + token for gap, token in _tokens(text))


def laid_out_like(old: str, new: str) -> str:
    """The tokens of `new`, with every line break and comment of `old`, and its spacing where nothing changed."""
    before, after = _tokens(old), _tokens(on_one_line(new))
    old_words, new_words = ([token for _, token in tokens] for tokens in (before, after))
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=len(after) > _MOST_TOKENS_TO_ALIGN_EXACTLY)
    text, breaks = [], ""
    for _, first, stop, new_first, new_stop in matcher.get_opcodes():
        gaps = [gap for gap, _ in before[first:stop]]
        in_step = len(gaps) == new_stop - new_first  # the same tokens, or one new for each old
        if not in_step:
            breaks += "".join(gap for gap in gaps if "\n" in gap)
        for index, (gap, token) in enumerate(after[new_first:new_stop]):
            if in_step and ("\n" in gaps[index] or index):
                gap = gaps[index]
            text += [breaks + gap * ("\n" in gap) or gap, token]
            breaks = ""
    return "".join(text) + breaks
