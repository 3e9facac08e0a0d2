# SPDX-License-Identifier: GPL-2.0
"""Drive readings in perf record, on fake drives."""

import json
import re
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from nvme_support import TEMPERATURE, FakeDrives
from sample_read_checks import unpatched_base
from support import need, perf, require_event, run

WRITTEN, OFTEN = "nvme0/smart_data_units_written/", "nvme0/smart_data_units_written,interval=20/"
# Each reading of the SMART log finds three more data units, which the specification puts at 512,000 bytes.
BUSY, STEP = "2.48.16=1000 2.48.16+=3", 3 * 512_000
SMART_READ = "opcode=02 id=02"
ALL_ASLEEP = "while grep -qv ') S ' /proc/$PPID/task/*/stat; do sleep 0.01; done"
# Without -o, perf would write to the pipe that is its standard output.
RECORD = "record -o perf.data"
FAULTS = "page-faults/period=1/u"


class Sample(NamedTuple):
    time: int
    period: int
    event: str


@pytest.fixture(autouse=True)
def can_record(own_folder):
    require_event()


def samples(path="perf.data", reader=None, stdin=None):
    result = run(reader or need("perf")["PERF"], "script", "--ns", "-F", "time,period,event", "-i", path, stdin=stdin)
    result.does_not_say("out of order", "(?i)lost")
    return [Sample(int(seconds + fraction), int(period), event)
            for seconds, fraction, period, event in re.findall(r"(\d+)\.(\d{9}): +(\d+) +(\S+): *$", result.out, re.MULTILINE)]


def periods(found, event):
    return [sample.period for sample in found if sample.event == event]


def after_reads(count, drive="nvme0"):
    """A line of shell that ends once the drive has been asked for its SMART log so often."""
    return f"until [ $(grep -c '^{drive}.*{SMART_READ}' $FAKE_NVME_TRACE) -ge {count} ]; do sleep 0.01; done"


def test_a_short_run_has_a_reading_at_each_end_and_no_other_event():
    drives = FakeDrives(f"{BUSY} 2.1.2=300 @2:2.1.2=305")
    drives.perf(f"{RECORD} -e nvme0/smart_data_units_written,interval=3600000,name=written/,"
                "nvme0/smart_temperature,interval=3600000,name=heat/ true")
    assert [(sample.event, sample.period) for sample in samples()] == [
        ("written", 0), ("heat", 300), ("written", STEP), ("heat", 305)]
    assert drives.sent(SMART_READ) == 2


def test_a_drive_is_read_once_a_second():
    FakeDrives(BUSY).perf(f"{RECORD} -e {WRITTEN} sh -c", after_reads(3))
    times = [sample.time for sample in samples()]
    # The last reading is taken when the command ends. The others may be late, but never early.
    assert len(times) >= 4 and all(each - times[0] >= 10**9 * number for number, each in enumerate(times[:-1]))
    perf("evlist", "-v").says(r"written/: .*sample_freq \}: 1000,")


@pytest.mark.parametrize("mode", ["", "-z", "--aio", "--threads", "--per-thread", "-g", "-k boottime", "--overwrite",
                                  "-e {minor-faults,major-faults}:Su"])
def test_readings_sum_to_the_bytes_and_enclose_the_samples(mode):
    drives = FakeDrives(BUSY)
    drives.perf(f"{RECORD} -e {OFTEN} -e {FAULTS} {mode} sh -c", after_reads(5))
    found = samples()
    assert periods(found, OFTEN) == [0] + [STEP] * (drives.sent(SMART_READ) - 1)
    assert periods(found, FAULTS) and found[0].event == found[-1].event == OFTEN
    assert found == sorted(found, key=lambda sample: sample.time)


def test_readings_are_on_the_clock_that_was_chosen():
    before = time.time_ns()
    FakeDrives(BUSY).perf(f"{RECORD} -k realtime -e {WRITTEN} true")
    assert before < samples()[0].time < samples()[-1].time < time.time_ns()


@pytest.mark.parametrize("unpatched", [False, True])
@pytest.mark.parametrize("output", ["perf.data", "-"])
def test_files_and_pipes_read_the_same_in_unpatched_perf(unpatched, output):
    drives = FakeDrives(BUSY)
    piped = drives.perf(f"record -e {FAULTS} -e {OFTEN} -o {output} sh -c", after_reads(3)).stdout
    found = samples(output, reader=unpatched and unpatched_base(), stdin=piped)
    assert periods(found, OFTEN) == [0] + [STEP] * (drives.sent(SMART_READ) - 1)


def test_each_file_of_switch_output_begins_with_a_reading_and_none_is_counted_twice():
    drives = FakeDrives(BUSY)
    drives.perf(f"{RECORD} --switch-output -e {OFTEN} sh -c", f"""{after_reads(3)}; kill -USR2 $PPID
        until ls perf.data.2*; do sleep 0.01; done; {after_reads(8)}""")
    first, second = (periods(samples(path), OFTEN) for path in sorted(Path().glob("perf.data.2*")))
    assert first[0] == second[0] == 0
    assert first[1:] + second[1:] == [STEP] * (drives.sent(SMART_READ) - 1)


def test_a_slow_log_does_not_lend_its_time_to_another():
    fdp, smart = "nvme0/fdp_hbmw,interval=3600000/", "nvme0/smart_data_units_written,interval=3600000/"
    FakeDrives(f"{BUSY} fdp 22.0.16=5 22.0.16+=7 @3-4:hang=100").perf(f"{RECORD} -e {fdp} -e {smart} true")
    last = {sample.event: sample.time for sample in samples()}
    assert abs(last[smart] - last[fdp]) >= 100 * 10**6


def test_what_a_drive_does_while_disabled_is_left_out():
    drives = FakeDrives(BUSY)
    run("mkfifo", "control", "ack")
    # perf takes a drive's answer before a command that comes after it.
    script = "".join(f"echo {command} >control; read done <ack; {after_reads(reads)}; {ALL_ASLEEP}\n"
                     for reads, command in enumerate(["enable", "disable", "enable"], 2))
    event = "nvme0/smart_data_units_written,interval=3600000/"
    drives.perf(f"{RECORD} -D -1 --control fifo:control,ack -e {event} sh -c", script)
    assert periods(samples(), event) == [0, STEP, 0, STEP]


def test_a_hung_drive_costs_no_sample_and_delays_no_other_drive():
    # The ring holds 1 MB, and the 40,000 faults take 2 MB. Each batch waits until perf has written some.
    Path("touch.py").write_text("""import mmap, os, time
for batch in range(20):
    size = os.path.getsize("perf.data")
    with mmap.mmap(-1, 2000 * mmap.PAGESIZE) as pages:
        pages[::mmap.PAGESIZE] = bytes(2000)
    while os.path.getsize("perf.data") < size + 2000 * 32:
        time.sleep(0.001)
""")
    drives = FakeDrives(f"{BUSY} @2:hang=600000", BUSY)
    drives.perf(f"{RECORD} -m 1M --no-buffering -e {FAULTS} -e smart_data_units_written/interval=20/ sh -c",
                f"{after_reads(2)}; {sys.executable} touch.py; {after_reads(6, 'nvme1')}"
                ).says("nvme0: the recording lacks the drive's last reading").does_not_say("(?i)lost", "nvme1:")
    found = samples()
    assert len(periods(found, FAULTS)) > 40_000
    assert periods(found, WRITTEN) == [0]
    assert periods(found, "nvme1/smart_data_units_written/") == [0] + [STEP] * (drives.sent(f"^nvme1.*{SMART_READ}") - 1)


def test_the_reading_after_a_failed_one_makes_up_for_it():
    drives = FakeDrives(f"{BUSY} @2:errno=4")
    drives.perf(f"{RECORD} -e {OFTEN} sh -c", after_reads(4)).says("nvme0: Get Log Page 0x2 failed")
    assert periods(samples(), OFTEN)[:3] == [0, 2 * STEP, STEP]


def test_a_drive_without_the_log_is_left_out_by_name():
    FakeDrives("", "fdp").perf(f"{RECORD} -e fdp_hbmw true").says("nvme0/fdp_hbmw/ is left out")
    assert {sample.event for sample in samples()} == {"nvme1/fdp_hbmw/"}


@pytest.mark.parametrize("script, command, message", [
    ("", f"{RECORD} -e nvme0/fdp_hbmw/", "Cannot record nvme0/fdp_hbmw/: .*FDP"),
    ("unprivileged", f"{RECORD} -e {FAULTS} -e {WRITTEN}", "Cannot record .*CAP_SYS_ADMIN"),
    ("", f"{RECORD} -e nvme0/smart_temperature,interval=0/", "takes a number from 1 to 86400000"),
    ("", f"{RECORD} -e nvme0/smart_temperature,freq=10/", "interval=MS"),
    ("", f"stat -e {OFTEN}", "interval= is for perf record. Use -I 20")])
def test_what_cannot_be_recorded_is_refused_before_the_command_runs(script, command, message):
    FakeDrives(script).perf(f"{command} touch ran", check=False).refused(message)
    assert not Path("ran").exists()


def test_a_report_adds_up_a_counter_and_not_a_gauge():
    drives = FakeDrives(BUSY)
    drives.perf(f"{RECORD} -e {WRITTEN},{TEMPERATURE} true")
    report = perf("report", "--stdio", "-i", "perf.data").says("smart_temperature/'\n# These are levels")
    assert re.findall(r"Event count.*: (\d+)", report.out) == [str(STEP * (drives.sent(SMART_READ) - 1))]


def test_json_and_python_have_the_readings():
    FakeDrives(f"{BUSY} 2.1.2=300").perf(f"{RECORD} -e {WRITTEN},{TEMPERATURE} true")
    perf("data", "convert", "--to-json", "out.json")
    rows = json.loads(Path("out.json").read_text())["samples"]
    assert {(row["event"], row["period"], row["unit"], row["kind"]) for row in rows} == {
        (WRITTEN, 0, "B", "counter"), (WRITTEN, STEP, "B", "counter"), (TEMPERATURE, 300, "K", "gauge")}
    Path("show.py").write_text("def process_event(event):\n    print(event['ev_name'], event['sample']['period'])\n")
    perf("script", "-s", "show.py").says(f"^{WRITTEN} {STEP}$", f"^{TEMPERATURE} 300$")
