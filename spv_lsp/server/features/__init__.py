"""The requests that the server answers: one module for each feature, named in FEATURES.

A feature converts between LSP and a plain function of `spv_lsp.ide`, and registers itself (see registry.py). What the
editor is told of it stands in capabilities.py.

    @document_request(lsp.TEXT_DOCUMENT_DEFINITION)
    def definition(document: Document, params: lsp.DefinitionParams) -> Json | None:
        found = find_definition(document.analysis, document.position(params.position))
        return document.lsp_location(found) if found else None
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spv_lsp.server.registry import Handler

FEATURES: list[str] = [
    "hover",
    "completion",
    "signature",
    "actions",
    "lenses",
    "requirements",
    "navigation",
    "links",
    "rename",
    "outline",
    "annotations",
    "formatting",
]


def load_features() -> Mapping[str, Handler]:
    """The handlers, by method."""
    from spv_lsp.server.registry import HANDLERS

    for name in FEATURES:
        import_module(f"{__name__}.{name}")
    return HANDLERS
