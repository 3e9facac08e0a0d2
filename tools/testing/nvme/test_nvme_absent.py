# SPDX-License-Identifier: GPL-2.0
"""A perf that was built with NO_LIBNVME=1, as the Alpha guest's is."""

import pytest

from support import run_each


@pytest.fixture(scope="module")
def results():
    return run_each("alpha", {"event": "perf stat -e nvme0/smart_temperature/ true", "metric": "perf stat -M nvme true",
                              "suite": "perf test 'NVMe PMU'"})


@pytest.mark.parametrize("kind", ["event", "metric"])
def test_perf_stat_says_why_it_is_unavailable(results, kind):
    results[kind].refused("perf was built without libnvme")


def test_perf_test_reports_skip(results):
    assert results["suite"].text.count("Skip (built without libnvme)") == 8
