"""Subjects with planted costs, for the tests of bench and gate.

A planted cost is counted, or timed on a fake clock, so no verdict depends on real time.
"""
from pathlib import Path
from zlib import crc32

from helpers import PLUGINS, SANITIZER_SETTINGS, compile_library, run

ONE_CASE = ("--shape", "method*20", "--skip", 0, "--count", "all")


def costly(name, before="", *flags, compiler="cc"):
    """Builds NAME.so in the current folder: a right capture that first runs `before`."""
    library = Path.cwd() / f"{name}.so"
    library.parent.mkdir(exist_ok=True)
    return compile_library(PLUGINS / "timing" / "costly.c", library, f"-DBEFORE={before}", *flags,
                           compiler=compiler)


def fake_clock(*flags):
    """The environment that preloads the clock of fake_clock.c, built with these flags."""
    library = Path.cwd().parent / f"fake-clock-{crc32(repr(flags).encode())}.so"  # Built once.
    if not library.exists():
        compile_library(PLUGINS / "timing" / "fake_clock.c", library, *flags)
    return {"LD_PRELOAD": str(library),
            "ASAN_OPTIONS": SANITIZER_SETTINGS["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}


def timed(*arguments, env=None, **options):
    """Runs framecheck with the fake clock."""
    return run(*arguments, env={**fake_clock(), **(env or {})}, **options)


def comparisons(outcome, metric):
    return [row for row in outcome.json["comparisons"] if row["metric"] == metric]


def omissions(outcome):
    return [row["what"] for row in outcome.json["omissions"]]


def only(rows):
    assert len(rows) == 1, rows
    return rows[0]
