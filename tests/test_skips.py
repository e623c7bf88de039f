"""In CI, a test may not be skipped for want of something that CI should have."""
import shutil
import sys
from pathlib import Path

import pytest

from helpers import PROGRAM, ROOT, execute

TESTS = """import pytest
from helpers import even_in_ci, need_program
def test_program(): need_program("no-such-program")
def test_xfail(): pytest.xfail("listed for another release")
@pytest.mark.skipif(True, reason="another distribution")
def test_mark(): pass
def test_allowed(): pytest.skip(even_in_ci("not root"))
"""


@pytest.mark.parametrize("ci, code, summary", [("", 0, "3 skipped, 1 xfailed"),
                                               ("true", 1, "2 failed, 1 skipped, 1 error")])
def test_a_skip_is_a_failure_in_ci_only(ci, code, summary):
    for name in "conftest.py", "helpers.py":
        shutil.copy(ROOT / "tests" / name, name)
    Path("test_mine.py").write_text(TESTS)
    assert summary in execute(sys.executable, "-m", "pytest", "-q", "-p", "no:framecheck",
                              env={"CI": ci, "FRAMECHECK": str(PROGRAM)}, expect=code).stdout
