"""These tests run only under scripts/test --targets, which builds what they need."""
import fcntl

import pytest


@pytest.fixture
def own_wine_state(tmp_path_factory):
    """A second cache, which one test at a time has."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if folder.name.startswith("popen-") else folder
    with open(folder / "second-cache.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield {"FRAMECHECK_CACHE": str(folder / "second-cache")}
