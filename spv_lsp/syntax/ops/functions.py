"""Read function signatures and the arguments of blocks."""

from __future__ import annotations

from spv_lsp.model.attributes import ArrayAttr, Attribute, DictionaryAttr, StringAttr, TypeAttr
from spv_lsp.model.parsed_op import Binding
from spv_lsp.model.types import FunctionType, Type
from spv_lsp.syntax.ops.matching import Draft, directive
from spv_lsp.syntax.reader import Reader
from spv_lsp.syntax.values.attributes import read_dictionary, skip_location
from spv_lsp.syntax.values.types import read_type
from spv_lsp.text.span import Span


def read_binding_name(reader: Reader, region: int | None) -> Binding:
    item = reader.peek()
    if item.text != "%":
        reader.fail("a value name (%name)")
    reader.next()
    binding = Binding(reader.reading.name_offsets[item.start], item.span, region=region)
    reader.parsed.bindings.append(binding)
    return binding


def read_arguments(reader: Reader, region: int | None, named: bool) -> tuple[tuple[Type, ...], ArrayAttr]:
    """`(%a: type {attributes}, ...)`, or the same without names. An element's span is that of its type."""
    span, inner = reader.peek().span, reader.enter("(")
    types: list[Type] = []
    dictionaries: list[Attribute] = []
    for _ in inner.separated():
        binding = read_binding_name(inner, region) if named else None
        if binding:
            inner.expect(":")
        first = inner.peek()
        types.append(read_type(inner))
        if binding:
            binding.types = (types[-1],)
        where = inner.since(first)
        is_label = named and region is None  # a block's arguments have no attributes, and results no location
        found = read_dictionary(inner) if inner.at("{") and not is_label else DictionaryAttr(where, {}, {})
        dictionaries.append(DictionaryAttr(where, found.entries, found.keys))
        if named or region is not None:
            skip_location(inner)
    return tuple(types), ArrayAttr(span, tuple(dictionaries))


@directive("signature", "(%argument: type, ...) [-> type]")
def _signature(reader: Reader, _draft: Draft) -> None:
    first, attributes = reader.peek(), reader.parsed.attributes
    named = any(item.kind == "VALUE" for item in (first.children or ())[:1])
    inputs, attributes["arg_attrs"] = read_arguments(reader, 0, named)
    results: tuple[Type, ...] = ()
    if reader.accept("->"):
        result = reader.peek()
        if result.kind == "(":
            results, attributes["res_attrs"] = read_arguments(reader, None, named=False)
        else:
            results = (read_type(reader),)
        reader.parsed.type_spans["results"] = reader.since(result)
    attributes["function_type"] = TypeAttr(Span(*reader.since(first)), FunctionType(inputs, results))


@directive("arguments", "(%argument: type, ...)")
def _attributions(reader: Reader, _draft: Draft) -> None:
    read_arguments(reader, 0, named=True)


@directive("visibility", "[private]")
def _visibility(reader: Reader, _draft: Draft) -> None:
    item = reader.peek()
    if item.text in ("private", "public", "nested"):
        reader.parsed.attributes["sym_visibility"] = StringAttr(reader.next().span, item.text)
