"""The symbols in the .mlir files of the workspace folders, gathered a little at a time."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from spv_lsp.ide.workspace_symbols import Symbol, scan_symbols
from spv_lsp.text.decoding import NotText, decode

SECONDS_PER_REQUEST = 0.25
MOST_FILES = 20_000
LARGEST_FILE = 16 << 20
_SKIPPED_FOLDERS = ("node_modules", "__pycache__")


class SymbolFiles:
    """Each request walks on for a while. A small workspace is walked whole every time, and a large one in turns."""

    def __init__(self) -> None:
        self.symbols: dict[str, list[Symbol]] = {}  # by path
        self._stamps: dict[str, tuple[int, int]] = {}
        self._folders: list[Path] = []
        self._walk: Iterator[None] | None = None

    def refresh(self, folders: list[Path], seconds: float = SECONDS_PER_REQUEST) -> None:
        if folders != self._folders:
            self.symbols, self._stamps, self._folders, self._walk = {}, {}, folders, None
        deadline = time.monotonic() + seconds
        self._walk = self._walk or self._visit_all()
        for _ in self._walk:
            if time.monotonic() >= deadline:
                return
        self._walk = None

    def _visit_all(self) -> Iterator[None]:
        seen: set[str] = set()
        for top in self._folders:
            for folder, folders, names in os.walk(top):
                folders[:] = sorted(name for name in folders if name[0] != "." and name not in _SKIPPED_FOLDERS)
                for name in names:
                    if name.lower().endswith(".mlir") and name[0] != "." and len(seen) < MOST_FILES:
                        seen.add(path := os.path.join(folder, name))
                        self._visit(path)
                        yield
                yield
        for path in self._stamps.keys() - seen:
            del self._stamps[path], self.symbols[path]

    def _visit(self, path: str) -> None:
        stamp, symbols = (0, 0), []
        try:
            status = os.stat(path)
            stamp = status.st_mtime_ns, status.st_size
            if self._stamps.get(path) == stamp:
                return
            if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_FILE:  # reading a named pipe would hang
                symbols = scan_symbols(decode(Path(path).read_bytes()).text)
        except (OSError, NotText):  # such a file has no symbols, and is no reason to fail a search
            pass
        self._stamps[path], self.symbols[path] = stamp, symbols
