# SPDX-License-Identifier: GPL-2.0
"""perf timeline on invented and stored recordings. Every input is fixed, so no result depends on chance."""

import csv
import json
import os
import re
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

import dtl_recordings
from support import ROOT, need, perf, run
from timeline_output import SCHED, Trace, generate, picture, rows, trace

pytestmark = pytest.mark.usefixtures("own_folder")

# The generator's start and turn, in ns.
START, TURN = 1000 * 10**9, 1_000_003
READS = ROOT / "tools/testing/sample-read/data"


def tasks(found):
    return sorted((each["track"], each["name"], each["begin"], each["end"]) for each in found.of("task"))


def turns(cpus=(0, 1), names=("alpha", "beta"), start=START, count=30):
    """The slices that the generator makes."""
    return sorted((f"Tasks on CPU {cpu}", name, start + turn * TURN, start + (turn + 1) * TURN) for cpu in cpus
                  for turn in range(count) if (name := ("alpha", "beta", "idle")[turn % 3]) in names)


@pytest.mark.parametrize("options", [(), ("pipe=1",), ("big-endian=1",)])
def test_each_turn_is_a_slice_and_each_sample_an_instant(options):
    Path("kallsyms").write_text("".join(f"{0xffffffff81000000 + 256 * i:x} T {name}\n"
                                        for i, name in enumerate(["_text", *(f"f{n}" for n in range(1, 99))])))
    found = trace(generate(*options), "--kallsyms", "kallsyms")
    assert tasks(found) == turns()
    assert sorted((each["begin"], each["name"]) for each in found.of("sample") if each["track"] == "Events on CPU 1") == [
        (START + turn * TURN + TURN * i // 5, f"f{1 + turn + i}") for turn in range(30) for i in (1, 2, 3, 4)]


def test_the_picture_has_each_cpus_share_and_each_events_count():
    assert picture(generate()) == ["CPU 0: 66.7% busy", "CPU 1: 66.7% busy", "cpu-clock: 240 samples"]


def test_without_switches_no_task_is_said_to_run():
    recording = generate("switches=0")
    assert not trace(recording).of("task")
    assert picture(recording)[0] == "CPU 0: 80 samples that are not idle"


def test_without_cpus_each_thread_has_a_track():
    recording = generate("sample-cpu=0", "switches=0", "cpus=1")
    assert Counter((each["track"], each["tid"]) for each in trace(recording).of("sample")) == {
        ("alpha", 100): 40, ("beta", 101): 40, ("swapper", 0): 40}
    perf("timeline", "--cpu", "0", "-i", recording, check=False).refused("--sample-cpu")


@pytest.mark.parametrize("words, expected, samples", [
    ("--cpu 1", turns(cpus=[1]), 120), ("--comm beta", turns(names=["beta"]), 80),
    ("--pid 100,101", turns(cpus=[0]), 80), ("--cpu 0 --comm alpha,gamma", turns([0], ["alpha"]), 40)])
def test_cpus_and_tasks_are_selected(words, expected, samples):
    found = trace(generate(), *words.split())
    assert (tasks(found), len(found.of("sample"))) == (expected, samples)


def test_a_window_cuts_slices():
    recording = generate("cpus=1")
    assert tasks(trace(recording, "--time", "1000.0005,1000.0015")) == [
        ("Tasks on CPU 0", "alpha", START + 500_000, START + TURN), ("Tasks on CPU 0", "beta", START + TURN, START + 1_500_000)]
    assert picture(recording, "--time", "1000.0015,1000.0025")[0] == "CPU 0: 50.0% busy"
    # The first tenth is three turns, and its last one is idle.
    assert tasks(trace(recording, "--time", "0%-10%")) == turns([0], count=3)


@pytest.mark.parametrize("form", ["pipe=0", "pipe=1"])
@pytest.mark.parametrize("words", ["", "--json", "--json --time 10%-50%"])
def test_a_pipe_gives_what_a_file_does(form, words):
    recording = generate(form)
    expected = perf("timeline", *words.split(), "-i", recording).out
    assert perf("timeline", *words.split(), stdin=recording.read_bytes()).out == expected
    assert run("bash", "-c", f'"$0" timeline {words} -i <(cat "$1")', need("perf")["PERF"], recording).out == expected


@pytest.mark.parametrize("command, recording", [
    ("timeline", lambda uptime: generate(f"uptime={uptime}", "turns=600", "samples=0").read_bytes()),
    ("dtl timeline", lambda uptime: dtl_recordings.generate(f"uptime={uptime}"))])
@pytest.mark.parametrize("days, origin", [(46, 0), (110, 9_000_000), (400, 34_000_000)])
def test_slices_that_touch_still_touch_when_read_as_doubles(command, recording, days, origin):
    result = perf(*command.split(), "--json", stdin=recording(days * 86400))
    assert json.loads(result.out).get("otherData", {}).get("time_origin_seconds", 0) == origin
    assert (f"less {origin} seconds" in result.err) == (origin != 0)
    ends, touching = {}, 0
    for event in Trace(result.out).events:
        begin = round(float(event["ts"]) * 1000)
        assert 0 <= begin + (origin - days * 86400) * 10**9 < 10**9
        assert begin >= ends.get(event["track"], 0)
        touching += begin == ends.get(event["track"])
        ends[event["track"]] = begin + round(float(event["dur"]) * 1000)
    assert touching >= 400


def test_stolen_time_matches_the_ground_truth():
    found, truth = trace(SCHED), dtl_recordings.truth("sched")
    assert not found.of("idle") and not found.of("running")
    for cpu in range(4):
        slices = [each for each in found.of("stolen") if each["track"] == f"Waits of CPU {cpu}"]
        ticks = sum(row["enqueue_to_dispatch"] + row["ready_to_enqueue"] for row in truth if row["cpu"] == cpu)
        # Each slice is rounded by less than 1 ns.
        assert sum(each["end"] - each["begin"] for each in slices) == approx(ticks / 0.512, abs=len(slices))
    assert {each["end"] for each in trace(SCHED, "--pid", "160").of("stolen") if "processor" in each["name"]} == {
        row["time_ns"] for row in truth if row["tid"] == 160 and row["enqueue_to_dispatch"]}


def test_the_task_on_a_cpu_is_the_one_that_the_guest_saw_at_each_dispatch():
    slices = trace(SCHED).of("task")
    for row in dtl_recordings.truth("sched"):
        running = [each["args"]["task_tid"] for each in slices
                   if each["tid"] == row["cpu"] and each["begin"] <= row["time_ns"] < each["end"]]
        assert running == ([row["tid"]] if row["tid"] else []), row


def test_tracepoints_have_the_times_and_fields_that_perf_script_prints():
    printed = re.findall(r"\[0*(\d+)\] +(\d+)\.(\d+): +sched:sched_stat_runtime: comm=(\S+) pid=(\d+) runtime=(\d+)",
                         perf("script", "--ns", "-i", SCHED).out)
    assert len(printed) == 1040
    assert [(each["tid"], each["begin"], *(each["args"][field] for field in ("comm", "pid", "runtime")))
            for each in trace(SCHED).of("tracepoint") if each["name"] == "sched:sched_stat_runtime"] == [
        (int(cpu), int(seconds + ns), comm, int(pid), int(runtime)) for cpu, seconds, ns, comm, pid, runtime in printed]


def test_a_pipe_with_tracepoints_and_a_dispatch_trace_can_be_read_twice():
    data = bytes(dtl_recordings.load("pipe"))
    printed = perf("script", "-F", "event", "-i", "-", stdin=data).out.split()
    assert f"sched:sched_switch: {printed.count('sched:sched_switch:')} samples" in rows(perf("timeline", stdin=data).out)


def test_both_commands_draw_the_same_stolen_time():
    words = "--time", "146,147", "-i", SCHED
    assert rows(perf("timeline", *words).out)[:4] == rows(perf("dtl", "timeline", *words).out)


def test_time_that_a_partial_log_omits_is_not_called_running():
    data = dtl_recordings.load("basic")
    # The first event's config: dtl_preempt.
    data[dtl_recordings.attributes(data)[0] + 8] = 2
    found = Trace(perf("dtl", "timeline", "--json", stdin=bytes(data)).out)
    assert found.of("unlogged") and not found.of("running")
    result = perf("dtl", "timeline", stdin=bytes(data))
    result.says("class='unlogged'", "Only dispatches after time slices").does_not_say("running")
    share = r"stolen from \d+ virtual CPUs in [^<(]*\([\d.]+%\)"
    result.does_not_say(share)
    perf("dtl", "timeline", stdin=bytes(dtl_recordings.load("basic"))).says(share)


def perfetto_colour(name):
    """The hue and lightness that Perfetto 47 gives a slice: FNV-1a of its name, in JavaScript's arithmetic."""
    def hashed(text, limit):
        value = 0x011c9dc5
        for letter in text:
            value = (int(float(value ^ ord(letter)) * 16777619) + 2**31) % 2**32 - 2**31
        return abs(value) % limit
    return hashed(name, 360), 40 + hashed(name + "x", 40)


def test_in_perfetto_stolen_time_is_deep_red_and_idle_time_pale():
    events = Trace(perf("dtl", "timeline", "--json", "-i", SCHED).out).events
    colours = {(each["cat"], *perfetto_colour(each["name"])) for each in events if each["cat"] != "blocked"}
    assert len(colours) == 4
    for category, hue, lightness in colours:
        assert hue < 20 and lightness < 50 if category == "stolen" else 240 < hue < 280 and lightness > 70


@pytest.mark.parametrize("name", ["threads-migrate", "fork-tree.pipe", "tid-reuse"])
def test_counts_add_up_to_each_threads_total(name):
    with open(READS / f"{name.split('.')[0]}.truth.csv") as lines:
        truth = list(csv.DictReader(lines))
    expected, found = Counter(), Counter()
    for row in truth:
        expected[row["event"], int(row["tid"])] += int(row["expected_total"])
    for track, area in trace(READS / f"{name}.data").areas().items():
        found[track.split("/")[0], int(track.split()[-1])] += area
    # The clocks are in ms. The rest is the rounding of doubles.
    scaled = {key: total / (1 if key[0] == "page-faults" else 1e6) for key, total in expected.items() if total}
    assert +found == approx(scaled, rel=1e-9)
    faults = sum(total for (event, _), total in expected.items() if event == "page-faults")
    assert f"page-faults/inherit/: {faults} in all" in picture(READS / f"{name}.data")


def test_counts_of_a_whole_cpu_share_a_track():
    assert list(trace(READS / "cpu-wide.data").counters()) == ["page-faults:S on CPU 0"]


def test_the_name_chooses_the_format():
    recording = generate()
    for name, start in ("a.JSON", "{"), ("a.svg", "<svg"), ("plain", "<svg"):
        perf("timeline", "-i", recording, "-o", name).says(f"Wrote {name}")
        assert Path(name).read_text().startswith(start)


@pytest.mark.parametrize("words, cause", [
    ("-o a.png", "ends in .svg"), ("--json -o a.svg", "with --json"), ("-o missing/a.svg", "No such file"),
    ("-o /dev/full", "No space left"), ("--json -o /dev/full", "No space left"),
    ("--json -o invented.data", "the recording itself"),
    ("--cpu 3-1", "--cpu takes"), ("--pid fio", "--pid takes"), ("--width 5", "--width takes"),
    ("--time soon", "--time takes"), ("--time 10%/1,10%/3", "one range"), ("extra", "Unexpected 'extra'"),
    ("--time 1,2", "runs from 1000.000000000 to 1000.030000090"), ("--json --time 1,2", "runs from 1000.0"),
    ("--comm gamma", "nothing matches --comm gamma"), ("-i missing", "No such file")])
def test_refusals_name_their_cause(words, cause):
    assert not perf("timeline", "-i", generate(), *words.split(), check=False).refused(cause).out


def test_samples_without_times_are_refused():
    perf("timeline", "-i", generate("times=0", "switches=0"), check=False).refused("240 samples have no time", "perf record -T")


@pytest.mark.parametrize("command", ["timeline", "dtl timeline"])
def test_a_failed_write_leaves_the_old_file(command):
    Path("old.json").write_text("old")
    Path("old.json").chmod(0o640)
    Path("link.json").symlink_to("old.json")
    line = f'"$0" {command} -i "$1" -o link.json'
    run("bash", "-c", f"trap '' XFSZ; ulimit -f 100; {line}", need("perf")["PERF"], SCHED, check=False).refused("File too large")
    assert (sorted(os.listdir()), Path("old.json").read_text()) == (["link.json", "old.json"], "old")
    run("bash", "-c", line, need("perf")["PERF"], SCHED)
    assert Trace(Path("old.json").read_text()).of("stolen")
    assert Path("link.json").is_symlink() and Path("old.json").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("output", ["out.svg", "out.json"])
def test_ctrl_c_on_an_open_pipe_still_gives_the_whole_timeline(output):
    data = generate("pipe=1", "turns=3000").read_bytes()
    with subprocess.Popen([need("perf")["PERF"], "timeline", "-o", output], stdin=subprocess.PIPE) as reader:
        # This is more than a pipe holds, so perf has begun to read when the write returns.
        reader.stdin.write(data[:-1000])
        reader.stdin.flush()
        reader.send_signal(signal.SIGINT)
        reader.stdin.write(data[-1000:])
    assert reader.returncode == 0
    assert Path(output).read_text() == perf("timeline", *["--json"] * ("json" in output), stdin=data).out


def test_intervals_of_an_open_pipe_appear_in_their_file_at_once():
    data, output = dtl_recordings.generate("pipe=1", "entries=20000"), Path("lines.json")
    with subprocess.Popen([need("perf")["PERF"], "dtl", "summary", "-I", "100", "-o", output], stdin=subprocess.PIPE) as reader:
        reader.stdin.write(data)
        reader.stdin.flush()
        deadline = time.monotonic() + 120
        while not (output.exists() and output.read_text()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
    assert reader.returncode == 0
    assert output.read_text() == perf("dtl", "summary", "-I", "100", "--json", stdin=data).out


def test_the_picture_does_not_grow_with_the_records():
    # Each of the 174 columns of the five outlines takes at most eight characters.
    assert len(perf("timeline", "--width", "600", "-i", generate("turns=30000", "cpus=1")).out) < 3000 + 174 * 5 * 8
