# SPDX-License-Identifier: GPL-2.0
"""perf record's setup; and perf script, report and inject on undamaged recordings."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from dtl_recordings import (AUXTRACE, ENTRY, H_CEDE, KALLSYMS, MSR_PR, NAMES, RECORDINGS, assert_same, attributes, entries,
                            generate, generated_truth, in_time_order, inject, load, perf, records, refusal, script, summary,
                            truth)
from support import need, run

pytestmark = pytest.mark.usefixtures("own_folder")


def report(data, *words, **options):
    return perf("report", "--stdio", *KALLSYMS, *words, data=data, **options)


def tids(rows):
    return [row["tid"] for row in rows]


def test_perf_record_sets_up_the_pmu():
    perf("test", "-F", "dispatch trace").says(": Ok$")


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_every_recording_yields_its_rows_from_a_file_and_through_a_pipe(name, piped):
    result = script(load(name), piped=piped)
    assert_same(entries(result), truth(name))
    assert (result.err != "") == (name == "wrap"), result.err


def test_a_file_turned_into_a_pipe_by_inject():
    pipe = inject(load("wrap"), "-")
    assert_same(entries(script(pipe, piped=True)), truth("wrap"))
    perf("report", "--header-only", data=pipe, piped=True).says("^# arch : ppc64le$").says("^# nrcpus avail : 4$")


@pytest.mark.parametrize("name, samples", [("sched", 364 + 1477), ("pipe", 293 + 185)])
def test_entries_are_in_time_order_with_tracepoints(name, samples):
    out = perf("script", "--ns", "-F", "time", data=load(name), piped=True).out
    times = [float(line.strip(" :")) for line in out.splitlines()]
    assert (len(times), times) == (samples, sorted(times))


def test_reason_names():
    rows = entries(script(generate("entries=256", "every-code=1")))
    dispatch = {row["dispatch_reason"]: row["dispatch"] for row in rows}
    preempt = {row["preempt_reason"]: row["preempt"] for row in rows}
    assert [dispatch[code] for code in (0, 2, 10, 11, 255)] == [
        "external_interrupt", "H_PROD", "priv_doorbell", "unknown(11)", "unknown(255)"]
    assert [preempt[code] for code in (2, 4, 9, 10)] == ["H_CEDE", "time_slice", "HDEC_adjunct", "unknown(10)"]


@pytest.mark.parametrize("options", ["every-code=1", "uptime=31536000", "polls=0", "big-endian=1 ring=4096",
                                     "big-endian=1 pipe=1", "ring=65536 cpus=1", "cpus=3 cpu-step=1020", "entries=0"])
def test_invented_recordings_yield_their_rows(options):
    rows = entries(script(generate("entries=3000", *options.split()), piped="pipe" in options))
    assert len(rows) == (0 if options == "entries=0" else 3000)
    assert_same(rows, generated_truth())


def test_sched_switch_gives_every_task():
    assert tids(entries(script(load("sched")))) == tids(truth("sched"))


@pytest.mark.parametrize("order", ["big-endian=0", "big-endian=1"])
def test_switch_events_give_every_task(order):
    assert tids(entries(script(generate("switches=1", order)))) == tids(generated_truth()) != []


@pytest.mark.parametrize("name", ["basic", "wrap"])
def test_without_switches_a_task_is_right_or_unknown(name):
    for row, true in zip(entries(script(load(name))), truth(name), strict=True):
        assert row["tid"] == true["tid"] or row["comm"] == "[unknown]"
        if true["preempt_reason"] == H_CEDE and not true["srr1"] & MSR_PR:
            assert row["tid"] == 0, "only the idle task cedes a CPU"


def test_user_code_is_found_in_its_task():
    rows = entries(script(load("basic"), "--comms", "awk"))
    assert_same(rows, [row for row in truth("basic") if row["comm"] == "awk" and row["srr1"] & MSR_PR])
    assert rows and not any("([unknown])" in row["place"] for row in rows)
    report(load("basic")).says(r"awk .*\[\.\] ")


def test_report_counts_every_entry():
    for name, words in (("basic", ()), ("basic", ("--time", "0%-100%")), ("pipe.attr144", ())):
        report(load(name), *words, piped=True).says(f"Samples: {len(truth(name))}  of event 'vpa-dtl'")
    report(load("basic"), "--sort", "sym").says(r"40\.60% +\[k\] plpar_hcall_norets_notrace")


def test_cpu_and_time_select():
    rows = entries(script(load("basic"), "--cpu", "1,3", "--time", "121,122"))
    assert_same(rows, [row for row in truth("basic") if row["cpu"] in (1, 3) and 121e9 <= row["time_ns"] <= 122e9])


def test_no_itrace_leaves_the_other_events():
    out = perf("script", "--no-itrace", data=load("pipe"), piped=True).out
    assert (out.count("vpa-dtl"), out.count("sched:sched_switch")) == (0, 185)


@pytest.mark.parametrize("name, piped, pads", [("wrap", False, 2), ("pipe", True, 0)])
def test_dump_has_every_entry_and_names_the_pad(name, piped, pads):
    out = perf("report", "-D", data=load(name), piped=piped).out
    assert sorted(map(int, re.findall(r", timebase: (\d+), processor_id", out))) == sorted(row["timebase"] for row in truth(name))
    assert out.count("pad of 32 bytes") == pads


def test_dump_has_the_format_of_other_versions():
    assert (". ... VPA DTL PMU data: size 5136 bytes, entries is 107\n"
            ".  00000000: boot_tb: 3273331772, tb_freq: 512000000\n"
            ".  00000030: dispatch_reason:decrementer_interrupt, preempt_reason:H_CEDE, enqueue_to_dispatch_time:"
            "4178, ready_to_enqueue_time:178, waiting_to_ready_time:7045917") in perf("report", "-D", data=load("basic")).out


def test_loss_is_reported():
    assert re.search(r"were lost where the AUX ring wrapped, 2 times.*\n.*may have been lost", script(load("wrap")).err)


def test_another_clock_is_warned_of():
    data = load("basic")
    for offset in attributes(data):
        data[offset + 43] |= 2  # use_clockid
    result = script(data)
    assert_same(entries(result), truth("basic"))
    assert "-k/--clockid" in result.err


@pytest.mark.parametrize("name, output, piped", [
    ("basic", "out.data", False), ("sched", "out.data", False), ("wrap", "-", False), ("pipe", "-", False),
    ("pipe", "out.data", False), ("pipe", "-", True), ("pipe", "out.data", True)])
def test_inject_writes_samples(name, output, piped):
    data = inject(load(name), output, "--itrace", piped=piped)
    assert records(data, AUXTRACE) == []
    assert_same(in_time_order(entries(script(data))), truth(name))


def test_an_injected_file_spans_all_its_entries():
    assert len(entries(script(inject(load("basic"), "out.data", "--itrace"), "--time", "0%-100%"))) == 436


@pytest.mark.parametrize("output", ["out.data", "-"])
def test_plain_inject_keeps_a_pipes_tracepoints(output):
    assert script(inject(load("pipe"), output, piped=True)).out.count(" sched:") == 185


@pytest.mark.parametrize("command",
                         ['cat "$1" | "$0" script', '"$0" script -i <(cat "$1")', 'cat "$1" | "$0" script -i /dev/stdin'])
@pytest.mark.parametrize("name", ["pipe", "sched"])
def test_each_way_to_give_a_pipe(name, command):
    result = run("bash", "-c", command, need("perf")["PERF"], RECORDINGS / f"{name}.data")
    assert result.out.count(" vpa-dtl: ") == len(truth(name))


def test_a_pipe_works_with_cpu_and_with_buildid_list():
    assert_same(entries(script(load("pipe"), "--cpu", "1", piped=True)), [row for row in truth("pipe") if row["cpu"] == 1])
    perf("buildid-list", data=load("pipe"), piped=True).says("kernel").does_not_say("failed to process")


def test_a_hierarchy_has_the_entries():
    report(load("sched"), "--hierarchy").says(r"(?s)364 +of event 'vpa-dtl'.*% +awk")


def test_python_scripts_get_the_raw_entry():
    if "libpython: [ on" not in perf("version", "--build-options").out:
        pytest.skip("this perf is built without Python")
    Path("raw.py").write_text("def process_event(p):\n    print(p['ev_name'], p['sample']['time'], p['raw_buf'].hex())\n")
    for data in (load("basic"), inject(load("basic"), "out.data", "--itrace")):
        lines = [line.split() for line in perf("script", "-s", "./raw.py", data=data).out.splitlines()]
        assert [(name, int(time), ENTRY.unpack(bytes.fromhex(raw))[6]) for name, time, raw in lines] == [
            ("vpa-dtl", row["time_ns"], row["timebase"]) for row in truth("basic")]


def test_ctrl_c_in_a_pipeline_loses_nothing():
    data = generate("pipe=1", "entries=20000")
    command = [need("perf")["PERF"], "script", "-i", "-"]
    with open("out.txt", "wb") as out, subprocess.Popen(command, stdout=out, stdin=subprocess.PIPE,
                                                        stderr=subprocess.DEVNULL, pipesize=65536) as reader:
        # This is far more than the pipe holds, so the write ends only when perf is copying the trace.
        reader.stdin.write(data[:500000])
        reader.stdin.flush()
        reader.send_signal(signal.SIGINT)
        reader.communicate(data[500000:], timeout=300)
    assert (reader.returncode, Path("out.txt").read_text().count("vpa-dtl")) == (0, 20000)


def test_a_pipe_that_cannot_be_spooled_says_why():
    errors = refusal("script", data=load("pipe"), piped=True, env={"TMPDIR": "missing"})
    assert "copy of the piped input in missing: No such file" in errors


def test_many_polls_do_not_disturb_the_tasks():
    tasks = summary(generate("entries=140000", "per-poll=1", "switches=1"))["tasks"]
    true_tids = [line.rpartition(",")[2] for line in Path("invented.csv").read_text().splitlines()]
    assert {task["tid"]: task["preemptions"] for task in tasks} == {tid: true_tids.count(str(tid)) for tid in range(1000, 1004)}
