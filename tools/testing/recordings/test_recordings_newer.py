# SPDX-License-Identifier: GPL-2.0
"""Records that newer versions of perf write: unknown ones, deferred call chains, and the kernel's map as MMAP2."""

import re
import struct
from pathlib import Path

import pytest

from recording_bytes import (CONTEXT_DEFERRED, CONTEXT_KERNEL, CONTEXT_USER, DEFERRED_CHAIN, FINISHED_ROUND, MMAP2, SAMPLE,
                             STORED, THREAD_MAP, USER_MODE, ChainPipe, record, records)
from recording_kinds import faults
from support import need, perf, require_event, run

pytestmark = pytest.mark.usefixtures("own_folder")
with_and_without_reads = pytest.mark.parametrize("reads", [False, True], ids=["plain", "reads"])


def waiting(cookie, *kernel):
    return [CONTEXT_KERNEL, *kernel, CONTEXT_DEFERRED, cookie]


def samples_of(result):
    """The first line of each sample, and the addresses of its chain."""
    return [(" ".join(lines[0].split()), [int(line.split()[0], 16) for line in lines[1:]])
            for lines in (text.strip("\n").splitlines() for text in result.out.split("\n\n")) if lines]


def script(pipe, fields="tid,period,ip", *options):
    result = run(need("asan-perf")["ASAN_PERF"], "script", "-F", fields, *options, "-i", "-", stdin=bytes(pipe.data),
                 env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert result.err == ""
    return samples_of(result)


@pytest.mark.parametrize("command", ["script", "report --stdio", "inject -o out.data"])
def test_unknown_tool_records_are_skipped_with_one_warning(command):
    pipe = ChainPipe()
    for kind in 200, 201, 200, 84 if need()["LINUX"] == "6.12" else 202:
        pipe.data += record(kind, bytes(40))
        pipe.sample(5, [CONTEXT_USER, 0x10])
    result = perf(*command.split(), "-i", "-", stdin=bytes(pipe.data))
    assert result.err.count("Skipping records") == 1 and "type 200" in result.err
    if command.startswith("inject"):
        result = perf("script", "-i", "out.data")
    result.says(r"Samples: 4 " if command.startswith("report") else r"(?s)(.*page-faults){4}")


def test_a_file_with_bpf_metadata_gives_all_its_samples():
    data = bytearray((STORED / "7.3-deferred.data").read_bytes())
    struct.pack_into("<I", data, records(data, THREAD_MAP)[0].offset, 84)
    Path("perf.data").write_bytes(data)
    assert len(perf("script", "-G", "-F", "tid", "-i", "perf.data").out.split()) == len(records(data, SAMPLE))


@with_and_without_reads
def test_each_sample_gets_the_user_part_with_its_cookie(reads):
    pipe = ChainPipe(reads)
    pipe.sample(5, waiting(1, 0xa1), value=10)
    pipe.sample(6, waiting(2, 0xb1), value=30)
    pipe.sample(5, waiting(1, 0xa2, 0xa3), value=60)
    pipe.sample(7, [CONTEXT_USER, 0x70], value=100)
    pipe.chain(6, 2, 0x60)
    pipe.data += record(FINISHED_ROUND) * 2
    pipe.chain(5, 1, 0x50, 0x51)
    # Taken after the kernel has unwound the stack, and before it returns.
    pipe.sample(5, waiting(1, 0xa4), value=150)
    chains = [(5, [0xa1, 0x50, 0x51]), (6, [0xb1, 0x60]), (5, [0xa2, 0xa3, 0x50, 0x51]), (7, [0x70]), (5, [0xa4, 0x50, 0x51])]
    periods = [10, 20, 30, 40, 50] if reads else [1] * 5
    expected = [(f"{tid} {period}", chain) for (tid, chain), period in zip(chains, periods)]
    in_order = list if reads else sorted
    assert in_order(script(pipe)) == in_order(expected)


@with_and_without_reads
def test_a_sample_whose_user_part_never_comes_keeps_the_rest(reads):
    pipe = ChainPipe(reads)
    pipe.sample(5, waiting(1, 0xa1), value=1)
    pipe.chain(5, 9, 0xbad)
    pipe.sample(6, waiting(2, 0xa2), value=2)
    pipe.exit(6)
    pipe.sample(7, waiting(3, 0xa3), value=3)
    pipe.sample(8, [CONTEXT_DEFERRED, 4], value=4, mode=USER_MODE, ip=0x80)
    assert script(pipe) == [("5 1", [0xa1]), ("6 1", [0xa2]), ("7 1", [0xa3]), ("8 1", [0x80])]


@with_and_without_reads
def test_a_sample_before_exec_belongs_to_the_old_program(reads):
    pipe = ChainPipe(reads)
    pipe.name(5, "old")
    pipe.sample(5, waiting(1, 0xa1), value=1)
    pipe.name(5, "new")
    pipe.chain(5, 1, 0x50)
    assert script(pipe, "comm,ip") == [("old", [0xa1])]


def test_a_chain_is_cut_to_what_a_record_can_hold():
    pipe = ChainPipe()
    pipe.sample(5, waiting(1, *[0xa1] * 5000))
    pipe.chain(5, 1, *[0x50] * 5000)
    # Five words precede the chain, which has two markers.
    assert script(pipe, "tid,ip", "--max-stack=10000") == [("5", [0xa1] * 5000 + [0x50] * (0xffff // 8 - 5 - 2 - 5000))]


def test_a_thread_that_sleeps_does_not_hold_back_all_records():
    pipe = ChainPipe(reads=True)
    pipe.sample(5, waiting(1, 0xa1), value=1)
    filler = [0] * 8000
    for value in range(2, 2200):
        pipe.sample(6, filler, value=value)
    pipe.chain(5, 1, 0x50)
    result = perf("script", "-G", "-F", "tid,period", "-i", "-", stdin=bytes(pipe.data))
    result.says("^1 call chains lack their user part")
    assert [line.split()[:2] for line in result.out.splitlines()] == [["5", "1"]] + [["6", "1"]] * 2198


@pytest.mark.parametrize("command", ["script", "report --stdio"])
def test_a_chain_that_is_longer_than_its_record_is_refused(command):
    pipe = ChainPipe()
    pipe.sample(5, waiting(1, 0xa1))
    pipe.chain(5, 1, 0x50)
    struct.pack_into("<Q", pipe.data, records(pipe.data, DEFERRED_CHAIN)[0].offset + 16, 1000)
    result = perf(*command.split(), "-i", "-", stdin=bytes(pipe.data), check=False)
    result.refused("0x[0-9a-f]+: the deferred call chain is longer")


@pytest.mark.parametrize("name, events", [("7.3-deferred.data", 1), ("7.3-deferred-reads.data", 2)])
def test_recordings_of_7_3_have_whole_chains_also_after_inject(name, events):
    data = (STORED / name).read_bytes()
    Path("perf.data").write_bytes(data)
    perf("inject", "-i", "perf.data", "-o", "copy.data")
    result = perf("script", "-F", "event,ip", "-i", "perf.data")
    assert result.err == "" and result.out == perf("script", "-F", "event,ip", "-i", "copy.data").out
    chains = [chain for head, chain in samples_of(result) if head == "page-faults:"]
    assert len(chains) == len(records(data, SAMPLE)) and all(chain[-1] < 2**47 for chain in chains)
    # Each thread takes 40 faults at one instruction, and every fifth is a sample.
    in_touch = max(chains, key=chains.count)
    assert len(in_touch) == 3 and chains.count(in_touch) == 3 * 40 // 5
    assert len({head for head, _ in samples_of(result)}) == events
    dump = perf("report", "-D", "-i", "perf.data").out
    assert dump.count("PERF_RECORD_CALLCHAIN_DEFERRED") == len(records(data, DEFERRED_CHAIN))


@pytest.mark.skipif(need()["LINUX"] == "6.12", reason="this base cannot record deferred call chains")
@pytest.mark.parametrize("values", ["portable", "raw"])
def test_deferred_chains_and_periods_of_a_group_read(values):
    require_event("page-faults")
    perf("record", "-N", "-o", "perf.data", "--call-graph", "fp,defer", "-c", "1", "-e", "{page-faults,minor-faults}:S",
         f"--read-values={values}", *faults(4, 50))
    if "defer_callchain" not in perf("evlist", "-v", "-i", "perf.data").out:
        pytest.skip("this kernel does not defer call chains")
    out = perf("script", "-F", "period,event,ip,sym", "-i", "perf.data").out
    assert sum(map(int, re.findall(r"(\d+) +page-faults(?::u)?: *\n.* touch\n.* work\n", out))) == 200


def contended(*words):
    """How often each caller had to wait."""
    out = perf("lock", "contention", "-x", ",", "-E", "1000", "-i", "perf.data", *words).text
    rows = [line.split(",") for line in out.splitlines()]
    return [(int(row[0]), row[-1].strip()) for row in rows if row[0].isdigit()]


def test_lock_contention_finds_the_kernel_of_7_3():
    data = (STORED / "7.3-lock.data").read_bytes()
    Path("perf.data").write_bytes(data)
    Path("kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000010 T whole_kernel\nffffffff83000000 T _etext\n")
    rows = contended("--kallsyms", "kallsyms")
    assert {caller.split("+")[0] for _, caller in rows} == {"whole_kernel"}
    assert sum(count for count, _ in rows) == perf("script", "-F", "event", "-i", "perf.data").out.count("contention_end")


@pytest.mark.parametrize("command", ["contention", "report"])
def test_lock_says_that_the_kernels_map_is_missing(command):
    data = bytearray((STORED / "7.3-lock.data").read_bytes())
    struct.pack_into("<I", data, records(data, MMAP2)[0].offset, 200)
    Path("perf.data").write_bytes(data)
    perf("lock", command, "-i", "perf.data").says("no map of the kernel")
