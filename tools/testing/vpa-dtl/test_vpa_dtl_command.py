# SPDX-License-Identifier: GPL-2.0
"""perf dtl, against figures worked out from the ground truth. Every input is fixed, so no result depends on chance."""

import errno
import json
import struct
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pytest import approx

from dtl_recordings import (AUXTRACE_INFO, H_CEDE, KALLSYMS, NAMES, generate, generated_truth, load, perf, records, refusal,
                            steal, stolen_between, summary, truth)

pytestmark = pytest.mark.usefixtures("own_folder")

STEAL_TICKS = {
    "basic": {0: 35587811, 1: 331681120, 2: 12431440, 3: 344934708},
    "sched": {0: 10490170, 1: 261758123, 2: 18967885, 3: 269528726},
    "pipe": {0: 35535237, 1: 185536628, 2: 82275038, 3: 200729233},
    "wrap": {1: 5613785707, 3: 137805165},
}


def ns(ticks):
    return ticks * 10**9 // 512000000


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_steal_per_cpu_to_the_tick(name, piped):
    assert {cpu["cpu"]: cpu["steal_ticks"] for cpu in summary(load(name), piped=piped)["cpus"]} == STEAL_TICKS[name.split(".")[0]]


def test_each_cpus_waits_moves_percentiles_and_reasons():
    result = summary(load("wrap"))
    for number, cpu in zip((1, 3), result["cpus"], strict=True):
        rows = [row for row in truth("wrap") if row["cpu"] == number]
        steals = sorted(map(steal, rows))
        assert cpu["entitlement_ticks"] == sum(row["ready_to_enqueue"] for row in rows)
        assert cpu["max_steal_ticks"] == steals[-1]
        assert cpu["moves"] == sum(a["processor_id"] != b["processor_id"] for a, b in zip(rows, rows[1:]))
        assert cpu["steal_share"] == approx(ns(sum(steals)) / result["span_ns"], abs=5e-8)
        for key, per_mille in (("p50", 500), ("p90", 900), ("p99", 990), ("p99.9", 999)):
            exact = ns(steals[-(-len(steals) * per_mille // 1000) - 1])
            # Half a bucket of the histogram is at most 1/128 of its values, and both are rounded to 1 ns.
            assert cpu["steal_percentiles_ns"][key] == approx(exact, abs=exact / 128 + 1)
        for kind in ("preempt_reason", "dispatch_reason"):
            assert {each["code"]: each["dispatches"] for each in cpu[kind + "s"]} == Counter(row[kind] for row in rows)


def test_worst_dispatches_and_preempted_tasks():
    result, rows = summary(load("sched"), "--top", "100"), truth("sched")
    assert [(each["time_ns"], each["cpu"], each["tid"]) for each in result["worst"]] == [
        (row["time_ns"], row["cpu"], row["tid"]) for row in sorted(rows, key=steal, reverse=True)[:100]]
    tasks = Counter(task["tid"] for task in result["tasks"] for _ in range(task["preemptions"]))
    assert tasks == Counter(row["tid"] for row in rows if row["preempt_reason"] != H_CEDE)
    assert result["symbols"][0]["symbol"] == "exc_virt_0x4900_decrementer"


def test_lost_entries_are_estimated():
    total = summary(load("wrap"))["total"]
    assert total["lost_at_wraps"]["times"] == 2
    # The estimate extends the dispatch rate over each gap, and the report calls it rough. Half is a requirement.
    for key, fate in (("lost_at_wraps", "lost_aux_wrap"), ("maybe_lost_at_full_polls", "lost_dtl_overrun")):
        assert total[key]["estimated_entries"] == approx(len(truth("wrap", fate)), rel=0.5)
    perf("dtl", "summary", data=load("basic")).says("No sign of any")


def test_cpu_and_time_select():
    total = summary(load("basic"), "--cpu", "1-2", "--time", "121,122.5")["total"]
    assert total["steal_ticks"] == stolen_between([row for row in truth("basic") if row["cpu"] in (1, 2)],
                                                  121_000_000_000, 122_500_000_000)
    halves = [summary(load("pipe"), "--time", half, piped=True)["total"]["dispatches"] for half in ("50%/1", "50%/2")]
    assert min(halves) > 100 and sum(halves) == 293


@pytest.mark.parametrize("cpus, selected",
                         [("1, 4 - 6,8191", [1, 4, 5, 6]), ("0-2,1-3,3", [0, 1, 2, 3]), ("008-010,0", [0, 8, 9, 10])])
def test_a_cpu_list_may_have_blanks_overlaps_and_leading_zeros(cpus, selected):
    assert [cpu["cpu"] for cpu in summary(generate("cpus=12"), "--cpu", cpus)["cpus"]] == selected


@pytest.mark.parametrize("cpus",
                         ["", " ", "1,", "-1", "0-", "3-1", "8192", "0-99999999", "0-99999999999", "1-2-3", "one", "1,x", "1 2"])
def test_a_bad_cpu_list_is_refused(cpus):
    assert "--cpu takes" in refusal("dtl", "summary", "--cpu", cpus, data=load("basic"))


def test_time_between_ranges_is_no_part_of_a_share():
    stolen = sum(stolen_between(truth("sched"), start, start + 500_000_000) for start in (146 * 10**9, 147 * 10**9))
    result = summary(load("sched"), "--time", "146,146.5 147,147.5")
    assert (result["span_ns"], result["total"]["steal_share"]) == (10**9, stolen / 512e6 / 4)


def test_ranges_within_another_change_nothing():
    assert summary(load("wrap"), "--time", "0%-100%,10%-20%,50%-60%") == summary(load("wrap"), "--time", "0%-100%")


def test_a_name_that_ends_in_json_gets_json():
    perf("dtl", "summary", "-o", "out.JSON", data=load("basic"))
    assert json.loads(Path("out.JSON").read_text())["total"]["dispatches"] == 436


def test_2048_cpus():
    result = summary(generate("cpus=2048", "per-poll=5", "entries=20480"))
    assert (len(result["cpus"]), result["total"]["steal_ticks"]) == (2048, sum(map(steal, generated_truth())))


@pytest.mark.parametrize("words, recording, cause", [
    ("summary", "other", "perf record -a -e vpa_dtl/dtl_all/"),
    ("timeline", "other", "holds no dispatch trace"),
    ("summary -i missing", None, "No such file"),
    ("summary --cpu 3-1", "basic", "--cpu takes"),
    ("summary --time soon", "basic", "--time takes"),
    ("summary extra", "basic", "Unexpected 'extra'"),
    ("summary -o /dev/full", "basic", "No space left"),
    ("timeline --width 5", "basic", "--width takes"),
    ("timeline --time 1,2", "basic", "nothing to draw"),
    ("timeline -o case.data", "basic", "the recording itself"),
    ("summary -I 0", "basic", "-I takes"),
    ("summary --time 14:03:07", "basic", "no reference to the wall clock"),
    ("summary --pid awk", "basic", "--pid takes"),
    ("summary --comm awk,", "basic", "empty item"),
    ("summary --sort size", "basic", "--sort takes"),
    ("summary --per-core --smt 3", "basic", "--smt takes"),
    ("summary --threshold 5x", "basic", "--threshold takes"),
    ("summary --threshold 5 --time 1,2", "basic", "nothing to judge"),
    ("export --time 1,2", "basic", "nothing to export"),
    ("export -o case.data", "basic", "the recording itself"),
    ("export -n 2", "basic", "add -I"),
    ("export -a", "basic", "give one of them"),
    ("top --sort size", "basic", "the columns are"),
    ("diff one", None, "two recordings"),
    ("sumary", None, "Unknown command 'sumary'")])
def test_refusals_name_their_cause(words, recording, cause):
    data = load("basic") if recording else None
    if recording == "other":
        # The AUX data is announced as Intel PT's.
        struct.pack_into("<I", data, records(data, AUXTRACE_INFO)[0].offset + 8, 1)
    assert cause in refusal("dtl", *words.split(), data=data)


def test_slices_add_up_to_the_steal_and_do_not_overlap():
    events = json.loads(perf("dtl", "timeline", "--json", *KALLSYMS, data=load("sched")).out)["traceEvents"]
    lanes = {event["args"]["name"]: event["tid"] for event in events if event["name"] == "thread_name"}
    for cpu, ticks in STEAL_TICKS["sched"].items():
        slices = [event for event in events if event["ph"] == "X" and event["tid"] == lanes[f"CPU {cpu}"]]
        stolen = [each["dur"] for each in slices if each["cat"] == "stolen"]
        # Times are in microseconds, and each slice is rounded by less than 1 ns.
        assert sum(stolen) == approx(ticks / 512, abs=0.001 * len(stolen))
        assert {"running", "stolen"} <= {each["cat"] for each in slices}
        for before, after in zip(slices, slices[1:]):
            assert before["ts"] + before["dur"] == approx(after["ts"], abs=0.0005)


@pytest.mark.parametrize("count", [4000, 100000])
def test_the_picture_does_not_grow_with_the_entries(count):
    svg = perf("dtl", "timeline", "--width", "600", data=generate(f"entries={count}")).out
    lanes = ElementTree.fromstring(svg).findall("{http://www.w3.org/2000/svg}g")
    assert len(lanes) == 4
    assert {"running", "idle", "stolen"} <= {path.get("class") for path in lanes[0]}
    # A column of a lane has five states here, each with a step of about six characters.
    assert len(svg) < 4 * 600 * 30


def test_task_names_stay_text():
    name = "<a>&\"'\\]]>"
    data = generate("switches=1", "comm=" + name)
    assert name in [text.text for text in ElementTree.fromstring(perf("dtl", "timeline", data=data).out).iter()]
    events = json.loads(perf("dtl", "timeline", "--json", data=data).out)["traceEvents"]
    assert name in {event.get("args", {}).get("task") for event in events}
    perf("dtl", "summary", data=generate("switches=1", "comm=\x1b[2J")).says(r"\\x1b\[2J").does_not_say("\x1b")


def test_an_output_that_cannot_be_opened_ends_with_eio():
    result = perf("dtl", "timeline", "-o", "missing/steal.svg", data=load("basic"), check=False)
    assert result.refused("missing/steal.svg").status == 256 - errno.EIO


def test_an_output_file_is_replaced_only_by_a_timeline():
    kept = Path("kept.json")
    kept.write_bytes(b"x" * 10**6)
    for output in ("kept.json", "new.svg"):
        assert "nothing to draw" in refusal("dtl", "timeline", "--time", "1,2", "-o", output, data=load("basic"))
    assert kept.stat().st_size == 10**6 and not Path("new.svg").exists()
    perf("dtl", "timeline", "-o", "kept.json", data=load("basic"))
    assert "traceEvents" in json.loads(kept.read_text())
