"""What a module declares: its variables and buffers, and the types that ops bring in."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from spv_lsp.checks.api.problem import Condition
from spv_lsp.checks.queries.types import BUFFER_CLASSES, without_array
from spv_lsp.model.attributes import EnumAttr
from spv_lsp.model.parsed_op import ParsedOp, per_template
from spv_lsp.model.types import PointerType, StructType, Type, walk
from spv_lsp.semantics.module import module_body, pointer_of
from spv_lsp.targets.buffer_layout import is_decorated
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

# The ops that can be the first to have a pointer, an array or a struct. Others only pass on what their operands hold.
TYPE_SOURCES = (
    "GlobalVariable", "Variable", "func", "Undef", "CompositeConstruct", "SpecConstantComposite", "Bitcast",
    "ConvertUToPtr",
)  # fmt: skip
# The serializer makes a Block of every struct that a pointer into one of these points to.
BLOCK_CLASSES = (*BUFFER_CLASSES, "PhysicalStorageBuffer")


def variable_pointer(op: ParsedOp) -> PointerType | None:
    """The type of a global or a local variable."""
    return op.result if op.key == "Variable" and isinstance(op.result, PointerType) else pointer_of(op)


def variable_name(op: ParsedOp) -> str:
    return f"@{shortened(op.symbol.name)}" if op.symbol else "this variable"


def own_types(op: ParsedOp) -> list[Type]:
    """Those of an op's results, of a function's signature, or of the symbol that it defines."""
    if signature := op.signature:
        return list(signature.parts)
    return (
        [op.type_attribute("default_value" if op.key == "SpecConstant" else "type")] if op.symbol else op.results or []
    )


@per_template
def own_parts(op: ParsedOp) -> list[Type]:
    """Its `own_types`, and all types inside them."""
    return [part for root in dict.fromkeys(own_types(op)) for part in walk(root)]


def block_of(pointer: Type | None) -> StructType | None:
    """The struct that is a buffer, or one buffer of an array of them, if the binary will have it as a Block."""
    if not isinstance(pointer, PointerType):
        return None
    struct = without_array(pointer.element)
    if not isinstance(struct, StructType) or struct.is_reference:
        return None
    is_implied = struct is pointer.element and pointer.storage_class in BLOCK_CLASSES
    return struct if is_implied or is_decorated(struct, "Block") else None


def once_for(subject: Hashable) -> Condition:
    """Of a module's problems with one code and one subject, such as a type that many ops name, show the first."""
    return Condition(lambda problem, op, _: replace(problem, duplicate_key=(module_body(op), subject)))


def keyword_span(op: ParsedOp, name: str, keyword: str | None = None) -> Span:
    """One keyword of an enum attribute or, by default, all of them, without the brackets around them."""
    found = op.attributes.get(name)
    keywords = found.keywords if isinstance(found, EnumAttr) and not found.alias else ()
    spans = [one.span for one in keywords if keyword in (None, one.name)]
    return Span(spans[0].start, spans[-1].end) if spans else op.span_of(name)


def wanted_resource(pointer: PointerType) -> str | None:
    """What Vulkan wants a variable in this storage class to be, if it is not. Its other faults follow from that."""
    resource = pointer.element if pointer.storage_class == "PushConstant" else without_array(pointer.element)
    if pointer.storage_class in BUFFER_CLASSES and not isinstance(resource, StructType):
        return "a struct"
    is_plain_data = resource.kind in ("int", "float", "vector", "matrix", "struct", "array", "rtarray")
    return "an image" if pointer.storage_class == "UniformConstant" and is_plain_data else None
