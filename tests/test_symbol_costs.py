"""`bench` and `gate` on symbolisers. The planted costs are far beyond any noise."""
import pytest

from helpers import run
from symbol_helpers import plant, write_tool

SMALL = ("--shape", "plain*20")
ONE_ADDRESS = (*SMALL, "--skip", 1, "--count", 1)


def slower_metrics(result):
    return {each["metric"] for each in result.json["comparisons"] if each["verdict"] == "slower"}


@pytest.mark.slow
def test_bench_gives_the_first_answer_further_ones_and_the_peak_of_memory():
    plant(heavy="ballast")
    tool = write_tool('sleep 0.1; exec addr2line "$@"')
    result = run("bench", "heavy", tool, *SMALL, expect=0)
    timings = {(each["subject"], each["window"]): each for each in result.json["timings"]}
    assert set(timings) == {(name, window) for name in ("heavy", tool)
                            for window in ("first", "further")}
    assert timings["heavy", "first"]["peak_bytes"] > 60 << 20 > timings[tool, "first"]["peak_bytes"]
    assert timings[tool, "first"]["ns"] > 5e7 and "first answer" in result.stdout


@pytest.mark.slow
def test_the_gate_fails_a_symboliser_that_is_slower_and_holds_more_memory():
    plant(base="", head="slow-start ballast")
    result = run("gate", "base", "head", *ONE_ADDRESS, "--threshold", "50%", expect=1)
    assert slower_metrics(result) >= {"time", "peak-memory"}


@pytest.mark.slow
def test_the_gate_fails_a_new_fault_beside_a_shared_one():
    plant(base="short-line", head="short-line ascii")
    result = run("gate", "base", "head", "--shape", "line path", "--built-with", "gcc",
                 "--threshold", "90%", expect=1)
    assert {(*each["kinds"], each["shared"]) for each in result.findings} == {
        ("line", True), ("path", False)}
