# SPDX-License-Identifier: GPL-2.0
"""Recording on this machine's kernel: each way in which threads start and end, and each mode of perf record."""

import functools
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

from sample_read_checks import (HERE, Period, base_perf, check_faults, check_final_faults, periods, script, stock_perf,
                                totals, unpatched_base)
from sample_read_modes import (CLOCKED, MODES, STRAY_FAULTS, SWITCH_ONCE, background, can_record, record_in_mode,
                               skip_unless_reads_are_inherited, verdict, workload)
from support import Kselftests, kselftest_cases, need, perf, run

pytestmark = pytest.mark.usefixtures("own_folder")
RECORD = ["record", "-N", "-o", "perf.data"]
RAW = "--read-values=raw"
SELFTEST_CASES = kselftest_cases("perf_events/sample_read/inherit_sample_read.c")


@pytest.fixture(scope="module", autouse=True)
def kernel_inherits_reads(folder):
    skip_unless_reads_are_inherited()


def check_workers(reader, file="perf.data", pages=1000):
    result = reader(*script(file))
    check_faults(periods(result), pages, STRAY_FAULTS)
    return result


def oldest_reader(mode):
    """With -a nothing is inherited, and -z has its own records, so those files are in the base's format."""
    return unpatched_base() if {"-a", "-z"} & set(mode.split()) else need("old-perf")["OLD_PERF"]


def verdicts(files, mode=""):
    """Those of our perf and of unpatched perf."""
    return verdict(need("perf")["PERF"], files, mode), verdict(oldest_reader(mode), files, mode)


def run_inherit_stat(variant):
    result = run(Path(workload()).with_name("inherit_stat"), "-r", f"counts.{variant}.are_each_threads_own", check=False)
    return Kselftests(result, [f"{variant}.are_each_threads_own"])


@functools.cache
def run_inherit_sample_read():
    return Kselftests(run(Path(workload()).with_name("inherit_sample_read"), check=False), SELFTEST_CASES)


@pytest.mark.parametrize("case", SELFTEST_CASES)
def test_kselftest_inherit_sample_read(case):
    run_inherit_sample_read().check(case)


def test_kselftest_inherit_stat():
    """The other variants and cases need our kernel patches, so they run in the Alpha guest."""
    run_inherit_stat("sample_read").check("sample_read.are_each_threads_own")


@pytest.mark.parametrize("scenario", ["threads", "forks", "migrate", "reuse", "exec"])
def test_counts_are_exact_in_both_forms_and_from_unpatched_perf(scenario):
    if scenario == "reuse" and (probe := run(workload(), "reuse", 2, 0, check=False)).status != 0:
        pytest.skip(probe.says("cannot create the process").err.strip())
    perf(*RECORD, *CLOCKED, workload(), scenario)
    check_workers(perf)
    check_workers(stock_perf)
    perf(*RECORD, *CLOCKED, RAW, workload(), scenario)
    check_workers(perf)
    stock_perf(*RECORD, "-e", "{cpu-clock/inherit/,page-faults/inherit/}:Su", "-c", 250000, workload(), scenario)
    check_workers(perf)


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode or "default")
def test_unpatched_perf_is_right_or_refuses(mode):
    if not can_record(mode):
        pytest.skip("-a needs root")
    files = record_in_mode(mode)
    assert len(files) == (2 if "--switch-output" in mode else 1)
    assert verdicts(files, mode) == ("right", "refused" if RAW in mode else "right")
    if RAW in mode:
        for file in files:
            perf("inject", "-i", file, "-o", f"converted-{file}")
        assert verdict(oldest_reader(mode), [f"converted-{file}" for file in files], mode) == "right"


def test_a_single_event_is_portable_and_the_header_says_so():
    perf(*RECORD, "-e", "page-faults:Su", "-c", 1, "--running-time", workload(), "threads", 100)
    check_workers(stock_perf, pages=100)
    perf("report", "--header-only").says("^# sample reads +: inherited events, portable form")


def test_a_group_in_which_several_events_sample_is_written_raw():
    perf(*RECORD, "-e", "{cpu-clock/period=250000/,page-faults/period=7/}:Su", workload(), "migrate").says("written raw")
    assert verdicts(["perf.data"]) == ("right", "refused")


def test_a_member_that_samples_is_counted_once():
    """The member's counter is in the leader's samples and in its own."""
    command = [*RECORD, "-c", 250000, "-e", "{cpu-clock/inherit/S,page-faults/inherit,period=100/}:u", workload(), "threads"]
    perf(*command)
    check_workers(perf)
    perf("inject", "-i", "perf.data", "-o", "converted")
    check_workers(stock_perf, "converted")
    stock_perf(*command)
    check_workers(perf)
    # In this scenario the only thread is a worker, so both events take many samples without inheritance.
    stock_perf(*RECORD, "--per-thread", "-c", 250000, "-e", "{cpu-clock:Su,page-faults/period=10/u}", workload(), "after-exec")
    rows = periods(perf(*script()))
    assert rows == periods(stock_perf(*script()))
    assert {row.event for row in rows} == {"cpu-clock", "page-faults"}


def test_inject_makes_one_file_of_a_compressed_folder():
    perf(*RECORD, *CLOCKED, "--threads", "-z", workload(), "threads")
    perf("inject", "-i", "perf.data", "-o", "converted")
    assert check_workers(stock_perf, "converted").err == ""


def test_events_without_reads_can_be_recorded_beside_a_group():
    perf(*RECORD, *CLOCKED, "-e", "major-faults:u", "-e", "minor-faults:u", workload(), "exec")
    check_workers(stock_perf)


def test_the_shares_of_the_cpus_add_up():
    perf(*RECORD, *CLOCKED, "--sample-cpu", RAW, workload(), "migrate")
    cpus = set(re.findall(r"\d+", perf("script", "-F", "cpu").out))
    check_faults([row for cpu in cpus for row in periods(perf(*script(), "-C", int(cpu)))], strays=STRAY_FAULTS)


def test_annotate_has_the_periods_that_script_has():
    perf(*RECORD, *CLOCKED, RAW, workload(), "migrate")
    annotated = re.findall(r"(?m)^ *\d+ +\d+ +(\d+) +:", perf("annotate", "--stdio", "--show-total-period", "-d", "workload").out)
    listed = re.findall(r"(\d+) +page-faults\S* +\w+ \w.*/workload\)", perf("script", "-F", "event,period,ip,sym,dso").out)
    assert sum(map(int, annotated)) == sum(map(int, listed)) > 0


def test_top_follows_new_threads_and_has_each_ones_faults():
    """With -z each screen starts from nothing, so the screens add up."""
    def await_screens(condition):
        deadline = time.monotonic() + 120
        while not condition(text := Path("screens").read_text()):
            assert top.poll() is None and time.monotonic() < deadline, text
            time.sleep(0.05)
        return text

    def rows(text):
        return [Period(comm, 0, int(count), "page-faults")
                for comm, count in re.findall(r"(?m)^ *(\S+) +\d+ +\d+ +(\d+) *\n", text)]

    # perf top processes a batch of samples only when another follows, so the shell stays busy after the workload.
    # The name "done" appears when all the workload's samples have been processed.
    # It can also take one CPU's records before another's older ones, and so mistake a name. Hence all runs on one CPU.
    pinned = "taskset", "-c", str(min(os.sched_getaffinity(0)))
    line = 'read -r _; "$0" threads; printf done >/proc/$$/comm; while :; do :; done'
    with (open("screens", "wb") as screens,
          background(*pinned, "sh", "-c", line, workload(), stdin=subprocess.PIPE, bufsize=0) as shell,
          background("stdbuf", "-oL", need("perf")["PERF"], "top", "--stdio", *CLOCKED, "-p", str(shell.pid), "-z", "-d", "1",
                     "-s", "comm", "--fields", "comm,period", stdin=subprocess.PIPE, stdout=screens) as top):
        await_screens(lambda text: "PerfTop" in text)
        shell.stdin.write(b"\n")
        await_screens(lambda text: "done" in totals(rows(text), "page-faults"))
        top.communicate(b"q\n", 120)
        assert top.returncode == 0
    check_faults(rows(Path("screens").read_text()), strays=STRAY_FAULTS)


def test_lost_records_get_one_warning():
    """perf is stopped while the workload takes 10,000 samples, and its buffer holds fewer than 100."""
    line = 'kill -STOP $PPID; "$0" threads; kill -CONT $PPID'
    perf(*RECORD, "-e", "{page-faults,task-clock}:Su", "-c", 1, "-m", 1, "sh", "-c", line, workload())
    result = perf(*script())
    periods(result)
    assert result.err.count("records were lost, and each") == 1


def test_split_files_of_unpatched_perf_do_not_count_earlier_ones_again():
    stock_perf(*RECORD, "-e", "page-faults:Su", "-c", 1, "-m", "1M", "--switch-output", "sh", "-c", SWITCH_ONCE, workload())
    files = sorted(Path().glob("perf.data*"))
    assert verdict(need("perf")["PERF"], files, "--switch-output") == "right"
    assert [perf(*script(file)).err.count("wrote this file with --switch-output") for file in files] == [0, 1]


def test_report_shows_each_threads_final_faults():
    perf(*RECORD, *CLOCKED, "-s", workload(), "threads")
    check_final_faults(perf("report", "-T"), 1000)


def test_record_warns_about_final_counts_that_it_cannot_keep_apart_exactly_if_the_kernel_gets_them_wrong():
    """perf's probe and the kselftest find the kernel's faults in different ways.

    Omitted counts show in every run of the kselftest. Mixed counts need a switch from the parent directly to a child,
    for which a run has 20 chances. Even if other tasks take half of them, five runs miss it once in 2^100.
    """
    faulty = any(run_inherit_stat("separate").result.status != 0 for _ in range(5))
    for events in "page-faults:u", "page-faults:u,task-clock:u,cpu-clock:u":
        result = perf(*RECORD, "-s", "--overwrite", "-e", events, workload(), "threads")
        assert bool(re.search("WARNING.*the counts of threads", result.err)) == faulty, result.err


def test_on_a_kernel_that_refuses_record_falls_back_and_says_what_is_missing():
    """Only the first thread is counted, and it runs too briefly to be sure of a clock's sample. So each fault is a sample."""
    run("cc", "-shared", "-fPIC", HERE / "old-kernel.c", "-o", "old-kernel.so")
    result = perf(*RECORD, "-e", "{page-faults,task-clock}:Su", "-c", 1, workload(), "threads",
                  env={"LD_PRELOAD": Path("old-kernel.so").absolute()})
    assert result.err.count("created later will be missing") == 1
    assert list(totals(periods(base_perf(*script())), "page-faults")) == ["workload"]
    perf("report", "--header-only").says("^# event").does_not_say("sample reads")


@pytest.mark.parametrize("options", [["-e", "{cpu-clock,page-faults}:u"], [*CLOCKED, "-i", RAW]],
                         ids=["without-reads", "without-inheritance"])
def test_other_recordings_are_written_as_by_unpatched_perf(options):
    perf(*RECORD, "-o", "ours", *options, "true")
    base_perf(*RECORD, "-o", "stock", *(option for option in options if option != RAW), "true")
    assert base_perf("evlist", "-v", "-i", "ours").says("page-faults").out == base_perf("evlist", "-v", "-i", "stock").out
    assert Path("ours").read_bytes()[:48] == Path("stock").read_bytes()[:48]


def test_an_unknown_form_is_refused():
    perf(*RECORD, "--read-values=cooked", "true", check=False).refused("'portable' or 'raw', not 'cooked'")
