"""Remember what `check` found in each file, so that a hook or CI pays only for what changed.

A result is filed under a digest of all that it depends on: the text, the whole resolved configuration, how it is to be
printed, and this program's own files. So nothing is ever invalidated; a change leads to another entry. An entry is
compressed JSON, and never code. One that is damaged, or that another run is still writing, fails zlib's checksum and
counts as missing.
"""

from __future__ import annotations

import json
import os
import sys
import zlib
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import lru_cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from spv_lsp.config.resolver import Configuration
from spv_lsp.devices.device import Device
from spv_lsp.dialect.model import Dialect

_PACKAGE = Path(__file__).parents[1]
# Entries lie in 256 folders, by the start of their key. Each folder is trimmed by itself, which takes no long scan.
MOST_BYTES_IN_A_FOLDER = 512 << 10
_BLOCK = 4096  # the least that a file takes on a disk


@dataclass(frozen=True)
class Cache:
    folder: Path
    program: str = ""  # a digest of this program

    @staticmethod
    def of_user() -> Cache | None:
        """None if the user has no cache folder."""
        folder = _user_folder()
        return Cache(folder, _program_digest(Cache(folder))) if folder else None

    def key(self, text: str, configuration: Configuration, presentation: object) -> str:
        """Every field of the configuration counts, so a new setting is in the key with no change here."""
        dialect = configuration.dialect_file and sha256(configuration.dialect_file.read_bytes()).hexdigest()
        content = sha256(text.encode(errors="surrogatepass")).hexdigest()
        return _digest([self.program, content, configuration, dialect, presentation])

    def load(self, key: str) -> object:
        """None if there is no whole entry."""
        try:
            own_key, value = json.loads(zlib.decompress(self._path(key).read_bytes()))
        except (OSError, zlib.error, ValueError, TypeError):
            return None
        with suppress(OSError):
            os.utime(self._path(key))  # what was used last goes last
        return value if own_key == key else None

    def store(self, key: str, value: object) -> None:
        """A full or read-only disk only makes the next run slower."""
        path = self._path(key)
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # messages quote the user's text
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(zlib.compress(json.dumps([key, value]).encode()))
            _trim(path.parent)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / key[2:]


def _user_folder() -> Path | None:
    if chosen := os.environ.get("SPV_LSP_CACHE_DIR"):
        return Path(chosen, "check")
    usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA", "")}.get(sys.platform, "~/.cache")
    bases = (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser(usual))
    return next((Path(base, "spv-lsp", "check") for base in bases if os.path.isabs(base)), None)


def _trim(folder: Path) -> None:
    room = MOST_BYTES_IN_A_FOLDER
    for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns):
        room -= max(entry.stat().st_size, _BLOCK)
        if room < 0:
            os.unlink(entry)


def _program_digest(cache: Cache) -> str:
    """By content, as a version number stays the same from one commit to the next, and CI installs afresh each time.

    Reading all files takes long, so their digest is itself an entry, under their sizes and times.
    """
    lark = find_spec("lark")
    files = sorted([*_files_under(str(_PACKAGE)), *([lark.origin] if lark and lark.origin else [])])  # with its version
    statuses = [(status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in map(os.stat, files)]
    key = _digest([sys.version, files, statuses])
    digest = cache.load(key)
    if not isinstance(digest, str):
        contents = [(os.path.basename(file), sha256(Path(file).read_bytes()).hexdigest()) for file in files]
        digest = _digest([sys.version, sorted(contents)])
        cache.store(key, digest)
    return digest


def _files_under(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.is_file():
            yield entry.path
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _files_under(entry.path)


def _digest(value: object) -> str:
    return sha256(json.dumps(value, default=_as_json, sort_keys=True).encode()).hexdigest()


def _as_json(value: object) -> object:
    """For what json cannot write by itself. It raises TypeError for a type that would not be told apart."""
    if isinstance(value, Dialect):  # its file's bytes stand for it
        return value.release
    if isinstance(value, Device):
        return _device_digest(value)
    if isinstance(value, Set):
        return sorted(map(_digest, value))
    if isinstance(value, Mapping):
        return dict(value)
    return str(value) if isinstance(value, Path) else _fields_of(value)


@lru_cache(maxsize=1024)
def _device_digest(device: Device) -> str:
    return _digest(_fields_of(device))


def _fields_of(value: object) -> list[object]:
    if not is_dataclass(value):
        raise TypeError(f"the cache's key cannot hold a {type(value).__name__}")
    return [getattr(value, field.name) for field in fields(value)]
