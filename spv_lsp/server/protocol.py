"""pygls's errors and lsprotocol's types, each imported when it is first used.

Importing them takes longer than all else before the first diagnostics, which need neither. So the modules that
deliver those take them from here, and spell the names of methods out. The features import them as usual.
"""

from __future__ import annotations

import sys
from importlib import util
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["errors", "lsp"]


def _lazily(name: str) -> ModuleType:
    if name not in sys.modules:
        spec = util.find_spec(name)
        assert spec and spec.loader
        spec.loader = util.LazyLoader(spec.loader)
        sys.modules[name] = util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


if TYPE_CHECKING:
    from lsprotocol import types as lsp
    from pygls import exceptions as errors
else:
    lsp, errors = _lazily("lsprotocol.types"), _lazily("pygls.exceptions")
