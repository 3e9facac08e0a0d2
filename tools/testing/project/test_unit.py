# SPDX-License-Identifier: GPL-2.0
"""The C++ unit tests, under ASan and UBSan, case by case. LIBRARY=NAME picks a library, and SEED=N the properties' seed."""

import functools
import json
import os
from pathlib import Path

import pytest

from support import ROOT, need, run

LIBRARIES = [path.name for path in sorted(ROOT.glob("tools/lib/perfx/*/")) if path.is_dir()] + ["ev67", "alpha-unwind"]
if chosen := os.environ.get("LIBRARY"):
    LIBRARIES = ["base" if chosen == "text" else chosen]
PROGRAMS = Path(need(*(f"programs:test:{library}" for library in LIBRARIES))["PROGRAMS"], "test")


def listed_cases(library):
    for line in run(PROGRAMS / library / "unit", "--gtest_list_tests").out.splitlines():
        if not line.startswith(" "):
            suite = line.split()[0]
        else:
            yield suite + line.split()[0]


@functools.cache
def run_library(library):
    result = run(PROGRAMS / library / "unit", f"--gtest_output=json:{library}.json", "--gtest_brief=1",
                 env={"RC_PARAMS": f"seed={os.environ.get('SEED', 1)}"}, check=False)
    report = Path(f"{library}.json")
    suites = json.loads(report.read_text())["testsuites"] if report.exists() else []
    return result, {f"{suite['name']}.{case['name']}": case for suite in suites for case in suite["testsuite"]}


@pytest.mark.parametrize("library, name", [(library, name) for library in LIBRARIES for name in listed_cases(library)])
def test_case(library, name):
    result, cases = run_library(library)
    assert name in cases, f"the program ended early: {result}"
    assert "failures" not in cases[name], "\n".join(failure["failure"] for failure in cases[name]["failures"])
    if cases[name]["result"] != "COMPLETED":
        pytest.skip(f"GoogleTest says {cases[name]['result']}")


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_sanitizers_find_nothing(library):
    run_library(library)[0].succeeded()
