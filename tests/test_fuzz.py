"""A short, seeded run of the libFuzzer target. docs/install.md says how to run it for longer."""
import pytest

from helpers import ROOT, execute, need_program

SOURCES = ["tests/fuzz/parsers.c", "harness/supervisor/crash_log/crash_log.c", "harness/core/shapes/*.c",
           "support/*.c"]


@pytest.mark.slow
def test_the_shape_and_crash_log_parsers_withstand_fuzzing(tmp_path):
    execute(need_program("clang"), "-g", "-O1", "-D_GNU_SOURCE", "-fno-sanitize-recover=all",
            "-fsanitize=fuzzer,address,undefined", "-I.", "-Iinclude", "-Iharness", "-o",
            tmp_path / "fuzzer", *(path for pattern in SOURCES for path in ROOT.glob(pattern)),
            cwd=ROOT, expect=0)
    (tmp_path / "corpus").mkdir()
    fuzzed = execute("./fuzzer", "-seed=1", "-runs=30000", "-max_len=400", "-max_total_time=15",
                     "corpus", ROOT / "tests/fuzz/seeds", expect=0)
    assert "DONE" in fuzzed.stderr
