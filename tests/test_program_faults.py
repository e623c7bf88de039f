"""check SUBJECT -- PROGRAM, at the program's own faults and inside its signal handlers."""
from pathlib import Path

import pytest

from helpers import compile_library, run
from native_helpers import only_x86_64
from program_helpers import PROGRAMS, build_planted, build_program, places, unwinder

pytestmark = only_x86_64

# Everything has run once, on an ordinary stack and in the handler, before the fault comes.
CRASHES = """#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
static sigjmp_buf escape;
static void on_fault(int number) { printf("signal %d\\n", number); siglongjmp(escape, 1); }
static void fine(void) {}
void (*volatile callback)(void) = fine;
int *volatile pointer = &(int){0};
__attribute__((noinline)) void dispatch(void) { callback(); ++*pointer; }
int main(void) {
    signal(SIGSEGV, on_fault);
    for (volatile int round = 0; round < 3; round++)
        if (!sigsetjmp(escape, 1)) {
            if (round == 2)
                BREAK;
            dispatch();
            raise(SIGSEGV);
        }
}"""
NULL_CALL, WILD_CALL, BAD_ACCESS = "callback = 0", "callback = (void *)&escape", "pointer = 0"


def crashing(statement):
    """The padding avoids a fault of libunwind where a return address is also a function's start."""
    return build_program(CRASHES, f"-DBREAK={statement}", "-fno-omit-frame-pointer",
                         "-falign-functions=256")


@pytest.mark.parametrize("subject, statement", [("libunwind.so.8:unw_backtrace", NULL_CALL),
                                                ("native/libgcc", NULL_CALL),
                                                ("native/libgcc", WILD_CALL)])
def test_losing_the_callers_of_a_bad_call_is_one_finding_at_that_call(subject, statement):
    checked = run("check", subject, "--", crashing(statement), expect=1)
    assert [each["function"] for each in checked.findings] == ["dispatch"]
    assert "no code" in checked.findings[0]["detail"]
    assert places(checked.json["input_faults"]) == set()


def test_an_unwinder_that_gets_past_a_bad_call_passes():
    subject = compile_library(PROGRAMS / "careful.c", Path("careful.so").resolve(), "-lunwind")
    run("check", subject, "--module", "program", "--", crashing(NULL_CALL), expect=0)


@pytest.mark.parametrize("subject, statement", [("native/libgcc", BAD_ACCESS),
                                                ("native/libunwind-step", BAD_ACCESS),
                                                ("native/frame-pointers", NULL_CALL)])
def test_a_sound_unwinder_passes_at_a_fault_and_in_its_handler(subject, statement):
    checked = run("check", subject, "--", crashing(statement), expect=0)
    assert checked.stdout.startswith("signal 11\n" * 3)
    assert places(checked.json["input_faults"]) == set()


def test_an_instruction_that_has_passed_is_checked_again_when_it_faults():
    program = build_program(CRASHES, f"-DBREAK={BAD_ACCESS}", "-rdynamic")
    subject = unwinder(blind="({ extern char dispatch[] __attribute__((weak)), "
                       "*pointer __attribute__((weak)); "
                       "(char *)code - dispatch < 32UL && !pointer; })")
    found = run("check", subject, "--module", "program", "--", program, expect=1).findings
    assert "dispatch" in {each["function"] for each in found}


def test_code_that_has_passed_is_checked_again_inside_a_handler():
    program = build_program("""#include <signal.h>
        long planted(long);
        volatile int in_handler;
        static void handler(int number) { in_handler = 1; planted(number); in_handler = 0; }
        int main(void) { planted(1); signal(SIGUSR1, handler); return raise(SIGUSR1); }""",
                            build_planted(Path("planted.so").resolve()), "-rdynamic")
    subject = unwinder(blind='strstr(module, "planted.so") && '
                       "({ extern int in_handler __attribute__((weak)); in_handler; })")
    found = run("check", subject, "--module", "planted.so", "--", program, expect=1).findings
    assert "planted" in {each["function"] for each in found}
