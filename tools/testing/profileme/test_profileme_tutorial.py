# SPDX-License-Identifier: GPL-2.0
"""Runs the commands of Documentation/profileme-tutorial.md, and checks what it says of their output."""

import re
from pathlib import Path

import pytest

from support import ROOT, need, run


@pytest.fixture(scope="module")
def printed():
    need("perf", "alpha-qemu", "alpha-kernel", "alpha-root")
    commands = re.findall(r"^\$ (.*)", (ROOT / "Documentation/profileme-tutorial.md").read_text(), re.MULTILINE)
    Path("commands").write_text("\n".join(["rm -rf build/tutorial", *commands]))
    return run("bash", "-e", Path("commands").resolve(), cwd=ROOT).out


def test_the_report_names_the_slow_line_and_its_cause(printed):
    # A rate is given from 25 samples of the trap. Of the 56 expected, fewer come once in 800,000 runs.
    assert re.match(r"[6-9]\d\.\d% of the time: add_up\+0x\w+  ldl .*\n"
                    r" +totals\.c:\d+: totals\[meter\] \+= readings.*\n"
                    r" +Between [\d.]+% and [\d.]+%, from \d+ samples.*\n"
                    r" +It misses the DTB in (\d\d|100)% of its executions", printed.split("\n1. ")[1]), printed


def test_after_the_fix_the_dtb_misses_are_gone_and_the_loop_is_three_times_as_fast(printed):
    before, after = ([float(re.sub("[%~]", "", line.split()[column])) for column in (3, 8)]
                     for line in printed.splitlines() if re.search(" add_up +totals", line))
    # Cycles per execution fall to a seventh. They are known to 15%, so a third is 5.6 standard errors away.
    assert after[0] < before[0] / 3
    assert before[1] > 50 and after[1] < 1


def test_the_fix_keeps_the_answer(printed):
    # The program adds up a year ten times, and the last meter is number 1999.
    assert printed.count(f"the last meter used {sum(10 * ((day ^ 1999) & 63) for day in range(365))}\n") == 2
