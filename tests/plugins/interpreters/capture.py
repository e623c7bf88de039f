"""A user's own capture. FAULT names the bug to plant in it."""
import os
import sys


def framecheck_capture(skip, count):
    frames, frame = [], sys._getframe(1)
    while frame:
        is_generator = frame.f_code.co_flags & 0x20
        if not (is_generator and os.environ.get("FAULT") == "missing-frame"):
            frames.append(frame)
        frame = frame.f_back
    return frames[skip:][:count]
