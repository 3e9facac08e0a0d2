# SPDX-License-Identifier: GPL-2.0
"""The driver is safe under each reading of the hardware, and the races really came about."""

import csv
from pathlib import Path

import pytest

from driver_guest import Guest, cases_of, reading
from support import lab

SHORT = "export EVENTS=1000 DURATION_MS=40"
STOP_TO_REARM = "/sys/module/alpha_pmu/parameters/stop_to_rearm"
RACES = [Guest(name, f"{reading(name)} --model interrupts={name}.csv", SHORT, races=[], any_attribute=[], stress=[])
         for name in ("held", "entry", "switch", "exit")]
OTHERS = [
    Guest("slow", reading("slow"), firmware=["a_window_is_read_only_once_it_has_closed"]),
    Guest("late", reading("exit"), addresses=["no_address_comes_from_a_base_that_has_moved_on"]),
    # The rearm that is proven on an ES47, with the most awkward timings.
    Guest("held_stop_to_rearm", reading("held"), f"{SHORT} && echo 1 >{STOP_TO_REARM}", races=[], stress=[]),
    # What is stale or undefined must not reach a sample. Late interrupts would only make these slow.
    *(Guest(f"{name}_on_time", f"{reading(name)} --model hold-percent=0",
            filters=["a_sample_matches_every_filter_that_is_set"], memory=["an_early_kill_has_no_dtb_result"],
            profileme=["a_mispredicted_jump_has_retired", "the_raw_record_is_aligned_and_all_written"])
      for name in ("held", "entry")),
]


def total(column, file):
    return sum(int(row[column]) for row in csv.DictReader(Path(file).read_text().splitlines()))


@pytest.mark.parametrize("guest, program, case", cases_of(*RACES, *OTHERS), ids=str)
def test_kselftest(guest, program, case):
    guest.check(program, case)


@pytest.mark.parametrize("stop_to_rearm, calls", [(0, 2), (1, 4)], ids=["two_writes", "and_a_disable_and_an_enable"])
def test_the_calls_that_drain_the_pipeline_in_a_rearm(stop_to_rearm, calls):
    lab("alpha", "--repeatable", "--cpus", 1, "--model", "interrupts=drains", "--", "sh", "-ec",
        f"echo {stop_to_rearm} >{STOP_TO_REARM}; perf record -q -o /tmp/data -c 100003 -e cycles:p -- seq 20000 >/dev/null")
    assert round(total("drains", "drains") / total("measured", "drains")) == calls


@pytest.mark.parametrize("race", ["at_entry", "while_disabled", "across_stop", "across_reload", "across_mode_switch",
                                  "across_task_switch"])
def test_the_model_counted_20_interrupts(race):
    for guest in RACES:
        guest.results()
    count = sum(total(race, f"{guest}.csv") for guest in RACES)
    print(count)
    assert count >= 20
