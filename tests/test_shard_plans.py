"""Shards merge only if they checked the same thing, wherever they did so."""
import json
import shutil
from pathlib import Path

import pytest

from helpers import ROOT, compile_library, execute, need_program, run

SOUND = (ROOT / "algorithms/vm/innermost-outward.c").read_text()
SOURCE = SOUND + '''
#include "own header.h"
const char *built_from = __FILE__;
int own(void) { return OWN; }
'''
USES_HELPER = SOUND + "int helper(void); int uses_helper(void) { return helper(); }"


def write_project(folder, settings=None):
    folder = Path(folder).resolve()
    (folder / "include").mkdir(parents=True)
    (folder / "include/own header.h").write_text("#define OWN 1\n")
    (folder / "mine.c").write_text(SOURCE)
    subject = {"subject": "mine.c", "cflags": [f"-I{folder}/include"], **(settings or {})}
    (folder / "framecheck.json").write_text(json.dumps({"subjects": {"mine": subject}}))
    return folder


def shard(index, subject, shape=("--exhaustive", 3), **options):
    saved = Path(f"shard-{index}.json").resolve()
    run("check", subject, *shape, "--seed", 1, "--shard", f"{index}/2", "--json", saved, **options)
    return saved


def require_apart(*shards):
    assert "different plan" in run("report", *shards, expect=3).stdout


def test_one_source_in_two_folders_merges():
    run("report", *(shard(index, "mine", cwd=write_project(folder))
                    for index, folder in [(1, "here"), (2, "over/there")]), expect=0)


@pytest.mark.parametrize("name", ["mine.c", "include/own header.h"])
def test_a_changed_source_or_header_does_not(name):
    folder = write_project("here")
    first = shard(1, "mine", cwd=folder)
    (folder / name).write_text((folder / name).read_text() + "int added;\n")
    require_apart(first, shard(2, "mine", cwd=folder))


@pytest.mark.parametrize("settings, environment", [
    ({"cflags": ["-Iinclude", "-O0"]}, {}), ({"environment": {"MODE": "fast"}}, {}),
    ({"traits": "max-depth=99"}, {}), ({}, {"CFLAGS": "-DFAST"})])
def test_other_flags_or_settings_do_not(settings, environment):
    require_apart(shard(1, "mine", cwd=write_project("here")),
                  shard(2, "mine", cwd=write_project("there", settings), env=environment))


def test_a_library_counts_by_its_code_and_not_by_its_folder():
    def built(index, folder, added=""):
        Path(folder).mkdir(exist_ok=True)
        source = Path(folder, "mine.c").resolve()
        source.write_text(SOUND + added)
        return shard(index, compile_library(source, source.with_suffix(".so")))
    first = built(1, "here")
    run("report", first, built(2, "over there"), expect=0)
    require_apart(first, built(2, "here", "int added = 1;"))


@pytest.mark.parametrize("linked", ["shared", "static"])
def test_a_changed_library_beneath_the_subject_does_not_merge(linked, tmp_path):
    Path("mine.c").write_text(USES_HELPER)
    flags = [f"-L{tmp_path}", "-lhelper", f"-Wl,-rpath,{tmp_path}"]

    def with_helper(index, value):
        Path("helper.c").write_text(f"int helper(void) {{ return {value}; }}")
        if linked == "shared":
            compile_library(Path("helper.c"), Path("libhelper.so"))
            return shard(index, compile_library(Path("mine.c"), tmp_path / "mine.so", *flags))
        execute("cc", "-fPIC", "-c", "helper.c", expect=0)
        execute("ar", "rcD", "libhelper.a", "helper.o", expect=0)
        return shard(index, "mine.c", env={"LDLIBS": " ".join(flags)})
    first = with_helper(1, 1)
    run("report", first, with_helper(2, 1), expect=0)
    require_apart(first, with_helper(2, 2))


def test_another_interpreter_at_one_path_does_not_merge(tmp_path):
    program, ruby = tmp_path / "ruby", need_program("ruby")
    case = ("--shape", "method", "--api", "caller")
    program.write_text(f'#!/bin/sh\nexec {ruby} "$@"\n')
    shutil.copymode(ruby, program)
    first = shard(1, f"ruby:{program}", case)
    run("report", first, shard(2, f"ruby:{program}", case), expect=0)
    program.write_text(f'#!/bin/sh\nexec {ruby} --disable-gems "$@"\n')
    require_apart(first, shard(2, f"ruby:{program}", case))
