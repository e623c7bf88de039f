"""A subject's symbols bind as in a program that links it, although the worker has libc first."""
from pathlib import Path

import pytest

from helpers import compile_library, execute, need_program, run, write_plugin
from native_helpers import check_shape, only_x86_64, write_settings

pytestmark = only_x86_64

SOUND = """
#include <stdio.h>
#include <stdlib.h>
extern char **environ;
int backtrace(void **buffer, int size) {
    int n = 0;
    if (!environ || !getenv("PATH") || fileno(stderr) != 2) abort();
    for (void **frame = __builtin_frame_address(0); frame && n < size; frame = *frame)
        buffer[n++] = frame[1];
    return n;
}"""
BROKEN = SOUND.replace("n < size", "n < size && n < 2")
ADAPTER = """
#include <execinfo.h>
const void *const framecheck_provider = (const void *)backtrace;
size_t framecheck_capture(void **out, size_t skip, size_t count) {
    void *all[64];
    size_t length = (size_t)backtrace(all, 64), n = 0;
    for (size_t at = 1; at < length && n < count; at++)
        if (at > skip) out[n++] = all[at];
    return n;
}
int walk(void **buffer, int size) { return backtrace(buffer, size); }"""
SHAPE = "plain plain"


def library(name, source, *flags):
    path = Path(name).resolve()
    path.parent.mkdir(exist_ok=True)
    return compile_library(write_plugin(Path(), source, "source.c"), path,
                           "-fno-omit-frame-pointer", *flags)


def version(result):
    return result.json["checks"][0]["version"]


def provider_in_a_program(*link_line, **environment):
    """The file in which a real program finds the function that the adapter calls."""
    Path("main.c").write_text("""
        #include <dlfcn.h>
        #include <stdio.h>
        extern const void *const framecheck_provider;
        int main(void) { Dl_info in; dladdr(framecheck_provider, &in); puts(in.dli_fname); }""")
    execute("cc", "-D_GNU_SOURCE", "-fPIC", "main.c", "-Wl,--no-as-needed", *link_line, expect=0)
    return Path(execute("./a.out", env=environment, expect=0).stdout.strip()).name


@pytest.mark.parametrize("name, flags", [
    ("mine.so", ()), ("mine.so", ("-Wl,--hash-style=sysv",)), ("my folder/mine.so", ()),
    ("my own.so", ())])
def test_a_library_gets_its_own_backtrace(name, flags):
    broken = library(name, BROKEN + ADAPTER, *flags)
    assert provider_in_a_program(broken) == broken.name
    result = check_shape(broken, SHAPE, expect=1)
    assert (result.faults, version(result)) == ({"truncated"}, broken.name)
    assert check_shape(f"{broken}:walk", SHAPE, expect=1).faults == {"truncated"}
    sound = library(name, SOUND + ADAPTER, *flags)
    assert version(check_shape(sound, SHAPE, expect=0)) == sound.name


def test_a_gate_sees_a_library_s_own_backtrace_break():
    base, head = library("base.so", SOUND + ADAPTER), library("head.so", BROKEN + ADAPTER)
    assert "truncated" in run("gate", base, head, "--shape", SHAPE, expect=1).faults


def test_a_preload_comes_before_the_library():
    mine, other = library("mine.so", SOUND + ADAPTER), library("other.so", BROKEN)
    assert provider_in_a_program(mine, LD_PRELOAD=str(other)) == "other.so"
    write_settings(listed={"subject": mine, "preloads": [other]},
                   inherited={"subject": mine, "environment": {"LD_PRELOAD": other}})
    for name in ("listed", "inherited"):
        assert version(check_shape(name, SHAPE, expect=1)) == "other.so"


def test_a_source_gets_the_backtrace_of_a_library_that_it_is_built_with():
    source = write_plugin(Path(), ADAPTER)
    write_settings(broken={"subject": source, "libraries": [library("libbroken.so", BROKEN)]},
                   libunwind={"subject": source, "libraries": ["unwind"]})
    assert check_shape("broken", SHAPE, expect=1).faults == {"truncated"}
    assert version(check_shape(source, SHAPE, expect=0)).startswith("glibc")
    # glibc's stops at a frame that has no table, and libunwind's does not.
    assert version(check_shape("libunwind", "catch no-table", expect=0)).startswith("libunwind")


def test_where_programs_differ_the_check_cannot_tell_until_a_preload_decides():
    mine = library("mine.so", ADAPTER, "-lunwind")
    assert provider_in_a_program(mine) == "libc.so.6"
    assert provider_in_a_program(mine, "-lunwind") == "libunwind.so.8"
    for subject in (mine, f"{mine}:walk"):
        reason = check_shape(subject, SHAPE, expect=3).json["checks"][0]["reason"]
        assert "'backtrace'" in reason and "libunwind.so.8" in reason
    write_settings(libunwind={"subject": mine, "preloads": ["libunwind.so.8"]},
                   glibc={"subject": mine, "preloads": ["libc.so.6"]})
    for name in ("libunwind", "glibc"):
        assert version(check_shape(name, SHAPE, expect=0)).startswith(name)


def test_a_library_comes_before_what_a_preload_depends_on():
    preload = library("preload.so", "", "-Wl,--no-as-needed", "-lgcc_s")
    mine = library("mine.so", """
        int _Unwind_Backtrace(void *visit, void *argument) { return 5; }
        const void *const framecheck_provider = (const void *)_Unwind_Backtrace;
        size_t framecheck_capture(void **out, size_t skip, size_t count) { return 0; }""")
    assert provider_in_a_program(mine, LD_PRELOAD=str(preload)) == "mine.so"
    write_settings(mine={"subject": mine, "preloads": [preload]})
    assert version(check_shape("mine", SHAPE, expect=1)) == "mine.so"


def test_a_name_that_the_worker_needs_for_itself_is_no_pass():
    mine = library("mine.so", SOUND + ADAPTER + """
        int json_object_size(void) { return 0; }
        int (*used)(void) = json_object_size;""")
    check_shape(mine, SHAPE, expect=3)


ALLOCATING = """
void *__libc_malloc(size_t size);
void *malloc(size_t size) { return __libc_malloc(size); }
""" + SOUND.replace("int n = 0;", "int n = 0; void *volatile block = malloc(24); free(block);")


def test_allocations_through_a_library_s_own_malloc_are_seen():
    need_program("hyperfine")
    mine = library("mine.so", ALLOCATING + ADAPTER)
    assert "allocates" in check_shape(mine, "plain", "--api", "safety", expect=1).faults
    [row] = run("bench", mine, "--shape", "plain", "--skip", 0, "--count", 1,
                expect=0).json["timings"]
    assert (row["allocations"], row["bytes"]) == (1, 24) and "process_ns" in row


def test_a_sanitiser_s_malloc_stays_in_front():
    runtime = execute("cc", "-print-file-name=libasan.so", expect=0).stdout.strip()
    overflow = ADAPTER.replace("void *all[64];",
                               "void *all[64]; volatile char *block = malloc(8); block[8] = 1;")
    mine = library("mine.so", ALLOCATING + overflow, "-fsanitize=address")
    write_settings(mine={"subject": mine, "preloads": [runtime]})
    assert "heap-buffer-overflow" in check_shape("mine", SHAPE, expect=1).output
