# SPDX-License-Identifier: GPL-2.0
"""The kselftests of registers and call chains, on counted time."""

import functools

import pytest

from support import Kselftests, kselftest_cases, lab, need

CASES = {name: kselftest_cases(f"alpha/{name}.c") for name in ("registers", "callchains")}


@functools.cache
def run_program(name):
    return lab("alpha", "--repeatable", "--timeout", 1800, "--", f"./{name}",
               cwd=need("alpha-selftests")["ALPHA_SELFTESTS"], check=False)


@pytest.mark.parametrize("name, case", [(name, case) for name in CASES for case in CASES[name]])
def test_kselftest(name, case):
    result = run_program(name)
    # The status is 1 if any case has failed, and the lab's own if the kernel has.
    assert result.status in (0, 1), str(result)
    Kselftests(result, CASES[name]).check(case)
