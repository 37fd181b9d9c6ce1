"""A test as FileCheck reads it: the directives of each run, and which definition each use of a variable means.

It is read from the lines that hold a comment, so an edit of plain code leaves it as it is. After an edit of a comment
only that line is parsed again.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from spv_lsp.lit.directives import Directive, DirectiveReader, FileCheckRun, file_check_runs
from spv_lsp.lit.patterns import Variable
from spv_lsp.lit.script import Script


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
        known = earlier.parsed if earlier and earlier.script is script else {}
        read = self.reader.read
        self.parsed: dict[str, tuple[Directive, ...]] = {
            text: known[text] if text in known else read(text) for text in rows
        }

    def directive_on(self, row: int) -> Directive | None:
        directives = self.parsed[self.rows[row]]
        return directives[0] if directives and directives[0].prefix in self.reader.prefixes else None

    @cached_property
    def directives(self) -> list[list[tuple[int, Directive]]]:
        """For each of `runs`, with their rows."""
        return [list(self._directives_of(run)) for run in self.runs]

    @cached_property
    def uses(self) -> list[list[Use]]:
        """For each of `runs`."""
        return [list(_resolved(directives)) for directives in self.directives]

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
        for row, directives in enumerate(map(self.parsed.__getitem__, self.rows)):
            for directive in directives:
                if directive.prefix in run.prefixes:
                    yield row, directive
                    break
                if directive.prefix in run.comment_prefixes:
                    break


def _resolved(directives: list[tuple[int, Directive]]) -> Iterator[Use]:
    """FileCheck tries a CHECK-NOT only once the directives after it have matched, so it can use their variables."""
    definitions: dict[str, Mention] = {}
    waiting: list[Mention] = []
    label_row = -1

    def use(mention: Mention) -> Use:
        return Use(mention, definitions.get(mention.variable.name), label_row)

    for (row, directive), following in zip(directives, [*directives[1:], None], strict=False):
        for variable in directive.pattern.variables:
            if variable.defines:
                definitions[variable.name] = Mention(row, variable)
            elif directive.suffix == "-NOT":
                waiting.append(Mention(row, variable))
            else:
                yield use(Mention(row, variable))
        is_inside_group = directive.suffix == "-DAG" and following is not None and following[1].suffix == "-DAG"
        if waiting and directive.suffix != "-NOT" and not is_inside_group:
            yield from map(use, waiting)
            waiting.clear()
        if directive.suffix == "-LABEL":
            label_row = row
    yield from map(use, waiting)
