"""A list of requirements, each with whether the target and the module's `requires` meet it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spv_lsp.ide.hover.requirements import checklist_of
from spv_lsp.ide.support.markup import Markup
from spv_lsp.ir.nodes import Statement
from spv_lsp.targets.requirement import Requirement, spell
from spv_lsp.targets.target import Target, requires_of, target_of, target_scope_of

MET, UNMET = "✓", "✗"
_ORDER = ("min-version", "max-version", "capability", "extension")


class Entry(NamedTuple):
    """None for a verdict: there is no such limit, or it is not held to this need."""

    requirement: Requirement
    cause: str = ""  # what asks for it, if that is not the thing that the hover is about
    target_meets: bool | None = None
    requires_meets: bool | None = None
    words: str = ""  # instead of the usual ones for the requirement

    @property
    def is_unmet(self) -> bool:
        return False in (self.target_meets, self.requires_meets)


class Limits(NamedTuple):
    target: Target | None
    requires: Target | None
    called: str = ""  # what to call the limit, where it is the triple under the cursor


def limits_of(statement: Statement, default: Target | None) -> Limits:
    target_scope = target_scope_of(statement)
    return Limits(target_of(target_scope, default), requires_of(target_scope))


def judged(requirement: Requirement, cause: str, limits: Limits) -> Entry:
    """For a requirement that no diagnostic speaks of. MLIR's versions and extensions do not bind `requires`."""
    target, requires, _ = limits
    in_requires = requires.meets(requirement) if requires else None
    is_binding = in_requires or requirement.kind == "capability"
    return Entry(requirement, cause, target.meets(requirement) if target else None, in_requires if is_binding else None)


def as_diagnosed(
    requirements: Iterable[tuple[Requirement, str]], statement: Statement, default: Target | None
) -> list[Entry]:
    """The needs of a part of a statement. Only those count as unmet that the checks hold against the statement."""
    limits, verdicts, entries = limits_of(statement, default), checklist_of(statement, default), []
    for requirement, cause in requirements:
        same = [verdict for verdict in verdicts if _topic(verdict.use.requirement) == _topic(requirement)]
        entries += [Entry(verdict.use.requirement, cause, *verdict[1:]) for verdict in same]
        if not same:
            entry = judged(requirement, cause, limits)
            is_excused = entry.is_unmet and not statement.parsed.errors and statement.is_op
            entries.append(Entry(requirement, cause) if is_excused else entry)
    return entries


def _topic(requirement: Requirement) -> object:
    return requirement._replace(core=None)


def by_kind(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: _ORDER.index(entry.requirement.kind))


def checklist(markup: Markup, entries: Sequence[Entry], limits: Limits, title: str = "Needs") -> str:
    if not entries:
        return ""
    groups: dict[object, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.words or _topic(entry.requirement), []).append(entry)
    merged = sorted(map(_merged, groups.values()), key=lambda entry: not entry.is_unmet)
    # Where the same limits lack everything that is unmet, the heading names them once.
    culprits = {_lacking(entry, limits) for entry in merged if entry.is_unmet}
    lines = [_line(markup, entry, limits, len(culprits) > 1) for entry in merged]
    return "\n".join([markup.strong(title) + _standing(markup, merged, limits, culprits), *lines])


def _merged(group: list[Entry]) -> Entry:
    """MLIR and the specification can ask for one extension, and disagree about the version that replaces it."""
    shown = next((entry for entry in group if entry.is_unmet), group[0])
    of_target = [entry.target_meets for entry in group if entry.target_meets is not None]
    of_requires = [entry.requires_meets for entry in group if entry.requires_meets is not None]
    return shown._replace(
        target_meets=all(of_target) if of_target else None, requires_meets=all(of_requires) if of_requires else None
    )


def _lacking(entry: Entry, limits: Limits) -> tuple[Target, ...]:
    verdicts = zip(limits[:2], (entry.target_meets, entry.requires_meets), strict=True)
    return tuple(limit for limit, meets in verdicts if limit and meets is False)


def _name(markup: Markup, limit: Target, limits: Limits) -> str:
    if limits.called:
        return limits.called
    if limit.is_requires:
        return markup.code("requires")
    if limit.device:
        return limit.name
    return f"the target {limit.preset}" if limit.preset else "the target" if limit.owner else "the configured target"


def _standing(markup: Markup, entries: list[Entry], limits: Limits, culprits: set[tuple[Target, ...]]) -> str:
    if not limits.target and not limits.requires:
        return " (no target is known here)"
    if not culprits:
        is_met = all(entry.target_meets or entry.requires_meets for entry in entries)
        names = " and ".join(_name(markup, limit, limits) for limit in limits[:2] if limit)
        return f" (met by {names})" if is_met else ""
    unmet = sum(entry.is_unmet for entry in entries)
    if len(culprits) > 1:
        return f" ({unmet} not met)"
    return f" ({unmet} not met by {' or '.join(_name(markup, limit, limits) for limit in next(iter(culprits)))})"


def _line(markup: Markup, entry: Entry, limits: Limits, names_limits: bool) -> str:
    sign = f"{UNMET} " if entry.is_unmet else f"{MET} " if entry.target_meets or entry.requires_meets else ""
    line = f"- {sign}{entry.words or _words(markup, entry.requirement)}{f', {entry.cause}' if entry.cause else ''}"
    lacking = _lacking(entry, limits)
    if lacking and not entry.requirement.names:
        versions = (f"{_name(markup, limit, limits)} has {spell(limit.listed.version)}" for limit in lacking)
        return f"{line}: {', and '.join(versions)}"
    if lacking and names_limits:
        return f"{line}: not in {' or '.join(_name(markup, limit, limits) for limit in lacking)}"
    return line


def _words(markup: Markup, requirement: Requirement) -> str:
    if not requirement.names:
        return f"SPIR-V {spell(requirement.version)} or {'newer' if requirement.kind == 'min-version' else 'older'}"
    return f"{requirement.kind} {markup.names(requirement.names)}" + (
        f" (or SPIR-V {spell(requirement.core)})" if requirement.core else ""
    )
