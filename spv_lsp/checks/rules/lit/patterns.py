"""What stands in the pattern of a directive."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from spv_lsp.checks.api import Span, did_you_mean, shortened
from spv_lsp.checks.api.lit_test import CommentProblem
from spv_lsp.checks.codes.lit import INVALID_CHECK_PATTERN, MISSPELT_CHECK_WORD
from spv_lsp.dialect import differences
from spv_lsp.dialect.model import Dialect, per_dialect
from spv_lsp.lit.comment_lines import CommentLines
from spv_lsp.lit.directives import Directive
from spv_lsp.text.spelling import closest, is_one_slip

_op_names = re.compile(r"(?<![\w.!#@%$-])spi?r?v\.\w[\w.]*+(?!\s*=)").finditer
_keywords = re.compile(r"(?<![\w.!#@%$^-])[A-Z]\w{4,}+").finditer


def invalid_check_pattern(comments: CommentLines, _: Dialect) -> Iterator[CommentProblem]:
    check_file = comments.check_file
    for run, directives in zip(check_file.runs, check_file.directives, strict=True):
        for row, directive in directives if run.must_pass else ():
            if fault := directive.pattern.fault:
                yield CommentProblem(INVALID_CHECK_PATTERN, row, *fault)


def misspelt_check_word(comments: CommentLines, dialect: Dialect) -> Iterator[CommentProblem]:
    """A keyword counts only in a CHECK-NOT. Elsewhere FileCheck itself tells, and the word may be a message's."""
    check_file = comments.check_file
    if dialect.imported or any(command.must_fail for command in check_file.script.commands):
        return

    def words_in(line: str) -> list[tuple[Directive, Span, str, str]]:
        directive = check_file.directive_in(line) if "-NOT" in line or f"{dialect.prefix}." in line else None
        return [(directive, *word) for word in _misspelt_words(line, directive, dialect)] if directive else []

    for row, (directive, span, noun, meant) in check_file.rows_with((misspelt_check_word, dialect), words_in):
        outcome = "can never fail" if directive.suffix == "-NOT" else "can never match"
        word = check_file.rows[row][span.start : span.end]
        message = f"'{shortened(word)}' is no {noun} of SPIR-V, so this check {outcome}{did_you_mean(meant)}"
        yield CommentProblem(MISSPELT_CHECK_WORD, row, span, message, suggestion=meant, unless_in_code=word)


def _misspelt_words(line: str, directive: Directive, dialect: Dialect) -> Iterator[tuple[Span, str, str]]:
    for part in directive.pattern.plain_parts():
        for name in _op_names(line, *part):
            if name[0] not in dialect.ops and (meant := _op_meant_by(name[0], dialect)):
                yield Span(*name.span()), "op", meant
        for name in _keywords(line, *part) if directive.suffix == "-NOT" else ():
            if meant := _keyword_meant_by(name[0], dialect):
                yield Span(*name.span()), "keyword", meant


@lru_cache(maxsize=1024)
def _op_meant_by(word: str, dialect: Dialect) -> str | None:
    """None if the word is right. A pattern may hold just the start of a name, as in `CHECK-NOT: spirv.Atomic`."""
    key = word.partition(".")[2]
    if word in _vocabulary(dialect) or "op" in differences.words().get(key, ()):
        return None
    meant = closest(key, {name.partition(".")[2] for name in dialect.ops})
    if meant is None or (key.islower() and not (meant.islower() and is_one_slip(key, meant))):
        return None  # types and attributes are in lower case too: `spirv.image`, `spirv.target_env`
    return f"{dialect.prefix}.{meant}"


@lru_cache(maxsize=1024)
def _keyword_meant_by(word: str, dialect: Dialect) -> str | None:
    if word in _vocabulary(dialect) or word in differences.words():
        return None
    keywords = (name for enum in dialect.enums.values() for name in enum.cases if name[0] == word[0])
    return next((name for name in keywords if name.lower() == word.lower() or is_one_slip(word, name)), None)


@per_dialect
def _vocabulary(dialect: Dialect) -> str:
    """All names in one text, so that `in` finds a part of one too."""
    return " ".join([*dialect.ops, *(name for enum in dialect.enums.values() for name in enum.cases)])
