"""Small facts about types."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from spv_lsp.model.attributes import TypeAttr, TypedAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import (
    UNKNOWN,
    ArrayType,
    FloatType,
    ImageType,
    IntegerType,
    PointerType,
    RuntimeArrayType,
    SampledImageType,
    Type,
    VectorType,
    walk,
)

BUFFER_CLASSES = ("StorageBuffer", "Uniform", "PushConstant")
RESOURCE_CLASSES = ("StorageBuffer", "Uniform", "UniformConstant")  # a variable in these has a binding
READ_ONLY_CLASSES = ("Input", "UniformConstant", "PushConstant", "ShaderRecordBufferKHR")
_ATOMIC_NAMES = """And CompareExchange CompareExchangeWeak Exchange IAdd IDecrement IIncrement ISub Load Or SMax SMin
    Store UMax UMin Xor"""
ATOMICS = ("EXT.AtomicFAdd", *(f"Atomic{name}" for name in _ATOMIC_NAMES.split()))
BARRIERS = ("ControlBarrier", "MemoryBarrier", "MemoryNamedBarrier")
SEMANTICS_ATTRIBUTES = ("memory_semantics", "semantics", "equal_semantics", "unequal_semantics")
MEMORY_ORDERS = ("Acquire", "Release", "AcquireRelease", "SequentiallyConsistent")
ACCESS_CHAINS = ("AccessChain", "InBoundsAccessChain", "PtrAccessChain", "InBoundsPtrAccessChain")


def is_physical(found: Type) -> bool:
    return isinstance(found, PointerType) and found.storage_class == "PhysicalStorageBuffer"


def pointee(found: Type) -> Type:
    return found.element if isinstance(found, PointerType) else UNKNOWN


def storage_class_in(found: Type) -> str | None:
    return found.storage_class if isinstance(found, PointerType) else None


def bits_of(found: Type) -> int | None:
    """The size of a scalar or a vector."""
    count, scalar = (found.length, found.element) if isinstance(found, VectorType) else (1, found)
    return count * scalar.width if isinstance(scalar, IntegerType | FloatType) else None


def components(found: Type) -> int:
    return found.length if isinstance(found, VectorType) else 1


def image_in(found: Type) -> ImageType | None:
    image = found.element if isinstance(found, SampledImageType) else found
    return image if isinstance(image, ImageType) else None


def symbol_type(definition: ParsedOp) -> Type:
    """The type of a global variable or a specialization constant."""
    return definition.type_attribute("default_value" if definition.key == "SpecConstant" else "type")


def without_array(of: Type) -> Type:
    """One binding can be an array of resources."""
    return of.element if isinstance(of, (ArrayType, RuntimeArrayType)) else of


def contents(root: Type) -> Iterator[Type]:
    """A type and what lies inside it in memory, which leaves out what it points to."""
    if isinstance(root, PointerType) or not root.parts:
        return iter((root,))
    return _contents(root) if "ptr" in root.kinds else walk(root)


def _contents(root: Type) -> Iterator[Type]:
    pending, seen = [root], {root}
    while pending:
        found = pending.pop()
        yield found
        if not isinstance(found, PointerType):
            fresh = [part for part in dict.fromkeys(found.parts) if part not in seen]
            seen.update(fresh)
            pending += reversed(fresh)


def signless(of: Type) -> Type:
    """SPIR-V has one type for i32 and ui32."""
    return IntegerType(of.width) if isinstance(of, IntegerType) and of.sign == "ui" else of


def holding(*kinds: str) -> Callable[[ParsedOp], bool]:
    """For the `when` of a rule that looks into an op's types for one of these `Type.kinds`."""
    wanted = frozenset(kinds)
    return lambda op: not wanted.isdisjoint(op.memo.get(holding) or _kinds_in(op))


def _kinds_in(op: ParsedOp) -> set[str]:
    kinds = op.memo[holding] = {""}
    for found in op.results or ():
        kinds |= found.kinds
    for use in op.uses:
        kinds |= use.type.kinds
    for value in op.attributes.values():
        if isinstance(value, (TypeAttr, TypedAttr)):
            kinds |= value.type.kinds
    for binding in op.bindings:
        kinds |= binding.types[0].kinds
    return kinds
