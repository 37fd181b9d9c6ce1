"""What a statement's template means. All statements with one template share one `ParsedOp`.

For `%sum = spirv.IAdd %a, %b : i32` the template is `% = spirv.IAdd %, % : i32`, and its `ParsedOp` has

    key                   "IAdd"
    operands["operand2"]  [Use(name_index=2, type=i32)], and the statement's `names[2]` is "b"
    result                i32

The parser fills it in. After that only the caches `plan` and `memo` change.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import wraps
from typing import Any, NamedTuple, TypeVar

from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.model.attributes import ArrayAttr, Attribute, DenseArrayAttr, EnumAttr, IntegerAttr, SymbolAttr
from spv_lsp.model.marks import INSIDE_TYPES, Mark, MarkKind, MarkNote, marks_of, types_in
from spv_lsp.model.masks import MaskedError
from spv_lsp.model.types import UNKNOWN, FunctionType, Type
from spv_lsp.text.diagnostic import Slip
from spv_lsp.text.span import Span, new_span

T = TypeVar("T")


class Role(Enum):
    OP = "op"
    LABEL = "label"
    ALIAS = "alias"
    MESSAGES = "what a compiler printed between the dumps of its log"
    OTHER = "a resource section, a marker, or a piece that belongs to another statement"


class ParseError(NamedTuple):
    """An error found while reading. A suggestion is text that can replace the span."""

    code: str
    message: str
    span: Span
    suggestion: str | None = None
    slip: Slip | None = None


@dataclass(eq=False, slots=True)
class Use:
    """An operand. Its name is `statement.names[name_index]`, and `number` is the 1 of `%r#1`."""

    name_index: int
    span: Span
    number: int = 0
    type: Type = UNKNOWN  # what the op's syntax says that the value's type is


@dataclass(eq=False, slots=True)
class Binding:
    """A name that a statement defines: for results (`%r:2` has two types), or for an argument."""

    name_index: int
    span: Span
    types: tuple[Type, ...] = (UNKNOWN,)
    region: int | None = None  # for an argument in an op's head, the region that it belongs to


class Successor(NamedTuple):
    name: str  # with its ^
    span: Span
    operands: Sequence[Use] | None = None  # None where the syntax does not tell


@dataclass(eq=False, slots=True)
class ParsedOp:
    dialect: Dialect
    template: str
    role: Role = Role.OP
    name: str = ""  # of the op, label or alias, as written
    key: str = ""  # what rules are filed under: "IAdd" or "mlir.loop" for SPIR-V, and the name for anything else
    span: Span = Span(0, 0)  # of the name  # noqa: RUF009
    spec: OpSpec | None = None  # None for an op that is unknown or of another dialect
    is_spirv: bool = False
    bound_for_spirv: bool = False  # read as code that is yet to be converted; see ir/destination.py
    is_source: bool = False  # an op of gpu, arith or another source dialect in such code, and one that we check
    is_generic: bool = False
    name_offsets: Sequence[int] = ()  # the offset of each %
    aliases: tuple[str, ...] = ()  # those that the meaning depends on
    references: tuple[str, ...] = ()  # the symbols that it uses
    locations: tuple[Span, ...] = ()  # the aliases inside `loc(...)`

    bindings: list[Binding] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)  # in the order of the text
    operands: dict[str, list[Use]] = field(default_factory=dict)  # by the spec's names
    results: list[Type] | None = None  # None if not even their number is known
    type_spans: dict[str, Span] = field(default_factory=dict)  # where the type of an operand or result is written
    attributes: dict[str, Attribute] = field(default_factory=dict)
    attribute_keys: dict[str, Span] = field(default_factory=dict)  # for those written in a dictionary
    successors: list[Successor] = field(default_factory=list)
    regions: int = 0
    symbol: SymbolAttr | None = None  # the one that the op defines
    wrapped: ParsedOp | None = None  # the op inside a spirv.SpecConstantOperation; it shares the template and the uses
    value: Type | Attribute | None = None  # of an alias

    mark_notes: list[MarkNote] = field(default_factory=list)  # for the parser; others read `marks`
    errors: list[ParseError] = field(default_factory=list)
    complete: bool = False  # the syntax was followed to its end
    is_verifiable: bool = False  # complete, with no fault and no unknown type or attribute: fit to be verified

    original: ParsedOp | None = None  # the one that this was copied from
    alike: ParsedOp | None = None  # an earlier one that differs only in the names of symbols, blocks and structs
    plan: Any = None  # belongs to the checks
    memo: dict[object, Any] = field(default_factory=dict)  # for what higher layers derive from the parsed op alone

    @property
    def is_code(self) -> bool:
        return self.role not in (Role.MESSAGES, Role.OTHER)

    def has(self, trait: str) -> bool:
        return self.spec is not None and trait in self.spec.traits

    def can_have(self, name: str) -> bool:
        """Whether its spec has an operand or a result of that name."""
        return self.spec is not None and name in self.spec.arities

    def types_of(self, name: str) -> list[Type]:
        """The types of the operand or result with this name in the spec."""
        if name in self.operands:
            return [use.type for use in self.operands[name]]
        for index, result in enumerate(self.spec.results if self.spec else ()):
            if result.name == name:
                return (self.results or [])[index : index + 1 if result.arity == "one" else None]
        return []

    def type_of(self, name: str) -> Type:
        if uses := self.operands.get(name):
            return uses[0].type
        types = self.types_of(name)
        return types[0] if types else UNKNOWN

    @property
    def result(self) -> Type:
        return self.results[0] if self.results else UNKNOWN

    def span_of(self, name: str) -> Span:
        """The best word to underline for a fault of an attribute, or of an operand's or result's type."""
        if name in self.attributes:
            return self.attributes[name].span
        if name in self.type_spans:
            return self.type_spans[name]
        return self.operands[name][0].span if self.operands.get(name) else self.span

    def keywords(self, name: str) -> tuple[str, ...]:
        """The keywords of an enum attribute; none if it is absent."""
        attribute = self.attributes.get(name)
        return attribute.names if isinstance(attribute, EnumAttr) else ()

    def keyword(self, name: str) -> str | None:
        attribute = self.attributes.get(name)
        return attribute.keywords[0].name if isinstance(attribute, EnumAttr) and attribute.keywords else None

    def integer(self, name: str) -> int | None:
        attribute = self.attributes.get(name)
        if not isinstance(attribute, IntegerAttr):
            return None
        if attribute.is_masked:
            raise MaskedError("a constant's value")
        return attribute.value

    def integers(self, name: str) -> tuple[int, ...] | None:
        """An attribute that is a list of integers, whether written `array<i64: 1, 2>` or `[1, 2]`."""
        attribute = self.attributes.get(name)
        if not isinstance(attribute, ArrayAttr):
            return attribute.values if isinstance(attribute, DenseArrayAttr) else None
        values = [one.value for one in attribute.elements if isinstance(one, IntegerAttr) and one.value is not None]
        return tuple(values) if len(values) == len(attribute.elements) else None

    def type_attribute(self, name: str) -> Type:
        found: Type = getattr(self.attributes.get(name), "type", UNKNOWN)
        return found

    @property
    def signature(self) -> FunctionType | None:
        found = self.type_attribute("function_type") if "function_type" in self.attributes else None
        return found if isinstance(found, FunctionType) else None

    @property
    def marks(self) -> list[Mark]:
        found: list[Mark] | None = self.memo.get(Mark)
        if found is None:
            found = self.memo[Mark] = list(marks_of(self.mark_notes))
        return found

    def marked(self, kind: MarkKind) -> list[Mark]:
        if kind == "type":
            return [Mark(kind, new_span((start, end)), found) for start, end, found in types_in(self.mark_notes)]
        if kind in INSIDE_TYPES:
            return [mark for mark in self.marks if mark.kind == kind]
        return [Mark(kind, Span(start, end), subject) for one, start, end, subject in self.mark_notes if one == kind]


Aliases = Mapping[str, Type | Attribute]


def per_template(compute: Callable[[ParsedOp], T]) -> Callable[[ParsedOp], T]:
    """Keep a fact that follows from a parsed op alone in its `memo`. Nobody may change the result."""

    @wraps(compute)
    def cached(parsed: ParsedOp) -> T:
        memo = parsed.memo
        fact: T = memo[compute] if compute in memo else memo.setdefault(compute, compute(parsed))
        return fact

    return cached
