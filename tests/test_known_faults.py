"""Known faults excuse what they list and nothing else; findings can be saved as cases."""
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helpers import run
from vm_model import plant

ON_HIDDEN = "if (n > 1 && f[depth - 1].kind == FC_HIDDEN) n--;"
QUICK = "--exhaustive", 6


def entries():
    return json.loads(Path("known.json").read_text())["faults"]


@pytest.mark.exhaustive
def test_written_faults_are_known_on_other_seeds():
    run("check", "vm/ruby-*", "--seed", 1, "--write-known", "known.json", expect=1)
    for seed in (2, 3):
        result = run("check", "vm/ruby-*", "--seed", seed, "--known", "known.json", expect=0)
        assert {check["verdict"] for check in result.json["checks"]} == {"known"}
        assert not result.json.get("gone")


@pytest.mark.parametrize("second, fault", [
    ("if (depth == 5 && skip == 4) abort();", "crash"),
    ("if (n > 1 && f[depth - 1].kind == FC_CFUNC) n--;", "truncated"),
    ("if (n > 300) n = 300;", "truncated")])
def test_a_known_fault_hides_no_other(tmp_path, second, fault):
    plant(tmp_path, after=ON_HIDDEN)
    run("check", "mine.c", *QUICK, "--write-known", "known.json", expect=1)
    run("check", "./mine.c", *QUICK, "--known", "known.json", expect=0)
    plant(tmp_path, after=f"{ON_HIDDEN} else {second}")
    result = run("check", "mine.c", "--known", "known.json", expect=1)
    assert {each["fault"] for each in result.findings if not each.get("known")} == {fault}


def test_a_lower_cap_is_not_the_known_one(tmp_path):
    plant(tmp_path, after="if (n > 500) n = 500;")
    run("check", "mine.c", "--write-known", "known.json", expect=1)
    plant(tmp_path, after="if (n > 50) n = 50;")
    run("check", "mine.c", "--known", "known.json", expect=1)


def test_a_fault_that_has_gone_is_reported_and_dropped(tmp_path):
    other = {"subject": "other.c", "fault": "crash", "note": "kept"}
    Path("known.json").write_text(json.dumps({"format": 1, "faults": [other]}))
    plant(tmp_path, after=ON_HIDDEN)
    run("check", "mine.c", *QUICK, "--write-known", "known.json", expect=1)
    assert entries()[1] == {"subject": "mine.c", "fault": "truncated", "kinds": ["hidden"],
                            "depth": 3}
    plant(tmp_path)
    narrow = run("check", "mine.c", "--frames", "method", "--known", "known.json", expect=0)
    assert not narrow.json.get("gone")
    result = run("check", "mine.c", "--known", "known.json", "--write-known", "known.json",
                 expect=0)
    assert [each["fault"] for each in result.json["gone"]] == ["truncated"]
    assert entries() == [other]


def test_write_known_does_not_replace_another_kind_of_file():
    Path("known.json").write_text('{"precious": true}')
    run("check", "vm/ruby-3.0.0", "--write-known", "known.json", expect=2)
    assert Path("known.json").read_text() == '{"precious": true}'


def test_shipped_list_applies_only_when_no_subject_is_named():
    pinned = "--shape", "method hidden", "--skip", 0, "--count", 1
    assert "known" in {each["verdict"] for each in run("check", *pinned, expect=0).json["checks"]}
    run("check", "vm/ruby-3.0.0", *pinned, expect=1)


@pytest.mark.parametrize("fault", [ON_HIDDEN, "if (calls > 3 && n > 1) n--;"])
def test_a_saved_case_fails_until_the_fault_is_mended(tmp_path, fault):
    plant(tmp_path, after=fault)
    run("check", "mine.c", *QUICK, "--save-case", "cases/deep", expect=1)
    assert run("replay", "cases", expect=1).faults == {"truncated"}
    run("replay", "cases", "--as", "vm/counted-skip", expect=0)
    plant(tmp_path)
    run("replay", *Path("cases/deep").glob("*.json"), expect=0)


@pytest.mark.parametrize("expect, code", [("fail", 0), ("Missing frame", 0), ("crash", 1),
                                          ("pass", 1), ("mising-frame", 2)])
def test_a_typed_case_holds_only_its_own_verdict(expect, code):
    Path("case.json").write_text(json.dumps({
        "shape": "method hidden", "count": 1, "subjects": ["vm/ruby-3.0.0"], "expect": expect}))
    run("replay", "case.json", expect=code)


def test_shipped_case_runs_by_name():
    result = run("replay", "ruby-3.0.1-overrun", expect=0)
    assert [each["got"] for each in result.json["replays"]] == ["overrun", "pass"]


def test_an_empty_folder_is_no_pass():
    Path("cases").mkdir()
    run("replay", "cases", expect=3)


def test_a_note_never_gets_the_link_of_another_entry():
    entry = {"subject": "vm/ruby-3.0.0", "fault": "missing-frame"}
    Path("known.json").write_text(json.dumps({"faults": [
        {**entry, "note": "general", "link": "https://example.org/1"},
        {**entry, "kinds": ["hidden"], "note": "particular"}]}))
    [finding] = run("check", "vm/ruby-3.0.0", "--shape", "method hidden", "--skip", 0, "--count", 1,
                    "--known", "known.json", expect=0).findings
    assert (finding["note"], finding.get("link")) == ("particular", None)


def test_a_list_holds_from_another_folder(tmp_path):
    plant(tmp_path, after=ON_HIDDEN)
    run("check", "mine.c", *QUICK, "--write-known", "known.json", expect=1)
    Path("inner").mkdir()
    run("check", "../mine.c", *QUICK, "--known", "../known.json", cwd=Path("inner"), expect=0)


def test_checks_that_write_one_list_at_once_keep_each_other_s_entries(tmp_path):
    """Each plug-in waits, while it is being loaded, until all the checks have read the list."""
    names = [f"mine{number}.c" for number in range(4)]
    source = plant(tmp_path, after=ON_HIDDEN).read_text()
    all_begun = " || ".join(f'access("{name}.begun", F_OK)' for name in names)
    for name in names:
        Path(name).write_text(f"""{source}
            #include <fcntl.h>
            #include <unistd.h>
            void framecheck_setup(void) {{
                close(creat("{name}.begun", 0600));
                while ({all_begun}) usleep(1000);
            }}""")
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: run("check", name, "--shape", "method method hidden",
                                       "--write-known", "known.json", expect=1), names))
    assert {entry["subject"] for entry in entries()} == set(names)
