"""bench: counts are exact, and so are times, which come from a fake clock."""
import json
import os
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest

from costs import ONE_CASE, costly, omissions, only, timed
from helpers import compile_library, need_program, run

NO_HYPERFINE = {"PATH": "/nonexistent"}


def bench(*arguments, expect=0):
    return timed("bench", *arguments, expect=expect, env=NO_HYPERFINE)


def about(ns):
    """Reading the fake clock takes 20 ns, which a short loop does not hide altogether."""
    return pytest.approx(ns, rel=0.01)


@pytest.mark.parametrize("before, growth, exponent", [
    ("", "constant", 0), ("compute(depth < 100000 ? 898 : 1798)", "constant", 0.279),
    ("compute(depth < 100000 ? 898 : 1998)", "sublinear", 0.322),
    ("compute(10 * depth)", "linear", 1)])
def test_growth_is_read_between_the_two_deepest_stacks(before, growth, exponent):
    result = bench(costly("mine", before), "--skip", 1, "--count", 1)
    row = only(result.json["growths"])
    assert (row["growth"], row["exponent"]) == (growth, pytest.approx(exponent, abs=0.002))
    assert [row["depth"] for row in result.json["timings"]] == [10, 100, 1000, 10000, 100000]
    assert growth in result.stdout and "100,000" in result.stdout


def test_only_full_then_slice_allocates():
    result = bench("vm/innermost-outward", "vm/full-then-slice", "vm/counted-skip", *ONE_CASE)
    assert [(row["allocations"], row["bytes"]) for row in result.json["timings"]] == [
        (0, 0), (1, 8 * 20), (0, 0)]


def test_the_default_is_three_windows():
    result = bench("vm/innermost-outward", "--shape", "method*50")
    assert [(row["window"], row["skip"], row["count"]) for row in result.json["timings"]] == [
        ("top", 1, 1), ("middle", 20, 5), ("all", 0, None)]


@pytest.mark.parametrize("before, allocations, size", [
    ("block = calloc(3, 8); block = realloc(block, 100); free(block)", 2, 124),
    ("free(block = aligned_alloc(64, 128))", 1, 128),
    ("munmap(mmap(0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096)", 1, 4096),
    ("if (calls == 1) block = malloc(9)", 0, 0)])
def test_allocations_of_a_warm_capture(before, allocations, size):
    row = only(bench(costly("mine", before), *ONE_CASE).json["timings"])
    assert (row["allocations"], row["bytes"]) == (allocations, size)


NEWS = """
#include <new>
struct alignas(64) wide { char bytes[64]; };
extern "C" void use_new() {
    static void *volatile kept;
    delete static_cast<int *>(kept = new int);
    delete[] static_cast<char *>(kept = new (std::nothrow) char[100]);
    delete static_cast<wide *>(kept = new wide);
    delete[] static_cast<wide *>(kept = new (std::nothrow) wide[2]);
}
"""


@pytest.mark.parametrize("preload, flags", [("", ()), ("", ("-static-libstdc++",)),
                                            ("libtcmalloc_minimal.so.4", ())])
def test_operator_new_is_counted_once_whoever_provides_it(preload, flags):
    if preload and not find_library("tcmalloc_minimal"):
        pytest.skip("tcmalloc is not installed")
    Path("news.cc").write_text(NEWS)
    news = compile_library(Path("news.cc"), Path.cwd() / "news.so", *flags, compiler="c++")
    mine = {"subject": str(costly("mine", "void use_new(void); use_new()", news)),
            "environment": {"LD_PRELOAD": preload}}
    Path("framecheck.json").write_text(json.dumps({"subjects": {"mine": mine}}))
    row = only(bench("mine", *ONE_CASE).json["timings"])
    assert (row["allocations"], row["bytes"]) == (4, 4 + 100 + 64 + 128)


def test_google_benchmark_takes_no_flag_from_the_environment():
    Path("precious").write_text("mine")
    flags = {"BENCHMARK_OUT": "precious", "BENCHMARK_LIST_TESTS": "1", "BENCHMARK_DRY_RUN": "1",
             "BENCHMARK_FILTER": "none", "BENCHMARK_DISPLAY_AGGREGATES_ONLY": "1"}
    result = timed("bench", costly("mine"), *ONE_CASE, env={**flags, **NO_HYPERFINE}, expect=0)
    assert only(result.json["timings"])["ns"] == about(140)
    assert Path("precious").read_text() == "mine"


def test_a_wrong_answer_is_marked_and_never_ranked():
    result = bench("vm/*", "--shape", "(method cfunc hidden method)*2",
                   "--skip", 1, "--count", 1)
    rows = {row["subject"]: row for row in result.json["timings"]}
    wrong = {name for name, row in rows.items() if "wrong" in row}
    assert wrong == {"vm/ruby-3.0.0", "vm/ruby-3.0-first-fix", "vm/ruby-3.0.1"}
    assert all(bool(row.get("rank")) == (name not in wrong) for name, row in rows.items())
    assert "wrong: missing frame" in result.stdout


def test_a_named_subject_with_a_wrong_answer_fails():
    result = bench("vm/ruby-3.0.0", "--shape", "method hidden", "--count", 1, expect=1)
    assert result.faults == {"missing-frame"}


@pytest.mark.parametrize("before, fault", [("if (calls > 2) return 0", "missing-frame"),
                                           ("if (calls > 2) abort()", "crash")])
def test_an_answer_that_goes_wrong_once_warm_is_marked(before, fault):
    result = bench(costly("mine", before), *ONE_CASE, expect=1)
    assert only(result.json["timings"])["wrong"] == fault


def test_ranks_follow_the_intervals():
    subjects = [costly("quick"), costly("slow", "compute(5000)"), costly("same", "compute(5000)")]
    rows = bench(*subjects, *ONE_CASE).json["timings"]
    assert [(row["ns"], row["rank"], bool(row.get("tied"))) for row in rows] == [
        (about(140), 1, False), (about(5140), 2, True), (about(5140), 2, True)]


def test_the_first_call_is_apart_from_the_warm_ones():
    row = only(bench(costly("mine", "if (calls == 1) compute(2e7)"), *ONE_CASE).json["timings"])
    assert (row["first_ns"], row["ns"]) == (about(2e7), about(140))


def test_the_tail_shows_what_the_median_hides():
    row = only(bench(costly("mine", "if (calls % 9 == 0) compute(1e5)"), *ONE_CASE).json["timings"])
    assert (row["timer_ns"], row["median_ns"]) == (20, 160)
    assert row["max_ns"] == row["p99_ns"] == 100160


def test_threads_are_timed_while_all_of_them_capture():
    crowded = "if (calls == 1) threads++; compute(10000 * threads - 140)"
    rows = bench(costly("mine", crowded), *ONE_CASE, "--threads", 6).json["timings"]
    assert [(row["threads"], row["ns"]) for row in rows] == [
        (threads, about(10000 * threads)) for threads in (1, 2, 4, 6)]


def test_hyperfine_times_a_whole_process():
    need_program("hyperfine")
    row = only(run("bench", costly("it's mine"), *ONE_CASE, expect=0).json["timings"])
    assert row["bare_process_ns"] > 0 and {"process_ns", "process_error_ns"} <= set(row)


# Says that a command took 1 ms, and 5 ms more for each line that it printed.
FAKE_HYPERFINE = """
import json, shlex, subprocess, sys
export, *commands = sys.argv[sys.argv.index("--export-json") + 1:]
lines = [subprocess.check_output(shlex.split(each)).count(b"captured") for each in commands]
json.dump({"results": [{"min": 0.001 + 0.005 * count} for count in lines]}, open(export, "w"))
"""


def test_a_whole_process_captures_once_and_its_baseline_never():
    Path("hyperfine").write_text(f"#!{sys.executable}{FAKE_HYPERFINE}")
    Path("hyperfine").chmod(0o755)
    library = costly("mine", 'if (calls < 3) puts("captured")')
    result = timed("bench", library, *ONE_CASE, env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"},
                   expect=0)
    row = only(result.json["timings"])
    assert (row["bare_process_ns"], row["process_ns"]) == (about(1e6), about(5e6))


def test_without_hyperfine_only_its_figure_is_missing():
    result = bench("vm/counted-skip", *ONE_CASE)
    assert "process_ns" not in only(result.json["timings"])
    assert "hyperfine is not on PATH" in result.stdout


def test_depth_stops_rising_where_a_capture_is_too_slow():
    result = bench(costly("mine", "compute(depth * depth)"), "--skip", 1, "--count", 1)
    assert only(result.json["growths"])["growth"] == "quadratic"
    assert "not timed beyond depth" in result.stdout
    assert "timing beyond depth 1000" in omissions(result)


def test_google_benchmark_export_holds_the_right_answers():
    result = bench("vm/*", "--shape", "method hidden", "--count", 1, "--benchmark-json", "b.json")
    export = json.loads(Path("b.json").read_text())
    assert export["context"]["caches"] == []  # Bencher refuses a file without this list.
    exported = export["benchmarks"]
    right = [row for row in result.json["timings"] if "wrong" not in row]
    assert 4 <= len(exported) == len(right) < 7
    for run_row, row in zip(exported, right):
        assert run_row["name"] == f"{row['subject']}/method hidden/skip:0/count:1"
        assert run_row["real_time"] == pytest.approx(row["ns"], rel=1e-4)
        assert (run_row["run_type"], run_row["time_unit"]) == ("iteration", "ns")
        assert run_row["iterations"] > 0


@pytest.mark.parametrize("arguments, cause", [
    (("--shape", "methd"), "method"), (("--threads", 0), "--threads"),
    (("--threads", 100000), "--threads"), (("--api", "nope"), "nope")])
def test_bad_input(arguments, cause):
    assert cause in bench("vm/counted-skip", *arguments, expect=2).stderr
