"""What isolation costs, how checking scales with depth, and how soon a fault is found."""
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("FRAMECHECK", str(ROOT / "build" / "framecheck"))
SUBJECT = "vm/innermost-outward"
ROUNDS = 5


def median_seconds(*commands: list[str]) -> list[float]:
    """Runs the commands in turn, so that a noisy spell falls on all of them."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(ROUNDS):
        for command, taken in zip(commands, times):
            start = time.perf_counter()
            code = subprocess.run(command, capture_output=True).returncode
            taken.append(time.perf_counter() - start)
            if code not in (0, 1):
                raise SystemExit(f"{command} exited with {code}")
    return [statistics.median(taken) for taken in times]


def main() -> None:
    print("| measure | result |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        bare = str(Path(folder) / "bare")
        subprocess.run(["cc", "-O2", f"-I{ROOT / 'include'}", ROOT / "benchmarks" / "bare_loop.c",
                        ROOT / "algorithms" / f"{SUBJECT}.c", "-o", bare], check=True)
        cases = int(subprocess.check_output([bare, "11"]))
        alone, checked = median_seconds([bare, "11"],
                                        [PROGRAM, "check", SUBJECT, "--exhaustive", "11"])
    print(f"| bare loop, {cases:,} cases | {alone:.2f} s |")
    print(f"| `check --exhaustive 11` | {checked:.2f} s, {checked / alone:.2f} times the loop |")

    depths = [0, 99999, 999999, 9999999]
    start, *deep = median_seconds(*(
        [PROGRAM, "check", SUBJECT, "--shape", f"(method cfunc hidden)*{depth // 3}", "--skip", "0",
         "--count", "all"] for depth in depths))
    for depth, seconds in zip(depths[1:], deep):
        milliseconds = 1e3 * (seconds - start)
        print(f"| one case at depth {depth + 1:,}, less start-up | {milliseconds:.1f} ms |")

    faulty = ["vm/ruby-3.0.0", "vm/ruby-3.0-first-fix", "vm/ruby-3.0.1"]
    for name, seconds in zip(faulty, median_seconds(*([PROGRAM, "check", s] for s in faulty))):
        print(f"| `check {name}`, to the shrunk findings | {seconds:.2f} s |")


if __name__ == "__main__":
    main()
