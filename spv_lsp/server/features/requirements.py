"""Our own requests: the report on a module's requirements, and the target at the cursor."""

from __future__ import annotations

from spv_lsp.ide.status import describe_device, runs_on_at, status_at
from spv_lsp.options import Options
from spv_lsp.reports.devices import module_around
from spv_lsp.reports.minimal_triple import target_scope_at
from spv_lsp.reports.module import as_json, as_lines
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server
from spv_lsp.server.params import place
from spv_lsp.text.source import Position


def _position(document: Document, given: object) -> Position:
    return document.position(place(given))


@server.feature("spv-lsp/requirements")
@on_document
def requirements(document: Document, params: Json) -> Json:
    """Of the module at the position; of all modules if there is none."""
    analysis = document.analysis
    scope = target_scope_at(analysis, _position(document, params["position"])) if params.get("position") else None
    report = as_json(analysis, module_around(scope))
    name = document.path.name if document.path else document.uri
    texts = (as_lines(module, name) for module in (*report["modules"], *report["gpu_modules"]))
    # A module's name can hold a line break.
    return {"text": "\n\n".join("\n".join(" ".join(line.splitlines()) for line in text) for text in texts), **report}


@server.feature("spv-lsp/status")
@on_document
def status(document: Document, params: Json) -> Json:
    analysis = document.analysis
    position = _position(document, params.get("position"))
    found = status_at(analysis, position)
    target = found and {
        "label": found.label,
        "detail": found.detail,
        "range": document.lsp_range(found.range) if found.range else None,
    }
    is_pinned = bool(analysis.options.release or analysis.options.dialect)
    return {
        "release": analysis.release,
        "pinned": is_pinned,
        "target": target,
        "runsOn": runs_on_at(analysis, position),
        **_choices(analysis.options),
        **document.describe_settings(),
    }


@server.feature("spv-lsp/targets")
def targets(params: Json) -> Json:
    """For a picker. The document need not be open; without one, the answer is for the first workspace folder."""
    document = params.get("textDocument")
    uri = document.get("uri") if isinstance(document, dict) else None
    return _choices(server.workspace.configuration(uri if isinstance(uri, str) else None).options)


def _choices(options: Options) -> Json:
    from spv_lsp.devices.presets import NAMES, preset

    return {
        "presets": [{"name": name, "detail": describe_device(preset(name))} for name in NAMES],
        "preset": options.target,
        "devices": [
            {"name": one.name, "detail": describe_device(one), "source": one.source} for one in options.devices
        ],
    }
