"""Circles in a directed graph, found without recursion: a chain of calls can be thousands long."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def strong_components(edges: Mapping[Node, Sequence[Node]]) -> list[tuple[Node, ...]]:
    """The groups of nodes that all reach each other, each after those that it leads to. This is Tarjan's algorithm.

    An edge to a node that is no key is left out.
    """
    components: list[tuple[Node, ...]] = []
    unplaced: list[Node] = []
    earliest: dict[Node, int] = {}  # the lowest position in `unplaced` that a node reaches
    for root in edges:
        if root in earliest:
            continue
        path, earliest[root] = [(root, 0, iter(edges[root]))], 0
        unplaced.append(root)
        while path:
            node, position, successors = path[-1]
            successor = next((one for one in successors if one in edges and one not in earliest), None)
            if successor is not None:
                earliest[successor] = len(unplaced)
                path.append((successor, len(unplaced), iter(edges[successor])))
                unplaced.append(successor)
                continue
            path.pop()
            earliest[node] = min([position, *(earliest[one] for one in edges[node] if one in edges)])
            if earliest[node] == position:
                components.append(tuple(unplaced[position:]))
                earliest.update(dict.fromkeys(unplaced[position:], len(edges)))
                del unplaced[position:]
    return components
