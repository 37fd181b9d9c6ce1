"""Replace a file's contents all at once, so that no reader and no crash ever finds half of them."""

from __future__ import annotations

import os
import signal
import stat
from contextlib import suppress

from spv_lsp.cli.signals import deferred

Stamp = tuple[int, int]


class ChangedMeanwhile(Exception):
    """Someone else wrote to the file after it was read."""


def stamp_of(status: os.stat_result) -> Stamp | None:
    """Something that changes when a file does; None unless it is a regular file."""
    return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None


def write_atomically(name: str, data: bytes, read_at: Stamp | None = None) -> None:
    """Create or replace a file. It writes through a symbolic link, and keeps the owner and the permissions.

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
                if hasattr(os, "chown"):
                    with suppress(PermissionError):
                        os.chown(draft, status.st_uid, status.st_gid)
                os.chmod(draft, stat.S_IMODE(status.st_mode))
            os.replace(draft, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(draft)
            raise
