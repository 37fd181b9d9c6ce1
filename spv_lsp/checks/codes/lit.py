"""The codes of what makes a lit test fail, or check less than it seems to."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

UNDEFINED_CHECK_VARIABLE = Code(
    "undefined-check-variable",
    Severity.ERROR,
    """FileCheck fails at a `[[NAME]]` unless an earlier directive of the same run has defined it with `[[NAME:regex]]`.
    If a CHECK-LABEL lies between the two, this is information: the test then fails only under --enable-var-scope,
    which a project's lit configuration can set, as LLVM's does for MLIR. It is a warning if another prefix has a
    definition after that label, which is then the one that was meant.""",
)
MISSPELT_DIRECTIVE = Code(
    "misspelt-directive",
    Severity.WARNING,
    """FileCheck takes a directive with a slip in its name, or without its colon, for plain text. The test passes, and
    the line checks nothing. For the few slips that FileCheck refuses, such as `CHECK_NEXT:`, this is an error.""",
)
UNUSED_CHECK_PREFIX = Code(
    "unused-check-prefix",
    Severity.WARNING,
    """No RUN line gives this prefix to FileCheck, so its directives check nothing. To keep a directive that is turned
    off, write `COM:` before it.""",
)
PREFIX_WITHOUT_DIRECTIVE = Code(
    "prefix-without-directive",
    Severity.ERROR,
    """FileCheck fails if the test has no directive for one of the prefixes that it is given, unless it also gets
    --allow-unused-prefixes.""",
)
MISPLACED_DIRECTIVE = Code(
    "misplaced-directive",
    Severity.ERROR,
    """CHECK-NEXT, CHECK-SAME and CHECK-EMPTY go on from the last match, so FileCheck refuses one that no directive
    comes before. A CHECK-DAG or a CHECK-NOT does not count.""",
)
INVALID_CHECK_PATTERN = Code(
    "invalid-check-pattern",
    Severity.ERROR,
    """FileCheck cannot read this pattern: it is empty, a `[[` or a `{{` is not closed, `[[...]]` holds no variable, or
    a CHECK-LABEL has a variable.""",
)
MISSPELT_CHECK_WORD = Code(
    "misspelt-check-word",
    Severity.WARNING,
    """A pattern has a name that is close to an op or a keyword of SPIR-V, but is none, and that the test's own code
    does not have either. No output will hold it, so a CHECK-NOT can never fail, and any other directive never
    matches.""",
)
UNMET_EXPECTATION = Code(
    "unmet-expectation",
    Severity.WARNING,
    """The test expects an error, by an `expected-error` comment or by `not mlir-opt`, but it runs only the verifier,
    and the code is valid. This is said only where spv-lsp knows every op of the chunk. It is also given for an
    `expected-error` that nothing reads, as no RUN line has --verify-diagnostics.""",
)
MISSING_SPLIT = Code(
    "missing-split",
    Severity.ERROR,
    """Without --split-input-file, `// -----` is only a comment, and the chunks are read as one text. Here that makes
    the test fail: two chunks define the same name, or an error in one keeps the others from being checked. If a
    conversion merely no longer sees the target of a chunk's module, this is information, as the output may not
    depend on that.""",
)
