"""A language server and checker for the text of MLIR's SPIR-V dialect.

The names in `__all__` are the public API. Every submodule is internal.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from os import PathLike

    from spv_lsp.devices.device import Device
    from spv_lsp.text.diagnostic import Diagnostic, Note, Severity
    from spv_lsp.text.source import Position, Range

__all__ = ["Diagnostic", "Note", "Position", "Range", "Severity", "__version__", "check"]
__version__ = "0.1.0"

_HOMES = {
    "Diagnostic": "diagnostic",
    "Note": "diagnostic",
    "Severity": "diagnostic",
    "Position": "source",
    "Range": "source",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'spv_lsp' has no attribute '{name}'")
    return getattr(import_module(f"spv_lsp.text.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def check(
    text: str,
    *,
    target: str | None = None,
    pipeline: str | Sequence[str] | None = None,
    mlir_version: int | str | None = None,
    devices: Iterable[str | PathLike[str]] = (),
) -> list[Diagnostic]:
    """The diagnostics of MLIR text, in the order of their places. Reads no settings file.

    `target` applies to code under no `spirv.target_env`: a triple, a whole `target_env`, or a preset such as
    "vulkan1.1". `mlir_version` pins an MLIR release; None or "auto" takes the one that fits the text.
    `pipeline` is the text of --pass-pipeline, a list of mlir-opt's flags, "vulkan-runner" or "sycl-runner".
    `devices` are exports of vulkaninfo or clinfo, or folders of them, to hold every module against.
    Raises ValueError if one of these is unusable.
    """
    # Imported here, so that `import spv_lsp` loads neither the parser nor the dialect.
    import gc
    from dataclasses import replace

    from spv_lsp.analysis import Analysis
    from spv_lsp.config.settings import Settings, parse_mlir_version, parse_pipeline, parse_target

    if not isinstance(text, str):
        raise TypeError(f"check() takes MLIR text as a str, not {type(text).__name__}")
    settings = Settings(
        mlir_version=None if mlir_version is None else parse_mlir_version(mlir_version),
        target=None if target is None else parse_target(target),
        pipeline=None if pipeline is None else parse_pipeline(pipeline),
    )
    analysis = Analysis(text.removeprefix("\ufeff"), settings.options(devices=_devices(devices)))
    was_collecting = gc.isenabled()
    gc.disable()  # all that an analysis makes lives until its end, so the collector would walk it in vain
    try:
        return [replace(diagnostic, origin=None) for diagnostic in analysis.diagnostics()]  # plain data, with no IR
    finally:
        analysis.close()
        if was_collecting:
            gc.enable()


def _devices(sources: Iterable[str | PathLike[str]] | None) -> tuple[Device, ...]:
    import os
    from pathlib import Path

    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources or ())
    if not listed:
        return ()
    from spv_lsp.devices.files import load_devices

    devices, problems = load_devices([Path(source).expanduser() for source in listed])
    if problems:
        raise ValueError(problems[0])
    return devices
