# SPDX-License-Identifier: GPL-2.0
"""Records the workload on this machine in each mode of perf record, and says what any perf makes of the result."""

import contextlib
import math
import os
import select
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from sample_read_checks import check_faults, periods, script
from support import need, perf, require_event, run

MODES = ["", "-o -", "-s", "-z", "-z -o -", "--aio", "--aio -z", "--threads", "--overwrite", "--switch-output", "-p", "-a",
         "-z --switch-output", "-a --switch-output", "--tail-synthesize", "--no-timestamp", "-g"]
MODES += [f"--read-values=raw {mode}".strip() for mode in ("", "-o -", "-z", "--threads", "--overwrite", "--switch-output")]

# A clock takes the samples, and the page faults are only read. The counts are exact if a sample falls into each of the
# workload's spins. A spin lasts 20 periods and is 95% user time, so all 20 miss it with a chance below 0.05^20.
CLOCKED = ["-e", "{cpu-clock,task-clock,page-faults}:Su", "-c", "250000"]
# If the host's kernel moves or reclaims a page that a worker uses, the worker really faults on it again. This is an
# allowance for the host, not a statistical bound. The stored recordings and the Alpha guest get none.
STRAY_FAULTS = 3
# For 'sh -c' under --switch-output. The workers run one at a time, so that only one sees the switch. perf names its
# files by the hundredth of a second, so the sleep keeps the second file from replacing the first.
SWITCH_ONCE = 'NOTIFY=$PPID "$0" exec; sleep 0.05'


def workload() -> str:
    return need("sample-read-selftests:host")["WORKLOAD"]


def skip_unless_reads_are_inherited() -> None:
    require_event()
    if "cannot inherit" in perf("record", "-N", "-o", "perf.data", "-e", "page-faults:Su", "true").err:
        pytest.skip("this kernel is older than 6.12")


def can_record(mode: str) -> bool:
    return not mode.startswith("-a") or os.geteuid() == 0


@contextlib.contextmanager
def background(*command: str, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def record_attached(*options: str) -> None:
    """Gives perf record the workload's id, and lets the workload start once the events are enabled."""
    for fifo in "control", "ack":
        os.mkfifo(fifo)
    with (open("control", "r+b", 0) as control, open("ack", "r+b", 0) as ack,
          background(workload(), "migrate", env=os.environ | {"WAIT_FOR": "/dev/stdin"},
                     stdin=subprocess.PIPE) as target,
          background(need("perf")["PERF"], "record", "-o", "perf.data", *CLOCKED, *options, "-p", str(target.pid),
                     "-D", "-1", "--control", "fifo:control,ack", stderr=subprocess.DEVNULL) as recorder):
        control.write(b"enable\n")
        assert select.select([ack], [], [], 300)[0], "perf record did not enable the events"
        target.communicate(b"\n", 300)
        assert (target.returncode, recorder.wait(300)) == (0, 0)


def record_in_mode(mode: str) -> list[Path]:
    """Returns the files of the recording, which are in the current folder."""
    # A CPU's counter also has other tasks' faults, so with -a each fault must be a sample.
    events = ["-e", "{page-faults,minor-faults}:Su", "-c", "1", "-m", "32M", "-B", "-N"] if mode.startswith("-a") else CLOCKED
    command = ["sh", "-c", SWITCH_ONCE, workload()] if "--switch-output" in mode else [workload(), "migrate"]
    if mode.endswith("-p"):
        record_attached(*mode.split()[:-1])
    elif "-o -" in mode:
        Path("perf.data").write_bytes(perf("record", *events, *mode.split(), "--", *command).stdout)
    else:
        perf("record", "-o", "perf.data", *events, *mode.split(), "--", *command)
    return sorted(Path().glob("perf.data*"))


def verdict(reader: str, files: list[Path], mode: str = "") -> str:
    """Returns "right", "refused" or "WRONG". For the last, the cause goes to standard error."""
    results = [run(reader, *script(file), check=False) for file in files]
    if results and all(result.status and not result.out and "incompatible file format" in result.err for result in results):
        return "refused"
    # With --switch-output, sh and sleep run too.
    most_others = math.inf if mode.startswith("-a") else 2700 if "--switch-output" in mode else 1700
    try:
        check_faults([row for result in results for row in periods(result)], strays=STRAY_FAULTS, most_others=most_others)
    except AssertionError as cause:
        print(cause, file=sys.stderr)
        return "WRONG"
    return "right"
