"""Read the `#spirv.*` attributes."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import or_

from spv_lsp.dialect.model import AttributeSpec, Dialect, EnumSpec, ParameterSpec, per_dialect
from spv_lsp.model.attributes import (
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DenseAttr,
    EnumAttr,
    IntegerAttr,
    InterfaceVarAttr,
    Keyword,
    RecordAttr,
    StringAttr,
    TargetEnvAttr,
    TripleAttr,
    TypeAttr,
    UnknownAttr,
)
from spv_lsp.model.types import I32
from spv_lsp.syntax.reader import Mismatch, Reader, with_article
from spv_lsp.syntax.tokens import TokenTree
from spv_lsp.syntax.values import attributes as read_attributes
from spv_lsp.syntax.values import spirv_types as read_spirv_types
from spv_lsp.syntax.values import types as read_types
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, listing, shortened


@per_dialect
def attribute_names(dialect: Dialect) -> list[str]:
    mnemonics = [*_HAND_PARSED, *dialect.records, *(enum.mnemonic for enum in dialect.enums.values() if enum.mnemonic)]
    return [f"#{dialect.prefix}.{mnemonic}" for mnemonic in mnemonics]


def read(outer: Reader, item: TokenTree) -> Attribute:
    dialect = outer.dialect
    mnemonic, body = read_spirv_types.named_body(outer, item, "attribute", attribute_names(dialect))
    if mnemonic in _HAND_PARSED:
        found = _HAND_PARSED[mnemonic](body, item.span)
    elif mnemonic in dialect.records:
        found = _record(body, item, mnemonic)
    else:
        enum = next(enum for enum in dialect.enums.values() if enum.mnemonic == mnemonic)
        found = EnumAttr(item.span, enum, body.bare_enum(enum, quotes=True).keywords)
    body.finish()
    return found


def read_enum_attribute(reader: Reader, enum: EnumSpec) -> Attribute:
    """An enum where an op's format asks for one: `<Keyword>`, or the whole attribute."""
    if enum.mnemonic is None:
        if reader.at("STRING"):
            return reader.quoted_enum(enum)
        keyword = reader.keyword(enum)  # several bits need quotes
        return EnumAttr(keyword.span, enum, (keyword,))
    item = reader.peek()
    if item.kind == "ATTRIBUTE":
        found = read_attributes.read_attribute(reader, I32)
        if not isinstance(found, UnknownAttr) and not (isinstance(found, EnumAttr) and found.enum is enum):
            raise Mismatch(f"expected {with_article(enum.noun)}", item.head)
        return found
    reader.offer("keyword", enum, wrap="<>")
    if item.kind != "<":
        bare = item.text.strip('"')
        if all(part.strip() in enum.cases for part in bare.split("|")):
            raise Mismatch(f"{with_article(enum.noun)} goes in angle brackets here", item.span, suggestion=f"<{bare}>")
        reader.fail(f"{with_article(enum.noun)}, such as <{next(iter(enum.cases))}>")
    inner = reader.enter("<")
    keywords = inner.bare_enum(enum, quotes=True).keywords
    inner.finish()
    return EnumAttr(item.span, enum, keywords)


def stored_enum(dialect: Dialect, spec: AttributeSpec | None, value: Attribute) -> Attribute:
    """A dictionary's value as an enum, where the release stores that enum as an i32 and the number is one of its."""
    if not (spec and spec.kind == "enum" and isinstance(value, IntegerAttr) and value.type is I32):
        return value
    enum, number = dialect.enums[spec.detail or ""], value.value
    if enum.mnemonic or number is None:
        return value
    cases = [case for case in enum.cases.values() if case.value == number]
    if enum.is_bits and not cases:
        cases = [case for case in enum.cases.values() if case.value & number]
    if not cases or reduce(or_, (case.value for case in cases)) != number:
        return value
    return EnumAttr(value.span, enum, tuple(Keyword(enum, case.name, value.span) for case in cases), alias=value.alias)


def _keyword_list(reader: Reader, enum: str) -> tuple[tuple[Keyword, ...], Span]:
    reader.expect(",")
    span, inner = reader.peek().span, reader.enter("[")
    return tuple(inner.keyword(reader.dialect.enums[enum]) for _ in inner.separated()), span


def _triple(reader: Reader, span: Span) -> Attribute:
    version = reader.keyword(reader.dialect.enums["Version"])
    capabilities, capability_list = _keyword_list(reader, "Capability")
    extensions, extension_list = _keyword_list(reader, "Extension")
    return TripleAttr(span, version, capabilities, extensions, capability_list, extension_list)


def read_nested(reader: Reader, mnemonic: str) -> Attribute:
    """An attribute that must be `#spirv.<mnemonic>`, or an alias of one."""
    name = f"#{reader.dialect.prefix}.{mnemonic}"
    reader.offer("attribute", name)
    item = reader.peek()
    if item.kind != "ATTRIBUTE":
        reader.fail(f"{name}<...>")
    found = read_attributes.read_attribute(reader, I32)
    if not isinstance(found, UnknownAttr) and mnemonic_of(found) != mnemonic:
        raise Mismatch(f"expected {name}<...>, found '{shortened(item.text)}'", item.head)
    return found


def mnemonic_of(attribute: Attribute) -> str | None:
    if isinstance(attribute, RecordAttr):
        return attribute.mnemonic
    return {TripleAttr: "vce", TargetEnvAttr: "target_env", InterfaceVarAttr: "interface_var_abi"}.get(type(attribute))


def _target_env(reader: Reader, span: Span) -> Attribute:
    enums = reader.dialect.enums
    triple = read_nested(reader, "vce")
    reader.expect(",")
    api = vendor = device_type = device_id = None
    if "ClientAPI" in enums and reader.accept("api"):
        reader.expect("=")
        api = reader.keyword(enums["ClientAPI"]).name
        reader.expect(",")
    reader.offer("keyword", enums["Vendor"])
    if reader.at("WORD"):
        vendor = reader.keyword(enums["Vendor"]).name
        if reader.accept(":"):
            device_type = reader.keyword(enums["DeviceType"]).name
            if reader.accept(":"):
                device_id = reader.int32("a device id", unsigned=True)
        reader.expect(",")
    limits = read_nested(reader, "resource_limits")
    if not isinstance(triple, TripleAttr):
        return UnknownAttr(span)
    return TargetEnvAttr(
        span, triple, limits if isinstance(limits, RecordAttr) else None, api, vendor, device_type, device_id
    )


def read_binding(reader: Reader) -> tuple[IntegerAttr, IntegerAttr]:
    """`(descriptor set, binding)`."""
    inner = reader.enter("(")
    first = inner.peek()
    descriptor_set = inner.integer("a descriptor set number", "missing-descriptor-set")
    if inner.done:
        inner.fail("',' and a binding number", "missing-binding")
    inner.expect(",")
    second = inner.peek()
    binding = inner.integer("a binding number", "missing-binding")
    inner.finish()
    return IntegerAttr(first.span, I32, descriptor_set), IntegerAttr(second.span, I32, binding)


def _interface_var_abi(reader: Reader, span: Span) -> Attribute:
    numbers = read_binding(reader)
    for number in numbers:
        if not -(1 << 31) < (number.value or 0) < 1 << 32:  # MLIR wraps a negative one
            raise Mismatch(f"{reader.text(number.span)} does not fit in ui32", number.span, "invalid-literal")
    storage_class = reader.keyword(reader.dialect.enums["StorageClass"]).name if reader.accept(",") else None
    return InterfaceVarAttr(span, numbers[0].value or 0, numbers[1].value or 0, storage_class)


def _record(reader: Reader, item: TokenTree, mnemonic: str) -> Attribute:
    parameters = {parameter.name: parameter for parameter in reader.dialect.records[mnemonic]}
    entries: dict[str, Attribute] = {}
    for _ in reader.separated():
        reader.offer("key", list(parameters), [word.text for word in reader.items])
        key = reader.take("WORD", f"a key of {item.text}")
        if key.text in entries:
            raise Mismatch(f"'{key.text}' is given twice", key.span, "duplicate-attribute")
        if key.text not in parameters:
            message = f"{item.text} has no key '{shortened(key.text)}'"
            raise Mismatch(message, key.span, "unknown-key", closest(key.text, parameters))
        reader.mark("key", key.span, key.text)
        reader.expect("=")
        entries[key.text] = _parameter(reader, parameters[key.text])
    missing = [f"'{name}'" for name, parameter in parameters.items() if not parameter.optional and name not in entries]
    if missing:
        raise Mismatch(f"{item.text} needs {listing(missing, 'and')}", item.head)
    return RecordAttr(item.span, mnemonic, entries)


def _parameter(reader: Reader, parameter: ParameterSpec) -> Attribute:
    first = reader.peek()
    if parameter.enum:
        enum = reader.dialect.enums[parameter.enum]
        if parameter.kind == "enum-attribute" and not enum.mnemonic:
            spec = AttributeSpec(parameter.name, "enum", detail=enum.name)
            value = stored_enum(reader.dialect, spec, read_attributes.read_attribute(reader))
            if not isinstance(value, EnumAttr | UnknownAttr):
                raise Mismatch(
                    f"'{parameter.name}' takes the number of {with_article(enum.noun)} as an i32", value.span
                )
            return value
        return reader.bare_enum(enum, quotes=True) if parameter.kind == "enum" else read_enum_attribute(reader, enum)
    if parameter.kind == "int-list" and first.kind != "ATTRIBUTE":
        inner = reader.enter("[")
        return DenseArrayAttr(first.span, tuple(inner.int32() for _ in inner.separated()))
    if parameter.kind == "int":
        return IntegerAttr(first.span, I32, reader.int32())
    if parameter.kind == "type":
        found = read_types.read_type(reader)
        return TypeAttr(reader.since(first), found)
    value = read_attributes.read_attribute(reader)
    wanted, noun = _VALUE_KINDS.get(parameter.kind, (Attribute, ""))
    if parameter.name == "local_size":  # the data of release 15 says only that it is an attribute
        wanted, noun = DenseAttr, "a dense<...> value"
    if not isinstance(value, (wanted, UnknownAttr)):
        raise Mismatch(f"'{parameter.name}' takes {noun}", value.span)
    return value


_VALUE_KINDS: dict[str, tuple[type[Attribute], str]] = {
    "bool": (IntegerAttr, "true or false"),
    "string": (StringAttr, "a string"),
    "array": (ArrayAttr, "a list in square brackets"),
}
_HAND_PARSED: dict[str, Callable[[Reader, Span], Attribute]] = {
    "target_env": _target_env,
    "vce": _triple,
    "interface_var_abi": _interface_var_abi,
}
