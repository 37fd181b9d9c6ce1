"""What MLIR says that a type requires."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Dialect
from spv_lsp.model.types import FloatType, ImageType, IntegerType, PointerType, SpirvType, Type, VectorType
from spv_lsp.targets.requirement import Requirement, capability, extension, requirements_in

ARITHMETIC = {("int", 8): "Int8", ("int", 16): "Int16", ("int", 64): "Int64", ("float", 16): "Float16",
              ("float", 64): "Float64", ("bf16", 16): "BFloat16TypeKHR"}  # fmt: skip
FLOAT8_KINDS = ("f8E4M3FN", "f8E5M2")
# In these places a narrow scalar needs a storage capability instead of the arithmetic one.
STORAGE = {
    ("PushConstant", 8): "StoragePushConstant8",
    ("PushConstant", 16): "StoragePushConstant16",
    ("StorageBuffer", 8): "StorageBuffer8BitAccess",
    ("StorageBuffer", 16): "StorageBuffer16BitAccess",
    ("Uniform", 8): "UniformAndStorageBuffer8BitAccess",
    ("Uniform", 16): "StorageUniform16",
    ("Input", 16): "StorageInputOutput16",
    ("Output", 16): "StorageInputOutput16",
}
_BY_KIND = {
    "rtarray": ("a runtime array", "Shader", None),
    "matrix": ("a matrix", "Matrix", None),
    "coopmatrix": ("a cooperative matrix", "CooperativeMatrixKHR", "SPV_KHR_cooperative_matrix"),
    "NV.coopmatrix": ("a cooperative matrix", "CooperativeMatrixNV", "SPV_NV_cooperative_matrix"),
    "jointmatrix": ("a joint matrix", "JointMatrixINTEL", "SPV_INTEL_joint_matrix"),
    "named_barrier": ("a named barrier", "NamedBarrier", None),
    "arm.tensor": ("a tensor", "TensorsARM", "SPV_ARM_tensors"),
}

Cause = tuple[Requirement, str, Type | str]  # the requirement, its subject, and the type or keyword to underline


def type_requirements(root: Type, dialect: Dialect) -> Iterator[Cause]:
    into_images = "image" not in root.kinds or release_changes.CHECKED_SAMPLED_TYPES.has(dialect)
    for found, storage_class in requiring_parts(root, into_images):
        yield from own_requirements(found, storage_class, dialect)


@lru_cache(maxsize=64)
def requiring_parts(root: Type, into_images: bool) -> list[tuple[Type, str | None]]:
    """Those of `placed_parts` that may require something. MLIR's records and the specification ask in turn."""
    return [placed for placed in placed_parts(root, into_images) if not _requires_nothing(placed[0])]


def _requires_nothing(of: Type) -> bool:
    """True of most parts of most types: a scalar of 32 bits, or a short vector."""
    if isinstance(of, VectorType):
        return of.length < 8
    return isinstance(of, (IntegerType, FloatType)) and of.width == 32


def placed_parts(root: Type, into_images: bool = True) -> Iterator[tuple[Type, str | None]]:
    """A type and those inside it, each with the storage class of the nearest pointer around it."""
    pending: list[tuple[Type, str | None]] = [(root, None)]
    seen = set()
    while pending:
        found, storage_class = entry = pending.pop()
        if entry in seen:
            continue
        seen.add(entry)
        yield entry
        if (
            found.parts
            and isinstance(found, (SpirvType, VectorType))
            and (into_images or not isinstance(found, ImageType))
        ):
            inner = found.storage_class if isinstance(found, PointerType) else storage_class
            pending += [(part, inner) for part in reversed(found.parts)]


def own_requirements(of: Type, storage_class: str | None, dialect: Dialect) -> Iterator[Cause]:
    """Without those of the types inside it."""
    if isinstance(of, (IntegerType, FloatType)):
        yield from _scalar_requirements(of, storage_class, dialect)
    elif isinstance(of, VectorType) and of.length in (8, 16):
        yield capability("Vector16"), f"a vector of {of.length} elements", of
    elif isinstance(of, PointerType):
        yield from _keyword_requirements("StorageClass", of.storage_class, dialect)
    elif isinstance(of, ImageType):
        yield from _keyword_requirements("Dim", of.dim, dialect)
        yield from _keyword_requirements("ImageFormat", of.format, dialect)
    elif of.kind in _BY_KIND:
        subject, needed, defining = _BY_KIND[of.kind]
        yield capability(needed), subject, of
        if defining:
            yield extension(defining), subject, of


def _scalar_requirements(of: IntegerType | FloatType, storage_class: str | None, dialect: Dialect) -> Iterator[Cause]:
    if of.kind == "bf16":
        if "BFloat16TypeKHR" not in dialect.enums["Capability"].cases:
            return
        yield extension("SPV_KHR_bfloat16"), "bf16", of
    is_float8 = of.kind in FLOAT8_KINDS and "Float8EXT" in dialect.enums["Capability"].cases
    if is_float8:
        yield extension("SPV_EXT_float8"), str(of), of
    if needed := STORAGE.get((storage_class or "", of.width)):
        subject = f"{of} in {'an' if storage_class in ('Input', 'Output') else 'a'} {storage_class}"
        yield extension(f"SPV_KHR_{of.width}bit_storage"), subject, of
        yield capability(needed), subject, of
    elif needed := ARITHMETIC.get((of.kind, of.width)):
        yield capability(needed), str(of), of
    elif is_float8:
        yield capability("Float8EXT"), str(of), of


def _keyword_requirements(enum: str, name: str, dialect: Dialect) -> Iterator[Cause]:
    spec = dialect.enums[enum]
    for requirement in requirements_in(spec.cases[name].availability) if name in spec.cases else ():
        if requirement.names:  # MLIR asks no version of a type
            yield requirement, f"the {spec.noun} {name}", name
