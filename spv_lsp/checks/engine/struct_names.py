"""A struct's name stands for one body in a whole file, even across its modules. mlir-opt exits without a word if not.

No rule can see this: it relates statements that share nothing but a word inside a type.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spv_lsp.checks.api.problem import Finding, Related
from spv_lsp.checks.codes.syntax import INVALID_TYPE
from spv_lsp.ir.nodes import Region, Statement, order
from spv_lsp.model.marks import types_in
from spv_lsp.model.parsed_op import ParsedOp, per_template
from spv_lsp.model.types import StructType, same
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_Name = tuple[Region, str]  # with the part of the file between `// -----` lines that it belongs to
_may_name_a_struct = re.compile(r"struct<(?!\()").search
_Spelling = tuple[Statement, Span, StructType]


class StructNames:
    def __init__(self) -> None:
        self._bodies: dict[_Name, dict[StructType, dict[Statement, Span]]] = {}
        self._filed: dict[Statement, tuple[Region, dict[StructType, Span]]] = {}
        self._ambiguous: set[_Name] = set()  # those with more than one spelling
        self._findings: list[Finding] | None = None

    def update(self, removed: Iterable[Statement], changed: list[Statement]) -> None:
        for statement in filter(self._filed.__contains__, removed):
            self._remove(statement)
        naming = {parsed for parsed in {one.parsed for one in changed} if _named_structs(parsed)}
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
        for struct, span in structs.items():
            bodies = self._bodies.setdefault((chunk, struct.name), {})
            bodies.setdefault(struct, {})[statement] = span
            if len(bodies) > 1:
                self._ambiguous.add((chunk, struct.name))

    def _remove(self, statement: Statement) -> None:
        chunk, structs = self._filed.pop(statement)
        self._findings = None
        for struct in structs:
            bodies = self._bodies[chunk, struct.name]
            del bodies[struct][statement]
            if not bodies[struct]:
                del bodies[struct]
            if len(bodies) < 2:
                self._ambiguous.discard((chunk, struct.name))
            if not bodies:
                del self._bodies[chunk, struct.name]


def _first_spelling(struct: StructType, users: dict[Statement, Span]) -> _Spelling:
    first = min(users, key=order)
    return first, users[first], struct


def _named_structs(op: ParsedOp) -> dict[StructType, Span]:
    """Those that an op spells out, and not through an alias, each with the place of its name."""
    return _spelt_out(op) if not op.errors and _may_name_a_struct(op.template) else {}


@per_template
def _spelt_out(op: ParsedOp) -> dict[StructType, Span]:
    places: dict[StructType, Span] = {}
    for start, end, struct in types_in(op.mark_notes):
        if isinstance(struct, StructType) and struct.name and not struct.is_reference:
            opening = op.template.find("struct<", start, end)
            at = op.template.find(struct.name, opening + len("struct<"), end)
            if opening >= 0 and at >= 0:
                places.setdefault(struct, Span(at, at + len(struct.name)))
    return places
