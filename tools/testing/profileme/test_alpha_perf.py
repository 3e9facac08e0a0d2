# SPDX-License-Identifier: GPL-2.0
"""perf's stock commands on ProfileMe events, as a user types them: in the guest, and on this machine.

A check that needs a sample of some kind reads a recording in which 20 or more are expected, so that
there is none about once in e^20 runs. The rarest kinds are read_bunzip()'s DTB misses (some 20), the
kernel's samples of "true" (22), and compare_keys() in the profile of time (38).
"""

import bz2
import json
import random
import re
from pathlib import Path

import pytest

from support import need, perf, run_each

SORT = "sort words -o /dev/null"
OLD_BASE = need()["LINUX"] == "6.12"
# For each command that must fail: its line of shell, and the reasons that it must give.
REFUSALS = {
    "modes": ("perf record -o x -e cycles:u true", "cannot tell user code from the kernel"),
    "filter": ("perf record -o x -e cpu/cycles,trapped/ true", "Add the p"),
    "skid": ("perf record -o x -e cycles:ppp true", "cannot promise no skid"),
    "group": ("perf record -o x -e '{cycles:p,instructions}' true", "takes both counters"),
    "pair": ("perf record -o x -e '{cycles,cache-misses}' true", "only these groups"),
    "references": ("perf record -o x -e cache-references true", "counts only cycles"),
    "branch-stack": ("perf record -o x -b true", "no history of branches"),
    "no-data-source": ("perf report -i time.data --sort mem", "perf record -e cycles:p"),
    "no-period": ("perf profileme record -o x --no-period true && perf profileme report -i x", "no periods"),
    "sort-key": ("perf report --sort symbl", "Unknown --sort key: .symbl"),
    "metric": ("perf stat -M IPC true", "Cannot find metric or group .IPC",
               *["no metrics for this CPU", "cycles,instructions"] * OLD_BASE),
    "c2c-record": ("perf c2c record -o x true", "which cache each load"),
    "c2c-report": ("perf c2c report", "which cache each load"),
}


@pytest.fixture(scope="module", autouse=True)
def words():
    Path("words").write_text("".join(f"{number + 1}\n" for number in random.Random(1).sample(range(8000), 8000)))


@pytest.fixture(scope="module")
def root():
    # The decompressor reads a table of 4 bytes for each of these at random, and the DTB covers only 1 MB.
    Path("text.bz2").write_bytes(bz2.compress(Path(need("linux-tree")["LINUX_TREE"], "MAINTAINERS").read_bytes()[:600000]))
    return run_each("alpha", {
        "precise": "perf record -e cycles:p -c 20011 sort -n words -o /dev/null && perf evlist -v",
        "mem": "perf report --sort mem",
        "tlb": "perf report --sort tlb,sym",
        "op": "perf report --sort op",
        "weight": "perf report --sort weight",
        "trapped": "perf record -o trapped.data -e cpu/cycles,trapped/p -c 5003 bunzip2 -t text.bz2 && "
                   "perf report -i trapped.data --sort mem,sym",
        "dump-trapped": "perf report -D -i trapped.data",
        "pipe": f"perf record -q -o - -e cycles:p -c 20011 {SORT} >pipe.data && perf report -i - --sort mem <pipe.data",
        "dump": "perf report -D",
        "default": f"perf record -o time.data {SORT} && perf evlist -v -i time.data && perf report -i time.data --sort sym",
        # An Alpha's clock for perf moves by ticks, and a command that ends within one is "not counted".
        "stat-group": f"perf stat -e '{{cycles,instructions}}' {SORT}",
        "stat-default": f"perf stat {SORT}",
        "stat-precise": "perf stat -e cycles:p,task-clock true",
        "stat-branches": "perf stat -e branches,task-clock true",
        "stat-csv": "perf stat -x, -e branches,task-clock true",
        "all-user": "perf record -o x --all-user true && perf evlist -i x",
        "highest": "perf record -o x -e cycles:P true && perf evlist -v -i x",
        "no-ids": "perf record -o no-ids.data -B --no-buildid-mmap -e cycles:p -c 20011 true",
        **{event: f"perf record -o x -e {event} -c 50000 {SORT} && perf profileme report -i x"
           for event in ("cycles:p", "cycles:pS")},
        "cut": "head -c 16384 perf.data >cut.data && perf report -i cut.data",
        "json": "perf data convert --to-json precise.json && perf data convert -i time.data --to-json time.json",
        **{name: command for name, (command, *_) in REFUSALS.items()}}, "--repeatable")


@pytest.fixture(scope="module")
def user():
    return run_each("alpha", {
        "default": f"perf record -o u.data {SORT} && perf evlist -i u.data",
        "precise": f"perf record -o u.data -e cycles:p -c 20011 {SORT} && perf report -i u.data --sort mem,sym",
        "callers": f"perf record -g -o u.data -e cycles:p -c 20011 {SORT} && perf script -i u.data",
        "aggregate": "perf record -o u.data -e cycles true",
        "filter": "perf record -o u.data -e cpu/cycles,trapped/ true",
        "stat": "perf stat true"}, "--repeatable", "--user")


# For each case: the command of root() that must succeed, and what it must print.
OUTPUTS = {
    "record-asks-for-weight-source-and-raw": ("precise", "sample_type:.*RAW.*DATA_SRC", "sample_type:.*WEIGHT"),
    "record-asks-for-addresses-and-their-mappings": ("precise", "sample_type:.*ADDR", "mmap_data: 1"),
    "sort-mem-adds-operation-and-tlb": ("mem", "Memory access +Operation +TLB access", "N/A +LOAD +L1 hit", "N/A +STORE +L1 hit"),
    "sort-mem-names-its-weight": ("mem", "weighted by retire delay"),
    "sort-mem-names-the-event-for-dtb-misses": ("mem", "cannot hold DTB misses.*cpu/cycles,trapped/p"),
    "sort-tlb-sym": ("tlb", r"L1 hit +\[\.\] compare_keys"),
    "sort-op": ("op", "% +LOAD", "% +STORE"),
    "sort-weight": ("weight", "Overhead +Weight"),
    "dump-decodes-the-raw-record": ("dump", r"PMPC:\t0000000120[0-9a-f]{6} user trap none$",
                                    r"PCTR_CTL:\t[0-9a-f]{16} VAL 1 .* SL0 1 SL1 1 .*retire delay"),
    # Mispredicts are most of the trapped instructions, but under 0.1% of all.
    "dump-decodes-a-mispredict": ("dump-trapped", r"I_STAT:\t[0-9a-f]{16} TRP 1 MIS 1 "),
    "trapped-shows-dtb-misses": ("trapped", r"LOAD +L1 miss +\[\.\] read_bunzip"),
    "sort-mem-reads-a-pipe": ("pipe", "N/A +LOAD +L1 hit", "weighted by retire delay"),
    "plain-record-profiles-time": ("default", "^cycles: type: 0 ", "compare_keys"),
    "all-user-takes-the-timer": ("all-user", "^cpu-clock"),
    "highest-precision-is-profileme": ("highest", "RAW.*precise_ip: 2"),
    "stat-counts-a-group": ("stat-group", r"\d +cycles", r"\d +instructions " + ".*insn per cycle" * OLD_BASE),
    "stat-explains-cycles-p": ("stat-precise", "ProfileMe only samples"),
    "stat-explains-branches": ("stat-branches", "counts only cycles", "mispredict/p"),
}


@pytest.mark.parametrize("case", OUTPUTS)
def test_output(root, case):
    name, *patterns = OUTPUTS[case]
    root[name].succeeded().says(*patterns)


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_is_explained(root, name):
    if name in ("group", "pair") and not OLD_BASE:
        # perf 7.3 records the rest of a group.
        root[name].succeeded().says("will be removed", *REFUSALS[name][1:])
    else:
        root[name].refused(*REFUSALS[name][1:])


def test_a_file_that_ends_at_a_page_boundary_is_called_cut_short(root):
    assert root["cut"].refused("cut.data is cut short").status in (1, *range(200, 256))


def test_cycles_p_has_no_dtb_miss(root):
    root["mem"].succeeded().says("L1 hit").does_not_say("L1 miss")


def test_plain_record_does_not_use_profileme(root):
    root["default"].succeeded().says("sample_type").does_not_say("precise_ip")


def test_plain_stat_does_not_complain_of_its_own_events(root):
    root["stat-default"].succeeded().says(r"\d +(cpu-)?cycles", r"# +[01]\.\d+ CPUs").does_not_say("An Alpha")


def test_stat_prints_only_fields_in_csv(root):
    root["stat-csv"].succeeded().says(",branches,").does_not_say("An Alpha")


def test_sample_read_does_not_change_the_estimated_executions(root):
    """Each run has over 600 samples, of which over 80% retire.

    The ratio of the estimates so has a deviation under sqrt(2 * 0.2 / 0.8 / 600) = 2.9%, and 20% is six of those.
    """
    plain, read = (float(re.search(r"About ([\d.]+)M instructions", root[event].succeeded().out)[1])
                   for event in ("cycles:p", "cycles:pS"))
    assert 0.8 * plain < read < 1.2 * plain


def test_recordings_convert_to_json(root):
    root["json"].succeeded()
    assert all(json.loads(Path(name).read_text())["samples"] for name in ("precise.json", "time.json"))


@pytest.mark.parametrize("name", ["mem", "pipe"])
def test_this_machine_prints_the_same_report(root, name):
    source, stdin = ("-", Path("pipe.data").read_bytes()) if name == "pipe" else ("perf.data", None)
    here = perf("report", "--stdio", "--sort", "mem", "-i", source, "--symfs", need("alpha-root")["ALPHA_ROOT"], stdin=stdin)
    # The line that begins "# (" is a tip, which perf picks at random.
    ours, guests = (re.findall(r"(?m)^(?!# \().+", result.says("LOAD").text) for result in (here, root[name]))
    assert ours == guests


def test_this_machine_prints_the_same_dump(root):
    ours, guests = (re.findall(".*ProfileMe.*", result.says("ProfileMe").out)
                    for result in (perf("report", "-D"), root["dump"]))
    assert ours == guests


def test_this_machines_kernel_symbols_are_not_used_for_an_alpha(root):
    perf("report", "-i", "no-ids.data", "--stdio", "--sort", "sym").says(r"\[k\] 0x").does_not_say(r"\[k\] [a-z_]")


def test_an_ordinary_users_plain_record_uses_cpu_clock(user):
    user["default"].succeeded().says("^cpu-clock:u")


def test_an_ordinary_user_records_cycles_p_without_kernel_samples(user):
    user["precise"].succeeded().says(r"LOAD +L1 hit +\[\.\] compare_keys").does_not_say(r"\[k\]")


def test_an_ordinary_user_records_callers(user):
    user["callers"].succeeded().says(" sort_main")


@pytest.mark.parametrize("name, advice", [("aggregate", "cycles:up"), ("filter", "Add the p")])
def test_an_ordinary_user_is_told_which_event_to_use(user, name, advice):
    user[name].refused(advice)


def test_an_ordinary_user_is_told_why_stat_counts_nothing(user):
    user["stat"].says("perf_event_paranoid <= 1")


def test_an_ev6_says_that_it_has_no_counters():
    results = run_each("alpha", {"record": "perf record -o x -e instructions true"}, "--repeatable", "--cpu-type", "ev6")
    results["record"].refused("EV67 or later.*cpu-clock")
