# SPDX-License-Identifier: GPL-2.0
"""Our perf on upstream's kernel: each command works, or says what that kernel lacks. A library stands in for it."""

import re

import pytest

from driver_guest import compile_program
from support import run_each

RECORD = "perf record -o x -c 20011 -e"
WORK = "seq 3000 >/dev/null"
ALL_REGISTERS, UPSTREAM_REGISTERS = "0x1ffffffff", "0xffff01ff"
NO_UNWINDER = "no unwinder, so every call chain will be empty"
COMMANDS = {
    "precise": f"{RECORD} cycles:p {WORK} && perf evlist -v -i x && perf report -i x --sort mem",
    "options": f"{RECORD} cycles:p -k mono --data-page-size {WORK} && perf evlist -v -i x",
    "registers": f"{RECORD} cycles:p -I --user-regs {WORK} && perf evlist -v -i x && perf script -i x -F uregs",
    "named": f"{RECORD} cycles:p --user-regs=s0,a0 {WORK} && perf script -i x -F uregs",
    "missing": f"{RECORD} cycles:p --user-regs=s0 true",
    "dwarf": f"{RECORD} cycles:p --call-graph dwarf,64 {WORK}",
    "callers": f"{RECORD} cycles:p -g {WORK}",
    "count-faults": "perf stat -e alignment-faults,emulation-faults,page-faults seq 5000 >/dev/null",
    "record-faults": "perf record -o x -e alignment-faults true",
}


@pytest.fixture(scope="module")
def results():
    compile_program("upstream-kernel.c", "-shared", "-fPIC")
    preload = "export LD_PRELOAD=$PWD/upstream-kernel; "
    return run_each("alpha", {**{name: preload + command for name, command in COMMANDS.items()},
                              "older": f"export NO_REGISTERS=1; {preload}{RECORD} cycles:p -I true",
                              "ours": f"{RECORD} cycles:p -g -I {WORK} && perf evlist -v -i x"},
                    "--repeatable", "--user", "--cpus", 1)


def test_a_precise_event_loses_no_feature(results):
    results["precise"].succeeded().says("read_format: [A-Z_|]*LOST", "mmap2: 1", "LOAD +L1 hit")


def test_a_clock_and_page_sizes_can_be_chosen(results):
    results["options"].succeeded().says("use_clockid: 1", "DATA_PAGE_SIZE")


def test_all_registers_means_those_that_the_kernel_has(results):
    result = results["registers"].succeeded()
    result.says(f"sample_regs_user: {UPSTREAM_REGISTERS}", f"sample_regs_intr: {UPSTREAM_REGISTERS}", " t7:0x\\w+ +a0:0x")
    assert re.findall("cannot sample the registers (.*?)\\.", result.err) == ["s0 s1 s2 s3 s4 s5 fp ps"]


def test_a_named_register_that_is_missing_is_left_out(results):
    results["named"].succeeded().says(r"cannot sample the registers s0\.", "ABI:2 +a0:0x")


@pytest.mark.parametrize("name", ["missing", "older"])
def test_without_any_of_the_registers_the_kernel_is_named_as_the_cause(results, name):
    results[name].refused("This kernel cannot sample these registers")


@pytest.mark.parametrize("name", ["callers", "dwarf"])
def test_empty_call_chains_are_announced(results, name):
    results[name].succeeded().says(NO_UNWINDER)


def test_an_event_that_the_kernel_never_raises_does_not_count_0(results):
    results["count-faults"].says("<not supported> +alignment-faults", "<not supported> +emulation-faults",
                                 r"\d +page-faults", "never raises the event")
    results["record-faults"].refused("never raises the event")


def test_our_kernel_lacks_nothing(results):
    results["ours"].succeeded().says(f"sample_regs_intr: {ALL_REGISTERS}").does_not_say("This kernel")
