#!/usr/bin/env python3
"""Times default checks of tools, each with an empty cache of programs: tool_check.py [TOOL...]

The last results of each are left as TOOL.json, for scripts/tool_table.py.
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = os.environ.get("FRAMECHECK") or Path(__file__).resolve().parents[1] / "build/framecheck"
ROUNDS = 3


def seconds(tool: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        start = time.monotonic()
        ran = subprocess.run([PROGRAM, "check", f"tool/{tool}", "--json", f"{tool}.json"],
                             capture_output=True, text=True,
                             env={**os.environ, "FRAMECHECK_CACHE": cache})
        if ran.returncode not in (0, 1):
            raise SystemExit(ran.stdout + ran.stderr)
        return time.monotonic() - start


def main() -> None:
    for tool in sys.argv[1:] or ["eu-stack", "py-spy", "gdb"]:
        times = [seconds(tool) for _ in range(ROUNDS)]
        print(f"{tool}: median {statistics.median(times):.0f} s, most {max(times):.0f} s")


if __name__ == "__main__":
    main()
