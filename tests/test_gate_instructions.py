"""Counting the instructions of native subjects. test_gate.py counts those of VM subjects."""
import pytest

from helpers import need_program, run
from native_helpers import WHOLE_BACKTRACE


@pytest.mark.parametrize("base, head, verdict", [
    ("native/libgcc", "native/libgcc", "same"),
    ("native/frame-pointers", "native/libgcc", "slower")])
def test_the_instructions_of_a_native_subject_are_counted(base, head, verdict):
    need_program("valgrind")
    result = run("gate", base, head, "--metric", "instructions", "--shape", "plain*10",
                 *WHOLE_BACKTRACE, expect=int(verdict != "same"))
    [row] = result.json["comparisons"]
    assert row["verdict"] == verdict and row["head_value"] > 1000
