"""The faults that are planted in a native plug-in are caught on each target too."""
import json
from pathlib import Path

import pytest

from helpers import PLUGINS, run
from native_faults import PLANTED
from target_helpers import TARGETS, check_on, reproduce

# One for each way in which a fault travels: as entries, as a canary, as a death and as a silence.
# Every run has these, on one shape that shows them.
IN_EVERY_RUN = {"skips-one-more": "", "writes-one-past": "", "crashes-when-deep": "plain*1010",
                "spins-past-the-end": ""}


def plant(**parts):
    defines = [f"-D{place.upper()}={code}" for place, code in parts.items()]
    Path("framecheck.json").write_text(json.dumps({"subjects": {"planted": {
        "subject": str(PLUGINS / "native" / "planted.c"), "cflags": defines}}}))
    return "planted"


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("parts, faults, depth, stacks", [
    *(pytest.param(*each.values, ("--shape", IN_EVERY_RUN[each.id]), id=f"{each.id}-on-one-shape")
      for each in PLANTED if each.id in IN_EVERY_RUN),
    *(pytest.param(*each.values, ("--frames", "plain"), id=each.id, marks=pytest.mark.exhaustive)
      for each in PLANTED)])
def test_a_planted_fault_is_caught(target, parts, faults, depth, stacks):
    result = run("check", plant(**parts), "--target", target, *stacks, "--seed", 1, expect=1,
                 timeout=600)
    finding = min((each for each in result.findings if each["fault"] in faults),
                  key=lambda each: each["depth"])
    assert depth is None or finding["depth"] <= depth
    assert all(kind.startswith("plain:") for kind in finding["kinds"])
    assert f"--target {target}" in finding["reproduce"]
    if finding["fault"] != "hang":
        assert finding["fault"] in reproduce(finding).faults


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.exhaustive
def test_the_plug_in_passes_with_nothing_planted(target):
    check = run("check", plant(), "--target", target, "--frames", "plain", expect=0).json["checks"]
    assert check[0]["deepest"] > 65535 and check[0]["cases"] > 100000


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("after, fault", [
    ("*(volatile int *)16 = 1", "crash"), ("exit(0)", "crash"), ("__builtin_trap()", "crash"),
    ("out[count + 100000] = out", "overrun"), ("out[-1] = out", "overrun")])
def test_a_death_or_a_stray_write_is_the_subjects(target, after, fault):
    result = check_on(target, plant(after=f'puts("last words"); {after}'), "plain", expect=1)
    assert result.faults == {fault}
    assert [entry["name"] for entry in result.findings[0]["expected"][:2]] == ["leaf", "plain_0001"]
    assert fault != "crash" or "last words" in result.findings[0]["output"]


def test_the_frames_around_a_windows_stack_do_not_crowd_out_its_windows():
    """Only two stacks in one process that are each asked for every count show this fault."""
    [stale] = [each.values[0] for each in PLANTED if each.id == "stale-cache"]
    run("check", plant(**stale), "--target", "windows", "--frames", "plain", "--seed", 1, expect=1)


def test_windows_is_asked_on_both_sides_of_its_limits():
    """Each worker has its own log, since appends on Windows can overwrite one another."""
    logs = 'if (n == count && skip + count > 60) { char name[32]; int _getpid(void); ' \
           'sprintf(name, "asked-%d", _getpid()); FILE *log = fopen(name, "a"); ' \
           'fprintf(log, "%d %d\\n", (int)skip, (int)count); fclose(log); }'
    run("check", plant(after=logs), "--target", "windows", "--frames", "plain", expect=0)
    asked = [line for log in Path().glob("asked-*") for line in log.read_text().splitlines()]
    skips, counts = zip(*(map(int, line.split()) for line in asked))
    assert {61, 62, 63, 253, 254, 255, 65534, 65535, 65536} <= set(skips) & set(counts)


@pytest.mark.parametrize("target", TARGETS)
def test_a_known_fault_holds_for_its_target_alone_and_hides_no_other(target):
    loses = "if (n == 2) n--"
    flags = ("--target", target, "--shape", "", "--skip", 0, "--count", 2)
    run("check", plant(after=loses), *flags, "--write-known", "known.json", expect=1)
    assert {each["target"] for each in json.loads(Path("known.json").read_text())["faults"]} == {
        target}
    run("check", "planted", *flags, "--known", "known.json", expect=0)
    run("check", "planted", *flags[2:], "--known", "known.json", expect=1)
    run("check", plant(after=f"{loses}; out[0] = 0"), *flags, "--known", "known.json", expect=1)
