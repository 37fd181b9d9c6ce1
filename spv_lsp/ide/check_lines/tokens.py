"""Colour the directives, variables and regexes that would else look like any comment."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from heapq import merge
from operator import attrgetter
from typing import TYPE_CHECKING

from spv_lsp.analysis import Analysis
from spv_lsp.ide.check_lines.site import comment_start
from spv_lsp.ide.semantic_tokens import Run
from spv_lsp.ide.token_classes import Class, Modifier

if TYPE_CHECKING:
    from spv_lsp.lit.comment_lines import CommentLines
    from spv_lsp.lit.directives import Directive

_keyword_of_lit = re.compile(r"(?:RUN|(?:RE)?DEFINE|XFAIL|REQUIRES|UNSUPPORTED)(?=:)").search


def with_check_tokens(of_code: Iterable[Run], analysis: Analysis, first: int, last: int) -> Iterable[Run]:
    """For the lines from `first` to `last`, in order. A directive that no run reads keeps the colour of a comment."""
    if analysis.lit_check is None:
        return of_code
    return merge(of_code, _of_comments(analysis.lit_check.comments, first, last), key=attrgetter("line"))


def _of_comments(comments: CommentLines, first: int, last: int) -> Iterator[Run]:
    check_file = comments.check_file
    for row in comments.rows_on(range(first, last + 1)):
        line = comments.rows[row]
        start = comment_start(line)
        if (directive := check_file.directive_on(row)) and directive.span.start > start:
            yield Run(comments.numbers[row], 0, tuple(_tokens(directive, line)))
        elif keyword := _keyword_of_lit(line, start):
            yield Run(comments.numbers[row], 0, ((keyword.start(), len(keyword[0]), int(Class.KEYWORD), 0),))


def _tokens(directive: Directive, line: str) -> list[tuple[int, int, int, int]]:
    pattern = directive.pattern
    styled = [(directive.span, Class.KEYWORD, 0)]
    styled += [(block, Class.STRING, 0) for block in pattern.blocks if line[block.start] == "{"]
    styled += [(one.span, Class.VARIABLE, Modifier.DECLARATION * one.defines) for one in pattern.variables]
    return sorted((start, end - start, int(kind), int(modifiers)) for (start, end), kind, modifiers in styled)
