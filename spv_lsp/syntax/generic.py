"""Read an op in generic form: `"name"(operands) [successors] <{properties}> (regions) {attributes} : type`."""

from __future__ import annotations

from spv_lsp.dialect.model import OpSpec
from spv_lsp.syntax import history
from spv_lsp.syntax.assembling import assign, attach_successor_operands, check_result_count, distribute
from spv_lsp.syntax.attributes import StringAttr, SymbolAttr
from spv_lsp.syntax.form import Fault, Form, Mark
from spv_lsp.syntax.items import Item, Span
from spv_lsp.syntax.literals import unescaped
from spv_lsp.syntax.matching import read_successor
from spv_lsp.syntax.other_ops import spec_of
from spv_lsp.syntax.read_attributes import read_dictionary, scan, skip_location
from spv_lsp.syntax.read_spirv_attributes import stored_enum
from spv_lsp.syntax.read_types import SPIRV_PREFIXES, read_function_type
from spv_lsp.syntax.reader import Mismatch, Reader, Reading
from spv_lsp.text.spelling import closest, counted, did_you_mean, shortened


def identify(form: Form, item: Item) -> None:
    """Set the op's name and spec, from its name in either form."""
    form.is_generic = item.kind == "STRING"
    form.name = item.text.strip('"')
    form.span = Span(item.start + 1, item.start + 1 + len(form.name)) if form.is_generic else item.span
    form.spec = spec_of(form.name, form.dialect)
    form.is_spirv = form.name.partition(".")[0] in SPIRV_PREFIXES
    if form.is_spirv and not form.spec:
        prefix = f"{form.dialect.prefix}."
        near = closest(form.name.partition(".")[2], [name.removeprefix(prefix) for name in form.dialect.ops])
        meant = prefix + form.name.partition(".")[2]
        suggestion = meant if meant in form.dialect.ops else near and prefix + near
        message = f"unknown op '{shortened(form.name)}'{did_you_mean(suggestion)}"
        form.faults.append(Fault("unknown-op", message, form.span, suggestion))


def merge_dictionary(reader: Reader) -> None:
    """Read a dictionary into the op's attributes."""
    form = reader.form
    specs = form.spec.attributes if form.spec else {}
    spellings = {spec.spelling or name: name for name, spec in specs.items()}
    found = read_dictionary(reader, [spelling for spelling, name in spellings.items() if name not in form.attributes])
    for written, value in found.entries.items():
        name = spellings.get(written, written)
        if name in form.attributes and form.is_generic:  # a property wins over an attribute of its name
            continue
        if name in form.attributes and name not in ("arg_attrs", "res_attrs"):
            raise Mismatch(
                f"attribute '{shortened(written)}' is given twice", found.keys[written], "duplicate-attribute"
            )
        form.attributes[name] = stored_enum(reader.dialect, specs.get(name), value)
        form.attribute_keys[name] = found.keys[written]


def read_generic(reader: Reader) -> None:
    """Everything after the name."""
    form = reader.form
    inner = reader.enter("(")
    uses = inner.uses()
    inner.finish()
    if successors := reader.enter_optional("["):
        for _ in successors.separated():
            read_successor(successors)
    at = reader.peek()
    if history.PROPERTIES.has(reader.dialect) and (properties := reader.enter_optional("<")):
        if form.spec and form.is_spirv and not form.spec.attributes and "operand-segments" not in form.spec.traits:
            raise Mismatch(f"{form.name} has no properties; write attributes without the '<' and '>'", at.span)
        _read_properties(properties)
    if regions := reader.enter_optional("("):
        for _ in regions.separated():
            if regions.peek().kind not in ("REGION", "{"):
                regions.fail("'{'")
            form.regions += regions.next().kind == "{"  # the others are counted already
    if reader.peek().kind == "{":
        merge_dictionary(reader)
    name = form.attributes.get("sym_name")
    if isinstance(name, StringAttr):
        form.symbol = SymbolAttr(name.span, unescaped(f'"{name.value}"'))
        reader.mark("symbol-definition", name.span, form.symbol)
    reader.expect(":")
    marked = len(form.marks)
    first, signature = reader.peek(), read_function_type(reader)
    form.type_spans["operands"] = first.span
    assign(form, "operands", uses, signature.inputs)
    form.results = list(signature.results)
    if spec := form.spec:
        form.operands = distribute(form, spec, uses)
        check_result_count(form, spec)
        _note_type_spans(form, spec, form.marks[marked:])
        _check_count(form, "region", form.regions, spec.regions, at_least=False)
        variadic = spec.variadic_successors
        _check_count(form, "successor", len(form.successors), len(spec.successors) - variadic, variadic)
        attach_successor_operands(form, spec)


def _read_properties(reader: Reader) -> None:
    form = reader.form
    if reader.peek().kind == "{" or (form.spec and form.is_spirv and reader.peek().kind != "ATTRIBUTE"):
        merge_dictionary(reader)
    scan(reader)
    reader.finish()
    # A property is the op's own data: the dialect neither verifies it nor finds a target in it.
    for key in [key for key in form.attribute_keys if key.startswith(f"{reader.dialect.prefix}.")]:
        del form.attributes[key], form.attribute_keys[key]


def _note_type_spans(form: Form, spec: OpSpec, marks: list[Mark]) -> None:
    """Find each operand's and result's own type among the marks of the signature."""
    spans: list[Span] = []
    for mark in reversed(marks):  # so that a type comes before those inside it
        if mark.kind == "type" and (not spans or mark.span.end <= spans[-1].start):
            spans.append(mark.span)
    for value in spec.operands + spec.results:
        for _ in form.types_of(value.name)[: len(spans)]:
            form.type_spans.setdefault(value.name, spans.pop())


def _check_count(form: Form, noun: str, count: int, wanted: int, at_least: bool) -> None:
    if count < wanted or (count > wanted and not at_least):
        message = f"{form.name} takes {'at least ' * at_least}{counted(wanted, noun)}, not {count}"
        raise Mismatch(message, form.span, "operand-count")


def read_wrapped(outer: Reader) -> Form:
    """A generic op inside another op's syntax. Its uses, marks and faults are the outer op's too."""
    around, state = outer.form, outer.reading
    form = Form(around.dialect, around.shape, uses=around.uses, marks=around.marks, faults=around.faults)
    identify(form, outer.string('an op in generic form, such as "spirv.IAdd"(%a, %b) : (i32, i32) -> i32'))
    reader = Reader(Reading(form, state.aliases, state.holes, state.expectations), outer.items)
    reader.index = outer.index
    read_generic(reader)
    skip_location(reader)
    outer.index = reader.index
    state.saw_unknown |= reader.reading.saw_unknown
    form.complete, form.sound = True, not form.faults and not state.saw_unknown
    return form
