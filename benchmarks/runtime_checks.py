#!/usr/bin/env python3
"""Times default checks of runtimes, and lists what they find beyond the confirmed faults.

runtime_checks.py SUBJECT... takes the seeds 1 to 5, or those of $SEEDS.
"""
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("FRAMECHECK") or ROOT / "build/framecheck"


def seconds(subject: str, seed: str) -> float:
    start = time.monotonic()
    ran = subprocess.run([PROGRAM, "check", subject, "--seed", seed, "--json", "-", "--known",
                          ROOT / "fixtures/known/upstream.json"], capture_output=True, text=True)
    if ran.returncode == 2:
        sys.exit(ran.stderr)
    results = json.loads(ran.stdout)
    if ran.returncode:
        print(f"  seed {seed}: {results['summary']}")
    for finding in results["findings"]:
        if not finding.get("known"):
            print(f"    {finding['fault']}: {finding.get('reproduce')}")
    return time.monotonic() - start


def main() -> None:
    for subject in sys.argv[1:]:
        times = [seconds(subject, seed) for seed in os.environ.get("SEEDS", "1 2 3 4 5").split()]
        print(f"{subject}: median {statistics.median(times):.0f} s, most {max(times):.0f} s",
              flush=True)


if __name__ == "__main__":
    main()
