"""A struct's name stands for one body in a whole file, even across its modules. mlir-opt exits without a word if not.

No rule can see this: it relates statements that share nothing but a word inside a type.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from spv_lsp.checks.api.problem import Finding, Related
from spv_lsp.checks.codes.syntax import INVALID_TYPE
from spv_lsp.ir.index import Changes
from spv_lsp.ir.nodes import Region, Statement, order
from spv_lsp.model.marks import types_in
from spv_lsp.model.parsed_op import ParsedOp, per_template
from spv_lsp.model.types import StructType, Type, same, walk
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_Name = tuple[Region, str]  # with the part of the file between `// -----` lines that it belongs to
_Spelling = tuple[Statement, Span, StructType]


class StructNames:
    def __init__(self) -> None:
        self._bodies: dict[_Name, dict[StructType, set[Statement]]] = defaultdict(lambda: defaultdict(set))
        self._filed: dict[Statement, tuple[Region, set[StructType]]] = {}
        self._ambiguous: set[_Name] = set()  # those with more than one spelling
        self._findings: list[Finding] | None = None

    def update(self, changes: Changes, changed: list[Statement]) -> None:
        for statement in filter(self._filed.__contains__, changes.removed):
            self._remove(statement)
        naming = {parsed for parsed in changes.parsed_ops if "struct<" in parsed.template and _named_structs(parsed)}
        for statement in changed if naming else ():
            if statement.parsed in naming and statement not in self._filed:
                self._add(statement)

    def findings(self) -> list[Finding]:
        if self._findings is None:
            self._findings = list(self._compare_bodies())
        return self._findings

    def _compare_bodies(self) -> Iterator[Finding]:
        for name in self._ambiguous:
            bodies = self._bodies[name]
            spellings = [_first_spelling(struct, users) for struct, users in bodies.items()]
            (first, first_span, struct), *others = sorted(spellings, key=lambda one: (order(one[0]), one[1]))
            related = (Related(first, first_span, "the other body is given here"),)
            message = f"struct '{shortened(struct.name)}' already has another body; give this one a name of its own"
            for statement, span, other in others:
                # Structs that hold each other are spelt differently, depending on which is outermost.
                if not same(replace(struct, name=""), replace(other, name="")):
                    yield statement, INVALID_TYPE.at(span, message, related=related, from_parser=True)

    def _add(self, statement: Statement) -> None:
        chunk, structs = statement.block.region.chunk, _named_structs(statement.parsed)
        self._filed[statement], self._findings = (chunk, structs), None
        for struct in structs:
            bodies = self._bodies[chunk, struct.name]
            bodies[struct].add(statement)
            if len(bodies) > 1:
                self._ambiguous.add((chunk, struct.name))

    def _remove(self, statement: Statement) -> None:
        chunk, structs = self._filed.pop(statement)
        self._findings = None
        for struct in structs:
            bodies = self._bodies[chunk, struct.name]
            bodies[struct].remove(statement)
            if not bodies[struct]:
                del bodies[struct]
            if len(bodies) < 2:
                self._ambiguous.discard((chunk, struct.name))
            if not bodies:
                del self._bodies[chunk, struct.name]


def _first_spelling(struct: StructType, users: set[Statement]) -> _Spelling:
    first = min(users, key=order)
    return first, _place_of_name(first.parsed, struct) or first.parsed.span, struct


@per_template
def _named_structs(op: ParsedOp) -> set[StructType]:
    """Those that an op spells out, and not through an alias."""
    if op.errors:
        return set()
    found = {struct for kind, _, _, root in op.mark_notes if kind == "type" for struct in _named_inside(root)}
    return {struct for struct in found if _place_of_name(op, struct)} if op.aliases else found


@lru_cache(maxsize=1024)
def _named_inside(root: Type) -> list[StructType]:
    parts = walk(root) if "struct" in root.kinds else ()
    return [part for part in parts if isinstance(part, StructType) and part.name and not part.is_reference]


def _place_of_name(op: ParsedOp, struct: StructType) -> Span | None:
    for start, end, found in types_in(op.mark_notes):
        if found is struct and (opening := op.template.find("struct<", start, end)) >= 0:
            at = op.template.find(struct.name, opening + len("struct<"), end)
            if at >= 0:
                return Span(at, at + len(struct.name))
    return None
