"""What the tests of a user's own program share."""
from pathlib import Path
from typing import Any

from helpers import PLUGINS, ROOT, Outcome, compile_library, execute, run

PROGRAMS = ROOT / "tests" / "programs"


def build_planted(library: Path, *faults: str) -> Path:
    """A library with the function `planted`. planted.S lists the faults."""
    return compile_library(PROGRAMS / "planted.S", library, *[f"-D{each}" for each in faults])


def build_scenarios(folder: Path) -> Path:
    """The program. It loads planted.so from the folder in which it is run."""
    build_planted(folder / "planted.so")
    execute("c++", "-O2", "-g", "-pthread", "-Wno-infinite-recursion", PROGRAMS / "scenarios.cc",
            "./planted.so", "-o", "scenarios", cwd=folder, expect=0)
    return folder / "scenarios"


def build_program(source: str, *flags: object, name: str = "program") -> Path:
    Path(f"{name}.c").write_text(source)
    execute("cc", "-O1", "-g", f"{name}.c", *flags, "-o", name, expect=0)
    return Path(name).resolve()


def unwinder(name: str = "mine.so", *, blind: str = "0", before: str = "",
             traits: str = "") -> Path:
    """libgcc's unwinder with a fault. blind_spot.c says what the arguments are."""
    return compile_library(PLUGINS / "safety" / "blind_spot.c", Path(name).resolve(),
                           "-fno-optimize-sibling-calls", f"-DBLIND=({blind})",
                           f"-DBEFORE={before}", f'-DTRAITS="{traits}"')


def check_tables(module: str, *command: object, **options: Any) -> Outcome:
    return run("check", "--module", module, "--", *command, **options)


def places(findings: Any) -> set[tuple[str, str, str]]:
    """The fault, module and function of each finding that is not labelled as a usual one."""
    return {(each["fault"], Path(each["site"].get("module", "")).name, each["function"])
            for each in findings if "label" not in each}
