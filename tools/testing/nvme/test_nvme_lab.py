# SPDX-License-Identifier: GPL-2.0
"""NVMe events on Linux's own driver and QEMU's drives. One boot runs all the commands."""

import json
import platform
import re
import shlex
import shutil
from pathlib import Path

import pytest

from nvme_support import NOT_COUNTED, NOT_SUPPORTED, TEMPERATURE, counts, matches, metric, require_libnvme, total
from support import run_each

MIB = 1 << 20
# The SMART events, without their prefix. Some have another name in nvme-cli, or a scale from the specification.
SMART = """temperature data_units_read data_units_written host_read_commands host_write_commands ctrl_busy_time
    power_cycles power_on_hours unsafe_shutdowns media_errors num_err_log_entries warning_temp_time crit_comp_time
    critical_warning avail_spare spare_thresh percent_used endu_grp_crit_warn_sumry
    thm_temp1_trans_count thm_temp2_trans_count thm_temp1_total_time thm_temp2_total_time""".split()
# These also cost an Identify. QEMU's drives set the two temperatures, but have no thermal management.
THERMAL = ["warning_temp_time", "crit_comp_time", *(name for name in SMART if name.startswith("thm_"))]
NVME_CLI_NAMES = {"ctrl_busy_time": "controller_busy_time", "crit_comp_time": "critical_comp_time",
                  "endu_grp_crit_warn_sumry": "endurance_grp_critical_warning_summary"}
SCALES = {"data_units_read": 512_000, "data_units_written": 512_000,
          "ctrl_busy_time": 60, "warning_temp_time": 60, "crit_comp_time": 60}

STAT = "perf stat -x,"
AS_USER = f"cd / && setpriv --reuid 1000 --regid 1000 --clear-groups /tmp/lab-{STAT}"
LIMITS = "nvme0/identify_warning_temperature/", "nvme0/identify_critical_temperature/"
ERROR_COUNT = f"{STAT} -e nvme2/smart_num_err_log_entries,lifetime,name=errors/ true"


def write(drive, mebibytes):
    return f"dd if=/dev/zero of=/dev/{drive}n1 bs=1M count={mebibytes} oflag=direct status=none"


def traced(name, command):
    """Keeps the part of QEMU's trace that the command caused, as NAME.trace."""
    return f"before=$(wc -l <trace) && {command} && tail -n +$((before + 1)) trace >{name}.trace"


def intervals_during(script):
    """In the script, "await ROW" waits for three more such rows. A sleep would not do, as any reading may be late."""
    script = """rows() { grep -Ec "$1" /tmp/lab-rows || :; }
        await() { goal=$(($(rows "$1") + 3)); until [ $(rows "$1") -ge $goal ]; do sleep 0.05; done; }
        await 323,K,nvme1; """ + script
    return (f"{STAT} -I 100 -e {TEMPERATURE},nvme1/smart_temperature/,nvme1/fdp_hbmw/ sh -ec {shlex.quote(script)} "
            "2>/tmp/lab-rows && cat /tmp/lab-rows")


def five_intervals(events):
    """The intervals are ended by SIGUSR1, which interrupts perf's sleep, and not by a clock: perf does not ask a drive
    that has yet to answer, so each signal waits until all its threads are idle. The trace is cut before its last reading."""
    script = f"""await_idle() {{ while grep -qv ') S ' /proc/$PPID/task/*/stat; do sleep 0.01; done; }}
        for interval in 1 2 3 4 5; do
            await_idle
            kill -USR1 $PPID
            until [ $(grep -c ,nvme0/ /tmp/lab-rows) = $((interval * {len(events)})) ]; do sleep 0.01; done
        done
        await_idle
        cat /tmp/lab-rows
        tail -n +$(($0 + 1)) trace >intervals.trace"""
    return (f"{STAT} -a -I 3600000 -e duration_time,"
            + ",".join(f"nvme0/smart_{name}/" for name in events)
            + f" sh -ec {shlex.quote(script)} $(wc -l <trace) 2>/tmp/lab-rows")


def away_and_back(drive, leave, come_back):
    """Counts 3 MiB of writes before the drive leaves, and 4 MiB after it is back under another number."""
    script = f"""{write(drive, 3)}; serial=$(cat /sys/class/nvme/{drive}/serial); {leave}; {come_back}
        until disk=$(grep -l "^$serial" /sys/class/block/nvme*n1/device/serial | cut -d/ -f5 | grep -v c) && [ -b /dev/$disk ]
        do sleep 0.05; done 2>/dev/null
        [ ! -e /sys/class/nvme/{drive} ]; {write('${disk%n1}', 4)}"""
    return f"{STAT} -e {drive}/smart_data_units_written/ sh -ec {shlex.quote(script)}"


# These run in order. The last ones remove or renumber drives.
COMMANDS = {
    "temperature": f"perf stat -e {TEMPERATURE} -- sleep 1",
    # With no command, perf wakes once a second. It must outlast the first time, and then die of the signal.
    "interrupted": f"""{STAT} -e {TEMPERATURE} &
        until readlink /proc/$!/fd/* | grep -q /dev/nvme0; do sleep 0.1; done
        sleep 1.2; kill -INT $! || exit; wait $! || [ $? = 130 ]""",
    "writes": f"{write('nvme1', 3)} && {STAT} -e smart_data_units_written,nvme_FULL/ocp_physical_media_units_written/,task-clock "
              f"-M nvme_write_amplification:FULL {write('nvme1', 40)}",
    # A limit below the temperature raises a critical warning.
    "smart": f"echo 20000 >$(echo /sys/class/nvme/nvme1/hwmon*)/temp1_max && {STAT} "
             + "".join(f"-e nvme1/smart_{name},lifetime,name={name}/ " for name in SMART) + "true",
    "nvme-cli": "nvme smart-log -o json /dev/nvme1",
    "intervals": five_intervals([name for name in SMART if name not in THERMAL][:13]),
    "errors before": ERROR_COUNT,
    "list": traced("list", "perf list --details nvme"),
    "missing log": f"{STAT} -r 2 -e nvme2/ocp_unaligned_io/ true",
    "errors after": ERROR_COUNT,
    "no sensor": f"{STAT} -M nvme:nvme2 {write('nvme2', 2)}",
    "user's temperature": f"cp $(command -v perf) /tmp/lab-perf && {AS_USER} -e {TEMPERATURE} true",
    "user's block figures": f"ls /sys/class/nvme/nvme1 && chmod o+w /dev/nvme1n1 && {AS_USER} "
                            "-e block_write_bytes,block_write_ios,nvme1/host_reset_count/ "
                            f"-e {','.join(LIMITS)} dd if=/dev/zero of=/dev/nvme1n1 bs=4k count=50 oflag=direct status=none",
    "limits": f"{STAT} -e {','.join(LIMITS)} true",
    "user's counter": f"{AS_USER} -e nvme0/smart_power_cycles/ true",
    "no capability": f"setpriv --bounding-set -sys_admin {STAT} -e nvme0/smart_power_cycles/ true",
    "suite": "perf test 'NVMe PMU'",
    "reset": intervals_during(f"{write('nvme1', 5)}; echo 1 >/sys/class/nvme/nvme1/reset_controller; {write('nvme1', 7)}; "
                              "await '[0-9],B,nvme1'"),
    "removal": intervals_during("echo 1 >/sys/class/nvme/nvme1/device/remove; await 323,K,nvme0; await 323,K,nvme0"),
    "reconnect": away_and_back("nvme2", "echo 1 >/sys/class/nvme/nvme2/delete_controller",
                               "echo transport=loop,nqn=lab >/dev/nvme-fabrics"),
}


@pytest.fixture(scope="module")
def results():
    if not shutil.which("apt-get") or platform.machine() != "x86_64":
        pytest.skip("the guest needs Debian on x86-64, as it runs this machine's programs on Debian's kernel")
    require_libnvme()
    return run_each("nvme", COMMANDS, "--fabrics", "--trace", "trace")


@pytest.fixture
def output(results):
    return lambda name: results[name].succeeded().text


def test_the_temperature_is_qemus_323_kelvin(output):
    assert matches(output("temperature"), f"^ +323 K +{TEMPERATURE}") == 1


def test_with_no_command_it_runs_until_interrupted(output):
    assert counts(output("interrupted"), TEMPERATURE) == [323]


def test_known_writes_show_in_smart_fdp_and_ocp(output):
    out = output("writes")
    # 40 MiB is 81.92 data units, and the drive rounds its total up.
    assert counts(out, "nvme1/smart_data_units_written/") in ([81 * 512_000], [82 * 512_000])
    assert counts(out, "nvme1/fdp_hbmw/", "nvme_FULL/ocp_physical_media_units_written/") == [40 * MIB] * 2
    assert counts(out, "nvme0/smart_data_units_written/") == [0]
    assert metric(out, "nvme_write_amplification") == [1]


def test_every_smart_field_agrees_with_nvme_cli(output):
    theirs = json.loads(output("nvme-cli"))
    assert len(theirs) == len(SMART)
    expected = {name: [int(str(theirs[NVME_CLI_NAMES.get(name, name)]).replace(",", "")) * SCALES.get(name, 1)] for name in SMART}
    # nvme-cli prints 0 for the counters that the drive does not implement.
    expected |= {name: [NOT_SUPPORTED] for name in THERMAL[2:]}
    assert {name: counts(output("smart"), name) for name in SMART} == expected
    assert counts(output("smart"), "critical_warning") == [2]


def test_13_smart_events_cost_one_command_an_interval(output):
    assert matches(output("intervals"), ",nvme0/smart_") == 13 * 5
    trace = Path("intervals.trace").read_text()
    # The sixth is the baseline.
    assert matches(trace, "pci_nvme_admin_cmd") == matches(trace, "pci_nvme_get_log .* lid 0x2 ") == 6


def test_list_hides_what_a_drive_lacks_and_raises_no_error_count(results, output):
    results["list"].succeeded().says("nvme_nvme1/config=0x2100000/", "nvme_nvme1/config=0x1010005/")
    results["list"].does_not_say("nvme_nvme0/config=0x[245][0-9a-f]{6}", "nvme_nvme2/config=0x[1245][0-9a-f]{6}")
    trace = Path("list.trace").read_text()
    assert "pci_nvme_admin_cmd" in trace and not matches(trace, "pci_nvme_err|lid 0xc0")
    # Linux's target counts the commands that it rejects. The only one is for the OCP event that was named.
    assert counts(output("missing log"), "nvme2/ocp_unaligned_io/") == [NOT_SUPPORTED]
    assert counts(output("errors after"), "errors")[0] == counts(output("errors before"), "errors")[0] + 1


def test_a_drive_that_reports_zero_kelvin_has_no_temperature_but_its_counters_work(output):
    assert counts(output("no sensor"), "nvme2/smart_temperature/") == [NOT_COUNTED]
    # The kernel may split each of the two writes, but not below a page of 4 KiB.
    assert 2 <= total(output("no sensor"), "nvme2/smart_host_write_commands/") <= 512


def test_without_privilege_the_temperature_works_and_other_events_name_the_capability(results, output):
    assert counts(output("user's temperature"), TEMPERATURE) == [323]
    results["user's counter"].refused("CAP_SYS_ADMIN")
    results["no capability"].refused("CAP_SYS_ADMIN")


def test_a_user_gets_the_block_layers_figures_once_under_multipath(output):
    out = output("user's block figures")
    assert matches(out, r"^nvme\d+c1n1$") == 1
    assert counts(out, *(f"nvme{number}/block_write_ios/" for number in range(3))) == [0, 50, 0]
    assert counts(out, "nvme1/block_write_bytes/") == [50 * 4096]
    assert counts(out, "nvme1/host_reset_count/") == [NOT_SUPPORTED]


def test_the_temperature_limits_are_qemus_with_and_without_privilege(output):
    assert counts(output("limits"), *LIMITS) == counts(output("user's block figures"), *LIMITS) == [343, 373]


def test_a_fabrics_drive_that_reconnects_under_another_number_keeps_its_count(output):
    # 7 MiB is 14.3 data units, and the target rounds its total up.
    assert counts(output("reconnect"), "nvme2/smart_data_units_written/") in ([14 * 512_000], [15 * 512_000])


def test_perf_tests_suite_passes(output):
    assert matches(output("suite"), ": Ok$") == 8


def test_a_controller_reset_loses_no_bytes(output):
    assert total(output("reset"), "nvme1/fdp_hbmw/") == 12 * MIB
    assert set(counts(output("reset"), "nvme1/smart_temperature/")) - {NOT_COUNTED} == {323}


def test_a_removal_costs_only_that_drives_readings_and_one_message(output):
    after = re.split("323,K,nvme1.*", output("removal"))[-1]
    assert counts(after, "nvme1/smart_temperature/")[:3] == [NOT_COUNTED] * 3
    assert 323 in counts(after, TEMPERATURE)
    # If the drive was late just before, the outage had its message then.
    assert matches(output("removal"), "^nvme1: ") >= 1 >= matches(after, "^nvme1: ")
