# SPDX-License-Identifier: GPL-2.0
"""The figures of perf record and perf report on programs whose right answers are known."""

import csv
import math
import re
from pathlib import Path

import pytest

from support import need, perf, run, run_each

# A normal error is beyond this many standard deviations once in 16,000 times.
SIGMAS = 4
PERIOD = 50021
MISS_PERIODS = [1009, 4001, 10007]
RANDOMIZED = ["cycles:pS", "instructions:ppS", "cache-misses:PS", "cpu/cycles/pS", "cpu/cycles,profileme=1/S", "r101:S",
              "cpu/config=0x101/S"]
FIXED = ["cpu/cycles,randomize=0/pS", "cpu/config=0x101,randomize=0/S"]
FILES = {event: event.replace("/", "_") + ".data" for event in RANDOMIZED + FIXED}
MAX_RATE = "/proc/sys/kernel/perf_event_max_sample_rate"
LIFT_LIMITS = f"echo 100000000 >{MAX_RATE} && echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent"
KINDS = ("LOAD", "STORE", "other")


def record(program, commands, *options):
    # The model sums its exact totals by address, so the program is linked away from perf and busybox.
    run(need("alpha-tools")["ALPHA_CROSS"] + "gcc", "-O2", "-Wl,-Ttext-segment=0x140000000", "-o", program,
        Path(__file__).parent / f"data/{program}.c")
    results = run_each("alpha", commands, "--cpus", 1, "--repeatable", *options)
    return {name: result.succeeded() for name, result in results.items()}


@pytest.fixture(scope="module")
def recorded():
    Path("zeros").write_bytes(bytes(1000000))
    return record("page-stride", {
        "whole": f"perf record -o whole.data -e cycles:p -c {PERIOD} sha256sum zeros",
        "throttled": f"echo 5120 >{MAX_RATE} && perf record -o throttled.data -e cycles:p -c {PERIOD} sha256sum zeros",
        "limits": LIFT_LIMITS,
        **{f"misses-{period}": f"perf record -B -o misses-{period}.data -c {period} -e cpu/cycles,trapped/p ./page-stride 1000"
           for period in MISS_PERIODS},
        **{event: f"perf record -B -o {file} -c {PERIOD} -e {event} ./page-stride 400" for event, file in FILES.items()}})


@pytest.fixture(scope="module")
def three_tables():
    record("three-tables", {"record": f"{LIFT_LIMITS} && perf mem record -c 10007 ./three-tables 30"}, "--truth", "truth.csv")


def script(file, fields, *options):
    return perf("script", "-i", file, "-F", fields, *options).out.splitlines()


@pytest.mark.parametrize("period", MISS_PERIODS)
def test_samples_times_period_is_the_number_of_dtb_misses(recorded, period):
    """Each of the 1,024,000 misses is picked with a chance of 1 in `period`, so the count's variance is at most its mean."""
    found = sum("TLB L1 miss" in line for line in script(f"misses-{period}.data", "data_src"))
    expected = 1024000 / period
    print(f"{found} samples of {expected:.0f}")
    assert abs(found - expected) <= SIGMAS * math.sqrt(expected)


def share_at_whole_periods(event):
    """The share of samples that came within PERIOD/64 of a whole number of periods after the last.

    With :S, a sample's period is the counter's advance. A fixed period is off only by one window, a few
    hundred cycles at most. One that varies evenly by PERIOD/16 is that near at most one time in four.
    For 100 samples, a quarter has a deviation of 0.043, and so a half is 5.8 deviations away.
    """
    advances = [int(line) for line in script(FILES[event], "period")]
    assert len(advances) >= 100
    share = sum(abs(math.remainder(advance, PERIOD)) < PERIOD / 64 for advance in advances) / len(advances)
    print(f"{share:.0%} of {len(advances)} samples")
    return share


@pytest.mark.parametrize("event", RANDOMIZED)
def test_the_period_is_randomized_and_the_event_keeps_its_name(recorded, event):
    assert share_at_whole_periods(event) < 0.5
    assert event in perf("evlist", "-i", FILES[event]).out.split()


@pytest.mark.parametrize("event", FIXED)
def test_the_period_is_fixed(recorded, event):
    assert share_at_whole_periods(event) > 0.5


def test_script_prints_cycles_p_as_a_generic_event(recorded):
    perf("script", "-i", "whole.data").says(rf" {PERIOD} +cycles:p: +1200[0-9a-f]+ \S+ \(/bin/busybox\)$")


def test_record_and_both_reports_say_how_many_samples_throttling_cost(recorded):
    """The same program ran with and without a limit, so the difference in samples is what the limit cost.

    The estimate takes its rate from time that includes the interrupts, under 5,000 instructions in 50,000,
    and so is up to 10% low. Its two digits, the last tick and the randomized periods each add up to 5%.
    """
    missing = len(script("whole.data", "tid")) - len(script("throttled.data", "tid"))
    for text in (recorded["throttled"].err, perf("report", "--stdio", "-i", "throttled.data").err,
                 perf("profileme", "report", "--json", "-i", "throttled.data").out):
        said = re.search(r"an estimated (\d+) or more samples.*longer period \(-c\)", text, re.DOTALL)
        assert said, text
        print(f"{said[1]} of {missing}")
        assert 0.75 * missing <= int(said[1]) <= 1.15 * missing


def test_record_does_not_mention_throttling_if_there_was_none(recorded):
    recorded["whole"].says("Captured and wrote").does_not_say("kernel throttled")


def sampled_delays(*options):
    """The kind of instruction and the retire delay of each sample. The kind is in the low bits of perf_mem_data_src."""
    return [({0x02: "LOAD", 0x04: "STORE"}.get(int(words[0], 16) & 0x1F, "other"), int(words[-1]))
            for words in map(str.split, script("perf.data", "data_src,weight", *options))]


def shares(delays):
    return {kind: sum(delay for each, delay in delays if each == kind) / sum(delay for _, delay in delays) for kind in KINDS}


def shares_in_header(report):
    line = re.search(r"^# Retire delay: loads (\S+)%, stores (\S+)%, other instructions (\S+)%", report, re.MULTILINE)
    assert line, report
    return {kind: float(percent) / 100 for kind, percent in zip(KINDS, line.groups())}


@pytest.mark.parametrize("command", ["report --sort mem", "mem report"])
def test_reported_shares_are_those_of_the_recorded_delay(three_tables, command):
    """The header is rounded to 0.1%, and each row to 0.01%."""
    expected = shares(sampled_delays())
    report = perf(*command.split(), "--stdio").out
    rows = re.findall(r"^ +([\d.]+)% .*? (?:(LOAD|STORE)|PFETCH|N/A) +(?:L1 hit|L1 miss|N/A) *(?:\[|$)", report, re.MULTILINE)
    summed = {kind: sum(float(percent) / 100 for percent, each in rows if (each or "other") == kind) for kind in KINDS}
    assert shares_in_header(report) == pytest.approx(expected, abs=0.00051)
    assert summed == pytest.approx(expected, abs=0.000051 * len(rows))


def test_reported_shares_are_the_models(three_tables):
    """A share p is a ratio of sums over samples, with a variance of sum((delay * (is_kind - p))^2) / total^2."""
    code = run(need("alpha-tools")["ALPHA_CROSS"] + "objdump", "-d", "--no-show-raw-insn", "three-tables").out
    kinds = {}
    for address, name, target in re.findall(r"^ +(\w+):\t(\w+)\s*(\w*)", code, re.MULTILINE):
        loads = name.startswith("ld") and name not in ("lda", "ldah") and target != "zero"
        kinds[int(address, 16)] = "LOAD" if loads else "STORE" if name.startswith("st") else "other"
    true = shares([(kinds[int(row["pc"], 16)], int(row["retire_delay"]))
                   for row in csv.DictReader(Path("truth.csv").read_text().splitlines()) if int(row["pc"], 16) in kinds])
    samples = sampled_delays("--dsos", "three-tables")
    reported = shares_in_header(perf(*"report --stdio --sort mem --dsos three-tables --percentage relative".split()).out)
    for kind in ("LOAD", "other"):
        deviation = (math.hypot(*(delay * ((each == kind) - true[kind]) for each, delay in samples))
                     / sum(delay for _, delay in samples))
        print(f"{kind}: {reported[kind]:.3f}, truly {true[kind]:.3f}, deviation {deviation:.3f}")
        assert abs(reported[kind] - true[kind]) <= SIGMAS * deviation
