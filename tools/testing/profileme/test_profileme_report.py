# SPDX-License-Identifier: GPL-2.0
"""perf profileme report and perf annotate on this machine, with made-up recordings whose every sample is known."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import support
from made_up_program import (ADD, BASE, BRANCH, JSR, LOAD, PAL_DTB_MISS, SOURCE, binutil, build_program, busy, new,
                             perf)
from profileme_recording import (DTB_MISS, HARDWARE, KILLED_BM, LSO, MIS, PID, REPLAY, SOFTWARE, TAK, TRACEPOINT, TRP,
                                 UNALIGNED, VAL, Event, Recording, payload)
from support import need, run


@pytest.fixture(scope="module", autouse=True)
def program(folder):
    build_program()


def text(recording, *options, **how):
    return perf(recording, "profileme", "report", *options, **how).out


def report(recording, *options, **how):
    return json.loads(text(recording, "--json", *options, **how))


def by_pc(recording, *options, **how):
    (section,) = report(recording, "--pc", *options, **how)["sections"]
    return {int(row["address"], 16): row for row in section["rows"]}


def refused(recording, pattern, *options, **how):
    assert perf(recording, "profileme", "report", *options, check=False, **how).refused(pattern).out == ""


def value(row, key):
    return row[key]["value"]


def test_each_rate_has_its_own_denominator():
    rows = by_pc(busy())
    assert [value(rows[BRANCH], key) for key in ("executions", "mispredict", "taken", "early", "late")] == \
        [100_000, 0.2, 0.75, 0.3, 0.2]
    assert [value(rows[LOAD], key) for key in ("executions", "dtb", "cycles", "time")] == [100_000, 0.5, 24, 0.8]
    assert rows[LOAD]["mispredict"] is None and rows[BRANCH]["dtb"] is None


def test_an_instruction_has_its_assembly_and_source_line():
    line = 1 + SOURCE.read_text().split("the load")[0].count("\n")
    assert re.search(rf"{LOAD:x}  _start\+0x0 +ldq t0,8\(a0\) +code.S:{line} +dtb-miss=50", text(busy(), "--pc"))


def test_palcode_has_rows_of_its_own():
    rows = {row["function"]: row for row in report(busy())["sections"][0]["rows"]}
    assert {name: row["samples"] for name, row in rows.items()} == {"_start": 350, "callee": 300, "PAL DTB miss": 50}


def test_the_report_closes_with_the_costliest_instruction():
    closing = text(busy()).split("What costs most")[1]
    # 3000 cycles of delay, and 7 to fetch anew after each of 70 traps. The load has its own 2400, 350 of
    # those and the handler's 200: 2950 of 3490.
    assert re.search(r"1\. 84\.5% of the time: _start\+0x0  ldq t0,8\(a0\)\n.*the load.*\n"
                     r"   Between [5-8]\d\.\d% and [89]\d\.\d%, from 150 samples", closing), closing
    assert "misses the DTB in 50% of its executions" in closing
    first = report(busy())["sections"][0]["findings"][0]
    assert first["share"]["low"] < first["time"] == first["share"]["value"] < first["share"]["high"]
    assert (first["scope"], first["samples"], first["few"]) == ("instruction", 150, False)


def test_symbol_top_and_sort():
    assert list(by_pc(busy(), "--symbol", "_start", "--sort", "samples")) == [BRANCH, LOAD]
    assert list(by_pc(busy(), "--symbol", "call*,nothing")) == [ADD]
    assert list(by_pc(busy(), "--top", "1", "--sort=Execs")) == [ADD]
    assert list(by_pc(busy(), "--sort", "address")) == [LOAD, BRANCH, ADD, PAL_DTB_MISS - 1]
    assert value(by_pc(busy(), "--symbol", "callee")[ADD], "time") == 0.1


def test_the_report_opens_with_the_time_by_cause():
    # Of the 3490 cycles above: the misses' 400, 350 and 200; the load's 2000; and 140 to fetch anew after mispredicts.
    causes = {cause["cause"]: value(cause, "cycles") for cause in report(busy())["sections"][0]["time_by_cause"]}
    assert {key: cycles for key, cycles in causes.items() if cycles} == \
        {"dtb-miss": 950_000, "slow-load": 2_000_000, "mispredict": 140_000, "work": 400_000}
    assert re.search(r"delay\n\n +Time +Between +Cycles +Cause\n *57\.3% .* 2\.00M  slow loads\n *27\.2% .* DTB misses\n",
                     text(busy()))


def test_rows_are_grouped_by_line_library_and_thread():
    recording = busy().add("thread", PID + 1, "worker")
    recording.profiled(ADD, 25, counter=40)
    lines, libraries, threads = (report(recording, "--group-by", key)["sections"][0]["rows"] for key in ("line", "dso", "thread"))
    line = 1 + SOURCE.read_text().split("addq")[0].count("\n")
    assert [row["samples"] for row in lines if row["source"] and row["source"]["line"] == line] == [325]
    assert [(row["function"], row["samples"]) for row in lines if not row["source"]] == [("PAL DTB miss", 50)]
    assert [(os.path.basename(row["image"]), row["samples"]) for row in libraries] == [("prog", 675), ("[PALcode]", 50)]
    assert [(row["tid"], row["command"], value(row, "time")) for row in threads] == \
        [(PID, "prog", 0.75), (PID + 1, "worker", 0.25)]
    # PALcode, whose code is never known, does not take away a thread's rates.
    program = next(row for row in libraries if row["image"].endswith("prog"))
    assert value(threads[0], "dtb") == value(program, "dtb") > 0
    assert re.search(rf" {PID} +{PID + 1}  worker", text(recording, "--group-by", "thread"))
    assert re.search(rf" code.S:{line} +prog", text(recording, "--group-by", "line"))


def test_a_recording_without_data_addresses_says_so():
    refused(busy(), "perf.data has no data addresses. Record it again", "--data")


def diff(old, *options, **how):
    old.write("perf.data.old")
    return support.perf("profileme", "diff", *options, **how)


def test_diff_compares_cycles_and_not_shares():
    fixed = new()
    fixed.profiled(LOAD, 100, counter=2)
    fixed.profiled(ADD, 300, counter=1)
    fixed.write("perf.data")
    diff(busy()).says(r"^Cycles: 3.49M before, 500k now: -86% \(-\d\d% to -\d\d%\)", r"^ +300k +300k +noise .* callee +prog",
                      r"^ +950k +0 +-100% .* 50.0k +0 +-100% .* DTB misses").does_not_say("No difference")
    compared = json.loads(diff(busy(), "--json", "perf.data.old", "perf.data").out)
    assert compared["differs"] and compared["cycles"]["ratio"]["value"] == 500 / 3490
    assert [(row["function"], row["cycles"]["noise"]) for row in compared["functions"]] == \
        [("_start", False), ("PAL DTB miss", False), ("callee", True)]
    diff(fixed).says("^No difference")
    diff(busy().add("lost", 12)).says("perf.data.old: The kernel lost 12 records", "do not allow for missing samples")


def test_diff_refuses_what_it_cannot_compare():
    busy().write("perf.data")
    precise = busy(Event("cycles:p", HARDWARE, 0, precise=1))
    diff(precise, check=False).refused("cycles:p and cpu/cycles,profileme/, kept different")
    diff(busy(Event(config1=4)), check=False).refused("perf.data.old has no event that measures time")
    diff(busy(), "perf.data", "missing.data", check=False).refused("missing.data")
    diff(busy(), "a", "b", "c", check=False).refused("Unexpected argument 'c'")


def test_bad_options_are_named():
    refused(busy(), "Cannot group by 'cpu'.*line, library, thread", "--group-by", "cpu")
    refused(busy(), "give one of them", "--data", "--pc")
    refused(busy(), "--data sorts by one of", "--data", "--sort", "mispredict")
    refused(busy(), "No sampled function matches 'nope'", "--symbol", "nope")
    refused(busy(), "no ProfileMe samples of the chosen commands", "--comms", "nope")
    refused(busy(), "Unknown sort key 'speed'.*time, executions", "--sort", "speed")
    refused(busy(), "--top takes a number.*'-3'", "--top=-3")
    refused(busy(), "Unexpected argument 'x.data'", "x.data")


def test_one_file_at_two_addresses_is_one_set_of_rows():
    recording = new().process(os.path.abspath("prog"), 0x20000000000, 0x2000, pid=7, comm="other")
    recording.profiled(ADD, 3)
    recording.profiled(ADD - BASE + 0x20000000000, 4, pid=7)
    assert by_pc(recording)[ADD]["samples"] == 7
    assert by_pc(recording, "--comms", "other")[ADD]["samples"] == 4
    assert by_pc(recording, "--pid", str(PID))[ADD]["samples"] == 3


def test_a_pipe_reads_as_a_file_does():
    assert text(busy(), "--pc", pipe=True) == text(busy(), "--pc")


def test_a_precise_event_shows_what_it_can_and_says_how_to_get_the_rest():
    recording = new(Event("cycles:p", HARDWARE, 0, precise=1))
    recording.profiled(LOAD, 30, counter=2)
    row = by_pc(recording)[LOAD]
    assert value(row, "cycles") == 2 and not {"early", "late", "dtb"} & row.keys()
    assert re.search(r"only retired instructions.*'perf profileme record'", " ".join(text(recording).split()))


def test_an_event_of_traps_claims_no_executions_or_time():
    recording = new(Event("cpu/cycles,profileme,trapped/", config1=4))
    recording.profiled(LOAD, 30, i_stat=TRP | DTB_MISS)
    row = by_pc(recording)[LOAD]
    assert value(row, "events") == 30_000 and not {"executions", "time", "dtb"} & row.keys()
    assert "misses the DTB about 30.0k times" in text(recording)


def test_losses_and_throttling_are_noted():
    recording = busy().add("lost", 12).add("throttle")
    assert re.search("lost 12 records.*throttled sampling 1 time", " ".join(report(recording)["notes"]))


def test_a_missing_program_is_noted():
    recording = Recording().process("/no/such/program", BASE, 0x2000)
    recording.profiled(BRANCH, 30)
    assert "The code of program was not found" in text(recording)


def test_another_machines_program_of_the_same_name_is_not_disassembled():
    recording = Recording().process(need("perf")["PERF"], BASE, 0x2000)
    recording.profiled(BRANCH, 30)
    assert [row["instruction"] for row in by_pc(recording).values()] == [None]


def test_a_recording_of_another_machine_is_refused():
    recording = new(arch="x86_64")
    recording.profiled(LOAD, 3)
    for pipe in False, True:
        refused(recording, "not recorded on an Alpha but on x86_64", pipe=pipe)


def test_a_recording_that_names_no_machine_is_refused():
    recording = busy()
    recording.arch = ""
    refused(recording, "does not say that an Alpha recorded it")


def test_a_recording_without_profileme_is_refused():
    recording = new(Event("cycles", HARDWARE, 0, raw=False))
    recording.profiled(LOAD, 3)
    refused(recording, "no ProfileMe event, only cycles. Record with 'perf profileme record'")


def test_a_recording_without_raw_records_is_refused():
    recording = new(Event("cycles:p", HARDWARE, 0, precise=1, raw=False))
    recording.profiled(LOAD, 3)
    refused(recording, "no raw records for cycles:p.*-R")


def test_a_recording_without_samples_is_refused():
    refused(new(), "no ProfileMe samples")


def test_short_records_are_skipped_and_counted():
    recording = new()
    recording.sample(LOAD, payload(LOAD)[:20], 2)
    recording.sample(LOAD, b"")
    refused(recording, "no readable ProfileMe record: in 3 samples, it is shorter than 28 bytes")
    recording.profiled(ADD, 5)
    assert list(by_pc(recording)) == [ADD] and "Skipped 3 samples" in text(recording)


def test_a_newer_record_is_read():
    recording = new()
    recording.sample(LOAD, payload(LOAD, counter=7, version=2) + b"\xff" * 16, 2)
    assert value(by_pc(recording)[LOAD], "cycles") == 7 and "2 records of a version newer" in text(recording)


def test_trap_bits_are_ignored_after_an_early_kill():
    recording = new()
    for pc in LOAD, BRANCH, JSR:
        recording.profiled(pc, 30)
        for stale in TRP | MIS, TRP | DTB_MISS, TRP | UNALIGNED, TRP | REPLAY | LSO:
            recording.profiled(pc, 10, i_stat=stale, flags=KILLED_BM | VAL | TAK, counter=99)
    rows = by_pc(recording)
    assert all(row["traps"] == {} and value(row, "executions") == 30_000 for row in rows.values())
    assert [value(rows[pc], key) for pc, key in ((LOAD, "dtb"), (LOAD, "cycles"), (BRANCH, "mispredict"),
                                                 (BRANCH, "taken"), (JSR, "mispredict"))] == [0] * 5
    for command in "report", "script":
        decoded = re.findall("ProfileMe PMPC.*", perf(recording, command, "-D").out)
        assert len(decoded) == 210 and all(line.endswith("trap none") for line in decoded), decoded[30:70:10]


def test_the_payload_is_little_endian():
    recording = new()
    recording.sample(LOAD, bytes.fromhex("01000000") + LOAD.to_bytes(8, "little") +
                     bytes.fromhex("0000000098000000" "5440000000000000"))
    row = by_pc(recording)[LOAD]
    assert list(row["traps"]) == ["dtb-miss"]
    assert "in 257k cycles" in text(recording)


def test_another_events_payload_is_not_decoded():
    for other in Event("sched:sched_switch", TRACEPOINT, 0x101), Event("bpf-output", SOFTWARE, 10, precise=1):
        recording = new(Event(), other)
        recording.profiled(ADD, 2)
        recording.profiled(LOAD, 5, event=1)
        assert {pc: row["samples"] for pc, row in by_pc(recording, pipe=True).items()} == {ADD: 2}
        assert perf(recording, "report", "-D", pipe=True).out.count("ProfileMe PMPC") == 2


def test_counter_inputs_are_labelled_and_never_mixed():
    recording = new()
    for sl1, counter in enumerate((40, 3, 2, 1)):
        recording.profiled(LOAD, 30, sl1=sl1, counter=counter)
    keys = ("window-cycles", "cycles", "window-bcache-misses", "window-replays")
    assert [(section["counter"], {key: value(section["rows"][0], key) for key in keys if key in section["rows"][0]})
            for section in report(recording)["sections"]] == [
        ("cycles in the window", {"window-cycles": 40}), ("retire delay", {"cycles": 3}),
        ("Bcache misses in the window", {"window-bcache-misses": 2}),
        ("replay traps in the window", {"window-replays": 1})]
    assert len(re.findall("^# 30 samples of .*; counter: ", text(recording), re.M)) == 4


def test_record_says_that_this_machine_has_no_profileme():
    os.makedirs("sys/bus/event_source/devices", exist_ok=True)
    support.perf("profileme", "record", "-o", "none.data", "true", check=False,
                 env={"SYSFS_PATH": os.path.abspath("sys")}).refused("has no ProfileMe")
    assert not os.path.exists("none.data")


def annotated(env=None):
    out = perf(busy(), "annotate", "--stdio2", "--no-source", "_start", env=env).says("ldq").out
    return [" ".join(line[8:].split()) for line in out.splitlines() if re.search("ldq|[←→↑↓]", line)]


def test_annotate_knows_calls_jumps_and_returns():
    arrows = [re.sub(r"^\w+: ", "", line) for line in annotated()[1:]]
    assert arrows == ["↑ beq t0,0", "→ bsr callee", "→ jsr ra,(t12)", "↓ fblt $f1,20", "→ jmp (t0)",
                      "→ br callee"], arrows
    assert "← ret" in perf(busy(), "annotate", "--stdio2", "callee").out


def test_annotate_does_without_objdump():
    assert shutil.which(binutil("objdump"))
    assert annotated({"PATH": "/nowhere"}) == annotated()


@pytest.mark.parametrize("library", ["libc.so.6.1", "libm.so.6.1"])
def test_the_disassembler_agrees_with_objdump(library):
    run(binutil("objcopy"), "-O", "binary", "-j", ".text", run(binutil("gcc"), f"-print-file-name={library}").out.strip(), "text")
    listing = run(binutil("objdump"), "-Dz", "-b", "binary", "-m", "alpha:ev6", "--no-show-raw-insn", "text").out
    # objdump writes 0x before a target only because this input has no symbols.
    theirs = [line.replace("0x", "", 1) if re.match("(f?b[a-z]+|jmp|jsr) ", line) else line
              for line in re.findall("^ *[0-9a-f]+: (.*?) *$", listing.replace("\t", " "), re.MULTILINE)]
    ours = run(support.program("profileme", "disassemble"), stdin=Path("text").read_bytes()).out.splitlines()
    assert len(theirs) > 100_000 and [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]][:10] == []
