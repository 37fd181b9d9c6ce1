"""From a template to its parsed op: the entry to this layer."""

from __future__ import annotations

from collections.abc import Sequence

from spv_lsp.dialect.formats.elements import Directive, Element, flattened
from spv_lsp.dialect.formats.parsed import parse_format
from spv_lsp.dialect.model import Dialect
from spv_lsp.model.attributes import UnknownAttr
from spv_lsp.model.parsed_op import Aliases, ParsedOp, ParseError, Role
from spv_lsp.model.types import UNKNOWN
from spv_lsp.syntax.logs import starts_message
from spv_lsp.syntax.ops import directives as directives  # registers them
from spv_lsp.syntax.ops.functions import read_arguments, read_binding_name
from spv_lsp.syntax.ops.generic import identify, read_generic
from spv_lsp.syntax.ops.handwritten import format_of
from spv_lsp.syntax.ops.infer_types import assemble
from spv_lsp.syntax.ops.matching import DIRECTIVES, Draft, match
from spv_lsp.syntax.ops.unknown_ops import keep_spirv_errors, read_foreign, recover_names
from spv_lsp.syntax.reader import SYNTAX_ERROR, Expectation, Mismatch, Reader, Reading
from spv_lsp.syntax.templates import MASK
from spv_lsp.syntax.tokens import MAX_NESTING, TokenTree, TooDeep, parse, walk
from spv_lsp.syntax.values.attributes import read_attribute, skip_location
from spv_lsp.syntax.values.types import read_type
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, counted, is_one_slip, shortened

_MOST_RESULTS = 10_000


def parse_template(template: str, dialect: Dialect, aliases: Aliases, bound_for_spirv: bool = False) -> ParsedOp:
    return read_with_expectations(template, dialect, aliases, bound_for_spirv)[0]


def read_with_expectations(
    template: str, dialect: Dialect, aliases: Aliases, bound_for_spirv: bool = False
) -> tuple[ParsedOp, list[Expectation]]:
    """The parsed op, and what could stand where the template has the cursor character."""
    if template.startswith("{-#"):
        parsed = ParsedOp(dialect, template, Role.OTHER, complete=True)
        if not template.endswith("#-}"):
            parsed.errors.append(ParseError(SYNTAX_ERROR, "this resource section has no closing '#-}'", Span(0, 3)))
        return parsed, []
    if starts_message(template):
        return ParsedOp(dialect, template, Role.OTHER, complete=True), []
    try:
        items = parse(template)
    except TooDeep as deep:
        message = f"brackets are nested more than {MAX_NESTING:,} deep, so this statement is not checked"
        return ParsedOp(dialect, template, errors=[ParseError("limit-exceeded", message, deep.span)]), []
    reading = _read(template, items, dialect, aliases, bound_for_spirv, lenient=False)
    if (reading.parsed.has("lenient") and not reading.parsed.complete) or _hides_another_op(reading.parsed, items):
        reading = _read(template, items, dialect, aliases, bound_for_spirv, lenient=True)
    for neighbour in dialect.readings if reading.parsed.errors else ():  # a release with no data of its own
        other = _read(template, items, neighbour, aliases, bound_for_spirv, lenient=False)
        if other.parsed.complete and len(other.parsed.errors) < len(reading.parsed.errors):
            return other.parsed, other.expectations
    return reading.parsed, reading.expectations


def _hides_another_op(parsed: ParsedOp, items: list[TokenTree]) -> bool:
    """`memref.store ... memref.store ...` on one line is valid, but only SPIR-V's ops are split there."""
    if not (parsed.is_source and parsed.spec and parsed.errors):
        return False
    return any(item.kind == "WORD" and "." in item.text and item.start > parsed.span.end for item in items)


def _read(
    template: str, items: list[TokenTree], dialect: Dialect, aliases: Aliases, bound_for_spirv: bool, lenient: bool
) -> Reading:
    everything = list(walk(items))
    parsed = ParsedOp(dialect, template, name_offsets=[item.start for item in everything if item.kind == "VALUE"])
    parsed.bound_for_spirv = bound_for_spirv
    parsed.regions = sum(item.kind == "REGION" for item in everything)
    reading = Reading(parsed, aliases, {offset: index for index, offset in enumerate(parsed.name_offsets)})
    reader = Reader(reading, items)
    try:
        first = reader.peek()
        if first.kind == "BLOCK":
            _read_label(reader)
        elif first.kind in ("TYPE", "ATTRIBUTE") and first.children is None:
            _read_alias(reader)
        else:
            _read_op(reader, lenient)
        parsed.complete = True
        _bind_results(parsed)
    except Mismatch as mismatch:
        parsed.errors.append(mismatch.error)
        if not parsed.complete:
            parsed.results = None
            for use in parsed.uses:
                use.type = UNKNOWN
            recover_names(reader, items)
    parsed.errors = _distinct(parsed.errors)
    parsed.is_verifiable = parsed.complete and not parsed.errors and not reading.saw_unknown
    if parsed.complete and parsed.spec and not reader.done:
        _report_leftovers(reader)
    names = (item.text for item in everything[parsed.role is Role.ALIAS :] if _is_alias(item))
    parsed.aliases = tuple(dict.fromkeys(names))
    parsed.references = tuple(dict.fromkeys(mark.subject.name for mark in parsed.marked("symbol")))
    return reading


def _is_alias(item: TokenTree) -> bool:
    return item.kind in ("TYPE", "ATTRIBUTE") and item.children is None and not {".", MASK} & set(item.text)


def _distinct(errors: list[ParseError]) -> list[ParseError]:
    """Each misspelt name is a slip of its own. After any other error, the rest are likely its duplicates."""
    kept: dict[str, ParseError] = {}
    for fault in errors:
        is_name = fault.code.startswith(("unknown-", "undefined-"))
        if is_name or not kept:
            kept.setdefault(fault.message, fault)
        if not is_name:
            break
    return list(kept.values())


def _read_label(reader: Reader) -> None:
    parsed, item = reader.parsed, reader.next()
    parsed.role, parsed.name, parsed.span = Role.LABEL, item.text, item.span
    if reader.peek().kind == "(":
        read_arguments(reader, None, named=True)
    reader.expect(":")
    reader.finish()


def _read_alias(reader: Reader) -> None:
    parsed, item = reader.parsed, reader.next()
    parsed.role, parsed.name, parsed.span = Role.ALIAS, item.text, item.span
    parsed.value = UNKNOWN if item.kind == "TYPE" else UnknownAttr(item.span)
    reader.mark("alias-definition", item.span, item.text)
    reader.expect("=")
    if "." in item.text:
        raise Mismatch("an alias's name cannot contain a '.'", item.span)
    parsed.value = read_type(reader) if item.kind == "TYPE" else read_attribute(reader)
    reader.offer(Expectation("op"))
    reader.finish()


def _read_op(reader: Reader, lenient: bool) -> None:
    parsed = reader.parsed
    if reader.peek().kind == "VALUE":
        _read_result_names(reader)
    reader.offer(Expectation("op"))
    item = reader.string() if reader.peek().kind == "STRING" else reader.take("WORD", "an op")
    identify(parsed, item)
    if lenient:
        parsed.spec, parsed.is_source = None, False
    earlier, rest = len(parsed.errors), reader.items[reader.index :]
    elements = _elements(parsed)
    if parsed.is_generic and (parsed.spec or not parsed.is_spirv):
        try:
            read_generic(reader)
        except Mismatch:
            if parsed.spec:
                raise
            recover_names(reader, rest)
            reader.index = len(reader.items)
    elif parsed.spec and elements is not None:
        draft = Draft(parsed.spec)
        match(reader, draft, elements)
        _check_end(reader)
        assemble(parsed, draft)
    else:
        _check_dialect_name(parsed, item)
        read_foreign(reader)
        if parsed.is_spirv:
            reader.reading.saw_unknown = True
            del parsed.errors[earlier:]
    skip_location(reader)
    if parsed.spec:
        _check_end(reader)
    if not parsed.spec or parsed.has("lenient"):
        keep_spirv_errors(
            reader, rest, earlier + (len(parsed.errors) > earlier and parsed.errors[earlier].span == parsed.span)
        )


def _elements(parsed: ParsedOp) -> tuple[Element, ...] | None:
    """The op's format, unless we lack it, or an imported one uses a directive that we lack."""
    text = format_of(parsed.spec, parsed.dialect) if parsed.spec else None
    if text is None:
        return None
    elements = parse_format(text)
    if parsed.dialect.imported and any(
        isinstance(e, Directive) and e.name not in DIRECTIVES for e in flattened(elements)
    ):
        return None
    return elements


def _check_dialect_name(parsed: ParsedOp, item: TokenTree) -> None:
    """Catch `sprv.IAdd`, which would otherwise pass for another dialect's op."""
    prefix, _, rest = parsed.name.partition(".")
    meant = f"{parsed.dialect.prefix}.{rest}"
    if parsed.is_spirv or meant not in parsed.dialect.ops:
        return
    # Many dialects have a `module` and a `func`, so there the name must be nearer to ours.
    if closest(prefix, ["spirv"]) if rest[0].isupper() else is_one_slip(prefix, "spirv"):
        parsed.errors.append(Mismatch(f"unknown op '{shortened(parsed.name)}'", item.span, "unknown-op", meant).error)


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
    rest: Sequence[TokenTree] = reader.items[reader.index :]
    try:
        Reader(reader.reading, rest).fail("an op")
    except Mismatch as mismatch:
        if not reader.parsed.errors and not reader.parsed.has("lenient"):
            reader.parsed.errors.append(mismatch.error)


def _bind_results(parsed: ParsedOp) -> None:
    bindings = [binding for binding in parsed.bindings if binding.region is None]
    if parsed.role is not Role.OP or parsed.results is None or not bindings:
        return
    named, types = sum(len(binding.types) for binding in bindings), iter(parsed.results)
    if named != len(parsed.results):
        if not parsed.spec or parsed.has("lenient"):
            return
        verb = "is" if named == 1 else "are"
        message = f"{parsed.name} has {counted(len(parsed.results), 'result')}, but {named} {verb} named"
        raise Mismatch(message, Span(bindings[0].span.start, bindings[-1].span.end), "result-count")
    for binding in bindings:
        binding.types = tuple(next(types) for _ in binding.types)
