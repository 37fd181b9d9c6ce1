"""Ops and values as a graph: an operand leads to the op that produces it, and a result to the ops that use it.

    load = Op(statement, context)
    index = load.operand("indices", 0)
    if index and index.producer and index.producer.key == "gpu.thread_id": ...

The IR holds only names, so each step is looked up when it is taken, and is recorded in the context. A rule that goes
by these steps therefore runs again when any of them would lead elsewhere. It is the same for every dialect.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from spv_lsp.ir.nodes import Among, Block, Statement
from spv_lsp.model.parsed_op import Binding, ParsedOp, Role, Use
from spv_lsp.model.types import INDEX, UNKNOWN, Type, scalar_of
from spv_lsp.semantics.constants import Constant, literal_of
from spv_lsp.semantics.context import Context
from spv_lsp.text.span import quick_constructor

_OP = Role.OP  # looking up a member costs as much as a call
_GIVE_AN_INDEX = ("affine.apply", "affine.min", "affine.max")  # which their text does not say


class Op(NamedTuple):
    """Make one for the statement that a rule checks, or for one that the context gave it."""

    statement: Statement
    context: Context

    @property
    def parsed(self) -> ParsedOp:
        return self.statement.parsed

    @property
    def key(self) -> str:
        return self.statement.parsed.key

    def value(self, use: Use) -> Value | None:
        """What an operand stands for. None if its name is undefined."""
        definition = self.context.definition(self.statement, use)
        if definition is None:
            return None
        self.context.reads.append(definition.statement)
        return _new_value((definition.statement, definition.site, self.context, use.number, None))

    def operand(self, name: str, position: int = 0) -> Value | None:
        """By the name in the op's spec. A name that the spec lacks is a mistake in the rule, so it raises."""
        values = self.operands(name)
        return values[position] if position < len(values) else None

    def operands(self, name: str | None = None) -> list[Value | None]:
        """Those of one name, or else all, in the order of the text."""
        parsed = self.statement.parsed
        if name is None:
            return [self.value(use) for use in parsed.uses]
        if parsed.spec and not parsed.can_have(name):
            raise KeyError(f"{parsed.name} has no operand '{name}'")
        return [self.value(use) for use in parsed.operands.get(name, ())]

    @property
    def results(self) -> list[Value]:
        """Those that have a name."""
        bindings = [binding for binding in self.parsed.bindings if binding.region is None]
        return [
            Value(self.statement, binding, self.context, number)
            for binding in bindings
            for number in range(len(binding.types))
        ]

    @property
    def result(self) -> Value | None:
        for binding in self.statement.parsed.bindings:
            if binding.region is None and binding.types:
                return _new_value((self.statement, binding, self.context, 0, None))
        return None

    @property
    def parent(self) -> Op | None:
        owner = self.context.parent(self.statement)
        return Op(owner, self.context) if owner else None

    def arguments(self, region: int = 0) -> list[Value]:
        """Those of the first block of one of its regions."""
        regions = self.statement.regions
        return arguments_of(self.context.skeleton(regions[region])[0], self.context) if region < len(regions) else []

    def literal(self, attribute: str) -> Constant | None:
        """The value of an attribute, with the digits that the template hides."""
        return literal_of(self.statement, self.parsed.attributes.get(attribute)) if self.parsed.is_verifiable else None

    def symbol(self, name: str | None = None) -> Op | None:
        """The definition of a symbol; by default, of the first that this op names."""
        name = name or next(iter(self.parsed.references), None)
        definition = self.context.symbol(self.statement, name) if name else None
        return Op(definition, self.context) if definition else None

    def walk(self) -> Iterator[Op]:
        """The ops in its regions at any depth, in the order of the text. Any edit of one runs the rule again."""
        context, pending = self.context, [self.statement]
        while pending:
            statement = pending.pop()
            if statement is not self.statement:
                yield Op(statement, context)
            blocks = [block for region in statement.regions for block in context.blocks(region)]
            pending += reversed([inner for block in blocks for inner in context.ops(block)])


class Value(NamedTuple):
    """A result or an argument. Two that are equal are the same value, so they serve as keys."""

    statement: Statement  # the op or the label that defines it
    # Where the text names it. The few values that have no name, such as a loop's next counter, have another tag.
    site: Binding | Use | Hashable
    context: Context
    number: int = 0  # the 1 of `%r#1`
    component: int | None = None  # if it stands for one component of a vector

    @property
    def type(self) -> Type:
        types = self.site.types if isinstance(self.site, Binding) else (getattr(self.site, "type", UNKNOWN),)
        whole = types[self.number] if self.number < len(types) else UNKNOWN
        if whole is UNKNOWN and self.statement.parsed.key in _GIVE_AN_INDEX:
            return INDEX
        return whole if self.component is None else scalar_of(whole)

    @property
    def name(self) -> str | None:
        """As it is written, with its %."""
        return f"%{self.statement.name(self.site)}" if isinstance(self.site, (Binding, Use)) else None

    @property
    def producer(self) -> Op | None:
        """The op whose result it is. None for an argument."""
        statement, site, context, _, _ = self
        is_result = isinstance(site, Binding) and site.region is None and statement.parsed.role is _OP
        return _new_op((statement, context)) if is_result else None

    @property
    def owner(self) -> Op | None:
        """For an argument, the op in whose region its block lies."""
        if self.statement.parsed.role is Role.LABEL:
            return Op(self.statement, self.context).parent
        return None if self.producer else Op(self.statement, self.context)

    @property
    def literal(self) -> Constant | None:
        """Its value, if a constant op gives it. `constant_of` in `evaluation.py` also computes, as for `2 + 2`."""
        statement, site, _, _, component = self
        parsed = statement.parsed
        if not (parsed.has("constant") and parsed.is_verifiable and isinstance(site, Binding)):
            return None
        literal = literal_of(statement, parsed.attributes.get("value"))
        if component is None:
            return literal
        return literal[component] if isinstance(literal, tuple) and component < len(literal) else None

    def users(self, among: Among = None) -> list[tuple[Op, Use]]:
        """In the order of the text. Any edit of one runs the rule again, unless `among` leaves it out."""
        uses = self.context.users(self.statement, self.site, among) if isinstance(self.site, Binding) else []
        return [(Op(user, self.context), use) for user, use in uses if use.number == self.number]

    def at(self, component: int | None) -> Value:
        return Value(self.statement, self.site, self.context, self.number, component)


_new_op, _new_value = quick_constructor(Op), quick_constructor(Value)


def arguments_of(block: Block, context: Context) -> list[Value]:
    """Of a block that `Context.blocks` gave."""
    return [Value(statement, binding, context) for statement, binding in block.arguments()]
