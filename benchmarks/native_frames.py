#!/usr/bin/env python3
"""Each unwinder's nanoseconds per frame, by `bench` and by a stand-alone loop, taken in turn.

    native_frames.py [ROUNDS]

Both walk 1,000 frames of one optimised recursive function, through the same subject library. A
search of the unwind table is part of each step, so the loop's table is padded to the worker's size.
"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("FRAMECHECK") or ROOT / "build" / "framecheck").resolve()
SUBJECTS = PROGRAM.parent / "lib" / "framecheck" / "subjects" / "native"
DEPTH = 1000
PROCESSES = 5
# Those with a symbol are called with no adapter.
UNWINDERS: dict[str, list[str]] = {
    "frame-pointers": [], "abseil": [], "libunwind-backtrace": ["unw_backtrace"],
    "glibc": ["backtrace"], "libgcc": [], "llvm-libunwind": [], "libdw": [], "libunwind-step": []}


def build_bare_loop(folder: Path) -> Path:
    table = subprocess.check_output(
        ["readelf", "--debug-dump=frames", SUBJECTS.parent.parent / "framecheck-worker"])
    padding, program = folder / "padding.s", folder / "bare_loop"
    padding.write_text(
        f".rept {table.count(b' FDE ')}\n.cfi_startproc\nret\n.cfi_endproc\n.endr\n")
    # The padding goes last, as libgcc finds the last function of a table without a search.
    subprocess.run(["cc", "-O2", "-fno-omit-frame-pointer", "-Wa,--noexecstack",
                    ROOT / "benchmarks" / "native_frames" / "bare_loop.c", padding, "-ldl",
                    "-o", program], check=True)
    return program


def bare_ns(program: Path, name: str) -> float:
    command = [str(program), str(SUBJECTS / f"{name}.so"), str(DEPTH), *UNWINDERS[name]]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(PROCESSES))


def framecheck_ns(name: str) -> float:
    output = subprocess.check_output(
        [PROGRAM, "bench", f"native/{name}", "--shape", f"plain:same:O2*{DEPTH}", "--skip", "0",
         "--count", "all", "--json", "-"], stderr=subprocess.DEVNULL)
    return float(json.loads(output)["timings"][0]["ns_per_frame"])


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 25
    print("| subject | stand-alone loop, ns per frame | `bench`, ns per frame | ratio |")
    print("| --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        program = build_bare_loop(Path(folder))
        for name in UNWINDERS:
            if not (SUBJECTS / f"{name}.so").exists():
                print(f"| native/{name} | not installed | | |")
                continue
            pairs = [(bare_ns(program, name), framecheck_ns(name)) for _ in range(rounds)]
            bare, ours = (statistics.median(side) for side in zip(*pairs))
            ratio = statistics.median(second / first for first, second in pairs)
            print(f"| native/{name} | {bare:,.1f} | {ours:,.1f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
