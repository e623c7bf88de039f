#!/usr/bin/env python3
"""Writes what the manual says of the shipped cases, from fixtures/cases: fault_tables.py [--check]

That is the tables of docs/reported-bugs.md, and each line of versions in docs/confirmed-faults.md
that stands under <!-- case: NAME -->. With --check it writes nothing, and fails if a page is stale.
"""
import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parent.parent
CASES = {path.stem: json.loads(path.read_text())
         for path in sorted((ROOT / "fixtures" / "cases").glob("*.json"))}
TABLES_BEGIN = "<!-- scripts/fault_tables.py writes the rest of this page. -->\n"
HEADINGS = {"vm": "VM algorithms", "native": "Native unwinders", "target": "On the targets",
            "symbols": "Symbolisers", "tool": "Debuggers and profilers", "": "Runtimes"}


def expectations(case: Any) -> Iterator[tuple[str, str, list[str]]]:
    """Yields each subject, what is expected of it, and in which versions."""
    for subject, listed in case["subjects"].items():
        for rule in [{"expect": listed}] if isinstance(listed, str) else listed:
            yield subject, rule["expect"], rule.get("versions", [])


def subjects_cell(case: Any, right: bool) -> str:
    versions: dict[str, list[str]] = defaultdict(list)
    for subject, expected, listed in expectations(case):
        if (expected == "pass") == right:
            name = f"`{subject.rpartition('/')[2]}`" + " (by design)" * (expected == "limit")
            versions[name] += listed
    return "; ".join(f"{name} {', '.join(listed)}".strip() for name, listed in versions.items())


def report_cell(link: str) -> str:
    found = re.fullmatch(r"https://github\.com/([^/]+/[^/]+)/\w+/(\d+)", link)
    return f"[{found[1]}#{found[2]}]({link})" if found else link


def heading_of(case: Any) -> str:
    family = next(iter(case["subjects"])).rpartition("/")[0]
    return HEADINGS["target" if "target" in case else family]


def row(*cells: str) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells) + "\n"


def tables() -> str:
    text = ""
    for heading in HEADINGS.values():
        text += f"\n## {heading}\n\n"
        text += row("case", "basis", "fault", "wrong in", "right in", "report") + row(*["---"] * 6)
        for name, case in CASES.items():
            if heading_of(case) == heading and case["basis"] != "not-reproduced":
                text += row(f"`{name}`", case["basis"], case["title"].replace("*", r"\*"),
                            subjects_cell(case, right=False), subjects_cell(case, right=True),
                            report_cell(case.get("link", "")))
    return text


def versions_line(marker: re.Match[str]) -> str:
    wrong, right = ([version for _, expected, listed in expectations(CASES[marker[1]])
                     if (expected == "pass") == side for version in listed]
                    for side in (False, True))
    return (f"<!-- case: {marker[1]} -->\nWrong in: {', '.join(wrong)}. "
            f"Right in: {', '.join(right) or 'none that was tried'}.")


def main() -> None:
    bugs, faults = ROOT / "docs" / "reported-bugs.md", ROOT / "docs" / "confirmed-faults.md"
    pages = {bugs: bugs.read_text().partition(TABLES_BEGIN)[0] + TABLES_BEGIN + tables(),
             faults: re.sub(r"<!-- case: (\S+) -->\n.*", versions_line, faults.read_text())}
    for page, text in pages.items():
        if sys.argv[1:] != ["--check"]:
            page.write_text(text)
        elif page.read_text() != text:
            sys.exit(f"docs/{page.name} is stale; run scripts/fault_tables.py")


if __name__ == "__main__":
    main()
