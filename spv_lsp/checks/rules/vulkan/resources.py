"""What Vulkan asks of a module's buffers and images, beyond the rules of SPIR-V."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Severity,
    Statement,
    context_rule,
    op_rule,
    query,
    shortened,
)
from spv_lsp.checks.queries import (
    RESOURCE_CLASSES,
    VULKAN,
    block_of,
    content_of,
    is_built_in,
    lacks_decoration,
    module_body,
    pointer_of,
    span_of_type,
    storage_class_of,
    without_array,
)
from spv_lsp.checks.queries.declarations import wanted_resource
from spv_lsp.checks.queries.types import BUFFER_CLASSES
from spv_lsp.dialect.release_changes import STRUCT_DECORATIONS
from spv_lsp.model.types import PointerType, Type

UNBOUND_RESOURCE = Code(
    "unbound-resource",
    Severity.WARNING,
    """Vulkan finds each buffer and image by its descriptor set and binding, so a variable in StorageBuffer, Uniform
    or UniformConstant needs both.""",
    spec=["VUID-StandaloneSpirv-UniformConstant-06677"],
)
RESOURCE_TYPE = Code(
    "resource-type",
    Severity.WARNING,
    """In Vulkan, a variable in StorageBuffer or Uniform is a struct or an array of structs, one in PushConstant is a
    struct, and one in UniformConstant is an image or an array of images. The struct in such an array is a Block.""",
    spec=[
        "VUID-StandaloneSpirv-Uniform-06807",
        "VUID-StandaloneSpirv-PushConstant-06808",
        "VUID-StandaloneSpirv-UniformConstant-04655",
        "VUID-StandaloneSpirv-PushConstant-06675",
        "VUID-StandaloneSpirv-Uniform-06676",
    ],
)


def _is_no_built_in(op: ParsedOp) -> bool:
    """A built-in in the storage class of a resource has a code of its own."""
    return not is_built_in(op)


@op_rule("GlobalVariable", emits=[UNBOUND_RESOURCE], when=_is_no_built_in, only_in=VULKAN)
def unbound_resource(op: ParsedOp) -> Iterator[Problem]:
    pointer = pointer_of(op)
    is_resource = pointer and pointer.storage_class in RESOURCE_CLASSES and not wanted_resource(pointer)
    if op.symbol and is_resource and (lacks_decoration(op, "DescriptorSet") or lacks_decoration(op, "Binding")):
        name = shortened(op.symbol.name)
        message = f"Vulkan needs a descriptor set and a binding for @{name}; add bind(set, binding)"
        yield UNBOUND_RESOURCE.at(op.symbol.span, message)


@op_rule("GlobalVariable", emits=[RESOURCE_TYPE], when=_is_no_built_in, only_in=VULKAN)
def resource_type(op: ParsedOp) -> Iterator[Problem]:
    pointer = pointer_of(op)
    if pointer and (wanted := wanted_resource(pointer)):
        message = (
            f"in Vulkan a variable in {pointer.storage_class} must be {wanted}, not {shortened(str(pointer.element))}"
        )
        rule = {"PushConstant": 1, "UniformConstant": 2}.get(pointer.storage_class, 0)
        yield RESOURCE_TYPE.at(op.span_of("type"), message, spec=RESOURCE_TYPE.spec[rule])


@query
def _structs_chained_to(function: Statement, context: Context) -> frozenset[Type]:
    """Those at which an access chain into an array of buffers stops."""
    uses = (op for ops in context.symbol_uses(function).values() for op in ops if op.parsed.key == "mlir.addressof")
    chains = (user for op in uses if _lacks_block(op.parsed.result) for user, _ in context.users(op))
    return frozenset(block for chain in chains if (block := block_of(chain.parsed.result)))


@query
def _implied_blocks(module: Statement, context: Context) -> frozenset[Type]:
    """The serializer adds Block to each struct that a pointer into a buffer points to. Equal structs are one type."""
    body = module.regions[0]
    pointers = (pointer_of(variable.parsed) for variable in context.members(body, "GlobalVariable"))
    chained = (_structs_chained_to(function, context) for function in context.members(body, "func"))
    return frozenset[Type](block for pointer in pointers if (block := block_of(pointer))).union(*chained)


def _lacks_block(found: Type | None) -> bool:
    is_buffer = isinstance(found, PointerType) and found.storage_class in BUFFER_CLASSES and not wanted_resource(found)
    return is_buffer and not block_of(found)


# Older releases cannot spell Block, so there is nothing to ask of them.
@context_rule(
    "GlobalVariable",
    emits=[RESOURCE_TYPE],
    when=lambda op: STRUCT_DECORATIONS.has(op.dialect) and _lacks_block(pointer_of(op)),
    only_in=VULKAN,
)
def resource_type_of_array(op: Statement, context: Context) -> Iterator[Problem]:
    struct, body = without_array(content_of(op.parsed)), module_body(op)
    if body and body.owner and struct not in _implied_blocks(body.owner, context):
        message = "in Vulkan the struct in an array of buffers must be a Block; add ', Block' after its members"
        rule = RESOURCE_TYPE.spec[4 if storage_class_of(op.parsed) == "Uniform" else 3]
        yield RESOURCE_TYPE.at(span_of_type(op.parsed, struct), message, spec=rule)
