# SPDX-License-Identifier: GPL-2.0
"""perf's commands on made-up recordings of an Alpha, whole, cut short and damaged: each gives a result or names the cause."""

import json
import random
import re
import struct
from pathlib import Path

import support
from profileme_recording import Event, Recording, payload

OP_NA, OP_LOAD, OP_STORE = 1, 2, 4
PC = 0x120000100
SAMPLE_SIZE = 96
READERS = (("report", "--stdio", "--sort", "mem"), ("script",), ("profileme", "report"),
           ("data", "convert", "--force", "--to-json", "out.json"))


def add_samples(recording, samples):
    """`samples` are pairs of a weight and a data source. Each takes SAMPLE_SIZE bytes."""
    for weight, source in samples:
        recording.sample(PC, payload(PC, counter=weight), weight=weight, source=source)
    return recording


def recording_of(samples, arch="alpha", config1=0):
    recording = Recording(Event(config1=config1, memory=True), arch=arch)
    return add_samples(recording.process("/nowhere", 0x120000000, 0x2000), samples)


def bytes_of(recording, pipe=False):
    recording.write("whole.data", pipe)
    return Path("whole.data").read_bytes()


def perf(content, *words, check=True):
    Path("perf.data").write_bytes(content)
    return support.perf(*words, "-i", "perf.data", check=check)


def test_a_delay_of_0_counts_0_on_an_alpha_only():
    samples = [(6, OP_LOAD), (2, OP_STORE)] + [(0, OP_NA)] * 12
    alpha = perf(bytes_of(recording_of(samples)), "report", "--stdio", "--sort", "op").out
    assert "loads 75.0%, stores 25.0%, other instructions 0.0%" in alpha
    assert re.search(r"75.00% +LOAD.*25.00% +STORE.* 0.00% +N/A", alpha, re.S), alpha
    other = perf(bytes_of(recording_of(samples, "x86_64")), "report", "--stdio", "--sort", "op").out
    assert re.search(r"60.00% +N/A.*30.00% +LOAD", other, re.S) and "loads" not in other, other


def test_an_event_that_keeps_only_traps_counts_samples():
    recording = recording_of([(0, OP_LOAD)] * 3 + [(9, OP_NA)], config1=4)
    report = perf(bytes_of(recording), "report", "--stdio", "--sort", "op").out
    assert "Samples: loads 75.0%" in report and re.search(r"75.00% +LOAD", report), report


def test_a_filter_shows_only_its_own_samples_in_any_sort_order():
    recording = recording_of([(3, OP_LOAD), (1, OP_STORE)])
    recording.process("/nowhere", 0x120000000, 0x2000, comm="other")
    add_samples(recording, [(1, OP_LOAD), (4, OP_STORE)])
    # On Linux 7.3, the output field op is perf's own, which gives each operation its share of all 9 cycles.
    store = "80.00% .*STORE"
    alone, added = (store, store) if support.need()["LINUX"] == "6.12" else (r"11\.1% +44\.4%", r"80\.00% +0\.0% +44\.4%")
    for *order, row in (("--sort", "mem", store), ("--fields", "overhead,op", alone), ("--fields", "+op", added)):
        report = perf(bytes_of(recording), "report", "--stdio", *order, "--comms", "other",
                      "--percentage", "relative").out
        assert "loads 20.0%, stores 80.0%" in report and re.search(row, report), report


def test_files_and_pipes_convert_to_json():
    recording = recording_of([(1, OP_LOAD)] * 5)
    for content in (bytes_of(recording), bytes_of(recording, pipe=True)):
        perf(content, *READERS[-1])
        converted = json.loads(Path("out.json").read_text())
        assert [sample["callchain"][0]["ip"] for sample in converted["samples"]] == [hex(PC)] * 5
        assert converted["headers"]["arch"] == "alpha" and converted["headers"]["cpuid"] is None


def test_a_file_that_is_cut_anywhere_is_called_cut_short():
    records = recording_of([(1, OP_LOAD)] * 140).write("whole.data")
    content, end = Path("whole.data").read_bytes(), records.stop
    in_header = [8, 60, 104, 112, 200]
    in_records = [records.start, records.start + 4, 4096, 8192, 12288, 12289, end - SAMPLE_SIZE, end - 1]
    in_features = [end, end + 20, end + 36, len(content) - 1]
    for size in in_header + in_records + in_features:
        for words in READERS:
            assert perf(content[:size], *words, check=False).says("cut short").status or size >= end, (size, words)


def test_every_value_of_every_field_of_a_data_source_is_printed():
    # The widths of op, lvl, snoop, lock, dtlb, lvl_num, remote, snoopx, blk and hops.
    sources, shift = [], 0
    for width in (5, 14, 5, 2, 7, 4, 1, 2, 3, 3):
        mask = (1 << width) - 1
        for value in [*range(min(mask, 128)), mask]:
            # The other fields are clear, all set, and all set but with a level or none in lvl_num.
            sources += [rest & ~(mask << shift) | value << shift
                        for rest in (0, 2**64 - 1, 2**64 - 1 - (14 << 33), 2**64 - 1 - (15 << 33))]
        shift += width
    generator = random.Random(1)
    sources += [generator.getrandbits(64) for _ in range(500)]
    content = bytes_of(recording_of([(1, source) for source in sources]))

    perf(content, "report", "--stdio", "--sort", "mem,snoop,locked,blocked").says("Unknown hops 7")
    script = perf(content, "script", "-F", "data_src")
    assert [int(line.split()[0], 16) for line in script.out.splitlines()] == sources


def test_a_record_of_a_wrong_size_is_named_by_its_offset():
    end = recording_of([(1, OP_LOAD)] * 20).write("whole.data").stop
    size_field, raw_size_field = 6, 48
    for start in (end - 10 * SAMPLE_SIZE, end - SAMPLE_SIZE):
        for field, size in [(size_field, size) for size in (0, 7, 8, 48, 88, 4000, 65535)] + [(raw_size_field, 999)]:
            damaged = bytearray(Path("whole.data").read_bytes())
            struct.pack_into("<H", damaged, start + field, size)
            done = perf(damaged, "profileme", "report", check=False).refused("No report")
            offsets = [int(offset, 16) for offset in re.findall(r"^(0x\w+)", done.err, re.M)]
            # perf may notice only at what it then takes for the next record.
            assert {start, start + size} & set(offsets), (start, field, size, done.err)


def test_an_unknown_sort_key_is_named():
    recording = recording_of([(1, OP_LOAD)])
    for content in (bytes_of(recording), bytes_of(recording, pipe=True)):
        for key in ("symbl", "no.such", "%1.field"):
            perf(content, "report", "--stdio", "--sort", key, check=False).refused(re.escape(f"Unknown --sort key: `{key}'"))


def test_c2c_says_what_a_recording_lacks():
    for arch, cause in (("alpha", "ProfileMe does"), ("x86_64", "no NUMA topology")):
        perf(bytes_of(recording_of([(1, OP_LOAD)], arch)), "c2c", "report", "--stdio", check=False).refused(cause)
