# SPDX-License-Identifier: GPL-2.0
"""Recordings that are damaged or cut short give their good entries and one message."""

import random
import re
import struct
from pathlib import Path

import pytest

from dtl_recordings import AUX, AUXTRACE, NAMES, assert_same, entries, load, perf, position, records, script, summary, truth
from support import run

pytestmark = pytest.mark.usefixtures("own_folder")


def assert_recovered(data, rows, warning, **options):
    result = script(data, **options)
    assert_same(entries(result), rows)
    assert re.search(warning, result.err) and result.err.count("Warning:") == 1
    assert summary(data, **options)["total"]["dispatches"] == len(rows)
    if rows:
        assert f"Event count (approx.): {len(rows)}\n" in perf("report", "--stdio", data=data, **options).out


def timebases(rows):
    return {row["timebase"] for row in rows}


@pytest.mark.parametrize("timebase", [0, 1 << 50])
def test_a_zeroed_or_far_future_entry_is_skipped(timebase):
    data, rows = load("basic"), list(truth("basic"))
    struct.pack_into(">16xQ24x", data, position(data, rows.pop(2)), timebase)
    assert_recovered(data, rows, r"1 damaged entry \(on CPU 0, at byte 96")


@pytest.mark.parametrize("start, size", [(0, 48), (8, 8)])
def test_a_bad_header_is_replaced_by_another_cpus(start, size):
    data = load("basic")
    struct.pack_into(f"{size}x", data, records(data, AUXTRACE)[0].offset + 48 + start)
    assert_recovered(data, truth("basic"), "header is missing or damaged on 1 CPU")


@pytest.mark.parametrize("chunk, offset", [(0, -3), (1, 20), (-1, 48 * 3 + 5)])
@pytest.mark.parametrize("name", ["basic", "sched", "pipe"])
def test_a_cut_leaves_the_entries_before_it(name, chunk, offset):
    data = load(name)
    size = records(data, AUXTRACE)[chunk].offset + offset
    rows = [row for row in truth(name) if position(data, row) + 48 <= size]
    assert_recovered(data[:size], rows, "cut short", piped=name == "pipe")


def test_a_cut_in_the_features_loses_at_most_the_tracepoints():
    data = load("sched")
    last = records(data)[-1]
    assert_recovered(data[:last.offset + last.size + 500], truth("sched"), "cut short.*tracepoints")
    assert script(data[:-200]).out.count(" sched:") == 1477


@pytest.mark.parametrize("command", ["summary --json", "summary -I 100 --json", "timeline --json"])
def test_a_cut_in_the_header_is_refused(command):
    data = load("sched")
    attributes, size, start = struct.unpack_from("<QQQ", data, 24)
    for cut in (50, attributes + 10, 4096, attributes + size, start, start + 4):
        perf("dtl", *command.split(), data=data[:cut], check=False).refused("cut short|incompatible file format")
    # The records are said to begin in a page of which the file has nothing.
    struct.pack_into("<Q", data, 40, 3 * 4096)
    perf("dtl", *command.split(), data=data[:8192], check=False).refused("cut short|incompatible file format")


FAILING_FILTER = """
static int seen;
int filter_event(void *data, const void *sample, void *context) { return ++seen == FAILS_AT ? RESULT : 0; }
"""


# The first sample of both recordings is a tracepoint's, and the last is no entry either.
@pytest.mark.parametrize("name, fails_at, result", [("sched", 1, -1), ("sched", 364 + 1477, -22), ("pipe", 1, -14),
                                                    ("basic", 5, -22)])
def test_a_failure_of_a_dlfilter_is_no_damage(name, fails_at, result):
    Path("filter.c").write_text(FAILING_FILTER)
    run("gcc", "-shared", "-fPIC", f"-DFAILS_AT={fails_at}", f"-DRESULT={result}", "filter.c", "-o", "filter.so")
    failed = script(load(name), "--dlfilter", "./filter.so", piped=name == "pipe", check=False)
    assert failed.status != 0 and "damaged" not in failed.err
    assert len(failed.out.splitlines()) == fails_at - 1


def test_the_file_of_a_killed_perf_record_is_read():
    data = load("basic")
    start, size = struct.unpack_from("<QQ", data, 40)
    struct.pack_into("<Q", data, 48, 0)
    assert_same(entries(script(data[:start + size])), truth("basic"))


def test_a_file_without_an_index_is_read():
    data, index = load("basic"), 1 << 18
    table = sum(struct.unpack_from("<QQ", data, 40))
    bits = struct.unpack_from("<Q", data, 72)[0]
    rank, count = (bits & index - 1).bit_count(), bits.bit_count()
    data[table + 16 * rank:table + 16 * count] = data[table + 16 * rank + 16:table + 16 * count] + bytes(16)
    struct.pack_into("<Q", data, 72, bits & ~index)
    assert_same(entries(script(data)), truth("basic"))


@pytest.mark.parametrize("layout, kind", [("<Q", 0), ("<I", 50), ("<I", 90)])
@pytest.mark.parametrize("name", ["basic", "pipe"])
def test_entries_are_read_beyond_an_invalid_record(name, layout, kind):
    data = load(name)
    struct.pack_into(layout, data, records(data, AUX)[5].offset, kind)
    # perf takes a type beyond its last for a newer tool's, and reads on.
    warning = "Skipping records of type 90" if kind == 90 else "is damaged; beyond it"
    assert_recovered(data, truth(name), warning, piped=name == "pipe")


@pytest.mark.parametrize("name, offset, byte", [("sched", 54369, 0x21), ("sched", 112572, 0xff), ("basic", 42638, 0xff),
                                                ("basic", 25807, 0x3f), ("basic", 35294, 0xde)])
def test_a_wrong_size_invents_nothing_and_is_reported(name, offset, byte):
    data = load(name)
    data[offset] = byte
    result = script(data)
    assert timebases(entries(result)) <= timebases(truth(name))
    # One damaged record may cost about the entries of one of the four CPUs.
    assert len(entries(result)) > 0.7 * len(truth(name))
    assert "damaged" in result.err


def test_entries_of_a_cpu_that_the_machine_lacks_are_kept_apart():
    data = load("basic")
    struct.pack_into("<I", data, records(data, AUXTRACE)[0].offset + 40, 8000)
    assert sum(row["cpu"] == 8000 for row in entries(script(data))) == 106
    assert_same(entries(script(data, "-C", "1")), [row for row in truth("basic") if row["cpu"] == 1])


def test_noise_in_the_trace_spares_the_other_entries():
    seeded = random.Random(1)
    for name in NAMES:
        data = load(name)
        whole = [(position(data, row), row) for row in truth(name)[:400]]
        chunk = seeded.choice(records(data, AUXTRACE))
        start = chunk.offset + 48 + seeded.randrange(chunk.payload)
        end = min(start + 200, chunk.offset + 48 + chunk.payload)
        data[start:end] = seeded.randbytes(end - start)
        spared = timebases(row for offset, row in whole if offset >= end or offset + 48 <= start)
        assert spared <= timebases(entries(script(data))) <= timebases(truth(name)), name
