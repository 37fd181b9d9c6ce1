"""Replace a file's contents all at once, so that no reader and no crash ever finds half of them."""

from __future__ import annotations

import os
import signal
import stat
from contextlib import suppress

from spv_lsp.cli.signals import deferred

Stamp = tuple[int, int]
_ACLS = ("system.posix_acl_access", "system.nfs4_acl")


class ChangedMeanwhile(Exception):
    """Someone else wrote to the file after it was read."""


def stamp_of(status: os.stat_result) -> Stamp | None:
    """Something that changes when a file does; None unless it is a regular file."""
    return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None


def write_atomically(name: str, data: bytes, read_at: Stamp | None = None) -> None:
    """Create or replace a file. It writes through a symbolic link, and keeps who may access it.

    Raises OSError, or ChangedMeanwhile if the file no longer has the stamp `read_at`.
    """
    path = os.path.realpath(name)
    draft = os.path.join(os.path.dirname(path), f".spv-lsp-{os.urandom(8).hex()}")
    exists = read_at is not None or os.path.exists(path)
    mode = 0o600 if exists else 0o666  # the text of a private file stays private in the draft
    with deferred(signal.SIGTERM):  # or the draft would stay behind
        try:
            with open(draft, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if exists:
                status = os.stat(path)
                if read_at and stamp_of(status) != read_at:
                    raise ChangedMeanwhile
                _copy_access(path, status, draft)
            os.replace(draft, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(draft)
            raise


def _copy_access(path: str, status: os.stat_result, draft: str) -> None:
    """The owner, the ACL with the other extended attributes, and last the permissions, which both of those change."""
    for owner in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(PermissionError):  # only root may give a file away, but a member may give it to the group
            os.chown(draft, *owner)
    names = _extended_attributes(path)
    for name in _extended_attributes(draft):
        if name in _ACLS and name not in names:  # inherited from the folder
            os.removexattr(draft, name)
    for name in names:
        try:
            os.setxattr(draft, name, os.getxattr(path, name))
        except OSError:
            if name in _ACLS:
                raise
    os.chmod(draft, stat.S_IMODE(status.st_mode))


def _extended_attributes(path: str) -> list[str]:
    """Python reads them only on Linux, and not every file system has them."""
    with suppress(OSError):
        return os.listxattr(path) if hasattr(os, "listxattr") else []
    return []
