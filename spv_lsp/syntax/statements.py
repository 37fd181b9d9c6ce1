"""From a shape to its form: the entry to this layer."""

from __future__ import annotations

from collections.abc import Sequence

from spv_lsp.dialect.model import Dialect
from spv_lsp.syntax import directives as directives  # registers them
from spv_lsp.syntax.assembling import assemble
from spv_lsp.syntax.attributes import UnknownAttr
from spv_lsp.syntax.foreign import keep_spirv_faults, read_foreign, recover_names
from spv_lsp.syntax.form import Aliases, Fault, Form, Role
from spv_lsp.syntax.formats import Directive, Element, flattened, parse_format
from spv_lsp.syntax.functions import read_arguments, read_binding_name
from spv_lsp.syntax.generic import identify, read_generic
from spv_lsp.syntax.handwritten import format_of
from spv_lsp.syntax.items import MAX_NESTING, Item, Span, TooDeep, parse, walk
from spv_lsp.syntax.matching import DIRECTIVES, Draft, match
from spv_lsp.syntax.read_attributes import read_attribute, skip_location
from spv_lsp.syntax.read_types import read_type
from spv_lsp.syntax.reader import SYNTAX_ERROR, Expectation, Mismatch, Reader, Reading
from spv_lsp.syntax.shapes import MASK
from spv_lsp.syntax.types import UNKNOWN
from spv_lsp.text.spelling import closest, counted, shortened

_MOST_RESULTS = 10_000


def read_form(shape: str, dialect: Dialect, aliases: Aliases) -> Form:
    return read_with_expectations(shape, dialect, aliases)[0]


def read_with_expectations(shape: str, dialect: Dialect, aliases: Aliases) -> tuple[Form, list[Expectation]]:
    """The form, and what could stand where the shape has the cursor character."""
    if shape.startswith("{-#"):
        form = Form(dialect, shape, Role.OTHER, complete=True)
        if not shape.endswith("#-}"):
            form.faults.append(Fault(SYNTAX_ERROR, "this resource section has no closing '#-}'", Span(0, 3)))
        return form, []
    try:
        items = parse(shape)
    except TooDeep as deep:
        message = f"brackets are nested more than {MAX_NESTING:,} deep, so this statement is not checked"
        return Form(dialect, shape, faults=[Fault("limit-exceeded", message, deep.span)]), []
    reading = _read(shape, items, dialect, aliases, lenient=False)
    if reading.form.has("lenient") and not reading.form.complete:
        reading = _read(shape, items, dialect, aliases, lenient=True)
    for neighbour in dialect.readings if reading.form.faults else ():  # a release with no data of its own
        other = _read(shape, items, neighbour, aliases, lenient=False)
        if other.form.complete and len(other.form.faults) < len(reading.form.faults):
            return other.form, other.expectations
    return reading.form, reading.expectations


def _read(shape: str, items: list[Item], dialect: Dialect, aliases: Aliases, lenient: bool) -> Reading:
    everything = list(walk(items))
    form = Form(dialect, shape, holes=[item.start for item in everything if item.kind == "VALUE"])
    form.regions = sum(item.kind == "REGION" for item in everything)
    reading = Reading(form, aliases, {offset: index for index, offset in enumerate(form.holes)})
    reader = Reader(reading, items)
    try:
        first = reader.peek()
        if first.kind == "BLOCK":
            _read_label(reader)
        elif first.kind in ("TYPE", "ATTRIBUTE") and first.children is None:
            _read_alias(reader)
        else:
            _read_op(reader, lenient)
        form.complete = True
        _bind_results(form)
    except Mismatch as mismatch:
        form.faults.append(mismatch.fault)
        if not form.complete:
            form.results = None
            for use in form.uses:
                use.type = UNKNOWN
            recover_names(reader, items)
    form.faults = _distinct(form.faults)
    form.sound = form.complete and not form.faults and not reading.saw_unknown
    if form.complete and form.spec and not reader.done:
        _report_leftovers(reader)
    names = (item.text for item in everything[form.role is Role.ALIAS :] if _is_alias(item))
    form.aliases = tuple(dict.fromkeys(names))
    form.references = tuple(dict.fromkeys(mark.subject.name for mark in form.marked("symbol")))
    return reading


def _is_alias(item: Item) -> bool:
    return item.kind in ("TYPE", "ATTRIBUTE") and item.children is None and not {".", MASK} & set(item.text)


def _distinct(faults: list[Fault]) -> list[Fault]:
    """Each misspelt name is a slip of its own. After any other error, the rest are likely its echoes."""
    kept: dict[str, Fault] = {}
    for fault in faults:
        is_name = fault.code.startswith(("unknown-", "undefined-"))
        if is_name or not kept:
            kept.setdefault(fault.message, fault)
        if not is_name:
            break
    return list(kept.values())


def _read_label(reader: Reader) -> None:
    form, item = reader.form, reader.next()
    form.role, form.name, form.span = Role.LABEL, item.text, item.span
    if reader.peek().kind == "(":
        read_arguments(reader, None, named=True)
    reader.expect(":")
    reader.finish()


def _read_alias(reader: Reader) -> None:
    form, item = reader.form, reader.next()
    form.role, form.name, form.span = Role.ALIAS, item.text, item.span
    form.value = UNKNOWN if item.kind == "TYPE" else UnknownAttr(item.span)
    reader.mark("alias-definition", item.span, item.text)
    reader.expect("=")
    if "." in item.text:
        raise Mismatch("an alias's name cannot contain a '.'", item.span)
    form.value = read_type(reader) if item.kind == "TYPE" else read_attribute(reader)
    reader.offer(Expectation("op"))
    reader.finish()


def _read_op(reader: Reader, lenient: bool) -> None:
    form = reader.form
    if reader.peek().kind == "VALUE":
        _read_result_names(reader)
    reader.offer(Expectation("op"))
    item = reader.string() if reader.peek().kind == "STRING" else reader.take("WORD", "an op")
    identify(form, item)
    if lenient:
        form.spec = None
    earlier, rest = len(form.faults), reader.items[reader.index :]
    elements = _elements(form)
    if form.is_generic and (form.spec or not form.is_spirv):
        try:
            read_generic(reader)
        except Mismatch:
            if form.spec:
                raise
            recover_names(reader, rest)
            reader.index = len(reader.items)
    elif form.spec and elements is not None:
        draft = Draft(form.spec)
        match(reader, draft, elements)
        _check_end(reader)
        assemble(form, draft)
    else:
        _check_dialect_name(form, item)
        read_foreign(reader)
        if form.is_spirv:
            reader.reading.saw_unknown = True
            del form.faults[earlier:]
    skip_location(reader)
    if form.spec:
        _check_end(reader)
    if not form.spec or form.has("lenient"):
        keep_spirv_faults(
            reader, rest, earlier + (len(form.faults) > earlier and form.faults[earlier].span == form.span)
        )


def _elements(form: Form) -> tuple[Element, ...] | None:
    """The op's format, unless we lack it, or an imported one uses a directive that we lack."""
    text = format_of(form.spec, form.dialect) if form.spec else None
    if text is None:
        return None
    elements = parse_format(text)
    if form.dialect.imported and any(
        isinstance(e, Directive) and e.name not in DIRECTIVES for e in flattened(elements)
    ):
        return None
    return elements


def _check_dialect_name(form: Form, item: Item) -> None:
    """Catch `sprv.IAdd`, which would otherwise pass for another dialect's op."""
    prefix, _, rest = form.name.partition(".")
    meant = f"{form.dialect.prefix}.{rest}"
    if not form.is_spirv and meant in form.dialect.ops and rest[0].isupper() and closest(prefix, ["spirv"]):
        form.faults.append(Mismatch(f"unknown op '{shortened(form.name)}'", item.span, "unknown-op", meant).fault)


def _read_result_names(reader: Reader) -> None:
    while True:
        binding = read_binding_name(reader, None)
        if reader.peek().text == ":" and reader.peek(1).kind == "NUMBER":
            reader.next()
            number = reader.peek()
            count = reader.integer("a number of results")
            if not 0 < count <= _MOST_RESULTS:
                raise Mismatch(f"a name stands for 1 to {_MOST_RESULTS:,} results", number.span, "result-count")
            binding.types *= count
        if not reader.accept(","):
            break
    reader.expect("=")


def _check_end(reader: Reader) -> None:
    """Text that follows on the op's own line is its fault. On a later line it is a new statement's."""
    item = reader.peek()
    if item.text == "loc" or reader.done:
        return
    if "\n" in reader.text(Span(reader.items[reader.index - 1].end, item.start)):
        reader.offer(Expectation("op"))
    else:
        reader.finish()


def _report_leftovers(reader: Reader) -> None:
    rest: Sequence[Item] = reader.items[reader.index :]
    try:
        Reader(reader.reading, rest).fail("an op")
    except Mismatch as mismatch:
        if not reader.form.faults and not reader.form.has("lenient"):
            reader.form.faults.append(mismatch.fault)


def _bind_results(form: Form) -> None:
    bindings = [binding for binding in form.bindings if binding.region is None]
    if form.role is not Role.OP or form.results is None or not bindings:
        return
    named, types = sum(len(binding.types) for binding in bindings), iter(form.results)
    if named != len(form.results):
        if not form.spec or form.has("lenient"):
            return
        message = (
            f"{form.name} has {counted(len(form.results), 'result')}, but {named} {'is' if named == 1 else 'are'} named"
        )
        raise Mismatch(message, Span(bindings[0].span.start, bindings[-1].span.end), "result-count")
    for binding in bindings:
        binding.types = tuple(next(types) for _ in binding.types)
