"""What the tests of the targets share."""
import json
import shlex
from pathlib import Path

from helpers import BUILD, Outcome, run
from native_helpers import WHOLE_BACKTRACE

TARGETS = ["aarch64", "windows"]
ARM64 = BUILD / "arm64"
QEMU = ["qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"]
LAUNCHERS = {"aarch64": "qemu-aarch64", "windows": "wine"}
# Each is right on plain frames.
SOUND = {"aarch64": "native/libgcc", "windows": "native/rtl-virtual-unwind"}


def check_on(target: str, subject: object, shape: str, *flags: object,
             **options: object) -> Outcome:
    return run("check", subject, "--target", target, "--shape", shape, *WHOLE_BACKTRACE, *flags,
               **options)


def reproduce(finding: dict[str, str]) -> Outcome:
    return run(*shlex.split(finding["reproduce"])[1:], expect=1)


def use_launcher(target: str, script: str) -> None:
    """The script is given the words that the usual launcher would be."""
    Path("launch").write_text(f"#!/bin/bash\n{script}\n")
    Path("launch").chmod(0o755)
    Path("framecheck.json").write_text(
        json.dumps({"targets": {target: {"launcher": ["./launch"]}}}))


def kinds_on(target: str) -> dict[str, str]:
    """The summary of each kind of frame, by its name."""
    listed = run("list", SOUND[target], "--target", target, "--json", "-", expect=0).json
    assert [kind for kind in listed["kinds"] if "unavailable" in kind] == []
    return {kind["name"]: kind["summary"] for kind in listed["kinds"]}
