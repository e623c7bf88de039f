"""In ordinary surroundings framecheck works, or exits with 3 and names the cause."""
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from helpers import (BUILD, PLUGINS, PROGRAM, RESOURCES, ROOT, compile_library, even_in_ci, execute,
                     need_program, run, write_plugin)
from native_helpers import only_x86_64

ONE_QUERY = ["--skip", 0, "--count", 1]
# Each has a sound subject that allocates, and a stack that needs every area which a worker maps.
SOUND = {"vm": ["vm/full-then-slice", "--shape", "method*5000 cfunc"],
         "native": ["native/full-then-slice", "--shape", "plain*500 thread fiber plain*500"]}
# No timing can fail this gate.
ANY_SPEED = ["--threshold", "900%"]


def after(setup, *words, **options):
    """Runs framecheck from a shell that has first run `setup`."""
    if re.search("ulimit -[vd]", setup) and b"__asan_init" in PROGRAM.read_bytes():
        pytest.skip(even_in_ci("ASan reserves terabytes"))
    return execute("bash", "-ec", f'{setup}; exec "$@"', "bash", PROGRAM, *words, **options)


@pytest.mark.parametrize("limit", ["-f 1000000", "-v 4000000", "-n 16", "-s 64"])
@pytest.mark.parametrize("family", SOUND)
def test_check_and_gate_work_under_a_limit(family, limit):
    subject, *shape = SOUND[family]
    after(f"ulimit {limit}", "check", subject, *shape, expect=0)
    after(f"ulimit {limit}", "gate", subject, subject, *shape, *ONE_QUERY, *ANY_SPEED, expect=0)


@pytest.mark.parametrize("limit", ["-f 1000000", "-v 4000000", "-n 16", "-s 64"])
def test_a_limit_hides_no_fault(limit):
    gated = after(f"ulimit {limit}", "gate", "vm/counted-skip", "vm/ruby-3.0.0", "--shape",
                  "method hidden", *ONE_QUERY, expect=1)
    assert "missing frame" in gated.stdout


@pytest.mark.parametrize("limit", ["-f 100", "-v 1000000", "-d 500000", "-n 9"])
@pytest.mark.parametrize("family", SOUND)
def test_a_limit_that_is_too_low_is_named(family, limit):
    flag, value = limit.split()
    result = after(f"ulimit {limit}", "check", *SOUND[family], expect=3)
    assert f"ulimit {flag} is {value}" in result.output


@pytest.mark.parametrize("limit", ["-n 16", "-s 64"])
def test_a_compiler_that_a_limit_stops_is_no_bad_input(limit):
    run("init", "vm", expect=0)
    flag, value = limit.split()
    result = after(f"ulimit {limit}; export CC=false", "check", "capture.c", expect=3)
    assert f"ulimit {flag} is {value}" in result.output
    after(f"ulimit -S {limit}", "check", "capture.c", "--shape", "method", expect=0)


def test_an_interpreter_that_a_limit_stops_names_it():
    result = after("ulimit -s 64", "check", f"ruby:{need_program('ruby')}", "--shape",
                   "(method each)*300", *ONE_QUERY, expect=3)
    assert "ulimit -s is 64" in result.output


def wrapping_a_sound_subject(folder, first):
    sound = ROOT / "algorithms/vm/innermost-outward.c"
    source = write_plugin(folder, f"""
        #include <signal.h>
        #include <stdlib.h>
        #define framecheck_capture_vm sound
        #include "{sound}"
        #undef framecheck_capture_vm
        ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip,
                                        size_t count, fc_entry *out) {{
            {first};
            return sound(frames, depth, skip, count, out);
        }}""")
    return compile_library(source, folder / "mine.so")


def test_no_limit_on_memory_starves_a_subject(tmp_path):
    plugin = wrapping_a_sound_subject(
        tmp_path, "void *volatile room = malloc(200 << 20); if (!room) return 0; free(room)")
    codes = {after(f"ulimit -v {limit}", "check", plugin, "--shape", "method", *ONE_QUERY).code
             for limit in range(1_800_000, 3_600_000, 100_000)}
    assert codes == {0, 3}


def test_running_out_of_processor_time_is_no_crash(tmp_path):
    plugin = wrapping_a_sound_subject(tmp_path, "raise(SIGXCPU)")
    result = after("ulimit -t 600", "check", plugin, "--shape", "method", expect=3)
    assert "ulimit -t is 600" in result.output


def with_noexec(folders, *words, **options):
    """The mounts are private to the command, and leave the build in view."""
    if execute(need_program("unshare"), "--map-root-user", "--mount", "true").code != 0:
        pytest.skip("this system allows no private mounts")
    mounts = "".join(f"mount --rbind {each} {each}; mount -o remount,bind,noexec {each}; "
                     for each in folders)
    return execute("unshare", "--map-root-user", "--mount", "bash", "-ec",
                   f'mount --bind "$BUILD" "$BUILD"; {mounts}exec "$@"', "bash", PROGRAM, *words,
                   env={"BUILD": str(BUILD), "TMPDIR": "scratch", "XDG_RUNTIME_DIR": ""}, **options)


def test_a_noexec_temporary_folder_is_passed_over_or_named():
    Path("scratch").mkdir()
    run("init", "vm", expect=0)
    check = ["check", "capture.c", "--shape", "method"]
    with_noexec(["scratch"], *check, expect=0)
    everywhere = ["scratch", "/tmp", "/var/tmp"]
    assert "noexec; set TMPDIR" in with_noexec(everywhere, *check, expect=3).output
    with_noexec(everywhere, "check", "vm/counted-skip", "--shape", "method", expect=0)


def test_a_library_on_a_noexec_mount_names_that(tmp_path):
    Path("scratch").mkdir()
    plugin = wrapping_a_sound_subject(tmp_path / "scratch", "")
    assert "mounted noexec" in with_noexec(["scratch"], "check", plugin, expect=3).output


@only_x86_64
def test_libdw_is_unavailable_where_it_may_not_read_memory():
    execute("cc", PLUGINS / "surroundings/deny_vm_readv.c", "-o", "deny", expect=0)
    denied = execute("./deny", PROGRAM, "check", "native/libdw", "--shape", "plain", "--json", "-",
                     expect=3)
    results = json.loads(denied.stdout)
    assert results["findings"] == [] and "process_vm_readv" in json.dumps(results["checks"])


@pytest.mark.parametrize("groups, version", [
    ([7], "libgcc 7 or later"), ([7, 12], "libgcc 12"), ([12, 13, 14], "libgcc 14 or later")])
def test_the_version_of_libgcc_is_true_or_a_lower_bound(tmp_path, groups, version):
    """libgcc 15 and 16 have the symbol versions of 14."""
    Path("symbols.map").write_text("".join(f"GCC_{each}.0.0 {{}};" for each in groups))
    source = write_plugin(tmp_path, """
        static size_t nothing(void) { return 0; }
        size_t framecheck_capture(void **out, size_t skip, size_t count) { return nothing(); }
        const void *const framecheck_provider = nothing;""")
    library = compile_library(source, tmp_path / "libgcc_s.so", "-Wl,--version-script=symbols.map")
    checked = run("check", library, "--shape", "plain", *ONE_QUERY)
    assert checked.json["checks"][0]["version"] == version


@pytest.mark.parametrize("name", ["a b", "a=b", "a:b"])
def test_an_installation_may_have_any_path(tmp_path, name):
    need_program("hyperfine")
    shutil.copytree(RESOURCES, tmp_path / name / "lib/framecheck")
    program = shutil.copy(PROGRAM, tmp_path / name)
    Path("scratch here").mkdir()
    timed = execute(program, "bench", "vm/full-then-slice", "--shape", "method*9", *ONE_QUERY,
                    "--json", "-", env={"TMPDIR": "scratch here"}, expect=0)
    [timing] = json.loads(timed.stdout)["timings"]
    assert timing["allocations"] >= 1 and timing["bare_process_ns"] > 0


@pytest.mark.parametrize("path", ["a b/first.so", "a b/first one.so"])
def test_a_preload_may_have_any_path(tmp_path, path):
    Path("a b").mkdir()
    compile_library(write_plugin(tmp_path, "int preloaded;", "first.c"), Path(path))
    plugin = wrapping_a_sound_subject(tmp_path, "extern int preloaded; count += preloaded")
    Path("framecheck.json").write_text(json.dumps(
        {"subjects": {"mine": {"subject": str(plugin), "preloads": [path]}}}))
    run("check", "mine", "--shape", "method", expect=0)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["vm", "native"])
def test_the_gitlab_example_runs(family):
    run("init", family, expect=0)
    example = (ROOT / "examples/ci/gitlab-ci.yml").read_text()
    shard, merge = re.findall(r"^ +- (framecheck .*)$", example, re.MULTILINE)
    job = {"PATH": f"{BUILD}:{os.environ['PATH']}", "CI_PIPELINE_ID": "7", "CI_NODE_TOTAL": "4"}
    for index in "1234":
        execute("sh", "-c", shard, env={**job, "CI_NODE_INDEX": index}, expect=0)
    execute("sh", "-c", merge, env=job, expect=0)
    assert "<testcase" in Path("junit.xml").read_text()


def test_an_enclosing_project_may_build_its_own_google_benchmark():
    """The stand-in has the real one's target names, and none of its code."""
    Path("theirs").mkdir()
    Path("theirs/empty.c").write_text("int not_google_benchmark;")
    Path("theirs/CMakeLists.txt").write_text("""
        add_library(benchmark STATIC empty.c)
        add_library(benchmark::benchmark ALIAS benchmark)""")
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(user C)
        include(FetchContent)
        FetchContent_Declare(benchmark SOURCE_DIR "${{CMAKE_SOURCE_DIR}}/theirs")
        FetchContent_Declare(framecheck SOURCE_DIR "{ROOT}")
        FetchContent_MakeAvailable(benchmark framecheck)""")
    execute("cmake", "-S", ".", "-B", "build", expect=0)
    execute("cmake", "--build", "build", "--target", "framecheck_google_benchmark", expect=0)
    [shim] = Path("build").rglob("google-benchmark.so")
    assert "undefined symbol" not in execute("ldd", "-r", shim, expect=0).output
