# SPDX-License-Identifier: GPL-2.0
"""perf on fake drives: the metrics. "perf test NVMe" checks each formula on given counts and times."""

import json
import re

import pytest

from nvme_support import NOT_COUNTED, FakeDrives, counts, matches, metric, printed, seconds
from support import perf, run

AMPLIFYING = "fdp 22.0.16+=100 22.16.16+=195"


def test_the_metrics_follow_from_the_counts():
    out = FakeDrives("fdp 2.1.2=250 2.80.16+=5000 2.48.16+=1000 22.0.16+=1000 22.16.16+=2500",
                     "2.1.2=0").stat("-M nvme sleep 0.2")
    assert metric(out, "nvme_temperature_celsius") == printed(-23.15)
    assert counts(out, "nvme1/smart_temperature/") == [NOT_COUNTED]
    assert metric(out, "nvme_write_amplification") == [2.5]
    time = seconds(out, "nvme0/smart_host_write_commands/")
    # The workload sleeps for the lower bound. The upper one is perf()'s time limit, and catches a wrong unit.
    assert 0.2 <= time < 300
    assert metric(out, "nvme_write_iops") == printed(5000 / time, 0)
    assert metric(out, "nvme_write_bandwidth") == printed(512 / time, 0)


@pytest.mark.parametrize("units, ratios", [(1, []), (100, [2])])
def test_a_ratio_needs_enough_units(units, ratios):
    out = FakeDrives(f"endurance 9.64.16+={units} 9.80.16+={2 * units}").stat("-M nvme_write_amplification true")
    assert counts(out, "nvme0/endurance_media_units_written/") == [2e9 * units]
    assert metric(out, "nvme_write_amplification") == ratios


def test_metric_only_keeps_a_column_for_each_drive_when_a_reading_is_missed():
    out = FakeDrives("@3:errno=4", "2.1.2=300").intervals(2, "-M nvme_temperature_celsius --metric-only")
    assert "time,C  nvme_temperature_celsius [nvme0],C  nvme_temperature_celsius [nvme1]," in out.splitlines()
    assert matches(out, r"^[ 0-9.]+,36\.[89],26\.[89],$") == matches(out, r"^[ 0-9.]+,,26\.[89],$") == 1


def test_the_group_nvme_has_six_metrics_whatever_the_drive_offers():
    out = FakeDrives(f"{AMPLIFYING} block thermal intel").stat("-M nvme true")
    assert re.findall(r",nvme0/(\w+)/,", out) == [
        "smart_temperature", "smart_host_read_commands", "smart_host_write_commands", "smart_data_units_read",
        "smart_data_units_written", "fdp_hbmw", "fdp_mbmw"]


def test_latency_and_queue_depth_need_no_privilege():
    drives = FakeDrives("unprivileged block stat.1+=5000 stat.4+=400 stat.5+=40 stat.8+=100 stat.11+=500")
    out = drives.stat("-M nvme_io sleep 0.05")
    assert (metric(out, "nvme_read_latency"), metric(out, "nvme_write_latency")) == ([0.08], [2.5])
    assert metric(out, "nvme_queue_depth") == pytest.approx([0.5 / seconds(out, "nvme0/block_queue_time/")], abs=0.00501)
    assert drives.sent("opcode") == 0


def test_health_takes_each_drives_own_source():
    drives = FakeDrives("thermal 2.216.4+=2 2.220.4+=1 2.5.1=10 2.48.16=9800 2.48.16+=100",
                        "intel thermal 2.1.2=350 ca.102.4+=4")
    out = drives.stat("-M nvme_health true")
    assert metric(out, "nvme_throttle_starts") == [3, 4]
    assert metric(out, "nvme_temperature_headroom") == [33, -7]
    # The run wrote a hundredth of what has used 10%. The other drive wrote nothing, so its wear is unknown.
    assert metric(out, "nvme_wear_per_day") == pytest.approx([0.1 * 86400 / seconds(out, "nvme0/smart_data_units_written/")])
    assert drives.sent("rejected") == 0


def test_a_drive_that_does_not_count_throttling_gets_no_zero():
    out = FakeDrives("").stat("-M nvme_throttle_starts,nvme_throttled_time,nvme_temperature_headroom true")
    assert matches(out, "^<not supported>,.*smart_thm") == 4 and not matches(out, " nvme_")


def test_an_ebs_volume_tells_its_time_over_the_limit():
    out = FakeDrives("ebs d0.56.8+=250000").stat("-M nvme_throttled_time true")
    assert metric(out, "nvme_throttled_time") == printed(25 / seconds(out, "nvme0/ebs_volume_iops_exceeded_time/"))


def test_intels_log_gives_write_amplification():
    out = FakeDrives("intel ca.137.6=1000 ca.149.6=500 ca.137.6+=30 ca.149.6+=20").stat("-M nvme_write_amplification true")
    assert metric(out, "nvme_write_amplification") == [1.5]


def test_a_ratio_finds_its_events_in_any_row():
    out = FakeDrives("ocp log00 2.48.16=9 2.48.16+=100 c0.0.16+=102400000 2.5.1=1").stat(
        "-e nvme0/smart_data_units_written,lifetime/ -M nvme_wear_per_day,nvme_write_amplification,nvme_write_bandwidth true")
    assert metric(out, "nvme_write_amplification") == [2]


def test_json_has_no_zero_for_a_metric_without_a_value():
    out = FakeDrives("fdp 2.1.2=0").perf("stat -j -M nvme_temperature_celsius,nvme_write_amplification,nvme_read_iops true")
    rows = [json.loads(line) for line in out.text.splitlines()]
    # For a row without a metric, Linux 7.3 leaves the member out.
    assert [(row["event"], row.get("metric-value", "nan")) for row in rows] == [
        ("nvme0/smart_temperature/", "nan"), ("nvme0/smart_host_read_commands/", "0.000000"),
        ("nvme0/fdp_hbmw/", "nan"), ("nvme0/fdp_mbmw/", "nan")]


def test_a_decimal_comma(own_folder):
    (own_folder / "source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3;3\nEND LC_NUMERIC\n')
    # It fails for the categories that are left out, but writes this one.
    run("localedef", "-c", "-i", own_folder / "source", own_folder / "comma", check=False)
    if not (own_folder / "comma/LC_NUMERIC").exists():
        pytest.skip("localedef cannot make a locale")
    drives = FakeDrives(f"{AMPLIFYING} 2.1.2=250")
    drives.env |= {"LC_ALL": "", "LANG": "C", "LC_NUMERIC": "comma", "LOCPATH": str(own_folder)}
    metrics = "-M nvme_temperature_celsius,nvme_write_amplification true"
    drives.perf(f"stat {metrics}").says(" 1,95 x", " -23,1 C")
    drives.perf(f"stat -x; {metrics}").says(";1,95;x")
    drives.perf(f"stat -x; --metric-only {metrics}").says("^-23,1;1,95;$")
    assert metric(drives.stat(metrics), "nvme_write_amplification") == [1.95]
    rows = [json.loads(line) for line in drives.perf(f"stat -j {metrics}").text.splitlines()]
    assert [row.get("metric-value", "nan") for row in rows] == ["-23.150000", "nan", "1.950000"]


def test_a_released_recording_reads_as_it_did(request):
    out = perf("stat", "-x,", "report", "-i", request.path.parent / "data/released-stat.data").text
    assert re.findall(r"([^,]*),K,", out) == ["323"] * 3
    assert re.findall(r"([^,]*),B,\w*/?fdp_hbmw", out) == ["3276800", "0", "0"]
