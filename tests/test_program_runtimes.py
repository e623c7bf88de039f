"""check -- PROGRAM, on programs that do unusual things with the processor or with their stacks."""
import re
from pathlib import Path

import pytest

from helpers import compile_library, execute, need_program, run
from native_helpers import only_x86_64
from program_helpers import PROGRAMS, build_program, check_tables

pytestmark = only_x86_64


@pytest.mark.slow
def test_java_runs_to_its_end_and_a_sound_unwinder_passes_in_it():
    execute(need_program("javac"), "-d", ".", PROGRAMS / "Hot.java", expect=0)
    command = (need_program("java"), "-Xbatch", "-cp", ".", "Hot")
    checked = run("check", "native/libgcc", "--module", "libjava.so", "--module", "ld-linux*",
                  "--", *command, expect=0)
    assert checked.stdout.startswith(execute(*command, expect=0).stdout)
    assert checked.json["checks"][0]["program_status"] == "exited with code 0"


def test_a_library_that_is_still_being_loaded_fails_no_subject():
    """The loader calls an ifunc's resolver before unwinders can find the library's tables."""
    Path("chosen.c").write_text("""#include <stdlib.h>
        static int one(void) { return 1; }
        static void *resolve(void) { return strtol("7", 0, 8) ? one : 0; }
        static int chosen(void) __attribute__((ifunc("resolve")));
        int (*pointer)(void) = chosen;""")
    compile_library(Path("chosen.c"), Path("chosen.so"), "-Wl,-z,now")
    program = build_program("""#include <dlfcn.h>
        int main(void) { return !dlopen("./chosen.so", RTLD_NOW); }""")
    run("check", "native/libgcc", "--", program, expect=0)


@pytest.mark.slow
def test_goroutines_run_to_their_end():
    execute(need_program("go"), "build", "-o", "goroutines", PROGRAMS / "goroutines.go",
            env={"GOCACHE": str(Path("cache").resolve())}, expect=0)
    assert check_tables("libc.so*", "./goroutines", expect=0).stdout.startswith("done\n")


def test_a_debugger_runs_its_program_which_is_not_followed():
    program = build_program("int main(void) { return 7; }")
    checked = check_tables("libm.so*", need_program("gdb"), "-nx", "-batch", "-ex", "break main",
                           "-ex", "run", "-ex", "continue", program, expect=3)
    assert "Breakpoint 1, main" in checked.stdout and "exited with code 07" in checked.stdout
    assert "ptrace" in checked.json["gaps"][0]


@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
@pytest.mark.parametrize("code, said", [(".byte 0x0f, 0x04", "cannot be decoded"),
                                        ("mov %gs:0, %rax", "cannot be followed")])
def test_an_instruction_that_cannot_be_followed_is_named_by_its_address(code, said, linking):
    program = build_program(f'int main(void) {{ __asm__("here: {code}"); }}', linking)
    [address] = re.findall(r"0*(\w+) t here", execute("nm", program, expect=0).stdout)
    [gap] = check_tables("program", program, expect=3).json["gaps"][:1]
    assert said in gap and f"program+0x{address}" in gap


@pytest.mark.parametrize("flags", [["-fsanitize=address"], ["-fsanitize=thread"],
                                   ["-fsanitize=address", "-static-libasan"]])
def test_a_sanitised_program_is_no_pass_and_the_reason_is_given(flags):
    checked = check_tables("*", build_program("int main(void) {}", *flags), expect=3)
    assert "program was built with a sanitiser" in checked.json["gaps"][0]
