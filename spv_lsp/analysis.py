"""One text with its IR and its diagnostics: the entry for the server, the command line and the Python API."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.codes.syntax import LIMIT_EXCEEDED
from spv_lsp.checks.engine.checker import Checker
from spv_lsp.checks.engine.listing import COMMENT_MARKS, MAX_DIAGNOSTICS, Entry, Listing
from spv_lsp.checks.engine.log_faults import account_of
from spv_lsp.checks.engine.reach import within_reach
from spv_lsp.checks.engine.report import count, slips_in
from spv_lsp.checks.engine.suppressions import honour_comments
from spv_lsp.dialect import differences
from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.ir.dirty import Stretch, with_change
from spv_lsp.ir.document import Document
from spv_lsp.ir.memos import Memos, edited_statements
from spv_lsp.ir.parse_cache import SharedTemplates
from spv_lsp.lit.marked_lines import MarkedLines
from spv_lsp.lit.script import Script
from spv_lsp.lit.script_lines import ScriptLines
from spv_lsp.logs.log import Log, log_of
from spv_lsp.options import Options
from spv_lsp.pipeline.model import Pipeline
from spv_lsp.releases.compatibility import DialectCache
from spv_lsp.releases.detect import Chooser, first_guess
from spv_lsp.releases.messages import explained
from spv_lsp.requirements.devices import DeviceSet
from spv_lsp.syntax.tokens import MAX_NESTING
from spv_lsp.targets.of_run_lines import environment_of_script
from spv_lsp.targets.target import Target, parse_target
from spv_lsp.text.decoding import MAX_BYTES, NotText, decode
from spv_lsp.text.diagnostic import Diagnostic, Severity
from spv_lsp.text.source import LineChange, Position, Range, Source

if TYPE_CHECKING:
    from spv_lsp.checks.engine.lit_check import LitCheck

_HEAD = 64
_ENOUGH = 2 * MAX_DIAGNOSTICS  # statements with problems; some are duplicates, or silenced
_FRAMES_PER_LEVEL = 12  # the readers of types and attributes recurse
_SAMPLE = "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {\n  %0 = spirv.Constant 1 : i64\n}"


def warm_up(options: Options | None = None) -> None:
    """Do now what the first analysis with these options would have to wait for."""
    options = options or Options()
    dialect = options.dialect or load(options.release or NEWEST)
    Analysis(_SAMPLE.replace("spirv", dialect.prefix), options).diagnostics()
    differences.words()


class Analysis:
    def __init__(
        self, text: str, options: Options | None = None, postpones: bool = False, shared: SharedTemplates | None = None
    ) -> None:
        """With `postpones`, the diagnostics on behaviour in a very large function wait for `finish`."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_NESTING * _FRAMES_PER_LEVEL + 1000))
        self.source = Source(text)
        self.script_lines = ScriptLines(self.source, text)
        self._comments = MarkedLines(self.source, COMMENT_MARKS, text)  # the listing keeps them up to date
        self._lit_check: LitCheck | None = None
        self.options = options or Options()
        self._postpones, self._shared = postpones, shared
        self._dialects = DialectCache()
        self._tried: set[int] = set()  # the releases that the present text was read as
        self._lines: range | None = None  # of an excerpt
        self._start()

    def excerpt(self, lines: range) -> Analysis:
        """An analysis of only some chunks, with the same positions. It is valid until the text changes."""
        excerpt = copy(self)
        excerpt._lines, excerpt._dialects, excerpt._tried = lines, DialectCache(), set()  # noqa: SLF001
        excerpt._start(self.dialect)  # noqa: SLF001
        return excerpt

    def _start(self, dialect: Dialect | None = None) -> None:
        options = self.options
        self.dialect = dialect or options.dialect or load(options.release or first_guess(self.source.lines))
        self.default_target, self.devices = self._default_target(), DeviceSet(options.devices)
        self._clear()
        self._dirty = [self._everything()]
        self._refused = False
        self._job: Iterator[float] | None = None
        self._diagnostics: list[Diagnostic] | None = None

    def _everything(self) -> Stretch:
        lines = self._lines or range(len(self.source.lines))
        return Stretch(lines.start, lines.stop, len(lines))

    def _clear(self) -> None:
        self.memos = Memos()
        self._log: Log | None = None
        self._listing = Listing(self.source, self._comments, self.options.severities)
        self._script, self._pipeline = self.script, self._known_pipeline()
        self._test_environment = environment_of_script(self.script)
        self._document = Document(self.dialect, bool(self.default_target or self.devices), self._pipeline, self._shared)
        self._checker = Checker(self.default_target, self.devices, self._postpones, self._test_environment)
        is_auto = not (self.options.release or self.options.dialect)
        self._chooser = Chooser(self._document, self._dialects) if is_auto else None

    def _known_pipeline(self) -> Pipeline | None:
        if not self.script.steps and not self.options.pipeline:
            return None
        from spv_lsp.pipeline.run_lines import pipeline_of_script  # most texts have no pipeline
        from spv_lsp.pipeline.vulkan_runner import expanded

        of_script = pipeline_of_script(self.script) if self.options.follows_run_lines else None
        pipeline = of_script or self.options.pipeline
        return pipeline and expanded(pipeline, self.dialect.release)

    def _default_target(self) -> Target | None:
        try:
            return parse_target(self.options.target, self.dialect) if self.options.target else None
        except ValueError:  # whoever read the setting has said so
            return None

    @property
    def release(self) -> int:
        """The release that the text is checked as: the pinned one, an imported dialect's base, or the one that fits."""
        return self.document.dialect.release

    @property
    def script(self) -> Script:
        """The commands of the text's RUN lines."""
        return self.script_lines.script

    @property
    def pipeline(self) -> Pipeline | None:
        """That of the RUN lines, else that of the setting."""
        for _ in self.work():
            pass
        return self._pipeline

    @property
    def lit_check(self) -> LitCheck | None:
        """None unless the text has a RUN line. Other texts pay for neither the import nor the search for comments."""
        if not self.script.steps:
            self._lit_check = None
        elif self._lit_check is None:
            from spv_lsp.checks.engine.lit_check import LitCheck

            self._lit_check = LitCheck(self.source, self.script_lines)
        return self._lit_check

    @property
    def document(self) -> Document:
        """The IR of the present text."""
        for _ in self.work():
            pass
        return self._document

    @property
    def log(self) -> Log | None:
        """None unless the text holds a compiler's dumps."""
        for _ in self.work():
            pass
        return self._log

    @property
    def checker(self) -> Checker:
        for _ in self.work():
            pass
        return self._checker

    def edit(self, where: Range, text: str) -> LineChange:
        """Change the text. The rest follows at the next `work`, so that a burst of edits is analysed once."""
        change = self.source.replace(where, text)
        if change.removed or change.added:
            self._listing.notice(change)
            was_lit_test = bool(self.script.steps)
            self.script_lines.follow(change)
            if was_lit_test or self.script.steps:  # where the RUN lines decide which findings count
                self._listing.unsettle_all()
            if self._lit_check:
                self._lit_check.comments.follow(change)
            self._dirty = with_change(self._dirty, change)
            self._diagnostics = None
            self._tried.clear()
        return change

    def configure(self, options: Options) -> None:
        old, self.options = self.options, options
        self._diagnostics = None
        self.memos.clear()
        self._listing = Listing(self.source, self._comments, options.severities)
        if replace(old, severities=options.severities) != options:
            self.close()
            self._tried.clear()
            self._start()

    def work(self) -> Iterator[float]:
        """Catch up with the text, yielding the fraction done between slices. It can be left and called again."""
        while self._job or self._dirty:
            self._job = self._job or self._catch_up()
            done = next(self._job, None)
            if done is None:
                self._job = None
            else:
                yield done

    @property
    def has_postponed(self) -> bool:
        """Whether some checks wait for `finish`."""
        return bool(self.checker.postponed.due)

    @property
    def is_finished(self) -> bool:
        """Whether `finish` has nothing to do. Besides checks, it does what the next edit would have to wait for."""
        return not (self.has_postponed or self.checker.dependencies.unfiled)

    def finish(self, must_stop: Callable[[], object]) -> bool:
        """Do the work that was put off, until `must_stop` says so. True if there are more diagnostics now."""
        self.checker.dependencies.file(must_stop)
        postponed = self.checker.postponed
        before = len(postponed.found)
        postponed.finish(must_stop)
        if len(postponed.found) > before:
            self._diagnostics = None
        return len(postponed.found) > before

    def _catch_up(self) -> Iterator[float]:
        dirty, self._dirty = self._dirty, []
        refused = self._refusal() is not None
        has_new_commands = self.script is not self._script and (
            self._known_pipeline() != self._pipeline or environment_of_script(self.script) != self._test_environment
        )
        self._script = self.script
        if refused or self._refused or has_new_commands:  # a text that is refused has the IR of an empty one
            self.close()
            self._clear()
            dirty = [] if refused else [self._everything()]
        self._refused = refused
        update = self._document.update(self.source.lines, dirty)
        try:
            while True:
                yield 0.6 * next(update)
        except StopIteration as finished:
            changes = finished.value
        if self._chooser and (chosen := self._chooser.choose(changes)) != self.dialect.release:
            self._tried.add(self.dialect.release)
            if chosen not in self._tried:  # releases can split a broken text differently, and must not take turns
                self.close()
                self._start(load(chosen))
                return
        for done in self._checker.update(changes):
            yield 0.6 + 0.4 * done
        edited = edited_statements(self._document, dirty, changes)
        earlier_log, self._log = self._log, log_of(self._document.chunks, self.source.lines, self._log, edited)
        if earlier_log and not self._log:
            self._listing.unsettle_all()
        self.memos.forget(edited, changes)
        self._listing.follow(edited, lines_moved=any(stretch.growth for stretch in dirty))

    def _refusal(self) -> Diagnostic | None:
        """Why the text is not analysed at all."""
        start = Range(Position(0, 0), self.source.clamp(Position(0, 1)))
        if self.source.size > MAX_BYTES:
            message = f"this document is larger than {MAX_BYTES >> 20} MB, so it is not checked"
            return Diagnostic(LIMIT_EXCEEDED.name, Severity.ERROR, message, start)
        head = "".join(line[:_HEAD] for line in self.source.lines[:4])[:_HEAD]
        try:  # an editor has decoded the bytes, and may have replaced the one in bytecode's magic number
            decode(head.replace("\ufffd", "\xef").encode("latin-1", "replace"))
        except NotText as what:
            return Diagnostic("not-text", Severity.ERROR, f"this is {what}", start)
        return None

    def diagnostics(self) -> list[Diagnostic]:
        checker = self.checker
        if self._diagnostics is None:
            refusal = self._refusal()
            self._diagnostics = [refusal] if refusal else [entry.diagnostic for entry in self._entries()]
            if not refusal and self.lit_check:
                severities = self.options.severities
                self._diagnostics = self.lit_check.added_to(self._diagnostics, self._document, checker, severities)
        return self._diagnostics

    def entries(self) -> list[Entry] | None:
        """The diagnostics, as objects that outlast an edit elsewhere. None if some have no entry, as in a lit test."""
        return None if self.script.steps or self._refusal() else self._entries()

    def counts(self) -> Counter[tuple[str, Severity]]:
        """How many diagnostics there are of each code and severity, with those that are past the limit."""
        if len(shown := self.diagnostics()) <= MAX_DIAGNOSTICS:
            return Counter((one.code, one.severity) for one in shown)
        return count(self._slips([*self.checker.problems(), *self._remark()]), self.options.severities)

    def unsilenced(self, findings: list[Finding]) -> list[Finding]:
        """Without those that a comment in the text ignores or announces."""
        return honour_comments(findings, self.source)

    def _entries(self) -> list[Entry]:
        checker = self.checker
        lists = [*checker.finding_lists(), self._remark()]
        if self.log:  # where any finding can bear on any other
            self._listing.unsettle_all()
        elif len(checker.found) > _ENOUGH:
            if len(lists) > self._listing.lists_read + MAX_DIAGNOSTICS:  # reading them all would take long
                return self._of_head(checker) or self._listed(lists)
            shown = self._listed(lists)  # which are few if most findings are duplicates
            return shown if len(shown) <= MAX_DIAGNOSTICS else self._of_head(checker) or shown
        return self._listed(lists)

    def _listed(self, lists: list[list[Finding]]) -> list[Entry]:
        self._listing.update(lists, self._slips)
        return self._listing.shown()

    def _of_head(self, checker: Checker) -> list[Entry] | None:
        """Where nearly all is wrong, as in a text for another release, the start of the text fills the limit."""
        if self._listing.can_hide_earlier(chain.from_iterable(checker.found.values())):
            return None
        head = islice(filter(checker.found.__contains__, self._document.statements()), _ENOUGH)
        listing = Listing(self.source, self._comments, self.options.severities)
        listing.update([*checker.finding_lists(head), self._remark()], self._slips)
        shown = listing.shown(unread=len(checker.found) - _ENOUGH)
        is_full = len(shown) > MAX_DIAGNOSTICS
        return shown if is_full and all(entry.severity is Severity.ERROR for entry in shown) else None

    def _remark(self) -> list[Finding]:
        """On the release. An excerpt sees too little to tell it."""
        return self._chooser.remark() if self._chooser and not self._lines else []

    def _slips(self, found: Iterable[Finding]) -> list[list[Finding]]:
        """The filters. If one relates findings to each other, listing.py must know the texts in which it does."""
        findings = explained(found, self.dialect, self._dialects, is_auto=bool(self._chooser))
        if self._dialects and not any(statement.parsed.errors for statement in self._checker.found):
            self._dialects.clear()
        if self.script.steps:
            findings = within_reach(findings, self.script, self._document.chunks)
        if self._log:
            from spv_lsp.checks.engine.compiler_errors import compiler_errors  # with the tables of lowering

            failures = compiler_errors(self._log, findings, self.default_target)
            findings = account_of(self._log, findings, failures)
        return slips_in(findings, self.source if self._comments.rows else None, self.options.severities)

    def close(self) -> None:
        self._document.close()
        self._checker.dependencies.close()
