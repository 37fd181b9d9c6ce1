"""Learn what can be learnt from an op whose syntax we do not know, or could not follow."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from spv_lsp.model.attributes import SymbolAttr
from spv_lsp.model.parsed_op import Binding, Successor, Use
from spv_lsp.model.types import UNKNOWN, Type
from spv_lsp.syntax.ops.generic import merge_dictionary
from spv_lsp.syntax.reader import Mismatch, Reader
from spv_lsp.syntax.tokens import TokenTree, walk
from spv_lsp.syntax.values.attributes import scan
from spv_lsp.syntax.values.literals import unescaped
from spv_lsp.syntax.values.types import SPIRV_PREFIXES, read_type
from spv_lsp.text.span import Span

_is_assigned = re.compile(r"(?>(?:\s|//[^\n]*+)*)=").match


def read_foreign(reader: Reader) -> None:
    """Find the op's types, attributes, names and successors. Only errors inside SPIR-V's own syntax count."""
    parsed, rest = reader.parsed, reader.items[reader.index :]
    earlier = len(parsed.errors)
    pending: list[TokenTree] = []
    for item in rest:
        if item.kind != "{" or not _read_dictionary(Reader(reader.reading, [item])):
            pending.append(item)
    scan(Reader(reader.reading, pending))
    reader.index = len(reader.items)
    keep_spirv_errors(reader, rest, earlier)
    _find_definition(reader, rest)
    recover_names(reader, rest)


def _read_dictionary(reader: Reader) -> bool:
    marks, errors = len(reader.parsed.mark_notes), len(reader.parsed.errors)
    try:
        merge_dictionary(reader)
    except Mismatch:
        del reader.parsed.mark_notes[marks:], reader.parsed.errors[errors:]
        return False
    return True


def keep_spirv_errors(reader: Reader, items: Sequence[TokenTree], earlier: int) -> None:
    errors = reader.parsed.errors
    if len(errors) > earlier:
        named = (item for item in walk(items) if item.kind in ("TYPE", "ATTRIBUTE"))
        ours = [item for item in named if item.text[1:].partition(".")[0] in SPIRV_PREFIXES]
        starts, reach = [item.start for item in ours], [-1, *accumulate((item.end for item in ours), max)]
        errors[earlier:] = [f for f in errors[earlier:] if f.span.start <= reach[bisect_right(starts, f.span.start)]]


def _find_definition(reader: Reader, items: Sequence[TokenTree]) -> None:
    """An op that has a region, or that is named like a definition, defines the symbol that follows its name."""
    parsed = reader.parsed
    rest = (item for item in items if item.kind not in ("WORD", "STRING"))
    first, second = next(rest, None), next(rest, None)
    if parsed.name.endswith("launch_func") or (second and second.text == "::"):
        return
    defines = parsed.regions or parsed.name.lower().endswith(
        ("func", "global", "variable", "constant", "composite", "binary")
    )
    if first and first.kind == "SYMBOL" and defines and not parsed.bindings:
        parsed.symbol = SymbolAttr(first.span, unescaped(first.text[1:]))
        parsed.mark_notes[:] = [note for note in parsed.mark_notes if note[1:3] != first.span or note[0] == "borrowed"]
        reader.mark("symbol-definition", first.span, parsed.symbol)


def recover_names(reader: Reader, items: Sequence[TokenTree]) -> None:
    """File each value and block that has not been read as a use, a region's argument or a successor."""
    parsed, name_offsets = reader.parsed, reader.reading.name_offsets
    seen = {use.span.start for use in parsed.uses} | {binding.span.start for binding in parsed.bindings}
    seen |= {successor.span.start for successor in parsed.successors}
    declares = parsed.symbol is not None or parsed.has("function") or parsed.name.startswith("^")
    region = 0
    for top in items:
        for siblings in [[top], *(item.children for item in walk([top]) if item.children)]:
            for index, item in enumerate(siblings):
                if item.start in seen:
                    continue
                if item.kind == "BLOCK":
                    parsed.successors.append(Successor(item.text, item.span))
                elif item.kind == "VALUE":
                    span = Span(item.start, item.start + 1)
                    if declares or (parsed.regions and _is_assigned(parsed.template, item.end)):
                        found = _declared_type(reader, siblings[index + 1 :]) if declares else UNKNOWN
                        owner = None if parsed.name.startswith("^") else region
                        parsed.bindings.append(Binding(name_offsets[item.start], span, (found,), owner))
                    else:
                        parsed.uses.append(Use(name_offsets[item.start], span, int(item.text[2:12] or 0)))
        region += top.kind == "REGION"
    parsed.uses.sort(key=lambda use: use.name_index)


def _declared_type(reader: Reader, following: Sequence[TokenTree]) -> Type:
    """The type in `%name: type`, if that is what follows. It has been marked and judged already."""
    parsed = reader.parsed
    marks, errors = len(parsed.mark_notes), len(parsed.errors)
    inner = Reader(reader.reading, following)
    try:
        inner.expect(":")
        found = read_type(inner)
        return found if inner.peek().kind in ("END", "{") or inner.peek().text in (",", "loc") else UNKNOWN
    except Mismatch:
        return UNKNOWN
    finally:
        del parsed.mark_notes[marks:], parsed.errors[errors:]
