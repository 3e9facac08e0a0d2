# SPDX-License-Identifier: GPL-2.0
"""What each kind of damage gives, and the inputs that are not damaged but only unusual."""

import re
import shutil
import struct
from pathlib import Path

import pytest

from recording_bytes import (ATTR, BUILD_ID, COMM, FINISHED_ROUND, MMAP2, PIPE_HEADER, SAMPLE, STAT, STAT_CONFIG, STAT_ROUND,
                             STORED, THREAD_MAP, ChainPipe, record, record_span, records, words)
from recording_kinds import KINDS, TESTING, faults
from support import perf, require_event, run

pytestmark = pytest.mark.usefixtures("own_folder")


def load(kind):
    KINDS[kind](Path("whole.data"))
    return bytearray(Path("whole.data").read_bytes())


def read(command, data):
    Path("perf.data").write_bytes(data)
    return perf(*command.split(), "-i", "perf.data", check=False)


def test_trace_replays_its_own_recording():
    """Each of the workload's two threads unmaps its pages."""
    result = read("trace", load("system-calls")).succeeded()
    threads = set(re.findall(r"faults/(\d+) .*\bmunmap\(", result.text)) - set(re.findall(r"faults/(\d+) .*\bbrk\(", result.text))
    assert len(threads) == 2


def test_trace_replays_the_faults_of_a_group_read():
    assert read("trace", load("reads")).succeeded().text.count("minfault [touch") > 0


def test_trace_says_what_to_do_with_a_pipe():
    read("trace", load("pipe")).refused("perf inject -o FILE")
    perf("inject", "-i", "perf.data", "-o", "file.data")
    perf("trace", "-i", "file.data").says(r"minfault \[touch")


@pytest.mark.parametrize("command", ["report -D", "script", "inject -b -o out.data"])
@pytest.mark.parametrize("size", [21, 255])
def test_a_build_id_that_is_too_large_is_refused_with_its_offset(command, size):
    data = bytearray((STORED / "7.3-deferred.data").read_bytes())
    offset = records(data, MMAP2)[1].offset
    data[offset + 40] = size
    read(command, data).refused(f"^{offset:#x}: the record's build id claims {size} bytes")


def test_the_same_in_a_record_of_its_own():
    pipe = ChainPipe()
    pipe.data += record(BUILD_ID, struct.pack("<i20sB3x12s", -1, b"", 255, b"/file"), misc=0x8002)
    read("report -D", pipe.data).refused("build id claims 255 bytes")


@pytest.mark.parametrize("command", ["script", "stat report"])
def test_a_stray_stat_round_is_refused(command):
    data = bytearray((STORED / "7.3-deferred.data").read_bytes())
    struct.pack_into("<I", data, records(data, THREAD_MAP)[0].offset, STAT_ROUND)
    read(command, data).refused("STAT_ROUND record has no counts")


@pytest.mark.parametrize("command", ["script", "stat report"])
def test_counts_without_their_maps_are_refused(command):
    pipe = ChainPipe()
    read(command, pipe.data + record(STAT, words(pipe.ID, 0, 1, 1, 1))).refused("STAT record comes before its maps")


def test_counts_without_their_configuration_are_refused():
    data = load("nvme-counts")
    struct.pack_into("<I", data, records(data, STAT_CONFIG)[0].offset, FINISHED_ROUND)
    read("stat report", data).refused("STAT_ROUND record has no counts")


EDITS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t \n"),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "indented": lambda text: "  " + text.replace("\n", "\n  "),
    "byte order mark": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("edit", EDITS)
def test_kallsyms_as_an_editor_saves_it_gives_the_same_symbols(edit):
    original = TESTING / "vpa-dtl/data/kallsyms.txt"
    Path("kallsyms").write_bytes(EDITS[edit](original.read_text()).encode())
    data = load("dtl")
    expected = read(f"script --kallsyms {original}", data).says("plpar_hcall_norets").out
    assert read("script --kallsyms kallsyms", data).out == expected


def test_kallsyms_with_spaces_for_the_tab_keeps_a_modules_name_apart():
    data = load("dtl")
    text = (TESTING / "vpa-dtl/data/kallsyms.txt").read_text()
    outputs = []
    for separator in "\t", "    ":
        Path("kallsyms").write_text(re.sub(r"(plpar_hcall_norets\w*)\n", rf"\1{separator}[module]\n", text))
        outputs.append(read("script --kallsyms kallsyms", data).succeeded().out)
    assert outputs[0] == outputs[1]


def test_a_program_of_which_only_the_debug_file_is_left_has_its_samples():
    require_event()
    program, *arguments = faults(1, 5)
    shutil.copy(program, "program")
    perf("record", "-N", "-o", "perf.data", "-c", "1", "-e", "page-faults:u", "./program", *arguments)
    run("objcopy", "--only-keep-debug", "program")
    lines = perf("script", "-F", "ip,sym", "-i", "perf.data").out.splitlines()
    assert len(lines) == len(records(Path("perf.data").read_bytes(), SAMPLE))


def feature(data, number):
    """Where that feature's section starts."""
    bits = int.from_bytes(data[72:104], "little")
    assert bits >> number & 1
    return struct.unpack_from("<Q", data, record_span(data).stop + 16 * (bits & (1 << number) - 1).bit_count())[0]


@pytest.mark.parametrize("command", ["report --header --stdio", "script --header"])
def test_a_file_cut_in_its_command_line_gives_its_samples(command):
    data = (STORED / "7.3-deferred.data").read_bytes()
    read(command, data[:feature(data, 11) + 80]).succeeded().says("cut short after its records", "faults")


@pytest.mark.parametrize("command", ["script", "trace", "lock contention"])
def test_a_file_cut_in_its_tracing_data_says_so(command):
    data = (STORED / "7.3-lock.data").read_bytes()
    read(command, data[:feature(data, 1) + 600]).says("cut short|extends past EOF|TRACING_DATA is damaged")


@pytest.mark.parametrize("kept", [1, 4, 8, 20])
def test_a_pipe_cut_in_a_record_gives_the_samples_before_it(kept):
    pipe = ChainPipe()
    pipe.sample(5, [])
    end = len(pipe.data) + kept
    pipe.sample(6, [])
    result = perf("script", "-F", "tid", "-i", "-", stdin=bytes(pipe.data[:end])).says("unexpected end of event stream")
    assert result.out.split() == ["5"]


def test_a_sample_before_any_event_is_refused():
    read("script", PIPE_HEADER + record(SAMPLE, words(1, 2, 3))).refused("none is described")


def test_inject_leaves_out_features_that_it_does_not_know():
    data = bytearray((STORED / "7.3-deferred.data").read_bytes())
    data[72 + 200 // 8] = 1
    read("inject -o out.data", data).succeeded()
    assert len(records(Path("out.data").read_bytes(), SAMPLE)) == len(records(data, SAMPLE))


@pytest.mark.parametrize("body", [(THREAD_MAP, words(10**6, 1, 0, 0)), (STAT_CONFIG, words(10**6, 0, 0)),
                                  (COMM, b"x" * 32), (MMAP2, b"x" * 128), (ATTR, struct.pack("<II56x", 1, 4096))],
                         ids=["thread map", "configuration", "name", "path", "attribute"])
def test_a_record_that_claims_more_than_it_holds_is_reported(body):
    read("script", ChainPipe().data + record(*body)).says("(?i)do not fit its size|exceeds|not null-terminated|too small|invalid")


def test_data_that_ends_within_the_header_of_a_record_is_refused():
    """A file of one event without ids or features. Its data starts at 248, with a record of 8 bytes."""
    header = (b"PERFILE2" + words(104, 144, 104, 144, 248, 8 + 4)).ljust(104, b"\0")
    event = struct.pack("<II", 1, 128).ljust(144, b"\0")
    data = header + event + record(FINISHED_ROUND) + bytes(64)
    read("report -D", data).refused("^0x100: perf.data ends within a record")
