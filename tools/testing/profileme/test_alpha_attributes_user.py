# SPDX-License-Identifier: GPL-2.0
"""Random events, as an ordinary user: EVENTS=N of them (5,000), from SEED=N. Each user has a file, so that both run at once."""

from driver_guest import check_random_events


def test_each_event_works_or_is_refused_as_documented():
    check_random_events("as_an_ordinary_user")
