"""The requests that the server answers: one module for each feature, named in FEATURES.

A feature converts between LSP and a plain function of `spv_lsp.ide`, and registers itself (see registry.py):

    @document_request(lsp.TEXT_DOCUMENT_DEFINITION, definitionProvider=True)
    def definition(document: Document, params: lsp.DefinitionParams) -> Json | None:
        found = find_definition(document.analysis, document.position(params.position))
        return document.lsp_location(found) if found else None
"""

from importlib import import_module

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


def load_features() -> None:
    for name in FEATURES:
        import_module(f"{__name__}.{name}")
