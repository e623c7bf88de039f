"""A short, seeded run of a libFuzzer target. scripts/fuzz runs each for longer."""
import pytest

from helpers import ROOT, execute, need_program


@pytest.mark.exhaustive
def test_the_shape_and_crash_log_parsers_withstand_fuzzing(tmp_path):
    need_program("clang")
    fuzzed = execute(ROOT / "scripts" / "fuzz", "parsers", "-seed=1", "-runs=30000", "-max_len=400",
                     "-max_total_time=15", env={"FRAMECHECK_BUILD": str(tmp_path)}, expect=0)
    assert "DONE" in fuzzed.stderr
