"""The codes of a text that is written for another release."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

OLDER_RELEASE = Code(
    "older-release",
    Severity.INFORMATION,
    """With `mlirVersion` at `auto`, an older release of MLIR fits the spelling of the file better than the newest,
    so the file is checked as that release. Pin a release to silence this, or to be told what to change.""",
)
NEWER_RELEASE = Code(
    "newer-release",
    Severity.INFORMATION,
    """With `mlirVersion` at `auto`, the file has an op or a spelling that came after MLIR 22, so it is checked as a
    later release. If your tools are MLIR 22's, pin that release to see what they will reject.""",
)
OUTDATED_SYNTAX = Code(
    "outdated-syntax",
    Severity.ERROR,
    """An older release of MLIR accepts this spelling, but the one in use renamed, changed or removed it. Where the
    change is mechanical there is a quick fix, and `spv-lsp migrate` makes all of them.""",
)
AHEAD_OF_RELEASES = Code(
    "ahead-of-releases",
    Severity.WARNING,
    """The text comes from a newer MLIR than spv-lsp knows, or from a fork. What spv-lsp cannot read goes unchecked,
    and gets this one remark. The signs are an op or keyword that only Khronos's grammar has, or a statement that a
    compiler printed in its log. `spv-lsp dialect import` teaches spv-lsp your build. In a file that is checked as
    trunk, and in a log, this is information. Outside logs, a pinned release makes each such statement an error.""",
)
