"""A user's capture for Python, with a planted fault."""
import sys
from pathlib import Path


def write_capture(file, fault):
    """Returns the subject's settings. The fault may change `frames`, `skip` and `count`."""
    Path(file).write_text(f"""import os, sys, time, types
def moved(frame):
    return types.SimpleNamespace(f_code=frame.f_code, f_lineno=frame.f_lineno + 1)
def framecheck_capture(skip, count):
    frames, frame = [], sys._getframe(1)
    while frame:
        frames, frame = frames + [frame], frame.f_back
    {fault}
    return frames[skip:][:count]
""")
    return {"subject": f"python:{sys.executable}", "capture": file}


def move_lines(condition):
    return f"frames = [moved(f) if {condition} else f for f in frames]"
