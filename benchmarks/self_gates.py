#!/usr/bin/env python3
"""How often does a real subject fail a default gate against itself, and how long does that take?

Each run has another seed. The exit code is 1 if any run fails, if more than one in 20 cannot tell,
or if a subject with a target takes 60 s or more on idle cores. Run it once first to fill the cache.
"""
import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gate_trials import PROGRAM, busy_cores

MOST_SECONDS = 60
WITH_A_TARGET = ("native/", "lua", "ruby", "python", "symbols/llvm", "tool/eu-stack")
VERDICTS = {0: "pass", 1: "fail", 3: "inconclusive"}


def built_in_subjects() -> list[str]:
    listing = subprocess.run([PROGRAM, "list"], check=True, capture_output=True, text=True).stdout
    rows = listing.split("\n\n")[0].splitlines()[1:]
    return [row.split()[0] for row in rows]


def gate_once(subject: str, seed: int, load: str, keep: Path) -> tuple[str, float]:
    """Returns the verdict and the seconds. The results of a run that does not pass are kept."""
    started = time.monotonic()
    done = subprocess.run([PROGRAM, "gate", subject, subject, "--seed", str(seed), "--json", "-"],
                          capture_output=True, text=True)
    seconds = time.monotonic() - started
    if done.returncode not in VERDICTS:
        sys.exit(done.stderr)
    if any(check["verdict"] == "unavailable" and not check["cases"]
           for check in json.loads(done.stdout)["checks"]):
        sys.exit(f"{subject} cannot run here; name the subjects to gate")
    if done.returncode:
        keep.mkdir(parents=True, exist_ok=True)
        (keep / f"{load}-{Path(subject).name}-{seed}.json").write_text(done.stdout)
        print(f"seed {seed}: {json.loads(done.stdout)['summary']}", file=sys.stderr)
    return VERDICTS[done.returncode], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", help="the default is every built-in one")
    parser.add_argument("--runs", type=int, default=2, help="for each subject and load")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--load", nargs="+", choices=["idle", "busy"], default=["idle", "busy"],
                        help="busy adds a spinning process on each core")
    parser.add_argument("--at-once", type=int, default=1,
                        help="runs so many gates together, which then load each other")
    parser.add_argument("--keep", type=Path, default=Path("reports/out/self-gates"))
    given = parser.parse_args()
    subjects = given.subjects or built_in_subjects()
    seeds = itertools.count(given.first_seed)
    total: Counter[str] = Counter()
    slow = []
    print("| machine | subject | runs | failed | could not tell | seconds: median, most |\n|"
          + " --- |" * 6)
    for load in given.load:
        label = load if given.at_once == 1 else f"{load}, {given.at_once} at once"
        with busy_cores(sorted(os.sched_getaffinity(0)) if load == "busy" else []), \
                ThreadPoolExecutor(given.at_once) as pool:
            started = [[pool.submit(gate_once, subject, next(seeds), load, given.keep)
                        for _ in range(given.runs)] for subject in subjects]
            for subject, runs in zip(subjects, started):
                verdicts = Counter(run.result()[0] for run in runs)
                seconds = [run.result()[1] for run in runs]
                total += verdicts
                print(f"| {label} | {subject} | {len(runs)} | {verdicts['fail']} | "
                      f"{verdicts['inconclusive']} | {statistics.median(seconds):.0f}, "
                      f"{max(seconds):.0f} |", flush=True)
                if label == "idle" and subject.startswith(WITH_A_TARGET):
                    slow += [subject] * (max(seconds) >= MOST_SECONDS)
    print(f"\n{total.total()} runs: {total['fail']} failed, {total['inconclusive']} could not tell")
    if total["fail"] or 20 * total["inconclusive"] > total.total() or slow:
        sys.exit(f"Missed a target. Too slow: {', '.join(slow) or 'none'}")


if __name__ == "__main__":
    main()
