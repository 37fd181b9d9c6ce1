"""What a user reads when spv-lsp itself has failed."""

from __future__ import annotations

import logging
from pathlib import Path
from traceback import walk_tb

# The traceback goes to the log, which only the server keeps. Without a handler Python would print it.
logging.getLogger("spv_lsp").addHandler(logging.NullHandler())


def apology(step: str, error: Exception) -> str:
    """It says enough for a bug report."""
    places = [f" in {Path(frame.f_code.co_filename).name}:{line}" for frame, line in walk_tb(error.__traceback__)]
    cause = type(error).__name__ + "".join(places[-1:])
    return f"spv-lsp could not check this, which is its own fault: {step} failed ({cause})"
