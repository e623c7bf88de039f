"""Completion in bash, which comes from the same tables as the help."""
import re
from pathlib import Path

import pytest

from helpers import PROGRAM, ROOT, execute, run


def completions(*words):
    script = f"""source "$1"; COMP_WORDS=("${{@:2}}"); COMP_CWORD={len(words)}
                 _framecheck "$2" "${{COMP_WORDS[-1]}}"; printf '%s\\n' "${{COMPREPLY[@]}}" """
    offered = execute("bash", "-c", script, "bash", ROOT / "integrations/bash/framecheck", PROGRAM,
                      *words, expect=0).stdout
    return set(filter(None, offered.splitlines()))


def test_it_offers_every_command_and_flag_of_the_help():
    commands = set(re.findall(r"^  (\w+) ", run("--help").stdout, re.MULTILINE))
    assert completions("") == commands | {"--help", "--version"}
    for command in commands:
        flags = re.findall(r"^  (--[\w-]+)", run(command, "--help").stdout, re.MULTILINE)
        assert completions(command, "--") == set(flags)


@pytest.mark.parametrize("words, offered", [
    (["check", "native/libg"], {"native/libgcc"}),
    (["check", "m"], {"mruby", "mine", "my capture.c"}),
    (["replay", "skip-"], {"skip-above-254"}),
    (["check", "--target", ""], {"aarch64", "windows"}),
    (["gate", "--metric", "i"], {"instructions"}),
    (["check", "--known", "m"], {"my capture.c"}),
    (["check", "--seed", ""], set()),
    (["check", "ruby", "--", "m"], {"my capture.c"}),
    (["init", "n"], {"native"}),
    (["no-such-command", ""], set())])
def test_it_offers_what_may_stand_there(words, offered):
    Path("my capture.c").touch()
    Path("framecheck.json").write_text('{"subjects": {"mine": {"subject": "ruby"}}}')
    assert completions(*words) == offered
