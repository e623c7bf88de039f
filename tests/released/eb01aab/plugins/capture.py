"""Skips one frame too many on a stack that has the function that $FAULT names."""
import os
import sys


def framecheck_capture(skip, count):
    frames, frame = [], sys._getframe(1)
    while frame:
        frames, frame = frames + [frame], frame.f_back
    is_wrong = skip > 0 and os.environ["FAULT"] in [each.f_code.co_name for each in frames]
    return frames[skip + is_wrong:][:count]
