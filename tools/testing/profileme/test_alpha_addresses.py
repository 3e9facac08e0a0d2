# SPDX-License-Identifier: GPL-2.0
"""Data addresses: every sample against the model's truth, and perf's memory reports."""

import csv
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from driver_guest import compile_program, reading
from model_truth import UNTHROTTLE
from support import lab, perf, run_each
from support.programs import stage_program

ON_TIME = " --model hold-percent=0 --model interrupt-delay=0 --model window-stretch=0"
DUMPED = re.compile(r"PMPC:\t(\w+) .*?trap ([^\n]*).*?PERF_RECORD_SAMPLE[^\n]* addr: (\w+)", re.DOTALL)


@dataclass
class Sample:
    address: int
    trap: str
    truth: dict[str, int]

    def is_of(self, column):
        """LDQ_U and STQ_U ignore the low three bits, and so does the model. The driver keeps them."""
        return self.truth[column] in (self.address, self.address & ~7)


def record(command, period, options):
    """Each sample of the command, with its row of the truth. The driver reads some windows that give no sample."""
    lab("alpha", "--cpus", 1, "--model", "samples=samples.csv", *options.split(), "--", "sh", "-c",
        f"{UNTHROTTLE}; perf record -q -m 2048 -c {period} -e cpu/cycles,profileme/ -- {command} >output")
    rows = ({key: int(value, 0) for key, value in row.items()}
            for row in csv.DictReader(Path("samples.csv").read_text().splitlines()))
    return [Sample(int(address, 16), trap, next(row for row in rows if row["pmpc"] == int(pmpc, 16)))
            for pmpc, trap, address in DUMPED.findall(perf("report", "-D").out)]


def check_done_on_time(samples):
    """Each workload gives 30 misses or more on average, and so fewer than 10 once in 100,000 runs."""
    misses = [sample for sample in samples
              if sample.trap == "DTB single miss" and sample.truth["address"] and not sample.truth["pc"] & 1]
    found = sum(sample.address != 0 for sample in misses)
    print(f"{len(samples)} samples, {sum(sample.address != 0 for sample in samples)} addresses; "
          f"{found} of {len(misses)} DTB misses")
    assert [sample for sample in samples if sample.address and not sample.is_of("address")] == []
    assert len(misses) >= 10 and found >= 0.9 * len(misses)


@pytest.fixture(scope="module", autouse=True)
def programs():
    compile_program("three-tables.c")
    compile_program("accesses.c")


@pytest.mark.parametrize("name", ["usual", "held", "entry", "switch", "exit"])
def test_under_each_reading_every_address_is_the_profiled_one(name):
    check_done_on_time(record("./accesses", 1511, reading(name) + ON_TIME))


def test_after_a_late_interrupt_an_address_is_that_of_the_instructions_latest_run():
    """These timings let a loop turn hundreds of times before the interrupt, which no register shows.

    Some 11 samples have an address, so none has once in 60,000 runs.
    """
    samples = [sample for name in ("held", "entry", "switch", "exit", "slow")
               for sample in record("./accesses", 1511, reading(name)) if sample.address]
    print(f"{len(samples)} addresses, {sum(not sample.is_of('address') for sample in samples)} of a later run")
    assert samples and [sample for sample in samples if not sample.is_of("latest_address")] == []


def test_sqlite3():
    command = " ".join(stage_program("sqlite3"))
    shutil.copy(Path(__file__).parent / "data/wide-rows.sql", "work.sql")
    check_done_on_time(record(command, 2003, reading("usual")))


def test_three_tables():
    check_done_on_time(record("./three-tables 10", 2003, reading("usual")))


@pytest.fixture(scope="module")
def reports():
    """No option asks for addresses or mappings. The last recording starts after the program has made its own."""
    misses = "perf record -q -c 1009 -e cpu/cycles,trapped/p"
    return run_each("alpha", {
        "mem": f"{UNTHROTTLE}; perf mem record -q -c 4001 --data-page-size ./three-tables 5 && perf mem report",
        "sizes": "perf report --sort data_page_size,tlb",
        "static": f"{misses} ./accesses && perf report --sort symbol_daddr,dso_daddr,tlb",
        "running": f"./three-tables 100000 & sleep 0.1; {misses} -p $! -- sleep 0.005; kill $!; perf report --sort dso_daddr,tlb",
    }, "--repeatable", "--cpus", 1)


def test_the_memory_report_names_the_heap_table_and_the_share_with_an_address(reports):
    result = reports["mem"].succeeded()
    start = int(re.search(r"big (\w+)", result.out)[1], 16)
    misses = re.findall(r"LOAD +L1 miss +\[\.\] probe +three-tables +\[\.\] (0x\w+) +anon", result.out)
    assert misses and all(0 <= int(address, 16) - start < 16 << 20 for address in misses)
    result.says(r"Data addresses: [1-9]\d* of \d+ sampled accesses \(.*%\), (\d+) of \1 sampled DTB misses")


def test_a_miss_has_a_page_size(reports):
    reports["sizes"].succeeded().says("8K +L1 miss").does_not_say("N/A +L1 miss")


def test_a_static_array_is_named_beyond_its_first_page(reports):
    reports["static"].succeeded().says(r"table\+0x1\w{5} +accesses +L1 miss")


def test_the_mappings_of_a_running_program_are_recorded(reports):
    reports["running"].succeeded().says("anon +L1 miss").does_not_say(r"unknown\] +L1 miss")
