# SPDX-License-Identifier: GPL-2.0
"""perf script, report and inject on sound recordings."""
import os
import pathlib
import re
import signal
import struct
import subprocess
import unittest

from harness import (AUXTRACE, KALLSYMS, NAMES, assert_same, attributes, generate, load, perf, records, save, script,
                     summary, truth)


def report(data, *words, **options):
    return perf("report", "--stdio", *KALLSYMS, *words, data=data, **options).out


class Entries(unittest.TestCase):
    def test_every_recording_yields_its_rows_from_a_file_and_through_a_pipe(self):
        for name in NAMES:
            for piped in (False, True):
                with self.subTest(name=name, piped=piped):
                    result = script(load(name), piped=piped)
                    assert_same(result.rows, truth(name))
                    self.assertEqual(result.err != "", name == "wrap", result.err)

    def test_a_file_turned_into_a_pipe_by_inject(self):
        stream = perf("inject", "-o", "-", data=load("wrap")).stdout
        assert_same(script(stream, piped=True).rows, truth("wrap"))

    def test_entries_are_in_time_order_with_tracepoints(self):
        for name, samples in (("sched", 364 + 1477), ("pipe", 293 + 185)):
            times = [float(line.strip(" :")) for line in
                     perf("script", "--ns", "-F", "time", data=load(name), piped=True).out.splitlines()]
            self.assertEqual((len(times), times), (samples, sorted(times)))

    def test_reason_names(self):
        rows = script(generate("entries=256", "every-code=1")[0]).rows
        dispatch = {row["dispatch_reason"]: row["dispatch"] for row in rows}
        preempt = {row["preempt_reason"]: row["preempt"] for row in rows}
        self.assertEqual([dispatch[code] for code in (0, 2, 10, 11, 255)],
                         ["external_interrupt", "H_PROD", "priv_doorbell", "unknown(11)", "unknown(255)"])
        self.assertEqual([preempt[code] for code in (2, 4, 9, 10)], ["H_CEDE", "time_slice", "HDEC_adjunct", "unknown(10)"])

    def test_invented_recordings(self):
        for options in ("every-code=1", "uptime=31536000", "polls=0", "big-endian=1 ring=4096",
                        "big-endian=1 pipe=1", "ring=65536 cpus=1", "cpus=3 cpu-step=1020", "entries=0"):
            with self.subTest(options):
                data, rows = generate("entries=3000", *options.split())
                assert_same(script(data, piped="pipe" in options).rows, rows)

    def test_sched_switch_gives_every_task(self):
        self.assertEqual([row["tid"] for row in script(load("sched")).rows], [row["tid"] for row in truth("sched")])

    def test_switch_events_give_every_task(self):
        for order in ("big-endian=0", "big-endian=1"):
            data, rows = generate("switches=1", order)
            self.assertEqual([row["tid"] for row in script(data).rows], [row["tid"] for row in rows])

    def test_without_switches_a_task_is_right_or_unknown(self):
        for name in ("basic", "wrap"):
            for row, true in zip(script(load(name)).rows, truth(name), strict=True):
                self.assertTrue(row["tid"] == true["tid"] or row["comm"] == "[unknown]", (row, true))
                if true["preempt_reason"] == 2 and not true["srr1"] & 0x4000:
                    self.assertEqual(row["tid"], 0, "H_CEDE is the idle task's")

    def test_user_code_is_found_in_its_task(self):
        wanted = [row for row in truth("basic") if row["comm"] == "awk" and row["srr1"] & 0x4000]
        rows = script(load("basic"), "--comms", "awk").rows
        assert_same(rows, wanted)
        self.assertNotIn("([unknown])", "".join(row["place"] for row in rows))
        self.assertRegex(report(load("basic")), r"awk .*\[\.\] ")

    def test_report_counts_every_entry(self):
        for name, words in (("basic", ()), ("basic", ("--time", "0%-100%")), ("pipe.attr144", ())):
            self.assertIn(f"Samples: {len(truth(name))}  of event 'vpa-dtl'", report(load(name), *words, piped=True))
        self.assertRegex(report(load("basic"), "--sort", "sym"), r"40\.60% +\[k\] plpar_hcall_norets_notrace")

    def test_cpu_and_time_select(self):
        rows = script(load("basic"), "--cpu", "1,3", "--time", "121,122").rows
        assert_same(rows, [row for row in truth("basic") if row["cpu"] in (1, 3) and 121e9 <= row["time_ns"] <= 122e9])

    def test_no_itrace_leaves_the_other_events(self):
        out = perf("script", "--no-itrace", data=load("pipe"), piped=True).out
        self.assertEqual((out.count("vpa-dtl"), out.count("sched:sched_switch")), (0, 185))

    def test_dump_has_every_entry_and_names_the_pad(self):
        for name, piped in (("wrap", False), ("pipe", True)):
            out = perf("report", "-D", data=load(name), piped=piped).out
            self.assertCountEqual(map(int, re.findall(r", timebase: (\d+), processor_id", out)),
                                  [row["timebase"] for row in truth(name)])
            self.assertEqual(out.count("pad of 32 bytes"), 2 if name == "wrap" else 0)
        self.assertIn(". ... VPA DTL PMU data: size 5136 bytes, entries is 107\n"
                      ".  00000000: boot_tb: 3273331772, tb_freq: 512000000\n"
                      ".  00000030: dispatch_reason:decrementer_interrupt, preempt_reason:H_CEDE, enqueue_to_dispatch_time:"
                      "4178, ready_to_enqueue_time:178, waiting_to_ready_time:7045917",
                      perf("report", "-D", data=load("basic")).out)

    def test_loss_is_reported(self):
        self.assertRegex(script(load("wrap")).err, r"were lost where the AUX ring wrapped, 2 times.*\n.*may have been lost")

    def test_another_clock_is_warned_of(self):
        data = load("basic")
        for offset in attributes(data):
            data[offset + 43] |= 2  # use_clockid
        result = script(data)
        assert_same(result.rows, truth("basic"))
        self.assertIn("-k/--clockid", result.err)

    def test_inject_writes_samples(self):
        for name, output, piped in (("basic", "out.data", False), ("sched", "out.data", False), ("wrap", "-", False),
                                    ("pipe", "-", False), ("pipe", "out.data", False), ("pipe", "-", True),
                                    ("pipe", "out.data", True)):
            with self.subTest(name=name, output=output, piped=piped):
                stream = perf("inject", "--itrace", "-o", output, data=load(name), piped=piped).stdout
                data = stream or pathlib.Path(output).read_bytes()
                self.assertEqual(records(data, AUXTRACE), [])
                rows = script(data).rows
                assert_same(sorted(rows, key=lambda row: (row["timebase"], row["cpu"])), truth(name))

    def test_an_injected_file_spans_all_its_entries(self):
        perf("inject", "--itrace", "-o", "out.data", data=load("basic"))
        self.assertEqual(len(script(pathlib.Path("out.data").read_bytes(), "--time", "0%-100%").rows), 436)

    def test_plain_inject_keeps_a_pipes_tracepoints(self):
        for output in ("out.data", "-"):
            stream = perf("inject", "-o", output, data=load("pipe"), piped=True).stdout
            self.assertEqual(script(stream or pathlib.Path(output).read_bytes()).out.count(" sched:"), 185)

    def test_each_way_to_give_a_pipe(self):
        for name in ("pipe", "sched"):
            for command in ('cat "$1" | "$PERF" script', '"$PERF" script -i <(cat "$1")',
                            'cat "$1" | "$PERF" script -i /dev/stdin'):
                with self.subTest(name=name, command=command):
                    out = subprocess.run(["bash", "-c", command, "bash", save(load(name))], capture_output=True, check=True)
                    self.assertEqual(out.stdout.count(b" vpa-dtl: "), len(truth(name)))
        assert_same(script(load("pipe"), "--cpu", "1", piped=True).rows, [row for row in truth("pipe") if row["cpu"] == 1])
        self.assertNotIn("failed to process", perf("buildid-list", data=load("pipe"), piped=True).err)

    def test_a_hierarchy_has_the_entries(self):
        self.assertRegex(report(load("sched"), "--hierarchy"), r"(?s)364 +of event 'vpa-dtl'.*% +awk")

    def test_python_scripts_get_the_raw_entry(self):
        if "libpython: [ on" not in perf("version", "--build-options").out:
            self.skipTest("this perf is built without Python")
        save(b"def process_event(p):\n    print(p['ev_name'], p['sample']['time'], p['raw_buf'].hex())\n", "raw.py")
        perf("inject", "--itrace", "-o", "out.data", data=load("basic"))
        for data in (load("basic"), pathlib.Path("out.data").read_bytes()):
            lines = [line.split() for line in perf("script", "-s", "./raw.py", data=data).out.splitlines()]
            self.assertEqual([(name, int(time), struct.unpack(">BBHIIIQQQQ", bytes.fromhex(raw))[6]) for name, time, raw in lines],
                             [("vpa-dtl", row["time_ns"], row["timebase"]) for row in truth("basic")])

    def test_ctrl_c_in_a_pipeline_loses_nothing(self):
        data = generate("pipe=1", "entries=20000", with_rows=False)[0]
        with open("out.txt", "wb") as out, subprocess.Popen([os.environ["PERF"], "script", "-i", "-"], stdout=out,
                                                            stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
            # More than a pipe holds, so the reader is well under way.
            reader.stdin.write(data[:500000])
            reader.stdin.flush()
            reader.send_signal(signal.SIGINT)
            reader.communicate(data[500000:], timeout=120)
        self.assertEqual(pathlib.Path("out.txt").read_text().count("vpa-dtl"), 20000)

    def test_a_pipe_that_cannot_be_spooled_says_why(self):
        result = perf("script", data=load("pipe"), piped=True, ok=False, env={**os.environ, "TMPDIR": "missing"})
        self.assertIn("copy of the piped input in missing: No such file", result.err)

    def test_many_polls_do_not_disturb_the_tasks(self):
        data = generate("entries=140000", "per-poll=1", "switches=1", with_rows=False)[0]
        tids = [line.rpartition(",")[2] for line in pathlib.Path("invented.csv").read_text().splitlines()]
        tasks = {task["tid"]: task["preemptions"] for task in summary(data)["tasks"]}
        self.assertEqual(tasks, {tid: tids.count(str(tid)) for tid in range(1000, 1004)})
