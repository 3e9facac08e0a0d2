# SPDX-License-Identifier: GPL-2.0
"""Parses perf's output, and compares it with the counts that the kselftests' workload is built to have."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

from support import Result, need, run
from support.commands import Word

HERE = Path(__file__).parent
WORKERS = (1, 2, 3, 4)
FIELDS = "comm,tid,period,event"


class Period(NamedTuple):
    comm: str
    tid: int
    period: int
    event: str


def stock_perf(*words: Word, check: bool = True) -> Result:
    """Unpatched 6.12, which must read the portable form whichever base wrote it."""
    return run(need("old-perf")["OLD_PERF"], *words, check=check)


def unpatched_base() -> str:
    """The base's own release. Only that is sure to read a recording that we leave in the base's format."""
    if need("linux-tree")["LINUX"] == "6.12":
        return need("old-perf")["OLD_PERF"]
    return need("peer-perf:7.3")["PEER_PERF"] or pytest.skip("Debian's perf 7.3 cannot be had")


def base_perf(*words: Word) -> Result:
    return run(unpatched_base(), *words)


def script(file: Word = "perf.data") -> list[Word]:
    """The arguments for which any perf prints what periods() parses."""
    return ["script", "-f", "-G", "-F", FIELDS, "-i", file]


def event_name(text: str) -> str:
    return re.split("[/:]", text)[0]


def periods(result: Result) -> list[Period]:
    """There must be some periods, and none may have wrapped."""
    rows = (f"_{line}".rsplit(None, 3) for line in result.succeeded().out.splitlines() if line)
    found = [Period(comm[1:].strip(), int(tid), int(period), event_name(event)) for comm, tid, period, event in rows]
    assert found and all(row.period < 10**18 for row in found), str(result)
    return found


def totals(rows: list[Period], event: str) -> Counter[str]:
    """The event's total for each task name."""
    sums: Counter[str] = Counter()
    for row in rows:
        if row.event == event:
            sums[row.comm] += row.period
    return sums


def check_faults(rows: list[Period], pages: int = 1000, strays: int = 0, most_others: float = 1700) -> None:
    """Worker N takes N * pages faults. The workers take 800 more as "setup", and a program a few hundred to start."""
    faults = totals(rows, "page-faults")
    extra = [faults.pop(f"w{n}", 0) - n * pages for n in WORKERS]
    assert 0 <= min(extra) and max(extra) <= strays, f"the workers' faults are off by {extra}"
    assert 800 <= faults.total() <= most_others, f"the faults outside the workers are {faults}"


def final_counts(report: Result) -> dict[tuple[int, str], int]:
    """The table at the end of 'perf report -T', by thread id and event."""
    heading, *rows = map(str.split, re.split(r"^#\s+PID", report.says(r"^#\s+PID").out, flags=re.MULTILINE)[1].splitlines())
    return {(int(row[1]), event_name(event)): int(count) for row in rows if row for event, count in zip(heading[1:], row[2:])}


def check_final_faults(report: Result, pages: int) -> None:
    """Each worker also takes 200 faults as "setup", and fewer than 50 for its code and stack."""
    counts = sorted(count for (_, event), count in final_counts(report).items() if event == "page-faults")
    assert all(200 <= count - n * pages < 250 for n, count in zip(WORKERS, counts, strict=True)), counts
