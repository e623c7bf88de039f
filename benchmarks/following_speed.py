#!/usr/bin/env python3
"""What checking a user's program costs in time and memory, beside the program alone and beside
plain stepping.

Each round runs the program alone and then checked. Stepping all of it would take hours, so that
time is its instructions, as Valgrind counts them, over the steps that one second gives.
"""
import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("FRAMECHECK") or str(ROOT / "build" / "framecheck")
SECONDS_A_PLACE = 50e-6
QUERY = ("with recursive c(x) as (select 1 union all select x + 1 from c where x < %d) "
         "select count(*), max(hex(x * x)) from c where x %% 7 < 5")
SCRIPT = """
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
for i in range(%d): {str(k): fib(k %% 15) for k in sorted(range(500), key=hex)}
"""


def command_for(name: str, scale: int) -> list[str]:
    """About a second's work, times `scale`. It needs no more memory for more work."""
    return {"gzip": ["gzip", "-c", *["text.txt"] * scale],
            "sqlite3": ["sqlite3", ":memory:", QUERY % (4_000_000 * scale)],
            "python3": ["/usr/bin/python3", "-c", SCRIPT % (200 * scale)]}[name]


def cost(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak MiB of the largest process."""
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.monotonic() - started, usage.ru_maxrss / 1024


def stepping_seconds(command: list[str]) -> float:
    counted = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no", *command],
                             capture_output=True, check=True).stderr.decode()
    instructions = int(re.findall(r"I\s+refs:\s+([\d,]+)", counted)[0].replace(",", ""))
    stepped = subprocess.run(command, capture_output=True, check=True,
                             env={**os.environ, "LD_PRELOAD": "./stepping.so"})
    return instructions / int(stepped.stderr)


def measure(name: str, subject: str, rounds: int) -> None:
    check = [PROGRAM, "check", subject, "--json", "results.json", "--"]
    command = command_for(name, 1)
    pairs = [(cost(command), cost(check + command)) for _ in range(rounds)]
    places = json.loads(Path("results.json").read_text())["checks"][0]["cases"]
    alone, checked = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
    ratio = statistics.median((ours[0] - places * SECONDS_A_PLACE) / own[0] for own, ours in pairs)
    longer = command_for(name, 8)
    own_long, ours_long = cost(longer), cost(check + longer)
    print(f"| {name} | {places:,} | {alone:.1f} | {checked:.1f} | {ratio:.1f} | "
          f"{ours_long[0] / own_long[0]:.1f} | {stepping_seconds(command):,.0f} | "
          f"{pairs[0][1][1]:.0f}, {ours_long[1]:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["gzip", "sqlite3", "python3"])
    parser.add_argument("--subject", default="native/libgcc")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print("| program | places | alone, s | checked, s | ratio, less 50 µs a place | whole ratio at "
          "8 times the work | stepped, s | MiB at 1 and 8 times |\n| --- |" + " --: |" * 7)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run("seq 1 6000000 > text.txt", shell=True, check=True)
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", "stepping.so",
                        ROOT / "benchmarks" / "following_speed" / "stepping.c"], check=True)
        for name in arguments.names:
            measure(name, arguments.subject, arguments.rounds)


if __name__ == "__main__":
    main()
