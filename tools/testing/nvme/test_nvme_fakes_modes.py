# SPDX-License-Identifier: GPL-2.0
"""perf on fake drives: no mode of perf stat multiplies a count or adds up a gauge."""

import json
import os
import sys
import threading
import time

import pytest

from nvme_support import AWAIT_INTERVAL, READS, TEMPERATURE, FakeDrives, counts, metric, printed, seconds, total
from support import perf, require_event

SMART_READ = "nvme0 opcode=02 id=02"


def check_one_row_for_each_event(options):
    if "task-clock" in options:
        require_event()
    drives = FakeDrives("2.64.16=9000 2.64.16+=7")
    assert counts(drives.stat(f"-e {TEMPERATURE},{READS} {options}"), TEMPERATURE, READS) == [310, 7]
    assert drives.sent(SMART_READ) == 2, "a baseline and a reading"


@pytest.mark.parametrize("options", [
    "true", "-a true", "-a -A true", "-C 0 true", "-a --per-core true", "-a --per-socket true", "-a --per-node true",
    "-a --per-thread true", "--no-scale true", "--timeout 50", "-e {nvme0/smart_avail_spare/,task-clock,duration_time} true"])
def test_each_event_has_one_row(options):
    check_one_row_for_each_event(options)


@pytest.mark.parametrize("options", ["true", "--per-thread -e task-clock true"])
def test_each_event_has_one_row_for_a_process_with_threads(options, request):
    done = threading.Event()
    request.addfinalizer(done.set)
    for _ in range(3):
        threading.Thread(target=done.wait).start()
    check_one_row_for_each_event(f"-p {os.getpid()} {options}")


def test_a_summary_adds_up_counters_and_shows_a_gauges_last_reading():
    drives = FakeDrives("2.1.2=299 2.1.2+=1 2.64.16+=7")
    out = drives.intervals(3, f"--summary -e {TEMPERATURE},{READS}")
    assert (counts(out, TEMPERATURE), counts(out, READS)) == ([301, 302, 303, 303], [7, 7, 7, 21])
    assert drives.sent(SMART_READ) == 4


@pytest.mark.parametrize("script", ["@4:2.1.2=310 @6:2.1.2=320", "@4:errno=4 @6:2.1.2=320", "@4:2.1.2=320 @6:errno=4"])
def test_repeats_give_the_mean_of_the_runs_that_had_a_reading(script):
    out = FakeDrives(f"2.64.16+=7 @2:2.1.2=300 {script}").stat(f"-r 3 -e {TEMPERATURE},{READS} true")
    assert counts(out, TEMPERATURE, READS) == [310, 7]


def test_repeats_keep_a_mean_of_less_than_a_unit():
    event = "nvme0/smart_data_units_written/"
    out = FakeDrives("2.48.16=9 @2:2.48.16+=1").stat("-r 4 -M nvme_write_bandwidth true")
    assert counts(out, event) == [512_000 / 4]
    assert metric(out, "nvme_write_bandwidth") == printed(0.512 / 4 / seconds(out, event))


def test_repeats_give_rates_over_the_time_between_the_readings():
    drives = FakeDrives("2.80.16+=100 @1-9:hang=300")
    began = time.monotonic()
    (iops,) = metric(drives.stat("-r 2 -M nvme_write_iops true"), "nvme_write_iops")
    # The answers of a run are at least 0.3 s apart, and both runs fit in the time that perf took.
    assert 200 / (time.monotonic() - began) <= iops <= 333.4


def test_the_last_interval_waits_for_a_slow_drive():
    out = FakeDrives("2.64.16+=7 @2:hang=400").stat(f"-I 60000 --summary -e {READS} sh -c", AWAIT_INTERVAL)
    assert counts(out, READS) == [7, 7]


def test_metric_only_has_the_same_columns_in_each_cpus_row():
    out = FakeDrives("").stat("-a -A --metric-only -M nvme_temperature_celsius true")
    columns = [row.count(",") for row in out.splitlines() if row.startswith("CPU") and row[3].isdigit()]
    assert columns == [columns[0]] * os.sysconf("SC_NPROCESSORS_ONLN")


def test_delay_leaves_out_what_came_before():
    # The drive is read when the event is opened, when it is enabled, and at the end.
    drives = FakeDrives("@2:2.64.16+=1000 @3:2.64.16+=20")
    began = time.monotonic()
    out = drives.stat(f"-D 300 -e {READS} sleep 0.4")
    assert counts(out, READS) == [20]
    assert seconds(out, READS) <= time.monotonic() - began - 0.3


def test_a_hung_drive_does_not_delay_the_enabling_of_other_events():
    require_event()
    drives = FakeDrives("@2:hang=36000000")
    # The workload ends as soon as the drive hangs, so task-clock counts only if it was enabled before that.
    out = drives.stat(f"-D 100 -e {READS},task-clock:u sh -c",
                      f"until [ $(grep -c '{SMART_READ}' {drives.trace}) -ge 2 ]; do sleep 0.01; done; sleep 0")
    assert total(out, "task-clock:u") > 0


@pytest.mark.parametrize("options", ["", "-I 200"])
def test_control_counts_only_while_enabled(options, own_folder):
    os.mkfifo("control")
    os.mkfifo("ack")
    (own_folder / "written").touch()
    out = FakeDrives("fdp traffic=written").stat(f"-D -1 --control fifo:control,ack -e fdp_hbmw {options} bash -c", """
        exec 3>control 4<ack
        tell() { echo "$1" >&3; read -ru 4; }
        grow() { truncate -s "+$1" written; }
        grow 1000; tell enable; grow 1; tell disable; grow 1000; tell enable; grow 20; tell disable; grow 1000""")
    assert total(out, "nvme0/fdp_hbmw/") == 21


def test_json():
    out = FakeDrives("2.64.16+=7 2.1.2=250").perf(f"stat -j -I 200 --interval-count 2 -e {READS} -M nvme_temperature_celsius")
    rows = [json.loads(line) for line in out.text.splitlines()]
    assert [(float(row["counter-value"]), row["unit"]) for row in rows] == [(7, ""), (250, "K")] * 2
    assert float(rows[1]["metric-value"]) == pytest.approx(-23.15)


@pytest.mark.parametrize("options", ["", "-I 200", "-a -A -I 200", "-e task-clock,duration_time"])
def test_stat_report_needs_no_drive_and_prints_what_record_did(options):
    if "task-clock" in options:
        require_event()
    events = TEMPERATURE, "nvme1/smart_temperature/", "nvme0/smart_data_units_read/"
    live = FakeDrives("fdp 2.1.2+=1 2.32.16+=3 22.0.16+=10 22.16.16+=15", "2.1.2=280").stat(
        f"{options} -e smart_temperature,nvme0/smart_data_units_read/ -M nvme_write_amplification:nvme0 "
        "record -o stat.data sh -c", f"{AWAIT_INTERVAL}; sleep 0.5")
    report = perf("stat", "-x,", "report", "-i", "stat.data").says("1536000,B,nvme0/smart_data_units_read/").text
    assert counts(live, TEMPERATURE)[0] == 312
    assert counts(report, *events) == counts(live, *events)
    assert metric(report, "nvme_write_amplification")[0] == 1.5


@pytest.mark.parametrize("event", ["duration_time", "user_time"])
def test_a_tool_event_can_be_recorded(event):
    """perf prints no row for a time of 0, and the kernel charges whole ticks, so the job runs until it has some."""
    job = sys.executable, "-c", "import os\nwhile not os.times().user: pass"
    live = counts(perf("stat", "-x,", "-e", event, "record", "-o", "tool.data", *job).text, event)
    assert len(live) == 1 and counts(perf("stat", "-x,", "report", "-i", "tool.data").text, event) == live
