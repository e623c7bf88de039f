"""The steps of action.yml, run as a runner would run them. GitHub itself is not involved."""
import os
import re
import shutil
from pathlib import Path

import pytest

from costs import ONE_CASE
from helpers import BUILD, ROOT, execute, need_program

ACTION = (ROOT / "action.yml").read_text()
FLAGS = " ".join(f"'{word}'" for word in (*ONE_CASE, "--budget", 0.001, "--inconclusive", "pass"))


def git(*words):
    return execute(need_program("git"), "-c", "user.name=test", "-c", "user.email=test@invalid",
                   *words, expect=0).stdout.strip()


@pytest.fixture
def job(tmp_path):
    """A shallow checkout whose change allocates, with framecheck restored from the cache."""
    git("init", "--quiet", "origin")
    for algorithm in ("innermost-outward", "full-then-slice"):
        shutil.copy(ROOT / f"algorithms/vm/{algorithm}.c", "origin/my capture.c")
        git("-C", "origin", "add", ".")
        git("-C", "origin", "commit", "--quiet", "--message", algorithm)
    git("clone", "--quiet", "--depth=1", (tmp_path / "origin").as_uri(), "workspace")
    os.chdir("workspace")
    files = ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")
    variables = {"GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(tmp_path / "runner"),
                 **{name: str(tmp_path / name) for name in files}}
    commands = {command.split()[-1]: command for command in re.findall(r"run: '(.*)'", ACTION)}

    def step(name, expect=0, **inputs):
        given = {"SUBJECT": "my capture.c", "BUILD": "", "HEAD": "HEAD", "ARGUMENTS": FLAGS,
                 "BASE": git("-C", "../origin", "rev-parse", "HEAD~"), **inputs}
        assert set(re.findall(r"GATE_(\w+): ", ACTION)) == set(given)
        return execute("bash", "-ec", commands[name], expect=expect,
                       env={**variables, **{f"GATE_{key}": value for key, value in given.items()}})

    step("locate")
    outputs = dict(line.split("=", 1) for line in Path("../GITHUB_OUTPUT").read_text().splitlines())
    assert set(re.findall(r"steps\.locate\.outputs\.(\w+)", ACTION)) == set(outputs)
    execute("cmake", "--install", BUILD, "--prefix", outputs["prefix"], expect=0)
    step("install")
    return step


def summary():
    return Path("../GITHUB_STEP_SUMMARY").read_text()


def test_a_regression_fails_the_job_and_is_in_its_summary(job):
    job("gate", expect=1)
    assert "FAIL" in summary() and "allocations" in summary()
    assert (Path(Path("../GITHUB_PATH").read_text().strip()) / "framecheck").exists()
    job("gate", BASE="HEAD", BUILD="test -f 'my capture.c'")
    assert "PASS" in summary()


def test_inputs_stay_text_and_bad_ones_do_not_pass(job):
    job("gate", ARGUMENTS="$(touch ran) `touch ran`", expect=2)
    assert not Path("ran").exists() and "no report" in summary()
    assert "'base'" in job("gate", BASE="0" * 40, expect=2).stderr
    assert job("gate", ARGUMENTS="--shape 'method", expect=None).code != 0
