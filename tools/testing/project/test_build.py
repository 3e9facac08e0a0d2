# SPDX-License-Identifier: GPL-2.0
"""What the build says when it cannot go on, on a copy of the scripts with a cache of its own."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, need, run


@pytest.fixture(autouse=True)
def checkout(own_folder, monkeypatch):
    run("cp", "-r", ROOT / "Makefile", ROOT / "scripts", ".")
    need("packages:perf")
    monkeypatch.setenv("PERFX_CACHE", str(own_folder.parent / re.sub(r"\W", "", own_folder.name + "cache")))
    monkeypatch.delenv("LINUX_SRC", raising=False)


def script(code):
    return "bash", "-c", f". scripts/lib/common.sh; {code}"


def stops_with(reason, *command, **options):
    """The command fails with one message of ours, which is its last line."""
    errors = run(*command, check=False, **options).refused(reason).err
    lines = [line for line in errors.splitlines() if not line.startswith("make")]
    assert [line for line in lines if line.startswith("perf-extras: ")] == lines[-1:]
    assert re.search(reason, lines[-1])


@pytest.mark.parametrize("setting, reason", [("LINUX_SRC=/no/such", "LINUX_SRC=/no/such is not a folder"),
                                             ("LINUX_SRC=scripts", "is not a Linux source tree"),
                                             ("PERFX_CACHE=/tmp/a b", "cannot build in .*set PERFX_CACHE")])
def test_a_wrong_setting_is_named(setting, reason):
    stops_with(reason, "make", setting)


def test_another_version_of_linux_is_refused():
    Path("linux/tools/perf").mkdir(parents=True)
    Path("linux/tools/perf/Makefile.perf").touch()
    Path("linux/Makefile").write_text("VERSION = 6\nPATCHLEVEL = 1\nSUBLEVEL = 5\n")
    stops_with("is Linux 6.1.5; 6.12 or 7.3 is needed", "make", "LINUX_SRC=linux")


def test_a_missing_tool_is_named():
    run("sh", "-c", "mkdir few && ln -s /usr/bin/* few && rm -f few/flex few/apt-get")
    stops_with("install these programs first: flex$", "make", env={"PATH": Path("few").resolve()})


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
def test_a_failed_download_is_named():
    Path("apt-get").write_text('#!/bin/sh\n[ "$1" != indextargets ] || exec /usr/bin/apt-get "$@"\necho "E: Failed"; exit 100\n')
    Path("apt-get").chmod(0o755)
    stops_with("Downloading Linux .*(cannot download|no mirror)", "make", env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"})


def test_a_full_disk_is_named():
    stops_with("disk .* is full", *script('step "$CACHE/full" Writing key cp "$ROOT/Makefile" /dev/full'))


def test_an_interrupted_step_runs_again_in_its_folder_once():
    step = 'step "$CACHE/resumed" Counting key bash -c'
    assert run(*script(f"{step} 'echo 1 >>runs; kill -KILL $$'"), check=False).status != 0
    run(*script(f"{step} 'echo 2 >>runs'"))
    run(*script(f"{step} 'echo 3 >>runs'"))
    assert Path(os.environ["PERFX_CACHE"], "resumed/runs").read_text().split() == ["1", "2"]


def test_a_step_waits_for_another_process_that_is_running_it():
    # The first does not end before the second has said that it waits.
    said = run(*script("""
        slow() { touch ../started; until grep -q waiting ../said; do sleep 0.05; done; echo 1 >>runs; }
        count() { step "$CACHE/twice" Counting key "$@"; }
        count slow &
        until [[ -e $CACHE/started ]]; do sleep 0.05; done
        count bash -c 'echo 2 >>runs' 2>"$CACHE/said"
        cat "$CACHE/twice/runs" "$CACHE/said"
    """)).out
    assert re.fullmatch(r"1\n  Counting \(waiting for it\) +\d+ s\n", said)


def test_clean_cache_removes_only_what_is_ours():
    run(*script('step "$CACHE/shared" Shared key touch file; step "$WORK/own" Own key touch file; touch "$CACHE/not-ours"'))
    run("make", "clean-cache")
    assert os.listdir(os.environ["PERFX_CACHE"]) == ["not-ours"]
