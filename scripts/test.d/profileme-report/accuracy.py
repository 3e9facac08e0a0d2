# SPDX-License-Identifier: GPL-2.0
"""Holds perf profileme report against the EV67 model's exact totals, and those against qemu-user.

accuracy.py estimates TRUTH.csv REPORT.json MMAP_EVENTS PROGRAM
accuracy.py executions TRUTH.csv TRACE
"""

import csv
import json
import math
import re
import sys
from collections import Counter

HOTTEST = 20
# In standard errors. Of the 150 or so figures checked, one passes 4.5 by chance once in 1000 runs.
WORST, WORST_RMS = 4.5, 2.0
RARE_DELAY = 32


def read_truth(path):
    with open(path) as lines:
        return {int(row.pop("pc"), 16): {key: int(count) for key, count in row.items()}
                for row in csv.DictReader(lines)}


def load_biases(path):
    """What to add to an address of each mapped file."""
    mapped = re.findall(r"MMAP2? .*\[(0x\w+)\(\w+\) @ (\w+).*\]: r.x. (\S+)", open(path).read())
    return {image: 0 if int(start, 16) >> 32 == 1 else int(start, 16) - int(offset, 16)
            for start, offset, image in mapped}


def comparisons(exact, row, period, time, user_share):
    """Yields (figure, estimate, true value, standard error). Only time's error needs the report's word."""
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
    share = exact["retire_delay"] / time
    # A long delay that no sample saw is missing from the report's error too, so scale that up.
    seen, error = row["time"]["value"] / user_share, row["time"]["error"] / user_share
    spread = error * math.sqrt(max(1, share / seen)) if seen else 0
    # No delay is less than a cycle. If most of the time went unseen, it may lie in a few cache misses.
    delay = 1 if seen > share / 2 else RARE_DELAY
    yield "time share", seen, share, max(spread, (math.sqrt(exact["retire_delay"] * period * delay) + period / 2) / time)


def estimates(truth_path, report_path, mmap_path, program):
    truth = read_truth(truth_path)
    (section,) = json.load(open(report_path))["sections"]
    biases = load_biases(mmap_path)
    rows = {int(row["address"], 16) + biases.get(row["image"], 0) + (row["mode"] == "pal"): row
            for row in section["rows"]}
    # User code only: the model's totals hold the sampling interrupt's own entry, which no sample can.
    truth = {pc: exact for pc, exact in truth.items() if pc < 1 << 42 and not pc & 1}
    rows = {pc: row for pc, row in rows.items() if row["mode"] == "user"}
    period = sum(exact["fetched"] for exact in truth.values()) / sum(row["samples"] for row in rows.values())
    time = sum(exact["retire_delay"] for exact in truth.values())
    user_share = sum(row["time"]["value"] for row in rows.values())
    # The hottest by time and by executions. No-ops are discarded, and no sample sees them execute.
    user = [pc for pc in truth if not re.match("(u|f)?nop", pc in rows and rows[pc]["instruction"] or "")]
    hottest = set(sorted(user, key=lambda pc: -truth[pc]["executions"])[:HOTTEST])
    # The normal approximation needs a few samples to be expected.
    sampled = [pc for pc in user if truth[pc]["executions"] >= 25 * period]
    hottest |= set(sorted(sampled, key=lambda pc: -truth[pc]["retire_delay"])[:HOTTEST])

    results, faults = {}, []
    for pc in sorted(hottest):
        for figure, estimate, exact, error in comparisons(truth[pc], rows[pc], period, time, user_share):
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
    truth = read_truth(truth_path)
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
