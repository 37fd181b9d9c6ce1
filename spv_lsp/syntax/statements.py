"""From a template to its parsed op: the entry to this layer."""

from __future__ import annotations

from collections.abc import Sequence

from spv_lsp.dialect.formats.elements import Directive, Element, flattened
from spv_lsp.dialect.formats.parsed import parse_format
from spv_lsp.dialect.model import Dialect, OpSpec, per_dialect
from spv_lsp.model.attributes import UnknownAttr
from spv_lsp.model.parsed_op import Aliases, ParsedOp, ParseError, Role
from spv_lsp.model.types import UNKNOWN
from spv_lsp.syntax.frames import Folded, items_of
from spv_lsp.syntax.logs import starts_message
from spv_lsp.syntax.ops import directives as directives  # registers them
from spv_lsp.syntax.ops.functions import read_arguments, read_binding_name
from spv_lsp.syntax.ops.generic import identify, read_generic
from spv_lsp.syntax.ops.handwritten import format_of
from spv_lsp.syntax.ops.infer_types import assemble
from spv_lsp.syntax.ops.matching import DIRECTIVES, Draft, match
from spv_lsp.syntax.ops.other_dialects import misspelt_region_op
from spv_lsp.syntax.ops.unknown_ops import keep_spirv_errors, read_foreign, recover_names
from spv_lsp.syntax.reader import SYNTAX_ERROR, Expectation, KnownTypes, Mismatch, Reader, Reading
from spv_lsp.syntax.templates import MASK
from spv_lsp.syntax.tokens import MAX_NESTING, TokenTree, TooDeep
from spv_lsp.syntax.values.attributes import read_attribute, skip_location
from spv_lsp.syntax.values.types import read_type
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, counted, is_one_slip, shortened

_MOST_RESULTS = 10_000
_PLAIN_KINDS = frozenset({"WORD", "PUNCTUATION", "NUMBER", "STRING", "SYMBOL"})  # most items


def parse_template(
    template: str,
    dialect: Dialect,
    aliases: Aliases,
    bound_for_spirv: bool = False,
    known_types: KnownTypes | None = None,
) -> ParsedOp:
    """Calls with the same dialect and the same `bound_for_spirv` can share their `known_types`."""
    return read_with_expectations(template, dialect, aliases, bound_for_spirv, known_types)[0]


def read_with_expectations(
    template: str,
    dialect: Dialect,
    aliases: Aliases,
    bound_for_spirv: bool = False,
    known_types: KnownTypes | None = None,
) -> tuple[ParsedOp, list[Expectation]]:
    """The parsed op, and what could stand where the template has the cursor character."""
    if template.startswith("{-#"):
        parsed = ParsedOp(dialect, template, Role.OTHER, complete=True)
        if not template.endswith("#-}"):
            parsed.errors.append(ParseError(SYNTAX_ERROR, "this resource section has no closing '#-}'", Span(0, 3)))
        return parsed, []
    if starts_message(template):
        return ParsedOp(dialect, template, Role.MESSAGES, complete=True), []
    try:
        items = items_of(template)
    except TooDeep as deep:
        message = f"brackets are nested more than {MAX_NESTING:,} deep, so this statement is not checked"
        return ParsedOp(dialect, template, errors=[ParseError("limit-exceeded", message, deep.span)]), []
    known = {} if known_types is None else known_types
    reading = _read(template, items, dialect, aliases, bound_for_spirv, known, lenient=False)
    if reading.parsed.is_verifiable and not reading.parsed.errors:
        return reading.parsed, reading.expectations
    if (reading.parsed.has("lenient") and not reading.parsed.complete) or _hides_another_op(reading.parsed, items):
        reading = _read(template, items, dialect, aliases, bound_for_spirv, known, lenient=True)
    for neighbour in dialect.readings if reading.parsed.errors else ():  # a release with no data of its own
        other = _read(template, items, neighbour, aliases, bound_for_spirv, {}, lenient=False)
        if other.parsed.complete and len(other.parsed.errors) < len(reading.parsed.errors):
            return other.parsed, other.expectations
    return reading.parsed, reading.expectations


def _hides_another_op(parsed: ParsedOp, items: Sequence[TokenTree]) -> bool:
    """`memref.store ... memref.store ...` on one line is valid, but only SPIR-V's ops are split there."""
    if not (parsed.is_source and parsed.spec and parsed.errors):
        return False
    return any(item.kind == "WORD" and "." in item.text and item.start > parsed.span.end for item in items)


def _read(
    template: str,
    items: Sequence[TokenTree],
    dialect: Dialect,
    aliases: Aliases,
    bound_for_spirv: bool,
    known_types: KnownTypes,
    lenient: bool,
) -> Reading:
    parsed = ParsedOp(dialect, template)
    name_offsets, parsed.regions, alias_items = _survey(items)
    parsed.name_offsets, parsed.bound_for_spirv = list(name_offsets), bound_for_spirv
    reading = Reading(parsed, aliases, name_offsets, [], known_types)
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
    if parsed.errors:
        parsed.errors = _distinct(parsed.errors)
    parsed.is_verifiable = parsed.complete and not parsed.errors and not reading.saw_unknown
    if parsed.complete and parsed.spec and not reader.done:
        _report_leftovers(reader)
    if alias_items:
        parsed.aliases = tuple(dict.fromkeys(item.text for item in alias_items if item.span != parsed.span))
    if "@" in template:
        parsed.references = tuple(dict.fromkeys([note[3].name for note in parsed.mark_notes if note[0] == "symbol"]))
    if "#" in template and "loc" in template:
        parsed.locations = tuple(mark.span for mark in parsed.marked("location"))
    return reading


def _survey(items: Sequence[TokenTree]) -> tuple[dict[int, int], int, list[TokenTree]]:
    """The index of the name at each offset, the number of regions, and the aliases. Folded brackets hold none."""
    names: dict[int, int] = {}
    regions, aliases, pending = 0, [], [iter(items)]
    while pending:
        for item in pending[-1]:
            if item.kind in _PLAIN_KINDS or type(item) is Folded:
                continue
            if item.kind == "VALUE":
                names[item.start] = len(names)
            elif item.kind == "REGION":
                regions += 1
            elif item.children is not None:
                pending.append(iter(item.children))
                break
            elif item.kind in ("TYPE", "ATTRIBUTE") and "." not in item.text and MASK not in item.text:
                aliases.append(item)
        else:
            pending.pop()
    return names, regions, aliases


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
    parsed.key = item.text
    if reader.at("("):
        read_arguments(reader, None, named=True)
    reader.expect(":")
    reader.finish()


def _read_alias(reader: Reader) -> None:
    parsed, item = reader.parsed, reader.next()
    parsed.role, parsed.name, parsed.span = Role.ALIAS, item.text, item.span
    parsed.key = item.text
    parsed.value = UNKNOWN if item.kind == "TYPE" else UnknownAttr(item.span)
    reader.mark("alias-definition", item.span, item.text)
    reader.expect("=")
    if "." in item.text:
        raise Mismatch("an alias's name cannot contain a '.'", item.span)
    parsed.value = read_type(reader) if item.kind == "TYPE" else read_attribute(reader)
    reader.offer("op")
    reader.finish()


def _read_op(reader: Reader, lenient: bool) -> None:
    parsed = reader.parsed
    if reader.at("VALUE"):
        _read_result_names(reader)
    reader.offer("op")
    item = reader.string() if reader.at("STRING") else reader.take("WORD", "an op")
    identify(parsed, item)
    if parsed.regions and not parsed.is_generic and (meant := misspelt_region_op(parsed.name, parsed.dialect)):
        parsed.spec, parsed.key = meant, meant.key
    if lenient:
        parsed.spec, parsed.key, parsed.is_source = None, parsed.name, False
    earlier, rest = len(parsed.errors), reader.items[reader.index :]
    elements = _elements(parsed.dialect, parsed.spec) if parsed.spec else None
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
    if not reader.done:
        skip_location(reader)
        if parsed.spec:
            _check_end(reader)
    if not parsed.spec or parsed.has("lenient"):
        keep_spirv_errors(
            reader, rest, earlier + (len(parsed.errors) > earlier and parsed.errors[earlier].span == parsed.span)
        )


@per_dialect
def _elements(dialect: Dialect, spec: OpSpec) -> tuple[Element, ...] | None:
    """The op's format, unless we lack it, or an imported one uses a directive that we lack."""
    text = format_of(spec, dialect)
    if text is None:
        return None
    elements = parse_format(text)
    if dialect.imported and any(isinstance(e, Directive) and e.name not in DIRECTIVES for e in flattened(elements)):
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
    if reader.done or (item := reader.peek()).text == "loc":
        return
    if "\n" in reader.text(Span(reader.items[reader.index - 1].end, item.start)):
        reader.offer("op")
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
    if parsed.results is None or not parsed.bindings or parsed.role is not Role.OP:
        return
    first = parsed.bindings[0]
    if len(parsed.bindings) == len(parsed.results) == len(first.types) == 1 and first.region is None:
        first.types = (parsed.results[0],)
        return
    bindings = [binding for binding in parsed.bindings if binding.region is None]
    if not bindings:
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
