"""scripts/check_structure.py finds each violation that is planted, and nothing in sound code."""
import sys
from pathlib import Path

import pytest

from helpers import ROOT, execute


def lint(files, *names):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    return execute(sys.executable, ROOT / "scripts/check_structure.py", *names)


def including(*names):
    return "".join(f'#include "{name}"\n' for name in names)


SIBLINGS = {"harness/a/x.c": including("b/y.h"), "harness/a/z.h": "",
            "harness/b/w.c": including("a/z.h"), "harness/b/y.h": ""}
CIRCLES = {
    "siblings": (SIBLINGS, "harness/a/ -> harness/b/"),
    "top folders": ({"support/x.h": including("reports/deep/y.h"), "reports/deep/y.h": "",
                     "reports/z.c": including("support/x.h")}, "reports/ -> support/"),
    "three deep folders": ({f"harness/core/{one}/x.h": including(f"core/{other}/x.h")
                            for one, other in ["ab", "bc", "ca"]},
                           "harness/core/a/ -> harness/core/b/"),
    "sub-folder": ({"reports/x.c": including("html/y.h"), "reports/z.h": "",
                    "reports/html/y.h": including("../z.h")},
                   "the files of reports/ -> reports/html/"),
    "modules": ({"support/a.c": including("support/b.h"), "support/a.h": "",
                 "support/b.c": including("a.h"), "support/b.h": ""}, "support/a -> support/b"),
}


@pytest.mark.parametrize("name", CIRCLES)
def test_a_circle_of_includes_fails(name):
    files, expected = CIRCLES[name]
    result = lint(files)
    assert result.code == 1 and result.stdout.count("a circle") == 1 and expected in result.stdout


def test_includes_in_one_direction_pass():
    assert lint({"harness/a/x.c": including("a/x.h", "b/y.h", "top.h"), "harness/a/x.h": "",
                 "harness/b/y.h": including("top.h") + f"/*\n{including('a/x.h')}*/",
                 "harness/top.h": "#include <stdio.h>"}).code == 0


def test_named_files_limit_the_report():
    files = {**SIBLINGS, "support/sound.c": ""}
    assert (lint(files, "support/sound.c").code, lint(files, "harness/b/w.c").code) == (0, 1)


@pytest.mark.parametrize("name, content", [
    ("x.c", "#ifdef __x86_64__\n#endif"), ("x.h", "#if defined(__aarch64__)\n#endif"),
    ("x.c", "long pc = at->gregs[REG_RIP];"), ("x.cc", 'void f() { asm("nop"); }'),
    ("x.c", 'void f(void) { __asm__ volatile(""\n"int3"); }'), ("x.S", "ret"),
    ("x.c", 'register long link __asm__("x30");')])
def test_code_for_one_architecture_has_its_places(name, content):
    allowed = "harness/platform/x86_64 algorithms examples fixtures/starters tests benchmarks"
    assert lint({f"{folder}/{name}": content for folder in allowed.split()}).code == 0
    for folder in "harness/worker", "fixtures/native", "support":
        result = lint({f"{folder}/{name}": content})
        assert result.code == 1 and f"{folder}/{name}" in result.stdout


def test_portable_code_passes():
    assert lint({"support/x.c": """/* Not __x86_64__ */ const char *word = "REG_RIP asm(1)";
        void f(void) { __asm__ volatile("" : : "r"(REG_EXTENDED)); __asm__(""); }"""}).code == 0


@pytest.mark.parametrize("declaration", [
    "void split(void);", "const char *split(int (*each)(void), ...) FC_PRINTF(2);",
    "__attribute__((unused)) static inline int split(void) { return 0; }",
    "typedef void handler(int);\nhandler word_lists_fine, split;",
    'extern "C" {\nint\nsplit(void);\n}', "void wordsplit(void);"])
@pytest.mark.parametrize("folder", ["harness/core", "support", "reports"])
def test_a_function_without_its_prefix_fails(folder, declaration):
    result = lint({f"{folder}/word_lists.h": declaration})
    assert result.code == 1 and "split should begin with" in result.stdout
    assert "fine" not in result.stdout


def test_each_allowed_prefix_passes():
    assert lint({"harness/core/word_entries.h": """
        #define TWICE(x) \\
            other(x)
        typedef struct { bool (*member)(void); FC_LIST(int) list; } thing;
        typedef void callback(void);
        extern int (*pointer)(void);
        void word_entries(void), word_entry_add(void), word_split(void), core_split(void);
        static inline int word_count(void) { return strlen("}("); }""",
                 "support/batches.h": "void batch_run(void);",
                 "fixtures/x.h": "void anything(void);"}).code == 0


def test_the_wrong_folder_is_no_pass():
    assert lint({}).code == 2
