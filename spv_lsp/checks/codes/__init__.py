"""The codes that several modules give, or the parser or the engine. Any other code stands beside its rule."""

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.codes import lit, logs, mlir, releases, syntax

# These files hold the codes that are given outside rules, and that no rule's `emits` may therefore name.
CODES = [
    one for module in (lit, logs, mlir, releases, syntax) for one in vars(module).values() if isinstance(one, Code)
]

# Errors that come from a pass, and not from plain mlir-opt.
PASS_CODES = frozenset(
    ["missing-capability", "missing-extension", "version-too-low", "version-too-high", "not-convertible",
     "needs-earlier-pass", "missing-target"]
)  # fmt: skip
