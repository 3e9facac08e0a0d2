# SPDX-License-Identifier: GPL-2.0
"""Stress on 1, 2 and 4 CPUs, parallel and on counted time, for about MINUTES=N in all (1), from SEED=N."""

import os

import pytest

from driver_guest import SEED, Guest, reading

EACH_MS = int(os.environ.get("MINUTES", 1)) * 60000 // 6


# With the counters on, a second of counted time takes some 30.
@pytest.mark.parametrize("time, duration_ms", [("--host-time", EACH_MS), (reading("usual"), EACH_MS // 30)],
                         ids=["in_parallel", "on_counted_time"])
@pytest.mark.parametrize("cpus", [1, 2, 4])
def test_everything_at_once(cpus, time, duration_ms):
    options = f"{time} --cpus {cpus} --timeout {3600 + EACH_MS // 100} --model seed={SEED}"
    Guest("stress", options, f"export SEED={SEED} DURATION_MS={duration_ms}", stress=[]).check("stress", "everything_at_once")
