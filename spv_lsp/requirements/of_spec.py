"""What the SPIR-V specification requires of instructions, keywords and types, as spirv-val reads it.

Only what a release can spell is asked for.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeGuard

from spv_lsp.dialect.model import Dialect, OpSpec, Version, per_dialect
from spv_lsp.model.types import (
    ArrayType,
    CooperativeMatrixType,
    FloatType,
    ImageType,
    IntegerType,
    PointerType,
    RuntimeArrayType,
    StructType,
    Type,
)
from spv_lsp.requirements.of_types import ARITHMETIC, FLOAT8_KINDS, STORAGE, Cause, own_requirements, requiring_parts
from spv_lsp.spec import khronos
from spv_lsp.targets.requirement import LOWEST_VERSION, Requirement, at_least, capability, requirements_in

# The grammar has no entries for extensions.
_EXTENSION_VERSIONS: dict[str, Version] = {
    "SPV_KHR_vulkan_memory_model": (1, 3),
    "SPV_EXT_mesh_shader": (1, 4),
    "SPV_KHR_workgroup_memory_explicit_layout": (1, 4),
}
# Naming these asks for nothing; only using them does. GLSL's barriers name atomic counters, though there are none.
_FREE_TO_MENTION = {
    ("BuiltIn", "PointSize"),
    ("BuiltIn", "ClipDistance"),
    ("BuiltIn", "CullDistance"),
    ("MemorySemantics", "AtomicCounterMemory"),
}
# In these places, either this capability or the arithmetic one lets a narrow scalar be stored.
_OPTIONAL_STORAGE = {
    ("PhysicalStorageBuffer", 8): "StorageBuffer8BitAccess",
    ("PhysicalStorageBuffer", 16): "StorageBuffer16BitAccess",
    ("Workgroup", 8): "WorkgroupMemoryExplicitLayout8BitAccessKHR",
    ("Workgroup", 16): "WorkgroupMemoryExplicitLayout16BitAccessKHR",
}
# These are passed as constants, which have no version of their own.
_CONSTANT_ENUMS = {"Scope", "MemorySemantics", "CooperativeMatrixLayoutKHR", "CooperativeMatrixUseKHR"}


def any_capability(dialect: Dialect, names: Iterable[str]) -> tuple[Requirement, ...]:
    """The need for one of these, unless the release has none of them."""
    return _any_capability(dialect, tuple(names))


@per_dialect
def _any_capability(dialect: Dialect, names: tuple[str, ...]) -> tuple[Requirement, ...]:
    spelt = tuple(dict.fromkeys(filter(None, (khronos.spelling_in(dialect, "Capability", name) for name in names))))
    return (capability(*spelt),) if spelt else ()


def _provenance(dialect: Dialect, entry: khronos.Entry) -> Iterator[Requirement]:
    """The version or extension that defines an instruction or an enumerant."""
    if entry.version == LOWEST_VERSION:
        return
    if extensions := tuple(name for name in entry.extensions if name in dialect.enums["Extension"].cases):
        yield Requirement("extension", extensions, core=entry.version)
    elif entry.version:
        yield at_least(entry.version)


def _retirement(entry: khronos.Entry) -> Iterator[Requirement]:
    if entry.last_version:
        yield Requirement("max-version", version=entry.last_version)


@lru_cache(maxsize=1024)
def instruction_requirements(dialect: Dialect, op: OpSpec) -> tuple[Requirement, ...]:
    entry = khronos.instruction_of(op)
    if entry is None:  # for a fork's own op, the fork's word stands in
        return tuple(requirements_in(op.availability)) if dialect.imported else ()
    return entry_requirements(dialect, entry)


def entry_requirements(dialect: Dialect, entry: khronos.Entry) -> tuple[Requirement, ...]:
    # A capability brings its own version or extension, which is then the instruction's too.
    requirements = any_capability(dialect, entry.capabilities) if entry.capabilities else _provenance(dialect, entry)
    return *requirements, *_retirement(entry)


@lru_cache(maxsize=2048)
def enumerant_requirements(dialect: Dialect, enum: str, name: str) -> tuple[Requirement, ...]:
    """For a capability or an extension: what listing it takes."""
    if enum == "Extension":
        return (at_least(_EXTENSION_VERSIONS[name]),) if name in _EXTENSION_VERSIONS else ()
    entry = khronos.enumerant(enum, name)
    if entry is None or (enum, name) in _FREE_TO_MENTION:
        return ()
    return (
        *(any_capability(dialect, entry.capabilities) if enum != "Capability" else ()),
        *(_provenance(dialect, entry) if enum not in _CONSTANT_ENUMS else ()),
        *_retirement(entry),
    )


@lru_cache(maxsize=2048)
def keyword_causes(dialect: Dialect, enum: str, name: str) -> tuple[Cause, ...]:
    noun = dialect.enums[enum].noun if enum in dialect.enums else enum
    return tuple(
        (requirement, f"the {noun} {name}", name) for requirement in enumerant_requirements(dialect, enum, name)
    )


def specified_type_requirements(root: Type, dialect: Dialect) -> Iterator[Cause]:
    for found, storage_class in requiring_parts(root, True):
        yield from _own_requirements(found, storage_class, dialect)


def _own_requirements(of: Type, storage_class: str | None, dialect: Dialect) -> Iterator[Cause]:
    if isinstance(of, PointerType):
        yield from keyword_causes(dialect, "StorageClass", of.storage_class)
    elif isinstance(of, ImageType):
        yield from keyword_causes(dialect, "Dim", of.dim)
        yield from keyword_causes(dialect, "ImageFormat", of.format)
    elif isinstance(of, StructType):
        if of.is_reference:  # it is serialized with OpTypeForwardPointer
            for requirement in any_capability(dialect, ["Addresses", "PhysicalStorageBufferAddresses"]):
                yield requirement, "a struct that points to itself", of
        if any(member.offset is not None for member in of.members):
            yield from (
                (requirement, "a struct with offsets", of)
                for requirement in enumerant_requirements(dialect, "Decoration", "Offset")
            )
        for decoration in (*of.decorations, *(one for member in of.members for one in member.decorations)):
            yield from keyword_causes(dialect, "Decoration", decoration.name)
    elif isinstance(of, ArrayType | RuntimeArrayType):
        for requirement in enumerant_requirements(dialect, "Decoration", "ArrayStride") if of.stride else ():
            yield requirement, "an array with a stride", of
        if isinstance(of, RuntimeArrayType):
            yield capability("Shader"), "a runtime array", of
    elif storage_class and is_narrow(of) and (storage_class, of.width) not in STORAGE:
        # Float16Buffer allows a pointer to f16, but no value of it.
        names = [*_storing(of, storage_class), *["Float16Buffer"] * (of.kind == "float")]
        yield from ((requirement, str(of), of) for requirement in any_capability(dialect, names))
    else:  # scalars, vectors, matrices and tensors: MLIR has the right capabilities
        yield from (cause for cause in own_requirements(of, storage_class, dialect) if cause[0].kind == "capability")
    for name, subject, culprit in _unlisted_requirements(of):
        yield from ((requirement, subject, culprit) for requirement in any_capability(dialect, [name]))
    if isinstance(of, CooperativeMatrixType):
        yield from keyword_causes(dialect, "Scope", of.scope)


def is_narrow(of: Type) -> TypeGuard[IntegerType | FloatType]:
    """Whether it is i8, i16 or f16."""
    return isinstance(of, IntegerType | FloatType) and (of.kind, of.width) in (("int", 8), ("int", 16), ("float", 16))


def _storing(scalar: IntegerType | FloatType, storage_class: str) -> list[str]:
    """The capabilities of which any one lets a narrow scalar be kept in a storage class."""
    place = (storage_class, scalar.width)
    if place in STORAGE:
        return [STORAGE[place]]
    return [ARITHMETIC[scalar.kind, scalar.width], *filter(None, [_OPTIONAL_STORAGE.get(place)])]


def carried_requirements(
    scalar: IntegerType | FloatType, storage_class: str | None, dialect: Dialect
) -> Iterator[Cause]:
    """For a narrow value that is only loaded from or stored to a storage class or, for None, widened or narrowed.

    The capability that lets it be stored allows that much. Only computing with it takes Int8, Int16 or Float16.
    """
    if (storage_class, scalar.width) in STORAGE:
        return  # the pointer asks for it
    if storage_class:
        names = _storing(scalar, storage_class)
    else:
        storing = (name for (_, width), name in {**STORAGE, **_OPTIONAL_STORAGE}.items() if width == scalar.width)
        names = [ARITHMETIC[scalar.kind, scalar.width], *storing]
    yield from ((requirement, str(scalar), scalar) for requirement in any_capability(dialect, names))


def _unlisted_requirements(of: Type) -> Iterator[tuple[str, str, Type | str]]:
    """The capabilities that the specification asks for in prose, and not in its grammar."""
    if of.kind == "bf16":
        yield "BFloat16TypeKHR", "bf16", of
    elif isinstance(of, CooperativeMatrixType) and of.kind == "coopmatrix" and of.element.kind == "bf16":
        yield "BFloat16CooperativeMatrixKHR", "a cooperative matrix of bf16", of.element
    elif isinstance(of, CooperativeMatrixType) and of.element.kind in FLOAT8_KINDS:
        yield "Float8CooperativeMatrixEXT", f"a cooperative matrix of {of.element}", of.element
    elif of.kind in FLOAT8_KINDS:
        yield "Float8EXT", str(of), of
    elif isinstance(of, ImageType):
        if of.element.kind == "int" and vars(of.element)["width"] == 64:
            yield "Int64ImageEXT", "an image of 64-bit integers", of.element
        if of.sampling == "MultiSampled" and of.sampler_use == "NoSampler" and of.dim != "SubpassData":
            yield "StorageImageMultisample", "a multisampled storage image", of.sampling
        if of.dim == "Cube" and of.arrayed == "Arrayed" and of.sampler_use == "NeedSampler":
            yield "SampledCubeArray", "a sampled array of cube images", of.arrayed
