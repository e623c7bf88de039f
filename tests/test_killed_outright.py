"""After kill -9 of framecheck, nothing that a followed program or script started is left."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from helpers import PROGRAM, is_running, need_program, run, wait_for
from native_helpers import only_x86_64

# A child, a child in a session of its own with no environment, and an orphan.
FAMILY = """sleep 1000 & echo $! >>pids
env -i setsid sleep 1000 & echo $! >>pids
(setsid sleep 1000 & echo $! >>pids)
echo $$ >>pids; : >started; wait"""
COMMANDS = {
    "program": ["--module", "libc.so*", "--", "sh", "family.sh"],
    "script": ["ruby", "--api", "caller/start-length", "--", "-e",
               "[1].each { system 'sh', 'family.sh' }"],
}


@only_x86_64
@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["process", "group"])
@pytest.mark.parametrize("collector", COMMANDS)
def test_the_children_end_with_framecheck(collector, kill):
    need_program("ruby")
    Path("family.sh").write_text(FAMILY)
    with subprocess.Popen([PROGRAM, "check", *COMMANDS[collector]], start_new_session=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as check:
        try:
            wait_for(Path("started").exists)
        finally:
            kill(check.pid, signal.SIGKILL)
    family = Path("pids").read_text().split()
    try:
        wait_for(lambda: not any(map(is_running, family)))
    finally:
        for pid in filter(is_running, family):
            os.kill(int(pid), signal.SIGKILL)


@only_x86_64
def test_a_program_can_still_signal_framecheck_as_its_parent():
    result = run("check", "--module", "libc.so*", "--", "sh", "-c", "kill $PPID; exec sleep 1000")
    assert result.json["interrupted"]
