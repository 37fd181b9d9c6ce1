"""Attribute values, each with the place where it is written."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from spv_lsp.dialect.model import EnumCase, EnumSpec
from spv_lsp.model.types import Strided, Type
from spv_lsp.text.span import Span

DYNAMIC = -(1 << 63)  # in a list of indices or sizes, where an operand gives the number; MLIR writes the same


class Keyword(NamedTuple):
    """One keyword of an enum. `case` is None for a word that the enum lacks."""

    enum: EnumSpec
    name: str
    span: Span

    @property
    def case(self) -> EnumCase | None:
        return self.enum.cases.get(self.name)


@dataclass(frozen=True, eq=False)
class Attribute:
    """An attribute that no check looks into, and the base of all others.

    `span` is always in the statement that holds the attribute. If the value came through an alias, `span` is the
    alias's name, and the spans of the value's own parts are in the definition of `alias`.
    """

    span: Span
    alias: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True, eq=False)
class UnknownAttr(Attribute):
    """An attribute with an error in it."""


@dataclass(frozen=True, eq=False)
class UnitAttr(Attribute):
    pass


@dataclass(frozen=True, eq=False)
class TypedAttr(Attribute):
    """A value with a type: one of the classes below, or a sparse or resource literal."""

    type: Type


@dataclass(frozen=True, eq=False)
class IntegerAttr(TypedAttr):
    """An integer or a bool. `value` is None where the template masks it: `Statement.integer` reads it then."""

    value: int | None


@dataclass(frozen=True, eq=False)
class FloatAttr(TypedAttr):
    pass


@dataclass(frozen=True, eq=False)
class DenseAttr(TypedAttr):
    is_splat: bool


@dataclass(frozen=True, eq=False)
class StringAttr(Attribute):
    value: str


@dataclass(frozen=True, eq=False)
class TypeAttr(Attribute):
    type: Type


@dataclass(frozen=True, eq=False)
class SymbolAttr(Attribute):
    name: str  # without the @
    nested: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class ArrayAttr(Attribute):
    elements: tuple[Attribute, ...]


@dataclass(frozen=True, eq=False)
class DenseArrayAttr(Attribute):
    """`array<i32: 1, 2>`, or a list of integers inside a record."""

    values: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class LayoutAttr(Attribute):
    """`strided<[4, 1], offset: ?>`, or an affine map."""

    layout: Strided


@dataclass(frozen=True, eq=False)
class AddressSpaceAttr(Attribute):
    """`#gpu.address_space<name>`."""

    name: str


@dataclass(frozen=True, eq=False)
class DictionaryAttr(Attribute):
    entries: Mapping[str, Attribute]
    keys: Mapping[str, Span]


@dataclass(frozen=True, eq=False)
class EnumAttr(Attribute):
    enum: EnumSpec
    keywords: tuple[Keyword, ...]  # several only in a bit enum

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(keyword.name for keyword in self.keywords)


@dataclass(frozen=True, eq=False)
class RecordAttr(Attribute):
    """`#spirv.mnemonic<key = value, ...>`, with the keys that are written."""

    mnemonic: str
    entries: Mapping[str, Attribute]


@dataclass(frozen=True, eq=False)
class TripleAttr(Attribute):
    """`#spirv.vce<...>`. The spans of the two lists include their brackets."""

    version: Keyword
    capabilities: tuple[Keyword, ...]
    extensions: tuple[Keyword, ...]
    capability_list: Span
    extension_list: Span


@dataclass(frozen=True, eq=False)
class TargetEnvAttr(Attribute):
    triple: TripleAttr
    limits: RecordAttr | None  # None if they have an error
    api: str | None = None
    vendor: str | None = None
    device_type: str | None = None
    device_id: int | None = None


@dataclass(frozen=True, eq=False)
class WrapperAttr(Attribute):
    """Another dialect's attribute that has targets somewhere inside it."""

    targets: tuple[TargetEnvAttr, ...]


@dataclass(frozen=True, eq=False)
class InterfaceVarAttr(Attribute):
    descriptor_set: int
    binding: int
    storage_class: str | None = None
