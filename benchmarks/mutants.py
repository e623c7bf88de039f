"""How many mechanical mutants of the sound subjects a default check catches.

Whether a mutant changes behaviour is decided without framecheck, by the programs in mutants/.
Results are saved as they come, so a run that is stopped goes on where it left off.
"""
import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

ROOT = Path(__file__).resolve().parent.parent
PARTS = ROOT / "benchmarks" / "mutants"
PROGRAM = Path(os.environ.get("FRAMECHECK", ROOT / "build" / "framecheck")).resolve()
COMPILE = ["cc", "-O2", "-fPIC", "-fno-omit-frame-pointer", "-D_GNU_SOURCE", f"-I{ROOT}/include"]

# The sound subjects, with their flags. A header's mutant goes into the first whose code it changes.
SUBJECTS: dict[str, list[str]] = {
    "vm/full-then-slice.c": [], "vm/counted-skip.c": [], "vm/scan-then-fill.c": [],
    "vm/innermost-outward.c": [], "native/innermost-outward.c": [], "native/counted-skip.c": [],
    "native/full-then-slice.c": [], "native/fixed-skip.c": ["-O0"],
}
HEADERS = ["native/frame_walk.h", "native/kernel_can_read.h"]
EXPORTS = {"vm": "framecheck_capture_vm", "native": "framecheck_capture"}

# What the wrapper adds to each mutant, and --write-known lists.
TOLERATED = {
    "alone": "",
    "beside a wrong answer": "if (skip == 2 && count > 1) count = 1",
    "beside an abort": "if (skip == 2 && count == 1) abort()",
}
# The default plan begins with every short stack. These depths of it are tried first, in turn.
SHORTCUTS = {"vm": [1, 2, 4], "native": [0]}

SWAPS = {
    " < ": [" <= ", " >= "], " <= ": [" < ", " > "], " > ": [" >= ", " <= "],
    " >= ": [" > ", " < "], " == ": [" != "], " != ": [" == "], " && ": [" || "], " ||": [" &&"],
    " + ": [" - "], " - ": [" + "], " * ": [" / "], " / ": [" * "], " % ": [" / "],
    " += ": [" -= "], " -= ": [" += "], "++": ["--"], "--": ["++"],
    "true": ["false"], "false": ["true"], "FC_PAST_END": ["0"],
    "FC_METHOD": ["FC_CFUNC"], "FC_CFUNC": ["FC_HIDDEN"], "FC_HIDDEN": ["FC_METHOD"],
}
# Each pattern's match is replaced by each template, in which {} stands for the match.
RULES = [(re.escape(old), new) for old, new in SWAPS.items()] + [
    (r"!(?!=)", [""]),
    (r"\b\d+\b", ["({} + 1)", "({} - 1)"]),
    (r"(?<!size_t )(?<!-)\b(depth|skip|count|length|visible)\b(?! [-+]?= |\+\+|--)",
     ["({} + 1)", "({} - 1)"]),
    # Not a loop's counter: that hangs at depth 65,536, and such a hang takes minutes to shrink.
    (r"(?<!\()\b(size_t|uint32_t)(?= \w+ = )", ["uint16_t"]),
]
NOT_CODE = re.compile(r'/\*.*?\*/|"[^"\n]*"|^#[^\n]*', re.DOTALL | re.MULTILINE)

Outcome = dict[str, str]


@dataclass(frozen=True)
class Mutant:
    file: str
    name: str
    text: str


def family_of(file: str) -> str:
    return file.split("/")[0]


def mutants_of(file: str) -> Iterator[Mutant]:
    text = (ROOT / "algorithms" / file).read_text()
    code = NOT_CODE.sub(lambda match: "\0" * len(match[0]), text)
    for pattern, templates in RULES:
        for match in re.finditer(pattern, code):
            start, end = match.span()
            line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
            for new in (template.format(match[0]) for template in templates):
                name = f"{file}:{line}:{column} `{match[0].strip()}` to `{new.strip()}`"
                yield Mutant(file, name, text[:start] + new + text[end:])


def call(*command: object, folder: Path, needed: bool = True) -> int:
    done = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True)
    if needed and done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{(done.stdout + done.stderr).decode()}")
    return done.returncode


def compile_subject(subject: str, folder: Path, mutant: Optional[Mutant] = None) -> Optional[bytes]:
    """Makes mutant.o in the folder and returns its bytes, or None if it does not compile."""
    for file in (subject, *HEADERS):
        shutil.copy(ROOT / "algorithms" / file, folder)
    if mutant:
        (folder / Path(mutant.file).name).write_text(mutant.text)
    failed = call(*COMPILE, *SUBJECTS[subject], "-fno-optimize-sibling-calls", "-c",
                  "-o", "mutant.o", f"-D{EXPORTS[family_of(subject)]}=mutant", Path(subject).name,
                  folder=folder, needed=False)
    return None if failed else (folder / "mutant.o").read_bytes()


def check(folder: Path, *flags: object) -> tuple[int, set[str]]:
    """The exit code of a check of mine.so, and the faults in it that are not known."""
    results = folder / "results.json"
    results.unlink(missing_ok=True)
    code = call(PROGRAM, "check", "mine.so", "--seed", 1, "--json", results, *flags,
                folder=folder, needed=False)
    if code not in (0, 1, 3):
        raise SystemExit(f"the check in {folder} exited with {code}")
    findings = json.loads(results.read_text())["findings"] if results.exists() else []
    return code, {finding["fault"] for finding in findings if not finding.get("known")}


class Original:
    """A subject as it stands, with the wrappers, lists and comparing program for its mutants."""

    def __init__(self, subject: str, folder: Path) -> None:
        self.subject, self.folder, self.family = subject, folder, family_of(subject)
        self.code = compile_subject(subject, folder)
        self.listed_faults: dict[str, set[str]] = {}
        call(*COMPILE, "-fno-optimize-sibling-calls", PARTS / f"compare_{self.family}.c", "-o",
             "compare", "-pthread", "-ldl", folder=folder)
        for setting, fault in TOLERATED.items():
            call(*COMPILE, f"-D{self.family.upper()}", f"-DFAULT={fault}", "-c",
                 PARTS / "wrapper.c", "-o", f"{setting}.o", folder=folder)
            self.list_faults(setting)
        self.link("alone", folder)
        shutil.copy(folder / "mine.so", folder / "original.so")
        if self.differs(folder):
            raise SystemExit(f"{subject} differs from itself")

    def link(self, setting: str, folder: Path) -> None:
        call("cc", "-shared", self.folder / f"{setting}.o", "mutant.o", "-o", "mine.so",
             folder=folder)

    def list_faults(self, setting: str) -> None:
        """Unless the original passes with its list, a mutant's failure would prove nothing."""
        known = self.folder / f"{setting}.json"
        self.link(setting, self.folder)
        _, self.listed_faults[setting] = check(self.folder, "--write-known", known)
        if bool(self.listed_faults[setting]) != bool(TOLERATED[setting]) or any(
                check(self.folder, "--known", known, *flags)[0]
                for flags in [(), *(("--exhaustive", depth) for depth in SHORTCUTS[self.family])]):
            raise SystemExit(f"{self.subject} does not pass {setting}")

    def differs(self, folder: Path) -> bool:
        code = call(self.folder / "compare", self.folder / "original.so", folder / "mine.so",
                    folder=folder, needed=False)
        if code > 1:
            raise SystemExit(f"cannot compare the mutant in {folder}")
        return code != 0

    def verdict(self, setting: str, folder: Path, shortcut: bool) -> str:
        """A wrong answer with a listed name could be lost among the listed ones of a longer plan,
        so it does not end the check early. A crash does, as each one costs a process."""
        self.link(setting, folder)
        known = ["--known", self.folder / f"{setting}.json"] if TOLERATED[setting] else []
        doubtful = self.listed_faults[setting] - {"crash"}
        for depth in SHORTCUTS[self.family] if shortcut else []:
            if check(folder, *known, "--exhaustive", depth)[1] - doubtful:
                return "caught"
        return {0: "passed", 1: "caught", 3: "could not tell"}[check(folder, *known)[0]]

    def judge(self, folder: Path, shortcut: bool) -> Outcome:
        self.link("alone", folder)
        differs = self.differs(folder)
        # A mutant that seems to change nothing is checked too, as a test of the comparison.
        alone = self.verdict("alone", folder, shortcut and differs)
        if not differs and alone == "passed":
            return {"effect": "same answers"}
        outcome = {"effect": "changed" if differs else "changed, as only the check saw"}
        for setting, fault in TOLERATED.items():
            worth_trying = fault and alone == "caught"
            outcome[setting] = self.verdict(setting, folder, shortcut) if worth_trying else alone
        return outcome


def hosts_of(file: str) -> list[str]:
    return [file] if file in SUBJECTS else [
        subject for subject in SUBJECTS if family_of(subject) == family_of(file)]


def try_mutant(mutant: Mutant, originals: dict[str, Original], shortcut: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        for subject in hosts_of(mutant.file):
            code = compile_subject(subject, Path(folder), mutant)
            if code is None:
                return {"effect": "does not compile"}
            if code != originals[subject].code:
                return originals[subject].judge(Path(folder), shortcut)
    return {"effect": "same code"}


def saved_results(shortcut: bool) -> Path:
    """A file for each version of all that a result depends on."""
    digest = hashlib.sha256(bytes([shortcut]))
    for path in (PROGRAM, PROGRAM.parent / "lib" / "framecheck" / "framecheck-worker",
                 Path(__file__), *sorted(PARTS.iterdir()),
                 *(ROOT / "algorithms" / file for file in (*SUBJECTS, *HEADERS))):
        digest.update(path.read_bytes())
    return PROGRAM.parent / f"mutants-{digest.hexdigest()[:12]}.jsonl"


def try_all(mutants: list[Mutant], shortcut: bool) -> dict[str, Outcome]:
    path = saved_results(shortcut)
    path.touch()
    outcomes: dict[str, Outcome] = dict(json.loads(line) for line in path.read_text().splitlines())
    left = [mutant for mutant in mutants if mutant.name not in outcomes]
    subjects = sorted({subject for mutant in left for subject in hosts_of(mutant.file)})
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool, \
            path.open("a", buffering=1) as saved:
        originals = dict(zip(subjects, pool.map(
            lambda subject: Original(subject, Path(tempfile.mkdtemp(dir=folder))), subjects)))

        def try_and_save(mutant: Mutant) -> None:
            outcomes[mutant.name] = try_mutant(mutant, originals, shortcut)
            saved.write(json.dumps([mutant.name, outcomes[mutant.name]]) + "\n")

        list(pool.map(try_and_save, left))
    return outcomes


def print_row(title: str, outcomes: list[Outcome]) -> None:
    effects = Counter(outcome["effect"] for outcome in outcomes)
    changed = [outcome for outcome in outcomes if "alone" in outcome]
    caught = [sum(outcome[setting] == "caught" for outcome in changed) for setting in TOLERATED]
    print("|", *(f"{cell} |" for cell in (
        title, len(outcomes) - effects["does not compile"], effects["same code"],
        effects["same answers"], len(changed), *caught)))


def report(mutants: list[Mutant], outcomes: dict[str, Outcome]) -> None:
    print("| file | mutants | same code | same answers | changed | caught",
          " | ".join(TOLERATED), "|")
    print("| --- |" + " --: |" * (4 + len(TOLERATED)))
    for file in dict.fromkeys(mutant.file for mutant in mutants):
        print_row(f"`{file}`", [outcomes[each.name] for each in mutants if each.file == file])
    print_row("all", [outcomes[mutant.name] for mutant in mutants])
    print()
    for mutant in mutants:
        outcome = outcomes[mutant.name]
        if "alone" in outcome and set(outcome.values()) != {"changed", "caught"}:
            print(f"{mutant.name}: {outcome['effect']};",
                  ", ".join(f"{outcome[setting]} {setting}" for setting in TOLERATED))


def main() -> None:
    files = [*SUBJECTS, *HEADERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="beginnings of mutants' names, such as vm/ or "
                        "native/frame_walk.h:43")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth mutant")
    parser.add_argument("--no-shortcut", action="store_true", help="always run the whole check")
    given = parser.parse_args()
    mutants = [mutant for file in files for mutant in mutants_of(file)
               if mutant.name.startswith(tuple(given.only or files))][::given.every]
    if not mutants:
        parser.error(f"no mutant's name begins so; the files are {', '.join(files)}")
    report(mutants, try_all(mutants, not given.no_shortcut))


if __name__ == "__main__":
    main()
