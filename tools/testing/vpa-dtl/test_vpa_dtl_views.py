# SPDX-License-Identifier: GPL-2.0
"""perf dtl by window, interval, task, core and time of day, and its export and diff. Every input is fixed or seeded."""

import json
import random
import re
import struct
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from dtl_recordings import (ATTR, AUX, AUXTRACE_INFO, H_CEDE, KALLSYMS, RECORDINGS, entries, generate, generated_truth,
                            intervals, load, perf, position, records, refusal, script, steal, stolen_between, summary, truth)

pytestmark = pytest.mark.usefixtures("own_folder")

MS = 10**6
# Invented recordings begin at this uptime, and with wall= at 2026-03-01 14:03:05 UTC.
START, WALL = 100000 * 10**9, 1772373785
UTC = {"TZ": "UTC0"}


def seconds(ns):
    return f"{ns // 10**9}.{ns % 10**9:09}"


def on_cpu(rows, cpu):
    return [row for row in rows if row["cpu"] == cpu]


@pytest.mark.parametrize("start, end, share", [(146200 * MS, 146220 * MS, "31.0%"), (146250 * MS, 146275 * MS, "7.9%")])
def test_a_window_holds_the_part_of_each_wait_that_lies_in_it(start, end, share):
    window = ("--time", f"{seconds(start)},{seconds(end)}")
    result = summary(load("sched"), *window)
    assert result["span_ns"] == end - start
    assert [cpu["steal_ticks"] for cpu in result["cpus"]] == [stolen_between(on_cpu(truth("sched"), cpu), start, end)
                                                              for cpu in range(4)]
    perf("dtl", "summary", *window, data=load("sched")).says(f"stolen, {share} of the CPUs' time", r"time_slice +dd +161")


def test_the_span_is_the_time_for_which_the_log_was_polled():
    data = load("sched")
    polls = [struct.unpack_from("<Q", data, record.offset + record.size - 24)[0] for record in records(data, AUX)]
    result = summary(data)
    # It was polled once a second, and a tick is 2 ns.
    assert (result["start_ns"], result["end_ns"]) == (approx(min(polls) - 10**9, abs=2), approx(max(polls), abs=2))
    assert summary(data, "--time", "100,200") == result
    perf("dtl", "summary", "--time", "1,2", data=data).says("^No dispatches", r"was on from 145\.501104 to 148\.522410")


@pytest.mark.parametrize("command", ["summary", "summary -I 100", "top"])
def test_a_cpu_that_was_not_traced_has_no_figures(command):
    perf("dtl", *command.split(), "-C", "2", data=load("wrap")).says(r"\ANo dispatches").does_not_say("0 ns")


def timeline_steal(data, *words):
    """For each CPU, the ns of its stolen slices and their number."""
    events = json.loads(perf("dtl", "timeline", "--json", *words, data=data).out)["traceEvents"]
    tracks = {(event["pid"], event["tid"]): int(found[1]) for event in events
              if event["name"] == "thread_name" and (found := re.match(r"CPU (\d+)", event["args"]["name"]))}
    total, count = Counter(), Counter()
    for event in events:
        if event["ph"] == "X" and event["cat"] == "stolen":
            total[tracks[event["pid"], event["tid"]]] += round(event["dur"] * 1000)
            count[tracks[event["pid"], event["tid"]]] += 1
    return total, count


@pytest.mark.parametrize("seed", range(16))
def test_summary_intervals_and_timeline_have_the_same_totals(seed):
    choose = random.Random(seed)
    name = ("sched", "basic", "pipe", "wrap", None, None, None, None)[seed % 8]
    if name:
        data, rows, piped = load(name), truth(name), name == "pipe"
    else:
        piped = choose.random() < 0.5
        data = generate(f"seed={seed}", f"cpus={choose.randint(1, 6)}", f"per-poll={choose.randint(1, 9)}", "entries=1500",
                        f"pipe={piped:d}", f"round={choose.randint(0, 4)}", "ring=4096", f"switches={choose.randint(0, 1)}",
                        f"wall={choose.choice((0, WALL))}")
        rows = generated_truth()
    start, end, window = 0, 10**15, ()
    if seed >= 8 or choose.random() < 0.3:
        start, end = sorted(choose.randrange(rows[0]["time_ns"], rows[-1]["time_ns"]) // 125 * 125 for _ in range(2))
        window = ("--time", f"{seconds(start)},{seconds(end)}")

    whole = summary(data, *window, piped=piped)
    lines = intervals(data, choose.choice((1, 3, 7, 50, 1000)) * (20 if name == "wrap" else 1), *window, piped=piped)
    drawn, slices = timeline_steal(data, *window)
    assert sum(line["span_ticks"] for line in lines) == whole["span_ticks"]
    assert [line["start_ns"] for line in lines[1:]] == [line["end_ns"] for line in lines[:-1]]
    for cpu in whole["cpus"]:
        ticks = stolen_between(on_cpu(rows, cpu["cpu"]), start, end)
        parts = [each for line in lines for each in line["cpus"] if each["cpu"] == cpu["cpu"]]
        assert cpu["steal_ticks"] == ticks
        for key in ("steal_ticks", "entitlement_ticks", "dispatches", "moves"):
            assert sum(part[key] for part in parts) == cpu[key], key
        assert max(part["max_steal_ticks"] for part in parts) == cpu["max_steal_ticks"]
        # Each slice is rounded by less than 1 ns.
        assert drawn[cpu["cpu"]] == approx(ticks * 1000 / 512, abs=slices[cpu["cpu"]])


def test_each_interval_has_its_own_stolen_time():
    lines = intervals(load("sched"), 20)
    assert len(lines) == 152
    for line in lines[1:-1]:
        assert line["start_ns"] % (20 * MS) == 0
        assert line["total"]["steal_ticks"] == stolen_between(truth("sched"), line["start_ns"], line["start_ns"] + 20 * MS)
    perf("dtl", "summary", "-I", "20", data=load("sched")).says(r"^ +146\.200000 +20\.0 ms +0 +24\.8 ms +31\.0% .* 3 +69\.6%$")


def test_intervals_mark_where_entries_are_lost():
    lines = intervals(load("wrap"), 1000)
    marked = {(cpu["cpu"], line["start_ns"] // 10**9) for line in lines for cpu in line["cpus"] if cpu["may_lack_entries"]}
    lost = {(row["cpu"], row["time_ns"] // 10**9) for fate in ("lost_aux_wrap", "lost_dtl_overrun")
            for row in truth("wrap", fate)}
    # A gap reaches from the entry before it to the one after, which may be in the next interval.
    assert lost <= marked <= {(cpu, second + step) for cpu, second in lost for step in (-1, 0, 1)}


# Both awk and dd were called sh for a while.
@pytest.mark.parametrize("words, wanted", [("--comm awk", "160 awk"), ("--pid 161", "161 .*"),
                                           ("--comm dd,awk --pid 160,7", "160 awk"), ("--comm nothing", "")])
def test_comm_and_pid_select(words, wanted):
    ticks = sum(steal(row) for row in truth("sched") if re.fullmatch(wanted, f"{row['tid']} {row['comm']}"))
    result = summary(load("sched"), *words.split())
    assert (result["total"]["steal_ticks"], result["span_ns"]) == (ticks, summary(load("sched"))["span_ns"])
    assert sum(line["total"]["steal_ticks"] for line in intervals(load("sched"), 100, *words.split())) == ticks


def test_a_filter_says_what_it_cannot_know():
    perf("dtl", "summary", "--comm", "dd", data=load("basic")).says(
        r"Left out \d+ dispatches whose task is not known", "^At least .* from the chosen tasks", "^Another .* not known")
    perf("dtl", "summary", data=load("basic")).says("Any of these may have lost more")
    perf("dtl", "summary", "--comm", "dd", data=load("sched")).does_not_say("At least", "Another", "may have lost more")
    result = summary(load("basic"), "--comm", "dd")
    true_ticks = sum(steal(row) for row in truth("basic") if row["comm"] == "dd")
    assert result["total"]["steal_ticks"] < true_ticks <= result["total"]["steal_ticks"] + result["unknown_task_steal_ticks"]


@pytest.mark.parametrize("interval", [[], ["-I", "1000"]])
def test_a_threshold_does_not_pass_for_lack_of_data(interval):
    # dd lost 4% of the CPUs' time, and all tasks together 9%.
    words = "dtl", "summary", *interval, "--comm", "dd", "--threshold"
    assert "cannot tell whether" in refusal(*words, "2", data=load("basic"))
    perf(*words, "50", data=load("basic"))
    assert "cannot tell whether" in refusal("dtl", "summary", *interval, "--threshold", "50", data=load("sched")[:60000])


def test_a_cut_recording_shows_in_the_headline_and_in_the_export():
    cut = load("sched")[:60000]
    assert "not whole" in perf("dtl", "summary", data=cut).out.splitlines()[2]
    perf("dtl", "export", data=cut).says('^perf_dtl_gaps_total{cpu="0"} [1-9]')


def test_lost_records_put_the_tasks_in_doubt():
    data = load("pipe")
    # A poll ends with the fields that every record of its event has.
    poll = records(data, AUX)[-1]
    sample_id = data[poll.offset + 32:poll.offset + poll.size]
    data[poll.offset:poll.offset] = struct.pack("<IHHQQ", 2, 0, 24 + len(sample_id), 0, 5) + sample_id
    perf("dtl", "summary", data=data).says("Other records were lost, so some tasks may be wrong").does_not_say("No sign")


def test_a_drives_reading_does_not_hide_the_running_task():
    data = load("pipe")
    last = records(data, ATTR)[-1]
    # Its samples have IDENTIFIER, TID, TIME, CPU and PERIOD.
    attr = struct.pack("<IIQQQQQ", 0xfffd0000, 128, 0, 1, 0x10186, 4, 1 << 18).ljust(128, b"\0")
    readings = [struct.pack("<IHHQiiQQQ", 9, 2, 48, 1 << 62, -1, -1, row["time_ns"] - 1, row["cpu"], 0) for row in truth("pipe")]
    after = records(data, AUXTRACE_INFO)[0]
    data[after.offset + after.size:after.offset + after.size] = b"".join(readings)
    data[last.offset + last.size:last.offset + last.size] = struct.pack("<IHH", ATTR, 0, 144) + attr + struct.pack("<Q", 1 << 62)
    assert entries(script(data)) == entries(script(load("pipe")))


def test_diff_reads_tracepoints_twice_and_leaves_out_tasks_that_do_not_compare():
    perf("dtl", "diff", RECORDINGS / "sched.data", RECORDINGS / "pipe.data").says("by preempted task")
    unlike = perf("dtl", "diff", RECORDINGS / "basic.data", RECORDINGS / "sched.data")
    unlike.says("do not compare").does_not_say("preempted task")


def test_lists_by_stolen_time_and_by_process():
    data = generate("switches=1", "threads=2", "seed=3")
    stolen, counts = Counter(), Counter()
    for row in generated_truth():
        if row["preempt_reason"] != H_CEDE:
            stolen[row["tid"]] += steal(row)
            counts[row["tid"]] += 1
    by_count = [task["tid"] for task in summary(data)["tasks"]]
    result = summary(data, "--sort", "stolen")
    assert [counts[tid] for tid in by_count] == sorted(counts.values(), reverse=True)
    assert [(task["tid"], task["steal_ticks"]) for task in result["tasks"]] == stolen.most_common()
    assert by_count != [task["tid"] for task in result["tasks"]], "the two orders must differ for this to be a test"
    assert [(each["steal_ticks"], each["pid"], each["threads"], each["comm"]) for each in result["processes"]] == sorted(
        ((stolen[pid] + stolen[pid + 1], pid, 2, "worker") for pid in (1000, 1002)), reverse=True)


def test_rows_by_core_and_the_processors():
    data, rows, choose = load("sched"), [], random.Random(1)
    for row in truth("sched"):
        rows.append(row | {"processor_id": choose.randrange(6)})
        struct.pack_into(">H", data, position(data, row) + 2, rows[-1]["processor_id"])
    result = summary(data, "--per-core", "--smt", "2")

    def core_moves(cpu):
        return sum(a["processor_id"] // 2 != b["processor_id"] // 2 for a, b in zip(on_cpu(rows, cpu), on_cpu(rows, cpu)[1:]))

    assert [cpu["processor_ids"] for cpu in result["cpus"]] == [sorted({row["processor_id"] for row in on_cpu(rows, cpu)})
                                                                for cpu in range(4)]
    for number, core in enumerate(result["cores"]):
        mine = [row for row in rows if row["cpu"] // 2 == number]
        assert (core["core"], core["steal_ticks"]) == (number, sum(map(steal, mine)))
        assert core["core_moves"] == core_moves(2 * number) + core_moves(2 * number + 1)
        assert core["physical_cores"] == sorted({row["processor_id"] // 2 for row in mine})
    assert len(result["cores"]) == 2 and result["total"]["core_moves"] < result["total"]["moves"]
    lines = intervals(data, 500, "--per-core", "--smt", "2")
    assert sum(line["total"]["core_moves"] for line in lines) == result["total"]["core_moves"]


def test_the_size_of_a_core_comes_from_the_recording():
    assert (summary(load("sched"))["threads_per_core"], summary(load("sched"))["host"]) == (1, "lpar1")
    # The four lists of a core's threads become those of two cores, which have turned their second threads off.
    data, count = re.subn(b"".join(rb"\x40\0{3}%d\0{63}" % cpu for cpu in range(4)),
                          lambda found: found[0].replace(b"1", b"0").replace(b"3", b"2"), bytes(load("sched")))
    assert (count, summary(data)["threads_per_core"]) == (1, 2)
    assert "give --smt" in refusal("dtl", "summary", "--per-core", data=generate())


@pytest.mark.parametrize("options", ["pipe=0", "pipe=1", "big-endian=1", "big-endian=1 pipe=1"])
def test_times_of_day(options):
    data, piped = generate(f"wall={WALL}", "per-poll=1", "entries=1600", *options.split()), "pipe=1" in options
    result = summary(data, "--time", "14:03:07", piped=piped, env=UTC)
    assert (result["start_unix_ns"], result["span_ns"]) == ((WALL + 2) * 10**9, 10**9)
    assert result["total"]["steal_ticks"] == stolen_between(generated_truth(), START + 2000 * MS, START + 3000 * MS)
    perf("dtl", "summary", "--time", "15:03:06,15:03:07.5", data=data, piped=piped, env={"TZ": "CET-1"}).says(
        r"from 2026-03-01 15:03:06 \+0100 to 2026-03-01 15:03:07 \+0100", r"^ +10000[12]\.\d+ +15:03:0[67]\.\d{3} ")
    perf("dtl", "summary", "-I", "1000", data=data, piped=piped, env=UTC).says(r"^ +100002\.000000 +14:03:07\.000 +1\.00 s +400 ")


def test_other_commands_know_times_of_day():
    data = generate(f"wall={WALL}", "per-poll=1", "entries=1600")
    assert len(entries(script(data, "--time", "14:03:07", env=UTC))) == 400
    perf("script", "-F", "tod,synth", data=data, env=UTC).says(r"\A2026-03-01 14:03:05\.00")
    assert "no time of day" in refusal("script", "--time", "14:63", data=data)


def metrics(text):
    samples = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len(dict(samples)) == len(samples)
    assert {name.partition("{")[0] for name, _ in samples} == set(re.findall(r"(?m)^# TYPE (\w+) ", text))
    return {name: float(value) for name, value in samples}


@pytest.mark.parametrize("words", [(), ("-I", "100")])
def test_export_has_the_totals(words):
    assert perf("dtl", "export", *words, "-o", "steal.prom", data=load("sched")).text == ""
    found, span = metrics(Path("steal.prom").read_text()), summary(load("sched"))["span_ticks"] / 512e6
    assert found['perf_dtl_info{host="lpar1",log="all"}'] == 1
    for cpu in range(4):
        rows = on_cpu(truth("sched"), cpu)
        for wait, field in (("entitlement", "ready_to_enqueue"), ("processor", "enqueue_to_dispatch")):
            assert found[f'perf_dtl_steal_seconds_total{{cpu="{cpu}",wait="{wait}"}}'] == sum(row[field] for row in rows) / 512e6
        assert found[f'perf_dtl_dispatches_total{{cpu="{cpu}"}}'] == len(rows)
        assert found[f'perf_dtl_traced_seconds_total{{cpu="{cpu}"}}'] == span


def test_a_host_name_stays_text():
    data = load("sched").replace(b"lpar1\0\0\0\0", b'a"\\\n\x1b[2J\0')
    perf("dtl", "export", data=data).says(r'host="a\\"\\\\').does_not_say("\x1b")
    for command in ("summary", "top"):
        perf("dtl", command, data=data).says(r"\\x1b\[2J").does_not_say("\x1b")


# 9.1% of the whole of sched.data is stolen, and 32.5% of the worst of its intervals of 20 ms.
@pytest.mark.parametrize("words, status", [("--threshold 9", 2), ("--threshold 9.2%", 0), ("--threshold 30 -I 20", 2),
                                           ("--threshold 33 -I 20", 0), ("--threshold 9 -I 60000", 2), ("--threshold 5 -C 0", 0)])
@pytest.mark.parametrize("command", ["export", "summary"])
def test_a_threshold_sets_the_exit_status(command, words, status):
    result = perf("dtl", command, *words.split(), data=load("sched"), check=False)
    assert (result.status, "above the threshold" in result.err, result.out != "") == (status, status == 2, True)


def test_top_prints_a_table_for_each_interval():
    out = perf("dtl", "top", "-I", "20", "-n", "2", "--time", "146.2,", "--sort", "stolen", data=load("sched")).out
    first, _, nothing = out.split("\n\n")
    shares = sorted(((stolen_between(on_cpu(truth("sched"), cpu), 146200 * MS, 146220 * MS) / 102400, cpu) for cpu in range(4)),
                    key=lambda row: -row[0])
    assert first.startswith("lpar1 146.200000 +20.0 ms: 31.0% stolen") and nothing == ""
    assert [line.split()[:2] for line in first.splitlines()[2:]] == [[str(cpu), f"{share:.1f}"] for share, cpu in shares]


def test_top_needs_the_pmu_or_a_recording():
    if Path("/sys/bus/event_source/devices/vpa_dtl").exists():
        pytest.skip("this machine has the PMU")
    assert "has no vpa_dtl PMU" in refusal("dtl", "top")


def test_diff_compares_shares():
    files = [str(RECORDINGS / f"{name}.data") for name in ("wrap", "sched")]
    result = json.loads(perf("dtl", "diff", "--json", *KALLSYMS, *files).out)
    old, new = (summary(load(name))["span_ticks"] for name in ("wrap", "sched"))
    shares = sum(map(steal, truth("wrap"))) / old / 2, sum(map(steal, truth("sched"))) / new / 4
    assert result["total"]["steal_share"] == approx({"old": shares[0], "new": shares[1], "change": shares[1] - shares[0]})
    assert [(cpu["cpu"], cpu["old"] is None) for cpu in result["cpus"]] == [(0, True), (1, False), (2, True), (3, False)]
    dd = sum(steal(row) for row in truth("sched") if row["comm"] == "dd" and row["preempt_reason"] != H_CEDE) / new / 4
    assert {"comm": "dd", "old": 0, "new": approx(dd), "change": approx(dd)} in result["tasks"]
    perf("dtl", "diff", *files).says("Only one has context switches", "The old one has lost entries")
    assert "nothing to compare" in refusal("dtl", "diff", "--time", "146,147", *files)
    assert "No such file" in refusal("dtl", "diff", files[0], "missing")


def test_a_recording_does_not_differ_from_itself():
    Path("a.data").write_bytes(load("sched"))
    perf("dtl", "diff", "a.data", "a.data", "-o", "out.txt")
    assert not re.search(r" [+-]\d", Path("out.txt").read_text()) and "awk" in Path("out.txt").read_text()
    assert "the recording itself" in refusal("dtl", "diff", "a.data", "a.data", "-o", "a.data")
