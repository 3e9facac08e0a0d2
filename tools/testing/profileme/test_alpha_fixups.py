# SPDX-License-Identifier: GPL-2.0
"""alignment-faults and emulation-faults, as a porter uses them. They need no counters, so this is an EV6."""

import re
from collections import Counter

import pytest

from driver_guest import Guest, cases_of, compile_program
from support import run_each

EV6 = "--repeatable --cpu-type ev6 --cpus 1"


@pytest.mark.parametrize("guest, program, case", cases_of(Guest("ev6", EV6, fixups=[])), ids=str)
def test_kselftest(guest, program, case):
    guest.check(program, case)


@pytest.fixture(scope="module")
def user():
    compile_program("unaligned.c")
    return run_each("alpha", {
        "stat": "perf stat -x, -e alignment-faults,emulation-faults ./unaligned 20000",
        "record": "perf record -q -g -d -c 1 -e alignment-faults ./unaligned 50 && perf script -F ip,sym,addr",
    }, "--user", *EV6.split())


def test_an_ordinary_user_counts_each_unaligned_access(user):
    user["stat"].says("^40000,,alignment-faults", "^0,,emulation-faults")


def test_each_sample_names_the_access_its_data_and_its_caller(user):
    """The load is 3 bytes beyond a multiple of 16, and the store 1."""
    samples = re.findall(r"^ *12\w*(\w) *\n\s+\w+ (\w+)\n\s+\w+ (\w+)$", user["record"].succeeded().out, re.MULTILINE)
    assert Counter(samples) == {("3", "load", "main"): 50, ("1", "store", "main"): 50}, str(user["record"])
