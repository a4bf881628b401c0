import gc

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="module")
def _frozen_heap():
    """Spare each full collection the libraries and test data that earlier files have loaded."""
    gc.collect()
    gc.freeze()


def pytest_collection_modifyitems(items):
    """Each fuzz run searches the heap, so those go first, while it is small."""
    items.sort(key=lambda item: "fuzz" not in item.nodeid.partition("::")[0])


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if a test is skipped, as for a missing program")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("no_skips") and reporter.stats.get("skipped"):
        reporter.write_line("\n--no-skips: the run fails, since tests were skipped", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
