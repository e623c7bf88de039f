"""The built-in VM subjects, against the truth and against what real Rubies answered."""
import json
import random

import pytest

import vm_model
from helpers import ROOT, exhaustive, run
from vm_model import expand, frames_of, listed, truth

RIGHT = ["vm/full-then-slice", "vm/counted-skip", "vm/scan-then-fill", "vm/innermost-outward"]
MODELS = {"vm/ruby-3.0.0": vm_model.ruby_3_0_0, "vm/ruby-3.0-first-fix": vm_model.ruby_first_fix,
          "vm/ruby-3.0.1": vm_model.ruby_3_0_1, **{name: truth for name in RIGHT}}
RECORDINGS = ROOT / "fixtures" / "recordings"


def test_right_algorithms_pass_a_default_check():
    checks = run("check", *RIGHT, expect=0).json["checks"]
    assert [(each["subject"], each["verdict"]) for each in checks] == [(n, "pass") for n in RIGHT]
    assert all(each["cases"] > 2000000 and each["failed"] == 0 for each in checks)


@pytest.mark.parametrize("depth", [0, 3, 9, exhaustive(12)])
def test_exhaustive_asks_every_window_of_every_stack(depth):
    cases = sum(3 ** d * (d + 2) * (d + 3) for d in range(depth + 1))
    checks = run("check", *RIGHT, "--exhaustive", depth, expect=0, timeout=900).json["checks"]
    assert [(each["cases"], each["failed"]) for each in checks] == [(cases, 0)] * 4


def test_exhaustive_counts_the_failures_that_the_definition_gives():
    stacks = [""]
    for shape in stacks:
        if len(shape.split()) < 4:
            stacks += [f"{shape} {kind}" for kind in ("method", "cfunc", "hidden")]
    wrong = sum(vm_model.ruby_3_0_0(frames, skip, count) != truth(frames, skip, count)
                for frames in map(frames_of, stacks) for skip in range(len(frames) + 2)
                for count in [None, *range(len(frames) + 2)])
    result = run("check", "vm/ruby-3.0.0", "--exhaustive", 4, expect=1)
    assert result.json["checks"][0]["failed"] == wrong


@pytest.mark.parametrize("subject, fault", [("vm/ruby-3.0.0", "missing-frame"),
                                            ("vm/ruby-3.0-first-fix", "wrong-start"),
                                            ("vm/ruby-3.0.1", "overrun")])
def test_faulty_algorithm_is_found_and_shrunk(subject, fault):
    result = run("check", subject, expect=1)
    assert fault in result.faults
    for finding in result.findings:
        case = frames_of(finding["shape"]), finding["skip"], finding["count"]
        assert len(expand(finding["shape"])) <= 5
        assert listed(finding["expected"]) == truth(*case)
        assert finding["fault"] == "overrun" or listed(finding["actual"]) == MODELS[subject](*case)


@pytest.mark.parametrize("name, wrong, subject", [
    ("ruby-2.7.2", 0, "vm/full-then-slice"), ("ruby-3.0.0", 1229, "vm/ruby-3.0.0"),
    ("ruby-3.0-first-fix", 1291, "vm/ruby-3.0-first-fix"), ("ruby-3.0.1", 1101, "vm/ruby-3.0.1"),
    ("ruby-3.0.3", 0, "vm/scan-then-fill"), ("ruby-3.1.0", 0, "vm/innermost-outward")])
def test_recording(name, wrong, subject):
    def counts(*flags, expect):
        [check] = run("replay", RECORDINGS / f"{name}.jsonl", *flags, expect=expect).json["checks"]
        return check["cases"], check["failed"]

    assert counts(expect=int(wrong > 0)) == (1610, wrong)
    assert counts("--as", subject, expect=0) == (1610, 0)
    assert counts("--as", "vm/counted-skip", expect=int(wrong > 0)) == (1610, wrong)


def record(path, model, spoil=False):
    """A recording of stacks that no shipped one has, answered by the model in Python."""
    chance = random.Random(5)
    stacks = []
    for _ in range(40):
        frames = [{"kind": chance.choice(["method", "cfunc", "hidden"]),
                   "name": chance.choice(["each", "map", "größe", "<main>"]),
                   "line": chance.randrange(99)} for _ in range(chance.randrange(14))]
        windows = [(chance.randrange(len(frames) + 2), chance.choice([None, 0, 1, 2, 3, 7]))
                   for _ in range(25)]
        stacks.append({"frames": frames, "queries": [
            {"skip": skip, "count": count, "answer": model(frames, skip, count)}
            for skip, count in windows]})
    if spoil:
        stacks[-1]["queries"][0]["answer"] = [["elsewhere", 1]]
    path.write_text("".join(json.dumps(stack) + "\n" for stack in stacks))
    return path


@pytest.mark.parametrize("subject", MODELS)
def test_replay_as_agrees_on_unseen_stacks(tmp_path, subject):
    recording = record(tmp_path / "new.jsonl", MODELS[subject])
    assert run("replay", recording, "--as", subject, expect=0).json["checks"][0]["cases"] == 1000


def test_replay_as_notices_one_different_answer(tmp_path):
    recording = record(tmp_path / "new.jsonl", truth, spoil=True)
    result = run("replay", recording, "--as", RIGHT[0], expect=1)
    assert result.json["checks"][0]["failed"] == 1
    assert listed(result.findings[0]["expected"]) == [["elsewhere", 1]]


def test_replay_as_goes_on_after_a_crash(tmp_path):
    plugin = vm_model.plant(tmp_path, "if (skip == 1) abort();")
    frames = frames_of("method cfunc")
    queries = [{"skip": skip, "count": None, "answer": truth(frames, skip, None)}
               for skip in range(3)]
    (tmp_path / "r.jsonl").write_text(json.dumps({"frames": frames, "queries": queries}))
    result = run("replay", "r.jsonl", "--as", plugin, expect=1)
    assert (result.json["checks"][0]["cases"], result.json["checks"][0]["failed"]) == (3, 1)
    assert result.faults == {"crash"}


def test_recording_without_queries_is_no_pass(tmp_path):
    (tmp_path / "r.jsonl").write_text('{"frames": [], "queries": []}\n')
    run("replay", "r.jsonl", expect=3)
    run("replay", "r.jsonl", "--as", RIGHT[0], expect=3)


def test_diff_finds_the_smallest_case_where_subjects_differ():
    [shown] = run("diff", "vm/ruby-3.0.0", "vm/ruby-3.0-first-fix", expect=1).json["differences"]
    case = frames_of(shown["shape"]), shown["skip"], shown["count"]
    answers = [listed(column["answer"]) for column in shown["columns"]]
    assert answers == [vm_model.ruby_3_0_0(*case), vm_model.ruby_first_fix(*case)]
    assert answers[0] != answers[1] and len(case[0]) <= 3


def test_diff_of_a_pinned_case_and_of_a_shape():
    pair = "diff", "vm/innermost-outward", "vm/ruby-3.0.0", "--shape", "method cfunc hidden method"
    assert "c1:1" in run(*pair, "--skip", 0, "--count", "all", expect=0).stdout
    [shown] = run(*pair, expect=1).json["differences"]
    assert shown["shape"] == "method cfunc hidden method"


def test_subjects_that_agree_and_are_wrong_do_not_pass(tmp_path):
    twins = [vm_model.plant(tmp_path, after="if (n > 2) n = 2;", name=name)
             for name in ("a.c", "b.c")]
    run("diff", *twins, "--exhaustive", 4, expect=1)
    run("diff", *RIGHT, "--exhaustive", 4, expect=0)


def test_a_long_stack_that_shrinks_a_frame_at_a_time_still_reaches_its_known_fault():
    """This seed has one of 8,196 frames, which would use up the shrinker's tries."""
    result = run("check", "vm/ruby-3.0.1", "--known", ROOT / "fixtures" / "known" / "vm.json",
                 "--seed", 180655938, expect=0)
    assert max(each["depth"] for each in result.findings) == 4
