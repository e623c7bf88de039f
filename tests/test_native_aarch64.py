"""The portable kinds on AArch64: cross-built with signed return addresses, and run by qemu-user."""
import json
import re

import pytest

from helpers import BUILD, PLUGINS, ROOT, execute, need_program
from native_helpers import holds_truth, only_x86_64

pytestmark = [only_x86_64, pytest.mark.slow]

COMPILER = "aarch64-linux-gnu-gcc"
COMPILED = "plain tail inline vla aligned big noreturn epilogues no-fp".split()
PORTABLE = [*COMPILED, *"""library catch libc signal altstack trap badcall thread fiber
                           stale-fiber linked no-header debug-frame overflow smashed""".split()]
# `catch` would need a C++ cross-compiler as well.
LINKS = [*(kind for kind in PORTABLE if kind != "catch"), *(f"{kind}:O2" for kind in COMPILED),
         "plain:same plain:same", "signal signal", "vla:O2 thread tail signal noreturn"]
BEYOND_TABLES = {"badcall"}
BEYOND_FRAME_POINTERS = {"no-fp", "no-fp:O2", "trap", "badcall", "stale-fiber", "altstack",
                         "linked", "overflow"}
# Neither witness need get past these kinds, so only this many inner entries are compared.
ENTRIES_INSIDE = {"no-header": 3, "debug-frame": 3, "smashed": 4}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aarch64")
    execute("cmake", "-S", PLUGINS / "native" / "cross", "-B", folder, "-DCMAKE_SYSTEM_NAME=Linux",
            "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_C_COMPILER={need_program(COMPILER)}",
            "-DFRAMECHECK_FRAME_FLAGS=-mbranch-protection=pac-ret", expect=0)
    execute("cmake", "--build", folder, timeout=900, expect=0)
    return folder


def emulate(build, *shapes):
    return execute(need_program("qemu-aarch64"), "-cpu", "max", "-L", "/usr/aarch64-linux-gnu",
                   build / "print_stack", build / "frames", *shapes, env={"ASK_GLIBC": "1"},
                   expect=0).stdout.splitlines()


def test_the_other_kinds_are_unavailable(build):
    assert emulate(build) == PORTABLE


def test_return_addresses_are_signed_in_this_build(build):
    plain = next(build.rglob("plain_usual_O2.o"))
    assert "paciasp" in execute("aarch64-linux-gnu-objdump", "-d", plain, expect=0).stdout


@pytest.mark.parametrize("links", LINKS)
def test_the_truth_agrees_with_tables_or_frame_pointers(build, links):
    stack = json.loads(emulate(build, f"plain {links} plain")[0])
    assert all(address < 1 << 48 for address, _ in stack["truth"])
    stack = {name: stack[name][:ENTRIES_INSIDE.get(links)]
             for name in ("truth", "glibc", "frame-pointers")}
    if links not in BEYOND_TABLES:
        assert holds_truth(stack["truth"], stack["glibc"])
    if links not in BEYOND_FRAME_POINTERS:
        assert holds_truth(stack["truth"], stack["frame-pointers"])


def cross_compile(*words):
    # Only this machine has the headers of libdw and Jansson, which are the same for both.
    return execute(need_program(COMPILER), "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
                   '-DFRAMECHECK_VERSION="0"', '-DFRAMECHECK_BENCHMARK_VERSION="0"', f"-I{ROOT}",
                   f"-I{ROOT / 'include'}", f"-I{ROOT / 'harness'}", f"-I{BUILD / 'generated'}",
                   "-idirafter", "/usr/include", *words, timeout=900, expect=0)


def test_the_harness_and_its_own_subjects_compile():
    sources = [*(path for path in (ROOT / "harness").rglob("*.c") if "x86_64" not in path.parts),
               *(path for path in (ROOT / "algorithms" / "native").glob("*.c")
                 if "frame_walk.h" in path.read_text())]
    cross_compile("-c", *sources)


def test_the_platform_interfaces_are_whole_and_true():
    platform = ROOT / "harness" / "platform"
    function = re.compile(r"^(?!typedef|static)\w[\w *]*?(\w+)\(", re.MULTILINE)
    declared = function.findall("".join(path.read_text() for path in platform.glob("*.h")))
    cross_compile("-O2", "-fno-omit-frame-pointer", "-o", "probe", PLUGINS / "native" / "context.c",
                  *(platform / "aarch64").glob("*.c"),
                  *(f"-Wl,--require-defined={name}" for name in declared))
    assert "stepper_start" in declared
    said = execute(need_program("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu", "./probe",
                   expect=0)
    assert said.stdout == "written for x86-64 only\n" * 2
