# SPDX-License-Identifier: GPL-2.0
"""The unwinder against the compiler's tables, and call chains and registers as perf shows them."""

import re
from pathlib import Path

import pytest

from call_chains import assert_chains_meet_target, host_perf, record
from support import need, program, run

FOLDED = "--stdio --no-children -g folded,0,caller -S below_alloca"
CALLERS = r"(?m)main;never_returns;user_work;outer_alloca;inner_alloca;below_alloca$"


@pytest.mark.parametrize("library", ["libc.so.6.1", "libstdc++.so.6"])
def test_the_unwinder_agrees_with_the_unwind_tables(library):
    """Every instruction is checked, so no chance is involved. The few that differ are hand-written, as _mcount is."""
    built = need("alpha-root")
    path = Path(built["ALPHA_ROOT"], "lib", library)
    tables = run(built["ALPHA_CROSS"] + "readelf", "-wF", path).stdout
    right, refused, wrong, _ = map(int, re.findall(r"\d+", run(program("alpha-unwind", "tables"), path, stdin=tables).out))
    assert right > 100000 and refused < right / 1000 and wrong < right / 5000


@pytest.fixture(scope="module")
def ev6():
    record("ev6", f"""
        perf record -g -F 16000 -o user.data ./call-tree user 4000
        perf record -g -F 16000 -o system.data ./call-tree system 30000
        perf record --call-graph dwarf,512 -F 16000 -o dwarf.data ./call-tree user 4000
        perf record --user-regs=sp,r9,PV -I -o registers.data ./call-tree system 2000
        perf record -g -e context-switches:k -c 1 -o callers.data sleep 0.01
        perf evlist -i user.data >events.txt
        perf report -i user.data {FOLDED} >report.txt
        perf report -i dwarf.data --stdio >dwarf.txt 2>&1
        perf script -i registers.data -F uregs,iregs >registers.txt
        perf record -I? true 2>names.txt || [ $? = 129 ]""")
    return {path.stem: path.read_text() for path in Path().glob("*.txt")}


@pytest.fixture(scope="module")
def ev67():
    record("ev67", """
        perf record -g -e cycles:p -c 15013 -o precise-user.data ./call-tree user 2500
        perf record -g -e cycles:p -c 15013 -o precise-system.data ./call-tree system 20000""")


def test_plain_record_takes_cpu_clock_on_an_ev6(ev6):
    assert ev6["events"].startswith("cpu-clock")


@pytest.mark.parametrize("name", ["user", "system", "dwarf"])
def test_cpu_clock_chains_meet_the_target(ev6, name):
    assert_chains_meet_target(f"{name}.data", "cpu-clock")


@pytest.mark.parametrize("name", ["user", "system"])
def test_profileme_chains_meet_the_target(ev67, name):
    assert_chains_meet_target(f"precise-{name}.data", "cycles:p")


def test_a_dwarf_recording_needs_no_unwinding_library(ev6):
    assert "user_work" in ev6["dwarf"] and "libunwind" not in ev6["dwarf"]


def test_report_shows_callers_on_the_alpha(ev6):
    """below_alloca() is one of over a dozen equal loops that share 1,000 samples or more, so it has dozens."""
    assert re.search(CALLERS, ev6["report"])


def test_report_shows_callers_on_this_machine(ev6):
    host_perf("report", "user.data", *FOLDED.split()).says(CALLERS)


def test_a_library_that_appears_only_as_a_caller_has_its_build_id_recorded(ev6):
    host_perf("buildid-list", "callers.data").says(r"libc\.so\.6\.1")


def test_record_lists_registers_by_name_and_by_number(ev6):
    assert re.search("v0 t0 .* pc ps r0 r1 ", ev6["names"])


def test_script_names_the_registers_on_the_alpha(ev6):
    assert re.search(r"ABI:2 +v0:0x.* fp:0x.* ra:0x.* pc:0x.* ps:0x\w+ +ABI:2 +s0:0x\w+ +t12:0x\w+ +sp:0x11", ev6["registers"])


def test_script_prints_the_same_registers_on_this_machine(ev6):
    assert host_perf("script", "registers.data", "-F", "uregs,iregs").says("ABI:2").out == ev6["registers"]
