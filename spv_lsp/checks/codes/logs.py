"""The code of what a compiler itself has said."""

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

COMPILER_ERROR = Code(
    "compiler-error",
    Severity.ERROR,
    """Your compiler gave this error, in its log or when it lowered the file. In a log, the op that the error names
    is marked in the last dump before the failure, with the reason if spv-lsp knows one. If no dump shows that op, the
    error's own line is marked.""",
)
