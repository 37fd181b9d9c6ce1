"""Name a file from the top of its repository, as CI services want it, wherever the command was started."""

from __future__ import annotations

import os
from pathlib import Path

from spv_lsp.cli.files import STDIN, shown_name


def repository_root(folder: Path) -> Path | None:
    """The top of the checkout that a real (link-free) folder lies in."""
    folders = (folder, *folder.parents)
    workspace = os.environ.get("GITHUB_WORKSPACE")
    top = Path(os.path.realpath(workspace)) if workspace else None
    checkout = next((one for one in folders if one == top or os.path.isdir(one / ".git")), None)
    # A submodule has a file named .git, and so has a worktree, which is a top only if nothing lies around it.
    return checkout or next((one for one in reversed(folders) if os.path.isfile(one / ".git")), None)


def real_path(name: str) -> Path:
    """Through links to folders, which is where git has the file."""
    folder, file = os.path.split(name)
    return Path(os.path.realpath(folder), file)


def name_in_repository(name: str) -> str:
    """`sub/k.mlir` for `./k.mlir` in the folder `sub`. Outside a repository, the name is only tidied."""
    if name == STDIN:
        return shown_name(name)
    path = real_path(name)
    root = repository_root(path.parent)
    return (path.relative_to(root) if root else Path(name)).as_posix()
