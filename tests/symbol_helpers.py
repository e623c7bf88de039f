"""What the tests of symbolisers share."""
import json
import re
import signal
import tempfile
from pathlib import Path

from helpers import PLUGINS, conda_environment, execute, need_program
from native_helpers import check_shape

PLANTED = PLUGINS / "symbols" / "planted.c"
ONE_BUILD = ("--built-with", "gcc O0 dwarf4")


def gcc_14():
    prefix = conda_environment("gxx", "14")
    return {"CXX": str(prefix / "bin" / "g++"), "LDLIBS": f"-lstdc++exp -Wl,-rpath,{prefix}/lib"}


def plant(builds=None, **faults):
    """Names subjects in the settings, each with its planted faults."""
    subjects = {name: {"subject": str(PLANTED), "libraries": ["backtrace"],
                       "environment": {"FAULTS": planted}} for name, planted in faults.items()}
    Path("framecheck.json").write_text(json.dumps({"subjects": subjects, "builds": builds or {}}))


def write_tool(script, name="tool"):
    """Returns the subject for a shell script that stands in for addr2line."""
    path = Path(name).resolve()
    path.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exit 0\n{script}\n')
    path.chmod(0o755)
    return f"addr2line:{path}"


def tool_that_loses_inlined_frames(condition):
    """It is wrong where a shell command about "$file" succeeds, and right elsewhere."""
    need_program("llvm-symbolizer")
    return write_tool(f'for file; do :; done\n{condition} && lose=--no-inlines\n'
                      'exec llvm-symbolizer "$@" $lose')


def check_case(subject, shape, built_with="gcc", **options):
    return check_shape(subject, shape, "--built-with", built_with, **options)


def commands_in(program):
    """The commands that a generated program gives in its comments, as a script."""
    return "\n".join(line[5:] for line in program.splitlines() if line.startswith("//   "))


def run_alone(finding, env):
    """Builds and runs a finding's program as its comments say, with no framecheck."""
    folder = Path(tempfile.mkdtemp(dir="."))
    (folder / "stack.c").write_text(finding["program"])
    return execute("sh", "-c", commands_in(finding["program"]), cwd=folder, env=env)


def frames_printed(output):
    """The name, file and line of each frame in addr2line's output."""
    found = re.findall(r"^(.*)\n([^:\n]*):(\d+|\?)(?::\d+| \(discr.*)*$", output, re.MULTILINE)
    return [(name.split(" inlined at ")[0] or "??", file, int(line.replace("?", "0")))
            for name, file, line in found]


def holds(printed, listing):
    """Whether each entry of a finding's `expected` or `actual` has a printed frame of its own."""
    left = list(printed)
    for entry in listing:
        own_name = entry["name"].split("(")[0].split("::")[-1].split(".")[0]
        own_file = Path(entry.get("file", "")).name if entry.get("line") else ""
        fitting = [(name, file, line) for name, file, line in left if own_name in name
                   and line == entry.get("line", 0) and file.endswith(own_file.strip("?"))]
        if not fitting:
            return False
        left.remove(fitting[0])
    return True


def shows_alone(finding, env=None):
    """Whether a finding's program prints the wrong answer, and not the right one."""
    alone = run_alone(finding, env)
    if finding["fault"] == "crash":
        return "Segmentation fault" in alone.stderr or alone.code == -signal.SIGSEGV
    printed = frames_printed(alone.stdout)
    return holds(printed, finding["actual"]) and not holds(printed, finding["expected"])
