"""Read builtin types, and hand dialect types on."""

from __future__ import annotations

import re
from functools import lru_cache

from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import AddressSpaceAttr, Attribute, EnumAttr, IntegerAttr, LayoutAttr
from spv_lsp.model.marks import can_be_borrowed
from spv_lsp.model.parsed_op import ParseError
from spv_lsp.model.types import (
    INDEX,
    NONE,
    UNKNOWN,
    UNKNOWN_LAYOUT,
    UNKNOWN_SPACE,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    MmaMatrixType,
    OpaqueType,
    Shape,
    ShapedType,
    SpirvType,
    Strided,
    Type,
    VectorType,
    printed_list,
)
from spv_lsp.syntax.frames import Folded
from spv_lsp.syntax.reader import Mismatch, Reader, integer_value
from spv_lsp.syntax.tokens import TokenTree
from spv_lsp.syntax.values import attributes as read_attributes
from spv_lsp.syntax.values import spirv_types as read_spirv_types
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, counted, listing, shortened

COMMON_SCALARS = ("f32", "i32", "i1", "f16", "bf16", "f64", "i8", "i16", "i64", "si32", "ui32", "index")
CONTAINERS = ("vector", "tensor", "memref", "complex", "tuple")
SPIRV_PREFIXES = ("spirv", "spv")
_LONGEST_TUPLE = 10_000  # characters; each alias such as `!b = tuple<!a, !a>` would double them
_MMA_OPERANDS = ("AOp", "BOp", "COp")
_MMA_ELEMENTS = ("si8", "ui8", "i32", "f16", "f32", "f64")
_integer = re.compile(r"([su]?i)([0-9]{1,8})").fullmatch
_joined_cross = re.compile(r"x\w").match
_number_or_word = re.compile(r"([0-9]+)|.+").finditer
_float = re.compile(r"(?:b?f(16)|t?f(32)|f(64|80|128)|f([468])E[2-8]M[0-4](?:B11)?(?:FN(?:UZ|U)?)?)").fullmatch


@lru_cache(maxsize=256)
def scalar_named(word: str) -> Type | None:
    if match := _integer(word):
        return IntegerType(int(match[2]), match[1])
    if match := _float(word):
        return FloatType(word, int(match[match.lastindex or 0]))
    return {"index": INDEX, "none": NONE}.get(word)


def starts_type(item: TokenTree) -> bool:
    if item.kind == "WORD":
        return item.text in CONTAINERS or scalar_named(item.text) is not None
    return item.kind in ("TYPE", "(")


def read_type(reader: Reader, function: bool = True) -> Type:
    """One type. An error inside its brackets is reported, and gives UNKNOWN."""
    first, reading, notes = reader.peek(), reader.reading, reader.parsed.mark_notes
    if first.kind == "WORD" and (scalar := scalar_named(first.text)):
        reader.index += 1
        notes.append(("type", first.start, first.end, scalar))
        return scalar
    last = reader.peek(1) if first.kind == "WORD" else first
    text = reader.parsed.template[first.start : last.end] if type(last) is Folded else ""
    if not text or (reading.open_structs and "struct" in text):  # a struct's name can refer to one around it
        return _read_new_type(reader, function)
    if known := reading.known_types.get(text):
        found, start, inside = known
        reader.index += 1 if last is first else 2
        notes += ("borrowed", first.start - start, 0, inside), ("type", first.start, last.end, found)
        return found
    before, found = len(notes), _read_new_type(reader, function)
    if not reading.saw_unknown and not reader.parsed.errors and can_be_borrowed(inside := notes[before:-1]):
        reading.known_types[text] = found, first.start, inside
    return found


def _read_new_type(reader: Reader, function: bool) -> Type:
    first, errors = reader.peek(), len(reader.parsed.errors)
    reader.offer("type")
    if first.kind == "(" and function:
        found: Type = read_function_type(reader)
    else:
        if first.kind == "WORD":
            found = _read_container(reader)
        elif first.kind == "TYPE":
            found = _read_dialect_type(reader)
        else:
            reader.fail("a type")
        if len(reader.parsed.errors) > errors or UNKNOWN in found.parts:
            found = UNKNOWN
    reader.reading.saw_unknown |= found is UNKNOWN
    reader.mark("type", reader.since(first), found)
    return found


def read_type_list(reader: Reader) -> list[Type]:
    found = [read_type(reader)]
    while reader.accept(","):
        found.append(read_type(reader))
    return found


def read_function_type(reader: Reader) -> FunctionType:
    inputs = _read_parenthesized(reader)
    reader.expect("->")
    return FunctionType(inputs, read_result_types(reader))


def read_result_types(reader: Reader) -> tuple[Type, ...]:
    return _read_parenthesized(reader) if reader.at("(") else (read_type(reader),)


def _read_parenthesized(reader: Reader) -> tuple[Type, ...]:
    inner = reader.enter("(")
    return tuple(read_type(inner) for _ in inner.separated())


def _read_container(reader: Reader) -> Type:
    word = reader.next()
    if word.text not in CONTAINERS:
        meant = f"!{word.text}" if word.text.startswith(SPIRV_PREFIXES) else None
        meant = meant or closest(word.text, COMMON_SCALARS + CONTAINERS)
        raise Mismatch(f"unknown type '{shortened(word.text)}'", word.span, "unknown-type", meant)
    group = reader.take("<", "'<'")
    inner = reader.inside(group)
    if word.text in ("complex", "tuple"):
        parts = [read_type(inner) for _ in inner.separated()]
        body = f"<{shortened(printed_list(parts), _LONGEST_TUPLE)}>"
        if word.text == "complex" and len(parts) == 1 and isinstance(parts[0], IntegerType | FloatType):
            return ComplexType(word.text, body, component=parts[0])
        return OpaqueType(word.text, body)
    read = _read_vector if word.text == "vector" else _read_shaped
    return reader.contain_error(lambda: read(inner, word), UNKNOWN)


def read_dimensions(reader: Reader, scalable: list[int] | None = None) -> Shape | None:
    """The `4x?x` of a shaped type; None for `*x`."""
    if reader.peek().text == "*":
        reader.next()
        reader.expect("x")
        return None
    sizes: list[int | None] = []
    while True:
        item = reader.peek()
        if item.kind == "NUMBER" and item.text.startswith("0x"):  # not hexadecimal here: 0xf32
            _cut(reader, len("0x"))
            sizes.append(0)
            continue
        if item.kind == "NUMBER" and item.text.isdigit():
            sizes.append(integer_value(reader.next().text))
        elif item.text == "?":
            reader.next()
            sizes.append(None)
        elif item.kind == "[" and scalable is not None:
            inner = reader.enter("[")
            scalable.append(len(sizes))
            sizes.append(inner.integer())
            while release_changes.SCALABLE_GROUPS.has(reader.dialect) and inner.accept("x"):
                scalable.append(len(sizes))
                sizes.append(inner.integer())
            inner.finish()
        else:
            return tuple(sizes)
        if _joined_cross(reader.peek().text):  # after more space than the grammar looks back over
            _cut(reader, len("x"))
        else:
            reader.expect("x")


def _cut(reader: Reader, count: int) -> None:
    """Take the first characters of the next token, and read what is left of it anew."""
    start, taken = reader.peek().start + count, 1
    while (item := reader.peek(taken)).kind == "WORD" and item.start == reader.peek(taken - 1).end:
        taken += 1  # the rest of a name that began like a hexadecimal number: 0xf8E4M3FN
    text = reader.text(Span(start, reader.peek(taken - 1).end))
    rest = [
        TokenTree("NUMBER" if part[1] else "WORD", part[0], start + part.start(), start + part.end())
        for part in _number_or_word(text)
    ]
    reader.items = [*reader.items[: reader.index], *rest, *reader.items[reader.index + taken :]]


def _read_vector(reader: Reader, word: TokenTree) -> Type:
    first = reader.peek()
    scalable: list[int] = []
    shape = read_dimensions(reader, scalable)
    if shape is None or not all(shape):
        raise Mismatch("a vector's length must be a positive integer", first.span, "invalid-type")
    at = reader.peek()
    element = read_type(reader)
    reader.finish()
    is_pointer = element.kind == "ptr" and release_changes.POINTER_VECTORS.has(reader.dialect)
    if (isinstance(element, SpirvType | VectorType | ShapedType | FunctionType) and not is_pointer) or element is NONE:
        raise Mismatch(f"a {word.text} holds integers or floats, not {element}", reader.since(at), "invalid-type")
    return VectorType(tuple(size or 0 for size in shape), element, tuple(scalable))


def _read_shaped(reader: Reader, word: TokenTree) -> Type:
    shape, at = read_dimensions(reader), reader.peek()
    element = read_type(reader)
    if word.text == "memref" and isinstance(element, SpirvType):
        raise Mismatch(f"a memref cannot hold {shortened(str(element))}", reader.since(at), "invalid-type")
    if not reader.accept(","):
        reader.finish()
        return ShapedType(word.text, shape, element)
    rest = Span(reader.peek().start, reader.items[-1].end)
    is_plain = word.text == "memref" and reader.peek().text != "offset"  # not release 15's `offset: 0, strides: [1]`
    attributes = reader.attempt(lambda: _read_memref_attributes(reader)) if is_plain else None
    spaces = [found for found in attributes or read_attributes.scan(reader) if isinstance(found, EnumAttr)]
    reader.finish()
    layout, space = _layout_and_space(attributes) if word.text == "memref" else (None, None)
    rank = None if shape is None else len(shape)
    if reader.parsed.bound_for_spirv and layout and layout.strides is not None and len(layout.strides) != rank:
        message = f"the layout has {counted(len(layout.strides), 'stride')}, but a memref needs one for each dimension"
        raise Mismatch(message, rest, "invalid-type")
    storage_class = spaces[0].names[0] if spaces else None
    return ShapedType(word.text, shape, element, f", {reader.text(rest)}", storage_class, layout, space)


def _read_memref_attributes(reader: Reader) -> list[Attribute]:
    found = [read_attributes.read_attribute(reader)]
    while reader.accept(","):
        if isinstance(found[-1], IntegerAttr | EnumAttr | AddressSpaceAttr):
            raise Mismatch("a memref has one memory space, and it comes last", found[-1].span, "invalid-type")
        found.append(read_attributes.read_attribute(reader))
    reader.finish()
    return found


def _layout_and_space(attributes: list[Attribute] | None) -> tuple[Strided | None, str | None]:
    """What follows a memref's element type. One attribute of another dialect could be either."""
    if not attributes:
        return UNKNOWN_LAYOUT, UNKNOWN_SPACE
    first, last = attributes[0], attributes[-1]
    layout = first.layout if isinstance(first, LayoutAttr) else UNKNOWN_LAYOUT if first is not last else None
    if isinstance(last, LayoutAttr):
        return layout, None
    if isinstance(last, IntegerAttr) and last.value is not None:
        return layout, str(last.value) if last.value else None
    if isinstance(last, AddressSpaceAttr):
        return layout, f"#gpu.address_space<{last.name}>"
    if isinstance(last, EnumAttr):
        return layout, f"#spirv.{last.enum.mnemonic}<{last.names[0]}>"
    return layout or UNKNOWN_LAYOUT, UNKNOWN_SPACE


def _read_mma_matrix(reader: Reader) -> Type:
    """`16x16xf16, "AOp"`"""
    first, shape = reader.peek(), read_dimensions(reader)
    if shape is None or len(shape) != 2 or not shape[0] or not shape[1]:
        raise Mismatch("an MMA matrix has two dimensions, such as 16x16", first.span, "invalid-type")
    at, element = reader.peek(), read_type(reader)
    if str(element) not in (*_MMA_ELEMENTS, "si32", "ui32") and element is not UNKNOWN:
        message = f"an MMA matrix holds {listing(_MMA_ELEMENTS)}, not {shortened(str(element))}"
        raise Mismatch(message, reader.since(at), "invalid-type")
    reader.expect(",")
    operands = listing(f'"{name}"' for name in _MMA_OPERANDS)
    operand = reader.string(operands)
    if operand.text[1:-1] not in _MMA_OPERANDS:
        raise Mismatch(f"an MMA matrix is {operands}, not {shortened(operand.text)}", operand.span, "invalid-type")
    reader.finish()
    body = f"<{shape[0]}x{shape[1]}x{element}, {operand.text}>"
    rows_and_columns, name = (shape[0], shape[1]), operand.text[1:-1]
    matrix = MmaMatrixType("!gpu.mma_matrix", body, shape=rows_and_columns, component=element, operand=name)
    return UNKNOWN if element is UNKNOWN else matrix


def _read_dialect_type(reader: Reader) -> Type:
    item = reader.next()
    if item.text[1:].partition(".")[0] in SPIRV_PREFIXES and ("." in item.text or item.children is not None):
        return reader.contain_error(lambda: read_spirv_types.read(reader, item), UNKNOWN)
    if item.text == "!gpu.mma_matrix" and (matrix := reader.attempt(lambda: _read_mma_matrix(reader.inside(item)))):
        return matrix
    if "." in item.text or item.children is not None:
        read_attributes.scan(reader.inside(item))
        if "." not in item.text and item.children and (word := item.children[0]).kind == "WORD":
            name, body = f"{item.text}.{word.text}", Span(word.end, item.end - item.closed)
            if [child.kind for child in item.children[1:]] in ([], ["<"]):  # the long spelling, !llvm<ptr<1>>
                return OpaqueType(name, reader.text(body).strip())
        return OpaqueType(item.text, reader.text(Span(item.head.end, item.end)))
    reader.mark("alias", item.span, item.text)
    value = reader.reading.aliases.get(item.text)
    if value is None:
        reader.report(ParseError("undefined-alias", f"undefined type alias '{shortened(item.text)}'", item.span))
    return value if isinstance(value, Type) else UNKNOWN
