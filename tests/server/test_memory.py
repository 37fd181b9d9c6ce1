import gc
import weakref

import pytest

from spv_lsp.server.memory import Collector


class Cycle:
    def __init__(self):
        self.me = self


@pytest.fixture
def collector():
    yield Collector()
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
