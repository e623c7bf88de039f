"""The pytest plug-in, in a user's suite."""
import json
import sys
from pathlib import Path

from helpers import PROGRAM, ROOT, execute
from saved_results import check, save


def users_pytest(*arguments, program=PROGRAM):
    return execute(sys.executable, "-m", "pytest", "-p", "pytest_framecheck", "-rA", *arguments,
                   env={"PYTHONPATH": str(ROOT / "integrations/pytest"), "FRAMECHECK": str(program),
                        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})


def write_case(name, subject, encoding="utf-8"):
    case = {"format": 1, "shape": "method hidden", "skip": 0, "count": 1,
            "subjects": {subject: "pass"}}
    Path(name).write_text(json.dumps(case), encoding=encoding)


def test_case_files_become_tests_and_other_json_does_not():
    write_case("right.json", "vm/innermost-outward", "utf-8-sig")
    write_case("wrong.json", "vm/ruby-3.0.0")
    Path("broken.case.json").write_text("{")
    Path("package.json").write_text('{"name": "mine", "shape": "round"}')
    Path("settings.json").write_text('{"subjects": {}, "gate": {"cases": [{"shape": "plain"}]}}')
    output = users_pytest().stdout
    assert "2 failed, 1 passed" in output and "PASSED right.json" in output
    assert "missing frame" in output and "broken.case.json: line 1" in output


def test_the_fixture_fails_a_test_unless_everything_held():
    Path("test_mine.py").write_text("""
def test_right(framecheck):
    result = framecheck.check("vm/counted-skip", frames=["method", "cfunc"], exhaustive=3, seed=4)
    assert result.results["seed"] == 4

def test_looking(framecheck):
    result = framecheck.run("check", "vm/ruby-3.0.0", shape="method hidden", skip=0, count=1)
    assert (result.exit_code, result.findings[0]["fault"]) == (1, "missing-frame")

def test_wrong(framecheck):
    framecheck.check("vm/ruby-3.0.0", shape="method hidden")

def test_mistyped(framecheck):
    framecheck.check("vm/counted-skp")
""")
    output = users_pytest().stdout
    assert "2 failed, 2 passed" in output
    assert "FAILED test_mine.py::test_wrong" in output and "did you mean" in output


def test_the_fixture_takes_a_program_and_repeats_the_flags_that_need_it():
    Path("test_mine.py").write_text("""
def test_it(framecheck):
    result = framecheck.check(module=["libc.so*", "echo"], program=["echo", "--json", "a b"])
    [check] = result.results["checks"]
    assert len(check["modules"]) == 2 and "--json a b" in result.report
""")
    assert "1 passed" in users_pytest().stdout


def test_a_pass_that_left_something_out_says_so():
    save("part.json", checks=[check()], omissions=[{"subject": "mine.c", "what": "deep stacks"}])
    save("whole.json", checks=[check()])
    Path("test_mine.py").write_text("""
def test_part(framecheck):
    assert framecheck.run("report", "part.json").require_pass().left_out == ["deep stacks"]

def test_whole(framecheck):
    assert framecheck.run("report", "whole.json").require_pass().left_out == []
""")
    output = users_pytest().stdout
    assert "2 passed" in output and "test_whole: PASS" not in output
    assert "test_part: PASS  10 cases checked on 1 subject; left out: deep stacks\n" in output


def test_a_missing_program_fails_rather_than_skips():
    write_case("right.json", "vm/innermost-outward")
    result = users_pytest(program="/no/such/framecheck")
    assert result.code == 1 and "cannot find /no/such/framecheck" in result.stdout
