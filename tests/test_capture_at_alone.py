"""A plug-in that exports only framecheck_capture_at is a subject like any other."""
from pathlib import Path

import pytest

from helpers import ROOT, compile_library, execute, run, write_plugin
from native_helpers import WHOLE_BACKTRACE, check_shape, only_x86_64
from program_helpers import build_program

pytestmark = only_x86_64

SOURCE = f"""#include <stdlib.h>
#define framecheck_capture hidden_capture
#define framecheck_capture_at sound_capture_at
#include "{ROOT}/algorithms/native/libunwind-step.c"
#undef framecheck_capture_at
size_t framecheck_capture_at(const ucontext_t *at, void **out, size_t skip, size_t count) {{
    %s;
    return sound_capture_at(at, out, skip, count);
}}"""


def plugin(fault="", name="mine.so"):
    built = compile_library(write_plugin(Path(), SOURCE % fault), Path(name).resolve(),
                            "-D_GNU_SOURCE", "-lunwind")
    assert "framecheck_capture\n" not in execute("nm", "--dynamic", built, expect=0).stdout
    return built


@pytest.mark.parametrize("api", ["call", "every-instruction", "sampled-spinning"])
def test_it_is_judged_by_each_method(api):
    check_shape(plugin(), "plain vla", "--api", api, expect=0)
    check_shape(plugin("skip++"), "plain vla", "--api", api, expect=1)


def test_its_windows_are_judged():
    found = run("check", plugin("skip += skip == 2"), "--shape", "plain*4", expect=1).findings
    assert {each["skip"] for each in found} == {2}


def test_its_safety_is_judged():
    checked = check_shape(plugin("void *volatile held = malloc(1); free(held)"), "plain",
                          "--api", "safety", expect=1)
    assert any(frame["name"] == "framecheck_capture_at" for each in checked.findings
               if each["fault"] == "allocates" for frame in each["where"][:3])


def test_it_is_timed():
    slow = plugin("for (volatile int i = 0; i < 100000; i++) {}", "slow.so")
    gated = run("gate", plugin(), slow, "--shape", "plain", *WHOLE_BACKTRACE, expect=1)
    assert not gated.findings


def test_it_is_judged_in_a_program():
    program = build_program("int main(void) { return 0; }")
    command = ("--module", "program", "--", program)
    assert run("check", plugin(), *command, expect=0).json["checks"][0]["cases"] > 0
    run("check", plugin("skip++"), *command, expect=1)
