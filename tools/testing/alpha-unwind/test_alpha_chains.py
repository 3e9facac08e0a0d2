# SPDX-License-Identifier: GPL-2.0
"""The call chains of Lua and of code that is hard to unwind, and the time that unwinding can take."""

from pathlib import Path

import pytest

from call_chains import TARGETS, assert_chains_meet_target, grader, host_perf, read_chains, record
from support import stage_program

# These are the builds of scripts/build.d/alpha-call-tree.sh.
BUILDS = ["O2", "Os", "pic", "partitioned"]
# Each program's period for cpu-clock. That in cycles is half, as two or more instructions run in a cycle.
PERIODS = {"lua": 100003, "denormals": 20011,
           **{f"{name}-{build}": 15013 for name in ("switch-loop", "throwing-thread") for build in BUILDS}}


@pytest.fixture(scope="module", params=TARGETS)
def event(request):
    """Records each program as EVENT-PROGRAM.data: with the timer on an EV6, and with ProfileMe on an EV67."""
    event = request.param
    cpu_type, divisor = ("ev6", 1) if event == "cpu-clock" else ("ev67", 2)
    commands = {name: f"./{name} 400" if "throwing" in name else f"./{name}" for name in PERIODS}
    commands["lua"] = " ".join(stage_program("lua"))
    record(cpu_type, f"./hostile-code {event} >{event}.hostile\n" + "\n".join(
        f"perf record -q -g -e {event} -c {period // divisor} -o {event}-{name}.data {commands[name]} >/dev/null"
        for name, period in PERIODS.items()))
    return event


only_cpu_clock = pytest.mark.parametrize("event", ["cpu-clock"], indirect=True)


@only_cpu_clock
def test_the_kernels_emulation_of_arithmetic_is_sampled(event):
    host_perf("report", f"{event}-denormals.data", "--stdio", "--no-children", "-g", "none", "--sort", "sym").says("entArith")


@only_cpu_clock
def test_the_grader_notices_that_main_is_left_out(event):
    """main() is the fourth frame from the end of every complete chain, except those of the program's start and exit."""
    assert grader().grade(chain[:-4] + chain[-3:] for chain in read_chains(f"{event}-lua.data")).percent("wrong") >= 90


@only_cpu_clock
def test_the_grader_notices_a_chain_that_ends_early(event):
    """Without its last frame, every chain is cut unless it was wrong."""
    assert grader().grade(chain[:-1] or chain for chain in read_chains(f"{event}-lua.data")).percent("cut") >= 99


@pytest.mark.parametrize("name", PERIODS)
def test_chains_meet_the_target(event, name):
    assert_chains_meet_target(f"{event}-{name}.data", event)


def test_hostile_code_delays_a_sample_by_less_than_a_quarter_of_a_tick(event):
    """On counted time, a tick of 1/1024 s is 976,562 instructions, however busy the host is.

    The kernel's part of a chain has the same budget as the user's, so a quarter of a tick for one
    part keeps a whole chain under half a tick.
    """
    rows = [line.split() for line in Path(f"{event}.hostile").read_text().splitlines()]
    assert max(int(instructions) for _, instructions, _ in rows) <= 976562 / 4, rows
    assert {kind: int(frames) for kind, _, frames in rows}["deep-stack"] >= 100
