"""BUILT-IN:LIBRARY links a built-in's adapter with the user's build of its library."""
import shutil
from pathlib import Path

import pytest

from helpers import compile_library, conda_environment, execute, run
from native_helpers import WHOLE_BACKTRACE, check_shape, only_x86_64

STOPS_EARLY = """
#include <unwind.h>
_Unwind_Reason_Code _Unwind_Backtrace(_Unwind_Trace_Fn visit, void *data) { return 0; }
"""


def file_of(library):
    return Path(execute("gcc", f"-print-file-name={library}", expect=0).stdout.strip()).resolve()


@pytest.mark.parametrize("name, library", [
    ("native/libgcc", "libgcc_s.so.1"), ("native/libunwind-step", "libunwind.so.8"),
    ("native/libunwind-backtrace", "libunwind.so.8"), ("native/libdw", "libdw.so.1"),
    ("native/llvm-libunwind", "libunwind.so.1"), ("symbols/libdw", "libdw.so.1"),
    ("symbols/libbacktrace", "libbacktrace.a")])
def test_each_adapter_takes_a_copy_of_its_library(name, library):
    Path("my build").mkdir()
    shutil.copy(file_of(library), f"my build/{library}")
    flags = ("--built-with", "gcc") if name.startswith("symbols") else ()
    result = run("check", f"{name}:my build/{library}", "--shape", "plain*3", *flags,
                 *WHOLE_BACKTRACE, env={"LD_LIBRARY_PATH": str(file_of(library).parent)}, expect=0)
    assert result.json["checks"][0]["subject"] == f"{name}:my build/{library}"


def test_a_gate_judges_the_library_that_was_named():
    Path("broken.c").write_text(STOPS_EARLY)
    compile_library(Path("broken.c"), Path("libbroken.so"))
    result = run("gate", "native/libgcc", "native/libgcc:libbroken.so", "--shape", "plain",
                 *WHOLE_BACKTRACE, "--metric", "none", expect=1)
    assert "native/libgcc:libbroken.so" in result.findings[0]["reproduce"]


@only_x86_64
def test_the_version_is_that_of_the_library():
    library = conda_environment("libunwind", "1.8.3") / "lib" / "libunwind.so"
    checked = check_shape(f"native/libunwind-step:{library}", "plain replaced", expect=0)
    assert checked.json["checks"][0]["version"] == "libunwind 1.8.3"


def test_another_copy_cannot_pass_in_its_place():
    shutil.copy(file_of("libunwind.so.8"), "libunwind-mine.so")
    assert "and not from" in check_shape("native/libunwind-step:libunwind-mine.so", "plain",
                                         expect=2).stderr


@pytest.mark.parametrize("word, complaint", [("native/libgcc:absent.so", "no such file"),
                                             ("native/glibc:mine.so", "cannot be given")])
def test_a_bad_word_is_refused(word, complaint):
    assert complaint in run("check", word, expect=2).stderr
