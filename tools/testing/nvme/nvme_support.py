# SPDX-License-Identifier: GPL-2.0
"""Running perf on fake drives, and reading the output of perf stat -x,."""

import functools
import re
import tempfile
from pathlib import Path

import pytest

from support import Result, perf, program

TEMPERATURE = "nvme0/smart_temperature/"
READS = "nvme0/smart_host_read_commands/"
NOT_COUNTED, NOT_SUPPORTED = "<not counted>", "<not supported>"
# A line of shell that ends once perf waits for its first interval.
AWAIT_INTERVAL = "until grep -q '^State:.S' /proc/$PPID/status; do sleep 0.01; done"


@functools.cache
def has_libnvme() -> bool:
    return perf("check", "feature", "-q", "libnvme", check=False).status == 0


def require_libnvme() -> None:
    if not has_libnvme():
        pytest.skip("perf was built without libnvme")


class FakeDrives:
    """nvme0, nvme1 and so on, from the scripts that tools/lib/perfx/nvme/tests/fake_drive.hpp describes.

    Each perf command finds the drives in their initial state. Only a scripted hang can exceed perf's
    timeouts, however busy the host is: see preload/timeouts.cpp in that folder.
    """

    def __init__(self, *scripts: str) -> None:
        require_libnvme()
        sysfs = Path(tempfile.mkdtemp(dir=Path.cwd()))
        for name in "bus", "devices", "fs", "kernel":
            (sysfs / name).symlink_to(f"/sys/{name}")
        self.controllers = sysfs / "class/nvme"
        # This file gets a line for each command to a drive, and for each search of sysfs for drives.
        self.trace = sysfs / "trace"
        self.env = {"SYSFS_PATH": str(sysfs), "FAKE_NVME": ";".join(scripts), "FAKE_NVME_TRACE": str(self.trace),
                    "LD_PRELOAD": str(program("nvme", "fake-kernel.so")), "LC_ALL": "C"}

    def perf(self, words: str, *more: str, check: bool = True) -> Result:
        """`words` is split at its spaces, and `more` is not."""
        return perf(*words.split(), *more, check=check, env=self.env)

    def stat(self, words: str, *more: str) -> str:
        return self.perf(f"stat -x, {words}", *more).text

    def intervals(self, count: int, words: str) -> str:
        return self.stat(f"-I 200 --interval-count {count} {words}")

    def sent(self, pattern: str) -> int:
        return matches(self.trace.read_text(), pattern)


def matches(text: str, pattern: str) -> int:
    return len(re.findall(pattern, text, re.MULTILINE))


def counts(csv: str, *events: str) -> list[float | str]:
    """The first event's values in order, then the next event's. In every mode, the value is two fields before the name."""
    return [value if value.startswith("<") else float(value) for event in events
            for value in re.findall(rf"([^,\n]*),[^,\n]*,{re.escape(event)},", csv)]


def total(csv: str, event: str) -> float:
    return sum(value for value in counts(csv, event) if isinstance(value, float))


def seconds(csv: str, event: str) -> float:
    """The time between the two readings of an event that has one row. With -r, a percentage comes before it."""
    (nanoseconds,) = re.findall(rf",{re.escape(event)},(?:[\d.]+%,)?(\d+),", csv)
    return int(nanoseconds) / 1e9


def metric(csv: str, name: str) -> list[float]:
    return [float(value) for value in re.findall(rf",([^,\n]+),[^,\n]* {name}$", csv, re.MULTILINE)]


def printed(*values: float) -> object:
    """Compares equal to metrics that were rounded to one decimal place."""
    return pytest.approx(list(values), abs=0.0501)
