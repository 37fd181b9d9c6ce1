"""Read an op in generic form: `"name"(operands) [successors] <{properties}> (regions) {attributes} : type`."""

from __future__ import annotations

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import OpSpec
from spv_lsp.dialect.source_dialects import enum_named
from spv_lsp.model.attributes import DenseAttr, StringAttr, SymbolAttr
from spv_lsp.model.marks import MarkNote
from spv_lsp.model.parsed_op import ParsedOp, ParseError
from spv_lsp.syntax.ops.infer_types import assign, attach_successor_operands, check_result_count, distribute
from spv_lsp.syntax.ops.matching import read_successor
from spv_lsp.syntax.ops.other_dialects import is_source_op, is_unknown_source_op, meant_source_op, spec_of
from spv_lsp.syntax.ops.source_enums import as_enum
from spv_lsp.syntax.reader import Mismatch, Reader, Reading
from spv_lsp.syntax.tokens import TokenTree
from spv_lsp.syntax.values.attributes import read_dictionary, scan, skip_location
from spv_lsp.syntax.values.literals import unescaped
from spv_lsp.syntax.values.spirv_attributes import stored_enum
from spv_lsp.syntax.values.types import SPIRV_PREFIXES, read_function_type
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, counted, did_you_mean, shortened


def identify(parsed: ParsedOp, item: TokenTree) -> None:
    """Set the op's name and spec, from its name in either form."""
    parsed.is_generic = item.kind == "STRING"
    parsed.name = item.text.strip('"')
    parsed.span = Span(item.start + 1, item.start + 1 + len(parsed.name)) if parsed.is_generic else item.span
    parsed.spec = spec_of(parsed.name, parsed.dialect, parsed.bound_for_spirv)
    parsed.key = parsed.spec.key if parsed.spec else parsed.name
    parsed.is_spirv = parsed.name.partition(".")[0] in SPIRV_PREFIXES
    if parsed.is_spirv and not parsed.spec:
        prefix = f"{parsed.dialect.prefix}."
        near = closest(parsed.name.partition(".")[2], [name.removeprefix(prefix) for name in parsed.dialect.ops])
        meant = prefix + parsed.name.partition(".")[2]
        suggestion = meant if meant in parsed.dialect.ops else near and prefix + near
        message = f"unknown op '{shortened(parsed.name)}'{did_you_mean(suggestion)}"
        parsed.errors.append(ParseError("unknown-op", message, parsed.span, suggestion))
    elif parsed.bound_for_spirv and parsed.spec:
        parsed.is_source = is_source_op(parsed.name) and not parsed.has("lenient")
    elif parsed.bound_for_spirv and is_unknown_source_op(parsed.name, parsed.dialect):
        parsed.is_source, suggestion = True, meant_source_op(parsed.name, parsed.dialect)
        message = f"unknown op '{shortened(parsed.name)}'"
        parsed.errors.append(Mismatch(message, parsed.span, "unknown-op", suggestion).error)


def merge_dictionary(reader: Reader) -> None:
    """Read a dictionary into the op's attributes."""
    parsed = reader.parsed
    specs = parsed.spec.attributes if parsed.spec else {}
    spellings = parsed.spec.attribute_names if parsed.spec else {}
    items = {item.start: item for item in reader.peek().children or ()} if specs and not parsed.is_spirv else {}
    found = read_dictionary(reader, [spelling for spelling, name in spellings.items() if name not in parsed.attributes])
    for written, value in found.entries.items():
        name = spellings.get(written, written)
        if name in parsed.attributes and parsed.is_generic:  # a property wins over an attribute of its name
            continue
        if name in parsed.attributes and name not in ("arg_attrs", "res_attrs"):
            raise Mismatch(
                f"attribute '{shortened(written)}' is given twice", found.keys[written], "duplicate-attribute"
            )
        if parsed.is_spirv:
            value = stored_enum(reader.dialect, specs.get(name), value)
        elif name in specs and specs[name].kind == "enum" and value.span.start in items:
            value = as_enum(
                reader, enum_named(reader.dialect, specs[name].detail or ""), items[value.span.start], value
            )
        parsed.attributes[name] = value
        parsed.attribute_keys[name] = found.keys[written]


def read_generic(reader: Reader) -> None:
    """Everything after the name."""
    parsed = reader.parsed
    inner = reader.enter("(")
    uses = inner.uses()
    inner.finish()
    if successors := reader.enter_optional("["):
        for _ in successors.separated():
            read_successor(successors)
    at = reader.peek()
    if release_changes.PROPERTIES.has(reader.dialect) and (properties := reader.enter_optional("<")):
        if (
            parsed.spec
            and parsed.is_spirv
            and not parsed.spec.attributes
            and "operand-segments" not in parsed.spec.traits
        ):
            raise Mismatch(f"{parsed.name} has no properties; write attributes without the '<' and '>'", at.span)
        _read_properties(properties)
    if regions := reader.enter_optional("("):
        for _ in regions.separated():
            if regions.peek().kind not in ("REGION", "{"):
                regions.fail("'{'")
            parsed.regions += regions.next().kind == "{"  # the others are counted already
    if reader.at("{"):
        merge_dictionary(reader)
    name = parsed.attributes.get("sym_name")
    if isinstance(name, StringAttr):
        parsed.symbol = SymbolAttr(name.span, unescaped(f'"{name.value}"'))
        reader.mark("symbol-definition", name.span, parsed.symbol)
    reader.expect(":")
    marked = len(parsed.mark_notes)
    first, signature = reader.peek(), read_function_type(reader)
    parsed.type_spans["operands"] = first.span
    assign(parsed, "operands", uses, signature.inputs)
    parsed.results = list(signature.results)
    if spec := parsed.spec:
        parsed.operands = distribute(parsed, spec, uses)
        check_result_count(parsed, spec)
        _note_type_spans(parsed, spec, parsed.mark_notes[marked:])
        if parsed.is_source and isinstance(parsed.attributes.get("operand_segment_sizes"), DenseAttr):
            reader.reading.saw_unknown = True  # release 15 writes them so, and we cannot tell which operand is which
        variadic = parsed.has("variadic-regions")
        _check_count(parsed, "region", parsed.regions, spec.regions - variadic, variadic)
        variadic = spec.variadic_successors
        _check_count(parsed, "successor", len(parsed.successors), len(spec.successors) - variadic, variadic)
        attach_successor_operands(parsed, spec)


def _read_properties(reader: Reader) -> None:
    parsed = reader.parsed
    if reader.at("{") or (parsed.spec and parsed.is_spirv and not reader.at("ATTRIBUTE")):
        merge_dictionary(reader)
    scan(reader)
    reader.finish()
    # A property is the op's own data: the dialect neither verifies it nor finds a target in it.
    for key in [key for key in parsed.attribute_keys if key.startswith(f"{reader.dialect.prefix}.")]:
        del parsed.attributes[key], parsed.attribute_keys[key]


def _note_type_spans(parsed: ParsedOp, spec: OpSpec, notes: list[MarkNote]) -> None:
    """Find each operand's and result's own type among the marks of the signature."""
    spans: list[Span] = []
    for kind, start, end, _ in reversed(notes):  # so that a type comes before those inside it
        if kind == "type" and (not spans or end <= spans[-1].start):
            spans.append(Span(start, end))
    for value in spec.operands + spec.results:
        for _ in parsed.types_of(value.name)[: len(spans)]:
            parsed.type_spans.setdefault(value.name, spans.pop())


def _check_count(parsed: ParsedOp, noun: str, count: int, wanted: int, at_least: bool) -> None:
    if count < wanted or (count > wanted and not at_least):
        message = f"{parsed.name} takes {'at least ' * at_least}{counted(wanted, noun)}, not {count}"
        raise Mismatch(message, parsed.span, "operand-count")


def read_wrapped(outer: Reader) -> ParsedOp:
    """A generic op inside another op's syntax. Its uses, marks and faults are the outer op's too."""
    around, state = outer.parsed, outer.reading
    parsed = ParsedOp(
        around.dialect, around.template, uses=around.uses, mark_notes=around.mark_notes, errors=around.errors
    )
    identify(parsed, outer.string('an op in generic form, such as "spirv.IAdd"(%a, %b) : (i32, i32) -> i32'))
    reader = Reader(Reading(parsed, state.aliases, state.name_offsets, state.expectations), outer.items)
    reader.index = outer.index
    read_generic(reader)
    skip_location(reader)
    outer.index = reader.index
    state.saw_unknown |= reader.reading.saw_unknown
    parsed.complete, parsed.is_verifiable = True, not parsed.errors and not state.saw_unknown
    return parsed
