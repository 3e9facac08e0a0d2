# SPDX-License-Identifier: GPL-2.0
"""One recording of fio in the NVMe guest, with tracepoints and readings. writes.fio gives the expected values."""

import platform
import shutil
from pathlib import Path

import pytest
from pytest import approx

from nvme_support import require_libnvme
from support import lab, need, perf
from timeline_output import picture, trace

WRITTEN = "nvme1/fdp_hbmw,interval=100/"
TEMPERATURE = "nvme1/smart_temperature/"
BYTES = 64 << 20


@pytest.fixture(scope="module")
def recording():
    if not shutil.which("apt-get") or platform.machine() != "x86_64":
        pytest.skip("the guest needs Debian on x86-64, as it runs this machine's programs on Debian's kernel")
    require_libnvme()
    need("packages:timeline")
    shutil.copy(Path(__file__).with_name("writes.fio"), ".")
    # Writing to the shared folder causes context switches, which would keep perf record busy.
    lab("nvme", "--", "sh", "-ec", f"perf record -a -z -o /tmp/lab-perf.data --switch-events "
        "-e block:block_rq_issue --filter dev!=0 "
        f"-e {WRITTEN} -e {TEMPERATURE} -- fio writes.fio; cp /tmp/lab-perf.data perf.data")
    return "perf.data"


def test_the_drives_rate_and_the_requests_add_up_to_what_fio_wrote(recording):
    found = trace(recording)
    assert found.areas()[WRITTEN] == approx(BYTES, abs=0.5)
    assert sum(each["args"]["bytes"] for each in found.of("tracepoint") if "W" in each["args"]["rwbs"]) == BYTES
    assert f"{WRITTEN}: {BYTES} B in all" in picture(recording)
    assert ">nvme1/fdp_hbmw/<" in perf("timeline", "-i", recording).out


def test_the_filter_leaves_out_the_commands_that_read_the_logs(recording):
    assert [each for each in trace(recording).of("tracepoint") if each["args"]["comm"].startswith("perf")] == []


def test_a_gauge_is_not_a_rate(recording):
    assert {level for _, level in trace(recording).counters()[TEMPERATURE]} == {323}
    assert f"{TEMPERATURE}: 323 K" in picture(recording)
    assert ">50 °C<" in perf("timeline", "-i", recording).out


def test_each_write_is_issued_within_a_slice_of_its_task(recording):
    found = trace(recording)
    slices = found.of("task")
    writes = [each for each in found.of("tracepoint") if "W" in each["args"]["rwbs"]]
    assert len(writes) == 1024
    for write in writes:
        assert [each["args"]["task_tid"] for each in slices
                if each["tid"] == write["tid"] and each["begin"] <= write["begin"] < each["end"]] == [write["args"]["task_tid"]]


def test_a_selection_of_tasks_keeps_the_readings(recording):
    found = trace(recording, "--comm", "fio")
    assert {each["name"] for each in found.of("task")} == {"fio"}
    assert found.areas()[WRITTEN] == approx(BYTES, abs=0.5)
