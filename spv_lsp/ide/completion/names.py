"""Complete the names that the file defines: values, symbols and blocks.

A function can define 100,000 values, so a long list is narrowed to the typed prefix and cut.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice

from spv_lsp.ide.completion.item import LIKELY, UNLIKELY, USUAL, Item, ItemKind
from spv_lsp.ide.completion.operands import fitting_types
from spv_lsp.ide.support.cursor import Site
from spv_lsp.ir.dominance import dominator_intervals, flow_of, successors_of
from spv_lsp.ir.nodes import Block, Region, Statement, order
from spv_lsp.ir.values import Value, find_value, symbol_tables, visible_regions
from spv_lsp.model.types import UNKNOWN
from spv_lsp.text.spelling import shortened

MOST_NAMES = 120
_NEARBY = 300  # statements above the cursor whose values are looked at first
_ENOUGH = 20  # matches among those, to put off the search of all names until more is typed
_MOST_BLOCKS = 500

_SYMBOL_KINDS: dict[str, ItemKind] = {
    "func": "function", "func.func": "function", "gpu.func": "function", "ARM.Graph": "function",
    "GlobalVariable": "variable", "SpecConstant": "constant", "SpecConstantComposite": "constant",
    "EXT.SpecConstantCompositeReplicate": "constant",
}  # fmt: skip
# What an op's first symbol refers to, and what its later ones do.
_WANTED: dict[str, tuple[ItemKind, ItemKind]] = {
    **dict.fromkeys(("FunctionCall", "func.call", "ExecutionMode"), ("function", "function")),
    "ExecutionModeId": ("function", "constant"),
    **dict.fromkeys(("EntryPoint", "ARM.GraphEntryPoint"), ("function", "variable")),
    **dict.fromkeys(
        ("mlir.referenceof", "GlobalVariable", "SpecConstantComposite", "EXT.SpecConstantCompositeReplicate"),
        ("constant", "constant"),
    ),
    "mlir.addressof": ("variable", "variable"),
}


def _narrowed(names: Collection[str], prefix: str) -> Iterator[str]:
    """A few names are left for the client to filter, which it does fuzzily."""
    if len(names) <= MOST_NAMES or not prefix:
        yield from islice(names, MOST_NAMES)
        return
    text, found = "\n" + "\n".join(names), 0  # searched in C, several times as fast as a loop
    for _ in range(MOST_NAMES):
        found = text.find(f"\n{prefix}", found) + 1
        if not found:
            return
        end = text.find("\n", found)
        yield text[found : end if end >= 0 else None]


def value_items(site: Site) -> tuple[list[Item], bool]:
    """The values that dominate the cursor, the nearest first, and whether there may be more."""
    region, prefix = site.block.region, site.prefix.removeprefix("%").partition("#")[0]
    tables = [visible.values.first for visible in visible_regions(region)]
    is_cut = any(len(table) > MOST_NAMES for table in tables)
    near = dict.fromkeys(name for name in _near_names(site) if name.startswith(prefix)) if is_cut else {}
    searched = [table for table in tables if len(table) <= MOST_NAMES or not prefix or len(near) < _ENOUGH]
    names = chain([prefix], islice(near, MOST_NAMES), *(_narrowed(table, prefix) for table in searched))
    dominates, fits = _dominance(site), fitting_types(site)
    found = {
        name: value
        for name in dict.fromkeys(filter(None, names))
        if (value := find_value(region, name)) and dominates(value)
    }
    items, verdicts = [], dict[object, tuple[int, str]]()
    for name, value in sorted(found.items(), key=lambda entry: order(entry[1].statement), reverse=True):
        for number, of in enumerate(value.types[:MOST_NAMES]):
            if of not in verdicts:
                verdicts[of] = LIKELY if fits(of) else USUAL, "" if of is UNKNOWN else shortened(str(of))
            items.append(Item(f"%{name}#{number}" if len(value.types) > 1 else f"%{name}", "value", *verdicts[of]))
    return items, is_cut


def _near_names(site: Site) -> Iterator[str]:
    """The arguments of what is around the cursor, and the names defined just above it."""
    start = site.analysis.document.sequence.at(site.word.start)
    page = start.page
    above = reversed(page.statements[: page.statements.index(start) + 1])
    earlier = (statement for index in range(page.index - 1, -1, -1) for statement in page.book[index].statements[::-1])
    around = (region.owner for region in visible_regions(site.block.region) if region.owner)
    for statement in chain(around, [site.block.start], islice(chain(above, earlier), _NEARBY)):
        if statement.live:
            yield from (statement.name(binding) for binding in statement.parsed.bindings)


def _dominance(site: Site) -> Callable[[Value], bool]:
    """In each region around the cursor, a value must come before the op that holds the cursor."""
    block, start = site.block, order(site.statement) if site.statement else tuple(site.word.start)
    if site.before.rstrip().endswith("="):
        start = min(start, (site.position.line, 0))
    places = {block.region: (block, start, _dominators(block))}
    while not block.region.isolated and (owner := block.region.owner):
        block = owner.block
        places[block.region] = block, order(owner), _dominators(block)

    def dominates(value: Value) -> bool:
        user, start, is_dominator = places[value.region]
        if not value.region.ordered and value.region.parent and not value.region.opaque:
            return order(value.statement) != start
        if value.block is user:
            return not value.is_result or order(value.statement) < start
        return value.block is value.region.all_blocks[0] or is_dominator(value.block)

    return dominates


def _dominators(user: Block) -> Callable[[Block], bool]:
    """A test for the other blocks that dominate one. Where no branch leads to it yet, those above it count."""
    region = user.region
    if len(region.all_blocks) > _MOST_BLOCKS:
        flow = flow_of(region)
        if not flow.allows(user, user):
            return lambda block: flow.allows(block, user)
    elif len(region.all_blocks) > 1:
        intervals = dominator_intervals(region.blocks[0], _known_edges(region))
        if user in intervals:
            return lambda block: block in intervals and intervals[block][0] <= intervals[user][0] < intervals[block][1]
    return lambda block: order(block.start) < order(user.start)


def _known_edges(region: Region) -> dict[Block, list[Block]]:
    """The checks give up on a region with a half-typed branch, which is just when completion is wanted."""
    return {block: list(filter(None, successors_of(block))) for block in region.blocks}


def symbol_items(site: Site) -> tuple[list[Item], bool]:
    parsed, items, is_cut = site.parsed, dict[str, Item](), False
    given = [mark.subject.name for mark in parsed.marked("symbol")] if parsed else []
    wanted = _WANTED[parsed.key][bool(given)] if parsed and parsed.key in _WANTED else None
    for table in symbol_tables(site.block.region):
        symbols = table.symbols.first
        is_cut |= len(symbols) > MOST_NAMES
        for name in _narrowed(symbols, site.prefix.removeprefix("@")):
            definition = symbols[name]
            if definition is not site.statement and definition.parsed.symbol:
                kind = _SYMBOL_KINDS.get(definition.parsed.key, "module")
                rank = LIKELY if kind == wanted and name not in given else UNLIKELY if wanted else USUAL
                items.setdefault(name, Item(_spelling(definition), kind, rank, _symbol_detail(definition)))
    return list(items.values()), is_cut


def _spelling(definition: Statement) -> str:
    """A generic op gives its name as a string, which a reference need not quote if it is a plain word."""
    assert definition.parsed.symbol
    name = definition.parsed.symbol.name
    is_plain = name.isascii() and name.replace(".", "_").replace("$", "_").isidentifier() and name[0] not in ".$"
    return f"@{name}" if is_plain else f'@"{name}"'


def _symbol_detail(definition: Statement) -> str:
    parsed = definition.parsed
    of = parsed.signature or parsed.type_attribute("type")
    of = parsed.type_attribute("default_value") if of is UNKNOWN else of
    return shortened(parsed.name if of is UNKNOWN else str(of))


def block_items(site: Site) -> tuple[list[Item], bool]:
    region, items = site.block.region, []
    labels = region.labels.first
    entry = region.blocks[0] if labels else None  # no branch may lead there
    for name in _narrowed(labels, site.prefix):
        if labels[name].block is not entry:
            types = ", ".join(str(binding.types[0]) for binding in labels[name].parsed.bindings)
            items.append(Item(name, "block", detail=shortened(f"({types})") if types else ""))
    return items, len(labels) > MOST_NAMES
