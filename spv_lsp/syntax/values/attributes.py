"""Read builtin attributes, and hand dialect attributes on."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import (
    AddressSpaceAttr,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DenseAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    LayoutAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    TypedAttr,
    UnitAttr,
    UnknownAttr,
    WrapperAttr,
)
from spv_lsp.model.marks import MarkKind, marks_of
from spv_lsp.model.parsed_op import ParseError
from spv_lsp.model.types import BOOL, F64, I64, UNKNOWN_LAYOUT, FloatType, MatrixType, Strided, Type, VectorType
from spv_lsp.syntax.reader import Mismatch, Reader, integer_value
from spv_lsp.syntax.templates import MASK
from spv_lsp.syntax.tokens import TokenTree
from spv_lsp.syntax.values import long_lists
from spv_lsp.syntax.values import spirv_attributes as read_spirv_attributes
from spv_lsp.syntax.values import types as read_types
from spv_lsp.syntax.values.literals import dense_fault, is_splat, number_fault, string_fault, unescaped
from spv_lsp.syntax.values.locations import read_location
from spv_lsp.syntax.values.wrapped_targets import devices_among, targets_among
from spv_lsp.text.diagnostic import Slip
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_TYPED_WORDS = ("dense", "dense_resource", "sparse", "opaque")
_UNTYPED_WORDS = ("affine_map", "affine_set", "strided", "distinct")
_RELEASES_WITH = {"array": release_changes.DENSE_ARRAYS, "dense_resource": release_changes.DENSE_RESOURCES}
_DIALECT_KEYS = ("target_env", "entry_point_abi", "interface_var_abi")


def read_attribute(reader: Reader, of: Type | None = None) -> Attribute:
    """One attribute. `of` is its type, where the syntax implies one and takes no `: type`."""
    reader.offer("attribute")
    item = reader.peek()
    if item.kind == "SYMBOL":
        return read_symbol(reader)
    if item.kind == "{":
        return read_dictionary(reader)
    found = _READERS.get("NUMBER" if item.text == "-" else item.kind, _read_word)(reader, of)
    reader.reading.saw_unknown |= isinstance(found, UnknownAttr)
    reader.mark("attribute", found.span, found)
    return found


def _typed(reader: Reader, of: Type | None, default: Type) -> Type:
    return of or (read_types.read_type(reader) if reader.accept(":") else default)


def _read_number(reader: Reader, of: Type | None) -> Attribute:
    item = reader.next()
    if item.text == "-":  # MLIR lets a space follow the sign
        digits = reader.take("NUMBER", "a number")
        item = TokenTree("NUMBER", f"-{digits.text}", item.start, digits.end)
    of = _typed(reader, of, F64 if "." in item.text else I64)
    if fault := number_fault(item.text, of):
        mended = f"{item.text}.0" if fault.slip is Slip.INTEGER_FOR_FLOAT else None
        reader.report(ParseError("invalid-literal", fault.message, item.span, mended, fault.slip))
    if isinstance(of, FloatType):
        return FloatAttr(reader.since(item), of)
    return IntegerAttr(reader.since(item), of, integer_value(item.text), MASK in item.text)


def _read_string(reader: Reader, of: Type | None) -> Attribute:
    item = reader.string()
    if fault := string_fault(item.text):
        reader.report(ParseError("invalid-literal", fault, item.span))
    _typed(reader, of, I64)
    return StringAttr(item.span, item.text[1:-1])


def _read_dense(reader: Reader, of: Type | None) -> Attribute:
    item = reader.next()
    if of is None:
        reader.expect(":")
        of = read_types.read_type(reader)
    body = item.text[len("dense<") : -1]
    if fault := dense_fault(body, _as_shaped(of, reader)):
        span = item.span if len(body) < 80 else Span(item.start, item.start + 5)
        reader.report(ParseError("invalid-literal", fault.message, span, slip=fault.slip))
    return DenseAttr(reader.since(item), of, is_splat(body))


def _read_array(reader: Reader, _of: Type | None) -> Attribute:
    span, inner = reader.peek().span, reader.enter("[")
    if not release_changes.DENSE_ARRAYS.has(reader.dialect) and inner.peek().text == ":":  # [:i32 1, 2]
        inner.next()
        of = read_types.read_type(inner)
        values = [read_attribute(inner, of) for _ in inner.separated()]
        return DenseArrayAttr(span, tuple(getattr(value, "value", 0) or 0 for value in values))
    start = long_lists.read_long_list(inner) if inner.at("RUN") else []
    if start and inner.done:
        inner.fail("an attribute value")
    return ArrayAttr(span, (*start, *(read_attribute(inner) for _ in inner.separated())))


def _read_dense_array(reader: Reader) -> tuple[int, ...]:
    """`type[: value, ...]`. A value that is no integer counts as 0."""
    of = read_types.read_type(reader)
    values: list[int] = []
    while reader.accept("," if values else ":"):
        if reader.at("NUMBERS"):
            values += long_lists.read_numbers(reader, of)
        if of is BOOL and reader.peek().text in ("true", "false"):
            values.append(int(reader.next().text == "true"))
        elif reader.at("NUMBER"):
            values.append(getattr(_read_number(reader, of), "value", 0) or 0)
        else:
            reader.fail("a number")
    reader.finish()
    return tuple(values)


def _read_word(reader: Reader, of: Type | None) -> Attribute:
    item = reader.peek()
    word = item.text if item.kind == "WORD" else ""
    if read_types.starts_type(item):
        found = read_types.read_type(reader)
        return TypeAttr(reader.since(item), found)
    if word in ("true", "false"):
        return IntegerAttr(reader.next().span, BOOL, int(word == "true"))
    if word == "unit":
        return UnitAttr(reader.next().span)
    if skip_location(reader):
        return Attribute(reader.since(item))
    if word not in ("array", *_TYPED_WORDS, *_UNTYPED_WORDS) or (
        word in _RELEASES_WITH and not _RELEASES_WITH[word].has(reader.dialect)
    ):
        reader.fail("an attribute value")
    reader.next()
    if word == "distinct":
        reader.take("[", "'['")
    body = reader.enter("<")
    if word == "array":
        return DenseArrayAttr(reader.since(item), _read_dense_array(body))
    if word in ("strided", "affine_map"):
        layout = body.attempt(lambda: _read_strides(body)) if word == "strided" else None
        return LayoutAttr(reader.since(item), layout or UNKNOWN_LAYOUT)
    if word in _UNTYPED_WORDS:
        return Attribute(reader.since(item))
    body.index = len(body.items)
    body.finish()
    if of is None:
        reader.expect(":")
        of = read_types.read_type(reader)
    return TypedAttr(reader.since(item), of)


def _read_strides(reader: Reader) -> Strided:
    """`[4, 1], offset: ?`"""

    def size(reader: Reader) -> int | None:
        return None if reader.accept("?") else reader.integer()

    inner = reader.enter("[")
    strides = tuple(size(inner) for _ in inner.separated())
    offset: int | None = 0
    if reader.accept(","):
        reader.expect("offset")
        reader.expect(":")
        offset = size(reader)
    reader.finish()
    return Strided(strides, offset)


def _read_dialect_attribute(reader: Reader, of: Type | None) -> Attribute:
    item = reader.next()
    if _is_spirv(item):
        unknown: Attribute = UnknownAttr(item.span)
        return reader.contain_error(lambda: read_spirv_attributes.read(reader, item), unknown)
    if "." in item.text or item.children is not None:
        marked = len(reader.parsed.mark_notes)
        scan(reader.inside(item))
        _typed(reader, of, I64)
        marks = list(marks_of(reader.parsed.mark_notes[marked:]))
        devices = (reader.text(item.span),) if item.text == "#iree_gpu.target" else devices_among(marks)
        if (targets := targets_among(marks)) or devices:
            return WrapperAttr(reader.since(item), targets, devices)
        if item.text == "#gpu.address_space" and item.children and len(item.children) == 1:
            return AddressSpaceAttr(reader.since(item), item.children[0].text)
        return Attribute(reader.since(item))
    if MASK in item.text:
        reader.mark("location", item.span, item.text)
        return Attribute(item.span)
    reader.mark("alias", item.span, item.text)
    value = reader.reading.aliases.get(item.text)
    if isinstance(value, Attribute):
        return replace(value, span=item.span, alias=value.alias or item.text)
    reader.report(ParseError("undefined-alias", f"undefined attribute alias '{shortened(item.text)}'", item.span))
    return UnknownAttr(item.span)


_READERS = {
    "NUMBER": _read_number,
    "STRING": _read_string,
    "DENSE": _read_dense,
    "[": _read_array,
    "ATTRIBUTE": _read_dialect_attribute,
}


def _is_spirv(item: TokenTree) -> bool:
    prefix, dot, _ = item.text[1:].partition(".")
    return prefix in read_types.SPIRV_PREFIXES and (bool(dot) or item.children is not None)


def read_symbol(reader: Reader, kind: MarkKind = "symbol") -> SymbolAttr:
    if kind == "symbol":
        reader.offer("symbol")
    first, nested = reader.take("SYMBOL", "a symbol (@name)"), []
    while (
        kind == "symbol" and reader.at("PUNCTUATION") and reader.peek().text == "::" and reader.peek(1).kind == "SYMBOL"
    ):
        reader.next()
        nested.append(unescaped(reader.next().text[1:]))
    found = SymbolAttr(reader.since(first), unescaped(first.text[1:]), tuple(nested))
    reader.mark(kind, found.span, found)
    return found


def read_dictionary(reader: Reader, known: Collection[str] = ()) -> DictionaryAttr:
    """`{key = value, flag}`. `known` are keys to offer beside the dialect's own."""
    span, inner = reader.peek().span, reader.enter("{")
    entries: dict[str, Attribute] = {}
    keys: dict[str, Span] = {}
    for _ in inner.separated():
        if inner.at("CURSOR"):
            offered = [*(f"{reader.dialect.prefix}.{key}" for key in _DIALECT_KEYS), *known]
            inner.offer("key", offered, [item.text for item in inner.items])
        key = inner.string() if inner.at("STRING") else inner.take("WORD", "an attribute name")
        name = key.text.strip('"')
        if not name:
            raise Mismatch("an attribute's name cannot be empty", key.span)
        if name in entries:
            raise Mismatch(f"attribute '{shortened(name)}' is given twice", key.span, "duplicate-attribute")
        inner.mark("key", key.span, name)
        entries[name], keys[name] = read_attribute(inner) if inner.accept("=") else UnitAttr(key.span), key.span
    return DictionaryAttr(span, entries, keys)


def skip_location(reader: Reader) -> bool:
    """Take a `loc(...)`, if it is next."""
    if not reader.at("WORD") or reader.peek().text != "loc" or reader.peek(1).kind != "(":
        return False
    reader.next()
    inner = reader.enter("(")
    read_location(inner)
    inner.finish()
    return True


def scan(reader: Reader) -> list[Attribute]:
    """Pass over syntax that is not ours, and read the types, SPIR-V attributes, aliases and symbols in it.

    Returns the attributes at the top level.
    """
    found = []
    while not reader.done:
        item, start = reader.peek(), reader.index
        reader.offer("type")
        reader.offer("attribute")
        try:
            if item.kind == "ATTRIBUTE" or item.kind == "SYMBOL":
                found.append(read_attribute(reader, I64))
            elif item.kind != "(" and read_types.starts_type(item):
                read_types.read_type(reader)
            elif not skip_location(reader) and reader.next().children:
                scan(reader.inside(item))
        except Mismatch:
            reader.index = max(reader.index, start + 1)
    return found


def _as_shaped(of: Type, reader: Reader) -> Type:
    """On trunk, a matrix has a shape too: its rows, then its columns."""
    if isinstance(of, MatrixType) and release_changes.STRUCT_AND_MATRIX_CONSTANTS.has(reader.dialect):
        return VectorType((of.element.length, of.columns), of.element.element)
    return of
