# SPDX-License-Identifier: GPL-2.0
"""perf on fake drives: what reaches the kernel, and what perf prints when a drive fails.

tools/lib/perfx/nvme/tests/drive_test.cpp has a case for each known firmware fault.
"""

import re
from collections import Counter

import pytest

from nvme_support import NOT_COUNTED, NOT_SUPPORTED, READS, TEMPERATURE, FakeDrives, counts, matches, metric, printed


def test_each_log_is_read_once_an_interval_and_no_command_changes_the_drive():
    drives = FakeDrives("fdp ocp zns log00 bf.0.2=9 overrun")
    out = drives.intervals(3, "-a -M nvme -e zns_nrzid,error_count,ocp_unaligned_io "
                           "-e endurance_percent_used,fdp_mbe,smart_media_errors")
    assert counts(out, "nvme0/zns_nrzid/") == [9, 9, 9]
    # Each log has a baseline and three intervals. A timeout of 0 is the kernel's default.
    reads = Counter(re.findall(r"opcode=02 id=(?!00)(\w+) \S+ rae=(\d) timeout=(\d+)", drives.trace.read_text()))
    rae = {"01": "1", "02": "0", "09": "0", "22": "0", "bf": "1", "c0": "0"}
    assert reads == {(log, rae[log], "0"): 4 for log in rae}
    assert drives.sent("^(?!look|nvme0 opcode=0[26a] ).") == 0


def test_a_rejected_command_is_not_repeated():
    drives = FakeDrives("")
    assert counts(drives.stat("-r 3 -e ocp_unaligned_io,ocp_total_nuse true"), "nvme0/ocp_total_nuse/") == [NOT_SUPPORTED]
    assert drives.sent("rejected") == 1


@pytest.mark.parametrize("script, expected, message", [
    ("@3:errno=4 @4:status=0x370", [10, NOT_COUNTED, NOT_COUNTED, 30, 10], "Get Log Page"),
    ("@3:remove", [10] + [NOT_COUNTED] * 4, "the drive was removed"),
    # This hang lasts ten hours, so a perf that waits for it, even at its exit, exceeds the time limit.
    ("@3:hang=36000000", [10] + [NOT_COUNTED] * 4, "the drive did not answer in time")], ids=["reset", "removal", "hang"])
def test_an_outage_costs_one_drives_readings_and_one_message(script, expected, message):
    out = FakeDrives(f"2.64.16+=10 {script}", "2.64.16+=1").intervals(5, "-e smart_host_read_commands,duration_time")
    assert counts(out, READS) == expected
    assert counts(out, "nvme1/smart_host_read_commands/") == [1] * 5
    assert matches(out, "^nvme0: ") == matches(out, f"^nvme0: {message}") == 1


def test_zero_kelvin_and_a_counter_that_steps_back_are_not_counted():
    drives = FakeDrives("2.1.2=0 2.64.16=9000 2.64.16+=10 @3:2.64.16=5")
    out = drives.intervals(3, f"-e {READS} -M nvme_temperature_celsius")
    assert (counts(out, TEMPERATURE), counts(out, READS)) == ([NOT_COUNTED] * 3, [10, NOT_COUNTED, 10])
    assert "-273" not in out
    drives.perf(f"stat -e {TEMPERATURE} true").says(NOT_COUNTED).does_not_say("watchdog")


def test_without_privilege_temperatures_work_and_other_events_name_the_capability():
    drives = FakeDrives("unprivileged hwmon")
    assert counts(drives.stat(f"-e {TEMPERATURE} true"), TEMPERATURE) == [310]
    for options in "", "-a --per-thread":
        drives.perf(f"stat {options} -e {READS} true", check=False).refused("CAP_SYS_ADMIN")
    out = drives.stat("-M nvme true")
    assert metric(out, "nvme_temperature_celsius") == printed(36.85)
    assert matches(out, "CAP_SYS_ADMIN") == 1
