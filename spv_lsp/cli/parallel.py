"""Do the same work on many files with all cores, and get the results in order."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

from spv_lsp.cli.files import STDIN, FileError

_Result = TypeVar("_Result")

_BYTES_WORTH_A_PROCESS = 50_000
_SHARE_TO_START_FIRST = 0.1  # of one worker's load. If such a file came last, the other workers would wait for it.
_OBJECTS_WORTH_A_COLLECTION = 500_000  # about 60 MB


def map_files(work: Callable[[str], _Result], names: Sequence[str]) -> Generator[_Result | FileError, None, None]:
    """`work(name)` for each name, or the FileError that it raised. A crash in one file is a FileError too.

    `work` and its results must be picklable. Close the generator (`contextlib.closing`) to stop the workers.
    """
    gc.disable()  # an analysis makes objects that all live until its end, and the collector would walk them in vain
    gc.freeze()
    guarded: Callable[[str], _Result | FileError] = partial(_guarded, work)
    sizes = {name: os.path.getsize(name) for name in names if name != STDIN and os.path.isfile(name)}
    workers = min(_cores(), len(sizes), sum(sizes.values()) // _BYTES_WORTH_A_PROCESS)
    if workers < 2:
        yield from map(guarded, names)
        return
    from spv_lsp.analysis import warm_up
    from spv_lsp.cli.workers import Workers  # multiprocessing is slow to import, and most runs have one file

    warm_up()
    # Only regular files go to the workers, which could not read this process's pipes.
    large = sum(sizes.values()) / workers * _SHARE_TO_START_FIRST
    with closing(Workers(guarded, sorted(sizes, key=lambda name: sizes[name] < large))) as pool:
        pool.start(workers)
        for name in names:
            yield pool.result(name) if name in sizes else guarded(name)


def _guarded(work: Callable[[str], _Result], name: str) -> _Result | FileError:
    try:
        return work(name)
    except FileError as error:
        return error
    except MemoryError:
        return FileError(name, "not enough memory for this file")
    except Exception as error:
        if name == STDIN and isinstance(error, OSError):  # its new text did not fit on standard output
            raise
        return FileError(name, f"spv-lsp failed on this file, which is its own fault: {error!r}")
    finally:
        if gc.get_count()[0] > _OBJECTS_WORTH_A_COLLECTION:
            gc.collect()


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # the most workers that Windows allows
