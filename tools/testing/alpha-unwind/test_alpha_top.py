# SPDX-License-Identifier: GPL-2.0
"""perf top on a terminal of the Alpha, while sha256sum is busy."""

import re
import sys

import pexpect
import pytest

from support import ROOT, need

# On counted time, each refresh with cycles:p would wait for the model to run a billion instructions.
OPTIONS = {"cpu-clock": ("--cpu-type=ev6", ""), "cycles:p": ("--host-time", "-e cycles:p")}
COLOUR = r"(?:\x1b\[[0-9;]*m)*"


@pytest.mark.parametrize("event", OPTIONS)
def test_top_shows_the_busy_function_first_and_obeys_keys(event, monkeypatch):
    """Each step waits for a screen, through any number of refreshes. The time limit only ends a hang."""
    need("alpha-qemu", "alpha-kernel", "alpha-root")
    monkeypatch.setenv("TERM", "xterm")
    lab_option, top_option = OPTIONS[event]
    table = re.compile(rf"PerfTop.*{event}.*\n-+\s+{COLOUR} *[0-9.]+%{COLOUR} +busybox +\[\.\] sha256_process_block")
    with pexpect.spawn(f"{ROOT}/scripts/lab",
                       ["alpha", lab_option, "--", "sh", "-c", f"sha256sum /dev/zero & exec perf top -d 1 {top_option}"],
                       dimensions=(30, 120), timeout=600, encoding="utf-8", codec_errors="replace", logfile=sys.stdout) as top:
        top.expect(table)
        top.send("h")
        top.expect("Mapped keys.*selection")
        top.send(" ")
        top.expect(table)
        top.send("q")
        top.expect(pexpect.EOF)
        assert top.wait() == 0
