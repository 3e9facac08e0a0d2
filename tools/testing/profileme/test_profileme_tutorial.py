# SPDX-License-Identifier: GPL-2.0
"""Runs the commands of Documentation/profileme-tutorial.md, and checks what it says of their output."""

import re
from collections import Counter
from pathlib import Path

import pytest

from support import ROOT, need, run


@pytest.fixture(scope="module")
def printed():
    """Returns a function that gives the output of the commands that contain some words."""
    need("perf", "alpha-qemu", "alpha-kernel", "alpha-root", "alpha-program:lua")
    commands = re.findall(r"^\$ (.*)", (ROOT / "Documentation/profileme-tutorial.md").read_text(), re.MULTILINE)
    Path("commands").write_text("\necho NEXT COMMAND\n".join(["rm -rf build/tutorial", *commands]))
    Path("output").write_text(run("bash", "-e", Path("commands").resolve(), cwd=ROOT).out)
    outputs = list(zip(commands, Path("output").read_text().split("NEXT COMMAND\n")[1:], strict=True))
    return lambda words: "".join(output for command, output in outputs if words in command)


def says(output, pattern):
    assert re.search(pattern, output, re.MULTILINE), output


def test_the_report_names_the_slow_line_its_cause_and_its_table(printed):
    report = printed("report -i totals.data")
    says(report, r"Cause\n *([6-9]\d|100)\.\d% .* DTB misses$")
    # A rate is given from 25 samples of the trap. Of the 56 expected, fewer come once in 800,000 runs.
    says(report, r"^1\. [6-9]\d\.\d% of the time: add_up\+0x\w+  ldl .*\n"
                 r" +totals\.c:\d+: totals\[meter\] \+= readings.*\n"
                 r" +Between [\d.]+% and [\d.]+%, from \d+ samples.*\n"
                 r" +It misses the DTB in (\d\d|100)% of its executions.*\n.*\n"
                 r" +The data is readings, 2\.78 MB in totals")
    says(printed("annotate"), r"^ +(9\d|100)\.\d\d +(\w+: +)?ldl ")


def test_after_the_fix_the_dtb_misses_are_gone_and_the_program_is_three_times_as_fast(printed):
    # The cycles fall to an eighth. They are known to 15%, so a third is 6 standard errors away.
    says(printed("totals.data fixed.data"), r"^Cycles: .* now: -(6[7-9]|[7-9]\d)% ")
    says(printed("totals.data fixed.data"), r" -(9\d(\.\d)?|100)% .* DTB misses$")


def test_the_fix_keeps_the_answer(printed):
    # The program adds up a year ten times, and the last meter is number 1999.
    assert printed("./totals") == 2 * f"the last meter used {sum(10 * ((day ^ 1999) & 63) for day in range(365))}\n"


def test_the_report_names_luas_remainder_its_line_and_the_compilers_option(printed):
    says(printed("report -i lua.data"), r"^1\. .* the function __remqu\n.*\n +This is integer '%', which Alpha does in software")
    says(printed("report -i lua.data"), "record with -g")
    says(" ".join(printed("report -i lua.data").split()), "lua was built for Alphas that .* -mcpu=ev67")
    says(printed("report -i callers.data"), r"Called from .*\n +ltable\.c:\d+: return hashmod\(t, ui\);\n +inlined at ltable\.c")


def test_lua_gets_faster_by_more_than_noise(printed):
    # The ratio of 0.67 has a standard error of 5%, so it is 8 of those from 1. Noise reaches to 3.
    says(printed("lua.data faster.data"), r"^Cycles: .* now: -[1-4]\d% ")
    says(printed("lua.data faster.data"), r" -(9\d(\.\d)?|100)% .* divides$")


def test_lua_keeps_the_answer(printed):
    living = {(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)}
    for _ in range(200):
        counts = Counter((x + dx, y + dy) for x, y in living for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy)
        living = {cell for cell, count in counts.items() if count == 3 or count == 2 and cell in living}
    assert printed("./lua life.lua") == 3 * f"{len(living)} cells live\n"
