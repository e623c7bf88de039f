"""The builds of compiled stacks: which are made, a user's own, and the cache."""
import itertools
import json
import re
from pathlib import Path

import pytest

from helpers import need_program, run
from symbol_helpers import (check_case, commands_in, plant, tool_that_loses_inlined_frames,
                            write_tool)

# What each choice leaves in a program's build commands. The first of a group is its default.
GROUPS = [
    {"gcc": r"^gcc ", "clang": r"^clang "},
    {"O0": "-O0", "O2": "-O2", "Os": "-Os"},
    {"dwarf4": "-gdwarf-4", "dwarf5": "-gdwarf-5(?! -gdwarf64)", "dwarf64": "-gdwarf64"},
    {"cxx": r"-x c\+\+"},
    {"line-tables": "-g1", "split-dwarf": "-gsplit-dwarf", "symtab": "strip --strip-debug",
     "stripped": "^strip stack"},
    {"lto": "-flto ", "thinlto": "-flto=thin"},
    {name: f"-fuse-ld={name}" for name in ("bfd", "gold", "lld", "mold")},
    {"pie": " -pie", "no-pie": "-no-pie"},
    {"dwz": "dwz -m"}, {"compressed": "--compress-debug"},
    {"debuglink": "--add-gnu-debuglink", "build-id": "--build-id=sha1"},
]


def choices_in(source):
    commands = commands_in(source)
    return {name for group in GROUPS for name, mark in group.items()
            if re.search(mark, commands, re.MULTILINE)}


@pytest.mark.slow
def test_every_pair_of_choices_is_built_or_cannot_be(monkeypatch):
    monkeypatch.setenv("FRAMECHECK_CACHE", "cache")
    builds = run("list", "symbols/libdw", "--json", "-", expect=0).json["builds"]
    missing = {each["name"] for each in builds if each.get("unavailable")}
    run("init", "symbols", expect=0)
    run("check", "capture.c", "--shape", "", expect=0)
    built = [choices_in(path.read_text()) for path in Path("cache/programs").glob("*/stack.c")]
    pairs = [{a, b} for one, other in itertools.combinations(GROUPS, 2) for a in one for b in other]
    unmet = [pair for pair in pairs
             if not pair & missing and not any(pair <= each for each in built)]
    assert len(pairs) > 250 and len(unmet) < 20
    for pair in unmet:
        refusal = check_case("capture.c", "", " ".join(pair), expect=2).stderr
        assert "nothing can be built" in refusal


@pytest.mark.parametrize("words, message", [
    ("clnag", "did you mean 'clang'"), ("O2 Os", "O2"), ("gcc thinlto", "thinlto"),
    ("plain", "plain")])
def test_a_bad_build_is_named(words, message):
    assert message in check_case("symbols/libdw", "plain", words, expect=2).stderr


def test_a_family_that_is_not_compiled_refuses_a_build():
    assert "for symbolisers" in check_case("native/libgcc", "plain", "O2", expect=2).stderr


def test_a_build_is_made_once(monkeypatch):
    monkeypatch.setenv("FRAMECHECK_CACHE", "cache")
    compiler = Path("counted-gcc").resolve()
    compiler.write_text(f'#!/bin/sh\necho "$*" >> "{compiler}.log"\nexec gcc "$@"\n')
    compiler.chmod(0o755)
    plant(builds={"counted": {"cc": "./counted-gcc"}}, mine="")

    def compilations(shape):
        check_case("mine", shape, "counted", expect=0)
        return Path("counted-gcc.log").read_text().count(" -c ")
    assert [compilations(shape) for shape in ("plain", "plain", "static")] == [1, 1, 3]
    compiler.write_text(compiler.read_text() + "# Another release.\n")
    assert compilations("plain") == 4


def test_flags_from_the_settings_are_a_choice_that_a_finding_names():
    plant(builds={"zstd-like": {"cflags": ["-DWORDS=two words; $(false)", "-gz"]}})
    tool = tool_that_loses_inlined_frames('readelf -tW "$file" | grep -q COMPRESSED')
    [finding] = check_case(tool, "inline", "O2 zstd-like", expect=1).findings
    assert finding["built_with"] == ["zstd-like"] and "two words; $(false)" in finding["program"]


@pytest.mark.parametrize("builds, message", [
    ({"mine": {}}, "needs 'cc'"), ({"O2": {"cflags": "-O3"}}, "taken"),
    ({"two words": {"cflags": "-O3"}}, "a name is"), ({"mine": {"cflag": "-O3"}}, "cflags"),
    ({"mine": {"cflags": "-O3", "not_with": "clong"}}, "clong"), ([], "must be an object")])
def test_a_bad_choice_in_the_settings_is_named(builds, message):
    Path("framecheck.json").write_text(json.dumps({"builds": builds}))
    assert message in check_case("symbols/libdw", "plain", expect=2).stderr


@pytest.mark.parametrize("choice, message", [({"cc": "no-such-cc"}, "no-such-cc"),
                                             ({"cflags": "-fno-such-flag"}, "no-such-flag")])
def test_a_build_that_cannot_be_made_is_no_pass(choice, message):
    plant(builds={"mine": choice})
    result = check_case("symbols/libdw", "plain", "mine")
    assert result.code in (2, 3) and message in result.output


def test_wrong_debugging_information_fails_no_subject():
    need_program("clang")
    need_program("llvm-symbolizer")
    result = check_case("symbols/llvm", "merged", "clang O2 line-tables", expect=0)
    [fault] = result.json["input_faults"]
    assert fault["fault"] == "wrong-debug-info" and fault["built_with"] == ["clang", "O2"]


def test_wrong_debugging_information_excuses_no_more_than_it_got_wrong():
    need_program("clang")
    need_program("llvm-symbolizer")
    tool = write_tool('llvm-symbolizer "$@" | sed s/^merged_1/other/')
    assert check_case(tool, "merged", "clang O2", expect=1).faults == {"wrong-name"}
