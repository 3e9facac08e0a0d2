# SPDX-License-Identifier: GPL-2.0
"""The driver's kselftests on the model, with two CPUs and counted time. PROGRAMS="NAME..." picks some."""

import os
import re
from pathlib import Path

import pytest

from driver_guest import Guest, cases_of, reading
from support import ROOT, lab, need, run

CHOSEN = os.environ.get("PROGRAMS", "").split()
GUESTS = [Guest("usual", reading("usual"), **{program: []})
          for program in CHOSEN or "interface profileme memory addresses filters counting firmware periods races".split()]


@pytest.mark.parametrize("guest, program, case", cases_of(*GUESTS), ids=str)
def test_kselftest(guest, program, case):
    guest.check(program, case)


def test_a_rate_that_an_earlier_perf_has_lowered_fails_no_kselftest_and_is_kept():
    rate = "/proc/sys/kernel/perf_event_max_sample_rate"
    lab("alpha", "--cpus", 1, "--", "sh", "-ec",
        f"echo 8192 >{rate}; ./profileme -t precise_cycles_shows_only_what_was_executed; cat {rate}",
        cwd=need("alpha-selftests")["ALPHA_SELFTESTS"]).says("pass:1 ", "^8192$")


@pytest.mark.skipif(bool(CHOSEN), reason="needs the figures of all programs")
def test_compare_sh_has_a_row_for_each_figure_with_the_models_near_todays():
    """compare.sh runs a program that replays today's figures. The factor of 2 finds a stale table; the kselftests bound them."""
    output = "".join(result.out for guest in GUESTS for result in guest.results().values())
    figures = re.findall(r"^# figure .*\n", output, re.MULTILINE)
    run("cp", *(ROOT / "tools/testing/selftests/alpha" / name for name in ("compare.sh", "figures.txt")), ".")
    Path("replay").write_text(f"#!/bin/sh\necho 'ok 1\n{''.join(figures)}'\n")
    Path("replay").chmod(0o755)
    rows = run("./compare.sh", "replay").out.partition("Published\n")[2].partition("\n\n")[0].splitlines()
    assert len(rows) == len(figures) > 0
    for row in rows:
        here, model = map(float, row[62:78].split())
        assert here <= 2 * model + 1 and model <= 2 * here + 1, row
