"""A stand-alone program has to fail because of the fault, and for no other reason."""
import re
import shutil
from pathlib import Path

import pytest

from helpers import RESOURCES, ROOT, execute, exhaustive, need_program, run

LANGUAGES = ROOT / "fixtures" / "interpreters"
# What a line at the left margin of a helper defines, in any of the languages.
DEFINITION = re.compile(
    r"^    (?:(?:async )?function\*? |func |defp? |defmacrop? |class |type |var |const |let |"
    r"static [^=(]*?\b(?=\w+ ?[(=;])|(?=\w+\(.*->)|(?=\w+ = ))(\w+)", re.MULTILINE)


def sections_of(folder):
    """Each section's type, name and text, without comments."""
    files = "".join((folder / f"{name}.ini").read_text() for name in ("program", "links", "apis"))
    files = re.sub(r"(?m)^(#|summary|otherwise|requires|like|view|forms|group).*\n", "", files)
    return re.findall(r"(?ms)^\[(\w+) ?([^\n]*)\]\n(.*?)(?=^\[|\Z)", files)


def words_in(code):
    return set(re.findall(r"\w+", code))


@pytest.mark.parametrize("folder", sorted(each.parent for each in LANGUAGES.glob("*/apis.ini")),
                         ids=lambda folder: folder.name)
def test_each_api_names_the_helpers_whose_functions_it_calls(folder):
    """The serving program has every API's helpers, and so hides one that a single API lacks."""
    sections = sections_of(folder)
    helpers = [(name, code) for kind, name, code in sections if kind == "helper"]
    defined = {name: set(DEFINITION.findall(code)) for name, code in helpers}
    lacking = []
    for kind, user, code in sections:
        if kind not in ("api", "view", "user", "link"):
            continue
        present = set()
        for name, more in reversed(helpers):
            if name in words_in(code):
                present |= defined[name] | {name}
                code += more
        called = set(re.findall(r"(?<![\w.:])(\w+)\(", code)) - set(DEFINITION.findall(code))
        lacking += [(user, name) for name in called & set().union(*defined.values()) - present]
    assert not lacking


def test_a_go_program_for_the_block_profile_compiles():
    go = need_program("go")
    apis = Path(shutil.copytree(RESOURCES / "fixtures" / "interpreters" / "go", "mine"), "apis.ini")
    sound = "ask = blocked()\nread = recorded(@got@)"
    apis.write_text(apis.read_text().replace(sound, sound + "[1:]"))
    [finding] = run("check", "language:mine", "--api", "runtime.BlockProfile", "--shape",
                    "function", "--skip", 0, "--count", "all", expect=1).findings
    Path("program.go").write_text(finding["program"])
    assert execute(go, "run", "program.go", expect=1).stdout.startswith("want ")


@pytest.mark.parametrize("language, program", [
    ("lua", "lua5.4"), ("ruby", "ruby"), ("python", "python3"), exhaustive("go", "go"),
    exhaustive("node", "node"), exhaustive("java", "java"), exhaustive("erlang", "erl"),
    exhaustive("elixir", "elixir")])
@pytest.mark.parametrize("is_broken", [False, True])
def test_a_syntax_error_does_not_count_as_the_fault(language, program, is_broken):
    """The copy of the language has a link that denies its name, so its stack fails."""
    need_program(program)
    folder = Path(shutil.copytree(RESOURCES / "fixtures" / "interpreters" / language, "mine"))
    links, settings = folder / "links.ini", folder / "program.ini"
    plain = next(code for kind, _, code in sections_of(folder) if kind == "link")
    plain = plain.replace("body = named", "body = anonymous")
    links.write_text(f"{links.read_text()}\n[link nameless]\n{plain}")
    if is_broken:
        heading = "[leaf landmarks]\nheading =\n"
        settings.write_text(settings.read_text().replace(heading, heading + "    )(\n"))
    result = run("check", "language:mine", "--shape", "nameless", "--skip", 0, "--count", "all",
                 expect=1)
    assert ["program" in each for each in result.findings] == [not is_broken]
