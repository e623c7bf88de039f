#!/usr/bin/env python3
"""Times a default check of llvm-symbolizer with an empty cache of programs, and with a full one."""
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = os.environ.get("FRAMECHECK") or Path(__file__).resolve().parents[1] / "build/framecheck"
ROUNDS = 3


def seconds(cache: str) -> float:
    start = time.monotonic()
    ran = subprocess.run([PROGRAM, "check", "symbols/llvm"], capture_output=True, text=True,
                         env={**os.environ, "FRAMECHECK_CACHE": cache})
    if ran.returncode not in (0, 1):
        raise SystemExit(ran.stdout + ran.stderr)
    return time.monotonic() - start


def main() -> None:
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            rounds.append((seconds(cache), seconds(cache)))
    for name, times in zip(("empty", "full"), zip(*rounds)):
        print(f"{name} cache: median {statistics.median(times):.0f} s, most {max(times):.0f} s")


if __name__ == "__main__":
    main()
