# SPDX-License-Identifier: GPL-2.0
"""perf dtl, against figures worked out from the ground truth."""
import collections
import json
import os
import pathlib
import struct
import unittest
from xml.etree import ElementTree

from harness import KALLSYMS, NAMES, generate, load, perf, records, save, summary, truth

STEAL_TICKS = {
    "basic": {0: 35587811, 1: 331681120, 2: 12431440, 3: 344934708},
    "sched": {0: 10490170, 1: 261758123, 2: 18967885, 3: 269528726},
    "pipe": {0: 35535237, 1: 185536628, 2: 82275038, 3: 200729233},
    "wrap": {1: 5613785707, 3: 137805165},
}
SVG = "{http://www.w3.org/2000/svg}"


def steal(row):
    return row["enqueue_to_dispatch"] + row["ready_to_enqueue"]


def ns(ticks):
    return ticks * 10**9 // 512000000


class Summary(unittest.TestCase):
    def test_steal_per_cpu_to_the_tick(self):
        for name in NAMES:
            for piped in (False, True):
                cpus = summary(load(name), piped=piped)["cpus"]
                self.assertEqual({cpu["cpu"]: cpu["steal_ticks"] for cpu in cpus}, STEAL_TICKS[name.split(".")[0]])

    def test_figures(self):
        result = summary(load("wrap"))
        for cpu in result["cpus"]:
            rows = [row for row in truth("wrap") if row["cpu"] == cpu["cpu"]]
            steals = sorted(map(steal, rows))
            self.assertEqual(cpu["entitlement_ticks"], sum(row["ready_to_enqueue"] for row in rows))
            self.assertEqual(cpu["max_steal_ticks"], steals[-1])
            self.assertEqual(cpu["moves"], sum(a["processor_id"] != b["processor_id"] for a, b in zip(rows, rows[1:])))
            self.assertAlmostEqual(cpu["steal_share"], ns(sum(steals)) / result["span_ns"])
            for key, per_mille in (("p50", 500), ("p90", 900), ("p99", 990), ("p99.9", 999)):
                exact = ns(steals[-(-len(steals) * per_mille // 1000) - 1])
                self.assertAlmostEqual(cpu["steal_percentiles_ns"][key], exact, delta=exact / 128 + 1)
            for kind in ("preempt_reason", "dispatch_reason"):
                self.assertEqual({each["code"]: each["dispatches"] for each in cpu[kind + "s"]},
                                 collections.Counter(row[kind] for row in rows))

    def test_worst_dispatches_and_preempted_tasks(self):
        result, rows = summary(load("sched"), "--top", "100"), truth("sched")
        self.assertEqual([(each["time_ns"], each["cpu"], each["tid"]) for each in result["worst"]],
                         [(row["time_ns"], row["cpu"], row["tid"]) for row in sorted(rows, key=steal, reverse=True)[:100]])
        tasks = collections.Counter()
        for task in result["tasks"]:
            tasks[task["tid"]] += task["preemptions"]
        self.assertEqual(tasks, collections.Counter(row["tid"] for row in rows if row["preempt_reason"] != 2))
        self.assertEqual(result["symbols"][0]["symbol"], "exc_virt_0x4900_decrementer")

    def test_loss(self):
        total = summary(load("wrap"))["total"]
        self.assertEqual(total["lost_at_wraps"]["times"], 2)
        for key, fate in (("lost_at_wraps", "lost_aux_wrap"), ("maybe_lost_at_full_polls", "lost_dtl_overrun")):
            lost = len(truth("wrap", fate))
            self.assertAlmostEqual(total[key]["estimated_entries"], lost, delta=lost / 2)
        self.assertIn("No sign of any", perf("dtl", "summary", data=load("basic")).out)

    def test_cpu_and_time_select(self):
        total = summary(load("basic"), "--cpu", "1-2", "--time", "121,122.5")["total"]
        self.assertEqual(total["steal_ticks"], sum(steal(row) for row in truth("basic")
                                                   if row["cpu"] in (1, 2) and 121e9 <= row["time_ns"] <= 122.5e9))
        halves = [summary(load("pipe"), "--time", half, piped=True)["total"]["dispatches"] for half in ("50%/1", "50%/2")]
        self.assertTrue(min(halves) > 100 and sum(halves) == 293, halves)

    def test_time_between_ranges_is_no_part_of_a_share(self):
        stolen = sum(steal(row) for row in truth("sched") if 146 <= row["time_ns"] / 1e9 <= 146.5 or 147 <= row["time_ns"] / 1e9 <= 147.5)
        share = summary(load("sched"), "--time", "146,146.5 147,147.5")["total"]["steal_share"]
        # Of one second on four CPUs, give or take the gaps at its two ends.
        self.assertAlmostEqual(share, stolen / 512e6 / 4, delta=0.005)

    def test_ranges_within_another_change_nothing(self):
        self.assertEqual(summary(load("wrap"), "--time", "0%-100%,10%-20%,50%-60%"), summary(load("wrap"), "--time", "0%-100%"))

    def test_a_name_that_ends_in_json_gets_json(self):
        perf("dtl", "summary", "-o", "out.JSON", data=load("basic"))
        with open("out.JSON") as written:
            self.assertEqual(json.load(written)["total"]["dispatches"], 436)

    def test_2048_cpus(self):
        data, rows = generate("cpus=2048", "per-poll=5", "entries=20480")
        result = summary(data)
        self.assertEqual((len(result["cpus"]), result["total"]["steal_ticks"]), (2048, sum(map(steal, rows))))

    def test_refusals_name_their_cause(self):
        other = load("basic")
        struct.pack_into("<I", other, records(other, 70)[0].offset + 8, 1)
        for words, data, cause in (("summary", other, "perf record -a -e vpa_dtl/dtl_all/"),
                                   ("timeline", other, "holds no dispatch trace"),
                                   ("summary -i missing", None, "No such file"),
                                   ("summary --cpu 3-1", load("basic"), "--cpu takes"),
                                   ("summary --time soon", load("basic"), "--time takes"),
                                   ("summary extra", load("basic"), "Unexpected 'extra'"),
                                   ("summary -o /dev/full", load("basic"), "No space left"),
                                   ("timeline --width 5", load("basic"), "--width takes"),
                                   ("timeline --time 1,2", load("basic"), "nothing to draw"),
                                   ("timeline -o case.data", load("basic"), "the recording itself"),
                                   ("sumary", None, "Unknown command 'sumary'")):
            with self.subTest(words):
                self.assertIn(cause, perf("dtl", *words.split(), data=data, ok=False).err)


class Timeline(unittest.TestCase):
    def test_slices_add_up_to_the_steal_and_do_not_overlap(self):
        events = json.loads(perf("dtl", "timeline", "--json", *KALLSYMS, data=load("sched")).out)["traceEvents"]
        lanes = {event["args"]["name"]: event["tid"] for event in events if event["name"] == "thread_name"}
        for cpu, ticks in STEAL_TICKS["sched"].items():
            slices = [event for event in events if event["ph"] == "X" and event["tid"] == lanes[f"CPU {cpu}"]]
            self.assertAlmostEqual(sum(each["dur"] for each in slices if each["cat"] == "stolen"), ticks / 512, delta=0.5)
            self.assertLessEqual({"running", "stolen"}, {each["cat"] for each in slices})
            for before, after in zip(slices, slices[1:]):
                self.assertAlmostEqual(before["ts"] + before["dur"], after["ts"], delta=0.0005)

    def test_the_picture_does_not_grow_with_the_entries(self):
        for entries in (4000, 100000):
            svg = perf("dtl", "timeline", "--width", "600", data=generate(f"entries={entries}", with_rows=False)[0]).out
            lanes = ElementTree.fromstring(svg).findall(SVG + "g")
            self.assertEqual(len(lanes), 4)
            self.assertLessEqual({"running", "idle", "stolen"}, {path.get("class") for path in lanes[0]})
            self.assertLess(len(svg), 4 * 600 * 30)

    def test_task_names_stay_text(self):
        name = "<a>&\"'\\]]>"
        data = generate("switches=1", "comm=" + name)[0]
        self.assertIn(name, [text.text for text in ElementTree.fromstring(perf("dtl", "timeline", data=data).out).iter()])
        events = json.loads(perf("dtl", "timeline", "--json", data=data).out)["traceEvents"]
        self.assertIn(name, {event.get("args", {}).get("task") for event in events})
        self.assertNotIn("\x1b", perf("dtl", "summary", data=generate("switches=1", "comm=\x1b[2J")[0]).out)

    def test_an_output_file_is_replaced_only_by_a_timeline(self):
        save(b"x" * 10**6, "kept.json")
        for output in ("kept.json", "new.svg"):
            perf("dtl", "timeline", "--time", "1,2", "-o", output, data=load("basic"), ok=False)
        self.assertEqual((os.path.getsize("kept.json"), os.path.exists("new.svg")), (10**6, False))
        perf("dtl", "timeline", "-o", "kept.json", data=load("basic"))
        self.assertIn("traceEvents", json.loads(pathlib.Path("kept.json").read_text()))
