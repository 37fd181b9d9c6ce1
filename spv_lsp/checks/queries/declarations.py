"""What a module declares: the types that ops bring in, the decorations of variables, and its capabilities."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cache

from spv_lsp.checks.api.context import Context, query
from spv_lsp.checks.api.problem import Condition, where
from spv_lsp.checks.queries.layout import is_decorated
from spv_lsp.checks.queries.module import module_body, pointer_of
from spv_lsp.checks.queries.types import BUFFER_CLASSES, without_array
from spv_lsp.dialect.model import Version
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import EnumAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType, StructType, Type, walk
from spv_lsp.targets.specified_ops import decoration_named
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
    if op.signature:
        return list(op.signature.parts)
    return (
        [op.type_attribute("default_value" if op.key == "SpecConstant" else "type")] if op.symbol else op.results or []
    )


def own_parts(op: ParsedOp) -> Iterator[Type]:
    """Its `own_types`, and all types inside them."""
    if own_parts not in op.memo:  # a dozen rules ask this of each declaration
        op.memo[own_parts] = [part for root in dict.fromkeys(own_types(op)) for part in walk(root)]
    parts: list[Type] = op.memo[own_parts]
    return iter(parts)


def block_of(pointer: Type | None) -> StructType | None:
    """The struct that is a buffer, or one buffer of an array of them, if the binary will have it as a Block."""
    if not isinstance(pointer, PointerType):
        return None
    struct = without_array(pointer.element)
    if not isinstance(struct, StructType) or struct.is_reference:
        return None
    is_implied = struct is pointer.element and pointer.storage_class in BLOCK_CLASSES
    return struct if is_implied or is_decorated(struct, "Block") else None


def decoration_key(op: ParsedOp, name: str) -> str | None:
    """The attribute that gives an op a decoration, as it is spelt there: `no_perspective` for NoPerspective."""
    return next((key for key in op.attributes if key.replace("_", "").lower() == name.lower()), None)


def lacks_decoration(op: ParsedOp, name: str) -> bool:
    """False beside an attribute that is no decoration, such as `locaton`. That has its own warning, and may be this."""
    if decoration_key(op, name) or op.spec is None:
        return False
    extra = (key for key in op.attribute_keys if key not in op.spec.attributes and key != "sym_visibility")
    return all("." in key or decoration_named(key.lower(), op.dialect) for key in extra)


def decoration_span(op: ParsedOp, key: str) -> Span:
    return op.attribute_keys.get(key) or op.span_of(key)


@query
def _required(module: Statement, context: Context) -> frozenset[str] | None:
    requires = context.requires(module)
    return requires.capabilities if requires and requires.is_whole else None


def required_capabilities(op: Statement, context: Context) -> frozenset[str] | None:
    """Those that the `requires` of the module around an op lists or implies. None while that is not written."""
    body = module_body(op)
    return _required(body.owner, context) if body and body.owner else None


@cache
def _requiring_any(capabilities: tuple[str, ...], wanted: bool) -> Condition:
    """The answer is cached on its own, so an edit of other capabilities checks no op again that has asked this."""

    @query
    def holds(module: Statement, context: Context) -> bool:
        found = _required(module, context)
        return found is not None and found.isdisjoint(capabilities) != wanted

    return where(lambda op, context: (body := module_body(op)) and body.owner and holds(body.owner, context))


def requiring(capability: str) -> Condition:
    return _requiring_any((capability,), True)


def not_requiring(*capabilities: str) -> Condition:
    """The module has `requires`, with none of these."""
    return _requiring_any(capabilities, False)


@query
def _version(module: Statement, context: Context) -> Version | None:
    requires = context.requires(module)
    return requires.version if requires else None


def requiring_version(is_affected: Callable[[Version], bool]) -> Condition:
    """The module has `requires`, with such a version of SPIR-V."""

    def holds(op: Statement, context: Context) -> bool:
        body = module_body(op)
        version = _version(body.owner, context) if body and body.owner else None
        return version is not None and is_affected(version)

    return where(holds)


def with_model(name: str, keyword: str) -> Condition:
    """The module has this "addressing_model" or "memory_model"."""
    return where(lambda op, context: module_model(op, name, context) == keyword)


@query
def _models(module: Statement, context: Context) -> dict[str, str | None]:
    return {name: module.parsed.keyword(name) for name in ("addressing_model", "memory_model")}


def module_model(op: Statement, name: str, context: Context) -> str | None:
    body = module_body(op)
    return _models(body.owner, context)[name] if body and body.owner else None


# Under these models a pointer has no address, unless it points into PhysicalStorageBuffer.
LOGICAL = with_model("addressing_model", "Logical") | with_model("addressing_model", "PhysicalStorageBuffer64")


def before(version: Version) -> Condition:
    """The module's `requires` has a lower version of SPIR-V."""
    return requiring_version(lambda found: found < version)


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
