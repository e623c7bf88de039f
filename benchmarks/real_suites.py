#!/usr/bin/env python3
"""Runs a test suite alone and followed, in turn: real_suites.py ruby|python:PATH ARGUMENT...

It prints the ratio of the times, and whether the status and the output are the same but for numbers
with a point, which are the suite's own timings.
"""
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = os.environ.get("FRAMECHECK") or Path(__file__).resolve().parents[1] / "build/framecheck"
ROUNDS = 3


def timed(*command: object) -> tuple[float, int, str]:
    start = time.monotonic()
    ran = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE,
                         stderr=subprocess.STDOUT, text=True, errors="replace")
    return time.monotonic() - start, ran.returncode, re.sub(r"\d+\.\d+", "N", ran.stdout)


def main() -> None:
    subject, *arguments = sys.argv[1:]
    rounds = []
    with tempfile.NamedTemporaryFile(suffix=".json") as saved:
        for _ in range(ROUNDS):
            alone, status, output = timed(subject.rpartition(":")[2], *arguments)
            followed, _, both = timed(PROGRAM, "check", subject, "--json", saved.name,
                                      "--program-status", str(status), "--", *arguments)
            [check] = json.loads(Path(saved.name).read_text())["checks"]
            same = both.startswith(output) and check["program_status"].endswith(f" {status}")
            rounds.append((alone, followed, followed / alone))
            print(f"{'the same' if same else 'ANOTHER'} result; {check['cases']:,} cases,",
                  f"{check['verdict']};", *check["notes"])
    print("alone {:.1f} s, followed {:.1f} s, ratio {:.1f}".format(
        *map(statistics.median, zip(*rounds))))


if __name__ == "__main__":
    main()
