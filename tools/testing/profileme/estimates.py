# SPDX-License-Identifier: GPL-2.0
"""estimates.py PERF CHECK ARGUMENT...: holds perf's figures against answers that are known otherwise."""

import csv
import math
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

# A normal error is beyond this many standard deviations once in 16,000 times.
SIGMAS = 4
# The low bits of perf_mem_data_src.
OPERATIONS = {0x02: "LOAD", 0x04: "STORE"}


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def script(perf: str, data: str, fields: str, *options: str) -> list[list[str]]:
    return [line.split() for line in run(perf, "script", "-i", data, "-F", fields, *options).stdout.splitlines()]


def finds_misses(perf: str, data: str, period: str, misses: str) -> None:
    """Each miss is picked with a chance of 1 in `period`, so the count's variance is at most its mean."""
    sources = run(perf, "script", "-i", data, "-F", "data_src").stdout
    found = sources.count("TLB L1 miss")
    expected = int(misses) / int(period)
    print(f"{found} samples of {expected:.0f}")
    assert abs(found - expected) <= SIGMAS * math.sqrt(expected)


def on_the_beat(perf: str, data: str, period: int) -> float:
    """The share of samples that came within period/64 of a whole number of periods after the last.

    With :S, a sample's period is the counter's advance. A fixed period is off only by one window, a few
    hundred cycles at most. One that varies evenly by period/16 is that near at most one time in four.
    """
    advances = [int(words[0]) for words in script(perf, data, "period")]
    # For 100 samples, a quarter has a deviation of 0.043, and so a half is 5.8 deviations away.
    assert len(advances) >= 100, advances
    share = sum(abs(math.remainder(advance, period)) < period / 64 for advance in advances) / len(advances)
    print(f"{share:.0%} of {len(advances)} samples")
    return share


def periods_vary(perf: str, data: str, event: str, period: str) -> None:
    assert on_the_beat(perf, data, int(period)) < 0.5
    assert event in run(perf, "evlist", "-i", data).stdout.split()


def period_is_fixed(perf: str, data: str, period: str) -> None:
    assert on_the_beat(perf, data, int(period)) > 0.5


def throttling_is_estimated(perf: str, whole: str, throttled: str, record_log: str) -> None:
    """The same program ran with and without a limit, so the difference in samples is what the limit cost.

    The estimate takes its rate from time that includes the interrupts, under 5,000 instructions in 50,000,
    and so is up to 10% low. Its two digits, the last tick and the randomised periods each add up to 5%.
    """
    missing = len(script(perf, whole, "tid")) - len(script(perf, throttled, "tid"))
    texts = (Path(record_log).read_text(), run(perf, "report", "--stdio", "-i", throttled).stderr,
             run(perf, "profileme", "report", "--json", "-i", throttled).stdout)
    for text in texts:
        said = re.search(r"an estimated (\d+) or more samples.*longer period \(-c\)", text, re.S)
        assert said, text
        print(f"{said[1]} of {missing}")
        assert 0.75 * missing <= int(said[1]) <= 1.15 * missing


def delays(perf: str, data: str, *options: str) -> list[tuple[str, int]]:
    return [(OPERATIONS.get(int(words[0], 16) & 0x1F, "other"), int(words[-1]))
            for words in script(perf, data, "data_src,weight", *options)]


def shares(weights: list[tuple[str, int]]) -> dict[str, float]:
    total = sum(weight for _, weight in weights)
    return {kind: sum(weight for each, weight in weights if each == kind) / total
            for kind in ("LOAD", "STORE", "other")}


def split_of(report: str) -> dict[str, float]:
    line = re.search(r"^# Retire delay: loads (\S+)%, stores (\S+)%, other instructions (\S+)%", report, re.M)
    assert line, report
    return {kind: float(percent) / 100 for kind, percent in zip(("LOAD", "STORE", "other"), line.groups())}


def shares_are_recorded(perf: str, data: str) -> None:
    recorded = shares(delays(perf, data))
    print(recorded)
    for command in (("report", "--sort", "mem"), ("mem", "report")):
        report = run(perf, *command, "--stdio", "-i", data).stdout
        rows = re.findall(r"^ +([\d.]+)% .*? (LOAD|STORE|PFETCH|N/A) +(?:L1 hit|L1 miss|N/A) *(?:\[|$)", report, re.M)
        summed: Counter[str] = Counter()
        for percent, operation in rows:
            summed[operation if operation in recorded else "other"] += float(percent) / 100
        # The opening line is rounded to 0.1%, and each row to 0.01%.
        for kind, share in recorded.items():
            assert abs(split_of(report)[kind] - share) <= 0.00051, report
            assert abs(summed[kind] - share) <= 0.000051 * len(rows), (kind, summed, report)


def shares_are_true(perf: str, data: str, truth: str, program: str, objdump: str) -> None:
    """A share p is a ratio of sums over samples, with a variance of sum((weight * (is_kind - p))^2) / total^2."""
    kinds = {}
    for address, name, target in re.findall(r"^ +(\w+):\t(\w+)\s*(\w*)", run(objdump, "-d", "--no-show-raw-insn", program).stdout, re.M):
        loads = name.startswith("ld") and name not in ("lda", "ldah") and target != "zero"
        kinds[int(address, 16)] = "LOAD" if loads else "STORE" if name.startswith("st") else "other"
    with open(truth) as rows:
        true = shares([(kinds[int(row["pc"], 16)], int(row["retire_delay"]))
                       for row in csv.DictReader(rows) if int(row["pc"], 16) in kinds])
    samples = delays(perf, data, "--dsos", program)
    reported = split_of(run(perf, "report", "--stdio", "-i", data, "--sort", "mem", "--dsos", program,
                            "--percentage", "relative").stdout)
    for kind in ("LOAD", "other"):
        deviation = (math.hypot(*(weight * ((each == kind) - true[kind]) for each, weight in samples))
                     / sum(weight for _, weight in samples))
        print(f"{kind}: {reported[kind]:.3f}, truly {true[kind]:.3f}, deviation {deviation:.3f}")
        assert abs(reported[kind] - true[kind]) <= SIGMAS * deviation


if __name__ == "__main__":
    globals()[sys.argv[2]](sys.argv[1], *sys.argv[3:])
