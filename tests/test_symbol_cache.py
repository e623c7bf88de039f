"""The cache of compiled stacks serves a program only if building it again would give the same."""
import json
import shutil
from pathlib import Path

import pytest

from helpers import compile_library, execute, need_program
from symbol_helpers import check_case


@pytest.fixture(autouse=True)
def with_a_cache_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("FRAMECHECK_CACHE", str(tmp_path / "cache"))
    Path("tools").mkdir()


def write_script(name, line):
    path = Path("tools", name).resolve()
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def real(name):
    return shutil.which(execute("gcc", f"-print-prog-name={name}", expect=0).stdout.strip())


def use(**build):
    Path("framecheck.json").write_text(json.dumps({"builds": {"mine": build}}, default=str))


def entries_after_check(more=""):
    check_case("symbols/libdw", "plain", f"mine {more}", expect=0)
    return len(list(Path("cache").glob("**/stack-*")))


@pytest.mark.parametrize("name, choice", [("cc1", ""), ("cc1plus", "cxx"), ("lto1", "lto"),
                                          ("as", ""), ("ld.bfd", "")])
def test_a_changed_part_of_the_compiler_gets_new_programs(name, choice):
    use(cc=write_script("cc", f'exec gcc -B{Path("tools").resolve()} "$@"'))
    write_script(name, f'exec {real(name)} "$@"')
    assert [entries_after_check(choice), entries_after_check(choice)] == [1, 1]
    write_script(name, f'exec {real(name)} "$@" # changed')
    assert entries_after_check(choice) == 2


def test_a_compiler_proper_that_the_flags_name_counts_too():
    use(cflags=[f"-B{Path('tools').resolve()}"])
    assert entries_after_check() == 1
    write_script("cc1", f'exec {real("cc1")} "$@"')
    assert entries_after_check() == 2


def test_the_real_compiler_behind_a_wrapper_counts():
    driver = Path("tools", "driver").resolve()
    shutil.copy(real("gcc"), driver)
    use(cc=write_script("cc", f'exec {driver} -B{Path(real("cc1")).parent} "$@"'))
    assert entries_after_check() == 1
    with driver.open("ab") as file:
        file.write(b"changed")
    assert entries_after_check() == 2


def test_a_library_of_the_compiler_counts():
    """Most of clang is in shared libraries."""
    Path("part.c").write_text("int version = VERSION;")
    library = Path("part.so").resolve()
    use(cc=write_script("cc", f'LD_PRELOAD={library} exec {need_program("clang")} "$@"'),
        cflags=["-gdwarf-aranges"])  # libdw needs them.
    for version in 1, 2:
        compile_library(Path("part.c"), library, f"-DVERSION={version}")
        assert entries_after_check() == version


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "removed": Path.unlink,
    "changed": lambda path: path.write_bytes(path.read_bytes().replace(b"main", b"nail")),
    "not executable": lambda path: path.chmod(0o644),
}


@pytest.mark.parametrize("name, damage", [
    *(("stack", each) for each in DAMAGE), ("stack.debug", "changed"), ("stack.debug", "removed"),
    ("built", "emptied")])
def test_a_damaged_entry_is_rebuilt(name, damage):
    use(cflags=["-DUNUSED"])
    entries_after_check("debuglink")
    [path] = Path("cache").glob(f"**/stack-*/{name}")
    sound = path.read_bytes()
    DAMAGE[damage](path)
    assert entries_after_check("debuglink") == 1 and path.read_bytes() == sound
