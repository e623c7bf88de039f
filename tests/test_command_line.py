"""Usage, bad input, seeds, colour and interrupts."""
import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from helpers import PROGRAM, compile_library, execute, is_running, run, wait_for, write_plugin
from vm_model import plant

RIGHT = "vm/innermost-outward"
ONE_CASE = "--shape", "method hidden", "--skip", "0", "--count", "1"


@pytest.mark.parametrize("arguments, cause", [
    (["chek"], "did you mean 'check'"),
    (["check", "--sead", 1], "did you mean '--seed'"),
    (["check", "--as", RIGHT], "check does not take --as"),
    (["check", "--seed"], "needs a value"),
    (["check", "vm/innermost-outwrd"], f"did you mean '{RIGHT}'"),
    (["check", "innermost-outward"], "did you mean"),
    (["check", "nothing/*"], "no subject matches"),
    (["check", "absent.c"], "no such file"),
    (["check", RIGHT, "--skip", "-1"], "--skip: '-1' is not a whole number"),
    (["check", RIGHT, "--count", "1.5"], "--count"),
    (["check", RIGHT, "--seed", 2 ** 64], "too large"),
    (["check", RIGHT, "--shape", "method hiden"], "column 8: 'hiden'"),
    (["check", RIGHT, "--shape", "method (cfunc"], "column 8: this '(' is never closed"),
    (["check", RIGHT, "--shape", "cfunc)"], "closes nothing"),
    (["check", RIGHT, "--shape", "method*"], "after '*'"),
    (["check", RIGHT, "--shape", "cfunc:3"], "write cfunc*3"),
    (["check", RIGHT, "--shape", "method:sam"], "did you mean 'same'"),
    (["check", RIGHT, "--shape", "((method*4000)*4000)*4000"], "at most 10000000 frames"),
    (["check", RIGHT, "--shape", "(method*9000000)*0 " * 999], "at most 10000000 frames"),
    (["check", RIGHT, "--shape", "(" * 9999], "nest 64 deep"),
    (["check", RIGHT, "--frames", "method,plain"], "'plain' is not a kind of vm frame"),
    (["check", RIGHT, "--exhaustive", 40], "beyond the limit"),
    (["check", RIGHT, "--shard", "3/2"], "is not I/N"),
    (["check", RIGHT, "--after", "method/0/1"], "--after needs"),
    (["check", RIGHT, "--json", "absent/out.json"], "cannot write"),
    (["check", RIGHT, "--json", "-", "--html", "-"], "cannot both"),
    (["check", RIGHT, "--known", "absent.json"], "absent.json: cannot read"),
    (["check", RIGHT, "--known", "/dev/zero"], "larger than the limit"),
    (["replay", "ruby-3.0.1-overun"], "did you mean 'ruby-3.0.1-overrun'"),
    (["diff"], "too few arguments"),
    (["run", "extra"], "unexpected argument"),
])
def test_bad_input_names_its_cause(arguments, cause):
    result = run(*arguments, expect=2)
    assert cause in result.stderr
    assert (result.stdout, result.json) == ("", None)


@pytest.mark.parametrize("source, cause", [
    ("int broken = ;", "mine.c:2"),
    ("int other;", "exports neither framecheck_capture_vm"),
    ("void absent(void); size_t framecheck_capture(void **o, size_t s, size_t c)"
     "{ absent(); return 0; }", "undefined symbol: absent"),
    ('const char framecheck_traits[] = "needs-frame-pointer";', "'needs-frame-pointers'")])
def test_bad_plugin_names_its_cause(tmp_path, source, cause):
    Path("kept.json").write_text("before")
    result = run("check", write_plugin(tmp_path, source), "--json", "kept.json", expect=2)
    assert cause in result.stderr
    assert Path("kept.json").read_text() == "before"


def test_plugin_that_dies_in_setup_could_not_run(tmp_path):
    plugin = plant(tmp_path, extra="void framecheck_setup(void) { abort(); }")
    assert "SIGABRT" in run("check", plugin, expect=3).json["checks"][0]["reason"]
    run("check", plugin, "vm/ruby-3.0.0", *ONE_CASE, expect=1)


def test_library_and_source_load_from_an_awkward_path(tmp_path):
    folder = tmp_path / "it's $(a) földer"
    folder.mkdir()
    source = plant(folder, after="if (n > CAP) n = CAP;")
    library = compile_library(source, folder / "mine.so", "-DCAP=2")
    for subject in (source, library):
        result = run("check", subject, "--exhaustive", 3, env={"CFLAGS": "'-DCAP=(1 + 1)'"},
                     expect=1)
        command = result.findings[0]["reproduce"].replace("framecheck", str(PROGRAM), 1)
        again = subprocess.run(command, shell=True, capture_output=True, text=True,
                               env={**os.environ, "CFLAGS": "-DCAP=2"})
        assert again.returncode == 1 and "method*3" in again.stdout


def test_named_subject_brings_its_flags_and_environment(tmp_path):
    (tmp_path / "sub").mkdir()
    plant(tmp_path / "sub", after='if (n > CAP && getenv("CAPPED")) n = CAP;')
    named = {"subject": "mine.c", "cflags": ["-DCAP=2"]}
    Path("sub/settings.json").write_text(json.dumps({"subjects": {
        "free": named, "capped": {**named, "environment": {"CAPPED": "1"}}}}))
    result = run("check", "free", "capped", "--config", "sub/settings.json", "--exhaustive", 3)
    assert [each["verdict"] for each in result.json["checks"]] == ["pass", "fail"]
    assert "--config sub/settings.json" in result.findings[0]["reproduce"]


def test_the_seed_is_random_unless_it_is_given():
    def seed(variable, *flags):
        return run("check", RIGHT, "--exhaustive", 1, *flags,
                   env={"FRAMECHECK_SEED": variable}).json["seed"]
    assert len({seed("") for _ in range(3)}) > 1
    assert (seed("12"), seed("12", "--seed", 5)) == (12, 5)
    assert "FRAMECHECK_SEED" in run("check", RIGHT, env={"FRAMECHECK_SEED": "x"}, expect=2).stderr


def test_a_seed_repeats_the_run_on_any_number_of_cores():
    first = run("check", "vm/ruby-3.0.1", expect=1)
    seed = first.json["seed"]
    assert f"seed {seed}" in first.stdout
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        again = run("check", "vm/ruby-3.0.1", "--seed", seed, expect=1)
    finally:
        os.sched_setaffinity(0, cores)
    other = run("check", "vm/ruby-3.0.1", "--seed", seed + 1, expect=1)
    assert (first.findings, first.json["checks"]) == (again.findings, again.json["checks"])
    assert first.json["checks"] != other.json["checks"]


def test_numbers_beyond_2_to_the_53_are_strings(tmp_path):
    plugin = plant(tmp_path, "if (skip > depth) return 0;")
    result = run("check", plugin, "--shape", "", "--skip", 2 ** 64 - 1, "--count", 2 ** 53 + 1,
                 "--seed", 2 ** 63, expect=1)
    assert (result.findings[0]["skip"], result.findings[0]["count"], result.json["seed"]) == (
        str(2 ** 64 - 1), str(2 ** 53 + 1), str(2 ** 63))


def on_a_terminal(**environment):
    reader, writer = pty.openpty()
    subprocess.run([PROGRAM, "check", "vm/ruby-3.0.0", *ONE_CASE], stdout=writer,
                   env={"TERM": "xterm", **environment})
    shown = os.read(reader, 65536)
    os.close(reader)
    os.close(writer)
    return shown


def test_colour_is_for_terminals_only():
    assert b"\x1b[" in on_a_terminal()
    assert b"\x1b" not in on_a_terminal(NO_COLOR="1")
    assert "\x1b" not in run("check", "vm/ruby-3.0.0", *ONE_CASE).output


def test_help_version_and_list():
    assert run("--version", expect=0).stdout.startswith("framecheck 0.")
    assert "replay" in run("--help", expect=0).stdout
    assert "--exhaustive DEPTH" in run("check", "--help", expect=0).stdout
    listing = run("list", "--json", "-", expect=0).json
    assert RIGHT in [each["name"] for each in listing["subjects"]]
    assert "hidden" in [each["name"] for each in listing["kinds"]]
    assert "ruby-3.0.1-overrun" in run("list", expect=0).stdout


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_interrupt_leaves_no_worker_and_keeps_the_results(tmp_path, sent):
    plugin = plant(tmp_path, after="if (n > 2) n = 2;", before="""
        if (calls == 100000) {
            FILE *log = fopen("workers", "a");
            fprintf(log, "%d\\n", getpid());
            fclose(log);
        }""")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with subprocess.Popen([PROGRAM, "check", plugin, "--exhaustive", "17", "--json", "out.json"],
                          stdout=subprocess.DEVNULL,
                          env={**os.environ, "TMPDIR": str(scratch)}) as process:
        try:
            wait_for(lambda: Path("workers").exists() and Path("workers").read_text())
            process.send_signal(sent)
            process.wait(60)
        finally:
            process.kill()
    wait_for(lambda: not any(map(is_running, Path("workers").read_text().split())))
    if sent != signal.SIGKILL:
        results = json.loads(Path("out.json").read_text())
        assert (process.returncode, results["interrupted"]) == (1, True)
        assert results["checks"][0]["cases"] >= 99999
        assert [each["fault"] for each in results["findings"]] == ["truncated"]
        assert not list(scratch.iterdir())


@pytest.mark.parametrize("flags", [("--json", "mine.c"), ("--html", "./mine.c"),
                                   ("--known", "known.json", "--junit", "known.json")])
def test_a_report_never_replaces_an_input(tmp_path, flags):
    source = plant(tmp_path).read_text()
    Path("known.json").write_text('{"faults": []}')
    assert "reads" in run("check", "mine.c", "--shape", "method", *flags, expect=2).stderr
    assert Path("mine.c").read_text() == source
    assert Path("known.json").read_text() == '{"faults": []}'


def test_a_report_that_could_not_be_printed_is_no_pass():
    full = execute("sh", "-c", '"$0" check vm/counted-skip --shape method >/dev/full', PROGRAM,
                   expect=2)
    assert "standard output" in full.stderr


def test_a_symbol_that_the_library_only_imports_is_refused():
    Path("wrap.c").write_text("#include <execinfo.h>\n"
                              "int wrap(void **out, int size) { return backtrace(out, size); }\n")
    compile_library(Path("wrap.c"), Path("libwrap.so"))
    assert "libc.so" in run("check", "./libwrap.so:backtrace", "--shape", "plain", expect=2).stderr


def test_a_finding_says_which_compiler_settings_it_needs(tmp_path):
    result = run("check", plant(tmp_path, after="n -= n > LEAST;"), "--exhaustive", 2,
                 env={"CFLAGS": "-DLEAST=0"}, expect=1)
    assert any("$CFLAGS" in note for note in result.json["notes"])
