"""bench: what is counted is exact, and what is timed is only held to planted, gross differences."""
import json
from pathlib import Path

import pytest

from costs import ONE_CASE, costly, only
from helpers import need_program, run

NO_HYPERFINE = {"PATH": "/nonexistent"}


def bench(*arguments, expect=0):
    return run("bench", *arguments, expect=expect, env=NO_HYPERFINE)


def test_the_top_window_is_flat_only_for_the_outward_walk():
    result = bench("vm/innermost-outward", "vm/full-then-slice", "vm/counted-skip",
                   "--skip", 1, "--count", 1)
    assert {row["subject"]: row["growth"] for row in result.json["growths"]} == {
        "vm/innermost-outward": "constant", "vm/full-then-slice": "linear",
        "vm/counted-skip": "linear"}
    timings = result.json["timings"]
    assert {row["depth"] for row in timings} == {10, 100, 1000, 10000, 100000}
    for row in timings:
        allocates = row["subject"] == "vm/full-then-slice"
        wanted = (1, 8 * row["depth"]) if allocates else (0, 0)
        assert (row["allocations"], row["bytes"]) == wanted
    assert "constant" in result.stdout and "100,000" in result.stdout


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
    subjects = [costly("quick"), costly("slow", "spin(50000)"), costly("also-slow", "spin(50000)")]
    rows = bench(*subjects, *ONE_CASE).json["timings"]
    assert rows[0]["rank"] == 1 and not rows[0].get("tied")
    overlap = rows[1]["ns_low"] <= rows[2]["ns_high"] and rows[2]["ns_low"] <= rows[1]["ns_high"]
    assert sorted(row["rank"] for row in rows[1:]) == ([2, 2] if overlap else [2, 3])
    assert all(bool(row.get("tied")) == overlap for row in rows[1:])


def test_the_first_call_is_apart_from_the_warm_ones():
    row = only(bench(costly("mine", "if (calls == 1) usleep(20000)"), *ONE_CASE).json["timings"])
    assert row["first_ns"] > 1.5e7 > 100 * row["ns"]


def test_the_tail_shows_what_the_median_hides():
    row = only(bench(costly("mine", "if (calls % 20 == 0) usleep(100)"), *ONE_CASE).json["timings"])
    assert row["max_ns"] >= row["p99_ns"] >= 1e5 > row["median_ns"]
    assert row["timer_ns"] > 0


def test_threads_show_a_shared_lock():
    holds = "pthread_mutex_lock(&lock); usleep(1000); pthread_mutex_unlock(&lock)"
    rows = bench(costly("mine", holds), *ONE_CASE, "--threads", 6).json["timings"]
    assert [row["threads"] for row in rows] == [1, 2, 4, 6]
    assert rows[-1]["ns"] > 1.5 * rows[0]["ns_low"]


def test_hyperfine_sees_what_a_whole_process_pays():
    need_program("hyperfine")
    library = costly("it's mine", "if (calls == 1) usleep(60000)")
    row = only(run("bench", library, *ONE_CASE, expect=0).json["timings"])
    assert row["process_ns"] > 3e7 and row["bare_process_ns"] > 0


def test_without_hyperfine_only_its_figure_is_missing():
    result = bench("vm/counted-skip", *ONE_CASE)
    assert "process_ns" not in only(result.json["timings"])
    assert "hyperfine is not on PATH" in result.stdout


def test_depth_stops_rising_where_a_capture_is_too_dear():
    result = bench(costly("mine", "spin(depth * depth)"), "--skip", 1, "--count", 1)
    assert only(result.json["growths"])["growth"] == "quadratic"
    assert "not timed beyond depth" in result.stdout


def test_google_benchmark_export_holds_the_right_answers():
    result = bench("vm/*", "--shape", "method hidden", "--count", 1, "--benchmark-json", "b.json")
    exported = json.loads(Path("b.json").read_text())["benchmarks"]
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
