# SPDX-License-Identifier: GPL-2.0
"""The line that a benchmark prints for each figure."""

import pytest

from support.figure import line, median_range


# For a fair coin, P(fewer than 8 heads of 25) is 2.2% and P(fewer than 9) 5.4%; of 5 tosses, P(no head) is 3.1%.
@pytest.mark.parametrize("count, ends", [(1, (1, 1)), (5, (1, 5)), (25, (8, 18))])
def test_the_range_is_the_sign_tests(count, ends):
    assert median_range(list(range(count, 0, -1))) == ends


@pytest.mark.parametrize("sense, target, verdict", [("at-most", "3", "met"), ("at-most", "2", "too close to tell"),
                                                    ("at-most", "0.9", "MISSED"), ("at-least", "1", "met")])
def test_a_target_within_the_range_gets_no_verdict(sense, target, verdict):
    printed = line("what", "2 4 6 8 3", "2 2 2 4 1", "s", sense, target)
    assert "=      2  (1 to 3 in 5 rounds; " in printed and printed.endswith(f"{target}: {verdict})")


def test_a_count_shows_the_digit_that_misses_its_target():
    assert line("what", "1304", "1000", "insns", "at-most", "1.3").endswith("=  1.304  (at most 1.3: MISSED)")
