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
OUTDATED_SYNTAX = Code(
    "outdated-syntax",
    Severity.ERROR,
    """An older release of MLIR accepts this spelling, but the one in use renamed, changed or removed it. Where the
    change is mechanical there is a quick fix, and `spv-lsp migrate` makes all of them.""",
)
AHEAD_OF_RELEASES = Code(
    "ahead-of-releases",
    Severity.WARNING,
    """Khronos's grammar has this op or keyword, but no release of MLIR that spv-lsp knows does. Trunk or a fork may:
    `spv-lsp dialect import` teaches spv-lsp your build. With a pinned release, this is an error instead.""",
)
