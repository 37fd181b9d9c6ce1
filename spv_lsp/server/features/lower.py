"""The command that lowers a document with the user's own compiler. The editor's plugin shows its result."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from spv_lsp.reports.pipeline import kernel_holders
from spv_lsp.server.client import Declined, Json
from spv_lsp.server.document import Document
from spv_lsp.server.features.lenses import clicked, lens, lens_provider
from spv_lsp.server.language_server import server

LOWER, RUN_COMPILER = "spv-lsp.lower", "spv-lsp.runCompiler"
_KINDS: dict[str, tuple[type, ...]] = {"program": (str,), "tools": (str,), "seconds": (int, float)}


@lens_provider
def _lower_lenses(document: Document) -> Iterator[str]:
    """The command is the plugin's own, since that knows the program and whether it may run."""
    if document.client.supports("experimental.lowers") and not document.analysis.log:
        yield from (lens(document, holder, "Lower", LOWER) for holder in kernel_holders(document.analysis))


@server.command(RUN_COMPILER)
def run_compiler(*arguments: Any) -> Generator[Any, Any, Json]:
    """It takes a URI, and optionally `program`, `tools` and `seconds`. None of these is a setting of the server."""
    from spv_lsp.compiler.lowered import Order, lower
    from spv_lsp.compiler.process import CannotRun, Compiler

    given = arguments[1] if len(arguments) == 2 else {}
    if (
        len(arguments) > 2
        or not isinstance(given, dict)
        or not all(isinstance(value, _KINDS.get(key, ())) for key, value in given.items())
    ):
        raise JsonRpcInvalidParams(f"invalid params: {RUN_COMPILER} takes a URI, and a program, tools and seconds")
    document, _, _ = clicked(RUN_COMPILER, [*arguments[:1], {"line": 0, "character": 0}])
    order, version = Order.of(document.analysis), document.version
    try:
        lowered = yield from server.jobs.run(
            document.client, "Lowering", lambda job: lower(order, Compiler(**given), job.cancelled)
        )
    except CannotRun as reason:
        raise Declined(str(reason)) from None
    is_current = document.version == version and server.workspace.documents.get(document.uri) is document
    return {
        "version": version,
        "pipeline": str(lowered.pipeline),
        "text": lowered.text,
        "origins": lowered.origins,
        "diagnostics": list(map(document.lsp_diagnostic, lowered.diagnostics)) if is_current else [],
        "remark": lowered.remark,
    }
