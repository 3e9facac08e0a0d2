# SPDX-License-Identifier: GPL-2.0
"""perf data convert --to-json leaves nothing out. test_nvme_fakes_record.py has the readings of drives."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

import dtl_recordings
from support import perf

pytestmark = pytest.mark.usefixtures("own_folder")


def converted(recording="perf.data"):
    perf("data", "convert", "--force", "-i", recording, "--to-json", "out.json")
    return json.loads(Path("out.json").read_text())["samples"]


def test_each_row_has_its_event_and_period():
    perf("record", "-o", "perf.data", "-e", "page-faults/period=3,name=all/u,minor-faults/period=5,name=minor/u", "true")
    assert {(row["event"], row["period"]) for row in converted()} == {("all", 3), ("minor", 5)}


@pytest.mark.parametrize("name", ["basic", "sched", "pipe"])
def test_every_entry_of_a_dispatch_trace_is_there(name):
    rows = [row for row in converted(dtl_recordings.RECORDINGS / f"{name}.data") if row["event"] == "vpa-dtl"]
    assert Counter((row["timestamp"], row["cpu"], row["processor_id"], row["enqueue_to_dispatch_time"],
                    row["ready_to_enqueue_time"], row["waiting_to_ready_time"], int(row["timebase"]),
                    int(row["fault_addr"], 16), int(row["srr0"], 16), int(row["srr1"], 16),
                    row["preempt_reason"] == "H_CEDE", row["dispatch_reason"] == "decrementer_interrupt")
                   for row in rows) == Counter(
        (*(row[key] for key in dtl_recordings.FIELDS if not key.endswith("reason")),
         row["preempt_reason"] == dtl_recordings.H_CEDE, row["dispatch_reason"] == 3)
        for row in dtl_recordings.truth(name))


@pytest.mark.parametrize("name, shown", [
    ("café-日本-🙂".encode(), "café-日本-\ufffd\ufffd"),
    ("🙂 я".encode(), "🙂 я"),
    ("я".encode() * 8, "я" * 7 + "\ufffd"),
    (b"caf\xe9\x01", "caf\ufffd\x01"),
    (b"\xc0\xaf\xe0\x80\x80\xed\xa0\x80\xf4\x90\x80\x80", "\ufffd" * 12),
], ids=["cut-emoji", "whole", "cut-letter", "latin-1", "forbidden"])
def test_a_name_stays_text(name, shown):
    """The kernel keeps 15 bytes of a name. Each byte that is no part of a character becomes U+FFFD."""
    Path(os.fsdecode(name)).symlink_to("/bin/true")
    perf("record", "-o", "perf.data", "-e", "page-faults/period=1/u", "./" + os.fsdecode(name))
    assert converted()[-1]["comm"] == shown


def test_counts_are_not_passed_off_as_no_samples():
    perf("stat", "record", "-o", "perf.data", "-e", "page-faults", "true")
    perf("data", "convert", "--to-json", "out.json", check=False).refused("holds counts and no samples")


def test_an_output_that_cannot_be_written_is_an_error():
    perf("record", "-o", "perf.data", "-e", "page-faults:u", "true")
    perf("data", "convert", "--force", "--to-json", "/dev/full", check=False).refused("Cannot write.*No space left")
