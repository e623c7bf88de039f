"""Every shipped case gives the verdict that it states."""
import json

import pytest

from helpers import ROOT, run

CASES = sorted((ROOT / "fixtures" / "cases").glob("*.json"))
# tests/targets has the others.
FOR_THIS_MACHINE = [path for path in CASES if "target" not in json.loads(path.read_text())]


@pytest.mark.parametrize("path", FOR_THIS_MACHINE, ids=lambda path: path.stem)
def test_a_shipped_case_goes_as_it_says(path):
    case = json.loads(path.read_text())
    assert case["title"] and case["basis"] in ("live", "model", "measure", "not-reproduced")
    if case["basis"] == "not-reproduced":
        assert case["note"], "say what was tried"
    result = run("replay", path.stem)
    replays = result.json["replays"]
    assert result.code in (0, 3) and replays, result
    assert [each for each in replays if each["verdict"] == "fail"] == []
    if case["basis"] != "not-reproduced" and not any(each["verdict"] == "pass" for each in replays):
        # Each family's own tests replay these on the older versions that they need.
        pytest.skip("; ".join(each["got"] for each in replays))


def test_there_are_cases_and_the_list_names_them():
    listed = run("list", expect=0).stdout
    assert len(CASES) >= 3 and [path.stem for path in CASES if path.stem not in listed] == []
