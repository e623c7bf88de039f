#!/usr/bin/env python3
"""Do real programs behave as they do alone while they are checked, and what is found in them?

Each line of real_programs/programs.txt is run alone and then under `framecheck check`. The exit
code is 1 if any output or exit status differs, or if a check could not tell.
"""
import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "benchmarks" / "real_programs"
PROGRAM = os.environ.get("FRAMECHECK") or str(ROOT / "build" / "framecheck")
PREPARE = """
seq 1 200000 > text.txt
openssl genpkey -algorithm RSA -out key.pem
openssl genpkey -algorithm X25519 -out curve.pem
openssl pkey -in curve.pem -pubout -out curve.pub
git init -q . && git add *.c *.rs && git -c user.name=a -c user.email=a@example.org commit -qm First
g++ -O2 throws.cc -o throws -pthread
rustc -O panics.rs
gcc -O2 big_numbers.c -o big_numbers -lgmp
"""


def commands() -> list[list[str]]:
    lines = (SOURCES / "programs.txt").read_text().splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=line[:1] == "#"))]


def survey(command: list[str], subject: list[str], results: Path) -> bool:
    alone = subprocess.run(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, check=False)
    started = time.monotonic()
    checked = subprocess.run([PROGRAM, "check", *subject, "--json", str(results),
                              "--program-status", str(alone.returncode), "--", *command],
                             stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, check=False)
    seconds = time.monotonic() - started
    found = json.loads(results.read_text())
    [check] = found["checks"]
    same = (checked.stdout.startswith(alone.stdout) and
            check["program_status"] == f"exited with code {alone.returncode}")
    faults = [each["fault"] for each in found["findings"] + found["input_faults"]
              if "label" not in each]
    tables = [faults.count("wrong-table"), faults.count("no-table")]
    print(f"| {Path(command[0]).name} | {'same' if same else 'DIFFERENT'} | {check['cases']:,} | "
          f"{check['skipped']:,} | {tables[0]} | {tables[1]} | {len(faults) - sum(tables)} | "
          f"{seconds:.1f} | {' '.join(found['gaps'])}", flush=True)
    return same and not found["gaps"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the programs of these names")
    parser.add_argument("--subject", help="by default, only the tables are checked")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs and each run's results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        if not (folder / "text.txt").exists():
            shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
            subprocess.run(PREPARE, shell=True, cwd=folder, capture_output=True, check=False)
        os.chdir(folder)
        subject = [arguments.subject] if arguments.subject else ["--module", "*"]
        print("| program | output | places checked | not judged | wrong table | no table "
              "| subject wrong | seconds |\n| --- | --- |" + " --: |" * 6)
        held = [survey(command, subject, folder / f"{number}-{Path(command[0]).name}.json")
                for number, command in enumerate(commands())
                if shutil.which(command[0]) and
                (not arguments.names or Path(command[0]).name in arguments.names)]
    return 0 if held and all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
