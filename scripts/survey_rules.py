#!/usr/bin/env python3
"""Lists the unwind rules that real code has: survey_rules.py x86_64|aarch64 FOLDER... > survey.txt

It reads .eh_frame in every program and library under the folders, with readelf. A line gives a rule
by its name in shapes, how many files have it, and one of them.
"""
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Iterator, NamedTuple

ENCODINGS = {0x0: "absptr", 0x1: "uleb128", 0x2: "udata2", 0x3: "udata4", 0x4: "udata8",
             0x9: "sleb128", 0xa: "sdata2", 0xb: "sdata4", 0xc: "sdata8"}
SIZES = {"2": 2, "4": 4, "8": 8, "r": 8}


class Architecture(NamedTuple):
    elf_machine: bytes
    return_column: int
    general: str  # A pattern for the numbers of the other general registers.
    vector: str  # How readelf's names of vector registers begin.
    code_factor: int


ARCHITECTURES = {"x86_64": Architecture(b"\x3e\0", 16, r"\d|1[0-5]", "xmm", 1),
                 "aarch64": Architecture(b"\xb7\0", 30, r"[12]?\d|31", "v", 4)}


def patterns_for(machine: Architecture) -> list[tuple[re.Pattern[str], str]]:
    """What a line of readelf's shows besides its own instruction and operators."""
    ra, saved = f"r{machine.return_column}", "_offset(?:_extended(?:_sf)?)?:"
    return [(re.compile(pattern), name) for pattern, name in [
        (r"def_cfa(?:_register|_sf)?: r\d+ \((\w+)\)", r"base-\1"),
        (rf"register: {ra} \(\w+\) in r\d+ \((\w+)\)", r"return-in-\1"),
        (rf"{saved} r(?:{machine.general}) \((\w+)\)", r"saved-\1"),
        (rf"{saved} r\d+ \({machine.vector}\d", "saved-vector"),
        (rf"{saved} {ra} \(\w+\) at cfa(?!-8$)", "return-elsewhere"),
        (f"restore: {ra} ", "restore-return"),
        (r"def_cfa_offset: (?:[7-9]\d{4}|\d{6,8})$", "large-frame"),
        (r"DW_OP_breg16 \(rip", "breg-rip"),
        (r"_expression: r\d+ \(\w+\) \(DW_OP_(?:lit|const)\w+(?:: \S+)?; DW_OP_(?:plus|minus)\)",
         "expression-from-cfa"),
        ("DW_CFA_AARCH64_negate_ra_state", "negate-ra-state"),
        (r"Version: +([34])", r"version-\1"),
        (f"Code alignment factor: (?!{machine.code_factor}$)", "code-factor"),
        (r"Data alignment factor: (?!-8$)", "data-factor"),
        (f"Return address column: (?!{machine.return_column}$)", "return-column"),
        (r'Augmentation: +""', "no-augmentation"),
        (r'Augmentation: +"z\w*[^PLRSB"]', "unknown-augmentation")]]


def encoding_name(encoding: int) -> str:
    return ("pcrel-" if encoding & 0x70 == 0x10 else "") + ENCODINGS[encoding & 0xf]


def augmentation_rules(letters: str, data: bytes) -> Iterator[str]:
    for letter in letters[1:]:
        if letter not in "PLR":
            continue
        name, data = encoding_name(data[0]), data[1:]
        yield {"P": f"personality-{name}", "L": "lsda", "R": f"address-{name}"}[letter]
        data = data[SIZES[name[-1]]:] if letter == "P" else data


def rules_in(machine: Architecture, path: Path) -> set[str]:
    patterns = patterns_for(machine)
    dump = subprocess.run(["readelf", "--debug-dump=frames,no-follow-links", path], text=True,
                          capture_output=True, errors="replace", check=False).stdout
    dump = dump.partition("Contents of the .eh_frame")[2].partition("Contents of the")[0]
    found = {"eh_frame"} if dump else set()
    for line in set(re.findall(r"^  (?:DW_CFA_advance_loc\d?|.*)", dump, re.MULTILINE)):
        found |= set(re.findall(r"DW_CFA_(\w+)", line))
        found |= {re.sub(r"^(lit|breg|reg)\d+", r"\1", each)
                  for each in re.findall(r"DW_OP_(\w+)", line)}
        found |= {match.expand(name) for pattern, name in patterns
                  if (match := pattern.search(line))}
    augmentations = re.findall(r'Augmentation: +"(z\w+)"\n(?:.+\n){3}.*data: +(.+)', dump)
    for letters, data in set(augmentations):
        found |= set(augmentation_rules(letters, bytes.fromhex(data)))
    depth = 0
    for word in re.findall(r"remember_state|restore_state| FDE ", dump):
        depth = depth + 1 if word == "remember_state" else depth - 1 if word[0] == "r" else 0
        found |= {"nested-states"} if depth == 2 else {"deep-states"} if depth == 8 else set()
    return found


def is_for(machine: Architecture, path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with open(path, "rb") as file:
        header = file.read(20)
    return header[:4] == b"\x7fELF" and header[16] in (2, 3) and header[18:] == machine.elf_machine


def main() -> None:
    machine = ARCHITECTURES[sys.argv[1]]
    files = sorted({path.name: path for folder in sys.argv[2:] for path in Path(folder).rglob("*")
                    if is_for(machine, path)}.values(),
                   key=lambda path: (not path.name.startswith("lib"), len(path.name), path.name))
    holders = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for path, rules in zip(files, pool.map(partial(rules_in, machine), files)):
            for rule in rules:
                holders[rule.replace("-", "_")].append(path.name)
    print("# From scripts/survey_rules.py: a rule, how many files have it, and one of them.")
    for rule, names in sorted(holders.items()):
        print(f"{rule:28} {len(names):5}  {names[0]}")


if __name__ == "__main__":
    main()
