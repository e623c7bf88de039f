"""What the tests of the native family share."""
import functools
import json
import platform
import re
from pathlib import Path
from typing import Any

import pytest

from helpers import PROGRAM, ROOT, Outcome, even_in_ci, execute, run

KNOWN_FAULTS = ROOT / "fixtures" / "known" / "native.json"
OTHER_VERSION = "It is listed only for "
WHOLE_BACKTRACE = ("--skip", 0, "--count", "all")

only_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64",
                                 reason=even_in_ci("written for x86-64"))


def check_shape(subject: object, shape: str, *flags: object, **options: Any) -> Outcome:
    """Asks for the whole backtrace of one stack."""
    return run("check", subject, "--shape", shape, *WHOLE_BACKTRACE, *flags, **options)


def write_settings(**subjects: Any) -> None:
    Path("framecheck.json").write_text(json.dumps({"subjects": subjects}, default=str))


def holds_truth(truth: list[list[int]], answer: list[int]) -> bool:
    """Whether the answer has each recorded address in order, and others only within the gaps."""
    places = {0}
    for address, gap in truth:
        found = {at + 1 for at in places if answer[at:at + 1] == [address]}
        if gap and not address:
            found |= {at + taken for at in places for taken in range(gap + 1)}
        places = found | places if gap else found
    # Some unwinders end with the null return address of the outermost frame.
    return any(answer[at:] in ([], [0]) for at in places if at <= len(answer))


def listed_versions() -> set[str]:
    return {version for fault in json.loads(KNOWN_FAULTS.read_text())["faults"]
            for version in fault.get("only_versions", [])}


def is_another_distribution() -> bool:
    """The manual's tables and the stand-alone programs are those of Debian 12."""
    return platform.libc_ver() != ("glibc", "2.36")


def is_unlisted_release(check: Any) -> bool:
    """Whether the subject is a library in a build that the shipped known faults do not cover."""
    return check["family"] == "native" and "version" in check and (
        is_another_distribution() or check["version"] not in listed_versions())


def require_only_known_faults(results: Any) -> None:
    """A fault that is listed for another release of the library is expected. No other is."""
    checks = {check["subject"]: check for check in results["checks"]}
    new = [finding for finding in results["findings"]
           if not finding.get("known") or finding.get("not_yet_listed")]
    assert [each for each in new if not (is_unlisted_release(checks[each["subject"]]) and
                                         each.get("note", "").startswith(OTHER_VERSION))] == []
    if new:
        pytest.xfail("faults that are listed only for other releases of this system's libraries: "
                     + "; ".join(each["reproduce"] for each in new))


@functools.cache
def native_kinds() -> dict[str, str]:
    """The summary of each kind of frame, by its name."""
    listed = execute(PROGRAM, "list", "native/frame-pointers", "--json", "-", expect=0).stdout
    return {kind["name"]: kind["summary"] for kind in json.loads(listed)["kinds"]}


def forms_of(kind: str) -> list[str]:
    return [name for name in re.findall(r":([\w-]+)", native_kinds()[kind].rpartition("[")[2])
            if name != "interrupted"]
