"""What the SPIR-V that an op becomes asks of a target."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Dialect
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.table import Outcome
from spv_lsp.lowering.type_classes import (
    Side,
    TypeClass,
    class_of,
    hidden_classes,
    narrow_features,
    scalar_in,
    storage_class_of,
)
from spv_lsp.model.conversion_key import ConversionKey
from spv_lsp.model.types import BOOL, FloatType, IntegerType, MmaMatrixType, ShapedType, Type, VectorType
from spv_lsp.requirements.of_spec import enumerant_requirements, instruction_requirements
from spv_lsp.requirements.of_types import ARITHMETIC
from spv_lsp.targets.requirement import Requirement, at_least, capability, extension, requirements_in

# The conversion fails without what "lowering" asks for. What "khronos" asks for is missed only later.
Source = Literal["lowering", "khronos"]
PHYSICAL_BUFFERS = "PhysicalStorageBufferAddresses"


class UnplacedUse(NamedTuple):
    """A requirement that still has to be placed in the text."""

    requirement: Requirement
    subject: str  # can be followed by "needs"
    culprit: Type | None = None  # None for the op's name
    source: Source = "lowering"


def result_requirements(key: ConversionKey, outcome: Outcome, dialect: Dialect) -> Iterator[UnplacedUse]:
    """Of the SPIR-V ops themselves, and of their keywords."""
    specs = [spec for name in outcome.becomes if (spec := dialect.ops.get(f"{dialect.prefix}.{name}"))]
    for spec in specs:
        subject = f"{key.name} becomes {spec.name}, which"
        # Where one set of extended instructions is missing, the conversion takes the other.
        is_either = spec.extended and key.name != "gpu.printf"
        requirements = [capability("Shader", "Kernel")] if is_either else requirements_in(spec.availability)
        yield from (UnplacedUse(requirement, subject) for requirement in requirements)
        if not spec.extended and not spec.availability.capabilities:
            yield from (UnplacedUse(one, subject, None, "khronos") for one in instruction_requirements(dialect, spec))
    for enum, _, name in (keyword.partition(".") for keyword in outcome.keywords):
        if enum == "BuiltIn":
            for requirement in enumerant_requirements(dialect, enum, name):
                yield UnplacedUse(requirement, f"{key.name} reads the built-in {name}, which", None, "khronos")
        elif enum == "GroupOperation" and specs:
            for requirement in requirements_in(dialect.enums[enum].cases[name].availability):
                yield UnplacedUse(requirement, f"{key.name} becomes {specs[0].name}, which")


def type_requirements(key: ConversionKey, outcome: Outcome, side: Side, dialect: Dialect) -> Iterator[UnplacedUse]:
    """Of the types that cannot be emulated."""
    # Only the ops that result are held to the target. A signature is not, until --spirv-update-vce.
    source: Source = "lowering" if outcome.becomes and key.name != "gpu.func" else "khronos"
    for found in dict.fromkeys(key.types):
        value, scalar = found.element if is_memref(found) else found, scalar_in(found)
        if isinstance(scalar, IntegerType | FloatType) and scalar.width == 64:
            yield UnplacedUse(capability(ARITHMETIC[scalar.kind, 64]), f"{scalar} cannot be emulated, so it", scalar)
        if isinstance(value, VectorType) and value.length in (8, 16):
            # Vulkan has no Vector16, so a shader's author has better ways than to add it.
            unless = " that is not unrolled first" if side == "shader" else ""
            yield UnplacedUse(capability("Vector16"), f"a vector of {value.length} elements{unless}", value, source)
        if isinstance(value, MmaMatrixType):
            vendor = "KHR" if release_changes.LOWERED_KHR_MATRICES.has(dialect) else "NV"
            for requirement in capability(f"CooperativeMatrix{vendor}"), extension(f"SPV_{vendor}_cooperative_matrix"):
                yield UnplacedUse(requirement, "a gpu.mma_matrix becomes a cooperative matrix, which", value, source)
        place = storage_class_of(found, side) if is_memref(found) else None
        case = dialect.enums["StorageClass"].cases.get(place or "")
        for requirement in requirements_in(case.availability) if case else ():
            if requirement.names:
                yield UnplacedUse(requirement, f"a memref in the storage class {place}", found, source)
        if place == "Image" and is_memref(found):
            yield from _image_requirements(found, source, dialect)


def _image_requirements(memref: ShapedType, source: Source, dialect: Dialect) -> Iterator[UnplacedUse]:
    """Such a memref becomes an image of one channel. The conversion has formats only for 16 and 32 bits."""
    scalar, width = memref.element, getattr(memref.element, "width", 32)
    kind = "f" if isinstance(scalar, FloatType) else "ui" if getattr(scalar, "sign", "") == "ui" else "i"
    for enum, name in ("Dim", f"Dim{len(memref.shape or ())}D"), ("ImageFormat", f"R{16 if width == 16 else 32}{kind}"):
        case = dialect.enums[enum].cases.get(name)
        for requirement in requirements_in(case.availability) if case else ():
            yield UnplacedUse(requirement, f"the memref becomes an image with {name}, which", memref, source)


def written_features(key: ConversionKey, side: Side) -> Iterable[str]:
    return narrow_features(filter(None, (class_of(one, side) for one in key.types)))


def hidden_requirements(
    key: ConversionKey, outcome: Outcome, side: Side, used: frozenset[str]
) -> Iterator[UnplacedUse]:
    """Of the integers in which a pattern handles the bits of a float."""
    classes = filter(None, (class_of(one, side) for one in key.results))
    for integer in hidden_classes(key.name, classes) if "Bitcast" in outcome.becomes else ():
        name = f"Int{integer.scalar[1:]}"
        if name == "Int64" or name in used:
            yield UnplacedUse(capability(name), f"{key.name} sets the sign bit in an {integer}, which")


def narrow_requirements(
    key: ConversionKey, side: Side, kept: frozenset[str], lacked: frozenset[str]
) -> Iterator[UnplacedUse]:
    """Of the narrow types that the target keeps, and of those that it lacks and this op cannot emulate."""
    values = narrow_features(filter(None, (class_of(one, side) for one in key.types if not is_memref(one))))
    for found in key.types:
        known, scalar = class_of(found, side), scalar_in(found)
        features = narrow_features([known] if known else [])
        for name, requirements in features.items():
            is_storage = "Bit" in name or name.startswith("Storage")
            what = f"{scalar} in a {known.storage_class}" if known and is_storage else str(scalar)
            if name in lacked:
                is_stored = not is_storage and any(other in kept for other in features)
                subject = f"{key.name} cannot emulate {what}, so it"
                if known and is_stored:
                    subject = f"the target keeps {scalar} narrow in a {known.storage_class}, so {key.name}"
                yield from (UnplacedUse(requirement, subject, scalar) for requirement in requirements)
            elif name in kept and (is_storage or name in values or len(features) == 1):
                yield from (UnplacedUse(requirement, what, scalar) for requirement in requirements)


def special_requirements(
    key: ConversionKey, side: Side, kept: frozenset[str], dialect: Dialect
) -> Iterator[UnplacedUse]:
    """What follows from neither the ops that result nor the types that are written."""
    name, result = key.name, key.results[0] if key.results else None
    if name == "gpu.module":
        yield UnplacedUse(capability("Shader", "Kernel"), "gpu.module gets its memory model from the target, so it")
        if side == "kernel":
            yield UnplacedUse(capability("Addresses"), "gpu.module gets physical addresses for kernels, so it")
        elif PHYSICAL_BUFFERS in kept:
            subject = f"with {PHYSICAL_BUFFERS}, gpu.module gets the addressing model PhysicalStorageBuffer64, which"
            model = dialect.enums["AddressingModel"].cases["PhysicalStorageBuffer64"]
            yield from (
                UnplacedUse(one, subject) for one in requirements_in(model.availability) if one.kind == "extension"
            )
    elif name == "gpu.printf":
        yield UnplacedUse(capability("Int8"), "the format of gpu.printf becomes an array of i8, which")
    elif name == "memref.memory_space_cast":
        yield UnplacedUse(capability("GenericPointer"), f"{name} goes through the storage class Generic, which")
    elif name == "memref.atomic_rmw" and isinstance(result, IntegerType) and result.width == 64:
        yield UnplacedUse(capability("Int64Atomics"), f"{name} on {result}", result, "khronos")
    elif name == "arith.select" and key.operands[0] is BOOL and _is_composite(result):
        is_checked = "custom-availability" in dialect.ops[f"{dialect.prefix}.Select"].traits
        source: Source = "lowering" if is_checked else "khronos"
        yield UnplacedUse(
            at_least((1, 4)), f"{name} of a whole {result.kind if result else ''} by one condition", None, source
        )
    elif name == "gpu.func" and side == "shader":
        yield from _scalar_argument_requirements(key, kept, dialect)


def _is_composite(of: Type | None) -> bool:
    return of is not None and (of.kind == "complex" or (isinstance(of, VectorType) and of.length > 1))


def _scalar_argument_requirements(key: ConversionKey, kept: frozenset[str], dialect: Dialect) -> Iterator[UnplacedUse]:
    """--spirv-lower-abi-attrs puts each scalar argument of a shader in a buffer of its own."""
    for found in key.operands:
        known = class_of(found, "shader")
        if known is None or known.storage_class or known.shape:
            continue
        subject = f"an argument of type {found} is passed in a StorageBuffer, which"
        requirements = list(requirements_in(dialect.enums["StorageClass"].cases["StorageBuffer"].availability))
        own = narrow_features([known])
        if not kept.isdisjoint(own):
            stored = narrow_features([TypeClass(known.scalar, "", "StorageBuffer")])
            requirements += [one for name in stored if name not in own for one in stored[name]]
        yield from (UnplacedUse(requirement, subject, found, "khronos") for requirement in requirements)
