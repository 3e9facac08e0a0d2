# SPDX-License-Identifier: GPL-2.0
"""Checks a report's findings against the EV67 model's truth. For make bench, it runs on the programs that it is given.

The true time of an instruction is the truth's charged_cycles. Figures in a cause are read from its text, as a
user reads them.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator

from model_truth import Json, ModelRun, Totals, Truth, is_user
from support import stage_program

# No figure may be more than this many times the truth. The report shows an estimate only if its lower limit is at
# least half of it, so a fault needs a lower limit above the truth. For a true share p, the interval allows that a
# chance of p / 40, and it also takes twice the expected samples: under 1 in 10,000 from 20 expected samples on.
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


def seen_truth(truth: Truth, user_only: bool) -> Truth:
    """An ordinary user's shares are of the time in user mode, which holds no handler."""
    if not user_only:
        return truth
    return {pc: Counter({**row, "charged_cycles": row["charged_cycles"] - row["handler_cycles"], "handler_cycles": 0})
            for pc, row in truth.items() if is_user(pc)}


def pcs_of(finding: Json, recorded: ModelRun) -> set[int]:
    pcs = set(range(recorded.pc(finding), recorded.pc(finding, "last_address") + 1, 4))
    # Code without symbols lies between named functions, whose time is not its own.
    if finding["scope"] == "function" and not finding["function"] and finding["image"] in recorded.biases:
        return pcs - recorded.named_pcs(finding["image"])
    return pcs


def sum_of(truth: Truth, pcs: set[int]) -> Totals:
    total: Totals = Counter()
    for pc in pcs & truth.keys():
        total.update(truth[pc])
    return total


def handler_totals(truth: Truth, cause: str) -> Totals:
    """An access with both kinds of trap counts as unaligned, since that handler is far longer."""
    total = sum_of(truth, {pc for pc, row in truth.items() if bool(row["unaligned"]) == (cause == "unaligned")})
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
    time, runs = max(exact["charged_cycles"], 1), max(exact["executions"] + exact["unaligned"], 1)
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


def check_findings(recorded: ModelRun, section: Json) -> list[str]:
    """Prints a line of figures, and returns the faults of the report's section."""
    truth = seen_truth(recorded.truth, "exclude_kernel" in section["filters"])
    time = sum(row["charged_cycles"] for row in truth.values())
    narrow, wider = section["findings"], section["wider_findings"]
    faults = list(rates_over_one(section)) + ([] if narrow + wider else ["there is no finding at all"])
    greatest_excess = outside_interval = from_few = 0

    for finding in narrow + wider:
        name = f"{finding['scope']} {finding.get('location', '')}".strip()
        exact = sum_of(truth, pcs_of(finding, recorded)) if "address" in finding else \
            handler_totals(truth, finding["causes"][0]["cause"])
        share = exact["charged_cycles"] / time
        greatest_excess = max(greatest_excess, finding["time"] / max(share, 1 / time))
        if finding["time"] > MOST_EXCESS * share:
            faults.append(f"{name}: claims {finding['time']:.2%} of the time, and has {share:.2%}")
        outside_interval += not finding["share"]["low"] <= share <= finding["share"]["high"]
        faults += [f"{name}: says \"{cause['text']}\", but {denial}"
                   for cause in finding["causes"] for denial in denials(cause["cause"], cause["text"], exact)]

    # An ordinary user, too, must be shown the instructions whose time is mostly a handler's.
    true_shares, whole_shares = shares(truth), shares(recorded.truth)
    found = {pc: finding for finding in narrow for pc in pcs_of(finding, recorded)}
    must_find = {pc: share for pc in truth if (share := max(true_shares[pc], whole_shares[pc])) >= MUST_FIND}
    for pc, share in must_find.items():
        if pc in found:
            from_few += found[pc]["few"]
        else:
            faults.append(f"{pc:x} has {share:.1%} of the time, and is not found")
        if section["flat"] and true_shares[pc] >= MUST_FIND:
            faults.append(f"the profile is called flat, but {pc:x} has {share:.1%} of the time")
    print(f"{section['samples']} samples; {len(narrow)} findings and {len(wider)} wider ones, at most {greatest_excess:.2f} "
          f"times the truth, {outside_interval} outside their intervals; {len(must_find)} to be found, {from_few} of them "
          f"from few samples; {len(faults)} faults", *faults, sep="\n  ")
    return faults


def main(programs: list[str]) -> str | None:
    wrong = 0
    for program in programs:
        command = stage_program(program)
        for options in "seed=1", "seed=2", "seed=3", "seed=4 --user":
            recorded = ModelRun(command, lab_options=f"--model {options}")
            print(f"{program:9}{options:14}", end="")
            wrong += bool(check_findings(recorded, recorded.section))
    return f"{wrong} reports have a fault" if wrong else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
