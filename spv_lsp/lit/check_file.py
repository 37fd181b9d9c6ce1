"""A test as FileCheck reads it: the directives of each run, and which definition each use of a variable means.

It is read from the lines that hold a comment, so an edit of plain code leaves it as it is. After an edit of a comment
only that line is parsed again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, TypeVar

from spv_lsp.lit.directives import Directive, DirectiveReader, FileCheckRun, file_check_runs
from spv_lsp.lit.patterns import Variable
from spv_lsp.lit.script import Script

T = TypeVar("T")


class Mention(NamedTuple):
    row: int
    variable: Variable


class Use(NamedTuple):
    """A use of a variable, as one run of FileCheck sees it."""

    mention: Mention
    definition: Mention | None
    label_row: int  # of the last CHECK-LABEL before it, or -1

    @property
    def crosses_label(self) -> bool:
        """Whether a label lies between the two, at which --enable-var-scope forgets a name without a `$`."""
        is_local = not self.mention.variable.name.startswith("$")
        return self.definition is not None and is_local and self.definition.row < self.label_row


class CheckFile:
    def __init__(self, script: Script, rows: list[str], earlier: CheckFile | None = None) -> None:
        self.script, self.rows = script, rows
        self.runs = file_check_runs(script)
        self.reader = DirectiveReader(self.runs)
        earlier = earlier if earlier and earlier.script is script else None
        known = earlier.parsed if earlier else {}
        self._kept: dict[Hashable, dict[str, Any]] = earlier._kept if earlier else {}  # noqa: SLF001
        read = self.reader.read
        self.parsed: dict[str, tuple[Directive, ...]] = {
            text: known[text] if text in known else read(text) for text in dict.fromkeys(rows)
        }

    def directive_on(self, row: int) -> Directive | None:
        return self.directive_in(self.rows[row])

    def directive_in(self, line: str) -> Directive | None:
        directives = self.parsed[line]
        return directives[0] if directives and directives[0].prefix in self.reader.prefixes else None

    def rows_with(self, key: Hashable, find: Callable[[str], Sequence[T]]) -> Iterator[tuple[int, T]]:
        """What a function finds in each line by itself. Under one key, it is asked only about new lines."""
        known = self._kept.get(key, {})
        kept = self._kept[key] = {text: known[text] if text in known else find(text) for text in self.parsed}
        rows = compress(enumerate(self.rows), map(kept.__getitem__, self.rows)) if any(kept.values()) else ()
        return ((row, item) for row, text in rows for item in kept[text])

    @cached_property
    def directives(self) -> list[list[tuple[int, Directive]]]:
        """For each of `runs`, with their rows."""
        return [list(self._directives_of(run)) for run in self.runs]

    @cached_property
    def uses(self) -> list[list[Use]]:
        """For each of `runs`."""
        return [list(_resolved(directives)) for directives in self.directives]

    @cached_property
    def stray_uses(self) -> list[list[Use]]:
        """For each of `runs`, the uses whose variable is not defined since the last label. Nearly always none."""
        return [list(_resolved(directives, only_stray=True)) for directives in self.directives]

    @cached_property
    def definitions(self) -> dict[str, list[tuple[str, Mention]]]:
        """Those of each name in the whole test, with their prefixes."""
        definitions: dict[str, list[tuple[str, Mention]]] = {}
        for row in range(len(self.rows)):
            if directive := self.directive_on(row):
                for variable in directive.pattern.variables:
                    if variable.defines:
                        definitions.setdefault(variable.name, []).append((directive.prefix, Mention(row, variable)))
        return definitions

    def _directives_of(self, run: FileCheckRun) -> Iterator[tuple[int, Directive]]:
        prefixes, comment_prefixes = run.prefixes, run.comment_prefixes
        for row, directives in enumerate(map(self.parsed.__getitem__, self.rows)):
            for directive in directives:
                if directive.prefix in prefixes:
                    yield row, directive
                    break
                if directive.prefix in comment_prefixes:
                    break


def _resolved(directives: list[tuple[int, Directive]], only_stray: bool = False) -> Iterator[Use]:
    """FileCheck tries a CHECK-NOT only once the directives after it have matched, so it can use their variables."""
    definitions: dict[str, tuple[int, Variable]] = {}
    waiting: list[tuple[int, Variable]] = []
    label_row = -1

    def use(row: int, variable: Variable) -> Use:
        definition = definitions.get(variable.name)
        return Use(Mention(row, variable), definition and Mention(*definition), label_row)

    def is_wanted(variable: Variable) -> bool:
        return not only_stray or variable.name not in definitions or definitions[variable.name][0] < label_row

    for position, (row, (_, suffix, _, pattern)) in enumerate(directives):
        for variable in pattern.variables:
            if variable.defines:
                definitions[variable.name] = row, variable
            elif suffix == "-NOT":
                waiting.append((row, variable))
            elif is_wanted(variable):
                yield use(row, variable)
        if waiting and suffix != "-NOT":
            following = [directive.suffix for _, directive in directives[position + 1 : position + 2]]
            if [suffix, *following] != ["-DAG", "-DAG"]:  # which would be the inside of a group
                yield from (use(*mention) for mention in waiting if is_wanted(mention[1]))
                waiting.clear()
        if suffix == "-LABEL":
            label_row = row
    yield from (use(*mention) for mention in waiting if is_wanted(mention[1]))
