"""The list of a text's diagnostics, kept from edit to edit so that an edit pays only for those that it changes.

To filter, merge, sort and place a finding costs some 20 microseconds. Whether it is shown depends only on the findings
that it is *linked* to: those of its statement, of its cause, and those with its `duplicate_key`. So when a finding
comes or goes, only the statements linked to it are *unsettled*, and go through the filters again. An `Entry` stays for
as long as the filters give its findings and no edit touches the lines that it points at.

Where the filters relate findings in other ways, as in a lit test or a log, every edit unsettles all statements.
"""

from __future__ import annotations

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import chain, filterfalse
from operator import attrgetter

from spv_lsp.checks.api.problem import Finding, Problem, suggesting
from spv_lsp.checks.codes.syntax import LIMIT_EXCEEDED
from spv_lsp.checks.engine.report import MOST_DUPLICATES_LINKED, Severities, place, severity_of, shown_range
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.lit.marked_lines import MarkedLines
from spv_lsp.syntax.comments import REACH
from spv_lsp.text.diagnostic import Diagnostic, Severity, Slip
from spv_lsp.text.source import LineChange, Source
from spv_lsp.text.spelling import did_you_mean

MAX_DIAGNOSTICS = 1000
_MOST_LATE_SUGGESTIONS = 25  # each costs a search of the names in scope
_MOST_INSERTED = 20  # it is quicker to sort more new entries with all the others
_RELATING = "expected-"  # in a comment, it shows that the filters may relate findings
COMMENT_MARKS = ("spv-lsp:", _RELATING)  # of the comments that the filters read
_SUGGESTS = object()  # a link that is never settled, since "did you mean" depends on every name in scope
_TOO_DEEP = object()  # a link for the one error that hides all others
_REGIONS_TOO_DEEP = Slip.REGIONS_TOO_DEEP  # looking up a member costs as much as a call
_RANKS = {severity: rank for rank, severity in enumerate(Severity)}

_Slip = tuple[Finding, ...]  # the findings that are shown as one diagnostic


class Entry:
    """One diagnostic. It is placed in the text when someone asks, and again after its statement has moved."""

    __slots__ = (
        "_diagnostic", "_others", "_source", "_start", "encoded", "encoded_at", "line", "rank", "severity", "slip",
        "statements",
    )  # fmt: skip

    def __init__(self, slip: _Slip, severity: Severity, source: Source) -> None:
        statement, problem = slip[0]
        self.slip, self.severity, self.rank, self._source = slip, severity, _RANKS[severity], source
        self.line = line = statement.line
        self.encoded = ""  # the server keeps its JSON here,
        self.encoded_at: int | None = None  # and the line for which it wrote that
        noted = [note.statement for note in problem.related if note.statement]
        self.statements = {statement, *noted, *[duplicate for duplicate, _ in slip[1 : 1 + MOST_DUPLICATES_LINKED]]}
        # All that it points at keeps its distance from `line`, or else the entry is dropped.
        segments = (segment for each in self.statements for segment in each.segments if segment is not statement)
        self._others = [(segment, segment.line - line) for segment in segments]
        start = shown_range(statement, problem).start
        self._start = start.line - line, start.column
        self._diagnostic: Diagnostic | None = None

    @property
    def diagnostic(self) -> Diagnostic:
        self._diagnostic = self._diagnostic or place(self.slip, self.severity, self._source)
        return self._diagnostic

    def order(self) -> tuple[object, ...]:
        (statement, problem), (row, column) = self.slip[0], self._start
        return self.line + row, column, self.line, statement.column, problem.span or (0, 0), problem.message

    def follow(self) -> bool:
        """Move with the statement. False if what it points at has moved by another distance."""
        line = self.slip[0][0].line
        if line != self.line:
            self.line, self._diagnostic = line, None
        return not self._others or all(other.line - line == distance for other, distance in self._others)


class Listing:
    def __init__(self, source: Source, comments: MarkedLines, severities: Severities) -> None:
        self._source, self._comments, self._severities = source, comments, severities
        self._lists: dict[int, list[Finding]] = {}  # as they were last given, by their ids
        # Under each of its links, each finding with all of them.
        self._findings: defaultdict[Hashable, dict[Finding, list[Hashable]]] = defaultdict(dict)
        self._unsettled: set[Hashable] = set()  # links
        self._entries: list[Entry] = []  # in the order of the text
        self._pointing: defaultdict[Statement, set[Entry]] = defaultdict(set)

    def notice(self, change: LineChange) -> None:
        """Call it after each change of the source. A comment near the change may alter what the filters say."""
        comments, rows = self._comments, self._comments.rows
        was_near = comments.rows_on(range(change.first - REACH, change.first + change.removed + REACH))
        comments.follow(change)
        if was_near or comments.rows is not rows or self._has_expectations():
            self._unsettled.update(self._findings)

    def unsettle_all(self) -> None:
        """Also the statements of entries that the filters have made themselves, such as a compiler's error."""
        self._unsettled.update(self._findings, self._pointing)

    def follow(self, edited: Iterable[Statement] | None, lines_moved: bool) -> None:
        """Drop the entries that an edit has touched, and move the others. None stands for all statements."""
        pointing = self._pointing
        self._drop({entry for each in (pointing if edited is None else edited) for entry in pointing.get(each, ())})
        if lines_moved:
            self._drop(set(filterfalse(Entry.follow, self._entries)))

    @property
    def lists_read(self) -> int:
        return len(self._lists)

    def can_hide_earlier(self, problems: Iterable[Problem]) -> bool:
        """Whether one of these, or a comment, may hide the findings above it."""
        return self._has_expectations() or _REGIONS_TOO_DEEP in map(attrgetter("slip"), problems)

    def _has_expectations(self) -> bool:
        return any(_RELATING in row for row in self._comments.rows)

    def update(self, lists: list[list[Finding]], slips_in: Callable[[list[Finding]], list[list[Finding]]]) -> None:
        """A list must be the same object for as long as it holds the same findings. `slips_in` filters and merges."""
        self._file(dict(zip(map(id, lists), lists, strict=True)))
        statements, findings = self._take_unsettled()
        if too_deep := self._findings.get(_TOO_DEEP):
            statements, findings = list(self._pointing), [min(too_deep, key=lambda finding: order(finding[0]))]
        earlier = {
            entry.slip: entry
            for each in statements
            for entry in self._pointing.get(each, ())
            if entry.slip[0][0] is each
        }
        slips = [slip for slip in _with_suggestions(slips_in(findings)) if not earlier.pop(slip, None)]
        self._drop(set(earlier.values()))
        self._unsettled = set(self._findings) if too_deep else set()
        self._insert([Entry(slip, severity_of(slip[0][1], self._severities), self._source) for slip in slips])

    def shown(self, unread: int = 0) -> list[Entry]:
        """Past the limit, the least severe are left out. `unread` later statements have problems too."""
        if len(self._entries) <= MAX_DIAGNOSTICS:
            return self._entries
        left_out = sorted(self._entries, key=attrgetter("rank"))[MAX_DIAGNOSTICS:]
        shown = list(filterfalse(set(left_out).__contains__, self._entries))
        more = f"{'about ' if unread else ''}{len(left_out) + unread:,} more"
        message = f"only {MAX_DIAGNOSTICS:,} diagnostics are shown, errors before the rest; there are {more}"
        worst = Severity.ERROR if left_out[0].severity is Severity.ERROR else Severity.INFORMATION
        statement, problem = max(left_out[0], shown[-1], key=Entry.order).slip[0]
        remark = Problem(LIMIT_EXCEEDED.name, message, problem.span, worst, from_parser=True)
        return [*shown, Entry(((statement, remark),), worst, self._source)]

    def _file(self, lists: dict[int, list[Finding]]) -> None:
        earlier, self._lists = self._lists, lists
        by_link, unsettled = self._findings, self._unsettled
        for finding in chain.from_iterable(map(earlier.__getitem__, filterfalse(lists.__contains__, earlier))):
            unsettled.update(links := _links(finding))
            for link in links:
                linked = by_link[link]
                linked.pop(finding, None)
                if not linked:
                    del by_link[link]
        for finding in chain.from_iterable(map(lists.__getitem__, filterfalse(earlier.__contains__, lists))):
            unsettled.update(links := _links(finding))
            for link in links:
                by_link[link][finding] = links

    def _take_unsettled(self) -> tuple[list[Statement], list[Finding]]:
        """With all that is linked to them."""
        reached: set[Hashable] = set()
        findings: dict[Finding, list[Hashable]] = {}
        pending = self._unsettled | {_SUGGESTS}
        while pending:
            reached |= pending
            nearest: dict[Finding, list[Hashable]] = {}
            for linked in filter(None, map(self._findings.get, pending)):
                nearest.update(linked)
            findings.update(nearest)
            pending = set(chain.from_iterable(nearest.values())) - reached
        return [link for link in reached if isinstance(link, Statement)], list(findings)

    def _drop(self, gone: set[Entry]) -> None:
        if gone:
            self._entries = list(filterfalse(gone.__contains__, self._entries))
        for entry in gone:
            self._unsettled.add(entry.slip[0][0])
            for statement in entry.statements:
                self._pointing[statement].remove(entry)
                if not self._pointing[statement]:
                    del self._pointing[statement]

    def _insert(self, new: list[Entry]) -> None:
        for entry in new:
            for statement in entry.statements:
                self._pointing[statement].add(entry)
        if len(new) > _MOST_INSERTED:
            self._entries = sorted(self._entries + new, key=Entry.order)
            return
        for entry in new:
            insort(self._entries, entry, key=Entry.order)


def _links(finding: Finding) -> list[Hashable]:
    statement, problem = finding
    links: list[Hashable] = [statement]
    if problem.caused_by is not None:
        links.append(problem.caused_by)
    if problem.duplicate_key is not None:
        links.append(problem.duplicate_key)
    if problem.slip is _REGIONS_TOO_DEEP:
        links.append(_TOO_DEEP)
    elif problem.suggest:
        links.append(_SUGGESTS)
    return links


def _with_suggestions(slips: list[list[Finding]]) -> Iterable[_Slip]:
    left = _MOST_LATE_SUGGESTIONS
    for (statement, problem), *duplicates in slips:
        if problem.suggest and left:
            left, meant = left - 1, problem.suggest(statement)
            message = problem.message + did_you_mean(meant)
            problem = replace(problem, message=message, fixes=suggesting(problem.span, meant))
        yield (statement, problem), *duplicates
