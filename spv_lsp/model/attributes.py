"""Attribute values, each with the place where it is written.

Nothing changes one. The classes are not frozen only because such objects are slow to make.
"""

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


@dataclass(eq=False, repr=False)
class Attribute:
    """An attribute that no check looks into, and the base of all others.

    `span` is always in the statement that holds the attribute. If the value came through an alias, `span` is the
    alias's name, and the spans of the value's own parts are in the definition of `alias`.
    """

    span: Span
    alias: str | None = field(default=None, kw_only=True)

    def __repr__(self) -> str:  # one for all, since each that `dataclass` compiles delays every start
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class UnknownAttr(Attribute):
    """An attribute with an error in it."""


class UnitAttr(Attribute):
    """A key without a value, or `unit`."""


@dataclass(eq=False, repr=False)
class TypedAttr(Attribute):
    """A value with a type: one of the classes below, or a sparse or resource literal."""

    type: Type


@dataclass(eq=False, repr=False)
class IntegerAttr(TypedAttr):
    """An integer or a bool. `value` is None where the template masks it: `Statement.integer` reads it then."""

    value: int | None
    is_masked: bool = False


class FloatAttr(TypedAttr):
    """`1.0 : f32`. No check needs its value."""


@dataclass(eq=False, repr=False)
class DenseAttr(TypedAttr):
    """`dense<[1, 2]> : vector<2xi32>`."""

    is_splat: bool


@dataclass(eq=False, repr=False)
class StringAttr(Attribute):
    """A string, without its quotes."""

    value: str


@dataclass(eq=False, repr=False)
class TypeAttr(Attribute):
    """A type that stands as an attribute."""

    type: Type


@dataclass(eq=False, repr=False)
class SymbolAttr(Attribute):
    """`@name`, or `@outer::@inner`."""

    name: str  # without the @
    nested: tuple[str, ...] = ()


@dataclass(eq=False, repr=False)
class ArrayAttr(Attribute):
    """`[1, @name]`."""

    elements: tuple[Attribute, ...]


@dataclass(eq=False, repr=False)
class DenseArrayAttr(Attribute):
    """`array<i32: 1, 2>`, or a list of integers inside a record."""

    values: tuple[int, ...]


@dataclass(eq=False, repr=False)
class LayoutAttr(Attribute):
    """`strided<[4, 1], offset: ?>`, or an affine map."""

    layout: Strided


@dataclass(eq=False, repr=False)
class AddressSpaceAttr(Attribute):
    """`#gpu.address_space<name>`."""

    name: str


@dataclass(eq=False, repr=False)
class DictionaryAttr(Attribute):
    """`{key = value}`, with the place of each key."""

    entries: Mapping[str, Attribute]
    keys: Mapping[str, Span]


@dataclass(eq=False, repr=False)
class EnumAttr(Attribute):
    """A keyword of an enum, in any of its spellings."""

    enum: EnumSpec
    keywords: tuple[Keyword, ...]  # several only in a bit enum

    @property
    def names(self) -> tuple[str, ...]:
        return tuple([keyword.name for keyword in self.keywords])


@dataclass(eq=False, repr=False)
class RecordAttr(Attribute):
    """`#spirv.mnemonic<key = value, ...>`, with the keys that are written."""

    mnemonic: str
    entries: Mapping[str, Attribute]


@dataclass(eq=False, repr=False)
class TripleAttr(Attribute):
    """`#spirv.vce<...>`. The spans of the two lists include their brackets."""

    version: Keyword
    capabilities: tuple[Keyword, ...]
    extensions: tuple[Keyword, ...]
    capability_list: Span
    extension_list: Span


@dataclass(eq=False, repr=False)
class TargetEnvAttr(Attribute):
    """`#spirv.target_env<...>`."""

    triple: TripleAttr
    limits: RecordAttr | None  # None if they have an error
    api: str | None = None
    vendor: str | None = None
    device_type: str | None = None
    device_id: int | None = None


@dataclass(eq=False, repr=False)
class WrapperAttr(Attribute):
    """Another dialect's attribute that has targets somewhere inside it."""

    targets: tuple[TargetEnvAttr, ...]
    devices: tuple[str, ...] = ()  # the text of each `#iree_gpu.target<...>`


@dataclass(eq=False, repr=False)
class InterfaceVarAttr(Attribute):
    """`#spirv.interface_var_abi<(0, 1), StorageBuffer>`."""

    descriptor_set: int
    binding: int
    storage_class: str | None = None
