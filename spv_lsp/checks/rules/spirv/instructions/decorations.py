"""What each decoration can stand on, and which ones exclude each other.

Decorations that the serializer cannot write at all are left to its own rules.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Span,
    Statement,
    context_rule,
    listing,
    name_of,
    op_rule,
    shown,
)
from spv_lsp.checks.queries import (
    FINISHED,
    SHADER,
    TYPE_SOURCES,
    block_of,
    holding,
    once_for,
    own_parts,
    span_of_member,
    span_of_word,
    without_array,
)
from spv_lsp.checks.queries.attributes import dictionaries
from spv_lsp.checks.queries.module_head import before, with_model
from spv_lsp.model.attributes import EnumAttr
from spv_lsp.model.types import UNKNOWN, FloatType, ImageType, PointerType, StructType, TensorArmType, Type, scalar_of
from spv_lsp.requirements.of_spec_uses import decoration_named
from spv_lsp.targets.buffer_layout import is_decorated

MISPLACED_DECORATION = Code(
    "misplaced-decoration",
    Severity.WARNING,
    """Each decoration is for certain things: `location` for a variable, `aliased` for a variable or a pointer
    parameter, `non_readable` for a buffer or a storage image, `no_signed_wrap` for integer arithmetic. MLIR accepts
    any of them anywhere.""",
    spec=["SPIR-V#Decoration"],
)
CONFLICTING_DECORATIONS = Code(
    "conflicting-decorations",
    Severity.WARNING,
    """A decoration stands once on its target, and not beside its opposite, as `aliased` is of `restrict`. The memory
    model Vulkan has no `Coherent` and no `Volatile`: there each access says how it is ordered.""",
    spec=["SPIR-V#Decoration", "SPV_KHR_vulkan_memory_model"],
)

_WRAPPING = ("IAdd", "ISub", "IMul", "ShiftLeftLogical", "SNegate")
_ROUNDING = ("FConvert", "ConvertFToS", "ConvertFToU", "ConvertSToF", "ConvertUToF")
# The serializer drops the attributes of these ops.
_UNDECORATED = (
    *("Constant", "Undef", "FunctionCall", "GenericCastToPtrExplicit"),
    *("SpecConstant", "mlir.", "ARM.", "EXT.Constant", "EXT.Spec"),  # the starts of keys
)
_DROPPED_ON_FUNCTION = ("fp_rounding_mode", "fp_fast_math_mode")


class _Place(NamedTuple):
    noun: str
    targets: tuple[str, ...]  # keys of ops, "struct", "extended" for GL and CL, or "pointer" for a pointer parameter


_VARIABLES = ("GlobalVariable", "Variable")
_PLACES = {
    name: place
    for names, place in {
        "Invariant Constant Location Index Binding DescriptorSet BuiltIn": _Place("a variable", _VARIABLES),
        "NoPerspective Flat Patch Restrict Aliased Coherent NonWritable NonReadable RestrictPointer AliasedPointer": (
            _Place("a variable or a pointer parameter", (*_VARIABLES, "pointer"))
        ),
        "NoSignedWrap NoUnsignedWrap": _Place(f"{listing((*_WRAPPING, 'a GL or CL op'))}", (*_WRAPPING, "extended")),
        "FPRoundingMode": _Place("a conversion to or from a float", _ROUNDING),
        "Block": _Place("a struct type", ("struct",)),
    }.items()
    for name in names.split()
}
_NOT_FOR_MEMBERS = """SpecId Block BufferBlock ArrayStride GLSLShared GLSLPacked CPacked Aliased Constant Uniform
    UniformId SaturatedConversion Index Binding DescriptorSet FuncParamAttr FPRoundingMode FPFastMathMode
    LinkageAttributes NoContraction InputAttachmentIndex Alignment MaxByteOffset AlignmentId MaxByteOffsetId
    NoSignedWrap NoUnsignedWrap NonUniform RestrictPointer AliasedPointer CounterBuffer"""
_OPPOSITES = (
    ("Aliased", "Restrict"),
    ("AliasedPointer", "RestrictPointer"),
    ("RowMajor", "ColMajor"),
    ("NoContraction", "FPFastMathMode"),
)
_STORED_ROUNDED = ("StorageBuffer", "PhysicalStorageBuffer", "Uniform", "PushConstant", "Input", "Output")
_VULKAN_MEMORY = with_model("memory_model", "Vulkan")
_MOST_FAULTS = 16  # of one struct
_CODES = (MISPLACED_DECORATION, CONFLICTING_DECORATIONS)


class _Written(NamedTuple):
    name: str  # of the decoration
    word: str  # as the text has it
    span: Span


def _decorations_of(op: ParsedOp) -> list[_Written]:
    if not op.spec or not op.is_spirv or not (op.results or op.symbol) or op.key.startswith(_UNDECORATED):
        return []
    own = () if op.key == "GlobalVariable" else (*op.spec.attributes, *(_DROPPED_ON_FUNCTION if op.signature else ()))
    named = (
        (decoration_named(key, op.dialect), key, span) for key, span in op.attribute_keys.items() if key not in own
    )
    return [_Written(name, key, span) for name, key, span in named if name]


@op_rule(emits=_CODES, when=lambda op: op.attribute_keys, only_in=FINISHED)
def misplaced_decoration(op: ParsedOp) -> Iterator[Problem]:
    target = "extended" if op.spec and op.spec.extended else op.key
    held = op.result if op.results else op.type_attribute("type")
    yield from _faults(_decorations_of(op), target, op.name, held)


@op_rule("func", emits=_CODES, when=lambda op: "arg_attrs" in op.attributes, only_in=FINISHED)
def misplaced_decoration_of_parameter(op: ParsedOp) -> Iterator[Problem]:
    types = op.signature.inputs if op.signature else ()
    for index, dictionary, span in dictionaries(op, "arg_attrs"):
        value = dictionary.entries.get(f"{op.dialect.prefix}.decoration")
        if isinstance(value, EnumAttr) and index < len(types):
            written = [
                _Written(word.name, word.name, span if dictionary.alias or value.alias else word.span)
                for word in value.keywords
            ]
            target = "pointer" if isinstance(types[index], PointerType) else "parameter"
            yield from _faults(written, target, f"a parameter of type {shown(types[index])}", types[index])


@op_rule(*TYPE_SOURCES, emits=_CODES, only_in=FINISHED, when=holding("struct"))
def misplaced_decoration_in_struct(op: ParsedOp) -> Iterator[Problem]:
    for found in own_parts(op):
        for problem in islice(_struct_faults(op, found), _MOST_FAULTS) if isinstance(found, StructType) else ():
            once = once_for((found, problem.message))
            yield replace(problem, only_in=problem.only_in & once if problem.only_in else once)


def _struct_faults(op: ParsedOp, struct: StructType) -> Iterator[Problem]:
    """A span is looked up only for a fault, since a struct can have thousands of members."""
    for index, member in enumerate(struct.members):
        written = [_Written(one.name, one.name, op.span) for one in member.decorations]
        if written and any(_faults(written, "member", "")):
            written = [one._replace(span=span_of_member(op, struct, index, one.name)) for one in written]
            yield from _faults(written, "member", "a member of a struct")
    written = [_Written(one.name, one.name, op.span) for one in struct.decorations]
    if any(_faults(written, "struct", "")):
        written = [one._replace(span=span_of_word(op, struct, one.name)) for one in written]
        yield from _faults(written, "struct", "a struct type")


def _faults(written: Sequence[_Written], target: str, noun: str, held: Type = UNKNOWN) -> Iterator[Problem]:
    seen: dict[str, str] = {}
    for name, word, span in written:
        place = _PLACES.get(name)
        opposite = next((seen[other] for pair in _OPPOSITES if name in pair for other in pair if other in seen), None)
        if name in _NOT_FOR_MEMBERS.split() if target == "member" else (name, target) == ("RelaxedPrecision", "struct"):
            yield MISPLACED_DECORATION.at(span, f"{word} cannot stand on {noun}")
        elif place and target != "member" and target not in place.targets:
            yield MISPLACED_DECORATION.at(span, f"{word} is for {place.noun}, not for {noun}")
        elif name in seen and name != "UserSemantic":
            yield CONFLICTING_DECORATIONS.at(span, f"{word} is given twice; keep one")
        elif opposite and name not in seen:
            yield CONFLICTING_DECORATIONS.at(span, f"{opposite} and {word} exclude each other; keep one")
        elif name == "Coherent" or (name, target) == ("Volatile", "member"):
            message = f"the memory model Vulkan has no {word}; remove it, and order the accesses with barriers"
            yield CONFLICTING_DECORATIONS.at(
                span, message, spec=CONFLICTING_DECORATIONS.spec[1], only_in=_VULKAN_MEMORY
            )
        elif name in ("NonWritable", "NonReadable") and isinstance(held, PointerType) and not _is_resource(held):
            is_local = name == "NonWritable" and target != "pointer" and held.storage_class in ("Private", "Function")
            message = f"{word} is for a buffer or a storage image"
            message += (
                f"; a variable in {held.storage_class} can have it only from v1.4 on"
                if is_local
                else ", which this is not"
            )
            yield MISPLACED_DECORATION.at(span, message, only_in=before((1, 4)) if is_local else None)
        seen[name] = word


def _is_resource(pointer: PointerType) -> bool:
    resource = without_array(pointer.element)
    if isinstance(resource, ImageType):
        return resource.sampler_use == "NoSampler"
    if isinstance(resource, StructType):
        is_buffer = block_of(pointer) is not None or is_decorated(resource, "BufferBlock")
        return is_buffer and pointer.storage_class in ("Uniform", "StorageBuffer", "PhysicalStorageBuffer")
    return isinstance(resource, TensorArmType) and pointer.storage_class == "UniformConstant"


def _rounding_of(op: ParsedOp) -> _Written | None:
    return next((one for one in _decorations_of(op) if one.name == "FPRoundingMode"), None)


@context_rule(*_ROUNDING, emits=[MISPLACED_DECORATION], when=_rounding_of, only_in=SHADER)
def misplaced_decoration_of_rounding(op: Statement, context: Context) -> Iterator[Problem]:
    if not (written := _rounding_of(op.parsed)):
        return
    message = (
        f"in a shader {written.word} is only for a {name_of('FConvert', op.parsed)} to f16 whose result is stored "
        "straight to a buffer or an output"
    )
    if op.parsed.key != "FConvert":
        yield MISPLACED_DECORATION.at(written.span, message)
    elif user := next((user for user, _ in context.users(op) if not _may_take_rounded(user.parsed)), None):
        yield MISPLACED_DECORATION.at(written.span, message, related=(Related(user, None, "the result is used here"),))


def _may_take_rounded(user: ParsedOp) -> bool:
    if user.key != "Store":
        return user.key in ("FConvert", "mlir.merge") or not user.is_verifiable
    pointer = user.type_of("ptr")
    if not isinstance(pointer, PointerType):
        return True
    return pointer.storage_class in _STORED_ROUNDED and scalar_of(pointer.element) is FloatType("f16", 16)
