# SPDX-License-Identifier: GPL-2.0
"""--by-time in perf's own commands, with made-up recordings whose every sample is known."""

import re
import struct
from collections import Counter
from pathlib import Path

import pytest

import support
from made_up_program import ADD, BRANCH, BSR, JSR, LOAD, PAL_DTB_MISS, build_program, new, perf
from profileme_recording import DTB_MISS, HARDWARE, KILLED_BM, SOFTWARE, TRP, Event, payload

PAL_CALLSYS = 0xb0c1
HINT = "not time: add --by-time"
# The cycles of slow_load(), by PC, in thousands.
CYCLES = {LOAD: 810, BRANCH: 90, ADD: 100}


@pytest.fixture(scope="module", autouse=True)
def program(folder):
    build_program()


def slow_load(*events, **options):
    """_start has 90% of the time and a fifth of the samples. An early kill's counter is stale, and counts for nothing."""
    recording = new(*events, **options)
    recording.profiled(LOAD, 10, counter=81)
    recording.profiled(BRANCH, 10, counter=9)
    recording.callers(BSR + 4).profiled(ADD, 25, counter=1)
    recording.callers(JSR + 4).profiled(ADD, 25, counter=3)
    recording.profiled(ADD, 20, counter=0)
    recording.profiled(ADD, 10, counter=500, flags=KILLED_BM)
    return recording


def periods(result):
    """From perf script -F period,ip: the sum of the periods in thousands, and the number of samples, by PC."""
    sums, counts = Counter(), Counter()
    for period, ip in map(str.split, result.out.splitlines()):
        sums[int(ip, 16)] += int(period)
        counts[int(ip, 16)] += 1
    return {pc: total / 1000 for pc, total in sums.items()}, counts


@pytest.mark.parametrize("pipe", [False, True])
def test_report_shows_time_with_the_option_and_names_it_without(pipe):
    by_time = perf(slow_load(), "report", "--stdio", "--by-time", pipe=pipe)
    by_time.says(r"90\.00% .* _start", r"10\.00% .* callee").does_not_say(HINT)
    plain = perf(slow_load(), "report", "--stdio", pipe=pipe).says(r"20\.00% .* _start")
    assert plain.err.count(HINT) == 1 and HINT not in plain.out


def test_call_graphs_are_weighed():
    perf(slow_load(Event(chain=True)), "report", "--stdio", "--by-time", "--no-children", "-g", "folded,0,caller,address,period",
         "-S", "callee").says(r"^75000 _start.*;callee", r"^25000 _start.*;callee")


def test_annotate_shows_the_load_and_not_its_neighbour():
    perf(slow_load(), "annotate", "--stdio2", "--by-time", "_start").says(r"90\.00 .*ldq", r"10\.00 .*beq").does_not_say(HINT)
    perf(slow_load(), "annotate", "--stdio2", "_start").says(r"50\.00 .*ldq", HINT)


def test_the_dtb_miss_handlers_time_goes_to_the_access_and_not_to_the_interrupted_instruction():
    for event, expected in (Event(), {LOAD: 43, ADD: 2}), (Event("cycles:p", HARDWARE, 0, precise=1), {BRANCH: 40, ADD: 2}):
        recording = new(event)
        recording.sample(BRANCH, payload(PAL_DTB_MISS, counter=4), 10)
        recording.sample(ADD, payload(PAL_CALLSYS, counter=2))
        recording.profiled(LOAD, 0 if event.precise else 1, i_stat=TRP | DTB_MISS, flags=0, counter=3)
        assert periods(perf(recording, "script", "--by-time", "-F", "period,ip"))[0] == expected


def test_diff_compares_time():
    slow_load().write("old.data")
    fixed = slow_load()
    fixed.profiled(ADD, 1, counter=1000)
    fixed.write("new.data")
    support.perf("diff", "--by-time", "old.data", "new.data").says(r"90\.00% +-45\.00% .* _start").does_not_say(HINT)
    assert support.perf("diff", "old.data", "new.data").err.count(HINT) == 1


def test_script_gives_cycles_as_periods():
    assert periods(perf(slow_load(), "script", "--by-time", "-F", "period,ip"))[0] == CYCLES
    perf(slow_load(), "script").says(HINT)


def test_a_script_that_counts_samples_counts_time():
    Path("count.py").write_text("def process_event(event):\n    print(event['sample']['period'], hex(event['sample']['ip']))\n")
    if "libpython: [ on" not in re.sub(" +", " ", support.perf("version", "--build-options").out):
        pytest.skip("this perf was built without Python")
    assert periods(perf(slow_load(), "script", "--by-time", "-s", "count.py")) == (CYCLES, CYCLES)


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("event, copies", [(Event(), 1), (Event(period=False), 1), (Event(frequency=500_000), 2)],
                         ids=["period", "no period field", "frequency"])
def test_inject_writes_time_for_readers_that_add_periods_and_for_those_that_count(event, copies, pipe):
    # At 500,000 samples a second, a copy stands for 500 cycles.
    piped = perf(slow_load(event), "inject", "--by-time", "-o", "-" if pipe else "time.data", pipe=pipe).stdout
    for again in [], ["--by-time"]:
        read = support.perf("script", *again, "-F", "period,ip", "-i", "-" if pipe else "time.data", stdin=piped)
        assert periods(read.does_not_say(HINT)) == (CYCLES, {pc: copies * cycles for pc, cycles in CYCLES.items()})


def test_inject_weighs_compressed_samples():
    start = slow_load().write("plain.data", pipe=True).start
    plain = Path("plain.data").read_bytes()
    # The feature HEADER_COMPRESSED, then a PERF_RECORD_COMPRESSED: a zstd frame of one raw block (RFC 8878).
    feature = struct.pack("<IHHQ6I", 80, 0, 40, 27, 0, 1, 1, 1, 1 << 20, 0)
    frame = bytes.fromhex("28b52ffd0058") + (len(plain[start:]) << 3).to_bytes(3, "little") + plain[start:]
    compressed = plain[:start] + feature + struct.pack("<IHH", 81, 0, 8 + len(frame)) + frame
    injected = support.perf("inject", "--by-time", stdin=compressed).stdout
    assert periods(support.perf("script", "-F", "period,ip", "-i", "-", stdin=injected))[0] == CYCLES


def test_perf_profileme_refuses_a_file_that_is_weighed_already():
    perf(slow_load(), "inject", "--by-time", "-o", "time.data")
    support.perf("profileme", "report", "-i", "time.data", check=False).refused("came from 'perf inject --by-time'")


def test_other_events_are_left_as_they_are():
    recording = slow_load(Event(), Event("cpu-clock", SOFTWARE, 0, raw=False))
    recording.profiled(JSR, 3, event=1)
    result = perf(recording, "script", "--by-time", "-F", "period,ip").says("leaves cpu-clock as it is")
    assert periods(result)[0] == CYCLES | {JSR: 3}


@pytest.mark.parametrize("command", ["report", "annotate", "script", "inject"])
def test_a_recording_without_retire_delays_is_refused(command):
    for recording in slow_load(Event("cycles", HARDWARE, 0)), slow_load(Event(config1=4)), slow_load(arch="x86_64"):
        for pipe in False, True:
            perf(recording, command, "--by-time", pipe=pipe, check=False).refused("needs the retire delays")
    perf(slow_load(Event(raw=False)), command, "--by-time", check=False).refused("no raw records.*-R")


def test_the_hint_is_only_for_samples_that_look_like_time():
    for recording in slow_load(Event("cycles", HARDWARE, 0)), slow_load(arch="x86_64"):
        perf(recording, "report", "--stdio").says("_start").does_not_say(HINT)
    perf(slow_load(), "report", "--stdio", "-q").says("_start").does_not_say(HINT)
    perf(slow_load(), "inject", "-o", "copy.data").does_not_say(HINT)
