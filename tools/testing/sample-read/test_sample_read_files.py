# SPDX-License-Identifier: GPL-2.0
"""Reading stored recordings: exact totals in every command, the PERFILE3 format, and bad input.

PUBLIC_PERF_DATA=DIR adds other people's recordings, with the figures that the folder's README gives.
"""

import csv
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from sample_read_checks import HERE, base_perf, check_faults, event_name, final_counts, periods, script, stock_perf, totals
from sample_read_damage import NR, READ, SAMPLE, Recording
from support import ROOT, need, perf

INHERITED = ["threads-migrate.data", "fork-tree.pipe.data", "inherit-stat.data", "tid-reuse.data", "exec-nonleader.data"]
STORED = [*INHERITED, "cpu-wide.data"]
TIMELINE = ["script", "--ns", "-F", "tid,time,period,event", "-i"]
file_and_pipe = pytest.mark.parametrize("file", ["tid-reuse.data", "fork-tree.pipe.data"])
marked_files = pytest.mark.parametrize("file, header_size", [("marked.data", 104), ("marked.pipe.data", 16)])


@pytest.fixture(scope="module", autouse=True)
def copies(folder):
    """perf reads only files that its user or root owns."""
    shutil.copytree(HERE / "data", folder, dirs_exist_ok=True)


def truth(file):
    return list(csv.DictReader(Path(file.split(".")[0] + ".truth.csv").read_text().splitlines()))


def event_totals(file, tid=None):
    sums = Counter()
    for row in truth(file):
        if tid in (None, row["tid"]):
            sums[row["event"]] += int(row["expected_total"])
    return list(sums.values())


def check_timeline(result, file):
    """Each period belongs to one row of the truth, by its thread id, event and time, and each row's periods add up."""
    rows = truth(file)
    sums = [0] * len(rows)
    for tid, time, period, event in map(str.split, result.out.splitlines()):
        [index] = [i for i, row in enumerate(rows) if (row["tid"], row["event"]) == (tid, event_name(event))
                   and int(row["first_sample_ns"]) <= int(re.sub("[.:]", "", time)) <= int(row["last_sample_ns"])]
        sums[index] += int(period)
    assert sums == [int(row["expected_total"]) for row in rows]


def numbers(pattern, result):
    return [int(number) for number in re.findall(pattern, result.out, re.MULTILINE)]


def reported_totals(*options):
    return numbers(r"^# Event count \(approx.\): (\d+)", perf("report", "--stdio", "--no-group", *options))


def sample_records(file):
    return (numbers(r" SAMPLE events: +(\d+)", perf("report", "--stats", "-f", "-i", file).says("TOTAL events")) or [0])[0]


def check_refused(file, reason):
    for command in "script", "report --stdio", "report -D", "report -T", "annotate --stdio", "inject -o converted":
        perf(*command.split(), "-i", file, check=False).refused(reason)


@pytest.mark.parametrize("file", STORED)
def test_script_gives_each_threads_total(file):
    result = perf(*TIMELINE, file)
    check_timeline(result, file)
    assert result.err == ""


@pytest.mark.parametrize("file", STORED)
def test_report_gives_each_events_total(file):
    assert reported_totals("-s", "comm", "-i", file) == event_totals(file)
    assert reported_totals("-s", "comm", "--disable-order", "-i", file) == event_totals(file)
    *counts, _cpu = perf("report", "-q", "--group", "-F", "period,cpu", "-i", file).out.split()
    assert list(map(int, counts)) == event_totals(file)


@pytest.mark.parametrize("file", INHERITED)
def test_the_dump_shows_the_periods(file):
    assert sum(numbers(r"^\.+ id .*, period (\d+)", perf("report", "-D", "-i", file))) == sum(event_totals(file))


@pytest.mark.parametrize("arguments", [*STORED, "tid-reuse.data -b"])
def test_inject_converts_to_a_file_and_to_a_pipe(arguments):
    file, *options = arguments.split()
    perf("inject", "-i", file, *options, "-o", "converted")
    piped = perf("inject", "-i", file, *options).stdout
    Path("converted.pipe").write_bytes(piped)
    check_timeline(perf(*TIMELINE, "-", stdin=piped), file)
    for output in "converted", "converted.pipe":
        check_timeline((stock_perf if file in INHERITED else base_perf)(*TIMELINE, output), file)
        assert sample_records(output) == sample_records(file) > 0
        perf("evlist", "-v", "-i", output).says(r"\|READ").does_not_say(r"\|READ.* inherit: 1")
        if file in INHERITED:
            perf("report", "--header-only", "-i", output).says("inherited events, portable form")


@pytest.mark.parametrize("file, faults, minor_faults",
                         [("portable", 259, 253), ("portable.pipe", 259, 253), ("raw", 259, 254), ("raw.pipe", 258, 252)])
def test_a_released_recording_keeps_its_totals(file, faults, minor_faults):
    rows = periods(perf(*script(f"released-{file}.data")))
    assert (totals(rows, "page-faults").total(), totals(rows, "minor-faults").total()) == (faults, minor_faults)


def test_report_gives_each_threads_final_counts():
    file = "inherit-stat.data"
    expected = {(int(row["tid"]), row["event"]): int(row["exit_total"]) for row in truth(file) if row["exit_total"]}
    Path("stat.pipe").write_bytes(perf("inject", "-i", file).stdout)
    assert final_counts(perf("report", "-T", "-i", file)) == expected
    assert final_counts(perf("report", "-T", "-i", "stat.pipe")) == expected
    dumped = Counter()
    for tid, event, count in re.findall(r"PERF_RECORD_READ: \d+ (\d+) (\S+) (\d+)", perf("report", "-D", "-i", file).out):
        dumped[int(tid), event_name(event)] += int(count)
    assert dumped == expected


def test_filters_apply_after_the_subtraction():
    lines = perf(*TIMELINE, "threads-migrate.data").out.splitlines()
    start, end = lines[299].split()[1], lines[599].split()[1]
    window = perf(*TIMELINE, "threads-migrate.data", "--time", f"{start[:-1]},{end[:-1]}").out.splitlines()
    assert window == [line for line in lines if start <= line.split()[1] <= end]
    file = "exec-nonleader.data"
    assert periods(perf(*script(file), "--comms", "after2")) == [
        row for row in periods(perf(*script(file))) if row.comm == "after2"]
    assert reported_totals("-s", "pid", "--percentage", "relative", "--tid", 12, "-i", file) == event_totals(file, "12") != []


@pytest.mark.parametrize("command", ["script", "report --stdio --header", "report -D"])
def test_a_cpu_wide_recording_gives_the_output_of_unpatched_perf(command):
    """Unpatched 7.3 takes this file's counter for each thread's own, so 6.12 is the judge. Their headers differ."""
    if need()["LINUX"] != "6.12":
        command = command.removesuffix(" --header")
    ours, stock = (re.sub(r"(?m)^# \(.*[Tt]ip.*", "", reader(*command.split(), "-i", "cpu-wide.data").says("page-faults").text)
                   for reader in (perf, stock_perf))
    assert ours.splitlines() == stock.splitlines()


def test_a_cpu_wide_event_is_recognized_with_tail_synthesize():
    recording = Recording(Path("cpu-wide.data"))
    recording.move_targets_to_the_end()
    check_timeline(perf(*TIMELINE, recording.save()), "cpu-wide.data")


def test_inject_keeps_samples_whose_leader_has_not_advanced():
    recording = Recording(Path("tid-reuse.data"))
    for offset, _ in recording.records(SAMPLE):
        recording.set_word(offset + NR + 8, 1)
    perf("inject", "-i", recording.save(), "-o", "converted")
    assert sample_records("converted") == 120


def test_without_fork_and_exit_a_decrease_starts_a_new_thread_with_one_warning():
    recording = Recording(Path("tid-reuse.data"))
    recording.lose_task_records()
    result = perf(*TIMELINE, recording.save()).says("no stream ids")
    check_timeline(result, "tid-reuse.data")
    assert result.err.count("may be inexact") == 1


def test_a_negative_value_gives_a_warning_and_no_wrapped_period():
    recording = Recording(Path("threads-migrate.data"))
    recording.change(SAMPLE, NR + 56, 2**64 - 5)
    periods(perf(*script(recording.save())).says("In 1 sample.* out of range"))


@file_and_pipe
@pytest.mark.parametrize("position, value, reason", [(NR, 4, "cut short"), (NR, 2, "too long"), (NR, 2**61, "too long"),
                                                     (NR + 40, 987654321, "id 987654321")],
                         ids=["short", "long", "huge", "unknown-id"])
def test_a_bad_read_block_is_refused(file, position, value, reason):
    recording = Recording(Path(file))
    offset = recording.change(SAMPLE, position, value)
    check_refused(recording.save(), f"offset {offset:#x}: .*{reason}")


@file_and_pipe
def test_an_end_within_a_read_block_is_refused(file):
    recording = Recording(Path(file))
    offset = recording.truncate()
    check_refused(recording.save(), f"offset {offset:#x}: .*cut short")


@file_and_pipe
def test_an_unknown_bit_in_read_format_is_refused(file):
    recording = Recording(Path(file))
    recording.set_unknown_format_bit()
    check_refused(recording.save(), "has bit 5")


def test_a_short_read_record_is_refused():
    recording = Recording(Path("inherit-stat.data"))
    offset = recording.change(READ, 16, 4)
    check_refused(recording.save(), f"offset {offset:#x}: .*cut short")


@marked_files
def test_the_raw_form_is_read_and_converted_but_unpatched_perf_refuses_it(file, header_size):
    data = Path(file).read_bytes()
    assert data.startswith(b"PERFILE3") and data[header_size:].startswith(b"\40\0\0\0\1\0\0\0per-thread-read-values\0\0")
    check_faults(periods(perf(*script(file))), 100)
    check_faults(periods(perf(*script("-"), stdin=data)), 100)
    perf("report", "--header-only", "-i", file).says("inherited events, raw form")
    stock_perf(*script(file), check=False).refused("incompatible file format")
    perf("inject", "-i", file, "-o", "converted")
    check_faults(periods(stock_perf(*script("converted"))), 100)


@marked_files
def test_an_unknown_capability_or_a_short_list_is_refused(file, header_size):
    data = Path(file).read_bytes()
    Path("future.data").write_bytes(data.replace(b"per-thread-read-values\0", b"from-the-distant-future"))
    check_refused("future.data", "requires 'from-the-distant-future'")
    Path("short.data").write_bytes(data[:header_size + 20])
    check_refused("short.data", f"offset {header_size:#x}: .*capabilities is cut short")


def public_files():
    readme = Path(os.environ.get("PUBLIC_PERF_DATA", ROOT / "../shared/data/perf-data"), "README.md").absolute()
    if not readme.exists():
        yield pytest.param(None, None, None, id="none", marks=pytest.mark.skip(reason="set PUBLIC_PERF_DATA to their folder"))
        return
    for name, cells in re.findall(r"^\| `(\S+\.data)` \| \d+ \|(.*)", readme.read_text(), re.MULTILINE):
        _arch, _contents, samples, lines_and_total, _oldest, newest = map(str.strip, cells.split("|")[:6])
        yield pytest.param(readme.with_name(name), int(samples if samples.isdigit() else newest), lines_and_total, id=name)


@pytest.mark.parametrize("file, samples, lines_and_total", list(public_files()))
def test_a_public_recording_gives_its_known_figures(file, samples, lines_and_total):
    assert sample_records(file) == samples
    if "/" in lines_and_total:
        found = numbers(r"(\d+) *$", perf("script", "-f", "-G", "-F", "tid,period", "-i", file))
        assert f"{len(found)} / {sum(found)}" == lines_and_total
