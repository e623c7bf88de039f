"""check --every-instruction: a capture before each instruction, against the shadow stack."""
import pytest

from helpers import PLUGINS, compile_library, run
from native_helpers import WHOLE_BACKTRACE, only_x86_64
from test_safety import planted

pytestmark = only_x86_64


def step(subject, shape, api="every-instruction", **options):
    return run("check", subject, "--api", api, "--shape", shape, *WHOLE_BACKTRACE, **options)


def named(result, name):
    return [figure for figure in result.json["checks"][0]["figures"] if figure["name"] == name]


def total(result, name):
    return sum(figure["value"] for figure in named(result, name))


def wrong_places(result):
    return [figure["where"][0] for figure in named(result, "wrong at")]


def blind_at(folder, condition):
    return compile_library(PLUGINS / "safety" / "blind_spot.c", folder / "blind.so",
                           "-fno-optimize-sibling-calls", f"-DBLIND={condition}")


@pytest.mark.parametrize("shape", [
    "plain plain:O2 plain:same*3 tail inline vla vla:O2 big epilogues:O2 no-fp no-fp:O2 sites",
    "plain noreturn noreturn:O2 library libc rbp-data odd-rules odd-rules:other-base",
    "signal plain altstack:above trap trap:at-entry trap:scratch signal",
])
def test_the_truth_agrees_with_libgcc_at_every_instruction(shape):
    result = step("native/libgcc", shape, expect=0)
    assert total(result, "right") == total(result, "captures") > 500


def test_the_truth_follows_a_switch_of_stacks():
    result = step("native/libgcc", "plain fiber plain fiber vla", expect=0)
    assert total(result, "captures") > 1000


@pytest.mark.parametrize("shape", ["plain aligned", "fiber"])
def test_a_fault_of_gccs_or_glibcs_tables_is_not_laid_on_the_subject(tmp_path, shape):
    result = step("native/libgcc", shape, expect=0)
    assert [(each["fault"], each["kinds"]) for each in result.json["input_faults"]] == [
        ("wrong-table", shape.split()[-1:])]
    assert step(blind_at(tmp_path, "code[0] == 0x55"), shape, expect=1).json["input_faults"]


@pytest.mark.exhaustive
def test_a_deep_stack_is_stepped():
    result = step("native/libgcc", "plain:O2*1500", expect=0)
    assert total(result, "right") == total(result, "captures") > 15000


@pytest.mark.slow
def test_libgcc_is_right_on_all_generated_ordinary_code():
    result = run("check", "native/libgcc", "--api", "every-instruction", "--api",
                 "every-instruction-libc", "--frames", "plain,tail,inline,vla,epilogues,no-fp",
                 "--seed", 1, expect=0)
    assert total(result, "right") == total(result, "captures") > 10000


@pytest.mark.parametrize("condition, api, shape, module", [
    ("code[0] == 0x55", "every-instruction", "plain", "framecheck-worker"),
    ("code[0] == 0xc3", "every-instruction", "plain", "framecheck-worker"),
    ("code[-2] == 0x0f && code[-1] == 0x05", "every-instruction-libc", "", "libc"),
    ("code[0] == 0x68 && code[5] == 0xe9", "every-instruction-libc", "", "framecheck-worker"),
    ('strstr(module, "ld-linux") != 0', "every-instruction-libc", "", "ld-linux"),
    ('strstr(module, "vdso") != 0', "every-instruction-libc", "", "vdso"),
    (r'!memcmp(code - 7, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9)', "every-instruction", "signal",
     "libc"),
], ids=["push", "ret", "after a system call", "lazy stub", "resolver", "vdso", "signal return"])
def test_a_blind_spot_is_found_where_it_is(tmp_path, condition, api, shape, module):
    result = step(blind_at(tmp_path, condition), shape, api, expect=1)
    assert any(module in place["module"] for place in wrong_places(result))
    assert 0 < total(result, "wrong at") == total(result, "captures") - total(result, "right")
    assert total(result, "right") > 0


def test_no_blind_spot_is_no_finding(tmp_path):
    run("check", blind_at(tmp_path, "0"), "--every-instruction", "--shape", "", *WHOLE_BACKTRACE,
        expect=0)


def test_the_frame_pointer_walk_is_wrong_in_prologues():
    result = step("native/frame-pointers", "plain", expect=1)
    finding, = result.findings
    assert finding["fault"] == "missing-frame" and "trait" not in finding
    assert finding["expected"][0]["is_instruction"]
    offsets = {place.get("within", 0) for place in wrong_places(result)
               if place["name"].startswith("plain_")}
    assert min(offsets) == 0 and 3 <= len(offsets) <= 4  # push, mov, ret, and perhaps endbr64.
    assert "Instructions with a wrong backtrace" in result.stdout and "%" in result.stdout


def test_a_trait_excuses_code_without_tables_and_nothing_else(tmp_path):
    (tmp_path / "framecheck.json").write_text(
        '{"subjects": {"mine": {"subject": "%s", "traits": "needs-unwind-tables"}}}'
        % blind_at(tmp_path, "0"))
    excused = step("mine", "plain jit no-table plain", expect=0)
    assert 0 < total(excused, "excused by a trait") < total(excused, "captures")
    blind_at(tmp_path, "code[0] == 0xc3")
    step("mine", "plain jit no-table plain", expect=1)


def test_the_frame_that_could_not_be_unwound_is_blamed():
    result = step("native/libgcc", "plain no-table plain", expect=1)
    assert {place["name"].rstrip("0123456789") for place in wrong_places(result)} == {"no_table_"}


def test_a_stack_that_cannot_be_stepped_is_no_pass():
    assert step("native/libgcc", "thread", expect=3).json["checks"][0]["cases"] == 0
    result = run("check", "native/libgcc", "--every-instruction", "--shape", "thread", expect=3)
    assert "--every-instruction cannot be applied" in result.stdout


def test_a_pinned_window_is_stepped_too(tmp_path):
    case = ("--every-instruction", "--shape", "plain", "--skip", 1, "--count", 8)
    assert total(run("check", blind_at(tmp_path, "0"), *case, expect=0), "right") > 100
    finding, = run("check", blind_at(tmp_path, "code[0] == 0xc3"), *case, expect=1).findings
    assert (finding["skip"], finding["count"]) == (0, None)


def test_capture_at_must_honour_the_window(tmp_path):
    result = run("check", planted(tmp_path, at="skip = 0"), "--api", "every-instruction",
                 "--shape", "", "--skip", 1, "--count", 1, expect=1)
    assert "wrong-start" in result.faults


def test_a_fault_of_the_loader_is_not_put_down_to_frames_that_call_libc(tmp_path):
    step(blind_at(tmp_path, 'strstr(module, "ld-linux") != 0'), "signal noreturn libc", expect=0)
