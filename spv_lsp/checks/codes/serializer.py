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
UNWRITABLE_OP = Code(
    "unwritable-op",
    Severity.WARNING,
    """MLIR's verifier accepts the op, but the serializer fails on it, crashes, or writes a binary that cannot be read.
    It does so for an empty selection or loop, a module inside a module, a switch on 64 bits, and any keyword that
    SPIR-V follows with a value for which the dialect has no place, such as the loop control `DependencyLength`.""",
    spec=["SPIR-V dialect"],
)
UNWRITABLE_TYPE = Code(
    "unwritable-type",
    Severity.WARNING,
    """The serializer cannot write the type, or writes one that is invalid. A function's or a block's arguments may have
    any type in MLIR, even `index`. The serializer writes `ui32` as `i32`, so a vector or a function type that occurs
    with both is declared twice. And it adds the decoration `Block` to a struct once for each kind of buffer pointer to
    it, which is wrong for two such pointers, and for a struct that points to itself: write `Block` in the struct.
    Even then, no access chain can reach the pointer with which a struct points to itself.""",
    spec=["SPIR-V#_universal_validation_rules"],
)
