"""The messages that the server handles: one module for each feature, imported below.

A feature converts between LSP and a plain function of `spv_lsp.ide`. pygls tells the editor of it.

    @server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
    @on_document
    def definition(document: Document, params: lsp.DefinitionParams) -> Json | None:
        where = find_definition(document.analysis, document.position(params.position))
        return document.lsp_location(where) if where else None

A handler runs once its document is analysed. The params of a method of our own are JSON. The result is plain JSON (the
fastest) or lsprotocol's objects. `raise Declined("why")` declines; after any other exception the server goes on too.

A command takes its document's URI first. Work that takes long goes into a job, so that it holds up no typing:

    @server.command("spv-lsp.count")
    def count(*arguments: Any) -> Generator[Any, Any, int]:
        document, module = clicked_module("spv-lsp.count", arguments)
        text = document.analysis.source.text
        return (yield from server.jobs.run(document.client, "Counting", lambda job: len(text)))

All these modules are imported at the start. Import what takes long, and is seldom used, inside its handler.
"""

from spv_lsp.server.features import (  # noqa: F401
    actions,
    annotations,
    completion,
    formatting,
    hover,
    lenses,
    lifecycle,
    links,
    lit_tests,
    logs,
    lower,
    navigation,
    outline,
    pipeline,
    rename,
    requirements,
    signature,
    sync,
)
