# SPDX-License-Identifier: GPL-2.0
"""Holds perf profileme report against the EV67 model's exact totals, and those against qemu-user.

accuracy.py estimates TRUTH.csv REPORT.json MMAP_EVENTS PROGRAM
accuracy.py executions TRUTH.csv TRACE
"""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

from truth import Addresses, is_user, read_truth

HOTTEST = 20
# In standard errors. Of the 150 or so figures checked, one passes 4.5 by chance once in 1000 runs.
WORST, WORST_RMS = 4.5, 2.0
# The model's load from memory, in cycles.
MEMORY_DELAY = 111


def comparisons(exact, row, period, whole, user_share):
    """Yields (figure, estimate, true value, standard error). Each error follows from the truth alone."""
    runs = exact["executions"] + exact["unaligned"]
    samples = runs / period
    yield "executions", row["executions"]["value"], runs, runs / math.sqrt(samples)
    if exact["mispredicts"] or row["mispredict"]:
        rate = exact["mispredicts"] / runs
        yield "mispredict rate", row["mispredict"]["value"], rate, \
            math.sqrt(rate * (1 - rate) / samples) + 0.5 / samples
    if exact["dtb_misses"] or row["dtb"]:
        rate = exact["dtb_misses"] / runs
        yield "DTB miss rate", row["dtb"]["value"], rate, math.sqrt(rate * (1 + rate) / samples) + 0.5 / samples
    # Each delay d is sampled once in a period and then weighs period * d, so a sum of delays has the
    # variance period * sum(d * d). The rest of the whole is independent of this instruction's part.
    time = whole["retire_delay"]
    share, squares = exact["retire_delay"] / time, exact["squared_retire_delay"]
    variance = period * ((1 - share) ** 2 * squares + share ** 2 * (whole["squared_retire_delay"] - squares))
    # Where long delays are rare the estimate is skewed: one such sample must not count as several errors.
    seen = row["time"]["value"] / user_share
    longest = MEMORY_DELAY if exact["bcache_miss_cycles"] and seen > share else 1
    yield "time share", seen, share, (math.sqrt(variance) + period * longest / WORST) / time


def estimates(truth_path, report_path, mmap_path, program):
    truth = read_truth(Path(truth_path))
    (section,) = json.load(open(report_path))["sections"]
    addresses = Addresses(Path(mmap_path))
    rows = {addresses.pc(row["address"], row["image"], row["mode"]): row for row in section["rows"]}
    # User code only: the model's totals hold the sampling interrupt's own entry, which no sample can.
    truth = {pc: exact for pc, exact in truth.items() if is_user(pc)}
    rows = {pc: row for pc, row in rows.items() if row["mode"] == "user"}
    period = sum(exact["fetched"] for exact in truth.values()) / sum(row["samples"] for row in rows.values())
    whole = {key: sum(exact[key] for exact in truth.values()) for key in ("retire_delay", "squared_retire_delay")}
    time = whole["retire_delay"]
    user_share = sum(row["time"]["value"] for row in rows.values())
    # The hottest by time and by executions. No-ops are discarded, and no sample sees them execute.
    user = [pc for pc in truth if not re.match("(u|f)?nop", pc in rows and rows[pc]["instruction"] or "")]
    hottest = set(sorted(user, key=lambda pc: -truth[pc]["executions"])[:HOTTEST])
    # The normal approximation needs a few samples to be expected.
    sampled = [pc for pc in user if truth[pc]["executions"] >= 25 * period]
    hottest |= set(sorted(sampled, key=lambda pc: -truth[pc]["retire_delay"])[:HOTTEST])

    results, faults = {}, []
    for pc in sorted(hottest):
        for figure, estimate, exact, error in comparisons(truth[pc], rows[pc], period, whole, user_share):
            z = (estimate - exact) / error if error else 0
            results.setdefault(figure, []).append((estimate, exact, z))
            if abs(z) > WORST:
                faults.append(f"{rows[pc]['location']}: {figure} is {estimate:.4g}, not {exact:.4g} ({z:+.1f} errors)")
    print(f"{program}: {section['samples']} samples, {len(hottest)} instructions, against the model's totals")
    for figure, all_three in sorted(results.items()):
        relative = figure == "executions"
        offs = [100 * abs(estimate - exact) / (exact if relative else 1) for estimate, exact, _ in all_three]
        rms = math.sqrt(sum(z * z for *_, z in all_three) / len(all_three))
        unit = "%" if relative else " points"
        greatest = "" if relative else f" (greatest {100 * max(exact for _, exact, _ in all_three):.1f}%)"
        print(f"  {figure:16}{len(offs):3} figures{greatest}, off by {sum(offs) / len(offs):.2f}{unit} on average, "
              f"{max(offs):.2f} at most; in standard errors, rms {rms:.2f}, "
              f"worst {max(abs(z) for *_, z in all_three):.2f}")
        if rms > WORST_RMS and len(all_three) >= 10:
            faults.append(f"{figure} is biased")
    bias = sum(e for e, _, _ in results["executions"]) / sum(t for _, t, _ in results["executions"]) - 1
    cycles = sum(exact["cycles"] for exact in truth.values())
    gap = max(abs(truth[pc]["cycles"] / cycles - truth[pc]["retire_delay"] / time) for pc in hottest)
    print(f"  their executions together are off by {100 * bias:+.2f}%")
    print(f"  the retire delay covers {100 * time / cycles:.0f}% of all cycles; "
          f"a share of one differs from that of the other by {100 * gap:.2f} points at most")
    return faults


def executions(truth_path, trace_path):
    truth = read_truth(Path(truth_path))
    with open(trace_path) as lines:
        traced = Counter(int(line.split("/")[1], 16) for line in lines if line.startswith("Trace"))
    hottest = sorted((pc for pc in truth if pc >> 32 == 1), key=lambda pc: -truth[pc]["executions"])[:200]
    print(f"the model and qemu-user on {len(hottest)} instructions: "
          f"{sum(truth[pc]['executions'] for pc in hottest)} and {sum(traced[pc] for pc in hottest)} executions")
    if len(hottest) < 200:
        return ["the program hardly ran"]
    return [f"{pc:x}: the model counts {truth[pc]['executions']}, qemu-user {traced[pc]}"
            for pc in hottest if truth[pc]["executions"] != traced[pc]]


sys.exit("\n".join({"estimates": estimates, "executions": executions}[sys.argv[1]](*sys.argv[2:])) or None)
