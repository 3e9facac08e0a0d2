# SPDX-License-Identifier: GPL-2.0
"""Reading and checking the output of perf nvme export."""

import re
import shutil

import pytest

from support import Result, need, run


def promtool(*words: str, stdin: bytes | None = None) -> Result:
    if not shutil.which("apt-get"):
        pytest.skip("promtool is fetched with apt")
    return run(need("promtool")["PROMTOOL"], *words, stdin=stdin)


def samples(text: str, name: str) -> dict[str, float]:
    """The values of the metric perf_nvme_NAME, by device."""
    return {device: float(value)
            for device, value in re.findall(rf'^perf_nvme_{name}{{device="(\w+)".*}} (\S+)$', text, re.MULTILINE)}
