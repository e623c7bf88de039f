"""The innermost frame of a runtime's stack is held to the line of the capture that was asked."""
from pathlib import Path

import pytest

from helpers import need_program, run
from native_helpers import WHOLE_BACKTRACE, write_settings

CAPTURES = {
    "python:python3": ("mine.py", """import sys
def framecheck_capture(skip, count):
    entries, frame = [], sys._getframe(1)
    while frame:
        line = frame.f_lineno + (0 if entries else SHIFT)
        entries.append((frame.f_code.co_filename, line, frame.f_code.co_name))
        frame = frame.f_back
    return entries[skip:][:count]
"""),
    "ruby:ruby": ("mine.rb", """def framecheck_capture(skip, count)
  caller(1).each_with_index.map { |each, at|
    at == 0 ? each.sub(/:(\\d+):/) { ":#{$1.to_i + SHIFT}:" } : each
  }[skip, count || 1 << 30]
end
""")}


@pytest.mark.parametrize("shift", [-1, 0, 1])
@pytest.mark.parametrize("subject", CAPTURES)
def test_a_line_that_is_off_by_one_is_found(subject, shift):
    need_program(subject.split(":")[1])
    file, code = CAPTURES[subject]
    Path(file).write_text(code.replace("SHIFT", str(shift)))
    write_settings(mine={"subject": subject, "capture": file})
    checked = run("check", "mine", "--shape", "", *WHOLE_BACKTRACE, expect=abs(shift))
    assert [(each["fault"], each["actual"][0]["line"] - each["expected"][0]["line"])
            for each in checked.findings] == [("wrong-location", shift)] * abs(shift)
