"""Complete the ops and keywords of gpu, arith and the other source dialects."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from spv_lsp.dialect import source_dialects
from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.ide.completion import snippets
from spv_lsp.ide.completion.item import UNLIKELY, USUAL, Item
from spv_lsp.ide.support.cursor import Site
from spv_lsp.ide.support.synopsis import synopsis
from spv_lsp.ir.nodes import Region
from spv_lsp.spec.summaries import summary
from spv_lsp.syntax.ops.other_dialects import spec_of
from spv_lsp.syntax.reader import Expectation

_FOR_THE_HOST = ("gpu.launch", "gpu.launch_func")


def source_op_items(site: Site, is_alone: bool, has_results: bool) -> Iterator[Item]:
    """All of them in a function that is yet to be converted. Elsewhere, those of the dialect that has been typed."""
    dialect, region = site.analysis.dialect, site.block.region
    typed = [name for name in source_dialects.NAMES if site.prefix.startswith(f"{name}.")]
    for name in source_dialects.NAMES if _is_kernel(region) else typed:
        for spec, item in _ops(dialect, name):
            if spec.results or not has_results:
                snippet = snippets.op_snippet(spec, dialect, not has_results) if is_alone else ""
                yield item._replace(rank=item.rank if _fits(spec, region) else UNLIKELY, snippet=snippet)


def awaits_dialect(site: Site) -> bool:
    """Whether typing on can bring up a dialect's ops. An editor that has a list does not ask again at the dot."""
    return not _is_kernel(site.block.region) and any(name.startswith(site.prefix) for name in source_dialects.NAMES)


def _is_kernel(region: Region) -> bool:
    function = region.scope.owner if "function" in region.scope.traits else None
    return region.bound_for_spirv and function is not None and not function.parsed.is_spirv


def source_keyword_items(expectation: Expectation) -> Iterator[Item]:
    for name in expectation.subject.cases:
        if name not in expectation.listed:
            yield Item(name, "keyword", text=f"<{name}>" if expectation.wrap else "")


def _fits(spec: OpSpec, region: Region) -> bool:
    if spec.key in _FOR_THE_HOST:
        return not region.bound_for_spirv
    if spec.parents:
        return region.owner is not None and region.owner.parsed.key in spec.parents
    return ("symbol" in spec.traits) == ("symbol-table" in region.traits or region.parent is None)


@lru_cache(maxsize=4 * len(source_dialects.NAMES))
def _ops(dialect: Dialect, name: str) -> list[tuple[OpSpec, Item]]:
    """An op whose syntax we do not follow has no conversion, and so comes last."""
    found = []
    for declared in source_dialects.source_ops(dialect, name).values():
        followed = spec_of(declared.name, dialect, bound_for_spirv=True)
        spec, rank = followed or declared, USUAL if followed else UNLIKELY
        found.append((spec, Item(spec.name, "op", rank, usage=synopsis(spec, dialect).text, summary=summary(declared))))
    return found
