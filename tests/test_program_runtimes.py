"""check -- PROGRAM, on programs that do unusual things with the processor or with their stacks."""
from pathlib import Path

import pytest

from helpers import compile_library, execute, need_program, run
from native_helpers import only_x86_64
from program_helpers import PROGRAMS, build_program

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
