"""Types. They are interned, so nothing may change one. They print as MLIR prints them, and are compared with `same`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

Shape = tuple[int | None, ...]  # None is a dynamic dimension

_LARGEST_PRINTED = 5000  # by `expanded_size`
_LARGEST_KEPT = 200  # likewise, of those whose parts are listed once for all
_interned: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()


class Type:
    __slots__ = ("expanded_size", "kinds", "parts")  # apart from the fields, which are what `vars` gives

    kind = ""  # what a TypePattern calls it
    expanded_size: int  # how many types its text holds. With `!b = !spirv.struct<(!a, !a)>`, each alias doubles it.
    parts: tuple[Type, ...]  # the types directly inside this one
    kinds: frozenset[str]  # its own and those of all types inside it. A number adds its spelling, such as "i1".

    def find_parts(self) -> tuple[Type, ...]:
        element = vars(self).get("element")
        return (element,) if element else ()

    def __repr__(self) -> str:
        return str(self)


_T = TypeVar("_T", bound=Type)


def _interning(cls: type[_T]) -> type[_T]:
    """Calling the class with equal fields gives the same object. A metaclass would slow down each `isinstance`."""
    fill = cls.__init__

    def find(cls: type[Type], *args: Any, **kwargs: Any) -> Any:
        made = object.__new__(cls)
        fill(made, *args, **kwargs)
        key = (cls, *vars(made).values())
        return _interned.get(key) or _interned.setdefault(key, _surveyed(made))

    cls.__new__, cls.__init__ = staticmethod(find), object.__init__  # type: ignore[assignment, method-assign]
    return cls


def _surveyed(made: Type) -> Type:
    parts, size, kinds = made.find_parts(), 1, {made.kind, str(made) if made.kind in ("int", "float") else made.kind}
    for part in parts:
        size += part.expanded_size
        kinds |= part.kinds
    made.parts, made.expanded_size, made.kinds = parts, size, frozenset(kinds)
    return made


@_interning
@dataclass(eq=False, repr=False)
class UnknownType(Type):
    """A type that is misspelt, or that another dialect's syntax hides. It is the same as every type."""

    def __str__(self) -> str:
        return "?"


@_interning
@dataclass(eq=False, repr=False)
class OpaqueType(Type):
    """`index`, `none`, `tuple<f32>`, or a type of another dialect."""

    name: str
    body: str = ""

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.name

    def __str__(self) -> str:
        return self.name + self.body


@_interning
@dataclass(eq=False, repr=False, kw_only=True)
class ComplexType(OpaqueType):
    """`complex<f32>`. To SPIR-V's own ops it is as opaque as any foreign type."""

    component: Type


@_interning
@dataclass(eq=False, repr=False, kw_only=True)
class MmaMatrixType(OpaqueType):
    """`!gpu.mma_matrix<16x8xf16, "AOp">`."""

    shape: tuple[int, int]
    component: Type
    operand: str  # "AOp", "BOp" or "COp"


@_interning
@dataclass(eq=False, repr=False)
class IntegerType(Type):
    """`i32`, `si8` or `ui16`. A bool is `i1`."""

    width: int
    sign: str = "i"  # or "si", "ui"
    kind = "int"

    def __str__(self) -> str:
        return f"{self.sign}{self.width}"


@_interning
@dataclass(eq=False, repr=False)
class FloatType(Type):
    """`f32`, `bf16` or `f8E5M2`."""

    name: str
    width: int

    @property
    def kind(self) -> str:  # type: ignore[override]
        return "float" if self.name == f"f{self.width}" else self.name

    def __str__(self) -> str:
        return self.name


@_interning
@dataclass(eq=False, repr=False)
class VectorType(Type):
    """`vector<2x[4]xf32>`."""

    shape: tuple[int, ...]
    element: Type
    scalable: tuple[int, ...] = ()  # which dimensions
    kind = "vector"

    @property
    def length(self) -> int:
        return prod(self.shape)

    def __str__(self) -> str:
        sizes = (f"[{size}]x" if index in self.scalable else f"{size}x" for index, size in enumerate(self.shape))
        return f"vector<{''.join(sizes)}{self.element}>"


class Strided(NamedTuple):
    """The layout of a memref. None stands for `?`."""

    strides: Shape | None
    offset: int | None


UNKNOWN_LAYOUT = Strided(None, None)  # an affine map, or any other layout that we do not read
UNKNOWN_SPACE = "?"


@_interning
@dataclass(eq=False, repr=False)
class ShapedType(Type):
    """A builtin tensor or memref."""

    name: str
    shape: Shape | None  # None is unranked
    element: Type
    rest: str = ""  # layout, encoding and memory space, as written
    storage_class: str | None = None
    layout: Strided | None = None  # of a memref; None is the identity
    # Of a memref: None for the default, "3", "#gpu.address_space<workgroup>" or "#spirv.storage_class<Workgroup>".
    memory_space: str | None = None

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.name

    def __str__(self) -> str:
        return f"{self.name}<{_sizes(self.shape)}{self.element}{self.rest}>"


@_interning
@dataclass(eq=False, repr=False)
class FunctionType(Type):
    """`(i32, f32) -> i32`."""

    inputs: tuple[Type, ...]
    results: tuple[Type, ...]
    kind = "function"

    def find_parts(self) -> tuple[Type, ...]:
        return self.inputs + self.results

    def __str__(self) -> str:
        results = printed_list(self.results)
        return f"({printed_list(self.inputs)}) -> {results if len(self.results) == 1 else f'({results})'}"


@_interning
@dataclass(eq=False, repr=False)
class SpirvType(Type):
    """The base of the types that start with `!spirv.`."""

    prefix: str  # "spirv", or "spv" in release 15

    def body(self) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return f"!{self.prefix}.{self.kind}<{self.body()}>"


@_interning
@dataclass(eq=False, repr=False)
class PointerType(SpirvType):
    """`!spirv.ptr<f32, Function>`."""

    element: Type
    storage_class: str
    kind = "ptr"

    def body(self) -> str:
        return f"{self.element}, {self.storage_class}"


@_interning
@dataclass(eq=False, repr=False)
class ArrayType(SpirvType):
    """`!spirv.array<4 x f32, stride=4>`."""

    length: int
    element: Type
    stride: int = 0
    kind = "array"

    def body(self) -> str:
        return f"{self.length} x {self.element}{f', stride={self.stride}' if self.stride else ''}"


@_interning
@dataclass(eq=False, repr=False)
class RuntimeArrayType(SpirvType):
    """`!spirv.rtarray<f32, stride=4>`."""

    element: Type
    stride: int = 0
    kind = "rtarray"

    def body(self) -> str:
        return f"{self.element}{f', stride={self.stride}' if self.stride else ''}"


class Decoration(NamedTuple):
    name: str
    value: str | None = None  # an integer in one spelling, anything else as written

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value}"


class Member(NamedTuple):
    type: Type
    offset: int | None = None
    decorations: tuple[Decoration, ...] = ()

    def __str__(self) -> str:
        notes = [str(note) for note in (self.offset, *self.decorations) if note is not None]
        return f"{self.type} [{', '.join(notes)}]" if notes else str(self.type)


@_interning
@dataclass(eq=False, repr=False)
class StructType(SpirvType):
    """`!spirv.struct<name, (f32 [0], i32 [4])>`."""

    members: tuple[Member, ...]
    name: str = ""
    decorations: tuple[Decoration, ...] = ()
    is_reference: bool = False  # the name alone, inside the struct that has the members
    kind = "struct"

    def find_parts(self) -> tuple[Type, ...]:
        return tuple(member.type for member in self.members)

    def body(self) -> str:
        members = "" if self.is_reference else f"({printed_list(self.members)})"
        return ", ".join(filter(None, [self.name, members, *map(str, self.decorations)]))


@_interning
@dataclass(eq=False, repr=False)
class MatrixType(SpirvType):
    """`!spirv.matrix<3 x vector<4xf32>>`."""

    columns: int
    element: VectorType  # one column
    kind = "matrix"

    def body(self) -> str:
        return f"{self.columns} x {self.element}"


@_interning
@dataclass(eq=False, repr=False)
class ImageType(SpirvType):
    """`!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>`."""

    element: Type
    dim: str
    depth: str
    arrayed: str
    sampling: str
    sampler_use: str
    format: str
    kind = "image"

    def body(self) -> str:
        return ", ".join(map(str, list(vars(self).values())[1:]))


@_interning
@dataclass(eq=False, repr=False)
class SampledImageType(SpirvType):
    """`!spirv.sampled_image<!spirv.image<...>>`."""

    element: ImageType
    kind = "sampled_image"

    def body(self) -> str:
        return str(self.element)


@_interning
@dataclass(eq=False, repr=False)
class CooperativeMatrixType(SpirvType):
    """Khronos's cooperative matrix, or one of the vendor matrices that older releases have."""

    rows: int
    columns: int
    element: Type
    scope: str
    use: str | None = None
    layout: str | None = None
    kind: str = "coopmatrix"  # or "NV.coopmatrix", "jointmatrix"

    def body(self) -> str:
        return ", ".join(
            filter(None, [f"{self.rows}x{self.columns}x{self.element}", self.layout, self.scope, self.use])
        )


@_interning
@dataclass(eq=False, repr=False)
class TensorArmType(SpirvType):
    """`!spirv.arm.tensor<2x?xi8>`."""

    shape: Shape | None
    element: Type
    kind = "arm.tensor"

    def body(self) -> str:
        return f"{_sizes(self.shape)}{self.element}"


@_interning
@dataclass(eq=False, repr=False)
class HandleType(SpirvType):
    """`!spirv.sampler` or `!spirv.named_barrier`, which have no body."""

    kind: str = "sampler"

    def __str__(self) -> str:
        return f"!{self.prefix}.{self.kind}"


UNKNOWN: Type = UnknownType()
BOOL, I32, I64 = IntegerType(1), IntegerType(32), IntegerType(64)
F64 = FloatType("f64", 64)
INDEX, NONE = OpaqueType("index"), OpaqueType("none")


def printed_list(parts: Sequence[Type | Member]) -> str:
    """With `...` for each composite that there is no room for, or forty aliases could make a text of terabytes."""
    texts, room = [], _LARGEST_PRINTED
    for part in parts:
        inner = (part.type if isinstance(part, Member) else part).expanded_size - 1
        texts.append(str(part) if inner <= room else "...")
        room -= inner if inner <= room else 0
    return ", ".join(texts)


def _sizes(shape: Shape | None) -> str:
    return "*x" if shape is None else "".join(f"{'?' if size is None else size}x" for size in shape)


def same(first: Type, second: Type) -> bool:
    """False only if MLIR certainly tells the two apart."""
    if first is second:
        return True
    pending, seen = [(first, second)], set()  # through aliases, one pair can come up millions of times
    while pending:
        one, other = pair = pending.pop()
        if one is other or one is UNKNOWN or other is UNKNOWN or pair in seen:
            continue
        seen.add(pair)
        if one.kind != other.kind:
            return False
        if isinstance(one, StructType) and isinstance(other, StructType) and one.name:
            if one.name != other.name:
                return False
        elif not isinstance(one, OpaqueType):  # which can have several spellings
            if len(one.parts) != len(other.parts) or _own_fields(one) != _own_fields(other):
                return False
            pending += zip(one.parts, other.parts, strict=True)
    return True


def identical(first: Type, second: Type) -> bool:
    """Like `same`, but it also minds a memref's layout and memory space, and what a complex or an MMA matrix holds."""
    if first is second or first is UNKNOWN or second is UNKNOWN:
        return True
    if not same(first, second):
        return False
    if isinstance(first, ComplexType | MmaMatrixType) and type(first) is type(second):
        return False  # they are interned, and have one spelling
    if isinstance(first, ShapedType) and isinstance(second, ShapedType):
        same_layout = first.layout == second.layout or UNKNOWN_LAYOUT in (first.layout, second.layout)
        return same_layout and same_memory_space(first, second) and identical(first.element, second.element)
    return True


def same_memory_space(first: ShapedType, second: ShapedType) -> bool:
    return first.memory_space == second.memory_space or UNKNOWN_SPACE in (first.memory_space, second.memory_space)


def _own_fields(of: Type) -> list[object]:
    if isinstance(of, StructType):
        return [of.name, of.decorations, *(member[1:] for member in of.members)]
    if isinstance(of, FunctionType):
        return [len(of.inputs)]
    if isinstance(of, ShapedType):
        return [of.name, of.shape]
    return [value for name, value in vars(of).items() if name != "element"]


def walk(root: Type) -> Iterator[Type]:
    """A type and each distinct type inside it."""
    if not root.parts:
        return iter((root,))
    return iter(_walked(root)) if root.expanded_size <= _LARGEST_KEPT else _walk(root)


@lru_cache(maxsize=2048)
def _walked(root: Type) -> tuple[Type, ...]:
    return tuple(_walk(root))


def _walk(root: Type) -> Iterator[Type]:
    pending, seen = [root], {root}
    while pending:
        found = pending.pop()
        yield found
        if found.parts:
            fresh = [part for part in dict.fromkeys(found.parts) if part not in seen]
            seen.update(fresh)
            pending += reversed(fresh)


def scalar_of(of: Type) -> Type:
    """The component type of a vector, a tensor or a matrix of any kind; any other type itself."""
    if isinstance(of, MatrixType):
        return of.element.element
    return of.element if isinstance(of, VectorType | ShapedType | CooperativeMatrixType | TensorArmType) else of


def element_of(of: Type) -> Type:
    """Like `scalar_of`, but it also looks into a complex number and an MMA matrix."""
    if isinstance(of, ComplexType | MmaMatrixType):
        return of.component
    return UNKNOWN if of.kind.startswith("!") else scalar_of(of)


def with_element(of: Type, element: Type) -> Type:
    """A vector or tensor of the same shape that holds `element`; for a scalar, `element` itself."""
    if isinstance(of, VectorType | ShapedType):
        return replace(of, element=element)
    return UNKNOWN if of.kind.startswith("!") else element


def part_at_depth(vector: VectorType, depth: int) -> Type:
    """What a position of `depth` indices selects: vector<4xf32> or f32 of a vector<2x4xf32>."""
    scalable = tuple(index - depth for index in vector.scalable if index >= depth)
    return VectorType(vector.shape[depth:], vector.element, scalable) if vector.shape[depth:] else vector.element


def shape_of(of: Type) -> Shape | None:
    """The dimensions of a shaped type; None for any other type, and for an unranked one."""
    if isinstance(of, CooperativeMatrixType):
        return of.rows, of.columns
    return of.shape if isinstance(of, VectorType | ShapedType | TensorArmType) else None


def member_type(composite: Type, index: int) -> Type | None:
    """The type at an index of a composite; None if it is no composite, or has no such struct member."""
    if isinstance(composite, StructType):
        if composite.is_reference:
            return UNKNOWN
        return composite.members[index].type if 0 <= index < len(composite.members) else None
    kinds = ArrayType | RuntimeArrayType | VectorType | MatrixType | CooperativeMatrixType | TensorArmType
    return composite.element if isinstance(composite, kinds) else UNKNOWN if composite is UNKNOWN else None


def member_count(composite: Type) -> int | None:
    """How many members a composite has, where the type says so."""
    if isinstance(composite, StructType):
        return None if composite.is_reference else len(composite.members)
    if isinstance(composite, MatrixType):
        return composite.columns
    if isinstance(composite, TensorArmType) and composite.shape and None not in composite.shape:
        return prod(size or 0 for size in composite.shape)
    return composite.length if isinstance(composite, ArrayType | VectorType) else None
