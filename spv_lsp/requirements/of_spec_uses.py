"""What the specification requires of one use of an op: for its keywords, its decorations and its operands' types."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from spv_lsp.dialect.model import Dialect
from spv_lsp.model.attributes import ArrayAttr, Attribute, DictionaryAttr, EnumAttr, RecordAttr, StringAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import FloatType, ImageType, IntegerType, PointerType, Type, VectorType, walk
from spv_lsp.requirements.of_spec import any_capability, instruction_requirements, is_narrow, keyword_causes
from spv_lsp.requirements.of_types import ARITHMETIC, placed_parts
from spv_lsp.targets.requirement import Requirement, at_least
from spv_lsp.text.span import Span

# What a requirement can be conditional on, beside capabilities.
LOGICAL = "logical addressing"
VULKAN = "a Vulkan target"

_HOLDERS_OF_KEYWORDS = (EnumAttr, ArrayAttr, RecordAttr, DictionaryAttr)


class SpecifiedCause(NamedTuple):
    """A requirement that still has to be placed in the text."""

    requirement: Requirement
    subject: str
    culprit: Type | str | Span
    fallback: Span | None = None  # for a keyword that came through an alias
    given: tuple[str, ...] = ()


def specified_causes(parsed: ParsedOp) -> list[SpecifiedCause]:
    if not parsed.spec or not parsed.is_spirv:
        return []
    rules = [
        SpecifiedCause(requirement, parsed.name, parsed.span)
        for requirement in instruction_requirements(parsed.dialect, parsed.spec)
    ]
    decorations = _decorations(parsed.dialect)
    for name, attribute in parsed.attributes.items():
        if "." not in name:
            is_operand = not parsed.symbol and name in parsed.spec.attributes
            if not is_operand and (decoration := decorations.get(name.replace("_", ""))):
                rules += _of_decoration(parsed, name, decoration)
            if isinstance(attribute, _HOLDERS_OF_KEYWORDS):
                rules += _of_keywords(parsed.dialect, attribute, attribute.span)
    if parsed.key.startswith(("Atomic", "EXT.Atomic")):
        rules += _atomic(parsed)
    if parsed.key in _BY_OP:
        rules += _BY_OP[parsed.key](parsed)
    return rules


def _one_of(
    parsed: ParsedOp, names: str, subject: str, culprit: Type | str | Span, *given: str
) -> Iterator[SpecifiedCause]:
    return (
        SpecifiedCause(requirement, subject, culprit, None, given)
        for requirement in any_capability(parsed.dialect, names.split())
    )


@lru_cache(maxsize=16)
def _decorations(dialect: Dialect) -> dict[str, str]:
    return {name.lower(): name for name in dialect.enums["Decoration"].cases}


def decoration_named(key: str, dialect: Dialect) -> str | None:
    """The decoration that an attribute's key spells."""
    return _decorations(dialect).get(key.replace("_", ""))


def _of_decoration(parsed: ParsedOp, name: str, decoration: str) -> Iterator[SpecifiedCause]:
    """The serializer turns each attribute that is no operand into the decoration of that name."""
    attribute = parsed.attributes[name]
    span = parsed.attribute_keys.get(name, attribute.span)
    for requirement, subject, _ in keyword_causes(parsed.dialect, "Decoration", decoration):
        yield SpecifiedCause(requirement, subject, span)
    if decoration == "FPRoundingMode":
        storing = "StorageBuffer16BitAccess StorageUniform16 StoragePushConstant16 StorageInputOutput16"
        yield from _one_of(parsed, storing, "a rounding mode", span, VULKAN)
    if decoration == "BuiltIn" and isinstance(attribute, StringAttr):
        for requirement, subject, keyword in keyword_causes(parsed.dialect, "BuiltIn", attribute.value):
            yield SpecifiedCause(requirement, subject, keyword, attribute.span)


def _of_keywords(dialect: Dialect, attribute: Attribute, whole: Span) -> Iterator[SpecifiedCause]:
    inner: Iterable[Attribute] = ()
    if isinstance(attribute, EnumAttr):
        for name in attribute.names:
            for requirement, subject, _ in keyword_causes(dialect, attribute.enum.name, name):
                yield SpecifiedCause(requirement, subject, name, whole)
            if (attribute.enum.name, name) == ("Scope", "Device"):
                subject = "the scope Device, in the Vulkan memory model,"
                for requirement in any_capability(dialect, ["VulkanMemoryModelDeviceScope"]):
                    yield SpecifiedCause(requirement, subject, name, whole, ("VulkanMemoryModel",))
    elif isinstance(attribute, ArrayAttr):
        inner = attribute.elements
    elif isinstance(attribute, RecordAttr):
        inner = attribute.entries.values()
    elif isinstance(attribute, DictionaryAttr):  # of a function's argument
        inner = (value for key, value in attribute.entries.items() if key.endswith(".decoration"))
    for part in inner:
        if isinstance(part, _HOLDERS_OF_KEYWORDS):
            yield from _of_keywords(dialect, part, whole)


def _atomic(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    value = parsed.type_of("value") if parsed.key == "AtomicStore" else parsed.result
    if isinstance(value, IntegerType) and value.width == 64:
        yield from _one_of(parsed, "Int64Atomics", f"{parsed.name} on {value}", parsed.span)
    elif isinstance(value, FloatType) and parsed.key == "EXT.AtomicFAdd":
        yield from _one_of(parsed, f"AtomicFloat{value.width}AddEXT", f"{parsed.name} on {value}", parsed.span)


def _integer_dot_product(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    factor = parsed.type_of("vector1")
    if not isinstance(factor, VectorType):
        names = "DotProductInput4x8BitPacked"
    elif factor.length == 4 and isinstance(factor.element, IntegerType) and factor.element.width == 8:
        names = "DotProductInput4x8Bit DotProductInputAll"
    else:
        names = "DotProductInputAll"
    yield from _one_of(parsed, names, f"{parsed.name} on {factor}", parsed.span)


def _float_dot_product(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    if parsed.result.kind == "bf16":
        yield from _one_of(parsed, "BFloat16DotProductKHR", f"{parsed.name} on bf16", parsed.span)


def selects_whole_composite(parsed: ParsedOp) -> bool:
    is_composite = parsed.result.kind in ("vector", "array", "struct", "matrix")
    return is_composite and not isinstance(parsed.type_of("condition"), VectorType)


def _select(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    if selects_whole_composite(parsed):
        yield SpecifiedCause(at_least((1, 4)), f"{parsed.name} with one condition for a whole composite", parsed.span)
    yield from _pointer_result(parsed)


_VARIABLE_POINTERS = {
    "StorageBuffer": "VariablePointersStorageBuffer VariablePointers",
    "Workgroup": "VariablePointers",
}


def _variable_pointers(parsed: ParsedOp, types: Iterable[Type], role: str) -> Iterator[SpecifiedCause]:
    for found in types:
        if isinstance(found, PointerType) and found.storage_class in _VARIABLE_POINTERS:
            subject = f"a {found.storage_class} pointer as {role}"
            yield from _one_of(parsed, _VARIABLE_POINTERS[found.storage_class], subject, parsed.span, LOGICAL)


def _pointer_result(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    return _variable_pointers(parsed, parsed.results or (), f"the result of {parsed.name}")


def _variable(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    pointer = parsed.result if parsed.results else parsed.type_attribute("type")
    held = placed_parts(pointer.element) if isinstance(pointer, PointerType) and "ptr" in pointer.element.kinds else ()
    return _variable_pointers(parsed, (part for part, behind in held if behind is None), "the content of a variable")


def _store(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    return _variable_pointers(parsed, parsed.types_of("value"), "a stored value")


def _function(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    return _variable_pointers(parsed, parsed.signature.results if parsed.signature else (), "a function's result")


def _call(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    buffers = (use.type for use in parsed.uses if vars(use.type).get("storage_class") == "StorageBuffer")
    return _variable_pointers(parsed, buffers, "an argument of a call")


def _copy_memory(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    if "source_memory_access" in parsed.attributes:
        yield SpecifiedCause(at_least((1, 4)), "a second memory access", parsed.span_of("source_memory_access"))
    target = parsed.type_of("target")
    for part, behind in placed_parts(target.element) if isinstance(target, PointerType) else ():
        if behind is None and is_narrow(part):  # the storage capabilities allow only loads and stores
            yield from _one_of(parsed, ARITHMETIC[part.kind, part.width], f"a copy of {part}", parsed.span, "Shader")


def _bitcast(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    if {parsed.result.kind, *(use.type.kind for use in parsed.uses)} == {"ptr", "vector"}:
        requirement = Requirement("extension", ("SPV_KHR_physical_storage_buffer",), core=(1, 5))
        yield SpecifiedCause(requirement, "a cast between a pointer and a vector", parsed.span)


_STORAGE_DIMS = {"Dim1D": "Image1D", "Rect": "ImageRect", "Buffer": "ImageBuffer"}


def _storage_image_access(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    image = parsed.type_of("image")
    if not isinstance(image, ImageType):
        return
    if image.format == "Unknown" and image.dim != "SubpassData":
        name = f"Storage{parsed.key}WithoutFormat"
        yield from _one_of(parsed, name, f"{parsed.name} of an image without a format", parsed.span, VULKAN)
    if image.sampler_use != "NoSampler":
        return
    if image.dim in _STORAGE_DIMS:
        yield from _one_of(parsed, _STORAGE_DIMS[image.dim], f"access to a {image.dim} storage image", image.dim)
    if image.arrayed == "Arrayed" and image.dim == "Cube":
        yield from _one_of(parsed, "ImageCubeArray", "access to an array of Cube storage images", image.arrayed)
    if image.arrayed == "Arrayed" and image.sampling == "MultiSampled":
        yield from _one_of(parsed, "ImageMSArray", "access to an array of multisampled storage images", image.arrayed)


_KERNEL_CONSTANT_OPS = frozenset(
    """ConvertFToS ConvertFToU ConvertSToF ConvertUToF ConvertPtrToU ConvertUToPtr GenericCastToPtr PtrCastToGeneric
    Bitcast FNegate FAdd FSub FMul FDiv FRem FMod AccessChain PtrAccessChain InBoundsPtrAccessChain""".split()  # noqa: SIM905
)


def _constant_operation(parsed: ParsedOp) -> Iterator[SpecifiedCause]:
    if parsed.wrapped and parsed.wrapped.key in _KERNEL_CONSTANT_OPS:
        yield from _one_of(parsed, "Kernel", f"{parsed.wrapped.name} in a specialization constant", parsed.wrapped.span)
    elif parsed.wrapped and parsed.wrapped.key == "UConvert":
        subject = f"{parsed.wrapped.name} in a shader's specialization constant"
        yield SpecifiedCause(at_least((1, 4)), subject, parsed.wrapped.span, given=("Shader",))


def cooperative_matrix_causes(parsed: ParsedOp, of: Type) -> Iterator[SpecifiedCause]:
    for found in walk(of):
        if found.kind == "coopmatrix":
            subject = "a cooperative matrix in a shader, which must use the memory model Vulkan,"
            yield from _one_of(parsed, "VulkanMemoryModel", subject, found, "Shader")


_BY_OP: dict[str, Callable[[ParsedOp], Iterable[SpecifiedCause]]] = {
    **{f"{sign}Dot{suffix}": _integer_dot_product for sign in ("S", "U", "SU") for suffix in ("", "AccSat")},
    "Dot": _float_dot_product,
    "Select": _select,
    "PtrAccessChain": _pointer_result,
    "Load": _pointer_result,
    "Store": _store,
    "Variable": _variable,
    "GlobalVariable": _variable,
    "func": _function,
    "FunctionCall": _call,
    "CopyMemory": _copy_memory,
    "Bitcast": _bitcast,
    "ImageRead": _storage_image_access,
    "ImageWrite": _storage_image_access,
    "SpecConstantOperation": _constant_operation,
}
