"""What a local variable holds, as a value.

    spirv.Store "Function" %i, %zero : i32
    %0 = spirv.Load "Function" %i : i32      // is %zero

Front ends for GLSL keep every local in a `spirv.Variable`, even a loop's counter. Where two ways meet that have stored
different things, the content is a value without a name, which the edges set as they do a block's argument.
Only a variable whose every use we can follow is treated so.
"""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement, order
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType, Type
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.flow import FlowGraph, Given, Node, Operand, flow_around, looked_up
from spv_lsp.semantics.view import Op, Value


class Content(NamedTuple):
    """The site of the value that a variable holds at the start of a node where ways meet."""

    node: Node
    type: Type


@dataclass(eq=False, repr=False)
class History:
    variable: Op
    graph: FlowGraph
    type: Type
    stores: dict[Node, list[tuple[Statement, Given]]]  # in order; None where we cannot tell what is stored
    _at_start: dict[Node, Given] = field(default_factory=dict)

    def __post_init__(self) -> None:
        pending = list(self.stores)
        for node in pending:  # which grows meanwhile
            for meeting in self.graph.frontiers.get(node, ()):
                if meeting not in self._at_start:
                    site = Content(meeting, self.type)
                    self._at_start[meeting] = Value(self.variable.statement, site, self.variable.context)
                    pending.append(meeting)

    def before(self, op: Statement) -> Value | None:
        if op.block not in self.graph.parts:
            return None
        node = self.graph.node_of(op)
        stores = self.stores.get(node, [])
        earlier = bisect_left(stores, order(op), key=lambda store: order(store[0]))
        return looked_up(stores[earlier - 1][1] if earlier else self._entering(node))

    def leaving(self, node: Node) -> Value | None:
        return looked_up(self.stores[node][-1][1] if node in self.stores else self._entering(node))

    def _entering(self, node: Node) -> Given:
        passed = []
        while node not in self._at_start:
            passed.append(node)
            dominator = self.graph.dominators.get(node, node)
            if dominator is node or dominator in self.stores:
                self._at_start[node] = None if dominator is node else self.stores[dominator][-1][1]
            else:
                node = dominator
        self._at_start.update(dict.fromkeys(passed, self._at_start[node]))
        return self._at_start[node]


@query
def history_of(variable: Statement, context: Context) -> History | None:
    """For a `spirv.Variable`. None if its address goes where we cannot follow."""
    op, pointer = Op(variable, context), variable.parsed.result
    graph = flow_around(variable, context) if isinstance(pointer, PointerType) else None
    if graph is None or op.result is None or not isinstance(pointer, PointerType):
        return None
    initial: Given = Operand(op, variable.parsed.uses[0]) if variable.parsed.uses else None
    stores = {graph.node_of(variable): [(variable, initial)]}
    for user, use in op.result.users(_is_no_load):
        if user.statement.block not in graph.parts or not user.parsed.is_verifiable:
            return None
        if user.key == "AccessChain" and _is_only_loaded(user):
            continue
        if user.key not in ("Store", "FunctionCall") or (user.key == "Store" and use is not user.parsed.uses[0]):
            return None
        stored = Operand(user, user.parsed.operands["value"][0]) if user.key == "Store" else None
        stores.setdefault(graph.node_of(user.statement), []).append((user.statement, stored))
    return History(op, graph, pointer.element, stores)


def _is_no_load(op: ParsedOp) -> bool:
    """Leaving loads out lets an edit of one spare all that was worked out for the others."""
    return op.key != "Load" or not op.is_verifiable


def _is_only_loaded(chain: Op) -> bool:
    return all(user.key == "Load" for pointer in chain.results for user, _ in pointer.users())
