#!/usr/bin/env python3
"""Checks the shape of the C code: includes, the place of platform code, and exported names.

Run it from the root of the checkout. It reads the whole tree, and reports what concerns the named
files, or everything if none is named. docs/install.md states the rules.
"""
import os
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Iterator, NamedTuple

FOLDERS = ["algorithms", "benchmarks", "examples", "fixtures", "harness", "include", "integrations",
           "reports", "support", "tests"]
SUFFIXES = {".c", ".cc", ".h", ".inc", ".S"}
INCLUDE_PATH = [Path("."), Path("harness"), Path("include")]
MAY_KNOW_THE_ARCHITECTURE = ["harness/platform", "algorithms", "benchmarks", "examples",
                             "fixtures/starters", "tests"]
PREFIXED = ["harness", "reports", "support"]

LITERAL = r'''"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*\''''
COMMENT_OR_LITERAL = re.compile(rf"/\*.*?\*/|//[^\n]*|{LITERAL}", re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)
DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
# <regex.h> has names that begin as those of the registers do.
ARCHITECTURE = re.compile(
    r'\b(?:__(?:x86_64|amd64|aarch64)(?:__)?|REG_(?!EXTENDED|ICASE|NEWLINE|NO[A-Z])[A-Z]\w*)\b'
    r'|\b(?:asm|__asm|__asm__)\b(?![\w\s]*\((?:\s*"")+\s*[:)])')
ATTRIBUTE = re.compile(r"\b(?:__attribute__|_Static_assert|_Alignas|_Atomic|[A-Z][A-Z\d_]+)\s*\(\)")


class Violation(NamedTuple):
    message: str
    files: list[Path]


class Include(NamedTuple):
    source: Path
    target: Path


# For each part, the parts that it includes, and the includes that do so.
Graph = dict[str, dict[str, list[Include]]]


def is_under(path: Path, folders: list[str]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def without_comments(source: str) -> str:
    """Every line keeps its number."""
    return COMMENT_OR_LITERAL.sub(
        lambda found: " " + "\n" * found[0].count("\n") if found[0][0] == "/" else found[0], source)


def without_strings(code: str) -> str:
    """An empty string stays empty, and any other becomes "-"."""
    return re.sub(LITERAL, lambda found: '""' if found[0] == '""' else '"-"', code)


def includes_of(tree: dict[Path, str]) -> Iterator[Include]:
    for source, code in tree.items():
        for name in INCLUDE.findall(code):
            bases = [source.parent, *INCLUDE_PATH]
            places = (Path(os.path.normpath(base / name)) for base in bases)
            target = next((place for place in places if place in tree), None)
            if target:
                yield Include(source, target)


def parts_joined_by(include: Include) -> tuple[str, str]:
    """Two modules of one folder, or else two parts of the innermost folder that holds both."""
    source, target = include
    if source.parent == target.parent:
        return str(source.with_suffix("")), str(target.with_suffix(""))
    common = Path(os.path.commonpath(include))

    def part(file: Path) -> str:
        inner = file.relative_to(common).parts
        return f"{common / inner[0]}/" if len(inner) > 1 else f"the files of {common}/"
    return part(source), part(target)


def shortest_circle(graph: Graph, start: str) -> list[str]:
    paths, seen = [[start]], set()
    for path in paths:
        for part in graph.get(path[-1], {}):
            if part == start:
                return [*path, start]
            if part not in seen:
                seen.add(part)
                paths.append([*path, part])
    return []


def circles(tree: dict[Path, str]) -> Iterator[Violation]:
    graph: Graph = defaultdict(lambda: defaultdict(list))
    for include in includes_of(tree):
        source, target = parts_joined_by(include)
        if source != target:
            graph[source][target].append(include)
    found = {frozenset(circle): circle
             for circle in (shortest_circle(graph, start) for start in graph) if circle}
    for circle in found.values():
        steps = [graph[source][target] for source, target in zip(circle, circle[1:])]
        examples = "".join(f"\n    {step[0].source} includes {step[0].target}" +
                           (f", and {len(step) - 1} more" if step[1:] else "") for step in steps)
        yield Violation(f"a circle of includes: {' -> '.join(circle)}{examples}",
                        [include.source for step in steps for include in step])


def misplaced_platform_code(tree: dict[Path, str]) -> Iterator[Violation]:
    for path, source in tree.items():
        if is_under(path, MAY_KNOW_THE_ARCHITECTURE):
            continue
        if path.suffix == ".S":
            yield Violation(f"{path}: assembly belongs under harness/platform", [path])
        code = without_strings(source)
        for found in ARCHITECTURE.finditer(code):
            line = code.count("\n", 0, found.start()) + 1
            yield Violation(f"{path}:{line}: {found[0]} belongs under harness/platform", [path])


def declarations_of(header: str) -> list[str]:
    """The outermost declarations, with "()" for a list of parameters and no bodies."""
    code = re.sub(r'extern\s+"-"\s*\{', "", DIRECTIVE.sub("", without_strings(header)))
    outermost, depth = "", 0
    for at, character in enumerate(code):
        if character in ")}":
            depth = max(depth - 1, 0)
        elif character in "({":
            if depth == 0 and character == "(":
                outermost += "(*)" if code[at + 1:].lstrip().startswith("*") else "()"
            elif depth == 0:
                outermost += ";" if outermost.rstrip().endswith("()") else " "
            depth += 1
        elif depth == 0:
            outermost += character
    return [ATTRIBUTE.sub("", each).strip() for each in outermost.split(";")]


def functions_in(declaration: str, function_types: set[str]) -> list[str]:
    by_type = re.match(r"(?:(?:extern|typedef)\s+)?(\w+)\s+([\w\s,]+)$", declaration)
    if by_type and by_type[1] in function_types:
        return re.findall(r"\w+", by_type[2])
    return re.findall(r"(\w+)\s*\(\)", declaration.partition("=")[0])


def prefixes_for(header: Path) -> list[str]:
    stem = header.stem
    singulars = [re.sub("ies$", "y", stem), re.sub("(?<=[hsx])es$", "", stem),
                 stem.removesuffix("s")]
    return list(dict.fromkeys([stem, *singulars, stem.split("_")[0], header.parent.name]))


def names_without_prefix(tree: dict[Path, str]) -> Iterator[Violation]:
    headers = {path: declarations_of(code) for path, code in tree.items() if path.suffix == ".h"}
    function_types = {name for declarations in headers.values() for each in declarations
                      if each.startswith("typedef") for name in functions_in(each, set())}
    for path, declarations in headers.items():
        prefixes = tuple(f"{prefix}_" for prefix in prefixes_for(path))
        names = [name for each in declarations if not each.startswith("typedef")
                 for name in functions_in(each, function_types)
                 if not f"{name}_".startswith(prefixes)]
        if names and is_under(path, PREFIXED):
            yield Violation(f"{path}: {', '.join(names)} should begin with {' or '.join(prefixes)}",
                            [path])


def main(names: list[str]) -> int:
    tree = {path: without_comments(path.read_text(encoding="utf-8", errors="replace"))
            for folder in FOLDERS for path in sorted(Path(folder).rglob("*"))
            if path.suffix in SUFFIXES}
    if not tree:
        print("There are no C files here; run this from the root of the checkout", file=sys.stderr)
        return 2
    wanted = {Path(os.path.relpath(name)) for name in names}
    violations = [each for rule in (circles, misplaced_platform_code, names_without_prefix)
                  for each in rule(tree) if not wanted or wanted.intersection(each.files)]
    for each in violations:
        print(each.message)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
