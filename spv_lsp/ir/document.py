"""The IR of one text, and how it follows edits."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Generator, Iterator
from itertools import chain, groupby, islice
from operator import attrgetter

from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.dirty import Stretch
from spv_lsp.ir.index import Changes, Index
from spv_lsp.ir.nesting import pair_braces, unseal
from spv_lsp.ir.nodes import Block, Boundary, Region, Statement, order
from spv_lsp.ir.parse_cache import SharedTemplates, parse_caches_for
from spv_lsp.ir.sequence import Page, Sequence
from spv_lsp.ir.structure import Builder, character_of
from spv_lsp.pipeline.model import Pipeline
from spv_lsp.syntax.logs import starts_dump
from spv_lsp.syntax.split import DEDENTED, HEADLESS, OPEN, PLAIN, SPLIT, Kind, Segment, split
from spv_lsp.text.source import Position

SLICE = 64  # statements between two chances to do other work: a few milliseconds, if most are new to the parser
_MANY = 2000


class Document:
    def __init__(
        self,
        dialect: Dialect,
        has_default_target: bool = False,
        pipeline: Pipeline | None = None,
        shared: SharedTemplates | None = None,
    ) -> None:
        self.dialect = dialect
        self.sequence = Sequence(Boundary(SPLIT, -1, 0, ""))
        self.skeleton: list[Boundary] = [self.sequence.origin]  # type: ignore[list-item]
        self.chunks: list[Region] = []  # the top levels between `// -----` markers
        parse_caches = shared.parse_caches(dialect) if shared else parse_caches_for(dialect)
        self._index = Index(parse_caches, has_default_target, pipeline)
        self._balanced = False
        self._must_rebuild = True
        self._seams: list[Statement] = []  # where spliced statements meet the others
        self._unlinked: dict[Statement, None] = {}

    def statements(self) -> Iterator[Statement]:
        return self.sequence.after(self.sequence.origin)

    def regions(self) -> Iterator[Region]:
        for chunk in self.chunks:
            yield chunk
            yield from chunk.descendants(into_isolated=True)

    def segment_at(self, position: Position) -> Statement | None:
        """The last segment that starts at or before a position."""
        found = self.sequence.at(position)
        return None if found is self.sequence.origin else found

    def block_at(self, position: Position) -> Block:
        """The block that a statement would lie in if it were typed at a position."""
        return block_after(self.sequence.at((position.line, position.column - 1)))

    def locate(self, position: Position) -> tuple[Statement, int] | None:
        """The statement whose text holds a position or ends at it, and the position's offset in its template."""
        segment = self.segment_at(position)
        if segment is None or position > segment.position(len(segment.text)):
            return None
        rows = segment.text.split("\n", position.line - segment.line)
        offset = len(segment.text) - len(rows[-1]) + position.column - (segment.column if len(rows) == 1 else 0)
        statement = segment.whole
        offset += sum(len(earlier.text) for earlier in statement.segments[: statement.segments.index(segment)])
        return statement, statement.template_offset(offset)

    def update(self, lines: list[str], stretches: list[Stretch]) -> Generator[float, None, Changes]:
        """Follow the edits. It yields the fraction done between slices of a large update."""
        large = sum(stretch.stop - stretch.first for stretch in stretches) > SLICE
        if large:
            lines = list(lines)  # the text may be edited between slices
        if self._index.is_fresh:
            yield from self._fill(lines[: stretches[-1].stop], stretches[0].first) if stretches else ()
        remaining = [] if self._index.is_fresh else stretches[::-1]
        while remaining:
            for done in self._split_again(lines, remaining):
                if large:
                    yield 0.3 * done
        starts = self._rebuild() if self._must_rebuild else []
        seams = [seam for seam in self._seams if seam in seam.page.statements]
        self._seams, self._must_rebuild = [], False
        if self._index.is_fresh:
            yield from self._link(self._spread_all())
        else:
            for start in sorted(starts + seams, key=order):
                self._spread(start)
            yield from self._link(self._take_unlinked())
        for parse_cache in self._index.parse_caches:
            parse_cache.trim()
        changes = self._index.take_changes(self.statements)
        if not changes.is_first:
            _touch_edges(changes, seams)
        return changes

    def close(self) -> None:
        """Break the reference cycles, so that memory returns without waiting for the collector."""
        for region in list(self.regions()):
            for block in region.all_blocks:
                block.forget_edges()
                del block.region, block.start, block.end
            vars(region).clear()
        for boundary in self.skeleton:
            boundary.tails = boundary.regions = ()
        for page in self.sequence.pages:
            for statement in page.statements:
                statement.group = None
            page.statements.clear()
        self.sequence.pages.clear()
        self.chunks = []

    def _is_flat(self, name: str) -> bool:
        spec = self.dialect.ops.get(name)
        return spec is not None and (not spec.regions or spec.key == "SpecConstantOperation")

    def _fill(self, lines: list[str], first: int) -> Iterator[float]:
        """Split a text that was just opened, from a line on."""
        origin, statements = self.sequence.origin, []
        segments = split(lines, first, 0, self._is_flat)
        while True:
            some = [
                (Statement if kind is PLAIN else Boundary)(kind, line, column, text)
                for kind, line, column, text in islice(segments, 8 * SLICE)
            ]
            statements += some
            self.skeleton += [statement for statement in some if type(statement) is Boundary]
            if len(some) < 8 * SLICE:
                break
            yield 0.3 * some[-1].row / len(lines)
        self.sequence.splice(origin, 0, statements, 0)

    def _split_again(self, lines: list[str], remaining: list[Stretch]) -> Iterator[float]:
        """Split from just before a stretch until the segments fall in step with the old ones."""
        first, stop, growth = remaining.pop()
        nearest = self.sequence.at((first, -1))
        restart = Page.preceding(nearest) or nearest  # its end can depend on the second line of the next
        while restart.line == nearest.line and (earlier := Page.preceding(restart)):
            restart = earlier
        anchor = Page.preceding(restart) or restart
        olds = self.sequence.after(anchor)
        old, passed, segments = next(olds, None), [], []
        for segment in split(lines, max(restart.line, 0), restart.column, self._is_flat, (anchor.kind, anchor.column)):
            line = segment[1]
            while remaining and line >= remaining[-1].first:
                stop, growth = remaining[-1].stop, growth + remaining.pop().growth
            if line >= stop:
                while old and order(old) < (line - growth, segment[2]):
                    passed.append(old)
                    old = next(olds, None)
                if (
                    old
                    and order(old) == (line - growth, segment[2])
                    and (old.kind is DEDENTED) == (segment[0] is DEDENTED)
                ):
                    break
            segments.append(segment)
            if not len(segments) % (8 * SLICE):
                yield line / len(lines)
        else:
            passed += chain([old] if old else [], olds)
            remaining.clear()
        self._replace(anchor, passed, segments, growth)

    def _replace(self, anchor: Statement, old: list[Statement], segments: list[Segment], growth: int) -> None:
        new = self._reuse(old, segments)
        start = bisect_right(self.skeleton, order(anchor), key=order)
        old_boundaries = [statement for statement in old if isinstance(statement, Boundary)]
        boundaries = [statement for statement in new if isinstance(statement, Boundary)]
        if boundaries or old_boundaries:
            unseal(self.skeleton[start - 1], old_boundaries)
            self._must_rebuild |= not self._balanced  # then the layout counts too
        if boundaries != old_boundaries:
            self.skeleton[start : start + len(old_boundaries)] = boundaries
            self._must_rebuild |= _structural(boundaries) != _structural(old_boundaries)
        kept = set(new) if old else ()
        for statement in old:
            if statement not in kept:
                self._index.remove(statement)
                self._unlinked.pop(statement, None)
        before = anchor
        for statement, (kind, _, column, text) in zip(new, segments, strict=True):
            if statement.text != text or statement.kind is not kind:
                self._retype(statement, kind, text)
            statement.column = column
            if not statement.live and (before.live or before.kind is not PLAIN):
                self._seams.append(before)
            before = statement
        if old:  # something may have gone from between two that stay
            following = dict(zip([anchor, *old], [*old, None], strict=True))
            pairs = zip([anchor, *new], [*new, None], strict=True)
            self._seams += [one for one, other in pairs if following.get(one, other) is not other]
        for statement, segment in zip(new, segments, strict=True):
            statement.row = segment[1]
        self.sequence.splice(anchor, len(old), new, growth)

    def _reuse(self, old: list[Statement], segments: list[Segment]) -> list[Statement]:
        """A statement for each segment: an old one where it is unchanged, or is a boundary that keeps its role."""
        shared, head, tail = min(len(old), len(segments)), 0, 0
        while head < shared and (old[head].kind, old[head].text) == segments[head][::3]:
            head += 1
        while head + tail < shared and (old[-1 - tail].kind, old[-1 - tail].text) == segments[-1 - tail][::3]:
            tail += 1
        gone, come = old[head : len(old) - tail], segments[head : len(segments) - tail]
        boundaries = [statement for statement in gone if statement.kind is not PLAIN]
        roles = [_role(kind, text) for kind, _, _, text in come if kind is not PLAIN] if boundaries else []
        same_roles = iter(boundaries if roles == [_role(one.kind, one.text) for one in boundaries] else ())
        middle = [
            Statement(*segment) if segment[0] is PLAIN else next(same_roles, None) or Boundary(*segment)
            for segment in come
        ]
        return old[:head] + middle + old[len(old) - tail :]

    def _retype(self, boundary: Statement, kind: Kind, text: str) -> None:
        """Give a boundary a new text. What lies in its regions stays linked if the op stays of the same sort."""
        assert isinstance(boundary, Boundary)
        op = boundary.head or boundary
        if op.live:
            self._unlink(op)
        self._must_rebuild |= boundary.kind is not kind
        boundary.kind, boundary.text = kind, text
        self._must_rebuild |= bool(op.regions) and op.character != character_of(op, op.tails, self.dialect)

    def _unlink(self, statement: Statement) -> None:
        self._index.remove(statement)
        self._unlinked[statement] = None

    def _rebuild(self) -> list[Statement]:
        nesting = pair_braces(self.skeleton)
        builder = Builder(self.dialect, nesting, self._unlink)
        builder.run()
        self._balanced, self.chunks = nesting.balanced, builder.chunks
        self._index.changes.touched.update(() if self._index.is_fresh else builder.changed)
        return [self.sequence.origin, *builder.moved]

    def _spread_all(self) -> list[Statement]:
        """Put the plain statements of a text that was just opened into their blocks, and return all in order."""
        statements = list(chain.from_iterable(page.statements for page in self.sequence.pages))
        for statement in statements:
            if statement.kind is not PLAIN:
                block = block_after(statement)
            else:
                statement.block = block
        self._unlinked = {}
        return statements

    def _spread(self, start: Statement) -> None:
        """Put the plain statements after one into its block, as far as they are not there yet."""
        block, unlinked, strays = block_after(start), self._unlinked, []
        for statement in self.sequence.after(start):
            if statement.kind is not PLAIN:
                assert isinstance(statement, Boundary)
                if statement.kind is not DEDENTED or statement.after:
                    break
                statement.after = block  # it is new, and came without a rebuild
            if (statement.live or statement in unlinked) and statement.block is block:
                break
            if statement.live and statement.kind is PLAIN:
                strays.append(statement)
            else:
                self._unlink(statement)
                statement.block = block
        for together in [list(group) for _, group in groupby(strays, attrgetter("block"))]:
            if not self._index.move(together, block):
                for statement in together:
                    self._unlink(statement)
                    statement.block = block

    def _take_unlinked(self) -> list[Statement]:
        users, self._index.to_rebind = self._index.to_rebind, {}
        for user in users:
            if user.live:
                self._unlink(user)
        pending, self._unlinked = sorted(self._unlinked, key=order), {}
        return pending

    def _link(self, pending: list[Statement]) -> Iterator[float]:
        """Then also those statements that read differently for it, such as the users of an alias."""
        while pending:
            for first in range(0, len(pending), SLICE):
                if first:
                    yield 0.3 + 0.7 * first / len(pending)
                self._index.add(pending[first : first + SLICE])
            pending = self._take_unlinked()


def block_after(statement: Statement) -> Block:
    return statement.after or statement.block if isinstance(statement, Boundary) else statement.block


def _structural(boundaries: list[Boundary]) -> list[Boundary]:
    """Those that matter while the braces balance."""
    return [boundary for boundary in boundaries if boundary.kind is not DEDENTED]


def _role(kind: Kind, text: str) -> tuple[Kind, bool]:
    return OPEN if kind is HEADLESS else kind, kind is SPLIT and starts_dump(text)


def _touch_edges(changes: Changes, seams: list[Statement]) -> None:
    """Add the blocks with a seam, and the regions in which a block may have another first or last op."""
    touched = changes.touched
    if len(changes.stale) > _MANY:
        touched.update([key.region for key in touched if type(key) is Block])
    else:
        touched.update([statement.region for statement in changes.stale if _is_at_edge(statement, changes)])
    touched.update(block_after(seam).region for seam in seams if _borders_edge(seam))
    touched.update(map(block_after, seams))
    for key in touched:
        if type(key) is Block:
            key.forget_edges()


def _borders_edge(seam: Statement) -> bool:
    """Whether the place after a statement is at the start or the end of a block, or near enough to count."""
    neighbours = seam, Page.following(seam)
    return any(other is None or other.kind is not PLAIN or not other.is_op for other in neighbours)


def _is_at_edge(statement: Statement, changes: Changes) -> bool:
    if statement not in changes.touched or not statement.live:
        return False
    return _borders_edge(statement) or _borders_edge(Page.preceding(statement) or statement)
