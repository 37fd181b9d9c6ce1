"""Settings for the whole suite."""

import os
import tempfile
from itertools import count

import pytest
from hypothesis import settings

# The same examples on every run and machine, however busy it is, and nothing left behind.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

# No test touches the user's cache of results, nor sees what another test has left.
_CACHES, _cache_numbers = tempfile.TemporaryDirectory(prefix="spv-lsp-caches-"), count()
os.environ["SPV_LSP_CACHE_DIR"] = _CACHES.name


@pytest.fixture(autouse=True)
def _own_cache():
    os.environ["SPV_LSP_CACHE_DIR"] = os.path.join(_CACHES.name, str(next(_cache_numbers)))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `-n`, one process runs all tests of the editors, so that they share one VS Code. The rest go on beside."""
    for item in items:
        if item.path.parent.name == "editors":
            item.add_marker(pytest.mark.xdist_group("editors"))


def fail_if_skipped_in_ci(report):
    """CI installs every tool, so a skip there means that a check has silently stopped running."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        _path, _line, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"{reason}\nWith CI=true, a skipped test is a failure."
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))
