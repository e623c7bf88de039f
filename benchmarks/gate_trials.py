#!/usr/bin/env python3
"""How often does each way of gating cry wolf, and how often does it catch a real slowdown?

Runs framecheck's gate, Google Benchmark with a U test, and hyperfine on the same builds, first on
an idle machine and then with every core kept busy. It takes about 20 minutes; --scale shortens it.
"""
import argparse
import contextlib
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "benchmarks" / "gate_trials"
PROGRAM = os.environ.get("FRAMECHECK") or str(ROOT / "build" / "framecheck")
ONE_CASE = ["--shape", "method*1000", "--skip", "0", "--count", "all"]
RIVAL_REPETITIONS = 9
RIVAL_SECONDS = 0.04


@dataclass(frozen=True)
class Trial:
    title: str
    extra_frames: int  # On top of the 1,000 that every build captures.
    threshold: float
    metric: str
    runs: int


TRIALS = [Trial("a copy, threshold 2%", 0, 0.02, "time", 200),
          Trial("+5% work, threshold 2%", 50, 0.02, "time", 100),
          Trial("+1% instructions, threshold 0.5%", 10, 0.005, "instructions", 100)]
RIVAL_RUNS = 30

# A verdict of "pass", "fail" or "inconclusive", and head's cost over base's.
Verdict = tuple[str, float]
Method = Callable[[Path, Path, Trial], Verdict]


def output_of(*words: object) -> str:
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True).stdout


def build_subject(library: Path, extra_frames: int) -> Path:
    output_of("cc", "-O2", "-shared", "-fPIC", f"-I{ROOT / 'include'}", f"-DEXTRA={extra_frames}",
              SOURCES / "subject.c", "-o", library)
    return library


def gate(base: Path, head: Path, *flags: str) -> tuple[str, Any]:
    done = subprocess.run([PROGRAM, "gate", base, head, "--json", "-", *flags],
                          capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr)
    return {0: "pass", 1: "fail", 3: "inconclusive"}[done.returncode], json.loads(done.stdout)


def by_framecheck(base: Path, head: Path, trial: Trial) -> Verdict:
    verdict, results = gate(base, head, *ONE_CASE, "--metric", trial.metric,
                            "--threshold", f"{100 * trial.threshold:g}%")
    return verdict, results["comparisons"][0]["ratio"]


def by_default_suite(base: Path, head: Path, trial: Trial) -> Verdict:
    verdict, results = gate(base, head, "--threshold", f"{100 * trial.threshold:g}%")
    return verdict, max(row["ratio"] for row in results["comparisons"] if row["metric"] == "time")


def u_test(base: Sequence[float], head: Sequence[float]) -> float:
    """The two-sided p of Mann and Whitney's test, by the normal approximation."""
    pairs = len(base) * len(head)
    wins = sum((b < h) + (b == h) / 2 for b in base for h in head)
    spread = (pairs * (len(base) + len(head) + 1) / 12) ** 0.5
    return 2 * statistics.NormalDist().cdf((0.5 - abs(wins - pairs / 2)) / spread)


def judge_samples(base: Sequence[float], head: Sequence[float], threshold: float) -> Verdict:
    ratio = statistics.median(head) / statistics.median(base)
    return "fail" if ratio > 1 + threshold and u_test(base, head) < 0.05 else "pass", ratio


def benchmark_samples(library: Path) -> list[float]:
    """Nanoseconds of CPU time a capture, which a busy machine disturbs less than wall time."""
    report = output_of(library.parent / "rival", library, "--benchmark_format=json",
                       f"--benchmark_repetitions={RIVAL_REPETITIONS}",
                       f"--benchmark_min_time={RIVAL_SECONDS}")
    return [row["cpu_time"] for row in json.loads(report)["benchmarks"]
            if row["run_type"] == "iteration"]


def by_google_benchmark(base: Path, head: Path, trial: Trial) -> Verdict:
    return judge_samples(benchmark_samples(base), benchmark_samples(head), trial.threshold)


def hyperfine_method(times: int) -> Method:
    def by_hyperfine(base: Path, head: Path, trial: Trial) -> Verdict:
        export = base.parent / "hyperfine.json"
        commands = [shlex.join([str(base.parent / "rival"), str(library), str(times)])
                    for library in (base, head)]
        output_of("hyperfine", "-N", "--warmup", 1, "--runs", RIVAL_REPETITIONS,
                  "--export-json", export, *commands)
        before, after = json.loads(export.read_text())["results"]
        return judge_samples(before["times"], after["times"], trial.threshold)
    return by_hyperfine


@contextlib.contextmanager
def busy_cores(cores: Sequence[int]) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in cores]
    try:
        for spinner, core in zip(spinners, cores):
            os.sched_setaffinity(spinner.pid, [core])
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def print_row(labels: Sequence[str], method: Method, folder: Path, trial: Trial, runs: int) -> None:
    verdicts: Counter[str] = Counter()
    ratios, seconds = [], []
    for run in range(runs):
        # A file's place in memory may bias it, so the builds are made anew every few runs.
        if run % 10 == 0:
            base = build_subject(folder / "base.so", 0)
            head = build_subject(folder / "head-built-apart.so", trial.extra_frames)
        started = time.monotonic()
        verdict, ratio = method(base, head, trial)
        seconds.append(time.monotonic() - started)
        verdicts[verdict] += 1
        ratios.append(ratio)
    cells = [*labels, f"{verdicts['fail']} of {runs}", str(verdicts["inconclusive"]),
             f"{min(ratios):.3f} to {max(ratios):.3f}",
             f"{statistics.median(seconds):.2f}, {max(seconds):.2f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def print_rows(load: str, rivals: dict[str, Method], folder: Path, scale: float) -> None:
    def scaled(runs: int) -> int:
        return max(1, round(runs * scale))

    for trial in TRIALS:
        print_row([load, trial.title, "framecheck"], by_framecheck, folder, trial,
                  scaled(trial.runs))
        for name, rival in rivals.items():
            print_row([load, "", name], rival, folder, trial, scaled(RIVAL_RUNS))
    print_row([load, "a copy, threshold 2%, default suite", "framecheck"], by_default_suite, folder,
              TRIALS[0], scaled(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of runs")
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of("c++", "-O2", f"-I{ROOT / 'include'}", SOURCES / "rival.cc", "-o",
                  folder / "rival", "-lbenchmark", "-ldl")
        capture_ns = min(benchmark_samples(build_subject(folder / "base.so", 0)))
        rivals = {"Google Benchmark, U test": by_google_benchmark,
                  "hyperfine, U test": hyperfine_method(int(RIVAL_SECONDS * 1e9 / capture_ns))}
        print("| machine | head is | method | failed | could not tell | ratios seen "
              "| seconds: median, most |\n|" + " --- |" * 7)
        print_rows("idle", rivals, folder, scale)
        with busy_cores(sorted(os.sched_getaffinity(0))):
            print_rows("busy", rivals, folder, scale)


if __name__ == "__main__":
    main()
