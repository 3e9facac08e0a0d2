# SPDX-License-Identifier: GPL-2.0
"""perf nvme top on fake drives: as plain lines, as JSON and at a terminal."""

import json
import os
import signal
import termios

import pexpect
import pytest

from nvme_support import FakeDrives
from support import need

LEAVES_THE_SCREEN = "\033[?1049l"


def tables(drives, words):
    return [json.loads(line)["drives"] for line in drives.perf(f"nvme top --json -I 100 {words}").out.splitlines()]


def names(table):
    return [drive["name"] for drive in table]


def test_24_drives_are_24_plain_rows_within_100_columns():
    model = "SAMSUNG%20MZQL23T8HCLS-00A07"
    drives = FakeDrives(*(f"block model={model} serial=S64HNE0R5000{n:02} 2.1.2=310 2.5.1={n} stat.1+=9000" for n in range(24)))
    lines = drives.perf("nvme top -I 100 -n 1").out.splitlines()
    assert all(len(line) <= 100 and line.isprintable() for line in lines)
    assert lines[1].split() == "drive serial r/s w/s rMB/s wMB/s r_ms w_ms queue temp thrtl wear warnings model".split()
    assert [(row[0], row[1], *row[9:14]) for row in map(str.split, lines[2:-1])] == [
        (f"nvme{n}", f"S64HNE0R5000{n:02}", "37C", "-", f"{n}%", "none", "SAMSUNG") for n in range(24)]
    drives.perf("nvme top -I 100 -n 1 --wide").says("SAMSUNG MZQL23T8HCLS-00A07$")


def test_json_has_the_counts_of_each_interval_and_null_for_what_is_unknown():
    found = tables(FakeDrives("block model=a%22%0ab stat.5+=40 stat.7+=320 stat.8+=100"), "-n 2")
    assert len(found) == 2
    for (drive,) in found:
        assert drive["write_iops"] * drive["seconds"] == pytest.approx(40)
        assert drive["write_bytes_per_second"] * drive["seconds"] == pytest.approx(320 * 512)
        assert drive["write_latency_seconds"] == pytest.approx(0.0025)
        assert (drive["model"], drive["read_iops"], drive["read_latency_seconds"], drive["throttled"]) == ('a"\nb', 0, None, None)


@pytest.mark.parametrize("words, order", [("-s temp", [1, 0, 2]), ("--sort=temperature -r", [0, 1, 2]), ("-r", [2, 1, 0])])
def test_it_sorts_with_unknown_values_last(words, order):
    (table,) = tables(FakeDrives("2.1.2=300", "2.1.2=330", "2.1.2=0"), f"-n 1 {words}")
    assert names(table) == [f"nvme{number}" for number in order]


@pytest.mark.parametrize("typed, chosen", [("nvme1", [1]), ("/dev/nvme1 nvme1 A", [0, 1]), ("nvme_B", [1]), ("nvme[02]", [0, 2]),
                                           ("nvme5n1", [2]), ("/dev/nvme5n1", [2])])
def test_drives_are_named_as_people_type_them(typed, chosen):
    (table,) = tables(FakeDrives("serial=A", "serial=B", "subsys=5"), f"-n 1 {typed}")
    assert names(table) == [f"nvme{number}" for number in chosen]


def test_a_drive_that_hangs_for_an_hour_holds_up_no_row_and_keeps_its_own_rates():
    drives = FakeDrives("block stat.1+=5 @2:hang=3600000", "block stat.1+=7 2.1.2=300 2.1.2+=1")
    found = tables(drives, "-n 6")
    # Each table has a new temperature of the other drive.
    assert [round(other["temperature_celsius"] + 273.15) for _, other in found] == list(range(302, 308))
    assert [[round(drive["read_iops"] * drive["seconds"]) for drive in table] for table in found] == [[5, 7]] * 6
    hung = found[-1][0]
    assert (hung["answered"], hung["warnings"], hung["temperature_celsius"]) == (False, ["no-answer"], None)
    assert drives.sent("^nvme0 opcode=02 id=02") == 2


@pytest.fixture
def terminal():
    """perf on a terminal of ten lines, in an interval that does not end."""
    drives = FakeDrives(*(f"block serial=S{n}X 2.1.2={300 + n}" for n in range(12)))
    child = pexpect.spawn(need("perf")["PERF"], "nvme top -I 3600000".split(), env=os.environ | drives.env | {"TERM": "xterm"},
                          dimensions=(10, 100), timeout=300, encoding="utf-8",
                          # A shell starts a job in the background with SIGINT ignored, and perf would inherit that.
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    child.expect_exact("rows 1-7 of 12")
    yield child
    child.close(force=True)


def is_given_back(child):
    child.expect_exact(LEAVES_THE_SCREEN)
    wanted = termios.ECHO | termios.ICANON
    return termios.tcgetattr(child.child_fd)[3] & wanted == wanted


def test_at_a_terminal_keys_sort_and_scroll_and_a_new_size_is_used(terminal):
    terminal.send(" ")
    terminal.expect_exact("rows 6-12 of 12")
    terminal.send("\033[D" * 5)
    terminal.expect(r"\[3Hnvme11 [^\033]* 38C .*by temperature")
    terminal.setwinsize(20, 100)
    terminal.expect(r"\[14Hnvme0 ")
    terminal.send("q")
    assert is_given_back(terminal)
    # The last table stays.
    terminal.expect_exact("S0X")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGTSTP])
def test_a_signal_leaves_the_terminal_usable(terminal, number):
    assert not terminal.getecho()
    terminal.kill(number)
    assert is_given_back(terminal)
    if number == signal.SIGTSTP:
        os.waitpid(terminal.pid, os.WUNTRACED)
        terminal.kill(signal.SIGCONT)
        terminal.expect_exact("rows 1-7 of 12")
        assert not terminal.getecho()
