"""Comments that look like directives, and that FileCheck skips in silence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from spv_lsp.checks.api import Severity, Span, did_you_mean, shortened
from spv_lsp.checks.api.lit_test import CommentProblem
from spv_lsp.checks.codes.lit import MISSPELT_DIRECTIVE, UNUSED_CHECK_PREFIX
from spv_lsp.dialect.model import Dialect
from spv_lsp.lit.check_file import CheckFile
from spv_lsp.lit.checkpoints import readers_of_test
from spv_lsp.lit.comment_lines import CommentLines
from spv_lsp.lit.directives import SUFFIX, SUFFIXES
from spv_lsp.lit.script import KEYWORDS
from spv_lsp.text.spelling import closest, is_one_slip

_LONGEST_PATTERN = 500  # no more of it is needed to tell it from prose

_head = re.compile(
    r"""(?>(?:[^/]|/(?!/))*) //+ [ \t]*                                      # a comment, but none inside it
        ([A-Za-z][\w-]{0,80}+ (?:\ -?(?:NEXT|SAME|LABEL|DAG|NOT|EMPTY)(?=:))?)  # its first word, or `CHECK NEXT`
        (?:\{LITERAL\})? ([ \t]*[:;]|\s|$)                                    # what stands for the colon
    """,
    re.VERBOSE,
).match
_with_suffix = re.compile(rf"(.+?)({SUFFIX})?").fullmatch
_is_refused_suffix = re.compile(r"_(?:NEXT|SAME|LABEL|DAG|NOT|EMPTY)|[-_]COUNT-.*").fullmatch
_is_negated = re.compile(r"-NOT-(?:DAG|NEXT|SAME|EMPTY)|-(?:DAG|NEXT|SAME|EMPTY)-NOT").fullmatch
# What tells a pattern from prose: a variable, a regex, or a start such as `%0 =` or `spirv.IAdd %a`.
_is_pattern = re.compile(
    r'\[\[\$?[A-Za-z_]\w*[:\]]|\{\{.*?\}\}|^\s*(?:%\w+ =|[a-z_]+(?:\.\w+)+\s*(?:$|[%@^"<{(:\[\d]))'
).search
# Enough after a word that is nearly a directive: a sigil or a bracket, one word alone, `func @main`, or an op.
_may_be_pattern = re.compile(r"\s*(?:[%@^#!{}\[(<\"]|\S+\s*$|\w+ [%@]|[a-z_]+\.\w\w)|.*[=<>{}]").match
# These start a note, a line for lit, or a check that is turned off on purpose, such as `TODO-CHECK:`.
_NOTES = ("TODO", "FIXME", "NOTE", "XXX", "BUG", "DISABLE", "SKIP", "SEE", *(keyword[:-1] for keyword in KEYWORDS))


def misspelt_directive(comments: CommentLines, _: Dialect) -> Iterator[CommentProblem]:
    """And a prefix that no run uses, which is told once."""
    check_file = comments.check_file
    if not _sees_every_run(check_file):
        return
    prefixes = tuple(check_file.reader.prefixes)
    unused: set[str] = set()
    for row, line in enumerate(check_file.rows):
        if check_file.parsed[line] or not (head := _head(line)):
            continue
        word, colon, rest = head[1], head[2], line[head.end() :][:_LONGEST_PATTERN]
        prefix, suffix = _split(word)
        if colon != ":":
            is_directive = suffix or colon.strip() or _may_be_pattern(rest) or _is_pattern(rest)
            if prefix in prefixes and is_directive:
                message = f"FileCheck skips this line, as no colon follows {word} directly"
                span = Span(head.start(1), head.end() if colon.strip() else head.start(2))
                suggestion = f"{line[span.start : head.start(2)]}:"
                yield CommentProblem(MISSPELT_DIRECTIVE, row, span, message, suggestion=suggestion)
        elif word.startswith(_NOTES) and not word.startswith(prefixes):
            continue
        elif meant := _directive_meant_by(word, prefixes):
            if word.isupper() or "-" in meant or _is_pattern(rest) or _may_be_pattern(rest):  # not "Check: it folds"
                yield _misspelt(row, Span(*head.span(1)), word, meant, prefixes)
        elif word.isupper() and prefix not in unused and _is_check(check_file, row, word, rest):
            unused.add(prefix)
            reason = f"gives FileCheck the prefix {shortened(prefix)}" if prefixes else "runs FileCheck on this file"
            message = f"no RUN line {reason}, so this checks nothing"
            yield CommentProblem(UNUSED_CHECK_PREFIX, row, Span(head.start(1), head.start(1) + len(prefix)), message)


def _is_check(check_file: CheckFile, row: int, word: str, rest: str) -> bool:
    """Whether `WORD: rest` is a directive of some prefix, and no remark such as `GLSL: has no such op`."""
    neighbours = (near for near in (row - 1, row + 1) if 0 <= near < len(check_file.rows))
    is_among_checks = any(map(check_file.directive_on, neighbours)) and _may_be_pattern(rest) and rest.strip()
    return bool(_split(word)[1] or word.startswith("CHECK") or _is_pattern(rest) or is_among_checks)


def _sees_every_run(check_file: CheckFile) -> bool:
    """A program that we do not know, such as a script, may run FileCheck with any prefixes."""
    known = [*readers_of_test(check_file.script), *(run.command for run in check_file.runs if run.is_known)]
    return bool(known) and all(command in known for command in check_file.script.commands if command.reads_the_test)


def _split(word: str) -> tuple[str, str]:
    parts = _with_suffix(word)
    return (parts[1], parts[2] or "") if parts else (word, "")


@lru_cache(maxsize=1024)
def _directive_meant_by(word: str, prefixes: Sequence[str]) -> str | None:
    spelt = re.sub(" -?", "-", word).upper()
    for prefix in sorted(prefixes, key=len, reverse=True):
        ending = spelt.removeprefix(prefix.upper())
        if ending != spelt and _is_refused(ending):
            return prefix + ("-NOT" if _is_negated(ending) else "-COUNT-1" if "COUNT-" in ending else f"-{ending[1:]}")
        if ending != spelt and (suffix := ending[:1] in "-_" and _suffix_meant_by(ending)):
            return prefix + suffix
    own, suffix = _split(spelt)
    for prefix in prefixes:
        is_variant = re.sub(r"\d", "", own) == re.sub(r"\d", "", prefix)  # CHECK32 beside CHECK64 is no slip
        if own == prefix.upper() or (len(prefix) > 3 and is_one_slip(own, prefix.upper()) and not is_variant):
            return prefix + suffix
    names = (prefix + suffix for prefix in prefixes for suffix in SUFFIXES[1:])
    return next((name for name in names if spelt.replace("-", "") == name.replace("-", "")), None)


def _suffix_meant_by(ending: str) -> str | None:
    if count := re.fullmatch(r"[-_]([A-Z]+)-?([1-9]\d*)", ending):
        return f"-COUNT-{count[2]}" if closest(count[1], ["COUNT"]) or count[1] == "COUNT" else None
    name = ending.lstrip("-_")
    return next((suffix for suffix in SUFFIXES[1:] if name == suffix[1:] or is_one_slip(name, suffix[1:])), None)


def _is_refused(ending: str) -> bool:
    """Whether FileCheck itself complains of this after a prefix."""
    return bool(_is_refused_suffix(ending) or _is_negated(ending))


def _misspelt(row: int, span: Span, word: str, meant: str, prefixes: Sequence[str]) -> CommentProblem:
    is_refused = any(word.startswith(prefix) and _is_refused(word.removeprefix(prefix)) for prefix in prefixes)
    outcome = "refuses it" if is_refused else "skips this line"
    message = f"{word} is no directive, so FileCheck {outcome}{did_you_mean(meant)}"
    return CommentProblem(MISSPELT_DIRECTIVE, row, span, message, Severity.ERROR if is_refused else None, meant)
