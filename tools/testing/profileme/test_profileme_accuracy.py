# SPDX-License-Identifier: GPL-2.0
"""perf profileme's estimates against the EV67 model's exact totals, and those totals against qemu-user.

Documentation/measurements.md has the method. Run with -s to see its figures.
"""

import math
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from model_truth import ModelRun, is_user, read_truth
from support import ROOT, lab, need, run

# For each program: the rate, and the command with the bytes of libc that it works on.
# Undoing a block of 400 KB takes random steps through 1.6 MB, which is more than the DTB reaches.
WORKLOADS = {"bunzip2": ("-c 4000", "bunzip2 -c input", 400_000), "gzip": ("-F 100000", "gzip -9 -c input", 120_000)}
HOTTEST = 20
# A case checks at most 2 * HOTTEST estimates. A normal error passes 5 standard errors once in 1.7 million,
# so a case fails by chance once in 40,000 runs. That leaves a factor of 4 for the skew of small counts.
WORST = 5
# The root mean square of 10 or more independent normal errors passes 2 less than once in 50,000 runs (chi-squared).
WORST_RMS = 2
# The cycles of the model's load from memory.
MEMORY_DELAY = 111


def comparisons(exact, row, period, whole, user_share):
    """Yields (metric, estimate, true value, standard errors below and above it). No error depends on the report."""
    runs = exact["executions"] + exact["unaligned"]
    samples = runs / period
    yield "executions", row["executions"]["value"], runs, runs / math.sqrt(samples), runs / math.sqrt(samples)
    # A mispredict is one of the executions, which makes its rate binomial. A DTB miss is a sample of its own,
    # which makes its rate a ratio of two Poisson counts. Half a sample is added because counts are whole.
    for metric, column, sign in ("mispredict", "mispredicts", -1), ("dtb", "dtb_misses", 1):
        if exact[column] or row[metric]:
            rate = exact[column] / runs
            error = math.sqrt(rate * (1 + sign * rate) / samples) + 0.5 / samples
            yield metric, row[metric]["value"], rate, error, error
    # Each delay d is sampled once in a period and then weighs period * d, so a sum of delays has the
    # variance period * sum(d * d). The rest of the whole is independent of this instruction's part.
    time = whole["retire_delay"]
    share, squares = exact["retire_delay"] / time, exact["squared_retire_delay"]
    error = math.sqrt(period * ((1 - share) ** 2 * squares + share ** 2 * (whole["squared_retire_delay"] - squares)))
    # Where long delays are rare the estimate is skewed upward, so the upper bound has room for one more of them.
    longest = MEMORY_DELAY if exact["bcache_miss_cycles"] else 1
    yield ("time", row["time"]["value"] / user_share, share,
           (error + period / WORST) / time, (error + period * longest / WORST) / time)


def compare(program):
    """Returns for each metric a list of (location, estimate, true value, difference in standard errors)."""
    rate, command, size = WORKLOADS[program]
    data = Path(need("alpha-root")["ALPHA_ROOT"], "lib/libc.so.6.1").read_bytes()[300_000:][:size]
    Path("input").write_bytes(run("bzip2", stdin=data).stdout if program == "bunzip2" else data)
    recorded = ModelRun(command.split(), rate, "--repeatable --timeout 900")
    # Only user code is compared: the model's totals hold the sampling interrupt's own entry, which no sample can.
    truth = {pc: exact for pc, exact in recorded.truth.items() if is_user(pc)}
    rows = {recorded.pc(row): row for row in recorded.section["rows"] if row["mode"] == "user"}
    # The mean period of a fetched instruction, from perf script: a long period covers more instructions.
    period = sum(p * p for p in recorded.user_periods) / sum(recorded.user_periods)
    whole = {key: sum(exact[key] for exact in truth.values()) for key in ("retire_delay", "squared_retire_delay", "cycles")}
    user_share = sum(row["time"]["value"] for row in rows.values())
    # No-ops are discarded, so no sample sees them execute. The normal approximation needs 25 expected samples.
    sampled = [pc for pc in truth if truth[pc]["executions"] >= 25 * period
               and not re.match("(u|f)?nop", rows[pc]["instruction"] or "")]
    hottest = {pc for key in ("executions", "retire_delay") for pc in sorted(sampled, key=lambda pc: -truth[pc][key])[:HOTTEST]}
    # WORST_RMS needs 10. gzip's inner loop has 17 to 21 instructions, depending on the compiler.
    assert len(hottest) >= 15

    results = defaultdict(list)
    for pc in sorted(hottest):
        for metric, estimate, exact, below, above in comparisons(truth[pc], rows[pc], period, whole, user_share):
            errors = (estimate - exact) / (above if estimate > exact else below)
            results[metric].append((rows[pc]["location"], estimate, exact, errors))
    bias = sum(result[1] for result in results["executions"]) / sum(result[2] for result in results["executions"]) - 1
    gap = max(abs(truth[pc]["cycles"] / whole["cycles"] - truth[pc]["retire_delay"] / whole["retire_delay"]) for pc in hottest)
    print(f"{program}: {recorded.section['samples']} samples, {len(hottest)} instructions, whose executions together are off "
          f"by {bias:+.2%}. The retire delay covers {whole['retire_delay'] / whole['cycles']:.0%} of the model's cycles, and "
          f"shares of the two differ by {gap:.2%} at most.")
    return results


@pytest.fixture(scope="module")
def results():
    return {program: compare(program) for program in WORKLOADS}


@pytest.mark.parametrize("metric", ["executions", "mispredict", "dtb", "time"])
@pytest.mark.parametrize("program", WORKLOADS)
def test_estimates_are_within_their_sampling_error(results, program, metric):
    compared = results[program][metric]
    offs = [abs(estimate - exact) / (exact if metric == "executions" else 1) for _, estimate, exact, _ in compared]
    rms = math.sqrt(sum(errors ** 2 for *_, errors in compared) / len(compared))
    print(f"{program}, {metric}: {len(offs)} figures up to {max(result[2] for result in compared):.3g}, off by "
          f"{sum(offs) / len(offs):.2%} on average and {max(offs):.2%} at most; rms {rms:.2f} standard errors")
    assert [result for result in compared if abs(result[3]) > WORST] == []
    assert rms <= WORST_RMS or len(compared) < 10


@pytest.mark.parametrize("metric", ["mispredict", "dtb"])
def test_some_of_the_compared_instructions_trap(results, metric):
    assert max(exact for _, _, exact, _ in results["bunzip2"][metric]) >= 0.01


def test_the_model_counts_executions_as_qemu_user_does():
    run("bash", "-c", '. "$0/scripts/lib/common.sh"; install_packages alpha-user', ROOT)
    root = need("alpha-root")["ALPHA_ROOT"]
    Path("small").write_bytes((ROOT / "COPYING").read_bytes()[:6000])
    lab("alpha", "--cpus", 1, "--repeatable", "--truth", "truth.csv", "--",
        *"perf profileme record -q -o perf.data -c 20000 -- gzip -9 -k small".split())
    stepwise = "-one-insn-per-tb" if "-one-insn-per-tb" in run("qemu-alpha", "-h").out else "-singlestep"
    run("qemu-alpha", "-L", root, stepwise, "-d", "exec,nochain", "-dfilter", "0x120000000+0x1000000", "-D", "trace",
        f"{root}/bin/busybox", "gzip", "-9", "-kf", "small")
    with open("trace") as lines:
        traced = Counter(int(line.split("/")[1], 16) for line in lines if line.startswith("Trace"))
    hottest = dict(Counter({pc: exact["executions"] for pc, exact in read_truth().items() if pc >> 32 == 1}).most_common(200))
    print(f"the model counts {sum(hottest.values())} executions of {len(hottest)} instructions")
    assert len(hottest) == 200 and hottest == {pc: traced[pc] for pc in hottest}
