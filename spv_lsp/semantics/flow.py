"""One control-flow graph for a whole function, across the regions of its `scf` ops, selections and loops.

    %r = scf.for %i = %a to %b step %c iter_args(%x = %first) { ... scf.yield %next }

becomes a header that tests `%i < %b`, a body, and a node for what follows the loop. Each edge says what it gives the
values that depend on the way taken: `%i` and `%x` on the two edges into the header, and `%r` on the one that leaves.
After that, a loop of `scf` and one of SPIR-V's branches look alike.

The graph is built again when a branch or a region is edited, and not for other edits.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from spv_lsp.ir.dominance import dominator_intervals, immediate_dominators, successors_of
from spv_lsp.ir.nodes import Block, Region, Statement, order
from spv_lsp.model.parsed_op import Role, Use
from spv_lsp.model.types import BOOL, Type
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.effects import effect_of
from spv_lsp.semantics.view import Op, Value, arguments_of

_CONSTRUCTS = ("mlir.selection", "mlir.loop", "scf.execute_region")
_STRUCTURED = frozenset([*_CONSTRUCTS, "scf.if", "scf.for", "scf.while", "scf.index_switch"])
_YIELDS = ("scf.yield", "scf.condition", "mlir.merge")


class LoopValue(NamedTuple):
    """The site of a value that `scf.for` computes without naming it."""

    role: str  # "next" for the counter plus the step; "continues" for the test of the counter
    type: Type


class Operand(NamedTuple):
    """It is looked up by whoever asks, so that an edit of the op which defines it spares whoever holds this."""

    op: Op
    use: Use


Given = Value | Operand | None


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """Ops that run one after the other."""

    branch: Op | None = None  # the op that ends it
    selector: Value | None = None  # what chooses among its edges; None if there is one edge, or if we cannot tell
    edges: list[Edge] = field(default_factory=list)
    incoming: list[Edge] = field(default_factory=list)
    guard: Edge | None = None  # the nearest of its `guards`
    condition: Edge | None = None  # the nearest of its `conditions`
    is_loop_header: bool = False  # an edge leads back to it

    def guards(self) -> Iterator[Edge]:
        """The choices that are made on every way to it, the nearest first."""
        edge = self.guard
        while edge:
            yield edge
            edge = edge.source.guard

    def conditions(self) -> Iterator[Edge]:
        """Its `guards` without the ways out of each `scf.for` before it, which can be thousands and tell nothing."""
        edge = self.condition
        while edge:
            yield edge
            edge = edge.source.condition


@dataclass(eq=False, repr=False, slots=True)
class Edge:
    source: Node
    target: Node
    case: int | None  # the selector's value for which it is taken, 1 for true; None for all that no other edge has
    passed: Mapping[Value, Given]  # each value that it sets, with what it sets it to

    def given_to(self, value: Value) -> Value | None:
        return looked_up(self.passed.get(value))


@dataclass(eq=False, repr=False)
class FlowGraph:
    entry: Node = field(default_factory=Node)
    exit: Node = field(default_factory=Node)  # every return leads here
    nodes: list[Node] = field(default_factory=list)
    merges: dict[Value, Node] = field(default_factory=dict)  # the values that edges set, each with their target
    # For each block: the ops with regions that divide it, and its nodes, which are one more.
    parts: dict[Block, tuple[list[Statement], list[Node]]] = field(default_factory=dict)

    def node_of(self, statement: Statement) -> Node:
        """The one that an op lies in. For an op with regions, that is the one before them."""
        dividers, nodes = self.parts[statement.block]
        return nodes[bisect_left(dividers, order(statement), key=order)]

    @cached_property
    def dominators(self) -> dict[Node, Node]:
        """For each node that is reached, the nearest other that is on every way to it. The entry has itself."""
        return immediate_dominators(self.entry, self.successors)

    def dominates(self, earlier: Node, later: Node) -> bool:
        outer, inner = self._intervals.get(earlier), self._intervals.get(later)
        return outer is not None and inner is not None and outer[0] <= inner[0] < outer[1]

    @cached_property
    def _intervals(self) -> dict[Node, tuple[int, int]]:
        return dominator_intervals(self.entry, self.successors)

    @cached_property
    def successors(self) -> dict[Node, list[Node]]:
        return {node: [edge.target for edge in node.edges] for node in self.nodes}

    @cached_property
    def post_dominators(self) -> dict[Node, Node]:
        """For each node that leads to the exit, the nearest other that is on every way there."""
        return immediate_dominators(self.exit, {node: [edge.source for edge in node.incoming] for node in self.nodes})

    @cached_property
    def frontiers(self) -> dict[Node, list[Node]]:
        """For each node, those where a way through it first meets a way that goes round it."""
        frontiers: dict[Node, list[Node]] = {}
        for node, dominator in self.dominators.items():
            for edge in node.incoming:
                earlier = edge.source
                while earlier is not dominator and earlier in self.dominators:
                    if frontiers.setdefault(earlier, [])[-1:] == [node]:
                        break
                    frontiers[earlier].append(node)
                    earlier = self.dominators[earlier]
        return frontiers

    @cached_property
    def controls(self) -> dict[Node, list[Edge]]:
        """For each node, the edges that decide whether it runs: each leads to it for sure, and a sibling need not."""
        controls: dict[Node, list[Edge]] = {}
        for node in self.nodes:
            meeting = self.post_dominators.get(node)
            for edge in node.edges if meeting and len(node.edges) > 1 and node in self.dominators else ():
                later = edge.target
                while later is not meeting and later in self.post_dominators:
                    controls.setdefault(later, []).append(edge)
                    later = self.post_dominators[later]
        return controls


def flow_around(statement: Statement, context: Context) -> FlowGraph | None:
    """The graph that an op or a label is in."""
    owner = body_owner(statement)
    graph = flow_graph(owner, context) if owner else None
    return graph if graph and statement.block in graph.parts else None


def body_owner(statement: Statement) -> Statement | None:
    """The function around an op, or else the nearer op whose regions the graph does not enter, such as `gpu.launch`."""
    owner = statement.block.region.owner
    while owner and is_structured(owner):
        owner = owner.block.region.owner
    return owner


def is_structured(op: Statement) -> bool:
    return op.parsed.key in _STRUCTURED and op.parsed.spec is not None


@query
def flow_graph(function: Statement, context: Context) -> FlowGraph | None:
    """Of an op's first region. None while an error hides where a branch leads."""
    try:
        return _Builder(context).build(function) if function.regions else None
    except _Unreadable:
        return None


def effects_in(graph: FlowGraph, context: Context) -> dict[Node, list[Op]]:
    """The ops of each node that have an effect, or regions that the graph does not enter."""
    effects: dict[Node, list[Op]] = {node: [] for node in graph.nodes}
    for block, (_, nodes) in graph.parts.items():
        position = 0
        for statement in context.ops_among(block, effect_of):
            if statement.regions and is_structured(statement):
                position += 1
            else:
                effects[nodes[position]].append(Op(statement, context))
    return effects


def loop_value(loop: Op, role: str) -> Value:
    of = BOOL if role == "continues" else loop.parsed.type_of("lowerBound")
    return Value(loop.statement, LoopValue(role, of), loop.context)


class _Unreadable(Exception):
    pass


_Exit = tuple[Node, list[Given]]  # a node that ends a region, with what it yields


class _Builder:
    def __init__(self, context: Context) -> None:
        self._context, self._graph = context, FlowGraph()
        self._graph.nodes += [self._graph.entry, self._graph.exit]

    def build(self, function: Statement) -> FlowGraph:
        for node, _ in self._region(function.regions[0], self._graph.entry):
            self._link(node, self._graph.exit)
        earlier: set[Node] = set()
        for node, dominator in self._graph.dominators.items():
            earlier.add(node)
            for edge in node.edges:
                edge.target.is_loop_header |= edge.target in earlier
            is_chosen = len(node.incoming) == 1 and len(dominator.edges) > 1
            node.guard = node.incoming[0] if is_chosen else dominator.guard
            is_counted = dominator.selector is not None and isinstance(dominator.selector.site, LoopValue)
            is_condition = is_chosen and (not is_counted or node.incoming[0].case)
            node.condition = node.guard if is_condition else dominator.condition
        return self._graph

    def _node(self) -> Node:
        self._graph.nodes.append(node := Node())
        return node

    def _link(
        self,
        source: Node,
        target: Node,
        case: int | None = None,
        values: Sequence[Value] = (),
        given: Sequence[Given] = (),
    ) -> None:
        passed = dict(zip(values, given if len(given) == len(values) else [None] * len(values), strict=True))
        edge = Edge(source, target, case, passed)
        source.edges.append(edge)
        target.incoming.append(edge)
        self._graph.merges.update(dict.fromkeys(values, target))

    def _region(
        self,
        region: Region,
        source: Node,
        case: int | None = None,
        values: Sequence[Value] = (),
        given: Sequence[Given] = (),
    ) -> list[_Exit]:
        """Add a region, with an edge into it."""
        blocks = self._context.skeleton(region)
        if region.labels.later or getattr(region.owner, "brace_error", None):
            raise _Unreadable
        starts = {block: self._node() for block in blocks}
        self._link(source, starts[blocks[0]], case, values, given)
        return [end for block in blocks for end in self._block(block, starts)]

    def _block(self, block: Block, starts: Mapping[Block, Node]) -> list[_Exit]:
        node, last = starts[block], block.last
        dividers, nodes = self._graph.parts[block] = [], [node]
        if last and not last.parsed.has("terminator") and last.parsed.successors:
            raise _Unreadable
        for statement in filter(is_structured, self._context.ops_among(block)):
            node = self._structured(Op(statement, self._context), node)
            dividers.append(statement)
            nodes.append(node)
        if last is None or not last.parsed.has("terminator"):
            if len(starts) > 1:
                raise _Unreadable
            return [(node, [])]
        return self._terminator(Op(last, self._context), node, starts)

    def _terminator(self, op: Op, node: Node, starts: Mapping[Block, Node]) -> list[_Exit]:
        parsed, node.branch = op.parsed, op
        if not parsed.is_verifiable or parsed.role is not Role.OP:
            raise _Unreadable
        if parsed.key in _YIELDS:
            return [(node, _operands(op, parsed.uses))]
        targets = successors_of(op.statement.block)
        cases = _cases(op, len(targets))
        if not targets:
            self._link(node, self._graph.exit)
        elif len(targets) > 1 and cases and parsed.uses:
            node.selector = op.value(parsed.uses[0])
        for position, (target, successor) in enumerate(zip(targets, parsed.successors, strict=True)):
            if target is None:
                raise _Unreadable
            given = _operands(op, successor.operands or ())
            case = cases[position] if cases else None
            self._link(node, starts[target], case, arguments_of(target, self._context), given)
        return []

    def _structured(self, op: Op, before: Node) -> Node:
        """Add an op with regions. Returns the node for what follows it."""
        regions, after, before.branch = op.statement.regions, self._node(), op
        if not op.parsed.is_verifiable or (op.key == "scf.while" and len(regions) != 2):
            raise _Unreadable
        if op.key == "scf.for":
            self._counted_loop(op, before, after)
        elif op.key == "scf.while":
            self._while_loop(op, before, after)
        else:
            ways = 1 if op.key in _CONSTRUCTS else max(len(regions), 1 + (op.key == "scf.if"))
            cases = _cases(op, ways)
            before.selector = next(iter(op.operands()), None) if ways > 1 and cases else None
            for position in range(ways):
                case = cases[position] if cases else None
                if position == len(regions):  # an scf.if without `else`
                    self._link(before, after, case)
                    break
                for node, yielded in self._region(regions[position], before, case):
                    self._link(node, after, None, op.results, yielded)
        return after

    def _counted_loop(self, loop: Op, before: Node, after: Node) -> None:
        header, arguments = self._node(), loop.arguments()
        header.branch, header.selector = loop, loop_value(loop, "continues")
        initial = [use for name in ("lowerBound", "initArgs") for use in loop.parsed.operands.get(name, ())]
        self._link(before, header, None, arguments, _operands(loop, initial))
        for node, yielded in self._region(loop.statement.regions[0], header, 1):
            self._link(node, header, None, arguments, [loop_value(loop, "next"), *yielded])
        self._link(header, after, 0, loop.results, arguments[1:])

    def _while_loop(self, loop: Op, before: Node, after: Node) -> None:
        test, body = loop.statement.regions
        header, arguments = self._node(), loop.arguments()
        self._link(before, header, None, arguments, _operands(loop, loop.parsed.uses))
        tests = self._region(test, header)
        if len(tests) != 1 or not tests[0][1]:
            raise _Unreadable
        tested, (condition, *forwarded) = tests[0]
        tested.selector = looked_up(condition)
        for node, yielded in self._region(body, tested, 1, loop.arguments(1), forwarded):
            self._link(node, header, None, arguments, yielded)
        self._link(tested, after, 0, loop.results, forwarded)


def _operands(op: Op, uses: Sequence[Use]) -> list[Given]:
    return [Operand(op, use) for use in uses]


def looked_up(given: Given) -> Value | None:
    return given.op.value(given.use) if isinstance(given, Operand) else given


def _cases(op: Op, count: int) -> list[int | None] | None:
    """The `case` of each way that an op has, if we know them."""
    cases: list[int | None] = []
    if op.key in ("BranchConditional", "cf.cond_br", "scf.if"):
        cases = [1, 0]
    elif op.key in ("Switch", "cf.switch"):
        cases = [None, *(op.parsed.integers("literals") or ())]
    elif op.key == "scf.index_switch":
        literals = op.parsed.integers("cases") or ()
        cases = [None, *literals] if op.parsed.is_generic else [*literals, None]
    return cases if len(cases) == count else None
