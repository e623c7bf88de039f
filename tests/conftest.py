"""Settings for the whole suite. The helpers are in helpers.py."""
import signal

import pytest
from hypothesis import settings

from helpers import PROGRAM

# The same examples on every run, and no deadline for a busy machine to miss.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_addoption(parser) -> None:
    parser.addoption("--exhaustive", action="store_true", help="also run the tests with that mark")


def pytest_collection_modifyitems(config, items) -> None:
    left_out = [item for item in items if item.get_closest_marker("exhaustive")]
    if not config.getoption("exhaustive"):
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


def pytest_sessionstart() -> None:
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup, framecheck would ignore it too.
    if not PROGRAM.exists():
        raise pytest.UsageError(f"{PROGRAM} is not built; run scripts/test, or set FRAMECHECK")


@pytest.fixture(autouse=True)
def with_one_cache_of_programs(tmp_path_factory, monkeypatch):
    """The tests of one run share their compiled stacks, and leave the user's cache alone."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if folder.name.startswith("popen-") else folder
    monkeypatch.setenv("FRAMECHECK_CACHE", str(folder / "cache"))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    """Every test runs in its own tmp_path, so none reads or litters the checkout."""
    monkeypatch.chdir(tmp_path)
