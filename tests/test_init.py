"""`framecheck init` writes a plug-in to start from."""
import shlex
from pathlib import Path

import pytest

from helpers import need_program, run


@pytest.mark.parametrize("family", ["vm", "native"])
def test_the_starter_passes_a_check(family):
    run("init", family, expect=0)
    [check] = run("check", "capture.c", "--seed", 1, expect=0).json["checks"]
    assert check["family"] == family and check["cases"] > 1000


def test_the_symbols_starter_passes_a_check():
    run("init", "symbols", expect=0)
    for built_with in "O2 cxx", "debuglink", "stripped":
        result = run("check", "capture.c", "--built-with", built_with, "--shape",
                     "static library cold inline last", expect=0)
        assert result.json["checks"][0]["family"] == "symbols"


def test_the_starter_of_a_tool_passes_a_check():
    need_program("eu-stack")
    for path in [], ["my settings.json"]:
        said = run("init", "tool", *path, expect=0).stdout
        command = shlex.split(said.partition("Next: framecheck")[2])
        assert run(*command, "--shape", "plain signal", expect=0).json["checks"][0]["cases"]
    assert "exists" in run("init", "tool", expect=2).stderr


def test_no_file_is_overwritten():
    Path("capture.c").write_text("mine")
    assert "exists" in run("init", "vm", expect=2).stderr
    assert Path("capture.c").read_text() == "mine"


def test_a_mistyped_family_gets_a_suggestion():
    assert "did you mean 'native'" in run("init", "natve", expect=2).stderr
    assert not any(Path().iterdir())
