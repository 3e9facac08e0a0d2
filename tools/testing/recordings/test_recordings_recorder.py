# SPDX-License-Identifier: GPL-2.0
"""perf record ends, and loses nothing without saying so."""

import datetime
import os
import re
from pathlib import Path

import pytest

from recording_bytes import record_span
from recording_kinds import faults
from support import need, perf, require_event, run

pytestmark = pytest.mark.usefixtures("own_folder")
EVERY_FAULT = ["record", "-N", "-o", "perf.data", "--no-bpf-event", "-c", "1", "-e", "page-faults:u"]


@pytest.fixture(scope="module", autouse=True)
def can_record(folder):
    require_event()


def touches(*files):
    return sum(perf("script", "-F", "ip,sym", "-i", file).out.count(" touch\n") for file in files)


@pytest.mark.parametrize("affinity", ["cpu", "node"])
@pytest.mark.parametrize("options, seen", [([], 200), (["--aio"], 200), (["--per-thread"], 0)])
def test_affinity_keeps_the_heap_intact(affinity, options, seen):
    """--per-thread follows only the first thread, which touches nothing."""
    run(need("asan-perf")["ASAN_PERF"], *EVERY_FAULT, f"--affinity={affinity}", *options, *faults(10, 20),
        env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert touches("perf.data") == seen


def test_a_dump_replaces_no_file():
    now = datetime.datetime.now()
    taken = [Path(f"perf.data.{now + datetime.timedelta(milliseconds=10 * step):%Y%m%d%H%M%S%f}"[:-4]) for step in range(200)]
    for path in taken:
        path.write_text("an earlier dump")
    perf(*EVERY_FAULT, "--timestamp-filename", *faults(2, 20))
    assert [path for path in taken if path.read_bytes() != b"an earlier dump"] == []
    assert touches(*set(Path().glob("perf.data.*")) - set(taken)) == 40


def test_every_dump_is_kept():
    """The ring buffers hold all samples, so the last dump follows a full one at once."""
    result = perf(*EVERY_FAULT, "-B", "--switch-output=10K", *faults(20, 100))
    dumps = re.findall(r"Dump (\S+)", result.err)
    assert sorted(dumps) == sorted(os.listdir()) and len(dumps) > 1
    counts = [re.search(r"SAMPLE events: +(\d+)", perf("report", "--stats", "-i", dump).out) for dump in dumps]
    assert sum(int(count[1]) for count in counts if count) >= 2000


def record_with_room_for(size, *words):
    """A limit on a file's size fails writes as a full disk does."""
    return run("sh", "-c", 'trap "" XFSZ; exec prlimit "$@"', "sh", f"--fsize={size}", need("perf")["PERF"], *EVERY_FAULT, *words,
               check=False, timeout=60)


@pytest.mark.parametrize("options", ["", "--aio", "--aio=4", "--aio --switch-output=100K"])
@pytest.mark.parametrize("threads", [20, 400], ids=["in the last write", "while recording"])
def test_a_full_disk_ends_the_recording(options, threads):
    result = record_with_room_for(20000, *options.split(), *faults(threads, 100))
    result.refused("failed to write perf data, error: File too large").does_not_say("Captured", "Dump")
    assert result.err.count("failed to write") < 5


def test_features_that_do_not_fit_are_named_and_the_samples_kept():
    """The records' size varies by a few samples, and the features take over 2000 bytes."""
    perf(*EVERY_FAULT, *faults(1, 1))
    room = record_span(Path("perf.data").read_bytes()).stop + 1000
    record_with_room_for(room, *faults(1, 1)).says("No room for the header: it lacks [A-Z]")
    assert touches("perf.data") == 1
