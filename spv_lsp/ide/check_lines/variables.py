"""Definition, references and rename for FileCheck's variables.

A name such as `RESULT` is defined again in each function of a test, and under each prefix. One variable is a
definition with its uses, and with any other definition that one of those uses means in another run.
"""

from __future__ import annotations

import re

from spv_lsp.ide.check_lines.site import CheckSite
from spv_lsp.ide.rename import CannotRename
from spv_lsp.lit.check_file import CheckFile, Mention
from spv_lsp.lit.patterns import NAME
from spv_lsp.text.source import TextEdit
from spv_lsp.text.spelling import shortened


def variable_at(site: CheckSite) -> Mention | None:
    """On its name, or on the brackets before it."""
    variables = site.directive.pattern.variables if site.directive else ()
    near = (variable for variable in variables if variable.span.start - 2 <= site.column <= variable.span.end)
    return next((Mention(site.row, variable) for variable in near), None)


def definitions_of(site: CheckSite, mention: Mention) -> list[Mention]:
    """One for each run of FileCheck that has its own."""
    if mention.variable.defines:
        return [mention]
    uses = (use for uses in site.comments.check_file.uses for use in uses if use.mention == mention)
    return sorted({use.definition for use in uses if use.definition})


def rename_variable(site: CheckSite, mention: Mention, new_name: str) -> list[TextEdit]:
    """Raises CannotRename."""
    check_file, name = site.comments.check_file, new_name.strip()
    if not re.fullmatch(NAME, name):
        rule = "letters, digits and _ with no digit first, or $ and such a name"
        raise CannotRename(f"'{shortened(name)}' is not a legal name for a variable of FileCheck: a name is {rule}")
    if any(mention.variable.name in run.defined for run in check_file.runs):
        raise CannotRename(f"a RUN line defines {shortened(mention.variable.name)}, with -D")
    mentions, rows = mentions_of(check_file, mention), list(check_file.rows)
    for row, (_, span, _) in reversed(mentions):
        rows[row] = rows[row][: span.start] + name + rows[row][span.end :]
    if _bindings(CheckFile(check_file.script, rows, check_file)) != _bindings(check_file):
        raise CannotRename(f"with the name {shortened(name)}, some use would mean another definition, or none")
    return [TextEdit(site.comments.range(row, variable.span), name) for row, variable in mentions]


def mentions_of(check_file: CheckFile, mention: Mention) -> list[Mention]:
    """In the order of the text. The uses of a name that is never defined count as one variable."""
    linked: dict[Mention | None, list[Mention | None]] = {}
    for uses in check_file.uses:
        for use in uses:
            if use.mention.variable.name == mention.variable.name:
                linked.setdefault(use.mention, []).append(use.definition)
                linked.setdefault(use.definition, []).append(use.mention)
    reached: set[Mention | None] = {mention}
    pending: list[Mention | None] = [mention]
    while pending:
        new = set(linked.get(pending.pop(), ())) - reached
        reached |= new
        pending += new
    return sorted(filter(None, reached))


def _bindings(check_file: CheckFile) -> list[object]:
    """Which definition each use means, told without names and columns."""

    def place(mention: Mention) -> tuple[int, int]:
        directives = check_file.parsed[check_file.rows[mention.row]]
        variables = [variable for directive in directives for variable in directive.pattern.variables]
        return mention.row, variables.index(mention.variable)

    return [
        {place(use.mention): (use.definition and place(use.definition), use.crosses_label) for use in uses}
        for uses in check_file.uses
    ]
