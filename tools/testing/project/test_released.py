# SPDX-License-Identifier: GPL-2.0
"""Whatever release 1.0 offered to programs and scripts is still there.

The features' own tests read the other files that it stored: data/released-*.data.
"""

import json
import re
import tomllib
from pathlib import Path

import pytest

from dtl_recordings import KALLSYMS, RECORDINGS
from nvme_support import TEMPERATURE, FakeDrives
from profileme_recording import DTB_MISS, TRP, Recording
from support import ROOT, lab, need, perf, run

RELEASED = {subject: {name: words.split() for name, words in names.items()} for subject, names
            in tomllib.loads((Path(__file__).parent / "data/released-interface.toml").read_text()).items()}
PROFILEME = ROOT / "tools/testing/profileme/data"


def missing(released, today):
    return [name for name in released if name not in today]


def members(value):
    """The names of the members of a JSON value, at any depth."""
    if isinstance(value, dict):
        return set(value).union(*map(members, value.values()))
    return set().union(*map(members, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("command", RELEASED["options"])
def test_options(command):
    usage = perf(*command.split(), "-h", check=False).text
    today = re.findall(r"^ +((?:-\w, )?--[\w-]+)", usage, re.MULTILINE)
    assert not missing(RELEASED["options"][command], [each for both in today for each in (both.replace(" ", ""), both[4:])])


@pytest.mark.parametrize("guest", RELEASED["lab"])
def test_options_of_the_lab(guest):
    assert not missing(RELEASED["lab"][guest], run(ROOT / "scripts/lab", guest, "--help").out.split())


def test_make_targets():
    run("make", "--dry-run", "-C", ROOT, *RELEASED["make"]["targets"])


@pytest.mark.parametrize("target", ["test", "demo", "bench"])
def test_names_for_only(target):
    run("bash", "-c", '. "$0/scripts/lib/common.sh"; select_parts "$@"', ROOT, target, *RELEASED["make"][target])


def test_nvme_events_metrics_and_csv_columns():
    drives = FakeDrives("endurance fdp ocp zns thermal 2.1.2=300")
    names = RELEASED["nvme"]["events"]
    rows = [line.split(",") for line in drives.stat("-e", ",".join(f"nvme0/{name}/" for name in names), "true").splitlines()]
    assert [row[2] for row in rows] == [f"nvme0/{name}/" for name in names]
    assert rows[1][:3] + rows[1][4:5] == ["300", "K", TEMPERATURE, "100.00"]
    listed = json.loads(drives.perf("list -j nvme").out)
    assert {each["MetricName"] for each in listed if each.get("MetricGroup") == "nvme"} == set(RELEASED["nvme"]["metrics"])


@pytest.mark.parametrize("command", ["dtl summary", "dtl timeline"])
def test_json_of_the_dispatch_trace(command):
    today = set()
    for name in "sched", "wrap":
        today |= members(json.loads(perf(*command.split(), "--json", *KALLSYMS, "-i", RECORDINGS / f"{name}.data").out))
    assert not missing(RELEASED["json"][command], today)


def test_json_of_profileme():
    start = 0x120001000
    run(need("alpha-tools")["ALPHA_CROSS"] + "gcc", "-g", "-nostdlib", "-static", f"-Wl,--no-relax,-Ttext={start:x}",
        "-o", "prog", PROFILEME / "code.S")
    recording = Recording().process(str(Path("prog").resolve()), start - 0x1000, 0x2000)
    recording.profiled(start, 200, counter=20)
    recording.profiled(start, 100, i_stat=TRP | DTB_MISS, flags=0, counter=8)
    recording.write("perf.data")
    report = json.loads(perf("profileme", "report", "--pc", "--json").out)
    assert not missing(RELEASED["json"]["profileme report"], members(report))


def test_a_released_profileme_recording_has_all_its_samples():
    report = json.loads(perf("profileme", "report", "--json", "-f", "-i", PROFILEME / "released-profileme.data").out)
    assert [section["samples"] for section in report["sections"]] == [157]


def test_the_drivers_sysfs_files_and_the_columns_of_the_models_truth():
    files = lab("alpha", "--truth", "truth.csv", "--", "sh", "-c", "cd /sys/bus/event_source/devices/cpu && ls */*").out
    assert not missing(RELEASED["alpha"]["sysfs"], files.split())
    columns = RELEASED["alpha"]["truth_columns"]
    assert Path("truth.csv").read_text().partition("\n")[0].split(",")[:len(columns)] == columns


def test_the_uapi_header():
    header = (ROOT / "include/uapi/linux/alpha_profileme.h").read_text()
    assert not missing(RELEASED["alpha"]["uapi"], re.findall(r"\w+", header))
