"""What is known about one release of the dialect."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Version = tuple[int, int]


@dataclass(frozen=True)
class Availability:
    """One of the capabilities and one of the extensions are needed. An empty tuple asks for nothing."""

    min_version: Version | None = None
    max_version: Version | None = None
    capabilities: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()


@dataclass(frozen=True)
class EnumCase:
    name: str  # as the text spells it: "StorageBuffer", "v1.3"
    value: int
    availability: Availability = Availability()
    implies: tuple[str, ...] = ()  # for a capability, those that it implies directly


@dataclass(frozen=True, eq=False)
class EnumSpec:
    name: str  # "StorageClass"; for a source dialect, "gpu.Dimension"
    noun: str  # for messages: "storage class"
    mnemonic: str | None  # "storage_class" in #spirv.storage_class<...>; None where a release stores an integer
    is_bits: bool
    cases: Mapping[str, EnumCase]
    is_bare: bool = False  # whether an op's syntax has the keyword without angle brackets, though it has a mnemonic
    separator: str = "|"  # between the keywords of a bit enum


@dataclass(frozen=True)
class TypePattern:
    """One alternative of a type constraint. A field left empty matches anything.

    `kind` is "any", "none", "int" (a bool is an int of width 1), "float" (f16, f32, f64), "bf16", "vector",
    or the mnemonic of a dialect type in the newest release that has it: "ptr", "array", "rtarray", "struct",
    "matrix", "image", "sampled_image", "coopmatrix", "arm.tensor", "NV.coopmatrix", "jointmatrix", "sampler",
    "named_barrier". A float of 8 bits has its own name for a kind, like "bf16".
    The source dialects add "index", "memref", "tensor", "complex", "function" and the names of gpu's types, such as
    "!gpu.mma_matrix". A "float" without widths is any float, bf16 and the 8-bit ones too.
    """

    kind: str
    widths: tuple[int, ...] = ()
    signs: tuple[str, ...] = ()  # of "i", "si" and "ui"
    lengths: tuple[int, ...] = ()  # the total number of elements of a vector or an ARM tensor
    elements: tuple[TypePattern, ...] = ()
    fixed_length: bool = False  # whether a scalable vector is ruled out
    ranks: tuple[int, ...] = ()  # the lowest and the highest; unranked is -1. Without them, a vector has at least 1


@dataclass(frozen=True)
class ValueSpec:
    """An operand or a result."""

    name: str
    constraint: tuple[TypePattern, ...]
    arity: Literal["one", "optional", "variadic", "nested"] = "one"  # nested: a variadic of variadics
    fixed_type: str | None = None  # "i1", where the constraint allows one type and the syntax may leave it out


AttributeKind = Literal[
    "any", "typed", "enum", "bool", "i32", "alignment", "string", "type", "function-type", "symbol", "nested-symbol",
    "symbol-array", "i32-array", "dense-i32-array", "int-elements", "dict-array", "dialect",
    "unit", "i64", "i64-alignment", "index", "array", "i64-array", "dense-i64-array",
]  # fmt: skip


@dataclass(frozen=True)
class AttributeSpec:
    name: str
    kind: AttributeKind
    optional: bool = False
    detail: str | None = None  # the EnumSpec's name for "enum"; the mnemonic for "dialect" ("vce")
    counts: bool = False  # whether MLIR adds this enum attribute's availability to the op's
    spelling: str | None = None  # the release's own name for it, where that is not `name`
    # What a "type" attribute may hold, or the type that a "typed" or "int-elements" one may have. Empty for any.
    constraint: tuple[TypePattern, ...] = ()
    bounds: tuple[int | None, ...] = ()  # the lowest and the highest that its integers may be; None is open


@dataclass(frozen=True)
class Relation:
    """A rule between an op's operands, results and attributes, which `names` lists.

    same-type, same-element-type, same-shape, same-rank: among all the names.
    pointee-of, element-of, bool-like, image-of, sampled-type-of: the second name's type follows from the first's.
    bool-shaped: likewise; it is the first's type with elements of i1.
    doubled, halved: likewise; it is the first's vector type with twice or half the last dimension.
    elements-of: the second name has one value for each element of the first's vector type.
    image-is, image-is-not: `values` is an enum's name ("Dim"), then keywords; for the (sampled) image in `names`.
    matches-sampled-type: the second name's element type is the first's sampled type, unless that is `none`.
    enum-is, enum-has-any: the attribute in `names` is one of `values`, or has one of those bits.
    element-types: each of `values` is an allowed combination, with a word for each name: "i8 i32 INT32". That is
    the element type of a value or of a typed attribute, or else the attribute's keyword.
    """

    kind: str
    names: tuple[str, ...]
    values: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class OpSpec:
    """An op.

    `traits` holds any of: terminator, isolated, symbol-table, symbol, function, no-terminator, single-block,
    no-region-arguments, in-function, in-module, in-graph, constant, usable-in-spec-constant, operand-segments,
    signed, unsigned, custom-availability, has-verifier, implicit-terminator, variadic-regions.
    """

    name: str  # as this release spells it: "spv.SubgroupBallotKHR"
    key: str  # the same in every release, and what rules are filed under: "KHR.SubgroupBallot", "arith.addf"
    format: str | None  # TableGen's assemblyFormat; None where upstream parses the op by hand
    operands: tuple[ValueSpec, ...] = ()
    results: tuple[ValueSpec, ...] = ()
    attributes: Mapping[str, AttributeSpec] = field(default_factory=dict)
    successors: tuple[str, ...] = ()
    variadic_successors: bool = False  # the last of `successors` stands for any number
    regions: int = 0
    traits: frozenset[str] = frozenset()
    parents: tuple[str, ...] = ()  # keys of the ops that may directly hold this one; empty for any
    relations: tuple[Relation, ...] = ()
    availability: Availability = Availability()
    instruction: str | None = None  # Khronos's name: "OpIAdd"; None for MLIR's own ops and extended instructions
    extended: tuple[str, int] | None = None  # an extended instruction's set and number: ("GLSL.std.450", 27)
    documentation: str | None = None  # only in a dialect that the user imported

    @cached_property
    def arities(self) -> Mapping[str, str]:
        """Of the operands and results, by name."""
        return {value.name: value.arity for value in reversed(self.operands + self.results)}

    @cached_property
    def attribute_names(self) -> Mapping[str, str]:
        """By how a dictionary spells each."""
        return {attribute.spelling or name: name for name, attribute in self.attributes.items()}


@dataclass(frozen=True)
class ParameterSpec:
    """A key of an attribute that is written as `<key = value, ...>`."""

    name: str
    kind: Literal["int", "bool", "string", "type", "enum", "enum-attribute", "int-list", "array", "attribute"]
    optional: bool = False
    enum: str | None = None  # "enum" is a bare keyword; "enum-attribute" is `<Keyword>` or `#spirv.name<Keyword>`
    default: int | tuple[int, ...] | None = None


@dataclass(frozen=True, eq=False)
class SourceDialect:
    """A dialect that MLIR converts to SPIR-V, such as arith."""

    ops: Mapping[str, OpSpec]  # by full name
    enums: Mapping[str, EnumSpec]


@dataclass(frozen=True, eq=False)
class Dialect:
    release: int
    prefix: str  # "spirv", or "spv" in release 15
    ops: Mapping[str, OpSpec]  # by full name
    enums: Mapping[str, EnumSpec]  # by name
    records: Mapping[str, tuple[ParameterSpec, ...]]  # `<key = value>` attributes by mnemonic: "resource_limits"
    imported: bool = False
    # For a release with no data of its own: its neighbours, with its enums. What either accepts is accepted.
    readings: tuple[Dialect, ...] = ()
    is_reading: bool = False  # whether this is such a neighbour
    # Those that a dialect file holds, by name. Ask `source_dialects.py`, which also knows the shipped ones.
    sources: Mapping[str, SourceDialect] = field(default_factory=dict)
    memo: dict[object, Any] = field(default_factory=dict, init=False, repr=False)  # belongs to `per_dialect`


def per_dialect(compute: Callable[Concatenate[Dialect, P], T]) -> Callable[Concatenate[Dialect, P], T]:
    """Like `functools.cache`, but the answers go when the dialect does. For arguments that have few values."""

    def cached(dialect: Dialect, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (compute, args, *kwargs.items()) if kwargs else (compute, args)
        try:
            found: T = dialect.memo[key]
        except KeyError:
            found = dialect.memo[key] = compute(dialect, *args, **kwargs)
        return found

    return cached
