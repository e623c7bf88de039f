#!/usr/bin/env python3
"""The rate of `check --every-instruction` against a bare loop that makes the same captures.

Both step the same frames with the same subject. framecheck's time is that of the whole command,
with starting, judging and reporting; the bare loop's is that of its stepping alone. The subjects
are right on these stacks, since a finding is stepped again and again while it is shrunk.
"""
import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("FRAMECHECK") or ROOT / "build" / "framecheck").resolve()
CASES = [("libgcc", "tail", 1000), ("libgcc", "plain", 200), ("libunwind-step", "tail", 600),
         ("libunwind-step", "plain", 100)]


def build_bare_loop(folder: Path) -> Path:
    program = folder / "bare_loop"
    frames = PROGRAM.parent / "fixtures" / "native" / "libframecheck_native_frames.a"
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT / 'include'}",
                    ROOT / "benchmarks" / "stepping_rate" / "bare_loop.c", frames, "-pthread",
                    "-ldl", "-o", program], check=True)
    return program


def bare_rate(program: Path, subject: str, kind: str, depth: int) -> float:
    library = PROGRAM.parent / "lib" / "framecheck" / "subjects" / "native" / f"{subject}.so"
    steps, seconds = subprocess.check_output([program, library, kind, str(depth)]).split()
    return int(steps) / float(seconds)


def framecheck_rate(subject: str, kind: str, depth: int) -> float:
    start = time.perf_counter()
    output = subprocess.check_output(
        [PROGRAM, "check", f"native/{subject}", "--api", "every-instruction", "--shape",
         f"{kind}*{depth}", "--skip", "0", "--count", "all", "--json", "-"])
    seconds = time.perf_counter() - start
    figures = json.loads(output)["checks"][0]["figures"]
    steps: int = max(figure["value"] for figure in figures if figure["name"] == "captures")
    return steps / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    print("| subject | stack | bare loop, steps/s | framecheck, steps/s | ratio |")
    print("| --- | --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        program = build_bare_loop(Path(folder))
        for case in CASES:
            pairs = [(bare_rate(program, *case), framecheck_rate(*case)) for _ in range(rounds)]
            bare, ours = (statistics.median(rates) for rates in zip(*pairs))
            ratio = statistics.median(second / first for first, second in pairs)
            print(f"| native/{case[0]} | `{case[1]}*{case[2]}` | {bare:,.0f} | {ours:,.0f} "
                  f"| {ratio:.2f} |")


if __name__ == "__main__":
    main()
