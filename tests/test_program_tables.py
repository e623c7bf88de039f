"""check --module NAME -- PROGRAM: are the unwind tables right?"""
import os
from pathlib import Path

import pytest

from helpers import BUILD, ROOT, execute, need_program, run
from native_helpers import is_another_distribution, only_x86_64
from program_helpers import PROGRAMS, build_planted, build_program, check_tables, places

pytestmark = only_x86_64

CALLER = "long planted(long); int main(void) { return planted(1) != 2; }"
WRONG = {("wrong-table", "planted.so", "planted")}


def program_with(*faults):
    return build_program(CALLER, build_planted(Path("planted.so").resolve(), *faults))


def test_right_tables_pass_and_every_instruction_and_call_is_counted():
    checked = check_tables("planted.so", program_with(), expect=0)
    [module] = checked.json["checks"][0]["modules"]
    assert module["module"].endswith("/planted.so") and module["ran"] == module["checked"]
    start_up = sum(each["places"] for each in checked.json["input_faults"])
    assert module["checked"] == start_up + 9 + 1 + 1  # Instructions, a call, and one in the PLT.


@pytest.mark.parametrize("fault, name, said, count", [
    ("LATE_ROW", "wrong-table", ["rsp+16", "rsp+48"], 1),
    ("WRONG_AT_CALL", "wrong-table", ["rsp+32", "rsp+48"], 4),
    ("LOST_REGISTER", "wrong-table", ["rbx"], 4),
    ("NO_TABLE", "no-table", [], 8),
])
def test_a_finding_says_what_the_table_says_and_what_was_true(fault, name, said, count):
    checked = check_tables("planted*", program_with(fault), expect=1)
    [finding] = checked.findings
    assert (finding["fault"], finding["places"]) == (name, count)
    assert finding["site"]["name"] == "planted"
    assert all(each in finding["detail"] for each in said)
    assert "%rbx" in finding["code"] and finding["times_seen"] >= count
    assert finding["site"]["file"].endswith("planted.S") and finding["site"]["line"] > 20
    again = execute("/bin/sh", "-c", finding["reproduce"], env={"PATH": str(BUILD)}, expect=1)
    assert finding["detail"].split(".")[0][:40] in " ".join(again.stdout.split())


@pytest.mark.parametrize("fault", ["LATE_ROW", "WRONG_AT_CALL", "LOST_REGISTER", "NO_TABLE"])
def test_a_fault_of_the_tables_does_not_fail_a_subject(fault):
    checked = run("check", "native/libgcc", "--", program_with(fault), expect=0)
    assert checked.findings == []
    blamed = {each[1:] for each in places(checked.json["input_faults"])}
    assert blamed == {("planted.so", "planted")}


@pytest.fixture(scope="module")
def leaving(tmp_path_factory):
    """Links leaving.cc to one function of leaving.S."""
    compiled = tmp_path_factory.mktemp("leaving") / "leaving.o"
    execute("c++", "-O2", "-c", PROGRAMS / "leaving.cc", "-o", compiled, expect=0)

    def link(function, *flags):
        execute("c++", *flags, compiled, PROGRAMS / "leaving.S", "-pthread", "-o", "leaving",
                f"-Wl,--defsym=chosen={function}", expect=0)
        return "./leaving"
    return link


@pytest.mark.parametrize("function, ending, stack", [
    ("pushes", "throw", "first"),
    ("pushes", "longjmp", "first"),
    ("pushes", "exit", "fiber"),
    ("pushes", "pthread_exit", "thread"),
    ("stores", "throw", "first"),
    ("frees_then_jumps", "return", "first"),
    ("frees_then_jumps", "throw", "fiber"),
    ("allocates_then_jumps", "return", "coroutine"),
    ("allocates_much_then_jumps", "return", "thread"),
    ("frees_then_jumps", "return", "array"),
    ("tail_calls", "setcontext", "first"),
])
def test_a_wrong_table_is_found_however_its_frame_ends(leaving, function, ending, stack):
    checked = check_tables("leaving", leaving(function), ending, stack, expect=1)
    assert places(checked.findings) == {("wrong-table", "leaving", function)}
    sound = run("check", "native/libgcc", "--", leaving(function, "-DSOUND"), ending, stack,
                expect=0)
    assert places(sound.json["input_faults"]) == set()


def test_a_register_that_may_be_lost_in_an_exception_is_no_pass(leaving):
    check_tables("leaving", leaving("disguises"), "return", "first", expect=1)
    assert "disguises" in check_tables("leaving", "./leaving", "throw", "first", expect=3).stdout


def test_a_function_that_never_returns_need_not_save_a_register(leaving):
    check_tables("leaving", leaving("overwrites"), "exit", "first", expect=0)


def test_start_up_code_is_labelled_and_fails_nothing():
    checked = check_tables("*", program_with(), expect=0)
    assert checked.json["input_faults"] and places(checked.json["input_faults"]) == set()


def test_a_librarys_constructor_is_checked():
    Path("early.c").write_text("long planted(long);\n"
                               "__attribute__((constructor)) static void early(void)\n"
                               "{ planted(1); }")
    execute("cc", "-shared", "-fPIC", "-DLATE_ROW", "early.c", PROGRAMS / "planted.S", "-o",
            "planted.so", expect=0)
    program = build_program("int main(void) {}", "-Wl,--no-as-needed", "./planted.so")
    assert places(check_tables("planted.so", program, expect=1).findings) == WRONG


@pytest.mark.parametrize("flags", [["-no-pie"], ["-pie", "-Wl,-z,now"], ["-fuse-ld=gold"]])
def test_the_program_itself_is_a_module(flags):
    if "-fuse-ld=gold" in flags:
        need_program("ld.gold")
    program = build_program(CALLER, "-DLATE_ROW", PROGRAMS / "planted.S", *flags)
    assert places(check_tables("program", program, expect=1).findings) == {
        ("wrong-table", "program", "planted")}


def test_only_the_named_modules_are_judged():
    program = program_with("LATE_ROW")
    check_tables("libc.so*", program, expect=0)
    both = run("check", "--module", "libc.so*", "--module", "pl*.so", "--", program, expect=1)
    assert places(both.findings) == WRONG and len(both.json["checks"][0]["modules"]) == 2


def test_a_module_that_never_ran_is_no_pass():
    checked = run("check", "--module", "libc.so*", "--module", "plantd.so", "--", program_with(),
                  expect=3)
    assert "'plantd.so'" in checked.stdout and "planted.so" in checked.json["gaps"][0]


def test_a_stripped_library_is_named_from_its_debug_file():
    program = build_program("long outer(long); int main(void) { return outer(1) != 2; }",
                            stripped_library())
    [finding] = check_tables("planted.so", program, expect=1).findings
    assert finding["function"] == "planted" and finding["site"]["line"] > 20
    os.remove("planted.debug")
    [finding] = check_tables("planted.so", program, expect=1).findings
    assert finding["function"].startswith("0x") and finding["site"]["name"] is None


def stripped_library():
    Path("outer.c").write_text("long planted(long); long outer(long n) { return planted(n); }")
    Path("exports").write_text("{ global: outer; local: *; };")
    execute("sh", "-ec", f"cc -g -shared -fPIC -DLATE_ROW outer.c '{PROGRAMS}/planted.S' -o "
            "planted.so -Wl,--version-script=exports; objcopy --only-keep-debug planted.so "
            "planted.debug; objcopy --strip-all --add-gnu-debuglink=planted.debug planted.so",
            expect=0)
    return "./planted.so"


def test_a_known_fault_outlasts_a_rebuild_and_hides_no_other():
    program = program_with("LATE_ROW")
    run("check", "--module", "*", "--write-known", "known.json", "--", program)
    known = ("check", "--module", "*", "--known", "known.json", "--", program)
    build_planted(Path("planted.so"), "LATE_ROW", "PADDING")
    assert [each["known"] for each in run(*known, expect=0).findings] == [True]
    build_planted(Path("planted.so"), "NO_TABLE")
    assert run(*known, expect=1).faults == {"no-table"}
    build_planted(Path("planted.so"), "LATE_ROW", "WRONG_CALLEE")
    found = run(*known, expect=1).findings
    assert [each["function"] for each in found if not each.get("known")] == ["planted_callee"]


debian_12 = pytest.mark.skipif(is_another_distribution(), reason="the fault is Debian 12's")


@debian_12
def test_openssls_wrong_tables_are_found():
    need_program("openssl")
    script = ("openssl genpkey -algorithm X25519 -out x.pem && openssl pkey -in x.pem -pubout -out "
              "x.pub && openssl genpkey -algorithm RSA -out r.pem")
    execute("sh", "-c", script, expect=0)
    # With AVX-512 IFMA, OpenSSL would take another path.
    signed = check_tables("libcrypto*", "openssl", "dgst", "-sha256", "-sign", "r.pem", "-out",
                          "signature", "x.pub", env={"OPENSSL_ia32cap": ":~0x200000"}, expect=1)
    assert max(each["places"] for each in signed.findings if each["fault"] == "wrong-table") > 100
    if "adx" in Path("/proc/cpuinfo").read_text().split():
        derived = check_tables("libcrypto*", "openssl", "pkeyutl", "-derive", "-inkey", "x.pem",
                               "-peerkey", "x.pub", "-out", "secret", expect=1)
        assert any("rsp+168" in each["detail"] for each in derived.findings)


@debian_12
def test_gmps_missing_tables_are_found():
    source = (ROOT / "benchmarks" / "real_programs" / "big_numbers.c").read_text()
    checked = check_tables("libgmp*", build_program(source, "-lgmp"), expect=1)
    assert checked.faults == {"no-table"} and sum(each["places"] for each in checked.findings) > 500
