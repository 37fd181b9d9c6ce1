"""The codes of the serializer's complaints that several modules give."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

DANGLING_SYMBOL = Code(
    "dangling-symbol",
    Severity.WARNING,
    """An execution mode or an entry point names a symbol that does not exist, or a function that is defined only
    further down. MLIR's verifier lets that pass here, but its serializer fails.""",
    spec=["SPIR-V#OpEntryPoint"],
)
