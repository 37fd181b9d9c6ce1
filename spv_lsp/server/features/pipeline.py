"""The code lens above each gpu.module, which shows the passes that take the document to SPIR-V."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lsprotocol import types as lsp

from spv_lsp.reports.pipeline import NoPipeline, derive_pipeline, kernel_holders, quick_derivation
from spv_lsp.server.client import Declined, Json
from spv_lsp.server.document import Document
from spv_lsp.server.features.lenses import clicked, lens, lens_provider
from spv_lsp.server.language_server import server
from spv_lsp.text.spelling import shortened

SHOW_PIPELINE = "spv-lsp.showPipeline"
_MOST_LINES_ANALYSED_AGAIN = 300  # editors ask for lenses after each edit


@lens_provider
def _pipeline_lenses(document: Document) -> Iterator[str]:
    analysis = document.analysis
    holders = kernel_holders(analysis)
    if not holders:
        return
    is_short = len(analysis.source.lines) <= _MOST_LINES_ANALYSED_AGAIN
    derived = derive_pipeline(analysis) if is_short else quick_derivation(analysis)
    if derived is None:
        title = "Work out the pipeline"
    elif isinstance(derived, NoPipeline):
        title = f"No pipeline: {_culprit(derived) or derived.reason}"
    else:
        title = f"Pipeline: {derived}"
    yield from (lens(document, holder, title, SHOW_PIPELINE) for holder in holders)


@server.command(SHOW_PIPELINE)
def show_pipeline(*arguments: Any) -> Json:
    """An editor's plugin can put the result on the clipboard."""
    document, _, _ = clicked(SHOW_PIPELINE, arguments)
    derived = derive_pipeline(document.analysis)
    if isinstance(derived, NoPipeline):
        raise Declined(": ".join(filter(None, [_culprit(derived), derived.reason])))
    document.client.show_message(f"--pass-pipeline='{derived}'", lsp.MessageType.Info)
    return {"pipeline": str(derived)}


def _culprit(stopped: NoPipeline) -> str | None:
    if stopped.position is None:
        return None
    return f"{shortened(stopped.op or 'the text')} at line {stopped.position.line + 1} stands in the way"
