"""What a load, a store or an atomic op touches, whether through a memref or through access chains."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from math import prod
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.type_classes import storage_class_of
from spv_lsp.model.parsed_op import ParsedOp, Use
from spv_lsp.model.types import (
    ArrayType,
    MatrixType,
    PointerType,
    RuntimeArrayType,
    ShapedType,
    StructType,
    Type,
    VectorType,
    shape_of,
)
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.view import Op, Value
from spv_lsp.text.span import quick_constructor

_CHAINS = ("AccessChain", "InBoundsAccessChain")
_LONGEST_CHAIN = 32
_UNBOUNDED = 1 << 32  # stands for a size that is not fixed, so that different indices give different addresses


class Index(NamedTuple):
    value: Value | None
    op: Statement  # the access, or the access chain that holds the index
    use: Use
    size: int | None  # of its dimension, if that is fixed
    stride: int  # in scalars
    length: int  # how many elements are touched from it on
    may_pass_an_end: bool  # its dimension has one, and it is not a literal that stays within that


_new_index = quick_constructor(Index)


class Access(NamedTuple):
    op: Op
    # The global variable, or else the value of the memref or the pointer that the indices start from.
    memory: Hashable
    name: str  # of that
    is_shared: bool  # it is a whole buffer in workgroup memory, and not a view of one
    indices: tuple[Index, ...]
    offset: int  # of the members of structs on the way, in scalars
    scalars: int  # how many it touches


@query
def access_of(statement: Statement, context: Context) -> Access | None:
    """For an op that reads, writes or is atomic. As a query, it spares an edit of one index the work on all others."""
    op, base = Op(statement, context), base_of(statement.parsed)
    if base is None:
        return None
    return _through_pointer(op, op.value(base)) if op.parsed.is_spirv else _through_memref(op, base)


def indices_of(chain: Op) -> list[Index]:
    """Those of a verifiable access chain. None at all if they lead nowhere."""
    pointer, indices = chain.parsed.uses[0].type, list[Index]()
    return indices if isinstance(pointer, PointerType) and _descend(chain, pointer.element, indices) else []


def has_nothing_fixed(of: Type) -> bool:
    """Whether no index into a memref, or into what a pointer points to, has an end that the type tells."""
    return _has_nothing_fixed(of.element) if isinstance(of, PointerType) else not any(shape_of(of) or ())


def memory_of(base: Value) -> tuple[Hashable, str]:
    """With its name. Each function takes the address of a global variable anew, so the symbol stands for it."""
    producer = base.producer
    if producer and producer.key in ("mlir.addressof", "memref.get_global") and producer.parsed.references:
        return producer.parsed.references[0], f"@{producer.parsed.references[0]}"
    return base, base.name or ""


def is_workgroup_memory(of: Type) -> bool:
    if isinstance(of, ShapedType):
        return storage_class_of(of, "shader") == "Workgroup" or "<workgroup>" in (of.memory_space or "")
    return isinstance(of, PointerType) and of.storage_class == "Workgroup"


def is_global(of: Type) -> bool:
    """Whether this is a memref that the host provides and all threads can write."""
    place = storage_class_of(of, "shader") if isinstance(of, ShapedType) else None
    return place in ("StorageBuffer", "PhysicalStorageBuffer", "CrossWorkgroup")


def is_whole(base: Value) -> bool:
    """Whether a memref or a pointer is a buffer itself, or a function's argument, and not a view or an element."""
    if base.producer:
        return base.producer.key in ("mlir.addressof", "memref.get_global", "memref.alloc", "memref.alloca")
    owner = base.owner
    return owner is not None and (owner.parsed.has("function") or owner.key == "gpu.launch")


def base_of(access: ParsedOp) -> Use | None:
    """The memref or the pointer of an access or an access chain. None if the op has an error."""
    if not access.is_verifiable or not access.uses:
        return None
    return access.uses[0] if access.is_spirv else (access.operands.get("memref") or access.operands["base"])[0]


def _through_memref(op: Op, named: Use) -> Access | None:
    parsed, uses = op.parsed, op.parsed.operands.get("indices", [])
    base, memref = op.value(named), named.type
    if base is None or not isinstance(memref, ShapedType) or memref.shape is None or len(memref.shape) != len(uses):
        return None
    moved = parsed.result if parsed.results else parsed.uses[0].type
    is_several = op.key.startswith("vector.") and isinstance(moved, VectorType) and moved is not memref.element
    count = moved.shape[-1] if is_several and isinstance(moved, VectorType) and moved.shape else 1
    indices, stride = list[Index](), 1
    for use, size in zip(reversed(uses), reversed(memref.shape), strict=True):
        indices.append(_index(op, use, size, stride, 1 if indices else count))
        stride *= size or _UNBOUNDED
    is_shared = is_workgroup_memory(memref) and is_whole(base)
    return Access(op, *memory_of(base), is_shared, tuple(reversed(indices)), 0, count)


def _through_pointer(op: Op, base: Value | None) -> Access | None:
    chains: list[Op] = []
    while base and (chain := base.producer) and chain.key in _CHAINS:
        if not chain.parsed.is_verifiable or len(chains) == _LONGEST_CHAIN:
            return None
        chains.append(chain)
        base = chain.value(chain.parsed.uses[0])
    if base is None or not isinstance(pointer := base.type, PointerType):
        return None
    inner, indices, offset = pointer.element, list[Index](), 0
    for chain in reversed(chains):
        if not (reached := _descend(chain, inner, indices)):
            return None
        inner, offset = reached[0], offset + reached[1]
    is_shared = is_workgroup_memory(pointer) and is_whole(base)
    return Access(op, *memory_of(base), is_shared, tuple(indices), offset, _scalars_in(inner))


def _descend(chain: Op, inner: Type, indices: list[Index]) -> tuple[Type, int] | None:
    """Add a chain's indices to a list. The result is the type that they lead to, and the offset of its members."""
    offset = 0
    for use in chain.statement.parsed.uses[1:]:
        if isinstance(inner, StructType):
            member = value.literal if (value := chain.value(use)) else None
            if not isinstance(member, int) or not 0 <= member < len(inner.members):
                return None
            offset += sum(map(_scalars_in, inner.parts[:member]))
            inner = inner.parts[member]
        elif isinstance(inner, (ArrayType, RuntimeArrayType, VectorType, MatrixType)):
            indices.append(_index(chain, use, _length_of(inner), _scalars_in(inner.element)))
            inner = inner.element
        else:
            return None
    return inner, offset


def _index(op: Op, use: Use, size: int | None, stride: int, length: int = 1) -> Index:
    value, may_pass_an_end = op.value(use), False
    if size and value:
        literal = value.literal
        may_pass_an_end = not (isinstance(literal, int) and 0 <= literal <= size - length)
    return _new_index((value, op.statement, use, size, stride, length, may_pass_an_end))


def _length_of(of: ArrayType | RuntimeArrayType | VectorType | MatrixType) -> int | None:
    if isinstance(of, RuntimeArrayType):
        return None
    return of.columns if isinstance(of, MatrixType) else prod(of.shape) if isinstance(of, VectorType) else of.length


@lru_cache(maxsize=1024)
def _has_nothing_fixed(of: Type) -> bool:
    if isinstance(of, StructType):
        return all(map(_has_nothing_fixed, of.parts))
    if isinstance(of, RuntimeArrayType):
        return _has_nothing_fixed(of.element)
    return not isinstance(of, ArrayType | VectorType | MatrixType)


@lru_cache(maxsize=1024)
def _scalars_in(of: Type) -> int:
    if isinstance(of, StructType):
        return sum(map(_scalars_in, of.parts))
    if isinstance(of, ArrayType | RuntimeArrayType | VectorType | MatrixType):
        return (_length_of(of) or _UNBOUNDED) * _scalars_in(of.element)
    return 1
