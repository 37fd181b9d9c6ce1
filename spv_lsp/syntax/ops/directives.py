"""The directives of op formats: TableGen's own, upstream's custom ones, and those of our hand-written formats."""

from __future__ import annotations

from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import (
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    EnumAttr,
    Keyword,
    StringAttr,
    TypeAttr,
    TypedAttr,
    UnitAttr,
    UnknownAttr,
)
from spv_lsp.model.derived_types import BadIndex, indexed_type
from spv_lsp.model.parsed_op import Use
from spv_lsp.model.types import I32, NONE, UNKNOWN, PointerType, StructType, TensorArmType, Type, VectorType
from spv_lsp.syntax.ops import older_directives as older_directives  # registers them
from spv_lsp.syntax.ops import source_directives as source_directives
from spv_lsp.syntax.ops.generic import merge_dictionary, read_wrapped
from spv_lsp.syntax.ops.matching import Draft, directive, note_type, read_successor
from spv_lsp.syntax.reader import Mismatch, Reader
from spv_lsp.syntax.templates import CURSOR
from spv_lsp.syntax.values.attributes import read_attribute, read_symbol, scan
from spv_lsp.syntax.values.spirv_attributes import read_binding
from spv_lsp.syntax.values.types import read_function_type, read_result_types, read_type, read_type_list
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import counted


@directive("attr-dict")
def _dictionary(reader: Reader, draft: Draft) -> None:
    if not reader.at("{"):
        return
    merge_dictionary(reader)
    parsed = reader.parsed
    if draft.spec.format and release_changes.STRICT_DICTIONARIES.has(reader.dialect) and not reader.dialect.imported:
        for name, key in parsed.attribute_keys.items():
            if name in draft.spec.attributes:
                raise Mismatch(f"'{name}' is part of the syntax of {parsed.name}, and cannot stand in its braces", key)


@directive("properties", "[<name = value, ...>]", starts="<")
def _properties(reader: Reader, _draft: Draft) -> None:
    scan(reader.enter("<"))


@directive("attr-dict-with-keyword", "[attributes {{...}}]")
def _keyword_dictionary(reader: Reader, _draft: Draft) -> None:
    if reader.accept("attributes"):
        merge_dictionary(reader)


@directive("operands")
def _operands(reader: Reader, draft: Draft) -> None:
    draft.all_operands = reader.uses()


@directive("type")
def _type(reader: Reader, draft: Draft, name: str) -> None:
    first, arity = reader.peek(), draft.arity(name)
    found = [read_type(reader)] if arity in ("one", "optional") else read_type_list(reader)
    reader.parsed.type_spans[name] = reader.since(first)
    _file_types(draft, name, found)


def _file_types(draft: Draft, name: str, found: list[Type]) -> None:
    if draft.arity(name):
        draft.types[name] = found
    elif name == "operands":
        draft.all_operand_types = found
    else:
        draft.all_result_types = found


@directive("functional-type", "(types) -> types")
def _functional_type(reader: Reader, draft: Draft, inputs: str, results: str) -> None:
    first, found = reader.peek(), read_function_type(reader)
    reader.parsed.type_spans[inputs] = first.span
    reader.parsed.type_spans[results] = reader.since(first)
    _file_types(draft, inputs, list(found.inputs))
    _file_types(draft, results, list(found.results))


@directive("region", "{{...}}", starts="REGION")
def _region(reader: Reader, _draft: Draft) -> None:
    item = reader.peek()
    if item.kind != "REGION" and (item.kind != "{" or item.children):
        reader.fail("'{'")
    reader.next()


@directive("name", "@name", starts="SYMBOL")
def _name(reader: Reader, _draft: Draft, attribute: str) -> None:
    reader.parsed.symbol = symbol = read_symbol(reader, "symbol-definition")
    reader.parsed.attributes[attribute] = StringAttr(symbol.span, symbol.name)


@directive("quoted", '"{0}"')
def _quoted(reader: Reader, draft: Draft, name: str) -> None:
    reader.parsed.attributes[name] = reader.quoted_enum(draft.enum(reader, name))


@directive("bare", "{0}")
def _bare(reader: Reader, draft: Draft, name: str) -> None:
    keyword = reader.keyword(draft.enum(reader, name))
    reader.parsed.attributes[name] = EnumAttr(keyword.span, keyword.enum, (keyword,))


@directive("integers", "{0}, ...")
def _integers(reader: Reader, _draft: Draft, name: str) -> None:
    first = reader.peek()
    numbers = [_integer(reader, I32)]
    while reader.accept(","):
        numbers.append(_integer(reader, I32))
    reader.parsed.attributes[name] = ArrayAttr(reader.since(first), tuple(numbers))


def _integer(reader: Reader, of: Type) -> Attribute:
    if reader.peek().kind not in ("NUMBER", "ATTRIBUTE"):
        reader.fail("an integer")
    return read_attribute(reader, of)


@directive("symbols", "@{0}, ...")
def _symbols(reader: Reader, _draft: Draft, name: str) -> None:
    first = reader.peek()
    symbols = [read_symbol(reader)]
    while reader.accept(","):
        symbols.append(read_symbol(reader))
    reader.parsed.attributes[name] = ArrayAttr(reader.since(first), tuple(symbols))


@directive("list", "[{0}]", starts="[")
def _list(reader: Reader, _draft: Draft, name: str) -> None:
    reader.parsed.attributes[name] = read_attribute(reader)


@directive("TensorList", "[{0}, ...]", starts="[")
def _tensor_list(reader: Reader, _draft: Draft, name: str) -> None:
    """`[1, 2]`, which MLIR stores as an ARM tensor of i32."""
    span, inner = reader.peek().span, reader.enter("[")
    reader.parsed.attributes[name] = DenseArrayAttr(span, tuple(inner.int32() for _ in inner.separated()))


@directive("flag", "{0}", starts="{0}")
def _flag(reader: Reader, _draft: Draft, name: str) -> None:
    reader.parsed.attributes[name] = UnitAttr(reader.peek().span)
    reader.expect(name)


@directive("flags", "<flags>")
def _flags(reader: Reader, _draft: Draft) -> None:
    reader.take("<", "'<'")


@directive("same")
def _same(_reader: Reader, draft: Draft, known: str, *others: str) -> None:
    draft.types.update(dict.fromkeys(others, draft.types[known]))


@directive("pointer", '"storage_class" %{0}')
def _pointer(reader: Reader, draft: Draft, name: str) -> None:
    (keyword,) = reader.quoted_enum(reader.dialect.enums["StorageClass"]).keywords
    draft.storage_classes[name] = keyword.name if keyword.case else ""
    draft.operands[name] = [reader.use()]


@directive("pointee", "type")
def _pointee(reader: Reader, draft: Draft, *names: str, scalar: bool = False) -> None:
    """One type for values, which is also what the pointers among them point to."""
    first, found = reader.peek(), read_type(reader)
    pointee = found.element if scalar and isinstance(found, VectorType) else found
    for name in names:
        storage_class = draft.storage_classes.get(name)
        if storage_class is None:
            note_type(reader, draft, name, found, reader.since(first))
        elif storage_class and found is not UNKNOWN:
            draft.types[name] = [PointerType(reader.dialect.prefix, pointee, storage_class)]


@directive("scalar-pointee", "type")
def _scalar_pointee(reader: Reader, draft: Draft, *names: str) -> None:
    _pointee(reader, draft, *names, scalar=True)


@directive("MemoryAccess", '[["{0}"[, {1}]]]')
def _memory_access(reader: Reader, draft: Draft, name: str, alignment: str) -> None:
    if inner := reader.enter_optional("["):
        _quoted(inner, draft, name)
        keywords = reader.parsed.keywords(name)
        if "Aligned" in keywords:
            if inner.done:
                inner.fail("',' and the alignment in bytes")
            inner.expect(",")
            reader.parsed.attributes[alignment] = _integer(inner, I32)
        elif inner.peek().text == ",":
            raise Mismatch('an alignment needs the memory access "Aligned"', inner.peek(1).head)
        inner.finish()


@directive("ImageOperands", '[["{0}"]]')
def _image_operands(reader: Reader, draft: Draft, name: str) -> None:
    if inner := reader.enter_optional("["):
        _quoted(inner, draft, name)
        inner.finish()


@directive("Binding", "(set, binding)")
def _binding(reader: Reader, _draft: Draft) -> None:
    reader.parsed.attributes["descriptor_set"], reader.parsed.attributes["binding"] = read_binding(reader)


@directive("BuiltIn", '"name"')
def _built_in(reader: Reader, _draft: Draft, name: str) -> None:
    """MLIR takes any string here, so a misspelling is for a check to warn of."""
    enum = reader.dialect.enums["BuiltIn"]
    if "binding" in reader.parsed.attributes:
        raise Mismatch("a variable takes either 'bind' or 'built_in' here, not both", reader.peek().span)
    if CURSOR in reader.peek().text:
        reader.quoted_enum(enum)
    item = reader.string("the built-in's name in quotes")
    reader.parsed.attributes[name] = StringAttr(item.span, item.text[1:-1])
    inner = item.span._replace(start=item.start + 1, end=item.end - 1)
    reader.mark("keyword", inner, Keyword(enum, item.text[1:-1], inner))


@directive("Pointer", "pointer-type")
def _variable_type(reader: Reader, draft: Draft, name: str, initializer: str | None = None) -> None:
    first, found = reader.peek(), read_type(reader)
    span = reader.since(first)
    if not isinstance(found, PointerType) and found is not UNKNOWN:
        raise Mismatch(f"a variable has a pointer type, not {found}", span, "invalid-type")
    if initializer is None:
        reader.parsed.attributes[name] = TypeAttr(span, found)
        return
    note_type(reader, draft, name, found, span)
    if isinstance(found, PointerType):
        enum = reader.dialect.enums["StorageClass"]
        reader.parsed.attributes["storage_class"] = EnumAttr(span, enum, (Keyword(enum, found.storage_class, span),))
        if initializer in draft.operands:
            draft.types[initializer] = [found.element]


@directive("TypedValue", "value")
def _typed_value(reader: Reader, draft: Draft, name: str) -> None:
    reader.parsed.attributes[name] = value = read_attribute(reader)
    draft.all_result_types = [value.type if isinstance(value, TypedAttr) else UNKNOWN]


@directive("Constant", "value [: type]")
def _constant(reader: Reader, draft: Draft, name: str) -> None:
    reader.parsed.attributes[name] = value = read_attribute(reader)
    found = value.type if isinstance(value, TypedAttr) else UNKNOWN if isinstance(value, UnknownAttr) else NONE
    span = next((Span(*note[1:3]) for note in reversed(reader.parsed.mark_notes) if note[0] == "type"), value.span)
    required = found is NONE or found.kind == "tensor"
    if required or ((isinstance(found, TensorArmType) or found is UNKNOWN) and reader.peek().text == ":"):
        reader.expect(":")
        first, found = reader.peek(), read_type(reader)
        span = reader.since(first)
    note_type(reader, draft, draft.spec.results[0].name, found, span)


@directive("ResultTypes", "types")
def _result_types(reader: Reader, draft: Draft) -> None:
    draft.all_result_types = list(read_result_types(reader)) if reader.at("(") else read_type_list(reader)


@directive("ExtractedType")
def _extracted_type(reader: Reader, draft: Draft) -> None:
    member = indexed_type(draft.types["composite"][0], reader.parsed.attributes["indices"])
    if isinstance(member, BadIndex):
        raise Mismatch(member.message, member.span, "invalid-index")
    draft.all_result_types = [member]


@directive("MemberOperands")
def _member_operands(reader: Reader, draft: Draft) -> None:
    """The operands of an op that returns a pair have the type of the pair's first member."""
    (pair,) = draft.types["result"]
    if pair is UNKNOWN:
        return
    if not isinstance(pair, StructType) or len(pair.members) != 2:
        message = f"the result must be a struct of two members, not {pair}"
        raise Mismatch(message, reader.parsed.type_spans["result"], "invalid-type")
    draft.types.update({operand.name: [pair.members[0].type] for operand in draft.spec.operands})


@directive("Wrapped", '"op"(%operands) : (types) -> type')
def _wrapped(reader: Reader, draft: Draft) -> None:
    reader.offer("op", "generic")
    reader.parsed.wrapped = read_wrapped(reader)
    draft.all_result_types = (reader.parsed.wrapped.results or [UNKNOWN])[:1]


@directive("SwitchOpCases", "default: ^block, value: ^block, ...")
def _switch_cases(reader: Reader, draft: Draft, selector: str, _default: str, *_rest: str) -> None:
    _, of_default, of_cases = (value.name for value in draft.spec.operands)
    reader.expect("default")
    draft.operands[of_default] = _case(reader)
    first, literals, others = reader.peek(), [], []
    while reader.accept(","):
        literals.append(reader.integer("a case value"))
        others += _case(reader)
    draft.operands[of_cases] = others
    draft.types.update(
        {name: [use.type for use in draft.operands[name]] for name in draft.operands if name != selector}
    )
    if literals:
        reader.parsed.attributes["literals"] = DenseArrayAttr(reader.since(first), tuple(literals))


def _case(reader: Reader) -> list[Use]:
    reader.expect(":")
    successor, uses = read_successor(reader), []
    if inner := reader.enter_optional("("):
        uses = inner.uses()
        inner.expect(":")
        first, types = inner.peek(), read_type_list(inner)
        inner.finish()
        if len(types) != len(uses):
            message = f"{counted(len(uses), 'value')}, but {counted(len(types), 'type')}"
            raise Mismatch(message, inner.since(first), "operand-count")
        for use, found in zip(uses, types, strict=True):
            use.type = found
    reader.parsed.successors[-1] = successor._replace(operands=uses)
    return uses
