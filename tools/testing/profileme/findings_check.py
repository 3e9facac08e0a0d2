# SPDX-License-Identifier: GPL-2.0
"""findings.py TRUTH.csv REPORT.json MMAP_EVENTS: holds a report's findings against the model's truth.

Prints a line of figures, then each fault, and fails if there is one. The true time of an instruction
is the truth's charged_cycles. Figures in a cause are read from its text, as a user reads them.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from truth import Addresses, Totals, Truth, is_user, read_truth

Json = dict[str, Any]

# No figure may be more than this many times the truth.
MOST_EXCESS = 2
# An instruction with this share of the true time must be found.
MUST_FIND = 0.05
# The truth denies a cause that accounts for less than this part of a finding's true time.
LEAST_CAUSE = 0.05
# HRM table 2-1: the cycles from the fetch of an instruction that traps to the next fetch.
TRAP_CYCLES = 13
# "Not slow" is denied above twice the 3 cycles of a load that hits the Dcache (HRM table 2-4).
SLOW_CYCLES = 6

TRAP_COLUMNS = {"unaligned": "unaligned", "dtb-miss": "dtb_misses", "mispredict": "mispredicts",
                "jump-mispredict": "mispredicts", "order-replay": "replays", "replay": "replays",
                "page-fault": "other_traps", "emulated": "other_traps"}


@dataclass
class Verdict:
    faults: list[str]
    findings: int = 0
    wider_findings: int = 0
    must_find: int = 0
    found_without_estimate: int = 0
    greatest_excess: float = 0
    outside_interval: int = 0


def seen_truth(truth: Truth, user_only: bool) -> Truth:
    """An ordinary user's shares are of the time in user mode, which holds no handler."""
    if not user_only:
        return truth
    return {pc: Counter({**row, "charged_cycles": row["charged_cycles"] - row["handler_cycles"], "handler_cycles": 0})
            for pc, row in truth.items() if is_user(pc)}


def sum_of(truth: Truth, pcs: range) -> Totals:
    total: Totals = Counter()
    for pc, row in truth.items():
        if pc in pcs:
            total.update(row)
    return total


def pcs_of(finding: Json, addresses: Addresses) -> range:
    first, last = (addresses.pc(finding.get(key, finding["address"]), finding["image"], finding["mode"])
                   for key in ("address", "last_address"))
    return range(first, last + 1, 4)


def handler_totals(truth: Truth, cause: str) -> Totals:
    """An unaligned trap's handler is so much the longer that an access with both counts as unaligned."""
    total: Totals = Counter()
    for row in truth.values():
        if bool(row["unaligned"]) == (cause == "unaligned"):
            total.update(row)
    total["charged_cycles"] = total["handler_cycles"]
    return total


def cycles_of_cause(cause: str, text: str, exact: Totals) -> float | None:
    """None for a cause that the truth has no cycles for."""
    if cause in ("mispredict", "jump-mispredict"):
        return exact["refetch_cycles"]
    if cause in TRAP_COLUMNS:
        traps = exact[TRAP_COLUMNS[cause]]
        return traps * TRAP_CYCLES + (exact["handler_cycles"] if traps and cause in ("unaligned", "dtb-miss") else 0)
    if cause == "slow-load":
        return exact["bcache_miss_cycles"] + (0 if "from memory" in text else exact["dcache_miss_cycles"])
    return None


def denials(cause: str, text: str, exact: Totals) -> Iterator[str]:
    time, runs = exact["charged_cycles"], max(exact["executions"] + exact["unaligned"], 1)
    cycles = cycles_of_cause(cause, text, exact)
    if cycles is not None and cycles < LEAST_CAUSE * time:
        yield f"it accounts for {cycles / time:.1%} of the time there"
    if cause == "icache-miss" and exact["icache_fills"] < LEAST_CAUSE * runs:
        yield f"it begins an Icache fill in {exact['icache_fills'] / runs:.1%} of its executions"
    if cause == "frequent" and time > SLOW_CYCLES * runs:
        yield f"it takes {time / runs:.1f} cycles each time"
    if cause in ("idle", "spin"):
        yield "the workloads never wait"
    if (each := re.search(r"([\d.]+) cycles each time", text)) and float(each[1]) > MOST_EXCESS * time / runs:
        yield f"it takes {time / runs:.1f} cycles each time"
    if rate := re.search(r"([\d.]+)% of its executions|about every execution", text):
        true_rate = exact[TRAP_COLUMNS[cause]] / runs
        if float(rate[1] or 100) / 100 > min(1, MOST_EXCESS * true_rate):
            yield f"the rate is {true_rate:.1%}"


def rates_over_one(section: Json) -> Iterator[str]:
    for row in section["rows"]:
        for key in ("time", "early", "late", "mispredict", "taken", "dtb", "stall", "icache"):
            if row.get(key) and row[key]["value"] > 1:
                yield f"{row.get('location', row['function'])}: {key} is {row[key]['value']:.1%}"


def shares(truth: Truth) -> dict[int, float]:
    time = sum(row["charged_cycles"] for row in truth.values())
    return {pc: row["charged_cycles"] / time for pc, row in truth.items()}


def judge(whole_truth: Truth, section: Json, addresses: Addresses) -> Verdict:
    user_only = "exclude_kernel" in section["filters"]
    truth = seen_truth(whole_truth, user_only)
    time = sum(row["charged_cycles"] for row in truth.values())
    wider = section.get("wider_findings", [])
    verdict = Verdict(list(rates_over_one(section)), len(section["findings"]), len(wider))

    for finding in section["findings"] + wider:
        name = f"{finding.get('scope', 'instruction')} {finding.get('location', '')}".strip()
        exact = sum_of(truth, pcs_of(finding, addresses)) if "address" in finding else \
            handler_totals(truth, finding["causes"][0]["cause"])
        share = exact["charged_cycles"] / time
        verdict.greatest_excess = max(verdict.greatest_excess, finding["time"] / max(share, 1 / time))
        if finding["time"] > MOST_EXCESS * share:
            verdict.faults.append(f"{name}: claims {finding['time']:.2%} of the time, and has {share:.2%}")
        if "share" in finding:
            verdict.outside_interval += not finding["share"]["low"] <= share <= finding["share"]["high"]
        for cause in finding["causes"]:
            verdict.faults += [f"{name}: says \"{cause['text']}\", but {denial}"
                               for denial in denials(cause["cause"], cause["text"], exact)]

    # An ordinary user, too, must be shown the instructions whose time is mostly a handler's.
    true_shares, whole_shares = shares(truth), shares(whole_truth)
    found = {pcs_of(finding, addresses): finding["few"] for finding in section["findings"]}
    for pc in truth:
        if (share := max(true_shares[pc], whole_shares[pc])) >= MUST_FIND:
            verdict.must_find += 1
            if not any(pc in pcs for pcs in found):
                verdict.faults.append(f"{pc:x} has {share:.1%} of the time, and is not found")
            verdict.found_without_estimate += any(pc in pcs and few for pcs, few in found.items())
            if section.get("flat") and true_shares[pc] >= MUST_FIND:
                verdict.faults.append(f"the profile is called flat, but {pc:x} has {share:.1%} of the time")
    if not section["findings"] and not wider:
        verdict.faults.append("there is no finding at all")
    return verdict


def main(truth: Path, report: Path, mmap_events: Path) -> int:
    (section,) = json.loads(report.read_text())["sections"]
    verdict = judge(read_truth(truth), section, Addresses(mmap_events))
    print(f"{section['samples']} samples; {verdict.findings} findings and {verdict.wider_findings} wider ones, "
          f"at most {verdict.greatest_excess:.2f} times the truth, {verdict.outside_interval} outside their "
          f"intervals; {verdict.must_find} to be found, {verdict.found_without_estimate} of them from few "
          f"samples; {len(verdict.faults)} faults")
    for fault in verdict.faults:
        print(" ", fault)
    return bool(verdict.faults)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
