"""The scripts install what is missing and remove nothing. Mocks stand in for apt and the build."""
import os
from pathlib import Path

import pytest

from helpers import ROOT, execute

# libunwind-dev conflicts with what is installed, once the file `conflict` exists.
MOCKS = {
    "apt-get": """
        case "$*" in
        update*) touch updated conflict ;;
        *--simulate*libunwind-dev*) [ ! -e conflict ] || echo 'Remv libc++-dev [1:14.0]' ;;
        *--simulate*) ;;
        *) echo "$*" >> installed ;;
        esac""",
    "apt-cache": "echo '  Candidate: 1.0'",
    "dpkg-query": 'case " $MISSING " in *" $3 "*) ;; *) echo installed ;; esac',
    "sudo": 'exec "$@"',
    "cmake": "",
    "framecheck": "echo the main job ran",
}


def run_script(missing):
    mocks = Path("mocks").resolve()
    mocks.mkdir()
    for name, body in MOCKS.items():
        (mocks / name).write_text(f"#!/bin/sh\n{body}\n")
        (mocks / name).chmod(0o755)
    result = execute(ROOT / "scripts/run", expect=0, env={
        "PATH": f"{mocks}:{os.environ['PATH']}", "FRAMECHECK_BUILD": str(mocks),
        "MISSING": missing})
    assert result.stdout == "the main job ran\n"
    return result


@pytest.mark.parametrize("known_before_the_update", [True, False])
def test_a_package_that_would_remove_another_is_left_out(known_before_the_update):
    if known_before_the_update:
        Path("conflict").touch()
    said = run_script("hyperfine libunwind-dev make").stderr
    assert said.count("without libunwind-dev, since installing it would remove: libc++-dev") == 1
    installed = Path("installed").read_text().split()
    assert {"hyperfine", "make", "--no-remove"} <= set(installed)
    assert "libunwind-dev" not in installed


def test_a_conflict_alone_needs_no_root():
    Path("conflict").touch()
    run_script("libunwind-dev")
    assert not Path("updated").exists() and not Path("installed").exists()
