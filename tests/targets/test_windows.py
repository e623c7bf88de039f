"""Windows under Wine: its frames, its subjects and users' plug-ins."""
import re
import struct
from pathlib import Path

import pytest

from helpers import PLUGINS, RESOURCES, ROOT, execute, run, write_plugin
from target_helpers import check_on, kinds_on, reproduce, use_launcher

DRIVER = RESOURCES / "targets" / "windows" / "driver.exe"
NOTHING = "size_t framecheck_capture(void **out, size_t skip, size_t count) { return 0; }"


def test_a_start_of_wine_that_fails_by_chance_is_made_again():
    use_launcher("windows", f"""
        mkdir "{Path.cwd()}/failed" 2>/dev/null && exit 1
        rmdir "{Path.cwd()}/failed"; exec wine "$@" """)
    check_on("windows", "native/rtl-virtual-unwind", "plain", expect=0)


def test_two_unwinders_agree_with_the_truth_of_every_kind_that_has_a_table():
    kinds = ",".join(set(kinds_on("windows")) - {"jit"})
    result = run("check", "native/rtl-virtual-unwind", "--target", "windows", "--frames", kinds,
                 expect=0)
    assert not result.json["limits"] and result.json["checks"][0]["deepest"] > 65535
    result = run("check", "native/stackwalk64", "--target", "windows", "--frames", kinds,
                 "--exhaustive", 2, expect=0)
    assert not result.json["limits"]


def test_the_truth_of_code_with_no_table_is_on_the_stack():
    assert check_on("windows", "native/rtl-virtual-unwind", "plain jit plain").json["limits"]
    finding = check_on("windows", PLUGINS / "native" / "scan_stack.c",
                       "plain jit plain").findings[0]
    scanned = iter(finding["actual"])
    assert [entry["name"][:5] for entry in finding["expected"][:5]][:2] == ["leaf", "plain"]
    assert all(entry in scanned for entry in finding["expected"][:5])


def unwind_information_of(function):
    symbols = execute("x86_64-w64-mingw32-nm", DRIVER, expect=0).stdout
    address = re.search(rf"^(\w+) [tT] {function}$", symbols, re.MULTILINE)[1]
    dump = execute("x86_64-w64-mingw32-objdump", "-p", DRIVER, expect=0).stdout
    return dump.partition(f"): {address} - ")[2][:600]


@pytest.mark.parametrize("function, code", [
    ("saved_xmm_1", "save xmm15"), ("chained_1", "UNW_FLAG_CHAININFO"),
    ("probed_1", "alloc large area: rsp = rsp - 0x20"), ("probed_far_1", "rsp - 0x960"),
    ("traps_with_filter", "UNW_FLAG_EHANDLER")])
def test_a_kind_has_its_unwind_codes(function, code):
    assert code in unwind_information_of(function)


def test_wines_faults_are_found():
    result = run("check", "native/rtl-capture", "--target", "windows", "--frames", "plain",
                 expect=1)
    assert re.fullmatch(r"Wine [\d.]+.*", result.json["checks"][0]["version"])
    assert all(each["runtime"].startswith("Wine") for each in result.findings)
    if result.json["checks"][0]["version"] != "Wine 8.0":
        pytest.skip("the faults are confirmed for Wine 8.0")
    assert {(each["fault"], each["depth"] > 65000) for each in result.findings} == {
        ("extra-frame", False)}
    assert [each["trait"] for each in result.json["limits"]] == ["max-depth"]
    assert reproduce(result.findings[0]).faults == {result.findings[0]["fault"]}


def test_a_finished_dll_is_a_subject_wherever_it_lies():
    library = Path("a folder, caf\u00e9/mine.dll")
    library.parent.mkdir()
    execute("x86_64-w64-mingw32-gcc", "-shared", "-O1", f"-I{ROOT / 'include'}",
            ROOT / "algorithms" / "windows" / "rtl-virtual-unwind.c", "-o", library, expect=0)
    check_on("windows", library, "plain chained filter", expect=0)
    library.write_bytes(struct.pack("<H", 0x5a4d))
    assert "cannot load it" in check_on("windows", library, "plain", expect=2).stderr


@pytest.mark.parametrize("source, code, said", [
    ("int other;", 2, "has to export framecheck_capture"),
    (f'{NOTHING} const char *framecheck_unavailable(void) {{ return "no luck"; }}', 3, "no luck"),
    (f'{NOTHING} const char framecheck_traits[] = "needs-frame-pointers";', 3, "form no chain"),
    (f'{NOTHING} const char framecheck_version[] = "mine 2";', 1, "mine 2 on Wine")])
def test_the_optional_exports_are_read(source, code, said):
    assert said in check_on("windows", write_plugin(Path(), source), "plain", expect=code).output


def test_an_exception_that_the_subject_handles_is_no_crash():
    source = (ROOT / "algorithms" / "windows" / "rtl-virtual-unwind.c").read_text().replace(
        "RtlCaptureContext(", "IsBadReadPtr((void *)64, 8); RtlCaptureContext(")
    check_on("windows", write_plugin(Path(), source), "trap filter handler", expect=0)


def test_its_subjects_need_the_target():
    assert "needs --target windows" in run("check", "native/rtl-capture", expect=3).stdout
    listed = run("list", "--target", "windows", "--json", "-", expect=0).json["subjects"]
    assert [each["name"] for each in listed] == [
        "native/rtl-capture", "native/rtl-virtual-unwind", "native/stackwalk64"]
