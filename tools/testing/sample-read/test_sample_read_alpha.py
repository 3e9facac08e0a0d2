# SPDX-License-Identifier: GPL-2.0
"""Recording on our Linux 6.12 in the Alpha guest: software events, and the model's two counters."""

import shutil
from pathlib import Path

import pytest

from sample_read_checks import (WORKERS, base_perf, check_faults, check_final_faults, final_counts, periods, script,
                                stock_perf, totals)
from support import Kselftests, kselftest_cases, need, run_each

SCENARIOS = ["threads", "forks", "migrate", "reuse", "exec"]
SELFTESTS = {name: kselftest_cases(f"perf_events/sample_read/{name}.c") for name in ("inherit_sample_read", "inherit_stat")}
LOOPS = 1000000
PERIOD = 20000
COUNTERS = f"-e '{{cycles,instructions}}:S' -c {PERIOD}"

# On counted time a CPU that waits for another runs up instructions, so counters are recorded on one CPU where possible.
ONE_CPU = {f"counters-{name}": f"{COUNTERS} ./workload {name} 0 0 {LOOPS}" for name in SCENARIOS if name != "migrate"} | {
    "counters-raw": f"{COUNTERS} --read-values=raw ./workload exec 0 0 {LOOPS}",
    "multiplexed": "-e '{cycles/name=c1/,instructions/name=i1/}:S' -e '{cycles/name=c2/,instructions/name=i2/}:S' "
                   f"-c {PERIOD} -s ./workload threads 0 0 {4 * LOOPS}"}
TWO_CPUS = {f"faults-{name}": f"-e '{{page-faults,task-clock}}:Su' -c 1 -m 1M ./workload {name} 100 0" for name in SCENARIOS} | {
    "counters-migrate": f"{COUNTERS} ./workload migrate 0 0 {4 * LOOPS}",
    "stat-group": "-s -e '{page-faults,task-clock,cpu-clock}:Su' -c 50 ./workload threads 100 0",
    "stat-separate": "-s -e page-faults/period=50/u,task-clock:u,cpu-clock:u -c 1000000 ./workload threads 100 0"}


def boot(cpus, recordings, commands):
    """Makes each recording NAME.data, and reads it with the guest's perf."""
    selftests = need(f"sample-read-selftests:alpha:CC={need('alpha-tools')['ALPHA_CROSS']}gcc")["SELFTESTS"]
    for name in "workload", *SELFTESTS:
        shutil.copy(Path(selftests, name), ".")
    # A throttled leader would leave long stretches without a sample.
    commands["unthrottle"] = "echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent"
    for name, options in recordings.items():
        file = f"/tmp/{name}.data"
        commands[name] = (f"perf record -N -B --no-bpf-event -o {file} {options} && cp {file} . && "
                          f"perf {' '.join(script(file))}")
        if "-s " in options:
            commands[f"{name}-threads"] = f"perf report -T -s comm -i {file}"
    results = run_each("alpha", commands, "--repeatable", "--cpus", cpus)
    results["unthrottle"].succeeded()
    return results


@pytest.fixture(scope="module")
def guest():
    return boot(1, ONE_CPU, {}) | boot(2, TWO_CPUS, {name: f"./{name}" for name in SELFTESTS})


def recorded(guest, name, reader=stock_perf):
    """The periods of a recording that was made with no warning, and in which unpatched perf finds the same."""
    rows = periods(guest[name])
    assert [line for line in guest[name].err.splitlines() if not line.startswith("[ perf record")] == []
    assert rows == periods(reader(*script(f"{name}.data")))
    return rows


def final_report(guest, name):
    assert guest[f"{name}-threads"].succeeded().err == ""
    return guest[f"{name}-threads"]


def check_instructions(counts, loops):
    """Worker N runs 2 * N * loops instructions under its name, in two halves, at one instruction a cycle.

    The bounds are those of the smallest worker, which lasts 100 periods. What a half runs after its last sample goes
    to the next name, which takes away at most 2 periods in all: 2%. A half's first sample also has what ran before
    it, which is at most 2 periods each: 4%. The counters see the kernel too. Timer ticks add 1%, and the way into and
    out of a sample's interrupt is under 600 instructions: 3%.
    """
    shares = [counts[f"w{n}"] / (2 * n * loops) for n in WORKERS]
    assert 0.98 <= min(shares) and max(shares) <= 1.08, shares


@pytest.mark.parametrize("program, case", [(program, case) for program, cases in SELFTESTS.items() for case in cases])
def test_kselftest(guest, program, case):
    Kselftests(guest[program], SELFTESTS[program]).check(case)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_page_faults_are_exact(guest, scenario):
    check_faults(recorded(guest, f"faults-{scenario}"), 100)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_group_of_counters_gives_each_workers_instructions(guest, scenario):
    rows = recorded(guest, f"counters-{scenario}")
    # With two CPUs, a first sample may also hold a wait for the other, with interrupts off. Such waits have
    # taken up to 4 periods, so that workload is four times as long, which leaves each first sample 8.
    check_instructions(totals(rows, "instructions"), LOOPS * (4 if scenario == "migrate" else 1))
    if scenario != "migrate":
        # The leader overflows after each period, and the interrupt comes a little later.
        cycles = [row.period for row in rows if row.event == "cycles" and row.comm in ("w1", "w2", "w3", "w4")]
        assert PERIOD / 4 <= min(cycles) and max(cycles) <= 2 * PERIOD


def test_raw_counters_are_read_in_the_guest_and_refused_by_unpatched_perf(guest):
    check_instructions(totals(periods(guest["counters-raw"]), "instructions"), LOOPS)
    stock_perf(*script("counters-raw.data"), check=False).refused("incompatible file format")


def test_multiplexed_groups_share_each_workers_instructions(guest):
    """The two groups take turns on the two counters, so between them they see every instruction once."""
    rows = recorded(guest, "multiplexed")
    first, second = totals(rows, "i1"), totals(rows, "i2")
    check_instructions(first + second, 4 * LOOPS)
    # A worker lives for only a few turns. Over all workers, each group sees at least a tenth of the 80 * LOOPS instructions.
    for counts in first, second:
        assert sum(counts[f"w{n}"] for n in WORKERS) >= 8 * LOOPS
    # A final count also has the thread's set-up, which the samples under that name account for.
    final = final_counts(final_report(guest, "multiplexed"))
    tids = {row.comm: row.tid for row in rows}
    setup = [row for row in rows if row.comm in ("setup", "workload") and row.event in ("i1", "i2")]
    check_instructions({comm: final[tid, "i1"] + final[tid, "i2"] - sum(row.period for row in setup if row.tid == tid)
                        for comm, tid in tids.items() if comm in ("w1", "w2", "w3", "w4")}, 4 * LOOPS)


@pytest.mark.parametrize("name", ["stat-group", "stat-separate"])
def test_report_shows_each_threads_final_faults_with_no_warning(guest, name):
    recorded(guest, name, base_perf)
    check_final_faults(final_report(guest, name), 100)
