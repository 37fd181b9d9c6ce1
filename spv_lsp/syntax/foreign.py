"""Learn what can be learnt from an op whose syntax we do not know, or could not follow."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from spv_lsp.syntax.attributes import SymbolAttr
from spv_lsp.syntax.form import Binding, Mark, Successor, Use
from spv_lsp.syntax.generic import merge_dictionary
from spv_lsp.syntax.items import Item, Span, walk
from spv_lsp.syntax.literals import unescaped
from spv_lsp.syntax.read_attributes import scan
from spv_lsp.syntax.read_types import SPIRV_PREFIXES, read_type
from spv_lsp.syntax.reader import Mismatch, Reader
from spv_lsp.syntax.types import UNKNOWN, Type

_is_assigned = re.compile(r"(?>(?:\s|//[^\n]*+)*)=").match


def read_foreign(reader: Reader) -> None:
    """Find the op's types, attributes, names and successors. Only errors inside SPIR-V's own syntax count."""
    form, rest = reader.form, reader.items[reader.index :]
    earlier = len(form.faults)
    pending: list[Item] = []
    for item in rest:
        if item.kind != "{" or not _read_dictionary(Reader(reader.reading, [item])):
            pending.append(item)
    scan(Reader(reader.reading, pending))
    reader.index = len(reader.items)
    keep_spirv_faults(reader, rest, earlier)
    _find_definition(reader, rest)
    recover_names(reader, rest)


def _read_dictionary(reader: Reader) -> bool:
    marks, faults = len(reader.form.marks), len(reader.form.faults)
    try:
        merge_dictionary(reader)
    except Mismatch:
        del reader.form.marks[marks:], reader.form.faults[faults:]
        return False
    return True


def keep_spirv_faults(reader: Reader, items: Sequence[Item], earlier: int) -> None:
    faults = reader.form.faults
    if len(faults) > earlier:
        named = (item for item in walk(items) if item.kind in ("TYPE", "ATTRIBUTE"))
        ours = [item for item in named if item.text[1:].partition(".")[0] in SPIRV_PREFIXES]
        starts, reach = [item.start for item in ours], [-1, *accumulate((item.end for item in ours), max)]
        faults[earlier:] = [f for f in faults[earlier:] if f.span.start <= reach[bisect_right(starts, f.span.start)]]


def _find_definition(reader: Reader, items: Sequence[Item]) -> None:
    """An op that has a region, or that is named like a definition, defines the symbol that follows its name."""
    form = reader.form
    rest = (item for item in items if item.kind not in ("WORD", "STRING"))
    first, second = next(rest, None), next(rest, None)
    if form.name.endswith("launch_func") or (second and second.text == "::"):
        return
    defines = form.regions or form.name.lower().endswith(("func", "global", "variable", "constant", "composite"))
    if first and first.kind == "SYMBOL" and defines and not form.bindings:
        form.symbol = SymbolAttr(first.span, unescaped(first.text[1:]))
        form.marks[:] = [mark for mark in form.marks if mark.span != first.span]
        form.marks.append(Mark("symbol-definition", first.span, form.symbol))


def recover_names(reader: Reader, items: Sequence[Item]) -> None:
    """File each value and block that has not been read as a use, a region's argument or a successor."""
    form, holes = reader.form, reader.reading.holes
    seen = {use.span.start for use in form.uses} | {binding.span.start for binding in form.bindings}
    seen |= {successor.span.start for successor in form.successors}
    declares = form.symbol is not None or form.has("function") or form.name.startswith("^")
    region = 0
    for top in items:
        for siblings in [[top], *(item.children for item in walk([top]) if item.children)]:
            for index, item in enumerate(siblings):
                if item.start in seen:
                    continue
                if item.kind == "BLOCK":
                    form.successors.append(Successor(item.text, item.span))
                elif item.kind == "VALUE":
                    span = Span(item.start, item.start + 1)
                    if declares or (form.regions and _is_assigned(form.shape, item.end)):
                        found = _declared_type(reader, siblings[index + 1 :]) if declares else UNKNOWN
                        owner = None if form.name.startswith("^") else region
                        form.bindings.append(Binding(holes[item.start], span, (found,), owner))
                    else:
                        form.uses.append(Use(holes[item.start], span, int(item.text[2:12] or 0)))
        region += top.kind == "REGION"
    form.uses.sort(key=lambda use: use.hole)


def _declared_type(reader: Reader, following: Sequence[Item]) -> Type:
    """The type in `%name: type`, if that is what follows. It has been marked and judged already."""
    form = reader.form
    marks, faults = len(form.marks), len(form.faults)
    inner = Reader(reader.reading, following)
    try:
        inner.expect(":")
        found = read_type(inner)
        return found if inner.peek().kind in ("END", "{") or inner.peek().text in (",", "loc") else UNKNOWN
    except Mismatch:
        return UNKNOWN
    finally:
        del form.marks[marks:], form.faults[faults:]
