"""The names and lines of the stacks in a finding."""
from pathlib import Path

import pytest

from helpers import compile_library, need_program
from native_helpers import check_shape, only_x86_64

pytestmark = only_x86_64

INLINING = """#include <stddef.h>
namespace walker {
__attribute__((always_inline)) inline void innermost(volatile int *at) {
    *at = 1;
}
__attribute__((always_inline)) inline void middle(volatile int *at) {
    innermost(at);
}
__attribute__((noinline)) void outer(volatile int *at) {
    middle(at);
}
}
volatile int *volatile nowhere;
extern "C" size_t framecheck_capture(void **, size_t, size_t) {
    walker::outer(nowhere);
    return 0;
}
"""


@pytest.mark.parametrize("compiler, dwarf", [("g++", 4), ("g++", 5), ("clang++", 5)])
def test_where_has_each_inlined_call_with_its_own_line(compiler, dwarf, tmp_path):
    Path("mine.cc").write_text(INLINING)
    subject = compile_library(Path("mine.cc"), tmp_path / "mine.so", f"-gdwarf-{dwarf}",
                              compiler=need_program(compiler))
    result = check_shape(subject, "plain", expect=1)
    assert [(place["name"], Path(place["file"]).name, place["line"], "inlined" in place)
            for place in result.findings[0]["where"]] == [
        ("walker::innermost(int volatile*)", "mine.cc", 4, True),
        ("walker::middle(int volatile*)", "mine.cc", 7, True),
        ("walker::outer(int volatile*)", "mine.cc", 10, False),
        ("framecheck_capture", "mine.cc", 15, False)]
    assert "mine.cc:7  (inlined)" in result.stdout


@pytest.mark.parametrize("symbol, name", [
    ("_ZN4core3ptr29drop_in_place$LT$my..Walk$GT$17h0123456789abcdefE",
     "core::ptr::drop_in_place<my::Walk>"),
    ("_RNvNtCs1234_7mycrate4walk4step", "mycrate::walk::step"),
    ("_Zno_such_name", "_Zno_such_name")])
def test_rust_names_are_demangled_and_others_are_kept(symbol, name, tmp_path):
    Path("mine.c").write_text(f"""
        __attribute__((noinline)) static void die(void) __asm__("{symbol}");
        static void die(void) {{ *(volatile int *)8 = 1; }}
        unsigned long framecheck_capture(void) {{ die(); return 0; }}""")
    subject = compile_library(Path("mine.c"), tmp_path / "mine.so", "-O0")
    assert check_shape(subject, "plain", expect=1).findings[0]["where"][0]["name"] == name


def test_an_entry_in_inlined_code_has_the_line_of_its_own_function():
    result = check_shape("native/fixed-skip-O2", "plain inline", expect=1)
    [entry] = [place for place in result.findings[0]["expected"] if "inlin" in place["name"]]
    # A macro writes the function, so all of it is on the line that uses the macro.
    line = Path(entry["file"]).read_text().splitlines()[entry["line"] - 1]
    assert entry["name"].startswith("inlining_") and line.startswith("COPIES(")
