# SPDX-License-Identifier: GPL-2.0
"""--by-time, the time by cause, --data and diff, on the emulated Alpha and against the EV67 model's truth.

Run with -s to see the figures.
"""

import json
import math
import os
import re
from collections import Counter

import pytest

from model_truth import ModelRun
from support import ROOT, need, perf, run

PERIOD = 3000
# A normal error passes 5 standard errors once in 1.7 million. The rest is room for the skew of small counts.
WORST = 5
# PAL_BASE is a multiple of 0x8000, and these are the entry slots of DTB misses (HRM table 6-8).
DTB_HANDLER = [*range(0x100, 0x200), *range(0x300, 0x380)]


def record(name, *arguments, seed=1):
    """Returns the run, and a function that runs perf on its recording."""
    tools = need("alpha-program")
    run(tools["ALPHA_CROSS"] + "gcc", "-O2", "-g", tools["PROGRAM_LDFLAGS"], "-o", name,
        ROOT / f"tools/testing/profileme/data/{name}.c")
    recorded = ModelRun([f"./{name}", *arguments], f"-c {PERIOD}", f"--model seed={seed}")
    os.rename("perf.data", f"{name}{seed}.data")
    return recorded, lambda *words: perf("--buildid-dir", "symbols", *words, "-i", f"{name}{seed}.data")


@pytest.fixture(scope="module")
def faults():
    return record("faults")


@pytest.fixture(scope="module")
def tables():
    return record("three-tables", "40")


def true_time(truth, pcs):
    """The retire delay of some instructions, with their part of the DTB miss handler's, and its estimate's variance.

    Each delay d is sampled once in a period and then weighs period * d, so a sum has the variance period * sum(d * d).
    The handler's time is divided by the samples of misses, which adds the binomial variance of their share.
    """
    own, handler = Counter(), Counter()
    for pc, row in truth.items():
        own.update(row if pc in pcs else {})
        handler.update(row if pc & 1 and pc % 0x8000 in DTB_HANDLER else {})
    misses = sum(row["dtb_misses"] for pc, row in truth.items() if not pc & 1)
    part = own["dtb_misses"] / misses
    return (own["retire_delay"] + part * handler["retire_delay"],
            PERIOD * (own["squared_retire_delay"] + part * handler["squared_retire_delay"] +
                      handler["retire_delay"] ** 2 * part * (1 - part) / misses))


def check_shares(truth, groups, shown):
    """`groups` has the PCs for each name, and `shown` the weight that perf gave it."""
    exact = {name: true_time(truth, pcs) for name, pcs in groups.items()}
    whole, whole_variance = map(sum, zip(*exact.values()))
    for name, (cycles, variance) in exact.items():
        share, estimate = cycles / whole, shown[name] / sum(shown[other] for other in groups)
        error = math.sqrt((1 - share) ** 2 * variance + share ** 2 * (whole_variance - variance)) / whole
        print(f"{name}: {estimate:.1%} for a true {share:.1%}, with a standard error of {error:.1%}")
        assert abs(estimate - share) <= WORST * error, name


def pcs_of(recorded, function):
    addresses = [recorded.pc(row) for row in recorded.section["rows"] if row["function"] == function]
    return set(range(min(addresses), max(addresses) + 1))


def test_report_by_time_gives_each_function_its_share_and_without_it_does_not(faults):
    recorded, read = faults
    groups = {name: pcs_of(recorded, name) for name in ("stride", "coin", "dispatch", "divide")}
    by_time, by_fetch = ({name: int(period) for period, name in re.findall(
        r"^ *(\d+) +\[\.\] (\w+)", read("report", "--stdio", "-F", "period,sym", *option).out, re.MULTILINE)}
        for option in (["--by-time"], []))
    check_shares(recorded.truth, groups, by_time)
    with pytest.raises(AssertionError):
        check_shares(recorded.truth, groups, by_fetch)


def test_the_file_from_inject_finds_its_programs_by_build_id(faults):
    _, read = faults
    read("inject", "--by-time", "-o", "time.data")
    listed, recorded = perf("buildid-list", "-i", "time.data").says(" /.*/faults$").out, read("buildid-list").out
    if need()["LINUX"] == "6.12":
        assert listed == recorded
    else:
        # 7.3 lists only the files that have a sample, and samples without a delay are gone.
        # It names the kernel by its copy in the cache, if there is one.
        assert set(listed.split()[::2]) <= set(recorded.split()[::2])


def test_annotate_by_time_gives_the_load_its_share(tables):
    recorded, read = tables
    (load,) = (pc for pc in pcs_of(recorded, "probe") if recorded.truth.get(pc, Counter())["dtb_misses"] > 100_000)
    percent = float(re.search(rf"([\d.]+) +: +{load:x}:", read("annotate", "--by-time", "--stdio", "probe").out)[1])
    check_shares(recorded.truth, {"the load": {load}, "the rest": pcs_of(recorded, "probe") - {load}},
                 {"the load": percent, "the rest": 100 - percent})


def test_the_time_by_cause_agrees_with_the_truth(faults):
    recorded, _ = faults
    causes = {cause["cause"]: cause for cause in recorded.section["time_by_cause"]}
    rows = recorded.truth.values()
    whole = sum(row["charged_cycles"] for row in rows)
    exact = {"unaligned": sum(row["charged_cycles"] for row in rows if row["unaligned"]),
             "dtb-miss": sum(row["handler_cycles"] + 13 * row["dtb_misses"] for row in rows if not row["unaligned"]),
             "mispredict": sum(row["refetch_cycles"] for row in rows),
             "divide": sum(recorded.truth[pc]["charged_cycles"] for pc in pcs_of(recorded, "divide") & recorded.truth.keys())}
    for key, cycles in exact.items():
        share, estimate = cycles / whole, causes[key]["share"]["value"]
        print(f"{key}: {estimate:.1%} for a true {share:.1%}")
        # Each rests on 60 samples or more, which gives 13%. The factor is that which findings_check.py allows a finding.
        assert share / 2 < estimate < share * 2, key


def test_the_report_names_the_heap_table(tables):
    _, read = tables
    (section,) = json.loads(read("profileme", "report", "--data", "--json").out)["sections"]
    data = section["data"]
    first = data["regions"][0]
    print(f"{first['dtb_miss_samples']} of {data['dtb_miss_samples']} samples of misses are in the heap table")
    # The kernel may join the table's mapping to the .bss of libc, which is far smaller.
    assert first["kind"] == "anonymous" and 16 << 20 <= first["size"] < 17 << 20
    # The table takes 375,000 misses, or 125 samples, and all the rest of the run fewer than a tenth of that.
    assert first["dtb_miss_samples"] >= 0.75 * data["dtb_miss_samples"]
    first_finding = " ".join(read("profileme", "report").out.split("\n1. ")[1].split("\n\n")[0].split())
    # 3 in 4 reads of the heap table go to memory: 100 samples, of 36 cycles or more. The Bcache serves 130, of at most 13.
    # So memory has over 68% of the long waits, with a standard error below 3%, and 57% is enough to prove half.
    assert re.search(r"probe\+.* ldq .*The data probably comes from memory", first_finding)
    # DTB misses are 13% of the load's time, and a cause is given only once 10% is proven, so a run may leave them out.
    assert ("It misses the DTB" in first_finding) == \
        bool(re.search(r"The data is a heap block or other anonymous mapping, 16\.\d MB at 0x", first_finding))
    read("profileme", "report", "--data").says(r"^[\d.]+% of the \d+ samples of loads and stores have an address")


def test_two_runs_of_one_program_do_not_differ(tables):
    record("three-tables", "40", seed=2)
    same = json.loads(perf("--buildid-dir", "symbols", "profileme", "diff", "--json", "three-tables1.data",
                           "three-tables2.data").out)
    assert same["cycles"]["old"] != same["cycles"]["new"]
    # The comparison's risk of 1% is a bound, since each of its tests adds a sample against the difference.
    assert not same["differs"], same
