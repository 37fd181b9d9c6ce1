"""Finds the runs of FileCheck in a script, and their directives in a comment."""

from __future__ import annotations

import re
from typing import NamedTuple

from spv_lsp.lit.patterns import Pattern, PatternFault, read_pattern
from spv_lsp.lit.script import Command, Script, Word
from spv_lsp.text.span import Span

SUFFIXES = ("", "-NEXT", "-SAME", "-LABEL", "-DAG", "-NOT", "-EMPTY")
SUFFIX = rf"(?:{'|'.join(SUFFIXES[1:])}|-COUNT-0*[1-9]\d*)"

_is_prefix = re.compile(r"[A-Za-z][\w-]*").fullmatch
_defined_name = re.compile(r"-D(?:#(?:%[^,]*,)?)?\s*(\$?\w+)").match


class FileCheckRun(NamedTuple):
    """One command that holds output against the test's directives."""

    command: Command
    prefixes: dict[str, Word | None]  # with the argument that names each; the default, CHECK, has none
    comment_prefixes: tuple[str, ...]  # FileCheck skips the rest of a line after `COM:`
    defined: frozenset[str]  # the variables of its -D arguments

    @property
    def is_known(self) -> bool:
        """Not if a substitution of the project's own stands for a prefix, or for further arguments."""
        return self.command.is_known and all(map(_is_prefix, self.prefixes))

    @property
    def must_pass(self) -> bool:
        """Whether what FileCheck would refuse, as far as we can see, makes the test fail."""
        return self.is_known and not self.command.must_fail


class Directive(NamedTuple):
    prefix: str
    suffix: str  # such as "-NEXT"
    span: Span  # the columns of both
    pattern: Pattern


def file_check_runs(script: Script) -> list[FileCheckRun]:
    runs = []
    for command in script.commands:
        as_input = [word.text for word in command.values("input-file")].count("%s")
        is_checked_against_test = sum(word.endswith("%s") for word in command.arguments) > as_input
        if command.program.lower().endswith("filecheck") and is_checked_against_test:
            named = command.values("check-prefix") + command.values("check-prefixes")
            prefixes: dict[str, Word | None] = {prefix: word for word in named for prefix in word.text.split(",")}
            comments = [prefix for word in command.values("comment-prefixes") for prefix in word.text.split(",")]
            defined = frozenset(name[1] for name in map(_defined_name, command.arguments) if name)
            runs.append(FileCheckRun(command, prefixes or {"CHECK": None}, tuple(comments) or ("COM", "RUN"), defined))
    return runs


class DirectiveReader:
    """Reads the directives of all of a test's runs."""

    def __init__(self, runs: list[FileCheckRun]) -> None:
        self.prefixes = list(dict.fromkeys(prefix for run in runs for prefix in run.prefixes if _is_prefix(prefix)))
        comment_prefixes = {prefix for run in runs for prefix in run.comment_prefixes} or {"COM", "RUN"}
        names = "|".join(map(re.escape, sorted({*self.prefixes, *comment_prefixes}, key=len, reverse=True)))
        self._heads = re.compile(rf"(?<![\w-])({names})({SUFFIX})?(\{{\s*LITERAL\s*\}})?:[ \t]*", re.ASCII).finditer

    def read(self, line: str) -> tuple[Directive, ...]:
        """Nearly always one or none. Of several, each run takes the first that has one of its prefixes."""
        directives: dict[str, Directive] = {}
        for head in self._heads(line):
            if head[1] not in directives and (head[1] in self.prefixes or not head[2]):
                span = Span(head.end(), max(head.end(), len(line.rstrip(" \t\r\n"))))
                pattern = Pattern(span) if head[3] or head[1] not in self.prefixes else read_pattern(line, span)
                name = Span(head.start(), max(head.end(1), head.end(2)))
                directives[head[1]] = _with_fault(Directive(head[1], head[2] or "", name, pattern))
        return tuple(directives.values())


def _with_fault(directive: Directive) -> Directive:
    """Adds what is wrong with a pattern only under this kind of directive."""
    pattern, name = directive.pattern, directive.prefix + directive.suffix
    is_empty = pattern.span.start == pattern.span.end
    if directive.suffix == "-EMPTY" and not is_empty:
        fault = PatternFault(pattern.span, f"{name} matches an empty line, so it takes no pattern")
    elif directive.suffix != "-EMPTY" and is_empty:
        fault = PatternFault(directive.span, f"{name} needs a pattern after its colon")
    elif directive.suffix == "-LABEL" and pattern.variables:
        message = f"{name} cannot have a variable; move that to a {directive.prefix}-SAME"
        fault = PatternFault(pattern.variables[0].span, message)
    else:
        return directive
    return directive._replace(pattern=pattern._replace(fault=pattern.fault or fault))
