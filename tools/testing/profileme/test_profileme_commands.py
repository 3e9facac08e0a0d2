# SPDX-License-Identifier: GPL-2.0
"""perf profileme, mem, list and annotate on the emulated Alpha, and its recordings on this machine."""

import json
import re
import shutil
from pathlib import Path

import pytest

from model_truth import UNTHROTTLE
from support import ROOT, lab, need, perf, run, run_each

PMU = "/sys/bus/event_source/devices/cpu"
COMMANDS = {
    "unthrottle": UNTHROTTLE,
    "record": "perf --buildid-dir symbols profileme record -o perf.data -g -c 3000 -- ./faults",
    "functions": "perf profileme report -i perf.data --top 0",
    "instructions": "perf profileme report -i perf.data --pc --symbol stride",
    "annotate": "perf annotate -i perf.data --stdio2 coin",
    "record precise": "perf record -e cycles:p -c 20000 -o precise.data ./faults",
    "precise": "perf profileme report -i precise.data",
    "record mem": "perf mem record -c 3000 -o mem.data ./faults",
    "mem": "perf mem report -i mem.data --stdio --sort op,tlb,sym",
    "mem default": "perf mem report -i mem.data --stdio",
    "mem events": "perf mem record -v -e list",
    "mem loads": "perf mem -t load record true",
    "list": "perf list >list && cat list",
    "list names": "perf list --raw-dump pmu",
    "formats": f"ls {PMU}/format",
    "events": f"ls {PMU}/events",
    "examples": "set -e; for example in $(grep -o '^  cpu/[a-z0-9=,]*/$' list); do "
                "perf record -q -e $example -o example.data true; echo $example; done",
}
# The fault that data/faults.c plants in each function.
CAUSES = {"stride": "dtb-miss", "coin": "mispredict", "dispatch": "jump-mispredict", "misaligned": "unaligned",
          "divide": "divide"}


@pytest.fixture(scope="module")
def program():
    run(need("alpha-tools")["ALPHA_CROSS"] + "gcc", "-O2", "-g", "-o", "built", ROOT / "tools/testing/profileme/data/faults.c")
    return Path("built").resolve()


@pytest.fixture(scope="module")
def guest(program):
    shutil.copy(program, "faults")
    results = run_each("alpha", COMMANDS, "--cpus", 1, "--repeatable", "--timeout", 900)
    # From here on, this machine can find the program only in the folder of symbols.
    Path("faults").unlink()
    return results


@pytest.fixture
def host(guest):
    return lambda *words, data="perf.data": perf("--buildid-dir", "symbols", *words, "-i", data)


def test_the_guest_runs_the_commands(guest):
    for name in guest.keys() - {"mem loads"}:
        guest[name].succeeded()


def test_the_report_works_on_the_alpha(guest):
    guest["functions"].says(r" PAL DTB miss +\[PALcode\]", r" do_entUnaUser +\[kernel")
    guest["instructions"].says(r"stride\+0x\w+ +ldq .* dtb-miss=\d+")
    guest["precise"].says("kept only retired instructions")


def test_annotate_works_on_an_alpha_without_objdump(guest):
    guest["annotate"].says("→ bsr +next")


@pytest.mark.parametrize("function", CAUSES)
def test_a_planted_fault_is_the_first_cause_of_the_first_finding(host, function):
    (section,) = json.loads(host("profileme", "report", "--json", "--symbol", function).out)["sections"]
    # The closest rival is the branch that closes coin's loop: 1 cycle a toss against 1.75, from some 470 samples each,
    # which is over 5 standard errors. misaligned has the fewest samples: under 4 of 17 come once in 20,000 runs.
    assert section["findings"][0]["causes"][0]["cause"] == CAUSES[function], section["findings"]


def test_the_alpha_and_this_machine_report_the_same_figures(guest, host):
    here, there = ([line.split() for line in result.out.splitlines() if re.search(f" ({'|'.join(CAUSES)}) +faults", line)]
                   for result in (host("profileme", "report", "--top", 0), guest["functions"]))
    assert here == there and len(here) == len(CAUSES)


def test_the_folder_of_symbols_gives_source_lines_kernel_symbols_annotation_and_backtraces(host):
    host("profileme", "report", "--pc", "--symbol", "stride").says(r"ldq .* faults\.c:\d+ ")
    host("report", "--stdio", "--no-children", "-g", "none").says(r"\[k\] do_entUnaUser")
    host("annotate", "--stdio2", "stride").says("↑ b(eq|ne) ")
    host("script", "-F", "ip,sym").says(r" coin\n\s*\w+ main$")


def test_vmlinux_gives_the_kernels_instructions(host):
    kernel = need("alpha-kernel")["ALPHA_KERNEL"]
    host("profileme", "report", "--pc", "-k", kernel, "--symbol", "do_entUnaUser").says(r"do_entUnaUser\+0x\w+ +ldq_u ")
    host("annotate", "--stdio2", "-k", kernel, "do_entUnaUser").says(" ldq_u ")


def test_perf_mem_shows_dtb_hits_and_misses(guest):
    guest["mem"].says(r"LOAD +L1 hit +\[\.\] stride", r"LOAD +L1 miss +\[\.\] stride")
    guest["mem default"].says("Operation +TLB access +Symbol")
    guest["mem loads"].refused("cannot sample loads alone")


def test_perf_list_describes_each_event_and_term_with_examples_that_work(guest):
    events, formats = (guest[name].succeeded().says(r"\w").out.split() for name in ("events", "formats"))
    guest["list"].says(*(rf"^  {name}\b.*\n +\[[^]]*ProfileMe\s+sample's" for name in events))
    guest["list"].says(r"^  cpu-cycles\b")
    guest["list"].says(*(rf"^ +\[{name}: .{{20}}" for name in formats))
    assert len(guest["examples"].succeeded().out.split()) == len(formats)
    guest["list names"].says("cycles").does_not_say("profileme")


def test_the_examples_and_perf_mem_keep_the_samples_that_a_precise_event_drops(guest, host):
    guest["mem events"].says("^mem-ldst +cpu/cycles,profileme[,/]")
    guest["examples"].says("profileme").does_not_say("^cpu/(?!.*profileme)")
    for data in "perf.data", "mem.data":
        # Of the 100 samples of misses that are expected, fewer than 10 never come.
        host("profileme", "report", "--symbol", "stride", data=data).says(r"dtb-miss=\d\d")
        (section,) = json.loads(host("profileme", "report", "--symbol", "coin", "--json", data=data).out)["sections"]
        assert section["rows"][0]["early"]["value"] > 0
    host("report", "-D", data="precise.data").says("Killed 0").does_not_say("Killed 1|DTB single miss")


def test_an_ordinary_user_can_record_and_report(program):
    Path("user").mkdir()
    Path("user").chmod(0o777)
    shutil.copy(program, "user/faults")
    lab("alpha", "--cpus", 1, "--repeatable", "--user", "--", "sh", "-c",
        "perf profileme record -q -o perf.data -c 50000 ./faults && perf profileme report -i perf.data",
        cwd="user").says("kernel and PALcode were not sampled")


def test_an_ev6_is_told_what_to_use():
    lab("alpha", "--cpu-type", "ev6", "--", "perf", "profileme", "record", "true", check=False).refused("no ProfileMe")
