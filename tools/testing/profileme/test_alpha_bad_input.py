# SPDX-License-Identifier: GPL-2.0
"""Whatever a recording holds, $PERF gives a result or names the cause. It never dies of a signal."""

import json
import os
import random
import re
import struct
import subprocess
from pathlib import Path

from recording import PID, USER, Event, Recording, payload, record

SAMPLE_WEIGHT, SAMPLE_DATA_SRC = 1 << 14, 1 << 15
OP_NA, OP_LOAD, OP_STORE = 1, 2, 4
PC = 0x120000100
SAMPLE_SIZE = 96
READERS = (("report", "--stdio", "--sort", "mem"), ("script",), ("profileme", "report"),
           ("data", "convert", "--force", "--to-json", "out.json"))


class MemoryEvent(Event):
    def attr(self):
        attr = bytearray(super().attr())
        struct.pack_into("<Q", attr, 24, struct.unpack_from("<Q", attr, 24)[0] | SAMPLE_WEIGHT | SAMPLE_DATA_SRC)
        return bytes(attr)


def add_samples(recording, samples):
    """`samples` are pairs of a weight and a data source. Each takes SAMPLE_SIZE bytes."""
    for weight, source in samples:
        recording.time += 1000
        recording.data += record(9, struct.pack("<QQIIQQI", 1, PC, PID, PID, recording.time, 1000, 28) +
                                 payload(PC, counter=weight) + struct.pack("<QQ", weight, source), USER)
    return recording


def recording_of(samples, arch="alpha"):
    return add_samples(Recording(MemoryEvent(), arch=arch).process("/nowhere", 0x120000000, 0x2000), samples)


def file_of(recording):
    """The file's bytes, and the offset at which its records end."""
    content = Path(recording.write("whole.data")).read_bytes()
    return content, sum(struct.unpack_from("<QQ", content, 40))


def perf(content, *words):
    Path("perf.data").write_bytes(content)
    done = subprocess.run([os.environ["PERF"], *words, "-i", "perf.data"], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode >= 0, (words, done.returncode, done.stderr)
    return done


def test_a_delay_of_0_counts_0_on_an_alpha_only():
    samples = [(6, OP_LOAD), (2, OP_STORE)] + [(0, OP_NA)] * 12
    alpha = perf(file_of(recording_of(samples))[0], "report", "--stdio", "--sort", "op").stdout
    assert "loads 75.0%, stores 25.0%, other instructions 0.0%" in alpha
    assert re.search(r"75.00% +LOAD.*25.00% +STORE.* 0.00% +N/A", alpha, re.S), alpha
    other = perf(file_of(recording_of(samples, "x86_64"))[0], "report", "--stdio", "--sort", "op").stdout
    assert re.search(r"60.00% +N/A.*30.00% +LOAD", other, re.S) and "loads" not in other, other


def test_an_event_that_keeps_only_traps_counts_samples():
    recording = Recording(MemoryEvent(config1=4)).process("/nowhere", 0x120000000, 0x2000)
    add_samples(recording, [(0, OP_LOAD)] * 3 + [(9, OP_NA)])
    report = perf(file_of(recording)[0], "report", "--stdio", "--sort", "op").stdout
    assert "Samples: loads 75.0%" in report and re.search(r"75.00% +LOAD", report), report


def test_a_filter_shows_only_its_own_samples_in_any_sort_order():
    recording = recording_of([(3, OP_LOAD), (1, OP_STORE)])
    recording.process("/nowhere", 0x120000000, 0x2000, comm="other")
    add_samples(recording, [(1, OP_LOAD), (4, OP_STORE)])
    for order in (("--sort", "mem"), ("--fields", "overhead,op"), ("--fields", "+op")):
        report = perf(file_of(recording)[0], "report", "--stdio", *order, "--comms", "other",
                      "--percentage", "relative").stdout
        assert "loads 20.0%, stores 80.0%" in report and re.search(r"80.00% .*STORE", report), report


def test_files_and_pipes_convert_to_json():
    recording = recording_of([(1, OP_LOAD)] * 5)
    for content in (file_of(recording)[0], recording.as_pipe()):
        assert perf(content, *READERS[-1]).returncode == 0
        converted = json.loads(Path("out.json").read_text())
        assert [sample["callchain"][0]["ip"] for sample in converted["samples"]] == [hex(PC)] * 5
        assert converted["headers"]["arch"] == "alpha" and converted["headers"]["cpuid"] is None


def test_a_file_that_is_cut_anywhere_is_called_cut_short():
    content, end = file_of(recording_of([(1, OP_LOAD)] * 140))
    in_header = [8, 60, 104, 112, 200]
    in_records = [256, 260, 4096, 8192, 12288, 12289, end - SAMPLE_SIZE, end - 1]
    in_features = [end, end + 20, end + 36, len(content) - 1]
    for size in in_header + in_records + in_features:
        for words in READERS:
            done = perf(content[:size], *words)
            assert "cut short" in done.stderr, (size, words, done.stderr)
            assert done.returncode or size >= end, (size, words)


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
    content, _ = file_of(recording_of([(1, source) for source in sources]))

    report = perf(content, "report", "--stdio", "--sort", "mem,snoop,locked,blocked")
    assert report.returncode == 0 and "Unknown hops 7" in report.stdout, report.stderr
    script = perf(content, "script", "-F", "data_src")
    assert [int(line.split()[0], 16) for line in script.stdout.splitlines()] == sources


def test_a_record_of_a_wrong_size_is_named_by_its_offset():
    content, end = file_of(recording_of([(1, OP_LOAD)] * 20))
    size_field, raw_size_field = 6, 48
    for start in (end - 10 * SAMPLE_SIZE, end - SAMPLE_SIZE):
        for field, size in [(size_field, size) for size in (0, 7, 8, 48, 88, 4000, 65535)] + [(raw_size_field, 999)]:
            damaged = bytearray(content)
            struct.pack_into("<H", damaged, start + field, size)
            done = perf(damaged, "profileme", "report")
            offsets = [int(offset, 16) for offset in re.findall(r"^(0x\w+)", done.stderr, re.M)]
            # perf may notice only at what it then takes for the next record.
            assert done.returncode and {start, start + size} & set(offsets), (start, field, size, done.stderr)
            assert "No report" in done.stderr


def test_an_unknown_sort_key_is_named():
    recording = recording_of([(1, OP_LOAD)])
    for content in (file_of(recording)[0], recording.as_pipe()):
        for key in ("symbl", "no.such", "%1.field"):
            done = perf(content, "report", "--stdio", "--sort", key)
            assert done.returncode and f"Unknown --sort key: `{key}'" in done.stderr, done.stderr


def test_c2c_says_what_a_recording_lacks():
    for arch, cause in (("alpha", "ProfileMe does"), ("x86_64", "no NUMA topology")):
        done = perf(file_of(recording_of([(1, OP_LOAD)], arch))[0], "c2c", "report", "--stdio")
        assert done.returncode and cause in done.stderr, done.stderr
