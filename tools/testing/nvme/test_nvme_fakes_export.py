# SPDX-License-Identifier: GPL-2.0
"""perf nvme export on fake drives, and the alert rules."""

import collections
import json
import os
import re
from pathlib import Path

import pytest

from nvme_prometheus import promtool, samples
from nvme_support import FakeDrives, matches
from support import ROOT, perf

RULES = ROOT / "scripts/package/nvme-alerts.yml"
# Between them, these have every log.
EVERY_KIND = ["log00 ocp fdp endurance thermal block diag 2.200.2=300 2.202.2=301 2.232.8=1 2.240.4=132322",
              "intel ca.137.6=2 ca.149.6=1", "ebs block d0.512.8=1 d0.528.8=64 d0.536.4=3", "instance-store",
              "unprivileged hwmon block"]


def test_promtool_accepts_every_kind_of_drive_and_any_model_name():
    drives = FakeDrives(*EVERY_KIND, "model=a%22}%201%0ab%5c%ff%0dc serial=%22%5c")
    result = drives.perf("nvme export")
    assert promtool("check", "metrics", stdin=result.stdout).text == ""
    assert 'perf_nvme_up{device="nvme5",serial="\\"\\\\",model="a\\"} 1\\nb\\\\\ufffd\ufffdc"} 1\n' in result.stdout.decode()
    # promtool does not look for a series that comes twice, but the textfile collector refuses one.
    series = [line.rpartition(" ")[0] for line in result.out.splitlines() if not line.startswith("#")]
    assert len(series) == len(set(series))
    assert set(re.findall(r"perf_nvme_\w+", RULES.read_text())) <= {name.partition("{")[0] for name in series}


def test_the_rules_are_valid_and_each_fires_on_its_fault_alone():
    promtool("check", "rules", "--lint-fatal", str(RULES)).says("SUCCESS")
    # For each series: its healthy values, its faulty ones, and the alert. There is a value each minute.
    cases = {"up": ("1", "0", "DriveNotAnswering"), "critical_warning": ("0", "4", "CriticalWarning"),
             "media_errors_total": ("3", "3+1", "MediaErrors"), "temperature_celsius": ("69", "70", "Hot"),
             "warning_temperature_celsius": ("70", "60", "Hot"), "wear_ratio": ("0.89", "0.9", "WornOut"),
             "light_throttling_seconds_total": ("9", "9+1", "ThermalThrottling"),
             "heavy_throttling_seconds_total": ("9", "9+1", "ThermalThrottling"),
             "ocp_throttling_level": ("0", "1", "ThermalThrottling"), "intel_throttling_ratio": ("0", "0.4", "ThermalThrottling"),
             "ebs_limit_exceeded_seconds_total": ("0+5", "0+7", "EbsLimitExceeded"),
             "logs_readable": ("1", "0", "LogsNotReadable"), "export_timestamp_seconds": ("0+60", "0", "ExportStale")}
    assert {"Nvme" + case[2] for case in cases.values()} == set(re.findall(r"alert: (\w+)", RULES.read_text()))
    tests = [{"interval": "1m",
              "input_series": [{"series": f'perf_nvme_{name}{{device="nvme0"}}', "values": values[name == faulty] + "x30"}
                               for name, values in cases.items()],
              "promql_expr_test": [{"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "20m",
                                    "exp_samples": [{"labels": f'{{alertname="Nvme{cases[faulty][2]}"}}', "value": 1}]
                                    if faulty else []}]}
             for faulty in [None, *cases]]
    Path("tests.json").write_text(json.dumps({"rule_files": [str(RULES)], "tests": tests}))
    promtool("test", "rules", "tests.json").says("SUCCESS")


def test_an_export_costs_one_command_a_log_and_none_is_rejected():
    drives = FakeDrives(*EVERY_KIND, "", "foreign-c0", "type=discovery")
    assert list(samples(drives.perf("nvme export").out, "up")) == [f"nvme{number}" for number in range(7)]
    commands = collections.Counter(re.findall("^nvme.*", drives.trace.read_text(), re.MULTILINE))
    assert set(commands.values()) == {1} and drives.sent("rejected") == 0
    assert drives.sent("opcode=02 id=02") == 6


def test_with_an_interval_the_file_holds_the_latest_totals(own_folder):
    drives = FakeDrives("2.48.16=100 2.48.16+=1")
    os.mkdir("collector")
    assert drives.perf("nvme export -I 50 -n 3 -o collector/nvme.prom").text == ""
    assert os.listdir("collector") == ["nvme.prom"]
    assert samples(Path("collector/nvme.prom").read_text(), "written_bytes_total") == {"nvme0": 103 * 512_000}
    # Identify is sent once.
    assert drives.sent("^nvme0") == 3 + 1


def test_a_hung_drive_is_down_with_one_message_and_the_others_are_exported():
    result = FakeDrives("block @1:hang=3600000", "2.112.16=7").perf("nvme export -I 50 -n 3")
    assert matches(result.out, r'^perf_nvme_up{device="nvme0".* 0$') == 3
    assert matches(result.out, r'^perf_nvme_power_cycles_total{device="nvme1".* 7$') == 3
    assert list(samples(result.out, "power_cycles_total")) == ["nvme1"]
    assert list(samples(result.out, "block_reads_total")) == ["nvme0"]
    assert matches(result.err, "^nvme0: the drive did not answer") == 1


def test_without_privilege_one_message_says_what_is_missing():
    result = FakeDrives(*["unprivileged hwmon block"] * 3).perf("nvme export")
    assert matches(result.err, ".+") == matches(result.err, "CAP_SYS_ADMIN") == 1
    assert len(samples(result.out, "temperature_celsius")) == len(samples(result.out, "block_reads_total")) == 3


def test_a_machine_without_drives_exports_only_the_time(own_folder):
    result = perf("nvme", "export", env={"SYSFS_PATH": own_folder}).says("no NVMe drive found")
    assert re.findall(r"^\w+", result.out, re.MULTILINE) == ["perf_nvme_export_timestamp_seconds"]
    perf("nvme", "top", env={"SYSFS_PATH": own_folder}, check=False).refused("no NVMe drive found")


@pytest.mark.parametrize("words, reason", [
    ("export -o kept.prom nvme7", "no NVMe drive is named 'nvme7'(.|\n)*nvme0 or"),
    ("export -o kept.prom -n 1 -I 1", "milliseconds"),
    ("export -o kept.prom -n 2", "add -I"), ("export -o missing/a.prom", "cannot write missing/a.prom: No such file"),
    ("export -o /dev/full", "No space left"), ("top -n 1 -s heat", "cannot sort by 'heat'.*temperature"),
    ("top -n 1 -I 0", "milliseconds"), ("smart-log", "Unknown command 'smart-log'")])
def test_bad_input_is_refused_and_the_old_file_stays(words, reason):
    Path("kept.prom").write_text("old")
    FakeDrives("").perf(f"nvme {words}", check=False).refused(reason)
    assert Path("kept.prom").read_text() == "old"
