# SPDX-License-Identifier: GPL-2.0
"""perf on fake drives: what reaches the kernel, and what perf prints when a drive fails.

tools/lib/perfx/nvme/tests/drive_test.cpp has a case for each known firmware fault.
"""

import re
import shlex
import time
from collections import Counter

import pytest

from nvme_support import (AWAIT_INTERVAL, NOT_COUNTED, NOT_SUPPORTED, READS, TEMPERATURE, FakeDrives, counts, matches,
                          metric, printed, total)
from support import need, run

WRITTEN = "nvme0/smart_data_units_written/"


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
    ("@3:status=0x22 @4:status=0x22 @5:status=0x22", [10] + [NOT_COUNTED] * 3 + [40], "Get Log Page"),
    ("@3:remove", [10] + [NOT_COUNTED] * 4, "the drive was removed"),
    # This hang lasts ten hours, so a perf that waits for it, even at its exit, exceeds the time limit.
    ("@3:hang=36000000", [10] + [NOT_COUNTED] * 4, "the drive did not answer in time")],
    ids=["reset", "transport", "removal", "hang"])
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


def test_a_new_drives_first_writes_count():
    drives = FakeDrives("2.32.16=98 2.64.16=2487 2.80.16=1 @2-9:2.48.16+=20000 @2-9:2.80.16+=80000")
    assert counts(drives.stat(f"-e {WRITTEN} true"), WRITTEN) == [10_240_000_000]


def test_a_removed_drives_row_does_not_go_on_with_another_subsystem_of_the_same_serial():
    drives = FakeDrives("serial=SAME 2.48.16=1000 2.48.16+=1 @3:remove", "serial=SAME 2.48.16=900000 2.48.16+=1")
    assert counts(drives.intervals(3, f"--summary -e {WRITTEN}"), WRITTEN) == [512_000, NOT_COUNTED, NOT_COUNTED, 512_000]
    assert drives.sent("^nvme1 ") == 0


def test_without_intervals_a_drive_that_reconnects_with_a_new_controller_id_keeps_its_count():
    out = FakeDrives("address=traddr=10.0.0.1,trsvcid=4420 @2:return=7 @2:2.64.16+=77").stat(f"-e {READS} true")
    assert counts(out, READS) == [77] and not matches(out, "^nvme0: ")


@pytest.mark.parametrize("returns, expected", [(False, NOT_COUNTED), (True, 310)])
def test_a_user_never_gets_the_temperature_of_a_drive_that_took_the_number(returns, expected):
    drives = FakeDrives("unprivileged hwmon", "unprivileged hwmon 2.1.2=350")
    out = drives.stat(f"-e {TEMPERATURE} sh -ec", f"cd {shlex.quote(str(drives.controllers))}; "
                      f"mv nvme0 away; mv nvme1 nvme0; {'mv away nvme1' if returns else ''}")
    assert counts(out, TEMPERATURE) == [expected]


def with_file_limit(drives, option, words):
    """The fake drives are preloaded into perf, and not into the shell that sets the limit."""
    preload = drives.env.pop("LD_PRELOAD")
    script = f'ulimit {option} 12 && LD_PRELOAD="$0" exec "$@"'
    return run("sh", "-c", script, preload, need("perf")["PERF"], "stat", "-x,", *words.split(), env=drives.env).text


def test_the_soft_limit_on_open_files_is_raised():
    events = [f"nvme{number}/smart_temperature/" for number in range(64)]
    assert counts(with_file_limit(FakeDrives(*[""] * 64), "-Sn", "-e smart_temperature true"), *events) == [310] * 64


def test_too_many_open_files_is_not_a_removal():
    out = with_file_limit(FakeDrives(*[""] * 16), "-n", "-e smart_temperature,duration_time true")
    assert matches(out, r"^nvme\d+: ") == matches(out, r"^nvme\d+: .*Too many open files") > 0


def test_without_libnvme_1_the_message_names_the_version(own_folder):
    drives = FakeDrives("")
    (own_folder / "libnvme.so.1").touch()
    drives.env["LD_LIBRARY_PATH"] = str(own_folder)
    drives.perf(f"stat -e {READS} true", check=False).refused("libnvme version 1")


def test_thermal_counters_that_a_drive_does_not_implement_are_not_zero():
    events = [f"nvme{number}/smart_thm_temp1_total_time/" for number in (0, 1)]
    assert counts(FakeDrives("", "thermal").stat("-e smart_thm_temp1_total_time true"), *events) == [NOT_SUPPORTED, 0]


def test_amazons_log_is_read_at_most_once_a_second_and_no_count_is_lost():
    drives = FakeDrives("ebs d0.56.8+=250000")
    event = "nvme0/ebs_volume_iops_exceeded_time/"
    began = time.monotonic()
    out = drives.stat(f"-I 100 -e {event},smart_media_errors sh -c", f"{AWAIT_INTERVAL}; sleep 0.4")
    # The last interval waits for its turn. On a busy host, others may have had theirs.
    steps = drives.sent("opcode=02 id=d0 nsid=1 rae=0") - 1
    assert 1 <= steps <= time.monotonic() - began
    assert total(out, event) == 250_000 * steps
    assert set(counts(out, "nvme0/smart_media_errors/")) == {NOT_SUPPORTED}


def test_no_count_is_lost_if_the_workload_ends_while_a_slow_drive_is_read():
    drives = FakeDrives("2.48.16=1000 2.48.16+=3 @2:hang=600")
    second_read = "until [ $(grep -c 'opcode=02 id=02' $FAKE_NVME_TRACE) -ge 2 ]; do sleep 0.01; done"
    out = drives.stat(f"-I 500 -e {WRITTEN} sh -c", second_read)
    assert total(out, WRITTEN) == 3 * 512_000 * (drives.sent("opcode=02 id=02") - 1)


def test_the_uuid_index_reaches_the_drive():
    drives = FakeDrives("intel ocp uuids ca.137.6+=3 c0.0.16+=5")
    out = drives.stat("-e intel_nand_bytes_written,ocp_physical_media_units_written true")
    assert counts(out, "nvme0/intel_nand_bytes_written/", "nvme0/ocp_physical_media_units_written/") == [3 * 32 << 20, 5]


def test_a_user_gets_the_block_layers_figures_of_a_path_across_a_wrap():
    drives = FakeDrives("unprivileged multipath subsys=4 block stat.4=0xfffffffe @s2:stat.4+=7 @s2:stat.3+=8")
    out = drives.stat("-e block_read_time,block_read_bytes true")
    assert counts(out, "nvme0/block_read_time/", "nvme0/block_read_bytes/") == [7, 4096]
    assert drives.sent("opcode") == 0
