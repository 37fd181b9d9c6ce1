"""The code of a conversion to SPIR-V that succeeds, and changes what the code computes."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

MISCOMPILED = Code(
    "miscompiled",
    Severity.WARNING,
    """The op converts, and the SPIR-V is valid, but it computes something else than the source says. Most often the
    target lacks a narrow type, and the conversion's emulation of it is incomplete. The message says what is computed
    instead, and the way round. It is information where only some value from outside brings the fault out, and then
    says what must hold.""",
    spec=["SPIR-V dialect"],
)
