#!/usr/bin/env python3
"""Does --time hold, to within 10% or 3 s, for commands that would take far longer?

Each starts with an empty cache. The exit code is 1 if any is late.
"""
import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time

from gate_trials import PROGRAM, busy_cores

SPINS = "python3 -c 'while True: sorted(str(n) for n in range(1000))'"
COMMANDS = [(5, "run --out out"), (20, "run --all --out out"), (3, "check native/libunwind-step"),
            (10, "check symbols/addr2line"), (10, "check tool/gdb"), (10, "check go"),
            (3, f"check native/libgcc -- {SPINS}"), (3, "check ruby -- -e 'loop { [1].each {} }'"),
            (5, "gate native/libunwind-step native/libdw"), (20, "gate symbols/llvm symbols/llvm"),
            (10, "gate tool/eu-stack tool/eu-stack"), (10, "gate ruby ruby --metric instructions"),
            (10, "gate java java"), (4, f"gate native/libgcc native/libgcc -- {SPINS}")]


def is_on_time(load: str, seconds: int, command: str) -> bool:
    name, *words = shlex.split(command)
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        done = subprocess.run([PROGRAM, name, "--time", str(seconds), *words], cwd=folder,
                              env={**os.environ, "FRAMECHECK_CACHE": folder}, capture_output=True,
                              text=True)
        taken = time.monotonic() - started
    verdicts = [line for line in done.stdout.splitlines()
                if line.startswith(("PASS", "FAIL", "INCONCLUSIVE"))]
    print(f"| {load} | `{command}` | {seconds} | {taken:.1f} | {done.returncode} | "
          f"{(verdicts or [done.stderr])[-1][:200]} |", flush=True)
    return taken <= seconds + max(3, seconds / 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", nargs="+", choices=["idle", "busy"], default=["idle", "busy"],
                        help="busy adds a spinning process on each core")
    late = []
    print("| machine | command | `--time` | seconds | exit code | verdict |\n|" + " --- |" * 6)
    for load in parser.parse_args().load:
        with busy_cores(sorted(os.sched_getaffinity(0)) if load == "busy" else []):
            late += [f"{command} ({load})" for seconds, command in COMMANDS
                     if not is_on_time(load, seconds, command)]
    if late:
        sys.exit(f"Late: {'; '.join(late)}")


if __name__ == "__main__":
    main()
