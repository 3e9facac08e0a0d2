# SPDX-License-Identifier: GPL-2.0
"""What the tests of all features share."""

from lab.build import ROOT

from .build import need, program
from .commands import Result, lab, perf, require_event, run, run_each
from .kselftest import Kselftests, kselftest_cases
from .programs import stage_program

__all__ = ["ROOT", "Kselftests", "Result", "kselftest_cases", "lab", "need", "perf", "program", "require_event", "run",
           "run_each", "stage_program"]
