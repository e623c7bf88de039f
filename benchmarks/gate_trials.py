#!/usr/bin/env python3
"""How often does each way of gating cry wolf, and how often does it catch a real slowdown?

Each trial runs framecheck's gate many times, on fresh copies of two builds. The trials `copy` and
`slower` hold it to its targets: at a threshold of 0.5% and 3 s a case, identical code passes 95
times in 100 with at most 1 false alarm in 200, and 1% more work is caught 95 times in 100 and
passed at most once. The exit code is 1 if a target is missed.
"""
import argparse
import contextlib
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator, Optional, Sequence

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
    runs: int
    flags: Sequence[str]
    # The least share of runs with the right verdict, and the greatest with the opposite one.
    target: Optional[tuple[float, float]] = None


TIMED = [*ONE_CASE, "--budget", "3"]
TRIALS = {
    "copy": Trial("a copy, threshold 0.5%", 0, 0.005, 200, TIMED, (0.95, 0.005)),
    "slower": Trial("+1% work, threshold 0.5%", 10, 0.005, 100, TIMED, (0.95, 0.01)),
    "copy-2": Trial("a copy, threshold 2%", 0, 0.02, 200, TIMED),
    "slower-5": Trial("+5% work, threshold 2%", 50, 0.02, 100, TIMED),
    "instructions": Trial("+1% instructions, threshold 0.5%", 10, 0.005, 100,
                          [*ONE_CASE, "--metric", "instructions"]),
    "suite": Trial("a copy, threshold 2%, default suite", 0, 0.02, 3, []),
}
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


def by_framecheck(base: Path, head: Path, trial: Trial) -> Verdict:
    done = subprocess.run([PROGRAM, "gate", base, head, "--json", "-", *trial.flags, "--threshold",
                           f"{100 * trial.threshold:g}%"], capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr)
    ratios = [row["ratio"] for row in json.loads(done.stdout)["comparisons"]
              if row["metric"] in ("time", "instructions")]
    return {0: "pass", 1: "fail", 3: "inconclusive"}[done.returncode], max(ratios)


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


def fresh_copy(library: Path, prefix: str) -> Path:
    """A new file has new pages in memory, and none is removed early, so that no page is reused."""
    descriptor, name = tempfile.mkstemp(".so", prefix, library.parent)
    os.close(descriptor)
    return Path(shutil.copy(library, name))


def print_row(labels: Sequence[str], method: Method, folder: Path, trial: Trial,
              runs: int) -> Counter[str]:
    verdicts: Counter[str] = Counter()
    ratios, seconds = [], []
    base_build = build_subject(folder / "base.so", 0)
    head_build = build_subject(folder / "head.so", trial.extra_frames)
    for _ in range(runs):
        # The names differ in length, as that must not matter.
        base, head = fresh_copy(base_build, "base"), fresh_copy(head_build, "head-built-apart")
        started = time.monotonic()
        verdict, ratio = method(base, head, trial)
        seconds.append(time.monotonic() - started)
        verdicts[verdict] += 1
        ratios.append(ratio)
    cells = [*labels, f"{verdicts['fail']} of {runs}", str(verdicts["inconclusive"]),
             f"{min(ratios):.3f} to {max(ratios):.3f}",
             f"{statistics.median(seconds):.2f}, {max(seconds):.2f}"]
    print(f"| {' | '.join(cells)} |", flush=True)
    return verdicts


def meets_target(trial: Trial, verdicts: Counter[str]) -> bool:
    if not trial.target:
        return True
    right, wrong = ("fail", "pass") if trial.extra_frames else ("pass", "fail")
    runs = sum(verdicts.values())
    return verdicts[right] >= trial.target[0] * runs and verdicts[wrong] <= trial.target[1] * runs


def build_rivals(folder: Path) -> dict[str, Method]:
    output_of("c++", "-O2", f"-I{ROOT / 'include'}", SOURCES / "rival.cc", "-o", folder / "rival",
              "-lbenchmark", "-ldl")
    capture_ns = min(benchmark_samples(build_subject(folder / "base.so", 0)))
    return {"Google Benchmark, U test": by_google_benchmark,
            "hyperfine, U test": hyperfine_method(int(RIVAL_SECONDS * 1e9 / capture_ns))}


def run_trial(load: str, trial: Trial, rivals: dict[str, Method], folder: Path,
              scale: float) -> bool:
    """Prints the trial's rows, and returns whether it met its target."""
    with busy_cores(sorted(os.sched_getaffinity(0)) if load == "busy" else []):
        verdicts = print_row([load, trial.title, "framecheck"], by_framecheck, folder, trial,
                             max(1, round(trial.runs * scale)))
        # The rivals time one case only.
        for name, rival in rivals.items() if trial.flags else ():
            print_row([load, "", name], rival, folder, trial, max(1, round(RIVAL_RUNS * scale)))
    return meets_target(trial, verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=["copy", "slower"])
    parser.add_argument("--load", nargs="+", choices=["idle", "busy"], default=["idle", "busy"],
                        help="busy adds a spinning process on each core")
    parser.add_argument("--rivals", action="store_true",
                        help="also try Google Benchmark and hyperfine, each with a U test")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of runs")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        rivals = build_rivals(Path(name)) if given.rivals else {}
        print("| machine | head is | method | failed | could not tell | ratios seen "
              "| seconds: median, most |\n|" + " --- |" * 7)
        missed = [f"{trial} ({load})" for load in given.load for trial in given.trials
                  if not run_trial(load, TRIALS[trial], rivals, Path(name), given.scale)]
    if missed:
        sys.exit(f"Missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
