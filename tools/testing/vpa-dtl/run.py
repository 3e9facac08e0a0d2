# SPDX-License-Identifier: GPL-2.0
"""Runs the test_*.py beside this file, or the cases whose names contain an argument, and prints TAP."""
import pathlib
import sys
import traceback
import unittest


class Tap(unittest.TestResult):
    def addSuccess(self, test):
        print(f"ok - {test.id()}", flush=True)

    def addSkip(self, test, reason):
        print(f"ok - {test.id()} # SKIP {reason}")

    def addFailure(self, test, error):
        print(f"not ok - {test.id()}")
        for line in "".join(traceback.format_exception(*error)).splitlines()[-24:]:
            print("#  ", line[:400])

    addError = addFailure

    def addSubTest(self, test, subtest, error):
        if error:
            self.addFailure(subtest, error)


loader = unittest.TestLoader()
loader.testNamePatterns = [f"*{word}*" for word in sys.argv[1:]] or None
loader.discover(str(pathlib.Path(__file__).parent)).run(Tap())
