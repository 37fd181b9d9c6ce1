"""Attributes that the serializer turns into decorations. MLIR's verifier looks at neither their names nor values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, lru_cache

from spv_lsp.checks.api import (
    Checkpoint,
    Code,
    ParsedOp,
    Problem,
    Severity,
    Span,
    closest,
    did_you_mean,
    op_rule,
    shortened,
)
from spv_lsp.checks.queries import FINISHED, holding, once_for, span_of_type
from spv_lsp.checks.queries.attributes import dictionaries
from spv_lsp.checks.queries.declared_types import DECLARING, declared_types
from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Dialect, EnumSpec
from spv_lsp.model.attributes import (
    ArrayAttr,
    Attribute,
    EnumAttr,
    IntegerAttr,
    RecordAttr,
    StringAttr,
    SymbolAttr,
    UnitAttr,
)
from spv_lsp.model.types import Decoration, StructType

UNKNOWN_DECORATION = Code(
    "unknown-decoration",
    Severity.WARNING,
    """The serializer takes an op's extra attributes for decorations, named in snake case, and fails on a name that is
    none. On a function, a constant or a call it drops the attribute instead. Until the module has an entry point, a
    pass may still remove attributes: names with a dialect's prefix are then left alone, and so are, except on a global
    variable, names that resemble no decoration.""",
    spec=["SPIR-V#Decoration"],
)
UNWRITABLE_DECORATION = Code(
    "unwritable-decoration",
    Severity.WARNING,
    """The serializer can write only some of SPIR-V's decorations on an op, an argument or a whole struct, and each with
    one kind of value. MLIR 22's lacks `Centroid`, `Component`, `Volatile` and `BufferBlock`. On a struct's member
    it writes any decoration as it stands, so that needs just the number which SPIR-V expects.""",
    spec=["SPIR-V#Decoration"],
)

_ALIKE = 0.82  # any attribute may stand here, so only a close likeness shows that a decoration was meant
# The ops with a result, or with attributes to speak of, on which the serializer ignores what it does not expect.
_LENIENT = frozenset({
    "func", "Constant", "Undef", "FunctionCall", "SpecConstantOperation", "GenericCastToPtrExplicit", "mlir.addressof",
    "mlir.referenceof", "mlir.selection", "mlir.loop", "EXT.ConstantCompositeReplicate", "ARM.GraphConstant",
})  # fmt: skip
# The decorations that take a value: its kind, and how a message asks for it. All others are bare names.
_VALUES: dict[str, tuple[type[Attribute], str]] = {
    **dict.fromkeys(("Location", "Index", "Binding", "DescriptorSet"), (IntegerAttr, "an integer")),
    **dict.fromkeys(("Alignment", "MaxByteOffset", "Offset", "XfbBuffer", "XfbStride"), (IntegerAttr, "an integer")),
    **dict.fromkeys(("AlignmentId", "CounterBuffer", "MaxByteOffsetId"), (SymbolAttr, "a symbol")),
    "FuncParamAttr": (ArrayAttr, "a list of #spirv.function_parameter_attribute<...>"),
    "BuiltIn": (StringAttr, "a string"),
    "FPRoundingMode": (EnumAttr, "a value such as #spirv.fp_rounding_mode<RTE>"),
    "FPFastMathMode": (EnumAttr, "a value such as #spirv.fastmath_mode<NotNaN>"),
    "LinkageAttributes": (RecordAttr, "#spirv.linkage_attributes<...>"),
    "CacheControlLoadINTEL": (ArrayAttr, "a list of #spirv.cache_control_load_intel<...>"),
    "CacheControlStoreINTEL": (ArrayAttr, "a list of #spirv.cache_control_store_intel<...>"),
}


@cache
def _attribute_names(decorations: EnumSpec) -> dict[str, str]:
    """Each decoration by its name in snake case."""
    boundary = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
    return {boundary.sub("_", name).lower(): name for name in decorations.cases}


def _camel_case(key: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in key.split("_"))


def _decoration_named(key: str, decorations: EnumSpec) -> str | None:
    return _camel_case(key) if _camel_case(key) in decorations.cases else _attribute_names(decorations).get(key)


def _extra_attributes(op: ParsedOp) -> dict[str, Span]:
    if not (op.attribute_keys and op.is_spirv and op.spec and (op.results or op.key in ("GlobalVariable", "func"))):
        return {}
    own, spelt = op.spec.attributes, op.spec.attribute_names
    return {key: span for key, span in op.attribute_keys.items() if key not in own and key not in spelt}


@op_rule(emits=[UNKNOWN_DECORATION, UNWRITABLE_DECORATION], when=_extra_attributes)
def unknown_decoration(op: ParsedOp) -> Iterator[Problem]:
    for key, span in _extra_attributes(op).items():
        name = _decoration_named(key, op.dialect.enums["Decoration"])
        if name is None:
            yield from _unknown(op, key, span)
        elif _is_written(op, key, name) and (fault := _fault(name, op.attributes.get(key), op.dialect)):
            yield UNWRITABLE_DECORATION.at(span, fault, only_in=FINISHED)


def _is_written(op: ParsedOp, key: str, name: str) -> bool:
    if op.key == "func":
        return release_changes.FUNCTION_DECORATIONS.has(op.dialect) and _camel_case(key) == name
    return op.key not in _LENIENT


@lru_cache(maxsize=256)  # a pass leaves the same attribute on every function
def _meant_by(key: str, decorations: EnumSpec) -> str | None:
    meant = None if "." in key else closest(key, _attribute_names(decorations))
    if meant and SequenceMatcher(None, key.lower().replace("_", ""), meant.replace("_", "")).ratio() < _ALIKE:
        return None
    return meant


def _unknown(op: ParsedOp, key: str, span: Span) -> Iterator[Problem]:
    meant = _meant_by(key, op.dialect.enums["Decoration"])
    outcome = "drop" if op.key in _LENIENT else "reject"
    message = f"'{shortened(key)}' is not a decoration, so the serializer will {outcome} it"
    if meant or (op.key == "GlobalVariable" and key != "sym_visibility" and "." not in key):
        yield UNKNOWN_DECORATION.at(span, message + did_you_mean(meant), suggestion=meant)
    elif op.key not in _LENIENT:
        yield UNKNOWN_DECORATION.at(span, message, only_in=FINISHED)


def _unhandled(name: str, dialect: Dialect) -> str | None:
    releases = release_changes.WRITTEN_DECORATIONS.get(name)
    if dialect.imported or (releases and releases.has(dialect)):  # a fork may well have taught its serializer more
        return None
    later = "; a newer one can" if releases else ""
    return f"the serializer of MLIR {dialect.release} cannot write the decoration {name}{later}"


def _fault(name: str, value: Attribute | None, dialect: Dialect) -> str | None:
    if (fault := _unhandled(name, dialect)) or name not in release_changes.WRITTEN_DECORATIONS:
        return fault
    if name not in _VALUES:
        is_bare = isinstance(value, UnitAttr) or (isinstance(value, EnumAttr) and value.enum.name == "Decoration")
        return None if is_bare else f"the decoration {name} takes no value; write its name alone"
    kind, wanted = _VALUES[name]
    is_right = isinstance(value, kind) and (not isinstance(value, EnumAttr) or value.enum.name == name)
    if isinstance(value, ArrayAttr) and name.endswith("INTEL"):
        mnemonics = {one.mnemonic if isinstance(one, RecordAttr) else "" for one in value.elements}
        is_right &= set(map(_camel_case, mnemonics)) == {name.replace("INTEL", "Intel")}
    return None if is_right else f"the serializer needs {wanted} for the decoration {name}"


@op_rule("func", emits=[UNWRITABLE_DECORATION], only_in=FINISHED)
def unwritable_decoration_of_argument(op: ParsedOp) -> Iterator[Problem]:
    for _, attributes, whole in dictionaries(op, "arg_attrs"):
        value = attributes.entries.get(f"{op.dialect.prefix}.decoration")
        if isinstance(value, EnumAttr) and value.names and (fault := _fault(value.names[0], value, op.dialect)):
            is_here = whole == attributes.span and not attributes.alias and not value.alias
            yield UNWRITABLE_DECORATION.at(value.keywords[0].span if is_here else whole, fault)


@op_rule(*DECLARING, emits=[UNWRITABLE_DECORATION], when=holding("struct"), only_in=FINISHED)
def unwritable_decoration_of_struct(op: ParsedOp) -> Iterator[Problem]:
    for struct in declared_types(op) if op.is_spirv else ():
        if isinstance(struct, StructType):
            faults = {one: _member_fault(one) for member in struct.members for one in member.decorations}
            faults |= {one: _struct_fault(one, op.dialect) for one in struct.decorations}
            for decoration, fault in faults.items():
                if fault:
                    span = _span_of(op, struct, decoration)
                    checkpoint = Checkpoint.SERIALIZER if decoration in struct.decorations else Checkpoint.VALIDATOR
                    yield UNWRITABLE_DECORATION.at(
                        span, fault, only_in=once_for((struct, decoration)), checkpoint=checkpoint
                    )


def _struct_fault(decoration: Decoration, dialect: Dialect) -> str | None:
    name, value = decoration
    if fault := _unhandled(name, dialect):
        return fault + "; put a struct with Block in StorageBuffer instead" * (name == "BufferBlock")
    if name in _VALUES:
        return f"the serializer needs {_VALUES[name][1]} for the decoration {name}" if value is None else None
    return None if value is None or dialect.imported else f"the decoration {name} takes no value; write its name alone"


@lru_cache(maxsize=256)
def _member_fault(decoration: Decoration) -> str | None:
    from spv_lsp.spec import khronos

    name, value = decoration
    known = khronos.enumerant("Decoration", name)
    if known is None or (value is None and not known.parameters):
        return None
    if not known.parameters:
        return f"the decoration {name} takes no value; write its name alone"
    digits, kind = (value or "").partition(" ")[0], known.parameters[0].kind
    if not digits.lstrip("-").isdecimal():
        return f"on a member, the serializer needs a number for this decoration: write {name}=N"
    if len(known.parameters) > 1:
        return f"the decoration {name} takes several values, and on a member the serializer writes only one"
    cases = khronos.enumerants(kind) if kind != "FPFastMathMode" else ()  # whose value is a mask
    if cases and all(str(case.value) != digits for case in cases):
        return f"SPIR-V has no {kind} with the number {shortened(digits)}"
    return None


def _span_of(op: ParsedOp, struct: StructType, decoration: Decoration) -> Span:
    """The decoration's name, where that is certain, and else its struct."""
    whole = span_of_type(op, struct)
    words = [mark.span for mark in op.marked("keyword") if mark.subject.name == decoration.name]
    words = [word for word in words if whole.start <= word.start < whole.end]
    return words[0] if len(words) == 1 else whole
