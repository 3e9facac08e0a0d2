# SPDX-License-Identifier: GPL-2.0
"""What the periods leave out: totals, coverage and each thread's rest; and perf record -s of many short threads."""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from sample_read_checks import (HERE, base_perf, check_final_faults, event_name, final_counts, periods, script, stock_perf,
                                totals)
from sample_read_damage import Recording
from sample_read_modes import CLOCKED, can_record, record_in_mode, skip_unless_reads_are_inherited, workload
from support import need, perf, run

pytestmark = pytest.mark.usefixtures("own_folder")
RECORD = ["record", "-N", "-B", "--no-bpf-event", "-o", "perf.data"]
GROUP = "{page-faults,minor-faults}:Su"
EVENT_UPDATE = 78
# A brief thread takes fewer faults than this for its stack and code, and the program fewer than START to start.
THREAD, START = 10, 500


@pytest.fixture(scope="module", autouse=True)
def kernel_inherits_reads(folder):
    skip_unless_reads_are_inherited()


@pytest.fixture(autouse=True)
def other_names(monkeypatch):
    """Another file's tests may be recording all CPUs now, and would take these workers for their own."""
    monkeypatch.setenv("WORKER_LETTER", "t")


@pytest.fixture(scope="module")
def final_counts_are_reported(folder):
    stock_perf(*RECORD, "-s", "-e", "page-faults:Su", workload(), "brief", 1, 0, 1)
    if "READ events" not in stock_perf("report", "--stats").out:
        pytest.skip("this kernel does not report the counts of threads that exit")


def coverage(*options, stdin=None):
    """The percentage, periods and total of each event at the head of perf report."""
    report = perf("report", "--stdio", "-s", "comm", *options, stdin=stdin)
    return {event_name(event): (float(share), int(covered), int(total)) for share, event, covered, total
            in re.findall(r"(?m)^# Periods cover ([\d.]+)% of (\S+) \((\d+) of (\d+)\)$", report.out)}


def unsampled_counts(report):
    """The table of perf report -T: the name, thread id and rest of each event for each row."""
    heading, *rows = report.says("^# Unsampled rest").out.split("\n# Command")[1].split("\n#\n")[0].splitlines()
    events = list(map(event_name, heading.split()[2:]))
    cells = [row.removeprefix("# ").replace("(all others)", "others 0 0").split() for row in rows]
    return [(name, int(tid), dict(zip(events, counts, strict=True))) for name, _pid, tid, *counts in cells]


def test_threads_that_end_before_their_first_sample_are_missing_and_perf_says_so():
    """Each of 300 threads takes 50 faults, and a sample is due at the 70th. So only the first thread can have any."""
    recorded = perf(*RECORD, "-e", GROUP, "-c", 70, workload(), "brief", 50, 0, 300)
    stated = coverage()
    assert list(stated) == ["page-faults", "minor-faults"]
    for event, (share, covered, total) in stated.items():
        assert 300 * 50 <= total <= 300 * (50 + THREAD) + START
        assert covered == totals(periods(stock_perf(*script())), event).total() < START
        assert share == covered * 1000 // total / 10
        recorded.says(rf"^\[ perf record: Periods cover .*{share}% of {event}")
    for result in recorded, perf("report", "--stdio"):
        result.says("Sample more often, with a higher -F or a lower -c", "record with -s")
    assert coverage("--comms", "brief", "--time", "0,1") == stated
    perf("report", "-D").says(rf"^\.\.\. total: {stated['page-faults'][2]}$")
    perf("report", "-q").does_not_say("Periods")


@pytest.mark.parametrize("options", [[], ["--per-thread"], ["--read-values=raw"]], ids=["portable", "per-thread", "raw"])
def test_a_sample_for_each_fault_covers_all_and_gets_no_advice(options):
    recorded = perf(*RECORD, *options, "-e", "page-faults:Su", "-c", 1, workload(), "brief", 10, 0, 20)
    recorded.says("'perf report' says how much" if "--read-values=raw" in options else r"Periods cover 100\.0% of page-faults")
    recorded.does_not_say("more often")
    [(share, covered, total)] = coverage().values()
    assert (share, covered) == (100, total)
    perf("report", "--stdio").does_not_say("more often")


@pytest.mark.parametrize("mode", ["-o -", "-z", "--aio", "--threads", "--overwrite", "--switch-output", "-p", "-a",
                                  "--read-values=raw --switch-output"])
def test_each_mode_keeps_the_totals_and_inject_passes_them_on(mode):
    """The workers take 10,800 faults. Split files share that, and none counts an earlier one again."""
    if not can_record(mode):
        pytest.skip("-a needs root")
    stated = []
    for file in record_in_mode(mode):
        stated.append(coverage("-i", file)["page-faults"])
        assert stated[-1][1] == totals(periods(perf(*script(file))), "page-faults").total()
        assert coverage("-i", "-", stdin=perf("inject", "-i", file).stdout)["page-faults"] == stated[-1]
    covered, total = sum(row[1] for row in stated), sum(row[2] for row in stated)
    assert 10800 <= covered <= total and (total <= 13000 or mode == "-a")


def test_a_damaged_total_is_refused():
    perf(*RECORD, "-e", GROUP, "true")
    for position, value, reason in (16, 987654321, "unknown event id 987654321"), (24, ord("x"), "total is not a number"):
        recording = Recording(Path("perf.data"))
        offset, _ = recording.records(EVENT_UPDATE)[-1]
        recording.set_word(offset + position, value)
        perf("report", "--stdio", "-i", recording.save(), check=False).refused(f"offset {offset:#x}: .*{reason}")


def test_a_recording_without_totals_states_no_coverage_but_has_its_rests():
    for file in HERE.glob("data/inherit-stat.*"):
        shutil.copy(file, ".")
    truth = [row.split(",") for row in Path("inherit-stat.truth.csv").read_text().splitlines()[1:]]
    expected = {(name, int(tid), event): str(int(final) - int(sampled))
                for _, _, tid, name, _, _, _, event, sampled, final, *_ in truth if final}
    *threads, others = unsampled_counts(perf("report", "-T", "-i", "inherit-stat.data").does_not_say("Periods cover"))
    assert {(name, tid, event): rest for name, tid, row in threads for event, rest in row.items()} == expected
    assert set(others[2].values()) == {"unknown"}


def test_each_threads_rest_is_what_it_counted_after_its_last_sample(final_counts_are_reported):
    """Each thread takes its 100 faults on one CPU, and has its only sample at the 70th fault there."""
    perf(*RECORD, "-s", "-e", GROUP, "-c", 70, workload(), "brief", 100, 0, 30).says("'perf report -T' shows")
    *threads, others = unsampled_counts(perf("report", "-T"))
    assert [name for name, _, _ in threads] == ["brief"] * 30
    assert all(30 <= int(row["page-faults"]) < 30 + THREAD for _, _, row in threads), threads
    _, covered, total = coverage()["page-faults"]
    assert sum(int(row["page-faults"]) for _, _, row in [*threads, others]) == total - covered
    assert int(others[2]["page-faults"]) < 70 * os.cpu_count()


def test_a_recording_without_samples_still_has_its_rests(final_counts_are_reported):
    perf(*RECORD, "-s", "-e", GROUP, "-c", 100000, workload(), "brief", 100, 0, 3)
    *threads, _ = unsampled_counts(perf("report", "-T").says(r"Periods cover 0\.0% of page-faults", "has no samples"))
    assert [100 <= int(row["page-faults"]) < 100 + THREAD for _, _, row in threads] == [True] * 3


@pytest.mark.parametrize("scenario", ["exec", "reuse", "migrate"])
def test_a_thread_that_is_sampled_at_each_fault_has_no_rest(scenario, final_counts_are_reported):
    if scenario == "reuse" and (probe := run(workload(), "reuse", 2, 0, check=False)).status != 0:
        pytest.skip(probe.says("cannot create the process").err.strip())
    perf(*RECORD, "-s", "-e", GROUP, "-c", 1, workload(), scenario, 10, 0)
    table = unsampled_counts(perf("report", "-T"))
    assert len(table) > 1 and {row["page-faults"] for _, _, row in table} == {"0"}


@pytest.mark.parametrize("events", [GROUP, "page-faults:Su", "page-faults:u", "{page-faults,minor-faults}:u"])
def test_no_sample_or_final_count_is_lost_when_many_threads_exit(events, final_counts_are_reported):
    """Each fault is a sample, so each thread's samples equal its final count. The buffers hold the whole run."""
    recorded = perf(*RECORD, "-s", "-e", events, "-c", 1, "-m", "4M", workload(), "brief", 8, 0, 1000, check=False)
    if "Permission error mapping pages" in recorded.err:
        pytest.skip("this user may not lock 4 MB for each CPU")
    recorded.succeeded().does_not_say("(?i)warning")
    sampled = Counter()
    for row in periods((stock_perf if ":S" in events else base_perf)(*script())):
        sampled[row.tid] += row.period * (row.event == "page-faults")
    finals = {tid: count for (tid, event), count in final_counts(perf("report", "-T")).items() if event == "page-faults"}
    assert len(finals) == 1000 and all(8 <= count < 8 + THREAD for count in finals.values())
    assert finals == {tid: sampled[tid] for tid in finals}


@pytest.mark.parametrize("events", ["page-faults:u", "page-faults:u,task-clock:u,cpu-clock:u"])
def test_threads_that_take_turns_on_one_cpu_keep_their_final_counts(events, final_counts_are_reported):
    """That is where the kernel would swap their events."""
    cpu = min(os.sched_getaffinity(0))
    run("taskset", "-c", cpu, need("perf")["PERF"], *RECORD, "-s", "-e", events, workload(), "threads").does_not_say("WARNING")
    check_final_faults(perf("report", "-T"), 1000)
    if "," not in events:
        check_final_faults(base_perf("report", "-T"), 1000)


@pytest.mark.parametrize("mode", ["-s -o -", "-s -z", "-s --aio", "-s --threads", "-s -p", "-s -k mono", "-s --sample-cpu"])
def test_each_mode_has_the_final_counts(mode, final_counts_are_reported):
    [file] = record_in_mode(mode)
    report = perf("report", "-T", "-i", file)
    check_final_faults(report, 1000)
    assert report.err == ""


def test_full_rings_of_final_counts_are_reported(final_counts_are_reported):
    """perf is stopped while 2,000 threads exit, and no ring holds that many records."""
    line = 'kill -STOP $PPID; "$0" brief 1 0 2000; kill -CONT $PPID'
    perf(*RECORD, "-s", "-e", GROUP, "-c", 1000, "-m", 1, "sh", "-c", line, workload())
    perf("report", "--stdio").says("records were lost", "use larger buffers")


def test_where_samples_are_at_risk_perf_warns_before_and_has_the_totals_after(final_counts_are_reported):
    """A kernel with the fault writes a thread's READ record into the ring of a CPU that the thread never ran on."""
    cpu = min(os.sched_getaffinity(0))
    run("taskset", "-c", cpu, need("old-perf")["OLD_PERF"], *RECORD, "-s", "-e", "page-faults:Su", workload(), "brief", 1, 0, 1)
    at_risk = stock_perf("report", "-D").out.count("PERF_RECORD_READ:") > 1
    recorded = perf(*RECORD, "-s", "--overwrite", "-e", "page-faults:u", "-c", 1, workload(), "after-exec", 10, 0)
    assert ("can lose or spoil samples" in recorded.err) == at_risk, recorded.err
    assert [share for share, _, _ in coverage().values()] == [100] * at_risk
    several = perf(*RECORD, "-s", *CLOCKED[2:], "-e", "{cpu-clock,page-faults/period=7/}:Su", "true")
    assert ("if the last event of a :S group takes samples" in several.err) == at_risk, several.err
