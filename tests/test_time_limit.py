"""--time runs as much of the plan as fits. No test here asks how long anything took."""
import re

import pytest

from helpers import run
from vm_model import plant

# The whole plan would take this subject hours.
SLOW = "usleep(2000);"


def test_stopping_is_no_gap_and_the_verdict_gives_the_share(tmp_path):
    result = run("check", plant(tmp_path, SLOW), "--time", 2, "--seed", 1, expect=0)
    check = result.json["checks"][0]
    assert 0 < check["cases"] < check["planned"] and not result.json.get("gaps")
    assert re.search(r"\d%", result.stdout.splitlines()[-1])


def test_every_kind_comes_early(tmp_path):
    subject = plant(tmp_path, SLOW, "if (n > 0 && longest_run(f, depth, FC_HIDDEN)) n--;")
    assert run("check", subject, "--time", 2, "--seed", 1, expect=1).findings[0]["kinds"] == [
        "hidden"]


def test_a_plan_that_fits_is_run_whole():
    flags = ("vm/innermost-outward", "--seed", 1, "--exhaustive", 4)
    whole, timed = (run("check", *flags, *more, expect=0).json["checks"][0]
                    for more in ((), ("--time", 600)))
    assert timed["cases"] >= whole["cases"] and "planned" not in timed


def test_a_gate_takes_a_time_too(tmp_path):
    base, head = (plant(tmp_path, SLOW, name=name) for name in ("base.c", "head.c"))
    result = run("gate", base, head, "--time", 4, "--budget", 0.001, "--inconclusive", "pass",
                 expect=0)
    assert re.search(r"^PASS .*\d%", result.stdout, re.MULTILINE)


@pytest.mark.parametrize("seconds", ["0", "-1", "soon", "nan"])
def test_a_bad_time_is_refused(seconds):
    assert "--time" in run("check", "vm/innermost-outward", "--time", seconds, expect=2).stderr
