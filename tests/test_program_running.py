"""Starting, stopping and reporting on a user's program."""
import json
import os
import signal
import subprocess
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from helpers import PROGRAM, SANITIZER_SETTINGS, even_in_ci, execute, run
from native_helpers import only_x86_64
from program_helpers import PROGRAMS, build_program, check_tables, places

pytestmark = only_x86_64

EMPTY = "int main(void) { return 0; }"
FAULTY = ("-DLATE_ROW", PROGRAMS / "planted.S")
WRONG = {("wrong-table", "program", "planted")}
STAYS = """#include <signal.h>
#include <stdio.h>
#include <unistd.h>
long planted(long);
int main(void) {
    planted(1);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    if (fork() == 0) {
        setsid();
        printf("%d %d\\n", getppid(), getpid());
        fflush(stdout);
    }
    for (;;)
        pause();
}"""


def is_running(process):
    return Path(f"/proc/{process}").exists()


@pytest.mark.parametrize("words, said", [
    (["--module", "*", "--", "no-such-program"], "no such program"),
    (["--module", "*", "--", "/etc/passwd"], "not a program"),
    (["--module", "*", "--", "/"], "not a program"),
    (["--module", "*"], "--module"),
    (["--module", "*", "--"], "--module"),
    (["--module", "/lib/libc.so.6", "--", "true"], "without its folder"),
    (["vm/counted-skip", "--", "true"], "native"),
    (["native/libgcc", "--shape", "plain", "--", "true"], "--shape"),
    (["native/libgcc", "--safety", "--", "true"], "--safety"),
    (["native/libgcc", "--save-case", "a.json", "--", "true"], "--save-case"),
])
def test_bad_usage_names_its_cause(words, said):
    assert said in run("check", *words, expect=2).stderr


def test_two_dashes_alone_still_end_the_flags():
    checked = run("check", "--shape", "method", "--", "vm/counted-skip", expect=0)
    assert checked.json["checks"][0]["subject"] == "vm/counted-skip"


def test_the_words_are_passed_as_they_are():
    words = ["$HOME", "a b", "*", "--json", "--", "", "é\n"]
    checked = execute(PROGRAM, "check", "--module", "*", "--", "printf", "[%s]", *words, expect=0)
    assert checked.stdout.startswith("".join(f"[{each}]" for each in words))


def test_the_program_inherits_ignored_signals():
    shown = ("grep", "SigIgn", "/proc/self/status")
    ignoring = ("env", "--ignore-signal=INT,PIPE")
    checked = execute(*ignoring, PROGRAM, "check", "--module", "libc*", "--", *shown, expect=0)
    assert checked.stdout.startswith(execute(*ignoring, *shown, expect=0).stdout)


def test_the_program_keeps_its_streams_unless_a_report_needs_one():
    command = ("--", "sh", "-c", "cat; echo warning >&2")
    plain = run("check", "--module", "libc*", *command, stdin="typed\n", expect=0)
    assert plain.stdout.startswith("typed\n") and "warning\n" in plain.stderr
    piped = run("check", "--module", "libc*", "--json", "-", *command, stdin="typed\n", expect=0)
    assert piped.json["verdict"] == "pass" and "typed\nwarning\n" in piped.stderr


@pytest.mark.parametrize("through", [[], ["sh", "-c"], ["env"]])
def test_a_static_program_is_no_pass(through):
    checked = check_tables("*", *through, build_program(EMPTY, "-static"), expect=3)
    assert "static" in checked.stdout


@pytest.mark.skipif(os.getuid() != 0, reason=even_in_ci("only root can give a file away"))
@pytest.mark.parametrize("through", [[], ["sh", "-c"]])
def test_a_set_uid_program_is_no_pass(through):
    program = build_program(EMPTY)
    os.chown(program, 65534, 65534)
    program.chmod(0o4755)
    if os.statvfs(program).f_flag & os.ST_NOSUID:
        pytest.skip(even_in_ci("this file system ignores set-uid"))
    assert "set-uid" in check_tables("*", *through, program, expect=3).stdout


def test_a_process_that_outlives_the_program_is_no_pass():
    checked = check_tables("libc*", "sh", "-c", "sleep 30 >/dev/null 2>&1 & echo $!", expect=3)
    os.kill(int(checked.stdout.split()[0]), signal.SIGKILL)
    assert "sleep outlived the program" in checked.json["gaps"][0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_reports_what_was_found_and_leaves_no_process(number):
    command = [PROGRAM, "check", "--module", "program", "--time", "120",
               "--json", "results.json", "--", build_program(STAYS, *FAULTY)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True,
                          env={**os.environ, **SANITIZER_SETTINGS}) as framecheck:
        processes = framecheck.stdout.readline().split()
        framecheck.send_signal(number)
        assert "planted" in framecheck.communicate(timeout=60)[0]
    results = json.loads(Path("results.json").read_text())
    assert results["interrupted"] and places(results["findings"]) == WRONG
    assert len(processes) == 2 and not any(map(is_running, processes))


def test_time_stops_a_program_and_says_so():
    started = time.monotonic()
    checked = run("check", "--module", "libc*", "--time", 3, "--", build_program(STAYS, *FAULTY),
                  expect=0)
    assert time.monotonic() - started >= 3
    assert any("--time" in each for each in checked.json["left_out"])
    assert not any(map(is_running, checked.stdout.split()[:2]))


def test_every_report_holds_the_finding_and_the_modules():
    hostile = "<b>&\"'`|.x"
    program = build_program("long planted(long); int main(void) { planted(1); }", *FAULTY)
    reports = ("--html", "a.html", "--junit", "a.xml", "--markdown", "a.md")
    checked = run("check", "--module", "*", "--json", "a.json", *reports, "--", program, hostile,
                  expect=1)
    again = run("report", "a.json", "--json", "b.json",
                *(each.replace("a.", "b.") for each in reports), expect=1)
    saved, read = (json.loads(Path(name).read_text()) for name in ("a.json", "b.json"))
    assert all(saved[key] == read[key] for key in ("findings", "input_faults", "checks"))
    [failure] = ElementTree.parse("b.xml").iter("failure")
    for page in (checked.stdout, again.stdout, Path("b.html").read_text(),
                 Path("b.md").read_text(), failure.text):
        assert "planted" in page and "rsp+48" in page and "movq" in page
    assert "libc.so.6" in Path("b.html").read_text() and "<b>&" not in Path("b.html").read_text()
