"""Definition, references and rename, from the patterns of a test and into them."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.ide.check_lines.site import CheckSite, check_site
from spv_lsp.ide.check_lines.symbols import renamed_in_checks, symbol_at
from spv_lsp.ide.check_lines.variables import definitions_of, mentions_of, rename_variable, variable_at
from spv_lsp.ide.rename import rename
from spv_lsp.text.source import Position, Range, TextEdit


class VariableOccurrence(NamedTuple):
    range: Range
    defines: bool


def check_definitions(site: CheckSite) -> list[Range]:
    """Of the variable or the symbol at a cursor."""
    if mention := variable_at(site):
        return [site.comments.range(row, variable.span) for row, variable in definitions_of(site, mention)]
    op = symbol_at(site)
    return [op.range(op.parsed.symbol.span)] if op and op.parsed.symbol else []


def check_occurrences(analysis: Analysis, position: Position) -> list[VariableOccurrence]:
    site = check_site(analysis, position)
    if site is None or (mention := variable_at(site)) is None:
        return []
    mentions = mentions_of(site.comments.check_file, mention)
    return [VariableOccurrence(site.comments.range(row, variable.span), variable.defines) for row, variable in mentions]


def prepare_check_rename(analysis: Analysis, position: Position) -> Range | None:
    site = check_site(analysis, position)
    return site.range(mention.variable.span) if site and (mention := variable_at(site)) else None


def rename_with_checks(analysis: Analysis, position: Position, new_name: str) -> list[TextEdit]:
    """Rename a variable of FileCheck, or a name of the code with the patterns that have it. Raises CannotRename."""
    site = check_site(analysis, position)
    if site and (mention := variable_at(site)):
        return rename_variable(site, mention, new_name)
    return rename(analysis, position, new_name) + renamed_in_checks(analysis, position, new_name)
