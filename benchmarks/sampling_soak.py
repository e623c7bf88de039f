#!/usr/bin/env python3
"""Takes 100,000 cross-thread samples with every core busy, and fails on any finding or trouble.

The subjects are asked only what they can answer, so whatever goes wrong is the harness's fault. A
lost signal or a deadlock ends a check with exit code 3 or a hang.
"""
import itertools
import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("FRAMECHECK") or ROOT / "build" / "framecheck").resolve()
SAMPLES = 100_000
FREE = ["spinning", "blocked", "exiting", "in-malloc"]
TARGETS = {"native/frame-pointers": [*FREE, "in-loader"], "native/libunwind-step": FREE}


def soak() -> Counter[str]:
    samples: Counter[str] = Counter()
    subjects = itertools.cycle(TARGETS)
    while sum(samples.values()) < SAMPLES:
        subject = next(subjects)
        apis = [word for target in TARGETS[subject] for word in ("--api", f"sampled-{target}")]
        done = subprocess.run([str(PROGRAM), "check", subject, *apis, "--frames",
                               "plain,tail,vla,big,signal", "--json", "-"],
                              stdout=subprocess.PIPE, text=True, timeout=300, check=False)
        if done.returncode:
            sys.exit(f"{done.args} exited with {done.returncode}:\n{done.stdout}")
        check = json.loads(done.stdout)["checks"][0]
        if check["failed"] or check.get("skipped"):
            sys.exit(f"{done.args} left cases out:\n{done.stdout}")
        for figure in check["figures"]:
            if figure["name"] == "captures":
                samples[figure["about"]] += figure["value"]
    return samples


def main() -> None:
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"])
            for _ in os.sched_getaffinity(0)]
    start = time.monotonic()
    try:
        samples = soak()
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    print("| the stopped thread was | samples |\n| --- | ---: |")
    for target, count in samples.items():
        print(f"| {target} | {count:,} |")
    print(f"\n{sum(samples.values()):,} samples in {time.monotonic() - start:.0f} s beside "
          f"{len(hogs)} busy processes, with no deadlock, lost signal or finding.")


if __name__ == "__main__":
    main()
