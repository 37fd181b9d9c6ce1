"""The lens on each banner of a log, and its command, which gives the two sides of a diff."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from spv_lsp.server.client import Declined, Json
from spv_lsp.server.document import Document
from spv_lsp.server.features.lenses import clicked, lens, lens_provider
from spv_lsp.server.language_server import server

SHOW_CHANGES = "spv-lsp.showChanges"


@lens_provider
def _change_lenses(document: Document) -> Iterator[str]:
    log = document.analysis.log
    shows_diffs = document.client.supports("experimental.showsDiffs")
    for step in log.steps.values() if log else ():
        has_diff = shows_diffs and step.comparison and not step.changed_nothing
        yield lens(document, step.dump.start, step.summary, SHOW_CHANGES if has_diff else "")


@server.command(SHOW_CHANGES)
def show_changes(*arguments: Any) -> Json:
    """For the dump at a position."""
    document, position, _ = clicked(SHOW_CHANGES, arguments)
    log, located = document.analysis.log, position and document.analysis.document.sequence.at(position)
    step = log.steps.get(located.block.region.chunk) if log and located else None
    if step is None:
        raise Declined("there is no dump of a pass here")
    if step.comparison is None:
        raise Declined("no earlier dump shows this op")
    before, after = ("".join(f"{line}\n" for line in lines) for lines in step.comparison[:2])
    return {"title": step.dump.banner.title, "before": before, "after": after}
