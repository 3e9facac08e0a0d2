# SPDX-License-Identifier: GPL-2.0
"""Counts kselftests case by case: the cases are listed from a program's source, and looked up in its output."""

import re
from pathlib import Path

import pytest

from lab.build import ROOT

from .commands import Result

SELFTESTS = ROOT / "tools/testing/selftests"
DEFINITION = re.compile(r"^TEST(?:_F)?(?:_TIMEOUT)?\((?:(\w+),\s*(?=\D))?(\w+)", re.MULTILINE)
VERDICT = re.compile(r"(.*?)^(ok|not ok) \d+ (\S+)(?: # SKIP ?([^\n]*))?$", re.MULTILINE | re.DOTALL)


def kselftest_cases(source: str | Path) -> list[str]:
    """The cases of a program under tools/testing/selftests, as NAME or VARIANT.NAME."""
    text = (SELFTESTS / source).read_text()
    variants = re.findall(r"^FIXTURE_VARIANT_ADD\((\w+), (\w+)\)", text, re.MULTILINE)
    return [prefix + name for fixture, name in DEFINITION.findall(text)
            for prefix in [variant + "." for owner, variant in variants if owner == fixture] or [""]]


class Kselftests:
    """One run of a kselftest program, which must have run the expected cases and no others."""

    def __init__(self, result: Result, expected: list[str]) -> None:
        self.result = result.says(r"^# Totals: ")
        self.verdicts = {name.partition(".")[2]: (log, verdict, skip)
                         for log, verdict, name, skip in VERDICT.findall(result.out)}
        assert sorted(self.verdicts) == sorted(expected), str(result)

    def check(self, case: str) -> None:
        """Passes, fails or skips the calling test as the case did."""
        log, verdict, skip = self.verdicts[case]
        print(log)
        assert verdict == "ok", log + self.result.err
        if skip:
            pytest.skip(skip)
