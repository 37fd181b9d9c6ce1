import gc
import re
import sys
import weakref

import pytest
from lsp_client import Client

from spv_lsp.server.memory import Collector


class Cycle:
    def __init__(self):
        self.me = self


@pytest.fixture
def collector():
    collector = Collector()
    collector.started()
    yield collector
    gc.unfreeze()
    gc.enable()


def garbage(objects):
    cycles = [Cycle() for _ in range(objects)]
    return weakref.ref(cycles[0])


def test_the_garbage_of_edits_goes_at_once(collector):
    dropped = garbage(3_000)
    assert dropped()
    collector.tidy()
    assert not dropped()


def test_what_a_cache_drops_later_goes_too(collector):
    cache = [Cycle() for _ in range(3_000)]
    dropped = weakref.ref(cache[0])
    collector.tidy()
    cache.clear()
    for _ in range(5):
        garbage(3_000)
        collector.tidy()
    assert not dropped()


def test_a_large_document_is_not_walked_until_it_is_closed(collector):
    dropped = garbage(gc.get_freeze_count() + 30_000)
    collector.document_analysed("large")
    garbage(3_000)
    collector.tidy()
    collector.rest()
    assert dropped()
    collector.document_closed("large")
    collector.rest()
    assert not dropped()


def test_nothing_stays_once_all_documents_are_closed(collector):
    dropped = garbage(25_000)
    collector.tidy()
    assert dropped()
    collector.all_closed()
    collector.rest()
    assert not dropped()


def test_garbage_in_bulk_is_bounded_even_without_a_pause(collector):
    rounds = 4 * gc.get_freeze_count() // 100_000 + 2
    dropped = garbage(100_000)
    for _ in range(rounds):
        collector.tidy()
        garbage(100_000)
    assert not dropped()


@pytest.mark.parametrize(("pinned", "prefix", "release"), [(15, "spv", 15), (19, "spirv", 19), ("auto", "spirv", 22)])
def test_only_the_release_in_use_is_read(pinned, prefix, release):
    script = """if True:
        import runpy, sys
        sys.addaudithook(lambda event, args: event == "open" and print(args[0], file=sys.stderr, flush=True))
        runpy.run_module("spv_lsp", run_name="__main__")
    """
    with Client(options={"mlirVersion": pinned}, command=(sys.executable, "-c", script)) as client:
        assert client.open(f"%0 = {prefix}.Constant 1 : i32") == []
        assert re.findall(r"mlir-(\d+)\.jsonl", client.log) == [str(release)]
