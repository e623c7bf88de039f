"""check SUBJECT -- PROGRAM and gate BASE HEAD -- PROGRAM: is the unwinder right in real code?"""
from pathlib import Path

import pytest

from helpers import run
from native_helpers import is_another_distribution, only_x86_64
from program_helpers import build_planted, build_program, places, unwinder

pytestmark = only_x86_64

CALLER = """#include <stdio.h>
long planted(long);
int main(void) { long first = planted(1); printf("%ld\\n", first); return 5; }"""
IN_PLANTED = 'strstr(module, "planted.so")'
AT_MOVE = IN_PLANTED + r' && !memcmp(code, "\x48\x89\xfb", 3)'  # mov %rdi, %rbx
AT_POP = IN_PLANTED + r' && !memcmp(code, "\x5b\xc3", 2)'
IN_CALLEE = IN_PLANTED + r' && !memcmp(code, "\x48\x8d\x47\x01", 4)'
ITS_STATUS = ("--program-status", 5)
SEGFAULT = "*(volatile int *)0"


def program_with(*faults):
    return build_program(CALLER, build_planted(Path("planted.so").resolve(), *faults))


def check(subject, *flags, **options):
    checked = run("check", subject, *flags, *ITS_STATUS, "--", program_with(), **options)
    assert checked.stdout.startswith("2\n")
    assert checked.json["checks"][0]["program_status"] == "exited with code 5"
    return checked


def test_a_sound_unwinder_passes():
    assert check(unwinder(), expect=0).json["checks"][0]["cases"] > 2000


def test_a_fault_at_one_instruction_is_found_and_shown():
    [finding] = check(unwinder(blind=AT_MOVE), expect=1).findings
    assert (finding["function"], finding["places"]) == ("planted", 1)
    assert [each["name"] for each in finding["expected"][:2]] == ["planted", "main"]
    assert finding["actual"][0]["name"] == "main" and "mov" in finding["code"]


@pytest.mark.parametrize("harm, fault, said", [
    (SEGFAULT, "crash", "SIGSEGV"),
    ("(abort(), 0)", "crash", "SIGABRT"),
    ("(exit(0), 0)", "crash", "exit"),
    ("(_exit(0), 0)", "crash", "exit"),
    ("({ for (;;) {} 0; })", "hang", "did not return"),
    ("({ for (;;) pause(); 0; })", "hang", "did not return"),
])
def test_a_death_is_a_finding_and_the_run_goes_on(harm, fault, said):
    checked = check(unwinder(blind=f"{AT_MOVE} ? {harm} : {IN_CALLEE}"), expect=1)
    [death] = [each for each in checked.findings if each["fault"] == fault]
    assert death["function"] == "planted" and said in death["detail"]
    assert {each["function"] for each in checked.findings} == {"planted", "planted_callee"}
    assert checked.json["gaps"] == []


def test_a_crash_that_leaves_the_subjects_lock_taken_is_one_finding():
    subject = unwinder(blind=f"{AT_MOVE} && !pthread_mutex_lock(&lock) && {SEGFAULT}",
                       before="pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock)")
    checked = check(subject, expect=1)
    assert places(checked.findings) == {("crash", "planted.so", "planted")}
    assert checked.json["gaps"] == []


def test_a_write_past_the_buffer_is_found():
    assert "overrun" in check(unwinder(before="out[count] = 0"), "--module", "planted.so",
                              expect=1).faults


@pytest.mark.parametrize("before", ["return 0", "into.count = 8", "into.skip++"])
def test_a_subject_that_is_always_wrong_fails(before):
    check(unwinder(before=before, traits="needs-unwind-tables"), expect=1)


def test_a_crash_where_a_table_is_merely_absent_is_the_subjects():
    checked = run("check", unwinder(blind=f"{AT_MOVE} && {SEGFAULT}"), "--",
                  program_with("NO_TABLE"), expect=1)
    assert places(checked.findings) == {("crash", "planted.so", "planted")}


def test_a_crash_to_which_a_wrong_table_leads_is_the_tables():
    checked = run("check", "native/libgcc", *ITS_STATUS, "--", program_with("WRONG_AT_CALL"),
                  expect=0)
    [fault] = [each for each in checked.json["input_faults"] if "label" not in each]
    assert "leads the subject to a crash" in fault["detail"]


@pytest.mark.parametrize("subject", ["native/frame-pointers", "native/abseil"])
def test_a_walk_by_frame_pointers_is_right_where_there_are_some(subject):
    program = build_program("""#include <pthread.h>
        void *leaf(void *given) { return given; }
        void *middle(void *given) { return leaf(given); }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, middle, middle(0));
            pthread_join(thread, 0);
        }
        """, "-O0")
    checked = run("check", subject, "--module", "program", "--", program, expect=0)
    assert checked.json["checks"][0]["cases"] > 50


def test_each_subject_has_a_run_of_its_own():
    checked = run("check", "native/libgcc", unwinder(blind=AT_MOVE), "libc.so.6:backtrace", "--",
                  program_with(), expect=1)
    assert [each["verdict"] for each in checked.json["checks"]] == ["pass", "fail", "pass"]
    assert checked.stdout.startswith("2\n2\n2\n")


@pytest.mark.parametrize("other", [IN_CALLEE, f"{AT_POP} && {SEGFAULT}"])
def test_a_known_fault_hides_no_other(other):
    check(unwinder(blind=AT_MOVE), "--write-known", "known.json")
    check("./mine.so", "--known", "known.json", expect=0)
    check(unwinder(blind=f"{AT_MOVE} || {other}"), "--known", "known.json", expect=1)


def gate(base, head, *faults, **options):
    return run("gate", unwinder("base.so", **base), unwinder("head.so", **head), "--",
               program_with(*faults), **options)


def test_a_gate_passes_what_both_sides_share():
    gated = gate({"blind": AT_MOVE}, {"blind": AT_MOVE}, expect=0)
    assert [each["shared"] for each in gated.findings] == [True]
    assert "nothing was timed" in gated.stdout and not gated.json["comparisons"]
    assert gate({"blind": AT_MOVE}, {}, expect=0).findings == []


@pytest.mark.parametrize("base, head", [
    ("0", AT_MOVE),
    (AT_MOVE, f"{AT_MOVE} || {AT_POP}"),
    (AT_MOVE, f"{AT_MOVE} && {SEGFAULT}"),
    (f"{AT_MOVE} && {SEGFAULT}", f"{AT_MOVE} ? {SEGFAULT} : {AT_POP}"),
], ids=["new", "beside a shared one", "now a crash", "beside a shared crash"])
def test_a_gate_fails_where_base_was_right(base, head):
    gated = gate({"blind": base}, {"blind": head}, expect=1)
    assert [each["function"] for each in gated.findings if not each.get("shared")] == ["planted"]


def test_a_new_trait_excuses_nothing_in_a_gate():
    gated = run("gate", "native/libgcc", "native/frame-pointers", "--module", "libc.so*", "--",
                program_with(), expect=1)
    assert any("does not excuse it" in each.get("note", "") for each in gated.findings)


def test_a_gate_whose_two_runs_differ_cannot_tell():
    gated = run("gate", unwinder("base.so"), unwinder("head.so"), "--", "mkdir", "once", expect=3)
    assert "exited with code 0 with BASE, but exited with code 1" in gated.json["gaps"][0]


@pytest.mark.skipif(is_another_distribution(), reason="the fault is Debian 12's")
def test_llvms_libunwind_is_blamed_for_its_own_fault_in_gzip():
    Path("text").write_text("words " * 1000)
    checked = run("check", "native/llvm-libunwind", "native/libgcc", "--", "gzip", "-kf", "text",
                  expect=1)
    llvm, libgcc = checked.json["checks"]
    assert llvm["failed"] > 300 and libgcc["verdict"] == "pass"
    assert places(checked.json["input_faults"]) == set()
