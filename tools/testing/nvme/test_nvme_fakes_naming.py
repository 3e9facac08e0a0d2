# SPDX-License-Identifier: GPL-2.0
"""perf on fake drives: naming events and drives, and listing them."""

import json
import re

import pytest

from nvme_support import NOT_SUPPORTED, TEMPERATURE, FakeDrives, counts, matches
from support import require_event


def test_perf_tests_suite_passes():
    assert matches(FakeDrives("").perf("test", "NVMe PMU").text, ": Ok$") == 8


@pytest.mark.parametrize("event, label, kelvin", [
    *((event, event, 310) for event in (
        TEMPERATURE, "nvme_nvme0/event=smart_temperature/", "nvme0/config=0x20001/", "nvme0/SMART_Temperature/",
        "nvme_S4EW-01/smart_temperature/", "S4EW-01/smart_temperature/")),
    ("nvme0/smart_temperature,name=heat,metric-id=m,cpu=0/", "heat", 310),
    ("nvme_0042X/smart_temperature/", "nvme_0042X/smart_temperature/", 333),
    ("smart_temperature/serial='0042X'/", "nvme_0042X/smart_temperature/", 333)])
def test_spelling(event, label, kelvin):
    assert FakeDrives("serial=S4EW-01", "serial=0042X 2.1.2=333").stat(f"-e {event} true").startswith(f"{kelvin},K,{label},")


def test_units_scales_and_a_quoted_name():
    FakeDrives("endurance 2.32.16+=3 2.96.16+=2 2.128.16=7000 9.80.16+=4").perf(
        "stat -x, -e smart_data_units_read,smart_ctrl_busy_time,endurance_media_units_written "
        "-e nvme0/smart_power_on_hours,lifetime/ true"
    ).says("^1536000,B,nvme0/smart_data_units_read/,", "^120,s,nvme0/smart_ctrl_busy_time/,",
           "^4000000000,B,nvme0/endurance_media_units_written/,", '^7000,h,"nvme0/smart_power_on_hours,lifetime/",')


def test_each_drive_has_its_own_row():
    drives = FakeDrives("2.1.2=300", "fdp 2.1.2=320 22.0.16+=9")
    out = drives.stat("-e smart_temperature,fdp_hbmw true")
    assert counts(out, TEMPERATURE, "nvme1/smart_temperature/") == [300, 320]
    assert counts(out, "nvme0/fdp_hbmw/", "nvme1/fdp_hbmw/") == [NOT_SUPPORTED, 9]
    assert counts(drives.stat("-e smart_temperature/name=t/ true"), "t [nvme0]", "t [nvme1]") == [300, 320]
    assert counts(drives.stat("-e nvme0/smart_temperature,name=t/,nvme1/smart_temperature,name=t/ true"), "t") == [300, 320]


@pytest.mark.parametrize("command, message", [
    ("stat -e nvme7/smart_temperature/ true", "no NVMe drive is named 'nvme7'"),
    ("stat -e nvme_S9/smart_temperature/ true", "nvme0 or nvme_S0"),
    ("stat -e nvme0/smart_temprature/ true", "Did you mean 'smart_temperature'"),
    ("stat -e smart_temprature true", "Did you mean 'smart_temperature'"),
    ("stat -e S0/smart_temprature/ true", "Did you mean 'smart_temperature'"),
    ("stat -e nvme0/fdp_mbe,lifetme/ true", "unexpected nvme event term 'lifetme'"),
    ("stat -e nvme0// true", "missing nvme event or config term"),
    ("stat -e nvme0/smart_temperature,nsid=9/ true", "has no namespace 9"),
    ("stat -e nvme0n7/smart_temperature/ true", "no NVMe drive is named 'nvme0n7'"),
    ("stat -M nvme:/dev/null true", "no NVMe drive is named '/dev/null'"),
    ("stat -e /dev/nvme0/smart_temperature/ true", "Write its last part alone"),
    ("list nvme7", "no NVMe drive is named 'nvme7'"),
    ("stat -e nvme0/zz*/ true", "no nvme event matches 'zz"),
    ("stat -e smart_*/name=x/ true", "take one event"),
    ("stat -M nvme_iops true", "nvme_write_iops"),
    ("stat -e nvme_write_iops true", "Use -M nvme_write_iops"),
    (f"top --stdio -e {TEMPERATURE}", "counted but not sampled")])
def test_a_mistake_is_named_and_reaches_no_drive(command, message):
    drives = FakeDrives("serial=S0")
    drives.perf(command, check=False).refused(message).does_not_say("Bad event")
    assert drives.sent("opcode") == 0


def test_a_disk_names_the_controllers_that_lead_to_it(own_folder):
    # The disks' numbers are their subsystems', so nvme0n1 is not on nvme0.
    drives = FakeDrives("subsys=2 2.1.2=300", "subsys=0 multipath 2.1.2=310", "subsys=0 multipath 2.1.2=320")
    (own_folder / "nvme-Model_S:1-part1").symlink_to("/dev/nvme2n1p1")

    def rows(words):
        return re.findall(r"^(\d+),K,([^,]*),", drives.stat(f"{words} true"), re.MULTILINE)

    assert rows("-e nvme0n1/smart_temperature/") == [("310", "nvme1/smart_temperature/"), ("320", "nvme2/smart_temperature/")]
    for name in "nvme2n1", "/dev/nvme0", "/dev/nvme2n1", f"{own_folder}/nvme-Model_S:1-part1":
        assert rows(f"-M nvme_temperature_celsius:{name}") == [("300", TEMPERATURE)], name
    assert re.findall("nvme./config=0x20001", drives.perf("list --details /dev/nvme2n1").out) == ["nvme0/config=0x20001"]


def test_a_glob_counts_the_events_that_each_drive_has():
    drives = FakeDrives("2.200.2=301", "2.202.2=302 fdp 22.0.16=5 22.16.16=6 22.32.16=7")
    assert re.findall("^.*,K,[^,]*", drives.stat("-e smart_temp* true"), re.MULTILINE) == [
        "310,K,nvme0/smart_temperature/", "310,K,nvme1/smart_temperature/",
        "301,K,nvme0/smart_temp_sensor1/", "302,K,nvme1/smart_temp_sensor2/"]
    assert re.findall(r'^(\d+),B,"(.*)"', drives.stat("-e nvme1/fdp_*w,lifetime/ true"), re.MULTILINE) == [
        ("5", "nvme1/fdp_hbmw,lifetime/"), ("6", "nvme1/fdp_mbmw,lifetime/")]
    assert not matches(drives.stat("-e nvme/*/ true"), "not supported")
    drives.perf("stat -e ocp_* true", check=False).refused("advertise no event")
    assert drives.sent("rejected|id=c0") == 0
    FakeDrives("ocp log00 @1:errno=4").perf("stat -e ocp_* true", check=False).refused("cannot tell which events match")


def test_a_glob_keeps_to_the_namespace_that_it_names():
    assert matches(FakeDrives("block=2").stat("-e nvme0/block_busy*,nsid=1/ true"), "block_busy_time,nsid=1")


def test_list_filters_json():
    drives = FakeDrives("")

    def listed(words):
        return [item.get("EventName") or item["MetricName"] for item in json.loads(drives.perf(f"list -j {words}").stdout)]

    assert listed("smart_power_cycles nvme_read_iops") == ["smart_power_cycles", "nvme_read_iops"]
    names = listed("nvme")
    assert {"smart_temperature", "nvme_write_amplification"} <= set(names) and "duration_time" not in names


def test_a_drives_strings_stay_text_in_csv_and_json():
    drives = FakeDrives("serial=a%22,%5c%0a%ff model=%3dx%22,%1b%ff")
    event, label = "nvme/smart_temperature,serial=a_____/", "nvme_a_____/smart_temperature/"
    assert json.loads(drives.perf(f"stat -j -e {event} true").stderr)["event"] == label
    assert counts(drives.stat(f"-e {event} true"), label) == [310]
    assert "_x____" in str(json.loads(drives.perf("list -j nvme").stdout))


def test_list_hides_what_a_drive_lacks_and_its_encodings_parse():
    drives = FakeDrives("", "fdp ocp zns log00")
    listing = drives.perf("list --details nvme").says("nvme_nvme1/config=0x2100000/", "nvme_write_amplification")
    listing.does_not_say("nvme_nvme0/config=0x[1245][0-9a-f]{6}")
    assert matches(listing.out, "/config=0x20001/") == 2
    drives.perf("list --deprecated --details nvme").says("nvme_nvme0/config=0x2100000/")
    encodings = re.findall("nvme_nvme./config=.*/", listing.out)
    out = drives.stat(f"-e {','.join(encodings)} true")
    assert len(counts(out, *encodings)) == len(encodings) and not matches(out, "not supported|error")
    assert re.findall("nvme./config=0x20001", drives.perf("list --details nvme1").out) == ["nvme1/config=0x20001"]
    drives.perf("list").says("smart_temperature").does_not_say("nvme0//modifier")
    assert drives.sent("rejected|nvme0 opcode=02 id=c0") == 0


def test_other_commands_never_look_for_a_drive():
    require_event()
    drives = FakeDrives("")
    for command in ("stat true", "stat -e task-clock,duration_time -I 10 --interval-count 1 true",
                    "record -o other.data -e cpu-clock true", "report -i other.data --stdio", "list sw branch"):
        drives.perf(command)
    for event in "nosuch", "nosuch*", "nosuch*/event=1/":
        drives.perf(f"stat -e {event} true", check=False).refused("nosuch")
    assert drives.trace.read_text() == ""
    drives.stat("-e smart_temperature true")
    assert drives.sent("^look")
