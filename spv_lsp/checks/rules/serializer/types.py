"""Types that SPIR-V lacks, and types that the serializer declares or decorates twice."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Checkpoint,
    Context,
    ParsedOp,
    Problem,
    Related,
    Statement,
    context_rule,
    labels,
    op_rule,
    query,
    shown,
)
from spv_lsp.checks.codes.serializer import UNWRITABLE_TYPE
from spv_lsp.checks.queries import FINISHED, holding, module_body, once_for, pointee, signless, span_of_type
from spv_lsp.checks.queries.declarations import BLOCK_CLASSES
from spv_lsp.checks.queries.declared_types import DECLARING, declared_types
from spv_lsp.checks.queries.leading_ops import leading_ops
from spv_lsp.checks.queries.module_head import not_requiring
from spv_lsp.dialect import release_changes
from spv_lsp.model.types import (
    NONE,
    Decoration,
    FloatType,
    FunctionType,
    IntegerType,
    OpaqueType,
    PointerType,
    ShapedType,
    StructType,
    Type,
    VectorType,
)
from spv_lsp.semantics.module import is_module

# The capabilities with which a kind of type may have any size.
_ANY_SIZE = {"int": "ArbitraryPrecisionIntegersINTEL", "vector": "VectorAnyINTEL"}


def _is_foreign(found: Type) -> bool:
    if isinstance(found, IntegerType):
        return found.width not in (1, 8, 16, 32, 64)
    if isinstance(found, FloatType):
        return found.name not in ("f16", "bf16", "f32", "f64")
    if isinstance(found, VectorType):
        return found.length not in (2, 3, 4, 8, 16)
    if isinstance(found, FunctionType | StructType):
        return NONE in (found.inputs if isinstance(found, FunctionType) else found.parts)
    return isinstance(found, OpaqueType | ShapedType) and found is not NONE


def _foreign_types(op: ParsedOp) -> Iterator[Problem]:
    if found := next(filter(_is_foreign, declared_types(op)), None):
        found = NONE if isinstance(found, FunctionType | StructType) else found
        allowing = _ANY_SIZE.get(found.kind)
        condition = once_for(found) & not_requiring(allowing) if allowing else once_for(found)
        checkpoint = (
            Checkpoint.VALIDATOR if allowing or found is NONE or found.kind == "float" else Checkpoint.SERIALIZER
        )
        message = f"SPIR-V has no type {shown(found)}"
        yield UNWRITABLE_TYPE.at(span_of_type(op, found), message, only_in=condition, checkpoint=checkpoint)


def _block_target(found: Type) -> StructType | None:
    """The struct to which the serializer adds Block when it writes this type."""
    if not isinstance(found, PointerType) or found.storage_class not in BLOCK_CLASSES:
        return None
    struct = found.element
    return struct if isinstance(struct, StructType) and Decoration("Block") not in struct.decorations else None


def _block_advice(op: ParsedOp) -> str:
    return "; end the struct with ', Block'" if release_changes.STRUCT_DECORATIONS.has(op.dialect) else ""


@op_rule("GlobalVariable", "Variable", "func", "Undef", "ConvertUToPtr", emits=[UNWRITABLE_TYPE], only_in=FINISHED)
def unwritable_type(op: ParsedOp) -> Iterator[Problem]:
    yield from _foreign_types(op)
    types = declared_types(op)
    circular = {struct.name for struct in map(_block_target, types) if struct and struct.is_reference}
    for found in types if circular else ():
        is_body = isinstance(found, StructType) and found.name in circular and not found.is_reference
        if is_body and isinstance(found, StructType) and Decoration("Block") not in found.decorations:
            message = f"the serializer cannot add Block to a struct that points to itself{_block_advice(op)}"
            yield UNWRITABLE_TYPE.at(span_of_type(op, found), message, only_in=once_for(found))


@op_rule(emits=[UNWRITABLE_TYPE], among=labels, when=lambda op: op.bindings, only_in=FINISHED)
def unwritable_type_of_block_argument(label: ParsedOp) -> Iterator[Problem]:
    return _foreign_types(label)


@op_rule("AccessChain", "InBoundsAccessChain", emits=[UNWRITABLE_TYPE], only_in=FINISHED, when=holding("struct"))
def unwritable_type_of_link(op: ParsedOp) -> Iterator[Problem]:
    """The pointer inside a struct that points to itself is declared ahead, and then once more for every other use."""
    struct, link = pointee(op.type_of("base_ptr")), pointee(op.result)
    target = pointee(link)
    is_link = isinstance(struct, StructType) and isinstance(target, StructType) and struct.name == target.name != ""
    if is_link and len(op.operands["indices"]) == 1:
        fault = "the serializer gives a struct's pointer to itself a second type, so this result does not match it"
        link_span = next((mark.span for mark in reversed(op.marked("type")) if mark.subject is link), None)
        yield UNWRITABLE_TYPE.at(link_span, f"{fault}; keep the address in an i64, and convert that")


def _as_written(found: Type) -> Type:
    """As the serializer writes a scalar, a vector or a signature."""
    if isinstance(found, VectorType):
        return VectorType(found.shape, signless(found.element), found.scalable)
    if isinstance(found, FunctionType):
        return FunctionType(tuple(map(signless, found.inputs)), tuple(map(signless, found.results)))
    return signless(found)


def _is_declared_once(found: Type) -> bool:
    return isinstance(found, VectorType | FunctionType)


def _unsigned_types(op: ParsedOp) -> list[Type]:
    if not op.is_spirv or not (op.aliases or "ui" in op.template):
        return []
    return [found for found in declared_types(op) if _is_declared_once(found) and _as_written(found) is not found]


@query
def _types_in(function: Statement, context: Context) -> frozenset[Type]:
    templates = {function.parsed, *(op.parsed for op in leading_ops(function, context))}
    return frozenset(found for op in templates for found in declared_types(op) if _is_declared_once(found))


@query
def _spellings(module: Statement, context: Context) -> dict[Type, list[Type]]:
    """The vector and function types of a module, under the type that the serializer writes for them."""
    body = module.regions[0]
    types = {found for function in context.members(body, "func") for found in _types_in(function, context)}
    for op in context.members(body, "GlobalVariable") + context.members(body, "SpecConstantComposite"):
        types.update(filter(_is_declared_once, declared_types(op.parsed)))
    spellings: dict[Type, list[Type]] = {}
    for found in sorted(types, key=str):
        spellings.setdefault(_as_written(found), []).append(found)
    return {written: alike for written, alike in spellings.items() if len(alike) > 1}


@context_rule(*DECLARING, emits=[UNWRITABLE_TYPE], when=_unsigned_types, only_in=FINISHED)
def unwritable_type_when_unsigned(op: Statement, context: Context) -> Iterator[Problem]:
    body = module_body(op)
    spellings = _spellings(body.owner, context) if body and body.owner else {}
    for found in _unsigned_types(op.parsed):
        if other := next((one for one in spellings.get(_as_written(found), ()) if one is not found), None):
            fault = f"the serializer writes {shown(found)} just like {shown(other)}, which this module has too"
            message = f"{fault}, and no type may be declared twice; use one of them throughout"
            yield UNWRITABLE_TYPE.at(span_of_type(op.parsed, found), message, duplicate_key=(body, found))


@context_rule("module", emits=[UNWRITABLE_TYPE], when=is_module, only_in=FINISHED)
def unwritable_type_in_two_buffers(module: Statement, context: Context) -> Iterator[Problem]:
    firsts: dict[StructType, tuple[Statement, PointerType]] = {}
    for op in context.members(module.regions[0], "GlobalVariable") if module.regions else ():
        for found in declared_types(op.parsed) if context.is_valid(op.parsed) else ():
            struct = _block_target(found)
            if struct is None or struct.is_reference or not isinstance(found, PointerType):
                continue
            first, pointer = firsts.setdefault(struct, (op, found))
            if pointer is not found:
                places = f"both {pointer.storage_class} and {found.storage_class}"
                message = f"this struct lies in {places}, so the serializer adds Block twice{_block_advice(op.parsed)}"
                related = (Related(first, span_of_type(first.parsed, pointer), "its other use is here"),)
                span = span_of_type(op.parsed, struct)
                yield UNWRITABLE_TYPE.at(span, message, at=op, related=related, duplicate_key=(module, struct))
