"""What the tests of symbolisers share."""
import json
import re
from pathlib import Path

from helpers import PLUGINS, execute, run

PLANTED = PLUGINS / "symbols" / "planted.c"
ONE_BUILD = ("--built-with", "gcc O0 dwarf4")
WHOLE = ("--skip", 0, "--count", "all")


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


def check_case(subject, shape, built_with="gcc", **options):
    return run("check", subject, "--shape", shape, "--built-with", built_with, *WHOLE, **options)


def run_alone(finding, folder="alone", env=None):
    """Builds and runs a finding's program as its comments say, with no framecheck."""
    Path(folder).mkdir()
    (Path(folder) / "stack.c").write_text(finding["program"])
    commands = [line[5:] for line in finding["program"].splitlines() if line.startswith("//   ")]
    return execute("sh", "-c", "\n".join(commands), cwd=Path(folder), env=env)


def frames_printed(output):
    """The names and lines in addr2line's output."""
    pairs = re.findall(r"^(.*)\n[^:\n]*:(\d+|\?)(?::\d+| \(discr.*)*$", output, re.MULTILINE)
    return [(name, int(line.replace("?", "0"))) for name, line in pairs]


def agrees(printed, listing):
    """Whether printed frames are those of a finding's `expected` or `actual`."""
    def bare(name):
        return name.split("(")[0].split("::")[-1].split(".")[0]
    return len(printed) == len(listing) and all(
        bare(entry["name"]) in name.split(" inlined at ")[0] and line == entry.get("line", 0)
        for (name, line), entry in zip(printed, listing))
