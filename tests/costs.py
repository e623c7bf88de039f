"""Subjects with planted costs, for the tests of bench and gate.

Every planted cost is many times any noise, or is counted and not timed.
"""
from pathlib import Path

from helpers import PLUGINS, compile_library

ONE_CASE = ("--shape", "method*20", "--skip", 0, "--count", "all")


def costly(name, before="", *flags, compiler="cc"):
    """Builds NAME.so in the current folder: a right capture that first runs `before`."""
    library = Path.cwd() / f"{name}.so"
    library.parent.mkdir(exist_ok=True)
    return compile_library(PLUGINS / "timing" / "costly.c", library, f"-DBEFORE={before}", *flags,
                           compiler=compiler)


def comparisons(outcome, metric):
    return [row for row in outcome.json["comparisons"] if row["metric"] == metric]


def only(rows):
    assert len(rows) == 1, rows
    return rows[0]
