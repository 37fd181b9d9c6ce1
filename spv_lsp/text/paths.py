"""Tell the paths that a workspace may not make us open.

On Windows, merely asking whether `\\\\host\\share\\file` exists logs the user in to that host. So a path that comes
from a document, an spv-lsp.toml or the editor's settings is judged by its spelling, before any call that takes it.
"""

from __future__ import annotations

import os
import re

# Windows takes either slash for the other. Two at the start name a host or a device, and `\??\` can do the same.
_leaves_the_drives = re.compile(r"[/\\](?:[/\\]|\?\?[/\\])").match
# The long spelling of a path on a drive: `\\?\C:\work`. A `..` in it could climb out of the drive again.
_is_on_a_drive = re.compile(r"\\\\\?\\[A-Za-z]:\\(?!.*\.\.)", re.DOTALL).match


def is_network_path(path: str | os.PathLike[str]) -> bool:
    """Whether a path can name another host. The answer is the same on every system, and the disk is not touched.

    Ask about the path as it is written, before joining it to a folder: a user may well keep the workspace itself on a
    share, and its relative paths are then fine.
    """
    text = os.fspath(path)
    return bool(_leaves_the_drives(text)) and not _is_on_a_drive(text)
