"""`report` puts shards and separate runs together."""
from xml.etree import ElementTree

import pytest

from helpers import run
from saved_results import check, comparison, difference, finding, replay, save

GONE = {"subject": "mine.c", "fault": "crash", "kinds": []}


def shard(index, of=2, **fields):
    return save(f"shard-{index}.json",
                **{"shard": index, "shards": of, "seed": 7, "plan": "p", "checks": [check()],
                   **fields})


def essentials(result):
    findings = sorted((each["subject"], each["fault"], each["shape"], each["skip"], each["count"])
                      for each in result.findings)
    return findings, [(each["subject"], each["cases"], each["failed"], each["verdict"])
                      for each in result.json["checks"]]


def test_real_shards_merge_to_the_whole_run():
    command = ["check", "vm/ruby-3.0.0", "vm/ruby-3.0-first-fix", "vm/innermost-outward",
               "--exhaustive", 8, "--seed", 5]
    for index in (1, 2, 3):
        run(*command, "--shard", f"{index}/3", "--json", f"{index}.json")
    merged = run("report", "3.json", "1.json", "2.json", expect=1)
    assert essentials(merged) == essentials(run(*command, expect=1))


def test_counts_are_summed_and_the_smallest_like_finding_stays():
    large = finding(shape="method method hidden", depth=3, kinds=["hidden"])
    files = [shard(1, checks=[check(failed=2, verdict="fail", deepest=9)], findings=[large]),
             shard(2, checks=[check(failed=3, verdict="fail", deepest=4)],
                   findings=[finding(kinds=["hidden"]), finding(fault="crash")])]
    merged = run("report", *files, expect=1)
    [total] = merged.json["checks"]
    assert (total["cases"], total["failed"], total["deepest"]) == (20, 5, 9)
    assert [(each["fault"], each["shape"]) for each in merged.findings] == [
        ("missing-frame", "method hidden"), ("crash", "method hidden")]
    assert run("report", *reversed(files)).json == merged.json


def test_findings_that_need_other_builds_stay_apart():
    files = [shard(1, findings=[finding(built_with=["lto"])]),
             shard(2, findings=[finding(built_with=["dwz"]), finding(built_with=["lto"])])]
    assert [each["built_with"] for each in run("report", *files).findings] == [["lto"], ["dwz"]]


def groups_of(result):
    return {each["fault"]: each.get("group") for each in result.findings}


def test_findings_merged_as_alike_join_their_groups():
    first = [finding(fault="crash", group=1), finding(fault="hang", group=2),
             finding(fault="overrun", group=2), finding(fault="wrong-end", group=2**53)]
    second = [finding(fault="truncated", group=1), finding(fault="extra-frame", group=2),
              finding(fault="crash", group=2), finding(fault="hang", group=2),
              finding(fault="wrong-start")]
    assert groups_of(run("report", shard(1, findings=first), shard(2, findings=second))) == {
        "crash": 1, "hang": 1, "overrun": 1, "extra-frame": 1, "wrong-end": 2, "truncated": 3,
        "wrong-start": None}


def test_the_groups_of_separate_runs_stay_apart():
    files = [save("a.json", findings=[finding(fault=name, group=1) for name in ("crash", "hang")]),
             save("b.json", findings=[finding(fault="overrun", group=1)])]
    assert groups_of(run("report", *files)) == {"crash": 1, "hang": 1, "overrun": 2}


def test_omissions_and_stopped_plans_are_summed():
    def omissions(deep, slow):
        return [{"subject": "mine.c", "what": "deep stacks", "cases": deep},
                {"subject": "mine.c", "what": "slow stacks", "cases": slow}]
    merged = run("report", shard(1, checks=[check(planned=40)], omissions=omissions(2, 5)),
                 shard(2, omissions=omissions(3, 0)), expect=0).json
    assert merged["omissions"] == omissions(5, 0)
    assert (merged["checks"][0]["cases"], merged["checks"][0]["planned"]) == (20, 50)


@pytest.mark.parametrize("order", [1, -1])
def test_merged_junit_has_one_test_of_a_name_with_the_worst_outcome(order):
    files = [save("good.json", checks=[check()], replays=[replay()], comparisons=[comparison()],
                  differences=[difference()]),
             save("bad.json", checks=[check(verdict="fail")], replays=[replay(verdict="fail")],
                  comparisons=[comparison(head="other.c", verdict="slower")],
                  differences=[difference("crash")])]
    suite = ElementTree.fromstring(run("report", *files[::order], "--junit", "-").stdout)[0]
    assert [(test.get("classname"), test[0].tag) for test in suite.findall("testcase")] == [
        (f"framecheck.{name}", "failure") for name in ("check", "replay", "diff", "gate")]
    assert (suite.get("tests"), suite.get("failures")) == ("4", "4")


def test_a_missing_shard_is_no_pass():
    result = run("report", shard(1, of=4), shard(3, of=4), expect=3)
    assert "shards 2, 4 of 4 are missing" in result.stdout


def test_a_repeated_shard_is_refused():
    result = run("report", shard(1), shard(2), shard(1), expect=2)
    assert "both shard 1 of 2" in result.stderr


@pytest.mark.parametrize("change, cause", [
    ({"plan": "q"}, "plan"), ({"seed": 8}, "seed"), ({"shards": 3}, "number of shards")])
def test_a_shard_of_another_run_fills_no_gap(change, cause):
    assert f"different {cause}" in run("report", shard(1), shard(2, **change), expect=3).stdout


def test_a_subject_that_one_shard_lacks_is_no_pass():
    absent = check(cases=0, verdict="unavailable", optional=True)
    run("report", shard(1, checks=[check(optional=True)]), shard(2, checks=[absent]), expect=3)


def test_a_fault_is_gone_only_if_gone_in_every_shard():
    assert run("report", shard(1, gone=[GONE]), shard(2, gone=[GONE])).json["gone"] == [GONE]
    assert run("report", shard(1, gone=[GONE]), shard(2)).json["gone"] == []
    assert run("report", shard(1, gone=[GONE])).json["gone"] == []


def test_a_pass_beside_another_run_does_not_cover_its_doubt():
    passed = save("passed.json", checks=[check()], inconclusive_passes=True)
    unclear = save("unclear.json", comparisons=[comparison(verdict="inconclusive")])
    run("report", passed, shard(1), shard(2), expect=0)
    run("report", passed, unclear, expect=3)
    assert "empty.json: nothing" in run("report", passed, save("empty.json"), expect=3).stdout


@pytest.mark.parametrize("fields, cause", [
    ({"format": 2}, "format"),
    ({"checks": [check(verdict="fial")]}, "fial"),
    ({"findings": [{"subject": "a"}]}, '"fault" is missing'),
    ({"findings": [finding(skip=-1)]}, "skip"),
    ({"findings": [finding(expected_first=5)]}, "does not fit"),
    ({"shard": 3, "shards": 2}, "no shard 3 of 2"),
])
def test_damaged_results_are_refused(fields, cause):
    message = run("report", save(**fields), expect=2).stderr
    assert "saved.json" in message and cause in message
