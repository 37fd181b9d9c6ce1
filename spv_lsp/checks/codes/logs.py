"""The code that only a compiler's log gets."""

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

COMPILER_ERROR = Code(
    "compiler-error",
    Severity.ERROR,
    """A compiler's log holds an error. The op that the error names is marked in the last dump that shows it before the
    failure, with the reason if spv-lsp knows one. If no dump shows that op, the error's own line is marked.""",
)
