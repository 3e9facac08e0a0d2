# SPDX-License-Identifier: GPL-2.0
"""The findings of perf profileme report against the EV67 model's truth, on Lua and on unaligned accesses.

make bench does the same for three more programs. Documentation/measurements.md has the method.
"""

import copy
import re

import pytest

from findings_check import check_findings
from model_truth import ModelRun
from support import ROOT, need, run, stage_program


@pytest.fixture(scope="module")
def lua():
    return ModelRun(stage_program("lua"))


@pytest.fixture(scope="module")
def unaligned():
    tools = need("alpha-program")
    run(tools["ALPHA_CROSS"] + "gcc", "-O2", "-g", tools["PROGRAM_LDFLAGS"], "-o", "unaligned",
        ROOT / "tools/testing/profileme/data/unaligned.c")
    # The handler has 400 instructions, so only a short period gives each access its 25 or so samples.
    # -D leaves out the program's start. Its time lies in a few loads from memory and in Icache misses, which the
    # retire delay does not show, so it would move the accesses' share by several points.
    return ModelRun(["./unaligned", "36000"], "-c 1000 -D 4")


@pytest.mark.parametrize("workload", ["lua", "unaligned"])
def test_no_finding_is_denied_by_the_truth_and_none_is_missing(request, workload):
    recorded = request.getfixturevalue(workload)
    assert check_findings(recorded, recorded.section) == []


def claim_named_code_as_unnamed(section):
    """Lua has symbols, so the code without any, between its first and last sample, has next to no time."""
    first = section["findings"][0]
    addresses = sorted(row["address"] for row in section["rows"] if row["image"] == first["image"])
    first.update(scope="function", function=None, address=addresses[0], last_address=addresses[-1], time=0.5, causes=[])


@pytest.mark.parametrize("plant, fault", [
    (lambda s: s["findings"][0].update(time=4 * s["findings"][0]["share"]["high"]), "claims .* of the time, and has"),
    (lambda s: s["findings"][0]["causes"][0].update(cause="dtb-miss"), "but it accounts for 0.0%"),
    (lambda s: s["findings"][0]["causes"][0].update(text="It takes 95.1 cycles each time"), "but it takes"),
    (lambda s: s.update(findings=[]), "is not found"),
    (lambda s: s["rows"][0].update(dtb={"value": 1.028}), "dtb is 102.8%"),
    (claim_named_code_as_unnamed, "claims 50.00% of the time, and has"),
], ids=["share", "cause", "cycles", "omission", "rate", "code without symbols"])
def test_the_checker_finds_a_planted_fault(lua, plant, fault):
    section = copy.deepcopy(lua.section)
    plant(section)
    assert re.search(fault, "\n".join(check_findings(lua, section)))


def test_unaligned_accesses_are_charged_all_of_their_handlers_time(unaligned):
    rows = unaligned.truth.values()
    # The next instruction waits only because it is fetched again after the handler. The truth leaves it those cycles.
    accesses = {pc + step for pc, row in unaligned.truth.items() if row["unaligned"] for step in (0, 4)}
    exact = sum(unaligned.truth[pc]["charged_cycles"] for pc in accesses) / sum(row["charged_cycles"] for row in rows)
    charged = sum(finding["share"]["value"] for finding in unaligned.section["findings"]
                  if finding["causes"][0]["cause"] == "unaligned")
    print(f"unaligned accesses are charged {charged:.1%} of the time, and caused {exact:.1%}")
    # Of 11 million cycles, the rest holds 3%. Its short delays give a standard error of 0.3 points, and half a point is
    # in Icache misses and in waits that a run usually misses. The upper bound is that and 5 standard errors. The waits are
    # the exit's, for memory. 0.15 samples are expected to see one; each takes a point off, and four come once in 50,000 runs.
    assert exact >= 0.5 and -0.035 <= charged - exact <= 0.02
