"""Types, as far as the conversions to SPIR-V tell them apart.

`vector<2xf32>` and `vector<4xf32>` fare alike, so both have the class `Nxf32`. The tables are filed under classes.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from spv_lsp.dialect.model import Dialect
from spv_lsp.model.types import INDEX, ComplexType, FloatType, IntegerType, MmaMatrixType, ShapedType, Type, VectorType
from spv_lsp.requirements.of_types import STORAGE
from spv_lsp.targets.requirement import Requirement, capability, extension

# A target is for shaders (Vulkan) or for kernels (OpenCL). They differ in their memory and their extended instructions.
Side = Literal["shader", "kernel"]
SIDES: tuple[Side, ...] = ("shader", "kernel")

VECTOR_LENGTHS = (2, 3, 4, 8, 16)
# What --map-memref-spirv-storage-class makes of a numbered memory space. None given counts as 0.
STORAGE_CLASSES: dict[Side, dict[str, str]] = {
    "shader": {
        "0": "StorageBuffer", "1": "Generic", "3": "Workgroup", "4": "Uniform", "5": "Private", "6": "Function",
        "7": "PushConstant", "8": "UniformConstant", "9": "Input", "10": "Output", "11": "PhysicalStorageBuffer",
        "12": "Image",
    },
    "kernel": {
        "0": "CrossWorkgroup", "1": "Generic", "3": "Workgroup", "4": "UniformConstant", "5": "Private",
        "6": "Function", "7": "Image",
    },
}  # fmt: skip
_ARITHMETIC = {"i8": "Int8", "f8": "Int8", "i16": "Int16", "f16": "Float16", "bf16": "BFloat16TypeKHR"}
NARROW_CAPABILITIES = frozenset(_ARITHMETIC.values())
_WIDTHS = {"i8": 8, "f8": 8, "i16": 16, "f16": 16, "bf16": 16}


class TypeClass(NamedTuple):
    scalar: str  # "i1", "i32", "index", "bf16"; "i4" is also i2, and "f8" is every float of 8 bits
    shape: str = ""  # "1x" and "Nx" are vectors; "complex.", "mma.", "tensor1." and "tensor." hold scalars too
    storage_class: str = ""  # for a memref, of which the rest describes an element

    def __str__(self) -> str:
        return f"{self.storage_class}{':' if self.storage_class else ''}{self.shape}{self.scalar}"

    @staticmethod
    def parse(text: str) -> TypeClass:
        storage_class, _, element = text.rpartition(":")
        cut = element.find(".") + 1 or (2 if element[1] == "x" else 0)
        return TypeClass(element[cut:], element[:cut], storage_class)


def class_of(of: Type, side: Side) -> TypeClass | None:
    """None for a type that SPIR-V cannot express, and for one that we do not know."""
    if isinstance(of, ShapedType) and of.kind == "memref":
        element, storage_class = class_of(of.element, side), storage_class_of(of, side)
        if element and storage_class and not element.storage_class and of.shape is not None:
            return element._replace(storage_class=storage_class)
        return None
    shape, scalar = "", of
    if isinstance(of, VectorType):
        if len(of.shape) > 1 or of.length not in (1, *VECTOR_LENGTHS):
            return None
        shape, scalar = "1x" if of.length == 1 else "Nx", of.element
    elif isinstance(of, ShapedType):
        shape, scalar = "tensor1." if of.shape is not None and set(of.shape) <= {1} else "tensor.", of.element
    elif isinstance(of, ComplexType | MmaMatrixType):
        shape, scalar = "complex." if isinstance(of, ComplexType) else "mma.", of.component
    name = scalar_class(scalar)
    return TypeClass(name, shape) if name else None


@lru_cache(maxsize=1024)
def scalar_class(of: Type) -> str | None:
    if isinstance(of, IntegerType):
        return {1: "i1", 2: "i4", 4: "i4", 8: "i8", 16: "i16", 32: "i32", 64: "i64"}.get(of.width)
    if isinstance(of, FloatType):
        return "f8" if of.width == 8 else of.name if of.name in ("f16", "bf16", "f32", "f64") else None
    return "index" if of is INDEX else None


def storage_class_of(memref: ShapedType, side: Side) -> str | None:
    return memref.storage_class or STORAGE_CLASSES[side].get(memref.memory_space or "0")


def scalar_in(of: Type) -> Type:
    """The number that a type is made of: f32 for a memref of vectors of f32."""
    while isinstance(of, ShapedType | VectorType):
        of = of.element
    return of.component if isinstance(of, ComplexType | MmaMatrixType) else of


def narrow_features(classes: Iterable[TypeClass]) -> dict[str, tuple[Requirement, ...]]:
    """What a target must have to keep these types as narrow as they are, by the name of its capability.

    Without it the conversion widens the type to 32 bits, which some ops can live with and some cannot.
    """
    features: dict[str, tuple[Requirement, ...]] = {}
    for one in classes:
        scalar = "i8" if one.scalar == "i1" and one.storage_class else one.scalar  # a bool is stored as a byte
        if scalar not in _ARITHMETIC:
            continue
        defining = (extension("SPV_KHR_bfloat16"),) if scalar == "bf16" else ()
        features[_ARITHMETIC[scalar]] = (capability(_ARITHMETIC[scalar]), *defining)
        if stored := STORAGE.get((one.storage_class, _WIDTHS[scalar])):
            features[stored] = (capability(stored), extension(f"SPV_KHR_{_WIDTHS[scalar]}bit_storage"), *defining)
    return features


def hidden_classes(op: str, classes: Iterable[TypeClass]) -> list[TypeClass]:
    """The types that an op's pattern works with, though the op does not name them."""
    if op not in ("math.copysign", "math.round"):  # these set the sign bit, in an integer as wide as the float
        return []
    return [TypeClass(f"i{one.scalar.lstrip('bf')}") for one in classes]


def can_spell(dialect: Dialect, feature: str) -> bool:
    return feature in dialect.enums["Capability"].cases


class Signature(NamedTuple):
    """The distinct classes of an op's operands, and those of its results."""

    operands: frozenset[TypeClass]
    results: frozenset[TypeClass]

    @property
    def classes(self) -> frozenset[TypeClass]:
        return self.operands | self.results

    def __str__(self) -> str:
        return " ".join([*sorted(map(str, self.operands)), "->", *sorted(map(str, self.results))])

    @staticmethod
    def parse(text: str) -> Signature:
        return Signature(*(frozenset(map(TypeClass.parse, half.split())) for half in text.split("->")))


def signature_of(op: str, operands: Iterable[Type], results: Iterable[Type], side: Side) -> Signature | None:
    """None if a type has no class."""
    given, made = ([class_of(one, side) for one in types] for types in (operands, results))
    if None in given or None in made:
        return None
    classes = frozenset(filter(None, given))
    # Positions in a memref, a matrix or a vector do not bear on the outcome, and a use can have none.
    if any(one.storage_class or one.shape == "mma." for one in classes) or op.startswith(
        ("vector.extract", "vector.insert")
    ):
        classes -= {TypeClass("index"), *([TypeClass("i32")] if op.endswith("element") else [])}
    elif op.endswith((".alloc", ".alloca")):
        classes = frozenset()
    elif op in ("gpu.shuffle", "gpu.rotate"):  # their offset and width
        classes -= {TypeClass("i32")}
    return Signature(classes, frozenset(filter(None, made)))
