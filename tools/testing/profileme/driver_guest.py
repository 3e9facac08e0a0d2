# SPDX-License-Identifier: GPL-2.0
"""Runs the Alpha driver's kselftests in a guest, which boots once for all the cases that it serves."""

import functools
import os
import shutil
from pathlib import Path

from support import Kselftests, Result, kselftest_cases, need, run, run_each

READINGS = [line.split() for line in Path(__file__).with_name("readings.txt").read_text().splitlines() if line]
SEED = os.environ.get("SEED", "1")


def reading(name: str) -> str:
    """The lab's options for a reading of readings.txt, on counted time."""
    settings = [setting for line in READINGS if line[0] in ("all", name) for setting in line[1:]]
    return " --model ".join(["--repeatable", *settings])


def compile_program(source: str, *flags: str) -> None:
    """Builds a file of data/ for the Alpha, in the current folder."""
    run(need("alpha-tools")["ALPHA_CROSS"] + "gcc", "-O2", "-g", *flags, "-o", Path(source).stem,
        Path(__file__).parent / "data" / source)


class Guest:
    """Each keyword names a program, and lists the cases to run, or none for all. `setup` is a line of shell."""

    def __init__(self, name: str, options: str, setup: str = ":", **programs: list[str]) -> None:
        self.name, self.options, self.setup = name, options, setup
        self.cases = {program: cases or kselftest_cases(f"alpha/{program}.c") for program, cases in programs.items()}

    @functools.cached_property
    def outcome(self) -> dict[str, Result] | AssertionError:
        """A failure is kept too, so that a guest that crashes does not boot again for each case."""
        for program in self.cases:
            shutil.copy(Path(need("alpha-selftests")["ALPHA_SELFTESTS"], program), ".")
        commands = {program: f"{self.setup} && exec ./{program} -t {' -t '.join(cases)} 2>&1"
                    for program, cases in self.cases.items()}
        try:
            return run_each("alpha", commands, "--timeout", 3600, *self.options.split())
        except AssertionError as failure:
            return failure

    def results(self) -> dict[str, Result]:
        if isinstance(self.outcome, AssertionError):
            raise self.outcome
        return self.outcome

    def check(self, program: str, case: str) -> None:
        Kselftests(self.results()[program], self.cases[program]).check(case)

    def __str__(self) -> str:
        return self.name


def cases_of(*guests: Guest) -> list[tuple[Guest, str, str]]:
    """The parameters (guest, program, case) of a test that calls guest.check(program, case)."""
    return [(guest, program, case) for guest in guests for program, cases in guest.cases.items() for case in cases]


def check_random_events(case: str) -> None:
    setup = f"export EVENTS={os.environ.get('EVENTS', '5000')} SEED={SEED}"
    Guest(case, reading("usual") + " --cpus 1", setup, any_attribute=[case]).check("any_attribute", case)
